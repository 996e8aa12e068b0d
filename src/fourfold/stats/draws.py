"""Plausible true tables, drawn on the cells. The cost does not depend on the number of rows."""

import numpy as np

from fourfold.stats.metrics.registry import ratio
from fourfold.stats.unseen import Peers, typical_weight
from fourfold.tally.arrays import Array
from fourfold.tally.confusion import Confusion, Counts

SEED = 4
_JEFFREYS = 0.5
_MOST_DRAWS = 3000
_NUMBERS = 1_200_000
_CELLS_DRAWN_ALONE = 256


def draw_count(cells: int, least: int) -> int:
    return max(least, min(_MOST_DRAWS, _NUMBERS // cells))


def gamma_cells(mass: Array, squares: Array, draws: int) -> Array:
    """Masses of shape (draws, ...) with mean `mass` and variance `squares`."""
    # Rounded, because the generator changes its method at a shape of exactly 1.
    shape = np.nan_to_num(ratio(mass**2, squares)).round(9)
    drawn = np.random.default_rng(SEED).standard_gamma(shape, (draws, *shape.shape))
    drawn *= np.nan_to_num(ratio(squares, mass))
    return drawn


def table_draws(confusion: Confusion, peers: Peers, shares_are_known: bool) -> tuple[Counts, Array]:
    """Each distinct fourfold table, drawn with Jeffreys' prior; and which one each class has."""
    counts, squares = confusion.counts, confusion.square_counts
    unit = squares.total[0] / counts.total[0]
    prior = typical_weight(np.stack(peers.mass.cells), np.stack(peers.squares.cells), unit)
    mass = (np.stack(counts.cells) + _JEFFREYS * prior) / unit
    variance = (np.stack(squares.cells) + _JEFFREYS * prior**2) / unit**2

    key = np.concatenate([mass, variance]).astype(np.float32)
    if len(counts.tp) == 2:
        first = np.array([key[:, 1].tolist() < key[:, 0].tolist()], np.intp)
    else:
        # Among thousands of small classes most tables repeat.
        _, first, table = np.unique(key, axis=1, return_index=True, return_inverse=True)
    drawn = gamma_cells(mass[:, first], variance[:, first], draw_count(4 * len(first), 100))
    tables = Counts(*np.ascontiguousarray(drawn.transpose(1, 2, 0)).swapaxes(1, 2))
    tables = _at_shares(tables, counts[first]) if shares_are_known else tables
    if len(counts.tp) == 2:
        # One table is the other's mirror image. Which is drawn does not depend on the labels.
        return tables[0].with_rest(), np.array([first[0] == 0, first[0] == 1], np.intp)
    return tables, table.ravel()


def matrix_draws(confusion: Confusion, peers: Peers) -> tuple[Counts, Counts]:
    """Draws of a matrix of more than two classes, and the table around which they scatter."""
    counts, squares, classes = confusion.counts, confusion.square_counts, confusion.classes
    errors = np.flatnonzero(confusion.actual != confusion.predicted)
    size = (confusion.mass[errors] / counts.total[0]).astype(np.float32)
    by_size = errors[np.argsort(-size, kind="stable")]
    alone, pooled = by_size[:_CELLS_DRAWN_ALONE], by_size[_CELLS_DRAWN_ALONE:]
    actual, predicted = confusion.actual, confusion.predicted

    # Jeffreys' prior on every cell would swamp the data, so its two rows are shared by all classes.
    present = counts.positives > 0
    own = typical_weight(counts.positives, squares.positives)
    weights = present * np.stack(
        [
            typical_weight(getattr(peers.mass, cell), getattr(peers.squares, cell), own)
            for cell in ("tp", "fn", "fp")
        ]
    )
    shared = 1 / np.count_nonzero(present)
    rows, flagged = (
        np.nan_to_num(ratio(mass**2, square))
        for mass, square in (
            (counts.positives, squares.positives),
            (counts.flagged, squares.flagged),
        )
    )
    rows = np.maximum(np.minimum(rows, flagged), 1)
    # A class of one or two rows cannot show its own noise, so it keeps most of Jeffreys' half row.
    prior = shared + _JEFFREYS / rows
    # Nor can a class whose errors would weigh far more than its right answers.
    prior = np.fmax(prior, _JEFFREYS * (1 - ratio(weights[0], weights)))
    # Drawing on n rows understates a class's variance by (n − 1) / (n + 1).
    widening = rows / np.maximum(rows - 2 + 2 * shared, rows / 3)

    def cells(of_cell: Array, diagonal: Array, imagined: Array) -> Array:
        missed = np.bincount(actual[pooled], of_cell[pooled], classes)
        mistaken = np.bincount(predicted[pooled], of_cell[pooled], classes)
        return np.append(np.stack([diagonal, missed, mistaken]) + imagined, of_cell[alone])

    mass = cells(confusion.mass, counts.tp, prior * weights)
    variance = cells(
        confusion.squares * widening[actual], squares.tp * widening, prior * weights**2 * widening
    )
    balance = mass[2 * classes : 3 * classes].sum() / mass[classes : 2 * classes].sum()

    def as_counts(drawn: Array) -> Counts:
        tp, missed, mistaken, single = np.split(drawn, classes * np.arange(1, 4), axis=-1)
        # Every pooled miss is some other class's false alarm, so their totals move together.
        mistaken = mistaken * (balance * missed.sum(axis=-1) / mistaken.sum(axis=-1))[..., None]
        singles = Counts.of_cells(actual[alone], predicted[alone], single, classes)
        # In this layout a sum over the classes adds whole columns, which is several times faster.
        tp, fp, fn = map(np.asfortranarray, (tp, singles.fp + mistaken, singles.fn + missed))
        total = (tp + fn).sum(axis=-1, keepdims=True)
        return Counts(tp, fp, fn, np.maximum(total - tp - fn - fp, 0))

    return as_counts(gamma_cells(mass, variance, draw_count(len(mass), 24))), as_counts(mass)


def _at_shares(drawn: Counts, known: Counts) -> Counts:
    up, down = known.positives / drawn.positives, known.negatives / drawn.negatives
    return Counts(drawn.tp * up, drawn.fp * down, drawn.fn * up, drawn.tn * down)
