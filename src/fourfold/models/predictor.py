"""What every kind of fitted model offers to `evaluate`, `compare` and `score`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from fourfold.finding import Finding
from fourfold.scan.spelling import text_of
from fourfold.tables import Table
from fourfold.tally.arrays import Array

PREDICTED = "Predicted"


@dataclass(frozen=True)
class Output:
    """A model's answers on some rows."""

    labels: Array
    #: One column for each class, and whether they come from a `decision_function`.
    scores: Array | None = None
    classes: Sequence[Any] = ()
    is_margin: bool = False

    @property
    def labels_follow_scores(self) -> bool:
        """Whether each label is simply the class of the highest score."""
        if self.scores is None:
            return False
        return np.array_equal(likeliest(self.scores, self.classes), self.labels)

    def columns(self) -> list[pl.Series]:
        """`Score_<class>` for each class, and `Predicted`."""
        if self.labels.dtype.kind in "biuf":
            labels = pl.Series(PREDICTED, self.labels)
        else:
            is_text = self.labels.dtype.kind in "OU" and all(
                isinstance(c, str) for c in self.classes
            )
            labels = pl.Series(PREDICTED, self.labels.tolist(), pl.String if is_text else None)
        by_class = () if self.scores is None else zip(self.classes, self.scores.T, strict=True)
        return [*(pl.Series(f"Score_{text_of(c)}", own) for c, own in by_class), labels]


class Predictor(ABC):
    #: The class that is flagged, and above which score, where the model knows.
    positive: str | None = None
    cutoff: float | None = None
    #: What came up when its file was opened.
    notes: Sequence[Finding] = ()

    @abstractmethod
    def outputs(
        self, table: Table, batches: Iterable[pl.DataFrame], notes: list[Finding], truth: str | None
    ) -> Iterator[Output]:
        """One for each verbatim batch of the table. `truth` is the column that is no feature."""


def likeliest(scores: Array, classes: Sequence[Any]) -> Array:
    labels: Array = np.asarray(classes)[scores.argmax(axis=1)]
    return labels


def flagged_or_next_best(scores: Array, positive: int, cutoff: float) -> Array:
    """Each row's class, as its column: the positive one above the cutoff, else the best other."""
    others = np.delete(np.arange(scores.shape[1]), positive)
    next_best = others[scores[:, others].argmax(axis=1)]
    return np.where(scores[:, positive] > cutoff, positive, next_best)
