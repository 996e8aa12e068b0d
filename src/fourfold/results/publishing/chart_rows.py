"""The data sets of a chart on its own. On the page, scripts make the same from the controls."""

from collections.abc import Sequence

from fourfold.results.estimate import finite
from fourfold.results.evaluation import Evaluation
from fourfold.results.publishing import scored
from fourfold.results.publishing.classes import matrix_among
from fourfold.results.publishing.plain import Plain
from fourfold.wording import amount, percent

_STOPS = 300


def of_matrix(ev: Evaluation, codes: list[int]) -> dict[str, list[Plain]]:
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
    sides = {"down": layout.rows.capitalize(), "across": layout.columns.capitalize()}
    return {"cells": cells, "sides": [sides]}


def of_one(ev: Evaluation, code: int, kind: str) -> dict[str, list[Plain]]:
    """For the charts that show a single model and class."""
    if kind == "deciles":
        return {"deciles": scored.deciles(ev, code)}
    if kind == "scores":
        return {"histogram": [scored.histogram(ev, code)], "point": point(ev, code)}
    stops = _stops(ev, code, scored.cutoffs_of(ev, code, _STOPS))
    band = _stops(ev, code, ev.near_best or ())
    if kind == "tradeoff":
        return {"stops": stops, "band": band, "point": point(ev, code)}
    nothing = min(stops[0]["cost"], stops[-1]["cost"])
    return {
        "stops": [stop | {"nothing": nothing} for stop in stops],
        "band": band if scored.is_cut_by_cost(ev.plan) else [],
        "point": point(ev, code),
        "nothing": [{"cost": nothing}],
    }


def curves(lines: Sequence[tuple[Evaluation, int]], *, is_of_model: bool) -> list[Plain]:
    return [
        stop | {"series": series, "isChosen": series == 0, "isOfModel": is_of_model}
        for series, (ev, code) in enumerate(lines)
        for stop in _stops(ev, code, scored.cutoffs_of(ev, code, _STOPS))
    ]


def point(ev: Evaluation, code: int) -> list[Plain]:
    return [] if ev.cutoff is None else _stops(ev, code, [ev.cutoff])


def _stops(ev: Evaluation, code: int, cutoffs: Sequence[float]) -> list[Plain]:
    track = scored.counts_by_cutoff(ev, code, cutoffs)
    return [
        {
            "step": step,
            "cutoff": finite(cutoff),
            "tp": tp,
            "fp": fp,
            "fn": track["positives"] - tp,
            "tn": track["negatives"] - fp,
            "cost": track["cost"] and track["cost"][step],
        }
        for step, (cutoff, tp, fp) in enumerate(zip(cutoffs, track["tp"], track["fp"], strict=True))
    ]
