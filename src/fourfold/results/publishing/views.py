"""A view: one model on one set of rows, with all that the page shows of it."""

from collections.abc import Mapping, Sequence

from fourfold.results.evaluation import Evaluation
from fourfold.results.main_figures import main_asks
from fourfold.results.publishing import scored
from fourfold.results.publishing.classes import MOST_IN_TABLE, matrix_among
from fourfold.results.publishing.plain import Plain
from fourfold.results.text.explaining import working
from fourfold.results.text.names import shown, shown_idle_or, shown_interval, title
from fourfold.stats.asks import AVERAGES, Ask
from fourfold.stats.metrics import METRICS


def view(
    ev: Evaluation,
    codes: list[int],
    cutoffs: Mapping[int, Sequence[float]],
    cells: int,
    *,
    is_brief: bool,
) -> Plain:
    """A class is known to the page by its place in `codes`. A brief view has the main figures."""
    card = ev.card
    asks = main_asks(card) if is_brief else [ask for ask in card.asks() if not ask.average]
    has_cost = not card.lacks(METRICS["cost"])
    found = {
        "rows": ev.rows,
        "matrix": matrix_among(ev, codes, cells) if card.has_matrix else None,
        "cost": card.value(Ask(METRICS["cost"])) if has_cost else None,
        "figures": {ask.name: _figure(ev, ask) for ask in asks},
        "averages": [] if is_brief and ev.is_binary else _averages(ev, is_brief),
        "scores": {codes.index(code): _of_score(ev, code, at) for code, at in cutoffs.items()},
    }
    if ev.is_binary:
        return found
    return found | {
        "confused": ev.matrix.most_confused() if card.has_matrix else [],
        "byClass": [_of_class(ev, code, code in cutoffs) for code in codes],
        "calibration": scored.calibration(ev, None),
    }


def _figure(ev: Evaluation, ask: Ask) -> list[str]:
    """The value to go by, its interval, that of doing nothing, and any working or reason."""
    estimate = ev.expected.estimate(ask)
    texts = [shown(ask, estimate.value), shown_interval(ask, estimate)]
    texts.append(shown_idle_or("", ask, ev.figures))
    if estimate.reason:
        return [*texts, f"undefined, because {estimate.reason}"]
    is_general = ask.code is None and ask.metric.family == "matrix" and not ask.average
    return [*texts, *(working(ev.figures, ask)[1:-1] if is_general else [])]


def _averages(ev: Evaluation, is_brief: bool) -> list[list[str]]:
    figures = ev.expected
    metrics = [m for m in figures.class_metrics if m.best and (m.needs_matrix or not is_brief)]
    return [
        [
            title(Ask(metric), figures),
            *(shown(Ask(metric), figures.card.value(Ask(metric, how))) for how in AVERAGES),
        ]
        for metric in metrics
    ]


def _of_score(ev: Evaluation, code: int, cutoffs: Sequence[float]) -> Plain:
    return scored.counts_by_cutoff(ev, code, cutoffs) | {
        "deciles": scored.deciles(ev, code),
        "histogram": scored.histogram(ev, code),
        "calibration": scored.calibration(ev, code),
    }


def _of_class(ev: Evaluation, code: int, is_scored: bool) -> dict[str, list[str]]:
    """Values and intervals. The page works out the other count metrics from their formulas."""
    names = ["precision", "recall", *(["f1"] if len(ev.data.classes) <= MOST_IN_TABLE else [])]
    names += ["roc_auc", "gini", "ks", "average_precision"] if is_scored else []
    asks = [Ask(METRICS[name], code=code) for name in names if not ev.card.lacks(METRICS[name])]
    estimates = {ask: ev.figures.estimate(ask) for ask in asks}
    return {a.name: [shown(a, e.value), shown_interval(a, e)] for a, e in estimates.items()}
