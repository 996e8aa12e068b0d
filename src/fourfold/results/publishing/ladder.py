"""The cutoffs that a slider stops at. Each has its own true counts; none is interpolated."""

from collections.abc import Sequence

import numpy as np

from fourfold.stats.cutoffs.rule import cutoff_at
from fourfold.tally.arrays import Array
from fourfold.tally.sweep import Sweep, running
from fourfold.tally.tallies import Tallies

_ROUND_ROWS = np.outer(10 ** np.arange(9), np.arange(1, 10)).ravel()
_MOST_PRUNINGS = 60


def positions_at(sweep: Sweep, cutoffs: Sequence[float] | Array) -> Array:
    """How many groups score above each cutoff, in the scores' own precision."""
    with np.errstate(over="ignore"):
        limits = np.asarray(cutoffs, np.float64).astype(sweep.scores.dtype)
    return len(sweep.scores) - sweep.scores[::-1].searchsorted(limits, "right")


def rows_flagged(sweep: Sweep) -> Array:
    return running(sweep.rows.sum(axis=0))


def ladder(tallies: Tallies, code: int, most: int, named: Sequence[float] = ()) -> list[float]:
    """About `most` falling cutoffs that flag different rows, or all where there are fewer.

    `named` cutoffs are kept as they are spelt; of two that flag the same rows, the first.
    """
    sweep = tallies.sweep(code)
    if len(sweep.scores) < most:
        positions, spelt = sweep.landmarks(most), [*named]
    else:
        grid = 100 if most >= 800 else 20 if most >= 150 else 4
        shares = np.arange(1, grid) / grid
        asked = [_round_figures(sweep, shares, most), _cheapest(sweep, most // 5)]
        spread = sweep.landmarks(max(2, most - grid - sum(map(len, asked))))
        positions = np.unique(np.concatenate([spread, *asked]))
        is_chance = sweep.scores[-1] >= 0 and sweep.scores[0] <= 1
        rounded = shares.tolist() if is_chance else [0.0]
        # Scores that were counted on a grid have true counts only at its edges.
        spelt = [*named, *([] if tallies.error_bounds else rounded)]
    cutoffs = np.array([*spelt, *_cutoffs_at(tallies, code, positions)])
    _, first = np.unique(positions_at(sweep, cutoffs), return_index=True)
    kept: list[float] = cutoffs[first].tolist()
    return kept


def _cutoffs_at(tallies: Tallies, code: int, positions: Array) -> list[float]:
    """Each between the lowest score that its position flags and the highest that it leaves."""
    groups = len(tallies.sweep(code).scores)
    highest, lowest = (tallies.scores_around(code, end) for end in (0, groups))
    return [
        cutoff_at(np.concatenate([lowest[max(0, p - 1) : p], highest[p : p + 1]]), min(p, 1))
        for p in positions.tolist()
    ]


def _round_figures(sweep: Sweep, shares: Array, most: int) -> Array:
    """Where the recalls and numbers of rows that people type fall, so that they are met exactly."""
    found = sweep.counts.tp
    recalls = found.searchsorted(np.append(shares, 1) * found[-1] * (1 - 1e-12))
    rows = _ROUND_ROWS if most >= 150 else _ROUND_ROWS[::9]
    return np.union1d(recalls, rows_flagged(sweep).searchsorted(rows, "right") - 1)


def _cheapest(sweep: Sweep, most: int) -> Array:
    """The corners of the ROC curve's hull: whatever the two costs, one of them is the cheapest."""
    tp, fp = sweep.counts.tp, sweep.counts.fp
    negative, positive = sweep.mass > 0
    corners = np.r_[0, np.flatnonzero(positive[:-1] & negative[1:]) + 1, len(positive)]
    for _ in range(_MOST_PRUNINGS):
        rise, run = np.diff(tp[corners]), np.diff(fp[corners])
        bends = rise[:-1] * run[1:] > rise[1:] * run[:-1]
        if bends.all():
            break
        corners = corners[np.r_[True, bends, True]]
    kept: Array = corners[np.linspace(0, len(corners) - 1, min(most, len(corners))).astype(int)]
    return kept
