"""Where the table is in a grid of text that people have also written on."""

import re
from collections.abc import Iterable, Sequence

from fourfold.tables.spelling import MISSING_WORDS, marks_that_read
from fourfold.wording import counted

SAMPLE_ROWS = 100
_MOST_TITLE_ROWS = 30
_TOTAL = r"(?i)(grand |sub)?(totals?|totale|totaal|sum|summe|gesamt|gesamtergebnis) ?:?$"
_MEAN = r"(?i)(average|mean) ?:?$"
_NOTE_MARKS = ("#", "```", "---", "\x1a")

Row = Sequence[str]


def filled(row: Row) -> list[str]:
    return [cell for cell in map(str.strip, row) if cell]


def _middle(sizes: Iterable[int]) -> int:
    # Importing `statistics` for this would take longer than reading a small file.
    ordered = sorted(sizes)
    return ordered[len(ordered) // 2]


def header_index(rows: Sequence[Row]) -> int:
    """The row that names the columns, below any title. At least one row has text."""
    sizes = {index: size for index, row in enumerate(rows) if (size := len(filled(row)))}
    usual = _middle(sizes.values())

    def could_be_header(index: int) -> bool:
        row, size = rows[index], sizes[index]
        if row[0].startswith("#") and size != usual:
            return False
        unnamed_index = len(row) == 2 and not row[0].strip()
        return unnamed_index or (size >= min(2, usual) and 2 * size >= usual)

    first = next(filter(could_be_header, sizes), min(sizes))
    # Lines such as 'Model:,forest' give way to a wider or separate row of names above numbers.
    narrow, is_caption = sizes[first] < usual, rows[first][0].rstrip().endswith(":")
    for index in [index for index in sizes if first < index < len(rows) - 1][:_MOST_TITLE_ROWS]:
        wider = narrow and sizes[index] > sizes[first]
        separate = is_caption and sizes[index] >= usual and index - 1 not in sizes
        above_numbers = (wider or separate) and any(map(marks_that_read, rows[index + 1]))
        if above_numbers and _only_names(rows[index]):
            return index
    return first


def _only_names(row: Row) -> bool:
    return not any(marks_that_read(cell) or cell.lower() in MISSING_WORDS for cell in filled(row))


def column_names(header: Row) -> list[str]:
    """An unnamed column, such as pandas' index, is named for its place."""
    return [name.strip() or f"column_{place}" for place, name in enumerate(header, start=1)]


def footer_length(rows: Sequence[Row]) -> int:
    """How many of these last rows of a table are totals, notes or blank."""
    end = len(rows)
    while end and (not filled(rows[end - 1]) or _is_footer(rows[end - 1], rows[: end - 1])):
        end -= 1
    return len(rows) - end


def _is_footer(row: Row, above: Sequence[Row]) -> bool:
    first, *rest = filled(row)
    is_total, is_mean = bool(re.match(_TOTAL, first)), bool(re.match(_MEAN, first))
    if rest and not (is_total or is_mean):
        return False
    body = [cells for cells in map(filled, above) if cells]
    # 'Total' can be a class or a name too, and then it is not alone in its column.
    if not body or any(first in cells for cells in body):
        return False
    usual = _middle(map(len, body))
    if rest:
        # 'Average' is a likelier class, so it must also stand among numbers or beside a gap.
        out_of_place = len(rest) + 1 < usual or bool(marks_that_read(body[-1][0]))
        return all(map(marks_that_read, rest)) and (is_total or out_of_place)
    is_prose = " " in first and not any(" " in cells[0] for cells in body[1:5])
    set_apart = not filled(above[-1]) and all(map(filled, above[-4:-1]))
    is_note = is_total or is_prose or set_apart or first.startswith(_NOTE_MARKS)
    return usual > 1 and bool(row[0].strip()) and is_note


def footer_notes(name: str, footer: Sequence[Row]) -> list[str]:
    """Without the lines' own text, because a note goes into reports that hold no data."""
    lines = sum(bool(filled(row)) for row in footer)
    told = f"Not read as data: {counted(lines, 'line')} of totals or notes at the end of {name}."
    return [told] if lines else []
