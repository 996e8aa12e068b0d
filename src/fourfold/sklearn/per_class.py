"""Precision, recall and F-score, with scikit-learn's ways of averaging and of dividing by 0."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

from fourfold.sklearn.handing_on import need, or_theirs, theirs
from fourfold.sklearn.inputs import is_flag, is_label, listed_labels
from fourfold.sklearn.pairs import Pairs
from fourfold.stats.metrics.per_class import fbeta, precision, recall
from fourfold.stats.metrics.registry import ratio
from fourfold.tally.arrays import Array
from fourfold.tally.confusion import Counts

_NAMES = ("precision", "recall", "f-score")


class _Scores:
    """The counts of the chosen labels, and their three scores under any average."""

    def __init__(self, pairs: Pairs, labels: Any, zero_division: Any, beta: Any = 1) -> None:
        self._warns = isinstance(zero_division, str) and zero_division == "warn"
        is_number = isinstance(zero_division, Real)
        need(self._warns or (is_number and (zero_division in (0, 1) or math.isnan(zero_division))))
        need(isinstance(beta, Real) and float(beta) >= 0)
        self._pairs, self._beta = pairs, float(beta)
        self._undefined = 0.0 if self._warns else float(zero_division)
        self.labels = pairs.classes if labels is None else listed_labels(labels, pairs.classes)
        self.counts = pairs.among(self.labels, keep_others=True).counts[:-1]

    def under(self, average: str | None, warn_for: Collection[str]) -> list[Any]:
        c, beta = self.counts, self._beta
        if average == "micro":
            c = Counts(*(cell.sum(keepdims=True) for cell in c.cells))
        scores = [ratio(*precision(c)), ratio(*recall(c))]
        scores.append(fbeta(c, beta=beta) if beta < math.inf else scores[1].copy())
        gaps = [np.isnan(values) for values in scores]
        if self._warns and any(
            n in warn_for and g.any() for n, g in zip(_NAMES, gaps, strict=True)
        ):
            self._warn(average, warn_for)
        for values, gap in zip(scores, gaps, strict=True):
            values[gap] = self._undefined
        if average is None:
            return scores
        return [_mean(values, c.positives if average == "weighted" else None) for values in scores]

    def _warn(self, average: str | None, warn_for: Collection[str]) -> None:
        chosen = {"pos_label": self.labels[0]} if average == "binary" else {"labels": self.labels}
        rows, options = self._pairs.as_rows(), {"beta": self._beta, "warn_for": warn_for}
        theirs("precision_recall_fscore_support")(**rows, **chosen, **options, average=average)


def _mean(values: Array, weights: Array | None) -> float:
    """Without NaN; and unweighted, where the weights that are left are all 0."""
    kept = ~np.isnan(values)
    if weights is not None and weights[kept].any():
        return float(values[kept] @ weights[kept] / weights[kept].sum())
    return float(values[kept].mean()) if kept.any() else math.nan


def _scores(
    pairs: Pairs, labels: Any, pos_label: Any, average: Any, zero_division: Any, beta: Any = 1
) -> _Scores:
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
    return _Scores(pairs, labels, zero_division, beta)


def _support(scores: _Scores, pairs: Pairs, is_weighted: bool) -> Array:
    # scikit-learn's is whole unless there are weights, or no prediction at all is right.
    is_whole = not is_weighted and (pairs.actual == pairs.predicted).any()
    return scores.counts.positives.astype(np.int64 if is_whole else np.float64)


@or_theirs
def precision_recall_fscore_support(
    y_true: Any,
    y_pred: Any,
    *,
    beta: float = 1.0,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = None,
    warn_for: Collection[str] = _NAMES,
    sample_weight: Any = None,
    zero_division: Any = "warn",
) -> tuple[Any, ...]:
    """As `sklearn.metrics.precision_recall_fscore_support`."""
    need(isinstance(warn_for, list | tuple | set))
    pairs = Pairs.of(y_true, y_pred, sample_weight)
    scores = _scores(pairs, labels, pos_label, average, zero_division, beta)
    support = None if average else _support(scores, pairs, sample_weight is not None)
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
    scores = _scores(
        Pairs.of(y_true, y_pred, sample_weight), labels, pos_label, average, zero_division
    )
    return scores.under(average, ("precision",))[0]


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
    scores = _scores(
        Pairs.of(y_true, y_pred, sample_weight), labels, pos_label, average, zero_division
    )
    return scores.under(average, ("recall",))[1]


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
    scores = _scores(
        Pairs.of(y_true, y_pred, sample_weight), labels, pos_label, average, zero_division
    )
    return scores.under(average, ("f-score",))[2]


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
    return _scores(pairs, labels, pos_label, average, zero_division, beta).under(
        average, ("f-score",)
    )[2]


@or_theirs
def classification_report(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    target_names: Any = None,
    sample_weight: Any = None,
    digits: int = 2,
    output_dict: bool = False,
    zero_division: Any = "warn",
) -> Any:
    """As `sklearn.metrics.classification_report`."""
    need(isinstance(digits, Integral) and int(digits) >= 0 and is_flag(output_dict))
    pairs = Pairs.of(y_true, y_pred, sample_weight)
    scores = _Scores(pairs, labels, zero_division)
    if target_names is None:
        spelt = np.asarray(labels) if labels is not None else _in_common_type(pairs, y_true, y_pred)
        target_names = list(map(str, spelt))
    need(
        isinstance(target_names, list | tuple | np.ndarray)
        and len(target_names) == len(scores.labels)
    )
    need(all(isinstance(name, str) for name in target_names))

    support = _support(scores, pairs, sample_weight is not None)
    lines = list(zip(target_names, *scores.under(None, _NAMES), support, strict=True))
    averages = [
        (f"{a} avg", *scores.under(a, _NAMES), support.sum())
        for a in ("micro", "macro", "weighted")
    ]
    if set(scores.labels) >= set(pairs.classes):
        averages[0] = ("accuracy", None, None, *averages[0][3:])
    return _as_dict([*lines, *averages]) if output_dict else _as_text(lines, averages, digits)


def _in_common_type(pairs: Pairs, *columns: Any) -> Array:
    """The labels as NumPy would hold both columns together, which decides between 1 and 1.0."""
    if isinstance(pairs.classes[0], str):
        return np.array(pairs.classes, object)
    need(not any(hasattr(getattr(column, "dtype", None), "numpy_dtype") for column in columns))
    samples = [np.asarray(c if isinstance(c, list | tuple) else c[:1]) for c in columns]
    return np.array(pairs.classes, np.result_type(*samples))


_HEADINGS = ("precision", "recall", "f1-score", "support")


def _as_dict(lines: list[tuple[Any, ...]]) -> dict[str, Any]:
    return {
        name: values[2]
        if values[0] is None
        else dict(zip(_HEADINGS, map(float, values), strict=True))
        for name, *values in lines
    }


def _as_text(lines: list[tuple[Any, ...]], averages: list[tuple[Any, ...]], digits: int) -> str:
    width = max(digits, *(len(line[0]) for line in (*lines, *averages)))

    def written(name: str, *cells: Any) -> str:
        return f"{name:>{width}} " + "".join(f" {cell:>9}" for cell in cells) + "\n"

    def block(rows: list[tuple[Any, ...]]) -> str:
        return "".join(
            written(name, *("" if v is None else f"{v:.{digits}f}" for v in values), support)
            for name, *values, support in rows
        )

    return "\n".join([written("", *_HEADINGS), block(lines), block(averages)])
