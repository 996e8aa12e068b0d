"""The comparison of a run: cross-validation has chosen, and the test rows say how that went."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fourfold.caching import cached_property
from fourfold.finding import Finding
from fourfold.report.blocks import Block
from fourfold.results.comparison import Comparison
from fourfold.results.estimate import finite
from fourfold.results.evaluation import Evaluation
from fourfold.results.plan import Plan
from fourfold.results.result import warnings_first
from fourfold.scan.dataset import Dataset

#: Findings that arise where a cutoff is chosen, and so only in cross-validation.
_ABOUT_THE_CUTOFF = ("constraint-not-met", "top-splits-tie", "cutoff-flags-")


@dataclass(frozen=True)
class Setup:
    """How the models were trained."""

    training_rows: int
    folds: int
    seed: int
    #: How the test rows were picked.
    split: str
    features: Sequence[str]
    left_out: Mapping[str, str]
    giveaways: Sequence[str]


class TrainedComparison(Comparison):
    """Its figures are those of the test rows. `best` is the choice of `cross_validation`."""

    def __init__(
        self, data: Dataset, plan: Plan, cross_validation: Comparison, setup: Setup
    ) -> None:
        super().__init__(data, plan)
        self.cross_validation = cross_validation
        self.setup = setup
        self._ruled_out = {n for n in self if cross_validation.standing(n) == "ruled out"}

    @property
    def best(self) -> str:
        return self.cross_validation.in_order[0].name

    @cached_property
    def ranking(self) -> list[str]:
        """The choice, then the others as the test rows rank them."""
        order = self.ranked(self.plan.goal)
        return sorted(order, key=lambda name: name != self.best) if self.best in order else []

    @cached_property
    def ahead(self) -> list[str]:
        """The models that beat the choice on the test rows by more than chance."""
        gaps = {n: self.gap(n, self.best) for n in self.ranking[1:] if n not in self.tied}
        return [n for n, gap in gaps.items() if gap and self.plan.goal.sign * gap.difference > 0]

    @property
    def in_order(self) -> list[Evaluation]:
        return sorted(super().in_order, key=lambda ev: ev.name != self.best)

    def standing(self, name: str) -> str:
        return "ahead" if name in self.ahead else super().standing(name)

    @cached_property
    def verdict(self) -> str:
        from fourfold.training.verdict import verdict

        return verdict(self)

    @cached_property
    def findings(self) -> list[Finding]:
        from fourfold.training.verdict import missed_limits

        # That another goal would favour another model invites choosing by the test rows. What
        # ails the models that were not chosen stays with them, in `self[name].findings`.
        on_test = [
            f
            for f in super().findings
            if f.code != "goal-changes-winner" and f.model in (None, self.best)
        ]
        of_choice = [
            Finding(f.code, f.level, f"In cross-validation: {f.message}", f.model)
            for f in self.cross_validation.findings
            if f.code.startswith(_ABOUT_THE_CUTOFF) and f.model in (self.best, *self._ruled_out)
        ]
        return warnings_first([*on_test, *of_choice, *missed_limits(self)])

    def blocks(
        self, *, all: bool = False, explain: bool = False, gains: bool = False
    ) -> list[Block]:
        from fourfold.training.summary import with_training

        return with_training(self, super().blocks(all=all, explain=explain, gains=gains), all)

    def to_dict(self) -> dict[str, Any]:
        chosen = self.cross_validation
        estimates = {ev.name: ev.expected.estimate(chosen.plan.goal) for ev in chosen.in_order}
        return super().to_dict() | {
            "training": {
                "rows": self.setup.training_rows,
                "split": self.setup.split,
                "seed": self.setup.seed,
                "folds": self.setup.folds,
                "features": list(self.setup.features),
                "left_out": dict(self.setup.left_out),
                "cross_validation": [
                    {"name": name, "metric": chosen.goal}
                    | {end: finite(getattr(estimate, end)) for end in ("value", "low", "high")}
                    for name, estimate in estimates.items()
                ],
                "importance": [
                    {"column": column, "loss": finite(loss), "se": finite(se)}
                    for column, loss, se in self.importance
                ],
            }
        }
