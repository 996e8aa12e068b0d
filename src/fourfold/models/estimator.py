"""An object with predict_proba, decision_function or predict, as scikit-learn and its like make."""

import re
import warnings
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np
import polars as pl

from fourfold.errors import InputError
from fourfold.models.foreign import Foreign, predicting
from fourfold.models.known_values import categories_of
from fourfold.models.predictor import Output, likeliest
from fourfold.wording import listed, quoted

_METHODS = ("predict_proba", "decision_function", "predict")
_TEXT = pl.selectors.string(include_categorical=True)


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

    def _categories(self, names: Sequence[str]) -> Mapping[str, list[Any]]:
        return categories_of(self.estimator, names)

    def _output(self, frame: pl.DataFrame) -> Output:
        has_pandas = find_spec("pandas") is not None
        if not has_pandas:
            _refuse_gaps(frame, self._categories(frame.columns))
        if self.names is None and self.width is not None:
            return self.on(frame.to_numpy())
        has_categories = type(self.estimator).__module__.split(".")[0] in ("xgboost", "lightgbm")
        return self.on(_as_pandas(frame, has_categories=has_categories) if has_pandas else frame)

    def on(self, rows: Any) -> Output:
        """On rows in the very form that the estimator takes."""
        with predicting(rows), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "X (does not have valid|has) feature names")
            return _answers(self.estimator, rows)


def _answers(estimator: Any, rows: Any) -> Output:
    known = getattr(estimator, "classes_", None)
    labels = np.asarray(estimator.predict(rows)) if hasattr(estimator, "predict") else None
    is_margin = hasattr(estimator, "decision_function") and not hasattr(estimator, "predict_proba")
    if is_margin or hasattr(estimator, "predict_proba"):
        method = estimator.decision_function if is_margin else estimator.predict_proba
        scores = np.asarray(method(rows))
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
    labels = likeliest(scores, classes) if labels is None else labels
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


def _as_pandas(frame: pl.DataFrame, *, has_categories: bool) -> Any:
    """Most pipelines were fitted on pandas, and know a missing text only as its NaN."""
    import pandas as pd

    rows = pd.DataFrame({column.name: column.to_numpy() for column in frame})
    for name in frame.select(_TEXT).columns:
        cells = rows[name].where(rows[name].notna(), np.nan)
        rows[name] = cells.astype("category") if has_categories else cells
    return rows


def _refuse_gaps(frame: pl.DataFrame, categories: Mapping[str, list[Any]]) -> None:
    """Without pandas a missing text reaches a pipeline as None, which is not its NaN."""
    for column in frame.select(_TEXT):
        if column.has_nulls() and None not in categories.get(column.name, ()):
            raise InputError(
                f"{quoted(column.name)} has empty cells, and a model that was fitted on pandas "
                "knows those only as pandas writes them. Run: pip install pandas"
            )
