"""Naive definitions, and strategies and comparisons that the tests share."""

import math
from statistics import fmean, variance

import numpy as np
import pytest
from hypothesis import strategies as st


def close(value, tolerance=1e-12):
    if value is None:
        value = math.nan
    return pytest.approx(value, abs=tolerance, rel=tolerance, nan_ok=True)


def numbers_in(tree, path=""):
    """Every leaf of a JSON tree, by its path."""
    if isinstance(tree, dict | list):
        pairs = tree.items() if isinstance(tree, dict) else enumerate(tree)
        return {k: v for key, sub in pairs for k, v in numbers_in(sub, f"{path}/{key}").items()}
    return {path: tree}


def assert_same(first, second, tolerance=1e-9):
    first, second = numbers_in(first), numbers_in(second)
    assert first.keys() == second.keys()
    for path, leaf in second.items():
        assert first[path] == (close(leaf, tolerance) if isinstance(leaf, float) else leaf), path


def codes(result):
    return {finding.code for finding in result.findings}


def warnings(result):
    return {finding.code for finding in result.findings if finding.level == "warning"}


def placements(truth, score):
    positives, negatives = score[truth == 1], score[truth == 0]
    wins = (positives[:, None] > negatives) + (positives[:, None] == negatives) / 2
    return wins.mean(axis=1), wins.mean(axis=0)


def auc_by_pairs(truth, score):
    return fmean(placements(truth, score)[0])


def delong_variance(truth, score):
    return sum(variance(side.tolist()) / len(side) for side in placements(truth, score))


def cells_at(truth, score, cutoff, weight=None):
    """TP, FP, FN, TN."""
    weight = np.ones(len(truth)) if weight is None else weight
    return tuple(
        weight[(truth == actual) & ((score > cutoff) == flagged)].sum()
        for actual, flagged in ((1, True), (0, True), (1, False), (0, False))
    )


def sample(rows=400, prevalence=0.3, distance=1.5, seed=0):
    """The truth and calibrated probabilities."""
    rng = np.random.default_rng(seed)
    truth = (rng.random(rows) < prevalence).astype(int)
    evidence = distance * (rng.normal(size=rows) + distance * truth) - distance**2 / 2
    return truth, 1 / (1 + np.exp(-evidence) * (1 - prevalence) / prevalence)


def class_sample(rows=300, classes=4, strength=1.5, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.integers(classes, size=rows)
    odds = np.exp(strength * (rng.normal(size=(rows, classes)) + strength * np.eye(classes)[truth]))
    return truth, odds / odds.sum(axis=1, keepdims=True)


@st.composite
def scored_rows(draw, least=2):
    """Truth with at least `least` rows of each class, scores with many ties, and weights."""
    extra = draw(st.lists(st.integers(0, 1), max_size=25))
    truth = np.array([0, 1] * least + extra)
    score = st.integers(0, 10).map(lambda n: n / 10) | st.floats(0, 1, width=32)
    weight = st.floats(0.125, 8)
    sized = {"min_size": len(truth), "max_size": len(truth)}
    return (
        truth,
        np.array(draw(st.lists(score, **sized))),
        np.array(draw(st.lists(weight, **sized))),
    )


@st.composite
def labelled_rows(draw):
    """Truth and predictions that each hold every class, and weights."""
    classes = draw(st.integers(2, 5))
    label = st.integers(0, classes - 1)
    extra = draw(st.lists(st.tuples(label, label, st.floats(0.125, 8)), max_size=30))
    shuffled = draw(st.permutations(range(classes)))
    truth, predicted, weight = zip(
        *[(k, shuffled[k], 1.0) for k in range(classes)], *extra, strict=True
    )
    return np.array(truth), np.array(predicted), np.array(weight)


def slopes(function, weights, step=1e-5):
    """The derivative by each weight, from central differences."""
    nudges = np.diag(weights * step)
    rises = [function(weights + nudge) - function(weights - nudge) for nudge in nudges]
    return np.array(rises) / (2 * weights * step)
