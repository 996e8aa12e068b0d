"""Evaluate a count metric, for one class or averaged, on counts of any shape."""

import numpy as np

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


def class_weights(by_class: Array, support: Array, average: Average) -> Array:
    """Each class's part in an average. Only a class that the truth lacks is ever left out."""
    part = support if average == "weighted" else (support > 0) | ~np.isnan(by_class)
    return ratio(part, part.sum(axis=-1, keepdims=True))


def averaged(by_class: Array, support: Array, average: Average) -> Array:
    part = class_weights(by_class, support, average)
    # Dividing again keeps the mean of equal values exact, where the parts add up to 0.999…
    return ratio(np.where(part == 0, 0, part * by_class).sum(axis=-1), part.sum(axis=-1))


def value_of(ask: Ask, counts: Counts, settings: Settings) -> Array:
    """From counts with the classes on their last axis."""
    if ask.code is not None:
        counts = counts[ask.code]
    elif ask.average == "micro":
        counts = Counts(*(cell.sum(axis=-1) for cell in counts.cells))
    elif ask.average:
        return averaged(values(ask.metric, counts, settings), counts.positives, ask.average)
    return values(ask.metric, counts, settings)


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
        return value_of(of_rest, counts.with_rest(), settings)

    parts = blocks(len(sweep.scores) + 1, 1 << 14)
    return np.concatenate([at(sweep.counts[block]) for block in parts], axis=-1)
