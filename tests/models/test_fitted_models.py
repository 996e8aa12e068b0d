import json
import sys

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import accuracy_score, confusion_matrix, roc_auc_score
from sklearn.model_selection import FixedThresholdClassifier, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

import fourfold as ff
from fourfold.cli import run as fourfold

FEATURES = ["a", "b size", "c"]


def xgboost():
    return pytest.importorskip("xgboost").XGBClassifier(n_estimators=5, n_jobs=1)


def lightgbm():
    return pytest.importorskip("lightgbm").LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1)


def test_the_tutorial_route(data):
    table = pd.read_csv(data / "heart.csv")
    train, test = train_test_split(table, test_size=0.3, random_state=4)
    tree = DecisionTreeClassifier(random_state=0).fit(train.drop(columns="target"), train["target"])
    rows = test.drop(columns="target")
    for given, truth in [(test, "target"), (rows, test["target"])]:
        matrix = ff.evaluate(given, truth=truth, model=tree).matrix
        assert np.asarray(matrix).tolist() == [[156, 0], [3, 149]]


@pytest.mark.parametrize(
    "make",
    [
        LogisticRegression,
        LinearSVC,
        lambda: FixedThresholdClassifier(LogisticRegression(), threshold=0.2),
        xgboost,
        lightgbm,
    ],
)
def test_features_are_matched_by_name_in_any_source(frame, make, tmp_path):
    model = make().fit(frame[FEATURES], frame["y"])
    has_chances = hasattr(model, "predict_proba")
    rows = frame[FEATURES]
    scores = model.predict_proba(rows)[:, 1] if has_chances else model.decision_function(rows)
    backwards = frame[frame.columns[::-1]]
    backwards.to_csv(tmp_path / "rows.csv", index=False)
    for source in (backwards, tmp_path / "rows.csv"):
        ev = ff.evaluate(source, truth="y", model=model)
        assert np.array_equal(ev.matrix, confusion_matrix(frame["y"], model.predict(rows)))
        assert ev["roc_auc"].value == pytest.approx(roc_auc_score(frame["y"], scores))
        assert ("log_loss" in ev) == has_chances


@pytest.mark.parametrize(
    "model", [LogisticRegression(), SVC(decision_function_shape="ovo")], ids=str
)
def test_classes_are_matched_by_name_even_if_one_was_never_seen(frame, model):
    for known in (frame, frame[frame["grade"] != "low"]):
        model.fit(known[FEATURES], known["grade"])
        order = ["top", "mid", "low"]
        ev = ff.evaluate(frame, truth="grade", model=model, classes=order)
        right = confusion_matrix(frame["grade"], model.predict(frame[FEATURES]), labels=order)
        assert np.array_equal(ev.matrix, right)


def test_a_model_without_names_goes_by_position_or_not_at_all(frame):
    matrix = frame[FEATURES].to_numpy()
    model = LogisticRegression().fit(matrix, frame["y"])
    right = model.score(matrix, frame["y"])
    assert ff.evaluate(matrix, truth=frame["y"], model=model)["accuracy"].value == right
    ev = ff.evaluate(frame[[*FEATURES, "y"]], truth="y", model=model)
    assert ev["accuracy"].value == right
    assert "features-by-position" in [finding.code for finding in ev.findings]
    with pytest.raises(ff.InputError, match="takes 3 features and knows no names"):
        ff.evaluate(frame, truth="y", model=model)


def test_a_pipeline_gets_text_and_gaps_as_pandas_gave_them(data):
    table = pd.read_csv(data / "titanic.csv")
    text = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder())
    prepare = make_column_transformer((text, ["Sex", "Embarked"]), (SimpleImputer(), ["Age"]))
    rows = table[["Sex", "Embarked", "Age"]]
    model = make_pipeline(prepare, LogisticRegression()).fit(rows, table["Survived"])
    scored = ff.score(data / "titanic.csv", model=model)
    assert np.allclose(scored["Score_1"], model.predict_proba(rows)[:, 1], rtol=0, atol=1e-12)


def test_anything_with_predict_will_do(frame):
    class Rule:
        def predict(self, rows):
            return (rows["a"] > 0).astype(int)

    cmp = ff.compare(frame, truth="y", model=[Rule(), Rule()], predicted="y")
    assert list(cmp) == ["y", "Rule", "Rule_2"]
    assert cmp["Rule"]["accuracy"].value == accuracy_score(frame["y"], frame["a"] > 0)


def test_what_is_no_fitting_model_is_refused(frame):
    rows = frame[FEATURES]
    for model, truth, message in [
        (LogisticRegression(), "y", "not fitted"),
        (LinearRegression().fit(rows, frame["y"]), "y", "regressor"),
        (42, "y", "cannot predict"),
        (LogisticRegression().fit(rows, frame["y"]), "grade", "classes are '0' and '1'"),
        (LogisticRegression().fit(rows.add_suffix("2"), frame["y"]), "y", "needs the columns 'a2'"),
    ]:
        with pytest.raises(ff.InputError, match=message):
            ff.evaluate(frame, truth=truth, model=model)


def test_plain_skops_files_from_the_command_line(frame, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    frame.to_csv("rows.csv", index=False)
    models = {"a": RandomForestClassifier(5), "b": GradientBoostingClassifier(n_estimators=5)}
    for name, model in models.items():
        skops.io.dump(model.fit(frame[FEATURES][:150], frame["y"][:150]), f"{name}.skops")
    words = ["compare", "rows.csv", "--truth", "y", "--model", "a.skops", "--model", "b=b.skops"]
    assert fourfold([*words, "--json"]) == 0
    for entry in json.loads(capsys.readouterr().out)["models"]:
        labels = models[entry["name"]].predict(frame[FEATURES])
        assert entry["matrix"] == confusion_matrix(frame["y"], labels).tolist()


@pytest.mark.parametrize("zipmap", [True, False])
@pytest.mark.parametrize("by_name", [True, False])
def test_onnx(frame, tmp_path, zipmap, by_name):
    pytest.importorskip("onnxruntime")
    skl2onnx = pytest.importorskip("skl2onnx")
    rows = frame[FEATURES].astype("float32")
    steps = [make_column_transformer(("passthrough", FEATURES))] if by_name else []
    model = make_pipeline(*steps, LogisticRegression()).fit(rows, frame["grade"])
    sample = rows[:1] if by_name else rows[:1].to_numpy()
    converted = skl2onnx.to_onnx(model, sample, options={"zipmap": zipmap})
    (tmp_path / "m.onnx").write_bytes(converted.SerializeToString())
    given = frame[frame.columns[::-1]] if by_name else frame[FEATURES]
    scored = ff.score(given, model=tmp_path / "m.onnx") if by_name else None
    ev = ff.evaluate(given, truth=frame["grade"], model=tmp_path / "m.onnx")
    assert np.array_equal(ev.matrix, confusion_matrix(frame["grade"], model.predict(rows)))
    right = roc_auc_score(frame["grade"], model.predict_proba(rows), multi_class="ovr")
    assert ev["roc_auc_macro"].value == pytest.approx(right, abs=1e-4)
    assert scored is None or scored["Predicted"].to_list() == model.predict(rows).tolist()


def test_onnx_without_its_extra_names_the_command(frame, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    (tmp_path / "m.onnx").write_bytes(b"\x08\x09")
    with pytest.raises(ff.InputError, match=r'pip install "\.\[onnx\]"'):
        ff.evaluate(frame, truth="y", model=tmp_path / "m.onnx")


def test_a_truth_in_another_order_than_the_features_is_refused():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"x": rng.normal(size=200)}, index=rng.permutation(200) + 1000)
    truth = (rows["x"] + rng.normal(size=200) > 0).rename("y")
    model = LogisticRegression().fit(rows, truth)
    with pytest.raises(ff.InputError, match="different indexes"):
        ff.evaluate(rows, truth=truth.sort_index(), model=model)
    wrong = ff.evaluate(rows, truth=truth, model=model).errors()["index"]
    assert sorted(wrong) == sorted(rows.index[model.predict(rows) != truth])
