"""With --with-rows: the rows that the page shows when a cell or a segment is clicked."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from fourfold.report.page.writing import compact_json
from fourfold.results import row_tables
from fourfold.results.evaluation import Evaluation
from fourfold.results.publishing.models import Shown
from fourfold.results.publishing.plain import Plain, in_full
from fourfold.scan.dataset import Dataset
from fourfold.tables.writing import flat

_MOST_IN_CELL = 50
_MOST_COLUMNS = 60
_ROOM = 2_000_000


def attach_rows(models: Sequence[Shown], classes: Sequence[str]) -> Plain:
    """Gives each view its `picks`, and returns the table's values for all rows picked."""
    views = [pair for m in models for pair in zip(m.entry["views"], m.evaluations, strict=True)]
    candidates = [_candidates(ev, classes) for _, ev in views]
    numbers = pl.concat([frame["row"] for frame in candidates]).unique().sort()
    columns, every = _values(models[0].ev.data, numbers)

    most = _MOST_IN_CELL
    while True:
        picks = [_picks(frame.filter(pl.col("depth") < most)) for frame in candidates]
        values = {pick[0]: every[pick[0]][:_MOST_COLUMNS] for own in picks for pick in own}
        if most == 1 or len(compact_json([picks, values])) <= _ROOM:
            break
        most //= 2
    for (view, _), own in zip(views, picks, strict=True):
        view["picks"] = own
    return {
        "columns": columns[:_MOST_COLUMNS],
        "columnsLeftOut": len(columns[_MOST_COLUMNS:]),
        "values": values,
        "most": most,
    }


def _candidates(ev: Evaluation, classes: Sequence[str]) -> pl.DataFrame:
    """Each cell's most confident rows, with their `depth` in it.

    Under any cutoff those are a class's highest and lowest scores, so both ends are kept.
    """
    rows = row_tables.answer_table(ev)
    rows = rows.with_columns(pl.lit(None).alias(c) for c in ("predicted", "score") if c not in rows)
    place = pl.int_range(pl.len())
    depths = [place.over("actual", "predicted")] if ev.card.has_matrix else []
    if ev.card.tallies.prediction.has_one_score:
        is_flagged = pl.col("predicted").cast(pl.String).eq_missing(ev.positive)
        rows = rows.sort(pl.when(is_flagged).then(-pl.col("score")).otherwise("score"), "row")
        depths += [
            (pl.col("score").rank("ordinal", descending=way) - 1).over("actual")
            for way in (True, False)
        ]
    elif rows["score"].dtype.is_numeric():
        rows = rows.sort("score", descending=True, maintain_order=True)
    codes = pl.col("actual", "predicted").cast(pl.String)
    return (
        rows.with_columns(depth=pl.min_horizontal(depths))
        .filter(
            pl.col("depth") < _MOST_IN_CELL,
            pl.all_horizontal(codes.is_in(classes) | codes.is_null()),
        )
        .with_columns(codes.replace_strict(list(classes), list(range(len(classes))), default=None))
    )


def _picks(frame: pl.DataFrame) -> list[list[Any]]:
    # Through text, so that a float32 0.3 stays 0.3.
    parts = frame.select("row", "actual", "predicted", pl.col("score").cast(pl.String))
    return [[*own, score and in_full(float(score))] for *own, score in parts.iter_rows()]


def _values(data: Dataset, numbers: pl.Series) -> tuple[list[str], dict[int, tuple[Any, ...]]]:
    if data.table is None:
        return [], dict.fromkeys(numbers.to_list(), ())
    frame = flat(data.table.rows_at(numbers.to_numpy() - 1)).cast(pl.String, strict=False)
    return frame.columns, dict(zip(numbers.to_list(), frame.iter_rows(), strict=True))
