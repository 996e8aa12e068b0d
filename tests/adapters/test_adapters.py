"""fourfold.sklearn gives scikit-learn's results, types, warnings and errors."""

import inspect
import multiprocessing
import os
import re
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sklearn.metrics as theirs
from hypothesis import given
from hypothesis import strategies as st
from oracles import class_sample, close, labelled_rows, sample, scored_rows
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

import fourfold as ff
import fourfold.sklearn as ours
from fourfold.sklearn import handing_on

AVERAGES = (None, "micro", "macro", "weighted")


def outcome(function, args, options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = function(*args, **options)
        except (ValueError, TypeError) as error:
            result = error
    return result, {(w.category, str(w.message)) for w in caught}


def assert_equal(found, expected):
    assert type(found) is type(expected)
    if isinstance(expected, tuple):
        for pair in zip(found, expected, strict=True):
            assert_equal(*pair)
    elif isinstance(expected, dict):
        assert list(found) == list(expected)
        assert_equal(tuple(found.values()), tuple(expected.values()))
    elif isinstance(expected, np.ndarray | float):
        np.testing.assert_allclose(found, expected, rtol=1e-12, atol=1e-12, strict=True)
    else:
        assert str(found) == str(expected)


def agree(name, *args, **options):
    (found, told), (expected, warned) = (
        outcome(getattr(m, name), args, options) for m in (ours, theirs)
    )
    assert_equal(found, expected)
    assert told == warned


@pytest.fixture
def unaided(monkeypatch):
    monkeypatch.setattr(handing_on, "theirs", lambda name: pytest.fail(f"{name} was handed on"))


@pytest.mark.parametrize("name", ours.__all__)
def test_signatures(name):
    def shape(module):
        return [
            (p.name, p.kind, repr(p.default))
            for p in inspect.signature(getattr(module, name)).parameters.values()
        ]

    assert shape(ours) == shape(theirs)


def agree_on_labels(y, predicted, weight, labels, zero_division="warn"):
    weighted = {"sample_weight": weight}
    chosen = weighted | {"labels": labels}
    for name in ("accuracy_score", "balanced_accuracy_score", "matthews_corrcoef"):
        agree(name, y, predicted, **weighted)
    for normalize in (None, "true", "pred", "all"):
        agree("confusion_matrix", y, predicted, normalize=normalize, **chosen)
    for weights in (None, "linear", "quadratic"):
        agree("cohen_kappa_score", y, predicted, weights=weights, **chosen)
    chosen["zero_division"] = zero_division
    for average in AVERAGES:
        agree("precision_recall_fscore_support", y, predicted, average=average, beta=2, **chosen)
    for name in ("precision_score", "recall_score", "f1_score"):
        agree(name, y, predicted, average="macro", **chosen)
    agree("classification_report", y, predicted, output_dict=True, **chosen)
    if weight is None:
        agree("classification_report", y, predicted, digits=3, **chosen)


@given(
    labelled_rows(),
    st.booleans(),
    st.sampled_from([None, [1, 0], [1, 9, 2]]),
    st.sampled_from(["warn", 1, np.nan]),
    st.integers(0, 2),
)
def test_labels(rows, is_weighted, labels, zero_division, dropped):
    y, predicted, weight = (column[dropped:] for column in rows)
    agree_on_labels(y, predicted, weight if is_weighted else None, labels, zero_division)


@given(scored_rows(least=1), st.sampled_from(["none", "floats", "whole"]))
def test_scores(rows, weighting):
    y, p, weight = rows
    options = {
        "sample_weight": {"none": None, "floats": weight, "whole": weight.astype(int)}[weighting]
    }
    for name in ("roc_auc_score", "average_precision_score", "log_loss", "brier_score_loss"):
        agree(name, y, p, **options)
    agree("roc_auc_score", y, p, max_fpr=0.3, **options)
    agree("f1_score", y, p > 0.5, pos_label=0, **options)
    for drop in (False, weighting != "floats"):
        agree("roc_curve", y, p, drop_intermediate=drop, **options)
        agree("precision_recall_curve", y, p, drop_intermediate=drop, **options)


@pytest.mark.parametrize("is_weighted", [False, True])
def test_many_classes_are_ours(unaided, is_weighted):
    codes, p = class_sample()
    y, options = (
        np.array(list("abcd"))[codes],
        {"sample_weight": np.arange(len(p)) % 5 / 2 if is_weighted else None},
    )
    for average in AVERAGES:
        agree("roc_auc_score", y, p, multi_class="ovr", average=average, **options)
        agree("average_precision_score", y, p, average=average, **options)
    for average in ("macro", "weighted"):
        agree("roc_auc_score", y, p, multi_class="ovo", average=average)
    for name in ("log_loss", "brier_score_loss"):
        agree(name, y, p, **options)
        agree(name, y[codes < 3], p[codes < 3], labels=list("abcd"))
    agree_on_labels(y, np.roll(y, 1), options["sample_weight"], ["c", "a"])


@pytest.mark.parametrize("labels", [(0, 1), (False, True), (-1.0, 1.0), ("no", "yes")], ids=str)
@pytest.mark.parametrize("container", [list, np.array, pd.Series, pl.Series, pa.array])
def test_every_container_is_ours(unaided, container, labels):
    codes, p = sample()
    y, predicted = (
        container([labels[code] for code in column]) for column in (codes, 1 * (p > 0.5))
    )
    agree_on_labels(y, predicted, None, None)
    agree("fbeta_score", y, predicted, beta=0.5, pos_label=labels[0])
    agree("roc_auc_score", y, container(p.tolist()))
    agree("log_loss", y, container(p.tolist()))


@pytest.mark.parametrize("last", [1, 5, 127, 128, 256, -1])
@pytest.mark.parametrize("kind", ["i2", "i8", ">i4", "f4"])
def test_long_columns_whose_last_row_holds_a_new_label(unaided, kind, last):
    y = np.random.default_rng(0).integers(2, size=600_002).astype(kind)
    y[-2:] = last
    for truth, predicted in ((y[:300_001], y[300_001:]), (y[::2], y[1::2])):
        _, rows = np.unique(1000 * truth.astype(int) + predicted, return_counts=True)
        matrix = ours.confusion_matrix(truth, predicted)
        assert matrix[matrix > 0].tolist() == rows.tolist()
        assert ours.accuracy_score(truth, predicted) == (truth == predicted).mean()


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("accuracy_score", ([0, 1], [0, 1, 1])),
        ("accuracy_score", ([0, 1], ["0", "1"])),
        ("accuracy_score", ([0, 1], [0.5, 1])),
        ("accuracy_score", ([0, np.nan], [0, 1])),
        ("accuracy_score", (np.array([0, 1], object), [0, 1])),
        ("accuracy_score", (np.eye(3), np.eye(3))),
        ("classification_report", ([0, 1], [1.0, 0.0])),
        ("classification_report", ([False, True], [1, 0])),
        ("f1_score", ([0, 1, 2], [0, 1, 2])),
        ("roc_auc_score", ([0, 1], [np.nan, 1])),
        ("roc_auc_score", ([0, 1], [0, np.inf])),
        ("roc_auc_score", ([1, 1], [0.2, 0.3])),
        ("roc_curve", (["a", "b"], [0.2, 0.3])),
        ("log_loss", ([0, 1], [0.2, 1.2])),
        ("log_loss", ([0, 1], [[0.2, 0.3], [0.5, 0.5]])),
    ],
)
def test_rare_and_invalid_input(name, args):
    agree(name, *args)


def test_they_work_as_scorers():
    y, p = sample()
    for name, options in (
        ("f1_score", {}),
        ("roc_auc_score", {"response_method": "predict_proba"}),
    ):
        found, expected = (
            cross_val_score(
                LogisticRegression(),
                p[:, None],
                y,
                scoring=theirs.make_scorer(getattr(m, name), **options),
            )
            for m in (ours, theirs)
        )
        assert found.tolist() == close(expected.tolist())


def test_scikit_learns_own_tests_pass(tmp_path):
    modules = [f"sklearn.metrics.tests.test_{name}" for name in ("classification", "ranking")]
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "swap_in",
        "-p",
        "no:cacheprovider",
        "--pyargs",
        *modules,
    ]
    folders = Path(__file__).parent, Path(ff.__file__).parents[1]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))}
    done = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout[-4000:]
    answered, handed_on = map(
        int, re.search(r"(\d+) calls answered by fourfold, (\d+)", done.stdout).groups()
    )
    assert answered > handed_on


LARGE = sample(500_000)


def large_auc(_=None):
    return ours.roc_auc_score(*LARGE), ff.evaluate(truth=LARGE[0], score=LARGE[1])["roc_auc"].value


def test_inputs_are_not_modified_and_threads_do_not_mix():
    for column in LARGE:
        column.setflags(write=False)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(large_auc, range(8))) == {large_auc()}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_call_after_a_fork():
    expected = large_auc()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(large_auc).get(timeout=60) == expected


@pytest.mark.parametrize("limit", ["OMP_NUM_THREADS", "affinity"])
def test_thread_limits_are_respected(monkeypatch, limit):
    if limit == "affinity":
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0}, raising=False)
    else:
        monkeypatch.setenv(limit, "1")
    monkeypatch.setattr(ThreadPoolExecutor, "submit", lambda *_: pytest.fail("a thread got work"))
    assert large_auc()[0] == close(theirs.roc_auc_score(*LARGE))


def test_a_thread_that_outlives_the_main_one():
    script = """
import threading, numpy, fourfold.sklearn
def late():
    threading.main_thread().join()
    print(fourfold.sklearn.accuracy_score(*[numpy.arange(10**6) % 2] * 2))
threading.Thread(target=late).start()
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1.0\n"
