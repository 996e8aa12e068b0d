"""The commands `evaluate` and `compare`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os.path import lexists
from typing import Annotated

from fourfold.cli.diagnosis import Diagnosis
from fourfold.cli.flags import (
    ClassFlags,
    Data,
    FigureFlags,
    FileFlags,
    FileName,
    GoalFlags,
    RowFlags,
    ScaleFlags,
    TrustPickle,
    TruthColumn,
    flag,
    group,
    keywords,
)
from fourfold.cli.outputs import Outputs


@group("Gate against another model", 4)
@dataclass(kw_only=True)
class RivalFlags:
    no_worse_than: Annotated[
        str | None, flag("Fail unless every other model is shown to be no worse than this.", "NAME")
    ] = None
    margin: Annotated[float | None, flag("The loss on the goal to allow (0.01).", "X")] = None


def evaluate(
    data: Data,
    /,
    *,
    truth: TruthColumn = None,
    predicted: Annotated[str | None, flag("The column of predicted classes.", "COL")] = None,
    score: Annotated[
        str | None,
        flag("The positive class's score; or one column per class, as in 'Score_{class}'.", "COL"),
    ] = None,
    model: Annotated[
        FileName | None, flag("A fitted model, to predict the rows with.", "FILE")
    ] = None,
    trust_pickle: TrustPickle = False,
    classes: ClassFlags | None = None,
    rows: RowFlags | None = None,
    goal: GoalFlags | None = None,
    figures: FigureFlags | None = None,
    outputs: Outputs | None = None,
    diagnosis: Diagnosis | None = None,
    reading: FileFlags | None = None,
    scale: ScaleFlags | None = None,
) -> int:
    from fourfold import api

    diagnosis = diagnosis or Diagnosis()
    options = keywords(classes, rows, goal, figures, reading, scale) | diagnosis.keywords
    options["trust_pickle"] = trust_pickle
    result = api.evaluate(
        data, truth=truth, predicted=predicted, score=score, model=model, **options
    )
    diagnosis.write_errors(result)
    return (outputs or Outputs()).deliver(result)


def compare(
    data: Data,
    /,
    *,
    truth: TruthColumn = None,
    predicted: Annotated[
        list[str] | None, flag("A model's predicted classes. Repeatable.", "[NAME=]COL")
    ] = None,
    score: Annotated[
        list[str] | None,
        flag("A model's score, or its 'tree_{class}' columns. Repeatable.", "[NAME=]COL"),
    ] = None,
    model: Annotated[
        list[FileName] | None, flag("A fitted model. Repeatable.", "[NAME=]FILE")
    ] = None,
    trust_pickle: TrustPickle = False,
    classes: ClassFlags | None = None,
    rows: RowFlags | None = None,
    goal: GoalFlags | None = None,
    rival: RivalFlags | None = None,
    figures: FigureFlags | None = None,
    outputs: Outputs | None = None,
    diagnosis: Diagnosis | None = None,
    reading: FileFlags | None = None,
    scale: ScaleFlags | None = None,
) -> int:
    from fourfold import api
    from fourfold.loading import open_data
    from fourfold.options import Given

    diagnosis = diagnosis or Diagnosis()
    options = keywords(classes, rows, goal, rival, figures, reading, scale) | diagnosis.keywords
    options["trust_pickle"] = trust_pickle
    table = open_data(data, Given(options))
    result = api.compare(
        table,
        truth=truth,
        predicted=_columns(predicted, table.columns) if predicted else None,
        score=_columns(score, table.columns) if score else None,
        model=_files(model) if model else None,
        **options,
    )
    diagnosis.write_errors(result.in_order[0])
    return (outputs or Outputs()).deliver(result)


def _columns(given: Sequence[str], known: Sequence[str]) -> dict[str, str]:
    from fourfold.scan.naming import own_name, uniquely_named

    pairs = [_split(text, known.__contains__) for text in given]
    return uniquely_named([(name or own_name(c) or c, c) for name, c in pairs])


def _files(given: Sequence[FileName]) -> dict[str, str]:
    from fourfold.models.naming import names_of
    from fourfold.scan.naming import uniquely_named

    pairs = [_split(str(text), lexists) for text in given]
    own = iter(names_of([file for name, file in pairs if not name]))
    return uniquely_named([(name or next(own), file) for name, file in pairs], "FILE")


def _split(text: str, exists: Callable[[str], bool]) -> tuple[str, str]:
    """NAME=SOURCE, unless the whole is a source, as a folder such as 'fold=3' makes it."""
    name, equals, source = text.partition("=")
    return (name.strip(), source) if equals and name.strip() and not exists(text) else ("", text)
