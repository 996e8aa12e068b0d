"""Fitted models and test rows to the columns that `evaluate` and `compare` judge."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.errors import InputError
from fourfold.finding import Finding
from fourfold.models.estimator import Estimator
from fourfold.models.matching import as_table, is_matrix
from fourfold.models.opening import load_model
from fourfold.models.predictor import Output, Predictor
from fourfold.scan.encoding import encode
from fourfold.scan.labels import Labels
from fourfold.scan.request import Answers
from fourfold.scan.spelling import spelling_of, text_of
from fourfold.tables import ReadOptions, Table
from fourfold.tables.arrays import library_of
from fourfold.tables.frames import ColumnsTable
from fourfold.wording import listed, quoted


def answers_of_models(
    fitted: Mapping[str, Any], data: Any, table: Table | None, truth: Any, *, trust_pickle: bool
) -> tuple[list[Answers], list[Finding]]:
    """`fitted` has an estimator or a path for each name."""
    if data is None:
        raise InputError("A fitted model needs rows to predict. Pass them as the first argument.")
    if table is None and isinstance(truth, str):
        raise InputError("A matrix has no column names. Pass the real classes as truth=.")
    truth_column = table.find(truth) if table and isinstance(truth, str) else None
    actual = table.read([truth])[0][truth] if table and truth_column else truth
    in_truth = Labels.of(encode(actual, truth_column or "truth")).texts

    answers, findings = [], []
    for name, given in fitted.items():
        predictor = load_model(given, trust_pickle=trust_pickle)
        notes = list(predictor.notes)
        try:
            output = _output(predictor, data, table, truth_column, notes)
            _refuse_other_classes(output.classes, in_truth)
        except InputError as error:
            raise InputError(f"{quoted(name)}: {error}") from error.__cause__
        answers.append(_as_answers(name, predictor, output))
        findings += [replace(note, model=name) for note in notes]
    return answers, findings


def _output(
    predictor: Predictor, data: Any, table: Table | None, truth: str | None, notes: list[Finding]
) -> Output:
    """An estimator gets rows from memory as they are, with their own types and categories."""
    if isinstance(predictor, Estimator):
        if is_matrix(data) or table is None:
            return predictor.on(data)
        if library_of(data) == "pandas" and isinstance(table, ColumnsTable):
            columns = predictor.columns(table, notes, truth)
            rows = data.iloc[:, [table.columns.index(column) for column in columns]]
            return predictor.on(rows.set_axis(predictor.names, axis=1) if predictor.names else rows)
    table = table or as_table(data, ReadOptions())
    parts = list(predictor.outputs(table, table.verbatim_batches(), notes, truth))
    scores = [part.scores for part in parts if part.scores is not None]
    return replace(
        parts[0],
        labels=np.concatenate([part.labels for part in parts]),
        scores=np.concatenate(scores) if len(scores) == len(parts) else None,
    )


def _refuse_other_classes(classes: Sequence[Any], in_truth: Sequence[str]) -> None:
    own = [text for text in map(text_of, classes) if text is not None]
    spelling = spelling_of({"model": own, "truth": in_truth}, "fold", ())
    known, actual = ({spelling.key(text) for text in texts} for texts in (own, in_truth))
    if own and actual - {None} and not known & actual:
        raise InputError(
            f"The model's classes are {listed([quoted(text) for text in own], 4)}, and the truth "
            f"holds {listed([quoted(text) for text in sorted(in_truth)], 4)}. "
            "Spell the truth as it was when the model was fitted."
        )


def _as_answers(name: str, predictor: Predictor, output: Output) -> Answers:
    if output.scores is None:
        return Answers(name, output.labels)
    # Labels go along only where nothing else tells how the model decides.
    cutoff = predictor.cutoff if len(output.classes) == 2 else None
    is_told = cutoff is not None or output.labels_follow_scores
    return Answers(
        name,
        None if is_told else output.labels,
        output.scores,
        output.classes,
        "margin" if output.is_margin else None,
        may_lack_classes=True,
        cutoff=cutoff,
        positive=predictor.positive,
    )
