"""A block of delimited text as columns, by the quickest means that is sure to be right.

Asked for some columns only, Polars overlooks rows with too many cells and lets a stray quote
swallow lines. So that reading counts only if the block has exactly the delimiters it implies.
"""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterator, Mapping
from io import BytesIO
from typing import TYPE_CHECKING

from fourfold.errors import InputError
from fourfold.tables.dialect import LONGEST_CELL, Dialect, long_cells, too_long
from fourfold.tables.layout import filled
from fourfold.wording import counted

if TYPE_CHECKING:
    import polars as pl

    #: The wanted columns, by their place in the file.
    Types = Mapping[int, type[pl.DataType]]

SMALL_BLOCK = 1 << 20
MOST_ABSENT_CELLS = 10_000_000
_CACHE_SIZED = 1 << 18


def count_byte(block: bytes, character: str) -> int:
    if character.encode() not in block:
        return 0
    if len(block) <= SMALL_BLOCK:
        return block.count(character.encode())
    import numpy as np

    codes = np.frombuffer(block, np.uint8)
    parts = (codes[start : start + _CACHE_SIZED] for start in range(0, len(codes), _CACHE_SIZED))
    return sum(int(np.count_nonzero(part == ord(character))) for part in parts)


def parse_regular(block: bytes, dialect: Dialect, types: Types) -> pl.DataFrame | None:
    """Polars' reading, or None if it cannot be had or trusted."""
    import polars as pl

    if dialect.padded_quotes or _has_long_line(block):
        return None
    try:
        if len(block) > SMALL_BLOCK and not _would_swell(block, len(types)):
            frame = _read(block, dialect, types, list(types))
            delimiters = frame.height * (dialect.width - 1)
            if count_byte(block, dialect.delimiter) == delimiters and _has_no_blank_row(frame):
                return frame
        if _would_swell(block, dialect.width):
            return None
        # Polars takes the width from the first line, so that one is made to be right.
        ruler = (dialect.delimiter * (dialect.width - 1) + "\n").encode()
        frame = _read(ruler + block, dialect, types, None).slice(1)
    except (pl.exceptions.PolarsError, OSError):
        return None
    return without_blank_rows(frame)[[str(place) for place in types]]


def _would_swell(block: bytes, columns: int) -> bool:
    """Short lines under a wide header would fill the memory with nulls."""
    return columns > 3 and count_byte(block, "\n") * columns > len(block) + MOST_ABSENT_CELLS


def _has_long_line(block: bytes) -> bool:
    step = LONGEST_CELL // 2
    return any(block.find(b"\n", end - step, end) < 0 for end in range(step, len(block), step))


def _read(block: bytes, dialect: Dialect, types: Types, places: list[int] | None) -> pl.DataFrame:
    import polars as pl

    scan = pl.scan_csv(
        block,
        has_header=False,
        separator=dialect.delimiter,
        schema={str(place): types.get(place, pl.String) for place in range(dialect.width)},
        null_values="" if b'"' in block else None,
    )
    return (scan.select(map(str, places)) if places else scan).collect()


def _has_no_blank_row(frame: pl.DataFrame) -> bool:
    """True is certain: some column has text in every row."""
    import polars as pl

    whole = [column for column in frame if not column.has_nulls()]
    if any(column.dtype not in (pl.String, pl.Categorical) for column in whole):
        return True
    texts = (part.unique().cast(pl.String) if part.dtype != pl.String else part for part in whole)
    return any(str(text.min())[:1] > " " for text in texts)


def without_blank_rows(frame: pl.DataFrame) -> pl.DataFrame:
    import polars as pl

    if _has_no_blank_row(frame):
        return frame
    text = pl.selectors.string(include_categorical=True)
    blank = text.cast(pl.String).str.strip_chars().eq("").fill_null(True), (~text).is_null()
    return frame.filter(~pl.all_horizontal(blank))


def parse_irregular(
    block: bytes,
    dialect: Dialect,
    types: Types,
    next_line: Callable[[], bytes],
    name: str,
    first_row: int,
) -> pl.DataFrame:
    """Row by row: this reads stray quotes as text, and can say which row is wrong.

    A quoted cell that is open at the block's end goes on with `next_line`.
    """
    import polars as pl

    width, rest = dialect.width, BytesIO(block)
    padding = re.compile(f'" +(?={re.escape(dialect.delimiter)}|\r?$)')

    def lines() -> Iterator[str]:
        while line := (rest.readline() or next_line()).decode():
            yield padding.sub('"', line) if '" ' in line else line

    # A delimiter inside a cell shifts the row, and shows as a blank extra only after a blank end.
    ends_filled = all(filled(row[width - 1 : width]) for row in dialect.sample)
    reader = csv.reader(
        lines(), delimiter=dialect.delimiter, skipinitialspace=dialect.padded_quotes, strict=True
    )
    columns: dict[int, list[str | None]] = {place: [] for place in types}
    number = first_row
    with long_cells():
        try:
            while rest.tell() < len(block):
                row = next(reader)
                if not "".join(row).strip():
                    continue
                if len(row) > width and (filled(row[width:]) or not ends_filled):
                    raise _too_many_cells(name, number, len(row), dialect)
                if (number - first_row) * len(types) > 2 * len(block) + MOST_ABSENT_CELLS:
                    raise InputError(
                        f"The header of {name} has {width:,} names, but most rows have far fewer "
                        "cells. Check the header, and --delimiter."
                    )
                for place, cells in columns.items():
                    cells.append(row[place] or None if place < len(row) else None)
                number += 1
        except csv.Error as error:
            raise _malformed(name, number, str(error)) from None
    return pl.DataFrame([pl.Series(str(at), cells, pl.String) for at, cells in columns.items()])


def _too_many_cells(name: str, row: int, cells: int, dialect: Dialect) -> InputError:
    return InputError(
        f"Data row {row:,} of {name} has {cells:,} cells, but the header has "
        f"{counted(dialect.width, 'name')}. Put quotes around cells that hold "
        f"{dialect.delimiter!r}, or pass --delimiter if that is not what separates the cells."
    )


def _malformed(name: str, row: int, complaint: str) -> InputError:
    if "field limit" in complaint:
        return too_long(name, f"a cell of data row {row:,}")
    if "new-line" in complaint:
        return InputError(
            f"Data row {row:,} of {name} has a line break inside a cell. Put quotes around it."
        )
    return InputError(
        f"Data row {row:,} of {name} opens a quote that is not closed at the end of a cell. "
        'Close it, and write a quote inside a cell as "".'
    )
