"""From what the user named to local files: a file, a folder or a glob."""

import os
from pathlib import Path

from fourfold.errors import InputError
from fourfold.wording import quoted, suggestion

_TABLE_SUFFIXES = (
    (".parquet", ".pq"),
    (".arrow", ".feather", ".ipc"),
    (".csv", ".tsv"),
    (".jsonl", ".ndjson", ".json"),
)


def files_named(given: str | os.PathLike[str]) -> list[Path]:
    """A name that exists is never a glob, so 'scores[1].csv' is just that file."""
    text = os.fspath(given)
    if "://" in text:
        raise InputError(
            f"{quoted(text)} is a URL, and fourfold uses no network. Download the file first."
        )
    if not text or "\0" in text or "\n" in text:
        raise InputError(f"{quoted(text)!r} is not a file name. Pass the path of a table.")
    path = Path(text).expanduser()
    if path.exists():
        return _files_in(path) if path.is_dir() else [path]
    if any(sign in text for sign in "*?["):
        from glob import glob

        matches = sorted(map(Path, glob(str(path), recursive=True)))  # noqa: PTH207
        if files := [match for match in matches if match.is_file() and _holds_rows(match.name)]:
            return files
        raise InputError(f"No file matches {text}. Check the pattern and the current folder.")
    beside = [other.name for other in path.parent.iterdir()] if path.parent.is_dir() else []
    advice = suggestion(path.name, beside) or " Check the name and the current folder."
    raise InputError(f"There is no file {text}.{advice}")


def _holds_rows(name: str) -> bool:
    """Spark and its like leave _SUCCESS, _temporary and .crc files beside their data."""
    return not name.startswith((".", "_"))


def _files_in(folder: Path) -> list[Path]:
    if (folder / "_delta_log").is_dir():
        raise InputError(
            f"The folder {folder} is a Delta table, whose files may include deleted rows. "
            "Export it as Parquet, or pass it as a dataframe."
        )
    files = sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and all(map(_holds_rows, path.relative_to(folder).parts))
    )
    for suffixes in _TABLE_SUFFIXES:
        if kind := [f for f in files if f.name.lower().removesuffix(".gz").endswith(suffixes)]:
            return kind
    raise InputError(
        f"The folder {folder} holds no Parquet, Arrow, CSV or JSON Lines files. Name a file."
    )
