"""The search for weak segments against the same search done slowly, on masks of rows."""

import math
from itertools import combinations, product
from statistics import fmean

import numpy as np
import pytest
from oracles import close
from scipy import stats

from fourfold.stats.weakness.search import Axis, _best, weak_segments
from fourfold.stats.weakness.skill import weak_groups
from fourfold.tally.slots import Slots
from fourfold.tally.weights import Weights

SIZES = 3, 5, 2
# The middle column is ordered, and its last level is for blanks.
SPANS = [[(level, level) for level in range(size)] for size in SIZES]
SPANS[1] += [(0, 1), (0, 2), (1, 3), (2, 3)]
KEYS = [(0,), (1,), (2,), *combinations(range(3), 2)]


class Rows:
    """Two classes with four steps of score, or three classes that are right (0) or wrong (1)."""

    def __init__(self, seed, is_ranking, is_weighted, rows=700):
        rng = np.random.default_rng(seed)
        self.columns = a, b, c = [rng.integers(size, size=rows) for size in SIZES]
        harm = rng.random(3) * (rng.random(3) < 0.8)
        is_noise = rng.random(rows) < 0.1 + harm @ [b < 2, (a == 1) & (c == 1), (a == 2) & (b > 1)]
        self.is_ranking, shape = is_ranking, (2, 4) if is_ranking else (3, 2)
        self.y = rng.integers(shape[0], size=rows)
        skilled = (
            rng.integers(2, size=rows) + 2 * self.y if is_ranking else rng.random(rows) < self.y / 9
        )
        self.step = np.where(is_noise, rng.integers(shape[1], size=rows), skilled)
        if is_ranking and seed % 3:
            # The model uses the first column, so scores rank worse within its groups than overall.
            is_clear = (a < 2) & (rng.random(rows) < 0.7)
            self.y = np.where(is_clear, a, self.y)
            self.step = np.where(a < 2, self.step // 2 + 2 * a, self.step)
        self.w = rng.uniform(0.1, 0.3, rows) if is_weighted else np.ones(rows)
        weights = Weights(self.w) if is_weighted else None
        self.slots = Slots(self.y * shape[1] + self.step, shape, is_ranking, weights)
        self.axes = [
            Axis.of(*each, k == 1) for k, each in enumerate(zip(self.columns, SIZES, strict=True))
        ]
        self.left = np.ones(rows, bool)

    def within(self, key, spans):
        masks = (
            (lo <= self.columns[c]) & (self.columns[c] <= hi)
            for c, (lo, hi) in zip(key, spans, strict=True)
        )
        return np.all([self.left, *masks], axis=0)

    def skill(self, mask):
        """The value, and how many rows it is worth."""
        y, step, w = self.y[mask], self.step[mask], self.w[mask]
        if self.is_ranking:
            rows = [w[y == k].sum() ** 2 / (w[y == k] ** 2).sum() for k in set(y)]
            if len(rows) < 2 or min(rows) < 10:
                return 0, 0
            wins = (np.sign(step[y == 1, None] - step[y == 0]) + 1) / 2
            auc = np.average(wins, weights=np.outer(w[y == 1], w[y == 0]))
            return auc, 2.5 / (1 / rows[0] + 1 / rows[1])
        if len(w) < 20 or (rows := w.sum() ** 2 / (w @ w)) < 20:
            return 0, 0
        wrong, every = (np.bincount(self.y, x * self.w * self.left) for x in (self.step, 1))
        excess = np.average(step - (wrong / every)[y], weights=w)
        return min(1, max(0, 1 - wrong.sum() / every.sum() - excess)), rows

    def shortfalls(self, key):
        """For each segment of these columns that is large enough to judge."""
        cells = [self.within(key, spans) for spans in product(*(SPANS[c][: SIZES[c]] for c in key))]
        skills, overall = [self.skill(cell) for cell in cells], self.skill(self.left)
        found = {}
        for spans in product(*(SPANS[c] for c in key)):
            inside = self.within(key, spans)
            value, worth = self.skill(inside)
            others = [
                s for s, cell in zip(skills, cells, strict=True) if s[1] and not inside[cell].any()
            ]
            rival = overall
            if others:
                rival = fmean(*zip(*others, strict=True)), sum(worth for _, worth in others)
            z = shortfall(value, worth, *rival) if overall[0] - value >= 0.05 else 0
            for c, span in zip(key, spans, strict=True) if len(key) == 2 and z else ():
                rest = self.skill(self.within([c], [span]) & ~inside)
                z *= min(z, shortfall(value, worth, *rest)) > 3
            if worth:
                found[spans] = z
        return found

    def weakest(self, alpha):
        """By how much it clears the bar, and the segment."""
        found = {key: self.shortfalls(key) for key in KEYS}
        tried = np.bincount([len(key) for key in KEYS for _ in found[key]]).clip(1)
        return max(
            (z**2 - stats.norm.isf(alpha / 2 / tried[len(key)]) ** 2, key, spans)
            for key in KEYS
            for spans, z in found[key].items()
            if z or len(key) == 1
        )


def shortfall(value, worth, rival, rival_worth):
    """The z-test of two proportions."""
    if not (worth and rival_worth and rival - value >= 0.05):
        return 0
    variance = max(value * (1 - value), rival * (1 - rival), 0.01)
    return (rival - value) / math.sqrt(variance / worth + variance / rival_worth)


every_kind = pytest.mark.parametrize(
    ("seed", "is_ranking", "is_weighted"), [(n, n % 2 == 0, n % 4 > 1) for n in range(8)]
)


@every_kind
def test_the_worst_shortfall_in_each_column_and_pair(seed, is_ranking, is_weighted):
    rows = Rows(seed, is_ranking, is_weighted)
    for key in KEYS:
        counts = rows.slots.count([rows.columns[c] for c in key], [SIZES[c] for c in key])
        best, slowly = _best(counts, [rows.axes[c] for c in key], is_ranking), rows.shortfalls(key)
        assert (best.shortfall, best.tried) == close((max(slowly.values()), len(slowly)), 1e-9)


@every_kind
def test_each_find_is_set_aside_before_the_next(seed, is_ranking, is_weighted):
    rows, expected = Rows(seed, is_ranking, is_weighted, 1200), []
    while (weakest := rows.weakest(0.3))[0] > 0:
        _, key, spans = weakest
        expected.append([(c, *span) for c, span in zip(key, spans, strict=True)])
        rows.left &= ~rows.within(key, spans)
    assert weak_segments(rows.slots, rows.axes, 0.3) == expected


@pytest.mark.parametrize("is_ranking", [True, False])
def test_the_bar_is_bonferronis(is_ranking):
    rows = Rows(2, is_ranking, False)
    slowly = rows.shortfalls((1,))
    p = stats.norm.sf(max(slowly.values())) * len(slowly)
    assert [len(weak_segments(rows.slots, rows.axes[1:2], 2 * p * k)) for k in (0.99, 1.01)] == [
        0,
        1,
    ]
    groups = np.array(list(slowly.values())[:5])
    p, counts = stats.norm.sf(groups.max()) * 5, rows.slots.count(rows.columns[1:2], [5])
    assert not weak_groups(counts, is_ranking, p * 0.99).any()
    assert weak_groups(counts, is_ranking, p * 1.01).tolist() == (groups == groups.max()).tolist()
