import copy
import pickle
from pathlib import Path

import joblib
import numpy as np
import pytest
import skops.io
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import fourfold as ff
from fourfold.models import load_model
from fourfold.models.auditing import TRUSTED_TYPES
from fourfold.models.storing import model_bytes

FORMAT_1 = Path(__file__).with_name("format1.skops")


def rewritten(model, path, **changes):
    content = skops.io.loads(model_bytes(model), trusted=list(TRUSTED_TYPES))
    skops.io.dump(content | changes, path)
    return path


@pytest.mark.parametrize("name", ["tree", "forest", "logistic", "boosted"])
def test_a_saved_model_gives_the_same_answers(trained, new_rows, name, tmp_path):
    model = trained.models[name]
    model.save(tmp_path / "m.skops")
    assert ff.score(new_rows, model=tmp_path / "m.skops").equals(ff.score(new_rows, model=model))


def test_the_stored_file_of_format_1_still_opens():
    """Never write this file again: it stands for the files that users have."""
    model = load_model(FORMAT_1)
    assert (model.classes, model.positive, model.cutoff) == (["no", "yes"], "yes", 0.3)
    assert [feature.kind for feature in model.features] == ["date", "number", "category", "boolean"]
    rows = {
        "joined": ["01/11/2025", "02/03/2019"],
        "support_calls": ["5", "-1"],
        "contract": ["Monthly", "Two years"],
        "autopay": ["false", "true"],
    }
    assert model.predict_proba(rows)[:, 1] == pytest.approx([0.7489670056, 0.2567241019], abs=1e-9)


def test_the_file_is_plain_data_that_skops_alone_can_read(trained):
    content = skops.io.loads(model_bytes(trained.best), trusted=list(TRUSTED_TYPES))
    assert content["fourfold_format"] == 1
    assert (content["classes"], content["positive"]) == (["no", "yes"], "yes")
    assert content["cutoff"] == trained.comparison[trained.best.name].cutoff
    assert content["features"][0]["name"] == "joined"
    assert content["versions"]["numpy"] == np.__version__


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"fourfold_format": 2}, "Upgrade fourfold"),
        ({"classes": ["a", "a"]}, "damaged"),
        ({"features": []}, "damaged"),
        ({"pipeline": None}, "damaged"),
        ({"factors": [1.0, 9.0]}, "no longer gives the answers"),
        ({"factors": [1.0, 9.0], "versions": {"scikit-learn": "1.0"}}, "scikit-learn==1.0"),
    ],
    ids=str,
)
def test_a_changed_file_is_refused(trained, tmp_path, changes, message):
    with pytest.raises(ff.InputError, match=message):
        load_model(rewritten(trained.models["tree"], tmp_path / "m.skops", **changes))


def test_another_library_version_is_checked_and_noted(trained, tmp_path):
    versions = {"scikit-learn": "1.0"}
    model = load_model(rewritten(trained.models["tree"], tmp_path / "m.skops", versions=versions))
    assert [note.code for note in model.notes] == ["other-library-version"]


@pytest.mark.parametrize(
    ("name", "field", "value"),
    [
        ("tree", "children_left", 10**6),
        ("tree", "children_right", 0),
        ("tree", "feature", 10**6),
        ("forest", "feature", -5),
        ("boosted", "left", 10**6),
        ("boosted", "right", 0),
        ("boosted", "feature_idx", 10**6),
        ("boosted", "is_categorical", 1),
    ],
)
def test_a_tree_that_points_outside_itself_is_refused(trained, tmp_path, name, field, value):
    fitted = copy.deepcopy(trained.models[name].pipeline[-1])
    if name == "boosted":
        fitted._predictors[-1][0].nodes[field][0] = value
    else:
        fitted.estimators_ = getattr(fitted, "estimators_", [])[-2:]
        getattr([fitted, *fitted.estimators_][-1].tree_, field)[0] = value
    skops.io.dump(fitted, tmp_path / "m.skops")
    with pytest.raises(ff.InputError, match="points outside itself"):
        load_model(tmp_path / "m.skops")


def test_damaged_and_foreign_files_get_a_clear_error(trained, tmp_path):
    whole, path = model_bytes(trained.models["tree"]), tmp_path / "m.skops"
    middle = len(whole) // 2
    for stored, message in [
        (b"", "is empty"),
        (b"a,b\n1,2\n", "no model file"),
        (whole[:middle], "damaged"),
        (whole[:middle] + bytes(200) + whole[middle + 200 :], "damaged"),
        (skops.io.dumps({"a": 1}), "cannot predict"),
    ]:
        path.write_bytes(stored)
        with pytest.raises(ff.InputError, match=message):
            load_model(path)
    with pytest.raises(ff.InputError, match="is a folder"):
        load_model(tmp_path)
    with pytest.raises(ff.InputError, match="Did you mean"):
        load_model(tmp_path / "n.skops")


class LeavesAMark:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("name", ["m.pkl", "m.skops", "m.onnx"])
def test_a_pickle_is_not_opened_under_any_name(tmp_path, name):
    (tmp_path / name).write_bytes(pickle.dumps(LeavesAMark(tmp_path / "mark")))
    with pytest.raises(ff.InputError, match="--trust-pickle"):
        load_model(tmp_path / name)
    assert not (tmp_path / "mark").exists()


def test_trust_opens_pickles_and_other_types(frame, tmp_path):
    rows = frame[["a", "c"]]
    model = make_pipeline(FunctionTransformer(copy.copy), LogisticRegression()).fit(
        rows, frame["y"]
    )
    joblib.dump(model, tmp_path / "m.joblib", compress=3)
    skops.io.dump(model, tmp_path / "m.skops")
    for file in tmp_path.iterdir():
        with pytest.raises(ff.InputError, match="--trust-pickle"):
            ff.evaluate(frame, truth="y", model=file)
        ev = ff.evaluate(frame, truth="y", model=file, trust_pickle=True)
        assert ev["accuracy"].value == model.score(rows, frame["y"])
