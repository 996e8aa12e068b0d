"""Each row's pull on a ranking metric. Squared and summed, it is the metric's variance."""

from collections.abc import Iterable, Iterator

import numpy as np

from fourfold.stats import counting
from fourfold.stats.asks import Ask
from fourfold.stats.metrics.ranking_noise import unbiased
from fourfold.stats.metrics.registry import ratio
from fourfold.tally.arrays import Array
from fourfold.tally.rows import Truth
from fourfold.tally.sweep import Sweep
from fourfold.tally.tallies import Tallies

# The variance that rounding leaves of a perfect ranking's, which is 0, stays well below this.
_DUST = 1e-24


def variance_of_sweep(sweep: Sweep, influence: Array, shares_are_known: bool) -> float:
    mass, squares = sweep.mass.sum(axis=1), sweep.squares.sum(axis=1)
    if shares_are_known:
        influence = influence - ((influence * sweep.mass).sum(axis=1) / mass)[:, None]
    return float((sweep.squares * influence**2).sum(axis=1) @ unbiased(mass**2 / squares))


def row_noise(truth: Truth) -> Array:
    """What multiplies each row's squared influence."""
    correction = unbiased(truth.effective_support)[truth.codes]
    return correction if truth.weights is None else correction * truth.weights.squares


def within_classes(truth: Truth, influence: Array) -> Array:
    """Without the part that only says which class a row is in."""
    pull = influence * truth.weights.mass if truth.weights else influence
    means = ratio(np.bincount(truth.codes, pull, truth.classes), truth.support)
    result: Array = influence - means[truth.codes]
    return result


def row_influences(
    tallies: Tallies, ask: Ask, kept: dict[int, Array] | None = None, *, paired: bool = False
) -> Iterator[Array]:
    """Parts that add up to each row's influence: one for each class's column of scores.

    `kept` holds each class's influence between calls for the same metric.
    """
    truth, metric = tallies.truth, ask.metric
    assert metric.sampling is not None
    jackknife, balanced = metric.sampling.jackknife, metric.needs_many_classes
    influence_of = jackknife if paired and jackknife else metric.sampling.influence

    def of_contest(code: int | None) -> Array:
        sweep, place = tallies.placed(code, balanced=balanced)
        return influence_of(sweep).ravel().take(place)

    def settled(influence: Array) -> Array:
        if balanced:
            influence = influence / truth.support[truth.codes]
        return within_classes(truth, influence) if balanced or truth.shares_are_known else influence

    def of_class(code: int) -> Array:
        if kept is None:
            return settled(of_contest(code))
        if code not in kept:
            kept[code] = settled(of_contest(code))
        return kept[code]

    if ask.code is not None:
        yield of_class(ask.code)
    elif ask.average == "micro":
        yield from map(settled, of_contest(None).reshape(truth.classes, -1))
    else:
        present = np.flatnonzero(truth.support).tolist()
        parts = counting.class_weights(truth.support, ask.average)
        for code in present:
            yield parts[code] * of_class(code)
        if ask.average == "weighted" and not truth.shares_are_known:
            values = np.zeros(truth.classes)
            values[present] = [tallies.staircase(k).measure(metric.function) for k in present]
            yield (values - parts @ values)[truth.codes] / truth.support.sum()


def effect_of_sharing(noise: Array, influences: Iterable[Array]) -> float:
    """How many times the variance of a sum of parts is the sum of their variances."""
    together, alone = np.zeros(len(noise)), 0.0
    for influence in influences:
        together += influence
        alone += np.einsum("i,i,i", noise, influence, influence)
    return float(np.einsum("i,i,i", noise, together, together) / alone) if alone > _DUST else 2.0
