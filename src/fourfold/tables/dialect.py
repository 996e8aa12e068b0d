"""How a text file is written, from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import BinaryIO

from fourfold.errors import InputError
from fourfold.tables import layout
from fourfold.tables.layout import SAMPLE_ROWS, Row, filled
from fourfold.tables.sources import Source
from fourfold.tables.spelling import marks_that_read
from fourfold.tables.table import check_width

# In a tie the comma loses: it is the one that also turns up in prose and in numbers.
_DELIMITERS = "\t;|,"
LONGEST_CELL = 1_000_000
_LONGEST_LINE = 16_000_000


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    header: list[str]
    #: Where the data rows begin, in bytes.
    start: int
    padded_quotes: bool
    sample: list[Row]

    @property
    def width(self) -> int:
        return len(self.header)


@contextmanager
def long_cells() -> Iterator[None]:
    """The csv module's limit is global, so it is put back."""
    before = csv.field_size_limit(LONGEST_CELL)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def read_line(file: BinaryIO, name: str) -> bytes:
    line = file.readline(_LONGEST_LINE + 1)
    if len(line) > _LONGEST_LINE:
        raise too_long(name, "a line")
    return line


def too_long(name: str, place: str) -> InputError:
    return InputError(
        f"In {name}, {place} is too long: the limits are {LONGEST_CELL:,} characters for a cell "
        f"and {_LONGEST_LINE // 10**6} MB for a line. Shorten it, or close a quote left open."
    )


def sniff(source: Source, delimiter: str | None) -> Dialect:
    lines, start = _first_lines(source)
    if declared := re.match(r'(?i)"?sep=(.)"?[,;\t]*\s*$', lines[0], re.ASCII):
        delimiter = delimiter or declared[1]
        start += len(lines.pop(0).encode())
    text = "".join(lines)
    if delimiter is None and _is_one_column_of_numbers(lines):
        delimiter = ";"
    candidates = [delimiter] if delimiter else [mark for mark in _DELIMITERS if mark in text]
    parses = {mark: records(lines, mark) for mark in candidates}
    delimiter = delimiter or _most_regular(parses)
    rows, ends = parses.get(delimiter) or records(lines, delimiter)
    if not any(map(filled, rows)):
        if any(len(line) > LONGEST_CELL for line in lines):
            raise too_long(source.name, "the header")
        raise InputError(f"There is no table in {source.name}: it is empty.")
    at = layout.header_index(rows)
    check_width(source.name, len(rows[at]))
    if len(rows) == at + 1 and "\n" in rows[at][-1] and text.count('"') % 2:
        raise InputError(f"The header of {source.name} opens a quote that is never closed.")
    sample = [row for row in rows[at + 1 :] if filled(row)]
    header = _whole_header(list(rows[at]), sample, delimiter, '"' in lines[ends[at] - 1])
    start += len("".join(lines[: ends[at]]).encode())
    return Dialect(delimiter, header, start, _pads_quotes(text, delimiter), sample)


def _first_lines(source: Source) -> tuple[list[str], int]:
    """The lines from the first one with text, and where they start."""
    lines: list[str] = []
    with source.path.open("rb") as file:
        start = file.seek(3 if file.read(3) == b"\xef\xbb\xbf" else 0)
        while len(lines) < SAMPLE_ROWS and (line := read_line(file, source.name)):
            if lines or line.strip():
                lines.append(line.decode())
            elif (start := file.tell()) > LONGEST_CELL:
                break
            if len(lines) > 2 and file.tell() > LONGEST_CELL:
                break
    return lines or [""], start


def _is_one_column_of_numbers(lines: list[str]) -> bool:
    """Then any commas mark decimals."""
    one_name = len(lines) > 1 and not set(lines[0]) & set(_DELIMITERS)
    return one_name and all("," in marks_that_read(line) for line in lines[1:] if line.strip())


def _pads_quotes(text: str, delimiter: str) -> bool:
    mark = re.escape(delimiter)
    return ' "' in text and bool(re.search(rf'(?m)(^|{mark}) +"[^"]*" *({mark}|\r?$)', text))


def records(lines: list[str], delimiter: str) -> tuple[list[Row], list[int]]:
    """The rows, and how many lines have been used at the end of each."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows: list[Row] = []
    ends = []
    with long_cells(), suppress(csv.Error):  # Reading the rows will name it.
        for row in reader:
            rows.append(row)
            ends.append(reader.line_num)
    return rows, ends


def _most_regular(parses: dict[str, tuple[list[Row], list[int]]]) -> str:
    """The delimiter that splits the most rows alike."""

    def regularity(delimiter: str) -> int:
        widths = Counter(map(len, parses[delimiter][0]))
        return max((count for width, count in widths.items() if width > 1), default=0)

    return max(parses, key=regularity, default=",")


def _whole_header(header: list[str], sample: list[Row], delimiter: str, quotes: bool) -> list[str]:
    """Adds the names that R leaves out for row names, and others for a closing delimiter."""
    if not sample or 2 * sum(len(row) == len(header) + 1 for row in sample) <= len(sample):
        return header
    if not any(filled(row[len(header) :]) for row in sample):
        return [*header, ""]
    names = [row[0].strip() for row in sample]
    could_be_row_names = len(set(names)) == len(names) and len(header) > 1
    # Unquoted decimal commas, or commas in names, make every row one cell too long as well.
    if delimiter == "," and not quotes:
        split_number = all(re.search(r",[01],[0-9]+(,|$)", ",".join(row)) for row in sample)
        fraction = any(re.search(r",0,[0-9]*([2-9]|[0-9]{2})", ",".join(row)) for row in sample)
        could_be_row_names &= all(map(str.isdigit, names)) and not (split_number and fraction)
    return ["", *header] if could_be_row_names else header
