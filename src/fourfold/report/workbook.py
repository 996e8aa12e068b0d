"""Write plain tables as a formatted workbook. Text is never read as a formula, number or link."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from fourfold.report.charts import style
from fourfold.tables.targets import whole_file

MOST_ROWS = 1_048_000
RATIO, SHARE, COUNT, AS_IS = "0.0000", "0.0%", "#,##0", "General"
_LONGEST_TEXT = 32_767
_HEADER = {"bold": True, "font_color": style.PAPER, "bg_color": style.INK, "text_wrap": True}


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
    with whole_file(path, inputs) as draft:
        book = xlsxwriter.Workbook(draft, {"constant_memory": True})
        look = cache(lambda **traits: book.add_format({"valign": "top", **traits}))
        for sheet in sheets:
            if sheet.regions:
                _write_sheet(book.add_worksheet(sheet.name), sheet, look)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
    return Path(path)


def _write_sheet(page: Any, sheet: Sheet, look: Any) -> None:
    page.hide_gridlines(2)
    page.set_column(0, max(len(region.header) for region in sheet.regions), 15)
    for column, width in enumerate(sheet.widths):
        page.set_column(column, column, width)
    line = 0
    for region in sheet.regions:
        if region.title:
            page.write_string(line, 0, region.title[:_LONGEST_TEXT], look(bold=True, font_size=12))
            line += 1
        top = line
        line = _write_region(page, top, region, look) + 1
        if len(sheet.regions) == 1:
            page.freeze_panes(top + 1, 1)
            if not region.is_matrix:
                page.autofilter(top, 0, line - 2, len(region.header) - 1)


def _write_region(page: Any, top: int, region: Region, look: Any) -> int:
    """Returns the first line after it."""
    for column, name in enumerate(region.header):
        page.write_string(top, column, name[:_LONGEST_TEXT], look(**_HEADER))
    line = top + 1
    for cells in region.rows:
        for column, (name, value) in enumerate(zip(region.header, cells, strict=True)):
            traits: dict[str, Any] = {"bottom": 1, "bottom_color": style.GRID}
            if region.is_matrix and column == line - top:
                traits |= {"bg_color": "#d5e5f6", "bold": True}
            if value is None or (isinstance(value, float) and math.isnan(value)):
                page.write_blank(line, column, None, look(**traits))
            elif isinstance(value, bool):
                page.write_boolean(line, column, value, look(**traits))
            elif isinstance(value, int | float) and math.isfinite(value):
                usual = COUNT if isinstance(value, int) or abs(value) >= 100 else RATIO
                digits = region.formats.get(name, usual)
                page.write_number(line, column, value, look(num_format=digits, **traits))
            else:
                text = str(value)[:_LONGEST_TEXT]
                page.write_string(line, column, text, look(text_wrap=len(text) > 60, **traits))
        line += 1
    return line
