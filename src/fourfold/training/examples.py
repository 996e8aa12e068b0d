"""The rows to learn from and to test on, each with its class."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from fourfold import api
from fourfold.errors import InputError
from fourfold.finding import Finding
from fourfold.scan.dataset import Dataset
from fourfold.tables import Table, open_table
from fourfold.tables.frames import PolarsTable
from fourfold.tables.names import folded, free_names, unpatterned
from fourfold.tables.natural import with_natural_type
from fourfold.tally.arrays import Array
from fourfold.wording import counted, quoted

_MOST_CLASSES = 100
_FEWEST_ROWS = 10
_LABEL_OPTIONS = ("positive", "classes", "case", "missing", "weight")


@dataclass(frozen=True)
class Examples:
    source: Table
    #: As the source has them, without those that have no class.
    frame: pl.DataFrame
    truth: str
    #: What the scan layer made of the truth: classes, codes, weights.
    labelled: Dataset
    #: Which rows came from the file of `--test`.
    is_given_test: Array | None = None
    test_source: Table | None = None

    def __len__(self) -> int:
        return self.frame.height

    @property
    def codes(self) -> Array:
        return self.labelled.truth.codes

    @property
    def classes(self) -> Sequence[str]:
        return self.labelled.classes.names

    @property
    def weights(self) -> Array | None:
        weights = self.labelled.truth.weights
        return None if weights is None else weights.mass

    @property
    def findings(self) -> list[Finding]:
        notes = [n for table in (self.source, self.test_source) if table for n in table.notes]
        left_out = [f for f in self.labelled.findings if f.code == "rows-left-out"]
        return [*left_out, *(Finding("lines-set-aside", "note", note) for note in notes)]

    def typed(self, name: str) -> pl.Series:
        return with_natural_type(unpatterned(self.frame.get_column(name)), self.source.reader)

    def table(self, rows: Array | None = None) -> Table:
        frame = self.frame if rows is None else self.frame[rows]
        paths = [*self.source.paths, *(self.test_source.paths if self.test_source else ())]
        return PolarsTable(frame, self.source.reader, self.source.name, paths)


def examples_of(
    source: Table, truth: Any, test: Table | None, options: Mapping[str, Any]
) -> Examples:
    frame = source.verbatim()
    if isinstance(truth, str):
        truth = source.find(truth)
    elif test is not None:
        raise InputError("With test=, truth must name a column that both tables have.")
    else:
        frame, truth = _with_truth(source, frame, truth)
    own_rows = frame.height
    if test is not None:
        test.find(truth)
        frame = _stacked(frame, test)

    labels = {name: options[name] for name in _LABEL_OPTIONS if name in options}
    whole = PolarsTable(frame, source.reader, source.name)
    labelled = api.evaluate(whole, truth=truth, predicted=truth, **labels).data
    _refuse_unlearnable(labelled, truth)
    kept = np.arange(frame.height) if labelled.kept is None else labelled.kept
    frame = frame if labelled.kept is None else frame[kept]
    is_test = None if test is None else kept >= own_rows
    return Examples(source, frame, truth, labelled, is_test, test)


def _with_truth(source: Table, frame: pl.DataFrame, values: Any) -> tuple[pl.DataFrame, str]:
    index = getattr(values, "index", None) if hasattr(values, "iloc") else None
    if index is not None and source.index is not None and not index.equals(source.index):
        raise InputError(
            "The truth and the table have different pandas indexes. To pair them by position, "
            "pass truth=y.to_numpy(); to pair them by index, pass truth=y.reindex(X.index)."
        )
    own = getattr(values, "name", None)
    column = open_table({"truth": values}).verbatim().to_series()
    if len(column) != frame.height:
        raise InputError(
            f"The table has {counted(frame.height, 'row')} and the truth {len(column):,}. "
            "Pass one class for each row."
        )
    if own in frame.columns and frame.get_column(own).equals(column):
        return frame, str(own)
    (name,) = free_names([own if own and isinstance(own, str) else "truth"], frame.columns)
    return frame.hstack([column.alias(name)]), name


def _stacked(frame: pl.DataFrame, test: Table) -> pl.DataFrame:
    """Both tables as one, so that labels and columns are typed once."""
    spelt = {folded(name): name for name in frame.columns if name not in test.columns}
    other = test.verbatim().rename(lambda name: spelt.get(folded(name), name))
    shared = (name for name in frame.columns if name in other.columns)
    mixed = {name: pl.String for name in shared if not _are_alike(frame[name], other[name])}
    try:
        parts = [part.cast(mixed) for part in (frame, other)]  # type: ignore[arg-type]
        return pl.concat(parts, how="diagonal_relaxed")
    except pl.exceptions.PolarsError:
        raise InputError(
            f"The columns of {test.name} have other types than those of the training table. "
            "Save both in the same format."
        ) from None


def _are_alike(one: pl.Series, other: pl.Series) -> bool:
    return one.dtype == other.dtype or (one.dtype.is_numeric() and other.dtype.is_numeric())


def _refuse_unlearnable(labelled: Dataset, truth: str) -> None:
    classes, rows = np.count_nonzero(labelled.truth.support), labelled.rows
    if classes < 2:
        raise InputError(
            f"Column {quoted(truth)} holds only {labelled.classes.contents}. "
            "A model needs rows of at least two classes to learn from."
        )
    if rows < _FEWEST_ROWS:
        raise InputError(
            f"There are only {counted(rows, 'row')} with a class. "
            f"Training and testing needs at least {_FEWEST_ROWS}."
        )
    if classes > min(_MOST_CLASSES, rows / 3):
        raise InputError(
            f"Column {quoted(truth)} has {classes:,} different values in {rows:,} rows, like an ID "
            f"or a measurement. Pass --truth a column of at most {_MOST_CLASSES} classes, each "
            "with several rows."
        )
