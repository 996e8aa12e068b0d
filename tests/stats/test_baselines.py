"""Which figures a model has, and what doing nothing would score on them."""

import math

import numpy as np
import pytest
from oracles import class_sample, close, sample
from scipy import stats

import fourfold as ff
from fourfold.stats.metrics import METRICS
from fourfold.tally.tallies import Tallies

Y, P = sample(50)
CLASSES, SCORES = class_sample(50, 3)


def baselines(**given):
    ev = ff.evaluate(**given)
    return {ask.name: ev.card.idle_value(ask) for ask in ev.card.asks()}


def of_families(*families):
    return {name for name, metric in METRICS.items() if metric.family in families}


COUNTS, MANY = of_families("matrix", "class"), {"roc_auc_ovo", "top_k_accuracy"}
RANKING, PROBABILITY = of_families("ranking") - MANY, {"log_loss", "brier", "ece"}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"truth": Y, "predicted": P > 0.5}, COUNTS),
        ({"truth": Y, "predicted": P > 0.5, "cost": "fn=2"}, COUNTS | {"cost", "cost_per_row"}),
        ({"truth": Y, "score": P}, COUNTS | RANKING | PROBABILITY),
        ({"truth": Y, "score": np.c_[1 - P, P]}, COUNTS | RANKING | PROBABILITY),
        ({"truth": Y, "score": P * 9}, RANKING),
        ({"truth": Y, "score": P * 9, "cutoff": 0}, COUNTS | RANKING),
        ({"truth": CLASSES, "score": SCORES}, COUNTS | RANKING | PROBABILITY | MANY),
        ({"truth": CLASSES, "score": SCORES * 9}, COUNTS | RANKING | MANY),
        (
            {"truth": CLASSES, "predicted": CLASSES, "score": P, "score_type": "confidence"},
            COUNTS | {"ece"},
        ),
    ],
)
def test_a_model_has_the_metrics_that_its_answers_allow(given, expected):
    assert {metric.name for metric in ff.evaluate(**given).card.metrics} == expected


@pytest.mark.parametrize("positive", [0, 1])
def test_doing_nothing_gives_every_row_the_share_of_positives(positive):
    w = np.random.default_rng(0).random(len(Y))
    share = np.average(positive == Y, weights=w)
    found = baselines(truth=Y, score=P, weight=w, positive=positive)
    expected = {"accuracy": max(share, 1 - share), "recall": float(share > 0.5), "roc_auc": 0.5}
    expected |= {"average_precision": share, "brier": share * (1 - share), "ece": 0}
    expected["log_loss"] = stats.entropy([share, 1 - share])
    assert {name: found[name] for name in expected} == close(expected)


def test_doing_nothing_among_classes():
    shares = np.bincount(CLASSES) / len(CLASSES)
    found = baselines(truth=CLASSES, score=np.c_[SCORES, P * 0])
    expected = {"accuracy": shares.max(), "top_k_accuracy": 1 - shares.min(), "roc_auc_ovo": 0.5}
    expected |= {"log_loss": stats.entropy(shares), "brier": 1 - shares @ shares}
    assert {name: found[name] for name in expected} == close(expected)


def test_labels_with_a_confidence_have_no_baseline_for_calibration():
    found = baselines(truth=CLASSES, predicted=CLASSES, score=P, score_type="confidence")
    assert math.isnan(found["ece"])


@pytest.mark.parametrize("positive", [0, 1])
def test_of_two_equal_classes_doing_nothing_flags_nothing(positive):
    assert baselines(truth=[0, 1], score=[0.2, 0.7], positive=positive)["recall"] == 0


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("top", [None, 20])
def test_doing_nothing_is_the_cheapest_answer_that_the_capacity_allows(positive, top):
    found = baselines(truth=Y, score=P, cost="fn=10,fp=1", top=top, positive=positive)
    cost = 10 * (positive == Y).sum() if top else (positive != Y).sum()
    assert (found["cost"], found["cost_per_row"]) == close((cost, cost / len(Y)))
    assert found["recall"] == (0 if top else 1)


def test_at_a_given_cutoff_doing_nothing_may_flag_every_row():
    assert baselines(truth=Y, score=P, cost="fn=10,fp=1", cutoff=0.5)["cost"] == (Y == 0).sum()


def test_an_average_leaves_out_only_an_undefined_class_that_the_truth_lacks():
    ev = ff.evaluate(truth=list("aaabb"), predicted=list("aacbb"))
    assert ev["recall_macro"].value == close((2 / 3 + 1) / 2)
    assert ev["precision_macro"].value == close((1 + 1 + 0) / 3)
    assert ev["recall_weighted"].value == close(4 / 5)
    never_b = ff.evaluate(truth=list("aaabb"), predicted=list("aacaa"))
    assert math.isnan(never_b["precision_macro"].value)
    assert math.isnan(never_b["precision_weighted"].value)


def test_without_class_totals_only_the_auc_of_one_against_one_is_lost(monkeypatch):
    monkeypatch.setattr(Tallies, "can_balance", False)
    card = ff.evaluate(truth=CLASSES, score=SCORES).card
    assert {m.name for m in card.metrics} == COUNTS | RANKING | PROBABILITY | {"top_k_accuracy"}
