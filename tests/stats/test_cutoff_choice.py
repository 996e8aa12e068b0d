"""Where a chosen cutoff is put, which others are nearly as good, and cross-fitting by hand."""

import math

import numpy as np
import pytest
from oracles import cells_at, close, sample

import fourfold as ff
from fourfold.stats.cutoffs import crossfit
from fourfold.stats.cutoffs.rule import cutoff_at
from fourfold.tally.sweep import Sweep

INF = math.inf


@pytest.mark.parametrize(
    ("scores", "position", "expected"),
    [
        ([0.9, 0.2], 0, 0.9),
        ([0.9, 0.2], 1, 0.6),
        ([0.71, 0.47], 1, 0.6),
        ([0.66, 0.48], 1, 0.57),
        ([0.31237, 0.31231], 1, 0.31234),
        ([0.9, 0.2], 2, 0),
        ([0.9, 0], 2, -1),
        ([0.9, -3.2], 2, -8),
        ([INF, 3.5, 1], 1, 3.5),
        ([INF, -INF], 1, 0),
        ([INF], 1, 0),
        ([1, -INF], 2, 0),
        ([INF, 3.5], 0, INF),
        ([16.0, 6.0], 1, 10),
        ([4, -INF], 1, 0),
        ([1.5e308, 1.3e308], 1, 1.4e308),
        (np.float32([0.3, 0.1]), 0, 0.3),
    ],
)
def test_a_cutoff_is_a_short_number_near_the_middle(scores, position, expected):
    assert cutoff_at(np.asarray(scores), position) == expected


@pytest.mark.parametrize("kind", [np.float32, np.float64])
@pytest.mark.parametrize("steps", [1, 2, 3, 20])
def test_a_cutoff_splits_scores_however_close(kind, steps):
    for lower in np.random.default_rng(0).random(30).astype(kind):
        upper = lower + kind(steps) * np.spacing(lower)
        cutoff = cutoff_at(np.array([upper, lower]), 1)
        assert lower <= kind(cutoff) < upper
        assert kind(cutoff) > lower or str(cutoff) == str(lower)


def youden(tp, fp, fn, tn):
    return tp / (tp + fn) - fp / (fp + tn)


@pytest.mark.parametrize(
    ("rows", "count", "options", "merit"),
    [
        (80, 1, {"cutoff": "best"}, youden),
        (1000, 10_000, {"cutoff": "best"}, youden),
        (80, 1, {"cost": "fn=50,fp=1"}, lambda tp, fp, fn, tn: -50 * fn - fp),
        (80, 1, {"cost": "fn=1,fp=50"}, lambda tp, fp, fn, tn: -fn - 50 * fp),
        (1000, 10**6, {"cost": "fn=2,fp=1"}, lambda tp, fp, fn, tn: -2 * fn - fp),
    ],
)
def test_nearly_as_good_is_within_a_standard_error_or_a_hundredth_of_the_gain(
    rows, count, options, merit
):
    y, p = sample(rows, distance=1)
    counts = np.full(rows, count)
    ev = ff.evaluate(truth=y, score=p, count=counts, **options)
    merits = np.array([merit(*cells_at(y, p, c, counts)) for c in [*np.sort(p)[::-1], -1]])
    gain = merits.max() - max(merits[0], merits[-1])
    se = ev["cost" if "cost" in options else "youden"].se
    is_near = [False, *(merits >= merits.max() - max(se, gain / 100)), False]
    fewest = most = int(merits.argmax())
    while is_near[fewest]:
        fewest -= 1
    while is_near[most + 2]:
        most += 1
    assert [(p > cutoff).sum() for cutoff in ev.near_best] == [most, fewest]


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize(("rows", "miss"), [(25, 3), (12, 50), (12, 0.1)])
def test_each_row_is_judged_at_the_cutoff_that_the_other_folds_choose(rows, miss, positive):
    y, p = sample(rows, distance=1, prevalence=0.4)
    y, p = y[np.argsort(-p)], np.sort(p)[::-1]
    label = y if positive else 1 - y
    ev = ff.evaluate(truth=label, score=p, positive=positive, cost={"fn": miss, "fp": 1})
    folds = crossfit._fold_shares(ev.choice.search.sweep).sum(axis=0) == 1
    assert (folds.reshape(10, 10, rows).sum(axis=1) == 1).all()
    tables = []
    for held in folds:
        rest = p[~held]
        cutoffs = [p[0], *(rest[1:] + rest[:-1]) / 2, -1]
        costs = [np.dot(cells_at(y[~held], rest, c), [0, 1, miss, 0]) for c in cutoffs]
        tables.append(cells_at(y[held], p[held], cutoffs[np.round(costs, 9).argmin()]))
    tp, fp, fn, tn = np.sum(tables, axis=0) / 10
    found = [ev.cross_fitted[name].value for name in ("recall", "fpr", "cost")]
    assert found == close([tp / (tp + fn), fp / (fp + tn), miss * fn + fp])


def test_a_share_is_of_the_weight_and_a_number_is_of_the_rows():
    given = {"truth": [1, 0, 1, 0], "score": [0.9, 0.7, 0.5, 0.3], "weight": [1, 1, 1, 7]}
    assert [ff.evaluate(**given, top=top).choice.rows_flagged for top in ("30%", 2)] == [3, 2]
    y, p = sample(100)
    assert ff.evaluate(truth=y, score=p, top="29%").choice.rows_flagged == 29


def test_a_score_of_minus_infinity_is_never_flagged():
    ev = ff.evaluate(truth=[1, 0, 1], score=[2, 1, -INF], cost="fn=9,fp=1")
    assert (ev["cost"].value, ev.choice.rows_flagged) == (9, 1)


@pytest.mark.parametrize(
    ("truth", "cost", "flags_all"),
    [
        ([1, 0, 1], "fn=9,fp=1", True),
        ([1, 0, 1], "fn=1,fp=1", True),
        ([1, 0, 1], "fn=1,fp=9", False),
        ([0, 0, 1], "fn=2,fp=1", False),
    ],
)
def test_whether_flagging_every_row_is_as_good(truth, cost, flags_all):
    assert ff.evaluate(truth=truth, score=[0.9, 0.5, 0.1], cost=cost).choice.flags_all == flags_all


def test_where_no_cutoff_is_better_than_another_all_are_as_good():
    given = {"truth": [1, 0, 1], "score": [0.9, 0.5, 0.1]}
    assert ff.evaluate(**given, cost="tp=2,fp=2,fn=2,tn=2").near_best == (0, 0.9)
    assert ff.evaluate(**given, top=1).near_best is None


def test_a_goal_that_doing_nothing_has_no_value_for_allows_a_standard_error():
    y, p = sample(200)
    ev = ff.evaluate(truth=y, score=p, goal="precision", subject_to="recall>=0.5")
    lowest = np.flatnonzero(np.sort(p) > ev.near_best[0])[0]
    inside, beyond = (y[p.argsort()][start:].mean() for start in (lowest, lowest - 1))
    assert beyond < ev["precision"].value - ev["precision"].se <= inside


def test_the_unit_of_cost_does_not_move_the_cutoff():
    y, p = sample(50)
    dear, cheap = (ff.evaluate(truth=y, score=p, cost={"fn": 3 * k, "fp": k}) for k in (1, 1e-18))
    assert cheap.cutoff == dear.cutoff


def test_rounding_dust_is_no_reason_to_flag_rows():
    weight = np.random.default_rng(0).random(20).repeat(2) * np.tile([1, 3], 20)
    ev = ff.evaluate(truth=[0, 1] * 20, score=np.arange(40) // 2, weight=weight, cutoff="best")
    assert ev.choice.rows_flagged == 0


@pytest.mark.parametrize(("effective", "rows"), [(1.8, 2), (2.5 + 2e-7, 2), (2.5 + 2e-6, 3)])
def test_tied_rows_are_dealt_as_the_equal_rows_that_they_are_worth(effective, rows):
    mass = np.full((2, 1), effective)
    shares = crossfit._fold_shares(Sweep(np.ones(1), mass, mass, mass))
    assert shares[shares > 0].min() == 1 / rows


def test_on_many_rows_the_choice_hardly_flatters():
    y, p = sample(30_000)
    ev = ff.evaluate(truth=y, score=p, cutoff="best")
    assert 0 < ev["youden"].value - ev.cross_fitted["youden"].value < 0.01
