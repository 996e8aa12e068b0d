"""Code a column of labels, whatever holds it: a list, an array, a tensor or a series."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import compress, count
from typing import TYPE_CHECKING, Any

import numpy as np

from fourfold.errors import InputError
from fourfold.scan.array_codes import from_array
from fourfold.scan.coded import FEW_VALUES, MOST_CLASSES, SAMPLE, Coded, Codes, too_many
from fourfold.tables.arrays import library_of, listed_floats
from fourfold.tables.names import unpatterned
from fourfold.tally.arrays import BLOCK, Array
from fourfold.wording import quoted

if TYPE_CHECKING:
    import polars as pl

_FIXED_WIDTH = "biufUSMm"


def encode(column: Any, name: str) -> Coded:
    """The codes are always a copy, so that later changes to the column cannot reach a result."""
    coded = Coded(name, *_encode(column, name))
    if len(coded.values) > MOST_CLASSES and len(coded.used) > MOST_CLASSES:
        raise too_many(name)
    return coded


def _encode(column: Any, name: str) -> Codes:
    if type(column) is np.ndarray and column.ndim == 1 and column.dtype.kind in _FIXED_WIDTH:
        return from_array(column, name)
    library = library_of(column)
    if library == "narwhals":
        return _encode(column.to_native(), name)
    if library == "pandas" and getattr(column, "ndim", 1) == 1:
        return _from_pandas(column, name)
    if library in ("polars", "pyarrow") and not hasattr(column, "columns"):
        import polars as pl

        return _from_polars(pl.Series(column) if library == "pyarrow" else column, name)
    if isinstance(column, list | tuple) and not (
        column and isinstance(column[0], list | np.ndarray)
    ):
        return _from_objects(column, name)
    if isinstance(column, np.ma.MaskedArray):
        return _encode(column.tolist(), name)
    if hasattr(column, "detach"):
        column = column.detach()

    try:
        cells = np.asarray(column)
    except ValueError:
        raise _not_a_column(name) from None
    if cells.ndim == 2 and cells.shape[1] == 1:
        cells = cells[:, 0]
    if cells.ndim != 1:
        raise _not_a_column(name)
    if cells.dtype.kind in _FIXED_WIDTH:
        return from_array(cells, name)
    return _from_objects(cells.tolist(), name)


def _not_a_column(name: str) -> InputError:
    return InputError(
        f"{quoted(name)} must hold one label for each row. For one-hot rows, pass their argmax; "
        "for probabilities, use score=."
    )


def _from_objects(cells: Sequence[Any], name: str) -> Codes:
    if cells and (numbers := _as_numbers(cells)) is not None:
        return from_array(numbers, name)
    code_of = defaultdict[Any, int](count().__next__)
    try:
        codes = np.fromiter(map(code_of.__getitem__, cells), np.uint32, len(cells))
    except TypeError:
        raise _not_a_column(name) from None
    # No NaN equals another, so each has a code of its own; all of them get the first.
    is_label = [not (isinstance(cell, float | np.floating) and cell != cell) for cell in code_of]
    values = [None, *compress(code_of, is_label)]
    table = (np.cumsum(is_label) * is_label).astype(np.min_scalar_type(len(values)))
    return table.take(codes), values


def _as_numbers(cells: Sequence[Any]) -> Array | None:
    """Where all are of the first one's kind. These readers are quicker than NumPy's."""
    kind = type(cells[0])
    if kind in (int, bool):
        with suppress(TypeError, ValueError):
            small = np.frombuffer(bytearray(cells), np.uint8)
            return small.view(bool) if kind is bool and small.max() < 2 else small
    if kind is int:
        with suppress(TypeError, OverflowError):
            return np.asarray(array("q", cells))
    floats = listed_floats(cells)
    # A NaN in front hides the others' kind, and from 2⁵³ on whole numbers could fall together.
    return floats if floats is not None and np.abs(floats).max() < 2**53 else None


def _from_pandas(column: Any, name: str) -> Codes:
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
        return _encode(column.to_numpy(), name)
    if getattr(dtype, "storage", "") == "pyarrow" and dtype.kind in "OU" and len(column) > BLOCK:
        import polars as pl

        return _from_polars(pl.Series(column.array.__arrow_array__(), dtype=None), name)
    if dtype.name == "category":
        categorical = getattr(column, "array", column)
        codes, values = categorical.codes, categorical.categories
    else:
        try:
            codes, values = column.factorize()
        except TypeError:
            raise _not_a_column(name) from None
    kind = np.min_scalar_type(len(values))
    return np.add(codes, 1, dtype=kind, casting="unsafe"), [None, *values]


def _from_polars(column: pl.Series, name: str) -> Codes:
    import polars as pl

    column = unpatterned(column)
    if column.dtype.is_nested():
        raise _not_a_column(name)
    if isinstance(column.dtype, pl.Categorical | pl.Enum):
        physical = column.to_physical()
        numbered = Coded(name, *_from_polars(physical, name))
        used = [code for code in numbered.used if numbered.values[code] is not None]
        numbers = pl.Series([numbered.values[code] for code in used], dtype=physical.dtype)
        words = dict(zip(used, numbers.cat.to(column.dtype), strict=True))
        return numbered.codes, [words.get(code) for code in range(len(numbered.values))]
    if column.dtype.is_integer() and column.has_nulls():
        codes, values = _encode(column.fill_null(strategy="forward").fill_null(0).to_numpy(), name)
        codes = codes.astype(np.min_scalar_type(len(values)), copy=False)
        codes[column.is_null().to_numpy()] = len(values)
        return codes, [*values, None]
    if column.dtype.is_float() or column.dtype.is_integer():
        return _encode(column.to_numpy(), name)
    if column.dtype == pl.Boolean:
        return column.cast(pl.UInt8).fill_null(2).to_numpy(writable=True), [False, True, None]
    if len(column) < SAMPLE or column.dtype == pl.Object:
        return _from_objects(column.to_list(), name)
    return _from_words(column.cast(pl.String), name)


def _from_words(column: pl.Series, name: str) -> Codes:
    import polars as pl

    words = sorted(set(column[:: len(column) // SAMPLE].to_list()) - {None})
    if len(words) <= FEW_VALUES:
        # Comparing with each of a few words is several times faster than hashing every row.
        codes = np.zeros(len(column), np.uint8)
        for code, word in enumerate(words, 1):
            is_word = (column.eq_missing(word) if column.has_nulls() else column == word).to_numpy()
            codes += is_word.view(np.uint8) * np.uint8(code)
        if np.count_nonzero(codes) == len(column):
            return codes - np.uint8(1), words
        if np.count_nonzero(codes) + column.null_count() == len(column):
            return codes, [None, *words]
    if len(words) > SAMPLE // 2 and column.head(20 * MOST_CLASSES).n_unique() > MOST_CLASSES + 1:
        raise too_many(name)
    # Categories of their own, because the shared ones only ever grow.
    return _from_polars(column.cast(pl.Categorical(pl.Categories.random())), name)
