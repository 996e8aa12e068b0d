"""An argsort at the speed of NumPy's vectorised sort of plain values."""

import numpy as np

from fourfold.tally.arrays import Array, blocks

_WORTH_PACKING = 20_000
_ALL_BUT_SIGN = np.int64(2**63 - 1)


def ordered(values: Array) -> tuple[Array, Array]:
    """The order that sorts `values` upwards, and the sorted values. No value may be NaN."""
    if len(values) < _WORTH_PACKING:
        order = values.argsort()
        return order, values[order]

    # One key holds a value's high bits and its row number, so that sorting keys yields the order.
    row_bits = (len(values) - 1).bit_length()
    row_mask = np.int64((1 << row_bits) - 1)
    keys = np.empty(len(values), np.int64)
    for block in blocks(len(values)):
        key = _sortable(values[block])
        np.bitwise_or(key & ~row_mask, np.arange(block.start, block.stop), out=keys[block])
    keys.sort()

    collides = np.zeros(len(values) + 1, bool)
    for block in blocks(len(values) - 1):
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
