"""A result's charts on their own: `plot`, --plots and the notebook."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from fourfold.errors import InputError
from fourfold.report.charts import lines
from fourfold.report.charts.drawing import Drawing
from fourfold.report.charts.picture import Chart
from fourfold.report.charts.style import SERIES
from fourfold.report.notebook import as_html
from fourfold.report.targets import CHART_KINDS
from fourfold.results.curves import scored_class, usual_name
from fourfold.results.evaluation import Evaluation
from fourfold.results.publishing import chart_rows, drawings, scored
from fourfold.results.publishing.classes import largest_classes, scored_classes
from fourfold.results.publishing.sources import input_files
from fourfold.results.result import Result
from fourfold.stats.asks import Ask
from fourfold.stats.metrics import METRICS
from fourfold.wording import exact, listed, quoted, suggestion

_OF_SERIES = ("roc", "pr", "gain", "lift")


def plot(result: Result, kind: str, label: Any = None) -> Chart:
    """A comparison's curves of one class are of its best models; all else is of the best one."""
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
        with suppress(InputError):
            found[kind] = plot(result, kind)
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
    tables = chart_rows.of_matrix(ev, codes)
    subject = _subject(ev)
    if len(codes) < len(ev.classes):
        subject += f" The cells of the {len(codes)} largest classes."
    return drawings.of_matrix(result, codes).holding(**tables), subject


def _of_scores(result: Result, kind: str, label: Any) -> tuple[Drawing, str]:
    models = [ev for ev in result.in_order if ev.card.tallies.prediction.scores is not None]
    ev = (models or result.in_order)[0]
    if kind == "calibration":
        return _calibration(ev, label)
    if models and kind in _OF_SERIES and label is None and ev.positive is None:
        return _of_each_class(ev, kind, has_rivals=len(models) > 1)

    code = scored_class(ev.figures, label)
    if kind == "cost":
        ev.curve(kind, label=label, points=2)  # says why, where there is none
    drawing = drawings.of_scores(result, [model.name for model in models])[kind]
    subject = f"{_subject(ev)} Positive class {quoted(ev.classes[code])}."
    if kind not in _OF_SERIES:
        return drawing.holding(**chart_rows.of_one(ev, code, kind)), subject
    if len(models) > 1:
        which = f"The best {len(SERIES)} of {len(models)}" if models[len(SERIES) :] else "All"
        subject = f"{which} models with scores. Positive class {quoted(ev.classes[code])}."
        if ev.cutoff is not None:
            subject += f" The dot is {quoted(ev.name)}, flagged above {exact(ev.cutoff)}."
    curves = chart_rows.curves([(m, code) for m in models[: len(SERIES)]], is_of_model=True)
    return drawing.holding(curves=curves, point=chart_rows.point(ev, code)), subject


def _calibration(ev: Evaluation, label: Any) -> tuple[Drawing, str]:
    ev.figures.check(Ask(METRICS["ece"]))
    is_of_class = label is not None or ev.card.tallies.prediction.has_one_score
    code = scored_class(ev.figures, label) if is_of_class else None
    about = "its own answer" if code is None else quoted(ev.classes[code])
    drawing = lines.calibration().holding(bins=scored.calibration(ev, code))
    return drawing, f"Model {quoted(ev.name)}: the probability of {about}."


def _of_each_class(ev: Evaluation, kind: str, *, has_rivals: bool) -> tuple[Drawing, str]:
    codes, classes = scored_classes(ev, len(SERIES)), len(ev.classes)
    drawing = drawings.of_scores(ev, [ev.classes[code] for code in codes])[kind]
    drawing = replace(drawing, title=f"{drawing.title} by class")
    curves = chart_rows.curves([(ev, code) for code in codes], is_of_model=False)
    which = f"The {len(codes)} largest of {classes:,} classes, each"
    subject = f"{_subject(ev)} {'Each class' if len(codes) == classes else which} against the rest."
    if has_rivals:
        subject += " To compare the models, name a class with label= or --positive."
    return drawing.holding(curves=curves, point=[]), subject
