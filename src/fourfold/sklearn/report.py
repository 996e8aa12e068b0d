"""The classification report, as text or as a dictionary."""

from numbers import Integral
from typing import Any

import numpy as np

from fourfold.sklearn.class_scores import NAMES, ClassScores
from fourfold.sklearn.handing_on import need, or_theirs
from fourfold.sklearn.inputs import is_flag
from fourfold.sklearn.pairs import Pairs
from fourfold.tally.arrays import Array


@or_theirs
def classification_report(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    target_names: Any = None,
    sample_weight: Any = None,
    digits: int = 2,
    output_dict: bool = False,
    zero_division: Any = "warn",
) -> Any:
    """As `sklearn.metrics.classification_report`."""
    need(isinstance(digits, Integral) and int(digits) >= 0 and is_flag(output_dict))
    pairs = Pairs.of(y_true, y_pred, sample_weight)
    scores = ClassScores(pairs, labels, zero_division)
    if target_names is None:
        spelt = np.asarray(labels) if labels is not None else _in_own_type(pairs, y_true, y_pred)
        target_names = list(map(str, spelt))
    need(
        isinstance(target_names, list | tuple | np.ndarray)
        and len(target_names) == len(scores.labels)
    )
    need(all(isinstance(name, str) for name in target_names))

    support = scores.support(sample_weight is not None)
    lines = list(zip(target_names, *scores.under(None, NAMES), support, strict=True))
    averages = [
        (f"{a} avg", *scores.under(a, NAMES), support.sum()) for a in ("micro", "macro", "weighted")
    ]
    if set(scores.labels) >= set(pairs.classes):
        averages[0] = ("accuracy", None, None, *averages[0][3:])
    return _as_dict([*lines, *averages]) if output_dict else _as_text(lines, averages, digits)


def _in_own_type(pairs: Pairs, *columns: Any) -> Array:
    """The labels as NumPy would hold the columns, which decides between 1, 1.0 and True."""
    if isinstance(pairs.classes[0], str):
        return np.array(pairs.classes, object)
    need(not any(hasattr(getattr(column, "dtype", None), "numpy_dtype") for column in columns))
    types = [np.asarray(c if isinstance(c, list | tuple) else c[:1]).dtype for c in columns]
    # Of two kinds, scikit-learn's spelling depends on which column has which label.
    need(len({dtype.kind for dtype in types}) == 1)
    return np.array(pairs.classes, np.result_type(*types))


_HEADINGS = ("precision", "recall", "f1-score", "support")


def _as_dict(lines: list[tuple[Any, ...]]) -> dict[str, Any]:
    return {
        name: values[2]
        if values[0] is None
        else dict(zip(_HEADINGS, map(float, values), strict=True))
        for name, *values in lines
    }


def _as_text(lines: list[tuple[Any, ...]], averages: list[tuple[Any, ...]], digits: int) -> str:
    width = max(digits, *(len(line[0]) for line in (*lines, *averages)))

    def written(name: str, *cells: Any) -> str:
        return f"{name:>{width}} " + "".join(f" {cell:>9}" for cell in cells) + "\n"

    def block(rows: list[tuple[Any, ...]]) -> str:
        return "".join(
            written(name, *("" if v is None else f"{v:.{digits}f}" for v in values), support)
            for name, *values, support in rows
        )

    return "\n".join([written("", *_HEADINGS), block(lines), block(averages)])
