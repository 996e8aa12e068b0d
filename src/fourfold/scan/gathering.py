"""Fetch every column that a request names, in one pass, as codes and as arrays of numbers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from fourfold.errors import InputError, counted, listed, quoted
from fourfold.scan import class_columns
from fourfold.scan.coded import Coded
from fourfold.scan.encoding import encode
from fourfold.scan.labels import Labels
from fourfold.scan.request import Answers, Request
from fourfold.scan.scores import RawScores
from fourfold.tables import Table, to_numbers
from fourfold.tables.arrays import library_of
from fourfold.tally.arrays import Array
from fourfold.tally.threads import spread


@dataclass(frozen=True)
class Numbers:
    name: str
    values: Array


@dataclass
class Gathered:
    truth: Coded
    #: By model name.
    predicted: dict[str, Coded] = field(default_factory=dict)
    scores: dict[str, RawScores] = field(default_factory=dict)
    #: By role: weight, count, and the cells that have a cost for each row.
    numbers: dict[str, Numbers] = field(default_factory=dict)
    #: The columns of --by, as they are stored, and the names of all others that were read.
    by: dict[str, Any] = field(default_factory=dict)
    used: list[str] = field(default_factory=list)


def gather(request: Request, numbers: Mapping[str, Any]) -> Gathered:
    """`numbers` are the columns, other than scores, that hold one number for each row."""
    table, models = request.table, request.models
    label_columns = [request.truth, *(m.predicted for m in models if m.predicted is not None)]
    given = [*label_columns, *(m.score for m in models), *numbers.values()]
    _check_given([*given, *request.by], table)

    label_names = [column for column in label_columns if isinstance(column, str)]
    plain = [
        c for c in given[len(label_columns) :] if isinstance(c, str) and not is_pattern(c, table)
    ]

    def labels_in(column: Any) -> list[str]:
        cells = table.read([column])[0][column] if table and isinstance(column, str) else column
        return Labels.of(encode(cells, _name(column, "truth", table))).texts

    others = [*label_names, *plain]
    by_class = {m.name: class_columns_of(m, request, others, labels_in) for m in models}
    wanted = [*plain, *(column for found in by_class.values() for column in found)]
    by_names = [column for column in request.by if isinstance(column, str)]
    read_labels, read_numbers = table.read([*label_names, *by_names], wanted) if table else ({}, {})

    def coded(job: tuple[Any, str]) -> Coded:
        column, role = job
        return encode(
            read_labels[column] if isinstance(column, str) else column, _name(column, role, table)
        )

    def number_column(column: Any, role: str) -> Numbers:
        name = _name(column, role, table)
        if isinstance(column, str):
            return Numbers(name, to_numbers(read_numbers[column], name))
        return Numbers(name, to_numbers(column, name, request.missing))

    labelled = [model for model in models if model.predicted is not None]
    roles = ["truth", *("predicted" if len(models) == 1 else model.name for model in labelled)]
    sizes = (read_labels[c] if isinstance(c, str) else c for c in label_columns)
    size = sum(len(column) for column in sizes if hasattr(column, "__len__"))
    truth, *predicted = spread(coded, list(zip(label_columns, roles, strict=True)), size)
    result = Gathered(truth, {m.name: codes for m, codes in zip(labelled, predicted, strict=True)})
    result.numbers = {role: number_column(column, role) for role, column in numbers.items()}
    result.used = [table.find(name) for name in (*label_names, *wanted)] if table else []
    for place, column in enumerate(request.by, 1):
        name = _name(column, "group" if len(request.by) == 1 else f"group {place}", table)
        result.by[name] = read_labels[column] if isinstance(column, str) else column

    for model in models:
        if found := by_class[model.name]:
            parts = [number_column(column, "score") for column in found]
            if odd := next((part for part in parts if part.values.ndim != 1), None):
                raise InputError(f"{quoted(odd.name)} must hold one number for each row.")
            names = class_columns.as_spelt_in(Labels.of(truth).texts, list(found.values()))
            shown = model.score if isinstance(model.score, str) else listed(list(found), most=3)
            result.scores[model.name] = RawScores.of_columns(
                shown, [p.values for p in parts], names
            )
        elif model.score is not None:
            column = number_column(model.score, "score" if len(models) == 1 else model.name)
            known = request.classes if model.classes is None else model.classes
            header = getattr(model.score, "column_names", getattr(model.score, "columns", None))
            result.scores[model.name] = RawScores.of(
                column.name, column.values, _listed(known, header)
            )
    _check_lengths(result)
    return result


def _listed(known: Sequence[Any] | None, header: Any) -> list[Any] | None:
    """Names on the columns themselves win over a list beside them, if they are the same names."""
    if header is None or (known is not None and set(map(str, known)) != set(map(str, header))):
        return None if known is None else list(known)
    return list(header)


def is_pattern(column: object, table: Table | None) -> bool:
    return class_columns.is_pattern(column) and not (table and column in table.columns)


def _name(column: Any, role: str, table: Table | None) -> str:
    if isinstance(column, str):
        return table.find(column) if table else column
    own = getattr(column, "name", None)
    return own if isinstance(own, str) and own else role


def class_columns_of(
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
        known = request.classes if model.classes is None else model.classes
        labels = _listed(known, score) or []
        if len(labels) != len(score):
            raise InputError(f"There are {len(score)} score columns but {len(labels)} classes.")
        return dict(zip(score, map(str, labels), strict=True))
    if not is_pattern(score, table):
        return {}

    taken = [table.find(name) for name in others]
    if score.strip() != class_columns.PLACEHOLDER:
        rivals = [other.score for other in request.models if is_pattern(other.score, table)]
        return class_columns.fitting(score, table, taken, rivals)
    sources = [c for c in (request.truth, model.predicted) if c is not None]
    labels = [text for column in sources for text in labels_in(column)]
    return class_columns.named_as_labels(table, taken, [*labels, *map(str, request.classes or ())])


def _check_given(given: Sequence[Any], table: Table | None) -> None:
    for column in given:
        if isinstance(column, str) and table is None:
            raise InputError(
                f"{quoted(column)} is a column name, but there is no table. Pass the file or "
                "dataframe as the first argument, or pass the values themselves."
            )
        is_single = not hasattr(column, "__len__") and not hasattr(column, "__array__")
        if column is not None and (is_single or isinstance(column, set | frozenset)):
            raise InputError(
                f"Expected a column name, or a list with one value for each row, and got "
                f"{type(column).__name__} {quoted(column)}."
            )
    series = [column for column in given if library_of(column) == "pandas"]
    indexes = [column.index for column in series if hasattr(column, "iloc")]
    if table is not None and table.index is not None and any(isinstance(c, str) for c in given):
        indexes.append(table.index)
    for index in indexes[1:]:
        if len(index) == len(indexes[0]) and not index.equals(indexes[0]):
            raise InputError(
                "The pandas columns have different indexes, so it is unclear which rows belong "
                "together. To pair them by position, pass each as .to_numpy(); to pair them by "
                "index, pass b.reindex(a.index)."
            )


def _check_lengths(found: Gathered) -> None:
    lengths = [(c.name, len(c.codes)) for c in (found.truth, *found.predicted.values())]
    lengths += [(scores.name, scores.values.shape[-1]) for scores in found.scores.values()]
    lengths += [(name, len(column)) for name, column in found.by.items()]
    for column in found.numbers.values():
        if column.values.ndim != 1:
            raise InputError(f"{quoted(column.name)} must hold one number for each row.")
        lengths.append((column.name, len(column.values)))
    if len({length for _, length in lengths}) > 1:
        sizes = [f"{quoted(name)} has {counted(length, 'row')}" for name, length in lengths]
        raise InputError(f"The columns differ in length: {listed(sizes)}. Pass one value per row.")
    if not len(found.truth.codes):
        raise InputError("There are no rows to evaluate.")
