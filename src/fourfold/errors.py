"""The error that bad input raises, and the words that its messages share."""

from collections.abc import Iterable, Sequence

LONGEST_QUOTE = 60


class InputError(ValueError):
    """The data or an option cannot be used. The message says what was found and what to do."""


def quoted(text: object) -> str:
    """A user's name or label, shortened so that it cannot drown a sentence."""
    whole = str(text)
    return f"'{whole}'" if len(whole) <= LONGEST_QUOTE else f"'{whole[: LONGEST_QUOTE - 1]}…'"


def listed(items: Sequence[str], most: int = 8, joiner: str = "and") -> str:
    """'a, b and c', or 'a, b and 7 more'."""
    if len(items) > most:
        return f"{', '.join(items[:most])} {joiner} {len(items) - most:,} more"
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {joiner} {items[-1]}"


def counted(number: float, noun: str, plural: str = "") -> str:
    """'1 row', '1,200 rows'."""
    return f"{number:,.0f} {noun if round(number) == 1 else plural or noun + 's'}"


def suggestion(given: str, known: Iterable[str]) -> str:
    """A sentence that offers the closest known name, or nothing."""
    from difflib import get_close_matches

    by_folded = {name.casefold(): name for name in known}
    close = get_close_matches(given.casefold(), by_folded, n=1)
    return f" Did you mean {quoted(by_folded[close[0]])}?" if close else ""
