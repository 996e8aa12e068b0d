"""Cells into an Excel workbook: text stays text, and nothing is cut off silently."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time
from decimal import Decimal
from functools import cache
from math import ceil, isfinite, isnan
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.exceptions import XlsxFileError
from xlsxwriter.utility import xl_rowcol_to_cell

from fourfold.errors import InputError
from fourfold.wording import quoted

#: Below a header.
MOST_ROWS = 1_048_575
_MOST_COLUMNS = 16_384
_DIGITS = 15
#: The most letters across a printed page that can still be read.
_PAGE_WIDTH = 290
#: XlsxWriter's answer to a text that is too long.
_WAS_CUT = -2
#: Set in a little, or it would run on from a number to its left.
_TEXT = {"align": "left", "indent": 1}
_DATE_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss"}


class Book:
    """A workbook being written. Each sheet's rows have to come in order."""

    def __init__(self, workbook: Workbook) -> None:
        self.add_sheet = workbook.add_worksheet
        self._format = cache(lambda **look: workbook.add_format(look) if look else None)

    def write(self, sheet: Any, row: int, column: int, value: Any, **look: Any) -> None:
        """`look` holds XlsxWriter's format properties. What Excel would change goes in as text."""
        if value is None or (isinstance(value, float) and isnan(value)):
            sheet.write_blank(row, column, None, self._format(**look))
        elif isinstance(value, bool):
            sheet.write_boolean(row, column, value, self._format(**look))
        elif _is_excel_number(value):
            sheet.write_number(row, column, value, self._format(**look))
        elif _is_excel_date(value):
            look["num_format"] = _DATE_FORMATS[type(value)]
            sheet.write_datetime(row, column, value, self._format(**look))
        elif sheet.write_string(row, column, str(value), self._format(**look)) == _WAS_CUT:
            raise InputError(
                f"Cell {xl_rowcol_to_cell(row, column)} would get {quoted(value)}, which is longer "
                "than the 32,767 characters that Excel holds. "
                "Shorten it, or write another kind of file."
            )


@contextmanager
def new_book(path: Path) -> Iterator[Book]:
    try:
        # Rows wait in files, which a folder of our own clears away even after a failure.
        with TemporaryDirectory() as scratch:
            workbook = Workbook(path, {"constant_memory": True, "tmpdir": scratch})
            yield Book(workbook)
            workbook.close()
    except XlsxFileError as error:
        raise OSError(str(error)) from None


def fit_to_paper(sheet: Any, widths: Sequence[int]) -> None:
    """Sets the columns' widths, and prints them on as few pages across as can be read."""
    for column, width in enumerate(widths):
        sheet.set_column(column, column, width)
    sheet.set_landscape()
    sheet.set_margins(left=0.4, right=0.4)
    sheet.fit_to_pages(max(1, ceil(sum(widths) / _PAGE_WIDTH)), 0)
    if sum(widths) > _PAGE_WIDTH:
        sheet.repeat_columns(0, 1)


def write_sheet(frames: Iterable[pl.DataFrame], path: Path) -> None:
    with new_book(path) as book:
        sheet, written = book.add_sheet(), 0
        sheet.freeze_panes(1, 0)
        sheet.repeat_rows(0)
        for number, frame in enumerate(frames):
            _check_fit(written + frame.height, frame.width)
            if number == 0:
                _write_header(book, sheet, frame.head(100))
            for row, cells in enumerate(frame.iter_rows(), start=written + 1):
                for column, value in enumerate(cells):
                    book.write(sheet, row, column, value, **(_TEXT if type(value) is str else {}))
            written += frame.height


def _write_header(book: Book, sheet: Any, first: pl.DataFrame) -> None:
    widths = []
    for column, (name, kind) in enumerate(first.schema.items()):
        texts = [name, *(value for value in first[name] if isinstance(value, str))]
        widths.append(min(40, max(max(map(len, texts)) + 3, 19 if kind.is_temporal() else 10)))
        side = {"align": "right"} if kind.is_numeric() or kind.is_temporal() else _TEXT
        book.write(sheet, 0, column, name, bold=True, **side)
    fit_to_paper(sheet, widths)


def _check_fit(rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > _MOST_COLUMNS:
        raise InputError(
            f"The table is too large for an Excel sheet, which holds {MOST_ROWS:,} rows "
            f"of {_MOST_COLUMNS:,} columns. Write a .csv or .parquet file instead."
        )


def _is_excel_number(value: Any) -> bool:
    """Excel keeps 15 digits, which would change a long ID or an exact sum of money."""
    if isinstance(value, float):
        return isfinite(value)
    if isinstance(value, Decimal) and Decimal(f"{value:.{_DIGITS}g}") != value:
        return False
    return isinstance(value, int | Decimal) and abs(value) < 10**_DIGITS


def _is_excel_date(value: Any) -> bool:
    is_local = getattr(value, "tzinfo", None) is None
    return type(value) in _DATE_FORMATS and is_local and getattr(value, "year", 1900) >= 1900
