"""Loss sums: all that the mean of a per-row loss, and its variance, need."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fourfold.tally.arrays import BLOCK, Array, blocks
from fourfold.tally.ranking import Scores
from fourfold.tally.threads import spread
from fourfold.tally.weights import Weights


@dataclass(frozen=True)
class Moments:
    mass: float = 0.0  # Σ w
    total: float = 0.0  # Σ w·loss
    squares: float = 0.0  # Σ w²
    first: float = 0.0  # Σ w²·loss
    second: float = 0.0  # Σ w²·loss²

    @classmethod
    def of(cls, losses: Array, weights: Weights | None) -> "Moments":
        # einsum, because BLAS would start threads of its own and round by their number.
        if weights is None:
            rows, total = len(losses), float(losses.sum())
            return cls(rows, total, rows, total, float(np.einsum("i,i", losses, losses)))
        mass, squares = weights.mass.astype(np.float64), weights.squares.astype(np.float64)
        return cls(
            float(mass.sum()),
            float(np.einsum("i,i", mass, losses)),
            float(squares.sum()),
            float(np.einsum("i,i", squares, losses)),
            float(np.einsum("i,i,i", squares, losses, losses)),
        )

    @classmethod
    def over(cls, scores: Scores, loss: Callable[[Array], Array] = np.asarray) -> "Moments":
        """Of a loss that follows from sorted values, so that row order cannot reach the sums."""

        def of_block(block: slice) -> Moments:
            return cls.of(loss(scores.values[block]), scores.weights and scores.weights[block])

        return sum(spread(of_block, blocks(len(scores), 2 * BLOCK), len(scores)), cls())

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(
            *(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    @property
    def mean(self) -> float:
        return self.total / self.mass if self.mass else float("nan")

    @property
    def spread(self) -> float:
        """Σ w²·(loss − mean)²"""
        if not self.mass:
            return 0.0
        return max(0.0, self.second - 2 * self.mean * self.first + self.mean**2 * self.squares)
