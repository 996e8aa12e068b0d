"""Sort what was passed as `predicted` and `score` into named models."""

from collections.abc import Mapping
from typing import Any

from fourfold.errors import InputError
from fourfold.scan.class_columns import PLACEHOLDER
from fourfold.scan.request import Answers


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
    if len(dict(pairs)) < len(pairs):
        raise InputError(
            f"Two {role} columns have the same name. Name each model, as in NAME=COLUMN."
        )
    return dict(pairs)
