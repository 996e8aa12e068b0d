"""Which class the user is looking for. Where that is unclear, stop and ask."""

import re
from collections.abc import Sequence

import numpy as np

from fourfold.errors import InputError
from fourfold.scan.class_columns import as_spelt_in
from fourfold.scan.classes import Classes
from fourfold.scan.labels import looks_like_id
from fourfold.scan.request import Request
from fourfold.tables import Table, to_numbers
from fourfold.wording import quoted

_PREFIX = re.compile(r"(?:p|prob|proba|probability|score)[\s_.:-]+(.+)", re.IGNORECASE | re.DOTALL)


def named_class(column: str, classes: Classes) -> int | None:
    """The class that a score column is named for: `Class1`, `p_fraud` or `Score_Yes`."""
    prefixed = _PREFIX.fullmatch(column.strip())
    for label in (column, *(prefixed.groups() if prefixed else ())):
        is_stray_letter = len(label) == 1 and label.isalpha() and label not in classes.names
        code = classes.code(as_spelt_in(classes.names, [label])[0])
        if code is not None and not (is_stray_letter and not prefixed):
            return code
    return None


def find_positive(
    request: Request, classes: Classes, single: Sequence[tuple[str, int | None]]
) -> int | None:
    """`single` has the name of each score that is one column, and the class it is named for."""
    saved = {model.positive for model in request.models if model.positive is not None}
    given = next(iter(saved)) if request.positive is None and len(saved) == 1 else request.positive
    if given is not None:
        positive = classes.find(given)
        for column, code in single:
            if code != positive:
                _refuse_complement(
                    request.table, classes, column, positive, is_named=code is not None
                )
        return positive

    named = {code: column for column, code in single if code is not None}
    natural = classes.natural_positive
    if natural is None and len(named) == 1:
        return next(iter(named))
    for code, column in named.items():
        if code != natural:
            usual = f", not for {quoted(classes.names[natural])}" if natural is not None else ""
            raise InputError(
                f"{quoted(column)} is named for the class {quoted(classes.names[code])}{usual}. "
                "If that is the class you look for, "
                f"pass --positive {quoted(classes.names[code])}; "
                "if not, pass the positive class's own score column."
            )
    if natural is None and single:
        raise which_is_positive(classes, f"is {quoted(single[0][0])} the score of")
    for column, code in single:
        if natural is not None and code is None:
            _refuse_complement(request.table, classes, column, natural, is_named=False)
    return natural


def which_is_positive(classes: Classes, question: str) -> InputError:
    if classes.truth is not None and len(classes.truth) == len(classes) > 50:
        return looks_like_id(classes.column, len(classes))
    more = " For one column per class, pass a pattern such as --score 'p_{class}'."
    return InputError(
        f"Which class {question}? Column {quoted(classes.column)} holds {classes.contents}; "
        f"pass one to --positive.{more if len(classes) > 2 and 'score' in question else ''}"
    )


def _is_twin(column: str, own: str, classes: Classes, positive: int) -> bool:
    """Whether the names differ only in their class: `a_Score_no` and `a_Score_yes`."""
    name = classes.names[positive]
    others = (other for other in classes.names[:2] if other != name)
    return own.endswith(name) and any(column == own.removesuffix(name) + other for other in others)


def _refuse_complement(
    table: Table | None, classes: Classes, column: str, positive: int, *, is_named: bool
) -> None:
    if table is None or column not in table.columns:
        return
    for own in table.columns:
        is_own = is_named and own != classes.column and named_class(own, classes) == positive
        if not (is_own or _is_twin(column, own, classes, positive)):
            continue
        try:
            _, pair = next(table.batches(numbers=[column, own]))
        except InputError:
            continue  # a column of text is no complement
        sums = to_numbers(pair[column], column) + to_numbers(pair[own], own)
        if np.isfinite(sums).any() and np.nanmax(np.abs(sums - 1)) < 0.011:
            raise InputError(
                f"{quoted(column)} is the score of the other class: it adds up to 1 with "
                f"{quoted(own)}. For {quoted(classes.names[positive])}, pass --score {quoted(own)}."
            )
