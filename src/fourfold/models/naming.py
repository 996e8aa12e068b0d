"""What a model is called when the user gives it no name."""

from collections.abc import Mapping, Sequence
from os.path import commonpath
from pathlib import Path
from typing import Any

from fourfold.models.model import Model
from fourfold.models.opening import is_path
from fourfold.tables.names import distinct_names


def named(fitted: Any) -> dict[str, Any]:
    """From one model, a list of them, or a dictionary that names them."""
    if isinstance(fitted, Mapping):
        return {str(name): model for name, model in fitted.items()}
    models = fitted if isinstance(fitted, list | tuple) else [fitted]
    return dict(zip(distinct_names(names_of(models)), models, strict=True))


def names_of(models: Sequence[Any]) -> list[str]:
    """A file's stem, a trained model's own name, or an estimator's class."""
    paths = [Path(model).expanduser() for model in models if is_path(model)]
    files = [path.parent.resolve() / path.name for path in paths]  # a link keeps its own name
    of_files = iter([_file_name(file, files) for file in files])
    return [next(of_files) if is_path(model) else _object_name(model) for model in models]


def _file_name(file: Path, files: Sequence[Path]) -> str:
    """Files with one stem go by what tells them apart: old/m.skops and new/m.skops by folder."""
    alike = {other for other in files if other.stem == file.stem}
    if len(alike) == 1:
        return file.stem
    if len({other.parent.name for other in alike}) == len(alike):
        return file.parent.name
    below = file.relative_to(commonpath(list(alike)))
    has_own_folder = len({other.parent for other in alike}) == len(alike) and below.parent.name
    return (below.parent if has_own_folder else below).as_posix()


def _object_name(model: Any) -> str:
    if isinstance(model, Model):
        return model.name
    return type(model.steps[-1][1] if hasattr(model, "steps") else model).__name__
