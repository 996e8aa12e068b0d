"""What a way of choosing the cutoff yields on rows that had no part in the choice."""

from dataclasses import replace

import numpy as np

from fourfold.stats.cutoffs.rule import Search
from fourfold.stats.draws import SEED
from fourfold.stats.metrics.registry import ratio
from fourfold.stats.scorecard import Outcome
from fourfold.tally.arrays import Array
from fourfold.tally.confusion import Confusion
from fourfold.tally.sweep import Sweep

FOLDS = 10
_MOST_REPEATS = 10
# Past this many distinct scores, neighbours are joined: the flattery is then tiny anyway.
_MOST_GROUPS = 20_000


def cross_fitted(search: Search) -> Outcome:
    """Each row is judged at the cutoff that the other folds chose, over repeated splits."""
    sweep = search.sweep.merged(_MOST_GROUPS)
    held = _fold_shares(sweep)
    training = replace(search, sweep=_part_of(sweep, 1 - held))
    reach = _held_out_reach(training)
    is_flagged = np.arange(len(sweep.scores)) < reach[:, None]
    repeats = held.shape[1] // FOLDS
    flagged = (held * is_flagged).sum(axis=1) / repeats
    left = (held * ~is_flagged).sum(axis=1) / repeats

    def matrix(sums: Array) -> Array:
        cells = np.stack([(sums * left).sum(axis=1), (sums * flagged).sum(axis=1)], axis=1)
        return cells if search.code == 1 else cells[::-1, ::-1]

    cost = None
    if sweep.costs is not None:
        cost = float((sweep.costs[0] * left).sum() + (sweep.costs[1] * flagged).sum())
    return Outcome(Confusion.of_matrix(matrix(sweep.mass), matrix(sweep.squares)), cost)


def _fold_shares(sweep: Sweep) -> Array:
    """The share of each group in each fold, as (2, repeats × folds, groups).

    The split is drawn on the tally and not on the rows, so that their order cannot matter.
    """
    groups = len(sweep.scores)
    repeats = min(_MOST_REPEATS, _MOST_GROUPS // groups)
    effective = np.nan_to_num(ratio(np.square(sweep.mass, dtype=np.float64), sweep.squares))
    rows = np.rint(effective.round(6)).astype(np.int64)
    chance = np.full(FOLDS, 1 / FOLDS)
    dealt = np.random.default_rng(SEED).multinomial(rows[:, None], chance, (2, repeats, groups))
    shares: Array = (
        dealt.transpose(0, 1, 3, 2).reshape(2, -1, groups) / np.maximum(rows, 1)[:, None]
    )
    return shares


def _part_of(sweep: Sweep, share: Array) -> Sweep:
    costs = sweep.costs and (sweep.costs[0][:, None] * share, sweep.costs[1][:, None] * share)
    mass, squares, rows = (
        sums[:, None] * share for sums in (sweep.mass, sweep.squares, sweep.rows)
    )
    return Sweep(sweep.scores, mass, squares, rows, costs)


def _held_out_reach(training: Search) -> Array:
    """How many groups each fold's cutoff flags. It lies midway between two training scores."""
    scores = training.sweep.scores.astype(np.float64)
    reach = training.best.copy()
    for fold, position in enumerate(training.best.tolist()):
        later = np.flatnonzero(training.sweep.mass[:, fold, position:].any(axis=0))
        if not len(later):
            reach[fold] = len(scores)
        elif position:
            upper, lower = float(scores[position - 1]), float(scores[position + later[0]])
            reach[fold] += np.count_nonzero(scores[position:] > upper / 2 + lower / 2)
    return reach
