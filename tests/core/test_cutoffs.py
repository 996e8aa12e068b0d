import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import cells_at, class_sample, close, codes, sample, scored_rows

import fourfold as ff

MERITS = {
    "f1": lambda tp, fp, fn, tn: 2 * tp / (2 * tp + fp + fn),
    "accuracy": lambda tp, fp, fn, tn: (tp + tn) / (tp + fp + fn + tn),
    "roc_auc": lambda tp, fp, fn, tn: tp / (tp + fn) - fp / (fp + tn),
    "f1[0]": lambda tp, fp, fn, tn: 2 * tn / (2 * tn + fp + fn),
    "cost": lambda tp, fp, fn, tn: -(3 * fn + fp - 0.5 * tp),
}


def every_cutoff(score):
    """From flagging nothing to flagging everything."""
    return [*np.unique(score)[::-1], -1]


@given(scored_rows(), st.sampled_from(list(MERITS)), st.booleans(), st.sampled_from(["f4", "f8"]))
@settings(max_examples=150)
def test_brute_force_finds_no_better_cutoff(rows, goal, is_weighted, precision):
    y, p, w = rows
    p, w = p.astype(precision), w if is_weighted else None
    ev = ff.evaluate(truth=y, score=p, weight=w, goal=goal, cutoff="best", cost="fn=3,fp=1,tp=-0.5")
    tables = [cells_at(y, p, cutoff, w) for cutoff in every_cutoff(p)]
    merits = np.array([MERITS[goal](*cells) for cells in tables])
    first_best = tables[np.flatnonzero(merits >= merits.max() - 1e-12)[0]]
    assert cells_at(y, p, ev.cutoff, w) == first_best
    assert np.asarray(ev.matrix).ravel()[[3, 1, 2, 0]] == close(first_best)
    assert ev.near_best[0] <= ev.cutoff <= ev.near_best[1]


@given(scored_rows(), st.sampled_from([0.3, 0.5, 1]))
def test_a_constraint_is_met_by_the_best_cutoff_that_meets_it(rows, floor):
    y, p, _ = rows
    ev = ff.evaluate(truth=y, score=p, goal="precision", subject_to=f"recall>={floor}")
    tables = (cells_at(y, p, cutoff) for cutoff in every_cutoff(p))
    best = max(tp / (tp + fp) for tp, fp, fn, _ in tables if tp / (tp + fn) >= floor)
    assert ev["recall"].value >= floor
    assert ev["precision"].value == close(best)


@given(scored_rows(), st.integers(1, 30))
def test_top_flags_whole_groups_of_ties_within_the_capacity(rows, top):
    y, p, w = rows
    ev = ff.evaluate(truth=y, score=p, weight=w, top=top)
    most = max(n for n in ((p > cutoff).sum() for cutoff in every_cutoff(p)) if n <= top)
    assert (p > ev.cutoff).sum() == ev.to_dict()["models"][0]["rows_flagged"] == most
    assert ev.cross_fitted is None


def test_top_as_a_share_and_its_note_on_ties():
    y, p = sample(200)
    assert ff.evaluate(truth=y, score=p, top="7%")["flagged_share"].value == 0.07
    assert "top-splits-tie" in codes(
        ff.evaluate(truth=[1, 1, 0, 0], score=[0.9, 0.5, 0.5, 0.1], top=2)
    )
    capped = ff.evaluate(truth=y, score=p, top=10, cutoff="best", goal="f1")
    assert 0 < (p > capped.cutoff).sum() <= 10


def test_a_cutoff_between_neighbouring_floats_still_splits_them():
    for kind in (np.float32, np.float64):
        p = np.array([0.3, np.nextafter(kind(0.3), kind(1))], kind)
        assert ff.evaluate(truth=[0, 1], score=p, cutoff="best")["accuracy"].value == 1


def test_costs_from_a_column():
    y, p = sample(150)
    amount = np.where(y, np.random.default_rng(0).lognormal(1, 1, len(y)), np.nan)
    ev = ff.evaluate(
        {"y": y, "p": p, "amount": amount}, truth="y", score="p", cost="fn=amount,fp=2"
    )
    totals = [np.nansum(amount[p <= c]) + 2 * (p[y == 0] > c).sum() for c in every_cutoff(p)]
    assert ev["cost"].value == close(min(totals))
    assert ev.curve("cost")["cost"].to_list() == close(totals)
    assert ev.cross_fitted["cost"].value > ev["cost"].value


def test_a_cost_matrix_picks_the_class_of_least_expected_cost():
    y, p = class_sample(classes=3)
    prices = np.array([[0, 1, 1], [1, 0, 1], [9, 9, 0]])
    ev = ff.evaluate(truth=y, score=p, cost=prices)
    assert ev["cost"].value == prices[y, (p @ prices).argmin(axis=1)].sum()
    labelled = ff.evaluate(
        truth=y, predicted=p.argmax(axis=1), cost="0,1,9;1,0,9;1,1,0", rows="predicted"
    )
    assert labelled["cost"].value == prices[y, p.argmax(axis=1)].sum()
    with pytest.raises(ff.InputError, match="--classes"):
        ff.evaluate(truth=["a", "b"], predicted=["a", "a"], cost="0,1;5,0")


def test_cross_fitting_takes_the_flattery_off_a_useless_score():
    found = []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        ev = ff.evaluate(truth=rng.random(150) < 0.4, score=rng.random(150), cutoff="best")
        found.append((ev["youden"].value, ev.cross_fitted["youden"].value))
    here, crossed = np.mean(found, axis=0)
    assert here > 0.07
    assert abs(crossed) < 0.03


def test_cross_fitting_on_many_distinct_scores_stays_close():
    y, p = sample(60_000)
    ev = ff.evaluate(truth=y, score=p, cost="fn=3,fp=1")
    assert 0 < ev.cross_fitted["cost"].value / ev["cost"].value - 1 < 0.02
    assert ev.near_best[0] < 0.25 < ev.near_best[1]  # where calibrated scores break even


def test_gates_use_the_cross_fitted_figures():
    y, p = sample(80)
    ev = ff.evaluate(truth=y, score=p, cutoff="best")
    between = (ev["youden"].value + ev.cross_fitted["youden"].value) / 2
    assert not ff.evaluate(truth=y, score=p, cutoff="best", require=f"youden>={between}").passed
    assert ff.evaluate(truth=y, score=p, cutoff=ev.cutoff, require=f"youden>={between}").passed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cutoff": "best", "goal": "recall"}, "flagging every row"),
        ({"cutoff": "best", "goal": "fpr"}, "flagging no row"),
        ({"subject_to": ["recall>=0.99", "precision>=0.99"]}, "No cutoff meets"),
        ({"subject_to": "roc_auc>=0.5"}, "cannot steer"),
        ({"subject_to": "recall=0.5"}, "Write a metric"),
        ({"subject_to": "recall>=90"}, "0.9 or 90%"),
        ({"cutoff": 0.3, "top": 5}, "only one"),
        ({"top": "lots"}, "number of rows"),
        ({"cost": "miss=3"}, "fn=10,fp=1"),
        ({"cost": "fn=1,000,fp=1"}, "without a comma"),
        ({"goal": "cost"}, "needs the costs"),
    ],
)
def test_a_choice_that_cannot_be_made_says_why(options, message):
    y, p = sample()
    with pytest.raises(ff.InputError, match=message):
        ff.evaluate(truth=y, score=p, **options)


def test_a_goal_won_by_flagging_all_or_none_is_a_warning():
    y, p = [0, 1, 0, 1, 0], [0.9, 0.1, 0.5, 0.6, 0.3]
    assert "cutoff-flags-all" in codes(ff.evaluate(truth=y, score=p, cost="fn=100,fp=1"))
    assert "cutoff-flags-none" in codes(ff.evaluate(truth=y, score=p, cost="fn=1,fp=100"))
    assert "cutoff-flags-all" in codes(
        ff.evaluate(truth=sample()[0], score=sample()[1], cost="fn=9")
    )


def test_half_precision_scores_are_compared_in_half_precision():
    ev = ff.evaluate(truth=[1, 0, 0, 1], score=np.float16([0.3, 0.3, 0.1, 0.9]), cutoff=0.3)
    assert ev.to_dict()["models"][0]["matrix"] == [[2, 0], [1, 1]]
    y, p = sample(3000)
    half, full = (
        ff.evaluate(truth=y, score=p.astype("f2").astype(kind), top=99) for kind in ("f2", "f8")
    )
    for name in ("roc_auc", "log_loss", "brier", "recall"):
        assert half[name].value == close(full[name].value)
