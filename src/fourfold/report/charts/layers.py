"""The pieces of a Vega-Lite spec."""

from typing import Any

from fourfold.report.charts.style import Spec


def number(field: str, **more: Any) -> Spec:
    return {"field": field, "type": "quantitative", **more}


def share(field: str, title: str, **scale: Any) -> Spec:
    """An axis from 0% to 100%."""
    axis = {"format": ".0%", "values": [0, 0.25, 0.5, 0.75, 1]}
    return number(field, title=title, scale={"domain": [0, 1], **scale}, axis=axis)


def layer(data: str, mark: Spec, *transform: Spec, **encoding: Any) -> Spec:
    return {
        "data": {"name": data},
        "transform": list(transform),
        "mark": mark,
        "encoding": encoding,
    }


def calculated(**fields: str) -> list[Spec]:
    return [{"calculate": formula, "as": name} for name, formula in fields.items()]


def at(scale: str, field: str) -> Spec:
    """A position that leaves the scale alone, so that moving it redraws nothing else."""
    extent = "width" if scale == "x" else "height"
    return {"value": {"expr": f"clamp(scale('{scale}', datum.{field}), 0, {extent})"}}
