"""Deal rows to training, test and folds. Rows of one unit always land on the same side."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np

from fourfold.errors import InputError
from fourfold.tally.arrays import Array
from fourfold.wording import counted


@dataclass(frozen=True)
class Split:
    """Row numbers."""

    train: Array
    test: Array
    #: Within the training rows: those to fit on, and those to predict.
    folds: list[tuple[Array, Array]]
    #: How many rows stayed out of training, because their unit is among given or later test rows.
    withheld: int


@dataclass(frozen=True)
class Splitter:
    test_size: float
    folds: int
    seed: int

    def __post_init__(self) -> None:
        if not (isinstance(self.test_size, Real) and 0 < self.test_size < 1):
            raise InputError(
                f"--test-size is {self.test_size}; give a share between 0 and 1, such as 0.3."
            )
        if not (isinstance(self.folds, Integral) and self.folds >= 2):
            raise InputError(f"--folds is {self.folds}; give a whole number of 2 or more.")
        if not (isinstance(self.seed, Integral) and 0 <= self.seed < 2**32):
            raise InputError(f"--seed is {self.seed}; give a whole number from 0 to 2³² − 1.")

    def split(
        self, codes: Array, units: Array, times: Array | None, is_test: Array | None
    ) -> Split:
        random = np.random.default_rng(self.seed)
        if is_test is None and times is not None:
            is_test = _places_in_time(times) > 1 - self.test_size
        elif is_test is None:
            is_test = _dealt(codes, units, random, [self.test_size]) == 0
        test = np.flatnonzero(is_test)
        train = _apart(np.flatnonzero(~is_test), test, units)
        withheld = len(codes) - len(train) - len(test)
        if not len(test) or len(np.unique(codes[train])) < 2:
            cause = f", after {withheld:,} that share a group or a copy with a test row"
            raise InputError(
                f"The split leaves {counted(len(test), 'row')} to test on and {len(train):,} to "
                f"train on{cause if withheld else ''}, and training needs two classes. "
                "Add rows, or change --test-size, --group or --time."
            )
        folds = [
            (fitted, held)
            for fitted, held in self._folds(train, codes, units, times, random)
            if len(held) and len(np.unique(codes[fitted])) > 1
        ]
        if not folds or len(np.unique(np.concatenate([codes[held] for _, held in folds]))) < 2:
            raise InputError(
                f"The {len(train):,} training rows are too few for cross-validation: two classes "
                "must each be on both sides of a fold. Add rows of the rarer classes, or more "
                "groups or dates if you split by those."
            )
        return Split(train, test, folds, withheld)

    def _folds(
        self,
        train: Array,
        codes: Array,
        units: Array,
        times: Array | None,
        random: np.random.Generator,
    ) -> Iterator[tuple[Array, Array]]:
        if times is None:
            count = min(self.folds, len(train) // 2)
            edges = [fold / count for fold in range(1, count)]
            part = _dealt(codes[train], units[train], random, edges)
            yield from ((train[part != n], train[part == n]) for n in np.unique(part))
            return
        # Each stretch of time is predicted from those before it, as the test rows are.
        part = (_places_in_time(times[train]) * (self.folds + 1)).astype(int)
        for n in np.unique(part)[1:]:
            yield _apart(train[part < n], train[part == n], units), train[part == n]


def _dealt(codes: Array, units: Array, random: np.random.Generator, edges: list[float]) -> Array:
    """Each row's part, where `edges` cut the range from 0 to 1 into the parts' shares.

    Units of several rows are dealt first; single rows then fill what each class still lacks.
    """
    part: Array = np.searchsorted(edges, _random_places(codes, units, random), "right")
    shares, is_single = np.diff([0, *edges, 1]), np.bincount(units)[units] == 1
    for code in np.unique(codes[is_single]):
        taken = np.bincount(part[(codes == code) & ~is_single], minlength=len(shares))
        lacking = (shares * np.count_nonzero(codes == code) - taken).clip(0)
        singles = random.permutation(np.flatnonzero((codes == code) & is_single))
        ends = lacking.cumsum()[:-1] / lacking.sum()
        part[singles] = np.searchsorted(ends, _midpoints(np.ones(len(singles))), "right")
    if len(np.unique(part)) < len(shares) and codes.any():
        return _dealt(np.zeros_like(codes), units, random, edges)  # too few units to stratify
    return part


def joined_units(first: Array, second: Array) -> Array:
    """Rows are one unit where a chain of shared values in either links them."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    offset = int(first.max()) + 1
    size = offset + int(second.max()) + 1
    links = coo_array((np.ones(len(first)), (first, second + offset)), shape=(size, size))
    units: Array = connected_components(links, directed=False)[1][first]
    return units


def _random_places(codes: Array, units: Array, random: np.random.Generator) -> Array:
    """From 0 to 1, evenly within each class. A unit goes with the rarest class that it holds."""
    _, unit, sizes = np.unique(units, return_inverse=True, return_counts=True)
    rarity = np.bincount(codes).argsort(kind="stable").argsort()
    stratum = np.full(len(sizes), len(rarity))
    np.minimum.at(stratum, unit, rarity[codes])
    places = np.empty(len(sizes))
    for kind in np.unique(stratum):
        own = random.permutation(np.flatnonzero(stratum == kind))
        places[own] = _midpoints(sizes[own])
    return places[unit]


def _places_in_time(times: Array) -> Array:
    """From 0 to 1. Rows of one moment share a place."""
    _, moment, sizes = np.unique(times, return_inverse=True, return_counts=True)
    places: Array = _midpoints(sizes)[moment]
    return places


def _midpoints(sizes: Array) -> Array:
    middles: Array = (sizes.cumsum() - sizes / 2) / sizes.sum()
    return middles


def _apart(rows: Array, others: Array, units: Array) -> Array:
    return rows[~np.isin(units[rows], units[others])]
