import numpy as np
import polars as pl
import pytest

import fourfold as ff
from fourfold.training.churn import customers


@pytest.fixture(scope="session")
def trained():
    """All four models, with a cutoff that costs chose."""
    return ff.train(customers(500), truth="churned", cost="fn=5,fp=1", folds=2, segments=False)


@pytest.fixture(scope="session")
def new_rows():
    return customers(200, seed=1).drop("churned")


@pytest.fixture(scope="session")
def frame():
    """A pandas table of three measurements, two classes in `y` and three in `grade`."""
    random = np.random.default_rng(0)
    a, b, c = random.normal(size=(3, 300)).round(3)
    signal = a + b / 2 + random.normal(size=300) / 2
    grade = np.array(["mid", "low", "top"])[np.digitize(signal, [-0.5, 0.5])]
    columns = {"a": a, "b size": b, "c": c, "y": (signal > 0).astype(int), "grade": grade}
    return pl.DataFrame(columns).to_pandas()
