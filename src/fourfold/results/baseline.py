"""A model against doing nothing: the words for it, and the warning where it does no better."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from fourfold.finding import Finding
from fourfold.results.main_figures import ranking_estimate
from fourfold.stats.asks import Ask
from fourfold.stats.metrics import METRICS
from fourfold.tally.rows import NATURAL_CUTOFF
from fourfold.wording import amount, number, percent, quoted

if TYPE_CHECKING:
    from fourfold.results.evaluation import Evaluation

_ACCURACY, _COST = Ask(METRICS["accuracy"]), Ask(METRICS["cost"])


def always_answering(ev: Evaluation) -> str:
    return f"always answering {quoted(ev.data.classes.names[ev.card.idle_class])}"


def against_nothing(ev: Evaluation) -> str:
    """A sentence on the cost where there are prices, and else on the accuracy."""
    always = always_answering(ev)
    if ev.data.truth.prices is not None:
        own, idle = _own_and_idle(ev, _COST)
        costs = "On as many new rows it would cost" if ev.cross_fitted else "It costs"
        return f"{costs} {amount(own)}, against {amount(idle)} for {always}."
    own, idle = _own_and_idle(ev, _ACCURACY)
    right = f"{'On new rows it would be' if ev.cross_fitted else 'It is'} right on {percent(own)}"
    if own > idle + 1e-12:
        return f"{right} of all rows, against {percent(idle)} for {always}."
    if percent(own) == percent(idle):
        return f"{right} of all rows, no better than {always}."
    return f"{right} of all rows, worse than {always} ({percent(idle)})."


def no_better(ev: Evaluation) -> Iterator[Finding]:
    if np.count_nonzero(ev.data.truth.support) > 1 and (message := _shortcoming(ev)):
        yield Finding("no-better-than-baseline", "warning", message)


def _shortcoming(ev: Evaluation) -> str | None:
    card, auc = ev.expected.card, ranking_estimate(ev.figures)
    if not card.has_matrix:
        if auc and auc.low <= 0.5 <= auc.high:
            return f"Its ranking cannot be told from guessing: ROC AUC is {number(auc.value)}."
        return None
    unbeaten = "It does not beat doing nothing."
    if ev.data.truth.prices is not None:
        own, idle = _own_and_idle(ev, _COST)
        return f"{unbeaten} {against_nothing(ev)}" if own >= idle - 1e-9 * abs(idle) else None

    own, idle = _own_and_idle(ev, _ACCURACY)
    if own <= idle + 1e-12 and not _gives_up_accuracy(ev):
        message = f"{unbeaten} {against_nothing(ev)}"
        if auc and auc.low > 0.5 and card.tallies.prediction.has_one_score:
            message += (
                " The scores do rank well: pick a cutoff with --cost, "
                f"--top or {ev.plan.best_cutoff}."
            )
        return message
    if card.interval(Ask(METRICS["kappa"])).low > 0 or (auc and auc.low > 0.5):
        return None
    return "Its answers cannot be told from guessing on these rows."


def _own_and_idle(ev: Evaluation, ask: Ask) -> tuple[float, float]:
    return ev.expected.card.value(ask), ev.card.idle_value(ask)


def _gives_up_accuracy(ev: Evaluation) -> bool:
    """A cutoff that the user set or asked for may do so on purpose."""
    natural = NATURAL_CUTOFF.get(ev.card.tallies.prediction.scale)
    is_set = ev.cutoff is not None and (ev.plan.wishes.needs_cutoff or ev.cutoff != natural)
    return is_set and ev.plan.goal != _ACCURACY
