"""The sheets of --export."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl

from fourfold.report.targets import check_workbook
from fourfold.report.workbook import AS_IS, COUNT, P_VALUE, SHARE, Region, Sheet, write_workbook
from fourfold.results import segments
from fourfold.results.comparison import Comparison
from fourfold.results.evaluation import Evaluation
from fourfold.results.main_figures import plain_ask
from fourfold.results.publishing.classes import largest_classes, scored_classes
from fourfold.results.publishing.opening import opening
from fourfold.results.publishing.sources import input_files
from fourfold.results.publishing.terms import terms
from fourfold.results.result import Result
from fourfold.results.row_tables import answer_table
from fourfold.results.stacking import stacked
from fourfold.stats.metrics import METRICS
from fourfold.tables.sheets import MOST_ROWS
from fourfold.wording import exact

_MOST_IN_GRID = 200
_MOST_CLASS_COLUMNS = 1000
_MOST_GAINS = 50
_SHARES = ("share", "response_rate", "cumulative_response_rate", "captured", "share_of_errors")
_FORMATS = dict.fromkeys(_SHARES, SHARE) | {"cutoff": AS_IS, "lowest_score": AS_IS}
_FORMATS |= dict.fromkeys(("flagged", "found", "missed"), COUNT)
_FORMATS |= {"p": P_VALUE, "p_adjusted": P_VALUE}


def save_workbook(result: Result, path: str | Path) -> Path:
    inputs = input_files(result.data)
    check_workbook(path, inputs)
    models = result.in_order
    with_matrix = [ev for ev in models if ev.card.has_matrix]
    with_parts = [ev for ev in models if ev.parts]
    leaderboard = pairs = pl.DataFrame()
    if isinstance(result, Comparison):
        leaderboard, pairs = _leaderboard(result), result.pairs()
    importance = pl.DataFrame(result.importance, ["column", "loss", "se"], orient="row")
    sheets = [
        Sheet("Summary", [_summary(result)], (24, 110)),
        Sheet("Leaderboard", _regions(leaderboard)),
        Sheet("Metrics", _by_model(models, _metrics), (20, 30, 12, 12, 12, 12, 12, 48, 40)),
        Sheet("Matrices", [_matrix(ev) for ev in with_matrix], (24, *[15] * (_MOST_IN_GRID + 1))),
        Sheet("Classes", _by_model(with_matrix, Evaluation.per_class), (20, 24)),
        Sheet("Gains", _by_model(models, _gains, _only_largest(result, _MOST_GAINS)), (20, 20)),
        Sheet("Pairs", _regions(pairs), (20, 20, 20, *[13] * 7, 40)),
        Sheet("Segments", _by_model(with_parts, segments.frame), (20, 40)),
        Sheet("Columns", _regions(importance)),
        Sheet("Alteryx", [_alteryx(result)]),
        Sheet("Predictions", _predictions(result), (10, 24)),
    ]
    columns = [name for sheet in sheets for region in sheet.regions for name in region.header]
    metrics = [ask.metric.name for ev in models for ask in ev.card.asks()]
    sheets.append(Sheet("Terms", [Region(["name", "meaning"], terms(columns, metrics))], (28, 110)))
    return write_workbook(path, sheets, inputs)


def _regions(frame: pl.DataFrame, title: str = "") -> list[Region]:
    room = MOST_ROWS - 1  # for a title
    if len(frame) > room:
        title = f"The first {room:,} of {len(frame):,} rows: a sheet holds no more."
    rows = frame.head(room).iter_rows()
    return [Region(frame.columns, rows, title, _FORMATS, has_filter=True)] if len(frame) else []


def _by_model(
    models: list[Evaluation], table: Callable[[Evaluation], pl.DataFrame], title: str = ""
) -> list[Region]:
    return _regions(stacked("model", {ev.name: table(ev) for ev in models}), title)


def _only_largest(result: Result, most: int) -> str:
    classes = len(result.classes)
    return f"The {most:,} largest of {classes:,} classes." if classes > most else ""


def _summary(result: Result) -> Region:
    top = opening(result)
    rows = [("Answer", " ".join(top["sentences"])), *top["facts"]]
    rows += [(notice["tag"], notice["text"]) for notice in top["notices"]]
    if any(ev.cross_fitted for ev in result.evaluations):
        caution = (
            "These rows chose the cutoff, which flatters it. The columns that begin with "
            "'expected', and the leaderboard, give what to expect on new rows."
        )
        rows.append(("Note", caution))
    rows.append(("Note", "An empty cell is a figure that is undefined or does not apply."))
    rows.append(("Note", "The sheet Terms says what each column and metric means."))
    return Region([" ".join(top["about"][:1]) or "fourfold", top["heading"]], rows)


def _leaderboard(cmp: Comparison) -> pl.DataFrame:
    """With the counts behind its figures, after the cutoff that gives them."""
    table, positive = cmp.leaderboard(), cmp.data.truth.positive
    if positive is None or not any(ev.card.has_matrix for ev in cmp.evaluations):
        return table

    def counts(ev: Evaluation) -> dict[str, float | None]:
        if not ev.card.has_matrix:
            return dict.fromkeys(("flagged", "found", "missed"))
        c = ev.expected.card.counts.confusion.counts[positive]
        return {"flagged": float(c.flagged), "found": float(c.tp), "missed": float(c.fn)}

    added = pl.DataFrame([counts(ev) for ev in cmp.in_order])
    return table.select("model", "standing", "cutoff", *added, *table.columns[3:])


def _metrics(ev: Evaluation) -> pl.DataFrame:
    if ev.cross_fitted is None:
        return ev.metrics()
    expected = ev.cross_fitted.frame().select(
        expected="value", expected_low="low", expected_high="high"
    )
    return ev.metrics().hstack(expected)


def _matrix(ev: Evaluation) -> Region:
    title = ev.name if ev.cutoff is None else f"{ev.name}: flagged above {exact(ev.cutoff)}"
    if len(ev.classes) > _MOST_IN_GRID:
        room = MOST_ROWS // len(ev.data.models) - 3
        cells = ev.matrix.cells().sort("count", descending=True, maintain_order=True)
        title += f" (the {room:,} largest cells)" if len(cells) > room else ""
        return Region(cells.columns, cells.head(room).iter_rows(), title, has_filter=True)
    layout, counts = ev.matrix.layout, ev.matrix.view().values()
    rows = [[name, *row, sum(row)] for name, row in zip(ev.classes, counts.tolist(), strict=True)]
    rows.append(["Total", *counts.sum(axis=0).tolist(), counts.sum().item()])
    header = [f"{layout.rows} \\ {layout.columns}", *ev.classes, "Total"]
    return Region(header, rows, title, is_matrix=True)


def _gains(ev: Evaluation) -> pl.DataFrame:
    labels = [ev.classes[code] for code in scored_classes(ev, _MOST_GAINS)]
    return stacked("class", {name: ev.gains(label=name) for name in labels})


def _alteryx(result: Result) -> Region:
    """As its Model Comparison tool has it, where a class's accuracy is that class's recall."""
    codes, names = largest_classes(result.data, _MOST_CLASS_COLUMNS), result.classes

    def row(ev: Evaluation) -> list[Any]:
        card = ev.card
        accuracy, f1, auc = (
            None if card.lacks(METRICS[name]) else card.value(plain_ask(name, card))
            for name in ("accuracy", "f1", "roc_auc")
        )
        recalls = [None] * len(codes)
        if card.has_matrix:
            recalls = card.counts.class_values(METRICS["recall"])[codes].tolist()
        return [ev.name, accuracy, *recalls, f1, auc]

    header = ["Model", "Accuracy", *(f"Accuracy_{names[code]}" for code in codes), "F1", "AUC"]
    rows = [row(ev) for ev in result.evaluations]
    return Region(header, rows, _only_largest(result, _MOST_CLASS_COLUMNS), has_filter=True)


def _predictions(result: Result) -> list[Region]:
    """Only of fitted models: anyone else has the predictions already."""
    if not result.data.is_fitted or result.data.origin is not None:
        return []
    tables = {ev.name: answer_table(ev) for ev in result.evaluations}
    answers = [
        table[column].alias(f"{name}_{column}")
        for name, table in tables.items()
        for column in ("predicted", "score")
        if column in table
    ]
    return _regions(next(iter(tables.values())).select("row", "actual").hstack(answers))
