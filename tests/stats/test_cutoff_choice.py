"""Where a chosen cutoff is put, which others are nearly as good, and cross-fitting by hand."""

import math

import numpy as np
import pytest
from oracles import cells_at, close, sample

import fourfold as ff
from fourfold.stats.cutoffs import crossfit
from fourfold.stats.cutoffs.rule import cutoff_at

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
        assert lower <= kind(cutoff_at(np.array([upper, lower]), 1)) < upper


def youden(tp, fp, fn, tn):
    return tp / (tp + fn) - fp / (fp + tn)


@pytest.mark.parametrize(
    ("rows", "count", "options", "merit"),
    [
        (80, 1, {"cutoff": "best"}, youden),
        (300, 10_000, {"cutoff": "best"}, youden),
        (80, 1, {"cost": "fn=50,fp=1"}, lambda tp, fp, fn, tn: -50 * fn - fp),
        (80, 1, {"cost": "fn=1,fp=50"}, lambda tp, fp, fn, tn: -fn - 50 * fp),
        (300, 10**6, {"cost": "fn=2,fp=1"}, lambda tp, fp, fn, tn: -2 * fn - fp),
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
