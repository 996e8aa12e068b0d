"""Calibration bins: what was promised and what happened, by stretch of probability."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from fourfold.tally.arrays import BLOCK, Array, blocks
from fourfold.tally.ranking import Ranking, Scores
from fourfold.tally.threads import spread


@dataclass(frozen=True)
class Bins:
    """Equal bins, closed on the left; the last holds 1 too. Shapes are (2, bins), as in a sweep."""

    mass: Array
    squares: Array
    promised: Array  # Σ w·probability

    @classmethod
    def of(cls, ranking: Ranking, probability: Callable[[Array], Array], bins: int) -> Self:
        sums = np.stack([_bin(side, probability, bins) for side in ranking.sides], axis=1)
        return cls(*sums)


def _bin(side: Scores, probability: Callable[[Array], Array], bins: int) -> Array:
    # k / bins, because linspace gives 0.30000000000000004.
    lower_edges = np.arange(bins) / bins

    def of_block(block: slice) -> Array:
        chance = probability(side.values[block])
        starts = chance.searchsorted(lower_edges.astype(chance.dtype))
        rows = np.diff(starts, append=len(chance))
        sums = np.zeros((3, bins))

        def by_bin(values: Array) -> Array:
            return np.add.reduceat(values, starts[rows > 0], dtype=np.float64)

        if side.weights is None:
            sums[:2], sums[2, rows > 0] = rows, by_bin(chance)
        else:
            weights = side.weights[block]
            parts = weights.mass, weights.squares, weights.mass * chance.astype(np.float64)
            sums[:, rows > 0] = [by_bin(part) for part in parts]
        return sums

    return sum(spread(of_block, blocks(len(side), 2 * BLOCK), len(side)), np.zeros((3, bins)))
