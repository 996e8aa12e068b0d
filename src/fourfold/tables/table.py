"""A table from any source: find its columns, and read just those that are needed."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fourfold.errors import InputError
from fourfold.tables.names import distinct_names, folded
from fourfold.tables.spelling import NumberReader
from fourfold.wording import listed, quoted, suggestion

if TYPE_CHECKING:
    import polars as pl
    from numpy.typing import NDArray

BATCH_ROWS = 500_000
_MOST_COLUMNS = 20_000
IN_MEMORY = "the table"

Columns = dict[str, Any]


class Table(ABC):
    """Rows and named columns. Nothing but the header is read until it is asked for."""

    #: Whether it comes from files in which numbers are text like any other.
    is_text = False

    def __init__(
        self, name: str, header: Sequence[str], reader: NumberReader, paths: Sequence[Path] = ()
    ) -> None:
        check_width(name, len(header))
        self.name = name
        self.paths = tuple(paths)
        self.columns = distinct_names(header)
        #: The names as the source has them, where one may come twice.
        self.header = list(header)
        self.reader = reader
        #: Sentences on what was read as no data, such as a row of totals.
        self.notes: list[str] = []
        #: A pandas frame's index, which a series given beside it has to share.
        self.index: Any = None

    @abstractmethod
    def verbatim(self) -> pl.DataFrame:
        """Every column unchanged, for writing rows back out. From a text file, all are text."""

    def verbatim_batches(self, rows: int = BATCH_ROWS) -> Iterator[pl.DataFrame]:
        """The same in parts; at least one, so that a table without rows still shows its columns."""
        return sliced([self.verbatim()], rows)

    def rows_at(self, places: NDArray[Any]) -> pl.DataFrame:
        """These rows (from 0) of `verbatim`, in this order, without holding all the others."""
        import polars as pl

        order = places.argsort()
        rising, parts, start = places[order], [], 0
        for batch in self.verbatim_batches():
            first, last = rising.searchsorted([start, start + batch.height])
            parts.append(batch[rising[first:last] - start])
            start += batch.height
        found: pl.DataFrame = pl.concat(parts, how="vertical_relaxed")[order.argsort()]
        return found

    @abstractmethod
    def estimated_rows(self) -> int | None:
        """The number of rows, roughly, where that costs next to nothing."""

    @abstractmethod
    def _select(self, labels: list[str], numbers: list[str]) -> Mapping[str, Any]:
        """These columns as they are stored. Those in `numbers` alone may be parsed already."""

    @abstractmethod
    def _select_batches(
        self, labels: list[str], numbers: list[str], rows: int
    ) -> Iterator[Mapping[str, Any]]: ...

    def find(self, name: str) -> str:
        """The column of this name, or the only one that differs from it in case and spaces."""
        name = str(name)
        matches = [name] if name in self.columns else self._alike(name)
        if not matches:
            known = [" ".join(column.splitlines()) for column in self.columns]
            raise InputError(
                f"There is no column {quoted(name)} in {self.name}.{suggestion(name, known)}"
                f" Its columns are {listed([quoted(each) for each in known], most=20) or 'none'}."
                + self._advice_on_columns()
            )
        if len(matches) > 1:
            raise InputError(
                f"{quoted(name)} fits the columns {listed([quoted(each) for each in matches])} "
                f"of {self.name}. Spell it exactly as the one that you mean."
            )
        if self.header.count(matches[0]) > 1:
            raise InputError(
                f"There are {self.header.count(matches[0])} columns named {quoted(matches[0])} "
                f"in {self.name}. Rename all but one."
            )
        return matches[0]

    def _advice_on_columns(self) -> str:
        return ""

    def _alike(self, name: str) -> list[str]:
        return [column for column in self.columns if folded(column) == folded(name)]

    def read(
        self, labels: Sequence[str] = (), numbers: Sequence[str] = ()
    ) -> tuple[Columns, Columns]:
        """Labels as they are stored and numbers as numbers, under the names asked for."""
        found = {name: self.find(name) for name in (*labels, *numbers)}
        stored = self._select(*_wanted(found, labels)) if found else {}
        return self._split(stored, found, labels, numbers, first_row=1)

    def batches(
        self, labels: Sequence[str] = (), numbers: Sequence[str] = (), rows: int = BATCH_ROWS
    ) -> Iterator[tuple[Columns, Columns]]:
        """The same as `read`, in flat memory."""
        found = {name: self.find(name) for name in (*labels, *numbers)}
        first_row = 1
        for stored in self._select_batches(*_wanted(found, labels), rows) if found else ():
            yield self._split(stored, found, labels, numbers, first_row)
            first_row += len(next(iter(stored.values())))

    def _split(
        self,
        stored: Mapping[str, Any],
        found: Mapping[str, str],
        labels: Sequence[str],
        numbers: Sequence[str],
        first_row: int,
    ) -> tuple[Columns, Columns]:
        return (
            {name: stored[found[name]] for name in labels},
            {name: self._numbers(stored[found[name]], found[name], first_row) for name in numbers},
        )

    def _numbers(self, column: Any, name: str, first_row: int) -> Any:
        import polars as pl

        # A list in each row is a score for each class, which `to_numbers` unpacks.
        return (
            column if column.dtype in (pl.List, pl.Array) else self.reader.read(column, first_row)
        )

    def typed(self, frame: pl.DataFrame | None = None) -> pl.DataFrame:
        """Every column of the table, or of this verbatim part of it, with its natural type."""
        import polars as pl

        from fourfold.tables.natural import with_natural_type

        frame = self.verbatim() if frame is None else frame
        return pl.DataFrame({part.name: with_natural_type(part, self.reader) for part in frame})


def _wanted(found: Mapping[str, str], labels: Sequence[str]) -> tuple[list[str], list[str]]:
    """Each column once: the labels, and those needed only as numbers."""
    as_labels = dict.fromkeys(found[name] for name in labels)
    as_numbers = dict.fromkeys(name for name in found.values() if name not in as_labels)
    return list(as_labels), list(as_numbers)


def sliced(frames: Iterable[pl.DataFrame], rows: int) -> Iterator[pl.DataFrame]:
    for frame in frames:
        yield from frame.iter_slices(rows) if frame.height else [frame]


def check_width(name: str, width: int) -> None:
    if width > _MOST_COLUMNS:
        raise InputError(
            f"There are {width:,} columns in {name}, and the limit is {_MOST_COLUMNS:,}. "
            "Keep those that you need, with one row per case."
        )
