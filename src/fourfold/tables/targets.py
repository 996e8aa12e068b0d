"""A file is written whole or not at all, and never over an input."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from fourfold.errors import InputError
from fourfold.tables.failures import reason
from fourfold.wording import listed


def check_target(path: str | Path, inputs: Sequence[Path] = ()) -> None:
    """Refuse now what `whole_file` would refuse, before any work is done."""
    if str(path) == "-":
        return
    if "://" in str(path):
        raise InputError(f"Cannot write to {path}: fourfold uses no network. Name a local file.")
    try:
        objection = _objection(Path(path).expanduser(), inputs)
    except (OSError, ValueError, RuntimeError) as error:
        objection = f"{reason(error)}. Choose another name"
    if objection:
        raise InputError(f"Cannot write {path}: {objection}.")


def check_named(
    path: str | Path, what: str, endings: Sequence[str], inputs: Sequence[Path] = ()
) -> None:
    """The same, for a file whose ending has to say its format."""
    check_target(path, inputs)
    if Path(path).suffix.lower() not in endings:
        raise InputError(
            f"Cannot write {what} to {path}: its name has to end in {listed(endings, joiner='or')}."
        )


def _objection(target: Path, inputs: Sequence[Path]) -> str | None:
    target = target.resolve()
    if target.is_dir():
        return "it is a folder. Name a file in it"
    if target.exists():
        if any(Path(source).exists() and target.samefile(source) for source in inputs):
            return "it is an input of this run. Choose another name"
        if not target.is_file():
            return "it is a device or a pipe. Name an ordinary file"
        if not os.access(target, os.W_OK):
            return "it is read-only. Choose another name"
    folder = next(parent for parent in target.parents if parent.exists())
    if not folder.is_dir():
        return f"{folder} is a file, not a folder. Choose another place"
    if not os.access(folder, os.W_OK | os.X_OK):
        return f"the folder {folder} is read-only. Choose another place"
    return None


@contextmanager
def whole_file(path: str | Path, inputs: Sequence[Path] = ()) -> Iterator[Path]:
    """A temporary path beside the target, which takes the target's place if the block succeeds."""
    check_target(path, inputs)
    target = Path(path).expanduser().resolve()
    # The suffix stays, because writers choose a format by it.
    draft = target.with_name(f".partial-{os.urandom(6).hex()}{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(exist_ok=False)
        try:
            yield draft
            if target.exists():
                draft.chmod(target.stat().st_mode & 0o777)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {reason(error)}.") from None
