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
from fourfold.results.main_figures import main_asks
from fourfold.scan.dataset import Dataset
from fourfold.scan.groups import Grouping, searchable
from fourfold.stats.asks import Ask
from fourfold.stats.weakness.search import Axis, weak_segments
from fourfold.stats.weakness.skill import bar, weak_groups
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
        data.searched[key] = searchable(data.table, columns, data.used_columns, data.kept)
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


def frame(ev: Evaluation, segments: Sequence[Segment]) -> pl.DataFrame:
    import polars as pl

    asks = list(dict.fromkeys([*main_asks(ev.card), ev.plan.goal]))
    schema = {"where": pl.String, "column": pl.String, "rows": pl.Int64, "weak": pl.Boolean}
    ends = [f"{ask.name}_{end}" for ask in asks for end in ("low", "high")]
    numbers = dict.fromkeys(["share_of_errors", *(ask.name for ask in asks), *ends], pl.Float64)
    rows = []
    for s in segments:
        found = {ask.name: s.evaluation.figures.estimate(ask) for ask in asks}.values()
        figures = [*(e.value for e in found), *(end for e in found for end in (e.low, e.high))]
        rows.append([s.where, s.column, s.rows, s.weak, s.share_of_errors, *figures])
    return pl.DataFrame(rows, schema | numbers, orient="row")


@dataclass(frozen=True)
class Spread:
    """How one metric varies over the groups of a column. Groups without a value stay out."""

    ask: Ask
    groups: Sequence[Segment]

    @cached_property
    def values(self) -> dict[int, float]:
        every = (group.evaluation.card.value(self.ask) for group in self.groups)
        return {place: value for place, value in enumerate(every) if not math.isnan(value)}

    @property
    def mean(self) -> float:
        return math.fsum(self.values.values()) / len(self.values) if self.values else math.nan

    @property
    def sd(self) -> float:
        return (
            float(np.std(list(self.values.values()), ddof=1)) if len(self.values) > 1 else math.nan
        )

    @cached_property
    def worst_first(self) -> list[Segment]:
        order = sorted(self.values, key=lambda place: self.ask.sign * self.values[place])
        return [self.groups[place] for place in order]

    @property
    def gap(self) -> float:
        return max(self.values.values()) - min(self.values.values()) if self.values else math.nan

    @property
    def gap_is_real(self) -> bool:
        """Whether the largest of all gaps is more than the groups' own noise explains."""
        if len(self.values) < 2:
            return False
        ends = (
            group.evaluation.figures.estimate(self.ask)
            for group in self.worst_first[:: len(self.values) - 1]
        )
        low, high = sorted(ends, key=float)
        settings = self.groups[0].whole.card.settings
        noise = math.hypot(low.high - low.value, high.value - high.low) / settings.z
        return self.gap > noise * bar(math.comb(len(self.values), 2), settings.alpha / 2)

    def to_dict(self) -> dict[str, Any]:
        return {
            "mean": finite(self.mean),
            "sd": finite(self.sd),
            "gap": finite(self.gap),
            "gap_is_real": self.gap_is_real,
            "worst": self.worst_first[0].where if self.values else None,
            "best": self.worst_first[-1].where if self.values else None,
        }
