"""Numbers and users' text, as people read them."""

import math
import re

UNDEFINED = "undefined"

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """With control characters spelt out, so that a label cannot move the cursor or hide text."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def shortened(text: str, width: int) -> str:
    """Cut in the middle, because labels that begin alike often differ at the end."""
    if len(text) <= width:
        return text
    tail = (width - 1) // 3
    return f"{text[: width - 1 - tail]}…{text[len(text) - tail :]}"


def percent(share: float, decimals: int = 1) -> str:
    """Never 0% or 100% unless it is exactly that."""
    if math.isnan(share):
        return UNDEFINED
    for places in range(decimals, decimals + 3):
        text = f"{share * 100:.{places}f}"
        if share in (0, 1) or float(text) not in (0, 100):
            return f"{text}%"
    smallest = 10.0 ** -(decimals + 2)
    return f"<{smallest:g}%" if abs(share) < 0.5 else f">{100 - smallest:g}%"


def number(value: float) -> str:
    """Three decimals for a ratio, fewer as it grows; never 0 or 1 unless it is exactly that."""
    if math.isnan(value):
        return UNDEFINED
    size = abs(value)
    if size >= 100:
        return f"{value:,.0f}"
    if size >= 10:
        return f"{value:.1f}"
    if 1e-12 < size < 0.001:
        return f"{value:.5f}" if size >= 1e-5 else f"{value:.0e}"
    return f"{math.floor(value * 1e5) / 1e5:.5f}" if 0.9995 <= value < 1 else f"{value:z.3f}"


def amount(value: float) -> str:
    """A count of rows or a sum of money: whole where it is whole or large."""
    if math.isnan(value):
        return UNDEFINED
    if abs(value) >= 100 or abs(value - round(value)) <= 1e-9 * abs(value):
        return f"{value:z,.0f}"
    return f"{value:.1f}" if abs(value) >= 1 else f"{value:.2g}"


def exact(value: float) -> str:
    """In full, because a rounded cutoff flags other rows."""
    return repr(float(value)).removesuffix(".0")


def p_value(p: float) -> str:
    return "<0.0001" if p < 0.0001 else f"{p:.4f}" if p < 0.1 else f"{p:.2f}"
