"""What an Evaluation and a Comparison have in common."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fourfold.caching import cached_property
from fourfold.finding import Finding
from fourfold.report.blocks import Block
from fourfold.results.gates import Gate
from fourfold.results.plan import Plan
from fourfold.scan.dataset import Dataset

if TYPE_CHECKING:
    from fourfold.report.charts.picture import Chart
    from fourfold.results.evaluation import Evaluation

#: The version of the JSON shape. Keys are only ever added within a version.
FORMAT = 1


class Result(ABC):
    #: For a trained model: each column, how much the goal suffers when it is shuffled, and the
    #: standard error of that. The column that matters most comes first.
    importance: Sequence[tuple[str, float, float]] = ()

    def __init__(self, data: Dataset, plan: Plan) -> None:
        self.data = data
        self.plan = plan

    @property
    def rows(self) -> int:
        return self.data.rows

    @property
    def rows_left_out(self) -> int:
        return self.data.rows_left_out

    @property
    def classes(self) -> list[str]:
        return list(self.data.classes.names)

    @property
    def positive(self) -> str | None:
        return self.data.positive

    @property
    def is_binary(self) -> bool:
        """Whether there are two classes, and one of them is the positive one."""
        return self.data.truth.classes == 2 and self.data.truth.positive is not None

    @property
    def is_trained(self) -> bool:
        """Whether the rows are those that `train` held out."""
        return self.data.recipe.get("command") == "train"

    @cached_property
    def is_weighted(self) -> bool:
        """Whether the figures are sums of weights, and not numbers of rows."""
        weights = self.data.truth.weights
        return not (weights is None or weights.are_counts or (weights.mass == 1).all())

    @property
    @abstractmethod
    def evaluations(self) -> Sequence[Evaluation]:
        """One for each model, in the order given."""

    @property
    def in_order(self) -> list[Evaluation]:
        """The same, best first."""
        return list(self.evaluations)

    @property
    @abstractmethod
    def findings(self) -> list[Finding]:
        """Warnings first, then notes."""

    @property
    @abstractmethod
    def gates(self) -> list[Gate]: ...

    @property
    def passed(self) -> bool:
        """Whether every gate passed."""
        return all(gate.passed for gate in self.gates)

    @abstractmethod
    def blocks(
        self, *, all: bool = False, explain: bool = False, gains: bool = False
    ) -> list[Block]:
        """The summary, ready to be drawn."""

    def _comparison_dict(self) -> dict[str, Any] | None:
        return None

    def to_dict(self) -> dict[str, Any]:
        """Everything, as strict JSON: an undefined value is None, and labels are text."""
        return {
            "format": FORMAT,
            "rows": self.rows,
            "rows_left_out": self.rows_left_out,
            "classes": self.classes,
            "support": self.data.truth.support.tolist(),
            "positive": self.positive,
            "confidence": self.plan.wishes.settings.confidence,
            "findings": [finding.to_dict() for finding in self.findings],
            "gates": [gate.to_dict() for gate in self.gates],
            "models": [evaluation.model_dict() for evaluation in self.evaluations],
            "comparison": self._comparison_dict(),
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), allow_nan=False)

    def summary(self, *, all: bool = False, explain: bool = False, gains: bool = False) -> str:
        """What the command prints."""
        from fourfold.report.terminal import as_text

        return as_text(self.blocks(all=all, explain=explain, gains=gains))

    def to_markdown(self, *, all: bool = False, explain: bool = False, gains: bool = False) -> str:
        from fourfold.report.markdown import as_markdown

        # A log is read from its end, where the gates are, and a pull request from its top.
        *page, last = self.blocks(all=all, explain=explain, gains=gains)
        return as_markdown([last, *page] if self.gates else [*page, last])

    def save(self, path: str | Path, *, with_rows: bool = False) -> Path:
        """Write the report: one offline HTML page. It holds data rows only with `with_rows`."""
        from fourfold.results.publishing.page import save_page

        return save_page(self, path, with_rows=with_rows)

    def export(self, path: str | Path) -> Path:
        """Write every table to a formatted Excel workbook."""
        from fourfold.results.publishing.workbook import save_workbook

        return save_workbook(self, path)

    def plot(self, kind: str = "roc", *, label: Any = None) -> Chart:
        """matrix, roc, pr, gain, lift, deciles, scores, calibration, tradeoff, cost, leaderboard
        or importance. `label` picks one of several classes; `.save("roc.png")` writes the chart.
        """
        from fourfold.results.publishing.plots import plot

        return plot(self, kind, label)

    def _repr_html_(self) -> str:
        from fourfold.results.publishing.plots import notebook_html

        return notebook_html(self)

    def __repr__(self) -> str:
        return self.summary()


def warnings_first(findings: Sequence[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: finding.level != "warning")
