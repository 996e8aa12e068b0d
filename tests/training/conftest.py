import numpy as np
import polars as pl
import pytest

import fourfold as ff
from fourfold.training.churn import customers


@pytest.fixture(scope="session")
def churn():
    return customers(900)


@pytest.fixture(scope="session")
def quick():
    """`train` with the two models that take no time."""

    def train(data, truth="y", **options):
        options = {"models": "tree,logistic", "folds": 3, "segments": False} | options
        return ff.train(data, truth=truth, **options)

    return train


@pytest.fixture
def plain():
    """Two measurements that bear on a noisy outcome."""
    random = np.random.default_rng(1)
    a, b = random.normal(size=(2, 400))
    y = (a + b / 2 + random.normal(size=400) > 0.5).astype(int)
    return pl.DataFrame({"a": a, "b": b, "y": y})


@pytest.fixture
def grades():
    random = np.random.default_rng(2)
    a, b = random.normal(size=(2, 450))
    place = np.digitize(a + random.normal(size=450) / 2, [-0.5, 0.8])
    return pl.DataFrame({"a": a, "b": b, "y": np.array(["low", "mid", "top"])[place]})


@pytest.fixture(scope="session")
def found():
    """The messages of a run's findings that have this code."""
    return lambda run, code: [f.message for f in run.findings if f.code == code]
