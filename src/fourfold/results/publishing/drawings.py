"""Each kind of chart, set up with a result's names. The page and `plot` fill in the data."""

from collections.abc import Sequence

from fourfold.report.charts import bars, cutoffs, heatmap, lines
from fourfold.report.charts.drawing import Drawing
from fourfold.report.formulas import expression
from fourfold.results.comparison import Comparison
from fourfold.results.estimate import finite
from fourfold.results.publishing import standings
from fourfold.results.result import Result
from fourfold.results.text.names import in_sentence, title
from fourfold.stats.metrics import METRICS

_RARE = 0.1


def expressions(result: Result) -> dict[str, str]:
    """Each count metric's declared formula, in the language of the page and the charts."""
    beta = result.plan.wishes.settings.beta
    counted = [metric for metric in METRICS.values() if metric.family in ("matrix", "class")]
    return {metric.name: expression(metric.formula, beta) for metric in counted}


def of_scores(result: Result, series: Sequence[str]) -> dict[str, Drawing]:
    """`series` names the lines: models, or classes."""
    truth = result.data.truth
    formulas = expressions(result)
    is_rare = truth.positive is not None and bool(
        truth.support[truth.positive] < _RARE * truth.support.sum()
    )
    return {
        "cost": cutoffs.cost(formulas, is_rare),
        "tradeoff": cutoffs.tradeoff(formulas, is_rare),
        "gain": lines.gain(formulas, series),
        "lift": lines.lift(formulas, series),
        "deciles": bars.deciles(),
        "scores": bars.scores(),
        "roc": lines.roc(formulas, series),
        "pr": lines.precision_recall(formulas, series),
        "calibration": lines.calibration(),
    }


def of_matrix(result: Result, codes: Sequence[int]) -> Drawing:
    names = result.classes
    return heatmap.matrix([names[code] for code in codes])


def of_result(result: Result) -> dict[str, Drawing]:
    """Those that no control changes, with their data."""
    goal, figures = result.plan.goal, result.evaluations[0].figures
    found = {}
    if isinstance(result, Comparison):
        better = "lower" if goal.sign < 0 else "higher"
        found["leaderboard"] = bars.leaderboard(
            [ev.name for ev in result.in_order],
            f"{title(goal, figures)} ({better} is better)",
            is_share=goal.metric.is_share,
        ).holding(
            models=standings.interval_bars(result),
            nothing=[{"value": finite(figures.card.idle_value(goal))}],
        )
    if result.importance:
        names = [name for name, _, _ in result.importance[: standings.MOST_COLUMNS]]
        drawing = bars.importance(names, in_sentence(goal, figures), len(result.importance))
        found["importance"] = drawing.holding(columns=standings.importance_bars(result))
    return found
