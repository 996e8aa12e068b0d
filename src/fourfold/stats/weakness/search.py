"""Search columns, alone and in pairs, for segments in which the model is weak."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from fourfold.caching import cached_property
from fourfold.stats.weakness.skill import Skill, bar
from fourfold.tally.arrays import Array
from fourfold.tally.slots import Slots
from fourfold.tally.threads import spread

MOST_SEGMENTS = 8
MOST_PAIRED = 24
_MOST_LEVELS = 64
# A pair has to fall short by this many standard errors, also of the rest of each of its conditions.
_PAIR_ADDS = 3.0
# A column whose groups explain this much of the score's spread is the score by another name.
_RESTATES_SCORE = 0.9


class Condition(NamedTuple):
    """The levels `first` to `last` of a column."""

    column: int
    first: int
    last: int


@dataclass(frozen=True)
class Axis:
    """A column's codes, of which the last is for blanks, and the spans of them to try."""

    codes: Array
    size: int
    spans: list[tuple[int, int]]
    #: Each level's code in the column as it was given.
    original: Array

    @classmethod
    def of(cls, codes: Array, size: int, is_ordered: bool) -> "Axis":
        original, tried = np.arange(size), size
        if size > _MOST_LEVELS:
            # The rare values share a last level, which is counted but never tried.
            tried, rows = _MOST_LEVELS, np.bincount(codes, minlength=size)
            original = np.argsort(-rows, kind="stable")
            codes, size = np.argsort(original).clip(max=tried).astype(np.uint8)[codes], tried + 1
        spans = [(level, level) for level in range(tried)]
        if is_ordered:
            spans += [(0, last) for last in range(1, size - 2)]
            spans += [(first, size - 2) for first in range(1, size - 2)]
        return cls(codes, size, spans, original)

    @cached_property
    def membership(self) -> Array:
        first, last = np.array(self.spans).T[:, :, None]
        member: Array = (first <= np.arange(self.size)) & (np.arange(self.size) <= last)
        return member.astype(np.float64)


class _Best(NamedTuple):
    shortfall: float
    spans: tuple[int, ...]
    tried: int


def weak_segments(slots: Slots, axes: Sequence[Axis], alpha: float) -> list[list[Condition]]:
    """The weakest first. Each one's rows are set aside, so that an overlap is not found twice."""

    def counted(keys: Sequence[tuple[int, ...]], rows: Array | None) -> list[Array]:
        part = slots if rows is None else slots[rows]
        codes = [axis.codes if rows is None else axis.codes[rows] for axis in axes]
        return spread(
            lambda key: part.count([codes[c] for c in key], [axes[c].size for c in key]),
            keys,
            len(part.codes) * len(keys),
        )

    def best_of(key: tuple[int, ...]) -> _Best:
        return _best(counts[key], [axes[column] for column in key], slots.is_ranking)

    keys: list[tuple[int, ...]] = [(column,) for column in range(len(axes))]
    counts = dict(zip(keys, counted(keys, None), strict=True))
    keys = [key for key in keys if not (slots.is_ranking and _restates_score(counts[key][0]))]
    paired = sorted(keys, key=lambda key: -best_of(key).shortfall)[:MOST_PAIRED]
    pairs = [a + b for a, b in combinations(sorted(paired), 2)]
    counts |= zip(pairs, counted(pairs, None), strict=True)
    keys += pairs

    found: list[list[Condition]] = []
    is_left = np.ones(len(slots.codes), bool)
    while keys and len(found) < MOST_SEGMENTS:
        bests = {key: best_of(key) for key in keys}
        # Single columns and pairs each get half of the risk of a false find.
        tried = {n: sum(best.tried for key, best in bests.items() if len(key) == n) for n in (1, 2)}
        margin = {k: b.shortfall**2 - bar(tried[len(k)], alpha / 2) ** 2 for k, b in bests.items()}
        key = max(margin, key=margin.__getitem__)
        if margin[key] <= 0:
            break
        spans = {c: axes[c].spans[span] for c, span in zip(key, bests[key].spans, strict=True)}
        inside = is_left.copy()
        for column, (first, last) in spans.items():
            inside &= (first <= axes[column].codes) & (axes[column].codes <= last)
        found.append(
            [Condition(c, *axes[c].original[list(span)].tolist()) for c, span in spans.items()]
        )
        is_left &= ~inside
        for other, gone in zip(keys, counted(keys, np.flatnonzero(inside)), strict=True):
            counts[other] = _without(counts[other], gone)
    return found


def _best(counts: Array, axes: Sequence[Axis], is_ranking: bool) -> _Best:
    levels = tuple(range(1, 1 + len(axes)))
    whole = counts.sum(axis=levels)

    def over_spans(sums: Array, chosen: Sequence[int] = range(len(axes))) -> Array:
        for place in chosen:
            sums = np.moveaxis(
                np.tensordot(axes[place].membership, sums, (1, place + 1)), 0, place + 1
            )
        return sums

    finest, overall = Skill.of(counts, whole, is_ranking), Skill.of(whole, whole, is_ranking)
    parts = np.stack([finest.worth * finest.value, finest.worth])
    inside = over_spans(counts)
    skill = Skill.of(inside, whole, is_ranking)
    shortfall = skill.shortfall(overall, over_spans(parts), parts.sum(axis=levels))

    if len(axes) == 2:
        shortfall *= shortfall > _PAIR_ADDS
    if len(axes) == 2 and shortfall.any():
        for place in (0, 1):
            alone = over_spans(counts, [place]).sum(axis=2 - place, keepdims=True)
            rest = Skill.of(_without(alone, inside), whole, is_ranking)
            shortfall *= skill.short_of(rest) > _PAIR_ADDS
    spans = np.unravel_index(shortfall.argmax(), shortfall.shape)
    return _Best(float(shortfall.max()), tuple(map(int, spans)), int(np.count_nonzero(skill.worth)))


def _without(whole: Array, part: Array) -> Array:
    """Exactly 0 where nothing is left, because rounding dust would pass for a group of rows."""
    return np.where(whole - part > 1e-9 * part, whole - part, 0)


def _restates_score(mass: Array) -> bool:
    by_step = mass.sum(axis=1)
    if by_step.shape[1] < 3:
        return False
    # Labels made by cutting the score: each cut falls inside one step at the most.
    levels = np.count_nonzero(by_step.any(axis=1))
    if levels <= 3 and np.count_nonzero(np.count_nonzero(by_step, axis=0) > 1) < levels:
        return True
    rank = by_step.sum(axis=0).cumsum() - by_step.sum(axis=0) / 2 - by_step.sum() / 2
    between = ((by_step @ rank) ** 2 / np.maximum(by_step.sum(axis=1), math.ulp(0))).sum()
    return bool(between > _RESTATES_SCORE * (by_step.sum(axis=0) @ rank**2))
