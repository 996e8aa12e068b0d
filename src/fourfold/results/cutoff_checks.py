"""Findings about the cutoff: where it came from, and when choosing it went wrong."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from fourfold.finding import Finding
from fourfold.results.text.names import in_sentence
from fourfold.stats.asks import Ask
from fourfold.stats.cutoffs.choice import Choice
from fourfold.stats.metrics import METRICS
from fourfold.tally.rows import NATURAL_CUTOFF
from fourfold.wording import counted, exact, listed, number, percent, quoted

if TYPE_CHECKING:
    from fourfold.results.evaluation import Evaluation

_FEW_FLAGS = 10


def of_cutoff(ev: Evaluation) -> Iterator[Finding]:
    tallies = ev.card.tallies
    has_labels = tallies.prediction.labels is not None
    if not tallies.prediction.has_one_score:
        if problem := broken_limit(ev):
            yield Finding("constraint-not-met", "warning", problem)
        elif ev.plan.rule or ev.plan.cutoff is not None:
            message = "It has only labels, so it is judged as it is, with no cutoff of its own."
            yield Finding("labels-have-no-cutoff", "note", message)
        elif tallies.truth.prices and tallies.prediction.has_probabilities and not has_labels:
            message = "Each row gets the class of least expected cost, not the likeliest one."
            yield Finding("least-cost-class", "note", message)
        return

    saved = ev.data.saved_cutoffs.get(ev.name)
    natural = NATURAL_CUTOFF.get(tallies.prediction.scale, 0)
    if saved is not None and saved != ev.cutoff and abs(saved - natural) > 1e-9:
        yield Finding(
            "saved-cutoff-not-used",
            "warning",
            f"The model scores new rows at its own cutoff, {exact(saved)}, which is not the "
            f"one judged here. To judge that one, pass --cutoff {exact(saved)}.",
        )
    if ev.choice:
        yield from _of_choice(ev, ev.choice)
    elif ev.cutoff is not None and (rows := tallies.rows_scored(ev.cutoff)):
        yield Finding(
            "rows-on-cutoff",
            "note",
            f"{counted(rows, 'row')} scored exactly {exact(ev.cutoff)}. "
            "A row is flagged only when its score is above the cutoff.",
        )
    if has_labels and ev.cutoff is not None:
        message = "The matrix follows the cutoff on the scores, not the predicted labels."
        yield Finding("labels-not-used", "note", message)
    elif has_labels and tallies.prediction.scale == "probability":
        left, flagged = tallies.implied_cutoffs()
        if not left <= 0.5 <= flagged:
            implied = "No cutoff on the scores gives the same labels."
            if left < flagged:
                implied = (
                    f"They imply a cutoff between {max(left, 0):.4g} and {min(flagged, 1):.4g}."
                )
            source = f"the labels in {quoted(ev.data.label_columns[ev.name])}"
            source = "the model's own labels" if ev.data.is_fitted else source
            message = f"The matrix uses {source}, which differ from score > 0.5."
            yield Finding("labels-use-other-cutoff", "note", f"{message} {implied}")


def broken_limit(ev: Evaluation) -> str | None:
    """Why a model does not keep to `--subject-to` or `--top`, if it does not."""
    rule, card = ev.plan.rule, ev.card
    if ev.choice:
        return unmet(ev.choice)
    if rule is None:
        return None
    for limit in rule.constraints:
        if limit.shortfall(value := card.value(limit.ask)):
            return f"Its labels do not meet {limit.text}: {limit.ask.name} is {number(value)}."
    share = card.value(Ask(METRICS["flagged_share"], code=ev.data.truth.positive))
    if rule.capacity and share > rule.capacity.share_of(ev.rows) * (1 + 1e-12):
        return f"Its labels flag {percent(share)} of the rows, more than the top {rule.capacity}."
    return None


def unmet(choice: Choice) -> str | None:
    """Why the rule found no cutoff, if it found none."""
    rule, search = choice.rule, choice.search
    if not choice.meets_constraints:
        nearest = int(search.shortfall.argmin())
        wanted = listed([constraint.text for constraint in rule.constraints])
        within = f" within the top {rule.capacity}" if rule.capacity else ""
        if not np.isfinite(search.shortfall[nearest]):
            return f"No cutoff meets {wanted}{within}: it is undefined on these rows."
        reached = [
            f"{c.ask.name} {number(search.values(c.ask)[nearest])}" for c in rule.constraints
        ]
        return f"No cutoff meets {wanted}{within}. The nearest gives {listed(reached)}."
    if rule.goal and not choice.is_defined:
        return (
            f"No cutoff can be chosen: {rule.goal.name} is undefined "
            f"({rule.goal.metric.undefined})."
        )
    return None


def _of_choice(ev: Evaluation, choice: Choice) -> Iterator[Finding]:
    rule, flagged = choice.rule, choice.rows_flagged
    if problem := unmet(choice):
        yield Finding("constraint-not-met", "warning", problem)
        return
    if rule.goal is None:
        yield from _of_capacity(choice)
        return
    best = f"The best {in_sentence(rule.goal, ev.figures)} comes from flagging"
    if choice.flags_all or not flagged:
        yield Finding(
            "cutoff-flags-all" if flagged else "cutoff-flags-none",
            "warning",
            f"{best} {'every' if flagged else 'no'} row, so the model adds nothing here. "
            "Check the goal, the costs and the limits.",
        )
    elif flagged < min(_FEW_FLAGS, choice.search.sweep.rows[1].sum() / 4):
        floor = 'Add a floor, such as --subject-to "recall>=0.5".'
        yield Finding(
            "cutoff-flags-few", "warning", f"{best} only {counted(flagged, 'row')}. {floor}"
        )
    for limit in rule.constraints:
        expected = ev.expected.card.value(limit.ask)
        if limit.shortfall(expected) and number(expected) != number(limit.limit):
            yield Finding(
                "limit-may-be-missed",
                "note",
                f"The cutoff meets {limit.text} on these rows, but on new ones expect "
                f"{number(expected)}. To be safe, set the limit with some room.",
            )


def _of_capacity(choice: Choice) -> Iterator[Finding]:
    search, capacity, flagged = choice.search, choice.rule.capacity, choice.rows_flagged
    assert capacity is not None
    upcoming = round(search.sweep.rows[:, choice.position :][:, :1].sum())
    if upcoming > 1 and flagged < capacity.room(search.all_rows):
        level = "one step of the grid" if choice.card.tallies.error_bounds else "one score"
        why = f"share {level}, and not all of them fit"
        if search.sweep.scores[choice.position] == -np.inf:
            why = "score minus infinity, which is above no cutoff"
        message = f"--top {capacity} flags {counted(flagged, 'row')}: the next {upcoming:,} {why}."
        yield Finding("top-splits-tie", "note" if flagged else "warning", message)
