"""Rows in a few slots of (class, how the model did), so that any group of rows is a histogram."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fourfold.tally.arrays import BLOCK, Array, blocks
from fourfold.tally.tallies import Tallies
from fourfold.tally.weights import Weights

_SCORE_BINS = 16
_MOST_CLASSES = 16


@dataclass(frozen=True)
class Slots:
    """With two classes the shape is (2, rising scores); with more, (classes, right or wrong)."""

    codes: Array
    shape: tuple[int, int]
    is_ranking: bool
    weights: Weights | None

    @classmethod
    def of(cls, tallies: Tallies, cutoff: float | None) -> Self:
        truth = tallies.truth
        if truth.classes != 2:
            rank = np.argsort(np.argsort(-truth.support, kind="stable")).clip(max=_MOST_CLASSES - 1)
            is_wrong = tallies.predicted(cutoff) != truth.codes
            codes = (2 * rank.astype(np.uint8))[truth.codes] + is_wrong
            return cls(codes, (min(truth.classes, _MOST_CLASSES), 2), False, truth.weights)

        code = 1 if truth.positive is None else truth.positive
        if tallies.prediction.scores is None:
            step, steps = (tallies.predicted(cutoff) == code).view(np.uint8), 2
        else:
            scores = tallies.contest(code)[0]
            edges = tallies.staircase(code).outline.merged(_SCORE_BINS).scores[:-1]
            step, steps = np.zeros(len(scores), np.uint8), len(edges) + 1
            for edge in edges:
                step += scores >= edge
        return cls(truth.is_class(code) * np.uint8(steps) + step, (2, steps), True, truth.weights)

    def __getitem__(self, rows: Array) -> "Slots":
        weights = self.weights and self.weights[rows]
        return Slots(self.codes[rows], self.shape, self.is_ranking, weights)

    def count(self, groups: Sequence[Array], sizes: Sequence[int]) -> Array:
        """The histogram of each combination of groups, as (kinds, *sizes, *shape).

        The kinds are the mass and, where that differs, the squared weights.
        """
        slots = self.shape[0] * self.shape[1]
        cells = slots * int(np.prod(sizes))
        kind, weights = np.min_scalar_type(cells), self.weights
        sums = np.zeros((1 if weights is None or weights.are_counts else 2, cells))
        for block in blocks(len(self.codes), max(BLOCK, 2 * cells)):
            cell, stride = self.codes[block].astype(kind), slots
            for codes, size in zip(groups[::-1], sizes[::-1], strict=True):
                cell += np.multiply(codes[block], stride, dtype=kind, casting="unsafe")
                stride *= size
            part = weights and weights[block]
            sums[0] += np.bincount(cell, part.mass if part else None, cells)
            if part and len(sums) == 2:
                sums[1] += np.bincount(cell, part.squares, cells)
        return sums.reshape(len(sums), *sizes, *self.shape)
