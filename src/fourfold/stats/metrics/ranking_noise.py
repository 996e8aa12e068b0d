"""How each ranking metric varies between samples. `benchmarks/coverage.py` checks the constants."""

import math

import numpy as np

from fourfold.stats.metrics.registry import Sampling, ratio
from fourfold.tally.arrays import Array
from fourfold.tally.steps import Staircase, Steps
from fourfold.tally.sweep import Sweep, running


def unbiased(rows: Array | float) -> Array:
    """n / (n − 1), for a variance around a mean that came from the same n rows; 1 for one row."""
    return np.where(rows > 1 + 1e-9, ratio(rows, rows - 1), 1)


def auc_influence(sweep: Sweep) -> Array:
    fp, tp = running(sweep.mass)
    negatives, positives = fp[-1], tp[-1]
    # DeLong's placements: the share of the other class that each group rightly beats.
    placed = np.empty(sweep.mass.shape)
    placed[0] = (tp[:-1] + tp[1:]) / (2 * positives)
    placed[1] = 1 - (fp[:-1] + fp[1:]) / (2 * negatives)
    placed -= np.einsum("i,i", placed[1], sweep.mass[1]) / positives
    placed /= [[negatives], [positives]]
    return placed


def delong_variance(stairs: Staircase, auc: float) -> float:
    negative, positive = stairs.ranking.sides

    def scatter(steps: Steps) -> tuple[float, float]:
        own, tied, under = steps.squares()
        beaten = (1 - auc) - (steps.fp + steps.fp_above) / (2 * steps.negatives)
        below = steps.tp / steps.positives - auc
        of_negatives = np.einsum("i,i,i", under, below, below)
        if tied.any():
            level = below - steps.height / (2 * steps.positives)
            of_negatives += np.einsum("i,i,i", tied, level, level)
        return of_negatives, np.einsum("i,i,i", own, beaten, beaten)

    of_negatives, of_positives = np.sum(stairs.map(scatter), axis=0)
    above_all = negative.values.searchsorted(positive.values[-1:], "right")
    of_negatives += negative.squares_from(above_all)[0] * auc**2
    return float(
        of_negatives / negative.mass**2 * unbiased(negative.effective_rows)
        + of_positives / positive.mass**2 * unbiased(positive.effective_rows)
    )


def _ks_influence(sweep: Sweep) -> Array:
    reached = running(sweep.mass)
    totals = reached[:, -1:]
    shares = reached / totals
    gap = shares[1] - shares[0]
    # Rounded, so that equally wide gaps are told apart by position and not by rounding dust.
    widest = np.abs(gap).round(12).argmax()
    flagged = np.arange(len(sweep.scores)) < widest
    sign = np.sign(gap[widest]) * np.array([[-1], [1]])
    result: Array = sign * (flagged - shares[:, widest, None]) / totals
    return result


def _average_precision_influence(sweep: Sweep) -> Array:
    fp, tp = running(sweep.mass)[:, 1:]
    flagged, found = tp + fp, sweep.mass[1]
    precision = tp / flagged
    # A row also moves the precision at every positive that is ranked at or below it.
    pull = np.stack([-precision, 1 - precision]) * (found / flagged)
    result: Array = pull[:, ::-1].cumsum(axis=1)[:, ::-1]
    result[1] += precision - np.einsum("i,i", precision, found) / tp[-1]
    result /= tp[-1]
    return result


def _pair_worth(positives: float, negatives: float) -> float:
    return 1 / (1 / positives + 1 / negatives)


OF_AUC = Sampling(
    auc_influence,
    lambda positives, negatives: 2 * _pair_worth(positives, negatives),
    "DeLong variance, score interval",
    variance=delong_variance,
)
OF_KS = Sampling(
    _ks_influence,
    _pair_worth,
    "influence variance, score interval, corrected for taking a maximum",
    # The overshoot of the largest of many noisy gaps follows a cube-root law.
    bias=lambda value, se, _: 0.9 * se * math.cbrt(se / value) if value else 0.0,
)
OF_AVERAGE_PRECISION = Sampling(
    _average_precision_influence,
    lambda positives, _: positives,
    "influence variance, score interval",
)
