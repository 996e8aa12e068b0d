"""Models that were fitted elsewhere, and the typed columns that they get from a table."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import polars as pl

from fourfold.errors import InputError
from fourfold.finding import Finding
from fourfold.models.known_values import KnownValues
from fourfold.models.matching import by_name, by_position
from fourfold.models.predictor import Output, Predictor
from fourfold.tables import Table
from fourfold.tables.failures import reason
from fourfold.tables.names import unpatterned
from fourfold.tables.natural import with_natural_type
from fourfold.tables.spelling import NumberReader
from fourfold.wording import listed, quoted


class Foreign(Predictor):
    #: Its features' names, or else their number, as far as it knows them.
    names: Sequence[str] | None = None
    width: int | None = None

    @abstractmethod
    def _output(self, frame: pl.DataFrame) -> Output:
        """On typed features in the model's order, under the model's names."""

    def _categories(self, names: Sequence[str]) -> Mapping[str, list[Any]]:
        """The values that it knows of each column, as far as it tells."""
        return {}

    def columns(self, table: Table, notes: list[Finding], truth: str | None) -> list[str]:
        if self.names is None:
            return by_position(self.width, table, truth, notes)
        columns = by_name(self.names, table)
        if truth in columns:
            message = f"It reads the truth, {quoted(truth)}, as a feature. Fit it without that."
            notes.append(Finding("gives-answer-away", "warning", message))
        return columns

    def outputs(
        self, table: Table, batches: Iterable[pl.DataFrame], notes: list[Finding], truth: str | None
    ) -> Iterator[Output]:
        columns = self.columns(table, notes, truth)
        names = self.names or columns
        as_text = _text_columns(table, columns)
        known = KnownValues(self._categories(names), table.reader)

        def prepared(name: str, column: pl.Series) -> pl.Series:
            if column.dtype == pl.String and name in known:
                return known.as_fitted(name, unpatterned(column))
            return _typed(column, table.reader, is_text=column.name in as_text)

        for batch in batches:
            pairs = zip(names, columns, strict=True)
            frame = pl.DataFrame({n: prepared(n, batch.get_column(c)) for n, c in pairs})
            with predicting(frame):
                output = self._output(frame) if frame.height else Output(np.empty(0, object))
            yield output
        notes += known.findings


@contextmanager
def predicting(rows: Any) -> Iterator[None]:
    """Somebody else's model may raise anything."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        kinds = dict(getattr(rows, "schema", None) or {})
        texts = [quoted(name) for name, kind in kinds.items() if kind == pl.String]
        hint = f" ({listed(texts, 4)} hold{'s' * (len(texts) == 1)} text)" if texts else ""
        raise InputError(
            f"The model cannot predict these rows: {reason(error)}. "
            f"Prepare the columns as they were when it was fitted{hint}."
        ) from error


def _text_columns(table: Table, columns: Sequence[str]) -> set[str]:
    """Settled over the whole table, so that a column has one type in every batch."""
    found = set[str]()
    for batch in table.verbatim_batches():
        texts = [batch.get_column(c) for c in columns if batch.schema[c] == pl.String]
        if not texts:
            break
        for column in table.typed(pl.DataFrame([c for c in texts if c.name not in found])):
            is_text = column.dtype == pl.String or column.dtype.is_temporal()
            if is_text and not table.reader.is_missing(column.cast(pl.String)).all():
                found.add(column.name)
    return found


def _typed(column: pl.Series, reader: NumberReader, *, is_text: bool) -> pl.Series:
    if is_text and column.dtype == pl.String:
        return reader.without_declared(column)
    typed = with_natural_type(column, reader)
    # A batch in which a column of numbers has only gaps.
    return typed.cast(pl.Float64, strict=False) if typed.dtype == pl.String else typed
