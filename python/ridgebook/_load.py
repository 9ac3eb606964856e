"""From a model file to an estimator."""

import re
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._classifier import Classifier
from ._kernel_ridge import KernelRidgeCV
from ._regressor import Regressor
from ._settings import to_parameters


def load(path: str | PathLike[str]) -> Regressor | Classifier | KernelRidgeCV:
    """Opens a `model.bin` from a study or from `save`, as a fitted estimator.

    Its parameters are the settings that it was fitted under. The file holds neither `summary_` nor
    the path of λ. Unlike a pickle it holds no code, and every later release opens it.
    """
    model = _native.from_bytes(Path(path).read_bytes(), path)
    estimator: Regressor | Classifier | KernelRidgeCV
    if model.classes:
        estimator = Classifier()
        estimator._name_classes(_labels(model.classes, model.given[2] if model.given else None))
    else:
        estimator = KernelRidgeCV() if model.is_one_kernel else Regressor()
    parameters = to_parameters(model.settings, estimator.get_params())
    estimator.set_params(**parameters, group_replicates=model.settings.get("group") != "false")
    estimator._adopt(model)
    return estimator


def _labels(names: list[str], kind: str | None) -> NDArray[Any]:
    """The classes in the type that `fit` was given. A study's are typed as by pandas."""
    words = [name.lower() for name in names]
    if kind == "b" or (kind is None and sorted(words) == ["false", "true"]):
        return np.array([word == "true" for word in words])
    if kind == "f":
        return np.array(names, np.float64)
    are_whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in names)
    if kind in ("i", "u") or (kind is None and are_whole):
        return np.array([int(name) for name in names])
    return np.array(names, object)
