"""Lay plain tables out as a formatted workbook."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fourfold.report.charts import style
from fourfold.tables.sheets import Book, new_book
from fourfold.tables.targets import whole_file

RATIO, SHARE, COUNT, AS_IS = "0.0000", "0.0%", "#,##0", "General"
_HEADER = {
    "bold": True,
    "font_color": style.PAPER,
    "bg_color": style.INK,
    "text_wrap": True,
    "valign": "top",
}
_BODY = {"bottom": 1, "bottom_color": style.GRID, "valign": "top"}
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
    page.set_column(0, max(len(region.header) for region in sheet.regions), 15)
    for column, width in enumerate(sheet.widths):
        page.set_column(column, column, width)
    top = 0
    for region in sheet.regions:
        if region.title:
            book.write(page, top, 0, region.title, bold=True, font_size=12)
            top += 1
        bottom = _write_region(book, page, top, region)
        if len(sheet.regions) == 1:
            page.freeze_panes(top + 1, 1)
            if not region.is_matrix:
                page.autofilter(top, 0, bottom, len(region.header) - 1)
        top = bottom + 2


def _write_region(book: Book, page: Any, top: int, region: Region) -> int:
    """Returns its last line."""
    for column, name in enumerate(region.header):
        book.write(page, top, column, name, **_HEADER)
    line = top
    for line, cells in enumerate(region.rows, start=top + 1):
        for column, (name, value) in enumerate(zip(region.header, cells, strict=True)):
            diagonal = _DIAGONAL if region.is_matrix and column == line - top else {}
            look = _look_of(value, region.formats.get(name))
            book.write(page, line, column, value, **_BODY, **diagonal, **look)
    return line


def _look_of(value: Any, number_format: str | None) -> dict[str, Any]:
    if isinstance(value, str):
        return {"text_wrap": len(value) > 60}
    if value is None or isinstance(value, bool):
        return {}
    usual = COUNT if isinstance(value, int) or abs(value) >= 100 else RATIO
    return {"num_format": number_format or usual}
