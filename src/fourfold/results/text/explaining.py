"""Explain a metric from its declaration, in general and with the user's own counts."""

import re
from collections.abc import Sequence

from fourfold.report.blocks import Block, Grid, Notices, Words
from fourfold.results.figures import Figures
from fourfold.results.text.names import shown, title
from fourfold.stats.asks import Ask, Average, parse_name
from fourfold.stats.metrics import METRICS
from fourfold.wording import amount, listed, quoted

CELLS = {
    "TP": "found: positive, and flagged",
    "FN": "missed: positive, but not flagged (a Type II error)",
    "FP": "false alarm: negative, but flagged (a Type I error)",
    "TN": "rightly left: negative, and not flagged",
}
AVERAGES: dict[Average, str] = {
    "macro": "the plain mean over the classes, so that a rare class counts in full",
    "weighted": "the mean over the classes, weighted by their rows",
    "micro": "worked out once, on all classes' counts added together",
}
_SYMBOL = re.compile(r"\b(TP|FP|FN|TN|N)\b|β")


def overview() -> list[Block]:
    rows = [[metric.name, metric.texts[0]] for metric in METRICS.values()]
    suffixes = [
        [f"…_{average}", f"A per-class metric, {text}."] for average, text in AVERAGES.items()
    ]
    return [
        Grid(["", ""], [*rows, *suffixes], "Metrics", "ll"),
        Words("`fourfold explain recall` tells more about one of them.", "quiet"),
    ]


def explanation(name: str) -> list[Block]:
    metric, average = parse_name(name)
    meaning, helps, misleads = metric.texts
    low, high = metric.bounds
    direction = {"high": "; higher is better", "low": "; lower is better", None: ""}[metric.best]
    lines = {
        "Formula": metric.formula,
        "Many classes": metric.general_formula,
        "Average": f"{average}: {AVERAGES[average]}" if average else "",
        "Also called": listed(metric.aka),
        "Range": f"{low:g} to {high:g}{direction}".replace("inf", "infinity"),
        "Undefined": f"when {metric.undefined}".replace("when it needs", "without")
        if metric.undefined
        else "",
        "Helps": helps,
        "Misleads": misleads,
    }
    page: list[Block] = [
        Words(f"{metric.title} ({metric.name}): {meaning}", "strong"),
        Notices([(Words(tag, "quiet"), text) for tag, text in lines.items() if text]),
    ]
    if _SYMBOL.search(metric.formula):
        key = {**CELLS, "N": "all rows"}
        used = [symbol for symbol in key if symbol in _SYMBOL.findall(metric.formula)]
        page.append(Notices([(Words(symbol, "quiet"), key[symbol]) for symbol in used]))
    return page


def worked_out(figures: Figures, asks: Sequence[Ask]) -> list[Block]:
    page: list[Block] = []
    positive = figures.card.tallies.truth.positive
    if figures.card.has_matrix and (positive is not None or len(figures.classes) == 2):
        code = 1 if positive is None else positive
        known = _symbols(figures, code)
        rows = [[symbol, known[symbol], meaning] for symbol, meaning in CELLS.items()]
        heading = f"With {quoted(figures.classes.names[code])} as positive"
        page.append(Grid(["", "", ""], rows, heading, "lrl"))
    for ask in asks:
        heading = f"{title(ask, figures)}: {ask.metric.texts[0]}"
        page.append(Grid(["", ""], [["=", step] for step in working(figures, ask)], heading, "ll"))
    return page


def working(figures: Figures, ask: Ask) -> list[str]:
    """The formula, the formula with the user's counts where it has any, and the value."""
    card, metric = figures.card, ask.metric
    estimate = figures.estimate(ask)
    result = shown(ask, estimate.value) + (
        f", because {estimate.reason}" if estimate.reason else ""
    )
    if ask.average == "macro" and len(figures.classes) <= 8:
        values = card.class_judge(metric).class_values(metric)
        return [AVERAGES["macro"], f"the mean of {listed([shown(ask, v) for v in values])}", result]
    if ask.average:
        return [AVERAGES[ask.average], result]
    if ask.code is None and len(figures.classes) != 2:
        steps = [metric.general_formula or metric.formula]
        if metric.among == "all":
            counts = card.counts.confusion.counts
            steps.append(f"{amount(counts.tp.sum())} / {amount(counts.total[0])}")
        return [*steps, result]
    if not _SYMBOL.search(metric.formula):
        return [metric.formula, result]
    code = next(code for code in (ask.code, card.tallies.truth.positive, 1) if code is not None)
    known = _symbols(figures, code)
    return [metric.formula, _SYMBOL.sub(lambda found: known[found[0]], metric.formula), result]


def _symbols(figures: Figures, code: int) -> dict[str, str]:
    c = figures.card.counts.confusion.counts[code]
    cells = {"TP": c.tp, "FP": c.fp, "FN": c.fn, "TN": c.tn, "N": c.total}
    known = {symbol: amount(float(count)).replace(",", "") for symbol, count in cells.items()}
    return known | {"β": f"{figures.card.settings.beta:g}"}
