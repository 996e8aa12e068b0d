"""How metrics, conditions, cutoffs, capacities and settings are read from what a user wrote."""

import math

import numpy as np
import pytest

from fourfold import InputError
from fourfold.stats.asks import parse_ask
from fourfold.stats.conditions import parse_condition
from fourfold.stats.cutoffs.rule import Capacity, parse_cutoff
from fourfold.stats.metrics import METRICS
from fourfold.stats.settings import Settings


def ask(text):
    return parse_ask(text, 1, ["Blue", "Green", "Red"].index)


def condition(text):
    return parse_condition(text, "--require", ask)


@pytest.mark.parametrize(
    ("text", "name", "code"),
    [
        ("Sensitivity", "recall", 1),
        ("recall[Red]", "recall", 2),
        ("accuracy_score", "accuracy", None),
        ("macro F1", "f1_macro", None),
        ("auc-weighted", "roc_auc_weighted", None),
    ],
)
def test_a_figure_is_found_by_any_spelling(text, name, code):
    assert (ask(text).name, ask(text).code) == (name, code)


@pytest.mark.parametrize("text", ["accuracy[Red]", "f1_macro[Red]", "accuracy_macro", "f11"])
def test_a_figure_that_does_not_exist(text):
    with pytest.raises(InputError):
        ask(text)


def test_direction_and_range():
    lower_is_better = {"fpr", "fnr", "lr_minus", "cost", "cost_per_row", "log_loss", "brier", "ece"}
    ranges = dict.fromkeys(["mcc", "kappa", "youden", "gini"], (-1, 1)) | {"brier": (0, 2)}
    ranges |= dict.fromkeys(["lr_plus", "lr_minus", "lift", "log_loss"], (0, math.inf))
    ranges |= dict.fromkeys(["cost", "cost_per_row"], (-math.inf, math.inf))
    for name, metric in METRICS.items():
        assert ask(name).sign == (-1 if name in lower_is_better else 1), name
        assert metric.bounds == ranges.get(name, (0, 1)), name
        assert metric.ignores_direction == (name == "ks")


@pytest.mark.parametrize(
    ("text", "shortfalls"),
    [
        ("recall>=0.5", [0.25, 0, 0]),
        ("recall ≤ 50%", [0, 0, 0.25]),
        ("recall>=0", [0, 0, 0]),
        ("recall>=1", [0.75, 0.5, 0.25]),
    ],
)
def test_how_far_a_value_falls_short(text, shortfalls):
    found = condition(text).shortfall(np.array([0.25, 0.5, 0.75, math.nan]))
    assert found.tolist() == pytest.approx([*shortfalls, math.inf], abs=1e-11)


@pytest.mark.parametrize(("limit", "dust"), [(0.3, 1e-15), (0, 1e-15), (-3e9, 1e-5)])
def test_a_value_that_misses_the_limit_by_rounding_is_on_it(limit, dust):
    values = limit + np.array([-1e5, -1, 0, 1, 1e5]) * dust
    holds = {
        r: (condition(f"cost{r}{limit}").shortfall(values) == 0) for r in (">=", ">", "<=", "<")
    }
    assert holds[">="].tolist() == (~holds["<"]).tolist() == [False, True, True, True, True]
    assert holds["<="].tolist() == (~holds[">"]).tolist() == [True, True, True, True, False]


def test_a_condition_may_name_an_end_of_the_interval():
    assert [condition(text).end for text in ("f1.low>0.1", "f1>0.1")] == ["low", "value"]
    assert condition(" f1>0.1 ").text == "f1>0.1"


@pytest.mark.parametrize("text", ["recall=0.5", "recall>=high", "cost<inf", "f1>90", "f1>-0.1"])
def test_a_condition_that_makes_no_sense(text):
    with pytest.raises(InputError):
        condition(text)


def test_cutoffs():
    given = [None, " Best", "30%", "-2", np.float32(0.1)]
    assert [parse_cutoff(each) for each in given] == [None, None, 0.3, -2, float(np.float32(0.1))]
    for wrong in ("high", math.nan, [0.3]):
        with pytest.raises(InputError):
            parse_cutoff(wrong)


@pytest.mark.parametrize(
    ("top", "text", "of_100"),
    [
        (1, "1", 1),
        ("1,200", "1,200", 100),
        ("29%", "29%", 29),
        ("0.5%", "0.5%", 0),
        ("100%", "100%", 100),
        (0.255, "25.5%", 25),
    ],
)
def test_capacities(top, text, of_100):
    capacity = Capacity.parse(top)
    assert (str(capacity), capacity.room(100)) == (text, of_100)


@pytest.mark.parametrize("top", [0, -3, 1.5, "0%", "101%", "lots"])
def test_a_capacity_that_makes_no_sense(top):
    with pytest.raises(InputError):
        Capacity.parse(top)


@pytest.mark.parametrize(
    ("name", "allowed", "refused"),
    [
        ("confidence", [0.5, 0.9999], [0.49, 1]),
        ("beta", [1e-9, 1e6], [0, 1e6 + 1]),
        ("top_k", [1], [0, 1.5]),
        ("bins", [1, 1000], [0, 1001, 2.5]),
    ],
)
def test_the_limits_of_settings(name, allowed, refused):
    assert [getattr(Settings(**{name: value}), name) for value in allowed] == allowed
    for value in [*refused, "1"]:
        with pytest.raises(InputError):
            Settings(**{name: value})
