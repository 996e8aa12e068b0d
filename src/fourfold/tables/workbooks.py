"""One sheet of an Excel workbook."""

from __future__ import annotations

import re
import zipfile
import zlib
from typing import Any

import fastexcel
import polars as pl

from fourfold.errors import InputError
from fourfold.tables import layout
from fourfold.tables.blocks import without_blank_rows
from fourfold.tables.failures import reason
from fourfold.tables.frames import PolarsTable
from fourfold.tables.names import distinct_names, folded
from fourfold.tables.options import ReadOptions
from fourfold.tables.sources import Source
from fourfold.tables.table import Table
from fourfold.wording import listed, quoted, suggestion

_MOST_UNPACKED = 1_000_000_000
_MOST_CELLS = 30_000_000
_TOP_ROWS = 500
_LARGEST_EXACT = 2**53


def open_workbook(source: Source, options: ReadOptions) -> Table:
    try:
        if source.head(2) == b"PK":
            _check_size(source)
        book = fastexcel.read_excel(source.path.read_bytes())
        sheet, top = _choose_sheet(book, source.name, options.sheet)
        at = layout.header_index(top)
        frame = without_blank_rows(_cells_below(book, sheet, at))
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(
            f"Cannot read {source.name} as a workbook ({reason(error)}). If it is one, save it "
            "again without a password; if it is an archive, unpack it first."
        ) from None
    last = _as_rows(frame.tail(layout.SAMPLE_ROWS))
    footer = last[len(last) - layout.footer_length(last) :]
    frame = frame.head(frame.height - len(footer))
    header = layout.column_names(top[at])
    named = zip(distinct_names(header), frame, strict=True)
    frame = pl.DataFrame(
        {name: _days_as_dates(_whole_numbers_as_integers(column)) for name, column in named}
    )
    table = PolarsTable(frame, options.reader(), source.name, source.inputs, header=header)
    table.notes = layout.footer_notes(source.name, footer)
    return table


def _check_size(source: Source) -> None:
    """A sheet is loaded as a full rectangle, so one stray far cell can take all the memory."""
    with zipfile.ZipFile(source.path) as archive:
        parts = archive.infolist()
        if sum(part.file_size for part in parts) > _MOST_UNPACKED:
            raise InputError(
                f"Cannot read {source.name}: it unpacks to more than the limit of "
                f"{_MOST_UNPACKED // 10**6:,} MB. Save the sheet as CSV."
            )
        for part in parts:
            if not part.filename.startswith("xl/worksheets/"):
                continue
            with archive.open(part) as sheet:
                corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096))
            if corner and (int(corner[2]) * _column_number(corner[1])) > _MOST_CELLS:
                raise InputError(
                    f"A sheet of {source.name} reaches to cell {(corner[1] + corner[2]).decode()}, "
                    f"and the limit is {_MOST_CELLS:,} cells. Delete stray cells, "
                    "or save it as CSV."
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _load(book: fastexcel.ExcelReader, sheet: str, **how: Any) -> pl.DataFrame:
    loaded: fastexcel.ExcelSheet = book.load_sheet(sheet, header_row=None, **how)
    return loaded.to_polars()


def _as_rows(frame: pl.DataFrame) -> list[layout.Row]:
    return [["" if cell is None else str(cell) for cell in row] for row in frame.rows()]


def _choose_sheet(
    book: fastexcel.ExcelReader, name: str, wanted: str | None
) -> tuple[str, list[layout.Row]]:
    """The sheet's name and its first rows."""
    sheets = book.sheet_names if wanted is None else [_find_sheet(book.sheet_names, name, wanted)]
    # Without skip_rows=0, the blank rows above the first cell would not be counted.
    tops = {
        sheet: _as_rows(_load(book, sheet, skip_rows=0, n_rows=_TOP_ROWS, dtypes="string"))
        for sheet in sheets
    }
    used = [sheet for sheet, top in tops.items() if any(map(layout.filled, top))]
    if len(used) > 1:
        raise InputError(
            f"{name} has data on the sheets {listed([quoted(sheet) for sheet in used], most=20)}. "
            "Choose one with --sheet."
        )
    if not used:
        where = name if wanted is None else f"sheet {quoted(wanted)} of {name}"
        raise InputError(f"There is no table in {where}: it is empty.")
    return used[0], tops[used[0]]


def _find_sheet(sheets: list[str], name: str, wanted: str) -> str:
    for sheet in sheets:
        if folded(sheet) == folded(str(wanted)):
            return sheet
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(sheets):
        return sheets[int(wanted) - 1]
    raise InputError(
        f"There is no sheet {quoted(wanted)} in {name}.{suggestion(str(wanted), sheets)} "
        f"Pass {listed([quoted(sheet) for sheet in sheets], most=20, joiner='or')} to --sheet."
    )


def _cells_below(book: fastexcel.ExcelReader, sheet: str, header: int) -> pl.DataFrame:
    frame = _load(book, sheet, skip_rows=header + 1, schema_sample_rows=None)
    text = frame.select(pl.selectors.string())
    if not any(column.cast(pl.Float64, strict=False).count() for column in text):
        return frame
    # In a column that also has text, fastexcel rounds numbers to nine decimals.
    exact = _load(book, sheet, skip_rows=header + 1, dtypes="float")
    return frame.with_columns(
        column.zip_with(
            (column.cast(pl.Float64, strict=False) == exact[column.name]).fill_null(True),
            exact[column.name].cast(pl.String),
        )
        for column in text
    )


def _whole_numbers_as_integers(column: pl.Series) -> pl.Series:
    """Excel stores 7 as 7.0, which is not what the user sees."""
    if column.dtype.is_float() and ((column % 1 == 0) & (column.abs() <= _LARGEST_EXACT)).all():
        return column.cast(pl.Int64)
    return column


def _days_as_dates(column: pl.Series) -> pl.Series:
    """Excel has one type for both days and moments."""
    days = column.cast(pl.Date) if column.dtype == pl.Datetime else column
    return days if days.cast(column.dtype).equals(column) else column
