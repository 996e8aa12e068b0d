"""From a pipe, a gzip file or text in another encoding to a plain local file."""

from __future__ import annotations

import os
import sys
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

from fourfold.errors import InputError
from fourfold.tables.failures import reason
from fourfold.wording import quoted

_CHUNK = 1 << 16
ALWAYS_UNPACKED = 256_000_000
HIGHEST_PACKING = 100


class _Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


@dataclass(frozen=True)
class Source:
    """A file that can be read again and again: the user's own, or a copy of what it holds."""

    path: Path
    #: The user's file. Standard input has none.
    origin: Path | None

    @property
    def name(self) -> str:
        return source_name(self.origin)

    @property
    def inputs(self) -> list[Path]:
        return [self.origin] if self.origin else []

    @classmethod
    def holding(cls, chunks: Iterable[bytes], origin: Path | None) -> Source:
        """A private temporary file, which lives as long as the Source does."""
        from tempfile import mkstemp

        handle, location = mkstemp(prefix="fourfold-")
        source = cls(Path(location), origin)
        weakref.finalize(source, source.path.unlink, missing_ok=True)
        with os.fdopen(handle, "wb") as file:
            file.writelines(chunks)
        return source

    def head(self, size: int = _CHUNK) -> bytes:
        with self.path.open("rb") as file:
            return file.read(size)

    def size(self) -> int:
        return self.path.stat().st_size

    def recoded(self, encoding: str, newline: str | None = "") -> Source:
        """A copy in UTF-8. With `newline=None`, every kind of line end becomes LF."""
        try:
            with self.path.open(encoding=encoding, newline=newline) as text:
                return Source.holding(iter(lambda: text.read(_CHUNK).encode(), b""), self.origin)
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
            telling = next((chunk for chunk in _chunks_of(file) if not chunk.isascii()), b"")
            # Up to a whole character: UTF-8 ends one at a line end, UTF-16 at an even length.
            telling += file.readline(_CHUNK) if b"\0" not in telling else b""
        if not telling:
            return "ascii"
        from charset_normalizer import from_bytes

        allowed = ["utf_8", "utf_16", "cp1252"]
        fitting = [fit.encoding for fit in from_bytes(telling, cp_isolation=allowed, threshold=10)]
        if not fitting:
            raise not_text(self.name)
        # Valid UTF-8 is no accident, though a lone '£' is ranked as likelier to be 'Â£'.
        return "utf_8" if "utf_8" in fitting else fitting[0]


def source_name(origin: Path | None) -> str:
    return origin.name if origin else "standard input"


def _chunks_of(file: _Readable) -> Iterator[bytes]:
    return iter(partial(file.read, _CHUNK), b"")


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
        source = Source.holding(_chunks_of(sys.stdin.buffer), None)
    elif path.is_file():
        source = Source(path, path)
    elif path.is_fifo():
        with path.open("rb") as pipe:
            source = Source.holding(_chunks_of(pipe), path)
    else:
        raise InputError(f"Cannot read {path}: it is not an ordinary file.")
    if source.head(2) == b"\x1f\x8b":
        return Source.holding(_unpacked(source), path)
    return source


def _unpacked(source: Source) -> Iterator[bytes]:
    import gzip
    import zlib

    limit = max(ALWAYS_UNPACKED, HIGHEST_PACKING * source.size())
    try:
        with gzip.open(source.path) as file:
            for chunk in _chunks_of(file):
                if file.tell() > limit:
                    raise InputError(
                        f"Cannot read {source.name}: it unpacks to over {limit // 10**6:,} MB, "
                        f"more than {HIGHEST_PACKING} times its size. Unpack it yourself first."
                    )
                yield chunk
    except zlib.error as error:
        raise OSError(reason(error)) from None
