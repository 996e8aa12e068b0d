"""Find a model's features in the user's data: by name, or else by position."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fourfold.errors import InputError
from fourfold.finding import Finding
from fourfold.tables import ReadOptions, Table, open_table
from fourfold.tables.names import folded
from fourfold.wording import counted, listed, quoted, suggestion


def as_table(data: Any, options: ReadOptions) -> Table:
    """Also for a bare matrix, whose columns become x0, x1 and so on."""
    if is_matrix(data):
        matrix = data.toarray() if hasattr(data, "toarray") else np.asarray(data)
        if matrix.ndim != 2:
            raise InputError("The data must have two dimensions: one row of features per case.")
        data = {f"x{place}": column for place, column in enumerate(matrix.T)}
    return open_table(data, options)


def is_matrix(data: Any) -> bool:
    if isinstance(data, list | tuple):
        return bool(data) and isinstance(data[0], list | tuple | np.ndarray)
    return isinstance(data, np.ndarray) or hasattr(data, "toarray")


def by_name(wanted: Sequence[str], table: Table) -> list[str]:
    """The table's column for each of a model's features."""
    # LightGBM and ONNX turn the spaces in a name into underscores.
    loose = {folded(column.replace("_", " ")): column for column in table.columns}
    exact, present = set(table.columns), {folded(column) for column in table.columns}
    spelt = [
        name
        if name in exact or folded(name) in present
        else loose.get(folded(name.replace("_", " ")))
        for name in wanted
    ]
    if lacking := [name for name, found in zip(wanted, spelt, strict=True) if found is None]:
        spare = [column for column in table.columns if column not in spelt]
        raise InputError(
            f"The model needs the column{'s' * (len(lacking) > 1)} "
            f"{listed([quoted(name) for name in lacking], 20)}, which {table.name} lacks."
            f"{suggestion(lacking[0], spare)} Add or rename {'them' if lacking[1:] else 'it'}."
        )
    return [table.find(name) for name in spelt if name is not None]


def by_position(
    width: int | None, table: Table, truth: str | None, notes: list[Finding]
) -> list[str]:
    """For a model that knows no names: every column but the truth, if the number is right."""
    columns = [column for column in table.columns if column != truth]
    shown = listed([quoted(column) for column in columns])
    if width is not None and width != len(columns):
        raise InputError(
            f"The model takes {counted(width, 'feature')} and knows no names for them, while "
            f"{table.name} has {len(columns):,}{' besides the truth' if truth else ''}: {shown}. "
            "Keep just its features, in the order of fitting, or fit it on a dataframe."
        )
    if columns != [f"x{place}" for place in range(len(columns))]:
        message = f"The model knows no feature names, so it got these in this order: {shown}."
        notes.append(Finding("features-by-position", "note", message))
    return columns
