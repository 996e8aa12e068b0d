"""Where a text file's rows end: above its totals and notes, and not in the middle of a row."""

from itertools import takewhile

from fourfold.errors import InputError
from fourfold.tables import layout
from fourfold.tables.dialect import Dialect, records
from fourfold.tables.layout import Row
from fourfold.tables.sources import Source

_TAIL_BYTES = 16_384
_TAIL_ROWS = 30


def data_end(source: Source, dialect: Dialect) -> tuple[int, list[str]]:
    """Where the data rows end, in bytes, and a note for each line of text below them."""
    size = source.size()
    begin = max(dialect.start, size - _TAIL_BYTES)
    with source.path.open("rb") as file:
        file.seek(begin)
        lines = file.readlines()[begin > dialect.start :][-_TAIL_ROWS:]
    # Only while each line is a whole row: the end of a cell of several lines is no footer.
    lines = list(takewhile(_is_whole_row, reversed(lines)))[::-1]
    last, _ = records([line.decode(errors="replace") for line in lines], dialect.delimiter)
    if not last or len(last) != len(lines):
        return size, []
    above = dialect.sample[: -len(last)]
    kept = max(0, len(last) - layout.footer_length([*above, *last]))
    if kept == len(last) and not lines[-1].endswith(b"\n"):
        _check_last_row(source.name, last[-1], [*above, *last[:-1]], dialect.width)
    return size - sum(map(len, lines[kept:])), layout.footer_notes(source.name, last[kept:])


def _is_whole_row(line: bytes) -> bool:
    return line.count(b'"') % 2 == 0


def _check_last_row(name: str, row: Row, above: list[Row], width: int) -> None:
    shortest = min((len(other) for other in above if layout.filled(other)), default=0)
    if len(row) < min(width, shortest):
        raise InputError(
            f"The last line of {name} stops after {len(row)} of {width} cells, "
            "so the file seems cut short. Export it again, or delete that line."
        )
