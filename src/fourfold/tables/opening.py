"""One entrance for every kind of table. A file's first bytes tell its format."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fourfold.errors import InputError
from fourfold.tables import formats
from fourfold.tables.delimited import DelimitedTable
from fourfold.tables.failures import reading
from fourfold.tables.frames import open_frame
from fourfold.tables.options import ReadOptions
from fourfold.tables.paths import files_named
from fourfold.tables.sources import Source, not_text, plain_source, source_name
from fourfold.tables.table import Table
from fourfold.wording import counted

_AS_WRITTEN = ReadOptions()
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARROW = (b"ARROW1", b"\xff\xff\xff\xff")
_CONTROL_BYTES = rb"[\x00\x02-\x08]"  # Hive separates cells with byte 1.


def open_table(data: object, options: ReadOptions = _AS_WRITTEN) -> Table:
    """A file, folder, glob or list of them, '-', a dictionary of columns, or any dataframe."""
    if isinstance(data, Table):
        return data
    named: Sequence[Any] = data if isinstance(data, list | tuple) else [data]
    if not named or not all(isinstance(each, str | os.PathLike) for each in named):
        return open_frame(data, options)
    if [os.fspath(each) for each in named] == ["-"]:
        return _open_file(None, options)
    name = Path(named[0]).name or os.fspath(named[0])
    with reading(name, "Check the path."):
        paths = [path for each in named for path in files_named(each)]
        if len(named) == 1 and not Path(named[0]).is_dir() and len(paths) == 1:
            return _open_file(paths[0], options)
        if len(named) > 1:
            name += f" and {counted(len(named) - 1, 'other')}"
        if all(path.is_file() and Source(path, path).head(4) == b"PAR1" for path in paths):
            return formats.open_parquet_files(name, paths, options)
    from fourfold.tables.stacked import StackedTable

    return StackedTable(name, [_open_file(path, options) for path in paths])


def _open_file(path: Path | None, options: ReadOptions) -> Table:
    with reading(source_name(path)):
        source = plain_source(path)
        start = source.head(32)
        if start.startswith(_WORKBOOK):
            from fourfold.tables.workbooks import open_workbook

            return open_workbook(source, options)
        if options.sheet is not None:
            raise InputError(f"--sheet is for Excel workbooks, and {source.name} is not one.")
        if start.startswith(b"PAR1") and re.search(rb"[\x00-\x08\x15]", start):
            return formats.open_parquet(source, options)
        if start.startswith(_ARROW):
            return formats.open_arrow(source, options)
        if start.startswith((b"Alteryx Database File", b"Alteryx e2 Database")):
            return formats.open_alteryx(source, options)
        return _open_text(source, options)


def _open_text(source: Source, options: ReadOptions) -> Table:
    encoding = options.encoding or source.encoding()
    if encoding not in ("ascii", "utf_8"):
        source = source.recoded(encoding)
    head = source.head()
    _refuse_binary(source.name, head)
    if b"\r" in head and head.count(b"\r") > 2 * head.count(b"\n"):
        source = source.recoded("utf-8", newline=None)
    opening = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    named_json = source.name.lower().endswith((".jsonl", ".ndjson"))
    if re.match(rb'(\[\s*)?\{\s*["}]', opening) or (named_json and opening):
        return formats.open_json(source, options)
    if re.match(rb"(?i)<(\?xml|!doctype|html|table)|%PDF|version https://git-lfs", opening):
        raise InputError(
            f"Cannot read {source.name}: it is a web page, a document or a pointer to a file, "
            "not a table. Export the table as CSV."
        )
    return DelimitedTable(source, options)


def _refuse_binary(name: str, head: bytes) -> None:
    controls = [match.start() for match in re.finditer(_CONTROL_BYTES, head[:4096])]
    if controls and b"\n" in head[: controls[0]] and 50 * len(controls) < len(head[:4096]):
        line = head.count(b"\n", 0, controls[0]) + 1
        raise InputError(
            f"Line {line} of {name} holds the control character {head[controls[0]]:#04x}, "
            "which is not text. Remove it, or export the file again."
        )
    if controls:
        raise not_text(name)
