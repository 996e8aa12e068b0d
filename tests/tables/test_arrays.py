from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from fourfold.errors import InputError
from fourfold.tables import to_numbers

NAN = float("nan")


@pytest.mark.parametrize(
    "column",
    [
        [1, None, 0],
        (True, None, False),
        iter([1.0, NAN, 0.0]),
        ["1", " NA ", 0],
        [Decimal(1), pd.NA, np.False_],
        np.array(["100%", "", "0,0"]),
        np.ma.array([1, 5, 0], mask=[0, 1, 0]),
        np.array([1, NAN, 0], ">f8"),
        pd.Series([1, None, 0], dtype="Int64"),
        pd.Series([True, None, False], dtype="boolean"),
        pd.Series([1, None, 0], dtype="float32[pyarrow]"),
        pd.Series(["1", None, "0"]),
        pd.Series([1, None, 0], dtype="category"),
        pl.Series([True, None, False]),
        pl.Series(["1", None, "0"], dtype=pl.Categorical),
        pa.chunked_array([[1], [None, 0]]),
    ],
)
def test_missing_is_nan(column):
    numbers = to_numbers(column, "p")
    assert numbers.dtype.isnative
    assert_array_equal(numbers, [1, NAN, 0])


@pytest.mark.parametrize(
    "matrix",
    [
        [[1, None], [0, 2]],
        [["1", "NA"], [0, 2]],
        pd.DataFrame({"a": [1, 0], "b": pd.array([None, 2], "Int64")}),
        pd.Series([[1, NAN], [0, 2]]),
        pl.DataFrame({"a": [1, 0], "b": [None, 2]}),
        pl.Series([[1, None], [0, 2]]),
        pa.table({"a": [1, 0], "b": [None, 2]}),
    ],
)
def test_two_dimensions(matrix):
    assert_array_equal(to_numbers(matrix, "p"), [[1, NAN], [0, 2]])


@pytest.mark.parametrize("wrap", [np.asarray, pd.Series, pl.Series, pa.array])
def test_precision_is_kept(wrap):
    assert to_numbers(wrap(np.float32([0.1])), "p").dtype == np.float32
    assert to_numbers(wrap(np.array([2**62 + 1])), "p")[0] == 2**62 + 1
    assert to_numbers(wrap(np.array([True])), "p").dtype == np.int8


def test_a_float_array_is_not_copied():
    scores = np.array([0.5, -999])
    assert to_numbers(scores, "p") is scores
    assert_array_equal(to_numbers(scores, "p", missing=["-999"]), [0.5, NAN])


def test_a_tensor_is_detached_and_widened():
    class Tensor:
        def __init__(self, dtype, requires_grad):
            self.dtype, self.requires_grad = dtype, requires_grad

        def detach(self):
            return Tensor(self.dtype, False)

        def float(self):
            return Tensor("float32", self.requires_grad)

        def __array__(self, dtype=None, copy=None):
            assert not self.requires_grad
            return np.array([0.5], self.dtype)

    assert to_numbers(Tensor("torch.bfloat16", True), "p").dtype == np.float32


def test_percentages_are_exact():
    spelt = [f"{tenth / 10}%" for tenth in range(1000)]
    assert list(to_numbers(spelt, "p")) == [float(f"0.{tenth:03}") for tenth in range(1000)]


@pytest.mark.parametrize(
    ("text", "number"),
    [("1,234.5", 1234.5), ("1.234,5", 1234.5), ("1 234", 1234), ("−0,5", -0.5), ("1,5E-3", 0.0015)],
)
def test_spellings(text, number):
    assert to_numbers([text, "-Inf"], "p").tolist() == [number, -np.inf]


@pytest.mark.parametrize(
    ("column", "said"),
    [
        ([0.5, "high"], "'p' holds 'high' in data row 2"),
        (["1,23,4"], "not a number"),
        ([[1, 2], [3]], "differ in length"),
        (0.5, "no list or array"),
        (np.zeros((2, 2, 2)), "3 dimensions"),
        ([1j], "not real numbers"),
    ],
)
def test_what_is_not_numbers(column, said):
    with pytest.raises(InputError, match=said):
        to_numbers(column, "p")
