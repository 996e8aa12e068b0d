"""What counted rows cannot give is refused with its cause, and rare turns of a pass agree."""

import pickle

import duckdb
import narwhals as nw
import numpy as np
import polars as pl
import pytest
from oracles import close, sample
from scale_cases import binary, multiclass

import fourfold as ff

CALL = {"truth": "y", "score": "other"}
CLASSES = {"truth": "code", "score": "vector"}


def on_duckdb(frame):
    return duckdb.connect().from_arrow(frame.to_arrow())


@pytest.mark.parametrize(
    ("make", "call", "said"),
    [
        (binary, CALL | {"weight": np.ones(1500)}, "passed as values beside the table"),
        (binary, CALL | {"predicted": "said", "score_type": "confidence"}, "confidence needs all"),
        (lambda: binary().with_columns(n=2**50), CALL | {"count": "n"}, "over 2⁵³"),
        (multiclass, CLASSES | {"weight": "vector"}, "one number for each row"),
        (multiclass, CLASSES | {"cost": 1 - np.eye(3)}, "least expected cost needs all rows"),
    ],
)
def test_batches_refuse(make, call, said):
    with pytest.raises(ff.InputError, match=said):
        ff.evaluate(make(), **call, engine="batches")


def wide():
    return pl.DataFrame({"y": [0, 1]} | {f"p_{code}": [0.01, 0.01] for code in range(110)})


@pytest.mark.parametrize(
    ("make", "call", "said"),
    [
        (wide, {"truth": "y", "score": "p_{class}"}, "over 100 score columns"),
        (multiclass, CLASSES | {"score_type": "logit"}, "Apply a softmax"),
        (multiclass, {"truth": "vector", "predicted": "code"}, "one label for each row"),
        (binary, CALL | {"decimal": ","}, "no decimal commas"),
        (binary, CALL | {"engine": "batches"}, "already in duckdb"),
        (lambda: binary().with_columns(other=pl.date(2020, 1, 1)), CALL, "of type date"),
    ],
)
def test_duckdb_refuses(make, call, said):
    with pytest.raises(ff.InputError, match=said):
        ff.evaluate(on_duckdb(make()), **call)


def test_duckdb_takes_only_plain_files(tmp_path):
    with pytest.raises(ff.InputError, match="reads files"):
        ff.evaluate(binary(), **CALL, engine="duckdb")
    (path := tmp_path / "rows.csv").write_text("y,other\n1,0.9\n0,0.2\n", encoding="utf-16")
    with pytest.raises(ff.InputError, match="use --engine batches"):
        ff.evaluate(path, **CALL, engine="duckdb")


def test_duckdb_under_a_memory_limit_and_with_a_number_for_missing(tmp_path):
    pl.DataFrame({"y": [0, 1, 1, 0], "other": [0.1, 0.9, -1, 0.3]}).write_csv(tmp_path / "t.csv")
    ev = ff.evaluate(tmp_path / "t.csv", **CALL, engine="duckdb", max_memory="1GB", missing="-1")
    assert (ev.rows_left_out, ev["roc_auc"].value) == (1, 1)
    with pytest.raises(ff.InputError, match="did not come along"):
        pickle.loads(pickle.dumps(ev)).errors()


def test_a_relation_inside_narwhals_stays_in_duckdb():
    assert (
        ff.evaluate(nw.from_native(on_duckdb(binary())), **CALL).data.origin.manner == "by DuckDB"
    )


def test_scores_of_two_precisions_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("fourfold.scan.scale.batches._LEAST_BATCH", 1500)
    monkeypatch.setattr("fourfold.scan.scale.batches._BATCH_VALUES", 1)
    binary().select("y", pl.col("other").cast(pl.Float32)).write_ipc(tmp_path / "a.arrow")
    binary().select("y", "other").write_ipc(tmp_path / "b.arrow")
    with pytest.raises(ff.InputError, match="float32 in some files only"):
        ff.evaluate(tmp_path, **CALL, engine="batches")


def test_too_many_kinds_are_refused(monkeypatch):
    monkeypatch.setattr("fourfold.scan.scale.source.MOST_KINDS", 3)
    with pytest.raises(ff.InputError, match="combinations of labels and decisions"):
        ff.evaluate(on_duckdb(binary()), **CALL)


def test_a_lone_score_has_a_mirror_image_but_no_micro_average():
    counted, held = ff.evaluate(binary(), **CALL, engine="batches"), ff.evaluate(binary(), **CALL)
    for name in ("average_precision[0]", "roc_auc_macro"):
        assert counted[name].value == close(held[name].value)
    with pytest.raises(ff.InputError, match="micro average"):
        counted["roc_auc_micro"]


@pytest.mark.parametrize("late", [410_000, 900_000])
def test_scores_that_are_few_at_first_and_many_later(late):
    y, p = sample(200_000 + late)
    p[:200_000] = p[:200_000].round(1)
    counted = ff.evaluate({"y": y, "other": p}, **CALL, engine="batches")
    exact = ff.evaluate(truth=y, score=p)["roc_auc"].value
    assert 0 < counted.error_bound < 1e-5
    assert counted["roc_auc"].value == pytest.approx(exact, abs=counted.error_bound)


@pytest.mark.parametrize("few_scores", [0, 100_000], ids=["on a grid", "kept apart"])
def test_a_batch_with_nothing_to_judge(monkeypatch, few_scores):
    monkeypatch.setattr("fourfold.scan.scale.planning.FEW_SCORES", few_scores)
    monkeypatch.setattr("fourfold.scan.scale.batches._BATCH_VALUES", 1)
    y, p = sample(10_000)
    p[4000:9000] = np.nan
    counted, held = (ff.evaluate({"y": y, "other": p}, **CALL, engine=e) for e in ("batches", None))
    assert counted.rows_left_out == 5000
    assert counted["roc_auc"].value == close(held["roc_auc"].value, 1e-5)
    with pytest.raises(ff.InputError, match="No row is left"):
        ff.evaluate({"y": y, "other": p * np.nan}, **CALL, engine="batches")


@pytest.mark.parametrize("answers", [{"score": "other"}, {"predicted": "said"}], ids=str)
def test_the_errors_of_a_group(monkeypatch, answers):
    call = {"truth": "y", "by": "fold", **answers}
    counted, held = (
        ff.evaluate(binary(), **call, engine=engine).groups["fold"][1].evaluation
        for engine in ("batches", "memory")
    )
    assert counted.errors()["row"].to_list() == held.errors()["row"].to_list()
    monkeypatch.setattr("fourfold.results.row_tables.MOST_ERRORS", 5)
    assert counted.errors()["row"].to_list() == held.errors()["row"].to_list()[:5]


@pytest.mark.parametrize("score", ["a_{class}", ["red", "Very Blue", "green"]], ids=str)
def test_class_columns_that_fit_the_limit_are_held(tmp_path, score):
    multiclass().drop("vector").write_ndjson(tmp_path / "rows.jsonl")
    ev = ff.evaluate(tmp_path / "rows.jsonl", truth="colour", score=score, max_memory="1GB")
    assert ev.data.origin is None


def test_an_accumulator_does_not_advise_an_engine():
    with pytest.raises(ff.InputError, match=r"an Accumulator lets them go\. Use evaluate"):
        ff.Accumulator(score_type="confidence")


def test_later_batches_that_change_the_labels_are_refused(monkeypatch):
    monkeypatch.setattr("fourfold.accumulator.MOST_WAITING", 1)
    seen = ff.Accumulator(positive="1")
    seen.update(truth=["1", "0", "NA"], score=[0.9, 0.1, 0.5])
    seen.update(truth=["other", "1"], score=[0.2, 0.8])
    with pytest.raises(ff.InputError, match="changed what the labels mean"):
        seen.result()
