"""The ROC and precision-recall curves. Here a threshold flags scores at or above it."""

import math
from typing import Any

import numpy as np

from fourfold.sklearn.handing_on import need, or_theirs
from fourfold.sklearn.inputs import (
    Labels,
    column_of,
    floats_of,
    is_flag,
    is_label,
    numbers_of,
    weights_of,
)
from fourfold.stats.metrics.per_class import fpr, precision, recall
from fourfold.tally.arrays import Array
from fourfold.tally.confusion import Counts
from fourfold.tally.ranking import Ranking
from fourfold.tally.sweep import Sweep
from fourfold.tally.weights import Weights


def without_weightless(
    scores: Array, positive: Array, weights: Weights | None
) -> tuple[Array, Array, Weights | None]:
    if weights is None or weights.mass.all():
        return scores, positive, weights
    need(np.isfinite(scores).all())
    kept = np.flatnonzero(weights.mass)
    return scores[kept], positive[kept], weights[kept]


def sweep_of(scores: Array, positive: Array, weights: Weights | None) -> Sweep:
    need(math.isfinite(scores.min()) and math.isfinite(scores.max()))
    if weights is None:
        return Sweep.of_sides(*(side.values for side in Ranking.of(scores, positive, None).sides))
    return Sweep.of(*without_weightless(scores, positive, weights))[0]


def _points(y_true: Any, y_score: Any, pos_label: Any, sample_weight: Any) -> tuple[Counts, Array]:
    """The counts at each distinct score, highest first, after a first entry that flags nothing."""
    truth, rows = Labels.of(column_of(y_true)), len(y_true)
    if pos_label is None:
        need(truth.code_of.keys() in ({0, 1}, {-1, 1}))
        pos_label = 1
    need(is_label(pos_label) and pos_label in truth.code_of)
    given = numbers_of(y_score, rows)
    need(given.ndim == 1)
    sweep = sweep_of(floats_of(given), truth.are(pos_label), weights_of(sample_weight, rows))
    need(sweep.counts.tp[-1])
    return sweep.counts, sweep.scores.astype(given.dtype, copy=False)


def _kept(is_inner_kept: Array) -> Array:
    """Positions: the start, the first and last scores, and the chosen ones between them."""
    return np.flatnonzero(np.concatenate([[True, True], is_inner_kept, [True]]))


@or_theirs
def roc_curve(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Any = None,
    sample_weight: Any = None,
    drop_intermediate: bool = True,
) -> tuple[Array, Array, Array]:
    """As `sklearn.metrics.roc_curve`."""
    need(is_flag(drop_intermediate))
    counts, scores = _points(y_true, y_score, pos_label, sample_weight)
    need(counts.fp[-1])
    thresholds = np.concatenate([[np.inf], scores], dtype=np.float64)
    if drop_intermediate and len(scores) > 2:
        corners = _kept((np.diff(counts.tp[1:], 2) != 0) | (np.diff(counts.fp[1:], 2) != 0))
        counts, thresholds = counts[corners], thresholds[corners]
    return np.divide(*fpr(counts)), np.divide(*recall(counts)), thresholds


@or_theirs
def precision_recall_curve(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Any = None,
    sample_weight: Any = None,
    drop_intermediate: bool = False,
) -> tuple[Array, Array, Array]:
    """As `sklearn.metrics.precision_recall_curve`."""
    need(is_flag(drop_intermediate))
    counts, thresholds = _points(y_true, y_score, pos_label, sample_weight)
    if drop_intermediate and len(thresholds) > 2:
        rises = np.diff(counts.tp[1:]) != 0
        kept = _kept(rises[:-1] | rises[1:])
        counts, thresholds = counts[kept], thresholds[kept[1:] - 1]
    precisions = np.append(np.divide(*precision(counts[1:]))[::-1], 1.0)
    return precisions, np.divide(*recall(counts))[::-1], thresholds[::-1]
