"""Metrics of how well scores order the rows, whatever the cutoff."""

import numpy as np

from fourfold.stats.metrics import ranking_noise as noise
from fourfold.stats.metrics.registry import metric
from fourfold.tally.steps import Staircase, Steps

_ONE_CLASS = "the truth needs rows both with and without this class"


@metric(
    "ROC AUC",
    "ranking",
    formula="pairs with the positive row ranked higher (ties count ½) / all such pairs",
    undefined=_ONE_CLASS,
    aka=("auc", "auroc", "c statistic", "area under the ROC curve"),
    sampling=noise.OF_AUC,
)
def roc_auc(stairs: Staircase) -> float:
    """The chance that a random positive row scores higher than a random negative one.

    Helps: to compare how well models rank before any cutoff is chosen; 0.5 is guessing.

    Misleads: when only the very top of the list is acted on, or positives are rare: a high AUC
    can come with mostly false alarms.
    """

    def pairs_lost(steps: Steps) -> float:
        return float(np.einsum("i,i", steps.height, steps.fp + steps.fp_above)) / 2

    pairs = stairs.ranking.positive.mass * stairs.ranking.negative.mass
    return max(0.0, pairs - sum(stairs.map(pairs_lost))) / pairs


@metric(
    "Gini",
    "ranking",
    is_named=True,
    bounds=(-1, 1),
    formula="2 × ROC AUC − 1",
    undefined=_ONE_CLASS,
    aka=("accuracy ratio", "Somers D"),
    stretches="roc_auc",
)
def gini(stairs: Staircase) -> float:
    """ROC AUC rescaled so that guessing is 0 and a perfect ranking is 1.

    Helps: where it is the custom, as in credit scoring and insurance.

    Misleads: when taken for a second opinion. It always agrees with ROC AUC.
    """
    return 2 * stairs.measure(roc_auc) - 1


@metric(
    "Kolmogorov–Smirnov",
    "ranking",
    is_named=True,
    formula="the largest |recall − false positive rate| over all cutoffs",
    undefined=_ONE_CLASS,
    aka=("ks statistic", "max ks"),
    ignores_direction=True,
    sampling=noise.OF_KS,
)
def ks(stairs: Staircase) -> float:
    """The widest gap between the share of positives and the share of negatives above a cutoff.

    Helps: to say how far the scores of the two classes lie apart.

    Misleads: on few rows, where a largest gap is partly luck; and it is as high for a reversed
    score as for a right one.
    """

    def widest(steps: Steps) -> float:
        # In units of positives, which spares three divisions for each step.
        scale = steps.positives / steps.negatives
        ahead = (steps.tp - steps.fp * scale).max()
        behind = (steps.fp_above * scale - steps.tp_above).max()
        return float(max(ahead, behind)) / steps.positives

    return min(1.0, max(stairs.map(widest)))


@metric(
    "Average precision",
    "ranking",
    formula="the sum over cutoffs of precision × the recall gained there",
    undefined=_ONE_CLASS,
    aka=("ap", "pr auc", "auprc"),
    sampling=noise.OF_AVERAGE_PRECISION,
)
def average_precision(stairs: Staircase) -> float:
    """The precision that you get, on average, at the point where each positive row is found.

    Helps: when positives are rare and the top of the list is what counts.

    Misleads: across data sets, because guessing scores the share of positives and not 0.5.
    """

    def found(steps: Steps) -> float:
        return float(np.einsum("i,i", steps.height, steps.tp / (steps.tp + steps.fp)))

    return min(1.0, sum(stairs.map(found)) / stairs.ranking.positive.mass)


@metric(
    "ROC AUC, one against one",
    "ranking",
    formula="the mean ROC AUC over all ordered pairs of classes",
    undefined="the truth needs rows of at least two classes",
    aka=("hand till", "auc ovo"),
    needs_many_classes=True,
    sampling=noise.OF_AUC,
)
def roc_auc_ovo(stairs: Staircase) -> float:
    """How well the scores tell any two classes apart, averaged over the pairs (Hand and Till).

    Helps: with many classes of unequal size, since class shares do not affect it.

    Misleads: when one pair matters most, because the easy pairs hide it.
    """
    # With all classes given the same mass, one against the rest is the mean over its pairs.
    return roc_auc(stairs)
