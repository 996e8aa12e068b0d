"""The tables, texts and refusals of an Evaluation."""

import math

import numpy as np
import polars as pl
import pytest
from oracles import class_sample, close, codes, sample
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

import fourfold as ff

Y, P = sample()
CLASSES, SCORES = class_sample()


def test_per_class_is_scikit_learns_report():
    table = ff.evaluate(truth=CLASSES, score=SCORES).per_class()
    theirs = sk.precision_recall_fscore_support(CLASSES, SCORES.argmax(axis=1))
    np.testing.assert_allclose(table.select("precision", "recall", "f1", "support"), np.c_[theirs])
    assert (table["roc_auc_low"] < table["roc_auc"]).all()


def test_the_baseline_column_is_what_a_constant_model_gets():
    baseline = dict(ff.evaluate(truth=Y, score=P).metrics().select("metric", "baseline").rows())
    constant = ff.evaluate(truth=Y, score=np.full(len(Y), Y.mean()))
    assert baseline == close({name: constant[name].value for name in constant})


def test_the_matrix_in_each_form():
    matrix = ff.from_counts([[10, 5], [0, 1]], classes=["yes", "no"]).matrix
    assert matrix.cells().rows() == [("yes", "yes", 10), ("yes", "no", 5), ("no", "no", 1)]
    assert matrix.view(rows="predicted").frame().rows() == [("yes", 10, 0), ("no", 5, 1)]
    assert matrix.view(normalize="all").values().sum() == close(1)
    assert repr(matrix).splitlines()[1].split() == ["yes", "10", "5", "15"]


def test_an_estimate_reads_like_a_number():
    ev = ff.from_counts(tp=0, fp=0, fn=8, tn=92)
    assert (float(ev["accuracy"]), f"{ev['accuracy']:.0%}") == (0.92, "92%")
    assert repr(ev["recall"]) == "0 [0, 0.3244]"
    assert repr(ev["precision"]) == "undefined (nothing was flagged)"


def test_curves_of_one_class_among_many():
    ev = ff.evaluate(truth=CLASSES, score=SCORES)
    alone = ff.evaluate(truth=CLASSES == 2, score=SCORES[:, 2])
    for kind in ("roc", "precision-recall", "gain", "lift", "f1", "calibration", "net_benefit"):
        assert ev.curve(kind, label=2).equals(alone.curve(kind))
    seen, promised = calibration_curve(CLASSES == 2, SCORES[:, 2], n_bins=10)
    np.testing.assert_allclose(
        alone.curve("calibration").select("observed", "mean_score"), np.c_[seen, promised]
    )


@pytest.mark.parametrize(
    ("given", "ask", "message"),
    [
        ({"predicted": Y}, lambda ev: ev.curve("roc"), "only labels"),
        ({"predicted": Y}, lambda ev: ev.at(0.3), "only labels"),
        ({"score": P * 9}, lambda ev: ev.matrix, "no natural cutoff"),
        ({"score": P * 9}, lambda ev: ev.curve("net_benefit"), "needs probabilities"),
        ({"score": P * 9}, lambda ev: ev["brier"], "needs probabilities"),
        ({"score": P}, lambda ev: ev.curve("rock"), "no curve 'rock'"),
        ({"score": P}, lambda ev: ev.curve("cost"), "give --cost"),
        ({"score": P}, lambda ev: ev.curve("roc", label=0), "has no curve"),
        ({"score": P}, lambda ev: ev.curve("roc", points=1), "2 or more"),
        ({"score": P}, lambda ev: ev.gains(0), "from 1"),
        ({"score": P}, lambda ev: ev["accuracy[1]"], "no class in brackets"),
        ({"score": P}, lambda ev: ev["top_k_accuracy"], "more than two classes"),
        ({"score": P}, lambda ev: ev.errors("wrong"), "fp, fn"),
        ({"score": P}, lambda ev: ev.segments(), "whole table"),
        ({"truth": CLASSES, "score": SCORES}, lambda ev: ev.gains(), "one class"),
        ({"truth": CLASSES, "score": SCORES}, lambda ev: ev["recall"], "recall_macro"),
    ],
)
def test_what_a_model_cannot_give_is_refused_with_the_reason(given, ask, message):
    ev = ff.evaluate(**{"truth": Y} | given)
    with pytest.raises(ff.InputError, match=message):
        ask(ev)


def test_a_score_that_is_no_probability_is_summed_up_by_its_ranking():
    summary = " ".join(ff.evaluate(truth=Y, score=P * 9).summary().split())
    assert f"in {sk.roc_auc_score(Y, P):.0%} of pairs" in summary
    assert "--cutoff best" in summary


def test_two_columns_that_are_no_probabilities_predict_the_higher_one():
    scores = np.c_[np.full(len(Y), 3.0), 6 * P]
    assert np.array_equal(
        ff.evaluate(truth=Y, score=scores).matrix, sk.confusion_matrix(Y, P > 0.5)
    )


def test_labels_beside_a_cutoff_are_set_aside_and_said_to_be():
    ev = ff.evaluate(
        truth=CLASSES, predicted=SCORES.argmax(axis=1), score=SCORES, positive=1, cutoff=0.2
    )
    assert ev["recall"].value == (SCORES[CLASSES == 1, 1] > 0.2).mean()
    assert {"labels-not-used", "one-against-rest"} <= codes(ev)


def test_a_cutoff_that_flags_a_handful_is_a_warning():
    assert "cutoff-flags-few" in codes(
        ff.evaluate(truth=Y, score=P, goal="precision", cutoff="best")
    )


def test_paired_noise_shrinks_when_the_class_shares_are_given():
    rival = {"a": P, "b": np.where(Y, P, P**2)}
    for goal in ("f1", "brier", "average_precision"):
        drawn, known = (
            ff.compare(truth=Y, score=rival, goal=goal, prevalence=share).pairs().row(0, named=True)
            for share in (None, Y.mean())
        )
        assert known["difference"] == close(drawn["difference"])
        assert 0.5 * drawn["se"] < known["se"] < 1.05 * drawn["se"]


def test_few_rows_cannot_prove_a_cost_equal():
    y, p = sample(40)
    cmp = ff.compare(
        truth=y, score={"a": p, "b": p}, cost="fn=10,fp=1", cutoff=0.3, no_worse_than="a", margin=5
    )
    assert (cmp.pairs()["high"].item(), cmp.passed) == (10, False)


def test_a_weak_value_among_hundreds_is_found_and_printed():
    rng = np.random.default_rng(1)
    y, p = sample(20_000, distance=2)
    shop = np.where(
        rng.random(len(y)) < 0.05,
        "shop 7",
        np.char.add("s", rng.integers(300, size=len(y)).astype(str)),
    )
    p[shop == "shop 7"] = rng.permutation(p[shop == "shop 7"])
    ev = ff.evaluate(
        pl.DataFrame({"y": y, "p": p, "shop": shop}), truth="y", score="p", segments=True, by="shop"
    )
    assert [segment.where for segment in ev.weak_segments] == ["shop = shop 7"]
    lines = ev.summary().splitlines()
    assert lines[lines.index("By shop: the 20 worst of 301 groups") + 2].endswith("weak")
    assert "Weak segments, clearest first" in lines
    assert math.isfinite(ev.to_dict()["models"][0]["by"]["shop"]["recall"]["mean"])


def test_silence_on_many_rows_passes_no_gate():
    quiet = np.where((P > 0.5) != Y, np.nan, P)
    assert not ff.evaluate(truth=Y, score=quiet, require="accuracy>=0.95").passed
    assert not ff.compare(truth=Y, score={"new": quiet, "old": P}, require="accuracy>=0.95").passed
    assert ff.evaluate(truth=np.where(P > 0.6, np.nan, Y), score=P, require="accuracy>=0.5").passed


@pytest.mark.parametrize("engine", ["memory", "duckdb"])
def test_silence_on_a_rare_class_passes_no_gate(engine, tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("y,p,n\nyes,,40\nYes,,5\nyes,0.9,5\nno,0.1,950\n,,3\n")
    options = {"count": "n", "engine": engine, "require": "recall>=0.9"}
    recall, answered = ff.evaluate(path, truth="y", score="p", **options).gates
    assert (recall.passed, answered.passed) == (True, False)
    assert answered.value == pytest.approx(5 / 50)


@pytest.mark.parametrize(("sent", "passed"), [(50, True), (46, True), (5, False)])
def test_rows_that_the_predictions_omit_count_as_unanswered(sent, passed):
    truth = {"id": range(1000), "y": ["no"] * 950 + ["yes"] * 50}
    scored = {"id": range(950 + sent), "p": [0.1] * 950 + [0.9] * sent}
    ev = ff.evaluate(scored, truth="y", score="p", truth_file=truth, on="id", require="recall>=0.9")
    assert ev.passed is passed
    assert ev.gates[-1].value == pytest.approx(1 if passed else sent / 50)


def test_a_class_that_is_never_answered_passes_no_gate():
    truth, labels = ["a", "b"] * 50 + ["c"] * 3, ["a", "b"] * 50 + [None] * 3
    ev = ff.evaluate(truth=truth, predicted=labels, require="recall_macro>=0.9")
    assert "100.0% of the rows of 'c'" in ev.gates[-1].message
    assert not ev.passed


def test_the_summary_does_not_repeat_its_headline_in_a_warning():
    ev = ff.from_counts([[10, 5], [4, 1]], classes=["yes", "no"])
    fact = "55.0% of all rows, worse than always answering 'yes' (75.0%)"
    assert ev.to_markdown().count(fact) == 1
    assert fact in next(f.message for f in ev.findings if f.code == "no-better-than-baseline")
