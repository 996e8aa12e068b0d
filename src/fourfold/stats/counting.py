"""Evaluate a count metric, for one class or averaged, on counts of any shape."""

import numpy as np

from fourfold.caching import cached_property
from fourfold.stats.asks import Ask, Average
from fourfold.stats.metrics import Metric
from fourfold.stats.metrics.registry import Share, ratio
from fourfold.stats.settings import Settings
from fourfold.tally.arrays import Array, blocks
from fourfold.tally.confusion import Counts
from fourfold.tally.moments import Moments
from fourfold.tally.sweep import Sweep


def applied(metric: Metric, counts: Counts, settings: Settings) -> Array | Share:
    """What the declared function returns, given the settings that it names as keywords."""
    code = metric.function.__code__
    names = code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]
    result: Array | Share = metric.function(counts, **{n: getattr(settings, n) for n in names})
    return result


def values(metric: Metric, counts: Counts, settings: Settings) -> Array:
    result = applied(metric, counts, settings)
    return ratio(*result) if isinstance(result, Share) else result


def class_weights(support: Array, average: Average | None) -> Array:
    """Each class's part in an average of a ranking metric, which needs rows of the class."""
    part = support if average == "weighted" else support > 0
    result: Array = part / part.sum()
    return result


def averaged(by_class: Array, support: Array, average: Average | None) -> Array:
    """Only a class that the truth lacks is ever left out."""
    is_weighted = average == "weighted"
    classes = by_class.shape[-1]
    if np.count_nonzero(is_absent := support == 0):
        is_out = is_absent & (is_weighted | np.isnan(by_class))
        by_class, classes = np.where(is_out, 0, by_class), classes - is_out.sum(axis=-1)
    if is_weighted:
        return ratio((by_class * support).sum(axis=-1), support.sum(axis=-1))
    return ratio(by_class.sum(axis=-1), classes)


class Tables:
    """Counts with the classes on their last axis, and any figure of them."""

    def __init__(self, counts: Counts, settings: Settings) -> None:
        self._counts = counts
        self._settings = settings
        # A metric's averages are asked for in a row, and keeping all metrics would take much room.
        self._latest: dict[Metric, Array] = {}

    @cached_property
    def _support(self) -> Array:
        return self._counts.positives

    @cached_property
    def _pooled(self) -> Counts:
        return Counts(*(cell.sum(axis=-1) for cell in self._counts.cells))

    def value(self, ask: Ask) -> Array:
        if ask.code is not None:
            return values(ask.metric, self._counts[ask.code], self._settings)
        if ask.average == "micro":
            return values(ask.metric, self._pooled, self._settings)
        found = self._latest.get(ask.metric)
        if found is None:
            found = values(ask.metric, self._counts, self._settings)
            self._latest = {ask.metric: found}
        return averaged(found, self._support, ask.average) if ask.average else found


def cost_unit(ask: Ask, mass: float) -> float:
    """What turns a total cost into this cost metric."""
    unit: float = ask.metric.function(Moments(mass, total=1.0))
    return unit


def along(sweep: Sweep, code: int, ask: Ask, settings: Settings) -> Array:
    """The value at each position of a sweep over the score of class `code`."""
    if ask.metric.family == "cost":
        return sweep.total_cost * cost_unit(ask, float(sweep.mass.sum(axis=(0, -1)).mean()))

    def at(counts: Counts) -> Array:
        if ask.code == code:
            return values(ask.metric, counts, settings)
        of_rest = Ask(ask.metric, ask.average, None if ask.code is None else 0)
        return Tables(counts.with_rest(), settings).value(of_rest)

    parts = blocks(len(sweep.scores) + 1, 1 << 14)
    return np.concatenate([at(sweep.counts[block]) for block in parts], axis=-1)
