"""Fit every model, let cross-validation choose, and only then look at the test rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from fourfold.models.features import Feature
from fourfold.models.model import Model
from fourfold.results.comparison import Comparison
from fourfold.tally.rows import NATURAL_CUTOFF
from fourfold.training.columns import Selection
from fourfold.training.comparison import Setup, TrainedComparison
from fourfold.training.examples import Examples
from fourfold.training.fitting import Fitted, Fitter
from fourfold.training.giveaways import giveaways
from fourfold.training.holdout import Holdout
from fourfold.training.importance import importance_of
from fourfold.training.judging import Judge, allowing_for_copies, cutoffs_of
from fourfold.training.progress import Tell
from fourfold.training.recipes import Recipe
from fourfold.training.run import Run, with_answers


def contest(
    recipes: Mapping[str, Recipe],
    fitter: Fitter,
    judge: Judge,
    holdout: Holdout,
    selection: Selection,
    command: Mapping[str, Any],
    tell: Tell,
) -> Run:
    examples, split = judge.examples, holdout.split
    tell("Looking for leaks", 0)
    leaks, fitted = giveaways(fitter), dict[str, Fitted]()
    for name, recipe in recipes.items():
        tell(f"Training {name}", not fitted)
        fitted[name] = fitter.fit(name, recipe, partial(tell, f"Training {name}", 1))

    held_out = {name: each.out_of_fold for name, each in fitted.items()}
    chosen = judge.choose(fitter.held_out, held_out, holdout)
    cutoffs = cutoffs_of(chosen)
    models = {n: _model(n, each, fitter.features, examples, chosen) for n, each in fitted.items()}

    tell("Testing", 0)
    table, matrix = examples.table(split.test), fitter.matrix[split.test]
    chances = {name: model.probabilities(matrix) for name, model in models.items()}
    tested, plan = judge.report(table, chances, cutoffs)
    own = [*leaks.values(), *examples.findings, *holdout.findings, *selection.findings]
    tested = replace(
        allowing_for_copies(tested, holdout.copies_among(split.test)),
        rows_left_out=examples.labelled.rows_left_out,
        findings=(*own, *tested.findings),
        recipe=command,
    )
    setup = Setup(
        training_rows=len(split.train),
        folds=len(split.folds),
        seed=fitter.seed,
        split=holdout.how,
        features=[feature.name for feature in fitter.features],
        left_out=selection.left_out,
        giveaways=list(leaks),
    )
    comparison = TrainedComparison(tested, plan, chosen, setup)
    comparison.importance = importance_of(
        models[comparison.best], judge, fitter.matrix, split.test, cutoffs, fitter.seed
    )
    outputs = {name: model.decide(chances[name]) for name, model in models.items()}
    return Run(comparison, models, with_answers(table.verbatim(), outputs), table.paths)


def _model(
    name: str, fitted: Fitted, features: Sequence[Feature], examples: Examples, chosen: Comparison
) -> Model:
    classes, positive, prices = examples.classes, chosen.positive, chosen.data.truth.prices
    cutoffs = cutoffs_of(chosen)
    natural = NATURAL_CUTOFF["probability"] if positive and len(classes) == 2 else None
    costs = prices.matrix.tolist() if prices and not cutoffs else None
    cutoff = cutoffs.get(name, natural)
    return Model(name, features, classes, fitted.pipeline, positive, cutoff, fitted.factors, costs)
