"""Rows as NumPy arrays, few enough for every temporary to stay in the processor's cache."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import polars as pl

from fourfold.scan.coded import Coded
from fourfold.scan.scale.roles import Part
from fourfold.tally.arrays import Array


@dataclass(frozen=True)
class Block:
    """The values of its label columns are text."""

    labels: Mapping[str, Coded]
    numbers: Mapping[Part, Array]
    #: Each row's place in the table.
    places: range | Array
    seed: int = 0

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, index: slice | Array) -> "Block":
        def taken(values: Array) -> Array:
            return values[index] if isinstance(index, slice) else values.take(index, mode="clip")

        places = self.places
        if not isinstance(places, range):
            places = taken(places)
        else:
            places = places[index] if isinstance(index, slice) else index + places.start
        return replace(
            self,
            labels={n: Coded(n, taken(c.codes), c.values) for n, c in self.labels.items()},
            numbers={part: taken(values) for part, values in self.numbers.items()},
            places=places,
        )

    def texts(self, column: str) -> pl.Series:
        coded = self.labels[column]
        return pl.Series(coded.values, dtype=pl.String).gather(coded.codes)

    def number(self, part: Part) -> Array:
        return self.numbers[part]

    def lookup(self, column: str, by_label: Mapping[str | None, float]) -> Array:
        coded = self.labels[column]
        table = np.array([by_label.get(text, 0) for text in coded.values], np.float64)
        if (table == np.arange(len(table))).all():
            return coded.codes.astype(np.float64)
        return table.take(coded.codes, mode="clip")

    def at(self, index: Array, table: Sequence[float]) -> Array:
        return np.take(table, index.astype(np.intp))

    def luck(self) -> Array:
        return np.random.default_rng([self.seed, self.places[0]]).random(len(self))

    def shared(self, values: Array) -> Array:
        return values

    def are_within_unit(self, values: Array) -> bool:
        return bool(values.min() >= 0 and values.max() <= 1)

    def one(self, condition: Array) -> Array:
        return condition.view(np.uint8)

    def where(self, condition: Array, then: Array, otherwise: Array) -> Array:
        return np.where(condition, then, otherwise)

    def clip(self, values: Array, low: float, high: float) -> Array:
        return values.clip(low, high)

    def largest(self, several: Sequence[Array]) -> Array:
        return reduce(np.maximum, several)

    def smallest(self, several: Sequence[Array]) -> Array:
        return reduce(np.minimum, several)

    def as_float32(self, values: Array) -> Array:
        return values.astype(np.float32).astype(np.float64)

    def ramp(self, values: Array, knots: Sequence[float], heights: Sequence[float]) -> Array:
        return np.interp(values, knots, heights)

    is_nan = staticmethod(np.isnan)
    abs = staticmethod(np.abs)
    floor = staticmethod(np.floor)
    log = staticmethod(np.log)
    exp = staticmethod(np.exp)
