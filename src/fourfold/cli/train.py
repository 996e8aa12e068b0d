"""The command `train`."""

from dataclasses import dataclass
from pathlib import Path
from shlex import quote
from typing import Annotated, ClassVar

from fourfold.cli.diagnosis import Diagnosis
from fourfold.cli.flags import (
    ClassFlags,
    Data,
    FigureFlags,
    FileFlags,
    FileName,
    GoalFlags,
    TruthColumn,
    flag,
    group,
    keywords,
)
from fourfold.cli.outputs import Outputs, tell
from fourfold.wording import listed


@group("Models and columns", 0)
@dataclass(kw_only=True)
class ModelFlags:
    models: Annotated[
        list[str] | None, flag("Some of tree,forest,logistic,boosted (all).", "A,B")
    ] = None
    drop: Annotated[list[str] | None, flag("Columns not to learn from.", "A,B")] = None
    features: Annotated[list[str] | None, flag("Learn from just these columns.", "A,B")] = None
    balance: Annotated[bool, flag("Weigh all classes alike while fitting.")] = False
    weight: Annotated[str | None, flag("Sampling weights.", "COL")] = None


@group("The split", 2)
@dataclass(kw_only=True)
class SplitFlags:
    test_size: Annotated[float | None, flag("The share of rows to test on (0.3).", "SHARE")] = None
    test: Annotated[FileName | None, flag("Test on this table instead.", "FILE")] = None
    group: Annotated[str | None, flag("Keep rows with one value on one side.", "COL")] = None
    time: Annotated[str | None, flag("Train on earlier rows, test on the latest.", "COL")] = None
    folds: Annotated[int | None, flag("Of the cross-validation (5).", "N")] = None
    seed: Annotated[int | None, flag("Of the split and the models (0).", "N")] = None


@group("Output", 6)
@dataclass(kw_only=True)
class TrainOutputs(Outputs):
    has_own_report: ClassVar[bool] = True


def train(
    data: Data,
    /,
    *,
    truth: TruthColumn = None,
    out: Annotated[
        FileName | None, flag("The folder for the models, predictions and report.", "DIR")
    ] = None,
    models: ModelFlags | None = None,
    classes: ClassFlags | None = None,
    split: SplitFlags | None = None,
    goal: GoalFlags | None = None,
    figures: FigureFlags | None = None,
    outputs: TrainOutputs | None = None,
    diagnosis: Diagnosis | None = None,
    reading: FileFlags | None = None,
) -> int:
    from fourfold import training
    from fourfold.training.run import BEST, PREDICTIONS, REPORT

    diagnosis = diagnosis or Diagnosis()
    options = keywords(models, classes, split, goal, figures, reading) | diagnosis.keywords
    run = training.train(data, truth=truth, out=out, **options)
    diagnosis.write_errors(run.comparison[run.comparison.best])
    outputs = outputs or TrainOutputs()
    if outputs.with_rows and outputs.report is None and out is not None:
        outputs.report = str(Path(out, REPORT))
    status = outputs.deliver(run.comparison)
    if out is None:
        tell("", "Nothing was saved. To keep the models, add --out DIR.")
    else:
        best = quote(str(Path(out, BEST)))
        tell(
            "",
            f"Wrote each model, {BEST}, {PREDICTIONS} and {REPORT} to {out}. Next:",
            f"  fourfold score NEW_ROWS.csv --model {best} --out scored.csv",
        )
        stale = {path.stem for path in Path(out).glob("*.skops")} - {*run.models, Path(BEST).stem}
        if stale:
            tell(
                f"Warning: {listed(sorted(stale))} in {out} come from an earlier run, and may have "
                f"been trained on the rows of this {PREDICTIONS}."
            )
    return status
