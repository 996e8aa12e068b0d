"""The four models, with settings that follow the size of the table, and their pipelines."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone, is_regressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler, TargetEncoder
from sklearn.tree import DecisionTreeClassifier

from fourfold.errors import InputError
from fourfold.models.features import Feature, places
from fourfold.models.naming import names_of
from fourfold.tally.arrays import Array
from fourfold.training.columns import names_in
from fourfold.wording import listed, quoted, suggestion

#: A category with more levels becomes its classes' shares, and not a column for each level.
_MOST_ONE_HOT = 20
_MOST_ROWS_PER_TREE = 20_000


def _leaf(codes: Array, rows: float) -> int:
    """The fewest rows in a leaf: about `rows`, but few enough for a rare class to fill one."""
    sizes = np.bincount(codes)
    return max(1, int(min(rows, max(rows / 4, sizes[sizes > 0].min() / 3))))


def _tree(codes: Array, seed: int) -> Any:
    leaf = _leaf(codes, len(codes) ** 0.5 / 2)
    return DecisionTreeClassifier(
        criterion="entropy", min_samples_leaf=leaf, max_depth=14, random_state=seed
    )


def _forest(codes: Array, seed: int) -> Any:
    rows = len(codes)
    return RandomForestClassifier(
        n_estimators=150 if rows < 5000 else 100 if rows < 50_000 else 70,
        min_samples_leaf=_leaf(codes, min(5, rows**0.25 / 2)),
        max_samples=_MOST_ROWS_PER_TREE if rows > _MOST_ROWS_PER_TREE else None,
        random_state=seed,
    )


def _logistic(codes: Array, seed: int) -> Any:
    return LogisticRegression(max_iter=1000)


def _boosted(codes: Array, seed: int) -> Any:
    rows = len(codes)
    # Early stopping would draw its own split, blind to copies, groups and time.
    return HistGradientBoostingClassifier(
        learning_rate=0.05 if rows < 3000 else 0.1,
        max_leaf_nodes=int(np.clip(rows / 300, 6, 31)),
        min_samples_leaf=_leaf(codes, min(20, rows / 15)),
        l2_regularization=1.0,
        early_stopping=False,
        random_state=seed,
    )


BUILT_IN = {"tree": _tree, "forest": _forest, "logistic": _logistic, "boosted": _boosted}


@dataclass(frozen=True)
class Recipe:
    #: Takes the classes of the rows to fit on, and a seed.
    estimator: Callable[[Array, int], Any]
    #: One of `BUILT_IN`, or None for the user's own estimator.
    kind: str | None

    def pipeline(self, features: Sequence[Feature], matrix: Array, codes: Array, seed: int) -> Any:
        is_of_trees = self.kind in ("tree", "forest", "boosted")
        prepare = _preparation(features, matrix, seed, is_of_trees=is_of_trees)
        return Pipeline([("prepare", prepare), ("model", self.estimator(codes, seed))])


def recipes_of(models: Any) -> dict[str, Recipe]:
    """From names and estimators: one, a list, or a dictionary that names them."""
    if isinstance(models, Mapping):
        pairs = [(str(name), model) for name, model in models.items()]
    else:
        given = list(BUILT_IN) if models is None else models
        given = given if isinstance(given, list | tuple) else [given]
        every = [m for g in given for m in (names_in(g, ()) if isinstance(g, str) else [g])]
        pairs = [(m if isinstance(m, str) else names_of([m])[0], m) for m in every]
    recipes = {name: _recipe(model) for name, model in pairs}
    names = [name.casefold() for name, _ in pairs]
    if not names:
        raise InputError(f"--models is empty. Choose among {listed(list(BUILT_IN))}.")
    for name, _ in pairs:
        is_taken = names.count(name.casefold()) > 1 or name.casefold() == "best"
        if is_taken or not re.fullmatch(r"\w[\w .+-]{0,99}", name):
            raise InputError(
                f"A model cannot be named {quoted(name)}: each needs a name of its own that will "
                "do for a file, other than 'best'. In Python, name them in a dictionary."
            )
    return recipes


def _recipe(model: Any) -> Recipe:
    if isinstance(model, str):
        if model not in BUILT_IN:
            raise InputError(
                f"There is no model {quoted(model)}.{suggestion(model, BUILT_IN)} "
                f"Choose among {listed(list(BUILT_IN))}."
            )
        return Recipe(BUILT_IN[model], model)
    is_estimator = hasattr(model, "fit") and not isinstance(model, type)
    if not is_estimator or (hasattr(model, "__sklearn_tags__") and is_regressor(model)):
        raise InputError(
            f"A {type(model).__name__} is no classifier to train. Pass one of "
            f"{listed(list(BUILT_IN), joiner='or')}, or an estimator such as SVC()."
        )
    if _names_columns(model):
        raise InputError(
            f"The {type(model).__name__} picks columns by name or type, but train prepares the "
            "columns itself and hands each estimator a matrix of numbers. Pass just its "
            "classifier; or fit it yourself, and judge it with compare(test_rows, model=...)."
        )

    def fresh(codes: Array, seed: int) -> Any:
        own = clone(model, safe=False)
        settings = own.get_params() if hasattr(own, "get_params") else {}
        for name, value in settings.items():
            if name.split("__")[-1] == "random_state" and value is None:
                own.set_params(**{name: seed})
        if hasattr(own, "decision_function") and not hasattr(own, "predict_proba"):
            return CalibratedClassifierCV(own, cv=3, ensemble=False)
        return own

    return Recipe(fresh, None)


def _names_columns(model: Any) -> bool:
    inner = model.get_params().values() if hasattr(model, "get_params") else ()
    return any(
        isinstance(columns, make_column_selector)
        or (isinstance(columns, Iterable) and any(isinstance(name, str) for name in columns))
        for part in inner
        if isinstance(part, ColumnTransformer)
        for _, _, columns in part.transformers
    )


def _preparation(
    features: Sequence[Feature], matrix: Array, seed: int, *, is_of_trees: bool
) -> Any:
    """Trees take numbers as they are, gaps included. Others get them filled and scaled."""
    numbers, few, many = list[int](), list[int](), list[int]()
    for feature, place in zip(features, places(features), strict=True):
        side = few if len(feature.levels) <= _MOST_ONE_HOT else many
        (side if feature.kind == "category" else numbers).extend(range(place.start, place.stop))
    # A sparse column may have no value at all in a fold, and boosting cannot bin that.
    numbers = [place for place in numbers if not np.isnan(matrix[:, place]).all()]
    filled = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    shares = TargetEncoder(cv=KFold(5, shuffle=True, random_state=seed))
    steps = [
        ("numbers", "passthrough" if is_of_trees else filled, numbers),
        ("few_levels", OneHotEncoder(handle_unknown="ignore", sparse_output=False), few),
        ("many_levels", shares if is_of_trees else make_pipeline(shares, StandardScaler()), many),
    ]
    return ColumnTransformer([step for step in steps if step[2]])
