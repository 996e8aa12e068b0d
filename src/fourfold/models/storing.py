"""The model file: a skops archive of plain data around one scikit-learn pipeline.

Every later release must open what an earlier one wrote, so a key is never renamed or removed, and
no class of fourfold's goes into the file.
"""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any, get_args
from zipfile import ZIP_DEFLATED

import numpy as np
import skops.io

from fourfold.errors import InputError
from fourfold.finding import Finding
from fourfold.models.auditing import TRUSTED_TYPES
from fourfold.models.features import Feature, Kind, places
from fourfold.models.model import Model
from fourfold.tables.failures import reason
from fourfold.tally.arrays import Array
from fourfold.wording import quoted

FORMAT = 1
FORMAT_KEY = "fourfold_format"
_LIBRARIES = ("fourfold", "scikit-learn", "skops", "numpy")
_PROBE_ROWS = 16


def model_bytes(model: Model) -> bytes:
    probe = _probe(model)
    content = {
        FORMAT_KEY: FORMAT,
        "name": model.name,
        "features": [
            vars(f) | {"levels": list(f.levels), "missing": list(f.missing)} for f in model.features
        ],
        "classes": list(model.classes),
        "positive": model.positive,
        "cutoff": model.cutoff,
        "factors": model.factors,
        "costs": model.costs,
        "versions": {library: version(library) for library in _LIBRARIES},
        "pipeline": model.pipeline,
        "probe": {"matrix": probe, "probabilities": model.probabilities(probe)},
    }
    try:
        stored: bytes = skops.io.dumps(content, compression=ZIP_DEFLATED, compresslevel=1)
        # skops writes a lambda or a local class without complaint, and then cannot read it.
        if not set(types := skops.io.get_untrusted_types(data=stored)) <= set(TRUSTED_TYPES):
            skops.io.loads(stored, trusted=types)
    except Exception as error:
        raise InputError(
            f"The model {quoted(model.name)} cannot be stored in a skops file ({reason(error)}). "
            "Use it from Python, or train without it."
        ) from error
    return stored


def model_from(content: Mapping[str, Any], file: str) -> Model:
    """Raises KeyError, TypeError or ValueError where the content is not that of a model."""
    if content[FORMAT_KEY] > FORMAT:
        raise InputError(
            f"{file} has model format {content[FORMAT_KEY]}, and this fourfold reads up to "
            f"{FORMAT}. Upgrade fourfold."
        )
    features = [
        Feature(f["name"], f["kind"], f["levels"], f["missing"], f["day_order"])
        for f in content["features"]
    ]
    keys = ("pipeline", "positive", "cutoff", "factors", "costs")
    model = Model(content["name"], features, content["classes"], **{k: content[k] for k in keys})
    _check_fields(model)

    wrote, reads = content["versions"]["scikit-learn"], version("scikit-learn")
    try:
        _check_answers(model, content["probe"])
    except Exception as error:
        if wrote == reads:
            raise
        raise InputError(
            f"{file} was saved with scikit-learn {wrote}, and {reads} does not give its answers. "
            f"Train it again, or run: pip install scikit-learn=={wrote}"
        ) from error
    if wrote != reads:
        message = (
            f"It was saved with scikit-learn {wrote}. With {reads} it gives the same answers on "
            "the check rows in its file."
        )
        model.notes = [Finding("other-library-version", "note", message)]
    return model


def _check_fields(model: Model) -> None:
    texts = [model.name, *model.classes]
    texts += [text for f in model.features for text in (f.name, *f.levels, *f.missing)]
    if not (
        all(isinstance(text, str) for text in texts)
        and all(feature.kind in get_args(Kind) for feature in model.features)
        and len(set(model.classes)) == len(model.classes) > 1
        and model.positive in (None, *model.classes)
        and (model.cutoff is None or not np.isnan(model.cutoff))
    ):
        raise ValueError("its features, classes or cutoff make no sense")


def _check_answers(model: Model, probe: Mapping[str, Array]) -> None:
    if probe["matrix"].shape[1] != places(model.features)[-1].stop:
        raise ValueError("its features do not fit its pipeline")
    chances = model.probabilities(probe["matrix"])
    model.decide(chances)
    if not np.allclose(chances, probe["probabilities"], rtol=0, atol=1e-6):
        raise ValueError("it no longer gives the answers that it gave when it was saved")


def _probe(model: Model) -> Array:
    """Made-up rows, whose answers show on loading that the model is still the same."""
    random = np.random.default_rng(0)
    shape = (_PROBE_ROWS, places(model.features)[-1].stop)
    matrix: Array = random.normal(0.5, 1, shape) * 10.0 ** random.integers(0, 4, (_PROBE_ROWS, 1))
    matrix[0] = np.nan
    for feature, place in zip(model.features, places(model.features), strict=True):
        if feature.kind == "category":
            matrix[:, place.start] = random.integers(-2, len(feature.levels), _PROBE_ROWS)
    return matrix
