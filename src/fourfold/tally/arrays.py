"""Array types, cache-sized blocks, and sums that do not depend on the order of rows."""

import math
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fourfold.tally.threads import spread

Array = NDArray[Any]

BLOCK = 1 << 16


def blocks(length: int, size: int = BLOCK) -> list[slice]:
    """Slices short enough for their temporaries to stay in the processor's cache."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def sum_by(group: Array, values: Array | None, groups: int) -> Array:
    """The sum of `values` (or the number of rows) in each group: int64 or float64."""
    if values is None:
        return np.bincount(group, minlength=groups)
    if values.dtype.kind in "iub":
        return np.bincount(group, values, groups).astype(np.int64)
    # Floats round differently in another order. Their high bits, cut to a common grid, add up
    # exactly in any order, and what is left is too small for its rounding to reach the result.
    ceiling = max(values.max(initial=0), -values.min(initial=0)) * len(values)
    grid = math.ldexp(3.0, math.frexp(ceiling)[1])

    def high_and_low(block: slice) -> tuple[Array, Array]:
        part, of_row = values[block], group[block].astype(np.intp, copy=False)
        high = (part + grid) - grid
        return np.bincount(of_row, high, groups), np.bincount(of_row, part - high, groups)

    parts = blocks(len(values), max(2 * BLOCK, 64 * groups)) or [slice(0)]
    high, low = (
        reduce(np.add, s) for s in zip(*spread(high_and_low, parts, len(values)), strict=True)
    )
    total: Array = (high + low).astype(np.float64, copy=False)
    return total


def run_starts(ordered: Array) -> Array:
    """True where a run of equal values begins."""
    starts = np.empty(len(ordered), bool)
    starts[:1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


def in_precision_of(scores: Array, cutoff: float) -> Any:
    """The cutoff as the scores' own type, so that a float32 0.3 does not exceed 0.3."""
    with np.errstate(over="ignore"):
        return scores.dtype.type(cutoff)
