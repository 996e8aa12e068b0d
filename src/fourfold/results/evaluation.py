"""How good one model is."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from fourfold.caching import cached_property
from fourfold.errors import InputError
from fourfold.finding import Finding
from fourfold.report.blocks import Block
from fourfold.results import checks, curves, row_tables, segments
from fourfold.results.estimate import Estimate, finite
from fourfold.results.figures import Figures
from fourfold.results.gates import Gate, answered, required
from fourfold.results.matrix import Matrix
from fourfold.results.plan import Plan
from fourfold.results.result import Result, warnings_first
from fourfold.results.segments import Segment
from fourfold.results.spread import Spread
from fourfold.scan.dataset import Dataset
from fourfold.stats.cutoffs.choice import Choice
from fourfold.stats.scorecard import Scorecard
from fourfold.tally.rows import NATURAL_CUTOFF
from fourfold.wording import quoted

if TYPE_CHECKING:
    import polars as pl


class Evaluation(Result):
    """Each figure is worked out when it is first asked for: `ev["recall"]`, `ev["f1_macro"]`,
    `ev["precision[Red]"]`.
    """

    def __init__(
        self, data: Dataset, plan: Plan, name: str, known: Scorecard | None = None
    ) -> None:
        super().__init__(data, plan)
        self.name = name
        tallies = data.models[name]
        card = known.at(None) if known else Scorecard(tallies, None, plan.wishes.settings)
        prediction = tallies.prediction

        #: How the cutoff was chosen, where a rule did that.
        self.choice: Choice | None = None
        if prediction.has_one_score and plan.rule:
            self.choice = Choice.of(card, plan.rule)
            card = self.choice.card
        elif prediction.has_one_score and plan.cutoff is not None:
            card = card.at(plan.cutoff)
        elif prediction.has_one_score and prediction.labels is None:
            card = card.at(data.saved_cutoffs.get(name, NATURAL_CUTOFF.get(prediction.scale)))
        self.card = card
        self.figures = Figures(card, data.classes, name)

    @property
    def cutoff(self) -> float | None:
        """A row is flagged when its score is above this. None where labels make the matrix."""
        return self.card.cutoff

    @property
    def error_bound(self) -> float:
        """How far any ROC AUC can be from exact because scores were joined on a grid; else 0."""
        return self.error_bounds.get("roc_auc", 0.0)

    @property
    def error_bounds(self) -> dict[str, float]:
        """The same for each ranking metric. Empty where all are exact."""
        return dict(self.card.tallies.error_bounds)

    @property
    def near_best(self) -> tuple[float, float] | None:
        """The range of cutoffs that are nearly as good as a chosen one."""
        return self.choice.near_best if self.choice else None

    @cached_property
    def cross_fitted(self) -> Figures | None:
        """What a chosen cutoff yields on rows that did not choose it."""
        card = self.choice.cross_fitted if self.choice else None
        return None if card is None else Figures(card, self.data.classes, self.name)

    @property
    def expected(self) -> Figures:
        """The figures to go by: the cross-fitted ones where there are any."""
        return self.cross_fitted or self.figures

    @property
    def gives_one_class(self) -> bool:
        """Whether every row gets the same answer."""
        return self.card.has_matrix and not np.ptp(self.card.counts.confusion.predicted)

    def __getitem__(self, metric: str) -> Estimate:
        return self.figures[metric]

    def __contains__(self, metric: str) -> bool:
        return metric in self.figures

    def __iter__(self) -> Iterator[str]:
        return iter(self.figures)

    @property
    def matrix(self) -> Matrix:
        if not self.card.has_matrix:
            raise InputError(
                f"{quoted(self.name)} is no probability, "
                "so it has no natural cutoff and no matrix. "
                "Give a cutoff, as a number or as best."
            )
        return Matrix(self.card.counts.confusion, self.data.classes, self.plan.wishes.layout)

    def at(self, cutoff: float | str) -> Evaluation:
        """The same model at another cutoff, or at the "best" one."""
        prediction = self.card.tallies.prediction
        if cutoff is None:
            raise InputError('at() takes a cutoff: a number, or "best".')
        if prediction.scores is None:
            raise InputError(f"at() needs scores, and {quoted(self.name)} has only labels.")
        if not prediction.has_one_score:
            raise InputError(
                "at() needs one class against the rest. Pass positive= and cutoff= to evaluate."
            )
        return Evaluation(self.data, self.plan.at(cutoff, self.data), self.name, self.card)

    def metrics(self) -> pl.DataFrame:
        """One row for each metric, with its interval and the do-nothing baseline."""
        return self.figures.frame()

    def per_class(self) -> pl.DataFrame:
        """One row for each class: its metrics against the rest, then their intervals' ends."""
        return self.figures.per_class_frame()

    def curve(
        self, kind: str = "roc", *, label: Any = None, points: int | None = None
    ) -> pl.DataFrame:
        """roc, pr, gain, lift, calibration, net_benefit, or any metric's name for it by cutoff.

        `label` picks a class other than the positive one; `points` thins the curve.
        """
        import polars as pl

        return pl.DataFrame(curves.curve(self.figures, kind, label, points))

    def gains(self, groups: int = 10, *, label: Any = None) -> pl.DataFrame:
        """Response, lift and captured share for equal slices of the rows, highest scores first."""
        import polars as pl

        return pl.DataFrame(curves.gains(self.figures, groups, label))

    @cached_property
    def groups(self) -> dict[str, list[Segment]]:
        """For each column of `by=`, its groups."""
        return {g.levels.column: segments.groups_of(self, g) for g in self.data.groupings}

    @cached_property
    def weak_segments(self) -> list[Segment]:
        """Found by searching the other columns, or those named in `segments=`."""
        row_tables.check_held(self.data, "The search for weak segments")
        wanted = self.plan.wishes.segments
        return segments.search(self, None if isinstance(wanted, bool) else wanted)

    @property
    def parts(self) -> list[Segment]:
        """The weak segments and the groups, as far as they were asked for."""
        weak = self.weak_segments if self.plan.wishes.segments else []
        return [*weak, *(group for groups in self.groups.values() for group in groups)]

    def segments(self) -> pl.DataFrame:
        """One row for each of `parts`; if none were asked for, for each weak segment."""
        return segments.frame(self)

    def errors(
        self, cell: str | None = None, *, actual: Any = None, predicted: Any = None
    ) -> pl.DataFrame:
        """The misclassified rows, most confident first, with their numbers and all columns.

        `cell` is "fp" or "fn"; or filter by the `actual` class, the `predicted` one, or both.
        """
        return row_tables.errors(self, cell, actual, predicted)

    def row_table(self) -> pl.DataFrame:
        """Every row that was judged, with the model's answer."""
        return row_tables.of_model(self, np.arange(len(self.data.truth)))

    @property
    def evaluations(self) -> Sequence[Evaluation]:
        return [self]

    @cached_property
    def own_findings(self) -> list[Finding]:
        """Those about the model and not the data."""
        from_scan = [finding for finding in self.data.findings if finding.model == self.name]
        return [*checks.of_model(self), *from_scan]

    @cached_property
    def findings(self) -> list[Finding]:
        return warnings_first([*self.own_findings, *checks.of_data(self.data)])

    @cached_property
    def gates(self) -> list[Gate]:
        gates = [
            required(requirement.condition, self.expected, self.cross_fitted is not None)
            for requirement in self.plan.requirements
            if requirement.model in (None, self.name)
        ]
        return gates + answered(self.data, self.name) if gates else []

    def blocks(
        self, *, all: bool = False, explain: bool = False, gains: bool = False
    ) -> list[Block]:
        from fourfold.results.text.evaluation_summary import evaluation_summary

        return evaluation_summary(self, everything=all, explain=explain, gains=gains)

    def model_dict(self) -> dict[str, Any]:
        """This model's entry under "models" in `to_dict()`."""
        entry = {
            "name": self.name,
            "cutoff": finite(self.cutoff),
            **(self.matrix.to_dict() if self.card.has_matrix else {"matrix": None}),
            "metrics": self.figures.to_dict(),
            "per_class": self.figures.per_class_dict(),
            "error_bound": self.error_bound,
        }
        if self.error_bounds:
            entry["error_bounds"] = self.error_bounds
        if self.choice:
            entry["rows_flagged"] = self.choice.rows_flagged
        if self.cross_fitted and self.near_best:
            entry["near_best"] = [finite(cutoff) for cutoff in self.near_best]
            entry["cross_fitted"] = self.cross_fitted.to_dict()
        asks = segments.listed_asks(self, self.parts)
        entry["segments"] = [part.to_dict(asks) for part in self.parts]
        if self.groups and self.data.origin:
            entry["error_bound_in_groups"] = max(p.evaluation.error_bound for p in self.parts)
        if self.groups:
            entry["by"] = {
                column: {ask.name: Spread(ask, groups).to_dict() for ask in asks}
                for column, groups in self.groups.items()
            }
        return entry
