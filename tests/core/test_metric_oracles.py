"""Every metric against scikit-learn, SciPy or its naive definition, with ties and weights."""

import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import (
    auc_by_pairs,
    class_sample,
    close,
    delong_variance,
    labelled_rows,
    sample,
    scored_rows,
)
from scipy import stats
from sklearn import metrics as sk

import fourfold as ff
from fourfold.stats.metrics import METRICS


def weighted(function, **options):
    return lambda y, x, w: function(y, x, sample_weight=w, **options)


def at_half(function):
    return lambda y, p, w: function(y, p > 0.5, w)


def share(part, whole=lambda y, flagged: y == y):
    def of(y, p, w):
        among = whole(y, p > 0.5)
        return w[among & part(y, p > 0.5)].sum() / w[among].sum() if among.any() else math.nan

    return of


def quotient(above, below):
    return lambda *rows: above(*rows) / below(*rows) if below(*rows) else math.nan


def binned_gap(y, p, w):
    bins = np.array([max(k for k in range(10) if k / 10 <= x) for x in p])
    return sum(abs((w * (p - y))[bins == k].sum()) for k in range(10)) / w.sum()


def mcc(y, p, w):
    return weighted(sk.matthews_corrcoef)(y, p > 0.5, w) if len(set(p > 0.5)) == 2 else math.nan


def total_cost(y, p, w):
    return (w * np.where(p > 0.5, np.where(y, -1, 2), np.where(y, 7, 0))).sum()


def widest_gap(y, p, w):
    fpr, tpr, _ = sk.roc_curve(y, p, sample_weight=w)
    return np.abs(tpr - fpr).max()


# One entry for each metric: its value from the truth, a probability and weights.
OF_TWO = {
    "accuracy": at_half(weighted(sk.accuracy_score)),
    "balanced_accuracy": at_half(weighted(sk.balanced_accuracy_score)),
    "mcc": mcc,
    "kappa": at_half(weighted(sk.cohen_kappa_score)),
    "baseline_accuracy": lambda y, p, w: np.bincount(y, w).max() / w.sum(),
    "cost": total_cost,
    "cost_per_row": lambda y, p, w: total_cost(y, p, w) / w.sum(),
    "precision": share(lambda y, flagged: y == 1, lambda y, flagged: flagged),
    "recall": share(lambda y, flagged: flagged, lambda y, flagged: y == 1),
    "specificity": share(lambda y, flagged: ~flagged, lambda y, flagged: y == 0),
    "npv": share(lambda y, flagged: y == 0, lambda y, flagged: ~flagged),
    "fpr": share(lambda y, flagged: flagged, lambda y, flagged: y == 0),
    "fnr": share(lambda y, flagged: ~flagged, lambda y, flagged: y == 1),
    "f1": at_half(weighted(sk.f1_score)),
    "fbeta": at_half(weighted(sk.fbeta_score, beta=2)),
    "youden": at_half(weighted(sk.balanced_accuracy_score, adjusted=True)),
    "prevalence": share(lambda y, flagged: y == 1),
    "flagged_share": share(lambda y, flagged: flagged),
    "roc_auc": weighted(sk.roc_auc_score),
    "gini": lambda y, p, w: 2 * sk.roc_auc_score(y, p, sample_weight=w) - 1,
    "ks": widest_gap,
    "average_precision": weighted(sk.average_precision_score),
    "log_loss": weighted(sk.log_loss),
    "brier": weighted(sk.brier_score_loss),
    "ece": binned_gap,
}
OF_TWO["lr_plus"] = quotient(OF_TWO["recall"], OF_TWO["fpr"])
OF_TWO["lr_minus"] = quotient(OF_TWO["fnr"], OF_TWO["specificity"])
OF_TWO["lift"] = quotient(OF_TWO["precision"], OF_TWO["prevalence"])

OF_MANY = {
    "roc_auc_ovo": lambda y, p, w: np.mean(
        [
            sk.roc_auc_score(y[pair] == a, p[pair, a], sample_weight=w[pair])
            for a in range(4)
            for b in range(4)
            if a != b and (pair := np.isin(y, [a, b])).any()
        ]
    ),
    "top_k_accuracy": weighted(sk.top_k_accuracy_score, k=2),
    "log_loss": weighted(sk.log_loss),
    "brier": weighted(sk.brier_score_loss),
    "ece": lambda y, p, w: binned_gap(p.argmax(axis=1) == y, p.max(axis=1), w),
    **{
        f"{name}_{average}": lambda y, p, w, f=function, average=average: f(
            np.eye(4)[y], p, sample_weight=w, average=average
        )
        for name, function in (
            ("roc_auc", sk.roc_auc_score),
            ("average_precision", sk.average_precision_score),
        )
        for average in ("macro", "weighted", "micro")
    },
}


def test_every_metric_has_an_oracle():
    assert set(METRICS) <= {*OF_TWO, *OF_MANY}


@given(scored_rows(), st.booleans())
def test_two_classes(rows, is_weighted):
    y, p, w = rows
    w = w if is_weighted else np.ones(len(y))
    cost = {"fn": 7, "fp": 2, "tp": -1}
    ev = ff.evaluate(
        truth=y, score=p, weight=w if is_weighted else None, beta=2, cutoff=0.5, cost=cost
    )
    assert {name: ev[name].value for name in OF_TWO} == close(
        {n: f(y, p, w) for n, f in OF_TWO.items()}
    )


@pytest.mark.parametrize("is_weighted", [False, True])
def test_many_classes(is_weighted):
    y, p = class_sample()
    w = np.random.default_rng(1).random(len(y)) if is_weighted else np.ones(len(y))
    ev = ff.evaluate(truth=y, score=p, weight=w if is_weighted else None)
    assert {name: ev[name].value for name in OF_MANY} == close(
        {n: f(y, p, w) for n, f in OF_MANY.items()}
    )


@given(labelled_rows())
def test_labels(rows):
    y, predicted, w = rows
    ev = ff.evaluate(truth=y, predicted=predicted, weight=w)
    np.testing.assert_allclose(ev.matrix, sk.confusion_matrix(y, predicted, sample_weight=w))
    assert ev["mcc"].value == close(sk.matthews_corrcoef(y, predicted, sample_weight=w))
    assert ev["kappa"].value == close(sk.cohen_kappa_score(y, predicted, sample_weight=w))
    for average in ("macro", "weighted", "micro"):
        theirs = sk.precision_recall_fscore_support(y, predicted, sample_weight=w, average=average)
        assert [ev[f"{name}_{average}"].value for name in ("precision", "recall", "f1")] == close(
            theirs[:3]
        )


@given(scored_rows())
def test_auc_and_its_variance_by_pairs(rows):
    y, p, _ = rows
    auc = ff.evaluate(truth=y, score=p)["roc_auc"]
    assert (auc.value, auc.se**2) == close((auc_by_pairs(y, p), delong_variance(y, p)))


@pytest.mark.parametrize("decimals", [2, 5, 15])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_rows_that_span_many_blocks_and_threads(decimals, is_weighted):
    y, p = sample(450_000, prevalence=0.5)
    p = p.round(decimals)
    w = np.random.default_rng(1).random(len(y)) if is_weighted else np.ones(len(y))
    ev = ff.evaluate(truth=y, score=p, weight=w if is_weighted else None)
    for name in ("roc_auc", "average_precision", "brier", "f1"):
        assert ev[name].value == close(OF_TWO[name](y, p, w), 1e-11)
    if not is_weighted:
        own = [stats.rankdata(p)[y == k] - stats.rankdata(p[y == k]) for k in (0, 1)]
        variance = sum(np.var(a / len(b), ddof=1) / len(a) for a, b in (own, own[::-1]))
        assert ev["roc_auc"].se ** 2 == pytest.approx(variance, rel=1e-10)
        assert ev["ks"].value == close(stats.ks_2samp(p[y == 1], p[y == 0]).statistic)


def test_scores_that_differ_only_in_their_last_bits_keep_their_order():
    rng = np.random.default_rng(0)
    steps, w = rng.permutation(60_000), rng.random(60_000)
    y = steps + rng.normal(size=len(steps)) * 20_000 > 30_000
    ours = ff.evaluate(truth=y, score=-1 + steps * 2.0**-53, weight=w)["roc_auc"]
    assert ours.value == close(sk.roc_auc_score(y, steps, sample_weight=w))


@pytest.mark.parametrize(
    "metric", [m for m in METRICS.values() if "TP" in m.formula or "TN" in m.formula], ids=str
)
def test_the_printed_formula_is_the_one_computed(metric):
    text = metric.formula.replace("×", "*").replace("−", "-").replace("√", "sqrt")
    symbols = {"TP": 11, "FP": 7, "FN": 5, "TN": 23, "N": 46, "β": 2, "sqrt": math.sqrt}
    ev = ff.from_counts(tp=11, fp=7, fn=5, tn=23, beta=2)
    assert ev[metric.name].value == close(eval(re.sub("²", "**2", text), symbols))


@given(scored_rows())
def test_curves(rows):
    y, p, w = rows
    ev = ff.evaluate(truth=y, score=p, weight=w)
    fpr, tpr, _ = sk.roc_curve(y, p, sample_weight=w, drop_intermediate=False)
    np.testing.assert_allclose(ev.curve("roc").select("fpr", "recall"), np.c_[fpr, tpr], atol=1e-12)
    for name in ("f1", "mcc", "precision", "f1_macro"):
        for cutoff, value in ev.curve(name, points=4).select("cutoff", name).rows():
            assert value == close(ev.at(cutoff)[name].value)


@pytest.mark.parametrize("step", [1, -1])
def test_rows_that_come_sorted_or_nearly_so(step):
    y, p = sample(300_000, prevalence=0.5)
    order = p.argsort()[::step]
    expected = close(sk.average_precision_score(y, p))
    for rows in (order, np.roll(order, -5000)):
        assert ff.evaluate(truth=y[rows], score=p[rows])["average_precision"].value == expected
