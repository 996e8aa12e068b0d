"""A column of labels as small integer codes and the few values that they stand for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.caching import cached_property
from fourfold.errors import InputError
from fourfold.tally.arrays import BLOCK, Array, blocks
from fourfold.wording import quoted

MOST_CLASSES = 100_000
#: So many rows nearly always show every common value.
SAMPLE = 2048
#: Up to here, comparing the rows with each value is faster than counting or hashing them.
FEW_VALUES = 6

#: The codes, and the value of each.
Codes = tuple[Array, list[Any]]


@dataclass(frozen=True)
class Coded:
    """`values[codes[row]]` is the row's label. Some values may be unused."""

    name: str
    codes: Array
    values: list[Any]

    def __getitem__(self, index: Array) -> Coded:
        return Coded(self.name, self.codes[index], self.values)

    @cached_property
    def used(self) -> list[int]:
        if len(self.values) <= 2:
            ones = int(np.count_nonzero(self.codes))
            return [0] * (ones < len(self.codes)) + [1] * (ones > 0)
        seen = np.zeros(len(self.values), bool)
        seen[self.codes[:SAMPLE]] = True
        for block in blocks(len(self.codes), 4 * BLOCK):
            if seen.all():
                break
            part = self.codes[block]
            if np.count_nonzero(~seen) > FEW_VALUES:
                seen |= np.bincount(part, minlength=len(seen)) > 0
            else:
                for code in np.flatnonzero(~seen).tolist():
                    seen[code] = (part == code).any()
        used: list[int] = np.flatnonzero(seen).tolist()
        return used

    def recoded(self, table: Array) -> Array:
        """`table[codes]`, by the cheapest means."""
        new = table[self.used].tolist()
        if new == self.used:
            return self.codes.astype(table.dtype, copy=False)
        if max(new) == 1 and new.count(1) == 1:
            flags: Array = self.codes == self.used[new.index(1)]
            return flags.view(np.uint8).astype(table.dtype, copy=False)
        result = np.empty(len(self.codes), table.dtype)
        for block in blocks(len(result)):
            table.take(self.codes[block], out=result[block], mode="clip")
        return result


def too_many(name: str) -> InputError:
    return InputError(
        f"{quoted(name)} has over {MOST_CLASSES:,} different values, "
        "which is the limit on classes. "
        "It looks like an ID or a measurement; pass the column that holds each row's class."
    )
