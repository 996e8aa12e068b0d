"""Precision, recall and F-score, with scikit-learn's ways of averaging and of dividing by 0."""

import math
from collections.abc import Collection
from numbers import Real
from typing import Any

import numpy as np

from fourfold.sklearn.handing_on import need, theirs
from fourfold.sklearn.inputs import listed_labels
from fourfold.sklearn.pairs import Pairs
from fourfold.stats.metrics.per_class import fbeta, precision, recall
from fourfold.stats.metrics.registry import ratio
from fourfold.tally.arrays import Array
from fourfold.tally.confusion import Counts

NAMES = ("precision", "recall", "f-score")


class ClassScores:
    """The counts of the chosen labels, and their three scores under any average."""

    def __init__(self, pairs: Pairs, labels: Any, zero_division: Any, beta: Any = 1) -> None:
        self._warns = isinstance(zero_division, str) and zero_division == "warn"
        is_number = isinstance(zero_division, Real)
        need(self._warns or (is_number and (zero_division in (0, 1) or math.isnan(zero_division))))
        need(isinstance(beta, Real) and float(beta) >= 0)
        self._pairs, self._beta = pairs, float(beta)
        self._undefined = 0.0 if self._warns else float(zero_division)
        self.labels = pairs.classes if labels is None else listed_labels(labels, pairs.classes)
        self.counts = pairs.among(self.labels, keep_others=True).counts[:-1]

    def under(self, average: str | None, warn_for: Collection[str]) -> list[Any]:
        """Precision, recall and F-score."""
        return self._several(NAMES, average, warn_for)

    def one(self, name: str, average: str | None) -> Any:
        return self._several((name,), average, (name,))[0]

    def _several(
        self, names: Collection[str], average: str | None, warn_for: Collection[str]
    ) -> list[Any]:
        c = self.counts
        if average == "micro":
            c = Counts(*(cell.sum(keepdims=True) for cell in c.cells))
        scores = {name: self._of_each(name, c) for name in names}
        undefined = [name for name, values in scores.items() if math.isnan(values.sum())]
        if self._warns and any(name in warn_for for name in undefined):
            self._warn(average, warn_for)
        for name in undefined:
            scores[name][np.isnan(scores[name])] = self._undefined
        if average is None:
            return list(scores.values())
        sizes = c.positives if average == "weighted" else None
        return [_mean(values, sizes) for values in scores.values()]

    def _of_each(self, name: str, c: Counts) -> Array:
        if name == "f-score" and self._beta < math.inf:
            return fbeta(c, beta=self._beta)
        return ratio(*(precision if name == "precision" else recall)(c))

    def support(self, is_weighted: bool) -> Array:
        # scikit-learn's is whole unless there are weights, or no prediction at all is right.
        is_whole = not is_weighted and (self._pairs.actual == self._pairs.predicted).any()
        return self.counts.positives.astype(np.int64 if is_whole else np.float64)

    def _warn(self, average: str | None, warn_for: Collection[str]) -> None:
        chosen = {"pos_label": self.labels[0]} if average == "binary" else {"labels": self.labels}
        rows, options = self._pairs.as_rows(), {"beta": self._beta, "warn_for": warn_for}
        theirs("precision_recall_fscore_support")(**rows, **chosen, **options, average=average)


def _mean(values: Array, weights: Array | None) -> float:
    """Without NaN; and unweighted, where the weights that are left are all 0."""
    if len(values) == 1:
        return float(values[0])
    kept = ~np.isnan(values)
    if weights is not None and weights[kept].any():
        return float(values[kept] @ weights[kept] / weights[kept].sum())
    return float(values[kept].mean()) if kept.any() else math.nan
