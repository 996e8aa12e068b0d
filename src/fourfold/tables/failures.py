"""A library's failure to read or write, as one line that names the file."""

from collections.abc import Iterator
from contextlib import contextmanager

from fourfold.errors import InputError

_LONGEST_REASON = 160


def reason(error: BaseException) -> str:
    """The first line of what the library or the system said."""
    said = getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
    return said.splitlines()[0][:_LONGEST_REASON].rstrip(".: ")


@contextmanager
def reading(
    name: str, advice: str = "It may be damaged or cut short: export it again."
) -> Iterator[None]:
    from polars.exceptions import PanicException, PolarsError

    try:
        yield
    except UnicodeDecodeError:
        raise InputError(
            f"Cannot read {name}: it begins as UTF-8, but not all of it is. "
            "Name its encoding with --encoding, or save it again as UTF-8."
        ) from None
    except (PermissionError, FileNotFoundError) as error:
        raise InputError(f"Cannot read {name}: {reason(error)}.") from None
    except PanicException:  # what it says is meant for Polars' own developers
        raise InputError(f"Cannot read {name}. {advice}") from None
    except (PolarsError, OSError, EOFError) as error:
        raise InputError(f"Cannot read {name} ({reason(error)}). {advice}") from None
