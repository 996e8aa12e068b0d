"""Which rankings to count, and how finely the memory allows."""

from collections.abc import Mapping

import numpy as np

from fourfold.scan.scale.contests import CONFIDENCE, MOST_EXACT_CELLS, Contest, Subject
from fourfold.scan.scale.grid import FINENESS, Grid, marks_for
from fourfold.scan.scale.outline import Outline
from fourfold.scan.scale.reading import Reading
from fourfold.scan.scale.roles import Part
from fourfold.scan.sizing import LEAST_MEMORY
from fourfold.tally.arrays import Array

#: Up to this many distinct scores in the first rows, a pass tries to keep them all apart.
FEW_SCORES = 100_000

_GRID_BYTES = 400_000_000
# Four times the fineness in keys, two sides, and about five sums of eight bytes.
_BYTES_PER_FINENESS = 4 * 2 * 40
_BYTES_PER_EXACT_CELL = 100


def subjects_of(reading: Reading, by: str | None = None) -> list[Subject]:
    return [
        Subject(model, place, by)
        for model, ranked in enumerate(reading.ranked)
        for place in [*range(len(ranked)), *([CONFIDENCE] if len(ranked) > 1 else [])]
    ]


def grid_for(reading: Reading, subject: Subject, fineness: int) -> Grid:
    model = reading.roles.models[subject.model]
    is_curve = subject.by is None and subject.score != CONFIDENCE
    marks = marks_for(reading.needs.bins, 1000 if is_curve else 2)
    borders = () if reading.needs.cutoff is None else (reading.cutoff(model),)
    return Grid(0 if subject.score == CONFIDENCE else fineness, marks, borders, model.is_float32)


def contests_for(
    reading: Reading, outline: Outline | None, distinct: Mapping[Part, int] | None
) -> list[Contest]:
    """Without `distinct`, no scores are kept apart. Groups and balance need the outline."""
    limit, curves = reading.needs.max_memory, max(1, sum(map(len, reading.ranked)))
    room = _GRID_BYTES if limit is None else (limit - 0.9 * LEAST_MEMORY) / 3
    groupings = [g.levels for g in outline.data.groupings] if outline else []
    contests = []
    for levels in [None, *groupings]:
        by, groups = (None, 1) if levels is None else (levels.column, len(levels.names) or 1)
        share = room / curves / (1 if levels is None else len(groupings))
        fineness = int(
            np.clip(2 ** np.floor(np.log2(share / groups / _BYTES_PER_FINENESS)), 8, FINENESS)
        )
        level_of: dict[str | None, float] = {}
        balance: tuple[float, ...] = ()
        if outline is not None:
            codes = np.zeros(len(outline.kind), np.intp) if levels is None else levels.codes
            level_of = {} if levels is None else outline.level_of(levels)
            balance = _balance(outline, codes) if reading.has_class_scores else ()
        for subject in subjects_of(reading, by):
            is_exact = False
            if distinct is not None and subject.score != CONFIDENCE:
                seen = max(distinct[part] for part in reading.roles.models[subject.model].parts)
                cells = min(seen * groups, outline.data.rows if outline else seen)
                is_exact = seen <= FEW_SCORES and cells <= min(
                    MOST_EXACT_CELLS, share / _BYTES_PER_EXACT_CELL
                )
            grid = None if is_exact else grid_for(reading, subject, fineness)
            contests.append(Contest(subject, grid, level_of, balance))
    return contests


def _balance(outline: Outline, levels: Array) -> tuple[float, ...]:
    truth = outline.data.truth
    assert truth.weights is not None
    slot = levels.astype(np.intp) * truth.classes + truth.codes
    mass = np.bincount(slot, truth.weights.mass, (int(levels.max()) + 1) * truth.classes)
    return tuple(np.divide(1, mass, out=np.zeros(len(mass)), where=mass > 0).tolist())
