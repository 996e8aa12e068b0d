"""A guard against unintended change, and no proof of anything: these are fourfold's own results.

They hold what no oracle can give, which is seeded draws and constants that were tuned by
simulation. After changing one on purpose, check `benchmarks/coverage.py` and `decisions.py`, then:

    PYTHONPATH=tests python tests/stats/test_pinned_results.py
"""

import json
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from oracles import assert_same, class_sample, sample

import fourfold as ff
from fourfold.stats.asks import parse_name
from fourfold.stats.draws import draw_count, gamma_cells

PINNED = Path(__file__).with_name("pinned_results.json")


def drawn(
    rows, classes=2, *, digits=6, labels=False, rivals=0, weighted=False, counted=False, **how
):
    """Keywords of `evaluate`, or with rivals of `compare`. Rounded, to be the same on any CPU."""
    truth, score = sample(rows, **how) if classes == 2 else class_sample(rows, classes, **how)
    rng = np.random.default_rng(1)

    def answer(blur):
        odds = np.c_[1 - score, score] if classes == 2 else score
        odds = odds * rng.lognormal(0, blur, odds.shape)
        chances = (odds / odds.sum(axis=1, keepdims=True)).round(digits)
        return chances.argmax(axis=1) if labels else chances[:, 1] if classes == 2 else chances

    answers = {f"m{n}": answer(0.1 + 0.4 * n) for n in range(rivals + 1)} if rivals else answer(0)
    return {
        "truth": truth,
        "predicted" if labels else "score": answers,
        "weight": rng.lognormal(0, 0.7, rows).round(3) if weighted else None,
        "count": rng.integers(1, 4, rows) if counted else None,
    }


def amounts(rows):
    return {"fn": np.random.default_rng(2).integers(1, 20, rows), "fp": 2, "tp": -1}


def labels(truth, predicted, **options):
    return {"truth": list(truth), "predicted": list(predicted), **options}


def with_rare_class(given, rows):
    """Only the first rows of class 0 are kept."""
    kept = (given["truth"] != 0) | ((given["truth"] == 0).cumsum() <= rows)

    def cut(value):
        if isinstance(value, dict):
            return {name: cut(part) for name, part in value.items()}
        return None if value is None else value[kept]

    return cut(given)


COST = {"cost": "fn=4,fp=1,tp=-1"}
EVALUATIONS = {
    "two classes": drawn(200) | {"beta": 2},
    "ties": drawn(200, digits=1) | {"confidence": 0.9, "bins": 4},
    "few rows": drawn(8, prevalence=0.5),
    "nearly perfect": drawn(300, distance=4),
    "reversed": drawn(60) | {"truth": 1 - drawn(60)["truth"]},
    "perfect": {"truth": [0, 1] * 4, "score": [0, 1] * 4, "cutoff": 0.5} | COST,
    "all wrong": {"truth": [0, 1] * 4, "score": [1, 0] * 4},
    "one score": {"truth": [0, 1, 0, 0], "score": [0.3] * 4},
    "two scores": {"truth": [0, 1, 0, 0, 1] * 20, "score": [0.3, 0.6, 0.3, 0.6, 0.6] * 20},
    "one row each": {"truth": [0, 1], "score": [0.4, 0.7], "weight": [1, 3]},
    "only negatives": {
        "truth": [0] * 5,
        "score": [0.1, 0.2, 0.9, 0.3, 0.8],
        "weight": [*range(1, 6)],
    },
    "only positives": {"truth": [1] * 5, "score": [0.1, 0.2, 0.9, 0.3, 0.8]},
    "one class": labels("aaa", "aaa"),
    "weights": drawn(150, weighted=True) | COST | {"cutoff": 0.3},
    "counts": drawn(100, counted=True, digits=2),
    "oversampled": drawn(150, weighted=True) | COST | {"prevalence": 0.05, "cutoff": 0.4},
    "oversampled, weighted by answer": labels([0, 0, 1, 1], [0, 1, 0, 1], prevalence=0.3)
    | {"count": [50, 5, 1, 60], "weight": [20, 1, 20, 1]},
    "outlined scores": drawn(3000, prevalence=0.5),
    "cost by row": drawn(100) | {"cost": amounts(100)},
    "best f1": drawn(120, weighted=True) | {"goal": "f1", "cutoff": "best"},
    "best for the first label": drawn(90, digits=2, counted=True)
    | {"positive": 0, "cutoff": "best"},
    "best under limits": drawn(150) | COST | {"subject_to": "precision>=0.6", "top": 40},
    "best of thousands": drawn(4500) | {"cutoff": "best"},
    "best of joined scores": drawn(21_000, digits=9) | COST,
    "costs that cancel out": labels([1, 1, 0, 0], [0, 0, 0, 1], cost={"fn": [1, -1, 0, 0]}),
    "a constant column": drawn(40, 3) | {"score": drawn(40, 3)["score"] * [1, 1, 0]},
    "three classes": drawn(90, 3, strength=1),
    "three weighted classes": drawn(90, 3, weighted=True) | {"cost": "0,1,2;1,0,1;5,3,0"},
    "a class of one row": with_rare_class(drawn(60, 4), 1),
    "an absent class": with_rare_class(drawn(60, 4, weighted=True), 0),
    "perfect classes": drawn(20, 12, strength=4, seed=96),
    "thinned classes": drawn(5200, 20, strength=1.3),
    "close classes": labels("abcde" * 30 + "aab", "abcee" * 30 + "abb"),
    "all classes wrong": labels("abc" * 3, "bca" * 3),
    "one of three classes": labels("aaaa", "abca"),
    "pooled confusions": drawn(1500, 25, labels=True, weighted=True, strength=0.8),
    "hundreds of classes": drawn(900, 300, labels=True, weighted=True),
}

BEST = {"cutoff": "best"}
COMPARISONS = {
    "ranking": drawn(150, rivals=2),
    "few rows' ranking": drawn(14, rivals=1, distance=4, prevalence=0.5),
    "ks, oversampled": drawn(150, rivals=1) | {"goal": "ks", "prevalence": 0.1},
    "classes' ranking": drawn(90, 3, rivals=1, weighted=True) | {"goal": "gini_weighted"},
    "classes' average precision": drawn(60, 3, rivals=1) | {"goal": "average_precision_macro"},
    "joint cells": drawn(150, rivals=2) | {"goal": "f1"},
    "weighted joint cells": drawn(150, rivals=1, weighted=True) | {"goal": "accuracy"},
    "oversampled joint cells": drawn(150, rivals=1) | {"goal": "precision", "prevalence": 0.1},
    "joint cells of classes": drawn(150, 4, rivals=1, labels=True) | {"goal": "recall_macro"},
    "joint cells of one class": {"truth": [0] * 4, "goal": "f1_macro"}
    | {"predicted": {"a": [0, 0, 1, 0], "b": [0, 1, 2, 1]}},
    "joint cells of two in three": {"truth": [0, 0, 1, 1], "goal": "f1_macro"}
    | {"predicted": {"a": [0, 0, 1, 0], "b": [0, 1, 2, 1]}},
    "joint cells of thousands of classes": {"truth": range(2100), "goal": "kappa"}
    | {"predicted": {"a": np.arange(2100) // 2 * 2, "b": np.arange(2100) // 3 * 3}},
    **{
        f"swapped answers of {n} classes": {"truth": range(n), "weight": 1 + np.arange(n) / n}
        | {"predicted": {"a": range(n), "b": np.arange(n) // 9 * 9}, "goal": "accuracy"}
        for n in (300, 3100)
    },
    "thousands of joint cells": drawn(5000, 40, rivals=1, labels=True, strength=0.5),
    "resampled": drawn(60, rivals=1, weighted=True) | {"goal": "ece"},
    "chosen cutoffs": drawn(150, rivals=2) | BEST | {"goal": "f1"},
    "chosen by cost": drawn(100, rivals=1, weighted=True, counted=True) | {"cost": amounts(100)},
    "chosen, oversampled": drawn(100, rivals=1, digits=2) | COST | {"prevalence": 0.1},
    "chosen for the first label": drawn(100, rivals=1) | COST | {"positive": 0},
    "chosen against labels": drawn(100, rivals=1)
    | COST
    | {"predicted": {"rule": sample(100)[1] > 0.3}},
    "chosen within a capacity": drawn(100, rivals=1, counted=True) | {"goal": "recall", "top": 40},
    "chosen on thinned rows": drawn(9000, rivals=1, digits=2, prevalence=0.4)
    | BEST
    | {"goal": "mcc"},
}

MANY = {"truth": np.arange(17_000), "predicted": np.arange(17_000) // 2 * 2}
# Figures that `to_dict()` leaves out, or of inputs too large to work out all.
SINGLE_FIGURES = {
    "average_precision_weighted": drawn(80) | {"prevalence": 0.1},
    "roc_auc_macro": drawn(700, 230),
    "kappa": MANY,
    "f1[0]": MANY | {"weight": np.arange(17_000) % 3200 + 1000},
}


def fingerprint(numbers):
    """One number that changes with any of these, and with their order."""
    places = 1 + np.sqrt(np.arange(len(numbers))) % 1
    return float(np.arcsinh([-7 if x is None else x for x in numbers]) @ places)


def evaluated(name):
    """The cutoffs, and for each metric a fingerprint of all its values and intervals."""
    (model,) = ff.evaluate(**EVALUATIONS[name]).to_dict()["models"]
    found = defaultdict(list)
    for table in (model["metrics"], *model["per_class"].values(), model.get("cross_fitted", {})):
        for figure, estimate in sorted(table.items()):
            numbers = [estimate[key] for key in ("value", "low", "high", "se")]
            found[parse_name(figure)[0].name] += numbers
    cutoffs = [model["cutoff"], *model.get("near_best", [])]
    return {"cutoffs": cutoffs} | {metric: fingerprint(each) for metric, each in found.items()}


def compared(name):
    pairs = ff.compare(**COMPARISONS[name]).pairs()
    return pairs.select("difference", "low", "high", "se", "p", "p_adjusted").to_numpy().tolist()


def estimated(name):
    found = ff.evaluate(**SINGLE_FIGURES[name])[name]
    return [found.value, found.low, found.high, found.se]


CASES = dict.fromkeys(EVALUATIONS, evaluated) | dict.fromkeys(COMPARISONS, compared)
CASES |= dict.fromkeys(SINGLE_FIGURES, estimated)


@pytest.mark.parametrize("name", CASES)
def test_results_are_as_they_were(name):
    pinned, found = json.loads(PINNED.read_text())[name], CASES[name](name)
    if isinstance(pinned, dict):
        found = {metric: found[metric] for metric in pinned}  # a new metric needs no pin
    # A standard error of 0 can come out as the root of rounding dust, near 1e-8.
    assert_same(found, pinned, 5e-8)


def test_the_number_of_draws_is_as_it_was():
    assert [draw_count(cells, 24) for cells in (4, 473, 1200, 10**6)] == [3000, 2536, 1000, 24]


def test_shapes_that_agree_to_nine_places_get_the_same_draws():
    plain, same, other = (
        gamma_cells(np.array([1 + k]), np.array([1 + k]), 9) for k in (0, 2e-10, 2e-9)
    )
    assert same.tolist() == plain.tolist() != other.tolist()


if __name__ == "__main__":
    exact = {name: json.dumps(work(name)) for name, work in CASES.items()}
    short = {n: json.loads(t, parse_float=lambda x: round(float(x), 9)) for n, t in exact.items()}
    lines = (f"{json.dumps(name)}: {json.dumps(result)}" for name, result in short.items())
    PINNED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
