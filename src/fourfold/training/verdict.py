"""What a run comes to, in plain words."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from fourfold.finding import Finding
from fourfold.results.estimate import Estimate
from fourfold.results.evaluation import Evaluation
from fourfold.results.text.names import in_sentence, shown, shown_interval
from fourfold.wording import counted, exact, listed, number, quoted

if TYPE_CHECKING:
    from fourfold.training.comparison import TrainedComparison

# A test AUC from here up whose interval still reaches 0.5 is short of rows, not of signal.
_PROMISING = 0.65
# The same for a table so small that both intervals do.
_STRONG = 0.85


def learned_nothing(cmp: TrainedComparison) -> bool:
    """Either set of rows may beat guessing by luck, so it takes both, or one by far."""
    tested, validated = _auc(cmp[cmp.best]), _auc(cmp.cross_validation[cmp.best])
    if validated.low > 0.5:
        return tested.low <= 0.5 and tested.value < _PROMISING
    return not (tested.low > _PROMISING or min(tested.value, validated.value) >= _STRONG)


def verdict(cmp: TrainedComparison) -> str:
    tested, validated = _auc(cmp[cmp.best]), _auc(cmp.cross_validation[cmp.best])
    if learned_nothing(cmp):
        return (
            f"Nothing was learned: {quoted(cmp.best)}, the first in cross-validation, cannot be "
            f"relied on to beat guessing. Its ROC AUC is {number(validated.value)} there and "
            f"{number(tested.value)} on the {counted(cmp.rows, 'test row')}, where guessing gives "
            "0.5. Add rows, or columns that bear on the outcome."
        )
    parts = [_suspicion(cmp), _choice(cmp), _on_test(cmp)]
    if not tested.low > 0.5:
        parts.append("The test rows are too few to confirm that it beats guessing.")
    return " ".join(part for part in [*parts, _rivals(cmp)] if part)


def _auc(ev: Evaluation) -> Estimate:
    """Weighted by class, so that a few stray labels cannot decide what was learned."""
    return ev["roc_auc" if len(ev.classes) == 2 and ev.positive else "roc_auc_weighted"]


def _suspicion(cmp: TrainedComparison) -> str:
    if not (columns := [quoted(name) for name in cmp.setup.giveaways]):
        return ""
    gives = "each give" if columns[1:] else "gives"
    return f"Check first: {listed(columns, 4)} {gives} the answer away, so this may be too good."


def _choice(cmp: TrainedComparison) -> str:
    chosen, goal = cmp.cross_validation, cmp.cross_validation.plan.goal
    ev = chosen[cmp.best]
    at = f" with the cutoff {exact(ev.cutoff)}" if ev.choice and ev.cutoff is not None else ""
    if len(cmp) == 1:
        return f"{quoted(cmp.best)}{at} is the only model that was trained."
    name = in_sentence(goal, ev.figures)
    if chosen.best is None:
        return f"{quoted(cmp.best)} is only the first in line: {name} is undefined for all models."
    best = "lowest" if cmp.plan.goal.sign < 0 else "best"
    return f"Use {quoted(cmp.best)}{at}: it has the {best} {name} in cross-validation."


def _on_test(cmp: TrainedComparison) -> str:
    ev, goal = cmp[cmp.best], cmp.plan.goal
    estimate, idle = ev.figures.estimate(goal), ev.card.idle_value(goal)
    text = f"On {counted(cmp.rows, 'test row')} that it never saw, its "
    text += f"{in_sentence(goal, ev.figures)} is {shown(goal, estimate.value)}"
    if math.isnan(estimate.value):
        return f"{text}."
    text += f" ({shown_interval(goal, estimate)})"
    if ev.figures.is_no_better_than_idle(goal):
        text += f", not clearly better than doing nothing ({shown(goal, idle)})"
    return f"{text}."


def _rivals(cmp: TrainedComparison) -> str:
    if cmp.ahead:
        return (
            f"There {listed([quoted(name) for name in cmp.ahead], 4)} did better by more than "
            "chance; to switch on that evidence, confirm it on fresh rows."
        )
    if cmp.tied:
        return f"Those rows cannot tell it from {listed([quoted(n) for n in cmp.tied], 4, 'or')}."
    return "Its lead there is more than chance." if len(cmp.ranking) > 1 else ""


def missed_limits(cmp: TrainedComparison) -> list[Finding]:
    """A cutoff that just meets a limit in cross-validation often misses it on other rows."""
    rule, card = cmp.cross_validation.plan.rule, cmp[cmp.best].card
    return [
        Finding(
            "limit-missed-on-test",
            "note",
            f"The cutoff was chosen to meet {limit.text} in cross-validation; on the test rows it "
            f"gives {number(card.value(limit.ask))}. For a safe margin, ask for more.",
            cmp.best,
        )
        for limit in (rule.constraints if rule else ())
        if limit.shortfall(card.value(limit.ask)) != 0
    ]
