"""The search for weak segments against the same search done slowly, on masks of rows."""

import math
from itertools import combinations, product
from statistics import fmean

import numpy as np
import pytest
from oracles import close
from scipy import optimize, stats

from fourfold.stats.weakness.search import Axis, _best, _restates_score, weak_segments
from fourfold.stats.weakness.skill import Skill, bar, reference_for, weak_groups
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
        skills, overall = [self.skill(cell) for cell in cells], self.skill(self.left)[0]
        found = {}
        for spans in product(*(SPANS[c] for c in key)):
            inside = self.within(key, spans)
            value, worth = self.skill(inside)
            others = [
                s for s, cell in zip(skills, cells, strict=True) if s[1] and not inside[cell].any()
            ]
            reference = min(overall, fmean(*zip(*others, strict=True))) if others else overall
            z = shortfall(value, worth, reference)
            for c, span in zip(key, spans, strict=True) if len(key) == 2 and z else ():
                rest, rest_worth = self.skill(self.within([c], [span]) & ~inside)
                z *= min(z, shortfall(value, worth * rest_worth / (worth + rest_worth), rest)) > 3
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


def shortfall(value, worth, reference):
    variance = max(value * (1 - value), reference * (1 - reference), 0.01)
    return (
        (reference - value) / math.sqrt(variance / worth)
        if worth and reference - value >= 0.05
        else 0
    )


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


def test_the_least_rows_gap_and_variance():
    groups = np.array([[[[5, 5], [5, 5]], [[5, 5], [5, 4]], [[0, 0], [0, 0]]]], float)
    for is_ranking, worth in ((True, [12.5, 0, 0]), (False, [20, 0, 0])):
        assert Skill.of(groups, groups.sum(axis=1), is_ranking).worth.tolist() == worth
    found = Skill(np.array([0, 0.001]), np.array([400, 400])).shortfall(0.05)
    assert found.tolist() == close([shortfall(0, 400, 0.05), 0])
    assert Skill(np.array(0), np.array(25)).shortfall(1) == close(50)


def test_only_the_commonest_values_are_tried():
    codes = np.arange(70).repeat(np.arange(70) + 1)
    axis = Axis.of(codes, 70, False)
    assert [axis.original[first] for first, _ in axis.spans] == list(range(69, 5, -1))
    assert axis.codes.tolist() == np.minimum(69 - codes, 64).tolist()
    assert (axis.size, Axis.of(codes[codes < 64], 64, False).size) == (65, 64)


def labelled(is_wrong):
    """Slots of one class."""
    return Slots(is_wrong.astype(int), (1, 2), False, None)


def test_at_most_eight_segments_the_weakest_first():
    level, place = np.divmod(np.arange(60 * 100), 100)
    slots = labelled((level < 10) & (place >= 5 * level))
    found = weak_segments(slots, [Axis.of(level, 60, False)], 0.05)
    assert found == [[(0, level, level)] for level in range(8)]


@pytest.mark.parametrize(("rivals", "is_found"), [(22, True), (23, False)])
def test_pairs_come_from_the_24_most_telling_columns(rivals, is_found):
    # The last two columns say nothing alone; each rival marks the same few wrong rows.
    a, b, rival = np.indices((2, 2, 200)).reshape(3, -1) // [[1], [1], [190]]
    axes = [Axis.of(codes, 2, False) for codes in (*[rival] * rivals, a, b)]
    found = weak_segments(labelled((a != b) | (rival == 1)), axes, 0.05)
    assert (
        any(len(conditions) == 2 and conditions[0].column == rivals for conditions in found)
        == is_found
    )


@pytest.mark.parametrize(
    ("by_step", "restates"),
    [
        ([[9, 0], [0, 9]], False),
        ([[9, 9, 0], [0, 9, 9]], True),
        ([[9, 9, 9], [0, 9, 9]], False),
        ([[9, 9, 0], [0, 9, 9], [0, 0, 9], [0, 0, 0]], True),
        ([[9, 9, 0], [9, 9, 9], [0, 0, 9]], False),
        ([[9, 0, 0], [9, 9, 0], [0, 9, 9], [0, 0, 9]], False),
    ],
)
def test_labels_made_by_cutting_the_score_restate_it(by_step, restates):
    assert _restates_score(np.array(by_step, float)[:, None].repeat(2, axis=1)) == restates


@pytest.mark.parametrize(("explained", "restates"), [(0.8999, False), (0.9001, True)])
def test_a_column_that_explains_nine_tenths_of_the_ranks_restates_the_score(explained, restates):
    of_step = np.array([9, 1, 2, 12, 5]) * 1e-30
    rank = stats.rankdata(np.arange(5).repeat([9, 1, 2, 12, 5]))

    def mass(mixed):
        return ((1 - mixed) * np.eye(6, 5) + mixed / 5 * (np.arange(6) < 5)[:, None]) * of_step

    def share(mixed):
        by_level = mass(mixed)[:5]
        means = by_level @ np.unique(rank) / by_level.sum(axis=1)
        return np.cov(means, aweights=by_level.sum(axis=1), bias=True) / rank.var()

    mixed = optimize.brentq(lambda x: share(x) - explained, 0, 1)
    assert _restates_score(mass(mixed)[:, None]) == restates


def test_a_column_that_restates_the_score_is_no_weak_segment():
    rng = np.random.default_rng(0)
    step = rng.integers(8, size=4000)
    y = rng.random(len(step)) < np.array([0.1, 0.1, 0.1, 0.1, 0.2, 0.5, 0.8, 0.95])[step]
    slots = Slots(y * 8 + step, (2, 8), True, None)
    assert weak_segments(slots, [Axis.of(step // 4, 2, False)], 0.05) == []
    # It goes by weight: one heavy row out of place would outweigh the others' squares.
    level, weight = step // 2, np.ones(len(step))
    level[step.argmax()], weight[step.argmax()] = 0, 20
    slots = Slots(y * 8 + step, (2, 8), True, Weights(weight))
    assert weak_segments(slots, [Axis.of(level, 4, False)], 0.05) == []


def test_a_pair_that_is_hardly_worse_than_its_neighbours_is_not_found_among_few():
    # 38 wrong in 100 is 2.8 standard errors short of all rows, and 2.6 short of a neighbour's 20.
    a, b, place = np.indices((2, 2, 100)).reshape(3, -1)
    slots = labelled(place < np.where(a & b, 38, 20))
    assert weak_segments(slots, [Axis.of(codes, 2, False) for codes in (a, b)], 0.05) == []


def test_a_pair_has_to_fall_clearly_short_of_all_rows_too():
    a, b, place = np.indices((2, 2, 100)).reshape(3, -1)
    wrong = np.array([[45, 0], [0, 30]])
    counts = labelled(place < wrong[a, b]).count([a, b], [2, 2])
    axes = [Axis.of(codes, 2, False) for codes in (a, b)]
    assert _best(counts, axes, False).shortfall == close(shortfall(0.55, 100, 1 - 75 / 400))
    counts = labelled(place < np.minimum(wrong, 20)[a, b]).count([a, b], [2, 2])
    assert _best(counts, axes, False).shortfall == 0


def test_rows_in_two_finds_are_set_aside_once():
    a, b, c, place = np.indices((4, 4, 4, 50)).reshape(4, -1)
    is_wrong = place < np.select([a == 0, b == 0, c == 0], [50, 30, 8], 0)
    axes = [Axis.of(codes, 4, False) for codes in (a, b, c)]
    assert weak_segments(labelled(is_wrong), axes, 0.05) == [[(k, 0, 0)] for k in range(3)]


def test_adjusted_accuracy_stays_a_share():
    # A group of the easy class that is all wrong, and one of the hard class that is all right.
    groups = np.array([[[[0, 20], [0, 0]], [[0, 0], [20, 0]], [[480, 0], [0, 480]]]], float)
    assert Skill.of(groups, groups.sum(axis=1), False).value[:2].tolist() == [0, 1]


def test_a_group_is_held_to_the_other_groups_where_they_are_worse_than_all_rows():
    inside = np.array([[0.6 * 50, 0.7 * 150], [50, 150]])
    assert reference_for(0.65, inside, inside.sum(axis=1)).tolist() == close([0.65, 0.6])
    assert reference_for(0.65, inside[:, :1], inside[:, 0] + 1e-14).tolist() == [0.65]
    # Within each group the score is noise, though over all rows it ranks well.
    groups = np.array([[[[450, 450, 0, 0], [50, 50, 0, 0]], [[0, 0, 50, 50], [0, 0, 450, 450]]]])
    assert not weak_groups(groups, True, 0.05).any()


def test_the_bar_for_one_group_or_none():
    assert [bar(tried, 0.05) for tried in (0, 1)] == close([stats.norm.isf(0.05)] * 2)
