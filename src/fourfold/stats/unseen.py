"""What a row would weigh that the sample happens to lack.

With every twentieth negative sampled, the first false alarm weighs 20. With every flagged row
checked and every twentieth of the others, it weighs 1 and the first miss weighs 20.
"""

from typing import NamedTuple

import numpy as np

from fourfold.stats.metrics.registry import ratio
from fourfold.tally.arrays import Array
from fourfold.tally.confusion import Confusion, Counts

#: Masses, and the squared weights behind them.
_Sums = tuple[Array, Array]


class Peers(NamedTuple):
    """For each cell, all rows that were sampled at the same rate as its own."""

    mass: Counts
    squares: Counts


def typical_weight(mass: Array, squares: Array, otherwise: Array | float = 0.0) -> Array:
    return np.where(mass > 0, ratio(squares, mass), otherwise)


def peers_of(confusion: Confusion, shares_are_known: bool) -> Peers:
    both = counts, squares = confusion.counts, confusion.square_counts
    by_truth, by_answer = (counts.positives, squares.positives), (counts.flagged, squares.flagged)
    if not shares_are_known and _explains_better(by_answer, by_truth):
        return Peers(*(Counts(c.flagged, c.flagged, c.fn + c.tn, c.fn + c.tn) for c in both))
    return Peers(*(Counts(c.positives, c.negatives, c.positives, c.negatives) for c in both))


def weights_in_bins(mass: Array, squares: Array) -> Array:
    """The steadied weights of sums of shape (outcomes, bins)."""
    by_truth, by_bin = ((mass.sum(axis=axis), squares.sum(axis=axis)) for axis in (1, 0))
    is_by_bin = _explains_better(by_bin, by_truth)
    further = typical_weight(*by_bin) if is_by_bin else typical_weight(*by_truth)[:, None]
    return steadied_weights(mass, squares, further)


def steadied_weights(mass: Array, squares: Array, further: Array) -> Array:
    """The typical weight of each outcome on the first axis, with one further row in each."""
    # An outcome that was never seen cannot show that its rows are lighter than the others.
    overall = ratio(squares.sum(axis=0), mass.sum(axis=0))
    further = np.where(mass > 0, further, np.maximum(further, overall))
    return ratio(squares + further**2, mass + further)


def _explains_better(first: _Sums, second: _Sums) -> bool:
    """Whether weights vary more between the first groups of rows than between the second."""
    of_first, of_second = (
        typical_weight(mass, squares) @ (squares / squares.sum())
        for mass, squares in (first, second)
    )
    return bool(of_first > of_second * (1 + 1e-9))
