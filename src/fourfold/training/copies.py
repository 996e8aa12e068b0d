"""Tell copied rows, which must not straddle a split, from rows that repeat by nature."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from fourfold.models.features import Feature
from fourfold.tally.arrays import Array

#: A number with no more values than this is as coarse as a category.
_FEW_VALUES = 12
_FEW_PATTERNS = 32
#: Look-alikes that differ in class this often, against random pairs, are different cases.
_DIFFERENT_CASES = 0.25


@dataclass(frozen=True)
class Repeats:
    #: Equal for rows with the same features; None where rows are to be split one by one.
    pattern: Array | None = None
    #: How many rows are taken for copies of another. Mere look-alikes count as none.
    copies: int = 0


def repeats_in(
    matrix: Array, features: Sequence[Feature], codes: Array, identities: pl.DataFrame
) -> Repeats:
    """`identities` are the columns, if any, that were left out because they name a row."""
    found = _by_features(matrix, features, codes)
    if found.copies or not identities.width:
        return found
    # Rows that agree in an ID as well are copies, however coarse the features are.
    exact = _numbered(np.column_stack([matrix, codes]), identities)
    copies = len(exact) - int(exact.max()) - 1
    return Repeats(exact, copies) if copies else found


def _by_features(matrix: Array, features: Sequence[Feature], codes: Array) -> Repeats:
    rows, pattern = len(matrix), _numbered(matrix)
    patterns = int(pattern.max()) + 1
    if patterns == rows:
        return Repeats()
    differ = _disagreement(pattern, codes) >= _DIFFERENT_CASES * _chance_disagreement(codes)

    # Shuffling each column by itself shows how many repeats come of having few values.
    by_chance = int(_numbered(np.random.default_rng(0).permuted(matrix, axis=0)).max()) + 1
    is_expected = rows - by_chance >= (rows - patterns) / 2 and by_chance <= 1.3 * patterns
    is_categorical = all(f.kind != "date" for f in features) and all(
        f.kind == "category" or len(np.unique(values)) <= _FEW_VALUES
        for f, values in zip(features, matrix.T, strict=False)
    )
    if is_categorical and (is_expected or differ or patterns <= _FEW_PATTERNS):
        return Repeats()
    if is_expected and differ:
        return Repeats()
    distinct = len(np.unique(pattern * (int(codes.max()) + 1) + codes))
    return Repeats(pattern, 0 if differ else rows - distinct)


def _numbered(matrix: Array, others: pl.DataFrame | None = None) -> Array:
    """Equal for equal rows; by first appearance, as a hash may differ between Polars versions."""
    hashes = pl.DataFrame(matrix + 0.0, orient="row", nan_to_null=True).hash_rows().to_numpy()
    if others is not None:
        hashes = hashes ^ others.hash_rows(seed=1).to_numpy()
    _, first, inverse = np.unique(hashes, return_index=True, return_inverse=True)
    numbers: Array = first.argsort().argsort()[inverse]
    return numbers


def _disagreement(pattern: Array, codes: Array) -> float:
    """The chance that a repeated row differs in class from one of its look-alikes.

    Only the smaller sets count: in a copied table, the larger ones are where originals coincide.
    """
    _, cell, counts = np.unique(
        pattern * (int(codes.max()) + 1) + codes, return_inverse=True, return_counts=True
    )
    sizes = np.bincount(pattern)
    alike, same = sizes[pattern], counts[cell]
    repeated = (alike > 1) & (alike <= np.median(sizes[sizes > 1]))
    return float(((alike - same)[repeated] / (alike[repeated] - 1)).mean())


def _chance_disagreement(codes: Array) -> float:
    return float(1 - np.square(np.bincount(codes) / len(codes)).sum())
