"""Small inputs on which other tools went wrong, each with its right result."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from oracles import close, codes

import fourfold as ff


@pytest.fixture
def case(cases, tmp_path):
    """Gives the case's keywords for `evaluate`, and its right values."""

    def load(name):
        given, right = cases[name]["input"], cases[name]["right"]["values"]
        if "csv" in given:
            (tmp_path / "case.csv").write_text(given["csv"])
            header = given["csv"].partition("\n")[0].split(",")
            keywords = {"data": tmp_path / "case.csv"} | {
                c: c for c in ("predicted", "score", "weight") if c in header
            }
            keywords["truth"] = "actual"
        else:
            keywords = eval(given["python"], {"np": np, "pd": pd})
            keywords["truth"] = keywords.pop("actual")
        return keywords, {
            k: float(Fraction(v)) if isinstance(v, str) else v for k, v in right.items()
        }

    return load


def figure(ev, name):
    if name in ("tn", "fp", "fn", "tp"):
        return np.asarray(ev.matrix).ravel()[("tn", "fp", "fn", "tp").index(name)]
    if name.startswith("support["):
        return np.asarray(ev.matrix)[ev.classes.index(name[8:-1])].sum()
    counts = {"n": ev.rows, "classes": len(ev.classes), "rows_left_out": ev.rows_left_out}
    return counts[name] if name in counts else ev[name].value


PLAIN = {
    "ap-vs-trapezoid": ({}, None),
    "gt-vs-ge": ({"cutoff": 0.5}, "rows-on-cutoff"),
    "float32-vs-cutoff": ({"cutoff": 0.3}, "rows-on-cutoff"),
    "logloss-clip": ({}, "certain-and-wrong"),
    "logits-saturate": ({}, "not-probabilities"),
    "logits-guessed-per-chunk": ({"by": "group"}, "not-probabilities"),
    "auc-auto-flipped": ({}, "scores-look-reversed"),
    "first-level-positive": ({}, None),
    "class-names-swapped": ({"classes": ["stay", "churn"]}, None),
    "bool-vs-number-labels": ({}, None),
    "text-vs-number-labels": ({}, None),
    "class-called-none": ({}, "label-looks-missing"),
    "blank-actual-as-negative": ({}, "rows-left-out"),
    "class-only-predicted": ({}, "class-not-in-truth"),
    "unused-category": ({}, None),
    "f1-zero-division": ({}, "undefined-metric"),
    "mcc-overflow": ({}, None),
    "huge-class-count": ({}, "looks-like-id"),
    "report-too-large": ({}, None),
    "nan-inf-scores": ({}, "rows-left-out"),
    "calibration-score-one": ({"bins": 10}, None),
}


@pytest.mark.parametrize("name", PLAIN)
def test_right_values(case, name):
    (keywords, right), (options, finding) = case(name), PLAIN[name]
    ev = ff.evaluate(**keywords, **options)
    for key, value in right.items():
        assert figure(ev, key) == close(value), key
    assert finding is None or finding in codes(ev)


@pytest.mark.parametrize(
    ("name", "goal"), [("best-cutoff-inside-tie", "f1"), ("two-best-cutoffs", "youden")]
)
def test_best_cutoff(case, name, goal):
    keywords, right = case(name)
    ev = ff.evaluate(**keywords, goal=goal, cutoff="best")
    assert right["cutoff_between"][0] < ev.cutoff < right["cutoff_between"][1]
    assert ev[goal].value == ev.at(ev.cutoff)[goal].value == close(right["best"])


def test_lift_tie_at_border(case):
    keywords, right = case("lift-tie-at-border")
    row = ff.evaluate(**keywords).gains().row(1, named=True)
    ours = row["cumulative_positives"], row["captured"], row["cumulative_lift"]
    assert ours == close((right["hits"], right["gain"], right["lift"]))


def test_thinned_curve_cutoffs(case):
    keywords, right = case("thinned-curve-cutoffs")
    ev = ff.evaluate(**keywords)
    whole = dict(ev.curve("pr").select("cutoff", "precision").rows())
    assert {f"{c}.precision": whole[c] for c in (0.8, 0.7, 0.6, 0.4)} | {
        "auc": ev["auc"].value
    } == close(right)
    thinned = ev.curve("pr", points=3)
    assert thinned.height == 3
    for cutoff, precision in thinned.select("cutoff", "precision").rows():
        assert precision == close(whole[cutoff])


def test_score_of_predicted_class(case):
    keywords, right = case("score-of-predicted-class")
    with pytest.raises(ff.InputError, match="--score-type confidence"):
        ff.evaluate(**keywords)
    assert ff.evaluate(**keywords, score_type="confidence")["auc"].value == close(
        right["auc_converted"]
    )
    assert ff.evaluate(**keywords, score_type="probability")["auc"].value == close(
        right["auc_naive"]
    )


def test_labels_use_other_cutoff(case):
    keywords, right = case("labels-use-other-cutoff")
    ev = ff.evaluate(**keywords)
    both = {"labels": ev, "at_0.5": ev.at(0.5)}
    assert {
        f"{k}.{m}": v[m].value for k, v in both.items() for m in ("accuracy", "recall")
    } == close(right)
    (note,) = (f.message for f in ev.findings if f.code == "labels-use-other-cutoff")
    assert "'predicted'" in note
    assert "between 0.85 and 0.92" in note


@pytest.mark.parametrize("score", ["p_fraud", "p_{class}"])
def test_positive_class_wrong_column(case, score):
    keywords, right = case("positive-class-wrong-column")
    ev = ff.evaluate(**keywords, score=score, positive="fraud")
    assert ev["average_precision"].value == close(right["average_precision"])
    with pytest.raises(ff.InputError, match="--score 'p_fraud'"):
        ff.evaluate(**keywords, score="p_ok", positive="fraud")


def test_index_misaligned(case):
    with pytest.raises(ff.InputError, match=r"to_numpy.*reindex"):
        ff.evaluate(**case("index-misaligned")[0])


def test_one_class_slice(case):
    keywords, right = case("one-class-slice")
    ev = ff.evaluate(**keywords, by="group")
    a, b = (group.evaluation for group in ev.groups["group"])
    ours = a["auc"], b["auc"], b["brier"], ev["auc"]
    assert [e.value for e in ours] == [close(value) for value in right.values()]
    assert ev.to_dict()["models"][0]["by"]["group"]["roc_auc"]["mean"] == right["a.auc"]


def test_negative_weight(case):
    with pytest.raises(ff.InputError, match="'weight' holds -1 in data row 2"):
        ff.evaluate(**case("negative-weight")[0])


def test_calibration_bin_edges(case):
    keywords, right = case("calibration-bin-edges")
    ev = ff.evaluate(**keywords)
    assert ev.curve("calibration")["bin"].to_list() == right["left_closed.bins"]
    assert ev["ece"].value == close(right["left_closed.ece"])


@pytest.mark.parametrize("name", ["bootstrap-rare-class", "delong-auc-one"])
def test_few_rows_get_a_wide_interval(case, name):
    keywords, right = case(name)
    ev = ff.evaluate(**keywords)
    assert ev["auc"].value == close(right["auc"])
    assert ev["auc"].low < 0.55
    assert "too-few-rows" in codes(ev)


def test_paired_test_missing_rows(case):
    keywords, right = case("paired-test-missing-rows")
    cmp = ff.compare(**keywords, score=["score_a", "score_b"])
    pair = cmp.pairs().row(0, named=True)
    aucs = (cmp[name]["auc"].value for name in cmp)
    assert [cmp.rows, *aucs, pair["se"] ** 2, pair["z"], pair["p"]] == close(list(right.values()))
    assert "rows-left-out" in codes(cmp)


def test_stale_cached_metric(case):
    keywords, right = case("stale-cached-metric")
    ev = ff.evaluate(**keywords)
    for cutoff in (0.5, 0.4, 0.5):
        assert ev.at(cutoff)["accuracy"].value == right[f"{cutoff}.accuracy"]
    with pytest.raises(ff.InputError):
        ev.at("half")


def test_tiny_weights_beside_a_heavy_one_keep_their_true_negatives():
    ev = ff.evaluate(truth=[0, 1, 3], predicted=[0, 2, 1], weight=[1e-20, 3e-20, 1e-3])
    assert ev["npv[3]"].value == pytest.approx(4e-17)
    assert ev["specificity[3]"].value == 1
    assert 0 < ev["specificity[3]"].low < 0.5
