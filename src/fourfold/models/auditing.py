"""Open a skops file without running code from it, and without trusting the indices in its trees."""

import warnings
from collections.abc import Iterator
from io import BytesIO
from types import FunctionType
from typing import Any
from zipfile import ZipFile

import numpy as np
import skops.io
from sklearn.ensemble._hist_gradient_boosting.predictor import TreePredictor
from sklearn.exceptions import InconsistentVersionWarning
from sklearn.tree._tree import Tree

from fourfold.errors import InputError
from fourfold.tables.sources import ALWAYS_UNPACKED, HIGHEST_PACKING
from fourfold.tally.arrays import Array
from fourfold.wording import listed, quoted

#: Besides what skops itself accepts: plain data, NumPy arrays and scikit-learn's estimators.
#: The two kinds of tree are safe only with the checks below; the others hold no indices.
TRUSTED_TYPES = (
    "numpy.dtype",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.model_selection._split.KFold",
    "sklearn.model_selection._split.StratifiedKFold",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
    "sklearn.utils._bunch.Bunch",
)


def audited(stored: bytes, file: str, *, trust_pickle: bool) -> Any:
    with ZipFile(BytesIO(stored)) as archive:
        unpacked = sum(entry.file_size for entry in archive.infolist())
    if unpacked > max(ALWAYS_UNPACKED, HIGHEST_PACKING * len(stored)):
        raise ValueError(f"it unpacks to over {HIGHEST_PACKING} times its size")
    found = skops.io.get_untrusted_types(data=stored)
    if (others := [name for name in found if name not in TRUSTED_TYPES]) and not trust_pickle:
        raise InputError(
            f"{file} holds {listed([quoted(name) for name in others], 4)}, which fourfold does not "
            "load by itself, because that could run code. If you trust whoever made the file, "
            "pass --trust-pickle."
        )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", InconsistentVersionWarning)
        content = skops.io.loads(stored, trusted=found)
    for tree, owners in _trees(content, (), set()):
        _check(tree, owners)
    return content


def _trees(
    part: Any, owners: tuple[Any, ...], seen: set[tuple[int, ...]]
) -> Iterator[tuple[Any, tuple[Any, ...]]]:
    """Every tree, with the two objects above it. A shared tree comes once for each owner."""
    if (key := tuple(map(id, (part, *owners)))) in seen:
        return
    seen.add(key)
    inner: Any = ()
    if isinstance(part, Tree | TreePredictor):
        yield part, owners
    elif isinstance(part, dict):
        inner = part.values()
    elif isinstance(part, list | tuple | set):
        inner = part
    elif isinstance(part, np.ndarray):
        inner = part.flat if part.dtype == object else ()
    elif hasattr(part, "__dict__") and not isinstance(part, type | FunctionType):
        inner, owners = vars(part).values(), (part, *owners[:1])
    for each in inner:
        yield from _trees(each, owners, seen)


def _check(tree: Any, owners: tuple[Any, ...]) -> None:
    """scikit-learn follows these indices without a bounds check, and checks only the width of its
    input against the owner's.
    """
    width = owners[0].n_features_in_
    if isinstance(tree, Tree):
        # Gradient boosting checks the input against its first tree alone.
        siblings = getattr(owners[-1], "estimators_", None)
        if isinstance(siblings, np.ndarray):
            width = min(width, siblings.flat[0].n_features_in_)
        is_sound = 0 < tree.node_count <= tree.capacity and _is_sound(
            tree.children_left != -1, tree.children_left, tree.children_right, tree.feature, width
        )
    else:
        nodes = tree.nodes
        splits = nodes["is_leaf"] == 0
        is_sound = (
            _is_sound(splits, nodes["left"], nodes["right"], nodes["feature_idx"], width)
            # Splits on categories index further tables; the files that have them need more types.
            and not (nodes["is_categorical"][splits].any() and owners[0]._preprocessor is None)
            and (nodes["bitset_idx"] < max(1, len(tree.raw_left_cat_bitsets))).all()
            and not getattr(owners[0], "_in_fit", False)
        )
    if not is_sound:
        raise ValueError("one of its trees points outside itself")


def _is_sound(splits: Array, left: Array, right: Array, feature: Array, width: int) -> bool:
    """A child comes after its parent, so that every path ends."""
    place, children = np.flatnonzero(splits), np.stack([left[splits], right[splits]])
    return bool(
        len(splits)
        and ((place < children) & (children < len(splits))).all()
        and ((feature[splits] >= 0) & (feature[splits] < width)).all()
    )
