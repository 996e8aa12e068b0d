"""The commands that make the page again, and that score and gate with one of its models."""

import shlex
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any

from fourfold.results.evaluation import Evaluation
from fourfold.results.publishing.sources import PATH_KEYWORDS, data_name
from fourfold.results.result import Result
from fourfold.wording import exact

_ANSWERS = ("predicted", "score", "model")
_READING = ("missing", "sheet", "encoding", "delimiter", "decimal", "trust_pickle")
_ROWS = ("classes", "case", "score_type", "weight", "count", "prevalence", "truth_file", "on")
_WITH_COMMAS = ("classes", "models", "features", "drop")
_MOST_TYPED_CLASSES = 12


def flag(name: str, value: object) -> str:
    option, text = f"--{name.replace('_', '-')}", str(value)
    return f"{option}{'=' if text.startswith('-') else ' '}{shlex.quote(text)}"


def reproducing(result: Result) -> dict[str, str]:
    """The command, and a note where some of it stands for what a Python call was handed."""
    data, models = result.data, result.evaluations
    if typed := _as_counts(result):
        return {"command": typed, "note": ""}
    command = data.recipe.get("command") or ("compare" if len(models) > 1 else "evaluate")
    words = ["fourfold", command, shlex.quote(data_name(data) or "DATA.csv"), _truth(result)]
    if command != "train":
        words += [word for ev in models for word in _answers(ev, is_named=len(models) > 1)]
    own = ("command", "truth", *_ANSWERS)
    words += _flags({name: value for name, value in _options(result).items() if name not in own})
    words += [flag(name, name.upper()) for name in _handed_over(result)]
    words += [] if command == "train" else ["--report report.html"]
    note = "Run it in the folder that holds the files."
    stands_in = any("_COLUMN" in word or "MODEL_FILE" in word for word in words)
    if stands_in or _handed_over(result) or not data_name(data):
        note = "This page was made in Python. Words in capitals stand for your file and columns."
    return {"command": " ".join(words), "note": note}


def for_model(ev: Evaluation) -> dict[str, str | None]:
    """Their beginnings. The page adds the class, the cutoff and the limits."""
    recipe = _options(ev)
    if _as_counts(ev):
        return {"score": None, "gate": None, "labels": None, "top": None}
    answers = _answers(ev, is_named=False)
    scores = [word for word in answers if not word.startswith("--predicted")]
    reading = _flags({name: recipe[name] for name in _READING if name in recipe})
    rows = _flags({name: recipe[name] for name in _ROWS if name in recipe})
    gate = ["fourfold evaluate NEW.csv", _truth(ev), *(scores or answers), *reading, *rows]
    return {
        "score": " ".join(["fourfold score NEW.csv", *scores, *reading]) if scores else None,
        "gate": " ".join(gate),
        # Left out once a cutoff takes the labels' place.
        "labels": answers[0] if scores and answers != scores else None,
        # Takes the place of the model's own cutoff, which would not keep new rows to the capacity.
        "top": _call_list(ev),
    }


def _call_list(ev: Evaluation) -> str | None:
    """Where the capacity set the cutoff, and was no mere cap that it stayed under."""
    recipe, choice = ev.data.recipe, ev.choice
    if choice is None:
        # Training chose its cutoffs on other rows.
        is_set = ev.is_trained and not {"cutoff", "subject_to"} & recipe.keys()
        top = recipe.get("top") if is_set and ev.plan.cutoff is None else None
    else:
        top = choice.rule.capacity
        if top and choice.rule.goal and choice.rows_flagged < top.room(ev.rows):
            return None
    return None if top is None else f"{flag('top', str(top).replace(',', ''))} --rank"


def _options(result: Result) -> Mapping[str, Any]:
    """Without a long list of classes, which only sets their order unless costs depend on it."""
    recipe = result.data.recipe
    is_idle = len(result.classes) > _MOST_TYPED_CLASSES and "cost" not in recipe
    return {name: value for name, value in recipe.items() if not (is_idle and name == "classes")}


def _truth(result: Result) -> str:
    return flag("truth", result.data.recipe.get("truth", "TRUTH_COLUMN"))


def _handed_over(result: Result) -> list[str]:
    """Options that were given as values, which a command takes as columns."""
    truth, recipe = result.data.truth, result.data.recipe
    names = []
    if truth.weights is not None and not {"weight", "count", "prevalence"} & recipe.keys():
        names.append("count" if truth.weights.are_counts else "weight")
    return names + (["cost"] if truth.prices is not None and "cost" not in recipe else [])


def _answers(ev: Evaluation, *, is_named: bool) -> list[str]:
    recipe, prediction = ev.data.recipe, ev.card.tallies.prediction
    found = {kind: own for kind in _ANSWERS if (own := _own(recipe.get(kind), kind, ev.name))}
    if not found and ev.data.is_fitted:
        found["model"] = "MODEL_FILE"
    if not found and prediction.labels is not None:
        found["predicted"] = "PREDICTED_COLUMN"
    if not {"score", "model"} & found.keys() and prediction.scores is not None:
        found["score"] = "SCORE_COLUMN" + ("_{class}" if prediction.has_class_scores else "")
    return [
        flag(kind, f"{ev.name}={own}" if is_named and own != ev.name else own)
        for kind, own in found.items()
    ]


def _own(given: Any, kind: str, model: str) -> str | None:
    own = given.get(model) if isinstance(given, Mapping) else given
    if own is None or kind != "model":
        return own and str(own)
    # A folder is shown only where the model is named for it already.
    path = PurePath(own)
    return f"{model}/{path.name}" if path.parent.name == model != path.stem else path.name


def _flags(recipe: Mapping[str, Any]) -> Iterator[str]:
    for name, value in recipe.items():
        if name == "segments" or (isinstance(value, bool) and name not in ("positive", "missing")):
            yield from [f"--{name.replace('_', '-')}"] if value else []
        elif isinstance(value, Mapping):
            yield flag(name, ",".join(f"{key}={each}" for key, each in value.items()))
        elif name in _WITH_COMMAS and isinstance(value, list | tuple):
            yield flag(name, ",".join(map(str, value)))
        else:
            for each in value if isinstance(value, list | tuple) else [value]:
                yield flag(name, PurePath(each).name or "." if name in PATH_KEYWORDS else each)


def _as_counts(result: Result) -> str | None:
    """Counted labels without a table are their matrix, and that can be typed."""
    data, ev = result.data, result.evaluations[0]
    prediction, weights = ev.card.tallies.prediction, data.truth.weights
    is_typable = (
        data.table is None
        and len(data.models) == 1
        and prediction.scores is None
        and weights is not None
        and weights.are_counts
        and len(data.classes) <= _MOST_TYPED_CLASSES
        and not any("," in name for name in data.classes.names)
    )
    if not is_typable:
        return None
    cells = ";".join(",".join(map(exact, row)) for row in ev.matrix.view().values().tolist())
    options = {"matrix": cells, **data.recipe, "classes": result.classes, "case": False}
    words = [*_flags(options), *(flag(n, n.upper()) for n in _handed_over(result) if n == "cost")]
    return " ".join(["fourfold counts", *words, "--report report.html"])
