"""An argsort at the speed of NumPy's vectorised sort of plain values."""

import numpy as np

from fourfold.tally.arrays import Array, blocks

_WORTH_PACKING = 20_000
_ALL_BUT_SIGN = np.int64(2**63 - 1)


def ordered(values: Array, chosen: Array | None = None) -> tuple[Array, Array]:
    """The rows, or the `chosen` ones, by rising value; and those values. No value may be NaN."""
    if len(values) < _WORTH_PACKING:
        order = (
            values.argsort() if chosen is None else chosen.nonzero()[0][values[chosen].argsort()]
        )
        return order, values[order]

    # One key holds a value's high bits and its row number, so that sorting keys yields the order.
    row_bits = (len(values) - 1).bit_length()
    row_mask = np.int64((1 << row_bits) - 1)
    keys = np.empty(len(values) if chosen is None else np.count_nonzero(chosen), np.int64)
    filled = 0
    for block in blocks(len(values)):
        if chosen is None:
            rows, part = np.arange(block.start, block.stop), values[block]
        else:
            inside = chosen[block].nonzero()[0]
            rows, part = inside + block.start, values[block].take(inside)
        np.bitwise_or(_sortable(part) & ~row_mask, rows, out=keys[filled : filled + len(rows)])
        filled += len(rows)
    keys.sort()

    collides = np.zeros(len(keys) + 1, bool)
    for block in blocks(len(keys) - 1):
        after = slice(block.start + 1, block.stop + 1)
        np.equal((keys[block] ^ keys[after]) >> row_bits, 0, out=collides[after])
    order = np.bitwise_and(keys, row_mask, out=keys)
    result = values.take(order)

    if (result[1:] < result[:-1]).any():
        unsure = np.flatnonzero(collides[1:] | collides[:-1])
        repaired = unsure[result[unsure].argsort()]
        order[unsure], result[unsure] = order[repaired], result[repaired]
    return order, result


def _sortable(values: Array) -> Array:
    """Integers that sort as the values do."""
    if values.dtype == np.int64:
        return values
    bits = values.astype(np.float64, copy=False).view(np.int64)
    return bits ^ ((bits >> 63) & _ALL_BUT_SIGN)
