"""How each ranking metric varies between samples. `benchmarks/coverage.py` checks the constants."""

import math

import numpy as np

from fourfold.stats.metrics.registry import Sampling
from fourfold.tally.arrays import Array
from fourfold.tally.ranking import Ranking
from fourfold.tally.steps import Staircase, Steps
from fourfold.tally.sweep import Sweep, running


def unbiased(rows: Array | float) -> Array:
    """n / (n − 1), for a variance around a mean that came from the same n rows; 1 for one row."""
    return 1 + 1 / np.where(rows > 1 + 1e-9, rows - 1, np.inf)


def _auc_influence(sweep: Sweep) -> Array:
    # Twice the mass of the other class that is ranked above each group, ties counting half.
    mass = sweep.mass
    above = mass[::-1].cumsum(axis=1)
    positives, negatives = above[:, -1].tolist()
    above += above
    above -= mass[::-1]
    # DeLong's placements, less their mean, which is the AUC.
    placed: Array = above * (np.array([[0.5], [-0.5]]) / (positives * negatives))
    auc = float(np.einsum("i,i", placed[0], mass[0]))
    placed -= [[auc / negatives], [(auc - 1) / positives]]
    return placed


def _delong_variance(stairs: Staircase, auc: float) -> float:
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


def _average_precision_influence(sweep: Sweep, left_out: float = 0.0) -> Array:
    """`left_out` is how much a negative weighs, where its whole effect is wanted."""
    fp, tp = running(sweep.mass)[:, 1:]
    flagged, found = tp + fp, sweep.mass[1]
    precision = tp / flagged
    # A row also moves the precision at every positive that is ranked at or below it.
    pull = np.stack([-precision, 1 - precision]) * (found / flagged)
    if left_out:
        pull[0] *= flagged / np.where(tp > 0, np.maximum(flagged - left_out, tp), 1)
    result: Array = pull[:, ::-1].cumsum(axis=1)[:, ::-1]
    result[1] += precision - np.einsum("i,i", precision, found) / tp[-1]
    result /= tp[-1]
    return result


def _average_precision_jackknife(sweep: Sweep) -> Array:
    """One heavy negative near the top costs far more than its derivative says."""
    return _average_precision_influence(sweep, sweep.squares[0].sum() / sweep.mass[0].sum())


def _pair_worth(ranking: Ranking) -> float:
    return 1 / sum(1 / side.effective_rows for side in ranking.sides)


def _precision_worth(ranking: Ranking) -> float:
    """The positives, in rows of whichever class weighs more: one heavy false alarm undoes many."""
    return ranking.positive.mass / max(side.mass / side.effective_rows for side in ranking.sides)


def _ks_bias(value: float, worth: float, steps: int) -> float:
    """The largest of many noisy gaps overshoots by a cube-root law; of a few, hardly at all."""
    choice = max(0.0, 1 - math.cbrt(worth) / max(1, steps - 1))
    return 0.54 * choice * math.cbrt((1 - value + 0.3 / worth) / worth**2 / value) if value else 0


OF_AUC = Sampling(
    _auc_influence,
    lambda ranking: 2 * _pair_worth(ranking),
    "DeLong variance, score interval",
    variance=_delong_variance,
    has_small_errors=True,
)
OF_KS = Sampling(
    _ks_influence, _pair_worth, "influence variance, score interval, less bias", bias=_ks_bias
)
OF_AVERAGE_PRECISION = Sampling(
    _average_precision_influence,
    _precision_worth,
    "influence variance, score interval, less bias",
    # Each positive counts itself among the finds above it.
    bias=lambda value, worth, steps: 0.7 * (1 - value) / (worth + 4),
    jackknife=_average_precision_jackknife,
)
