"""The gap between two models against textbook tests."""

import math

import numpy as np
import pytest
from oracles import class_sample, close, placements, sample, slopes
from scipy import stats
from sklearn import metrics as sk

import fourfold as ff
from fourfold.stats.paired.gaps import holm

Z = stats.norm.ppf(0.975)


def gap(truth, first, second, kind="score", **options):
    return ff.compare(truth=truth, **{kind: {"a": first, "b": second}}, **options).gap("a", "b")


def rivals(rows, **how):
    y, p = sample(rows, **how)
    return y, p, (p + np.random.default_rng(1).random(rows)) / 2


@pytest.mark.parametrize(("goal", "stretch"), [("roc_auc", 1), ("gini", 2)])
def test_delong(goal, stretch):
    y, first, second = rivals(400)
    sides = [a - b for a, b in zip(placements(y, first), placements(y, second), strict=True)]
    difference = stretch * sides[0].mean()
    se = stretch * math.sqrt(sum(side.var(ddof=1) / len(side) for side in sides))
    found = gap(y, first, second, goal=goal)
    assert (found.low, found.high) == close((difference - Z * se, difference + Z * se))
    assert (found.z, found.p) == close((difference / se, 2 * stats.norm.sf(difference / se)))
    back = found.reversed()
    assert (back.difference, back.low, back.high) == (-found.difference, -found.high, -found.low)


@pytest.mark.parametrize(
    ("first_only", "second_only", "agreed"),
    [(9, 2, 30), (0, 0, 5), (0, 1, 9), (3, 0, 0), (0, 3, 0)],
)
@pytest.mark.parametrize(("goal", "sign"), [("recall", 1), ("fnr", -1), ("specificity[0]", 1)])
def test_mcnemar_with_bonett_and_prices_interval(first_only, second_only, agreed, goal, sign):
    count = [first_only, second_only, agreed, 7]
    found = gap([1, 1, 1, 0], [1, 0, 1, 1], [0, 1, 1, 0], "predicted", count=count, goal=goal)
    rows = sum(count[:3])
    p12, p21 = (first_only + 1) / (rows + 2), (second_only + 1) / (rows + 2)
    se = math.sqrt((p12 + p21 - (p12 - p21) ** 2) / (rows + 2))
    low, high = np.clip(sign * (p12 - p21) + np.array([-Z, Z]) * se, -1, 1)
    assert (found.low, found.high, found.se) == close((low, high, se))
    differing = first_only + second_only
    assert found.p == close(stats.binomtest(first_only, differing).pvalue if differing else 1)


def test_mcnemar_among_classes_counts_only_right_against_wrong():
    y, p = class_sample(200, 20)
    first, second = p.argmax(axis=1), (p * np.random.default_rng(1).random(p.shape)).argmax(axis=1)
    theirs = stats.binomtest(
        ((first == y) > (second == y)).sum(), ((first == y) != (second == y)).sum()
    )
    assert gap(y, first, second, "predicted", goal="accuracy").p == close(theirs.pvalue)


@pytest.mark.parametrize(("goal", "rows"), [("cost", 400), ("cost_per_row", 1), ("brier", 1)])
def test_the_t_test(goal, rows):
    y, first, second = rivals(400)
    losses = [
        (p - y) ** 2 if goal == "brier" else rows * np.where(p > 0.5, 1 - y, 4 * y)
        for p in (first, second)
    ]
    theirs = stats.ttest_rel(*losses)
    found = gap(y, first, second, goal=goal, cost="fn=4,fp=1", cutoff=0.5)
    assert (found.p, found.low, found.high) == close(
        (theirs.pvalue, *theirs.confidence_interval()), 1e-9
    )


@pytest.mark.parametrize("prevalence", [None, 0.3])
def test_the_t_test_with_weights(prevalence):
    y, first, second = rivals(1000)
    w = np.random.default_rng(2).uniform(0.5, 2, len(y))
    w[y == 1] *= 0.3 / 0.7 * w[y == 0].sum() / w[y == 1].sum()
    apart = (first - y) ** 2 - (second - y) ** 2
    stratum = y if prevalence else 0 * y
    apart -= (np.bincount(stratum, w * apart) / np.bincount(stratum, w))[stratum]
    rows = w.sum() ** 2 / (w @ w)
    se = math.hypot(*w * apart) / w.sum() * math.sqrt(rows / (rows - 1))
    found = gap(y, first, second, goal="brier", weight=w, prevalence=prevalence)
    assert (found.se, found.high - found.difference) == close(
        (se, stats.t(rows - 1).ppf(0.975) * se)
    )


def test_draws_on_joint_cells_give_the_delta_methods_error():
    y, first, second = rivals(5000)
    actual, a, b = np.indices((2, 2, 2)).reshape(3, -1)
    cells = np.bincount(4 * y + 2 * (first > 0.5) + (second > 0.5))

    def apart(w):
        return sk.f1_score(actual, a, sample_weight=w) - sk.f1_score(actual, b, sample_weight=w)

    se = math.sqrt(slopes(apart, cells) ** 2 @ cells)
    assert gap(y, first, second, goal="f1").se == pytest.approx(se, rel=0.04)


@pytest.mark.parametrize(
    ("sizes", "options", "reach"),
    [
        ((20, 5), {"goal": "roc_auc"}, 1 / 5),
        ((99, 300), {"goal": "roc_auc"}, 1 / 99),
        ((100, 300), {"goal": "roc_auc"}, 0),
        ((20, 5), {"goal": "brier"}, 1 / 25),
        ((20, 5), {"goal": "brier", "cost": "fn=4,fp=1"}, 1 / 25),
        ((20, 5), {"cost": "fn=4,fp=1", "cutoff": 0.5, "weight": [3] * 25}, 4 * 3),
        ((20, 5), {"cost": "fn=4,fp=1", "cutoff": 0.5, "goal": "cost_per_row"}, 4 / 25),
        ((20, 5, 9, 0), {"goal": "roc_auc_macro"}, 1 / 15),
        ((20, 5, 9), {"goal": "roc_auc[2]"}, 1 / 9),
        ((20, 5, 1), {"goal": "roc_auc[2]"}, 1),
    ],
)
def test_copies_on_few_rows_could_still_differ_by_one_row(sizes, options, reach):
    y = np.arange(len(sizes)).repeat(sizes)
    p = np.random.default_rng(0).dirichlet(np.ones(len(sizes)), len(y))
    p = p[:, 1] if len(sizes) == 2 else p
    found = gap(y, p, p, **options)
    assert (found.low, found.high, found.se, found.p) == close((-reach, reach, 0, 1))
    assert math.isnan(found.z)


@pytest.mark.parametrize(("rows", "p"), [(4, 2 * stats.norm.sf(0.5 * 4 * Z)), (100, 0)])
def test_a_gap_without_variance_is_as_sure_as_its_rows_allow(rows, p):
    y = np.array([0, 1] * rows)
    found = gap(y, y * 1.0, y * 0.0)
    assert (found.difference, found.se, found.p) == close((0.5, 0, p))


def test_holm_steps_down_and_stops_at_one():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6])).tolist() == close([0.09, 0.04, 0.09, 0.6])
    assert holm(np.array([0.7, 0.6])).tolist() == [1, 1]
