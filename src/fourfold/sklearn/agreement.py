"""The confusion matrix, and the metrics of the whole of it."""

from typing import Any

import numpy as np

from fourfold.sklearn.handing_on import need, or_theirs, theirs
from fourfold.sklearn.inputs import (
    both_labels,
    column_of,
    is_flag,
    listed_labels,
    sorted_labels,
    weights_of,
)
from fourfold.sklearn.pairs import Pairs
from fourfold.stats.metrics import matrix
from fourfold.stats.metrics.registry import ratio
from fourfold.tally.arrays import Array

_AXES = {"true": 1, "pred": 0, "all": None}


def _labels(pairs: Pairs, labels: Any) -> list[Any]:
    if labels is None:
        return pairs.classes
    listed = listed_labels(labels, pairs.classes)
    need(pairs.in_truth.intersection(listed))
    return listed


@or_theirs
def confusion_matrix(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    sample_weight: Any = None,
    normalize: Any = None,
) -> Array:
    """As `sklearn.metrics.confusion_matrix`."""
    need(normalize is None or (isinstance(normalize, str) and normalize in _AXES))
    pairs = Pairs.of(y_true, y_pred, sample_weight)
    counts = pairs.dense(_labels(pairs, labels))
    need(len(counts) > 1)
    if normalize is None:
        return counts
    return np.nan_to_num(ratio(counts, counts.sum(axis=_AXES[normalize], keepdims=True)))


@or_theirs
def accuracy_score(
    y_true: Any, y_pred: Any, *, normalize: bool = True, sample_weight: Any = None
) -> float:
    """As `sklearn.metrics.accuracy_score`."""
    need(is_flag(normalize))
    rows = len(column_of(y_true))
    columns, weights = both_labels(y_true, column_of(y_pred, rows)), weights_of(sample_weight, rows)
    classes = sorted_labels(columns[0].code_of | columns[1].code_of)
    actual, predicted = (labels.places_in(classes) for labels in columns)
    # Only the diagonal counts here, so the pairs of classes need no tally.
    is_right = actual == predicted
    if weights is None:
        right, whole = float(np.count_nonzero(is_right)), float(rows)
    else:
        right, whole = float(np.einsum("i,i", weights.mass, is_right)), float(weights.mass.sum())
    return min(1.0, right / whole) if normalize else right


@or_theirs
def balanced_accuracy_score(
    y_true: Any, y_pred: Any, *, sample_weight: Any = None, adjusted: bool = False
) -> float:
    """As `sklearn.metrics.balanced_accuracy_score`."""
    need(is_flag(adjusted))
    pairs = Pairs.of(y_true, y_pred, sample_weight)
    counts = pairs.among(pairs.classes).counts
    if len(pairs.classes) == 1 or not counts.positives.all():
        return float(theirs("balanced_accuracy_score")(**pairs.as_rows(), adjusted=adjusted))
    chance = 1 / len(pairs.classes) if adjusted else 0
    return (float(matrix.balanced_accuracy(counts)) - chance) / (1 - chance)


@or_theirs
def matthews_corrcoef(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """As `sklearn.metrics.matthews_corrcoef`."""
    pairs = Pairs.of(y_true, y_pred, sample_weight)
    need(len(pairs.classes) > 1)
    return float(np.nan_to_num(matrix.mcc(pairs.among(pairs.classes).counts)))


@or_theirs
def cohen_kappa_score(
    y1: Any,
    y2: Any,
    *,
    labels: Any = None,
    weights: Any = None,
    sample_weight: Any = None,
    replace_undefined_by: float = np.nan,
) -> float:
    """As `sklearn.metrics.cohen_kappa_score`."""
    need(weights is None or (isinstance(weights, str) and weights in ("linear", "quadratic")))
    need(isinstance(replace_undefined_by, int | float) and not abs(replace_undefined_by) > 1)
    pairs = Pairs.of(y1, y2, sample_weight)
    cells = pairs.among(_labels(pairs, labels))
    counts = cells.counts
    if weights is None:
        kappa = float(matrix.kappa(counts))
    else:
        places = np.arange(cells.classes)
        distance = np.abs(places[:, None] - places) ** (1 if weights == "linear" else 2)
        seen = distance[cells.actual, cells.predicted] @ cells.mass * counts.total[0]
        kappa = 1 - float(ratio(seen, counts.positives @ distance @ counts.flagged))
    need(not np.isnan(kappa))
    return kappa
