"""Bars: deciles, scores by class, the leaderboard and the columns that matter."""

from collections.abc import Sequence

from fourfold.report.charts import style
from fourfold.report.charts.drawing import LABEL, Drawing, drawing
from fourfold.report.charts.layers import at, calculated, layer, number
from fourfold.report.charts.style import DOT, REFERENCE, Spec

_BY_NAME: Spec = {
    "field": "place",
    "type": "ordinal",
    "title": None,
    "axis": {
        "labelExpr": LABEL,
        "labelColor": style.INK,
        "labelFontSize": 13,
        "labelPadding": 12,
        "labelLimit": {"expr": "width < 420 ? 100 : 200"},
    },
}


def deciles() -> Drawing:
    x = {"field": "group", "type": "ordinal", "axis": {"labelAngle": 0}}
    x |= {"title": "Tenths of the rows, highest scores first", "scale": {"paddingInner": 0.22}}
    y = number(
        "response_rate", title="Share that is positive", axis={"format": "~%", "tickCount": 4}
    )
    tooltip = [
        number("group", title="Tenth"),
        number("response_rate", title="Positive", format=".1%"),
        number("lift", title="Lift", format=".2f"),
    ]
    bar = {"type": "bar", "color": style.BLUE, "cornerRadiusEnd": 3}
    mean = {"aggregate": [{"op": "mean", "field": "response_rate", "as": "response_rate"}]}
    layers = [
        layer("deciles", bar, x=x, y=y, tooltip=tooltip),
        layer("deciles", {"type": "rule", **REFERENCE}, mean, y=y),
    ]
    note = "A good score puts the positives in the first bars. The dashed line is the base rate."
    return drawing("Response by decile", note, layers)


def scores() -> Drawing:
    """`histogram` is one row: the score's range, and each side's share in equal stretches of it."""
    spread = [
        *calculated(bar="sequence(length(datum.positive))"),
        {"flatten": ["bar", "positive", "negative"], "as": ["bar", "up", "down"]},
        *calculated(
            size="(datum.high - datum.low) / length(datum.positive)",
            start="datum.low + datum.size * datum.bar",
            end="datum.start + datum.size",
        ),
        {"fold": ["up", "down"]},
        *calculated(
            side="datum.key == 'up' ? 0 : 1", share="datum.value * (datum.side ? -1 : 1)", zero="0"
        ),
    ]
    axis = {"tickCount": 5, "labelExpr": "format(abs(datum.value), '~%')"}
    legend = {"labelExpr": LABEL, "symbolType": "square", "symbolSize": 120, "symbolStrokeWidth": 0}
    bars = layer(
        "histogram",
        {"type": "rect", "xOffset": 0.5, "x2Offset": -0.5},
        *spread,
        x=number(
            "start", title="Score", scale={"zero": False, "nice": False}, axis={"tickCount": 5}
        ),
        x2={"field": "end"},
        y=number("share", title="Share of the class", axis=axis),
        y2={"field": "zero"},
        color={"field": "side", "type": "nominal", "legend": legend}
        | {"scale": {"domain": [0, 1], "range": [style.BLUE, style.RULE]}},
    )
    line = {"type": "rule", "color": style.INK, "strokeWidth": 1.5}
    cutoff = layer("point", line, {"filter": "isValid(datum.cutoff)"}, x=at("x", "cutoff"))
    note = "The less the two overlap, the better. Rows to the right of the cutoff are flagged."
    return drawing("Scores by class", note, [bars, cutoff], ["Positive rows", "Other rows"])


def leaderboard(names: Sequence[str], goal: str, *, is_share: bool) -> Drawing:
    axis = {"tickCount": 5, **({"format": "~%"} if is_share else {})}
    # Unpadded, because rounding outwards alone never passes a bound such as 0 or 1.
    x = number("value", title=goal, scale={"zero": False, "nice": True}, axis=axis)
    in_lead = "datum.standing == 'best' || datum.standing == 'tied'"
    colour = {"condition": {"test": in_lead, "value": style.BLUE}, "value": style.MUTED}
    bar = {"type": "rule", "strokeWidth": 7, "strokeCap": "round", "opacity": 0.35}
    text = {"type": "text", "dy": -13, "color": style.INK, "fontSize": 12}
    label = {"type": "text", "text": "doing nothing", "y": -6}
    layers = [
        layer("nothing", {"type": "rule", **REFERENCE}, x=x),
        layer("nothing", label, x=x),
        layer(
            "models", bar, y=_BY_NAME, x=x | {"field": "low"}, x2={"field": "high"}, color=colour
        ),
        layer("models", DOT, y=_BY_NAME, x=x, color=colour),
        layer("models", text, y=_BY_NAME, x=x, text={"field": "text"}),
    ]
    note = "Bars are intervals. Blue marks the best model and those tied with it."
    return drawing(
        "Leaderboard", note, layers, names, height=len(names) * (42 if len(names) < 12 else 32)
    )


def importance(names: Sequence[str], goal: str, columns: int) -> Drawing:
    x = number("value", title=f"How much {goal} suffers", axis={"tickCount": 5})
    bar = {"type": "bar", "color": style.BLUE, "cornerRadiusEnd": 3, "height": 15}
    whisker = {"type": "rule", "color": style.INK, "strokeWidth": 1.3}
    layers = [
        layer("columns", bar, y=_BY_NAME, x=x, tooltip=number("value", format=".3g")),
        layer("columns", whisker, y=_BY_NAME, x=x | {"field": "low"}, x2={"field": "high"}),
    ]
    note = "What the model loses when a column is shuffled. That is reliance, not cause."
    if columns > len(names):
        note += f" These are the first {len(names)} of {columns:,}."
    return drawing("Columns that matter", note, layers, names, height=26 * len(names))
