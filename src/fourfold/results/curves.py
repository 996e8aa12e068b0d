"""Find the curve that the user named, for the class that they mean."""

from numbers import Integral

from fourfold.errors import InputError
from fourfold.results.figures import Figures
from fourfold.stats import curves
from fourfold.stats.asks import Ask, parse_name
from fourfold.stats.curves import Columns
from fourfold.stats.metrics import METRICS
from fourfold.wording import listed, quoted

KINDS = (*curves.AXES, "calibration", "net_benefit")

_OTHER_NAMES = {
    "precision_recall": "pr",
    "gains": "gain",
    "cumulative_gain": "gain",
    "reliability": "calibration",
    "confusion_matrix": "matrix",
}


def usual_name(kind: str) -> str:
    """Of a curve or a chart."""
    kind = str(kind).strip().lower().replace("-", "_").replace(" ", "_")
    return _OTHER_NAMES.get(kind, kind)


def curve(figures: Figures, kind: str, label: object, points: int | None) -> Columns:
    card, kind = figures.card, usual_name(kind)
    if points is not None and not (isinstance(points, Integral) and points >= 2):
        raise InputError(f"points is {points}; give a whole number of 2 or more.")

    if kind == "calibration":
        figures.check(Ask(METRICS["ece"]))
        code = None if label is None else scored_class(figures, label)
        return curves.calibration(card.tallies.bins(card.settings.bins, code), card.settings)
    code = scored_class(figures, label)
    if kind == "net_benefit":
        if not card.tallies.prediction.has_probabilities:
            raise InputError("Net benefit needs probabilities, and these scores are none.")
        return curves.net_benefit(card.tallies, code)

    asks = curves.axes_of(kind, code) if kind in curves.AXES else [_by_cutoff(figures, kind, code)]
    sweep = card.tallies.sweep(code)
    columns = curves.by_cutoff(sweep, code, asks, card.settings)
    if points is None:
        return columns
    shown = sweep.landmarks(points)
    return {name: values[shown] for name, values in columns.items()}


def gains(figures: Figures, groups: int, label: object) -> Columns:
    if not (isinstance(groups, Integral) and 1 <= groups <= 10_000):
        raise InputError(f"groups is {groups}; give a whole number from 1 to 10,000.")
    return curves.gains(figures.card.tallies.sweep(scored_class(figures, label)), groups)


def scored_class(figures: Figures, label: object) -> int:
    truth, prediction = figures.card.tallies.truth, figures.card.tallies.prediction
    if prediction.scores is None:
        raise InputError(
            f"Curves and gains need scores, and {quoted(figures.model)} has only labels."
        )
    code = truth.positive if label is None else figures.classes.find(label, "label=")
    if code is None:
        raise InputError(
            "Curves and gains are for one class. Name it with --positive, or for one curve with "
            f"label=; the classes are {figures.classes.contents}."
        )
    if prediction.has_one_score and code != truth.positive:
        raise InputError(f"The score is the positive class's, so {quoted(label)} has no curve.")
    return code


def _by_cutoff(figures: Figures, name: str, code: int) -> Ask:
    try:
        metric, average = parse_name(name)
    except InputError:
        metric, average = METRICS["roc_auc"], None
    truth = figures.card.tallies.truth
    if metric.family == "cost" and truth.classes != 2:
        raise InputError("Cost by cutoff needs two classes. Pass --positive and --cost fn=…,fp=….")
    if not metric.needs_matrix:
        raise InputError(
            f"There is no curve {quoted(name)}. Ask for {listed(KINDS, joiner='or')}, or for a "
            "metric that changes with the cutoff, such as f1."
        )
    if metric.family == "cost":
        figures.check(Ask(metric))
    return Ask(metric, average, code if metric.is_per_class and not average else None)
