"""A pipeline that was fitted on pandas gives the same answers on the CSV that pandas read."""

import io

import pandas as pd
import pytest
from oracles import codes
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import fourfold as ff
from fourfold.models import estimator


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
    monkeypatch.setattr(estimator, "find_spec", lambda _: None)
    with pytest.raises(ff.InputError, match="pip install pandas"):
        ff.evaluate(path, truth="y", model=model)
