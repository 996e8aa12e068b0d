"""How a cutoff is picked from a sweep. Leading axes hold folds or resamples."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.caching import cached_property
from fourfold.errors import InputError
from fourfold.stats import counting
from fourfold.stats.asks import Ask
from fourfold.stats.conditions import Condition
from fourfold.stats.settings import Settings
from fourfold.tally.arrays import Array, in_precision_of
from fourfold.tally.sweep import Sweep, running
from fourfold.wording import quoted

_ROUNDING = 1e-13


def parse_cutoff(cutoff: Any) -> float | None:
    """None where it is left out, or is to be the best."""
    text = str(cutoff).strip().lower()
    if cutoff is None or text == "best":
        return None
    try:
        value = float(text.replace("%", "e-2")) if isinstance(cutoff, str) else float(cutoff)
    except (TypeError, ValueError):
        value = math.nan
    if math.isnan(value):
        raise InputError(f"--cutoff is a number, such as 0.3, or best, not {quoted(cutoff)}.")
    return value


@dataclass(frozen=True)
class Capacity:
    """A number of rows, or a share of all weight."""

    amount: float
    is_share: bool

    @classmethod
    def parse(cls, top: object) -> "Capacity":
        text = re.sub(r"(?<=\d),(?=\d{3}(,|$))", "", str(top).strip())
        try:
            amount = float(text.removesuffix("%"))
        except ValueError:
            amount = math.nan
        if text.endswith("%") and 0 < amount <= 100:
            return cls(amount / 100, is_share=True)
        if not text.endswith("%") and 0 < amount < 1:
            return cls(amount, is_share=True)
        if not text.endswith("%") and amount >= 1 and amount.is_integer():
            return cls(amount, is_share=False)
        raise InputError(f"--top got {quoted(top)}. Give a number of rows (300) or a share (10%).")

    def __str__(self) -> str:
        return f"{self.amount * 100:g}%" if self.is_share else f"{self.amount:,.0f}"

    def share_of(self, rows: float) -> float:
        return self.amount if self.is_share else self.amount / rows

    def room(self, rows: float) -> int:
        """How many of these rows may be flagged."""
        return int(min(1, self.share_of(rows)) * rows * (1 + _ROUNDING))

    def allows(self, sweep: Sweep, all_rows: float) -> Array:
        """Which positions fit. A sweep over a part of `all_rows` gets that part of the capacity."""
        used = running((sweep.mass if self.is_share else sweep.rows).sum(axis=0))
        fits: Array = used <= self.share_of(all_rows) * used[..., -1:] * (1 + _ROUNDING)
        return fits


@dataclass(frozen=True)
class Rule:
    """Without a goal, flag as many rows as the capacity allows."""

    goal: Ask | None
    constraints: tuple[Condition, ...] = ()
    capacity: Capacity | None = None


@dataclass(frozen=True)
class Search:
    """A rule, applied to every position of a sweep."""

    rule: Rule
    sweep: Sweep
    code: int
    settings: Settings
    all_rows: float

    def values(self, ask: Ask) -> Array:
        return counting.along(self.sweep, self.code, ask, self.settings)

    @cached_property
    def shortfall(self) -> Array:
        """How far each position is from meeting the constraints."""
        sweep, rule = self.sweep, self.rule
        short = np.zeros((*sweep.mass.shape[1:-1], len(sweep.scores) + 1))
        for constraint in rule.constraints:
            short += constraint.shortfall(self.values(constraint.ask))
        if rule.capacity:
            short[~rule.capacity.allows(sweep, self.all_rows)] = np.inf
        if sweep.scores[-1] == -np.inf:
            short[..., -1] = np.inf  # no cutoff lies below it
        return short

    @cached_property
    def merit(self) -> Array:
        """More is better; -inf outside the constraints, or where none is met, not the nearest."""
        goal, short = self.rule.goal, self.shortfall
        if goal is None:
            merit = running(self.sweep.mass.sum(axis=0))
        else:
            merit = goal.sign * self.values(goal)
        allowed = short <= short.min(axis=-1, keepdims=True)
        return np.where(allowed & ~np.isnan(merit), merit, -np.inf)

    @cached_property
    def best(self) -> Array:
        """Among equally good positions, the one that flags the fewest rows."""
        top = self.merit.max(axis=-1, keepdims=True)
        is_cost = self.rule.goal is None or self.rule.goal.metric.family == "cost"
        slack = _ROUNDING * np.maximum(np.abs(top), 0 if is_cost else 0.01)
        position: Array = (self.merit >= top - slack).argmax(axis=-1)
        return position


def cutoff_at(scores: Array, position: int) -> float:
    """A short number that flags just the first `position` of the falling, distinct scores."""
    if position == 0:
        return _shortest(scores[0])
    upper = float(scores[position - 1])
    lower = float(scores[position]) if position < len(scores) else -math.inf
    if math.isinf(upper):
        return _shortest(scores[position]) if math.isfinite(lower) else 0.0
    if math.isinf(lower):
        return 0.0 if upper > 0 else float(math.floor(2 * upper - 1))
    middle, leeway = lower / 2 + upper / 2, (upper - lower) / 10
    for digits in range(1, 18):
        short = float(f"{middle:.{digits}g}")
        if abs(short - middle) <= leeway and lower < float(in_precision_of(scores, short)) < upper:
            return short
    return _shortest(scores[position])


def _shortest(score: np.floating) -> float:
    """A float32 0.3 as 0.3, which is the same number again in that precision."""
    return float(str(score))
