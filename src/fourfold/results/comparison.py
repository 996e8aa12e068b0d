"""Which of several models to use."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from fourfold.caching import cached_property
from fourfold.errors import InputError
from fourfold.finding import Finding
from fourfold.report.blocks import Block
from fourfold.results import checks, row_tables
from fourfold.results.cutoff_checks import broken_limit
from fourfold.results.estimate import finite
from fourfold.results.evaluation import Evaluation
from fourfold.results.figures import name_of
from fourfold.results.gates import Gate, hollow, of_comparison
from fourfold.results.main_figures import main_asks
from fourfold.results.plan import Plan, unknown_model
from fourfold.results.result import Result, warnings_first
from fourfold.results.stacking import stacked
from fourfold.results.text.verdict import verdict
from fourfold.scan.dataset import Dataset
from fourfold.stats.asks import Ask
from fourfold.stats.paired.gaps import Gap
from fourfold.stats.paired.testing import all_gaps
from fourfold.wording import quoted

if TYPE_CHECKING:
    import polars as pl

MOST_MODELS = 50


class Comparison(Result):
    """Models judged on the same rows. `cmp["tree"]` is one model's Evaluation."""

    def __init__(self, data: Dataset, plan: Plan) -> None:
        super().__init__(data, plan)
        self._models = {name: Evaluation(data, plan, name) for name in data.models}
        for evaluation in self.evaluations:
            evaluation.figures.check(plan.goal)
        problems = {ev.name: broken_limit(ev) for ev in self.evaluations}
        self._ruled_out = {name for name, problem in problems.items() if problem}
        if len(self._ruled_out) == len(self._models):
            name, problem = next(iter(problems.items()))
            raise InputError(f"No model has a cutoff that will do. For {quoted(name)}: {problem}")

    def __getitem__(self, name: str) -> Evaluation:
        if name not in self._models:
            raise unknown_model(name, self.data)
        return self._models[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._models)

    def __len__(self) -> int:
        return len(self._models)

    @property
    def evaluations(self) -> Sequence[Evaluation]:
        return list(self._models.values())

    @property
    def goal(self) -> str:
        return name_of(self.plan.goal, self.data.classes, self.data.truth.positive)

    def ranked(self, ask: Ask) -> list[str]:
        """The models that have a value for this, best first; equal ones in the order given."""
        merit = {
            ev.name: ask.sign * ev.expected.card.value(ask)
            for ev in self.evaluations
            if ev.name not in self._ruled_out
            and not ev.card.lacks(ask.metric)
            and not (ask.metric.ignores_direction and hollow(ask, ev.figures))
        }
        defined = [name for name in merit if not math.isnan(merit[name])]
        return sorted(defined, key=lambda name: -float(f"{merit[name]:.13g}"))

    @cached_property
    def ranking(self) -> list[str]:
        return self.ranked(self.plan.goal)

    @property
    def best(self) -> str | None:
        """The leader on the goal; None where the goal is undefined for every model."""
        return self.ranking[0] if self.ranking else None

    @cached_property
    def tied(self) -> list[str]:
        """The other models that cannot be told from the best."""
        alpha = self.plan.wishes.settings.alpha
        gaps = {name: self.gap_to_best(name) for name in self.ranking[1:]}
        return [name for name, gap in gaps.items() if gap and gap.p_adjusted >= alpha]

    @cached_property
    def verdict(self) -> str:
        return verdict(self)

    @cached_property
    def _gaps(self) -> dict[tuple[str, str], Gap]:
        rivals = [ev for ev in self.evaluations if ev.name in self.ranking]
        cards, choices = [ev.expected.card for ev in rivals], [ev.choice for ev in rivals]
        found = all_gaps(cards, choices, self.plan.goal)
        return {(rivals[a].name, rivals[b].name): gap for (a, b), gap in found.items()}

    def gap(self, a: str, b: str) -> Gap | None:
        """The goal of `a` minus that of `b`; None where either has none."""
        if (b, a) in self._gaps:
            return self._gaps[b, a].reversed()
        return self._gaps.get((a, b))

    def gap_to_best(self, name: str) -> Gap | None:
        return None if self.best is None else self.gap(name, self.best)

    def _pair_rows(self) -> list[dict[str, Any]]:
        numbers = ("difference", "low", "high", "se", "z", "p", "p_adjusted")
        return [
            {"a": a, "b": b, "metric": self.goal}
            | {name: finite(getattr(gap, name)) for name in numbers}
            | {"method": gap.method}
            for (a, b), gap in self._gaps.items()
        ]

    def pairs(self) -> pl.DataFrame:
        """Every pair's gap on the goal (a minus b), with its interval and p-values."""
        import polars as pl

        return pl.DataFrame(self._pair_rows(), infer_schema_length=None)

    def leaderboard(self) -> pl.DataFrame:
        """One row for each model, best first: the goal, its gap to the leader, the main metrics."""
        import polars as pl

        rows = []
        for ev in self.in_order:
            goal, gap = ev.expected.estimate(self.plan.goal), self.gap_to_best(ev.name)
            rows.append(
                {"model": ev.name, "standing": self.standing(ev.name), "cutoff": ev.cutoff}
                | {self.goal: goal.value, "low": goal.low, "high": goal.high}
                | {"gap": gap and gap.difference, "p_adjusted": gap and gap.p_adjusted}
                | {
                    ask.name: ev.expected.card.value(ask)
                    for ask in main_asks(ev.card)
                    if ask.name != self.goal
                }
            )
        return pl.DataFrame(rows, infer_schema_length=None)

    def errors(
        self, cell: str | None = None, *, actual: Any = None, predicted: Any = None
    ) -> pl.DataFrame:
        """Those of the best model; `cmp["tree"].errors()` gives another's."""
        return self.in_order[0].errors(cell, actual=actual, predicted=predicted)

    def disagreements(self, a: str | None = None, b: str | None = None) -> pl.DataFrame:
        """The rows to which two models give different classes; by default the two leaders."""
        names = dict.fromkeys(
            n for n in (a, b, *(ev.name for ev in self.in_order)) if n is not None
        )
        if len(names) < 2:
            raise InputError("Disagreements need two models, and there is only one.")
        first, second, *_ = names
        return row_tables.disagreements(self[first], self[second])

    def segments(self) -> pl.DataFrame:
        """Each model's `segments()`, with a first column that names the model."""
        return stacked("model", {ev.name: ev.segments() for ev in self.in_order})

    @property
    def in_order(self) -> list[Evaluation]:
        """Best first, and last those that have no place."""
        return [self[name] for name in dict.fromkeys([*self.ranking, *self._models])]

    def standing(self, name: str) -> str:
        if name not in self.ranking:
            is_undefined = math.isnan(self[name].expected.card.value(self.plan.goal))
            return "undefined" if is_undefined and name not in self._ruled_out else "ruled out"
        return "best" if name == self.best else "tied" if name in self.tied else "behind"

    @cached_property
    def findings(self) -> list[Finding]:
        own = [finding for ev in self.in_order for finding in ev.own_findings]
        return warnings_first(
            [*checks.of_data(self.data), *checks.of_goal(self), *checks.of_rival(self), *own]
        )

    @cached_property
    def gates(self) -> list[Gate]:
        return of_comparison(self)

    def blocks(
        self, *, all: bool = False, explain: bool = False, gains: bool = False
    ) -> list[Block]:
        from fourfold.results.text.comparison_summary import comparison_summary

        return comparison_summary(self, everything=all, explain=explain, gains=gains)

    def _comparison_dict(self) -> dict[str, Any]:
        return {
            "goal": self.goal,
            "best": self.best,
            "tied": self.tied,
            "verdict": self.verdict,
            "baseline": finite(self.evaluations[0].card.idle_value(self.plan.goal)),
            "pairs": self._pair_rows(),
        }
