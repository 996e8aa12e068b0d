"""CSV and its relatives, a block at a time, so that one odd row slows only its own block."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO

from fourfold.tables import blocks
from fourfold.tables.dialect import read_line, sniff
from fourfold.tables.ending import data_end
from fourfold.tables.failures import reading
from fourfold.tables.layout import column_names
from fourfold.tables.options import ReadOptions
from fourfold.tables.sources import Source
from fourfold.tables.spelling import evident_mark, marks_that_read
from fourfold.tables.table import BATCH_ROWS, Table, sliced

if TYPE_CHECKING:
    import polars as pl

BLOCK_BYTES = 1 << 24
_MOST_LINES_IN_A_CELL = 1000


class DelimitedTable(Table):
    """`source` is UTF-8."""

    is_text = True

    def __init__(self, source: Source, options: ReadOptions) -> None:
        dialect = sniff(source, options.separator)
        # Between commas, a decimal comma is rare enough for each column to prove it alone.
        cells = (cell for row in dialect.sample for cell in row if "," in cell or "." in cell)
        usual = None if dialect.delimiter == "," else evident_mark(cells)
        header = column_names(dialect.header)
        super().__init__(source.name, header, options.reader(usual), source.inputs)
        self._source, self._dialect = source, dialect
        self._end, self.notes = data_end(source, dialect)

    def verbatim(self) -> pl.DataFrame:
        return _joined(self._frames(self._as_text()))

    def verbatim_batches(self, rows: int = BATCH_ROWS) -> Iterator[pl.DataFrame]:
        return sliced(self._frames(self._as_text()), rows)

    def estimated_rows(self) -> int:
        size = self._end - self._dialect.start
        with reading(self.name), self._source.path.open("rb") as file:
            file.seek(self._dialect.start)
            sample = file.read(min(size, 1 << 16))
        return round(size * len(sample.splitlines()) / len(sample)) if sample else 0

    def _select(self, labels: list[str], numbers: list[str]) -> Mapping[str, Any]:
        return _joined(self._selected(labels, numbers)).to_dict()

    def _select_batches(
        self, labels: list[str], numbers: list[str], rows: int
    ) -> Iterator[Mapping[str, Any]]:
        return (batch.to_dict() for batch in sliced(self._selected(labels, numbers), rows))

    def _advice_on_columns(self) -> str:
        if len(self.columns) == 1:
            return " If that is several names, say what separates them with --delimiter."
        if any(marks_that_read(name) and not name.isdigit() for name in self.columns):
            return " If those are values, add a first line that names the columns."
        return ""

    def _as_text(self) -> dict[str, type[pl.DataType]]:
        import polars as pl

        return dict.fromkeys(self.columns, pl.String)

    def _selected(self, labels: list[str], numbers: list[str]) -> Iterator[pl.DataFrame]:
        import polars as pl

        number_type = pl.Float64 if self.reader.is_plain else pl.String
        types = {name: self._label_type(name) for name in labels}
        first_row = 1
        for frame in self._frames(types | dict.fromkeys(numbers, number_type)):
            spelt = [frame[name] for name in numbers if frame[name].dtype == pl.String]
            parsed = [self.reader.read(column, first_row) for column in spelt]
            yield frame.with_columns(parsed) if parsed else frame
            first_row += frame.height

    def _label_type(self, name: str) -> type[pl.DataType]:
        """Categories pay off in a large file, unless nearly every row has its own."""
        import polars as pl

        place, sample = self.columns.index(name), self._dialect.sample
        distinct = {row[place] for row in sample if place < len(row)}
        repeats = self._end > blocks.SMALL_BLOCK and 2 * len(distinct) < len(sample)
        return pl.Categorical if repeats else pl.String

    def _frames(self, types: Mapping[str, type[pl.DataType]]) -> Iterator[pl.DataFrame]:
        """At least one frame. A number column that is not plain comes as text."""
        import polars as pl

        places = {name: place for place, name in enumerate(self.columns)}
        by_place = {places[name]: kind for name, kind in types.items()}
        position, first_row = self._dialect.start, 1
        with reading(self.name):
            while position < self._end:
                frame, position = self._frame_at(position, by_place, first_row)
                frame.columns = list(types)
                first_row += frame.height
                if frame.height:
                    yield frame
        if first_row == 1:
            yield pl.DataFrame(schema=types)

    def _frame_at(
        self, position: int, types: blocks.Types, first_row: int
    ) -> tuple[pl.DataFrame, int]:
        import polars as pl

        with self._source.path.open("rb") as file:
            block = self._block_at(file, position)
            frame = blocks.parse_regular(block, self._dialect, types)
            if frame is None and pl.Float64 in types.values():
                types = {
                    at: pl.String if kind == pl.Float64 else kind for at, kind in types.items()
                }
                frame = blocks.parse_regular(block, self._dialect, types)
            if frame is None:
                next_line = partial(read_line, file, self.name)
                frame = blocks.parse_irregular(
                    block, self._dialect, types, next_line, self.name, first_row
                ).cast({str(place): kind for place, kind in types.items()})
            return frame, file.tell()

    def _block_at(self, file: BinaryIO, position: int) -> bytes:
        """Whole lines, and whole rows if the quotes are in order."""
        file.seek(min(position + BLOCK_BYTES, self._end) - 1)
        read_line(file, self.name)
        size = file.tell() - position
        file.seek(position)
        parts = [file.read(size)]
        quotes = blocks.count_byte(parts[0], '"')
        while quotes % 2 and len(parts) < _MOST_LINES_IN_A_CELL and file.tell() < self._end:
            parts.append(read_line(file, self.name))
            quotes += parts[-1].count(b'"')
        return b"".join(parts)


def _joined(frames: Iterator[pl.DataFrame]) -> pl.DataFrame:
    import polars as pl

    first, *others = frames
    return pl.concat([first, *others]) if others else first
