"""The Accumulator against one evaluation of all its rows."""

import pickle

import numpy as np
import pytest
from oracles import class_sample, close, codes, sample
from scale_cases import SCORE, TRUTH, assert_agree, binary, multiclass

import fourfold as ff


@pytest.fixture
def counting(monkeypatch):
    """Rows are counted and let go every few batches."""
    monkeypatch.setattr("fourfold.accumulator.MOST_WAITING", 900)


def fed(columns, size=100, **options):
    seen = ff.Accumulator(**options)
    for start in range(0, len(columns["truth"]), size):
        seen.update(**{role: values[start : start + size] for role, values in columns.items()})
    return seen


def cases():
    two, many = binary(), multiclass()
    # In messages, an Accumulator calls its label columns by their roles.
    two = two.rename({TRUTH: "truth", "said": "predicted"})
    many = many.rename({"colour": "truth", "said": "predicted"})
    by_class = two.sort("truth", nulls_last=True, descending=True)
    vector = np.array(many["vector"].to_list())
    return {
        "messy": ({"truth": two["truth"], "score": two[SCORE]}, {"positive": "fraud"}),
        "one class at a time": (
            {"truth": by_class["truth"], "score": by_class[SCORE]},
            {"positive": "fraud", "cost": "fn=3,fp=1"},
        ),
        "weights": (
            {"truth": two["y"], "score": two["single"], "weight": two["w"], "count": two["n"]},
            {"cutoff": 0.3},
        ),
        "labels": ({"truth": many["truth"], "predicted": many["predicted"]}, {}),
        "both": ({"truth": two["y"], "predicted": two["predicted"], "score": two["other"]}, {}),
        "two columns": ({"truth": two["y"], "score": two["p_0", "p_1"].to_numpy()}, {}),
        "classes": ({"truth": many["code"], "score": vector}, {}),
        "named logits": (
            {"truth": many["truth"], "score": np.log(vector).astype(np.float32)},
            {"classes": ["red", "Very Blue", "green"], "score_type": "logit"},
        ),
    }


@pytest.mark.parametrize("case", cases())
def test_few_rows_are_evaluated_as_they_are(case):
    columns, options = cases()[case]
    assert fed(columns, **options).result().to_dict() == ff.evaluate(**columns, **options).to_dict()


@pytest.mark.parametrize("case", cases())
def test_shards_add_up_after_pickling(counting, case):
    columns, options = cases()[case]
    shards = [
        fed({role: values[part] for role, values in columns.items()}, **options)
        for part in (slice(0, 640), slice(640, 640), slice(640, None))
    ]
    counted = sum(pickle.loads(pickle.dumps(shard)) for shard in shards).result()
    assert counted.data.origin is not None
    assert "roc_auc_ovo" not in counted
    assert_agree(counted, ff.evaluate(**columns, **options), but="roc_auc_ovo")


def test_adding_and_asking_change_neither_side(counting):
    truth, score = sample(1000)
    first, second = (fed({"truth": truth[at], "score": score[at]}) for at in np.s_[:730, 730:])
    before = first.result().to_dict()
    both = first + second
    assert first.result().to_dict() == before
    first.update(truth=truth[730:], score=score[730:])
    assert (first.rows, second.rows, both.rows) == (1000, 270, 1000)
    assert first.result()["roc_auc"].value == close(both.result()["roc_auc"].value)


def test_a_batch_is_copied():
    truth, score = sample(100)
    seen, wanted = fed({"truth": truth, "score": score}), ff.evaluate(truth=truth, score=score)
    truth[:], score[:] = 0, 0
    assert seen.result().to_dict() == wanted.to_dict()


@pytest.mark.parametrize("spread", [1, 1e-7])
def test_the_grid_follows_the_scores_in_bounded_memory(monkeypatch, spread):
    monkeypatch.setattr("fourfold.accumulator.MOST_WAITING", 40_000)
    monkeypatch.setattr("fourfold.scan.scale.running._MOST_OF_ONE", 5000)
    truth, score = sample(100_000)
    score = 0.5 + (score - 0.5) * spread
    forwards, backwards = (
        fed({"truth": truth[::step], "score": score[::step]}, 10_000) for step in (1, -1)
    )
    counted, held = forwards.result(), ff.evaluate(truth=truth, score=score)
    assert len(pickle.dumps(forwards)) < 400_000
    assert abs(counted["roc_auc"].value - held["roc_auc"].value) <= counted.error_bound < 1e-3
    assert counted["roc_auc"].value == close(backwards.result()["roc_auc"].value)
    assert "coarse-grid" in codes(counted)
    assert counted["log_loss"].value == close(held["log_loss"].value)
    assert counted.at(0.37).matrix.to_dict() == held.at(0.37).matrix.to_dict()
    cells = counted.card.tallies.cells(1)
    with pytest.raises(ff.InputError, match=r"Accumulator\(cutoff="):
        counted.at(float(cells.lowest[cells.is_mixed][0])).to_dict()
    with pytest.raises(ff.InputError, match="lets the rows go"):
        counted.errors()


def test_a_refused_batch_adds_nothing():
    truth, chances = class_sample(50, 3)
    seen = fed({"truth": truth, "score": chances})
    for batch, message in [
        ({"truth": truth, "score": chances[:-1]}, "differ in length"),
        ({"truth": truth, "score": chances[:, :2]}, "The batches differ"),
        ({"truth": truth, "score": chances, "weight": -np.ones(50)}, "finite number of 0 or more"),
        ({"truth": truth}, "Give score="),
    ]:
        with pytest.raises(ff.InputError, match=message):
            seen.update(**batch)
    assert seen.result().rows == 50


def test_labels_that_change_their_meaning_are_refused(counting):
    truth = np.tile([0, 1], 500)
    seen = fed({"truth": truth, "predicted": np.where(truth, "1", "NA"), "score": truth * 0.9})
    seen.update(truth=[1], predicted=["1"], score=[0.9])
    assert seen.result().rows_left_out == 500
    other = fed({"truth": truth, "predicted": np.where(truth, "1", "cat"), "score": truth * 0.9})
    with pytest.raises(ff.InputError):
        (seen + other).result()


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: ff.Accumulator().result(), "Call update"),
        (lambda: ff.Accumulator(by="g"), "does not take by="),
        (lambda: ff.Accumulator(cost="fn=amount"), "differs by row"),
        (lambda: ff.Accumulator(cutoff=0.2) + ff.Accumulator(), "different options"),
    ],
)
def test_misuse_is_named(attempt, message):
    with pytest.raises(ff.InputError, match=message):
        attempt()
