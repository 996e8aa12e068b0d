"""What each row counts for."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fourfold.tally.arrays import Array, sum_by


@dataclass(frozen=True)
class Weights:
    """The total weight of each entry, and how many equal rows share it (None: one).

    Values come from `mass`. Intervals come from `squares`, which is what makes a count of 2 two
    observations and a sampling weight of 2 still one.
    """

    mass: Array
    count: Array | None = None

    @classmethod
    def from_squares(cls, mass: Array, squares: Array) -> Self:
        """Groups of unequal rows, as the number of equal rows that would be as informative."""
        if mass.dtype.kind == "i":
            return cls(mass, mass)
        return cls(mass, np.divide(mass**2, squares, out=np.ones(mass.shape), where=squares > 0))

    @property
    def are_counts(self) -> bool:
        return self.count is self.mass

    @property
    def squares(self) -> Array:
        """The sum of squared row weights in each entry."""
        if self.are_counts:
            return self.mass
        squares = np.square(self.mass, dtype=np.float64)
        return squares if self.count is None else squares / self.count

    def __getitem__(self, index: Array | slice) -> "Weights":
        mass = self.mass[index]
        if self.are_counts:
            return Weights(mass, mass)
        return Weights(mass, None if self.count is None else self.count[index])


def mass_by(group: Array, weights: Weights | None, groups: int) -> tuple[Array, Array]:
    """The mass and the squared weights in each group."""
    mass = sum_by(group, weights.mass if weights else None, groups)
    if weights is None or weights.are_counts:
        return mass, mass
    return mass, sum_by(group, weights.squares, groups)


def scaled(weights: Weights | None, factor: Array) -> Weights:
    """The same rows, each weighing `factor` times as much."""
    if weights is None:
        return Weights(factor)
    return Weights(weights.mass * factor, weights.count)
