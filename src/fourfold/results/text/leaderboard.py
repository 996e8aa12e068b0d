"""What the terminal's leaderboard and the page's have in common."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fourfold.results.text.names import shown, shown_interval, signed
from fourfold.wording import p_value

if TYPE_CHECKING:
    from fourfold.results.comparison import Comparison
    from fourfold.results.evaluation import Evaluation


def goal_cells(cmp: Comparison, ev: Evaluation) -> list[str]:
    """The goal's value, its interval, the gap to the best and that gap's p-value."""
    goal, gap = cmp.plan.goal, cmp.gap_to_best(ev.name)
    estimate = ev.expected.estimate(goal)
    against = [signed(goal, gap.difference), p_value(gap.p_adjusted)] if gap else ["", ""]
    return [shown(goal, estimate.value), shown_interval(goal, estimate), *against]


def how_tested(cmp: Comparison) -> str | None:
    """None where there is no pair to test."""
    if len(cmp.ranking) < 2 or not (gap := cmp.gap_to_best(cmp.ranking[1])):
        return None
    return f"{gap.method}, Holm-corrected" if len(cmp.ranking) > 2 else gap.method
