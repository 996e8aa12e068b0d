"""Log loss and the Brier score."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fourfold.sklearn.handing_on import need, or_theirs
from fourfold.sklearn.inputs import (
    Labels,
    column_of,
    floats_of,
    is_flag,
    is_label,
    listed_labels,
    numbers_of,
    weights_of,
)
from fourfold.tally.arrays import BLOCK, Array, blocks
from fourfold.tally.losses import Loss, class_loss, two_class_loss
from fourfold.tally.moments import Moments
from fourfold.tally.rows import Prediction
from fourfold.tally.threads import spread


def _classes(truth: Labels, labels: Any, scores: Array) -> list[Any]:
    classes = sorted(truth.code_of)
    classes = classes if labels is None else listed_labels(labels, classes)
    need(classes == sorted(classes) and len(classes) == (scores.shape[1:] or (2,))[0])
    return classes


def _summed(
    loss: Loss,
    scores: Array,
    truth: Array,
    sample_weight: Any,
    finish: Callable[[Array], Array] = np.asarray,
) -> Moments:
    """`truth` is each row's class, or with a single score, whether the row is positive."""
    weights = weights_of(sample_weight, len(truth))
    slack = np.sqrt(np.finfo(scores.dtype).eps) * 0.99

    def of_block(block: slice) -> Moments:
        part = scores[block]
        need(part.min() >= 0 and part.max() <= 1)
        prediction = Prediction(scores=part.T, scale="probability")
        if part.ndim == 1:
            losses = two_class_loss(loss, prediction, part, truth[block])
        else:
            sums = part @ np.ones(part.shape[1], part.dtype)
            need(max(sums.max() - 1, 1 - sums.min()) < slack)
            losses = class_loss(loss, prediction, truth[block], top_k=1)
        return Moments.of(finish(losses), weights and weights[block])

    size = max(64, 2 * BLOCK // (scores.shape[1:] or (2,))[0])
    return sum(spread(of_block, blocks(len(truth), size), scores.size), Moments())


@or_theirs
def log_loss(
    y_true: Any,
    y_proba: Any = None,
    *,
    normalize: bool = True,
    sample_weight: Any = None,
    labels: Any = None,
    y_pred: Any = "deprecated",
) -> float:
    """As `sklearn.metrics.log_loss`, which clips at the precision of the scores' own type."""
    need(is_flag(normalize) and isinstance(y_pred, str) and y_pred == "deprecated")
    truth = Labels.of(column_of(y_true))
    scores = floats_of(numbers_of(y_proba, len(y_true)))
    classes = _classes(truth, labels, scores)
    need(truth.code_of.keys() <= set(classes))
    codes = truth.are(classes[1]) if scores.ndim == 1 else truth.places_in(classes)
    least = float(np.finfo(scores.dtype).eps)
    bounds = -np.log(1 - least), -np.log(least)
    sums = _summed(
        "surprise", scores, codes, sample_weight, lambda losses: losses.clip(*bounds, out=losses)
    )
    return sums.mean if normalize else sums.total


@or_theirs
def brier_score_loss(
    y_true: Any,
    y_proba: Any,
    *,
    sample_weight: Any = None,
    pos_label: Any = None,
    labels: Any = None,
    scale_by_half: bool | str = "auto",
) -> float:
    """As `sklearn.metrics.brier_score_loss`."""
    is_auto = isinstance(scale_by_half, str) and scale_by_half == "auto"
    need((is_auto or is_flag(scale_by_half)) and (pos_label is None or is_label(pos_label)))
    truth = Labels.of(column_of(y_true))
    scores = floats_of(numbers_of(y_proba, len(y_true)))
    if scores.ndim == 2:
        codes = truth.places_in(_classes(truth, labels, scores))
    else:
        present = truth.code_of.keys()
        need(len(present) <= 2 and (pos_label is not None or not isinstance(max(present), str)))
        if pos_label is None:
            pos_label = 1 if present <= {0, 1} or present <= {-1, 1} else max(present)
        codes = truth.are(pos_label)
    # Ours is already halved for two classes.
    has_two = scores.shape[1:] in ((), (2,))
    is_halved = has_two if is_auto else bool(scale_by_half)
    return (
        _summed("squared_error", scores, codes, sample_weight).mean
        * (1 + has_two)
        / (1 + is_halved)
    )
