"""Fitted models: open, store, judge and apply them. scikit-learn is imported where it is needed."""

from fourfold.models.model import Model
from fourfold.models.opening import load_model

__all__ = ["Model", "load_model"]
