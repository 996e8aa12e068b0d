"""Findings: few, and each one matters. A healthy model on clean data gets no warning."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from fourfold.finding import Finding
from fourfold.results.baseline import no_better
from fourfold.results.cutoff_checks import of_cutoff
from fourfold.results.main_figures import main_asks, plain_ask, ranking_estimate
from fourfold.results.text.names import in_sentence
from fourfold.scan.dataset import Dataset
from fourfold.stats.asks import Ask
from fourfold.stats.metrics import METRICS
from fourfold.tally.arrays import Array
from fourfold.wording import counted, exact, listed, number, percent, quoted

if TYPE_CHECKING:
    from fourfold.results.comparison import Comparison
    from fourfold.results.evaluation import Evaluation

FEW_IN_CLASS = 10
FEW_IN_ALL = 30
#: Calibration errors that the interval has to clear for a note, and for a warning.
OFF, FAR_OFF = 0.05, 0.10
_LOST_RECALL = 0.10
_COMMON_GOALS = ("roc_auc", "average_precision", "accuracy", "balanced_accuracy", "f1", "recall")


def of_data(data: Dataset) -> list[Finding]:
    return [*(finding for finding in data.findings if finding.model is None), *_too_few(data)]


def of_model(ev: Evaluation) -> list[Finding]:
    every = (_unused_classes, _reversed, no_better, of_cutoff, _undefined, _calibration, _certain)
    return [replace(finding, model=ev.name) for check in every for finding in check(ev)]


def of_goal(cmp: Comparison) -> list[Finding]:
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


def of_rival(cmp: Comparison) -> Iterator[Finding]:
    """A model can match the one that it is to replace on the goal, and yet lose a class."""
    rival, recall = cmp.plan.wishes.no_worse_than, METRICS["recall"]
    if rival is None or not cmp[rival].card.has_matrix:
        return
    before, old = cmp[rival].expected.by_class(recall)
    for ev in (ev for ev in cmp.evaluations if ev.card.has_matrix):
        now, new = ev.expected.by_class(recall)
        clear_loss = np.nan_to_num(old.low - new.high)
        if clear_loss[code := int(clear_loss.argmax())] > _LOST_RECALL:
            message = (
                f"It finds {percent(now[code], 0)} of the rows that are "
                f"{_names(cmp.data, [code])}, "
                f"where {quoted(rival)} finds {percent(before[code], 0)}."
            )
            yield Finding("class-falls-behind", "warning", message, ev.name)


def _names(data: Dataset, codes: Iterable[int] | Array, joiner: str = "and") -> str:
    return listed([quoted(data.classes.names[code]) for code in codes], 4, joiner)


def _too_few(data: Dataset) -> Iterator[Finding]:
    truth = data.truth
    sizes = truth.effective_support.round(6)
    small = np.flatnonzero((sizes > 0) & (sizes < FEW_IN_CLASS))
    is_uneven = truth.weights is not None and not truth.weights.are_counts
    if np.count_nonzero(sizes) == 1:
        problem = f"Every row is {_names(data, np.flatnonzero(sizes))}: one class cannot show"
        yield Finding("one-class", "warning", f"{problem} how well a model tells classes apart.")
    worth = "the weight of " if is_uneven else ""
    if len(small) == 1:
        problem = f"{_names(data, small)} has only {worth}{counted(sizes[small[0]], 'row')}"
    elif len(small):
        problem = f"{_names(data, small)} have {worth}under {FEW_IN_CLASS} rows each"
    elif sizes.sum() < FEW_IN_ALL:
        problem = f"There are only {counted(sizes.sum(), 'row')}{' by weight' * is_uneven}"
    else:
        return
    yield Finding("too-few-rows", "warning", f"{problem}, so figures and intervals are rough.")


def _unused_classes(ev: Evaluation) -> Iterator[Finding]:
    data, truth = ev.data, ev.data.truth
    if ev.card.has_matrix and not ev.choice:
        counts = ev.card.counts.confusion.counts
        never = np.flatnonzero((counts.positives > 0) & (counts.flagged == 0))
        if len(never):
            message = f"It never predicts {_names(data, never, 'or')}."
            if ev.cutoff is not None:
                side = "above" if never[0] == truth.positive else "at or below"
                message += (
                    f" No score is {side} the cutoff {exact(ev.cutoff)}; try {ev.plan.best_cutoff}."
                )
            yield Finding("class-never-predicted", "warning", message)
    absent = np.flatnonzero(truth.support == 0)
    if len(absent) and np.count_nonzero(truth.support) > 1:
        yield Finding(
            "class-not-in-truth",
            "note",
            f"No row is truly {_names(data, absent, 'or')}. Averages leave such a class out "
            "wherever its value is undefined, as its recall is.",
        )


def _reversed(ev: Evaluation) -> Iterator[Finding]:
    auc = ranking_estimate(ev.figures)
    if auc and auc.value < 0.5 and (auc.high < 0.5 or auc.value < 0.3):
        yield Finding(
            "scores-look-reversed",
            "warning",
            f"The scores rank the wrong way round: ROC AUC is {number(auc.value)}, where guessing "
            "gives 0.5. Are they another class's scores, or does low mean likely? "
            "Nothing was flipped.",
        )


def _undefined(ev: Evaluation) -> Iterator[Finding]:
    by_reason: dict[str, list[str]] = {}
    asks = main_asks(ev.card)
    if ev.card.has_matrix and ev.data.truth.positive is None:
        asks.append(Ask(METRICS["precision"], "macro"))
    for ask in dict.fromkeys(asks):
        if math.isnan(ev.card.value(ask)):
            by_reason.setdefault(ev.figures.estimate(ask).reason or "", []).append(ask.name)
    if by_reason:
        parts = [f"{listed(names)} ({reason})" for reason, names in by_reason.items()]
        yield Finding("undefined-metric", "note", f"Undefined, not zero: {'; '.join(parts)}.")


def _calibration(ev: Evaluation) -> Iterator[Finding]:
    card, metric = ev.card, METRICS["ece"]
    if card.lacks(metric) or np.count_nonzero(ev.data.truth.support) < 2:
        return
    error = ev.figures.estimate(Ask(metric))
    bins = card.tallies.bins(card.settings.bins)
    promised, seen = bins.promised.sum() / bins.mass.sum(), bins.mass[1].sum() / bins.mass.sum()
    # Among rare positives, scores can be several times too high and yet off by only a few points.
    is_off_by_factor = (
        error.low > 0.5 * min(seen, 1 - seen) and not 0.5 < promised / (seen or 1) < 2
    )
    if error.low > OFF or is_off_by_factor:
        message = (
            f"The scores are off by {error.value * 100:.1f} points on average as probabilities"
        )
        if abs(promised - seen) > error.value / 2:
            message += f": they promise {percent(promised)} where {percent(seen)} comes true"
        yield Finding(
            "badly-calibrated",
            "warning" if error.low > FAR_OFF or is_off_by_factor else "note",
            f"{message}. Rank by them, but do not read them as chances.",
        )


def _certain(ev: Evaluation) -> Iterator[Finding]:
    tallies = ev.card.tallies
    if tallies.prediction.scale == "probability" and (rows := tallies.certain_and_wrong()):
        yield Finding(
            "certain-and-wrong",
            "note",
            f"On {counted(rows, 'row')} it was certain and wrong. Such rows swell the log loss.",
        )
