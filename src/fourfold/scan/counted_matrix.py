"""A confusion matrix that is already counted, as one weighted row for each cell."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fourfold.errors import InputError
from fourfold.scan.spelling import spelling_of, text_of
from fourfold.scan.typed_matrix import read_matrix
from fourfold.wording import listed, quoted


def as_counted_rows(
    matrix: Any,
    cells: Mapping[str, float | None],
    classes: Sequence[Any] | None,
    positive: Any,
    is_transposed: bool,
) -> dict[str, Any]:
    """A matrix, or its four cells, as the keywords that describe one counted row for each cell."""
    lacking = [f"--{name}" for name, count in cells.items() if count is None]
    if (matrix is None and lacking) or (matrix is not None and len(lacking) < len(cells)):
        still = f" Missing: {listed(lacking)}." if matrix is None and len(lacking) < 4 else ""
        raise InputError(f"Give either --matrix, or all of --tp, --fp, --fn and --tn.{still}")
    if matrix is None:
        matrix, is_transposed = [[cells["tp"], cells["fn"]], [cells["fp"], cells["tn"]]], False
        classes = classes or (
            ["positive", "negative"] if positive is None else [positive, f"not {positive}"]
        )
        if positive is None:
            natural = spelling_of({"--classes": [str(c) for c in classes]}, "keep", ())
            is_second = natural.kind == "yes/no" and natural.key(str(classes[-1])) == 1
            positive = classes[-1 if is_second else 0]
        if len(classes) == 2 and text_of(positive) == text_of(classes[1]):
            matrix = [line[::-1] for line in matrix[::-1]]
    if hasattr(matrix, "reindex") and type(matrix.columns).__name__ != "RangeIndex":
        matrix, classes = _by_label(matrix, classes)
    counts = read_matrix(matrix, "The matrix", is_transposed)
    if counts.sum(dtype=np.float64) >= 2**53:
        raise InputError("The matrix adds up to over 2⁵³ rows, which is the limit.")
    if (counts < 0).any() or (counts != np.floor(counts)).any() or not counts.any():
        odd = counts[(counts < 0) | (counts != np.floor(counts))]
        found = f"holds {odd[0]:g}" if len(odd) else "holds only zeros"
        raise InputError(f"The matrix {found}. Its cells are counts of rows: whole, and 0 or more.")

    if classes is None:
        # Not 0 and 1, which would make the second class the positive one on no evidence.
        classes = [f"class {place}" for place in range(1, len(counts) + 1)]
    if len(classes) != len(counts):
        raise InputError(f"The matrix has {len(counts)} rows, but --classes lists {len(classes)}.")
    actual, predicted = np.nonzero(counts)
    labels = np.array(classes, dtype=object)
    return {
        "truth": labels[actual],
        "predicted": labels[predicted],
        "count": counts[actual, predicted],
        "classes": classes,
        "positive": positive,
    }


def _by_label(frame: Any, classes: Sequence[Any] | None) -> tuple[Any, Sequence[Any]]:
    """A pandas frame's cells in the order of its labels, such as those of a crosstab."""
    frame = frame.rename(index=text_of, columns=text_of)
    if frame.index[-1] == frame.columns[-1] and frame.iloc[:-1].sum().equals(frame.iloc[-1]):
        is_total = str(frame.index[-1]).casefold() in ("all", "total")
        frame = frame.iloc[:-1, :-1] if is_total else frame
    if not set(frame.index) & set(frame.columns):
        # Rows without labels of their own, or "actual yes" against "predicted yes": by position.
        return frame.to_numpy(), classes or list(frame.columns)
    labels = list(dict.fromkeys([*frame.index, *frame.columns]))
    order = labels if classes is None else [text_of(label) for label in classes]
    if not set(order) >= set(labels) or frame.index.has_duplicates or frame.columns.has_duplicates:
        raise InputError(
            f"The frame's labels are {listed([quoted(label) for label in labels])}. Each must name "
            "one row and one column, and be among the classes if those are given."
        )
    return frame.reindex(index=order, columns=order, fill_value=0).to_numpy(), order
