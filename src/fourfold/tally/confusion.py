"""Class pairs: how much of each actual class went to each predicted class."""

import math
from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np

from fourfold.caching import cached_property
from fourfold.tally.arrays import BLOCK, Array, blocks, run_starts
from fourfold.tally.ordering import ordered
from fourfold.tally.threads import spread
from fourfold.tally.weights import Weights, mass_by

# Up to here a table of all pairs is cheaper than sorting the rows.
_DENSE_CELLS = 1 << 21


@dataclass(frozen=True)
class Counts:
    """The fourfold table of a class against the rest.

    The four arrays have one shape, which may span classes, cutoffs or resamples. Where it spans
    the classes, they are on the last axis.
    """

    tp: Array
    fp: Array
    fn: Array
    tn: Array

    @classmethod
    def of_cells(cls, actual: Array, predicted: Array, mass: Array, classes: int) -> Self:
        """Each class's table, from cell masses of shape (..., cells)."""

        def by_class(of_class: Array, part: Array) -> Array:
            tables = math.prod(part.shape[:-1])
            slot = of_class if tables == 1 else np.arange(tables)[:, None] * classes + of_class
            sums = np.bincount(slot.ravel(), part.ravel(), tables * classes)
            return sums.astype(np.float64, copy=False).reshape(*mass.shape[:-1], classes)

        if classes == 2 and mass.ndim == 1:
            table = np.bincount(2 * actual + predicted, mass, 4).astype(np.float64, copy=False)
            return cls(table[::3], table[2:0:-1], table[1:3], table[::-3])
        right = np.flatnonzero(actual == predicted)
        wrong = mass.astype(np.float64)
        wrong[..., right] = 0
        tp = by_class(actual[right], mass[..., right])
        fn, fp = by_class(actual, wrong), by_class(predicted, wrong)
        if classes == 2:
            return cls(tp, fp, fn, tp[..., ::-1])
        tn = np.maximum(mass.sum(axis=-1, keepdims=True) - tp - fp - fn, 0)
        # Subtraction leaves only rounding dust where a class has nearly all of the mass. Such a
        # class is in the heaviest cell.
        heaviest = np.argmax(mass[(0,) * (mass.ndim - 1)], keepdims=True) if len(actual) else []
        for code in {*actual[heaviest].tolist(), *predicted[heaviest].tolist()}:
            tn[..., code] = np.einsum("...i,i", mass, (actual != code) & (predicted != code))
        return cls(tp, fp, fn, tn)

    @classmethod
    def of_flagged(cls, tp: Array, fp: Array) -> Self:
        """The tables along a sweep, whose last entry flags every row."""
        return cls(tp, fp, tp[..., -1:] - tp, fp[..., -1:] - fp)

    @property
    def cells(self) -> tuple[Array, Array, Array, Array]:
        return self.tp, self.fp, self.fn, self.tn

    @property
    def positives(self) -> Array:
        return self.tp + self.fn

    @property
    def negatives(self) -> Array:
        return self.fp + self.tn

    @property
    def flagged(self) -> Array:
        return self.tp + self.fp

    @property
    def total(self) -> Array:
        return self.positives + self.negatives

    def __getitem__(self, index: int | slice | Array) -> "Counts":
        return Counts(*(cell[..., index] for cell in self.cells))

    def with_rest(self) -> "Counts":
        """A two-class table with a new last axis: the rest first, then the class itself."""
        pairs = zip(reversed(self.cells), self.cells, strict=True)
        return Counts(*(np.array(pair).transpose(*range(1, self.tp.ndim + 1), 0) for pair in pairs))


@dataclass(frozen=True)
class Confusion:
    """The non-zero cells of a confusion matrix, in reading order."""

    classes: int
    actual: Array
    predicted: Array
    mass: Array
    squares: Array

    @classmethod
    def of(cls, actual: Array, predicted: Array, weights: Weights | None, classes: int) -> Self:
        """Count rows of class codes."""
        cell, mass, squares = pair_totals(actual, predicted, weights, classes, classes)
        actual = cell // classes
        return cls(classes, actual, cell - actual * classes, mass, squares)

    @classmethod
    def of_matrix(cls, mass: Array, squares: Array) -> Self:
        actual, predicted = np.nonzero(mass)
        return cls(len(mass), actual, predicted, mass[mass != 0], squares[mass != 0])

    @cached_property
    def counts(self) -> Counts:
        return Counts.of_cells(self.actual, self.predicted, self.mass, self.classes)

    @cached_property
    def square_counts(self) -> Counts:
        """The squared weights behind each entry of `counts`."""
        return Counts.of_cells(self.actual, self.predicted, self.squares, self.classes)

    @property
    def errors(self) -> float:
        return float(self.mass[self.actual != self.predicted].sum())

    def dense(self) -> Array:
        matrix = np.zeros((self.classes, self.classes), self.mass.dtype)
        matrix[self.actual, self.predicted] = self.mass
        return matrix


def class_totals(codes: Array, weights: Weights | None, classes: int) -> Array:
    """The mass and the squares of each class, as two rows."""
    if weights is None and classes == 2:
        ones = np.count_nonzero(codes)
        return np.array([[len(codes) - ones, ones]] * 2, np.int64)
    present, mass, squares = pair_totals(codes, np.zeros(len(codes), bool), weights, classes, 1)
    totals = np.zeros((2, classes), mass.dtype)
    totals[:, present] = mass, squares
    return totals


def pair_totals(
    first: Array, second: Array, weights: Weights | None, firsts: int, seconds: int
) -> tuple[Array, Array, Array]:
    """Each pair of codes that occurs, as `first * seconds + second`, with its mass and squares."""
    cells = firsts * seconds
    if cells > max(BLOCK, min(_DENSE_CELLS, 4 * len(first))):
        order, codes = ordered((first.astype(np.int64) * seconds + second).astype(np.float64))
        starts = run_starts(codes)
        present = codes[starts].astype(np.int64)
        return present, *mass_by(starts.cumsum() - 1, weights and weights[order], len(present))

    if weights is None:
        mass = squares = count_pairs(first, second, firsts, seconds).ravel()
    else:
        mass, squares = mass_by(pair_codes(first, second, firsts, seconds), weights, cells)
    present = np.flatnonzero(mass != 0)
    found = mass.take(present)
    return present, found, found if squares is mass else squares.take(present)


def count_pairs(first: Array, second: Array, firsts: int, seconds: int) -> Array:
    """The rows in every cell, as a matrix."""
    if len(first) > (size := max(8 * BLOCK, 2 * firsts * seconds)):

        def count(block: slice) -> Array:
            return count_pairs(first[block], second[block], firsts, seconds)

        return reduce(np.add, spread(count, blocks(len(first), size), len(first)))
    if firsts == seconds == 2:
        a, b = np.count_nonzero(first), np.count_nonzero(second)
        both = np.count_nonzero(first & second)
        return np.array([[len(first) - a - b + both, b - both], [a - both, both]], np.int64)
    codes = pair_codes(first, second, firsts, seconds)
    return _count_codes(codes, firsts * seconds).reshape(firsts, seconds)


def pair_codes(first: Array, second: Array, firsts: int, seconds: int) -> Array:
    """`first * seconds + second`, in the narrowest type."""
    kind = np.min_scalar_type(firsts * seconds)
    codes: Array = np.multiply(first, seconds, dtype=kind, casting="unsafe")
    np.add(codes, second, out=codes, casting="unsafe")
    return codes


def _count_codes(codes: Array, size: int) -> Array:
    if codes.dtype != np.uint8 or len(codes) < BLOCK:
        return np.bincount(codes, minlength=size)
    # Two rows at a time: neighbouring bytes as one number, whose halves are then summed apart.
    even = len(codes) & ~1
    both = np.bincount(codes[:even].view(np.uint16), minlength=256 * size).reshape(size, 256)
    last = np.bincount(codes[even:], minlength=size)
    return np.asarray(both.sum(axis=1) + both.sum(axis=0)[:size] + last)
