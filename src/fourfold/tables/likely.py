"""Which columns look like truth, predictions and scores. These are offers, never defaults."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fourfold.tables.names import unpatterned, words_of
from fourfold.tables.table import Table

if TYPE_CHECKING:
    import polars as pl

_SAMPLE_ROWS = 2000
_SAMPLE_COLUMNS = 2000
_MOST_CLASSES = 100
_TRUTH_WORDS = (
    *("truth", "actual", "true", "observed", "obs", "gold", "reference"),
    *("target", "outcome", "label", "class", "response", "y"),
)
_PREDICTION_WORDS = ("predicted", "prediction", "pred", "preds", "yhat", "hat", "estimate", "guess")
_SCORE_WORDS = ("score", "probability", "prob", "proba", "p", "confidence", "risk", "logit")


@dataclass(frozen=True)
class Likely:
    """Column names, the likeliest first."""

    truth: list[str]
    predicted: list[str]
    scores: list[str]
    #: Such as 'Score_{class}', when each class of the likeliest truth has a column.
    pattern: str | None


def likely_columns(table: Table) -> Likely:
    rows = next(table.verbatim_batches(_SAMPLE_ROWS))
    sample = {column.name: unpatterned(column) for column in table.typed(rows[:, :_SAMPLE_COLUMNS])}
    classes = {name: found for name, column in sample.items() if (found := _classes(column))}
    numeric = [name for name, column in sample.items() if column.dtype.is_numeric()]
    patterns = {name: _pattern(found, numeric) for name, found in classes.items()}
    named_predicted = [name for name in classes if _rank(name, _PREDICTION_WORDS)]
    truth = sorted(
        (name for name in classes if name not in named_predicted),
        key=lambda name: (-_rank(name, _TRUTH_WORDS), not patterns[name], len(classes[name])),
    )
    alike = [name for name in truth[1:] if classes[name] <= classes[truth[0]]]
    # Any 0/1 feature shares its values with a 0/1 truth, so there the name must speak.
    alike = [name for name in alike if not classes[name] <= {"0", "1", "true", "false"}]
    scores = sorted(
        (name for name in numeric if name not in classes and _is_score(sample[name])),
        key=lambda name: (not _is_probability(sample[name]), -_rank(name, _SCORE_WORDS)),
    )
    # Any amount could be a score, but not beside columns that are plainly ones.
    named = {name for name in scores if _rank(name, _SCORE_WORDS + _PREDICTION_WORDS)}
    plain = [name for name in scores if name in named or _is_probability(sample[name])]
    pattern = patterns[truth[0]] if truth else None
    return Likely(truth, named_predicted + alike, plain or scores, pattern)


def _rank(name: str, telling: tuple[str, ...]) -> int:
    """Higher for a name with an earlier of these words; 0 with none."""
    words = [word.strip("0123456789") for word in words_of(name)]
    return max((len(telling) - telling.index(word) for word in words if word in telling), default=0)


def _classes(column: pl.Series) -> set[str]:
    """The column's values, if they could be classes."""
    import polars as pl

    if column.dtype.is_float():
        column = column.drop_nans()
        if not (column % 1 == 0).all():
            return set()
        column = column.cast(pl.Int64, strict=False)
    if not (
        column.dtype.is_integer() or column.dtype in (pl.String, pl.Categorical, pl.Enum, bool)
    ):
        return set()
    values = column.drop_nulls().unique().cast(pl.String)
    named = _rank(column.name, _TRUTH_WORDS + _PREDICTION_WORDS)
    few = 2 <= len(values) <= min(_MOST_CLASSES, max(2, len(column) // 2))
    return set(values) if named or (few and not _rank(column.name, _SCORE_WORDS)) else set()


def _is_probability(column: pl.Series) -> bool:
    return bool(column.drop_nans().is_between(0, 1).all())


def _is_score(column: pl.Series) -> bool:
    named = _rank(column.name, _SCORE_WORDS + _PREDICTION_WORDS)
    return column.count() > 0 and bool(named or column.dtype.is_float())


def _pattern(classes: set[str], numeric: list[str]) -> str | None:
    if not 2 <= len(classes) <= len(numeric):
        return None
    one, names = min(classes), set(numeric)
    for name in numeric:
        for match in re.finditer(re.escape(one), name):
            before, after = name[: match.start()], name[match.end() :]
            if all(before + label + after in names for label in classes):
                return before + "{class}" + after
    return None
