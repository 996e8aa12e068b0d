"""The leaderboard and the columns that matter, as rows for a chart and a table."""

from fourfold.results.comparison import Comparison
from fourfold.results.estimate import finite
from fourfold.results.main_figures import main_asks
from fourfold.results.publishing.plain import Plain
from fourfold.results.result import Result
from fourfold.results.text.leaderboard import goal_cells, how_tested
from fourfold.results.text.names import (
    shown,
    shown_idle_or,
    shown_or,
    title,
)
from fourfold.wording import exact, shortened

_TABLED = ("cost", "accuracy", "precision", "recall", "f1", "roc_auc", "balanced_accuracy")
MOST_COLUMNS = 20


def interval_bars(cmp: Comparison) -> list[Plain]:
    goal, rows = cmp.plan.goal, []
    for place, ev in enumerate(cmp.in_order):
        estimate = ev.expected.estimate(goal)
        rows.append(
            {"place": place, "standing": cmp.standing(ev.name), "text": shown(goal, estimate.value)}
            | {end: finite(getattr(estimate, end)) for end in ("value", "low", "high")}
        )
    return rows


def leaderboard(cmp: Comparison) -> Plain:
    goal, leader = cmp.plan.goal, cmp.in_order[0]
    others = [ask for ask in main_asks(leader.card) if ask.metric.name in _TABLED and ask != goal]
    others = sorted(others, key=lambda ask: _TABLED.index(ask.metric.name))[:4]
    has_cutoffs = any(ev.cutoff is not None for ev in cmp.evaluations)
    rows = []
    for ev in cmp.in_order:
        cells = goal_cells(cmp, ev)
        cells += ["–" if ev.cutoff is None else exact(ev.cutoff)] if has_cutoffs else []
        cells += [shown_or("–", ask, ev.expected) for ask in others]
        rows.append(
            {"name": shortened(ev.name, 48), "standing": cmp.standing(ev.name), "cells": cells}
        )

    nothing = [shown_idle_or("–", ask, leader.figures) for ask in (goal, *others)]
    titles = [title(ask, leader.figures) for ask in (goal, *others)]
    cutoff = ["Cutoff"] if has_cutoffs else []
    return {
        "header": [titles[0], "Interval", "Gap", "p", *cutoff, *titles[1:]],
        "rows": rows,
        "nothing": [nothing[0], "", "", "", *[""] * has_cutoffs, *nothing[1:]],
        "caption": _caption(cmp),
    }


def _caption(cmp: Comparison) -> str:
    text = "A tied model cannot be told from the best on these rows."
    if test := how_tested(cmp):
        text += (
            f" Gap and p are against the best ({test}). The test compares the "
            "models row by row, so a gap can be real even where the intervals overlap."
        )
    if cmp.is_trained:
        text += " The best was picked in cross-validation; these figures are from the test rows."
    if any(ev.cross_fitted for ev in cmp.evaluations):
        text += " Each model has its own cutoff, and its figures are those to expect on new rows."
    return text


def importance_bars(result: Result) -> list[Plain]:
    reach = result.plan.wishes.settings.z
    return [
        {"place": place, "value": finite(loss)}
        | {"low": finite(loss - reach * se), "high": finite(loss + reach * se)}
        for place, (_, loss, se) in enumerate(result.importance[:MOST_COLUMNS])
    ]
