import json
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import fourfold as ff


@pytest.mark.parametrize(
    "goal",
    [
        {"cost": "fn=5,fp=1"},
        {"goal": "f1", "cutoff": "best"},
        {"goal": "precision", "subject_to": "recall>=0.9"},
        {"top": "20%"},
        {"cutoff": 0.3},
    ],
    ids=str,
)
def test_the_test_rows_choose_nothing(plain, quick, goal):
    flipped = plain[280:].with_columns(y=1 - pl.col("y"), a=pl.col("a") + 1)
    one, other = (quick(plain[:280], test=test, **goal) for test in (plain[280:], flipped))
    assert one.comparison.best == other.comparison.best == one.comparison.cross_validation.best
    for name, model in one.models.items():
        assert model.cutoff == other.models[name].cutoff == one.comparison[name].cutoff != 0.5
        flagged = one.predictions[f"{name}_Score_1"].to_numpy() > model.cutoff
        assert one.predictions[f"{name}_Predicted"].to_list() == flagged.tolist()
        assert np.asarray(one.comparison[name].matrix)[:, 1].sum() == flagged.sum()
        assert one.comparison[name].cross_fitted is None


def test_the_choice_stands_when_the_test_rows_favour_another(quick):
    random = np.random.default_rng(0)
    a, b = random.uniform(-1, 1, (2, 1200))
    is_test = np.arange(1200) >= 600
    y = np.where(is_test, a > 0, np.where(b > -0.4, a > 0, a < 0))
    table = pl.DataFrame({"a": a, "b": b, "y": y})
    cmp = quick(table[:600], test=table[600:], require="roc_auc>=0.95").comparison
    assert (cmp.best, cmp.standing("logistic")) == ("tree", "ahead")
    assert "'logistic' did better" in cmp.verdict
    assert cmp.to_dict()["comparison"]["best"] == "tree"
    assert not cmp.passed


def test_a_seed_repeats_a_run_and_another_changes_it(churn):
    options = {"truth": "churned", "folds": 2, "models": "forest,boosted"}
    first, again = (ff.train(churn[:300], **options) for _ in range(2))
    assert first.to_dict() == again.to_dict()
    other = ff.train(churn[:300], truth="churned", models="tree", seed=1)
    assert not other.predictions["customer_id"].equals(first.predictions["customer_id"])
    json.dumps(first.to_dict(), allow_nan=False)


def test_figures_are_those_of_the_predictions(plain, quick):
    table = plain.with_columns(w=np.arange(400) % 3, y=pl.when(pl.col("b") < 2).then("y"))
    run = quick(table, weight="w")
    rows = run.predictions
    right = roc_auc_score(rows["y"], rows["tree_Score_1"], sample_weight=rows["w"])
    assert run.comparison["tree"]["roc_auc"].value == pytest.approx(right)
    assert run.comparison.rows_left_out == table.filter(pl.col("w") > 0)["y"].null_count() > 0
    assert run.comparison.setup.features == ["a", "b"]


def test_importance_is_the_loss_from_shuffling(plain, quick):
    run = quick(plain.with_columns(noise=np.random.default_rng(5).random(400)), models="logistic")
    rows, random = run.predictions, np.random.default_rng(0)
    shuffled = (rows.with_columns(a=random.permutation(rows["a"])) for _ in range(20))
    aucs = [roc_auc_score(rows["y"], run.best.predict_proba(each)[:, 1]) for each in shuffled]
    loss = run.comparison["logistic"]["roc_auc"].value - np.mean(aucs)
    assert run.importance()["column"].to_list() == ["a", "b", "noise"]
    assert run.importance()["loss"][0] == pytest.approx(loss, abs=0.06)


def test_balanced_probabilities_are_corrected_back():
    random = np.random.default_rng(0)
    a, b = random.normal(size=(2, 2000))
    y = a + random.normal(size=2000) > 2
    run = ff.train({"a": a, "b": b, "y": y}, truth="y", balance=True, folds=2, segments=False)
    for model in run.models.values():
        assert model.factors[1] < model.factors[0]
        fresh = dict(zip("ab", random.normal(size=(2, 4000)), strict=True))
        assert model.predict_proba(fresh)[:, 1].mean() == pytest.approx(y.mean(), rel=0.25)


def test_many_classes_with_one_that_is_rare(grades):
    table = pl.concat([grades, pl.DataFrame({"a": [9.0], "b": [0.0], "y": ["bonus"]})])
    run = ff.train(table, truth="y", folds=2)
    assert run.comparison.classes == ["bonus", "low", "mid", "top"]
    for name, model in run.models.items():
        assert run.comparison[name]["accuracy"].value > 0.6
        assert model.predict({"a": [-3, 2], "b": [0, 0]}).tolist() == ["low", "top"]


@pytest.mark.parametrize(
    "goal",
    [
        {"cost": "0,1,1;1,0,1;9,9,0", "classes": "low,mid,top"},
        {"positive": "top", "cost": "fn=9,fp=1"},
    ],
    ids=str,
)
def test_costs_steer_the_saved_model_among_many_classes(grades, quick, goal, tmp_path):
    run = quick(grades, **goal)
    run.best.save(tmp_path / "m.skops")
    rows = run.predictions.select(grades.columns)
    scored = ff.score(rows, model=tmp_path / "m.skops")
    flagged = (scored["Predicted"] == "top").sum()
    assert flagged == np.asarray(run.comparison[run.best.name].matrix)[:, -1].sum()
    assert flagged > (scored["Score_top"] > 0.5).sum()
    assert np.asarray(ff.evaluate(rows, truth="y", model=run.best).matrix)[:, -1].sum() == flagged


def test_two_classes_need_no_positive_until_a_cutoff_does(plain, quick):
    table = plain.with_columns(pl.col("y").replace_strict({0: "stay", 1: "go"}))
    assert quick(table).comparison.positive is None
    assert quick(table, positive="go", cutoff="best").best.positive == "go"
    with pytest.raises(ff.InputError, match="--positive"):
        quick(table, cutoff="best")


def test_any_estimator_joins(churn, quick):
    own = LinearSVC()
    run = quick(churn, "churned", models={"tree": "tree", "svm": own, "bayes": GaussianNB()})
    assert list(run.models) == ["tree", "svm", "bayes"]
    assert run.comparison["svm"]["roc_auc"].value > 0.7
    assert not hasattr(own, "coef_")


@pytest.mark.parametrize("kind", ["date", "many levels", "duration", "gaps", "stray text"])
def test_each_kind_of_column_is_learned_from(kind):
    random = np.random.default_rng(0)
    level = random.integers(0, 40, 500)
    high = (
        np.isin(level, random.choice(40, 20, replace=False))
        if kind == "many levels"
        else level > 19
    )
    column = {
        "date": [datetime(2024, 1, 1) + timedelta(hours=int(n) * 50) for n in level],
        "many levels": [f"town {n}" for n in level],
        "duration": [timedelta(minutes=int(n)) for n in level],
        "gaps": np.where(high, np.nan, random.random(500)),
        "stray text": ["?" if n == 7 else f"{n}.5" for n in level],
    }[kind]
    sparse = np.where(np.arange(500) == 3, 1.0, np.nan)
    table = {
        "x": column,
        "sparse": sparse,
        "noise": random.random(500),
        "y": high ^ (random.random(500) < 0.1),
    }
    cmp = ff.train(table, truth="y", folds=2, segments=False).comparison
    assert min(ev["roc_auc"].value for ev in cmp.evaluations) > 0.8


def test_a_matrix_and_an_array_will_do(plain, quick):
    matrix, y = plain.drop("y").to_numpy(), plain["y"].to_numpy()
    from_arrays, from_table = quick(matrix, y), quick(plain)
    assert np.array_equal(
        from_arrays.best.predict_proba(matrix), from_table.best.predict_proba(plain)
    )


def test_names_that_look_like_patterns_change_nothing(churn, quick):
    odd = churn.rename(lambda name: f"^{name}$" if name != "customer_id" else name)
    for role, name in (("group", "age"), ("time", "joined")):
        one = quick(churn, "churned", models="tree", **{role: name})
        other = quick(odd, "^churned$", models="tree", **{role: f"^{name}$"})
        assert np.array_equal(one.best.predict_proba(churn), other.best.predict_proba(odd))


def picking(columns):
    return make_pipeline(make_column_transformer(("passthrough", columns)), GaussianNB())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"truth": "a"}, "measurements"),
        ({"truth": None}, "Give --truth"),
        ({"models": "forrest"}, "Did you mean 'forest'"),
        ({"models": [LinearRegression()]}, "no classifier"),
        ({"models": {"../x": "tree"}}, "cannot be named"),
        ({"models": {"best": "tree"}}, "cannot be named"),
        ({"models": KNeighborsClassifier(), "balance": True}, "takes no sample weights"),
        ({"drop": "a,b"}, "No column is left"),
        ({"drop": "c"}, "no column 'c'"),
        ({"features": "y"}, "is the truth"),
        ({"test_size": 30}, "between 0 and 1"),
        ({"folds": 1}, "2 or more"),
        ({"seed": -1}, "--seed"),
        ({"group": "y"}, "under three"),
        ({"goal": "recal"}, "Did you mean 'recall'"),
        ({"test_sise": 0.2}, "Did you mean 'test_size'"),
        ({"models": picking(["a"])}, "picks columns by name"),
        ({"models": picking(make_column_selector())}, "picks columns by name"),
        ({"count": "a"}, "no option count"),
        ({"weight": np.ones(400)}, "columns of the table"),
    ],
)
def test_bad_options_say_what_to_do(plain, quick, options, message):
    with pytest.raises(ff.InputError, match=message):
        quick(plain, **options)


@pytest.mark.parametrize(
    ("y", "message"),
    [([1] * 20, "at least two classes"), ([1] + [0] * 19, "too few"), (range(20), "like an ID")],
)
def test_a_truth_that_cannot_be_learned(plain, quick, y, message):
    with pytest.raises(ff.InputError, match=message):
        quick(plain[:20].with_columns(y=pl.Series(y)))
