"""Curves and gains against their definitions, row by row."""

import numpy as np
import pytest
from oracles import cells_at, class_sample, close, sample
from scipy import stats
from sklearn import metrics as sk

import fourfold as ff

Y, P = sample(60)
P = P.round(2)
WEIGHT = np.random.default_rng(0).integers(1, 9, len(Y)) / 4


@pytest.mark.parametrize(
    ("kind", "axes"),
    [
        ("roc", ("fpr", "recall")),
        ("pr", ("recall", "precision")),
        ("gain", ("flagged_share", "recall")),
        ("lift", ("flagged_share", "lift")),
    ],
)
def test_each_point_has_the_counts_of_its_cutoff(kind, axes):
    curve = ff.evaluate(truth=Y, score=P, weight=WEIGHT).curve(kind)[1:]
    tp, fp, fn, tn = np.array([cells_at(Y, P, cutoff, WEIGHT) for cutoff in curve["cutoff"]]).T
    expected = {"tp": tp, "fp": fp, "fn": fn, "tn": tn, "fpr": fp / (fp + tn)}
    expected |= {"recall": tp / (tp + fn), "precision": tp / (tp + fp)}
    expected["flagged_share"] = (tp + fp) / WEIGHT.sum()
    expected["lift"] = expected["recall"] / expected["flagged_share"]
    for name in (*axes, "tp", "fp", "fn", "tn"):
        assert curve[name].to_numpy() == close(expected[name]), name


def test_a_curve_of_one_class_among_several_sets_it_against_the_rest():
    y, p = class_sample(15, 3)
    curve = ff.evaluate(truth=y, score=p).curve("balanced_accuracy", label=2)
    theirs = [sk.balanced_accuracy_score(y == 2, p[:, 2] > cutoff) for cutoff in curve["cutoff"]]
    assert curve["balanced_accuracy"].to_list() == close(theirs)


def test_the_cost_per_row_by_cutoff():
    curve = ff.evaluate(truth=Y, score=P, weight=WEIGHT, cost="fn=3,fp=1").curve("cost_per_row")
    _, fp, fn, _ = np.array([cells_at(Y, P, cutoff, WEIGHT) for cutoff in curve["cutoff"]]).T
    assert curve["cost_per_row"].to_numpy() == close((3 * fn + fp) / WEIGHT.sum())


@pytest.mark.parametrize("weight", [1, 2.5])
def test_calibration(weight):
    ev = ff.evaluate(truth=Y, score=P / 2, weight=np.full(len(Y), weight), bins=8)
    bins = (P / 2 * 8).astype(int)
    expected = []
    for k in np.unique(bins):
        y, p = Y[bins == k], P[bins == k] / 2
        ends = stats.binomtest(y.sum(), len(y)).proportion_ci(method="wilson")
        expected.append([k, k / 8, (k + 1) / 8, weight * len(y), p.mean(), y.mean(), *ends])
    assert ev.curve("calibration").to_numpy() == close(np.array(expected))


@pytest.mark.parametrize("groups", [1, 6, 10, 60])
def test_gains_share_ties_pro_rata(groups):
    order = np.argsort(-P)
    shared = np.array([Y[score == P].mean() for score in P[order]]).reshape(groups, -1)
    share, found = np.arange(1, groups + 1) / groups, shared.sum(axis=1).cumsum()
    expected = {
        "group": np.arange(1, groups + 1),
        "share": share,
        "lowest_score": P[order].reshape(groups, -1)[:, -1],
        "rows": np.full(groups, 60 / groups),
        "positives": shared.sum(axis=1),
        "response_rate": shared.mean(axis=1),
        "lift": shared.mean(axis=1) / Y.mean(),
        "cumulative_positives": found,
        "cumulative_response_rate": found / (60 * share),
        "captured": found / Y.sum(),
        "cumulative_lift": found / (60 * share) / Y.mean(),
    }
    gains = ff.evaluate(truth=Y, score=P).gains(groups)
    for name, values in expected.items():
        assert gains[name].to_numpy() == close(values), name


def test_rounding_moves_no_border_of_a_gains_table():
    p = np.arange(50, 0, -1) / 51
    gains = ff.evaluate(truth=Y[:50], score=p, weight=np.full(50, 0.1)).gains(50)
    assert gains["lowest_score"].to_list() == p.tolist()


def test_net_benefit():
    curve = ff.evaluate(truth=Y, score=P, weight=WEIGHT).curve("net_benefit")
    expected = []
    for cutoff in np.arange(1, 100) / 100:
        gain = np.where(Y, 1, -cutoff / (1 - cutoff))
        expected.append([cutoff, *np.average([gain * (cutoff < P), gain], 1, WEIGHT), 0])
    assert curve.to_numpy() == close(np.array(expected))


def test_the_last_row_counts_in_the_gains():
    gains = ff.evaluate(truth=[1, 0, 0, 1], score=[0.9, 0.7, 0.5, 0.3]).gains(2)
    assert gains["captured"].to_list() == [0.5, 1]


def test_every_count_metrics_curve_has_the_values_of_its_cutoffs():
    ev = ff.evaluate(truth=Y, score=P, weight=WEIGHT)
    cutoffs = ev.curve(points=4)["cutoff"]
    for name in (metric.name for metric in ev.card.metrics if metric.needs_matrix):
        expected = [ev.at(cutoff)[name].value for cutoff in cutoffs]
        assert ev.curve(name, points=4)[name].to_list() == close(expected), name
