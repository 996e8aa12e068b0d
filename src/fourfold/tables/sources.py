"""From what the user named to plain local files: folders, globs, pipes, gzip and encodings."""

from __future__ import annotations

import os
import sys
import weakref
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Protocol

from fourfold.errors import InputError, quoted, suggestion
from fourfold.tables.failures import reason

CHUNK = 1 << 16
ALWAYS_UNPACKED = 256_000_000
HIGHEST_PACKING = 100
TABLE_SUFFIXES = (
    (".parquet", ".pq"),
    (".arrow", ".feather", ".ipc"),
    (".csv", ".tsv"),
    (".jsonl", ".ndjson", ".json"),
)


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Source:
    """A file that can be read again and again, and its name for messages."""

    def __init__(self, name: str, path: Path) -> None:
        self.name = name
        self.path = path

    @classmethod
    def holding(cls, name: str, chunks: Iterable[bytes]) -> Source:
        """A private temporary file, which lives as long as the Source does."""
        from tempfile import mkstemp

        handle, location = mkstemp(prefix="fourfold-")
        source = cls(name, Path(location))
        weakref.finalize(source, source.path.unlink, missing_ok=True)
        with os.fdopen(handle, "wb") as file:
            file.writelines(chunks)
        return source

    def head(self, size: int = CHUNK) -> bytes:
        with self.path.open("rb") as file:
            return file.read(size)

    def size(self) -> int:
        return self.path.stat().st_size

    def recoded(self, encoding: str, newline: str | None = "") -> Source:
        """A copy in UTF-8. With `newline=None`, every kind of line end becomes LF."""
        try:
            with self.path.open(encoding=encoding, newline=newline) as text:
                return Source.holding(self.name, iter(lambda: text.read(CHUNK).encode(), b""))
        except LookupError:
            raise InputError(
                f"--encoding {quoted(encoding)} is unknown. Try utf-8, utf-16 or cp1252."
            ) from None
        except UnicodeError:
            raise InputError(
                f"Cannot read {self.name}: not all of it is {encoding.replace('_', '-')} text. "
                "Name its encoding with --encoding, or save it again as UTF-8."
            ) from None

    def encoding(self) -> str:
        with self.path.open("rb") as file:
            telling = next((chunk for chunk in chunks_of(file) if not chunk.isascii()), b"")
            # Up to a whole character: UTF-8 ends one at a line end, UTF-16 at an even length.
            telling += file.readline(CHUNK) if b"\0" not in telling else b""
        if not telling:
            return "ascii"
        from charset_normalizer import from_bytes

        allowed = ["utf_8", "utf_16", "cp1252"]
        fitting = [fit.encoding for fit in from_bytes(telling, cp_isolation=allowed, threshold=10)]
        if not fitting:
            raise not_text(self.name)
        # Valid UTF-8 is no accident, though a lone '£' is ranked as likelier to be 'Â£'.
        return "utf_8" if "utf_8" in fitting else fitting[0]


def chunks_of(file: Readable) -> Iterator[bytes]:
    return iter(partial(file.read, CHUNK), b"")


def not_text(name: str) -> InputError:
    return InputError(
        f"Cannot read {name}: it is neither text nor a Parquet, Arrow, Excel or Alteryx file. "
        "Export it as CSV; if it is text already, name its encoding with --encoding."
    )


def plain_source(path: Path | None) -> Source:
    """The file itself, or a copy of what a pipe (None is standard input) or a gzip file holds."""
    if path is None:
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("'-' reads standard input, but nothing is piped in. Name a file.")
        source = Source.holding("standard input", chunks_of(sys.stdin.buffer))
    elif path.is_file():
        source = Source(path.name, path)
    elif path.is_fifo():
        with path.open("rb") as pipe:
            source = Source.holding(path.name, chunks_of(pipe))
    else:
        raise InputError(f"Cannot read {path}: it is not an ordinary file.")
    if source.head(2) == b"\x1f\x8b":
        return Source.holding(source.name, _unpacked(source))
    return source


def _unpacked(source: Source) -> Iterator[bytes]:
    import gzip
    import zlib

    limit = max(ALWAYS_UNPACKED, HIGHEST_PACKING * source.size())
    try:
        with gzip.open(source.path) as file:
            for chunk in chunks_of(file):
                if file.tell() > limit:
                    raise InputError(
                        f"Cannot read {source.name}: it unpacks to over {limit // 10**6:,} MB, "
                        f"more than {HIGHEST_PACKING} times its size. Unpack it yourself first."
                    )
                yield chunk
    except zlib.error as error:
        raise OSError(reason(error)) from None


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
    for suffixes in TABLE_SUFFIXES:
        if kind := [f for f in files if f.name.lower().removesuffix(".gz").endswith(suffixes)]:
            return kind
    raise InputError(
        f"The folder {folder} holds no Parquet, Arrow, CSV or JSON Lines files. Name a file."
    )
