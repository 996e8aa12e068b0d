"""From a raw table to compared models. The training rows choose, and the test rows only report."""

from fourfold.training.run import Run
from fourfold.training.steps import train

__all__ = ["Run", "train"]
