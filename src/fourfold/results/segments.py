"""A model's results within groups of rows: those of `--by`, and the weak ones found by search."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from fourfold.caching import cached_property
from fourfold.results.estimate import finite
from fourfold.results.figures import name_of
from fourfold.results.main_figures import main_asks
from fourfold.scan.dataset import Dataset
from fourfold.scan.groups import Grouping, searchable
from fourfold.scan.levels import Kept
from fourfold.stats.asks import Ask
from fourfold.stats.weakness.search import Axis, weak_segments
from fourfold.stats.weakness.skill import weak_groups
from fourfold.tally.slots import Slots

if TYPE_CHECKING:
    import polars as pl

    from fourfold.results.evaluation import Evaluation

#: With more groups than this, each lists only the goal and a few metrics.
MOST_IN_FULL = 100
_OF_MANY_GROUPS = ("cost", "accuracy", "precision", "recall", "roc_auc")


@dataclass(frozen=True)
class Segment:
    where: str
    #: The `--by` column; None for a segment that the search found.
    column: str | None
    #: Whether the model does worse here than chance and the segment's base rate explain.
    weak: bool
    whole: Evaluation
    _data: Callable[[], Dataset]

    @cached_property
    def evaluation(self) -> Evaluation:
        """Of just these rows, at the cutoff of the whole."""
        whole = self.whole
        wishes = replace(whole.plan.wishes, segments=False)
        plan = replace(whole.plan, wishes=wishes, cutoff=whole.cutoff, rule=None, requirements=())
        return type(whole)(self._data(), plan, whole.name)

    @property
    def rows(self) -> int:
        return self.evaluation.rows

    @property
    def share_of_errors(self) -> float:
        if not self.whole.card.has_matrix:
            return math.nan
        own, every = (ev.card.counts.confusion.errors for ev in (self.evaluation, self.whole))
        return own / every if every else math.nan

    def to_dict(self, asks: Sequence[Ask]) -> dict[str, Any]:
        ev = self.evaluation
        return {
            "where": self.where,
            "column": self.column,
            "rows": self.rows,
            "weak": self.weak,
            "share_of_errors": finite(self.share_of_errors),
            **(ev.matrix.to_dict() if ev.card.has_matrix else {"matrix": None}),
            "metrics": {ask.name: ev.figures.estimate(ask).to_dict() for ask in asks},
        }


def groups_of(ev: Evaluation, grouping: Grouping) -> list[Segment]:
    levels = grouping.levels
    counts, is_ranking = grouping.slot_counts(ev.card.tallies, ev.cutoff)
    is_weak = weak_groups(counts, is_ranking, ev.card.settings.alpha)
    return [
        Segment(
            levels.where(level, level),
            levels.column,
            bool(is_weak[level]),
            ev,
            partial(ev.data.part, rows, ev.name),
        )
        for level, rows in grouping.members.items()
    ]


def search(ev: Evaluation, columns: Sequence[str] | None) -> list[Segment]:
    data = ev.data
    key = None if columns is None else tuple(columns)
    if key not in data.searched:
        kept = Kept.of(data.kept, data.truth.weights)
        data.searched[key] = searchable(data.table, columns, data.used_columns, kept)
    levels = data.searched[key]
    axes = [Axis.of(each.codes, each.size, each.is_ordered) for each in levels]
    segments = []
    for found in weak_segments(Slots.of(ev.card.tallies, ev.cutoff), axes, ev.card.settings.alpha):
        where = " and ".join(levels[column].where(first, last) for column, first, last in found)
        inside = [
            (first <= levels[c].codes) & (levels[c].codes <= last) for c, first, last in found
        ]
        rows = np.flatnonzero(np.logical_and.reduce(inside))
        segments.append(Segment(where, None, True, ev, partial(data.part, rows, ev.name)))
    return segments


def listed_asks(ev: Evaluation, segments: Sequence[Segment]) -> list[Ask]:
    every = ev.card.asks()
    if len(segments) > MOST_IN_FULL:
        every = [ask for ask in main_asks(ev.card) if ask.metric.name in _OF_MANY_GROUPS]
    is_plain = ev.plan.goal.code in (None, ev.data.truth.positive)
    goal = [ev.plan.goal] if is_plain and not ev.card.lacks(ev.plan.goal.metric) else []
    return list(dict.fromkeys([*every, *goal]))


def frame(ev: Evaluation) -> pl.DataFrame:
    """The parts that were asked for; without any, the weak segments."""
    import polars as pl

    # A goal may be a main metric of another class, so the class is part of its name.
    asks = {
        name_of(ask, ev.data.classes, ev.data.truth.positive): ask
        for ask in (*main_asks(ev.card), ev.plan.goal)
    }
    schema = {"where": pl.String, "column": pl.String, "rows": pl.Int64, "weak": pl.Boolean}
    ends = [f"{name}_{end}" for name in asks for end in ("low", "high")]
    numbers = dict.fromkeys(["share_of_errors", *asks, *ends], pl.Float64)
    rows = []
    for s in ev.parts if ev.groups else ev.weak_segments:
        found = [s.evaluation.figures.estimate(ask) for ask in asks.values()]
        figures = [*(e.value for e in found), *(end for e in found for end in (e.low, e.high))]
        rows.append([s.where, s.column, s.rows, s.weak, s.share_of_errors, *figures])
    return pl.DataFrame(rows, schema | numbers, orient="row")
