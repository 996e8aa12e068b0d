"""From whatever was passed as a model to a Predictor. A file's first bytes tell its kind."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fourfold.errors import InputError
from fourfold.models.estimator import Estimator
from fourfold.models.predictor import Predictor
from fourfold.tables.failures import reason
from fourfold.tables.paths import files_named

# A pickle itself, then the compressions that joblib offers.
_ZLIB = (b"\x78\x01", b"\x78\x5e", b"\x78\x9c", b"\x78\xda")
_PICKLE = (b"\x80", *_ZLIB, b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"\x5d\x00", b"\x04\x22\x4d\x18")
_PICKLE_SUFFIXES = (".pkl", ".pickle", ".joblib")


def is_path(model: object) -> bool:
    return isinstance(model, str | os.PathLike)


def load_model(model: Any, *, trust_pickle: bool = False) -> Predictor:
    """From a model file of any kind, or from a fitted estimator."""
    if is_path(model):
        model = _content(_one_file(model), trust_pickle)
    return model if isinstance(model, Predictor) else Estimator(model)


def _one_file(given: str | os.PathLike[str]) -> Path:
    if Path(given).expanduser().is_dir():
        raise InputError(f"{given} is a folder. Name a model in it, such as best.skops.")
    path, *others = files_named(given)
    if others or not path.is_file():
        raise InputError(f"{given} is not one ordinary file. Give each model's file by itself.")
    return path


def _content(path: Path, trust_pickle: bool) -> Any:
    try:
        stored = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {reason(error)}.") from None
    if stored.startswith(b"PK"):
        with _loading(path):
            return _from_skops(stored, path.name, trust_pickle)
    if stored.startswith(_PICKLE) or path.suffix.lower() in _PICKLE_SUFFIXES:
        if not trust_pickle:
            raise InputError(
                f"{path.name} is a pickle or joblib file, and opening one can run any code. If you "
                "trust whoever made it, pass --trust-pickle; or save the model with skops."
            )
        import joblib

        with _loading(path):
            return joblib.load(path)
    if stored.startswith(b"\x08") or path.suffix.lower() == ".onnx":
        from fourfold.models.onnx import OnnxModel

        with _loading(path):
            return OnnxModel(stored)
    raise InputError(
        f"{path.name} is {'no model file' if stored else 'empty'}. --model takes a file from "
        "`fourfold train`, or a skops, ONNX, pickle or joblib file."
    )


def _from_skops(stored: bytes, file: str, trust_pickle: bool) -> Any:
    from fourfold.models.auditing import audited
    from fourfold.models.storing import FORMAT_KEY, model_from

    content = audited(stored, file, trust_pickle=trust_pickle)
    is_ours = isinstance(content, dict) and FORMAT_KEY in content
    return model_from(content, file) if is_ours else content


@contextmanager
def _loading(path: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except ImportError as error:
        raise InputError(
            f"Cannot load {path.name}: {reason(error)}. Install what the model was made with."
        ) from error
    except Exception as error:  # a damaged file can make a loader raise anything
        raise InputError(
            f"Cannot load {path.name}: it is damaged or no model ({reason(error)}). "
            "Save the model again."
        ) from error
