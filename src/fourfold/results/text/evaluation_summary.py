"""The summary of one model: sentences, warnings, the matrix, the main metrics."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from fourfold.report.blocks import Block, Grid, Words
from fourfold.results.main_figures import main_asks
from fourfold.results.text import parts
from fourfold.results.text.explaining import worked_out
from fourfold.results.text.headline import headline
from fourfold.results.text.matrices import MOST_DRAWN, matrix_grid
from fourfold.results.text.names import shown, shown_idle_or, shown_interval, title
from fourfold.results.text.segment_parts import segment_blocks
from fourfold.stats.asks import Ask
from fourfold.stats.metrics import METRICS
from fourfold.wording import amount, exact, quoted, shortened

if TYPE_CHECKING:
    from fourfold.results.evaluation import Evaluation

_WEAKEST = 10


def evaluation_summary(
    ev: Evaluation, *, everything: bool, explain: bool, gains: bool
) -> list[Block]:
    asks = ev.card.asks() if everything else main_asks(ev.card)
    own = [ev.plan.goal] if ev.plan.wishes.goal else []
    own += [ev.choice.rule.goal] if ev.choice and ev.choice.rule.goal else []
    asks = list(dict.fromkeys([*own, *asks]))

    sentences = headline(ev)
    page: list[Block] = [Words(" ".join(sentences), "strong")]
    page += parts.notices(ev, ev.findings, everything=everything, said=sentences)
    page.append(parts.what_was_checked(ev, *_source_of_matrix(ev)))
    if ev.card.has_matrix:
        page.append(matrix_grid(ev.matrix))
    page.append(_metrics_grid(ev, asks))
    if ev.card.has_matrix and (everything or ev.positive is None or len(ev.classes) > 2):
        page.append(_classes_grid(ev, everything))
    page += segment_blocks([ev], everything=everything)
    if gains:
        page.append(parts.gains_grid(ev.figures))
    if explain:
        page += worked_out(ev.figures, [ask for ask in asks if not (everything and ask.average)])
    return [*page, *parts.gate_lines(ev)]


def _source_of_matrix(ev: Evaluation) -> list[str]:
    if ev.cutoff is not None:
        return [f"flagged: score > {exact(ev.cutoff)}"]
    column = ev.data.label_columns.get(ev.name)
    if column and ev.card.tallies.prediction.scores is not None:
        return [f"labels from {'the model' if ev.data.is_fitted else quoted(column)}"]
    return []


def _metrics_grid(ev: Evaluation, asks: list[Ask]) -> Grid:
    rows: list[list[str | Words]] = []
    for ask in asks:
        estimate = ev.expected.estimate(ask)
        here = shown(ask, ev.card.value(ask)) if ask.metric.needs_matrix else ""
        rows.append(
            [
                title(ask, ev.figures),
                Words(shown(ask, estimate.value), "strong"),
                shown_interval(ask, estimate),
                *([here] if ev.cross_fitted else []),
                Words(shown_idle_or("-", ask, ev.figures), "quiet"),
            ]
        )
    interval = parts.interval_header(ev)
    if not ev.cross_fitted or not ev.near_best:
        return Grid(["", "value", interval, "doing nothing"], rows)
    low, high = ev.near_best
    caption = (
        "The matrix and 'here' flatter, because these rows chose the cutoff; 'expected' is "
        "cross-fitted on rows that did not."
    )
    if low < high:
        caption += f" Cutoffs from {exact(low)} to {exact(high)} are nearly as good."
    return Grid(["", "expected", interval, "here", "doing nothing"], rows, caption=caption)


def _classes_grid(ev: Evaluation, everything: bool) -> Grid:
    found = {name: ev.figures.by_class(METRICS[name]) for name in ("precision", "recall", "f1")}
    codes, heading = np.arange(len(ev.classes)), "By class"
    if len(codes) > MOST_DRAWN and not everything:
        codes = np.argsort(found["f1"][0], kind="stable")[:_WEAKEST]
        heading = f"The {_WEAKEST} classes with the lowest F1"

    support, names, rows = ev.data.truth.support, ev.data.classes.names, []
    for code in codes.tolist():
        row: list[str | Words] = [shortened(names[code], 16), amount(support[code])]
        for name, (values, interval) in found.items():
            ask = Ask(METRICS[name])
            ends = _brief(ask, interval.low[code], interval.high[code])
            row += [
                shown(ask, values[code]),
                Words("" if np.isnan(values[code]) else ends, "quiet"),
            ]
        rows.append(row)
    return Grid(["", "rows", "precision", "", "recall", "", "F1", ""], rows, heading, "lrrlrlrl")


def _brief(ask: Ask, low: float, high: float) -> str:
    """An interval in two digits, rounded outwards."""
    low, high = np.floor(low * 100), np.ceil(high * 100)
    return f"{low:.0f}-{high:.0f}" if ask.metric.is_share else f"{low / 100:.2f}-{high / 100:.2f}"
