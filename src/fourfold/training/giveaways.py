"""Columns that tell the answer by themselves, as one does that is filled in after the fact."""

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from fourfold import api
from fourfold.finding import Finding
from fourfold.models.features import places
from fourfold.stats.metrics import METRICS
from fourfold.tally.arrays import Array
from fourfold.training.fitting import Fitter
from fourfold.wording import number, quoted

_SUSPICIOUS_AUC = 0.98
_PERFECT_AUC = 0.999
_LEAST_ROWS = 20
_MOST_ROWS_PER_CLASS = 2000


def giveaways(fitter: Fitter) -> dict[str, Finding]:
    """By column. A small tree on that column alone is judged on held-out training rows."""
    random = np.random.default_rng(fitter.seed)
    folds = [
        (_thinned(rows, fitter.codes, random), _thinned(held, fitter.codes, random))
        for rows, held in fitter.split.folds
    ]
    # Two folds of a large table say all there is to say.
    folds = folds[-2:] if min(len(held) for _, held in folds) >= 1000 else folds
    truth = np.concatenate([fitter.codes[held] for _, held in folds])
    found = {}
    for feature, place in zip(fitter.features, places(fitter.features), strict=True):
        column = fitter.matrix[:, place.start, None].astype(np.float32)
        leaves = max(8, 2 * fitter.classes, len(feature.levels) + 1)
        chances = np.concatenate([_chances(fitter, column, leaves, *fold) for fold in folds])
        judged = api.evaluate(truth=truth, score=chances, classes=range(fitter.classes))
        by_class = judged.card.ranks.class_values(METRICS["roc_auc"])
        # One class given away is enough, if that is all but perfect and has the rows to show it.
        is_told = (by_class >= _PERFECT_AUC) & (judged.data.truth.support >= _LEAST_ROWS)
        auc = judged["roc_auc" if fitter.classes == 2 else "roc_auc_macro"].value
        if auc >= _SUSPICIOUS_AUC or is_told.any():
            is_one = not auc >= _SUSPICIOUS_AUC
            auc = float(by_class[is_told].max()) if is_one else auc
            found[feature.name] = Finding(
                "gives-answer-away",
                "warning",
                f"{quoted(feature.name)} gives the answer away: by itself it reaches a ROC AUC of "
                f"{number(auc)}{' for one class' * is_one}. "
                "If it is only known after the outcome, every figure here is too "
                f"good. Train again with --drop {quoted(feature.name)}.",
            )
    return found


def _chances(fitter: Fitter, column: Array, leaves: int, rows: Array, held: Array) -> Array:
    tree = DecisionTreeClassifier(max_leaf_nodes=leaves, class_weight="balanced", random_state=0)
    tree.fit(column[rows], fitter.codes[rows])
    chances = np.zeros((len(held), fitter.classes))
    chances[:, tree.classes_] = tree.predict_proba(column[held])
    return chances


def _thinned(rows: Array, codes: Array, random: np.random.Generator) -> Array:
    """A ROC AUC does not depend on the classes' shares, so the large ones can be cut down."""
    shuffled = random.permutation(rows)
    own = codes[shuffled]
    return np.concatenate([shuffled[own == code][:_MOST_ROWS_PER_CLASS] for code in np.unique(own)])
