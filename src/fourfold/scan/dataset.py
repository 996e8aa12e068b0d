"""From a request to the tallies of each model, with all that has to be said about the rows."""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from fourfold.errors import InputError, listed, quoted
from fourfold.finding import Finding
from fourfold.scan.classes import Classes, classes_of
from fourfold.scan.costs import Costs
from fourfold.scan.gathering import gather
from fourfold.scan.groups import Grouping
from fourfold.scan.labels import Labels, check_labels, label_findings
from fourfold.scan.levels import Levels
from fourfold.scan.positive import find_positive, named_class, which_is_positive
from fourfold.scan.predictions import prediction_of
from fourfold.scan.request import Answers, Request
from fourfold.scan.scores import RawScores
from fourfold.scan.sifting import Sieve
from fourfold.scan.spelling import Spelling, spelling_of, text_of
from fourfold.scan.weighting import at_prevalence, parse_prevalence, weights_of
from fourfold.tables import Table
from fourfold.tally.arrays import Array
from fourfold.tally.rows import Truth
from fourfold.tally.tallies import Tallies

if TYPE_CHECKING:
    from fourfold.scan.scale.origin import Origin


@dataclass(frozen=True)
class Dataset:
    classes: Classes
    truth: Truth
    models: Mapping[str, Tallies]
    rows: int
    rows_left_out: int = 0
    findings: tuple[Finding, ...] = ()
    table: Table | None = None
    #: Each entry's row in the table, from 0; None where they are the same.
    kept: Array | None = None
    #: By model: the column that its labels came from, and the cutoff that it was saved with.
    label_columns: Mapping[str, str] = field(default_factory=dict)
    saved_cutoffs: Mapping[str, float] = field(default_factory=dict)
    #: The keywords of the call, as far as they are names and numbers and not data.
    recipe: Mapping[str, Any] = field(default_factory=dict)
    groupings: tuple[Grouping, ...] = ()
    #: The columns that hold truth, predictions and weights; and the others, once searched.
    used_columns: tuple[str, ...] = ()
    searched: dict[tuple[str, ...] | None, list[Levels]] = field(default_factory=dict)
    #: By true label: its rows that lacked a prediction or a score, and all its rows.
    unanswered: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    #: Whether the predictions were made here, by a fitted model.
    is_fitted: bool = False
    #: Set where the rows were counted and let go, so that entries are no rows of the table.
    origin: "Origin | None" = None

    @property
    def positive(self) -> str | None:
        return None if self.truth.positive is None else self.classes.names[self.truth.positive]

    def part(self, entries: Array, model: str) -> "Dataset":
        """These entries of one model. Classes, the positive one and the score's scale stay."""
        tallies = self.models[model][entries]
        return replace(
            self,
            truth=tallies.truth,
            models={model: tallies},
            rows=tallies.truth.rows,
            rows_left_out=0,
            unanswered={},
            findings=(),
            kept=entries if self.kept is None else self.kept[entries],
            groupings=(),
            searched={},
            origin=self.origin and self.origin.within(entries),
        )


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
    sieve.drop_missing(
        [(scores.name, scores.missing()) for scores in sieve.columns.scores.values()],
        partial(_has_truth, request, sieve),
    )
    classes, codes, labels = _typed(request, sieve)
    findings = [*sieve.findings(len(request.models)), *label_findings(classes, sieve.rows)]

    truth = Truth(codes, len(classes), weights=sieve.weights)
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
                "A cutoff has two sides: give --cost as fn=…,fp=… and not as a matrix."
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
            Grouping.of(n, by, request.table, sieve.kept) for n, by in by_columns.items()
        ),
        used_columns=used_columns,
        unanswered=_unanswered(sieve, classes.spelling),
    )


def _has_truth(request: Request, sieve: Sieve, spelling: Spelling | None = None) -> Array:
    truth = Labels.of(sieve.columns.truth)
    gaps = truth.missing(
        spelling or spelling_of({truth.name: truth.texts}, "keep", request.missing)
    )
    return np.ones(len(truth.coded.codes), bool) if gaps is None else ~gaps


def _unanswered(sieve: Sieve, spelling: Spelling) -> dict[str, tuple[int, int]]:
    """Keyed by label, because a class that was never answered is none of the classes."""
    if not sieve.unanswered:
        return {}
    names: dict[Hashable, str] = {}
    silent, every = Counter[str](), Counter[str]()
    for code, rows in (sieve.unanswered + Counter(sieve.rows_by_code(slice(None)))).items():
        text = text_of(sieve.columns.truth.values[code])
        if (key := spelling.key(text)) is not None:
            name = names.setdefault(key, str(text))
            silent[name] += sieve.unanswered[code]
            every[name] += rows
    return {name: (rows, every[name]) for name, rows in sorted(silent.items()) if rows}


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
    if sieve.drop_missing(gaps, partial(_has_truth, request, sieve, spelling)):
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
