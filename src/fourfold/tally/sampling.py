"""An order of rows that follows from their contents alone, and samples drawn along it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fourfold.tally.arrays import Array, blocks
from fourfold.tally.ordering import ordered
from fourfold.tally.tallies import Tallies
from fourfold.tally.threads import spread
from fourfold.tally.weights import Weights

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def settled_order(models: Sequence[Tallies]) -> Array:
    """Row numbers in an order that looks random, and is the same however the rows came."""
    columns = list(_columns(models))
    rows = len(models[0].truth)
    keys = np.empty(rows)

    def hash_block(block: slice) -> None:
        mixed = np.zeros(block.stop - block.start, np.uint64)
        for column in columns:
            mixed ^= column[block].astype(np.float64, copy=False).view(np.uint64)
            mixed ^= mixed >> 32
            mixed *= _MIXER
        keys[block] = mixed >> 11

    spread(hash_block, blocks(rows), rows * len(columns))
    return ordered(keys)[0]


def sample(models: Sequence[Tallies], per_class: int) -> list[Tallies]:
    """The same rows of each model, at most `per_class` of a class, counted up to stand for all."""
    truth = models[0].truth
    order = settled_order(models)
    order = order[truth.codes[order].argsort(kind="stable")]
    sizes = np.bincount(truth.codes, minlength=truth.classes)
    if sizes.max() <= per_class:
        taken = truth[order]
        return [Tallies(taken, model.prediction[order]) for model in models]

    weights = truth.weights or Weights(np.ones(len(truth)))
    counts = np.ones(len(truth)) if weights.count is None else weights.count
    chosen, stands_for = [], []
    for of_class in np.split(order, sizes.cumsum()[:-1]):
        if len(of_class) <= per_class:
            chosen.append(of_class)
            stands_for.append(counts[of_class])
            continue
        reach = counts[of_class].cumsum()
        stride = reach[-1] / per_class
        chosen.append(of_class[reach.searchsorted((np.arange(per_class) + 0.5) * stride)])
        stands_for.append(np.full(per_class, stride))

    index, count = np.concatenate(chosen), np.concatenate(stands_for).astype(np.float64)
    mass = weights.mass[index] / counts[index] * count
    taken = replace(truth[index], weights=Weights(mass, count))
    return [Tallies(taken, model.prediction[index]) for model in models]


def _columns(models: Sequence[Tallies]) -> Iterator[Array]:
    truth = models[0].truth
    yield truth.codes
    if truth.weights is not None:
        # Relative to the largest, and rounded, so that scaling all weights picks the same rows.
        yield (truth.weights.mass / truth.weights.mass.max()).astype(np.float32)
    if truth.prices is not None:
        yield from truth.prices.by_row.values()
    for model in models:
        prediction = model.prediction
        for values in (prediction.labels, prediction.scores, prediction.confidence):
            if values is not None:
                yield from np.atleast_2d(values)
