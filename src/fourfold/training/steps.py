"""`train`, step by step."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import polars as pl

from fourfold.errors import InputError
from fourfold.models.features import Encoder, Feature
from fourfold.models.keywords import given_to
from fourfold.models.matching import as_table, by_name
from fourfold.options import Options, is_typable
from fourfold.tally.arrays import Array
from fourfold.training.columns import Selection, names_in, select, with_levels
from fourfold.training.contest import contest
from fourfold.training.copies import repeats_in
from fourfold.training.examples import Examples, examples_of
from fourfold.training.fitting import Fitter
from fourfold.training.holdout import hold_out
from fourfold.training.judging import Judge, refuse_loose_columns
from fourfold.training.progress import progress_bar
from fourfold.training.recipes import recipes_of
from fourfold.training.run import Run, checked_targets
from fourfold.training.splitting import Splitter
from fourfold.wording import quoted

Names = str | Sequence[str] | None
_ONLY_FOR_JUDGING = {"count", "score_type", "truth_file", "on", "trust_pickle"}
_FOLDS, _TEST_SIZE = 5, 0.3


def train(
    data: Any,
    *,
    truth: Any = None,
    models: Any = None,
    features: Names = None,
    drop: Names = None,
    balance: bool = False,
    test: Any = None,
    test_size: float | None = None,
    group: str | None = None,
    time: str | None = None,
    folds: int = _FOLDS,
    seed: int = 0,
    out: str | Path | None = None,
    progress: bool = True,
    **options: Unpack[Options],
) -> Run:
    """Train classifiers on a raw table, choose one by cross-validation, and test them all.

    `models` picks among tree, forest, logistic and boosted, and takes estimators beside them. The
    other options are those of `compare`. Nothing is written unless `out` names a folder.
    """
    given = given_to(train, options, Options.__annotations__.keys() - _ONLY_FOR_JUDGING)
    refuse_loose_columns(given.values)
    recipes = recipes_of(models)
    if test is not None and test_size is not None:
        raise InputError("--test gives the test rows, and --test-size draws them. Give only one.")
    splitter = Splitter(_TEST_SIZE if test_size is None else test_size, folds, seed)
    source = as_table(data, given.reading)
    if truth is None:
        raise InputError(f"Give --truth, the column of {source.name} with the class to predict.")
    test_source = None if test is None else as_table(test, replace(given.reading, sheet=None))
    if out is not None:
        checked_targets(out, recipes, [*source.paths, *(test_source.paths if test_source else ())])

    examples = examples_of(source, truth, test_source, given.values)
    group, time, weight = (
        None if name is None else source.find(name)
        for name in (group, time, given.values.get("weight"))
    )
    selection = _select(examples, features, drop, [group, time, weight])
    names = [feature.name for feature in selection.features]
    if test_source:
        by_name([*names, *(name for name in (group, time) if name)], test_source)
    is_searched = given.values.get("segments", True) is True
    judge = Judge(examples, given.values | ({"segments": names} if is_searched else {}))
    judge.rehearse(list(recipes))

    every, matrix = _encoded(examples, selection.features, np.arange(len(examples)))
    identities = pl.DataFrame([examples.frame.get_column(name) for name in selection.identities])
    repeats = repeats_in(matrix, every, examples.codes, identities)
    # Otherwise a model is tested on customers whom it has learned by heart.
    own_group = selection.repeated_id if time is None and test is None else None
    holdout = hold_out(examples, repeats, splitter, group or own_group, time)
    known, matrix = _encoded(examples, selection.features, holdout.split.train)
    classes = len(examples.classes)
    fitter = Fitter(
        known, matrix, examples.codes, classes, examples.weights, holdout.split, seed, balance
    )

    asked = {"models": models, "features": features, "drop": drop, "balance": balance}
    asked |= {"test": test_source and test_source.name, "test_size": test_size, "group": group}
    asked |= {"time": time, "folds": None if folds == _FOLDS else folds, "seed": seed or None}
    command = _command(examples, recipes, asked | given.as_typed | {"out": out or "run"})
    steps = len(recipes) * (len(holdout.split.folds) + 1) + 2
    with progress_bar(steps, is_wanted=progress) as tell:
        run = contest(recipes, fitter, judge, holdout, selection, command, tell)
    if out is not None:
        run.save(out)
    return run


def _command(
    examples: Examples, models: Iterable[str], keywords: Mapping[str, Any]
) -> dict[str, Any]:
    """What the report needs to show the command again, and those that use its models."""
    typable = {name: value for name, value in keywords.items() if is_typable(value)}
    if typable.get("segments") is not True:
        typable.pop("segments", None)
    files = {name: f"{name}.skops" for name in models}
    # The weights that stand for copies are no option of the user's.
    return {"command": "train", "truth": examples.truth, "model": files, "weight": False, **typable}


def _select(
    examples: Examples, features: Names, drop: Names, roles: Sequence[str | None]
) -> Selection:
    """Columns that the user names are taken as they are; others have to pass the guards."""
    source = examples.source
    wanted, dropped = (
        [source.find(name) for name in names_in(names, source.columns)]
        for names in (features, drop)
    )
    if examples.truth in wanted:
        raise InputError(f"{quoted(examples.truth)} is the truth, so it cannot be a feature.")
    others = [name for name in source.columns if name not in (examples.truth, *roles)]
    candidates = [name for name in dict.fromkeys(wanted or others) if name not in dropped]
    is_test = examples.is_given_test
    table = examples.table(None if is_test is None else np.flatnonzero(~is_test))
    return select(table, candidates, is_guarded=not wanted)


def _encoded(
    examples: Examples, features: Sequence[Feature], rows: Array
) -> tuple[list[Feature], Array]:
    """The features with the levels that `rows` hold, and the matrix of all rows."""
    known = with_levels(features, examples.frame[rows])
    return known, Encoder(known, examples.source.reader).matrix(examples.frame)
