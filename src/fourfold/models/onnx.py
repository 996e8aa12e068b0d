"""Classifiers in ONNX files, as skl2onnx and its relatives write them."""

import re
from typing import Any

import numpy as np
import polars as pl

from fourfold.errors import InputError
from fourfold.finding import Finding
from fourfold.models.foreign import Foreign
from fourfold.models.matching import by_name
from fourfold.models.predictor import Output, likeliest
from fourfold.tables import Table
from fourfold.tally.arrays import Array
from fourfold.wording import quoted

_NUMPY_TYPES = {"float": "float32", "double": "float64", "string": "object"}
_FATAL_ONLY = 4


class OnnxModel(Foreign):
    """It has one input for each column, matched by name, or one matrix, filled by position."""

    def __init__(self, stored: bytes) -> None:
        try:
            import onnx
            import onnxruntime
        except ImportError:
            raise InputError(
                'ONNX models need an extra. In a clone of fourfold, run: pip install ".[onnx]"'
            ) from None
        graph = onnx.load_model_from_string(stored).graph
        if any(tensor.external_data for tensor in graph.initializer):
            raise InputError("The ONNX model keeps its weights in other files. Save it as one.")
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _FATAL_ONLY
        self._session = onnxruntime.InferenceSession(stored, options, ["CPUExecutionProvider"])
        self._inputs = self._session.get_inputs()
        self._classes = _classes_in(graph)
        if len(self._inputs) > 1:
            self.names = [each.name for each in self._inputs]
        elif isinstance(width := self._inputs[0].shape[-1], int):
            self.width = width

    def columns(self, table: Table, notes: list[Finding], truth: str | None) -> list[str]:
        # The converter keeps only letters, digits and underscores of a name.
        spelt = {re.sub(r"\W", "_", column): column for column in table.columns}
        if self.names is not None and all(name in spelt for name in self.names):
            return by_name([n if n in table.columns else spelt[n] for n in self.names], table)
        return super().columns(table, notes, truth)

    def _output(self, frame: pl.DataFrame) -> Output:
        parts = [column.to_frame() for column in frame] if self.names else [frame]
        feed = {i.name: _tensor(i, part) for i, part in zip(self._inputs, parts, strict=True)}
        labels, scores, classes = None, None, self._classes
        for answer in self._session.run(None, feed):
            if isinstance(answer, list):
                classes = list(answer[0])
                scores = np.array([[row[c] for c in classes] for row in answer], np.float32)
            elif answer.dtype.kind == "f" and scores is None:
                scores = answer.reshape(frame.height, -1)
            elif labels is None:
                labels = answer.reshape(frame.height)
        if scores is None:
            return Output(np.asarray(labels))
        if scores.shape[1] == 1:
            scores = np.column_stack([1 - scores, scores])
        if classes is None or len(classes) != scores.shape[1]:
            classes = list(range(scores.shape[1]))
            if labels is not None and not np.array_equal(labels, scores.argmax(axis=1)):
                return Output(labels)  # nothing says which class a column is for
        labels = likeliest(scores, classes) if labels is None else labels
        return Output(labels, scores, classes)


def _tensor(wanted: Any, columns: pl.DataFrame) -> Array:
    kind = wanted.type.removeprefix("tensor(").removesuffix(")")
    if kind == "string":
        columns = columns.cast(pl.String).fill_null("")
    elif "int" in kind:
        for column in columns:
            if column.has_nulls() or (column.dtype.is_float() and (column % 1 != 0).any()):
                raise InputError(
                    f"The model takes whole numbers in {quoted(column.name)}, which holds "
                    "fractions or empty cells. Correct them."
                )
    tensor = np.ascontiguousarray(columns.to_numpy(), _NUMPY_TYPES.get(kind, kind))
    return tensor.reshape(-1) if len(wanted.shape) == 1 else tensor


def _classes_in(graph: Any) -> list[Any] | None:
    """The order of the score columns, from the node that turns them into labels."""
    from onnx.numpy_helper import to_array

    for tensor in graph.initializer:
        if tensor.name == "classes":
            return list(to_array(tensor).tolist())
    for node in reversed(graph.node):
        for attribute in node.attribute:
            if attribute.name.startswith("classlabels_"):
                return [text.decode() for text in attribute.strings] or list(attribute.ints)
    return None
