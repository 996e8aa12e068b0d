import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from oracles import class_sample, close, sample
from scipy.special import expit

import fourfold as ff


def table(rows=8000, seed=0):
    rng = np.random.default_rng(seed)
    x, region = rng.normal(size=rows), rng.choice(list("abcdefgh"), rows)
    p = expit(-1.5 + x + 1.5 * rng.normal(size=rows) + 2.5 * (region == "a"))
    columns = {
        "x": x,
        "region": region,
        "age": rng.integers(18, 80, rows),
        "kind": rng.choice(list("uvw"), rows),
    }
    return pl.DataFrame({"y": rng.random(rows) < p, "p": p, "q": 1 - p, **columns})


def spoiled(frame, where):
    return frame.with_columns(p=pl.when(where).then(pl.col("p").shuffle(1)).otherwise("p"))


def wheres(frame, **options):
    return (
        ff.evaluate(frame, truth="y", **{"score": "p", "segments": True} | options)
        .segments()["where"]
        .to_list()
    )


def test_a_group_equals_the_evaluation_of_its_rows_at_the_common_cutoff():
    frame = table(900).with_columns(region=pl.col("region").replace("h", None))
    ev = ff.evaluate(frame, truth="y", score="p", by="region", cutoff="best")
    groups = ev.groups["region"]
    assert [group.where for group in groups[-2:]] == ["region = g", "region is blank"]
    alone = ff.evaluate(
        frame.filter(pl.col("region").is_null()), truth="y", score="p", cutoff=ev.cutoff
    )
    assert groups[-1].evaluation.metrics().equals(alone.metrics())
    assert sum(group.share_of_errors for group in groups) == close(1)
    values = [group.evaluation["f1"].value for group in groups]
    spread = ev.to_dict()["models"][0]["by"]["region"]["f1"]
    assert [spread["mean"], spread["sd"], spread["gap"]] == close(
        [np.mean(values), np.std(values, ddof=1), np.ptp(values)]
    )


@pytest.mark.parametrize("column", ["x", "age"])
def test_bins_hold_just_the_rows_that_their_names_describe(column, tmp_path):
    frame = table(1000)
    frame.write_csv(tmp_path / "t.csv")
    for source in (frame, frame.to_pandas(), tmp_path / "t.csv"):
        found = ff.evaluate(source, truth="y", score="p", by=column).segments()
        assert found.height == 4
        assert found["rows"].min() > 200
        assert found["rows"].to_list() == [len(frame.to_pandas().query(w)) for w in found["where"]]


def test_codes_dates_and_arrays_as_groups():
    y, p = sample(600)
    day = [datetime.date(2026, 1, 1) + datetime.timedelta(n // 6) for n in range(600)]
    frame = pl.DataFrame({"y": y, "p": p, "store_id": np.arange(600) % 30, "day": day})
    assert wheres(frame, by="store_id") == [f"store_id = {n}" for n in range(30)]
    assert wheres(frame, by="day")[0] == "day <= 2026-01-25"
    assert wheres(frame, by=["u", "v"] * 300) == ["group = u", "group = v"]


def test_groups_follow_the_rows_that_are_left():
    frame = {"y": [1, None, 0, 1], "p": [0.9, 0.5, 0.1, 0.2], "g": ["a", "a", "b", "b"]}
    assert ff.evaluate(frame, truth="y", score="p", by="g").segments()["accuracy"].to_list() == [
        1,
        0.5,
    ]


def test_too_many_groups_are_refused():
    y, p = sample(12_000)
    with pytest.raises(ff.InputError, match="limit is 10,000"):
        ff.evaluate(truth=y, score=p, by=np.array([f"r{n}" for n in range(len(y))]))


def test_a_high_base_rate_or_a_feature_in_use_is_no_weakness():
    assert wheres(table()) == []
    assert (
        not ff.evaluate(table(), truth="y", score="p", by=["region", "x"]).segments()["weak"].any()
    )


@pytest.mark.parametrize(
    ("where", "name"),
    [
        (pl.col("region") == "c", "region = c"),
        ((pl.col("region") == "c") & (pl.col("kind") == "v"), "region = c and kind = v"),
        (pl.col("age") > 73, "age > 73"),
    ],
)
def test_a_planted_segment_is_found_once(where, name):
    assert wheres(spoiled(table(), where)) == [name]


def test_two_planted_segments_and_chosen_columns():
    frame = spoiled(table(), (pl.col("region") == "c") | (pl.col("age") <= 24))
    assert sorted(wheres(frame)) == ["age <= 24", "region = c"]
    assert wheres(frame, segments=["region", "kind"]) == ["region = c"]
    assert wheres(frame.sample(fraction=1, shuffle=True, seed=1)) == wheres(frame)


def test_weakness_is_found_from_labels_weights_and_many_classes():
    frame = spoiled(table(), pl.col("region") == "c").with_columns(
        label=pl.col("p") > 0.5, w=pl.col("age") / 9
    )
    assert wheres(frame, score=None, predicted="label", segments=["region", "age"]) == [
        "region = c"
    ]
    assert wheres(frame, weight="w") == ["region = c"]
    y, p = class_sample(8000)
    many = table().with_columns(y=y, p=p.argmax(axis=1)).drop("q")
    assert wheres(spoiled(many, pl.col("kind") == "u"), score=None, predicted="p") == ["kind = u"]


def test_a_weak_group_and_a_real_gap_are_marked_for_each_model():
    frame = spoiled(table().with_columns(sound="p"), pl.col("region") == "c")
    cmp = ff.compare(frame, truth="y", score=["p", "sound"], by="region")
    assert cmp.segments().filter("weak").select("model", "where").rows() == [("p", "region = c")]
    assert cmp.to_dict()["models"][0]["by"]["region"]["roc_auc"]["gap_is_real"]
    assert "By region" in cmp.summary()


ROWS = "id,y,p,note\n007,1,0.1,a\n008,,0.9,b\n009,0,0.6,c\n010,0,0.95,d\n011,1,0.8,e\n"


def test_errors_come_most_confident_first_with_their_row_numbers(tmp_path):
    (tmp_path / "t.csv").write_text(ROWS)
    ev = ff.evaluate(tmp_path / "t.csv", truth="y", score="p")
    assert ev.errors().select("row", "id", "predicted").rows() == [
        (4, "010", "1"),
        (1, "007", "0"),
        (3, "009", "1"),
    ]
    assert ev.errors("fn")["note"].to_list() == ev.errors(actual=1)["note"].to_list() == ["a"]
    assert ev.errors(actual=1, predicted=1)["row"].to_list() == [5]
    assert ev.at(0.05).errors("fn").is_empty()


def test_errors_keep_a_column_whose_name_they_use():
    frame = pd.DataFrame({"actual": ["a", "b"], "predicted": ["b", "b"], "row": ["x", "y"]})
    errors = ff.evaluate(frame, truth="actual", predicted="predicted").errors()
    assert errors.to_dicts() == [{"row": 1, "actual": "a", "predicted": "b", "row_input": "x"}]


def test_errors_among_many_classes():
    y, p = class_sample()
    errors = ff.evaluate(truth=y, score=p).errors()
    assert errors["score"].to_list() == sorted(p.max(axis=1)[p.argmax(axis=1) != y], reverse=True)


def test_disagreements():
    cmp = ff.compare(truth=[1, 0, 1], predicted={"a": [1, 0, 0], "b": [1, 1, 0], "c": [0, 0, 0]})
    assert cmp.disagreements("a", "b").rows() == [(2, "0", "0", "1")]
    assert cmp.disagreements("c")["row"].to_list() == [1]


def test_names_that_look_like_patterns_and_pandas_own_types(tmp_path):
    frame = (
        table(3000).to_pandas().rename(columns={"y": "^y$", "p": "^p$", "kind": "^k.*$", "x": "*"})
    )
    frame["band"] = pd.cut(frame["age"], [0, 40, 99])
    frame.to_csv(tmp_path / "t.csv", index=False, sep=";", decimal=",")
    for source in (frame, tmp_path / "t.csv"):
        ev = ff.evaluate(source, truth="^y$", score="^p$", by=["^k.*$", "*", "band"], segments=True)
        assert ev.segments()["where"].gather([0, -1]).to_list() == ["^k.*$ = u", "band = (40, 99]"]
        assert ev.errors().height == ((frame["^p$"] > 0.5) != frame["^y$"]).sum()


def test_a_goal_for_the_other_class_has_a_column_of_its_own():
    rows = {"y": [1, 1, 0, 0, 0, 0], "p": [1, 0, 0, 0, 0, 1], "g": ["a"] * 6}
    found = ff.evaluate(rows, truth="y", predicted="p", by="g", goal="recall[0]").segments()
    assert found.select("recall", "recall[0]").row(0) == (1 / 2, 3 / 4)


def test_a_tiny_group_does_not_hide_a_weak_one():
    y, p = sample(4006)
    region = np.array(["East", "North", "South", "West"])[np.arange(4006) % 4]
    p = np.where(region == "West", (p + 2 * p[::-1]) / 3, p)
    region[:6], y[:6], p[:6] = "Isle", [0, 1] * 3, [0.5, 0.1, 0.2, 0.6, 0.4, 0.3]
    text = " ".join(
        ff.evaluate({"y": y, "p": p, "r": region}, truth="y", score="p", by="r").summary().split()
    )
    assert "within what chance explains. Chance does not explain the weakness of r = West." in text


def test_counts_move_the_edges_of_bins_as_repeated_rows_do():
    y, p = sample(40)
    rows = pl.DataFrame({"y": y, "p": p, "x": np.arange(40.0)[::-1], "n": [9] * 10 + [1] * 30})
    repeated = rows[np.repeat(np.arange(40), rows["n"])]
    counted, plain = (
        ff.evaluate(table, truth="y", score="p", by="x", **more).segments()["where", "rows"]
        for table, more in ((rows, {"count": "n"}), (repeated, {}))
    )
    assert counted.equals(plain)


def test_a_large_weak_group_is_not_hidden_by_its_pull_on_the_whole():
    y, p = sample(1200, prevalence=0.2, distance=1.1)
    region = np.arange(1200) % 2
    p = np.where(region, p, 0.58 * p + 0.42 * p[::-1])
    ev = ff.evaluate({"y": y, "p": p, "region": region}, truth="y", score="p")
    assert [segment.where for segment in ev.weak_segments] == ["region = 0"]


@pytest.mark.parametrize(
    "index",
    [
        pd.MultiIndex.from_product([["a", "b"], [1, 2]], names=["shop", None]),
        pd.Index(["a", "b", "c", None], dtype="string", name="y"),
        pd.date_range("2020-01-01", periods=4),
        pd.Index([3, 2, 1, 0]),
    ],
    ids=["two levels", "a gap and a taken name", "dates", "shuffled"],
)
def test_errors_end_with_the_pandas_index(index):
    rows = pd.DataFrame({"y": [0, 1, 0, 1], "p": [0.1, 0.2, 0.3, 0.9]}, index=index)
    errors = ff.evaluate(rows, truth="y", score="p").errors()
    assert errors.row(0)[-index.nlevels :] == tuple(index.to_frame().iloc[1])
    assert errors.write_csv().count("\n") == 2
