"""Any column of labels as small integer codes and the few values that they stand for."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from fourfold.caching import cached_property
from fourfold.errors import InputError, quoted
from fourfold.tables.arrays import library_of
from fourfold.tally.arrays import BLOCK, Array, blocks

if TYPE_CHECKING:
    import polars as pl

MOST_CLASSES = 100_000
_SAMPLE = 2048
_FEW_WORDS = 6
_BYTE = 255


@dataclass(frozen=True)
class Coded:
    """`values[codes[row]]` is the row's label. Some values may be unused."""

    name: str
    codes: Array
    values: list[Any]

    def __getitem__(self, index: Array) -> Coded:
        return Coded(self.name, self.codes[index], self.values)

    @cached_property
    def used(self) -> list[int]:
        if len(self.values) <= 2:
            ones = int(np.count_nonzero(self.codes))
            return [0] * (ones < len(self.codes)) + [1] * (ones > 0)
        seen = np.zeros(len(self.values), bool)
        seen[self.codes[:_SAMPLE]] = True
        for block in blocks(len(self.codes), 4 * BLOCK):
            if seen.all():
                break
            part = self.codes[block]
            if np.count_nonzero(~seen) > _FEW_WORDS:
                seen |= np.bincount(part, minlength=len(seen)) > 0
            else:
                for code in np.flatnonzero(~seen).tolist():
                    seen[code] = (part == code).any()
        used: list[int] = np.flatnonzero(seen).tolist()
        return used

    def recoded(self, table: Array) -> Array:
        """`table[codes]`, by the cheapest means."""
        new = table[self.used].tolist()
        if new == self.used:
            return self.codes.astype(table.dtype, copy=False)
        if max(new) == 1 and new.count(1) == 1:
            flags: Array = self.codes == self.used[new.index(1)]
            return flags.view(np.uint8).astype(table.dtype, copy=False)
        result = np.empty(len(self.codes), table.dtype)
        for block in blocks(len(result)):
            table.take(self.codes[block], out=result[block], mode="clip")
        return result


def encode(column: Any, name: str) -> Coded:
    """The codes are always a copy, so that later changes to the column cannot reach a result."""
    coded = Coded(name, *_encode(column, name))
    if len(coded.values) > MOST_CLASSES and len(coded.used) > MOST_CLASSES:
        raise _too_many(name)
    return coded


def _too_many(name: str) -> InputError:
    return InputError(
        f"{quoted(name)} has over {MOST_CLASSES:,} different values, "
        "which is the limit on classes. "
        "It looks like an ID or a measurement; pass the column that holds each row's class."
    )


def _encode(column: Any, name: str) -> tuple[Array, list[Any]]:
    if type(column) is np.ndarray and column.ndim == 1 and column.dtype.kind in "biuf":
        return _from_small_numbers(column) or _by_lookup(column, name)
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
        array = np.asarray(column)
    except ValueError:
        raise _not_a_column(name) from None
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise _not_a_column(name)
    if array.dtype.kind in "biuf":
        return _encode(array, name)
    if array.dtype.kind in "USMm":
        return _by_lookup(array, name)
    return _from_objects(array.tolist(), name)


def _not_a_column(name: str) -> InputError:
    return InputError(
        f"{quoted(name)} must hold one label for each row. For one-hot rows, pass their argmax; "
        "for probabilities, use score=."
    )


def _from_small_numbers(array: Array) -> tuple[Array, list[Any]] | None:
    """Whole numbers in a narrow range are their own codes."""
    if array.dtype.kind == "b":
        return (array.view(np.uint8) != 0).view(np.uint8), [False, True]
    codes, highest = np.empty(len(array), np.uint8), 0
    for block in blocks(len(array), 8 * BLOCK):
        highest = max(highest, _narrow(array[block], codes[block]))
        if highest > _BYTE:
            break
    else:
        return codes, list(range(highest + 1))
    if array.dtype.kind == "f":
        return None
    lowest, highest = int(array.min()), int(array.max())
    if highest - lowest >= BLOCK:
        return None
    codes = np.empty(len(array), np.min_scalar_type(highest - lowest))
    np.subtract(array, array.dtype.type(lowest), out=codes, casting="unsafe")
    return codes, list(range(lowest, highest + 1))


def _narrow(numbers: Array, codes: Array) -> int:
    """Copy into bytes. Returns the highest number, or one past a byte if any did not fit."""
    if numbers.dtype.kind == "f":
        with np.errstate(invalid="ignore"):
            codes[:] = numbers
        return int(codes.max()) if (codes == numbers).all() else _BYTE + 1
    # One pass checks both ends, since a negative number sets the sign bit; and it fills the cache.
    bits = int(np.bitwise_or.reduce(numbers))
    codes[:] = numbers
    return _BYTE + 1 if bits < 0 else bits if bits < 2 or bits > _BYTE else int(codes.max())


def _by_lookup(array: Array, name: str) -> tuple[Array, list[Any]]:
    """Look rows up among the values of a sample, so that only strays are ever sorted."""
    known = np.unique(array[:: max(1, len(array) // _SAMPLE)])
    codes = known.searchsorted(array)
    found = known.take(codes, mode="clip")
    # Equal bytes are equal values, and far quicker to compare than text is.
    is_all_found = array.flags.c_contiguous and (found.view(np.uint8) == array.view(np.uint8)).all()
    if (
        not is_all_found
        and (stray := (found != array) & ((found == found) | (array == array))).any()
    ):
        known = np.unique(np.concatenate([known, array[stray]]), sorted=True)
        if len(known) > MOST_CLASSES + 1:
            raise _too_many(name)
        codes = known.searchsorted(array)
    return codes.astype(np.min_scalar_type(len(known))), list(known)


def _from_objects(cells: list[Any] | tuple[Any, ...], name: str) -> tuple[Array, list[Any]]:
    if cells and type(cells[0]) is int:
        with suppress(TypeError, ValueError):
            return _encode(np.frombuffer(bytes(cells), np.uint8), name)
    try:
        code_of = dict.fromkeys(cells, 0)
    except TypeError:
        raise _not_a_column(name) from None
    # No NaN equals another, so each is a key of its own; all of them share code 0.
    values = [None]
    for cell in code_of:
        if not (isinstance(cell, float | np.floating) and cell != cell):
            code_of[cell] = len(values)
            values.append(cell)
    kind = np.min_scalar_type(len(values))
    return np.fromiter(map(code_of.__getitem__, cells), kind, len(cells)), values


def _from_pandas(column: Any, name: str) -> tuple[Array, list[Any]]:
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


def _from_polars(column: pl.Series, name: str) -> tuple[Array, list[Any]]:
    import polars as pl

    column = column.alias("labels")  # a name such as '^a$' would be read as a pattern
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
    if len(column) < _SAMPLE or column.dtype == pl.Object:
        return _from_objects(column.to_list(), name)
    return _from_words(column.cast(pl.String), name)


def _from_words(column: pl.Series, name: str) -> tuple[Array, list[Any]]:
    import polars as pl

    words = sorted(set(column[:: len(column) // _SAMPLE].to_list()) - {None})
    if len(words) <= _FEW_WORDS:
        # Comparing with each of a few words is several times faster than hashing every row.
        codes = np.zeros(len(column), np.uint8)
        for code, word in enumerate(words, 1):
            is_word = (column.eq_missing(word) if column.has_nulls() else column == word).to_numpy()
            codes += is_word.view(np.uint8) * np.uint8(code)
        if np.count_nonzero(codes) == len(column):
            return codes - np.uint8(1), words
        if np.count_nonzero(codes) + column.null_count() == len(column):
            return codes, [None, *words]
    if len(words) > _SAMPLE // 2 and column.head(20 * MOST_CLASSES).n_unique() > MOST_CLASSES + 1:
        raise _too_many(name)
    # Categories of their own, because the shared ones only ever grow.
    return _from_polars(column.cast(pl.Categorical(pl.Categories.random())), name)
