"""Find a model's score column for each class: from a list, or a pattern such as `p_{class}`."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from fourfold.errors import InputError
from fourfold.scan.request import Answers, Request
from fourfold.scan.spelling import number_in
from fourfold.tables import Table
from fourfold.wording import listed, quoted

PLACEHOLDER = "{class}"


def is_pattern(column: object, table: Table | None) -> bool:
    has_placeholder = isinstance(column, str) and PLACEHOLDER in column
    return has_placeholder and not (table and column in table.columns)


def of_model(
    model: Answers,
    request: Request,
    others: Sequence[str],
    labels_in: Callable[[Any], Sequence[str]],
) -> dict[str, str]:
    """The table's columns that hold this model's scores, each with its class."""
    table, score = request.table, model.score
    if table is None:
        return {}
    if isinstance(score, Mapping):
        return {str(column): str(label) for label, column in score.items()}
    if (
        isinstance(score, list | tuple)
        and score
        and all(isinstance(c, str) and c in table.columns for c in score)
    ):
        labels = column_classes(model, request, score) or []
        if len(labels) != len(score):
            raise InputError(f"There are {len(score)} score columns but {len(labels)} classes.")
        return dict(zip(score, map(str, labels), strict=True))
    if not is_pattern(score, table):
        return {}

    taken = [table.find(name) for name in others]
    if score.strip() != PLACEHOLDER:
        rivals = [other.score for other in request.models if is_pattern(other.score, table)]
        return _fitting(score, table, taken, rivals)
    sources = [c for c in (request.truth, model.predicted) if c is not None]
    labels = [text for column in sources for text in labels_in(column)]
    return _named_as_labels(table, taken, [*labels, *map(str, request.classes or ())])


def column_classes(model: Answers, request: Request, header: Any = None) -> list[Any] | None:
    """Names on the columns themselves win over a list beside them, if they are the same names."""
    known = request.classes if model.classes is None else model.classes
    if header is None or (known is not None and set(map(str, known)) != set(map(str, header))):
        return None if known is None else list(known)
    return list(header)


def _fitting(
    pattern: str, table: Table, taken: Collection[str], rivals: Sequence[str]
) -> dict[str, str]:
    """Each column that fits, with the class in its name. A longer pattern has the first claim."""
    claimed = {
        column for rival in rivals if len(rival) > len(pattern) for column in fits(rival, table)
    }
    found = {c: label for c, label in fits(pattern, table).items() if c not in {*taken, *claimed}}
    return _at_least_one(found, pattern, table)


def _named_as_labels(
    table: Table, taken: Collection[str], labels: Collection[str]
) -> dict[str, str]:
    """For the bare pattern, which any column fits: those that have a label for a name."""
    wanted = {_squashed(label) for label in labels}
    found = {c: c for c in table.columns if c not in taken and _squashed(c) in wanted}
    return _at_least_one(found, PLACEHOLDER, table)


def as_spelt_in(labels: Collection[str], names: Sequence[str]) -> list[str]:
    """Undo what exports do to a label in a column name: `Very_Good` is the class 'Very Good'."""
    alike: dict[str, list[str]] = {}
    for label in labels:
        alike.setdefault(_squashed(label), []).append(label)
    exact = set(labels)
    matches = [[name] if name in exact else alike.get(_squashed(name), []) for name in names]
    return [
        found[0] if len(found) == 1 and (found[0] == name or found[0] not in names) else name
        for name, found in zip(names, matches, strict=True)
    ]


def fits(pattern: str, table: Table) -> dict[str, str]:
    before, _, after = pattern.strip().partition(PLACEHOLDER)
    for flags in (re.DOTALL, re.DOTALL | re.IGNORECASE):
        form = re.compile(f"{re.escape(before)}(.+){re.escape(after)}", flags)
        found = {c: fit[1] for c in table.columns if (fit := form.fullmatch(c.strip()))}
        if found:
            break
    return found


def _at_least_one(found: dict[str, str], pattern: str, table: Table) -> dict[str, str]:
    if not found:
        raise InputError(
            f"No column of {table.name} fits {quoted(pattern)}, with a class in place of "
            f"{PLACEHOLDER}. Its columns are {listed([quoted(c) for c in table.columns], most=20)}."
        )
    return found


def _squashed(text: str) -> str:
    number = number_in(text.strip())
    return re.sub(r"[\W_]+", "", text.casefold()) or text if number is None else str(number)
