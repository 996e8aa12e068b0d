import numpy as np
import polars as pl
import pytest

import fourfold as ff


def test_titanic_needs_no_option(data):
    runs = [ff.train(data / "titanic.csv", truth="Survived", seed=seed) for seed in range(5)]
    for name in ("tree", "forest", "logistic", "boosted"):
        assert np.mean([run.comparison[name]["roc_auc"].value for run in runs]) >= 0.80
    assert np.mean([run.comparison[run.best.name]["roc_auc"].value for run in runs]) >= 0.85
    for run in runs:
        assert {"PassengerId", "Name"} <= run.comparison.setup.left_out.keys()
        assert run.predictions["Survived"].sort().unique_counts().to_list() == [165, 103]
        assert [f for f in run.findings if f.level == "warning"] == []
    assert runs[0].importance()["column"][0] == "Sex"


def test_heart_gets_the_honest_figure_and_the_reason(data, quick, found):
    runs = [quick(data / "heart.csv", "target", models="tree", seed=seed) for seed in range(5)]
    accuracy = np.mean([run.comparison["tree"]["accuracy"].value for run in runs])
    assert accuracy == pytest.approx(0.75, abs=0.05)
    assert "723 of 1,025" in found(runs[0], "duplicate-rows")[0]


def test_a_shuffled_truth_teaches_nothing(data):
    table = pl.read_csv(data / "titanic.csv")
    table = table.with_columns(
        pl.Series("Survived", np.random.default_rng(0).permutation(table["Survived"]))
    )
    cmp = ff.train(table, truth="Survived").comparison
    assert cmp[cmp.best]["roc_auc"].value == pytest.approx(0.5, abs=0.08)
    assert cmp.verdict.startswith("Nothing was learned")


@pytest.fixture
def case(cases):
    import pandas as pd

    return lambda name: eval(cases[name]["input"]["python"], {"pd": pd})


def test_case_duplicate_row_leak(case, found):
    run = ff.train(case("duplicate-row-leak")["train"], truth="target")
    assert "360 of 400" in found(run, "duplicate-rows")[0]
    assert set(run.predictions["x"].unique_counts()) == {10}


def test_case_id_column_leak(case, found):
    run = ff.train(case("id-column-leak")["train"], truth="target")
    assert [feature.name for feature in run.best.features] == ["x"]
    assert "'customer_id'" in found(run, "columns-left-out")[0]
    assert run.comparison.verdict.startswith("Nothing was learned")


def test_case_unseen_category(case, found):
    given = case("unseen-category")
    run = ff.train(given["train"], truth="target")
    assert not found(run, "duplicate-rows")
    for model in run.models.values():
        with pytest.warns(UserWarning, match=r"1 row in 'plan' \('trial'\)"):
            scored = ff.score(given["new"], model=model)
        assert scored["Predicted"].to_list()[::2] == [1, 0]
        assert scored["Score_1"].is_finite().all()
        assert scored[[0, 2]].equals(ff.score(given["new"].iloc[[0, 2]], model=model))


def test_case_scoring_column_order(case):
    given = case("scoring-column-order")
    for model in ff.train(given["train"], truth="target").models.values():
        assert ff.score(given["new"], model=model)["Predicted"].to_list() == [1, 0]
        with pytest.raises(ff.InputError, match="needs the column 'a'"):
            ff.score(given["new"][["b"]], model=model)
