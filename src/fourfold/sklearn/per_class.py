"""The functions for precision, recall and F-score."""

from collections.abc import Collection
from typing import Any

import numpy as np

from fourfold.sklearn.class_scores import NAMES, ClassScores
from fourfold.sklearn.handing_on import need, or_theirs
from fourfold.sklearn.inputs import is_label
from fourfold.sklearn.pairs import Pairs


def _scores(
    pairs: Pairs, labels: Any, pos_label: Any, average: Any, zero_division: Any, beta: Any = 1
) -> ClassScores:
    need(pos_label is None or is_label(pos_label))
    need(labels is None or isinstance(labels, list | tuple | range | np.ndarray))
    if isinstance(average, str) and average == "binary":
        need(len(pairs.classes) == 1 or (len(pairs.classes) == 2 and pos_label in pairs.classes))
        labels = [pos_label]
    else:
        need(
            average is None
            or (isinstance(average, str) and average in ("micro", "macro", "weighted"))
        )
        need(pos_label in (None, 1))
    return ClassScores(pairs, labels, zero_division, beta)


@or_theirs
def precision_recall_fscore_support(
    y_true: Any,
    y_pred: Any,
    *,
    beta: float = 1.0,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = None,
    warn_for: Collection[str] = NAMES,
    sample_weight: Any = None,
    zero_division: Any = "warn",
) -> tuple[Any, ...]:
    """As `sklearn.metrics.precision_recall_fscore_support`."""
    need(isinstance(warn_for, list | tuple | set))
    pairs = Pairs.of(y_true, y_pred, sample_weight)
    scores = _scores(pairs, labels, pos_label, average, zero_division, beta)
    support = None if average else scores.support(sample_weight is not None)
    return *scores.under(average, warn_for), support


@or_theirs
def precision_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: Any = "warn",
) -> Any:
    """As `sklearn.metrics.precision_score`."""
    pairs = Pairs.of(y_true, y_pred, sample_weight)
    return _scores(pairs, labels, pos_label, average, zero_division).one("precision", average)


@or_theirs
def recall_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: Any = "warn",
) -> Any:
    """As `sklearn.metrics.recall_score`."""
    pairs = Pairs.of(y_true, y_pred, sample_weight)
    return _scores(pairs, labels, pos_label, average, zero_division).one("recall", average)


@or_theirs
def f1_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: Any = "warn",
) -> Any:
    """As `sklearn.metrics.f1_score`."""
    pairs = Pairs.of(y_true, y_pred, sample_weight)
    return _scores(pairs, labels, pos_label, average, zero_division).one("f-score", average)


@or_theirs
def fbeta_score(
    y_true: Any,
    y_pred: Any,
    *,
    beta: float,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: Any = "warn",
) -> Any:
    """As `sklearn.metrics.fbeta_score`."""
    pairs = Pairs.of(y_true, y_pred, sample_weight)
    return _scores(pairs, labels, pos_label, average, zero_division, beta).one("f-score", average)
