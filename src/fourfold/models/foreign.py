"""Models that were fitted elsewhere: anything with predict_proba, decision_function or predict."""

import re
import warnings
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np
import polars as pl

from fourfold.errors import InputError, listed, quoted
from fourfold.finding import Finding
from fourfold.models.known_values import KnownValues, categories_of
from fourfold.models.predictor import Output, Predictor, by_name, by_position
from fourfold.tables import Table
from fourfold.tables.failures import reason

_METHODS = ("predict_proba", "decision_function", "predict")


class Foreign(Predictor):
    #: Its features' names, or else their number, as far as it knows them.
    names: Sequence[str] | None = None
    width: int | None = None

    @abstractmethod
    def _output(self, frame: pl.DataFrame) -> Output:
        """On typed features in the model's order, under the model's names."""

    def columns(self, table: Table, notes: list[Finding], truth: str | None) -> list[str]:
        if self.names is None:
            return by_position(self.width, table, truth, notes)
        columns = by_name(self.names, table)
        if truth in columns:
            message = f"It reads the truth, {quoted(truth)}, as a feature. Fit it without that."
            notes.append(Finding("gives-answer-away", "warning", message))
        return columns

    def outputs(
        self, table: Table, batches: Iterable[pl.DataFrame], notes: list[Finding], truth: str | None
    ) -> Iterator[Output]:
        columns = self.columns(table, notes, truth)
        names = self.names or columns
        as_text = _text_columns(table, columns)
        known = KnownValues(categories_of(getattr(self, "estimator", None), names), table.reader)

        def prepared(name: str, column: pl.Series) -> pl.Series:
            if column.dtype == pl.String and name in known:
                return known.as_fitted(name, column)
            return _typed(table, column, column.name in as_text)

        for batch in batches:
            pairs = zip(names, columns, strict=True)
            frame = pl.DataFrame({n: prepared(n, batch.get_column(c)) for n, c in pairs})
            if isinstance(self, Estimator):
                known.check_gaps(frame)
            try:
                yield self._output(frame) if frame.height else Output(np.empty(0, object))
            except (InputError, MemoryError):
                raise
            except Exception as error:
                raise _cannot_predict(error, frame) from error
        notes += known.findings


class Estimator(Foreign):
    def __init__(self, estimator: Any) -> None:
        kind = type(estimator).__name__
        if isinstance(estimator, type) or not any(hasattr(estimator, m) for m in _METHODS):
            raise InputError(
                f"The model is of type {kind}, which cannot predict. Pass a fitted classifier, "
                f"with {listed(_METHODS, joiner='or')}, or the path of a model file."
            )
        if hasattr(estimator, "__sklearn_tags__"):
            _refuse_unfit(estimator)
        self.estimator = estimator
        self.width = getattr(estimator, "n_features_in_", None)
        names = [str(name) for name in getattr(estimator, "feature_names_in_", ())]
        # LightGBM makes these names up for a bare matrix.
        if not all(re.fullmatch(r"Column_\d+", name) for name in names):
            self.names = names

    def _output(self, frame: pl.DataFrame) -> Output:
        if self.names is None and self.width is not None:
            return self.on(frame.to_numpy())
        library = type(self.estimator).__module__.partition(".")[0]
        return self.on(_as_fitted(frame, has_categories=library in ("xgboost", "lightgbm")))

    def on(self, rows: Any) -> Output:
        """On rows in the very form that the estimator takes."""
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "X (does not have valid|has) feature names")
                return _answers(self.estimator, rows)
        except (InputError, MemoryError):
            raise
        except Exception as error:
            raise _cannot_predict(error, rows) from error


def _answers(estimator: Any, rows: Any) -> Output:
    known = getattr(estimator, "classes_", None)
    labels = np.asarray(estimator.predict(rows)) if hasattr(estimator, "predict") else None
    is_margin = hasattr(estimator, "decision_function") and not hasattr(estimator, "predict_proba")
    if is_margin or hasattr(estimator, "predict_proba"):
        scores = np.asarray(getattr(estimator, _METHODS[is_margin])(rows))
    elif labels is not None and known is None and labels.dtype.kind == "f" and (labels % 1).any():
        scores, labels = labels, None  # a bare booster or network, whose predict gives scores
    else:
        return Output(_one_per_row(labels))

    if scores.size == len(scores):
        own = scores.reshape(-1)
        scores = np.column_stack([-own if is_margin else 1 - own, own])
    classes = list(range(scores.shape[-1])) if known is None else np.asarray(known).tolist()
    is_by_pairs = is_margin and getattr(estimator, "decision_function_shape", "") == "ovo"
    if scores.shape[1:] != (len(classes),) or (is_by_pairs and len(classes) > 2):
        return Output(_one_per_row(labels))
    labels = np.asarray(classes)[scores.argmax(axis=1)] if labels is None else labels
    return Output(_one_per_row(labels), scores, classes, is_margin)


def _one_per_row(labels: Any) -> Any:
    if labels is None or labels.size != len(labels):
        raise InputError("The model gives several answers per row. Pass one with a single target.")
    return labels.reshape(-1)


def _refuse_unfit(estimator: Any) -> None:
    from sklearn.base import is_regressor
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    kind = type(estimator).__name__
    if is_regressor(estimator):
        raise InputError(f"The {kind} is a regressor. Pass a classifier.")
    try:
        if hasattr(estimator, "fit") and type(estimator).__module__.startswith("sklearn."):
            check_is_fitted(estimator)
    except NotFittedError:
        raise InputError(f"The {kind} is not fitted. Fit it first, or pass it to train.") from None


def _text_columns(table: Table, columns: Sequence[str]) -> set[str]:
    """Settled over the whole table, so that a column has one type in every batch."""
    found = set[str]()
    for batch in table.verbatim_batches():
        texts = [batch.get_column(c) for c in columns if batch.schema[c] == pl.String]
        if not texts:
            break
        for column in table.typed(pl.DataFrame([c for c in texts if c.name not in found])):
            is_text = column.dtype == pl.String or column.dtype.is_temporal()
            if is_text and not table.reader.is_missing(column.cast(pl.String)).all():
                found.add(column.name)
    return found


def _typed(table: Table, column: pl.Series, is_text: bool) -> pl.Series:
    if column.dtype != pl.String:
        return table.typed(column.to_frame()).to_series()
    if is_text:
        return table.reader.without_declared(column)
    typed = table.typed(column.to_frame()).to_series()
    return typed.cast(pl.Float64, strict=False) if typed.dtype == pl.String else typed


def _as_fitted(frame: pl.DataFrame, *, has_categories: bool) -> Any:
    """Most pipelines were fitted on pandas, and know a missing text only as its NaN."""
    if find_spec("pandas") is None:
        return frame
    import pandas as pd

    rows = pd.DataFrame({column.name: column.to_numpy() for column in frame})
    for name in frame.select(pl.selectors.string(include_categorical=True)).columns:
        cells = rows[name].where(rows[name].notna(), np.nan)
        rows[name] = cells.astype("category") if has_categories else cells
    return rows


def _cannot_predict(error: Exception, rows: Any) -> InputError:
    kinds = getattr(rows, "schema", None)
    texts = [quoted(name) for name, kind in dict(kinds or {}).items() if kind == pl.String]
    hint = f" ({listed(texts, 4)} hold{'s' * (len(texts) == 1)} text)" if texts else ""
    return InputError(
        f"The model cannot predict these rows: {reason(error)}. "
        f"Prepare the columns as they were when it was fitted{hint}."
    )
