"""What one model's cutoff costs and buys.

`stops` holds the counts and costs by cutoff, `point` those of the chosen one, `band` the two ends
of the near-best range, and `nothing` the cost of doing nothing.
"""

from fourfold.report.charts import style
from fourfold.report.charts.drawing import LABEL, Drawing, drawing
from fourfold.report.charts.layers import at, calculated, layer, number, share
from fourfold.report.charts.lines import FLAGGED, Formulas
from fourfold.report.charts.style import DOT, REFERENCE, Spec


def cost(formulas: Formulas, is_rare: bool) -> Drawing:
    x, across = _flagged(is_rare), calculated(flagged_share=formulas["flagged_share"])
    y = number("cost", title="Total cost", axis={"tickCount": 4, "format": "~s"})
    y["axis"]["labelExpr"] = "abs(datum.value) < 1000 ? format(datum.value, '~g') : datum.label"
    y["scale"] = {"nice": False}  # so that a line that is cut leaves at the top edge
    # Flagging every row can cost so much that the dip would be too flat to see.
    ceiling = "datum.nothing + 3 * max(datum.nothing - datum.least, abs(datum.nothing) / 3)"
    in_view: list[Spec] = [
        {"joinaggregate": [{"op": "min", "field": "cost", "as": "least"}]},
        {"calculate": ceiling, "as": "ceiling"},
        {"calculate": "datum.ceiling > datum.least ? datum.ceiling : MAX_VALUE", "as": "ceiling"},
        {"window": [{"op": "lag", "field": "cost", "as": "before"}]},
        {"window": [{"op": "lead", "field": "cost", "as": "after"}]},
        {
            "filter": "min(datum.cost, datum.before || datum.cost, "
            "datum.after || datum.cost) <= datum.ceiling"
        },
    ]
    label = {"type": "text", "text": "doing nothing", "align": "right", "dy": -8, "x": "width"}
    on_curve = {"filter": "inrange(datum.cost, domain('y'))"}
    layers = [
        _band(formulas, x),
        layer("nothing", {"type": "rule", **REFERENCE}, y=y),
        layer("nothing", label, y=y),
        layer("stops", {"type": "line"}, *across, *in_view, x=x, y=y),
        _marker(across),
        layer("point", DOT, *across, on_curve, x=at("x", "flagged_share"), y=at("y", "cost")),
    ]
    note = (
        "The cost at each cutoff. Any band marks near-best ones; far dearer ones are off the top."
    )
    return drawing("Cost", note, layers)


def tradeoff(formulas: Formulas, is_rare: bool) -> Drawing:
    x, y = _flagged(is_rare), share("value", "Recall and precision")
    across = calculated(flagged_share=formulas["flagged_share"])
    both = [
        *across,
        *calculated(recall=formulas["recall"], precision=formulas["precision"]),
        {"fold": ["recall", "precision"]},
        {"filter": "isFinite(datum.value)"},
        *calculated(series="datum.key == 'recall' ? 0 : 1"),
    ]
    series = {"field": "series", "type": "nominal", "legend": {"labelExpr": LABEL, "labelLimit": 0}}
    colour = series | {"scale": {"domain": [0, 1], "range": style.SERIES[:2]}}
    dashes = series | {"scale": {"domain": [0, 1], "range": style.DASHES[:2]}}
    layers = [
        _band(formulas, x),
        layer("stops", {"type": "line"}, *both, x=x, y=y, color=colour, strokeDash=dashes),
        _marker(across),
        layer("point", DOT, *both, x=at("x", "flagged_share"), y=at("y", "value")),
    ]
    note = "More flags find more, and fewer of them are right. Any band marks near-best cutoffs."
    return drawing("The trade-off", note, layers, ["Positives found", "Flags that are right"])


def _flagged(is_rare: bool) -> Spec:
    """With rare positives all that matters happens in the first few percent, so they get room."""
    if not is_rare:
        return share("flagged_share", FLAGGED)
    x = share("flagged_share", "Share of rows flagged (stretched near 0)", type="sqrt")
    x["axis"]["values"] = [0, 0.01, 0.05, 0.1, 0.25, 0.5, 1]
    return x


def _marker(across: list[Spec]) -> Spec:
    mark = {"type": "rule", "color": style.INK, "opacity": 0.45}
    return layer("point", mark, *across, x=at("x", "flagged_share"))


def _band(formulas: Formulas, x: Spec) -> Spec:
    ends = [{"op": op, "field": "flagged_share", "as": op} for op in ("min", "max")]
    return layer(
        "band",
        # The stroke keeps the narrowest band in sight.
        {
            "type": "rect",
            "color": style.BLUE,
            "stroke": style.BLUE,
            "strokeWidth": 4,
            "opacity": 0.13,
        },
        *calculated(flagged_share=formulas["flagged_share"]),
        {"aggregate": ends},
        x=x | {"field": "min"},
        x2={"field": "max"},
    )
