"""`--no-worse-than`, on candidates that look fine by the goal and are not."""

import numpy as np
import polars as pl
import pytest
from oracles import class_sample, codes, sample
from sklearn.metrics import recall_score

import fourfold as ff
from fourfold.cli import run

Y, P = sample(3000)


def gated(new, truth=Y, old=P, **options):
    return ff.compare(truth=truth, score={"new": new, "old": old}, no_worse_than="old", **options)


@pytest.mark.parametrize("new", [P / 100, 0.6 + P / 100], ids=["flags none", "flags all"])
def test_scores_that_slid_past_the_cutoff_fail(new):
    (gate,) = gated(new).gates
    assert not gate.passed
    assert "gives every row the same class" in gate.message
    assert gated(new, goal="roc_auc").passed
    assert gated(new, top="10%").passed


def test_flagging_every_row_wins_no_gate_on_recall():
    assert not gated(0 * P + 0.9, goal="recall").passed


def test_two_models_that_flag_nothing_are_judged_by_their_ranking():
    assert gated(P / 100, old=P / 50).passed


def test_a_class_that_collapses_is_named():
    truth, old = class_sample(4000)
    new = old * [1, 1, 1, 0.15]
    new /= new.sum(axis=1, keepdims=True)
    (finding,) = [f for f in gated(new, truth, old).findings if f.code == "class-falls-behind"]
    now, before = (recall_score(truth, p.argmax(axis=1), average=None)[3] for p in (new, old))
    assert finding.model == "new"
    assert f"{now:.0%} of the rows that are '3', where 'old' finds {before:.0%}" in finding.message
    assert "class-falls-behind" not in codes(gated(old, truth, old))


def test_a_sure_loss_near_the_margin_is_not_called_too_little_evidence():
    new = P + sample(3000, seed=1)[1] / 4
    loss = gated(new).pairs()["difference"].abs().item()
    (gate,) = gated(new, goal="roc_auc", margin=loss, cutoff=0.5).gates
    assert not gate.passed
    assert f"it is worse by {loss:.3f}, and possibly by" in gate.message


@pytest.mark.parametrize("output", ["--markdown", "--json"])
def test_the_log_says_why_a_step_failed(tmp_path, capsys, output):
    pl.DataFrame({"y": Y, "new": 1 - P, "old": P}).write_csv(path := tmp_path / "s.csv")
    models = ["--truth", "y", "--score", "new", "--score", "old", "--no-worse-than", "old"]
    assert run(["compare", str(path), *models, output]) == 1
    printed = capsys.readouterr()
    assert printed.err.startswith("FAIL 'new', no worse than 'old': on roc_auc it is worse by")
    assert printed.out.startswith("- **FAIL**" if output == "--markdown" else "{")


def test_gaps_are_not_blamed_on_the_candidate():
    old = P.copy()
    old[:600] = float("nan")
    assert "FAIL rows answered: " in gated(P, old=old).summary()


@pytest.mark.parametrize("useless", ["old", "new"])
def test_the_model_that_misses_the_limit_is_named(useless):
    scores = {"new": P, "old": P, useless: P[::-1]}
    (gate,) = gated(**scores, goal="recall", subject_to=["precision>=0.6", "recall>=0.3"]).gates
    assert not gate.passed
    assert f"'{useless}' is ruled out, so the two cannot be compared. No cutoff" in gate.message


def test_with_a_rare_class_the_verdict_agrees_with_the_interval():
    new = np.r_[np.ones(5), np.linspace(0, 0.99, 95)]
    old = np.r_[np.linspace(0.8, 0.88, 5), np.linspace(0, 1, 95)]
    compared = gated(new, [1] * 5 + [0] * 95, old)
    (pair,) = compared.pairs().to_dicts()
    assert pair["low"] < 0 < pair["high"]
    assert pair["p"] > 0.05
    assert compared.tied == ["old"]
