"""Where scores are joined into cells.

A key is a sum of steps that never fall as the score rises, so a cell is a stretch of scores. No
proof rests on that: each cell's lowest and highest score are recorded, and overlaps are joined.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fourfold.scan.scale.rows import Rows, Values
from fourfold.tally.arrays import Array
from fourfold.tally.cells import Cells

#: The finest grid that a pass starts with.
FINENESS = 1 << 18

_HUGE = 1e300
_ZOOMED_CELLS = 16
_MOST_MARKS = 20_000


class Ramp(NamedTuple):
    knots: tuple[float, ...]
    heights: tuple[float, ...]


@dataclass(frozen=True)
class Grid:
    """Even in the log odds near ½ and ever wider beyond, so that any float has a place."""

    #: Probabilities span up to twice this many cells, and so do all other numbers.
    fineness: int
    #: Each multiple of 1 / marks is a cell of its own: round cutoffs and the edges of bins.
    marks: int
    #: And so is each of these scores.
    borders: tuple[float, ...] = ()
    is_float32: bool = False
    #: More cells, where an earlier pass found rows of both classes crowded together.
    ramps: tuple[Ramp, ...] = ()

    @property
    def span(self) -> tuple[int, int]:
        """No key is below the first or above the second."""
        # A third step for each mark leaves room for the edges of bins on another scale.
        added = 3 * self.marks + 2 * len(self.borders) + sum(r.heights[-1] for r in self.ramps)
        return -2 * self.fineness - 1, 2 * self.fineness + math.ceil(added) + 3

    def key(self, rows: Rows, score: Values) -> Values:
        unit, is_unit = score, rows.are_within_unit(score)
        if not is_unit:
            unit = rows.shared(rows.clip(score, 0, 1))
        inside = rows.shared(rows.clip(score, 1 / _HUGE, 1 - 2.0**-53))
        odds = rows.shared(rows.log(inside / (1 - inside)))
        place = odds / (8 + rows.abs(odds))
        if not is_unit:
            beyond = rows.shared(rows.clip(score, -_HUGE, _HUGE) - unit)
            size = rows.shared(rows.log(1 + rows.abs(beyond)))
            place = place + beyond / (rows.abs(beyond) + 1 / _HUGE) * size / (2 + size)
        key = rows.floor(place * self.fineness)
        for ramp in self.ramps:
            key = key + rows.floor(rows.ramp(score, *ramp))

        mark = rows.shared(rows.floor(unit * self.marks + 0.5))
        nearest = rows.as_float32(mark / self.marks) if self.is_float32 else mark / self.marks
        key = key + 2 * mark
        for border in (rows.shared(nearest), *self.borders):
            key = key + (rows.one(score >= border) + rows.one(score > border))
        return key

    def zoomed(self, crowded: list[Cells]) -> "Grid":
        """With more cells where these have the most pairs of unknown order."""
        lowest = np.concatenate([cells.lowest for cells in crowded]).astype(np.float64)
        highest = np.concatenate([cells.highest for cells in crowded]).astype(np.float64)
        # Cells in proportion to the root of the doubt make the sum of what is left smallest.
        need = np.sqrt(np.concatenate([cells.doubt for cells in crowded]))
        order = np.flatnonzero(need)[lowest[need > 0].argsort()]
        lowest, highest = (ends[order].clip(-_HUGE, _HUGE) for ends in (lowest, highest))
        reach = need[order].cumsum()
        chosen = reach.searchsorted(np.linspace(0, reach[-1], _ZOOMED_CELLS))
        knots = _apart(np.union1d(lowest[chosen], highest[chosen]))
        if len(knots) < 2:
            return self
        piece = knots.searchsorted(lowest, "right").clip(1, len(knots) - 1)
        heights = np.bincount(piece, need[order], len(knots)).cumsum() / reach[-1] * self.fineness
        ramp = Ramp(tuple(knots.tolist()), tuple(heights.tolist()))
        return replace(self, ramps=(*self.ramps, ramp))


def marks_for(bins: int, steps: int) -> int:
    """The edges of the calibration bins, and where that is not too many, `steps` round cutoffs."""
    both = math.lcm(bins, steps)
    return both if both <= _MOST_MARKS else math.lcm(bins, 50)


def _apart(knots: Array) -> Array:
    """Without those so close that the slope between them would overflow."""
    kept: Array = knots[np.diff(knots, prepend=-np.inf) > 1e-290]
    return kept
