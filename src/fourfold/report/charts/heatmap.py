"""The confusion matrix as a heat map, each cell shaded by its share of the actual class."""

from collections.abc import Sequence

from fourfold.report.charts import style
from fourfold.report.charts.drawing import LABEL, Drawing, drawing
from fourfold.report.charts.layers import calculated, layer, number
from fourfold.report.charts.style import Spec

_MOST_NUMBERED = 24


def matrix(names: Sequence[str]) -> Drawing:
    """Each cell has a `row` and a `column`, and `text` to show where there is room.

    `sides` is one row, with the titles `down` and `across`.
    """
    classes = len(names)
    is_numbered = classes <= _MOST_NUMBERED
    step = min(96, 480 // classes) if classes <= 8 else max(9, min(56, 860 // classes))

    def side(field: str, title: str, **axis: object) -> Spec:
        labels = {"labelExpr": LABEL, "labelColor": style.INK, "labelFontSize": min(12, step)}
        grid = {"grid": not is_numbered, "tickBand": "extent", "gridOpacity": 0.6}
        return {
            "field": field,
            "type": "ordinal",
            "title": {"signal": f"data('sides')[0] ? data('sides')[0].{title} : ''"},
            "scale": {"domain": list(range(classes))},
            "axis": {**labels, **grid, "labelLimit": 120, "labelOverlap": False, **axis},
        }

    is_flat = max(map(len, names)) * 8 < step
    turned = {} if is_flat else {"labelAlign": "left", "labelBaseline": "middle"}
    x = side("column", "across", orient="top", labelAngle=0 if is_flat else -90, **turned)
    y = side("row", "down")
    gap = {"stroke": style.PAPER, "strokeWidth": 2, "cornerRadius": 4} if is_numbered else {}

    shade = {"domain": [0, 1], "range": [0.04, 0.6] if is_numbered else [0.05, 1]}
    # Among many classes every mistake is a small share, so they are shaded against the worst one.
    shading = [
        *calculated(wrong="datum.row == datum.column ? 0 : datum.share"),
        {"joinaggregate": [{"op": "max", "field": "wrong", "as": "worst"}]},
        *calculated(
            shade="sqrt(datum.share)" if is_numbered else "datum.wrong / datum.worst || datum.share"
        ),
    ]
    is_right = {"test": "datum.row == datum.column", "value": style.BLUE}
    cells = layer(
        "cells",
        {"type": "rect", **gap, "aria": False},
        *shading,
        *calculated(is_class="names[datum.actual]", taken_for="names[datum.predicted]"),
        x=x,
        y=y,
        color={"condition": is_right, "value": style.ORANGE},
        fillOpacity=number("shade", scale=shade, legend=None),
        tooltip=[
            {"field": "is_class", "title": "Actual"},
            {"field": "taken_for", "title": "Predicted"},
            number("count", title="Rows", format=",~f"),
            number("share", title="Of the actual class", format=".1%"),
        ],
    )
    size = 14 if classes <= 8 else 10
    text = {"type": "text", "color": style.INK, "fontSize": size, "limit": step}
    numbers = [layer("cells", text, x=x, y=y, text={"field": "text"})] if is_numbered else []
    note = "Blue is right and orange is wrong; the stronger, the more of the actual class."
    note += "" if is_numbered else " Orange is scaled to the worst mistake."
    side_length = step * classes
    return drawing(
        "Confusion matrix",
        note,
        [cells, *numbers, layer("sides", {"type": "text", "text": ""})],
        names,
        width=side_length,
        height=side_length,
    )
