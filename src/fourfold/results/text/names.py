"""A metric's title, and its values in the form that suits it."""

import math
from collections.abc import Callable

from fourfold.results.estimate import Estimate
from fourfold.results.figures import Figures
from fourfold.stats.asks import Ask
from fourfold.stats.metrics import Metric
from fourfold.wording import amount, number, percent, quoted


def title(ask: Ask, figures: Figures) -> str:
    """'Recall', 'F1 (macro)', "Recall of 'Red'"."""
    settings, text = figures.card.settings, ask.metric.title
    text = text.replace("Top-k", f"Top-{settings.top_k}")
    if settings.beta != 1:
        text = text.replace("-beta", f"{settings.beta:g}")
    if ask.average:
        return f"{text} ({ask.average})"
    is_positive = len(figures.classes) == 2 and ask.code == figures.card.tallies.truth.positive
    if ask.code is None or is_positive:
        return text
    return f"{text} of {quoted(figures.classes.names[ask.code])}"


def in_sentence(ask: Ask, figures: Figures) -> str:
    """The title without its capital, unless it begins with a name or an abbreviation."""
    text = title(ask, figures)
    return text if ask.metric.is_named or not text[1].islower() else text[0].lower() + text[1:]


def wording_of(metric: Metric) -> Callable[[float], str]:
    return amount if metric.name == "cost" else percent if metric.is_share else number


def shown(ask: Ask, value: float) -> str:
    return wording_of(ask.metric)(value)


def shown_or(blank: str, ask: Ask, figures: Figures) -> str:
    """The model's value, or `blank` where it has no such metric."""
    return blank if figures.card.lacks(ask.metric) else shown(ask, figures.card.value(ask))


def shown_idle_or(blank: str, ask: Ask, figures: Figures) -> str:
    """The value of doing nothing, or `blank` where that has none."""
    idle = figures.card.idle_value(ask)
    return blank if math.isnan(idle) else shown(ask, idle)


def shown_interval(ask: Ask, estimate: Estimate) -> str:
    if math.isnan(estimate.value):
        return ""
    return f"{shown(ask, estimate.low)} to {shown(ask, estimate.high)}"


def shown_gap(ask: Ask, gap: float) -> str:
    """The size of a difference; for a share, in percentage points."""
    return (
        f"{percent(abs(gap)).rstrip('%')} points" if ask.metric.is_share else shown(ask, abs(gap))
    )


def signed(ask: Ask, gap: float) -> str:
    size = shown_gap(ask, gap).removesuffix(" points")
    return size if gap == 0 else f"{'+' if gap > 0 else '-'}{size}"
