"""A metric's title, and its values in the form that suits it."""

import math

from fourfold.errors import quoted
from fourfold.report.wording import amount, number, percent
from fourfold.results.estimate import Estimate
from fourfold.results.figures import Figures
from fourfold.stats.asks import Ask


def title(ask: Ask, figures: Figures) -> str:
    """'Recall', 'F1 (macro)', "Recall of 'Red'"."""
    card = figures.card
    text = ask.metric.title.replace(
        "-beta", f"{card.settings.beta:g}" if card.settings.beta != 1 else "-beta"
    )
    text = text.replace("Top-k", f"Top-{card.settings.top_k}")
    if ask.average:
        return f"{text} ({ask.average})"
    is_plain = ask.code in (None, card.tallies.truth.positive) and (
        ask.code is None or len(figures.classes) == 2
    )
    return text if is_plain else f"{text} of {quoted(figures.classes.names[ask.code or 0])}"


def in_sentence(ask: Ask, figures: Figures) -> str:
    """The title without its capital, unless it begins with a name or an abbreviation."""
    text = title(ask, figures)
    return text if ask.metric.is_named or not text[1].islower() else text[0].lower() + text[1:]


def shown(ask: Ask, value: float) -> str:
    if ask.metric.name == "cost":
        return amount(value)
    return percent(value) if ask.metric.is_share else number(value)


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
