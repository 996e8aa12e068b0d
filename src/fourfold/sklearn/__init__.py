"""scikit-learn's classification metrics, answered from tallies.

Signatures, conventions and results are scikit-learn's, not fourfold's: an undefined precision is 0
with a warning, and labels are not retyped. What is rare or invalid goes to scikit-learn itself.
"""

from fourfold.sklearn.agreement import (
    accuracy_score,
    balanced_accuracy_score,
    cohen_kappa_score,
    confusion_matrix,
    matthews_corrcoef,
)
from fourfold.sklearn.curves import precision_recall_curve, roc_curve
from fourfold.sklearn.losses import brier_score_loss, log_loss
from fourfold.sklearn.per_class import (
    f1_score,
    fbeta_score,
    precision_recall_fscore_support,
    precision_score,
    recall_score,
)
from fourfold.sklearn.ranking import average_precision_score, roc_auc_score
from fourfold.sklearn.report import classification_report

__all__ = [
    "accuracy_score",
    "average_precision_score",
    "balanced_accuracy_score",
    "brier_score_loss",
    "classification_report",
    "cohen_kappa_score",
    "confusion_matrix",
    "f1_score",
    "fbeta_score",
    "log_loss",
    "matthews_corrcoef",
    "precision_recall_curve",
    "precision_recall_fscore_support",
    "precision_score",
    "recall_score",
    "roc_auc_score",
    "roc_curve",
]
