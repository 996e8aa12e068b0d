"""Rows as narwhals expressions, which Spark and DuckDB each run in their own way."""

import math
import re
from collections.abc import Hashable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import narwhals as nw

from fourfold.scan.scale.formulas import total
from fourfold.scan.scale.roles import Part, Roles

LUCK = "luck"

_FEW_BRANCHES = 4


def number_name(roles: Roles, part: Part) -> str:
    return f"number{roles.numbers.index(part)}"


class Expressions:
    """`stored` has, by column and label, the values that the engine holds for that label."""

    def __init__(self, roles: Roles, stored: Mapping[str, Mapping[str | None, set[Any]]]) -> None:
        self._roles = roles
        self._stored = stored
        self._steps: list[dict[str, nw.Expr]] = []
        self._looked_up: dict[Hashable, nw.Expr] = {}

    def prepared(self, frame: nw.LazyFrame[Any]) -> nw.LazyFrame[Any]:
        """With the shared values that the expressions so far refer to."""
        for step in self._steps:
            frame = frame.with_columns(**step)
        return frame

    def shared(self, values: nw.Expr) -> nw.Expr:
        # In the earliest step that can have it, because planning slows with the square of steps.
        step = 1 + max(map(int, re.findall(r"\bstep(\d+)_", repr(values))), default=-1)
        if step == len(self._steps):
            self._steps.append({})
        name = f"step{step}_{len(self._steps[step])}"
        self._steps[step][name] = values
        return nw.col(name)

    def number(self, part: Part) -> nw.Expr:
        return nw.col(number_name(self._roles, part))

    def lookup(self, column: str, by_label: Mapping[str | None, float]) -> nw.Expr:
        if (memo := (column, *by_label.items())) not in self._looked_up:
            cells, known = nw.col(self._roles.key(column)), self._stored.get(column, {})
            numbers = {
                value: float(number)
                for label, number in by_label.items()
                for value in known.get(label, ())
                if number and value is not None
            }
            found = self.where(cells.is_null(), float(by_label.get(None, 0)), _map(cells, numbers))
            self._looked_up[memo] = self.shared(found)
        return self._looked_up[memo]

    def at(self, index: nw.Expr, table: Sequence[float]) -> nw.Expr:
        if (memo := (repr(index), *table)) not in self._looked_up:
            found = _map(index.cast(nw.Int32), dict(enumerate(table)))
            self._looked_up[memo] = self.shared(found)
        return self._looked_up[memo]

    def luck(self) -> nw.Expr:
        return nw.col(LUCK)

    def are_within_unit(self, values: nw.Expr) -> bool:
        return False

    def one(self, condition: nw.Expr) -> nw.Expr:
        return condition.cast(nw.Int32)

    def where(self, condition: nw.Expr, then: Any, otherwise: Any) -> nw.Expr:
        return nw.when(condition).then(then).otherwise(otherwise)

    def clip(self, values: nw.Expr, low: float, high: float) -> nw.Expr:
        return nw.max_horizontal(nw.min_horizontal(values, nw.lit(float(high))), nw.lit(float(low)))

    def largest(self, several: Sequence[nw.Expr]) -> nw.Expr:
        return nw.max_horizontal(*several)

    def smallest(self, several: Sequence[nw.Expr]) -> nw.Expr:
        return nw.min_horizontal(*several)

    def is_nan(self, values: nw.Expr) -> nw.Expr:
        return values.is_nan()

    def abs(self, values: nw.Expr) -> nw.Expr:
        return values.abs()

    def floor(self, values: nw.Expr) -> nw.Expr:
        return values.floor().cast(nw.Float64)

    def log(self, values: nw.Expr) -> nw.Expr:
        return self.shared(values).log(math.e)

    def exp(self, values: nw.Expr) -> nw.Expr:
        return values.exp()

    def as_float32(self, values: nw.Expr) -> nw.Expr:
        return values.cast(nw.Float32).cast(nw.Float64)

    def ramp(self, values: nw.Expr, knots: Sequence[float], heights: Sequence[float]) -> nw.Expr:
        climbs: nw.Expr = total(
            (self.clip(values, start, stop) - start) * ((top - foot) / (stop - start))
            for (start, foot), (stop, top) in pairwise(zip(knots, heights, strict=True))
        )
        return climbs


def _map(cells: nw.Expr, numbers: Mapping[Any, float]) -> nw.Expr:
    if len(set(numbers.values())) > _FEW_BRANCHES:
        return cells.replace_strict(numbers, default=0.0, return_dtype=nw.Float64)
    result = nw.lit(0.0)
    for number in set(numbers.values()):
        matches = cells.is_in([value for value, own in numbers.items() if own == number])
        result = nw.when(matches).then(number).otherwise(result)
    return result
