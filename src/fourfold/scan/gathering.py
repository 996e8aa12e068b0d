"""Fetch every column that a request names, in one pass, as codes and as arrays of numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from fourfold.errors import InputError
from fourfold.scan import class_columns
from fourfold.scan.coded import Coded
from fourfold.scan.encoding import encode
from fourfold.scan.labels import Labels
from fourfold.scan.request import Answers, Request
from fourfold.scan.scores import RawScores
from fourfold.tables import to_numbers
from fourfold.tables.arrays import library_of
from fourfold.tally.arrays import Array
from fourfold.tally.threads import spread
from fourfold.wording import counted, listed, quoted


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
    models = request.models
    labelled = [model for model in models if model.predicted is not None]
    labels = [request.truth, *(model.predicted for model in labelled)]
    others = [*(model.score for model in models), *numbers.values()]
    _check_given([*labels, *others, *request.by], request)
    columns = _Columns(request, labels, others)

    roles = ["truth", *("predicted" if len(models) == 1 else model.name for model in labelled)]
    truth, *predicted = columns.coded(labels, roles)
    found = Gathered(
        truth,
        {model.name: coded for model, coded in zip(labelled, predicted, strict=True)},
        numbers={role: columns.numbers(column, role) for role, column in numbers.items()},
        scores={m.name: columns.scores(m, truth) for m in models if m.score is not None},
        used=columns.used,
    )
    for place, column in enumerate(request.by, 1):
        role = "group" if len(request.by) == 1 else f"group {place}"
        found.by[columns.name(column, role)] = columns.cells(column)
    _check_lengths(found)
    return found


class _Columns:
    """Gives a column alike whether it was named or passed. The named ones are read at once."""

    def __init__(self, request: Request, labels: Sequence[Any], numbers: Sequence[Any]) -> None:
        self._request, self._table = request, request.table
        self._by_class: dict[str, dict[str, str]] = {}
        self.used: list[str] = []
        if (table := self._table) is None:
            return
        labels = _names(labels)
        numbers = [name for name in _names(numbers) if not class_columns.is_pattern(name, table)]
        self._by_class = {
            model.name: class_columns.of_model(model, request, [*labels, *numbers], self._texts)
            for model in request.models
        }
        numbers += [name for found in self._by_class.values() for name in found]
        self._labels, self._numbers = table.read([*labels, *_names(request.by)], numbers)
        self.used = [table.find(name) for name in (*labels, *numbers)]

    def _texts(self, column: Any) -> list[str]:
        """The labels in a column, before it is known which others to read."""
        table = self._table
        cells = table.read([column])[0][column] if table and isinstance(column, str) else column
        return Labels.of(encode(cells, self.name(column, "truth"))).texts

    def name(self, column: Any, role: str) -> str:
        if self._table and isinstance(column, str):
            return self._table.find(column)
        own = getattr(column, "name", None)
        return own if isinstance(own, str) and own else role

    def cells(self, column: Any) -> Any:
        return self._labels[column] if isinstance(column, str) else column

    def coded(self, columns: Sequence[Any], roles: Sequence[str]) -> list[Coded]:
        jobs = [(self.cells(c), self.name(c, role)) for c, role in zip(columns, roles, strict=True)]
        size = sum(len(cells) for cells, _ in jobs if hasattr(cells, "__len__"))
        return spread(lambda job: encode(*job), jobs, size)

    def numbers(self, column: Any, role: str) -> Numbers:
        name = self.name(column, role)
        if isinstance(column, str):
            return Numbers(name, to_numbers(self._numbers[column], name))
        return Numbers(name, to_numbers(column, name, self._request.missing))

    def scores(self, model: Answers, truth: Coded) -> RawScores:
        score, request = model.score, self._request
        if by_class := self._by_class.get(model.name):
            parts = [_flat(self.numbers(column, "score")) for column in by_class]
            labels = class_columns.as_spelt_in(Labels.of(truth).texts, list(by_class.values()))
            shown = score if isinstance(score, str) else listed(list(by_class), most=3)
            return RawScores.of_columns(shown, parts, labels)
        column = self.numbers(score, "score" if len(request.models) == 1 else model.name)
        values = column.values
        if isinstance(score, str) and self._table and self._table.paths and _is_own_copy(values):
            return RawScores(column.name, values)
        header = getattr(score, "column_names", getattr(score, "columns", None))
        classes = class_columns.column_classes(model, request, header)
        return RawScores.of(column.name, values, classes)


def _names(columns: Sequence[Any]) -> list[str]:
    return [column for column in columns if isinstance(column, str)]


def _is_own_copy(read: Array) -> bool:
    """Floats from a file need no private copy, unless they are a read-only view of that file."""
    return read.ndim == 1 and read.dtype.kind == "f" and read.flags.writeable


def _flat(column: Numbers) -> Array:
    if column.values.ndim != 1:
        raise InputError(f"{quoted(column.name)} must hold one number for each row.")
    return column.values


def _check_given(given: Sequence[Any], request: Request) -> None:
    table = request.table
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
    if table is not None and table.index is not None and (request.is_fitted or _names(given)):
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
    lengths += [(column.name, len(_flat(column))) for column in found.numbers.values()]
    if len({length for _, length in lengths}) > 1:
        sizes = [f"{quoted(name)} has {counted(length, 'row')}" for name, length in lengths]
        raise InputError(f"The columns differ in length: {listed(sizes)}. Pass one value per row.")
    if not len(found.truth.codes):
        raise InputError("There are no rows to evaluate.")
