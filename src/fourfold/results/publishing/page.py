"""All that the report page holds."""

from pathlib import Path

from fourfold.report.page.writing import write_page
from fourfold.report.targets import check_page
from fourfold.results.comparison import Comparison
from fourfold.results.publishing import commands, drawings, standings
from fourfold.results.publishing.classes import MOST_IN_TABLE, largest_classes
from fourfold.results.publishing.models import left_out, shown_models
from fourfold.results.publishing.opening import opening
from fourfold.results.publishing.plain import Plain
from fourfold.results.publishing.scored import is_cut_by_cost
from fourfold.results.publishing.sources import input_files
from fourfold.results.result import Result
from fourfold.results.text.explaining import AVERAGES
from fourfold.results.text.names import title, wording_of
from fourfold.stats.asks import Ask
from fourfold.stats.metrics import METRICS


def save_page(result: Result, path: str | Path, *, with_rows: bool) -> Path:
    inputs = input_files(result.data)
    check_page(path, inputs)
    models = result.in_order
    shown = shown_models(models)
    codes = largest_classes(result.data)
    classes = [result.classes[code] for code in codes]
    truth, wishes = result.data.truth, result.plan.wishes

    rows = None
    if with_rows:
        from fourfold.results.publishing.rows import attach_rows

        rows = attach_rows(shown, classes)
    is_alone = len(shown) == 1 and result.is_binary
    series = [] if is_alone else [*(model.ev.name for model in shown), *classes]
    charts = drawings.of_scores(result, series)
    charts |= {"matrix": drawings.of_matrix(result, codes), **drawings.of_result(result)}
    text = opening(result) | {
        "leftOut": left_out(models, shown),
        "leaderboard": standings.leaderboard(result) if isinstance(result, Comparison) else None,
        "reproduce": commands.reproducing(result),
        "averages": AVERAGES,
    }
    data = {
        "classes": classes,
        "positiveFlags": [commands.flag("positive", name) for name in classes],
        "classCount": truth.classes,
        "mostInTable": MOST_IN_TABLE,
        "isBinary": result.is_binary,
        "positive": None if truth.positive is None else codes.index(truth.positive),
        "isWeighted": result.is_weighted,
        "layout": {"rows": wishes.layout.rows, "shares": wishes.layout.shares_of or ""},
        "beta": wishes.settings.beta,
        "costs": _costs(result),
        "isCostGoal": is_cut_by_cost(result.plan),
        "metrics": _metrics(result),
        "models": [model.entry for model in shown],
        "rows": rows,
    }
    return write_page(path, text, data, charts, inputs)


def _metrics(result: Result) -> list[Plain]:
    formulas, figures = drawings.expressions(result), result.evaluations[0].figures
    return [
        {
            "name": metric.name,
            "title": title(Ask(metric), figures),
            "meaning": metric.texts[0],
            "misleads": metric.texts[2],
            "formula": metric.formula,
            "generalFormula": metric.general_formula,
            "expression": formulas.get(metric.name),
            "undefinedWhen": metric.undefined,
            "isPerClass": metric.is_per_class,
            "isCost": metric.family == "cost",
            "style": wording_of(metric).__name__,
        }
        for metric in METRICS.values()
    ]


def _costs(result: Result) -> dict[str, float] | None:
    """Those of a miss and a false alarm, where they are all that is priced."""
    truth = result.data.truth
    prices, yes = truth.prices, truth.positive
    if prices is None or yes is None or truth.classes != 2:
        return None
    if prices.by_row or prices.matrix.diagonal().any():
        return None
    return {"miss": float(prices.matrix[yes, 1 - yes]), "alarm": float(prices.matrix[1 - yes, yes])}
