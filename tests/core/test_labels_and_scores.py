"""How labels are typed, which class is positive, and what a score is taken for."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from oracles import assert_same, class_sample, close, codes, sample
from scipy.special import logit

import fourfold as ff

CONTAINERS = {
    "list": list,
    "array": np.array,
    "objects": lambda v: np.array(v, dtype=object),
    "strided": lambda v: np.repeat(np.array(v), 2)[::2],
    "column": lambda v: np.array(v)[:, None],
    "pandas": pd.Series,
    "pandas objects": lambda v: pd.Series(v, dtype=object),
    "pandas nullable": lambda v: pd.Series(v).convert_dtypes(),
    "pandas category": lambda v: pd.Series(v, dtype="category"),
    "polars": pl.Series,
    "polars category": lambda v: pl.Series(v).cast(pl.String).cast(pl.Categorical),
    "arrow": pa.array,
    "arrow chunks": lambda v: pa.chunked_array([v[:3], v[3:]]),
}
LABELS = {
    "small": [0, 1, 2],
    "signed": [-1, 0, 1],
    "wide": [-(10**12), 300, 10**15],
    "floats": [1.0, 2.0, 1000.0],
    "text": ["bird", "cat", "dog"],
}


@pytest.mark.parametrize("container", CONTAINERS.values(), ids=CONTAINERS)
@pytest.mark.parametrize("labels", LABELS.values(), ids=LABELS)
@pytest.mark.parametrize("rows", [30, 70_000])
def test_every_container_gives_the_same_matrix(container, labels, rows):
    truth, predicted = np.random.default_rng(0).integers(2, size=(2, rows))
    truth[-2] = 2  # a class that no sample from the start, or at even steps, contains
    expected = np.bincount(truth * 3 + predicted, minlength=9).reshape(3, 3)
    truth, predicted = (container(np.array(labels)[codes].tolist()) for codes in (truth, predicted))
    ev = ff.evaluate(truth=truth, predicted=predicted)
    assert ev.classes == [str(label).removesuffix(".0") for label in labels]
    assert np.asarray(ev.matrix).tolist() == expected.tolist()


@pytest.mark.parametrize(
    "gappy",
    [
        [1, None, 0, 1],
        [1, float("nan"), 0, 1],
        np.array([1, np.nan, 0, 1]),
        np.ma.array([1, 0, 0, 1], mask=[0, 1, 0, 0]),
        ["yes", " ", "No", "YES"],
        ["1", "NA", "0", "1.0"],
        ["true", "null", "False", "TRUE"],
        pd.Series([1, None, 0, 1], dtype="Int64"),
        pd.Series([True, None, False, True], dtype="boolean"),
        pd.Series(["y", None, "n", "y"], dtype="category"),
        pl.Series([1, None, 0, 1]),
        pl.Series([True, None, False, True]),
        pl.Series(["1", None, "0", "1"], dtype=pl.Enum(["9", "0", "1"])),
    ],
)
def test_missing_labels_are_left_out_and_counted(gappy):
    ev = ff.evaluate(truth=gappy, predicted=[1, 1, 0, 0])
    assert (ev.rows, ev.rows_left_out, ev["recall"].value, ev["precision"].value) == (3, 1, 0.5, 1)
    assert "rows-left-out" in codes(ev)


@pytest.mark.parametrize(
    ("truth", "predicted", "classes", "accuracy"),
    [
        (["007", "7"], ["7", "7"], ["7", "007"], 0.5),
        (["1", "x"], [1.0, "x"], ["1", "x"], 1),
        (["1.0", "x"], ["1", "x"], ["1", "1.0", "x"], 0.5),
        ([" a", "b\xa0"], ["a ", "b"], ["a", "b"], 1),
        (["Cat", "Dog"], ["CAT", "DOG"], ["Cat", "Dog"], 1),
        (["Yes", "yes", "maybe"], ["YES", "yes", "maybe"], ["maybe", "Yes"], 1),
        (["é", "e"], ["e\u0301", "e"], ["e", "é"], 1),
        (["10", "9", "2"], [10, 9, 2], ["2", "9", "10"], 1),
        (["F", "F"], ["F", "F"], ["F"], 1),
        (["Yes", "Yes"], ["Yes", "Yes"], ["No", "Yes"], 1),
        ([2**63 + 1, 2**63 + 2], [str(2**63 + 1)] * 2, [str(2**63 + 1), str(2**63 + 2)], 0.5),
    ],
)
def test_labels_are_typed_once(truth, predicted, classes, accuracy):
    ev = ff.evaluate(truth=truth, predicted=predicted)
    assert (ev.classes, ev["accuracy"].value) == (classes, accuracy)


def test_two_cases_in_one_column_need_a_decision():
    rows = {"truth": ["Cat", "cat", "dog"], "predicted": ["cat", "cat", "dog"]}
    with pytest.raises(ff.InputError, match="--case fold"):
        ff.evaluate(**rows)
    assert ff.evaluate(**rows, case="fold")["accuracy"].value == 1
    assert ff.evaluate(**rows, case="keep")["accuracy"].value == 2 / 3


def test_declared_missing_words():
    ev = ff.evaluate(
        truth=["a", "NA", "b", "?"], predicted=["a", "a", "b", "b"], missing=["NA", "?"]
    )
    assert (ev.classes, ev.rows_left_out) == (["a", "b"], 2)
    assert ff.evaluate(truth=[1, 0, -9.0], score=[0.9, 0.1, 0.5], missing=-9).rows_left_out == 1


def scored(labels, *columns):
    values = [[0.2, 0.9, 0.4, 0.6], [0.8, 0.1, 0.6, 0.4]]
    return {"y": labels * 2, **dict(zip(columns, values, strict=False))}


@pytest.mark.parametrize(
    ("labels", "column", "positive"),
    [
        ([0, 1], "model_0", "1"),
        ([-1, 1], "xgb", "1"),
        ([False, True], "p", "True"),
        (["N", "Y"], "score", "Y"),
        (["ok", "fraud"], "p_fraud", "fraud"),
        (["ok", "fraud"], "Fraud", "fraud"),
        (["Bad", "Very Good"], "Score_Very_Good", "Very Good"),
        (["No", "Yes"], "Score_Yes", "Yes"),
    ],
)
def test_the_positive_class_is_found(labels, column, positive):
    ev = ff.evaluate(scored(labels, column), truth="y", score=column)
    assert (ev.positive, ev["roc_auc"].value) == (positive, 1)


@pytest.mark.parametrize(
    ("labels", "column"),
    [(["ok", "fraud"], "xgb"), ([1, 2], "p"), (["No", "Yes"], "Score_No"), ([0, 1], "p_0")],
)
def test_an_unclear_positive_class_stops_and_asks(labels, column):
    with pytest.raises(ff.InputError, match="--positive"):
        ff.evaluate(scored(labels, column), truth="y", score=column)


def test_a_column_named_for_the_other_class_is_refused_only_as_a_complement():
    assert ff.evaluate(scored([0, 1], "p_0"), truth="y", score="p_0", positive=1)["auc"].value == 1
    with pytest.raises(ff.InputError, match="adds up to 1"):
        ff.evaluate(scored([0, 1], "p_1", "p_0"), truth="y", score="p_0", positive=1)


def test_labels_alone_give_results_per_class():
    ev = ff.evaluate(truth=["a", "b", "b"], predicted=["a", "b", "a"])
    assert (ev.positive, ev["recall[b]"].value, "recall" in ev) == (None, 0.5, False)


def test_class_columns_are_matched_by_name():
    truth, scores = class_sample(classes=3)
    names = np.array(["b", "c", "a"])
    table = {"y": names[truth], **{f"p_{name}": scores[:, k] for k, name in enumerate(names)}}
    expected = ff.evaluate(truth=truth, score=scores)["log_loss"].value
    for ev in (
        ff.evaluate(table, truth="y", score="p_{class}"),
        ff.evaluate(table, truth="y", score={"a": "p_a", "b": "p_b", "c": "p_c"}),
        ff.evaluate(truth=names[truth], score=scores, classes=names),
        ff.evaluate(truth=names[truth], score=pd.DataFrame(scores, columns=names)),
        ff.evaluate(truth=names[truth], score=pl.DataFrame(scores, list(names)), classes="a,b,c"),
    ):
        assert ev["log_loss"].value == close(expected)
    with pytest.raises(ff.InputError, match="classes="):
        ff.evaluate(truth=names[truth], score=scores)


def test_a_column_that_fits_the_pattern_is_a_class_even_if_absent():
    table = {"y": ["a", "b"], "p_a": [0.6, 0.1], "p_b": [0.3, 0.2], "p_c": [0.1, 0.7]}
    assert ff.evaluate(table, truth="y", score="p_{class}").matrix["b", "c"] == 1
    with pytest.raises(ff.InputError, match="no score for 'z'"):
        ff.evaluate(table | {"y": ["a", "z"]}, truth="y", score="p_{class}")


def test_one_score_among_many_classes_is_one_against_the_rest():
    truth, scores = class_sample(classes=3)
    expected = ff.evaluate(truth=truth == 2, score=scores[:, 2], cutoff=0.3).metrics()
    for score in (scores[:, 2], scores):
        ev = ff.evaluate(truth=truth, score=score, positive=2, cutoff=0.3)
        assert ev.classes == ["not 2", "2"]
        assert ev.metrics().equals(expected)


@pytest.mark.parametrize(("top", "is_probability"), [(1 + 1e-7, True), (1 + 1e-5, False)])
def test_what_counts_as_a_probability(top, is_probability):
    ev = ff.evaluate(truth=[1, 0], score=[top, 0.2])
    assert ("log_loss" in ev) == ("accuracy" in ev) == is_probability
    assert ev.at(0.5)["accuracy"].value == 1


def test_declared_logits_give_the_results_of_their_probabilities():
    truth, p = sample()
    of_logits = ff.evaluate(truth=truth, score=logit(p), score_type="logit")
    assert of_logits.cutoff == 0
    assert_same(of_logits.figures.to_dict(), ff.evaluate(truth=truth, score=p).figures.to_dict())
    for classes in (2, 4):
        truth, p = class_sample(classes=classes)
        shifted = np.log(p) + np.arange(len(p))[:, None]
        of_logits = ff.evaluate(truth=truth, score=shifted, score_type="logit")
        assert_same(
            of_logits.figures.to_dict(), ff.evaluate(truth=truth, score=p).figures.to_dict()
        )


def test_confidence_among_many_classes_gives_calibration():
    truth, p = class_sample()
    ev = ff.evaluate(
        truth=truth, predicted=p.argmax(axis=1), score=p.max(axis=1), score_type="confidence"
    )
    assert ev["ece"] == ff.evaluate(truth=truth, score=p)["ece"]
    assert "roc_auc_macro" not in ev


def test_class_scores_that_do_not_add_up_are_no_probabilities():
    truth, p = class_sample()
    ev = ff.evaluate(truth=truth, score=p / 2)
    assert "not-probabilities" in codes(ev)
    assert ("brier" in ev, ev["accuracy"].value) == (False, (p.argmax(axis=1) == truth).mean())


def test_prevalence_reweights_classes_and_corrects_probabilities():
    truth, p = sample(prevalence=0.5)
    s, t = truth.mean(), 0.02
    corrected = (p * t / s) / (p * t / s + (1 - p) * (1 - t) / (1 - s))
    plain, ev = (ff.evaluate(truth=truth, score=p, prevalence=share) for share in (None, t))
    assert_same(ev["recall"].to_dict(), plain["recall"].to_dict())
    assert ev["roc_auc"].se == close(plain["roc_auc"].se)
    found, alarms = t * plain["recall"].value, (1 - t) * plain["fpr"].value
    assert ev["precision"].value == close(found / (found + alarms))
    weight = np.where(truth, t / s, (1 - t) / (1 - s))
    assert ev["brier"].value == close(np.average((corrected - truth) ** 2, weights=weight))


GOOD = {"y": [1, 0, 1, 0], "p": [0.9, 0.2, 0.4, 0.6]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"truth": "why"}, "no column 'why'"),
        ({"truth": [1, 0]}, "differ in length.*2 rows.*4 rows"),
        ({"data": {"y": [], "p": []}}, "no rows"),
        ({"data": None}, "there is no table"),
        ({"truth": [None] * 4}, "No row is left"),
        ({"truth": "p"}, "measurements"),
        ({"score": None, "predicted": "p"}, "pass the column to --score"),
        ({"score": None, "predicted": list("abab")}, "no label in common"),
        ({"data": {"y": ["a", "y"], "p": ["a", "p"]}, "score": None, "predicted": "p"}, "header"),
        ({"score": None}, "Try:\n  fourfold evaluate DATA --truth y --score p"),
        ({"score": ["a", "b", "c", "d"]}, "row 1"),
        ({"truth": np.eye(4)}, "one label for each row"),
        ({"positive": "yes!"}, r"no label 'yes!'. It holds '0' \(2 rows\) and '1' \(2\)"),
        ({"classes": "0,2"}, "does not list"),
        ({"weight": [1, float("nan"), 1, 1]}, "empty in data row 2"),
        ({"weight": [1, 1, float("inf"), 1]}, "inf in data row 3"),
        ({"weight": [0, 0, 0, 0]}, "Every weight"),
        ({"count": [1, 1, 1, 1.5]}, "whole number"),
        ({"prevalence": 2}, "between 0 and 1"),
        ({"confidence": 95}, "such as 0.95"),
        ({"beta": 0}, "above 0"),
        ({"cutof": 0.3}, "Did you mean 'cutoff'"),
        ({"goal": "recal"}, "Did you mean 'recall'"),
        ({"goal": "prevalence"}, "cannot be a goal"),
        ({"rows": "truth"}, "actual or predicted"),
        ({"score_type": "odds"}, "--score-type is"),
        ({"score": [2, 0, 1, 0], "score_type": "probability"}, "no probability"),
        ({"data": None, "truth": range(60), "score": np.linspace(0, 1, 60)}, "like an ID"),
        (
            {"data": None, "truth": np.arange(200_000), "score": np.zeros(200_000)},
            "limit on classes",
        ),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ff.InputError, match=message):
        ff.evaluate(**{"data": GOOD, "truth": "y", "score": "p"} | change)


def test_truth_from_another_table_is_joined_by_key():
    answers = {"id": [4, 3, 2, 9], "y": [0, 1, 0, 1]}
    ev = ff.evaluate(
        {"id": [1, 2, 3, 4], "p": GOOD["p"]}, truth="y", score="p", truth_file=answers, on="id"
    )
    assert np.asarray(ev.matrix).tolist() == [[1, 1], [1, 0]]
    assert (ev.rows_left_out, "unmatched-keys" in codes(ev)) == (1, True)


@pytest.mark.parametrize("margins", [False, True])
def test_a_crosstab_is_read_by_its_labels(margins):
    table = pd.crosstab(pd.Series(list("aaabbc")), pd.Series(list("bbabbb")), margins=margins)
    ev = ff.from_counts(table, classes=["c", "b", "a"])
    assert np.asarray(ev.matrix).tolist() == [[0, 1, 0], [0, 2, 0], [0, 2, 1]]
    assert ff.from_counts(table[["b", "a"]].iloc[:2]).matrix["a", "b"] == 2


@pytest.mark.parametrize("word", ["\\N", "[Null]", "NAN", "#N/A"])
def test_a_word_that_is_missing_among_scores_is_missing_among_number_labels(word):
    ev = ff.evaluate(truth=["1", "0", word, "1"], score=["0.9", "0.2", "0.4", word])
    assert (ev.classes, ev.rows_left_out) == (["0", "1"], 2)


def test_declared_missing_words_match_alike_in_labels_and_groups():
    table = {"y": ["a", "Unknown", "b", "a"], "p": list("aabb"), "g": ["x", "x", "Unknown", "x"]}
    ev = ff.evaluate(table, truth="y", predicted="p", by="g", missing="unknown")
    assert ev.segments().select("where", "rows").rows() == [("g = x", 2), ("g is blank", 1)]
