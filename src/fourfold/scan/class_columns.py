"""Find the columns that a pattern such as `Score_{class}` stands for."""

import re
from collections.abc import Collection, Sequence

from fourfold.errors import InputError, listed, quoted
from fourfold.scan.spelling import number_in
from fourfold.tables import Table

PLACEHOLDER = "{class}"


def is_pattern(score: object) -> bool:
    return isinstance(score, str) and PLACEHOLDER in score


def fitting(
    pattern: str, table: Table, taken: Collection[str], rivals: Sequence[str]
) -> dict[str, str]:
    """Each column that fits, with the class in its name. A longer pattern has the first claim."""
    claimed = {
        column for rival in rivals if len(rival) > len(pattern) for column in _fits(rival, table)
    }
    found = {c: label for c, label in _fits(pattern, table).items() if c not in {*taken, *claimed}}
    return _at_least_one(found, pattern, table)


def named_as_labels(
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


def _fits(pattern: str, table: Table) -> dict[str, str]:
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
