"""Which model to use, in plain words."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from fourfold.results.text.headline import yield_of_top
from fourfold.results.text.names import in_sentence, shown, shown_gap
from fourfold.wording import exact, listed, quoted

if TYPE_CHECKING:
    from fourfold.results.comparison import Comparison
    from fourfold.results.evaluation import Evaluation

#: The share of its goal by which a tied model may be behind, and still do.
_NEAR = 0.1


def verdict(cmp: Comparison) -> str:
    return " ".join(statements(cmp))


def statements(cmp: Comparison) -> list[str]:
    """What to do, and then what stands behind it."""
    goal = cmp.plan.goal
    name = in_sentence(goal, cmp.evaluations[0].figures)
    if cmp.best is None:
        return [f"No model can be picked: none of them has a {name} that counts."]
    leader = cmp[cmp.best]
    value, best = shown(goal, leader.expected.card.value(goal)), quoted(cmp.best)
    if leader.choice and leader.cutoff is not None:
        best += f" with the cutoff {exact(leader.cutoff)}"
    doubt = _doubt(cmp, leader, name)
    opening = f"{best} comes first" if doubt else f"Use {best}"

    reasons = []
    if cmp.tied:
        text = _tie(cmp, name, is_in_doubt=bool(doubt))
        reasons.append(_room_for_a_gap(cmp, cmp.best))
    elif len(cmp.ranking) == 1:
        text = f"{opening}: its {name} is {value}, and no other model qualifies."
    else:
        second = cmp.ranking[1]
        gap = cmp.gap_to_best(second)
        assert gap is not None
        text = (
            f"{opening}: it has the {'lowest' if goal.sign < 0 else 'best'} {name} ({value}), and "
            f"its lead of {shown_gap(goal, gap.difference)} over {quoted(second)} is more "
            "than chance."
        )
    if leader.choice and leader.choice.rule.goal is None:
        reasons.append(yield_of_top(leader))
    return [f"{doubt} {text}" if doubt else text, *reasons]


def _tie(cmp: Comparison, name: str, *, is_in_doubt: bool) -> str:
    models = [quoted(model) for model in (cmp.best, *cmp.tied)]
    if is_in_doubt or not cmp.passed or not all(_will_do(cmp, model) for model in cmp.tied):
        return f"It is a tie on {name} between {listed(models, 5)}."
    any_of = "any of" if len(models) > 2 else "either"
    return f"It is a tie on {name}: for that goal, {any_of} {listed(models, 5, 'or')} will do."


def _will_do(cmp: Comparison, model: str) -> bool:
    """On few rows even a far worse model ties with a good one, so the gap must be small too."""
    goal, gap, figures = cmp.plan.goal, cmp.gap_to_best(model), cmp[model].expected
    assert gap is not None
    most_behind = -min(goal.sign * gap.low, goal.sign * gap.high)
    is_near = gap.low <= 0 <= gap.high and most_behind <= _NEAR * abs(figures.card.value(goal))
    return is_near and not figures.is_no_better_than_idle(goal)


def _doubt(cmp: Comparison, leader: Evaluation, name: str) -> str | None:
    """What the reader has to know before the leader's name."""
    goal = cmp.plan.goal
    if leader.expected.is_no_better_than_idle(goal):
        idle = leader.card.idle_value(goal)
        return f"No model is clearly better than doing nothing ({name} {shown(goal, idle)})."
    if goal.metric.needs_matrix and leader.gives_one_class:
        return (
            f"The goal is won without skill: {quoted(leader.name)} gives every row the same class."
        )
    for ev in cmp.evaluations:
        # A ratio has no value when there are no errors to divide by, which may be the best of all.
        if cmp.standing(ev.name) == "undefined" and math.isinf(goal.metric.bounds[1]):
            return (
                f"{quoted(ev.name)} cannot be ranked on {name}: "
                f"{ev.expected.estimate(goal).reason}."
            )
    return None


def _room_for_a_gap(cmp: Comparison, best: str) -> str:
    goal = cmp.plan.goal
    gaps = [gap for other in cmp.tied if (gap := cmp.gap(best, other))]
    ends = [goal.sign * end for gap in gaps for end in (gap.low, gap.high)]
    own = cmp[best].expected.card.value(goal)
    subject, value, rounding = quoted(best), shown(goal, own), 1e-12 * abs(own)
    text = f"{subject} comes first ({value}), but that may be chance."
    if all(abs(gap.difference) <= rounding for gap in gaps):
        others = "do the others" if len(gaps) > 1 else "does the other"
        text = f"{subject} has {value}, and so {others}."
    if max(map(abs, ends)) <= rounding:
        return text
    if goal.metric.family == "class" and max(ends) > own > 1:
        return f"{text} The data allows a gap of any size."
    deficit = f" or a deficit of up to {shown_gap(goal, min(ends))}" if min(ends) < 0 else ""
    return f"{text} The data allows it a lead of up to {shown_gap(goal, max(ends))}{deficit}."
