"""The grid's error bound: that it holds, and that it is small wherever the scores crowd."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import class_sample, close, codes, scored_rows

import fourfold as ff
from fourfold.stats.metrics import METRICS
from fourfold.tally.cells import Cells
from fourfold.tally.steps import Staircase

ROWS = 150_000


def evidence(rows=ROWS, seed=0):
    rng = np.random.default_rng(seed)
    truth = (rng.random(rows) < 0.3).astype(np.int8)
    return truth, rng.normal(size=rows) + truth


def sigmoid(logits):
    return 1 / (1 + np.exp(-logits))


SHAPES = {
    "near 0": lambda z: sigmoid(z - 25),
    "near 1": lambda z: sigmoid(z + 20),
    "near a half": lambda z: 0.5 + z * 1e-9,
    "unbounded": lambda z: np.where(z > 4.5, np.inf, np.sinh(20 * z)),
    "far from zero": lambda z: 1.7e9 + z,
    "two crowds": lambda z: np.where(z > 0.3, 0.91234 + z * 1e-10, 1e-200 * np.exp(z)),
    "a tie in a crowd": lambda z: np.where(abs(z) < 0.2, 0.1234567, 0.1234567 + z * 1e-4),
}


def assert_within_bounds(counted, held):
    assert counted.error_bounds
    assert counted.error_bound <= 1e-5
    for name, bound in counted.error_bounds.items():
        assert abs(counted[name].value - held[name].value) <= bound + 1e-12, name


@pytest.mark.parametrize("shape", SHAPES)
def test_crowded_scores_keep_a_small_bound(shape):
    truth, z = evidence()
    frame = pl.DataFrame({"y": truth, "s": SHAPES[shape](z)})
    counted = ff.evaluate(frame, truth="y", score="s", engine="batches")
    assert_within_bounds(counted, ff.evaluate(frame, truth="y", score="s"))
    assert "coarse-grid" not in codes(counted)


@pytest.mark.parametrize("shape", ["unbounded", "two crowds"])
def test_every_backend_refines_its_grid(backend, on_grid, shape):
    truth, z = evidence(20_000)
    frame = pl.DataFrame({"y": truth, "s": SHAPES[shape](z)})
    counted = ff.evaluate(**backend(frame), truth="y", score="s")
    assert_within_bounds(counted, ff.evaluate(frame, truth="y", score="s"))


@given(scored_rows(), st.integers(1, 8))
def test_the_bounds_hold_on_any_grid(rows, steps):
    truth, score, weight = rows
    key = np.floor(score * steps)
    lowest, highest = (np.array([end(score[key == k]) for k in key]) for end in (min, max))
    cells = Cells.of(lowest, highest, truth, {"mass": weight, "squares": weight**2})
    exact = ff.evaluate(truth=truth, score=score, weight=weight)
    for name in ("roc_auc", "gini", "ks", "average_precision"):
        on_grid = METRICS[name].function(Staircase(cells.ranking))
        assert abs(on_grid - exact[name].value) <= cells.error_bounds.get(name, 0) + 1e-12


def test_any_cutoff_has_its_exact_matrix(backend, on_grid):
    truth, z = evidence(20_000)
    frame = pl.DataFrame({"y": truth, "s": sigmoid(z / 20), "g": np.arange(20_000) % 3})
    call = {"truth": "y", "score": "s", "by": "g"}
    counted = ff.evaluate(**backend(frame), **call, top=5000)
    held = ff.evaluate(frame, **call, cutoff=counted.cutoff)
    flagged = np.asarray(held.matrix)[:, 1].sum()
    assert 4990 <= flagged == counted.choice.rows_flagged <= 5000
    cells = counted.card.tallies.cells(1)
    inside = float(cells.lowest[cells.is_mixed][100])
    for ours, theirs in ((counted, held), (counted.at(inside), held.at(inside))):
        assert ours.matrix.to_dict() == theirs.matrix.to_dict()
        for group, same in zip(ours.parts, theirs.parts, strict=True):
            assert group.evaluation.matrix.to_dict() == same.evaluation.matrix.to_dict()


def test_row_order_changes_no_figure():
    truth, z = evidence()
    frame = pl.DataFrame({"y": truth, "s": sigmoid(z)})
    first, second = (
        ff.evaluate(rows, truth="y", score="s", engine="batches").metrics()
        for rows in (frame, frame.sort("y", "s"))
    )
    assert first["value"].to_list() == close(second["value"].to_list())


@pytest.mark.parametrize("goal", ["roc_auc", "log_loss"])
def test_a_sample_gives_the_noise_of_a_gap(backend, on_grid, monkeypatch, goal):
    monkeypatch.setattr("fourfold.scan.scale.sampling._MOST_ROWS", 8000)
    truth, z = evidence(40_000)
    # The two models differ on so few rows that a plain sample would miss most of them.
    other = np.where(np.arange(len(z)) % 1000 == 0, -z, z)
    frame = pl.DataFrame({"y": truth, "a": sigmoid(z), "b": sigmoid(other)})
    call = {"truth": "y", "score": ["a", "b"], "goal": goal}
    counted, held = ff.compare(**backend(frame), **call), ff.compare(frame, **call)
    assert len(counted.data.truth) < 8000
    assert counted.gap("a", "b").difference == close(held.gap("a", "b").difference, 2e-5)
    assert counted.gap("a", "b").se == pytest.approx(held.gap("a", "b").se, rel=0.1)


def test_class_logits_in_batches(on_grid):
    truth, chances = class_sample(20_000, 4)
    logits = np.log(chances) + truth[:, None]
    logits[::50, 2] = np.nan
    table = {"y": truth, "z": logits}
    call = {"truth": "y", "score": "z", "score_type": "logit"}
    counted, held = ff.evaluate(table, **call, engine="batches"), ff.evaluate(table, **call)
    assert counted.rows_left_out == held.rows_left_out == 400
    for name in ("accuracy", "log_loss", "brier", "ece", "top_k_accuracy"):
        assert counted[name].value == close(held[name].value, 1e-10)
    for name in ("roc_auc_macro", "roc_auc_micro", "roc_auc_ovo"):
        assert abs(counted[name].value - held[name].value) <= counted.error_bound <= 1e-5
