"""Any in-memory column or matrix as a NumPy array of numbers."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from fourfold.errors import InputError
from fourfold.tables.spelling import NO_VALUE, NumberReader, numeric_codes
from fourfold.wording import quoted

if TYPE_CHECKING:
    import polars as pl
    from numpy.typing import NDArray


def to_numbers(column: Any, name: str, missing: Sequence[str] = ()) -> NDArray[Any]:
    """One or two dimensions of numbers, NaN where missing, without a copy where possible."""
    import numpy as np

    plain = type(column) is np.ndarray and column.dtype.char in "fd" and column.dtype.isnative
    if plain and not missing and 0 < column.ndim < 3:
        return column  # type: ignore[no-any-return]
    return convert(column, name, NumberReader(missing))


def listed_floats(cells: object) -> NDArray[Any] | None:
    """A list or tuple of numbers that starts with a float, read twice as fast as NumPy can."""
    import numpy as np

    from fourfold.tally.arrays import blocks

    if not (isinstance(cells, list | tuple) and cells and type(cells[0]) is float):
        return None
    floats = np.empty(len(cells))
    for block in blocks(len(cells), 1 << 14):
        part = cells[block]
        try:
            floats[block] = np.frombuffer(struct.Struct(f"{len(part)}d").pack(*part))
        except struct.error:
            return None
    return floats


def library_of(value: object) -> str:
    """'pandas', 'polars', 'pyarrow' and so on, also for a subclass, without importing any."""
    known = ("pandas", "polars", "pyarrow", "narwhals")
    roots = (kind.__module__.partition(".")[0] for kind in type(value).__mro__)
    return next((root for root in roots if root in known), "")


def convert(column: Any, name: str, reader: NumberReader, first_row: int = 1) -> NDArray[Any]:
    import numpy as np

    library = library_of(column)
    if library == "narwhals":
        return convert(column.to_native(), name, reader, first_row)
    if library in ("polars", "pyarrow"):
        return _from_columnar(column, name, reader, first_row)
    array = _from_pandas(column) if library == "pandas" else _as_array(column, name)
    if not 0 < array.ndim < 3:
        found = f"has {array.ndim} dimensions" if array.ndim else "is no list or array"
        raise InputError(f"{quoted(name)} {found}. Pass one number, or one list of them, per row.")
    if array.dtype.kind in "OUST":
        return _from_objects(array, name, reader, first_row)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{quoted(name)} holds values of type {array.dtype}, not real numbers.")
    if array.dtype.kind == "b":
        return array.view(np.int8)
    if array.dtype.char == "g":
        array = array.astype(np.float64)
    elif not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder("="))
    if codes := numeric_codes(reader.missing):
        return np.where(np.isin(array, codes), np.nan, array)
    return array


def _as_array(column: Any, name: str) -> NDArray[Any]:
    import numpy as np

    if hasattr(column, "detach"):
        column = column.detach()
        if "bfloat16" in str(column.dtype):  # NumPy has no such type; float32 holds it exactly.
            column = column.float()
    if hasattr(column, "mask") and isinstance(column, np.ma.MaskedArray) and column.mask.any():
        if column.dtype.kind in "biuf":
            return np.where(column.mask, np.nan, column.data)
        return np.where(column.mask, np.array(None), column.data.astype(object))
    if hasattr(column, "__next__"):
        column = list(column)
    if (floats := listed_floats(column)) is not None:
        return floats
    try:
        return np.asarray(column)
    except ValueError:
        raise InputError(f"The rows of {quoted(name)} differ in length.") from None
    except (TypeError, RuntimeError) as error:
        raise InputError(f"{quoted(name)} cannot be read as an array: {error}") from None


def _from_pandas(column: Any) -> NDArray[Any]:
    import numpy as np

    if column.ndim == 2:
        if all(isinstance(kind, np.dtype) for kind in column.dtypes) or not column.shape[1]:
            return np.asarray(column)
        return np.column_stack([_from_pandas(part) for _, part in column.items()])
    if isinstance(column.dtype, np.dtype):
        return np.asarray(column)
    stored = getattr(column.dtype, "numpy_dtype", None)
    if stored is None or stored.kind not in "biuf":
        return np.asarray(column.astype(object))
    if not column.isna().any():
        return np.asarray(column.to_numpy(dtype=stored))
    return np.asarray(column.to_numpy(stored if stored.kind == "f" else float, na_value=np.nan))


def _from_columnar(column: Any, name: str, reader: NumberReader, first_row: int) -> NDArray[Any]:
    import numpy as np
    import polars as pl

    if library_of(column) == "pyarrow":
        column = pl.DataFrame(column) if hasattr(column, "schema") else pl.Series(column)
    if isinstance(column, pl.LazyFrame):
        column = column.collect()
    if isinstance(column, pl.DataFrame):
        return np.column_stack([reader.read(part, first_row).to_numpy() for part in column])
    if not isinstance(column, pl.Series):
        raise InputError(f"{quoted(name)} is a Polars {type(column).__name__}. Pass a Series.")
    if column.dtype == pl.List:
        widths = column.list.len().drop_nulls().unique()
        if len(widths) != 1:
            raise InputError(f"The rows of {quoted(name)} differ in length.")
        column = column.list.to_array(widths[0])
    if column.dtype == pl.Array:
        return convert(column.to_numpy(), name, reader, first_row)
    return reader.read(column.alias(name), first_row).to_numpy()


def _from_objects(
    array: NDArray[Any], name: str, reader: NumberReader, first_row: int
) -> NDArray[Any]:
    import numpy as np

    if array.ndim == 2:
        parts = [_from_objects(part, name, reader, first_row) for part in array.T]
        return np.column_stack(parts) if parts else np.empty(array.shape)
    cells = array.tolist()
    kinds = set(map(type, cells))
    if kinds <= {float, int, bool, type(None)}:
        fits_int64 = kinds == {int} and max(map(abs, cells)) < 2**63
        return convert(np.array(cells, np.int64 if fits_int64 else float), name, reader)
    if kinds <= {list, tuple, np.ndarray}:
        return convert(cells, name, reader, first_row)
    cells = [int(cell) if isinstance(cell, bool | np.bool) else cell for cell in cells]
    return reader.read(as_text(name, cells), first_row).to_numpy()


def as_text(name: str, cells: Iterable[object]) -> pl.Series:
    """Python objects of mixed types as a text column; None, NaN, NaT and pandas' NA are null."""
    import polars as pl

    def spell(cell: object) -> str | None:
        if isinstance(cell, str):
            return cell
        text = cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
        return None if text in NO_VALUE else text

    return pl.Series(name, [spell(cell) for cell in cells], pl.String)
