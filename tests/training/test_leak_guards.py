from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from sklearn.neighbors import KNeighborsClassifier

import fourfold as ff
from fourfold.training.splitting import Splitter, joined_units


def test_copies_under_new_ids_cannot_be_remembered(plain, quick, found):
    noise = plain.with_columns(y=np.random.default_rng(0).integers(0, 2, 400))
    tripled = pl.concat([noise] * 3).with_row_index("record_id")
    run = quick(tripled, models=KNeighborsClassifier(1))
    assert "800 of 1,200" in found(run, "duplicate-rows")[0]
    for cmp in (run.comparison, run.comparison.cross_validation):
        assert cmp[cmp.best]["accuracy"].value < 0.62


def test_copies_do_not_narrow_an_interval(plain, quick):
    run = quick(pl.concat([plain] * 4), models="logistic")
    once = run.predictions.unique()
    alone = ff.evaluate(once, truth="y", score="logistic_Score_1")
    for metric in ("accuracy", "roc_auc"):
        own, right = run.comparison["logistic"][metric], alone[metric]
        assert own.value == pytest.approx(right.value)
        assert (own.low, own.high) == pytest.approx((right.low, right.high), abs=0.005)


def test_a_few_categories_repeat_by_nature(quick, found):
    random = np.random.default_rng(0)
    a, b = random.integers(0, 3, (2, 600))
    table = pl.DataFrame(
        {"a": np.array(list("pqr"))[a], "b": b, "y": a + random.normal(size=600) > 1}
    )
    run = quick(table)
    assert not found(run, "duplicate-rows")
    assert run.predictions.select("a", "b").n_unique() == 9
    assert run.comparison.rows == 180


@pytest.mark.parametrize("width", [8, 16])
def test_many_categories_are_no_excuse_for_copies(quick, found, width):
    bits = np.random.default_rng(0).integers(0, 2, (200, width + 1))
    table = pl.DataFrame(np.tile(bits, (3, 1)), [*"abcdefghijklmnop"[:width], "y"])
    assert found(quick(table), "duplicate-rows")


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("CustomerID", np.random.default_rng(0).permutation(400) * 37, "an ID"),
        ("column_1", np.arange(400), "an ID"),
        ("serial", np.arange(400.0), "like an ID"),
        ("email", [f"p{n}@example.org" for n in range(400)], "like an ID"),
        ("postcode", [f"{n:05}" for n in range(400)], "like an ID"),
        (
            "remark",
            [f"called about bill {n}" if n % 5 == 0 else None for n in range(400)],
            "free text",
        ),
        ("patient_id", np.arange(400) // 16, "an ID"),
        ("price", [f"${n}.50" for n in range(400)], "no plain numbers or dates, but like '$9.99'"),
        ("country", ["NL"] * 400, "always the same"),
        ("salary", np.random.default_rng(0).choice(90_000, 400, replace=False), None),
        ("paid", np.arange(400) % 50, None),
        ("shop_id", np.arange(400) % 5, None),
        ("ticked", ["x", None] * 200, None),
    ],
)
def test_which_columns_are_left_out(plain, quick, name, values, reason):
    run = quick(plain.with_columns(pl.Series(name, values)), models="logistic", folds=2)
    assert run.comparison.setup.left_out == ({name: reason} if reason else {})


def test_features_overrule_the_guard_and_drop_removes(plain, quick):
    table = plain.with_row_index("id")
    assert quick(table, features="id,A").comparison.setup.features == ["id", "a"]
    assert quick(table, drop=["a"]).comparison.setup.features == ["b"]


@pytest.mark.parametrize(
    "leak",
    [
        pl.col("y") * 100 + pl.col("b"),
        pl.when(pl.col("y") == 1).then(pl.col("b")),
        pl.when(pl.col("y") == 1).then(pl.lit("closed")).otherwise(pl.lit("open")),
        pl.when(pl.col("y") == 1).then(pl.lit(date(2024, 1, 1))),
    ],
)
def test_a_column_that_tells_the_answer_leads_the_verdict(plain, quick, leak):
    cmp = quick(plain.with_columns(after=leak)).comparison
    assert (cmp.findings[0].code, cmp.findings[0].level) == ("gives-answer-away", "warning")
    assert cmp.setup.giveaways == ["after"]
    assert cmp.verdict.startswith("Check first: 'after'")


def test_a_group_stays_on_one_side(plain, quick):
    run = quick(plain.with_columns(family=np.arange(400) // 8), group="family")
    assert set(run.predictions["family"].unique_counts()) == {8}
    assert "family" not in run.comparison.setup.features


def test_time_tests_on_the_latest_rows(plain, quick):
    days = np.random.default_rng(0).permutation(400) // 4
    stamps = [f"{date(2024, 1, 1) + timedelta(int(day)):%d/%m/%Y}" for day in days]
    run = quick(plain.with_columns(when=pl.Series(stamps), day=days), time="when", drop="day")
    assert sorted(run.predictions["day"]) == sorted(days[days >= 70])


def test_groups_that_last_the_whole_time_are_named_as_the_cause(plain, quick):
    table = plain.with_columns(day=np.arange(400), shop=np.arange(400) % 5)
    with pytest.raises(ff.InputError, match="most values of 'shop' come again later by 'day'"):
        quick(table, group="shop", time="day")
    with pytest.raises(ff.InputError, match="leave out --test"):
        quick(table[:300], group="shop", test=table[300:])


def test_a_given_test_table_stays_whole_and_its_copies_leave_training(plain, quick, found):
    run = quick(plain[:300], test=plain[250:].select("y", "b", "a"))
    assert run.predictions.select(plain.columns).equals(plain[250:])
    assert run.comparison.setup.training_rows == 250
    assert "50 rows" in found(run, "training-rows-withheld")[0]
    with pytest.raises(ff.InputError, match="needs the column 'a'"):
        quick(plain[:300], test=plain[300:].drop("a"))


@pytest.mark.parametrize("has_time", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_no_unit_and_no_later_row_crosses_any_cut(seed, has_time):
    random = np.random.default_rng(seed)
    codes, first, second = random.integers(0, [[3], [1500], [1500]], (3, 500))
    times = random.integers(0, 60, 500) if has_time else None
    split = Splitter(0.3, 4, seed).split(codes, joined_units(first, second), times, None)
    assert len(split.train) + len(split.test) + split.withheld == 500
    assert len(split.folds) == 4
    for fitted, held in [(split.train, split.test), *split.folds]:
        assert set(fitted) <= set(split.train)
        assert all(set(key[fitted]).isdisjoint(key[held]) for key in (first, second))
        assert not has_time or times[fitted].max() < times[held].min()
    assert set(split.test).isdisjoint(np.concatenate([held for _, held in split.folds]))
