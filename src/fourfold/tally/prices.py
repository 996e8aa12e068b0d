"""What each outcome costs."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from fourfold.tally.arrays import Array


@dataclass(frozen=True)
class Prices:
    """A cost for each (actual, predicted) cell; in `by_row`, cells whose cost varies by row."""

    matrix: Array
    by_row: Mapping[tuple[int, int], Array] = field(default_factory=dict)

    def __getitem__(self, index: Array) -> "Prices":
        return Prices(self.matrix, {cell: costs[index] for cell, costs in self.by_row.items()})

    def charge(self, actual: Array, predicted: Array | int) -> Array:
        """The cost of each row."""
        predicted = np.asarray(predicted, np.intp)
        charged: Array = self.matrix[actual, predicted]
        for (is_class, called), costs in self.by_row.items():
            charged = np.where((actual == is_class) & (predicted == called), costs, charged)
        return charged

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and the most that one row can cost."""
        every = [self.matrix, *self.by_row.values()]
        return float(min(c.min() for c in every)), float(max(c.max() for c in every))

    @property
    def typical_gap(self) -> float:
        """What one costly mistake adds. Of costs by row, dear rows count for more."""
        typical = self.matrix.copy()
        for cell, costs in self.by_row.items():
            size = np.sort(np.abs(costs))
            typical[cell] = np.sign(np.sort(costs).sum()) * (size**2).sum() / (size.sum() or 1)
        return float(np.ptp(typical))
