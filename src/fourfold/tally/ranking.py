"""Scores by class: the sorted scores of the positive rows and of the negative rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fourfold.caching import cached_property
from fourfold.tally.arrays import BLOCK, Array, blocks, run_starts
from fourfold.tally.ordering import ordered
from fourfold.tally.sweep import Sweep, running
from fourfold.tally.threads import spread
from fourfold.tally.weights import Weights, mass_by


@dataclass(frozen=True)
class Scores:
    """Values in rising order. Weighted ones are distinct."""

    values: Array
    weights: Weights | None = None

    @classmethod
    def of(cls, values: Array, weights: Weights | None, chosen: Array | None = None) -> Self:
        """Sort a copy of the `chosen` values; or all of them, which this then takes over."""
        if weights is None:
            values = values if chosen is None else _select(values, chosen)
            if len(values) > BLOCK and (step := _direction(values)):
                return cls(np.ascontiguousarray(values[::step]))
            values.sort()
            return cls(values)
        order, values = ordered(values, chosen)
        weights = weights[order]
        starts = run_starts(values)
        if starts.all():
            return cls(values, weights)
        # Tied rows come in any order; only their sums are the same every time.
        mass, squares = mass_by(starts.cumsum() - 1, weights, int(np.count_nonzero(starts)))
        return cls(values[starts], Weights.from_squares(mass, squares))

    def __len__(self) -> int:
        return len(self.values)

    # Totals run down from the top, where precision-recall needs them to be most exact.
    @cached_property
    def _mass_from(self) -> Array | None:
        return running(self.weights.mass[::-1])[::-1] if self.weights else None

    @cached_property
    def _squares_from(self) -> Array | None:
        return running(self.weights.squares[::-1])[::-1] if self.weights else None

    def mass_from(self, index: Array) -> Array:
        """The mass of `values[index:]`, for each index."""
        totals = self._mass_from
        return float(len(self.values)) - index if totals is None else totals[index]

    def squares_from(self, index: Array) -> Array:
        totals = self._squares_from
        return float(len(self.values)) - index if totals is None else totals[index]

    @cached_property
    def mass(self) -> float:
        return float(len(self.values) if self._mass_from is None else self._mass_from[0])

    @property
    def effective_rows(self) -> float:
        """How many equal rows would be as informative as these."""
        if self._squares_from is None or not len(self):
            return len(self)
        return self.mass**2 / float(self._squares_from[0])

    def quantiles(self, most: int) -> Array:
        """About `most` values, evenly spread by mass."""
        if len(self) <= most:
            return self.values
        # Nudged off the borders between rows, where rounding would decide.
        above = np.linspace(0, self.mass * (1 + 1e-10), most)
        totals = self._mass_from
        index = above if totals is None else totals[::-1].searchsorted(above, "right") - 1
        return self.values[::-1][np.minimum(index, len(self) - 1).astype(np.intp)]


@dataclass(frozen=True)
class Ranking:
    negative: Scores
    positive: Scores

    @classmethod
    def of(cls, scores: Array, positive: Array, weights: Weights | None) -> Self:
        """Split rows by the boolean `positive` and sort each side, on a thread each."""

        def side(wanted: bool) -> Scores:
            return Scores.of(scores, weights, positive if wanted else ~positive)

        return cls(*spread(side, (False, True), len(scores)))

    def __len__(self) -> int:
        return len(self.negative) + len(self.positive)

    @property
    def sides(self) -> tuple[Scores, Scores]:
        return self.negative, self.positive

    def outline(self, most: int) -> Sweep:
        """A sweep over about `most` scores of each class, with exact counts at each of them."""
        marks = np.concatenate([side.quantiles(most) for side in self.sides])
        marks.sort()
        marks = marks[run_starts(marks)][::-1]
        starts = [np.append(len(side), side.values.searchsorted(marks)) for side in self.sides]
        placed = list(zip(self.sides, starts, strict=True))
        mass = np.diff([side.mass_from(start) for side, start in placed])
        squares = np.diff([side.squares_from(start) for side, start in placed])
        return Sweep(marks, mass, squares, rows=-np.diff(starts))


def _direction(values: Array) -> int:
    """1 or -1 where the values already rise or fall, as in a ranked export; else 0."""
    for step in (1, -1):
        if all((part[1:] >= part[:-1]).all() for part in (values[::step][:64], values[::step])):
            return step
    return 0


def _select(values: Array, chosen: Array) -> Array:
    """`values[chosen]`, without the branch per row that makes a boolean index slow."""
    if len(values) <= BLOCK:
        return values.compress(chosen)
    result = np.empty(np.count_nonzero(chosen), values.dtype)
    filled = 0
    for block in blocks(len(values)):
        index = chosen[block].nonzero()[0]
        values[block].take(index, out=result[filled : filled + len(index)], mode="clip")
        filled += len(index)
    return result
