"""Every metric, declared once. Importing the modules fills the registry, in this order."""

# isort: off
from fourfold.stats.metrics import matrix, per_class, ranking, probability
from fourfold.stats.metrics.registry import METRICS, Metric

__all__ = ["METRICS", "Metric", "matrix", "per_class", "probability", "ranking"]
