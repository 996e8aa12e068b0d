"""A request for one figure, such as `accuracy`, `f1_macro` or `recall[Red]`, and its spelling."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal, get_args

from fourfold.errors import InputError
from fourfold.stats.metrics import METRICS, Metric
from fourfold.wording import quoted, suggestion

Average = Literal["macro", "weighted", "micro"]
AVERAGES: tuple[Average, ...] = get_args(Average)


@dataclass(frozen=True)
class Ask:
    """A per-class metric needs either an average or the code of a class."""

    metric: Metric
    average: Average | None = None
    code: int | None = None

    @property
    def name(self) -> str:
        return f"{self.metric.name}_{self.average}" if self.average else self.metric.name

    @property
    def lacks_class(self) -> bool:
        return self.metric.is_per_class and self.average is None and self.code is None

    @property
    def unstretched(self) -> "Ask":
        """The figure that this one is a rescaling of, or itself."""
        return replace(self, metric=METRICS[self.metric.stretches or self.metric.name])

    @property
    def sign(self) -> int:
        """Multiplies the value so that more is better."""
        return -1 if self.metric.best == "low" else 1


def parse_ask(text: str, positive: int | None, find_class: Callable[[str], int]) -> Ask:
    """A bare per-class name is for the positive class; `lacks_class` tells if there is none."""
    name, bracket, label = str(text).strip().partition("[")
    metric, average = parse_name(name)
    if not bracket:
        return Ask(metric, average, positive if metric.is_per_class and not average else None)
    if average or not metric.is_per_class:
        raise InputError(f"{quoted(name)} covers all classes, so it takes no class in brackets.")
    return Ask(metric, code=find_class(label.removesuffix("]")))


def parse_name(text: str) -> tuple[Metric, Average | None]:
    known, name = _by_name(), _plain(text)
    if name in known:
        return known[name], None
    for average in AVERAGES:
        stem = name.removesuffix(f"_{average}").removeprefix(f"{average}_")
        if stem in known and known[stem].is_per_class:
            return known[stem], average
    averaged = [
        f"{m}_{average}" for m in METRICS.values() if m.is_per_class for average in AVERAGES
    ]
    raise InputError(
        f"There is no metric {quoted(text)}.{suggestion(name, [*known, *averaged])} "
        "`fourfold explain` lists them all."
    )


def _plain(name: str) -> str:
    words = re.sub(r"[\s_]+|[-–](?=\w)", "_", name.strip().casefold().replace("'", ""))
    return words.removesuffix("_score")


@cache
def _by_name() -> dict[str, Metric]:
    return {_plain(name): m for m in METRICS.values() for name in (m.name, m.title, *m.aka)}
