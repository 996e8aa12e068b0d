"""Which few figures a summary leads with."""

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


def main_asks(card: Scorecard) -> list[Ask]:
    names = [*(_FOR_ALL_CLASSES if card.tallies.truth.positive is None else _FOR_ONE_CLASS)]
    names += ["fbeta"] if card.settings.beta != 1 else []
    names += [*_FOR_BOTH, *([] if card.has_matrix else ["ks"])]
    return [plain_ask(name, card) for name in names if not card.lacks(METRICS[name])]


def ranking_ask(card: Scorecard) -> Ask | None:
    return None if card.lacks(METRICS["roc_auc"]) else plain_ask("roc_auc", card)
