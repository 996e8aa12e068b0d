"""Blocks for the groups of `--by` and for weak segments."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from fourfold.report.blocks import Block, Grid, Words
from fourfold.report.headings import headings
from fourfold.results.main_figures import plain_ask, plain_asks
from fourfold.results.segments import Segment
from fourfold.results.spread import Spread
from fourfold.results.text import parts
from fourfold.results.text.names import in_sentence, shown, shown_gap, shown_interval, title
from fourfold.stats.asks import Ask
from fourfold.wording import listed, percent, quoted, shortened

if TYPE_CHECKING:
    from fourfold.results.evaluation import Evaluation

_MOST_GROUPS = 20
_MOST_MODELS = 5


def segment_blocks(models: Sequence[Evaluation], *, everything: bool) -> list[Block]:
    """The first model leads; the others are shown beside it."""
    lead = models[0]
    page: list[Block] = [
        _groups(models[:_MOST_MODELS], column, everything) for column in lead.groups
    ]
    if lead.plan.wishes.segments:
        page.append(_weak(lead, f" of {quoted(lead.name)}" if len(models) > 1 else ""))
        others = [ev for ev in models[1:_MOST_MODELS] if ev.weak_segments and everything]
        page += [_weak(ev, f" of {quoted(ev.name)}") for ev in others]
    return page


def _goal_for_groups(ev: Evaluation) -> Ask:
    """A total cost would only tell which group is the largest."""
    return plain_ask("cost_per_row", ev.card) if ev.plan.goal.name == "cost" else ev.plan.goal


def _groups(models: Sequence[Evaluation], column: str, everything: bool) -> Grid:
    """Several models have a column each; one has a few metrics, and the goal's interval."""
    lead, is_alone = models[0], len(models) == 1
    goal, groups = _goal_for_groups(lead), lead.groups[column]
    if is_alone:
        names = ("recall", "precision") if lead.positive else ("accuracy",)
        asks = dict.fromkeys([goal, *plain_asks(names, lead.card)])
        spreads = [Spread(ask, groups) for ask in asks]
        header = [shortened(title(ask, lead.figures), 17) for ask in asks]
    else:
        spreads = [Spread(goal, ev.groups[column]) for ev in models]
        header = headings([ev.name for ev in models], max(8, 44 // len(models) - 2))

    heading, places = f"By {column}", list(range(len(groups)))
    if len(groups) > _MOST_GROUPS and not everything:
        places = _worst_places(spreads[0])
        heading += f": the {len(places)} worst of {len(groups):,} groups"
    if not is_alone:
        heading += f", {in_sentence(goal, lead.figures)}"

    def line(name: str, rows: str, cells: list[str], interval: str = "") -> list[str]:
        return [name, rows, cells[0], *([interval] if is_alone else []), *cells[1:]]

    rows: list[list[str | Words]] = []
    for place in places:
        group = groups[place]
        name = shortened(group.where.removeprefix(f"{column} = "), 22)
        cells = [shown(s.ask, s.values.get(place, math.nan)) for s in spreads]
        interval = shown_interval(goal, group.evaluation.figures.estimate(goal))
        mark = Words("weak" if group.weak else "", "bad")
        rows.append([*line(name, f"{group.rows:,}", cells, interval), mark])
    if len(spreads[0].values) == len(groups) > 1 and _are_folds(column, groups):
        rows.append([*line("mean", "", [shown(s.ask, s.mean) for s in spreads]), ""])
        rows.append([*line("spread (SD)", "", [shown(s.ask, s.sd) for s in spreads]), ""])
    top = [*line("", "rows", header, parts.interval_header(lead)), ""]
    return Grid(top, rows, heading, caption=_gap(spreads[0], models))


def _worst_places(spread: Spread) -> list[int]:
    """The weak groups first."""
    place_of = {group.where: place for place, group in enumerate(spread.groups)}
    worst = sorted(spread.worst_first, key=lambda group: not group.weak) or spread.groups
    return [place_of[group.where] for group in worst[:_MOST_GROUPS]]


def _are_folds(column: str, groups: Sequence[Segment]) -> bool:
    """A plain mean over groups misleads unless they are alike in size."""
    sizes = [group.rows for group in groups]
    return bool(re.search("(?i)fold|resample|split", column)) or max(sizes) <= 1.05 * min(sizes) + 3


def _gap(spread: Spread, models: Sequence[Evaluation]) -> str:
    if len(spread.values) < 2:
        return ""
    worst, best = spread.worst_first[0], spread.worst_first[-1]
    whose = f" for {quoted(models[0].name)}" if len(models) > 1 else ""
    text = (
        f"The largest gap{whose} is {shown_gap(spread.ask, spread.gap)}, from {worst.where} to "
        f"{best.where}: {'more than' if spread.gap_is_real else 'within what'} chance explains."
    )
    # A tiny group can have the lowest value by luck, and hide a large one that is really weak.
    weak = [] if spread.gap_is_real else [group.where for group in spread.groups if group.weak]
    return f"{text} Chance does not explain the weakness of {listed(weak, 3)}." if weak else text


def _weak(ev: Evaluation, whose: str) -> Block:
    if not ev.weak_segments:
        return Words(
            f"No weak segment{whose} stands out from chance in the other columns. For a column "
            "that you suspect, --by COLUMN is a sharper test."
        )
    is_ranked = len(ev.classes) == 2 and ev.card.tallies.prediction.scores is not None
    name = "roc_auc" if is_ranked else "balanced_accuracy" if len(ev.classes) == 2 else "accuracy"
    ask = plain_ask(name, ev.card)

    def row(segment: Segment) -> list[str]:
        errors, estimate = segment.share_of_errors, segment.evaluation.figures.estimate(ask)
        return [
            shortened(segment.where, 60),
            f"{segment.rows:,}",
            percent(segment.rows / ev.rows, 0),
            "-" if math.isnan(errors) else percent(errors, 0),
            shown(ask, estimate.value),
        ]

    return Grid(
        ["", "rows", "of all", "of errors", title(ask, ev.figures)],
        [row(segment) for segment in ev.weak_segments],
        f"Weak segments{whose}, clearest first",
        caption=f"On all rows, {in_sentence(ask, ev.figures)} is {shown(ask, ev.card.value(ask))}.",
    )
