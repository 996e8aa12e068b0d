"""Which rows are flagged: by a model's own rule, or above a cutoff."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from fourfold.errors import InputError
from fourfold.finding import Finding
from fourfold.models.predictor import PREDICTED, Output, Predictor, flagged_or_next_best
from fourfold.scan.classes import classes_of
from fourfold.scan.positive import find_positive, named_class
from fourfold.scan.request import Request
from fourfold.scan.scores import TOLERANCE, RawScores, scale_of
from fourfold.scan.spelling import opposite, spelling_of, text_of
from fourfold.stats.cutoffs.rule import Capacity, parse_cutoff
from fourfold.tables import Table
from fourfold.tally.arrays import Array, in_precision_of
from fourfold.tally.rows import NATURAL_CUTOFF
from fourfold.wording import counted, listed, quoted

_STRAY_SHARE = 0.01


@dataclass(frozen=True)
class Asked:
    positive: Any
    cutoff: float | None
    top: Capacity | None
    #: Only flagged rows are wanted.
    filters: bool
    #: The highest scores are to come first.
    ranks: bool

    @classmethod
    def of(cls, options: Mapping[str, Any], *, only_flagged: bool, rank: bool) -> "Asked":
        if "cutoff" in options and "top" in options:
            raise InputError("--cutoff fixes the cutoff, while --top chooses one. Give only one.")
        cutoff = parse_cutoff(options.get("cutoff"))
        if "cutoff" in options and cutoff is None:
            raise InputError(
                "The best cutoff needs the truth. Find it with train or evaluate, and give the "
                "number here."
            )
        top = Capacity.parse(options["top"]) if "top" in options else None
        return cls(options.get("positive"), cutoff, top, only_flagged or top is not None, rank)

    @property
    def sets_cutoff(self) -> bool:
        return self.cutoff is not None or self.top is not None


@dataclass(frozen=True)
class Scored:
    """One batch's answers. `code` is the positive class's place in `classes`."""

    classes: Sequence[Any]
    labels: Array
    scores: Array | None
    code: int | None
    cutoff: float | None = None
    #: False where the table has the score already. Only then may a score be missing.
    is_new: bool = True

    @property
    def positive(self) -> str | None:
        return None if self.code is None else text_of(self.classes[self.code])

    @property
    def ranked_by(self) -> Array:
        assert self.scores is not None
        return self.scores[:, self.code]

    @property
    def flags(self) -> Array | None:
        return None if self.code is None else np.asarray(self.labels == self.classes[self.code])

    def at(self, cutoff: float) -> "Scored":
        assert self.scores is not None
        assert self.code is not None
        places = flagged_or_next_best(self.scores, self.code, in_precision_of(self.scores, cutoff))
        return replace(self, labels=np.asarray(self.classes)[places], cutoff=cutoff)

    def columns(self) -> list[pl.Series]:
        if self.is_new:
            return Output(self.labels, self.scores, self.classes).columns()
        (labels,) = Output(self.labels, None, self.classes).columns()
        return [labels.set(pl.Series(np.isnan(self.ranked_by)), None)]


def by_model(predictor: Predictor, outputs: Iterable[Output], asked: Asked) -> Iterator[Scored]:
    needs_scores = asked.sets_cutoff or asked.ranks
    for output in outputs:
        if output.scores is None and needs_scores:
            raise InputError(
                "The model gives only labels, and --cutoff, --top and --rank need scores."
            )
        classes = output.classes or list(dict.fromkeys(output.labels.tolist()))
        wanted = predictor.positive if asked.positive is None else asked.positive
        code = _positive_code(classes, wanted, is_complete=bool(output.classes))
        if code == len(classes):
            classes = [*classes, wanted]
        if code is None and (needs_scores or asked.filters) and len(output.labels):
            raise InputError(
                "Which class is to be flagged? The model knows "
                f"{listed([quoted(label) for label in classes])}; pass one to --positive."
            )
        scored = Scored(classes, output.labels, output.scores, code)
        if asked.cutoff is not None and code is not None:
            yield scored.at(asked.cutoff)
        else:
            is_own = scored.positive == predictor.positive
            yield replace(scored, cutoff=predictor.cutoff if is_own else None)


def _positive_code(labels: Sequence[Any], wanted: Any, *, is_complete: bool) -> int | None:
    """Past the end where a batch of bare labels happens to lack the class."""
    texts = [text_of(label) or "" for label in labels]
    named = [] if is_complete or wanted is None else [text_of(wanted) or ""]
    classes = classes_of([texts, named], spelling_of({"": texts + named}, "keep", ()), None, "")
    code = classes.natural_positive if wanted is None else classes.code(wanted)
    if wanted is not None and code is None:
        raise InputError(
            f"The model has no class {quoted(wanted)}. It knows {classes.contents}; "
            "pass one to --positive."
        )
    if code is None:
        return None
    return next((p for p, text in enumerate(texts) if classes.code(text) == code), len(labels))


def by_column(
    table: Table, name: str, batches: Iterable[pl.DataFrame], asked: Asked, notes: list[Finding]
) -> Iterator[Scored]:
    name, first_row, empty, outside = table.find(name), 1, 0, 0
    classes = _two_classes(asked.positive)
    _refuse_other_class(table, name, [str(label) for label in classes], asked.positive)
    for batch in batches:
        numbers = table.reader.read(batch.get_column(name), first_row)
        own = (numbers if numbers.dtype.is_float() else numbers.cast(pl.Float64)).to_numpy()
        present = own[~np.isnan(own)]
        if not asked.sets_cutoff and len(present):
            _refuse_no_probability(name, present)
        first_row, empty = first_row + len(own), empty + len(own) - len(present)
        outside += int(np.count_nonzero(np.abs(present - 0.5) > 0.5 + TOLERANCE))
        scored = Scored(classes, own, np.column_stack([np.zeros_like(own), own]), 1, is_new=False)
        yield scored.at(NATURAL_CUTOFF["probability"] if asked.cutoff is None else asked.cutoff)
    if empty:
        message = f"{counted(empty, 'row')} without a value in {quoted(name)} got no {PREDICTED}."
        notes.append(Finding("rows-not-scored", "warning", message))
    if 0 < outside <= _STRAY_SHARE * (first_row - 1 - empty):
        message = (
            f"{quoted(name)} holds probabilities, except in {counted(outside, 'row')}. If those "
            "are totals or mistakes, remove them: they are ranked like any other."
        )
        notes.append(Finding("not-probabilities", "warning", message))


def _refuse_other_class(table: Table, name: str, texts: list[str], positive: Any) -> None:
    """By the rules of `evaluate`, so that the least likely rows are never flagged by mistake."""
    classes = classes_of([texts], spelling_of({"": texts}, "keep", ()), None, "")
    request = Request(table, None, (), positive=None if positive is None else texts[1])
    find_positive(request, classes, [(name, named_class(name, classes))])


def _two_classes(positive: Any) -> list[Any]:
    text = None if positive is None else text_of(positive)
    if text is None or text == "1":
        return [0, 1]
    is_word = spelling_of({"": [text]}, None, ()).kind == "yes/no"
    return [opposite(text) if is_word else f"not {text}", text]


def _refuse_no_probability(name: str, values: Array) -> None:
    if scale_of(RawScores(name, values), None)[0] != "probability":
        raise InputError(
            f"{quoted(name)} runs from {values.min():.7g} to {values.max():.7g}, so it is no "
            "probability and has no natural cutoff. Pass --cutoff or --top."
        )
