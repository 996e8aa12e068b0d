"""Which passes to make over the rows, and in what order."""

from dataclasses import replace

import numpy as np
import polars as pl

from fourfold.errors import InputError
from fourfold.finding import Finding
from fourfold.scan.costs import Costs
from fourfold.scan.dataset import Dataset
from fourfold.scan.request import Request
from fourfold.scan.scale.batches import Batches
from fourfold.scan.scale.contests import Contest
from fourfold.scan.scale.entries import counted_dataset
from fourfold.scan.scale.gridded import GridTallies
from fourfold.scan.scale.origin import Origin, check_same_rows
from fourfold.scan.scale.outline import Outline
from fourfold.scan.scale.planning import contests_for
from fourfold.scan.scale.reading import Reading
from fourfold.scan.scale.roles import Part, roles_of
from fourfold.scan.scale.sampling import draw
from fourfold.scan.scale.source import Source
from fourfold.scan.sizing import Needs, NeedsRows
from fourfold.wording import rounded_up

#: The error that a grid may leave in an AUC.
TARGET = 1e-5

_MOST_ZOOMS = 4


def scan_in_passes(request: Request, needs: Needs) -> Dataset:
    assert request.table is not None
    check_countable(request, request.models[0].score_type)
    source = request.table if isinstance(request.table, Source) else Batches(request.table)
    reading, distinct = first_guess(source, request, needs)

    # Cells can share the first pass unless they depend on totals that only it can give.
    is_plain = not (request.by or request.prevalence is not None or reading.has_class_scores)
    contests = contests_for(reading, None, distinct) if is_plain else []
    kinds, tables = source.count(reading, contests, kinds=True)
    assert kinds is not None
    outline = Outline.of(reading.stamped(kinds), reading, request)
    is_right = outline.reading.bears_out(reading, outline.kinds)
    reading = outline.reading

    if not (is_plain and is_right):
        contests = contests_for(reading, outline, distinct)
        kinds, tables = _count(source, reading, contests, kinds=not is_right)
        outline = outline if kinds is None else Outline.of(kinds, reading, request)
    if tables is None:
        contests = contests_for(reading, outline, None)
        tables = _count(source, reading, contests, kinds=False)[1]
    assert tables is not None
    sample = draw(source, outline) if reading.needs_joint_rows else None
    counted = {c.subject: (c, table) for c, table in zip(contests, tables, strict=True)}
    return with_doubts(_refined(outline, sample, Origin(source, reading, counted)))


def check_countable(request: Request, score_type: str | None) -> None:
    if (costs := Costs.of(request)) and costs.by_row:
        raise NeedsRows("A cost that differs by row")
    if score_type == "confidence":
        raise NeedsRows("--score-type confidence")


def first_guess(source: Source, request: Request, needs: Needs) -> tuple[Reading, dict[Part, int]]:
    """How the first rows read, and the number of distinct scores among them."""
    reading = Reading.blind(
        roles_of(request, source.shape, source.labels_in), needs, request.positive
    )
    kinds, distinct = source.glance(reading)
    try:
        return Outline.of(kinds, reading, request).reading, distinct
    except NeedsRows:
        raise
    except InputError:
        return reading, distinct  # all rows together may well make sense; if not, they will say so


def _count(
    source: Source, reading: Reading, contests: list[Contest], *, kinds: bool
) -> tuple[pl.DataFrame | None, list[pl.DataFrame] | None]:
    return source.count(reading, contests, kinds=kinds) if contests or kinds else (None, [])


def _refined(outline: Outline, sample: pl.DataFrame | None, origin: Origin) -> Dataset:
    """Count again on a finer grid while a model's scores crowd too few cells, and that helps."""
    assert origin.source is not None
    lines = int(outline.kinds["lines"].to_numpy()[np.unique(outline.kind)].sum())
    source, before = origin.source, dict[int, float]()
    while True:
        for _, table in origin.counted.values():
            check_same_rows(table, lines)
        data, finer = counted_dataset(outline, sample, origin), []
        for model, tallies in enumerate(data.models.values()):
            bound = tallies.error_bounds.get("roc_auc", 0)
            if isinstance(tallies, GridTallies) and TARGET < bound < 0.8 * before.get(model, 1):
                finer += _zoomed(origin, model, tallies)
            before[model] = bound
        if not finer:
            return data
        tables = source.count(origin.reading, finer, kinds=False).cells or []
        again = {c.subject: (c, table) for c, table in zip(finer, tables, strict=True)}
        origin = replace(origin, counted={**origin.counted, **again})


def _zoomed(origin: Origin, model: int, tallies: GridTallies) -> list[Contest]:
    own = [
        contest
        for subject, (contest, _) in origin.counted.items()
        if subject.model == model and subject.score >= 0 and subject.by is None
    ]
    grid = own[0].grid
    if grid is None or len(grid.ramps) == _MOST_ZOOMS:
        return []
    # One grid for all of a model's columns, so that their cells can be pooled.
    grid = grid.zoomed([cells for cells, _ in tallies.rankings()])
    return [replace(contest, grid=grid) for contest in own]


def with_doubts(data: Dataset) -> Dataset:
    bounds = {name: each.error_bounds.get("roc_auc", 0) for name, each in data.models.items()}
    findings = [
        Finding(
            "coarse-grid",
            "warning" if bound > 100 * TARGET else "note",
            "Its scores crowd too few cells of the grid: "
            f"ROC AUC may be off by up to {rounded_up(bound)}.",
            name,
        )
        for name, bound in bounds.items()
        if bound > TARGET
    ]
    return replace(data, findings=(*data.findings, *findings))
