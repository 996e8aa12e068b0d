"""Which model to use, in plain words."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fourfold.errors import listed, quoted
from fourfold.finding import Finding
from fourfold.report.wording import exact
from fourfold.results.main_figures import plain_ask
from fourfold.results.text.names import in_sentence, shown, shown_gap

if TYPE_CHECKING:
    from fourfold.results.comparison import Comparison

_COMMON_GOALS = ("roc_auc", "average_precision", "accuracy", "balanced_accuracy", "f1", "recall")


def verdict(cmp: Comparison) -> str:
    goal = cmp.plan.goal
    name = in_sentence(goal, cmp.evaluations[0].figures)
    if cmp.best is None:
        return f"No model can be picked: {name} is undefined for all of them."
    leader, best = cmp[cmp.best], quoted(cmp.best)
    estimate, idle = leader.expected.estimate(goal), leader.card.idle_value(goal)
    value = shown(goal, estimate.value)
    at = (
        f" with the cutoff {exact(leader.cutoff)}"
        if leader.choice and leader.cutoff is not None
        else ""
    )

    if cmp.tied:
        gaps = [gap for other in cmp.tied if (gap := cmp.gap(cmp.best, other))]
        ahead = max(max(goal.sign * gap.low, goal.sign * gap.high) for gap in gaps)
        behind = max(max(-goal.sign * gap.low, -goal.sign * gap.high) for gap in gaps)
        allowed = f"a lead of up to {shown_gap(goal, ahead)}"
        allowed += f" or a deficit of up to {shown_gap(goal, behind)}" if behind > 0 else ""
        text = (
            f"It is a tie on {name}: {best}{at} comes first ({value}), but cannot be told from "
            f"{listed([quoted(other) for other in cmp.tied], 4, 'or')}. "
            f"The data allows it {allowed}."
        )
    elif len(cmp.ranking) == 1:
        text = f"Use {best}{at}: its {name} is {value}, and no other model qualifies."
    else:
        second = cmp.ranking[1]
        gap = cmp.gap(cmp.best, second)
        assert gap is not None
        text = (
            f"Use {best}{at}: it has the {'lowest' if goal.sign < 0 else 'best'} {name} "
            f"({value}), and its lead of "
            f"{shown_gap(goal, gap.difference)} over {quoted(second)} is more than chance."
        )

    worst = estimate.low if goal.sign > 0 else estimate.high
    # Doing nothing wins recall or specificity outright, which says nothing against a model.
    if goal.metric.among in (None, "all") and goal.sign * worst <= goal.sign * idle:
        return f"No model is clearly better than doing nothing ({name} {shown(goal, idle)}). {text}"
    return text


def other_goals(cmp: Comparison) -> list[Finding]:
    """Say so where another common goal would crown another model."""
    card, figures = cmp.evaluations[0].card, cmp.evaluations[0].figures
    crowned: dict[str, list[str]] = {}
    for ask in (plain_ask(name, card) for name in _COMMON_GOALS):
        order = cmp.ranked(ask)
        is_twin = ask.average and ask.metric.name == "recall"  # of balanced accuracy
        if cmp.best in order and len(order) == len(cmp.ranking) and not is_twin:
            first, own = (cmp[name].expected.card.value(ask) for name in (order[0], cmp.best))
            if abs(first - own) > 1e-12:
                crowned.setdefault(order[0], []).append(in_sentence(ask, figures))
    if not crowned:
        return []
    parts = [f"{quoted(model)} on {listed(goals)}" for model, goals in crowned.items()]
    message = (
        f"Another goal would put another model first: {'; '.join(parts)}. Set yours with --goal."
    )
    return [Finding("goal-changes-winner", "note", message)]
