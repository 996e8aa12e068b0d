"""Metrics of the scores themselves: mean losses per row, and calibration."""

import math
from typing import NamedTuple

import numpy as np

from fourfold.stats.metrics.registry import metric
from fourfold.tally.bins import Bins
from fourfold.tally.losses import CLIP, Loss


class MeanLoss(NamedTuple):
    """A metric that is the mean of a loss per row."""

    loss: Loss
    worst: float
    #: The loss of a typical bad row. It sets the interval's width while few have been seen.
    typical: float
    needs_probabilities: bool = True


@metric(
    "Top-k accuracy",
    "loss",
    formula="rows whose true class is among the k highest scores / all rows",
    aka=("top k",),
    is_share=True,
    needs_many_classes=True,
)
def top_k_accuracy(classes: int) -> MeanLoss:
    """Share of rows whose true class is among the k highest-scored. Set k with --top-k.

    Helps: when a person picks from a short list of suggestions.

    Misleads: with few classes, where even guessing puts the right one on the list.
    """
    return MeanLoss("in_top_k", worst=1, typical=1, needs_probabilities=False)


@metric(
    "Log loss",
    "loss",
    best="low",
    bounds=(0, math.inf),
    formula="the mean of −ln(probability given to the true class)",
    aka=("cross entropy", "logloss"),
)
def log_loss(classes: int) -> MeanLoss:
    """How surprised the model is by the truth, on average. 0 is perfect.

    Helps: when the probabilities themselves are used, as in pricing or expected values.

    Misleads: when a few rows are certain and wrong, because they outweigh all the others.
    """
    return MeanLoss("surprise", worst=-math.log(CLIP), typical=3)


@metric(
    "Brier score",
    "loss",
    is_named=True,
    best="low",
    bounds=(0, 2),
    formula="the mean of (probability − outcome)², where the outcome is 1 or 0",
    general_formula="the mean over rows of Σ (probability − outcome)² over the classes",
    aka=("brier loss",),
)
def brier(classes: int) -> MeanLoss:
    """The mean squared gap between the probability given and what happened. 0 is perfect.

    Helps: to judge probabilities without letting a few bad rows decide.

    Misleads: when positives are rare, because it is then small for any model.
    """
    worst = 1 if classes == 2 else 2
    return MeanLoss("squared_error", worst, typical=0.7 * worst)


@metric(
    "Calibration error",
    "calibration",
    best="low",
    formula="the mean over rows of |mean probability − share of positives| in the row's bin",
    general_formula="the mean over rows of |mean confidence − accuracy| in the row's bin",
    aka=("expected calibration error",),
)
def ece(bins: Bins) -> float:
    """How far probabilities are from coming true, on average: of rows given 70%, are 70% positive?

    Helps: before you read a score as a chance, or multiply it by an amount.

    Misleads: on few rows, where noise alone raises it; and a useless model can be well calibrated.
    """
    return float(np.abs(bins.promised.sum(axis=0) - bins.mass[1]).sum() / bins.mass.sum())
