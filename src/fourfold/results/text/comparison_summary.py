"""The summary of a comparison: the verdict, the leaderboard, the classes, the matrices."""

from __future__ import annotations

from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from fourfold.report.blocks import WIDTH, Block, Grid, SideBySide, Words
from fourfold.report.headings import headings
from fourfold.results.main_figures import main_asks
from fourfold.results.text import parts
from fourfold.results.text.explaining import worked_out
from fourfold.results.text.leaderboard import goal_cells, how_tested
from fourfold.results.text.matrices import matrix_grid
from fourfold.results.text.names import (
    shown_idle_or,
    shown_or,
    signed,
    title,
)
from fourfold.results.text.segment_parts import segment_blocks
from fourfold.stats.metrics import METRICS
from fourfold.wording import exact, p_value, percent, quoted, shortened

if TYPE_CHECKING:
    from fourfold.results.comparison import Comparison
    from fourfold.results.evaluation import Evaluation

_SIDE_BY_SIDE = 5
_CLASSES_SHOWN = 10


def comparison_summary(
    cmp: Comparison, *, everything: bool, explain: bool, gains: bool
) -> list[Block]:
    page: list[Block] = [Words(cmp.verdict, "strong")]
    page += parts.notices(cmp, cmp.findings, everything=everything)
    page += [parts.what_was_checked(cmp), _leaderboard(cmp)]
    shown_models = cmp.in_order if everything else cmp.in_order[:_SIDE_BY_SIDE]
    for start in range(0, len(shown_models), _SIDE_BY_SIDE):
        page.append(_metrics_grid(cmp, shown_models[start : start + _SIDE_BY_SIDE], everything))

    with_matrix = [ev for ev in shown_models if ev.card.has_matrix]
    if with_matrix and (len(cmp.classes) <= _CLASSES_SHOWN):
        layout = cmp.plan.wishes.layout
        grids = [matrix_grid(ev.matrix, shortened(ev.name, 22), totals=False) for ev in with_matrix]
        page.append(
            SideBySide(f"Matrices: {layout.rows} in rows, {layout.columns} in columns", grids)
        )
    if everything and len(cmp.ranking) > 1:
        page.append(_pairs_grid(cmp))
    page += segment_blocks(cmp.in_order, everything=everything)
    if gains:
        scored = [ev for ev in shown_models if ev.card.tallies.prediction.scores is not None]
        page += [
            parts.gains_grid(ev.figures, f"Gains of {quoted(ev.name)}")
            for ev in scored or shown_models
        ]
    if explain:
        leader = cmp.in_order[0]
        asks = list(dict.fromkeys([cmp.plan.goal, *main_asks(leader.card)]))
        page += [Words(f"For {quoted(leader.name)}:"), *worked_out(leader.figures, asks)]
    return [*page, *parts.gate_lines(cmp)]


def _leaderboard(cmp: Comparison) -> Grid:
    goal, first = cmp.plan.goal, cmp.evaluations[0]
    rows: list[list[str | Words]] = []
    for ev in cmp.in_order:
        value, *others = goal_cells(cmp, ev)
        standing = cmp.standing(ev.name)
        mark = Words(standing, "good" if standing in ("best", "tied") else "plain")
        rows.append([shortened(ev.name, 22), Words(value, "strong"), *others, mark])
    nothing = ("doing nothing", shown_idle_or("-", goal, first.figures), "", "", "", "")
    rows.append([Words(text, "quiet") for text in nothing])

    test = how_tested(cmp)
    caption = f"p is against the leader: {test}." if test else ""
    if any(ev.cross_fitted for ev in cmp.evaluations):
        caption += " Each model has its own cutoff; figures are cross-fitted, matrices are not."
    header = ["", title(goal, first.figures), parts.interval_header(cmp), "gap", "p", ""]
    return Grid(header, rows, align="lrrrrl", caption=caption.strip())


def _metrics_grid(cmp: Comparison, models: list[Evaluation], everything: bool) -> Grid:
    listed = (ev.card.asks() if everything else main_asks(ev.card) for ev in models)
    asks = dict.fromkeys(ask for own in sorted(listed, key=len, reverse=True) for ask in own)
    rows: list[list[str | Words]] = []
    if any(ev.cutoff is not None for ev in models):
        rows.append(["Cutoff", *("-" if ev.cutoff is None else exact(ev.cutoff) for ev in models)])
    for ask in asks:
        values = (shown_or("-", ask, ev.expected) for ev in models)
        rows.append([title(ask, models[0].figures), *values])

    if any(ev.card.has_matrix for ev in models):
        support = cmp.data.truth.support
        largest = np.argsort(-support, kind="stable")[: None if everything else _CLASSES_SHOWN]
        recalls = [
            ev.expected.card.counts.class_values(METRICS["recall"]) if ev.card.has_matrix else None
            for ev in models
        ]
        for code in sorted(code for code in largest if support[code]):
            label = f"Accuracy on {quoted(shortened(cmp.data.classes.names[code], 14))}"
            rows.append([label, *("-" if own is None else percent(own[code]) for own in recalls)])
    width = (WIDTH - max(len(str(row[0])) for row in rows)) // len(models) - 2
    return Grid(["", *headings([ev.name for ev in models], min(22, max(7, width)))], rows)


def _pairs_grid(cmp: Comparison) -> Grid:
    goal, rows = cmp.plan.goal, []
    names = dict(zip(cmp.ranking, headings(cmp.ranking, 14), strict=True))
    for a, b in combinations(cmp.ranking, 2):
        gap = cmp.gap(a, b)
        assert gap is not None
        size = signed(goal, gap.difference), f"{signed(goal, gap.low)} to {signed(goal, gap.high)}"
        tests = p_value(gap.p), p_value(gap.p_adjusted)
        rows.append([names[a], names[b], *size, *tests])
    header = ["a", "b", "a - b", parts.interval_header(cmp), "p", "p (Holm)"]
    return Grid(header, rows, "All pairs", "llrrrr")
