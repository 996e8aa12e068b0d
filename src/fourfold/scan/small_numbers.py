"""Labels that are whole numbers from 0 to 127, as most are. They serve as their own codes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fourfold.scan.coded import SAMPLE, Codes
from fourfold.tally.arrays import BLOCK, Array, blocks
from fourfold.tally.confusion import count_pairs
from fourfold.tally.threads import spread

# What a negative int8 reads as, at the least.
_TOO_LARGE = 128
_UNSIGNED = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}

#: Copies numbers into bytes, and returns the highest; at least _TOO_LARGE if any did not fit.
_Copy = Callable[[Array, Array], int]


def as_bytes(column: Array) -> Codes | None:
    """None where a number does not fit."""
    if not (copy := _copy_for(column)):
        return None
    codes = np.empty(len(column), np.uint8)
    if len(column) <= BLOCK:
        highest = copy(column, codes)
    else:
        parts = _stretches(len(column))
        highest = max(spread(lambda rows: copy(column[rows], codes[rows]), parts, len(column)))
    return (codes, list(range(highest + 1))) if highest < _TOO_LARGE else None


def byte_pairs(first: Any, second: Any) -> Array | None:
    """The matrix of two arrays of such numbers; None for any other columns.

    No codes are kept, so they stay in cache and the rows are read from memory only once.
    """
    if not (copy_first := _copy_for(first)) or not (copy_second := _copy_for(second)):
        return None

    def count(rows: slice) -> Array | None:
        size = rows.stop - rows.start
        a, b = np.empty(size, np.uint8), np.empty(size, np.uint8)
        width = max(1, copy_first(first[rows], a), copy_second(second[rows], b)) + 1
        return count_pairs(a, b, width, width) if width <= _TOO_LARGE else None

    tables = spread(count, _stretches(len(first)), len(first))
    found = sorted((table for table in tables if table is not None), key=len)
    for table in found[:-1]:
        found[-1][: len(table), : len(table)] += table
    return found[-1] if len(found) == len(tables) else None


def _stretches(rows: int) -> list[slice]:
    """Long, since threads queue for Python between NumPy's calls; and an even number of them."""
    parts = 1 if rows <= 2 * BLOCK else 2 * (1 + rows // (16 * BLOCK))
    return blocks(rows, 1 + rows // parts)


def _copy_for(column: Any) -> _Copy | None:
    """None where the type or the first rows rule it out."""
    if type(column) is not np.ndarray or column.dtype.kind not in "biuf":
        return None
    if not column.dtype.isnative:
        return None
    copy = _copy_floats if column.dtype.kind == "f" else _copy_integers
    if len(column) <= BLOCK:
        return copy
    highest = copy(column[:SAMPLE], np.empty(SAMPLE, np.uint8))
    if highest <= 1 and copy is _copy_floats:
        return _copy_flags
    return copy if highest < _TOO_LARGE else None


def _copy_integers(numbers: Array, codes: Array) -> int:
    # Read without its sign, a negative number is a large one; so the highest checks both ends.
    unsigned = numbers.view(_UNSIGNED[numbers.itemsize])
    if numbers.flags.c_contiguous:
        codes[:] = numbers
    else:
        # Reading scattered numbers twice would cost more than capping them does.
        unsigned = np.minimum(unsigned, _TOO_LARGE, out=codes, casting="unsafe")
    return int(np.maximum.reduce(unsigned))


def _copy_floats(numbers: Array, codes: Array) -> int:
    with np.errstate(invalid="ignore"):
        codes[:] = numbers
    return int(np.maximum.reduce(codes)) if (codes == numbers).all() else _TOO_LARGE


def _copy_flags(numbers: Array, codes: Array) -> int:
    """For floats that are likely all 0 or 1, since comparing is quicker than converting."""
    flags = codes.view(bool)
    zeros = np.count_nonzero(np.equal(numbers, 0, out=flags))
    ones = np.count_nonzero(np.equal(numbers, 1, out=flags))
    return int(ones > 0) if zeros + ones == len(numbers) else _copy_floats(numbers, codes)
