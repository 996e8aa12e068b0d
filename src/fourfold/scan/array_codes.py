"""Code a NumPy array of numbers, text or dates without sorting its rows."""

import numpy as np

from fourfold.scan.coded import MOST_CLASSES, SAMPLE, Codes, too_many
from fourfold.scan.small_numbers import as_bytes
from fourfold.tally.arrays import BLOCK, Array, blocks
from fourfold.tally.threads import spread

_MIXER = np.uint32(0x9E3779B1)
_SLOT_BITS = 18


def from_array(array: Array, name: str) -> Codes:
    if array.dtype.kind == "b":
        return (array.view(np.uint8) != 0).view(np.uint8), [False, True]
    is_number = array.dtype.kind in "iuf" and array.itemsize <= 8
    if is_number and len(array) and (codes := as_bytes(array) or _shifted(array)):
        return codes
    if len(array) < SAMPLE // 4:
        values = np.unique(array)
        return values.searchsorted(array).astype(np.min_scalar_type(len(values))), list(values)
    return _by_lookup(array, name)


def _shifted(numbers: Array) -> Codes | None:
    """Whole numbers in a narrow range, less the lowest."""
    lowest, highest = numbers.min().item(), numbers.max().item()
    is_float = numbers.dtype.kind == "f"
    if not highest - lowest < min(BLOCK, 4 * len(numbers)) or (is_float and lowest % 1):
        return None
    codes = np.empty(len(numbers), np.min_scalar_type(int(highest - lowest)))

    def fits(block: slice) -> bool:
        part = numbers[block]
        np.subtract(
            part, lowest, out=codes[block], casting="unsafe", dtype=float if is_float else None
        )
        return not is_float or bool((np.rint(part) == part).all())

    if not all(spread(fits, blocks(len(numbers), 4 * BLOCK), len(numbers))):
        return None
    return codes, list(range(int(lowest), int(highest) + 1))


class _Guesser:
    """Guesses which known value a row has, from as few of its characters as tell those apart."""

    def __init__(self, known: Array) -> None:
        units, told_apart = _units(known), 1
        self._places: list[int] = []
        for place in np.flatnonzero((units != units[0]).any(axis=0)).tolist():
            slots = len(set(self._slots(units, [*self._places, place]).tolist()))
            if slots > told_apart:
                self._places, told_apart = [*self._places, place], slots
            if told_apart == len(known):
                break
        self._code_in = np.zeros(1 << _SLOT_BITS, np.min_scalar_type(len(known)))
        self._code_in[self._slots(units, self._places)] = np.arange(len(known))

    def __call__(self, units: Array) -> Array:
        return self._code_in.take(self._slots(units, self._places))

    @staticmethod
    def _slots(units: Array, places: list[int]) -> Array:
        mixed = np.zeros(len(units), np.uint32)
        for place in places:
            mixed += units[:, place]
            mixed *= _MIXER
        mixed >>= 32 - _SLOT_BITS
        return mixed


def _units(array: Array) -> Array:
    """Each value's bits as a row of integers: for text, its characters."""
    unit = np.uint8 if array.itemsize % 4 else np.uint32
    units: Array = np.ascontiguousarray(array).view(unit)
    return units.reshape(len(array), -1)


def _by_lookup(array: Array, name: str) -> Codes:
    """Look rows up among the values of a sample, so that only strays are ever sorted."""
    known = np.unique(array[:: 1 + len(array) // (SAMPLE // 4)])
    if len(known) > SAMPLE // 64:
        known = np.unique(array[:: 1 + len(array) // (8 * SAMPLE)])
    guess = _Guesser(known)
    codes = np.empty(len(array), np.min_scalar_type(len(known)))

    def strays_in(block: slice) -> Array:
        units = _units(array[block])
        codes[block] = guess(units)
        is_equal = _units(known.take(codes[block])) == units
        if is_equal.all():
            return np.empty(0, np.intp)
        return np.flatnonzero(~is_equal.all(axis=1)) + np.intp(block.start)

    size = max(SAMPLE, 16 * BLOCK // array.itemsize)
    rows = np.concatenate(spread(strays_in, blocks(len(array), size), array.nbytes // 4))
    if not len(rows):
        return codes, list(known)

    values, strays = known, array[rows]
    for block in blocks(len(strays), 4 * MOST_CLASSES):
        values = np.union1d(values, strays[block])
        if len(values) > MOST_CLASSES + 1:
            raise too_many(name)
    codes = values.searchsorted(known).astype(np.min_scalar_type(len(values))).take(codes)
    codes[rows] = values.searchsorted(strays)
    return codes, list(values)
