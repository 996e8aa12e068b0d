"""Rows into an Excel sheet: text stays text, and nothing is cut off silently."""

from collections.abc import Iterable
from datetime import date, datetime, time
from math import isfinite, isnan
from pathlib import Path
from typing import Any

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.exceptions import XlsxFileError

from fourfold.errors import InputError, quoted

MOST_ROWS = 1_048_575
MOST_COLUMNS = 16_384
LONGEST_TEXT = 32_767
LARGEST_EXACT = 10**15
DATE_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss"}


def write_sheet(frames: Iterable[pl.DataFrame], path: Path) -> None:
    from tempfile import TemporaryDirectory

    try:
        with TemporaryDirectory() as scratch:
            book = Workbook(path, {"constant_memory": True, "tmpdir": scratch})
            _fill(book, frames)
            book.close()
    except XlsxFileError as error:
        raise OSError(str(error)) from None


def _fill(book: Any, frames: Iterable[pl.DataFrame]) -> None:
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    formats = {kind: book.add_format({"num_format": code}) for kind, code in DATE_FORMATS.items()}
    written = 0
    for number, frame in enumerate(frames):
        _check_fit(frame, written)
        if number == 0:
            bold = book.add_format({"bold": True})
            for place, (name, kind) in enumerate(frame.schema.items()):
                sheet.set_column(
                    place, place, min(40, max(len(name) + 2, 10 + 9 * kind.is_temporal()))
                )
                sheet.write_string(0, place, name, bold)
        for row, cells in enumerate(frame.iter_rows(), start=written + 1):
            for place, cell in enumerate(cells):
                _write_cell(sheet, row, place, cell, formats)
        written += frame.height


def _write_cell(sheet: Any, row: int, place: int, cell: Any, formats: dict[type, Any]) -> None:
    if cell is None or (isinstance(cell, float) and isnan(cell)):
        return
    if isinstance(cell, bool):
        sheet.write_boolean(row, place, cell)
    elif type(cell) in formats and _is_excel_date(cell):
        sheet.write_datetime(row, place, cell, formats[type(cell)])
    elif isinstance(cell, str | date | time) or not _is_excel_number(cell):
        sheet.write_string(row, place, str(cell))
    else:
        sheet.write_number(row, place, cell)


def _is_excel_date(cell: Any) -> bool:
    return getattr(cell, "tzinfo", None) is None and getattr(cell, "year", 1900) >= 1900


def _is_excel_number(cell: Any) -> bool:
    """Excel keeps 15 digits, which would change a long ID."""
    return abs(cell) < LARGEST_EXACT if isinstance(cell, int) else isfinite(cell)


def _check_fit(frame: pl.DataFrame, rows_before: int) -> None:
    instead = "Write a .csv or .parquet file instead."
    if rows_before + frame.height > MOST_ROWS or frame.width > MOST_COLUMNS:
        raise InputError(
            f"The table is too large for an Excel sheet, which holds {MOST_ROWS:,} rows "
            f"of {MOST_COLUMNS:,} columns. {instead}"
        )
    for column in frame.select(pl.selectors.string(include_categorical=True)):
        long = (column.cast(pl.String).str.len_chars() > LONGEST_TEXT).arg_true()
        if len(long):
            raise InputError(
                f"Column {quoted(column.name)} has more text in row {rows_before + long[0] + 1:,} "
                f"than the {LONGEST_TEXT:,} characters that an Excel cell holds. {instead}"
            )
