"""Files whose columns have types: Parquet, Arrow, JSON Lines and Alteryx."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fourfold.errors import InputError
from fourfold.tables.failures import reading, reason
from fourfold.tables.frames import PolarsTable, to_polars
from fourfold.tables.names import unpatterned
from fourfold.tables.options import ReadOptions
from fourfold.tables.sources import Source
from fourfold.tables.table import Table, check_width
from fourfold.wording import quoted

if TYPE_CHECKING:
    import polars as pl

_KEY_SAMPLE = 2_000_000
_END_OF_STREAM = b"\xff\xff\xff\xff\0\0\0\0"
_EXPORT_FROM_ALTERYX = "In Alteryx, write it with an Output Data tool as CSV, code page UTF-8."


class _FileTable(PolarsTable):
    def __init__(
        self,
        frame: pl.DataFrame | pl.LazyFrame,
        source: Source,
        options: ReadOptions,
        *,
        counts_cheaply: bool = True,
    ) -> None:
        super().__init__(
            frame, options.reader(), source.name, source.inputs, counts_cheaply=counts_cheaply
        )
        self._source = source  # A temporary copy must outlive the scan of it.


def open_parquet(source: Source, options: ReadOptions) -> Table:
    import polars as pl

    scan = pl.scan_parquet(source.path.absolute(), glob=False, hive_partitioning=False)
    return _FileTable(scan, source, options)


def open_parquet_files(name: str, paths: Sequence[Path], options: ReadOptions) -> Table:
    """Folders such as 'fold=3' become a column."""
    import polars as pl

    files = [path.absolute() for path in paths]
    top = os.path.commonpath([file.parent for file in files])
    scan = pl.scan_parquet(
        files,
        glob=False,
        hive_partitioning=any("=" in str(file.parent.relative_to(top)) for file in files),
        cast_options=pl.ScanCastOptions(integer_cast="upcast", float_cast="upcast"),
    )
    return PolarsTable(scan, options.reader(), name, paths, counts_cheaply=True)


def open_arrow(source: Source, options: ReadOptions) -> Table:
    import polars as pl

    if source.head(6) == b"ARROW1":
        scan = pl.scan_ipc(source.path.absolute(), glob=False, hive_partitioning=False)
        return _FileTable(scan, source, options)
    with source.path.open("rb") as stream:
        # Polars would return the batches before the cut, and say nothing.
        stream.seek(max(0, source.size() - len(_END_OF_STREAM)))
        if stream.read() != _END_OF_STREAM:
            raise EOFError("the Arrow stream has no end mark")
        stream.seek(0)
        return _FileTable(pl.read_ipc_stream(stream), source, options)


def open_json(source: Source, options: ReadOptions) -> Table:
    from glob import escape

    import polars as pl

    # Polars would take minutes and gigabytes over records that each bring new keys.
    check_width(source.name, len(set(re.findall(rb'"([^"\n]*)" ?:', source.head(_KEY_SAMPLE)))))
    frame: pl.DataFrame | pl.LazyFrame
    try:
        # Types come from all lines: a later one may turn 1 into 0.5, or bring a new key.
        frame = pl.scan_ndjson(escape(str(source.path.absolute())), infer_schema_length=None)
        frame.collect_schema()
    except pl.exceptions.PolarsError:
        # Python writes NaN, which strict JSON lacks; and this way names a broken line.
        records = list(_json_records(source))
        keys = dict.fromkeys(key for record in records for key in record)
        check_width(source.name, len(keys))
        frame = pl.DataFrame([to_polars(key, [row.get(key) for row in records]) for key in keys])
    return _FileTable(frame, source, options, counts_cheaply=False)


def _json_records(source: Source) -> Iterator[dict[str, Any]]:
    import json

    text = source.path.read_text(encoding="utf-8-sig")
    is_list = text.lstrip().startswith("[")
    for number, line in enumerate([text] if is_list else text.split("\n")):
        if not line.strip():
            continue
        try:
            parsed = json.loads(line)
        except (ValueError, RecursionError) as error:
            parsed, number = [None] if is_list else None, number + getattr(error, "lineno", 1) - 1
        for record in parsed if is_list else [parsed]:
            if not isinstance(record, dict):
                raise InputError(
                    f"Line {number + 1:,} of {source.name} is not a whole JSON object. "
                    'Write one per line, such as {"truth": "yes", "score": 0.8}.'
                )
            yield record


def open_alteryx(source: Source, options: ReadOptions) -> Table:
    try:
        import sigilyx
    except ImportError:
        raise InputError(
            f"Reading {source.name} needs the alteryx extra: "
            'in a clone of fourfold, run pip install ".[alteryx]"'
        ) from None
    import polars as pl

    with reading(source.name, _EXPORT_FROM_ALTERYX):
        try:
            frame = sigilyx.read_yxdb(source.path)
        except (ValueError, TypeError, RuntimeError) as error:
            raise OSError(reason(error)) from None
    for column in frame.select(pl.selectors.string()):
        garbled = unpatterned(column).str.contains("\ufffd", literal=True).arg_true()
        if len(garbled):
            raise InputError(
                f"Column {quoted(column.name)} of {source.name} has a letter in data row "
                f"{garbled[0] + 1:,} that cannot be decoded. {_EXPORT_FROM_ALTERYX}"
            )
    return _FileTable(frame, source, options)
