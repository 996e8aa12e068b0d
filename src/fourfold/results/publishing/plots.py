"""A result's charts on their own: `plot`, --plots and the notebook."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fourfold.errors import InputError, listed, quoted, suggestion
from fourfold.report.charts.drawing import Drawing
from fourfold.report.charts.picture import Chart
from fourfold.report.charts.style import SERIES
from fourfold.report.notebook import as_html
from fourfold.report.targets import CHART_KINDS
from fourfold.report.wording import amount, exact, percent
from fourfold.results.curves import usual_name
from fourfold.results.evaluation import Evaluation
from fourfold.results.publishing import drawings, scored
from fourfold.results.publishing.classes import largest_classes, matrix_among, scored_classes
from fourfold.results.publishing.plain import Plain
from fourfold.results.publishing.sources import input_files
from fourfold.results.result import Result

_STOPS = 300
_OF_SERIES = ("roc", "pr", "gain", "lift")


def plot(result: Result, kind: str, label: Any = None) -> Chart:
    """A comparison's curves are of its best models, and its other charts of the best one."""
    kind = usual_name(kind)
    if kind not in CHART_KINDS:
        raise InputError(
            f"There is no chart {quoted(kind)}.{suggestion(kind, CHART_KINDS)} "
            f"Ask for {listed(CHART_KINDS, 20, 'or')}."
        )
    if kind == "matrix":
        drawing, subject = _matrix(result)
    elif kind in ("leaderboard", "importance"):
        if kind not in (own := drawings.of_result(result)):
            command = "compare" if kind == "leaderboard" else "train"
            raise InputError(f"This result has no {kind} chart: that comes from {command}.")
        drawing, subject = own[kind], ""
    else:
        drawing, subject = _of_scores(result, kind, label)
    return Chart(drawing, subject, input_files(result.data))


def charts_of(result: Result, kinds: tuple[str, ...] = CHART_KINDS) -> dict[str, Chart]:
    """Those that this result has."""
    found = {}
    for kind in kinds:
        try:
            found[kind] = plot(result, kind)
        except InputError:
            continue
    return found


def save_plots(result: Result, folder: str | Path) -> list[Path]:
    return [chart.save(Path(folder, f"{kind}.png")) for kind, chart in charts_of(result).items()]


def notebook_html(result: Result) -> str:
    charts = [*charts_of(result, ("leaderboard", "cost", "roc", "pr")).values()][:2]
    return as_html(result.blocks(), [replace(chart, width=300) for chart in charts])


def _subject(ev: Evaluation) -> str:
    at = "" if ev.cutoff is None else f", flagged above {exact(ev.cutoff)}"
    return f"Model {quoted(ev.name)}{at}."


def _matrix(result: Result) -> tuple[Drawing, str]:
    ev, codes = result.in_order[0], largest_classes(result.data)
    layout, among = ev.matrix.layout, matrix_among(ev, codes)
    cells = []
    for cell, count in zip(among["cells"], among["counts"], strict=True):
        a, p = divmod(cell, len(codes))
        places = {"actual": a, "predicted": p}
        totals = {
            "actual": among["tp"][a] + among["fn"][a],
            "predicted": among["tp"][p] + among["fp"][p],
        }
        wholes = {"row": totals[layout.rows], "column": totals[layout.columns], "all": among["all"]}
        text = percent(count / wholes[layout.shares_of]) if layout.shares_of else amount(count)
        position = {"row": places[layout.rows], "column": places[layout.columns]}
        cells.append(
            places | position | {"count": count, "share": count / totals["actual"], "text": text}
        )
    sides = [{"down": layout.rows.capitalize(), "across": layout.columns.capitalize()}]
    subject = _subject(ev)
    if len(codes) < len(ev.classes) or among["cellsLeftOut"]:
        subject += f" The {len(cells):,} largest cells of the {len(codes)} largest classes."
    return drawings.of_matrix(result, codes).holding(cells=cells, sides=sides), subject


def _of_scores(result: Result, kind: str, label: Any) -> tuple[Drawing, str]:
    models = [ev for ev in result.in_order if ev.card.tallies.prediction.scores is not None]
    ev = (models or result.in_order)[0]
    code = ev.data.truth.positive if label is None else ev.data.classes.find(label, "label=")
    if kind == "calibration":
        ev.curve(kind, label=label)  # says why, where there is none
        own = None if label is None and not ev.card.tallies.prediction.has_one_score else code
        about = "its own answer" if own is None else quoted(ev.classes[own])
        drawing = drawings.of_scores(result, [])[kind].holding(bins=scored.calibration(ev, own))
        return drawing, f"Model {quoted(ev.name)}: the probability of {about}."
    if code is None and models and kind in _OF_SERIES:
        codes = scored_classes(ev, len(SERIES))
        drawing = drawings.of_scores(result, [ev.classes[own] for own in codes])[kind]
        curves = _curves([(ev, own) for own in codes], is_of_model=False)
        which = "Each class" if len(codes) == len(ev.classes) else "The largest classes, each"
        return drawing.holding(curves=curves, point=[]), f"{_subject(ev)} {which} against the rest."

    ev.curve("cost" if kind == "cost" else "roc", label=label, points=2)  # likewise
    assert code is not None
    drawing = drawings.of_scores(result, [model.name for model in models])[kind]
    subject = f"{_subject(ev)} Positive class {quoted(ev.classes[code])}."
    if kind in _OF_SERIES:
        subject += f" The best {len(SERIES)} of {len(models)} models." * (len(models) > len(SERIES))
        curves = _curves([(model, code) for model in models[: len(SERIES)]], is_of_model=True)
        return drawing.holding(curves=curves, point=_point(ev, code)), subject
    return drawing.holding(**_of_one(ev, code, kind)), subject


def _of_one(ev: Evaluation, code: int, kind: str) -> dict[str, list[Plain]]:
    if kind == "deciles":
        return {"deciles": scored.deciles(ev, code)}
    if kind == "scores":
        return {"histogram": [scored.histogram(ev, code)], "point": _point(ev, code)}
    stops = _stops(ev, code, scored.cutoffs_of(ev, code, _STOPS))
    tables = {
        "stops": stops,
        "band": _stops(ev, code, [*(ev.near_best or ())]),
        "point": _point(ev, code),
    }
    if kind == "tradeoff":
        return tables
    nothing = min(stops[0]["cost"], stops[-1]["cost"])
    goal = ev.choice and ev.choice.rule.goal
    return tables | {
        "stops": [stop | {"nothing": nothing} for stop in stops],
        "nothing": [{"cost": nothing}],
        "band": tables["band"] if goal and goal.metric.family == "cost" else [],
    }


def _curves(lines: list[tuple[Evaluation, int]], *, is_of_model: bool) -> list[Plain]:
    return [
        stop | {"series": series, "isChosen": series == 0, "isOfModel": is_of_model}
        for series, (ev, code) in enumerate(lines)
        for stop in _stops(ev, code, scored.cutoffs_of(ev, code, _STOPS))
    ]


def _stops(ev: Evaluation, code: int, cutoffs: list[float]) -> list[Plain]:
    track = scored.counts_by_cutoff(ev, code, cutoffs)
    return [
        {
            "step": step,
            "tp": tp,
            "fp": fp,
            "fn": track["positives"] - tp,
            "tn": track["negatives"] - fp,
        }
        | {
            "cutoff": cutoff if np.isfinite(cutoff) else None,
            "cost": track["cost"] and track["cost"][step],
        }
        for step, (cutoff, tp, fp) in enumerate(zip(cutoffs, track["tp"], track["fp"], strict=True))
    ]


def _point(ev: Evaluation, code: int) -> list[Plain]:
    return [] if ev.cutoff is None else _stops(ev, code, [ev.cutoff])
