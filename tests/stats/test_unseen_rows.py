"""Intervals where the rows that would matter most are heavy, and the sample holds none of them."""

import math
from itertools import product

import numpy as np
import pytest
from oracles import close, slopes
from scipy import stats

import fourfold as ff


def weighted(cells, weights, **options):
    """Cells of a matrix in reading order, with the weight of a row in each."""
    actual, predicted = np.divmod(np.arange(len(cells)), math.isqrt(len(cells)))
    return ff.evaluate(truth=actual, predicted=predicted, count=cells, weight=weights, **options)


def wilson(hits, rows):
    return tuple(stats.binomtest(hits, rows).proportion_ci(0.95, "wilson"))


@pytest.mark.parametrize("scale", [1, 1e-9])
def test_with_sampled_negatives_sixty_hits_weigh_as_much_as_three_false_alarms(scale):
    ev = weighted([50, 0, 5, 60], np.array([20, 20, 1, 1]) * scale)
    assert ev["precision"].low == close(wilson(3, 3)[0])
    assert (ev["recall"].low, ev["recall"].high) == close(wilson(60, 65))


def test_with_sampled_unflagged_rows_sixty_hits_weigh_as_much_as_three_misses():
    ev = weighted([50, 5, 0, 60], [20, 1, 20, 1])
    assert ev["recall"].low == close(wilson(3, 3)[0])
    assert (ev["precision"].low, ev["precision"].high) == close(wilson(60, 65))


def test_swapping_truth_and_answers_swaps_what_is_unseen():
    by_class = weighted([50, 0, 5, 60], [20, 20, 1, 1])["f1"]
    by_answer = weighted([50, 5, 0, 60], [20, 1, 20, 1])["f1"]
    assert by_answer.low == pytest.approx(by_class.low, abs=0.04)
    assert by_answer.low < 0.8


def test_without_any_error_weights_are_taken_to_follow_the_classes():
    ev = weighted([50, 0, 0, 60], [20, 20, 1, 1])
    assert ev["precision"].low == close(wilson(3, 3)[0])
    assert ev["recall"].low == close(wilson(60, 60)[0])
    assert ev["npv"].low == close(wilson(50, 50)[0])


@pytest.mark.parametrize(
    ("truth", "score", "weight", "rows"),
    [
        ([0, 1, 1], [0.05, 0.05, 0.95], [20, 1, 1], 3),
        ([0, 1, 1], [0.05, 0.05, 0.95], [20, 20, 1], 60),
    ],
    ids=["by class", "by score"],
)
def test_a_calibration_bin_without_negatives_allows_for_their_weight(truth, score, weight, rows):
    ev = ff.evaluate(truth=truth, score=score, weight=weight, count=[50, 5, 60])
    assert ev.curve("calibration")["low"][-1] == close(wilson(rows, rows)[0])


@pytest.mark.parametrize("name", ["precision[5]", "precision_macro", "f1_macro", "lift_macro"])
def test_light_classes_beside_a_heavy_one_are_covered(name):
    chances = np.full((6, 6), 0.01) + 0.94 * np.eye(6)
    weights = np.repeat([100, 1, 1, 1, 1, 1], 6)
    true = weighted((chances.ravel() * 100).round().astype(int), weights)[name].value
    samples = np.random.default_rng(0).multinomial(50, chances, (60, 6)).reshape(60, -1)
    found = [weighted(cells, weights)[name] for cells in samples]
    assert np.mean([each.low <= true <= each.high for each in found]) >= 0.85


@pytest.mark.parametrize("negative_weight", [1, 20])
def test_the_error_of_a_large_calibration_error_is_the_delta_methods(negative_weight):
    truth, score = np.array([0, 1] * 3), np.repeat([0.15, 0.55, 0.95], 2)
    count, weight = np.array([900, 20, 800, 100, 500, 400]), np.where(truth, 1, negative_weight)

    def ece(rows):
        gaps = (rows * weight * (score - truth)).reshape(3, 2).sum(axis=1)
        return np.abs(gaps).sum() / (rows * weight).sum()

    ev = ff.evaluate(truth=truth, score=score, count=count, weight=weight)
    assert ev["ece"].se == close(math.sqrt(slopes(ece, count) ** 2 @ count), 1e-6)


def test_a_few_heavy_false_alarms_crown_no_winner():
    truth = np.arange(6).repeat(25)
    unlucky = truth.copy()
    unlucky[:3] = 1, 2, 3
    cmp = ff.compare(
        truth=truth,
        predicted={"lucky": truth, "unlucky": unlucky},
        weight=np.where(truth, 1, 100),
        goal="f1_macro",
    )
    assert stats.binomtest(0, 3).pvalue > 0.05
    assert cmp.tied


def test_under_weights_a_gap_varies_as_much_as_swapping_the_answers_would():
    count, weight = np.array([4000, 300, 6000, 100]), np.array([5, 5, 1, 1])
    cmp = ff.compare(
        truth=[0, 0, 1, 1],
        predicted={"a": [0, 1, 1, 0], "b": [1, 0, 0, 1]},
        count=count,
        weight=weight,
        goal="accuracy",
    )
    # A fair coin adds or takes each row's weight.
    se = math.sqrt(count @ weight**2) / (count @ weight)
    assert cmp.gap("a", "b").se == pytest.approx(se, rel=0.025)


def test_swaps_that_leave_a_model_without_a_precision_are_passed_over():
    truth, weight = np.repeat([1, 0], 3), np.repeat([1, 2], 3)
    cmp = ff.compare(
        truth=truth, predicted={"a": truth, "b": 1 - truth}, weight=weight, goal="precision"
    )
    _, *swaps, _ = map(np.array, product([False, True], repeat=6))
    gaps = [
        np.average(truth, weights=weight * dealt) - np.average(truth, weights=weight * ~dealt)
        for dealt in swaps
    ]
    assert cmp.gap("a", "b").se == pytest.approx(np.std(gaps), rel=0.03)


@pytest.mark.filterwarnings("error")
def test_a_row_whose_squared_weight_underflows_counts_for_nothing():
    def gap(weight):
        answers = {"a": [1, 0, 1, 1, 0], "b": [0, 0, 0, 1, 1]}
        options = {"count": [1, 30, 20, 9, 5], "weight": [weight, 1, 2, 2, 1], "goal": "f1"}
        return ff.compare(truth=[0, 0, 1, 1, 0], predicted=answers, **options).gap("a", "b")

    assert gap(1e-170).difference == close(gap(0).difference)
    assert gap(1e-170).se == pytest.approx(gap(0).se, rel=0.05)


@pytest.mark.filterwarnings("error")
def test_answers_whose_every_swap_leaves_a_class_unflagged_are_still_compared():
    truth = np.arange(60)
    answers = {"right": truth, "wrong": np.roll(truth, 1)}
    cmp = ff.compare(truth=truth, predicted=answers, weight=1 + truth / 60, goal="precision_macro")
    assert (cmp.best, cmp.tied) == ("right", [])


def test_a_ratio_has_ends_where_imagined_rows_outweigh_a_class():
    ev = ff.evaluate(truth=[2, 4, 2], predicted=[1, 0, 2], weight=[0.35, 0.016, 11.4])
    assert 0 <= ev["lr_minus_macro"].low < ev["lr_minus_macro"].high < math.inf
