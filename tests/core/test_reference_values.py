"""Values that R's pROC, yardstick and caret give for the public tables."""

import numpy as np
import pytest
from oracles import close

import fourfold as ff

THEIR_NAMES = {"f2": "fbeta", "auc": "roc_auc"}
SUFFIXES = {"macro": "macro", "macro_weighted": "weighted", "micro": "micro"}
# Defined otherwise there: one-vs-rest balanced accuracy, and the trapezoid under the PR curve.
NOT_OURS = {"balanced_accuracy", "pr_auc_trapezoid", "support"}


def assert_matches(ev, theirs, ending=""):
    shared = {
        THEIR_NAMES.get(n, n): v
        for n, v in theirs.items()
        if isinstance(v, float) and n not in NOT_OURS
    }
    assert len(shared) >= 2
    assert {name: ev[name + ending].value for name in shared} == close(shared)


@pytest.mark.parametrize("column", ["s100b", "ndka", "wfns"])
def test_asah(data, reference, column):
    theirs = reference["asah"]["scores"][column]
    ev = ff.evaluate(data / "asah.csv", truth="outcome", score=column, positive="Poor")
    assert ev["roc_auc"].value == close(theirs["auc"])
    assert ev["roc_auc"].se ** 2 == pytest.approx(theirs["delong_variance"], rel=1e-12)
    assert ev["average_precision"].value == close(theirs["average_precision"])

    at = theirs["at_cutoff"]
    assert np.asarray(ev.at(at["cutoff"]).matrix).tolist() == [
        [at["tn"], at["fp"]],
        [at["fn"], at["tp"]],
    ]
    (youden,), best = theirs["youden_best"], ev.at("best")
    assert best.cutoff == close(youden["threshold_midpoint"])
    assert best["sensitivity"].value == close(youden["sensitivity"])
    assert best["specificity"].value == close(youden["specificity"])


def test_paired_delong(data, reference):
    cmp = ff.compare(
        data / "asah.csv", truth="outcome", positive="Poor", score=["s100b", "ndka", "wfns"]
    )
    for ours, theirs in zip(
        cmp.pairs().to_dicts(), reference["asah"]["paired_delong"], strict=True
    ):
        assert (ours["a"], ours["b"], ours["method"]) == (theirs["a"], theirs["b"], "paired DeLong")
        assert ours["z"] == close(theirs["z"])
        assert ours["p"] == pytest.approx(theirs["p"], rel=1e-9)
        assert [ours["low"], ours["high"]] == close(theirs["difference_ci95"])
    assert (cmp.best, cmp.tied) == ("wfns", ["s100b"])


def test_two_class_example(data, reference):
    theirs = reference["two_class_example"]
    ev = ff.evaluate(
        data / theirs["file"], truth="truth", predicted="predicted", score="Class1", beta=2
    )
    assert ev.positive == "Class1"
    assert np.asarray(ev.matrix).tolist() == theirs["caret"]["confusion_matrix"]["counts"]
    assert ev["baseline_accuracy"].value == close(theirs["caret"]["no_information_rate"])
    assert ev["balanced_accuracy"].value == close(theirs["yardstick"]["balanced_accuracy"])
    assert ev["roc_auc"].se ** 2 == pytest.approx(theirs["pROC"]["delong_variance"], rel=1e-12)
    assert_matches(ev, theirs["yardstick"])
    for key, suffix in SUFFIXES.items():
        assert_matches(ev, theirs["yardstick"][key], f"_{suffix}")


def test_hpc_cv(data, reference):
    theirs = reference["hpc_cv"]
    yardstick = theirs["yardstick"]
    ev = ff.evaluate(
        data / "hpc_cv.csv", truth="obs", score="{class}", classes="VF,F,M,L", beta=2, by="Resample"
    )
    assert np.asarray(ev.matrix).tolist() == theirs["caret"]["confusion_matrix"]["counts"]
    assert_matches(ev, {name: yardstick[name] for name in ("accuracy", "kappa", "mcc", "log_loss")})
    for key, suffix in SUFFIXES.items():
        ranking = {name: yardstick[name][key] for name in ("roc_auc", "average_precision")}
        assert_matches(ev, yardstick[key] | ranking, f"_{suffix}")
    for label, values in yardstick["per_class"].items():
        assert_matches(ev, values, f"[{label}]")
    assert ev["roc_auc_ovo"].value == close(yardstick["roc_auc"]["hand_till"])
    assert ev["brier"].value == close(theirs["base_r"]["brier_unhalved"])
    assert ev["balanced_accuracy"].value == close(theirs["base_r"]["balanced_accuracy_mean_recall"])

    folds = ev.to_dict()["models"][0]["segments"]
    for ours, (name, fold) in zip(folds, yardstick["per_fold"].items(), strict=True):
        assert (ours["where"], ours["rows"]) == (f"Resample = {name}", fold["n"])
        assert ours["metrics"]["accuracy"]["value"] == close(fold["accuracy"])
        assert ours["metrics"]["roc_auc_ovo"]["value"] == close(fold["roc_auc_hand_till"])


def test_wilson(reference):
    for case in reference["wilson"]["cases"]:
        recall = ff.from_counts(tp=case["x"], fn=case["n"] - case["x"], fp=3, tn=5)["recall"]
        assert [recall.low, recall.high] == close(case["ci95"])


def test_mcnemar(reference):
    for case in reference["mcnemar_exact"]["cases"]:
        labels = {"a": [1, 0, 1, 0], "b": [0, 1, 1, 0]}
        count = [case["b"], case["c"], 20, 20]
        cmp = ff.compare(truth=[1, 1, 1, 0], predicted=labels, count=count, goal="accuracy")
        assert cmp.pairs()["p"].item() == pytest.approx(case["p"], rel=1e-9)
