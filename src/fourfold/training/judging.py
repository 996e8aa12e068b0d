"""Every figure of a run comes from `compare`: on held-out training rows to choose, and on the test
rows to report.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from fourfold import api
from fourfold.errors import InputError
from fourfold.results.comparison import Comparison
from fourfold.results.plan import Plan
from fourfold.scan.costs import Costs
from fourfold.scan.dataset import Dataset
from fourfold.stats.cutoffs.rule import Capacity
from fourfold.tables import Table
from fourfold.tally.arrays import Array
from fourfold.tally.tallies import Tallies
from fourfold.tally.weights import Weights
from fourfold.training.examples import Examples
from fourfold.training.holdout import Holdout

_PICK_A_CUTOFF = ("cutoff", "top", "subject_to")
_ONLY_REPORT = ("require", "no_worse_than", "margin", "by", "segments")


def refuse_loose_columns(options: Mapping[str, Any]) -> None:
    prices = Costs.parse(options["cost"], False).by_row.values() if "cost" in options else ()
    columns = [options.get("weight", ""), *options.get("by", ()), *prices]
    if not all(isinstance(column, str) for column in columns):
        raise InputError(
            "train splits the rows, so weight, by and costs per row must be columns of the table. "
            "Add them to it, and pass their names."
        )


@dataclass(frozen=True)
class Judge:
    examples: Examples
    options: Mapping[str, Any]

    def rehearse(self, names: list[str]) -> None:
        """With a model that is always right, so that a bad option fails before any fitting."""
        codes, classes = self.examples.codes, len(self.examples.classes)
        chances = np.random.default_rng(0).random((len(codes), classes)) / classes
        chances[np.arange(len(codes)), codes] += 1
        chances /= chances.sum(axis=1, keepdims=True)
        self._judged(self.examples.table(), dict.fromkeys(names, chances), self.options)

    def choose(self, rows: Array, chances: Mapping[str, Array], holdout: Holdout) -> Comparison:
        options = _without(self.options, _ONLY_REPORT)
        if "top" in options and not (capacity := Capacity.parse(options["top"])).is_share:
            # A number of rows is meant for as many rows as the report shows.
            options["top"] = f"{min(100, 100 * capacity.amount / len(holdout.split.test)):.6g}%"
        data, plan = self._judged(self.examples.table(rows), chances, options)
        return Comparison(allowing_for_copies(data, holdout.copies_among(rows)), plan)

    def report(
        self,
        table: Table,
        chances: Mapping[str, Array],
        cutoffs: Mapping[str, float],
        *,
        is_bare: bool = False,
    ) -> tuple[Dataset, Plan]:
        """At cutoffs that were chosen before. `is_bare` leaves out gates and segments."""
        options = _without(self.options, (*_PICK_A_CUTOFF, *(_ONLY_REPORT if is_bare else ())))
        if not cutoffs:
            return self._judged(table, chances, options)
        # Any fixed cutoff keeps these rows from choosing one; each model's own then replaces it.
        data, plan = self._judged(table, chances, options | {"cutoff": 0.5})
        return replace(data, saved_cutoffs=cutoffs), replace(plan, cutoff=None)

    def _judged(
        self, table: Table, chances: Mapping[str, Array], options: Mapping[str, Any]
    ) -> tuple[Dataset, Plan]:
        truth, classes = self.examples.truth, self.examples.classes
        scores = {
            name: pl.DataFrame(dict(zip(classes, own.T, strict=True)))
            for name, own in chances.items()
        }
        if len(scores) > 1:
            several = api.compare(table, truth=truth, score=scores, **options)
            return several.data, several.plan
        ((name, score),) = scores.items()
        gates = [gate.removeprefix(f"{name}:") for gate in options.get("require", ())]
        options = {**options, "require": gates}
        one = api.evaluate(table, truth=truth, score=score, **options)
        return replace(one.data, models={name: one.data.models[one.name]}), one.plan


def cutoffs_of(chosen: Comparison) -> dict[str, float]:
    """Empty where no option asked for a cutoff."""
    if chosen.plan.rule is None and chosen.plan.cutoff is None:
        return {}
    return {ev.name: ev.cutoff for ev in chosen.evaluations if ev.cutoff is not None}


def allowing_for_copies(data: Dataset, copies: Array) -> Dataset:
    """Every row still counts in each value, but copies inform an interval only as one row does."""
    if copies.max() == 1:
        return data
    mass = np.ones(len(copies)) if data.truth.weights is None else data.truth.weights.mass
    truth = replace(data.truth, weights=Weights(mass, 1 / copies))
    models = {name: Tallies(truth, own.prediction) for name, own in data.models.items()}
    return replace(data, truth=truth, models=models)


def _without(options: Mapping[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in names}
