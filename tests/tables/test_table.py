from datetime import date, datetime

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from fourfold.errors import InputError
from fourfold.tables import ReadOptions, join_truth, likely_columns, open_table

COLUMNS = {"y": ["a", "b", "a"], "p": ["75%", "0.25", "1"]}


@pytest.mark.parametrize(
    "build",
    [
        dict,
        pd.DataFrame,
        pl.DataFrame,
        pl.LazyFrame,
        pa.table,
        lambda c: duckdb.from_arrow(pa.table(c)),
    ],
)
def test_every_kind_of_frame(build, pairs):
    table = open_table(build(COLUMNS))
    assert open_table(table) is table
    assert pairs(table) == [("a", 0.75), ("b", 0.25), ("a", 1)]
    assert [list(p["p"]) for _, p in table.batches(numbers=["p"], rows=2)] == [[0.75, 0.25], [1]]
    assert table.verbatim().to_dict(as_series=False) == COLUMNS


def test_pandas_labels_are_handed_over_untouched():
    frame = pd.DataFrame({"y": [1, "a", None], 0: np.float32([0.5, 1, 0])}, index=[7, 8, 9])
    table = open_table(frame)
    labels, numbers = table.read(["y"], ["0"])
    pd.testing.assert_series_equal(labels["y"], frame["y"])
    assert numbers["0"].dtype == np.float32
    assert table.verbatim()["y"].to_list() == ["1", "a", None]


def test_a_column_can_be_both_label_and_number(write):
    labels, numbers = open_table(write("y\n01\n2\n")).read(["y"], ["Y"])
    assert (list(labels["y"]), list(numbers["Y"])) == (["01", "2"], [1, 2])


def test_names_that_look_like_patterns(write):
    for data in (write("*,^a$,a\n1,2,x\n"), pl.LazyFrame({"*": [1], "^a$": [2], "a": ["x"]})):
        table = open_table(data)
        assert [list(c) for c in table.read(numbers=["*", "^a$"])[1].values()] == [[1], [2]]


def test_a_key_that_looks_like_a_pattern():
    rows, truth = {"^id$": ["1", "2"]}, {"^id$": [2.0, 1.0], "y": ["b", "a"]}
    joined = join_truth(open_table(rows), open_table(truth), "^id$", "y")
    assert joined.table.verbatim().rows() == [("1", "a"), ("2", "b")]


def test_finding_a_column():
    table = open_table({"Survived": [1], "p": [1], "P ": [1]})
    assert (table.find(" survived"), table.find("p")) == ("Survived", "p")
    with pytest.raises(InputError, match=r"Did you mean 'Survived'\? Its columns are 'Survived', "):
        table.find("Survive")
    with pytest.raises(InputError, match="fits the columns 'p' and 'P '"):
        table.find("P")


def test_what_is_no_table(refusal):
    assert "'y' has 2 rows and 'p' has 1 row" in refusal({"y": [1, 2], "p": [1]})
    assert "must be a list" in refusal({"y": "a", "p": 1})
    assert "ndarray, which is no table" in refusal(np.zeros((2, 2)))
    assert "type Date" in refusal(pl.DataFrame({"y": [1], "p": [date(2024, 1, 1)]}))


@pytest.mark.parametrize("options", [{"decimal": ";"}, {"delimiter": "::"}, {"delimiter": '"'}])
def test_impossible_options(options):
    with pytest.raises(InputError, match=f"--{next(iter(options))}"):
        ReadOptions(**options)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", " 2 ", "NA"], [1, 2, None]),
        (["0,5", "1.234,5", "null"], [0.5, 1234.5, None]),
        (["007", "12"], ["007", "12"]),
        (["TRUE", "false", ""], [True, False, None]),
        ([" red ", "NA", "", "?"], ["red", "NA", None, None]),
        (["1", "n.a."], ["1", "n.a."]),
        (["2024-01-02", "NA"], [date(2024, 1, 2), None]),
        (["2024-01-02 03:04:05"], [datetime(2024, 1, 2, 3, 4, 5)]),
        (["01/02/2024", "13/02/2024"], [date(2024, 2, 1), date(2024, 2, 13)]),
        (["01/02/2024", "03/02/2024"], ["01/02/2024", "03/02/2024"]),
    ],
)
def test_natural_types(cells, values, write):
    path = write("id;x\n" + "".join(f"1;{cell}\n" for cell in cells))
    typed = open_table(path, ReadOptions(missing=("?",))).typed()["x"].to_list()
    assert [(type(value), value) for value in typed] == [(type(value), value) for value in values]


def test_verbatim_changes_nothing(write):
    table = open_table(write("id;p\n007; 0,50\n8;NA\n"))
    assert table.verbatim().rows() == [("007", " 0,50"), ("8", "NA")]
    assert table.reader.read(table.verbatim()["p"]).to_list() == [0.5, None]


def test_a_table_without_rows_keeps_its_columns(write):
    for data in (write("y,p\n"), pl.LazyFrame({"y": [], "p": []}), {"y": [], "p": []}):
        assert [batch.columns for batch in open_table(data).verbatim_batches()] == [["y", "p"]]


def test_joining_keeps_the_predictions_in_order(write, pairs):
    path = write("id;p\n7;0,9\n007;0,8\n2;0,1\n;0,2\n")
    truth = open_table({"ID": [2.0, 7.0, 9.0, None], "y": ["no", "yes", "no", "no"]})
    joined = join_truth(open_table(path), truth, "id", "y")
    assert pairs(joined.table) == [("yes", 0.9), (None, 0.8), ("no", 0.1), (None, 0.2)]
    unlabelled, unpredicted = (finding.message for finding in joined.findings)
    assert unlabelled == f"2 rows of {path.name} found no 'id' in the table, such as '007'."
    assert unpredicted == f"2 rows of the table found no 'id' in {path.name}, such as '9'."
    assert joined.unpredicted == [("no", 2)]
    assert joined.table.paths == (path,)


@pytest.mark.parametrize(
    ("keys", "said"), [([1, 1], "repeats 1 key, such as '1'"), ([8, 9], "No value of 'id'")]
)
def test_keys_that_cannot_be_joined(keys, said):
    with pytest.raises(InputError, match=said):
        join_truth(open_table({"id": [1, 2]}), open_table({"id": keys, "y": [0, 1]}), "id", "y")


def test_likely_columns():
    frame = {
        "id": range(8),
        "sex": ["m", "f"] * 4,
        "Churn": ["No", "Yes"] * 4,
        "X_Predicted": ["No"] * 8,
        "income": np.linspace(1000.5, 2000, 8),
        "Score_No": np.linspace(0.1, 0.9, 8),
        "Score_Yes": np.linspace(0.9, 0.1, 8),
    }
    likely = likely_columns(open_table(frame))
    assert (likely.truth, likely.predicted) == (["Churn", "sex"], ["X_Predicted"])
    assert (likely.scores, likely.pattern) == (["Score_No", "Score_Yes"], "Score_{class}")


def test_likely_columns_of_a_public_table(data):
    likely = likely_columns(open_table(data / "hpc_cv.csv"))
    assert (likely.truth[0], likely.predicted, likely.pattern) == ("obs", ["pred"], "{class}")
