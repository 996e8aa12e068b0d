"""What a column of scores is: a probability, a logit, a confidence or just a rank."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from fourfold.caching import cached_property
from fourfold.choices import ScoreType, check_choice
from fourfold.errors import InputError
from fourfold.finding import Finding
from fourfold.scan.classes import Classes
from fourfold.scan.request import Answers
from fourfold.scan.spelling import text_of
from fourfold.tally.arrays import BLOCK, Array, blocks
from fourfold.tally.rows import Prediction, Scale
from fourfold.tally.threads import spread
from fourfold.wording import counted, listed, quoted

TOLERANCE = 1e-6


@dataclass(frozen=True)
class RawScores:
    """A private copy of one model's scores, of shape (rows,) or (columns, rows)."""

    name: str
    values: Array
    #: The class of each column.
    labels: list[str] | None = None
    #: False where the columns had no names, and were taken for the classes 0, 1, 2 and so on.
    is_named: bool = True

    @classmethod
    def of(cls, name: str, values: Array, labels: Sequence[Any] | None) -> "RawScores":
        if values.ndim == 1 or values.shape[1] == 1:
            return cls(name, by_column(_as_floats(name, values).reshape(-1, 1))[0])
        if labels is not None and len(labels) != values.shape[1]:
            raise InputError(
                f"{quoted(name)} has {counted(values.shape[1], 'column')}, but "
                f"{counted(len(labels), 'class', 'classes')} are listed. List one for each column."
            )
        texts = [text_of(label) or "" for label in labels or range(values.shape[1])]
        return cls(name, by_column(_as_floats(name, values)), texts, is_named=labels is not None)

    @classmethod
    def of_columns(cls, name: str, columns: Sequence[Array], labels: list[str]) -> "RawScores":
        return cls(name, _as_floats(name, np.stack(columns)), [text_of(c) or "" for c in labels])

    def __getitem__(self, index: Array) -> "RawScores":
        return replace(self, values=self.values.take(index, axis=-1))

    @cached_property
    def lowest(self) -> float:
        """NaN where any score is missing."""
        return float(self.values.min())

    def missing(self) -> Array | None:
        if not np.isnan(self.lowest):
            return None
        gaps: Array = np.isnan(np.atleast_2d(self.values)).any(axis=0)
        return gaps


def _as_floats(name: str, values: Array) -> Array:
    if values.dtype.kind == "f":
        return values
    if len(values) and max(int(values.max()), -int(values.min())) > 2**53:
        raise InputError(
            f"{quoted(name)} holds whole numbers past 2⁵³, which cannot all be told apart as "
            "scores. Subtract the smallest one, or pass their ranks."
        )
    return values.astype(np.float64)


def by_column(values: Array) -> Array:
    """A transposed copy, so that each class's scores lie together."""
    copy = np.empty(values.shape[::-1], values.dtype)

    def fill(block: slice) -> None:
        copy[:, block] = values[block].T

    rows = 4 * BLOCK if len(copy) == 1 else max(64, BLOCK // len(copy))
    spread(fill, blocks(len(values), rows), values.size)
    return copy


def scale_of(scores: RawScores, declared: str | None) -> tuple[Scale, list[Finding]]:
    check_choice("--score-type", declared, ScoreType)
    if declared in ("logit", "margin", "rank"):
        return cast(Scale, declared), []
    low, high = scores.lowest, float(scores.values.max())
    if low < -TOLERANCE or high > 1 + TOLERANCE:
        problem = (
            f"{quoted(scores.name)} runs from {low:.7g} to {high:.7g}, so it is no probability"
        )
        if declared:
            raise InputError(
                f"{problem}. Leave out --score-type {declared}, or rescale the column."
            )
        message = f"{problem}: there is no log loss, Brier score or calibration."
        hint = " If it holds logits, pass --score-type logit." if low < 0 else ""
        return "rank", [Finding("not-probabilities", "note", message + hint)]

    if scores.values.ndim == 2 and len(scores.values) > 1:
        sums = scores.values.sum(axis=0, dtype=np.float64)
        # Wide enough for probabilities that were saved with two decimals.
        if max(sums.max() - 1, 1 - sums.min()) > min(0.2, max(0.02, 0.005 * len(scores.values))):
            message = (
                f"The class scores in {quoted(scores.name)} add up to between {sums.min():.3g} and "
                f"{sums.max():.3g} per row, not to 1: there is no log loss, Brier score or "
                "calibration. Is a class's column missing?"
            )
            return "rank", [Finding("not-probabilities", "note", message)]
    return "probability", []


def in_class_order(scores: RawScores, model: Answers, classes: Classes, scale: Scale) -> Array:
    """One row of scores for each class."""
    assert scores.labels is not None
    codes = [classes.code(label) for label in scores.labels]
    if None in codes or len(set(codes)) < len(codes):
        raise InputError(
            f"The columns of {quoted(scores.name)} are for "
            f"{listed(list(map(quoted, scores.labels)))}"
            ", which name a class twice or mean missing. Keep one column for each class."
        )
    values = log_odds(scores.values) if scale == "logit" else scores.values
    if codes == list(range(len(classes))):
        return values
    lacking = [quoted(name) for code, name in enumerate(classes.names) if code not in set(codes)]
    if lacking and not model.may_lack_classes:
        raise InputError(
            f"{quoted(scores.name)} has no score for {listed(lacking)}, only for "
            f"{listed(list(map(quoted, scores.labels)))}. Give one column for each class."
        )
    never = 0 if scale == "probability" else -np.inf
    arranged = np.full((len(classes), values.shape[1]), never, values.dtype)
    arranged[np.array(codes)] = values
    return arranged


def log_odds(logits: Array) -> Array:
    """Each class's logit against all others. Unlike a softmax, it never rounds to a tie at 1."""
    logits = np.nan_to_num(logits.astype(np.float64), posinf=1e300, neginf=-1e300)
    top = logits.argmax(axis=0), np.arange(logits.shape[1])
    shifted = logits - logits[top]
    powers = np.exp(shifted)
    others = powers.sum(axis=0) - powers
    others[top] = 1
    odds: Array = shifted - np.log(others)
    shifted[top] = -np.inf
    second = shifted.max(axis=0)
    odds[top] = -second - np.log(np.exp(shifted - second).sum(axis=0))
    return odds


def from_confidence(confidence: Array, labels: Array | None, positive: int | None) -> Prediction:
    """With two classes, the confidence in a label gives the positive class's probability."""
    if labels is None or confidence.ndim != 1:
        raise InputError(
            "--score-type confidence needs one score column and its --predicted labels."
        )
    if positive is None:
        return Prediction(labels, confidence=confidence.clip(0, 1))
    # Rounded, so that 1 − 0.7 ties with 0.3 as it would in the user's own arithmetic.
    opposite = (1 - confidence).round(np.finfo(confidence.dtype).precision)
    return Prediction(labels, np.where(labels == positive, confidence, opposite), "probability")


def refuse_hidden_confidence(scores: RawScores, flagged: Array, classes: int) -> None:
    if scores.lowest < 1 / classes or flagged.all() or not flagged.any():
        return
    if scores.values[~flagged].max() > scores.values[flagged].min():
        raise InputError(
            f"{quoted(scores.name)} is never under {1 / classes:.2g}, "
            "and no cutoff on it gives the "
            "predicted labels, so it looks like the confidence in the predicted class. Pass "
            "--score-type confidence to read it so, or --score-type probability if it really is "
            "the positive class's probability."
        )
