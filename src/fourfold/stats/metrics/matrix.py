"""Metrics of a whole confusion matrix. The classes are on the last axis of the counts."""

import math

import numpy as np

from fourfold.stats.metrics.registry import Share, metric, ratio
from fourfold.tally.arrays import Array
from fourfold.tally.confusion import Counts
from fourfold.tally.moments import Moments


@metric(
    "Accuracy",
    "matrix",
    formula="(TP + TN) / N",
    general_formula="rows on the diagonal / all rows",
    aka=("acc",),
    among="all",
    is_share=True,
)
def accuracy(c: Counts) -> Share:
    """Share of all rows that got the right class.

    Helps: when the classes are of similar size and every mistake costs the same.

    Misleads: when one class is rare. With 2% fraud, never flagging anything is 98% accurate.
    """
    return Share(c.tp.sum(axis=-1), c.positives.sum(axis=-1))


@metric(
    "Balanced accuracy",
    "matrix",
    formula="(TP / (TP + FN) + TN / (TN + FP)) / 2",
    general_formula="the mean of each class's recall",
    aka=("mean recall", "bal accuracy"),
    is_share=True,
)
def balanced_accuracy(c: Counts) -> Array:
    """The mean of each class's recall, so that a rare class counts as much as a common one.

    Helps: when classes differ in size and all of them matter.

    Misleads: when false alarms are costly. A few percent of a huge class can swamp a rare one.
    """
    present = c.positives > 0
    return ratio(np.where(present, ratio(c.tp, c.positives), 0).sum(axis=-1), present.sum(axis=-1))


@metric(
    "Matthews correlation",
    "matrix",
    is_named=True,
    bounds=(-1, 1),
    formula="(TP × TN − FP × FN) / √((TP + FP) × (TP + FN) × (TN + FP) × (TN + FN))",
    general_formula="Σ(TP × TN − FP × FN) / √(Σ flagged × not flagged × Σ positives × negatives)",
    undefined="the truth or the predictions hold only one class",
    aka=("matthews corrcoef", "phi"),
)
def mcc(c: Counts) -> Array:
    """The correlation between predicted and actual class: 1 is perfect, 0 is guessing.

    Helps: as one figure that is high only when all four cells are good.

    Misleads: across data sets with other class shares, and when one mistake costs far more.
    """
    predicted_spread = (c.flagged * (c.fn + c.tn)).sum(axis=-1)
    actual_spread = (c.positives * c.negatives).sum(axis=-1)
    return np.clip(ratio(_agreement(c), np.sqrt(predicted_spread * actual_spread)), -1, 1)


@metric(
    "Cohen's kappa",
    "matrix",
    is_named=True,
    bounds=(-1, 1),
    formula="2 × (TP × TN − FP × FN) / ((TP + FP) × (FP + TN) + (TP + FN) × (FN + TN))",
    general_formula="(accuracy − chance agreement) / (1 − chance agreement)",
    undefined="the truth and the predictions are all the same class",
    aka=("cohen kappa",),
)
def kappa(c: Counts) -> Array:
    """How much of the way from lucky guessing to perfect agreement the model gets.

    Helps: to discount the accuracy that guessing at the class shares would reach anyway.

    Misleads: across data sets, because the same model scores lower where a class is rarer.
    """
    return ratio(_agreement(c), (c.flagged * c.negatives).sum(axis=-1))


@metric(
    "Baseline accuracy",
    "matrix",
    best=None,
    formula="max(TP + FN, TN + FP) / N",
    general_formula="rows of the commonest class / all rows",
    aka=("no information rate", "majority rate"),
    largest_of="prevalence",
    is_share=True,
)
def baseline_accuracy(c: Counts) -> Array:
    """The accuracy of always answering the commonest class.

    Helps: as the figure that an accuracy has to beat before it means anything.

    Misleads: as a bar for a model that is meant to find a rare class at the price of false alarms.
    """
    return ratio(c.positives.max(axis=-1), c.positives.sum(axis=-1))


@metric(
    "Cost",
    "cost",
    best="low",
    bounds=(-math.inf, math.inf),
    formula="the sum over the cells of rows × cost per row",
    aka=("total cost",),
)
def cost(charges: Moments) -> float:
    """What all the model's answers cost in total, at the costs given. Negative is a gain.

    Helps: whenever you can price a miss and a false alarm, even roughly. It is the direct answer.

    Misleads: when the rows are not the real mix of classes; give --prevalence then.
    """
    return charges.total


@metric(
    "Cost per row",
    "cost",
    best="low",
    bounds=(-math.inf, math.inf),
    formula="cost / all rows",
    aka=("mean cost", "expected cost"),
)
def cost_per_row(charges: Moments) -> float:
    """What the model's answer costs on an average row.

    Helps: to compare groups of different sizes, and in a gate that outlives one test set.

    Misleads: as the total does, when the rows are not the real mix of classes.
    """
    return charges.total / charges.mass


def _agreement(c: Counts) -> Array:
    result: Array = (c.tp * c.tn - c.fp * c.fn).sum(axis=-1)
    return result
