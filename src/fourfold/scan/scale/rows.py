"""The few operations that formulas need, so that each is written once for NumPy and for engines."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from fourfold.scan.scale.roles import Part

#: One value for each row: an array, or an engine's expression. Both have the usual operators.
Values = Any


class Rows(Protocol):
    def number(self, part: Part) -> Values:
        """As float64, with NaN for missing."""

    def lookup(self, column: str, by_label: Mapping[str | None, float]) -> Values:
        """A number for each row's label; 0 for a label that is not listed."""

    def at(self, index: Values, table: Sequence[float]) -> Values: ...

    def luck(self) -> Values:
        """Uniform between 0 and 1, and the same on every run."""

    def shared(self, values: Values) -> Values:
        """The same values, worked out once however often they are used."""

    def are_within_unit(self, values: Values) -> bool:
        """True only where it is known that all lie from 0 to 1."""

    def one(self, condition: Values) -> Values:
        """1 where it holds, else 0."""

    def where(self, condition: Values, then: Values, otherwise: Values) -> Values: ...
    def clip(self, values: Values, low: float, high: float) -> Values: ...
    def largest(self, several: Sequence[Values]) -> Values: ...
    def smallest(self, several: Sequence[Values]) -> Values: ...
    def is_nan(self, values: Values) -> Values: ...
    def abs(self, values: Values) -> Values: ...
    def floor(self, values: Values) -> Values: ...
    def log(self, values: Values) -> Values: ...
    def exp(self, values: Values) -> Values: ...

    def as_float32(self, values: Values) -> Values:
        """Rounded to the nearest float32."""

    def ramp(self, values: Values, knots: Sequence[float], heights: Sequence[float]) -> Values:
        """Straight lines between the knots, and level beyond them. The first height is 0."""
