"""All metrics of one scorecard, by name and in the user's labels."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from fourfold.errors import InputError
from fourfold.results.estimate import Estimate, as_json
from fourfold.scan.classes import Classes
from fourfold.stats.asks import Ask, parse_ask
from fourfold.stats.intervals import Interval
from fourfold.stats.metrics import Metric
from fourfold.stats.scorecard import Scorecard
from fourfold.tally.arrays import Array
from fourfold.wording import listed, quoted

if TYPE_CHECKING:
    import polars as pl


def find_ask(name: str, classes: Classes, positive: int | None) -> Ask:
    """The figure that a name such as `recall`, `f1_macro` or `recall[Red]` stands for."""
    ask = parse_ask(name, positive, partial(classes.find, option="the brackets"))
    if ask.lacks_class:
        raise InputError(
            f"{ask.name} is for one class, and there is no positive class. Pass --positive, or ask "
            f"for {ask.name}[{classes.names[-1]}] or the average {ask.name}_macro."
        )
    return ask


def name_of(ask: Ask, classes: Classes, positive: int | None) -> str:
    """The inverse of `find_ask`."""
    return (
        ask.name if ask.code in (None, positive) else f"{ask.name}[{classes.names[ask.code or 0]}]"
    )


class Figures:
    def __init__(self, card: Scorecard, classes: Classes, model: str) -> None:
        self.card = card
        self.classes = classes
        self.model = model

    def ask(self, name: str) -> Ask:
        ask = find_ask(name, self.classes, self.card.tallies.truth.positive)
        self.check(ask)
        return ask

    def check(self, ask: Ask) -> None:
        if lacking := self.card.lacks(ask.metric):
            message = f"{quoted(self.model)} has no {ask.name}, which needs {lacking}."
            if ask.metric.needs_many_classes and self.classes.are_merged:
                message += " A cutoff, a lone score, --cost or --prevalence merges all but one."
            raise InputError(message)

    def __getitem__(self, name: str) -> Estimate:
        return self.estimate(self.ask(name))

    def __contains__(self, name: str) -> bool:
        try:
            self.ask(name)
        except InputError:
            return False
        return True

    def __iter__(self) -> Iterator[str]:
        return (ask.name for ask in self.card.asks())

    def estimate(self, ask: Ask) -> Estimate:
        value = self.card.value(ask)
        reason = self._reason(ask) if math.isnan(value) else None
        return Estimate(value, partial(self.card.interval, ask), reason)

    def is_no_better_than_idle(self, ask: Ask) -> bool:
        """Whether the interval reaches the do-nothing value, where that can be beaten at all."""
        estimate, idle = self.estimate(ask), self.card.idle_value(ask)
        worst = estimate.low if ask.sign > 0 else estimate.high
        # Doing nothing wins some goals outright, such as calibration. That is no model's fault.
        is_beatable = abs(idle - ask.metric.bounds[ask.sign > 0]) > 1e-9
        return is_beatable and ask.sign * worst <= ask.sign * idle

    def _reason(self, ask: Ask) -> str:
        if ask.average not in ("macro", "weighted"):
            return ask.metric.undefined
        values = self.card.class_judge(ask.metric).class_values(ask.metric)
        undefined = np.flatnonzero(np.isnan(values) & (self.card.tallies.truth.support > 0))
        names = listed([quoted(self.classes.names[code]) for code in undefined], most=3)
        return f"for {names}, {ask.metric.undefined}"

    def to_dict(self) -> dict[str, dict[str, Any]]:
        return {ask.name: self.estimate(ask).to_dict() for ask in self.card.asks()}

    def frame(self) -> pl.DataFrame:
        import polars as pl

        rows = []
        for ask in self.card.asks():
            e, idle = self.estimate(ask), self.card.idle_value(ask)
            rows.append((ask.name, e.value, e.low, e.high, e.se, idle, e.method, e.reason))
        numbers = dict.fromkeys(("value", "low", "high", "se", "baseline"), pl.Float64)
        schema = {"metric": pl.String, **numbers, "method": pl.String, "reason": pl.String}
        return pl.DataFrame(rows, schema, orient="row")

    def by_class(self, metric: Metric) -> tuple[Array, Interval]:
        judge = self.card.class_judge(metric)
        return judge.class_values(metric), judge.class_intervals(metric)

    @property
    def class_metrics(self) -> list[Metric]:
        return [metric for metric in self.card.metrics if self.card.has_every_class(metric)]

    def per_class_dict(self) -> dict[str, dict[str, dict[str, Any]]]:
        result: dict[str, dict[str, dict[str, Any]]] = {name: {} for name in self.classes.names}
        for metric in self.class_metrics:
            values, (low, high, se, method) = self.by_class(metric)
            rows = np.column_stack([values, low, high, se]).tolist()
            for entry, (value, lowest, highest, error) in zip(result.values(), rows, strict=True):
                entry[metric.name] = as_json(
                    value, lowest, highest, error, method, metric.undefined
                )
        positive = self.card.tallies.truth.positive
        for metric in self.card.metrics:
            if positive is not None and metric.is_per_class and metric not in self.class_metrics:
                own = self.estimate(Ask(metric, code=positive))
                result[self.classes.names[positive]][metric.name] = own.to_dict()
        return result

    def per_class_frame(self) -> pl.DataFrame:
        import polars as pl

        values, ends = dict[str, Array](), dict[str, Array]()
        for metric in self.class_metrics:
            values[metric.name], interval = self.by_class(metric)
            ends |= {f"{metric}_low": interval.low, f"{metric}_high": interval.high}
        support = self.card.tallies.truth.support
        return pl.DataFrame({"class": self.classes.names, "support": support, **values, **ends})
