"""The rows behind a result: the errors, and where two models disagree."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from fourfold.errors import InputError
from fourfold.scan.costs import CELLS
from fourfold.scan.dataset import Dataset
from fourfold.scan.sizing import NeedsRows
from fourfold.tables.frames import to_polars
from fourfold.tables.names import free_names
from fourfold.tally.arrays import Array
from fourfold.wording import quoted

if TYPE_CHECKING:
    import polars as pl

    from fourfold.results.evaluation import Evaluation


#: Of rows that were counted and let go, only this many errors are fetched.
MOST_ERRORS = 100_000


def check_held(data: Dataset, what: str = "Listing rows") -> None:
    if data.origin is not None:
        raise NeedsRows(what)


def _answers(ev: Evaluation) -> Array:
    check_held(ev.data)
    _ = ev.matrix  # says why, where there is none
    return ev.card.tallies.predicted(ev.cutoff)


def errors(
    ev: Evaluation, cell: str | None, actual: Any, predicted: Any, *, verbatim: bool = False
) -> pl.DataFrame:
    is_counted = ev.data.origin is not None
    if is_counted:
        from fourfold.scan.scale.worst import worst_rows

        _ = ev.matrix
        wanted = _cell(ev.data, cell, actual, predicted)
        fetched = worst_rows(ev.data, ev.name, ev.cutoff, wanted, MOST_ERRORS)
        ev = type(ev)(fetched, replace(ev.plan, cutoff=ev.cutoff, rule=None), ev.name)
    frame = of_model(ev, _error_rows(ev, cell, actual, predicted), verbatim=verbatim)
    # An engine's rows have no order, and so no numbers.
    return frame.drop("row") if is_counted and ev.data.kept is None else frame


def _error_rows(ev: Evaluation, cell: str | None, actual: Any, predicted: Any) -> Array:
    """Most confident first. With both classes named, the rows of that cell even if it is right."""
    truth, called, wanted = ev.data.truth, _answers(ev), _cell(ev.data, cell, actual, predicted)
    chosen = called != truth.codes if None in wanted else np.ones(len(truth), bool)
    for codes, code in zip((truth.codes, called), wanted, strict=True):
        if code is not None:
            chosen &= codes == code
    rows = np.flatnonzero(chosen)
    sureness = _sureness(ev, rows, called[rows])
    return rows if sureness is None else rows[np.argsort(-sureness, kind="stable")]


def _cell(data: Dataset, cell: str | None, actual: Any, predicted: Any) -> list[int | None]:
    """The actual and the predicted class to list; None for any."""
    truth, classes = data.truth, data.classes
    wanted = [None if c is None else classes.find(c, "the filter") for c in (actual, predicted)]
    if cell is not None and (actual is not None or predicted is not None):
        raise InputError("Filter by either the cell, or the actual and predicted classes.")
    if cell is not None:
        if str(cell).lower() not in CELLS or truth.positive is None or truth.classes != 2:
            raise InputError(
                f"The cell {quoted(cell)} is unknown here. With two classes and a positive one, it "
                "is fp, fn, tp or tn; otherwise name the actual and the predicted class."
            )
        wanted = [truth.positive if is_so else 1 - truth.positive for is_so in CELLS[cell.lower()]]
    return wanted


def _scores(ev: Evaluation, rows: Array) -> Array | None:
    """The positive class's score, or with several, that of the class given."""
    prediction = ev.card.tallies.prediction
    if prediction.scores is None:
        return None if prediction.confidence is None else prediction.confidence[rows]
    if prediction.has_one_score:
        return np.asarray(prediction.scores[rows])
    own: Array = prediction.scores[_answers(ev)[rows], rows]
    return prediction.probability(own) if prediction.has_probabilities else own


def _sureness(ev: Evaluation, rows: Array, called: Array) -> Array | None:
    scores, prediction = _scores(ev, rows), ev.card.tallies.prediction
    if scores is None or not prediction.has_one_score or not len(rows):
        return scores
    border = 0.5 if prediction.scale == "probability" else ev.cutoff
    border = float(np.median(scores)) if border is None else border
    beyond = np.nan_to_num(scores.astype(np.float64)) - border
    return np.where(called == ev.data.truth.positive, beyond, -beyond)


def of_model(ev: Evaluation, rows: Array, *, verbatim: bool = False) -> pl.DataFrame:
    return _with_table(ev.data, _answered(ev, rows), verbatim)


def answer_table(ev: Evaluation) -> pl.DataFrame:
    """Every row without the table's own columns, which can be wide and slow to read."""
    return _answered(ev, np.arange(len(ev.data.truth)))


def disagreements(a: Evaluation, b: Evaluation) -> pl.DataFrame:
    rows = np.flatnonzero(_answers(a) != _answers(b))
    own = {f"{ev.name}_predicted": _labels(a.data, _answers(ev)[rows]) for ev in (a, b)}
    return _with_table(a.data, _numbered(a.data, rows, own), verbatim=False)


def _answered(ev: Evaluation, rows: Array) -> pl.DataFrame:
    check_held(ev.data)
    own: dict[str, Any] = {}
    if ev.card.has_matrix:
        own["predicted"] = _labels(ev.data, _answers(ev)[rows])
    if (scores := _scores(ev, rows)) is not None:
        own["score"] = scores
    return _numbered(ev.data, rows, own)


def _labels(data: Dataset, codes: Array) -> pl.Series:
    import polars as pl

    return pl.Series(data.classes.names, dtype=pl.String).gather(codes)


def _numbered(data: Dataset, rows: Array, own: Mapping[str, Any]) -> pl.DataFrame:
    """Row numbers count the table's data rows from 1."""
    import polars as pl

    places = rows if data.kept is None else data.kept[rows]
    return pl.DataFrame({"row": places + 1, "actual": _labels(data, data.truth.codes[rows]), **own})


def _with_table(data: Dataset, ours: pl.DataFrame, verbatim: bool) -> pl.DataFrame:
    """The table's own columns follow ours."""
    if data.table is None:
        return ours
    places, index = ours["row"].to_numpy() - 1, data.table.index
    theirs = data.table.rows_at(places)
    if index is not None and not (
        index.dtype.kind == "i" and (index == np.arange(len(index))).all()
    ):
        # So that `.loc` finds the rows again in a frame that was split or shuffled.
        levels = [index[places].get_level_values(level) for level in range(index.nlevels)]
        names = free_names([str(level.name or "index") for level in levels], theirs.columns)
        theirs = theirs.hstack(
            [to_polars(n, v.to_series()) for n, v in zip(names, levels, strict=True)]
        )
    if data.table.paths and not verbatim:
        theirs = data.table.typed(theirs)
    columns = []
    for name, column in theirs.to_dict().items():
        if column.name in ours and _says_the_same(column, ours[column.name]):
            continue
        while column.name in ours or (column.name != name and column.name in theirs):
            column = column.alias(f"{column.name}_input")
        columns.append(column)
    return ours.hstack(columns)


def _says_the_same(theirs: pl.Series, ours: pl.Series) -> bool:
    return not theirs.dtype.is_nested() and theirs.cast(ours.dtype, strict=False).equals(ours)
