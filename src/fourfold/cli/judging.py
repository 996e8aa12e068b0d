"""The commands `evaluate` and `compare`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from fourfold.cli.diagnosis import Diagnosis
from fourfold.cli.flags import (
    ClassFlags,
    Data,
    FigureFlags,
    FileFlags,
    GoalFlags,
    RowFlags,
    ScaleFlags,
    TruthColumn,
    flag,
    group,
    keywords,
)
from fourfold.cli.outputs import Outputs
from fourfold.errors import InputError, quoted

TrustPickle = Annotated[bool, flag("Allow pickle and joblib files, which can run any code.")]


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
    model: Annotated[str | None, flag("A fitted model, to predict the rows with.", "FILE")] = None,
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

    options = keywords(classes, rows, goal, figures, reading, scale)
    diagnosis = diagnosis or Diagnosis()
    options |= diagnosis.keywords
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
    model: Annotated[list[str] | None, flag("A fitted model. Repeatable.", "[NAME=]FILE")] = None,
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
    from pathlib import Path

    from fourfold import api
    from fourfold.options import Given
    from fourfold.scan.naming import own_name

    options = keywords(classes, rows, goal, rival, figures, reading, scale)
    diagnosis = diagnosis or Diagnosis()
    options |= diagnosis.keywords
    options["trust_pickle"] = trust_pickle
    table = api.open_data(data, Given(options))

    def columns(given: list[str] | None) -> dict[str, str] | None:
        return _by_name(
            [
                (own_name(c) or c, c) if c in table.columns else _split(c, own_name)
                for c in given or ()
            ]
        )

    files = [
        (Path(f).stem, f) if Path(f).exists() else _split(f, lambda p: Path(p).stem)
        for f in model or ()
    ]
    result = api.compare(
        table,
        truth=truth,
        predicted=columns(predicted),
        score=columns(score),
        model=_by_name(files),
        **options,
    )
    diagnosis.write_errors(result.in_order[0])
    return (outputs or Outputs()).deliver(result)


def _split(text: str, default_name: Callable[[str], str | None]) -> tuple[str, str]:
    name, equals, source = text.partition("=")
    return (name.strip(), source) if equals and name.strip() else (default_name(text) or text, text)


def _by_name(pairs: list[tuple[str, str]]) -> dict[str, str] | None:
    names = [name for name, _ in pairs]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"Two models are named {quoted(twice)}. Name each one, as in NAME=COLUMN.")
    return dict(pairs) or None
