"""What `train` gives, and the folder that it is saved to."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from fourfold.errors import InputError
from fourfold.finding import Finding
from fourfold.models.model import Model
from fourfold.models.predictor import Output
from fourfold.tables import check_target, whole_file, write_table
from fourfold.tables.names import free_names
from fourfold.training.comparison import TrainedComparison

BEST, PREDICTIONS, REPORT = "best.skops", "predictions.csv", "report.html"


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    comparison: TrainedComparison
    #: Fitted on the training rows, so that the figures are those of these very models.
    models: Mapping[str, Model]
    #: The test rows, with `<model>_Score_<class>` and `<model>_Predicted` for each model.
    predictions: pl.DataFrame
    inputs: Sequence[Path] = ()

    @property
    def best(self) -> Model:
        return self.models[self.comparison.best]

    @property
    def findings(self) -> list[Finding]:
        return self.comparison.findings

    def importance(self) -> pl.DataFrame:
        """How much the goal suffers when each column is shuffled, the largest loss first."""
        schema = {"column": pl.String, "loss": pl.Float64, "se": pl.Float64}
        return pl.DataFrame(list(self.comparison.importance), schema, orient="row")

    def to_dict(self) -> dict[str, Any]:
        return self.comparison.to_dict()

    def save(self, folder: str | Path) -> list[Path]:
        """Each model, the best one again, the predictions and the report."""
        from fourfold.models.storing import model_bytes

        paths = checked_targets(folder, self.models, self.inputs)
        # All drafts are finished before the first takes its place, so that a run that fails or is
        # killed on the way does not mix its files with those of an earlier one.
        with ExitStack() as stack:
            drafts = {p.name: stack.enter_context(whole_file(p, self.inputs)) for p in paths}
            for name, model in self.models.items():
                stored = model_bytes(model)
                for file in [f"{name}.skops", *([BEST] if model is self.best else [])]:
                    drafts[file].write_bytes(stored)
            write_table(self.predictions, drafts[PREDICTIONS])
            self.comparison.save(drafts[REPORT])
        return paths

    def __repr__(self) -> str:
        return repr(self.comparison)


def checked_targets(
    folder: str | Path, models: Iterable[str], inputs: Sequence[Path]
) -> list[Path]:
    if str(folder) in ("", "-") or "://" in str(folder):
        raise InputError(f"Cannot write to '{folder}'. Give --out the name of a local folder.")
    files = [*(f"{name}.skops" for name in models), BEST, PREDICTIONS, REPORT]
    paths = [Path(folder, file) for file in files]
    for path in paths:
        check_target(path, inputs)
    return paths


def with_answers(rows: pl.DataFrame, outputs: Mapping[str, Output]) -> pl.DataFrame:
    added = [
        column.alias(f"{name}_{column.name}")
        for name, output in outputs.items()
        for column in output.columns()
    ]
    names = free_names([column.name for column in added], rows.columns)
    return rows.hstack([column.alias(name) for column, name in zip(added, names, strict=True)])
