"""A row's influence on a ranking metric is the metric's derivative by that row's weight."""

import math
from itertools import permutations

import numpy as np
import pytest
from oracles import class_sample, close, sample, slopes
from scipy import stats
from sklearn import metrics as sk

import fourfold as ff
from fourfold.stats.influence import row_influences
from fourfold.stats.metrics.ranking_noise import unbiased


def auc(y, p, w):
    wins = (np.sign(p[y, None] - p[~y]) + 1) / 2
    return w[y] @ wins @ w[~y] / w[y].sum() / w[~y].sum()


def ks(y, p, w):
    flagged = p >= p[:, None]
    return np.abs(flagged @ (w * y) / w[y].sum() - flagged @ (w * ~y) / w[~y].sum()).max()


def average_precision(y, p, w):
    flagged = p >= p[y, None]
    return np.average(flagged @ (w * y) / (flagged @ w), weights=w[y])


NAIVE = {"roc_auc": auc, "ks": ks, "average_precision": average_precision}
WEIGHT = np.random.default_rng(0).uniform(0.5, 3, 30)


def averaged(naive, average, y, p, w):
    own = np.eye(3, dtype=bool)[y]
    if average == "micro":
        return naive(own.ravel(), p.ravel(), w.repeat(3))
    if average == "ovo":
        pairs = ((a, (y == a) | (y == b)) for a, b in permutations(range(3), 2))
        return np.mean([naive(y[rows] == a, p[rows, a], w[rows]) for a, rows in pairs])
    each = [naive(own[:, k], p[:, k], w) for k in range(3)]
    return np.average(each, weights=w @ own if average == "weighted" else None)


def influence(ev, name):
    return sum(row_influences(ev.card.tallies, ev.figures.ask(name)))


def standard_error(slope, y, w):
    """With n / (n − 1) for the effective rows of each class."""
    rows = (np.bincount(y, w) ** 2 / np.bincount(y, w**2))[y]
    return math.sqrt((slope * w) ** 2 @ (rows / (rows - 1)))


@pytest.mark.parametrize("name", NAIVE)
@pytest.mark.parametrize("digits", [1, 9])
@pytest.mark.parametrize("direction", [1, -1])
def test_one_score(name, digits, direction):
    y, p = sample(30, distance=1)
    p = direction * p.round(digits)
    slope = slopes(lambda w: NAIVE[name](y == 1, p, w), WEIGHT)
    ev = ff.evaluate(truth=y, score=p, weight=WEIGHT)
    assert influence(ev, name) == close(slope, 1e-8)
    assert ev[name].se == close(standard_error(slope, y, WEIGHT), 1e-8)


@pytest.mark.parametrize("name", NAIVE)
def test_given_shares_take_no_noise_from_the_size_of_the_classes(name):
    y, p = sample(30, distance=1)

    def at_shares(w):
        return NAIVE[name](y == 1, p, w * (np.array([0.9, 0.1]) / np.bincount(y, w))[y])

    ev = ff.evaluate(truth=y, score=p, weight=WEIGHT, prevalence=0.1)
    slope = slopes(at_shares, WEIGHT)
    assert influence(ev, name) * ev.data.truth.weights.mass == close(slope * WEIGHT, 1e-8)
    assert ev[name].se == close(standard_error(slope, y, WEIGHT), 1e-8)


@pytest.mark.parametrize(
    ("name", "average"),
    [(n, a) for n in NAIVE for a in ("macro", "weighted", "micro")] + [("roc_auc", "ovo")],
)
def test_averages_and_their_paired_test(name, average):
    y, p = class_sample(30, 3, strength=0.8)
    scores = {"a": p.round(2), "b": p * np.random.default_rng(1).random(p.shape)}
    first, second = (
        slopes(lambda w, s=s: averaged(NAIVE[name], average, y, s, w), WEIGHT)
        for s in scores.values()
    )
    cmp = ff.compare(truth=y, score=scores, weight=WEIGHT, goal=f"{name}_{average}")
    assert influence(cmp["a"], cmp.goal) == close(first, 1e-8)
    slack = 0.005 if name == "average_precision" else 1e-8  # its jackknife is a little wider
    assert cmp.gap("a", "b").se == close(standard_error(first - second, y, WEIGHT), slack)
    assert cmp["a"][cmp.goal].value == close(averaged(NAIVE[name], average, y, scores["a"], WEIGHT))
    # One model's error is put together from its classes' own, and so is only near this.
    assert cmp["a"][cmp.goal].se == pytest.approx(standard_error(first, y, WEIGHT), rel=0.35)


@pytest.mark.parametrize("digits", [1, 9])
@pytest.mark.parametrize("heavy", [1, 50])
def test_the_paired_test_of_average_precision_leaves_out_each_negative(digits, heavy):
    y, p = sample(30, distance=1)
    w, scores = np.where(y, 1.0, heavy), {"a": p.round(digits), "b": np.cos(7 * p)}

    def apart(w):
        a, b = (sk.average_precision_score(y, s, sample_weight=w) for s in scores.values())
        return a - b

    left_out = np.array([apart(w) - apart(w * kept) for kept in 1 - np.eye(30)]) / w
    se = standard_error(np.where(y, slopes(apart, w), left_out), y, w)
    gap = ff.compare(truth=y, score=scores, weight=w, goal="average_precision").gap("a", "b")
    assert gap.se == close(se, 1e-8)
    assert gap.p == close(2 * stats.t(2 + y.sum() / heavy).sf(abs(apart(w)) / se), 1e-7)


def test_given_shares_fix_the_weights_of_a_weighted_average():
    y, p = sample(30, distance=1)
    ev = ff.evaluate(truth=y, score=np.c_[1 - p, p], weight=WEIGHT, prevalence=0.1)
    rest, own = (influence(ev, f"average_precision[{k}]") for k in (0, 1))
    assert influence(ev, "average_precision_weighted") == close(0.9 * rest + 0.1 * own)


def test_bessels_correction_leaves_a_single_row_alone():
    assert unbiased(np.array([0, 1, 1 + 1e-15, 1.5, 2, 5])).tolist() == [1, 1, 1, 3, 2, 1.25]
