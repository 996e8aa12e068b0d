"""What counts as a weak segment, and what is tried, on tables made to sit at each limit."""

import math

import numpy as np
import pytest
from oracles import close
from scipy import optimize, stats

from fourfold.stats.weakness.search import Axis, _best, _restates_score, weak_segments
from fourfold.stats.weakness.skill import Skill, bar, weak_groups
from fourfold.tally.slots import Slots
from fourfold.tally.weights import Weights


def test_the_least_rows_gap_and_variance():
    groups = np.array([[[[5, 5], [5, 5]], [[5, 5], [5, 4]], [[0, 0], [0, 0]]]], float)
    for is_ranking, worth in ((True, [12.5, 0, 0]), (False, [20, 0, 0])):
        assert Skill.of(groups, groups.sum(axis=1), is_ranking).worth.tolist() == worth
    found = Skill(np.array([0, 0.001]), np.array([800, 800])).short_of(Skill(0.05, 800))
    assert found.tolist() == close([0.05 / math.sqrt(0.05 * 0.95 / 400), 0])
    assert Skill(np.array(0), np.array(50)).short_of(Skill(1, 50)) == close(50)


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
    assert _best(counts, axes, False).shortfall == close(
        (0.45 - 30 / 300) / math.sqrt(0.45 * 0.55 * (1 / 100 + 1 / 300))
    )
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
    groups, overall = Skill(np.array([0.6, 0.7]), np.array([50, 150])), Skill(0.9, np.array(200))
    inside = np.stack([groups.worth * groups.value, groups.worth])
    expected = 0.1 / math.sqrt(0.24 / 50 + 0.24 / 150), 0
    assert groups.shortfall(overall, inside, inside.sum(axis=1)).tolist() == close(expected)
    # With no other group to go by, all rows stand in.
    alone = groups.shortfall(overall, inside[:, :1], inside[:, 0] + 1e-14)[0]
    assert alone == close(0.3 / math.sqrt(0.24 / 50 + 0.24 / 200))
    # Within each group the score is noise, though over all rows it ranks well.
    groups = np.array([[[[450, 450, 0, 0], [50, 50, 0, 0]], [[0, 0, 50, 50], [0, 0, 450, 450]]]])
    assert not weak_groups(groups, True, 0.05).any()


def test_the_bar_for_one_group_or_none():
    assert [bar(tried, 0.05) for tried in (0, 1)] == close([stats.norm.isf(0.05)] * 2)


def test_a_gap_of_just_the_least_size_to_all_rows_counts():
    groups = Skill(np.array([0, 0.5]), np.array([50, 50]))
    inside = np.stack([groups.worth * groups.value, groups.worth])
    found = [groups.shortfall(Skill(v, 100), inside, inside.sum(axis=1))[0] for v in (0.05, 0.049)]
    assert found == close([5, 0])
