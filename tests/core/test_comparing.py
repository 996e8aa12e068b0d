import json

import numpy as np
import pytest
from oracles import assert_same, class_sample, close, codes, placements, sample
from scipy import stats
from scipy.special import expit, logit
from sklearn import metrics as sk

import fourfold as ff
from fourfold.stats.paired.gaps import holm


def blurred(p, noise, seed):
    return expit(logit(p) + np.random.default_rng(seed).normal(size=p.shape) * noise)


Y, P = sample(600)
SCORES = {"sharp": blurred(P, 0.3, 1), "twin": blurred(P, 0.3, 2), "dull": blurred(P, 2.5, 3)}
GOALS = [
    {"goal": goal}
    for goal in (
        "roc_auc",
        "average_precision",
        "ks",
        "accuracy",
        "mcc",
        "f1_macro",
        "brier",
        "ece",
    )
] + [{"cost": "fn=4,fp=1"}, {"cost": "fn=4,fp=1", "cutoff": 0.3}, {"goal": "recall", "top": "20%"}]


@pytest.mark.parametrize("options", GOALS, ids=str)
def test_equal_models_tie_and_a_poor_one_falls_behind(options):
    cmp = ff.compare(truth=Y, score=SCORES, **options)
    assert {cmp.best, *cmp.tied} == {"sharp", "twin"}
    assert "tie" in cmp.verdict
    assert "lead of up to" in cmp.verdict
    for pair in json.loads(cmp.to_json())["comparison"]["pairs"]:
        assert pair["low"] < pair["difference"] < pair["high"]
    assert cmp.leaderboard()["standing"].to_list() == ["best", "tied", "behind"]
    assert cmp.summary(all=True, gains=True, explain=True)


@pytest.mark.parametrize("options", GOALS, ids=str)
def test_row_order_and_company_change_nothing(options):
    order = np.random.default_rng(0).permutation(len(Y))
    cmp = ff.compare(truth=Y, score=SCORES, **options)
    shuffled = ff.compare(truth=Y[order], score={n: s[order] for n, s in SCORES.items()}, **options)
    assert shuffled.to_dict() == cmp.to_dict()
    assert (
        cmp["dull"]
        .metrics()
        .equals(ff.evaluate(truth=Y, score=SCORES["dull"], **options).metrics())
    )


@pytest.mark.parametrize("options", GOALS, ids=str)
def test_a_model_ties_with_its_copy(options):
    cmp = ff.compare(truth=Y, score={"a": P, "b": P}, **options)
    assert (cmp.best, cmp.tied, cmp.pairs()["p"].item()) == ("a", ["b"], 1)
    assert cmp.pairs()["high"].item() < 0.02


def test_a_sole_winner_is_named():
    cmp = ff.compare(truth=Y, score={"dull": SCORES["dull"], "sharp": P})
    assert (cmp.goal, cmp.best, cmp.tied) == ("roc_auc", "sharp", [])
    assert cmp.verdict.startswith("Use 'sharp'")


def test_guessing_models_are_not_recommended():
    noise = np.random.default_rng(0).random((2, len(Y)))
    assert ff.compare(truth=Y, score=list(noise)).verdict.startswith("No model is clearly better")


def test_the_goal_decides_between_accuracy_and_recall():
    y, p = sample(3000, prevalence=0.1)
    labels = {"forest": p > 0.5, "logistic": p > 0.1}
    by_accuracy, by_recall = (
        ff.compare(truth=y, predicted=labels, goal=g) for g in ("accuracy", "recall")
    )
    assert (by_accuracy.best, by_recall.best) == ("forest", "logistic")
    assert "goal-changes-winner" in codes(by_accuracy)
    assert ff.compare(truth=y, predicted=labels, goal="recall[0]").best == "forest"


def test_a_mix_of_scores_and_labels_is_ranked_by_balanced_accuracy():
    cmp = ff.compare(truth=Y, score={"s": P}, predicted={"rule": SCORES["dull"] > 0.5})
    assert (cmp.goal, cmp.best) == ("balanced_accuracy", "s")
    assert (
        ff.compare(truth=Y, score={"s": P}, predicted={"rule": P > 0.9}, cost="fn=4,fp=1").tied
        == []
    )
    with pytest.raises(ff.InputError, match="'rule' has no roc_auc"):
        ff.compare(truth=Y, score={"s": P}, predicted={"rule": P > 0.5}, goal="auc")


def test_losses_get_the_paired_t_test():
    pair = ff.compare(truth=Y, score=SCORES, goal="brier").pairs().row(0, named=True)
    theirs = stats.ttest_rel((SCORES["sharp"] - Y) ** 2, (SCORES["twin"] - Y) ** 2)
    assert (pair["p"], pair["low"], pair["high"]) == close(
        (theirs.pvalue, *theirs.confidence_interval()), 1e-9
    )


@pytest.mark.parametrize(("goal", "label"), [("recall", 1), ("specificity", 0), ("fnr", 1)])
def test_mcnemar_counts_only_the_rows_of_the_class(goal, label):
    first, second = ((SCORES[name] > 0.5)[label == Y] for name in ("sharp", "dull"))
    pair = ff.compare(truth=Y, score=SCORES, goal=goal).pairs().row(1, named=True)
    theirs = stats.binomtest(int((first & ~second).sum()), int((first != second).sum()))
    assert (pair["method"], pair["p"]) == ("exact McNemar", close(theirs.pvalue))


def test_macro_auc_sums_each_rows_placements_over_the_classes():
    y, first = class_sample(200, 3)
    second = np.sqrt(first) * np.random.default_rng(1).random(first.shape)
    pull = np.zeros(len(y))
    for sign, scores in ((1, first), (-1, second)):
        for k in range(3):
            for rows, placed in zip(
                (y == k, y != k), placements(y == k, scores[:, k]), strict=True
            ):
                pull[rows] += sign * (placed - placed.mean()) / rows.sum() / 3
    sizes = np.bincount(y)[y]
    cmp = ff.compare(truth=y, score={"a": first, "b": second})
    assert cmp.goal == "roc_auc_macro"
    assert cmp.pairs()["se"].item() ** 2 == close((pull**2 * sizes / (sizes - 1)).sum())


@pytest.mark.parametrize(
    ("goal", "theirs"),
    [
        ("f1_macro", lambda y, p: sk.f1_score(y, p.argmax(axis=1), average="macro")),
        (
            "average_precision_weighted",
            lambda y, p: sk.average_precision_score(y, p, average="weighted"),
        ),
        ("roc_auc_micro", lambda y, p: sk.roc_auc_score(np.eye(3)[y].ravel(), p.ravel())),
        ("roc_auc_ovo", lambda y, p: sk.roc_auc_score(y, p, multi_class="ovo")),
    ],
)
def test_standard_errors_agree_with_a_plain_bootstrap(goal, theirs):
    y, first = class_sample(500, 3)
    rng = np.random.default_rng(1)
    second = first * rng.random(first.shape)
    second /= second.sum(axis=1, keepdims=True)
    values = np.array(
        [[theirs(y[i], s[i]) for s in (first, second)] for i in rng.integers(500, size=(120, 500))]
    )
    cmp = ff.compare(truth=y, score={"a": first, "b": second}, goal=goal)
    assert cmp.pairs()["se"].item() == pytest.approx(np.diff(values).std(), rel=0.2)
    assert cmp["a"][goal].se == pytest.approx(values[:, 0].std(), rel=0.2)


def test_thinned_resamples_keep_the_size_of_the_noise():
    errors = []
    for rows in (4000, 64_000):
        y, p = sample(rows)
        cmp = ff.compare(
            truth=y, score={"a": blurred(p, 1, 1), "b": blurred(p, 1, 2)}, goal="recall", top="20%"
        )
        errors.append(cmp.pairs()["se"].item())
    assert errors[0] / errors[1] == pytest.approx(4, rel=0.3)


def test_thousands_of_joint_cells_are_resampled():
    rng = np.random.default_rng(0)
    y = rng.integers(40, size=20_000)
    labels = {
        f"{right}": np.where(rng.random(len(y)) < right, y, rng.permutation(y))
        for right in (0.3, 0.4)
    }
    cmp = ff.compare(truth=y, predicted=labels)
    assert (cmp.best, cmp.tied, cmp.pairs()["method"].item()) == ("0.4", [], "paired resample")
    assert cmp.pairs()["se"].item() == pytest.approx(((0.21 + 0.24) / len(y)) ** 0.5, rel=0.2)


@pytest.mark.parametrize("goal", ["roc_auc", "accuracy", "f1", "log_loss"])
def test_counts_test_like_repeated_rows(goal):
    count = np.random.default_rng(0).integers(1, 4, len(Y))
    repeated = ff.compare(
        truth=Y.repeat(count), score={n: s.repeat(count) for n, s in SCORES.items()}, goal=goal
    )
    assert_same(
        ff.compare(truth=Y, score=SCORES, count=count, goal=goal).pairs().to_dicts(),
        repeated.pairs().to_dicts(),
    )


def test_holm():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6])).tolist() == close([0.09, 0.04, 0.09, 0.6])


def test_a_model_that_cannot_meet_the_constraint_is_ruled_out():
    limits = ["recall>=0.6", "precision>=0.6"]
    cmp = ff.compare(truth=Y, score={"dull": SCORES["dull"], "sharp": P}, subject_to=limits)
    assert (cmp.best, cmp.standing("dull")) == ("sharp", "ruled out")
    assert "constraint-not-met" in codes(cmp)


def test_an_undefined_goal_wins_nothing():
    cmp = ff.compare(truth=Y, predicted={"never": Y * 0, "some": P > 0.5}, goal="precision")
    assert (cmp.best, cmp.tied) == ("some", [])
    assert ff.compare(truth=Y, predicted={"a": Y * 0, "b": Y * 0}, goal="precision").best is None


def gate(rows, noise, **options):
    y, p = sample(rows)
    return ff.compare(
        truth=y, score={"new": blurred(p, noise, 1), "old": p}, no_worse_than="old", **options
    )


@pytest.mark.parametrize("goal", ["roc_auc", "accuracy", "f1", "brier"])
def test_no_worse_than(goal):
    assert gate(20_000, 0.05, goal=goal).passed
    worse, unproven = gate(20_000, 2, goal=goal), gate(30, 0, goal=goal)
    assert (worse.passed, unproven.passed) == (False, False)
    assert "is worse by" in worse.gates[0].message
    assert "not enough evidence" in unproven.gates[0].message
    assert gate(20_000, 2, goal=goal, margin=0.5).passed


def test_requirements_test_the_best_or_the_newcomers_or_the_named():
    need = "roc_auc>=0.8"
    assert [g.model for g in gate(2000, 3, require=need).gates] == ["new", "new"]
    cmp = ff.compare(truth=Y, score=SCORES, require=need)
    assert cmp.passed
    assert f"PASS '{cmp.best}', {need}" in cmp.summary()
    assert "Only the best model was tested" in cmp.gates[0].message
    (named,) = ff.compare(truth=Y, score=SCORES, require=f"dull:{need}").gates
    assert (named.model, named.passed, "Only" in named.message) == ("dull", False, False)


def test_a_finding_is_shared_only_where_it_is_about_the_same_class():
    labels = {"m": list("abb") * 20, "n": list("acc") * 20, "o": list("aba") * 20}
    text = ff.compare(truth=list("abc") * 20, predicted=labels).summary()
    assert "'m': It never predicts 'c'. Likewise 'o'." in text
    assert "'n': It never predicts 'b'." in text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"no_worse_than": "shrap"}, "Did you mean 'sharp'"),
        ({"require": "shrap:f1>0.1"}, "no model 'shrap'"),
        ({"require": "f11>0.1"}, "no metric"),
        ({"score": {"one": P}}, "2 to 50"),
        ({"score": dict.fromkeys(range(51), P)}, "2 to 50"),
        ({"no_worse_than": "sharp", "margin": -1}, "0 or more"),
        ({"no_worse_than": "sharp", "margin": 2}, "for two points, 0.02"),
        ({"margin": 0.1}, "--no-worse-than NAME too"),
    ],
)
def test_bad_comparisons(options, message):
    with pytest.raises(ff.InputError, match=message):
        ff.compare(**{"truth": Y, "score": SCORES} | options)


@pytest.mark.parametrize("limit", [{"subject_to": "recall>=0.9"}, {"top": 20}], ids=str)
def test_labels_that_break_a_limit_neither_win_nor_pass(limit):
    cmp = ff.compare(
        truth=Y,
        score={"old": SCORES["dull"]},
        predicted={"new": P > 0.5},
        no_worse_than="old",
        **limit,
    )
    assert (cmp.best, cmp.standing("new"), cmp.passed) == ("old", "ruled out", False)


def test_good_figures_that_mean_nothing_pass_no_gate():
    assert not ff.from_counts(tp=0, fp=0, fn=0, tn=500, require="balanced_accuracy>=0.9").passed
    assert ff.from_counts(tp=0, fp=0, fn=0, tn=500, require="specificity>=0.9").passed
    assert not ff.evaluate(truth=Y, score=1 - P, require="ks>=0.3").passed
    cmp = ff.compare(truth=Y, score={"a": 1 - P, "b": SCORES["dull"]}, goal="ks", no_worse_than="b")
    assert (cmp.best, cmp.passed) == ("b", False)


@pytest.mark.parametrize(
    ("options", "opening"),
    [
        ({"score": {"a": 1 - P, "b": 1 - SCORES["dull"]}}, "No model is clearly better"),
        ({"score": {"a": P, "b": P * 0 + 0.9}, "goal": "recall"}, "The goal is won without skill"),
        ({"predicted": {"a": P > 0.5, "b": Y}, "goal": "lr_plus"}, "'b' cannot be ranked"),
    ],
)
def test_a_hollow_win_is_no_recommendation(options, opening):
    verdict = ff.compare(truth=Y, **options).verdict
    assert verdict.startswith(opening)
    assert "Use" not in verdict


def test_a_goal_that_doing_nothing_wins_outright_is_not_held_against_a_model():
    assert ff.compare(truth=Y, score={"a": P, "b": P**0.3}, goal="ece").verdict.startswith(
        "Use 'a'"
    )


def test_a_tie_for_want_of_rows_does_not_say_that_either_will_do():
    def compared(rows):
        y, p = sample(rows, distance=2)
        return ff.compare(truth=y, score={"a": blurred(p, 1.5, 1), "b": blurred(p, 1.5, 2)})

    few, many = compared(80), compared(3000)
    assert few.tied
    assert "will do" not in few.verdict
    assert "will do" in many.verdict
