"""From a request to the tallies of each model, with all that has to be said about the rows."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fourfold.errors import InputError
from fourfold.finding import Finding
from fourfold.scan.classes import Classes, classes_of
from fourfold.scan.costs import Costs
from fourfold.scan.dataset import Dataset
from fourfold.scan.gathering import gather
from fourfold.scan.groups import Grouping
from fourfold.scan.labels import Labels, check_labels, label_findings
from fourfold.scan.levels import Kept
from fourfold.scan.positive import find_positive, named_class, which_is_positive
from fourfold.scan.predictions import prediction_of
from fourfold.scan.request import Answers, Request
from fourfold.scan.scores import RawScores
from fourfold.scan.sifting import Sieve
from fourfold.scan.spelling import spelling_of, text_of
from fourfold.scan.weighting import at_prevalence, check_class_weights, parse_prevalence, weights_of
from fourfold.tally.arrays import Array
from fourfold.tally.rows import Truth
from fourfold.tally.tallies import Tallies
from fourfold.wording import listed, quoted


def scan(request: Request) -> Dataset:
    costs = Costs.of(request)
    numbers = {"weight": request.weight, "count": request.count, **(costs.by_row if costs else {})}
    columns = gather(request, {role: c for role, c in numbers.items() if c is not None})
    sieve = Sieve(
        columns, weights_of(columns.numbers.pop("weight", None), columns.numbers.pop("count", None))
    )
    del columns  # frees the full columns as soon as rows are left out
    return dataset_of(request, sieve, costs)


def dataset_of(request: Request, sieve: Sieve, costs: Costs | None) -> Dataset:
    """From columns that are already gathered, whose entries may each stand for many rows."""
    by_columns, used_columns = sieve.columns.by, tuple(sieve.columns.used)
    sieve.drop_weightless()
    sieve.drop_missing([(each.name, each.missing()) for each in sieve.columns.scores.values()])
    classes, codes, labels = _typed(request, sieve)
    findings = [*sieve.findings(len(request.models)), *label_findings(classes, sieve.rows)]

    truth = Truth(codes, len(classes), weights=sieve.weights)
    check_class_weights(truth, classes.names)
    classes = replace(classes, truth=truth)
    scores = sieve.columns.scores
    single = _single_scores(request, classes, scores)
    positive = find_positive(request, classes, single)
    needs_two = request.needs_cutoff or request.prevalence is not None
    needs_two = needs_two or bool(single) or (costs is not None and costs.matrix is None)
    if needs_two and positive is None:
        raise which_is_positive(classes, "are you looking for")
    if costs:
        costs.check_against(classes, order_was_given=request.classes is not None)

    is_reduced = needs_two and len(classes) != 2
    predictions = {}
    for model in request.models:
        predictions[model.name], notes = prediction_of(
            model, labels.get(model.name), scores.get(model.name), classes, positive, is_reduced
        )
        findings += [replace(note, model=model.name) for note in notes]
    if is_reduced:
        assert positive is not None
        if costs and costs.matrix is not None:
            raise InputError(
                "A cutoff, a lone score or --prevalence sets one class against the rest. Give "
                "--cost as fn=…,fp=… and not as a matrix."
            )
        findings += _reduction_note(classes, positive)
        truth = Truth((codes == positive).view(np.uint8), 2, 1, sieve.weights)
        classes = classes.against_rest(positive, truth)
    else:
        truth = replace(truth, positive=positive)

    if costs:
        truth = replace(truth, prices=costs.prices(truth, sieve.columns.numbers, sieve.kept))
    odds_factor = 1.0
    if request.prevalence is not None:
        sampled = truth.support[truth.positive] / truth.support.sum()
        prevalence = parse_prevalence(request.prevalence)
        truth, odds_factor = at_prevalence(truth, prevalence)
        findings.append(_prevalence_note(sampled, prevalence))

    models = {
        name: Tallies(truth, replace(prediction, odds_factor=odds_factor))
        for name, prediction in predictions.items()
    }
    if request.table is not None:
        findings += [Finding("lines-set-aside", "note", note) for note in request.table.notes]
    saved_cutoffs = {
        model.name: cutoff
        for model in request.models
        if (cutoff := _saved_cutoff(model, classes, models[model.name])) is not None
    }
    return Dataset(
        classes,
        truth,
        models,
        sieve.rows,
        sieve.left_out,
        tuple(findings),
        request.table,
        sieve.kept,
        {model: column.name for model, column in sieve.columns.predicted.items()},
        saved_cutoffs,
        groupings=tuple(
            Grouping.of(n, by, request.table, Kept.of(sieve.kept, sieve.weights))
            for n, by in by_columns.items()
        ),
        used_columns=used_columns,
        is_fitted=request.is_fitted,
        unanswered=sieve.unanswered(classes.spelling, request.unpredicted),
    )


def _typed(request: Request, sieve: Sieve) -> tuple[Classes, Array, dict[str, Array]]:
    """The classes, and the class codes of the truth and of each model's labels."""

    def label_columns() -> list[Labels]:
        return [Labels.of(c) for c in (sieve.columns.truth, *sieve.columns.predicted.values())]

    order = None if request.classes is None else [text_of(c) or "" for c in request.classes]
    by_class = [scores for scores in sieve.columns.scores.values() if scores.labels]
    columns = label_columns()
    texts = {column.name: column.texts for column in columns}
    texts |= {f"the class names of {scores.name}": scores.labels or [] for scores in by_class}
    spelling = spelling_of(texts | {"--classes": order or []}, request.case, request.missing)
    gaps = [(column.name, column.missing(spelling)) for column in columns]
    if sieve.drop_missing(gaps):
        columns = label_columns()
    truth, *predicted = columns
    check_labels(truth, predicted, spelling)

    in_truth = {spelling.key(text) for text in truth.texts}
    for scores in by_class:
        if not scores.is_named and not in_truth <= set(range(len(scores.values))):
            raise InputError(
                f"{quoted(scores.name)} has {len(scores.values):,} columns without class names. "
                "Say which class each is for with classes=, such as classes=model.classes_."
            )
    every = [column.texts for column in columns] + [scores.labels or [] for scores in by_class]
    classes = classes_of(every, spelling, order, truth.name)
    labels = (column.class_codes(classes) for column in predicted)
    return (
        classes,
        truth.class_codes(classes),
        dict(zip(sieve.columns.predicted, labels, strict=True)),
    )


def _single_scores(
    request: Request, classes: Classes, scores: Mapping[str, RawScores]
) -> list[tuple[str, int | None]]:
    """The scores that speak for one class alone, each with the class that it is named for."""
    single: list[tuple[str, int | None]] = []
    for model in request.models:
        found = scores.get(model.name)
        if found is None or model.score_type == "confidence":
            continue
        if found.labels is None:
            single.append((found.name, named_class(found.name, classes)))
        elif len(found.labels) == 1 and len(classes) == 2:
            single.append((found.name, classes.code(found.labels[0])))
    return single


def _saved_cutoff(model: Answers, classes: Classes, tallies: Tallies) -> float | None:
    """Looking for the other of two classes keeps the model's decisions, seen from that side."""
    own = classes.code(model.positive)
    if model.cutoff is None or own is None:
        return None
    if own == tallies.truth.positive:
        return model.cutoff
    mirrored = 1 - model.cutoff if tallies.prediction.scale == "probability" else -model.cutoff
    # Just under it, because a row on the cutoff was not flagged and so belongs to this side.
    return mirrored - 1e-12


def _reduction_note(classes: Classes, positive: int) -> list[Finding]:
    others = [quoted(name) for code, name in enumerate(classes.names) if code != positive]
    message = f"{quoted(classes.names[positive])} is judged against {listed(others, 5)} together."
    return [Finding("one-against-rest", "note", message)] if others else []


def _prevalence_note(sampled: float, real: float) -> Finding:
    return Finding(
        "prevalence-adjusted",
        "note",
        f"Rows are reweighted from {sampled * 100:.3g}% positives to {real * 100:g}%, and any "
        "probabilities are corrected to match. "
        "Cutoffs apply to the scores as they are in the data.",
    )
