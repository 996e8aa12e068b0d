"""The models and segments that the page has room for. Its size never depends on the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from fourfold.report.charts.style import SERIES
from fourfold.report.page.writing import compact_json
from fourfold.results.evaluation import Evaluation
from fourfold.results.publishing import commands
from fourfold.results.publishing.classes import MOST_CLASSES, largest_classes, scored_classes
from fourfold.results.publishing.ladder import positions_at, rows_flagged
from fourfold.results.publishing.plain import Plain, in_full, plain
from fourfold.results.publishing.scored import cutoffs_of
from fourfold.results.publishing.views import view
from fourfold.results.segments import Segment
from fourfold.wording import counted

# In bytes. The chart library takes 0.9 MB of the page's 1.5, and its own code and text 0.15.
_ROOM, _ROOM_FOR_STOPS, _ROOM_FOR_CELLS = 400_000, 240_000, 120_000
_MOST_STOPS, _FEWEST_STOPS = 2001, 60
_MOST_SEGMENT_VIEWS, _MOST_SEGMENTS = 48, 24
_MOST_CURVES, _MOST_SCORED_CLASSES = 36, 12
_ALWAYS = 4


@dataclass
class Shown:
    """One model on the page: `parts` are the segments behind its views after the first."""

    ev: Evaluation
    cutoffs: dict[int, list[float]]
    entry: Plain
    parts: list[Segment]

    @property
    def evaluations(self) -> list[Evaluation]:
        return [self.ev, *(part.evaluation for part in self.parts)]


def shown_models(models: Sequence[Evaluation]) -> list[Shown]:
    """Models first, best first; then their segments in turn, while there is room."""
    codes = largest_classes(models[0].data)
    per_model = min(_MOST_SCORED_CLASSES, max(1, _MOST_CURVES // len(models)))
    per_segment = min(_MOST_SEGMENTS, max(1, _MOST_SEGMENT_VIEWS // len(models)))
    wanted = [_telling(ev.parts)[:per_segment] for ev in models]
    classes = [scored_classes(ev, per_model) for ev in models]
    stops = _stops(models[0], classes, wanted)

    shown: list[Shown] = []
    room = _ROOM
    for ev, scored in zip(models, classes, strict=True):
        cutoffs = {code: cutoffs_of(ev, code, stops) for code in scored}
        entry = _entry(ev, codes, cutoffs)
        size = len(compact_json(entry).encode())
        if size > room and len(shown) >= _ALWAYS:
            break
        room -= size
        shown.append(Shown(ev, cutoffs, entry, []))

    kept: list[tuple[Shown, Segment, Plain]] = []
    for turn in zip_longest(*wanted[: len(shown)]):
        views = [
            (model, part, _segment_view(part, codes, model.cutoffs))
            for model, part in zip(shown, turn, strict=True)
            if part is not None
        ]
        room -= sum(len(compact_json(found).encode()) for _, _, found in views)
        if room < 0:
            break
        kept += views

    # The largest were kept, but groups such as folds and ages read best in their own order.
    place = {id(part): (not part.weak, n) for ev in models for n, part in enumerate(ev.parts)}
    for model, part, found in sorted(kept, key=lambda each: place[id(each[1])]):
        model.parts.append(part)
        model.entry["views"].append(found)
    for model in shown:
        model.entry["segmentsLeftOut"] = len(_telling(model.ev.parts)) - len(model.parts)
    return shown


def left_out(models: Sequence[Evaluation], shown: Sequence[Shown]) -> list[str]:
    """Sentences on what there was no room for."""
    classes, notes = len(models[0].classes), []
    if len(shown) < len(models):
        notes.append(
            f"The leaderboard has all {len(models)} models; the other sections have the first "
            f"{len(shown)}."
        )
    if classes > MOST_CLASSES:
        notes.append(
            f"The matrix and the class table hold the {MOST_CLASSES} largest of {classes:,} "
            "classes. Every figure counts all of them."
        )
    curves = max(len(model.cutoffs) for model in shown)
    if classes > 2 and 0 < curves < classes:
        largest = counted(curves, "largest class", "largest classes")
        notes.append(f"Curves and the cutoff control are there for the {largest}.")
    if max(len(shown), curves) > len(SERIES) and curves:
        notes.append(f"A chart draws {len(SERIES)} lines at most. Pick any other to see its own.")
    return notes


def _telling(parts: Sequence[Segment]) -> list[Segment]:
    """Weak segments first, then the largest. A group that the search found too comes once."""
    distinct: dict[str, Segment] = {}
    for part in parts:
        distinct.setdefault(part.where, part)
    return sorted(distinct.values(), key=lambda part: (not part.weak, -part.rows))


def _stops(ev: Evaluation, classes: list[list[int]], parts: list[list[Segment]]) -> int:
    """As many stops for each slider as there is room for."""
    truth = ev.data.truth
    is_whole = truth.weights is None or truth.weights.are_counts
    count = len(str(ev.rows)) + 1
    per_view = 2 * (count if is_whole else 13) + (0 if truth.prices is None else 13)
    # A cutoff, its number of rows, and on small data the score itself.
    per_stop = sum(
        len(scored) * (30 + count + per_view * (1 + len(own)))
        for scored, own in zip(classes, parts, strict=True)
    )
    room = _ROOM_FOR_STOPS // (1 if truth.classes <= _MOST_SCORED_CLASSES else 2)
    return max(_FEWEST_STOPS, min(_MOST_STOPS, room // max(1, per_stop)))


def _cells(ev: Evaluation) -> int:
    """As many cells for each model's matrix as there is room for."""
    size = 6 + (
        len(str(ev.rows // len(ev.classes) ** 2)) + 1 if ev.data.truth.weights is None else 10
    )
    return _ROOM_FOR_CELLS // (size * len(ev.data.models))


def _entry(ev: Evaluation, codes: list[int], cutoffs: dict[int, list[float]]) -> Plain:
    return {
        "name": ev.name,
        "isCrossFitted": ev.cross_fitted is not None,
        "wasSearched": bool(ev.plan.wishes.segments),
        "ladders": {codes.index(code): _ladder(ev, code, at) for code, at in cutoffs.items()},
        "views": [view(ev, codes, cutoffs, _cells(ev), is_brief=False)],
        "commands": commands.for_model(ev),
    }


def _ladder(ev: Evaluation, code: int, cutoffs: list[float]) -> Plain:
    sweep = ev.card.tallies.sweep(code)
    positions = positions_at(sweep, cutoffs)

    def stops(own: Sequence[float]) -> list[int]:
        return sorted(positions.searchsorted(positions_at(sweep, own)).tolist())

    is_complete = len(cutoffs) == len(sweep.scores) + 1 and not ev.card.tallies.error_bounds
    return {
        "cutoffs": [in_full(cutoff) for cutoff in cutoffs],
        "rows": plain(rows_flagged(sweep)[positions]),
        # With every score at hand, the page can place any cutoff that is typed.
        "scores": [in_full(float(str(s))) for s in sweep.scores] if is_complete else None,
        "isSingle": sweep.scores.dtype == np.float32,
        "own": None if ev.cutoff is None else stops([ev.cutoff])[0],
        "nearBest": stops(ev.near_best) if ev.near_best else None,
    }


def _segment_view(part: Segment, codes: list[int], cutoffs: dict[int, list[float]]) -> Plain:
    return view(part.evaluation, codes, cutoffs, _cells(part.whole) // 4, is_brief=True) | {
        "where": part.where,
        "isWeak": bool(part.weak),
    }
