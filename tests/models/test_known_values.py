"""A pipeline that was fitted on pandas gives the same answers on the CSV that pandas read."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from oracles import codes
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import fourfold as ff
from fourfold.cli import run
from fourfold.models import known_values


def fitted(tmp_path, cells, imputes=False, **reading):
    text = "y,c,x\n" + "".join(f"{int(n % 3 == 0)},{cells[n % 3]},{n % 7}\n" for n in range(90))
    (path := tmp_path / "t.csv").write_text(text)
    frame = pd.read_csv(io.StringIO(text), **reading)
    encoder = OneHotEncoder(handle_unknown="ignore")
    steps = make_pipeline(SimpleImputer(strategy="constant"), encoder) if imputes else encoder
    columns = make_column_transformer((steps, ["c"]), remainder="passthrough")
    return path, make_pipeline(columns, LogisticRegression()).fit(frame[["c", "x"]], frame["y"])


@pytest.mark.parametrize("imputes", [False, True])
@pytest.mark.parametrize(
    ("cells", "reading"),
    [
        (["02115", "10001", "90210"], {}),
        (["1", "2", "3"], {"dtype": {"c": str}}),
        (["NA", "EU", "AS"], {}),
        (["NA", "EU", "AS"], {"keep_default_na": False}),
        (["", "EU", "AS"], {}),
    ],
)
def test_categories_reach_the_model_as_it_knows_them(tmp_path, cells, reading, imputes):
    path, model = fitted(tmp_path, cells, imputes, **reading)
    ev = ff.evaluate(path, truth="y", model=model)
    assert ev["accuracy"].value == 1
    assert "unseen-categories" not in codes(ev)


def test_values_that_the_encoder_never_saw_are_a_warning(tmp_path):
    _, model = fitted(tmp_path, ["a", "b", "c"])
    path, _ = fitted(tmp_path, ["A", "b", "c"])
    (message,) = (
        f.message for f in ff.evaluate(path, truth="y", model=model).findings if "unseen" in f.code
    )
    assert "30 rows in 'c'" in message


def test_empty_text_without_pandas_is_refused(tmp_path, monkeypatch):
    path, model = fitted(tmp_path, ["", "EU", "AS"])
    monkeypatch.setattr(known_values, "find_spec", lambda _: None)
    with pytest.raises(ff.InputError, match="pip install pandas"):
        ff.evaluate(path, truth="y", model=model)


def test_a_csv_scored_into_a_workbook_has_numbers_and_keeps_codes(tmp_path):
    (tmp_path / "t.csv").write_text("id,bill,p\n007,12.50,0.9\n010,,0.2\n")
    assert (
        run(["score", str(tmp_path / "t.csv"), "--score", "p", "--out", str(tmp_path / "o.xlsx")])
        == 0
    )
    rows = list(openpyxl.load_workbook(tmp_path / "o.xlsx").active.values)
    assert rows[1:] == [("007", 12.5, 0.9, 1), ("010", None, 0.2, 0)]


def table(rows=600):
    rng = np.random.default_rng(0)
    x = rng.normal(size=rows)
    return pd.DataFrame({"x": x, "z": rng.normal(size=rows), "y": x + rng.normal(size=rows) > 0})


def test_a_saved_cutoff_that_is_set_aside_and_an_empty_feature_are_warnings():
    model = ff.train(table(), truth="y", models="logistic", top="5%", progress=False).best
    assert "saved-cutoff-not-used" in codes(
        ff.evaluate(table(), truth="y", model=model, cost="fn=9,fp=1")
    )
    assert not {"saved-cutoff-not-used", "empty-columns"} & codes(
        ff.evaluate(table(), truth="y", model=model)
    )
    assert "empty-columns" in codes(ff.evaluate(table().assign(x=np.nan), truth="y", model=model))


def test_rows_of_one_customer_stay_on_one_side():
    customers = table(200).assign(
        customer_id=range(200), y=np.random.default_rng(1).random(200) < 0.5
    )
    orders = customers.loc[customers.index.repeat(5)].assign(noise=table(1000)["z"].to_numpy())
    trained = ff.train(orders, truth="y", models="forest", progress=False)
    assert set(trained.predictions["customer_id"].value_counts()["count"]) == {5}
    assert trained.comparison.verdict.startswith("Nothing was learned")


def test_stray_labels_do_not_hide_what_was_learned_and_one_class_given_away_is_named():
    frame = table(900)
    frame["y"] = pd.cut(
        frame["x"] + frame["z"] / 2, [-9, -0.5, 0.5, 9], labels=["lo", "mid", "hi"]
    ).astype(str)
    frame = frame.drop(columns="z")
    frame.loc[:2, "y"] = ["odd", "stray", "stray"]
    assert (
        "Nothing"
        not in ff.train(frame, truth="y", models="tree", progress=False).comparison.verdict
    )
    leaky = ff.train(
        frame.assign(refund=frame["y"] == "hi"), truth="y", models="tree", progress=False
    )
    assert leaky.comparison.verdict.startswith("Check first: 'refund' gives")


@pytest.mark.parametrize("prefix", ["Score_", "forest_Score_"])
def test_the_other_classs_column_is_refused_in_scoring_too(prefix):
    rows = {"y": ["yes", "no"], f"{prefix}no": [0.2, 0.9], f"{prefix}yes": [0.8, 0.1]}
    with pytest.raises(ff.InputError, match="adds up to 1"):
        ff.score(rows, score=f"{prefix}no", positive="yes")
    with pytest.raises(ff.InputError, match=f"{prefix}no"):
        ff.evaluate(rows, truth="y", score=f"{prefix}no")
    assert ff.score(rows, score=f"{prefix}yes", positive="yes")["Predicted"].to_list() == [
        "yes",
        "no",
    ]


def test_looking_for_the_other_class_keeps_a_models_decisions_on_the_cutoff():
    models = {"near": KNeighborsClassifier(2)}
    model = ff.train(table(), truth="y", models=models, progress=False).best
    first, second = (
        ff.evaluate(table(), truth="y", model=model, positive=p).matrix for p in (True, False)
    )
    assert np.array_equal(first, second)
