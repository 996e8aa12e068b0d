"""Numbers and users' text, as people read them."""

import math
import re
from collections.abc import Iterable, Sequence

UNDEFINED = "undefined"

_LONGEST_QUOTE = 60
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


def quoted(text: object) -> str:
    """A user's name or label, shortened so that it cannot drown a sentence."""
    whole = str(text)
    return f"'{whole}'" if len(whole) <= _LONGEST_QUOTE else f"'{whole[: _LONGEST_QUOTE - 1]}…'"


def listed(items: Sequence[str], most: int = 8, joiner: str = "and") -> str:
    """'a, b and c', or 'a, b and 7 more'."""
    if len(items) > most:
        return f"{', '.join(items[:most])} {joiner} {len(items) - most:,} more"
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {joiner} {items[-1]}"


def counted(number: float, noun: str, plural: str = "") -> str:
    """'1 row', '1,200 rows'."""
    return f"{number:,.0f} {noun if round(number) == 1 else plural or noun + 's'}"


def suggestion(given: str, known: Iterable[str]) -> str:
    """A sentence that offers the closest known name, or nothing."""
    from difflib import get_close_matches

    by_folded = {name.casefold(): name for name in known}
    close = get_close_matches(given.casefold(), by_folded, n=1)
    return f" Did you mean {quoted(by_folded[close[0]])}?" if close else ""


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


def rounded_up(bound: float) -> str:
    """With one digit, and still a bound."""
    digit, _, power = f"{bound:.15e}".partition("e")
    return f"{math.ceil(float(digit) - 1e-12) * 10.0 ** int(power):.1g}"


def p_value(p: float) -> str:
    return "<0.0001" if p < 0.0001 else f"{p:.4f}" if p < 0.1 else f"{p:.2f}"
