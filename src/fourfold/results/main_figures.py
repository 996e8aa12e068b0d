"""Which few figures a summary leads with."""

from collections.abc import Iterable

from fourfold.results.estimate import Estimate
from fourfold.results.figures import Figures
from fourfold.stats.asks import Ask
from fourfold.stats.metrics import METRICS
from fourfold.stats.scorecard import Scorecard

_FOR_ONE_CLASS = (
    "cost",
    "accuracy",
    "balanced_accuracy",
    "precision",
    "recall",
    "specificity",
    "f1",
)
_FOR_ALL_CLASSES = ("cost", "accuracy", "balanced_accuracy", "f1")
_FOR_BOTH = ("mcc", "roc_auc", "average_precision", "log_loss")


def plain_ask(name: str, card: Scorecard) -> Ask:
    """For the positive class, or without one the mean over classes."""
    ask = Ask(
        METRICS[name], code=card.tallies.truth.positive if METRICS[name].is_per_class else None
    )
    return Ask(ask.metric, "macro") if ask.lacks_class else ask


def plain_asks(names: Iterable[str], card: Scorecard) -> list[Ask]:
    """Those that the model has."""
    return [plain_ask(name, card) for name in names if not card.lacks(METRICS[name])]


def main_asks(card: Scorecard) -> list[Ask]:
    names = [*(_FOR_ALL_CLASSES if card.tallies.truth.positive is None else _FOR_ONE_CLASS)]
    names += ["fbeta"] if card.settings.beta != 1 else []
    names += [*_FOR_BOTH, *([] if card.has_matrix else ["ks"])]
    return plain_asks(names, card)


def ranking_estimate(figures: Figures) -> Estimate | None:
    """ROC AUC; None without scores."""
    asks = plain_asks(["roc_auc"], figures.card)
    return figures.estimate(asks[0]) if asks else None
