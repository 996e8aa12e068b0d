"""Gates for CI. None can pass by accident: what is undefined or unproven fails."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from fourfold.results.cutoff_checks import broken_limit
from fourfold.results.estimate import finite
from fourfold.results.figures import Figures
from fourfold.scan.dataset import Dataset
from fourfold.stats.asks import Ask
from fourfold.stats.conditions import Condition
from fourfold.stats.metrics import METRICS
from fourfold.wording import number, percent, quoted

if TYPE_CHECKING:
    from fourfold.results.comparison import Comparison

MOST_UNANSWERED = 0.10
#: The rule of the gate that is about the rows, whichever model left the gaps.
ANSWERED = "rows answered"


@dataclass(frozen=True)
class Gate:
    rule: str
    model: str
    passed: bool
    #: The figure that was held against the limit.
    value: float
    message: str

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"value": finite(self.value)}


def of_comparison(cmp: Comparison) -> list[Gate]:
    """With a model to be no worse than, they test every other one; else the best."""
    rival, gates = cmp.plan.wishes.no_worse_than, []
    tested = [cmp.in_order[0].name] if rival is None else [name for name in cmp if name != rival]
    for requirement in cmp.plan.requirements:
        for name in tested if requirement.model is None else [requirement.model]:
            ev = cmp[name]
            gate = required(requirement.condition, ev.expected, ev.cross_fitted is not None)
            if requirement.model is None and rival is None and not cmp.is_trained:
                hint = f'Only the best model was tested; for another, write "NAME:{gate.rule}".'
                gate = replace(gate, message=f"{gate.message} {hint}")
            gates.append(gate)
    if rival is not None:
        gates += [_no_worse(cmp, name, rival) for name in tested]
    return gates + answered(cmp.data, tested[0]) if gates else []


def hollow(ask: Ask, figures: Figures) -> str | None:
    """Why a good value would say nothing good about the model, if it would not."""
    card = figures.card
    if np.count_nonzero(card.tallies.truth.support) < 2 and (
        ask.average or ask.metric.among in (None, "all")
    ):
        return "rows of one class are not enough evidence"
    if ask.metric.ignores_direction and card.value(replace(ask, metric=METRICS["roc_auc"])) < 0.5:
        return "the scores rank the wrong way round"
    return None


def required(condition: Condition, figures: Figures, is_cross_fitted: bool) -> Gate:
    figures.check(condition.ask)
    estimate = figures.estimate(condition.ask)
    value: float = getattr(estimate, condition.end)
    if math.isnan(value):
        found = f"it is undefined ({estimate.reason})"
    else:
        end = {"value": "it", "low": "the interval's lower end", "high": "the interval's upper end"}
        is_close = number(value) == number(condition.limit) and value != condition.limit
        found = f"{end[condition.end]} is {f'{value:.10g}' if is_close else number(value)}"
        if is_cross_fitted and condition.ask.metric.needs_matrix:
            found += " on rows that did not choose the cutoff"
    passed = bool(condition.shortfall(value) == 0)
    if passed and (doubt := hollow(condition.ask, figures)):
        passed, found = False, f"{found}, but {doubt}"
    return Gate(condition.text, figures.model, passed, value, f"{condition.text}: {found}.")


def _no_worse(cmp: Comparison, model: str, other: str) -> Gate:
    rule, gap = f"no worse than {other}", cmp.gap(model, other)
    goal, sign, margin = cmp.goal, cmp.plan.goal.sign, cmp.plan.margin
    if gap is None or hollow(cmp.plan.goal, cmp[other].figures):
        return _without_gap(cmp, model, other, rule)
    least_loss, most_loss = sorted((-sign * gap.low, -sign * gap.high))
    loss, most = number(-sign * gap.difference), number(most_loss)
    if most_loss <= margin:
        found = (
            f"on {goal} it is {f'at worst {most} behind' if most_loss > 0 else 'level or ahead'}"
        )
    elif least_loss > margin:
        found = f"on {goal} it is worse by {loss}"
    elif least_loss > 0:
        found = f"on {goal} it is worse by {loss}, and possibly by {most}"
    else:
        found = f"not enough evidence. On {goal} it may be {most} behind"
    passed, found = most_loss <= margin, f"{found}; the margin is {margin:g}"
    if passed and _has_stopped_deciding(cmp, model, other):
        passed, found = False, f"{found}. But it gives every row the same class"
    elif not passed and cmp.plan.goal.metric.family == "cost" and cmp.plan.wishes.margin is None:
        found += ". Say with --margin how much more cost you would accept"
    return Gate(rule, model, passed, most_loss, f"no worse than {quoted(other)}: {found}.")


def _without_gap(cmp: Comparison, model: str, other: str, rule: str) -> Gate:
    lacking = other if model in cmp.ranking else model
    found = f"has no {cmp.goal} that counts."
    if problem := broken_limit(cmp[lacking]):
        found = f"is ruled out, so the two cannot be compared. {problem}"
    message = f"no worse than {quoted(other)}: {quoted(lacking)} {found}"
    return Gate(rule, model, False, math.nan, message)


def _has_stopped_deciding(cmp: Comparison, model: str, other: str) -> bool:
    """A ranking can hold while the scores slide past the cutoff; only a user may not mind that."""
    if cmp.plan.wishes.goal is not None and not cmp.plan.goal.metric.needs_matrix:
        return False
    rival = cmp[other].expected
    return cmp[model].gives_one_class and "kappa" in rival and rival["kappa"].low > 0


def answered(data: Dataset, model: str) -> list[Gate]:
    """A model must not pass other gates by keeping silent on the hard rows, or on a rare class."""
    silent = sum(rows for rows, _ in data.unanswered.values())
    shares = {"the labelled rows": silent / (data.rows + silent)}
    # One gap in a tiny class is an accident.
    shares |= {
        f"the rows of {quoted(label)}": rows / every
        for label, (rows, every) in data.unanswered.items()
        if rows > 1
    }
    which, share = max(shares.items(), key=lambda pair: pair[1])
    if share <= MOST_UNANSWERED:
        return []
    source = " from one model or another," if len(data.models) > 1 else ""
    message = (
        f"{ANSWERED}: {percent(share)} of {which} have no prediction{source} and were left out. "
        f"Gates allow {MOST_UNANSWERED:.0%}; if the gaps are meant, remove those rows first."
    )
    return [Gate(ANSWERED, model, False, 1 - share, message)]
