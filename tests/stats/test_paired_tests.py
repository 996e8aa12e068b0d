"""The gap between two models against textbook tests."""

import math

import numpy as np
import pytest
from oracles import class_sample, close, placements, sample, slopes
from scipy import stats
from sklearn import metrics as sk

import fourfold as ff
from fourfold.stats.paired import cells as joint_cells
from fourfold.stats.paired.gaps import Noise, holm, normal_gap
from fourfold.stats.paired.resample import _Resamples
from fourfold.stats.settings import Settings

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
    assert (found.method, gap(y, first, second, goal="ks").method) == (
        "paired DeLong",
        "paired per-row influence",
    )
    back = found.reversed()
    assert (back.difference, back.low, back.high) == (-found.difference, -found.high, -found.low)


@pytest.mark.parametrize(
    ("first_only", "second_only", "agreed"),
    [(9, 2, 30), (0, 0, 5), (3, 3, 5), (0, 1, 9), (3, 0, 0), (0, 3, 0)],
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
        ((20, 1), {"goal": "roc_auc"}, 1),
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
    assert gap(y, y * 0.0, y * 1.0).p == close(p)


def test_holm_steps_down_and_stops_at_one():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6])).tolist() == close([0.09, 0.04, 0.09, 0.6])
    assert holm(np.array([0.7, 0.6])).tolist() == [1, 1]


def test_rounding_dust_is_neither_a_gap_nor_a_variance():
    noise = Noise(np.array([[1 + 1e-15, 1], [1, 1]]), "")
    assert noise.of_gap(0, 1) == 0
    assert [normal_gap(1e-16, dust, noise, Settings()).p for dust in (0, 1e-34)] == [1, 1]


def test_a_t_test_on_one_or_two_rows():
    first, second = np.array([0.1, 0.8]), np.array([0.4, 0.3])
    theirs = stats.ttest_rel((first - [0, 1]) ** 2, (second - [0, 1]) ** 2)
    assert gap([0, 1], first, second, goal="brier").p == close(theirs.pvalue)
    alone = gap([1], [0.8], [0.3], goal="brier")
    assert (alone.low, alone.high) == close((-0.45 - 1, -0.45 + 1))


def test_a_goal_that_is_undefined_for_all_has_no_pairs():
    cmp = ff.compare(truth=[0, 1], predicted={"a": [0, 0], "b": [0, 0]}, goal="precision")
    assert cmp.pairs().is_empty()


def test_at_chosen_cutoffs_the_cost_per_row_is_the_cost_over_the_rows():
    y, first, second = rivals(40)
    total, each = (
        gap(y, first, second, cost="fn=4,fp=1", goal=g) for g in ("cost", "cost_per_row")
    )
    assert (each.low, each.high, each.p) == close((total.low / 40, total.high / 40, total.p))


@pytest.mark.parametrize(("cells", "is_drawn"), [(5000, True), (5001, False)])
def test_up_to_5000_joint_cells_are_drawn_on(cells, is_drawn):
    y, first, second = np.indices((18, 18, 18)).reshape(3, -1)[:, :cells]
    cmp = ff.compare(truth=y, predicted={"a": first, "b": second}, goal="kappa")
    found = joint_cells.gaps([ev.card for ev in cmp.evaluations], cmp.plan.goal)
    assert bool(found) == is_drawn


def resamples(sizes):
    y = np.arange(len(sizes)).repeat(sizes)
    return _Resamples([ff.evaluate(truth=y, predicted=y[::-1], classes=range(len(sizes))).card])


@pytest.mark.parametrize(
    ("sizes", "each", "thinning"),
    [((3332, 0, 5000), 1666, 2), ((3332, 1, 5000), 1666, 1), ((5,) * 1300, 4, 1.25)],
)
def test_the_noise_of_a_thinned_sample_is_scaled_back(sizes, each, thinning):
    found = resamples(sizes)
    assert len(found.mass) == np.minimum(sizes, each).sum()
    values = [[1, 2, 6], [3, 1, 1]]
    assert found.noise(values, "").covariance == close(np.cov(values) / thinning)


def test_only_resamples_that_give_every_model_a_value_count():
    noise, nan = resamples((2, 2)).noise, math.nan
    assert noise([[1, nan, 3], [2, 2, 6]], "").covariance.tolist() == [[2, 4], [4, 8]]
    assert noise([[1, nan], [2, 2]], "").covariance.tolist() == [[0, 0], [0, 0]]
    assert noise([[1, 1], [2, 2]], "", np.array([3, 4])).of_gap(0, 1) == 25


def test_a_tiny_standard_error_counts_and_rounding_dust_does_not():
    noise, settings = Noise(np.empty(0), ""), Settings()
    assert normal_gap(2e-10, 1e-20, noise, settings).p == close(2 * stats.norm.sf(2))
    assert normal_gap(1e-16, 1e-34, noise, settings).p == 1
