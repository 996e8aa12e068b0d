"""The answer in two or three sentences, in the user's own labels."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from fourfold.results.baseline import against_nothing
from fourfold.results.main_figures import plain_ask
from fourfold.results.text.names import in_sentence
from fourfold.stats.metrics import METRICS
from fourfold.wording import amount, counted, exact, listed, number, percent, quoted

if TYPE_CHECKING:
    from fourfold.results.evaluation import Evaluation


def headline(ev: Evaluation) -> list[str]:
    if not ev.card.has_matrix:
        return _of_ranking(ev)
    if ev.choice:
        # Accuracy says little about a cutoff that was chosen for something else.
        cost = [] if ev.data.truth.prices is None else [against_nothing(ev)]
        if ev.choice.rule.goal is None:
            return [_how_chosen(ev), yield_of_top(ev), _of_positive(ev)[0], *cost]
        return [_how_chosen(ev), *_of_positive(ev), *cost]
    if ev.data.truth.positive is not None:
        return [*_of_positive(ev), against_nothing(ev)]
    first, *others = _of_classes(ev)
    return [first, against_nothing(ev), *others]


def _how_chosen(ev: Evaluation) -> str:
    assert ev.choice is not None
    assert ev.cutoff is not None
    rule, flagged = ev.choice.rule, counted(ev.choice.rows_flagged, "row")
    if rule.goal is None:
        return (
            f"For the top {rule.capacity}, flag scores above {exact(ev.cutoff)} ({flagged} here)."
        )
    limits = [constraint.text for constraint in rule.constraints]
    limits += [f"at most the top {rule.capacity}"] if rule.capacity else []
    best = f"{'lowest' if rule.goal.sign < 0 else 'best'} {in_sentence(rule.goal, ev.figures)}"
    subject_to = f" with {listed(limits)}" if limits else ""
    return f"For the {best}{subject_to}, flag scores above {exact(ev.cutoff)} ({flagged} here)."


def yield_of_top(ev: Evaluation) -> str:
    assert ev.data.truth.positive is not None
    c = ev.card.counts.confusion.counts[ev.data.truth.positive]
    by_luck = amount(round(float(c.flagged * c.positives / c.total), 1))
    return (
        f"Of {_rows(ev, float(c.flagged))} that it flags, {amount(float(c.tp))} "
        f"{'is' if c.tp == 1 else 'are'} {quoted(ev.positive)}, "
        f"against {by_luck} if picked at random."
    )


def _rows(ev: Evaluation, mass: float) -> str:
    kind = "weighted row" if ev.is_weighted else "row"
    return f"{amount(mass)} {kind}{'' if mass == 1 else 's'}"


def _all(ev: Evaluation, mass: float) -> str:
    return "the only row" if mass == 1 else f"all {_rows(ev, mass)}"


def _of_positive(ev: Evaluation) -> list[str]:
    code = ev.data.truth.positive
    assert code is not None
    label = quoted(ev.positive)
    tp, fp, fn, _ = (float(cell) for cell in ev.expected.card.counts.confusion.counts[code].cells)
    if ev.cross_fitted and tp + fn and tp + fp:
        return [
            f"On new rows, expect it to find {percent(tp / (tp + fn), 0)} of those that "
            f"are {label}, and {percent(tp / (tp + fp), 0)} of its flags to be right."
        ]
    if not tp + fn:
        found = f"No row is {label}."
    elif not tp:
        found = f"It never finds {label}: it missed {_all(ev, fn)}."
    else:
        share, verb = percent(tp / (tp + fn), 0), "is" if tp + fn == 1 else "are"
        found = f"Of {_rows(ev, tp + fn)} that {verb} {label}, it found {amount(tp)} ({share})."
    if not fp:
        return [found, "It raised no false alarm."] if tp else [found]
    wrong = "was a false alarm" if fp == 1 else "were false alarms"
    flagged = f"Of {_rows(ev, tp + fp)} that it flagged"
    return [found, f"{flagged}, {amount(fp)} ({percent(fp / (tp + fp), 0)}) {wrong}."]


def _of_classes(ev: Evaluation) -> list[str]:
    confusion, names = ev.card.counts.confusion, ev.data.classes.names
    counts = confusion.counts
    unfound = np.flatnonzero((counts.positives > 0) & (counts.tp == 0))
    if not counts.fn.any():
        return [f"It got {_all(ev, counts.tp.sum())} right."]
    if len(unfound):
        labels = listed([quoted(names[code]) for code in unfound], 3, "or")
        first = f"It never finds {labels}: it missed {_all(ev, counts.fn[unfound].sum())}."
    else:
        recall = ev.card.counts.class_values(METRICS["recall"])
        weakest = int(np.nanargmin(recall))
        first = (
            f"Its weakest class is {quoted(names[weakest])}: "
            f"of {_rows(ev, counts.positives[weakest])}, "
            f"it found {amount(counts.tp[weakest])} ({percent(recall[weakest], 0)})."
        )
    if len(names) == 2:
        return [first]
    (cell,) = ev.matrix.most_confused(1)
    mistake = f"{quoted(cell['actual'])} for {quoted(cell['predicted'])}"
    return [first, f"Its commonest mistake is taking {mistake} ({_rows(ev, cell['count'])})."]


def _of_ranking(ev: Evaluation) -> list[str]:
    auc, label = ev.card.value(plain_ask("roc_auc", ev.card)), quoted(ev.positive)
    advice = "The score is no probability, so a matrix needs --cutoff X or --cutoff best."
    if math.isnan(auc):
        return ["The ranking cannot be judged on rows of one class.", advice]
    return [
        f"A row that is {label} scores higher than one that is not in {percent(auc, 0)} of pairs "
        f"(ROC AUC {number(auc)}); guessing gives 50%.",
        advice,
    ]
