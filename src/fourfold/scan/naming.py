"""Sort what was passed as `predicted` and `score` into named models."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from fourfold.errors import InputError
from fourfold.scan.class_columns import PLACEHOLDER
from fourfold.scan.request import Answers
from fourfold.wording import quoted

Source = TypeVar("Source")


def answers_of_one(predicted: Any, score: Any) -> list[Answers]:
    if predicted is None and score is None:
        return []
    return [Answers(own_name(score) or own_name(predicted) or "model", predicted, score)]


def answers_of_several(predicted: Any, score: Any) -> list[Answers]:
    scores, labels = _named(score, "score"), _named(predicted, "predicted")
    return [Answers(name, labels.get(name), scores.get(name)) for name in scores | labels]


def own_name(column: Any) -> str | None:
    name = column if isinstance(column, str) else getattr(column, "name", None)
    if not isinstance(name, str):
        return None
    return name.replace(PLACEHOLDER, "").strip("_-.: ") if PLACEHOLDER in name else name


def _named(columns: Any, role: str) -> dict[str, Any]:
    if columns is None:
        return {}
    if isinstance(columns, Mapping):
        pairs = [(str(name), column) for name, column in columns.items()]
    else:
        every = columns if isinstance(columns, list | tuple) else [columns]
        pairs = [(own_name(c) or f"{role} {place}", c) for place, c in enumerate(every, 1)]
    return uniquely_named(pairs)


def uniquely_named(pairs: Sequence[tuple[str, Source]], kind: str = "COLUMN") -> dict[str, Source]:
    """Refuses a name that comes twice, where a dictionary would drop one of the models."""
    names = [name for name, _ in pairs]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"Two models are named {quoted(twice)}. Name each one, as in NAME={kind}.")
    return dict(pairs)
