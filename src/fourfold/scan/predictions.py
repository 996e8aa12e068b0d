"""One model's checked columns as a Prediction."""

from dataclasses import replace

import numpy as np

from fourfold.finding import Finding
from fourfold.scan.classes import Classes
from fourfold.scan.request import Answers
from fourfold.scan.scores import (
    RawScores,
    from_confidence,
    in_class_order,
    refuse_hidden_confidence,
    scale_of,
)
from fourfold.tally.arrays import Array
from fourfold.tally.rows import NATURAL_CUTOFF, Prediction


def prediction_of(
    model: Answers,
    labels: Array | None,
    scores: RawScores | None,
    classes: Classes,
    positive: int | None,
    is_reduced: bool,
) -> tuple[Prediction, list[Finding]]:
    """`is_reduced` turns any number of classes into the rest (0) and the positive one (1)."""
    prediction, findings = Prediction(labels), list[Finding]()
    if scores is not None:
        scale, findings = scale_of(scores, model.score_type)
        if model.score_type == "confidence":
            prediction = from_confidence(
                scores.values, labels, positive if len(classes) == 2 else None
            )
        elif scores.labels is None or (len(scores.labels) == 1 and len(classes) == 2):
            if labels is not None and scale == "probability" and model.score_type is None:
                refuse_hidden_confidence(scores, labels == positive, len(classes))
            prediction = Prediction(labels, scores.values.ravel(), scale)
        else:
            prediction = Prediction(labels, in_class_order(scores, model, classes, scale), scale)
            if positive is not None and (is_reduced or len(classes) == 2):
                prediction = _of_one_class(prediction, positive)
    if is_reduced and prediction.labels is not None:
        flags = (prediction.labels == positive).view(np.uint8)
        prediction = replace(prediction, labels=flags, confidence=None)
    return prediction, findings


def _of_one_class(prediction: Prediction, positive: int) -> Prediction:
    scores, labels = prediction.scores, prediction.labels
    assert scores is not None
    if labels is None and len(scores) == 2 and prediction.scale not in NATURAL_CUTOFF:
        # No cutoff on one column stands in for "the higher of the two".
        wins = scores[positive] > scores[1 - positive]
        labels = (wins if positive == 1 else ~wins).view(np.uint8)
    return Prediction(labels, scores[positive].copy(), prediction.scale)
