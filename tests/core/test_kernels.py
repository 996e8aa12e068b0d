"""The fast ways of coding, ranking and spreading work give what the plain ways do."""

import numpy as np
import pytest

from fourfold.errors import InputError
from fourfold.scan.encoding import encode
from fourfold.tables.arrays import to_numbers
from fourfold.tally.ranking import Ranking
from fourfold.tally.steps import Staircase
from fourfold.tally.threads import spread

VALUES = {
    "words": np.array(["no", "yes", "nope", "", "ñó", "猫"]),
    "words that differ late": np.array([f"a rather long class name {n}" for n in range(40)]),
    "many words": np.array([f"c{n}" for n in range(30_000)]),
    "one word": np.array(["only"]),
    "bytes": np.array([b"a", b"abc", b"b"]),
    "floats": np.array([-1, 0, -0.0, 0.5, 1, np.nan, np.inf]),
    "whole floats": np.array([-1.0, 1, 1000, 0.5]),
    "whole half floats": np.array([-2047, 0, 2046], np.float16),
    "half floats": np.array([0, 1, 300, np.nan], np.float16),
    "long floats": np.array([0, 1, 2.5], np.longdouble),
    "int8": np.array([-128, -1, 0, 127], np.int8),
    "uint8": np.array([0, 127, 128, 255], np.uint8),
    "far apart": np.array([-(2**63), 0, 1, 2**32, 2**63 - 1]),
    "multiples of 256": np.array([0, 256, 512]),
    "big-endian": np.array([0, 1, 2], ">i8"),
    "dates": np.array(["2020-01-01", "NaT", "1969-12-31"], "M8[D]"),
}


@pytest.mark.parametrize("rows", [7, 3000, 140_001])
@pytest.mark.parametrize("step", [1, 3])
@pytest.mark.parametrize("kind", VALUES)
def test_codes_give_back_the_column(kind, step, rows):
    values = VALUES[kind]
    column = values[np.random.default_rng(0).integers(max(1, len(values) - 1), size=rows * step)]
    column = column[::step]
    column[-2] = values[-1]  # in no sample
    coded = encode(column, "labels")
    np.testing.assert_array_equal(np.array(coded.values, column.dtype)[coded.codes], column)
    assert len(coded.used) == len(np.unique(column))


@pytest.mark.parametrize("kind", [str, float, int])
def test_ids_are_refused(kind):
    with pytest.raises(InputError, match="limit on classes"):
        encode(np.arange(150_000).astype(kind), "id")


@pytest.mark.parametrize("digits", [2, 4, 12])
@pytest.mark.parametrize("share", [0.02, 0.5, 0.98])
def test_each_step_knows_the_negatives_above_it(digits, share):
    rng = np.random.default_rng(0)
    scores, is_positive = rng.normal(size=150_000).round(digits), rng.random(150_000) < share
    negatives, steps = np.sort(scores[~is_positive]), np.unique(scores[is_positive])
    stairs = Staircase(Ranking.of(scores, is_positive, None))
    for side, flagged in (("left", lambda s: s.fp), ("right", lambda s: s.fp_above)):
        expected = len(negatives) - negatives.searchsorted(steps, side)
        np.testing.assert_array_equal(np.concatenate(stairs.map(flagged)), expected)


def test_spread_keeps_the_order_and_raises_the_first_error():
    assert spread(abs, range(-50, 0), 10**9) == list(range(50, 0, -1))
    with pytest.raises(KeyError, match="7"):
        spread(dict.fromkeys(range(7)).__getitem__, range(50), 10**9)


@pytest.mark.parametrize(
    "cells",
    [
        [True, False, True],
        [True, 0, 2],
        [0, 300, -1],
        [1, 2**70, 2**70 + 1],
        [1.0, 2**60, 2**60 + 1],
        [0.0, -1, 0.5],
        [-1.0, 1.0, 1e-20],
        [1, 0.5, "1"],
        [0.5, "0.5", None],
        ["a", None, "b", "a"],
    ],
    ids=str,
)
def test_codes_give_back_a_list(cells):
    coded = encode(cells, "labels")
    assert [coded.values[code] for code in coded.codes] == cells


@pytest.mark.parametrize("last", [0.25, None])
def test_a_long_list_of_floats_is_read_to_its_end(last):
    cells = [*np.random.default_rng(0).random(100_001).tolist(), last]
    np.testing.assert_array_equal(to_numbers(cells, "scores"), np.array(cells, float))


def test_a_gap_in_front_does_not_turn_booleans_into_numbers():
    coded = encode([np.nan, True, False], "labels")
    assert [str(coded.values[code]) for code in coded.codes] == ["None", "True", "False"]


def test_every_nan_in_a_list_is_one_gap():
    coded = encode(["a", *(float("nan") for _ in range(300)), "b"], "labels")
    assert [coded.values[code] for code in coded.used] == [None, "a", "b"]
