"""How good is this classifier, which of these should I use, and where do I cut?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fourfold.errors import InputError
from fourfold.finding import Finding

if TYPE_CHECKING:
    from fourfold.accumulator import Accumulator
    from fourfold.api import compare, evaluate, from_counts
    from fourfold.models.scoring import score
    from fourfold.results.comparison import Comparison
    from fourfold.results.estimate import Estimate
    from fourfold.results.evaluation import Evaluation
    from fourfold.training import train

__all__ = [
    "Accumulator",
    "Comparison",
    "Estimate",
    "Evaluation",
    "Finding",
    "InputError",
    "compare",
    "evaluate",
    "from_counts",
    "score",
    "train",
]

# Loaded on first use, so that `fourfold --help` waits for neither NumPy nor scikit-learn.
_HOMES = {
    "Accumulator": "accumulator",
    "Comparison": "results.comparison",
    "Estimate": "results.estimate",
    "Evaluation": "results.evaluation",
    "compare": "api",
    "evaluate": "api",
    "from_counts": "api",
    "score": "models.scoring",
    "train": "training",
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'fourfold' has no attribute {name!r}")
        return getattr(import_module(f"fourfold.{_HOMES[name]}"), name)
