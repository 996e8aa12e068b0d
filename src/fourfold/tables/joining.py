"""Truth from one file beside predictions from another: `--truth-file F --on ID`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from fourfold.errors import InputError
from fourfold.finding import Finding
from fourfold.tables.frames import PolarsTable
from fourfold.tables.names import folded, unpatterned
from fourfold.tables.table import Table
from fourfold.wording import counted, listed, quoted

if TYPE_CHECKING:
    import polars as pl

_EXAMPLES = 3


@dataclass(frozen=True)
class Joined:
    #: The prediction rows in their order, with the truth column, which is null if unmatched.
    table: Table
    #: The labels of the truth's rows that have no prediction, each with its number of rows.
    unpredicted: list[tuple[Any, int]]
    findings: list[Finding]


def join_truth(predictions: Table, truth: Table, on: str, truth_column: str) -> Joined:
    """A column of `predictions` that has the truth's name gives way to the truth."""
    import polars as pl

    key, truth_key, truth_name = predictions.find(on), truth.find(on), truth.find(truth_column)
    if truth_key == truth_name:
        raise InputError(f"--on and --truth both name {quoted(on)}. Pass the ID column to --on.")
    rows, answers = predictions.verbatim(), truth.verbatim()
    asked, known = _keys(rows[key], predictions), _keys(answers[truth_key], truth)
    lookup = known.to_frame("key").with_row_index("place")
    matches = asked.to_frame("key").join(lookup, on="key", how="left", maintain_order="left")
    places = matches["place"]
    is_unpredicted = ~pl.int_range(len(known), eager=True).is_in(places.implode())
    if places.is_null().all():
        raise InputError(
            f"No value of {quoted(key)} is in both files: {predictions.name} has "
            f"{_some(asked)}, and {truth.name} has {_some(known)}. "
            "Pass --on a column that names the same rows in both."
        )
    replaced = [name for name in rows.columns if folded(name) == folded(truth_name)]
    kept = [column for column in rows if column.name not in replaced]
    frame = pl.DataFrame([*kept, answers[truth_name].gather(places)])
    header = [*(name for name in predictions.header if name not in replaced), truth_name]
    paths = (*predictions.paths, *truth.paths)
    table = PolarsTable(frame, predictions.reader, predictions.name, paths, header=header)
    table.notes = [*predictions.notes, *truth.notes]
    sides = (
        (asked.filter(places.is_null()), predictions, truth),
        (known.filter(is_unpredicted), truth, predictions),
    )
    findings = [_unmatched(keys, on, own, other) for keys, own, other in sides if len(keys)]
    labels = answers[truth_name].alias("label").filter(is_unpredicted)
    return Joined(table, labels.value_counts().rows(), findings)


def _unmatched(keys: pl.Series, on: str, own: Table, other: Table) -> Finding:
    examples = f", such as {_some(keys)}" if keys.count() else ""
    message = f"{counted(len(keys), 'row')} of {own.name} found no {quoted(on)} in {other.name}"
    return Finding("unmatched-keys", "warning", f"{message}{examples}.")


def _keys(column: pl.Series, table: Table) -> pl.Series:
    """As text in which 7, '7' and 7.0 are the same, while '007' is not. Blanks match nothing."""
    import polars as pl

    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        raise InputError(
            f"Column {quoted(column.name)} of {table.name} holds values of type "
            f"{column.dtype.base_type()}. Pass --on a column of numbers or text."
        )
    cells = unpatterned(column)
    cells = cells.fill_nan(None) if cells.dtype.is_float() else cells
    text = cells.cast(pl.String).str.strip_chars().str.replace(r"^(-?[0-9]+)\.0+$", "$1")
    keys = text.replace("", None)
    present = keys.drop_nulls()
    if present.n_unique() < len(present):
        repeated = present.filter(present.is_duplicated()).unique(maintain_order=True)
        raise InputError(
            f"Column {quoted(column.name)} of {table.name} repeats "
            f"{counted(len(repeated), 'key')}, such as {_some(repeated)}. "
            "Keep one row per key, or pass --on a column that tells the rows apart."
        )
    return keys


def _some(keys: pl.Series) -> str:
    return listed([quoted(key) for key in keys.drop_nulls().head(_EXAMPLES)]) or "none"
