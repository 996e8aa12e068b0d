"""Lay plain tables out as a formatted workbook."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from textwrap import wrap
from typing import Any

from fourfold.report.charts import style
from fourfold.tables.sheets import Book, fit_to_paper, new_book
from fourfold.tables.targets import whole_file

RATIO, SHARE, COUNT, AS_IS = "0.0000", "0.0%", "#,##0", "General"
P_VALUE = "[<0.0001]0.0E+00;0.0000"
#: In points. Excel allows no taller row.
_LINE, _TALLEST = 15, 409
_HEADER = {
    "bold": True,
    "font_color": style.PAPER,
    "bg_color": style.INK,
    "valign": "top",
}
_BODY = {"bottom": 1, "bottom_color": style.GRID, "valign": "top"}
_TEXT = {"text_wrap": True, "align": "left", "indent": 1}
_NUMBER = {"text_wrap": True, "align": "right"}
_DIAGONAL = {"bg_color": "#d5e5f6", "bold": True}


@dataclass(frozen=True)
class Region:
    """One table on a sheet."""

    header: Sequence[str]
    rows: Iterable[Sequence[Any]]
    title: str = ""
    #: Number formats by column, for fractions; whole numbers get separators.
    formats: dict[str, str] = field(default_factory=dict)
    #: Shade the diagonal of a matrix whose first column names its rows.
    is_matrix: bool = False
    has_filter: bool = False


@dataclass(frozen=True)
class Sheet:
    name: str
    regions: Sequence[Region]
    widths: Sequence[int] = (24,)


def write_workbook(path: str | Path, sheets: Iterable[Sheet], inputs: Sequence[Path]) -> Path:
    with whole_file(path, inputs) as draft, new_book(draft) as book:
        for sheet in sheets:
            if sheet.regions:
                _write_sheet(book, sheet)
    return Path(path)


def _write_sheet(book: Book, sheet: Sheet) -> None:
    page = book.add_sheet(sheet.name)
    page.hide_gridlines(2)
    header = max((region.header for region in sheet.regions), key=len)
    widths = [min(28, max(13, len(name) + 3)) for name in header]
    widths[: len(sheet.widths)] = sheet.widths[: len(widths)]
    fit_to_paper(page, widths)
    top = 0
    for region in sheet.regions:
        if region.title:
            book.write(page, top, 0, region.title, bold=True, font_size=12)
            top += 1
        bottom = _write_region(book, page, top, region, widths)
        if len(sheet.regions) == 1:
            page.freeze_panes(top + 1, 1)
            page.repeat_rows(top)
            if region.has_filter:
                page.autofilter(top, 0, bottom, len(region.header) - 1)
        top = bottom + 2


def _write_region(book: Book, page: Any, top: int, region: Region, widths: Sequence[int]) -> int:
    """Returns its last line."""
    rows = iter(region.rows)
    first = list(islice(rows, 100))
    # A filter's button gets a line of its own, or it would hide the end of a name.
    _make_room(page, top, region.header, widths, spare=region.has_filter)
    for column, name in enumerate(region.header):
        is_number = any(isinstance(cells[column], int | float) for cells in first)
        book.write(page, top, column, name, **_HEADER, **(_NUMBER if is_number else _TEXT))
    line, last = top, len(region.header) - 1
    for line, cells in enumerate(chain(first, rows), start=top + 1):
        _make_room(page, line, cells, widths)
        for column, (name, value) in enumerate(zip(region.header, cells, strict=True)):
            diagonal = _DIAGONAL if region.is_matrix and column == line - top != last else {}
            look = _look_of(value, region.formats.get(name))
            book.write(page, line, column, value, **_BODY, **diagonal, **look)
    return line


def _make_room(
    page: Any, line: int, cells: Sequence[Any], widths: Sequence[int], spare: int = 0
) -> None:
    """Not every program makes a row as tall as its wrapped text."""
    lines = [
        _lines(cell, width - 2)
        for cell, width in zip(cells, widths, strict=False)
        if isinstance(cell, str) and len(cell) > width - 2
    ]
    if lines or spare:
        page.set_row(line, min(_TALLEST, _LINE * (max(lines, default=1) + spare)))


@lru_cache(1024)
def _lines(text: str, width: int) -> int:
    return len(wrap(text, width))


def _look_of(value: Any, number_format: str | None) -> dict[str, Any]:
    if isinstance(value, str):
        return _TEXT
    if value is None or isinstance(value, bool):
        return _NUMBER
    usual = COUNT if isinstance(value, int) or abs(value) >= 100 else RATIO
    return {"num_format": number_format or usual}
