"""Which of the table's columns hold what."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fourfold.errors import InputError
from fourfold.scan import class_columns
from fourfold.scan.request import Answers, Request
from fourfold.scan.sizing import NeedsRows
from fourfold.wording import quoted


class Part(NamedTuple):
    """A column of numbers, or one place in a column of vectors."""

    column: str
    place: int | None = None


class Shape(NamedTuple):
    #: The length of each row's vector; None for plain numbers.
    width: int | None
    is_float32: bool


@dataclass(frozen=True)
class ModelRoles:
    answers: Answers
    predicted: str | None = None
    #: What messages call the score.
    shown: str = ""
    parts: tuple[Part, ...] = ()
    #: The class of each part, where the columns' names tell.
    named: tuple[str, ...] | None = None
    is_float32: bool = False

    @property
    def has_class_logits(self) -> bool:
        return self.answers.score_type == "logit" and len(self.parts) > 1


@dataclass(frozen=True)
class Roles:
    truth: str
    models: tuple[ModelRoles, ...]
    weight: str | None
    count: str | None
    by: tuple[str, ...]

    @property
    def judged(self) -> list[str]:
        """The columns whose labels are classes."""
        predicted = [model.predicted for model in self.models if model.predicted is not None]
        return list(dict.fromkeys([self.truth, *predicted]))

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys([*self.judged, *self.by]))

    @property
    def numbers(self) -> list[Part]:
        weights = [Part(column) for column in (self.weight, self.count) if column is not None]
        return list(dict.fromkeys([*(part for m in self.models for part in m.parts), *weights]))

    def key(self, column: str) -> str:
        """A label column's name in the tables that a pass yields."""
        return f"label{self.labels.index(column)}"


def roles_of(
    request: Request, shape: Callable[[str], Shape], labels_in: Callable[[str], Sequence[str]]
) -> Roles:
    table = request.table
    assert table is not None

    def found(column: object) -> str | None:
        if column is not None and not isinstance(column, str):
            raise NeedsRows("A column that is passed as values beside the table")
        return None if column is None else table.find(column)

    def plain(column: object) -> str | None:
        if (name := found(column)) and shape(name).width is not None:
            raise InputError(f"{quoted(name)} must hold one number for each row.")
        return name

    named = [request.truth, request.weight, request.count]
    named += [column for m in request.models for column in (m.predicted, m.score)]
    others = [c for c in named if isinstance(c, str) and not class_columns.is_pattern(c, table)]

    def of_model(model: Answers) -> ModelRoles:
        predicted, score = found(model.predicted), model.score
        if by_class := class_columns.of_model(model, request, others, labels_in):
            parts = tuple(Part(str(plain(column))) for column in by_class)
            shown = score if isinstance(score, str) else ", ".join(by_class)
            names = tuple(by_class.values())
        elif (shown := found(score) or "") and (width := shape(shown).width) is not None:
            parts, names = tuple(Part(shown, place) for place in range(width)), None
        else:
            parts, names = (Part(shown),) if shown else (), None
        is_float32 = all(shape(part.column).is_float32 for part in parts)
        is_float32 = is_float32 and not (model.score_type == "logit" and len(parts) > 1)
        return ModelRoles(model, predicted, shown, parts, names, is_float32)

    return Roles(
        str(found(request.truth)),
        tuple(map(of_model, request.models)),
        plain(request.weight),
        plain(request.count),
        tuple(str(found(column)) for column in request.by),
    )
