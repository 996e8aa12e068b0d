"""Intervals against textbook formulas, exact distributions and the delta method."""

import math

import numpy as np
import pytest
from oracles import class_sample, close, sample, slopes
from scipy import stats
from sklearn import metrics as sk

import fourfold as ff
from fourfold.stats.intervals import of_draws, of_share, of_variance
from fourfold.stats.settings import Settings
from fourfold.tally.bins import Bins
from fourfold.tally.tallies import Tallies


def ends(estimate):
    return estimate.low, estimate.high


def wilson(hits, rows, confidence=0.95):
    return tuple(stats.binomtest(hits, rows).proportion_ci(confidence, "wilson"))


@pytest.mark.parametrize(("hits", "rows"), [(0, 7), (1, 1), (3, 10), (80, 81)])
@pytest.mark.parametrize("confidence", [0.5, 0.95, 0.999])
def test_a_proportion_has_wilsons_interval(hits, rows, confidence):
    recall = ff.from_counts(tp=hits, fn=rows - hits, fp=3, tn=5, confidence=confidence)["recall"]
    assert ends(recall) == close(wilson(hits, rows, confidence))
    assert recall.se == close(math.sqrt(hits * (rows - hits) / rows**3))


def test_micro_averages_move_with_accuracy():
    ev = ff.from_counts([[9, 1, 2], [3, 7, 0], [1, 1, 6]])
    low, high = wilson(22, 30)
    assert ends(ev["f1_micro"]) == close((low, high))
    assert ends(ev["fpr_micro"]) == close(((1 - high) / 2, (1 - low) / 2))
    assert ev["fpr_micro"].se == close(ev["accuracy"].se / 2)


def test_given_shares_leave_recall_its_own_rows_and_the_prevalence_no_noise():
    y, p = sample()
    ev = ff.evaluate(truth=y, score=p, prevalence=0.02)
    assert ends(ev["recall"]) == close(wilson((p[y == 1] > 0.5).sum(), y.sum()))
    assert ends(ev["fpr"]) == close(wilson((p[y == 0] > 0.5).sum(), (y == 0).sum()))
    assert ends(ev["prevalence"]) == close((0.02, 0.02))


def test_f1_is_drawn_from_its_exact_posterior():
    # F1 is 2J / (1 + J), and Jaccard's J is a beta variable under Jeffreys' prior on the cells.
    jaccard = stats.beta(11.5, 7.5 + 3.5).ppf([0.025, 0.975])
    f1 = ff.from_counts(tp=11, fp=7, fn=3, tn=23)["f1"]
    assert ends(f1) == close(tuple(2 * jaccard / (1 + jaccard)), 0.01)


def test_the_middle_of_draws():
    draws = np.random.default_rng(0).permutation(np.arange(1001.0))
    found = of_draws(draws, Settings(confidence=0.9))
    assert found[:3] == close((50, 950, draws.std()))


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        ("accuracy", sk.accuracy_score),
        ("mcc", sk.matthews_corrcoef),
        ("kappa", sk.cohen_kappa_score),
        ("balanced_accuracy", sk.balanced_accuracy_score),
    ],
)
def test_with_many_weighted_rows_the_error_is_the_delta_methods(name, theirs, classes):
    y, p = class_sample(4000, classes, strength=1)
    cell = y * classes + p.argmax(axis=1)
    weight = np.random.default_rng(0).uniform(0.2, 2, len(y)) * (1 + cell % 3)
    actual, predicted = np.divmod(np.arange(classes**2), classes)
    slope = slopes(lambda w: theirs(actual, predicted, sample_weight=w), np.bincount(cell, weight))
    found = ff.evaluate(truth=y, predicted=predicted[cell], weight=weight)[name]
    se = math.hypot(*slope[cell] * weight)
    assert found.se == pytest.approx(se, rel=0.04)
    assert ends(found) == close((found.value - 1.96 * se, found.value + 1.96 * se), se / 5)


def test_a_clear_majority_has_the_interval_of_its_share():
    ev = ff.from_counts([[60, 5, 5], [3, 17, 0], [1, 1, 8]])
    assert ends(ev["baseline_accuracy"]) == close(wilson(70, 100))


def test_the_lower_end_of_a_close_majority_is_shared_among_the_close_classes():
    ev = ff.from_counts(np.diag([30, 29, 28, 27, 2]))
    expected = wilson(30, 116, 1 - 2 * 0.05 / 4)[0], wilson(30, 116)[1]
    assert ends(ev["baseline_accuracy"]) == close(expected)


def test_the_score_interval_of_a_plain_proportion_is_wilsons():
    found = of_variance(2 + 3 * 0.2, 9 * 0.2 * 0.8 / 40, 40, (2, 5), Settings(), "")
    assert ends(found) == close(tuple(2 + 3 * end for end in wilson(8, 40)))
    y, p = class_sample(100, strength=0.8)
    top = ff.evaluate(truth=y, score=p)["top_k_accuracy"]
    assert ends(top) == close(wilson(round(top.value * 100), 100))


@pytest.mark.parametrize("prevalence", [None, 0.3])
def test_the_error_of_a_mean_loss_is_that_of_a_weighted_mean(prevalence):
    y, p = sample()
    w = np.random.default_rng(0).lognormal(size=len(y))
    w[y == 1] *= 0.3 / 0.7 * w[y == 0].sum() / w[y == 1].sum()
    ev = ff.evaluate(
        truth=y, score=p, weight=w, cutoff=0.5, cost="fn=5,fp=2", prevalence=prevalence
    )
    strata = [y == 0, y == 1] if prevalence else [y == y]
    cost = np.where(p > 0.5, 2 * (1 - y), 5 * y)
    losses = {"brier": (p - y) ** 2, "log_loss": -np.log(abs(1 - y - p)), "cost_per_row": cost}
    for name, loss in (losses | {"cost": cost * w.sum()}).items():
        pulls = np.concatenate(
            [w[s] * (loss[s] - np.average(loss[s], weights=w[s])) for s in strata]
        )
        assert ev[name].se == close(math.hypot(*pulls) / w.sum(), 1e-10), name


def test_a_cost_that_no_answer_changes_is_certain():
    cost = ff.from_counts(tp=3, fp=1, fn=2, tn=4, cost="tp=2,fp=2,fn=2,tn=2")["cost"]
    assert (cost.value, cost.low, cost.high, cost.se) == (20, 20, 20, 0)


def test_gini_is_the_auc_stretched():
    y, p = class_sample(60)
    ev = ff.evaluate(truth=y, score=p)
    for ending in ("[1]", "_macro", "_weighted", "_micro"):
        auc, gini = ev[f"roc_auc{ending}"], ev[f"gini{ending}"]
        assert (*ends(gini), gini.se) == close((2 * auc.low - 1, 2 * auc.high - 1, 2 * auc.se))


@pytest.mark.parametrize("rows", [1, 2, 3, 5, 7, 11])
def test_rounding_dust_does_not_narrow_a_perfect_rankings_interval(rows):
    y = np.arange(12).repeat(rows)
    noise = np.random.default_rng(0).random((len(y), 12)) / 10
    tied, distinct = (ff.evaluate(truth=y, score=np.eye(12)[y] + noise * k) for k in (0, 1))
    for name in ("roc_auc_micro", "roc_auc_macro", "roc_auc_weighted", "roc_auc_ovo"):
        assert distinct[name].low == close(tied[name].low, 1e-9), name


def test_an_interval_ends_exactly_at_the_bounds():
    rows = np.arange(1, 200)
    none, every = (of_share(share, rows, np.ones(2), Settings()) for share in (0, 1))
    assert (set(none.low), set(every.high)) == ({0}, {1})


@pytest.mark.parametrize(("value", "dust"), [(1, 1e-15), (0.5, 0)])
@pytest.mark.parametrize("worth", [10, 1e7])
def test_rounding_dust_is_no_variance(value, dust, worth):
    clean, dusty = (
        of_variance(
            value - dust * k, 1e-32 * k, worth, (0, 1), Settings(), "", has_small_errors=True
        )
        for k in (0, 1)
    )
    assert ends(dusty) == close(ends(clean))


def test_an_undefined_figure_has_no_interval():
    assert np.isnan(ends(ff.from_counts(tp=0, fp=0, fn=3, tn=4)["precision_macro"])).all()


@pytest.mark.parametrize(("weight", "name"), [(1e-30, "lr_plus_micro"), (1e30, "lr_minus_micro")])
def test_a_ratio_keeps_its_ends_where_accuracy_rounds_to_0_or_1(weight, name):
    found = ff.evaluate(truth=[0, 1, 1], predicted=[0, 1, 0], weight=[1, 1, weight])[name]
    assert 0 < found.low < found.value <= found.high


def test_an_interval_may_be_too_narrow_for_a_float():
    assert ff.from_counts(tp=4e15, fp=0, fn=0, tn=4e15, confidence=0.5)["f1_micro"].se == 0


def test_a_class_of_heavy_rows_gets_no_heavy_false_alarms():
    cells = np.full((3, 3), 45) + 165 * np.eye(3, dtype=int)
    actual, predicted = np.divmod(np.arange(9), 3)
    weight = np.array([100, 1, 1])[actual]

    def specificity(count):
        tables = sk.multilabel_confusion_matrix(actual, predicted, sample_weight=count * weight)
        return np.mean(tables[:, 0, 0] / tables[:, 0].sum(axis=1))

    se = math.sqrt(slopes(specificity, cells.ravel()) ** 2 @ cells.ravel())
    ev = ff.evaluate(truth=actual, predicted=predicted, weight=weight, count=cells.ravel())
    assert ev["specificity_macro"].se == pytest.approx(se, rel=0.15)


def test_costs_that_cancel_out_have_the_same_interval_in_any_unit():
    given = {"truth": [1, 1, 0, 0], "predicted": [0, 0, 0, 1]}
    euros, cents = (ff.evaluate(**given, cost={"fn": [k, -k, 0, 0]})["cost"] for k in (1, 100))
    assert (cents.low / 100, cents.high / 100) == close(ends(euros))


def test_promises_summed_to_just_outside_0_and_1_still_give_an_interval(monkeypatch):
    given = {"truth": [0, 1], "score": [0, 1], "bins": 2}
    exact = ends(ff.evaluate(**given)["ece"])
    bins = Bins(np.eye(2), np.eye(2), np.diag([-1e-15, 1 + 1e-15]))
    monkeypatch.setattr(Tallies, "bins", lambda *_: bins)
    assert ends(ff.evaluate(**given)["ece"]) == close(exact)


@pytest.mark.parametrize("factor", [1e-40, 1 / 3, 1e40])
def test_the_scale_of_weights_changes_no_draw(factor):
    y, p = class_sample(40)
    weight = np.random.default_rng(0).random(len(y))
    plain, scaled = (ff.evaluate(truth=y, score=p, weight=weight * k) for k in (1, factor))
    assert ends(scaled["mcc"]) == close(ends(plain["mcc"]), 1e-8)


def test_rounding_takes_no_perfect_figure_past_its_bound():
    y = np.arange(30) % 3
    for seed in range(15):
        rng = np.random.default_rng(seed)
        score, weight = np.eye(3)[y] + rng.random((30, 3)) / 2, rng.lognormal(0, 2, 30)
        ev = ff.evaluate(truth=y, score=score, weight=weight)
        for name in ("mcc", "ks[0]", *(f"average_precision[{k}]" for k in range(3))):
            assert 1 - 1e-12 < ev[name].value <= ev[name].high <= 1, name
