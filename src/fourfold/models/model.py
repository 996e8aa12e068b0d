"""A model that `train` made: its columns, its scikit-learn pipeline and its way of deciding."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from fourfold.finding import Finding
from fourfold.models.features import Encoder, Feature
from fourfold.models.matching import as_table, by_name
from fourfold.models.predictor import Output, Predictor, flagged_or_next_best
from fourfold.tables import ReadOptions, Table, whole_file
from fourfold.tally.arrays import Array, blocks
from fourfold.tally.threads import spread
from fourfold.wording import counted, quoted

_CHUNK = 10_000


@dataclass(eq=False, repr=False)
class Model(Predictor):
    """`pipeline` takes the matrix that `features` describe, and its `class_places_` says which
    of `classes` it was fitted on. `predict` and `predict_proba` take a raw table.
    """

    name: str
    features: Sequence[Feature]
    classes: Sequence[str]
    pipeline: Any
    positive: str | None = None
    cutoff: float | None = None
    #: Multiply each class's probability, to undo `--balance`.
    factors: Sequence[float] | None = None
    #: With actual classes as rows. Each row then gets the class of least expected cost.
    costs: Sequence[Sequence[float]] | None = None
    notes: Sequence[Finding] = ()

    def probabilities(self, matrix: Array) -> Array:
        return corrected(chances_of(self.pipeline, matrix, len(self.classes)), self.factors)

    def decide(self, chances: Array) -> Output:
        if self.cutoff is not None and self.positive is not None:
            chosen = flagged_or_next_best(chances, self.classes.index(self.positive), self.cutoff)
        elif self.costs is not None:
            chosen = (chances @ np.array(self.costs)).argmin(axis=1)
        else:
            chosen = chances.argmax(axis=1)
        return Output(self.classes_[chosen], chances, self.classes_.tolist())

    def outputs(
        self, table: Table, batches: Iterable[pl.DataFrame], notes: list[Finding], truth: str | None
    ) -> Iterator[Output]:
        names = [feature.name for feature in self.features]
        columns = dict(zip(names, by_name(names, table), strict=True))
        encoder = Encoder(self.features, table.reader)
        for batch in batches:
            own = pl.DataFrame({name: batch.get_column(column) for name, column in columns.items()})
            yield self.decide(self.probabilities(encoder.matrix(own)))
        notes += encoder.findings

    @property
    def classes_(self) -> Array:
        """Whole numbers where all the classes are; else text."""
        are_whole = all(
            name.removeprefix("-").isdecimal() and len(name) < 19 and str(int(name)) == name
            for name in self.classes
        )
        return np.array(self.classes, np.int64 if are_whole else object)

    def predict(self, data: Any) -> Array:
        """Each row's class, at the model's own cutoff."""
        return self._output(data).labels

    def predict_proba(self, data: Any) -> Array:
        """One column for each of `classes`."""
        return np.asarray(self._output(data).scores)

    def _output(self, data: Any) -> Output:
        table = as_table(data, ReadOptions())
        return next(self.outputs(table, [table.verbatim()], [], None))

    def save(self, path: str | Path) -> None:
        from fourfold.models.storing import model_bytes

        with whole_file(path) as draft:
            draft.write_bytes(model_bytes(self))

    def __repr__(self) -> str:
        rule = "" if self.cutoff is None else f", flags {quoted(self.positive)} above {self.cutoff}"
        sizes = f"{counted(len(self.features), 'feature')}, {len(self.classes):,} classes"
        return f"<Model {quoted(self.name)}: {sizes}{rule}>"


def chances_of(pipeline: Any, matrix: Array, classes: int) -> Array:
    """One column for each class, also for those that the pipeline never saw."""
    chances, seen = np.zeros((len(matrix), classes)), pipeline.class_places_

    def fill(rows: slice) -> None:
        if hasattr(pipeline, "predict_proba"):
            chances[rows, seen] = pipeline.predict_proba(matrix[rows])
        else:
            chances[np.arange(rows.start, rows.stop), seen[pipeline.predict(matrix[rows])]] = 1

    def fill_alone(rows: slice) -> None:
        with _thread_pools().limit(limits=1, user_api="openmp"):
            fill(rows)

    # Ensembles get the rows in parts, a thread each. A forest's own threads add its trees up in any
    # order, so that equal rows differ in their last digits, and boosting's stall on a busy machine.
    is_ensemble = type(pipeline[-1]).__module__.startswith("sklearn.ensemble")
    work, size = (fill_alone, 20 * len(matrix)) if is_ensemble else (fill, 0)
    with warnings.catch_warnings():  # scikit-learn's threads would leave the filters changed
        spread(work, blocks(len(matrix), _CHUNK), size)
    return chances


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def corrected(chances: Array, factors: Sequence[float] | None) -> Array:
    if factors is None:
        return chances
    scaled: Array = chances * np.array(factors)
    scaled /= scaled.sum(axis=1, keepdims=True)
    return scaled
