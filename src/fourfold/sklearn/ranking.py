"""ROC AUC and average precision."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fourfold.scan.scores import by_column
from fourfold.sklearn.curves import sweep_of, without_weightless
from fourfold.sklearn.handing_on import need, or_theirs
from fourfold.sklearn.inputs import (
    Labels,
    column_of,
    floats_of,
    is_label,
    listed_labels,
    numbers_of,
    weights_of,
)
from fourfold.stats.metrics.ranking import average_precision, roc_auc
from fourfold.tally.arrays import Array
from fourfold.tally.ranking import Ranking
from fourfold.tally.steps import Staircase
from fourfold.tally.threads import spread
from fourfold.tally.weights import Weights

Metric = Callable[[Staircase], float]

_AVERAGES = (None, "micro", "macro", "weighted")


def _measured(metric: Metric, scores: Array, positive: Array, weights: Weights | None) -> float:
    ranking = Ranking.of(*without_weightless(scores, positive, weights))
    for side in ranking.sides:
        # Sorted, so that any NaN or infinity is at an end.
        need(len(side) and math.isfinite(side.values[0]) and math.isfinite(side.values[-1]))
    return metric(Staircase(ranking))


def _over_classes(
    metric: Metric, columns: Array, truth: Array, weights: Weights | None, average: str | None
) -> Any:
    classes = np.arange(len(columns), dtype=truth.dtype)
    if average == "micro":
        copies = weights and weights[np.tile(np.arange(len(truth)), len(columns))]
        return _measured(metric, columns.ravel(), (truth == classes[:, None]).ravel(), copies)

    def of_class(code: int) -> float:
        return _measured(metric, columns[code], truth == code, weights)

    values = np.array(spread(of_class, range(len(columns)), columns.size, each=len(truth)))
    if average is None:
        return values
    sizes = np.bincount(truth, weights.mass if weights else None) if average == "weighted" else None
    return float(np.average(values, weights=sizes))


def _over_pairs(columns: Array, truth: Array, is_weighted: bool) -> np.float64:
    """Against the rest, with each other class weighing what its pair does, is the pairs' mean."""
    sizes = np.bincount(truth, minlength=len(columns))
    need(sizes.all())
    pairs = sizes[:, None] + sizes if is_weighted else np.ones((len(sizes), len(sizes)))

    def of_class(code: int) -> float:
        mass = (pairs[code] / sizes)[truth]
        return _measured(roc_auc, columns[code], truth == code, Weights(mass, mass))

    values = spread(of_class, range(len(columns)), columns.size, each=len(truth))
    return np.float64(np.average(values, weights=pairs.sum(axis=1) - pairs.diagonal()))


def _partial_auc(scores: Array, positive: Array, weights: Weights | None, most: float) -> float:
    """The area up to this false positive rate, scaled so that guessing is still 0.5 (McClish)."""
    counts = sweep_of(scores, positive, weights).counts
    need(counts.tp[-1] and counts.fp[-1])
    fpr, tpr = counts.fp / counts.fp[-1], counts.tp / counts.tp[-1]
    inside = int(fpr.searchsorted(most, "right"))
    last = np.interp(most, fpr[inside - 1 : inside + 1], tpr[inside - 1 : inside + 1])
    area = np.trapezoid(np.append(tpr[:inside], last), np.append(fpr[:inside], most))
    return float(0.5 + (area - most**2 / 2) / (2 * most - most**2))


def _is_one_of(value: Any, options: Sequence[str | None]) -> bool:
    return (value is None or isinstance(value, str)) and value in options


@or_theirs
def roc_auc_score(
    y_true: Any,
    y_score: Any,
    *,
    average: str | None = "macro",
    sample_weight: Any = None,
    max_fpr: float | None = None,
    multi_class: str = "raise",
    labels: Any = None,
) -> Any:
    """As `sklearn.metrics.roc_auc_score`."""
    need(_is_one_of(average, _AVERAGES) and _is_one_of(multi_class, ("raise", "ovr", "ovo")))
    need(max_fpr is None or (isinstance(max_fpr, int | float) and 0 < max_fpr <= 1))
    truth, rows = Labels.of(column_of(y_true)), len(y_true)
    scores, weights = floats_of(numbers_of(y_score, rows)), weights_of(sample_weight, rows)
    classes = sorted(truth.code_of)
    if scores.ndim == 1:
        need(len(classes) == 2)
        if max_fpr is not None and max_fpr < 1:
            return _partial_auc(scores, truth.are(classes[1]), weights, max_fpr)
        return _measured(roc_auc, scores, truth.are(classes[1]), weights)

    need(multi_class != "raise" and max_fpr in (None, 1) and scores.shape[1] > 2)
    classes = classes if labels is None else listed_labels(labels, classes)
    need(len(classes) == scores.shape[1] and classes == sorted(classes))
    columns = by_column(scores)
    sums = columns.sum(axis=0)
    need(max(sums.max() - 1, 1 - sums.min()) < 9e-6)
    if multi_class == "ovr":
        return _over_classes(roc_auc, columns, truth.places_in(classes), weights, average)
    need(weights is None and average in ("macro", "weighted"))
    return _over_pairs(columns, truth.places_in(classes), average == "weighted")


@or_theirs
def average_precision_score(
    y_true: Any,
    y_score: Any,
    *,
    average: str | None = "macro",
    pos_label: Any = 1,
    sample_weight: Any = None,
) -> Any:
    """As `sklearn.metrics.average_precision_score`."""
    need(_is_one_of(average, _AVERAGES) and is_label(pos_label))
    truth, rows = Labels.of(column_of(y_true)), len(y_true)
    scores, weights = floats_of(numbers_of(y_score, rows)), weights_of(sample_weight, rows)
    classes = sorted(truth.code_of)
    if scores.ndim == 1:
        need(len(classes) == 2 and pos_label in classes)
        return _measured(average_precision, scores, truth.are(pos_label), weights)
    need(pos_label == 1 and len(classes) == scores.shape[1] > 2)
    codes = truth.places_in(classes)
    return _over_classes(average_precision, by_column(scores), codes, weights, average)
