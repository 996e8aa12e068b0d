"""Every cutoff at once: the two classes at each distinct score, highest first."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fourfold.caching import cached_property
from fourfold.tally.arrays import Array, run_starts, sum_by
from fourfold.tally.confusion import Counts
from fourfold.tally.ordering import ordered
from fourfold.tally.weights import Weights


@dataclass(frozen=True)
class Sweep:
    """Groups of tied scores. Sums have the shape (2, ..., groups): negatives, then positives.

    Position `i` of a running total is the cutoff that flags the first `i` groups.
    """

    scores: Array
    mass: Array
    squares: Array
    rows: Array
    # What each group costs when left, and when flagged.
    costs: tuple[Array, Array] | None = None

    @classmethod
    def of(
        cls,
        scores: Array,
        positive: Array,
        weights: Weights | None,
        row_costs: tuple[Array, Array] | None = None,
    ) -> tuple[Self, Array]:
        """The sweep of these rows, and each row's place in the flattened sums."""
        order, rising = ordered(scores)
        order, weights = order[::-1], weights and weights[order[::-1]]
        distinct, slot = _slots(rising[::-1], positive[order])
        place = np.empty_like(slot)
        place[order] = slot

        def summed(values: Array | None) -> Array:
            return sum_by(slot, values, 2 * len(distinct)).reshape(2, -1)

        mass = squares = rows = summed(weights.mass if weights else None)
        if weights and not weights.are_counts:
            squares, rows = summed(weights.squares), summed(weights.count)
        costs = None
        if row_costs is not None:
            left, flagged = (cost[order] * (weights.mass if weights else 1) for cost in row_costs)
            costs = summed(left), summed(flagged)
        return cls(distinct, mass, squares, rows, costs), place

    @classmethod
    def of_sides(cls, negative: Array, positive: Array) -> Self:
        """From the rising scores of unweighted rows. A stable sort merges them in one pass."""
        scores = np.concatenate([negative, positive])
        order = scores.argsort(kind="stable")[::-1]
        distinct, slot = _slots(scores[order], order >= len(negative))
        rows = np.bincount(slot, minlength=2 * len(distinct)).reshape(2, -1)
        return cls(distinct, rows, rows, rows)

    def priced(self, matrix: Array) -> "Sweep":
        """With the same cost for every row of a cell."""
        return replace(self, costs=(self.mass * matrix[:, :1], self.mass * matrix[:, 1:]))

    @cached_property
    def counts(self) -> Counts:
        fp, tp = running(self.mass)
        return Counts.of_flagged(tp, fp)

    @property
    def total_cost(self) -> Array:
        assert self.costs is not None
        left, flagged = (cost.sum(axis=0) for cost in self.costs)
        still_left = running(left[..., ::-1])[..., ::-1]
        return running(flagged) + still_left

    @property
    def cutoffs(self) -> Array:
        """For each position, the highest score that it does not flag."""
        return np.concatenate([self.scores, np.array([-np.inf], self.scores.dtype)])

    def landmarks(self, most: int) -> Array:
        """At most `most` positions, both ends among them, evenly spread along both classes."""
        groups = len(self.scores)
        if groups < most:
            return np.arange(groups + 1)
        c = self.counts
        progress = c.tp / (c.tp[-1] or 1) + c.fp / (c.fp[-1] or 1)
        inner = progress.searchsorted(np.linspace(0, progress[-1], most)[1:-1])
        return np.union1d([0, groups], inner.clip(0, groups))

    def merged(self, most: int) -> "Sweep":
        """With neighbouring groups joined until at most `most` are left."""
        if len(self.scores) <= most:
            return self
        edges = self.landmarks(most + 1)

        def joined(sums: Array) -> Array:
            return np.add.reduceat(sums, edges[:-1], axis=-1)

        costs = self.costs and (joined(self.costs[0]), joined(self.costs[1]))
        lowest = self.scores[edges[1:] - 1]
        return Sweep(lowest, joined(self.mass), joined(self.squares), joined(self.rows), costs)


def _slots(falling: Array, positive: Array) -> tuple[Array, Array]:
    """The distinct scores, and each row's place in the flattened sums."""
    starts = run_starts(falling)
    distinct = falling if starts.all() else falling[starts]
    slot = np.arange(len(falling)) if distinct is falling else starts.cumsum() - 1
    slot += positive * np.int64(len(distinct))
    return distinct, slot


def running(values: Array) -> Array:
    """Running totals along the last axis, as floats, starting from 0."""
    totals = np.empty((*values.shape[:-1], values.shape[-1] + 1))
    totals[..., 0] = 0
    if values.dtype == totals.dtype:
        values.cumsum(axis=-1, out=totals[..., 1:])
    else:
        totals[..., 1:] = values.cumsum(axis=-1)
    return totals
