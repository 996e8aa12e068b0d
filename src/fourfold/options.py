"""The keywords of `evaluate`, `compare` and `from_counts`. `--subject-to` is `subject_to=`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from os import PathLike
from typing import Any, TypedDict, TypeVar

from fourfold.choices import Case, Engine, MatrixRows, Normalize, ScoreType
from fourfold.errors import InputError
from fourfold.results.matrix import Layout
from fourfold.results.plan import Wishes
from fourfold.scan.request import Answers, Request
from fourfold.scan.sizing import Needs, Sizing
from fourfold.scan.typed_matrix import read_matrix
from fourfold.stats.cutoffs.rule import parse_cutoff
from fourfold.stats.settings import Settings
from fourfold.tables import ReadOptions, Table
from fourfold.wording import exact, quoted, suggestion

Group = TypeVar("Group", Settings, Layout, ReadOptions, Wishes, Request, Sizing)


class Options(TypedDict, total=False):
    """Each is described in docs/reference.md. None means the same as leaving it out."""

    # The labels and the rows
    positive: Any
    classes: Any
    case: Case | None
    missing: str | Sequence[str] | None
    score_type: ScoreType | None
    weight: Any
    count: Any
    prevalence: float | str | None
    # The decision
    goal: str | None
    cutoff: float | str | None
    cost: Any
    top: float | str | None
    subject_to: str | Sequence[str] | None
    # Where it fails
    by: Any
    segments: bool | Sequence[str] | None
    # Gates
    require: str | Sequence[str] | None
    no_worse_than: str | None
    margin: float | None
    # The figures
    confidence: float | None
    beta: float | None
    top_k: int | None
    bins: int | None
    rows: MatrixRows | None
    normalize: Normalize | None
    # The file
    sheet: str | None
    encoding: str | None
    delimiter: str | None
    decimal: str | None
    truth_file: Any
    on: str | None
    trust_pickle: bool | None
    # Many rows
    engine: Engine | None
    master: str | None
    max_memory: int | str | None


_COLUMNS = ("truth", "predicted", "score", "model")
_REPEATABLE = ("missing", "subject_to", "require")


class Given:
    """Options, checked for their names and sorted into the groups that the layers take."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        known = Options.__annotations__
        for name in options:
            if name not in known:
                raise InputError(
                    f"There is no option {quoted(name)}.{suggestion(name, [*known, *_COLUMNS])}"
                )
        self.values = {name: value for name, value in options.items() if value is not None}
        for name in self.values.keys() & _REPEATABLE:
            value = self.values[name]
            self.values[name] = tuple(
                map(str, value if isinstance(value, list | tuple | set) else [value])
            )
        if "by" in self.values:
            by = self.values["by"]
            is_several = isinstance(by, list | tuple) and _are_columns(by)
            self.values["by"] = tuple(by) if is_several else (by,)
        if isinstance(self.values.get("segments"), str):
            self.values["segments"] = [self.values["segments"]]
        if "classes" in self.values:
            classes = self.values["classes"]
            if not isinstance(classes, Iterable):
                raise InputError(
                    f"classes= lists the labels, as in ['no', 'yes'], not {classes!r}."
                )
            self.values["classes"] = (
                classes.split(",") if isinstance(classes, str) else list(classes)
            )

        self.reading = self._group(ReadOptions)
        self.sizing = self._group(Sizing)
        self.wishes = self._group(
            Wishes, settings=self._group(Settings), layout=self._group(Layout)
        )

    def _group(self, kind: type[Group], **others: Any) -> Group:
        own = {
            part.name: self.values[part.name] for part in fields(kind) if part.name in self.values
        }
        return kind(**own | others)

    @property
    def needs(self) -> Needs:
        settings = self.wishes.settings
        return Needs(
            parse_cutoff(self.wishes.cutoff), settings.bins, settings.top_k, self.sizing.limit
        )

    @property
    def as_typed(self) -> dict[str, Any]:
        """With classes and a cost matrix as a command line has them."""
        typed = dict(self.values)
        if "classes" in typed:
            typed["classes"] = [str(label) for label in typed["classes"]]
        if not isinstance(cost := typed.get("cost", ""), str | Mapping):
            cells = read_matrix(cost, "--cost", is_transposed=False).tolist()
            typed["cost"] = ";".join(",".join(map(exact, line)) for line in cells)
        return typed

    def request(self, table: Table | None, truth: Any, models: Sequence[Answers]) -> Request:
        return self._group(
            Request,
            table=table,
            truth=truth,
            models=models,
            is_transposed=self.wishes.layout.rows == "predicted",
            needs_cutoff=self.wishes.needs_cutoff,
        )


def is_typable(value: object) -> bool:
    """Whether a value could have come from a command line, and so is no column of data."""
    if isinstance(value, Mapping):
        return bool(value) and all(
            isinstance(v, str | int | float | PathLike) for v in value.values()
        )
    if isinstance(value, list | tuple):
        return 0 < len(value) <= 100 and all(isinstance(part, str | PathLike) for part in value)
    return isinstance(value, str | int | float | PathLike)


def _are_columns(parts: Sequence[Any]) -> bool:
    """A list of columns or their names, and not the values of one column, which would repeat."""
    if all(isinstance(part, str) for part in parts):
        return len(set(parts)) == len(parts)
    return all(hasattr(part, "__len__") for part in parts)
