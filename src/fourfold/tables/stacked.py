"""Several files with the same columns, read as one table."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from fourfold.errors import InputError
from fourfold.tables.failures import reading
from fourfold.tables.table import BATCH_ROWS, Table
from fourfold.wording import listed, quoted

if TYPE_CHECKING:
    import polars as pl


class StackedTable(Table):
    def __init__(self, name: str, parts: Sequence[Table]) -> None:
        first = parts[0]
        for part in parts:
            if odd := sorted(set(part.columns) ^ set(first.columns)):
                raise InputError(
                    f"{first.name} and {part.name} cannot be read as one table: only one of them "
                    f"has {listed([quoted(column) for column in odd])}. Name files that match."
                )
        paths = [path for part in parts for path in part.paths]
        super().__init__(name, first.header, first.reader, paths)
        self.notes = [note for part in parts for note in part.notes]
        self.is_text = all(part.is_text for part in parts)
        self._parts = parts

    def verbatim(self) -> pl.DataFrame:
        return self._stack([part.verbatim() for part in self._parts])

    def verbatim_batches(self, rows: int = BATCH_ROWS) -> Iterator[pl.DataFrame]:
        for part in self._parts:
            yield from (batch[self.columns] for batch in part.verbatim_batches(rows))

    def estimated_rows(self) -> int | None:
        counts = [part.estimated_rows() for part in self._parts]
        return None if None in counts else sum(filter(None, counts))

    def _select(self, labels: list[str], numbers: list[str]) -> Mapping[str, Any]:
        import polars as pl

        frames = []
        for part in self._parts:
            with _naming(part):
                as_labels, as_numbers = part.read(labels, numbers)
            frames.append(pl.DataFrame(as_labels | as_numbers))
        return self._stack(frames).to_dict()

    def _select_batches(
        self, labels: list[str], numbers: list[str], rows: int
    ) -> Iterator[Mapping[str, Any]]:
        for part in self._parts:
            with _naming(part):
                for as_labels, as_numbers in part.batches(labels, numbers, rows):
                    yield as_labels | as_numbers

    def _stack(self, frames: list[pl.DataFrame]) -> pl.DataFrame:
        import polars as pl

        with reading(self.name, "The files must agree in the types of their columns."):
            return pl.concat(frames, how="diagonal_relaxed")


@contextmanager
def _naming(part: Table) -> Iterator[None]:
    """A row number is no help without its file."""
    try:
        yield
    except InputError as error:
        if part.name in str(error):
            raise
        raise InputError(f"In {part.name}: {error}") from None
