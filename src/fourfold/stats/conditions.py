"""Conditions such as `recall>=0.9`, as constraints on a cutoff and as gates."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, cast

import numpy as np

from fourfold.errors import InputError
from fourfold.stats.asks import Ask
from fourfold.tally.arrays import Array
from fourfold.wording import quoted

End = Literal["value", "low", "high"]

_FORM = re.compile(r"(.+?)(?:\.(value|low|high))?\s*(>=|<=|>|<)\s*([^<>=\s%]+)\s*(%?)", re.DOTALL)
# 9 of 10 meets 0.9, however the two were rounded.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Condition:
    text: str
    ask: Ask
    end: End
    relation: str
    limit: float

    def shortfall(self, values: Array | float) -> Array:
        """0 where the condition holds; infinite where the value is undefined."""
        gap = self.limit - values if ">" in self.relation else values - self.limit
        slack = _ROUNDING * max(1, abs(self.limit))
        gap = gap - slack if "=" in self.relation else gap + slack
        return np.where(np.isnan(gap), np.inf, np.maximum(gap, 0))


def parse_condition(text: str, option: str, find: Callable[[str], Ask]) -> Condition:
    text = str(text).strip()
    form = _FORM.fullmatch(text.replace("≥", ">=").replace("≤", "<="))
    try:
        limit = float(form[4] + ("e-2" if form[5] else "")) if form else math.nan
    except ValueError:
        limit = math.nan
    if not form or not math.isfinite(limit):
        raise InputError(
            f'{option} got {quoted(text)}. Write a metric, >= or <=, and a number: "recall>=0.9". '
            "In a shell, keep the quotes, or > is taken for a redirect."
        )
    ask = find(form[1])
    low, high = ask.metric.bounds
    if not low <= limit <= high:
        raise InputError(
            f"{option} got {quoted(text)}, but {ask.name} lies between {low:g} and {high:g}. "
            "Write a percentage as 0.9 or 90%."
        )
    return Condition(text, ask, cast(End, form[2] or "value"), form[3], limit)
