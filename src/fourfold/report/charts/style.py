"""How every chart looks. Blue and orange stay apart in each kind of colour blindness."""

from typing import Any

Spec = dict[str, Any]

INK, MUTED, RULE, GRID, PAPER = "#1a2233", "#5b6577", "#a3acbb", "#e7eaf0", "#ffffff"
BLUE, ORANGE = "#1f6fc4", "#d9660a"
#: The page swaps these for its CSS variables of the same name, and so follows the dark theme.
THEMED = {
    "ink": INK,
    "muted": MUTED,
    "rule": RULE,
    "grid": GRID,
    "paper": PAPER,
    "blue": BLUE,
    "orange": ORANGE,
}

#: After Okabe and Ito. Each line also has its own dashes, for print in grey.
SERIES = [BLUE, ORANGE, "#009e73", "#cc79a7", "#56b4e9", MUTED]
DASHES = [[1, 0], [7, 3], [2, 2], [9, 3, 2, 3], [4, 4], [12, 4]]

CONFIG: Spec = {
    "font": "'Segoe UI', 'Helvetica Neue', Arial, 'Liberation Sans', sans-serif",
    "background": None,
    "padding": {"left": 2, "right": 8, "top": 8, "bottom": 2},
    "view": {"stroke": None},
    "axis": {
        "domain": False,
        "ticks": False,
        "gridColor": GRID,
        "labelColor": MUTED,
        "labelFontSize": 11,
        "labelPadding": 7,
        "titleColor": MUTED,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "titlePadding": 10,
    },
    "legend": {
        "title": None,
        "orient": "bottom",
        "offset": 10,
        "labelColor": INK,
        "labelFontSize": 12,
        "labelLimit": 110,
        "columnPadding": 10,
        "symbolStrokeWidth": 2.5,
        "symbolSize": 220,
    },
    "title": {
        "anchor": "start",
        "color": INK,
        "fontSize": 15,
        "subtitleColor": MUTED,
        "subtitlePadding": 6,
        "offset": 14,
    },
    "text": {"color": MUTED, "fontSize": 11},
    "line": {"strokeWidth": 2.2, "strokeJoin": "round", "color": BLUE},
}

REFERENCE: Spec = {"color": RULE, "strokeDash": [4, 4], "strokeWidth": 1.2}
DOT: Spec = {
    "type": "point",
    "filled": True,
    "size": 110,
    "opacity": 1,
    "color": INK,
    "stroke": PAPER,
    "strokeWidth": 2,
}
