"""What must hold for every metric in the registry."""

import json
import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from oracles import assert_same, class_sample, close, labelled_rows, sample, scored_rows

import fourfold as ff
from fourfold.stats.asks import parse_name
from fourfold.stats.metrics import METRICS
from fourfold.tally.ranking import Ranking

RNG = np.random.default_rng(5)


def tied(rows):
    truth, score = rows
    return {"truth": truth, "score": score.round(2) if score.ndim == 1 else score}


INPUTS = {
    "two classes": tied(sample()),
    "chosen cutoff": tied(sample()) | {"cost": "fn=4,fp=1"},
    "oversampled": tied(sample()) | {"prevalence": 0.05},
    "many classes": tied(class_sample()),
}
every_input = pytest.mark.parametrize("given", INPUTS.values(), ids=INPUTS)


def taken(given, index):
    return {
        key: value[index] if isinstance(value, np.ndarray) else value
        for key, value in given.items()
    }


def figures(**given):
    (model,) = ff.evaluate(**given).to_dict()["models"]
    return {key: model.get(key) for key in ("cutoff", "metrics", "per_class", "cross_fitted")}


@every_input
@pytest.mark.parametrize("is_weighted", [False, True])
def test_row_order_changes_no_digit(given, is_weighted):
    rows = len(given["truth"])
    given = given | {"weight": RNG.random(rows) if is_weighted else None}
    assert (
        ff.evaluate(**taken(given, RNG.permutation(rows))).to_dict()
        == ff.evaluate(**given).to_dict()
    )


@every_input
def test_a_count_is_that_many_rows(given):
    count = RNG.integers(0, 4, len(given["truth"]))
    repeated = taken(given, np.repeat(np.arange(len(count)), count))
    assert_same(figures(**given, count=count), figures(**repeated))
    assert ff.evaluate(**given, count=count).rows == count.sum()


@every_input
@pytest.mark.parametrize("factor", [1e-6, 3, 1e9])
def test_scaling_weights_changes_no_ratio_and_no_interval(given, factor):
    weight = RNG.integers(1, 5, len(given["truth"])) / 2
    first, second = (figures(**given, weight=weight * f) for f in (1, factor))
    for result in (first, second):
        for part in ("metrics", "cross_fitted"):
            (result[part] or {}).pop("cost", None)
    assert_same(first, second, 1e-7)


@every_input
def test_equal_weights_are_no_weights(given):
    assert_same(figures(**given, weight=np.ones(len(given["truth"]))), figures(**given))


@every_input
def test_weight_zero_is_a_deleted_row(given):
    weight = RNG.integers(0, 3, len(given["truth"])).astype(float)
    given = given | {"weight": weight}
    assert ff.evaluate(**given).to_dict() == ff.evaluate(**taken(given, weight > 0)).to_dict()


def test_a_row_of_weight_zero_brings_no_class_and_no_scale():
    ev = ff.evaluate(truth=[1, 0, 1, 7, None], score=[0.9, 0.2, 0.4, 55, 1], weight=[1, 1, 1, 0, 0])
    assert (ev.classes, ev.cutoff, ev.rows, ev.rows_left_out) == (["0", "1"], 0.5, 3, 0)


def test_which_label_sorts_first_changes_nothing():
    truth, score = sample()
    first, second = (
        figures(truth=np.where(truth, name, "m"), score=score, positive=name, cost="fn=4,fp=1")
        for name in "az"
    )
    for part in ("metrics", "cross_fitted"):
        assert_same(first[part], second[part])


def assert_sound(ev):
    result = json.loads(ev.to_json())
    (model,) = result["models"]
    for table in (model["metrics"], *model["per_class"].values(), model.get("cross_fitted", {})):
        for name, found in table.items():
            if found["value"] is None:
                assert found["reason"], name
            else:
                least, most = parse_name(name)[0].bounds
                assert (
                    least - 1e-9 <= found["low"] <= found["value"] <= found["high"] <= most + 1e-9
                ), name
    assert ev.summary(all=True, explain=True)


@given(scored_rows(least=1))
@settings(max_examples=25)
def test_values_and_intervals_of_scores_keep_their_bounds(rows):
    truth, score, weight = rows
    assert_sound(ff.evaluate(truth=truth, score=score))
    assert_sound(ff.evaluate(truth=truth, score=score, weight=weight, cost="fn=3,fp=1"))


@given(labelled_rows())
@settings(max_examples=25)
def test_values_and_intervals_of_labels_keep_their_bounds(rows):
    truth, predicted, weight = rows
    assert_sound(ff.evaluate(truth=truth, predicted=predicted, weight=weight))
    assert_sound(ff.evaluate(truth=truth[1:], predicted=predicted[1:]))


@pytest.mark.parametrize(
    "given",
    [
        {"truth": [1], "score": [0.7]},
        {"truth": [0, 0], "score": [0.7, 0.1]},
        {"truth": ["a", "a"], "predicted": ["a", "a"]},
        {"truth": ["a", "a"], "score": [0.7, 0.1], "positive": "a"},
        {"truth": [0, 1, 0, 1], "score": [-math.inf, math.inf, 3, 3], "cutoff": "best"},
        {"truth": [0, 0, 1], "score": [[0.2, 0.3, 0.5]] * 3},
        {"truth": [0, 1, 2], "score": np.eye(3)},
        {"truth": [2, 2], "score": np.eye(3)[:2]},
        {"truth": ["a", "b"], "score": np.eye(2), "classes": ["a", "b"]},
    ],
)
def test_degenerate_input_is_sound(given):
    assert_sound(ff.evaluate(**given))


def test_a_perfect_model_on_few_rows_is_never_certain():
    ev = ff.evaluate(truth=[0, 1] * 5, score=[0, 1] * 5)
    for name in (name for name in ev if name in METRICS):
        assert math.isnan(ev[name].value) or ev[name].high - ev[name].low > 0.01, name


def test_a_higher_confidence_widens_every_interval():
    truth, score = class_sample()
    narrow, wide = (
        ff.evaluate(truth=truth, score=score, confidence=c).metrics() for c in (0.8, 0.99)
    )
    varies = narrow["high"] - narrow["low"] > 1e-9
    assert ((wide["high"] - wide["low"]) > (narrow["high"] - narrow["low"])).filter(varies).all()


@pytest.mark.parametrize("metric", METRICS.values(), ids=str)
def test_every_metric_explains_itself(metric):
    assert all(metric.texts)
    assert metric.formula
    assert {parse_name(name)[0] for name in (metric.name, metric.title, *metric.aka)} == {metric}


def test_one_count_metric_sorts_nothing_and_draws_nothing(monkeypatch):
    truth, score = sample()
    monkeypatch.delattr(Ranking, "of")
    monkeypatch.delattr(np.random, "default_rng")
    ev = ff.evaluate(truth=truth, score=score)
    assert ev["recall"].low < ev["recall"].value
    assert ev["f1"].value > 0


def test_inputs_are_left_alone_and_later_changes_to_them_do_not_reach_the_result():
    truth, score = sample()
    weight = np.ones(len(truth))
    expected = ff.evaluate(truth=truth, score=score.copy(), weight=weight).to_dict()
    ev = ff.evaluate(truth=truth, score=score, weight=weight)
    assert (score == sample()[1]).all()
    truth[:], score[:], weight[:5] = 0, 0, 9
    assert ev.to_dict() == expected


def test_results_survive_pickling():
    truth, score = sample()
    ev = ff.evaluate(truth=truth, score=score, cutoff="best")
    expected = ev.to_dict()
    assert pickle.loads(pickle.dumps(ev)).to_dict() == expected
    assert pickle.loads(pickle.dumps(ev["f1"])).low == close(ev["f1"].low)


def test_a_perfect_table_is_exactly_perfect_and_one_class_is_never_certain():
    for tp, tn in np.ndindex(9, 9):
        assert ff.from_counts(tp=tp + 1, fp=0, fn=0, tn=tn + 1)["mcc"].value == 1
    assert (
        ff.evaluate(truth=[0, 0, 0, 0], score=[0.1, 0.9, 0.2, 0.8])["precision_weighted"].low < 0.9
    )
