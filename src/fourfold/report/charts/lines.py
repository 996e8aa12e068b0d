"""Curves of one or several models or classes.

`curves` holds each series' counts by cutoff. `point` holds those of the chosen cutoff alone, so
that moving it redraws one dot.
"""

from collections.abc import Mapping, Sequence

from fourfold.report.charts import style
from fourfold.report.charts.drawing import LABEL, Drawing, drawing
from fourfold.report.charts.layers import at, calculated, layer, number, share
from fourfold.report.charts.style import DOT, REFERENCE, Spec

Formulas = Mapping[str, str]

FLAGGED = "Share of rows flagged, highest scores first"
#: Pixels in a legend, the symbol with the gaps around it.
_SYMBOL, _LETTER = 32, 7

# Flagging nothing has no precision. Lending it the next one draws the first step, which is a long
# one where the highest scores are tied.
_FROM_THE_START: list[Spec] = [
    {"window": [{"op": "lead", "field": "precision", "as": "next"}], "groupby": ["series"]},
    *calculated(
        precision="datum.tp + datum.fp ? datum.precision : isValid(datum.next) ? datum.next : NaN"
    ),
]


def roc(formulas: Formulas, names: Sequence[str]) -> Drawing:
    x, y = share("fpr", "False positive rate"), share("recall", "Recall")
    note = "The nearer the top left corner, the better. The diagonal is guessing."
    return drawing("ROC curve", note, [_diagonal(x, y), *_curves(formulas, names, x, y)], names)


def precision_recall(formulas: Formulas, names: Sequence[str]) -> Drawing:
    x, y = share("recall", "Recall"), share("precision", "Precision")
    guessing = layer(
        "curves",
        {"type": "rule", **REFERENCE},
        {"filter": "datum.step == 0 && datum.isOfModel"},
        *calculated(precision=formulas["prevalence"]),
        y=y,
    )
    # Steps, because a straight line between two points promises precision that no cutoff has.
    curves = _curves(formulas, names, x, y, *_FROM_THE_START, interpolate="step-before")
    note = "How often a flag is right as more positives are found. Guessing stays at the base rate."
    return drawing("Precision and recall", note, [guessing, *curves], names)


def gain(formulas: Formulas, names: Sequence[str]) -> Drawing:
    x, y = share("flagged_share", FLAGGED), share("recall", "Positives found")
    note = "How many of the positives the highest scores hold. The diagonal is picking at random."
    return drawing(
        "Cumulative gain", note, [_diagonal(x, y), *_curves(formulas, names, x, y)], names
    )


def lift(formulas: Formulas, names: Sequence[str]) -> Drawing:
    x = share("flagged_share", FLAGGED)
    y = number("lift", title="Lift", axis={"tickCount": 4, "labelExpr": "datum.label + '×'"})
    random = {"data": {"values": [{"lift": 1}]}, "mark": {"type": "rule", **REFERENCE}}
    note = "How many times more often a flagged row is positive than a row picked at random."
    return drawing(
        "Lift", note, [random | {"encoding": {"y": y}}, *_curves(formulas, names, x, y)], names
    )


def calibration() -> Drawing:
    x, y = share("mean_score", "Probability given"), share("observed", "How often it came true")
    tooltip = [
        number("mean_score", title="Given", format=".1%"),
        number("observed", title="Came true", format=".1%"),
    ]
    whisker = {"type": "rule", "color": style.BLUE, "opacity": 0.4, "strokeWidth": 2}
    layers = [
        _diagonal(x, y),
        layer("bins", whisker, x=x, y=y | {"field": "low"}, y2={"field": "high"}),
        layer("bins", {"type": "line", "strokeWidth": 1.5}, x=x, y=y),
        layer("bins", DOT | {"color": style.BLUE, "size": 80}, x=x, y=y, tooltip=tooltip),
    ]
    note = "On the dashed line, a probability means what it says. Bars are intervals."
    return drawing("Calibration", note, layers)


def _diagonal(x: Spec, y: Spec) -> Spec:
    ends = [{x["field"]: end, y["field"]: end} for end in (0, 1)]
    mark = {"type": "line", **REFERENCE}
    return {"data": {"values": ends}, "mark": mark, "encoding": {"x": x, "y": y}}


def _curves(
    formulas: Formulas, names: Sequence[str], x: Spec, y: Spec, *reshaping: Spec, **mark: str
) -> list[Spec]:
    across, up = x["field"], y["field"]
    figures = calculated(**{across: formulas[across], up: formulas[up]})
    defined = {"filter": f"isFinite(datum.{across}) && isFinite(datum.{up})"}
    entry = _SYMBOL + _LETTER * max(map(len, names), default=0)
    columns = f"max(1, floor(width / {entry}))"
    legend = {
        "labelExpr": LABEL,
        "columns": {"expr": columns},
        "labelLimit": {"expr": f"width / {columns} - {_SYMBOL - 8}"},
    }
    series = {"field": "series", "type": "nominal", "legend": legend if len(names) > 1 else None}
    line = layer(
        "curves",
        {
            "type": "line",
            "strokeWidth": {"expr": "datum.isChosen && datum.isOfModel ? 2.6 : 1.6"},
            **mark,
        },
        *figures,
        *reshaping,
        defined,
        x=x,
        y=y,
        order=number("step"),
        color=series | {"scale": {"range": style.SERIES}},
        strokeDash=series | {"scale": {"range": style.DASHES}},
    )
    return [line, layer("point", DOT, *figures, defined, x=at("x", across), y=at("y", up))]
