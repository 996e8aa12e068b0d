"""Every backend against the in-memory result."""

import pickle

import polars as pl
import pytest
from oracles import close
from polars.testing import assert_frame_equal
from scale_cases import SCORE, TRUTH, assert_agree, binary, multiclass

import fourfold as ff

MESSY = {"truth": TRUTH, "score": SCORE, "positive": "fraud"}
CASES = {
    "nulls, ties and odd names": (binary, MESSY),
    "weights and counts": (binary, MESSY | {"weight": "w", "count": "n", "cutoff": 0.31}),
    "groups": (binary, MESSY | {"by": ["region", "fold"], "count": "n"}),
    "labels that mean missing": (binary, {"truth": "y", "predicted": "said", "score": "other"}),
    "labels alone": (binary, {"truth": "y", "predicted": "said", "weight": "w", "by": "fold"}),
    "nothing but labels": (binary, {"truth": "y", "predicted": "said"}),
    "float32 on the cutoff": (binary, {"truth": "y", "score": "single", "cutoff": 0.3}),
    "numbers as text": (binary, {"truth": "y", "score": "spelt", "top": "10%"}),
    "logits, oversampled": (
        binary,
        {"truth": "y", "score": "logit", "score_type": "logit", "prevalence": 0.05},
    ),
    "no probability": (binary, {"truth": "y", "score": "logit", "cutoff": "best", "goal": "f1"}),
    "costs, for class 0": (
        binary,
        {"truth": "y", "score": "p_{class}", "positive": 0, "cost": "fn=3,fp=1"},
    ),
    "classes": (multiclass, {"truth": "colour", "score": "a_{class}", "weight": "w"}),
    "classes in groups": (multiclass, {"truth": "code", "score": "vector", "by": "fold"}),
    "bare pattern": (multiclass, {"truth": "colour", "score": "{class}", "predicted": "said"}),
    "one against the rest": (
        multiclass,
        {"truth": "colour", "score": "b_{class}", "positive": "green", "cutoff": 0.4},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_few_distinct_scores_give_the_same_result(backend, case):
    make, call = CASES[case]
    counted = ff.evaluate(**backend(make()), **call)
    assert counted.data.origin is not None
    assert counted.error_bounds == {}
    assert_agree(counted, ff.evaluate(make().to_dict(), **call))


PAIR = {"truth": "y", "score": ["^fine$", "other"]}
COMPARISONS = {
    "DeLong": (binary, PAIR | {"weight": "w"}),
    "McNemar": (binary, PAIR | {"predicted": "said", "goal": "accuracy", "count": "n"}),
    "losses": (binary, PAIR | {"goal": "brier"}),
    "classes": (multiclass, {"truth": "colour", "score": ["a_{class}", "b_{class}"]}),
}


@pytest.mark.parametrize("case", COMPARISONS)
def test_paired_tests_agree(backend, case):
    make, call = COMPARISONS[case]
    counted, held = ff.compare(**backend(make()), **call), ff.compare(make(), **call)
    assert_agree(counted, held)


@pytest.mark.parametrize("case", ["weights and counts", "logits, oversampled", "classes"])
def test_a_grid_changes_only_ranking_metrics_within_their_bounds(backend, on_grid, case):
    make, call = CASES[case]
    counted, held = ff.evaluate(**backend(make()), **call), ff.evaluate(make(), **call)
    assert counted.error_bound <= 1e-5
    for name in held:
        family = max((n for n in counted.error_bounds if name.startswith(n)), key=len, default="")
        bound = counted.error_bounds.get(family, 0)
        assert abs(counted[name].value - held[name].value) <= bound + 1e-10, name


@pytest.mark.parametrize(
    ("case", "wanted"),
    [("nulls, ties and odd names", {}), ("costs, for class 0", {"cell": "fp"}), ("classes", {})],
)
def test_the_errors_are_the_same_rows(backend, case, wanted):
    make, call = CASES[case]
    frame = make().with_columns(id=pl.int_range(pl.len()))
    counted = ff.evaluate(**backend(frame), **call).errors(**wanted)
    held = ff.evaluate(frame, **call).errors(**wanted)
    shown = ["id", "actual", "predicted", "score"]
    assert_frame_equal(counted[shown].sort("id"), held[shown].sort("id"))
    assert counted["score"].head(5).to_list() == close(held["score"].head(5).to_list())
    if "row" in counted:
        assert counted["row"].to_list() == held["row"].to_list()


def test_a_wrong_guess_from_the_first_rows_is_put_right(backend, monkeypatch):
    for module in ("batches", "engine"):
        monkeypatch.setattr(f"fourfold.scan.scale.{module}.GLANCE_ROWS", 50)
    frame = binary().sort("y", pl.col("said") == "NA").with_columns(y=pl.col("y") * 2 - 1)
    frame = frame.with_columns(pl.col("said").replace("0", "-1"))
    call = {"truth": "y", "predicted": "said", "score": "other"}
    counted = ff.evaluate(**backend(frame), **call)
    assert_agree(counted, ff.evaluate(frame, **call))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ({"segments": True}, "--segments needs all rows in memory"),
        ({"cost": "fn=w,fp=1"}, "A cost that differs by row needs all rows"),
        ({"by": "w"}, "in quantile bins, needs all rows"),
        ({"weight": "logit"}, "A weight must be a finite number"),
        ({"count": "w"}, "A count must be a whole number"),
        ({"score": "region"}, "'region' .* not a number"),
        ({"score": "otter"}, "Did you mean 'other'"),
        ({"truth": "region"}, "Which class is 'other' the score of"),
        ({"score": None}, "Give --score"),
    ],
)
def test_what_cannot_be_done_is_refused_in_one_line(backend, call, message):
    with pytest.raises(ff.InputError, match=message):
        ff.evaluate(**backend(binary()), **{"truth": "y", "score": "other"} | call)


def test_no_rows(backend):
    with pytest.raises(ff.InputError, match="no rows"):
        ff.evaluate(**backend(binary().clear()), truth="y", score="other")


def test_a_counted_result_can_be_pickled(backend):
    counted = ff.evaluate(**backend(binary()), **MESSY)
    assert pickle.loads(pickle.dumps(counted)).to_dict() == counted.to_dict()
