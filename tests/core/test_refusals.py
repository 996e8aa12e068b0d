"""Input that has no right answer is refused with its cause; its near misses still work."""

import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pytest
from oracles import class_sample, close, sample

import fourfold as ff

Y, P = [0, 1, 1, 0], [0.1, 0.9, 0.4, 0.6]
TABLE = {"y": ["a", "b", "c", "a"], "a": P, "b": P, "c": P}
TWO = {"truth": Y, "score": P}
THREE = {"data": TABLE, "truth": "y"}
IDS = np.arange(120_000)

REFUSED = {
    "3 score columns but 2 classes": THREE | {"score": ["a", "b", "c"], "classes": ["x", "z"]},
    "No column of the table fits 'p_": THREE | {"score": "p_{class}"},
    "names a class twice": TWO | {"classes": [1, "1", 0]},
    "use a finite number": TWO | {"cost": "fn=inf"},
    "has 3 rows, but there are 2 classes": TWO | {"cost": np.ones((3, 3))},
    r"has the shape \(2, 3\)": TWO | {"cost": np.ones((2, 3))},
    "holds 'nan'; use numbers": TWO | {"cost": "0,nan;1,0"},
    "not as a matrix": THREE
    | {"score": "a", "positive": "a", "classes": "a,b,c", "cost": np.ones((3, 3))},
    "limit on classes": {"truth": [f"c{n}" for n in IDS], "predicted": IDS},
    "over 100,000 different values": {"truth": pl.Series(IDS).cast(pl.String), "predicted": IDS},
    "one label for each row": {"truth": pl.Series([[1], [0]]), "predicted": [1, 0]},
    "one number for each row": TWO | {"weight": np.ones((4, 2))},
    "and got int": TWO | {"weight": 3},
    "like an ID": {"truth": IDS[:60], "predicted": [0, 1] * 30},
    "does not give a few groups": TWO | {"by": pl.Series([[1], [2], [3], [4]])},
    "The columns are 'note'": {"data": {"note": ["x", "y"]}},
    "has 2 columns, but 3 classes": {"truth": Y, "score": np.c_[P, P], "classes": [0, 1, 2]},
    "past 2⁵³": {"truth": Y, "score": [2**60, 1, 2, 3]},
    "which name a class twice": {"data": {"y": Y, "p_1": P, "p_1.0": P, "p_0": P}}
    | {"truth": "y", "score": "p_{class}"},
    "confidence needs one score column and its --predicted": TWO | {"score_type": "confidence"},
    "add up to over 2⁵³": TWO | {"count": [2**52] * 4},
    "Scale the weights": TWO | {"weight": [1e70] * 4},
    "class '1' add up to 2e-200": {"truth": [0, 0, 1, 1], "score": P}
    | {"weight": [1, 1, 1e-200, 1e-200]},
    "--prevalence needs rows of both classes": {"truth": [1] * 4, "score": P, "prevalence": 0.1},
    "cannot hold --engine memory": TWO | {"engine": "memory", "max_memory": "1GB"},
    "For arrays, use an Accumulator": TWO | {"engine": "batches"},
    "--normalize is row, column or all": TWO | {"normalize": "true"},
    r"holds 'a' \(2 rows\), 'b' \(1\)": THREE
    | {"score": "a", "positive": "z", "weight": [0.01] * 4},
}


@pytest.mark.parametrize("said", REFUSED)
def test_the_cause_is_named(said):
    with pytest.raises(ff.InputError, match=said):
        ff.evaluate(**REFUSED[said])


@pytest.mark.parametrize(
    ("matrix", "said"),
    [
        ([[2**52, 2**52], [1, 1]], "over 2⁵³ rows"),
        (pd.DataFrame([[1, 2], [3, 4]], ["a", "a"], ["a", "b"]), "Each must name one row"),
    ],
)
def test_the_cause_is_named_for_a_matrix(matrix, said):
    with pytest.raises(ff.InputError, match=said):
        ff.from_counts(matrix)


def test_a_matrix_whose_rows_have_no_labels_goes_by_position():
    ev = ff.from_counts(pd.DataFrame([[5, 1], [2, 7]], columns=["no", "yes"]))
    assert ev["recall"].value == close(7 / 9)


@pytest.mark.parametrize("score", [["c", "a", "b"], {"a": "a", "b": "b", "c": "c"}, "{class}"])
def test_class_columns_in_any_form(score):
    truth, chances = class_sample(200, 3)
    table = {"y": np.array(["a", "b", "c"])[truth], **dict(zip("abc", chances.T, strict=True))}
    ev = ff.evaluate(table, truth="y", score=score)
    assert ev["accuracy"].value == close((chances.argmax(axis=1) == truth).mean())


def test_a_pattern_in_another_case_that_fits_only_the_positive_class():
    ev = ff.evaluate(
        {"y": ["ham", "spam", "spam", "ham"], "P_spam": P}, truth="y", score="p_{class}"
    )
    assert (ev.positive, ev["roc_auc"].value) == ("spam", 0.75)


@pytest.mark.parametrize(
    "truth", [nw.from_native(pl.Series(Y), series_only=True), [b"no", b"yes", b"yes", b"no"]]
)
def test_labels_in_rarer_containers(truth):
    assert ff.evaluate(truth=truth, score=P)["roc_auc"].value == 0.75


@pytest.mark.parametrize(("cell", "missing"), [("-1.0", "-1"), ("-1", "-1.0"), ("9,0", "9")])
def test_a_number_that_means_missing_in_any_spelling(cell, missing):
    ev = ff.evaluate(truth=[*map(str, Y), cell], score=[*P, 0.5], missing=missing)
    assert (ev.rows_left_out, ev["roc_auc"].value) == (1, 0.75)


def test_a_high_score_that_labels_follow_is_no_confidence():
    ev = ff.evaluate(truth=Y, predicted=[0, 1, 0, 1], score=[0.55, 0.9, 0.6, 0.8])
    assert ev["roc_auc"].value == 0.75


def test_a_long_text_column_of_numbers_is_binned_and_one_of_ids_is_refused():
    y, p = sample(30_000)
    table = {"y": y, "p": p, "amount": [str(n) for n in range(30_000)]}
    groups = ff.evaluate(table, truth="y", score="p", by="amount").segments()
    assert groups["rows"].to_list() == [7500] * 4
    with pytest.raises(ff.InputError, match="does not give a few groups"):
        ff.evaluate(table | {"id": [f"c{n}" for n in range(30_000)]}, truth="y", score="p", by="id")
