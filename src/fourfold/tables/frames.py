"""Tables that are already typed: dataframes, dictionaries of columns and lazy scans."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fourfold.errors import InputError
from fourfold.tables.arrays import as_text, convert, library_of
from fourfold.tables.failures import reading
from fourfold.tables.options import ReadOptions
from fourfold.tables.spelling import NumberReader
from fourfold.tables.table import BATCH_ROWS, IN_MEMORY, Table
from fourfold.wording import counted, listed, quoted

if TYPE_CHECKING:
    import polars as pl


class PolarsTable(Table):
    """A Polars frame, or a lazy scan of files."""

    def __init__(
        self,
        frame: pl.DataFrame | pl.LazyFrame,
        reader: NumberReader,
        name: str = IN_MEMORY,
        paths: Sequence[Path] = (),
        *,
        header: Sequence[str] | None = None,
        counts_cheaply: bool = False,
    ) -> None:
        with reading(name):
            stored = frame.collect_schema().names()
        super().__init__(name, header or stored, reader, paths)
        self._frame = frame
        self._counts_cheaply = counts_cheaply

    def verbatim(self) -> pl.DataFrame:
        with reading(self.name):
            return self._frame.lazy().collect()

    def verbatim_batches(self, rows: int = BATCH_ROWS) -> Iterator[pl.DataFrame]:
        with reading(self.name):
            yield from _in_batches(self._frame.lazy(), rows)

    def estimated_rows(self) -> int | None:
        import polars as pl

        if isinstance(self._frame, pl.DataFrame):
            return self._frame.height
        with reading(self.name):
            return self._frame.select(pl.len()).collect().item() if self._counts_cheaply else None

    def _select(self, labels: list[str], numbers: list[str]) -> Mapping[str, Any]:
        import polars as pl

        if isinstance(self._frame, pl.DataFrame):
            return {name: self._frame[name] for name in labels + numbers}
        with reading(self.name):
            return self._only(labels + numbers).collect().to_dict()

    def _select_batches(
        self, labels: list[str], numbers: list[str], rows: int
    ) -> Iterator[Mapping[str, Any]]:
        with reading(self.name):
            for batch in _in_batches(self._only(labels + numbers), rows):
                yield batch.to_dict()

    def _only(self, names: Sequence[str]) -> pl.LazyFrame:
        import polars as pl

        # A plain `select` would read a name such as '*' as a pattern.
        return self._frame.lazy().select(pl.selectors.by_name(names))


class ColumnsTable(Table):
    """A pandas frame or a dictionary, whose columns are handed over untouched."""

    def __init__(self, data: Any, reader: NumberReader) -> None:
        pairs = list(data.items())
        super().__init__(IN_MEMORY, [str(name) for name, _ in pairs], reader)
        self._stored = dict(zip(self.columns, (column for _, column in pairs), strict=True))
        self.index = getattr(data, "index", None)
        self._height = _common_length(self._stored)

    def verbatim(self) -> pl.DataFrame:
        import polars as pl

        return pl.DataFrame({name: to_polars(name, cells) for name, cells in self._stored.items()})

    def estimated_rows(self) -> int:
        return self._height

    def _select(self, labels: list[str], numbers: list[str]) -> Mapping[str, Any]:
        return {name: self._stored[name] for name in labels + numbers}

    def _select_batches(
        self, labels: list[str], numbers: list[str], rows: int
    ) -> Iterator[Mapping[str, Any]]:
        whole = self._select(labels, numbers)
        for start in range(0, self._height or 1, rows):
            yield {
                name: getattr(column, "iloc", column)[start : start + rows]
                for name, column in whole.items()
            }

    def _numbers(self, column: Any, name: str, first_row: int) -> Any:
        return convert(column, name, self.reader, first_row)


def open_frame(data: Any, options: ReadOptions) -> Table:
    reader = options.reader()
    library = library_of(data)
    if isinstance(data, Mapping) or (library == "pandas" and getattr(data, "ndim", 0) == 2):
        return ColumnsTable(data, reader)
    import polars as pl

    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return PolarsTable(data, reader)
    import narwhals as nw

    frame = nw.from_native(data, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, nw.DataFrame):
        raise InputError(
            f"The data is of type {type(data).__name__}, which is no table. Pass a file's path, "
            "a dataframe or a dictionary of columns; or pass the columns themselves by keyword."
        )
    if library_of(frame.to_native()) == "pandas":
        return ColumnsTable(frame.to_native(), reader)
    return PolarsTable(frame.to_polars(), reader)


def _in_batches(scan: pl.LazyFrame, rows: int) -> Iterator[pl.DataFrame]:
    """At least one batch, so that a table without rows still shows its columns."""
    batches = iter(scan.collect_batches(chunk_size=rows))
    first = next(batches, None)
    yield scan.clear().collect() if first is None else first
    yield from batches


def _common_length(columns: Mapping[str, Any]) -> int:
    lengths: dict[int, str] = {}
    for name, column in columns.items():
        if isinstance(column, str | Mapping | set) or not hasattr(column, "__len__"):
            raise InputError(f"Column {quoted(name)} must be a list or array, one value per row.")
        lengths.setdefault(len(column), name)
    if len(lengths) > 1:
        sizes = [f"{quoted(name)} has {counted(size, 'row')}" for size, name in lengths.items()]
        raise InputError(f"The columns differ in length: {listed(sizes)}.")
    return next(iter(lengths), 0)


def to_polars(name: str, column: Any) -> pl.Series:
    import polars as pl

    if hasattr(column, "detach"):
        column = column.tolist()
    try:
        series = pl.Series(name, column)
    except (ImportError, TypeError, ValueError, OverflowError, RuntimeError):
        series = None
    if series is not None and not isinstance(series.dtype, pl.Object | pl.BaseExtension):
        return series
    # Mixed types, or a pandas column that Polars can only take through pyarrow.
    cells = column.tolist() if hasattr(column, "tolist") else list(column)
    text = as_text(name, cells)
    present = [None if gap else cell for cell, gap in zip(cells, text.is_null(), strict=True)]
    kinds = set(map(type, present)) - {type(None)}
    if len(kinds) == 1 or kinds == {int, float}:
        series = pl.Series(name, present, strict=False)
        return text if series.dtype == pl.Object else series
    return text
