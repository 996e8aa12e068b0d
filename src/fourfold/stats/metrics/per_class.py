"""Metrics of one class against the rest. One body serves a cutoff, a sweep and a resample."""

import math

from fourfold.stats.metrics.registry import Share, metric, ratio
from fourfold.tally.arrays import Array
from fourfold.tally.confusion import Counts

_NO_POSITIVES = "no row truly has this class"
_NO_NEGATIVES = "every row truly has this class"
_NEVER_SEEN = "the class is neither in the truth nor predicted"


@metric(
    "Precision",
    "class",
    formula="TP / (TP + FP)",
    undefined="nothing was flagged",
    aka=("ppv", "positive predictive value", "response rate"),
    is_share=True,
)
def precision(c: Counts) -> Share:
    """Share of flagged rows that are truly positive.

    Helps: when acting on a flag is costly, and you ask how often a flag is right.

    Misleads: alone, since flagging one sure row wins it; and on oversampled data, since it falls
    as the class gets rarer.
    """
    return Share(c.tp, c.flagged)


@metric(
    "Recall",
    "class",
    formula="TP / (TP + FN)",
    undefined=_NO_POSITIVES,
    aka=("sensitivity", "tpr", "true positive rate", "hit rate", "power"),
    among="positives",
    is_share=True,
)
def recall(c: Counts) -> Share:
    """Share of truly positive rows that were found.

    Helps: when a miss is the costly mistake, as in screening.

    Misleads: alone, since flagging every row wins it. Read it beside precision or specificity.
    """
    return Share(c.tp, c.positives)


@metric(
    "Specificity",
    "class",
    formula="TN / (TN + FP)",
    undefined=_NO_NEGATIVES,
    aka=("tnr", "true negative rate", "selectivity"),
    among="negatives",
    is_share=True,
)
def specificity(c: Counts) -> Share:
    """Share of truly negative rows that were rightly left alone.

    Helps: when a false alarm harms the one it falls on. It does not change with class shares.

    Misleads: when positives are rare. At 99%, false alarms can still outnumber the finds.
    """
    return Share(c.tn, c.negatives)


@metric(
    "Negative predictive value",
    "class",
    formula="TN / (TN + FN)",
    undefined="every row was flagged",
    is_share=True,
)
def npv(c: Counts) -> Share:
    """Share of rows left alone that are truly negative.

    Helps: when an all-clear has to be trusted.

    Misleads: when positives are rare, because it is then high for any model.
    """
    return Share(c.tn, c.tn + c.fn)


@metric(
    "False positive rate",
    "class",
    best="low",
    formula="FP / (FP + TN)",
    undefined=_NO_NEGATIVES,
    aka=("Type I error", "Type 1 error", "false alarm rate", "fall-out"),
    among="negatives",
    is_share=True,
)
def fpr(c: Counts) -> Share:
    """Share of truly negative rows that were flagged by mistake.

    Helps: to cap how many innocent cases are bothered.

    Misleads: when read as the share of flags that are wrong, which is 1 − precision.
    """
    return Share(c.fp, c.negatives)


@metric(
    "False negative rate",
    "class",
    best="low",
    formula="FN / (FN + TP)",
    undefined=_NO_POSITIVES,
    aka=("Type II error", "Type 2 error", "miss rate"),
    among="positives",
    is_share=True,
)
def fnr(c: Counts) -> Share:
    """Share of truly positive rows that were missed.

    Helps: to cap how many real cases slip through.

    Misleads: alone, since flagging every row brings it to 0.
    """
    return Share(c.fn, c.positives)


@metric(
    "F1",
    "class",
    formula="2 × TP / (2 × TP + FP + FN)",
    undefined=_NEVER_SEEN,
    aka=("f score", "f measure", "dice"),
)
def f1(c: Counts) -> Array:
    """Precision and recall in one figure, which stays close to the lower of the two.

    Helps: when positives are rare, and misses and false alarms matter about equally.

    Misleads: when they do not, or when positives are common: it ignores the rows rightly left.
    """
    return fbeta(c, beta=1)


@metric(
    "F-beta",
    "class",
    formula="(1 + β²) × TP / ((1 + β²) × TP + β² × FN + FP)",
    undefined=_NEVER_SEEN,
    aka=("f beta",),
)
def fbeta(c: Counts, *, beta: float) -> Array:
    """Like F1, with recall counting β times as much as precision. Set β with --beta.

    Helps: when misses matter more (β above 1) or less (below 1) than false alarms.

    Misleads: when β stands in for costs that you know; give --cost then.
    """
    found = (1 + beta**2) * c.tp
    return ratio(found, found + beta**2 * c.fn + c.fp)


@metric(
    "Youden's J",
    "class",
    is_named=True,
    bounds=(-1, 1),
    formula="TP / (TP + FN) − FP / (FP + TN)",
    undefined="the truth needs rows both with and without this class",
    aka=("youden j", "informedness"),
)
def youden(c: Counts) -> Array:
    """Recall minus the false positive rate: 1 is perfect, 0 is guessing.

    Helps: to pick a cutoff without knowing costs or class shares.

    Misleads: when positives are rare, since its best cutoff then raises very many false alarms.
    """
    return ratio(*recall(c)) - ratio(*fpr(c))


@metric(
    "Positive likelihood ratio",
    "class",
    bounds=(0, math.inf),
    formula="(TP / (TP + FN)) / (FP / (FP + TN))",
    undefined="it needs a false alarm and a truly positive row",
    aka=("lr+",),
)
def lr_plus(c: Counts) -> Array:
    """How many times a flag multiplies the odds that a row is positive.

    Helps: to carry a test to a population with another share of positives.

    Misleads: with few false alarms, when one more of them halves it.
    """
    return ratio(ratio(*recall(c)), ratio(*fpr(c)))


@metric(
    "Negative likelihood ratio",
    "class",
    best="low",
    bounds=(0, math.inf),
    formula="(FN / (TP + FN)) / (TN / (FP + TN))",
    undefined="it needs a row rightly left and a truly positive row",
    aka=("lr-",),
)
def lr_minus(c: Counts) -> Array:
    """What the odds that a row is positive are multiplied by when it is not flagged.

    Helps: to judge how firmly an all-clear rules the class out; under 0.1 is firm.

    Misleads: with few misses, when one more of them doubles it.
    """
    return ratio(ratio(*fnr(c)), ratio(*specificity(c)))


@metric(
    "Prevalence",
    "class",
    best=None,
    formula="(TP + FN) / N",
    aka=("base rate",),
    is_share=True,
)
def prevalence(c: Counts) -> Share:
    """Share of all rows that are truly positive.

    Helps: as the precision that flagging at random would have.

    Misleads: on oversampled data, where it is the sample's share and not the real one.
    """
    return Share(c.positives, c.total)


@metric(
    "Flagged share",
    "class",
    best=None,
    formula="(TP + FP) / N",
    aka=("selection rate", "detection prevalence"),
    is_share=True,
)
def flagged_share(c: Counts) -> Share:
    """Share of all rows that were flagged.

    Helps: to see the workload that a cutoff brings.

    Misleads: as a sign of quality. It says nothing of whether the flags are right.
    """
    return Share(c.flagged, c.total)


@metric(
    "Lift",
    "class",
    bounds=(0, math.inf),
    formula="(TP / (TP + FP)) / ((TP + FN) / N)",
    undefined="it needs a flagged row and a truly positive row",
)
def lift(c: Counts) -> Array:
    """How many times more often a flagged row is positive than a row picked at random.

    Helps: to show what targeting gains when you can act on only some rows.

    Misleads: without the share flagged beside it: a tiny top slice always lifts most.
    """
    return ratio(ratio(*precision(c)), ratio(*prevalence(c)))
