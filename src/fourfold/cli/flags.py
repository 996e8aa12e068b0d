"""Groups of flags that several commands share. A flag has the name of its Python keyword."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter

from fourfold.choices import Case, Engine, MatrixRows, Normalize, ScoreType

#: The value stays text. With Path among its types, a shell completes it as a file's name.
FileName = str | Path


def flag(text: str, metavar: str | None = None, **traits: Any) -> Parameter:
    return Parameter(help=text, metavar=metavar, **traits)


def group(title: str, place: int) -> Parameter:
    """Makes a dataclass's fields flags of the command itself, listed under this title."""
    return Parameter(name="*", group=Group(title, sort_key=place))


def keywords(*groups: Any) -> dict[str, Any]:
    """What was given on the command line, as keywords for the Python call."""
    given = {name: value for each in groups if each for name, value in asdict(each).items()}
    return {
        name: value for name, value in given.items() if value is not None and value is not False
    }


def metric_names(_: object) -> list[str]:
    from fourfold.stats.asks import AVERAGES
    from fourfold.stats.metrics import METRICS

    per_class = [name for name, metric in METRICS.items() if metric.is_per_class]
    return [*METRICS, *(f"{name}_{average}" for name in per_class for average in AVERAGES)]


Data = Annotated[
    FileName,
    flag(
        "A CSV, TSV, Excel, Parquet, Arrow, JSON Lines or .yxdb file, a folder or glob of them, "
        "or - for standard input.",
    ),
]
TruthColumn = Annotated[str | None, flag("The column with each row's real class.", "COL")]
TrustPickle = Annotated[bool, flag("Allow pickle and joblib files, which can run any code.")]


@group("Classes", 1)
@dataclass(kw_only=True)
class ClassFlags:
    positive: Annotated[str | None, flag("The class that you are looking for.", "LABEL")] = None
    classes: Annotated[str | None, flag("All classes, in the order to show: yes,no.", "A,B")] = None
    prevalence: Annotated[
        str | None, flag("The real share of positives, if the data was oversampled.", "SHARE")
    ] = None
    case: Annotated[Case | None, flag("Whether Cat and cat are one class or two.", "HOW")] = None


@group("Rows", 2)
@dataclass(kw_only=True)
class RowFlags:
    weight: Annotated[str | None, flag("Sampling weights.", "COL")] = None
    count: Annotated[str | None, flag("How many identical rows a row stands for.", "COL")] = None
    score_type: Annotated[
        ScoreType | None,
        flag("What the score is; confidence is the probability of the predicted label.", "TYPE"),
    ] = None
    truth_file: Annotated[FileName | None, flag("Take the truth from this file.", "FILE")] = None
    on: Annotated[str | None, flag("The ID column that joins the truth file.", "COL")] = None


@group("Goal and cutoff", 3)
@dataclass(kw_only=True)
class GoalFlags:
    goal: Annotated[
        str | None,
        flag(
            "What ranks models and picks the cutoff: f1, f1_macro, 'recall[Red]'.",
            "METRIC",
            completer=metric_names,
        ),
    ] = None
    cutoff: Annotated[str | None, flag("Flag scores above this number, or: best.", "X")] = None
    cost: Annotated[
        str | None,
        flag(
            "Costs, which become the goal and pick the cutoff: fn=10,fp=1; a column, as in "
            "fn=amount; or a matrix, '0,1,5;2,0,1;9,3,0', in the order of --classes.",
            "COSTS",
        ),
    ] = None
    top: Annotated[str | None, flag("Flag this many of the highest scores: 300, 10%.", "N")] = None
    subject_to: Annotated[
        list[str] | None,
        flag("A limit on the cutoff: 'recall>=0.9'. Repeatable.", "RULE", completer=metric_names),
    ] = None


@group("Figures", 5)
@dataclass(kw_only=True)
class FigureFlags:
    require: Annotated[
        list[str] | None,
        flag(
            "A gate: 'recall>=0.8', or on the interval, 'recall.low>=0.7'. Repeatable.",
            "RULE",
            completer=metric_names,
        ),
    ] = None
    confidence: Annotated[float | None, flag("Of the intervals (0.95).", "SHARE")] = None
    beta: Annotated[float | None, flag("Of fbeta; above 1 favours recall (1).", "B")] = None
    top_k: Annotated[int | None, flag("Of top_k_accuracy (2).", "K")] = None
    bins: Annotated[int | None, flag("Calibration bins (10).", "N")] = None
    rows: Annotated[
        MatrixRows | None,
        flag("The rows of a matrix, typed or printed; predicted is Alteryx's layout.", "AXIS"),
    ] = None
    normalize: Annotated[Normalize | None, flag("Show the matrix as shares.", "OF")] = None


@group("Many rows", 9)
@dataclass(kw_only=True)
class ScaleFlags:
    engine: Annotated[
        Engine | None,
        flag("What counts the rows. By default, batches above 50 million.", "NAME"),
    ] = None
    master: Annotated[str | None, flag("The Spark cluster; else all local cores.", "URL")] = None
    max_memory: Annotated[str | None, flag("Read in batches to stay under: 2GB.", "SIZE")] = None


@group("Reading the file", 8)
@dataclass(kw_only=True)
class FileFlags:
    missing: Annotated[
        list[str] | None, flag("A value that means missing. Repeatable.", "WORD")
    ] = None
    sheet: Annotated[str | None, flag("The workbook's sheet.", "NAME")] = None
    encoding: Annotated[str | None, flag("If not UTF-8, UTF-16 or cp1252.", "NAME")] = None
    delimiter: Annotated[str | None, flag("What separates cells.", "CHAR")] = None
    decimal: Annotated[str | None, flag("The decimal mark: . or ,", "CHAR")] = None
