"""What the three estimators share: scikit-learn's conventions around a native model."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from . import _native
from ._columns import block, levels
from ._progress import Progress
from ._settings import to_settings
from ._table import Table, one_column

if TYPE_CHECKING:
    from ._native import _Block, _Report

Floats: TypeAlias = NDArray[np.float64]
# An array, a list of rows, or a frame or series of pandas or polars.
Data: TypeAlias = Any
Cells: TypeAlias = Sequence[str | float] | Mapping[str, Sequence[str | float]]
T = TypeVar("T")


@dataclass(frozen=True)
class Explanation:
    """Shapley values: ``base + effects.sum(axis=1)`` is each row's prediction.

    As an array it is its `effects`. With several targets, both have a last axis for those.

    Attributes
    ----------
    base : array of shape (rows,)
        The mean prediction for a sample of the training rows.
    effects : array of shape (rows, features)
    features : list of str
        The names of the columns of `effects`.
    classes : array of shape (rows,) or None
        Of a classifier, the class whose probability is explained: the positive of two, or else the
        row's likeliest.
    """

    base: Floats
    effects: Floats
    features: list[str]
    classes: NDArray[Any] | None = None

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return self.effects.astype(dtype or np.float64, copy=bool(copy))


class Estimator(BaseEstimator):
    """Its subclasses set every parameter, since scikit-learn reads them off each `__init__`."""

    na: Cells | None
    keep: Cells | None
    verbose: bool

    def explain(self, X: Data) -> Explanation:
        """Splits each row's prediction among its features."""
        base, effects, classes = self._apply(_native.Model.explain, X)
        labels = None if classes is None else self._labels_of(classes)
        return Explanation(squeezed(base), squeezed(effects), list(self.features_), labels)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the `model.bin` that `ridgebook.load` and `ridgebook predict` read."""
        self._fitted().save(path)

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _keys(self, table: Table, names: list[str]) -> dict[str, Any]:
        """The parameters that are keys of the config, for a table with these column names."""
        keys = {"kind": "fit", **self.get_params(deep=False)}
        del keys["verbose"]
        keys["group"] = None if keys.pop("group_replicates") else False
        return keys

    def _labels_of(self, classes: NDArray[np.uintp]) -> NDArray[Any]:
        return classes

    def _fit(
        self,
        X: Data,
        y: Data,
        sample_weight: ArrayLike | None,
        groups: ArrayLike | None,
        targets: Callable[[Data], tuple[list[str], list[_Block], str | None]],
    ) -> _native.Fit:
        """`targets` turns y into its names, its columns and the kind of any labels."""
        table = Table(X)
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        if table.rows == 1:
            raise ValueError("X has 1 sample, and a fit needs at least two")
        columns = table.names or [f"x{at}" for at in range(table.width)]
        names, blocks = list(columns), table.blocks(range(table.width), columns)
        keys = self._keys(table, columns)

        def named(name: str) -> str:
            while name in names:
                name += "_"
            names.append(name)
            return name

        target_names, target_blocks, label_kind = targets(y)
        keys["target"] = [named(name) for name in target_names]
        blocks += target_blocks
        if sample_weight is not None:
            weights = one_column("sample_weight", sample_weight)
            if not weights.any():
                raise ValueError("every sample_weight is zero, which leaves no row to fit")
            keys["weight"] = named("sample_weight")
            blocks.append(block("sample_weight", weights))
        if groups is not None:
            keys["group"] = named("groups")
            blocks.append(levels(one_column("groups", groups)))

        given = (columns, table.names is not None, label_kind)
        with Progress(type(self).__name__, self.verbose) as progress:
            fit = _native.fit(names, blocks, to_settings(keys), given, progress)
        self._adopt(fit.model)
        self.summary_ = "\n  ".join([fit.summary, *fit.notes])
        if fit.dropped:
            warnings.warn(f"Rows without a target were dropped: {fit.dropped}.", stacklevel=3)
        # It may be meant, as when y is that column a day later.
        if (name := getattr(y, "name", None)) in self.features_:
            warnings.warn(
                f'y is called "{name}", like a column of X. If that is the target, drop it.',
                stacklevel=3,
            )
        if fit.identifiers:
            warnings.warn(
                f"Left out {fit.identifiers}, which seem only to name or number the rows. "
                "To choose the columns yourself, set `features` or `ignore`.",
                stacklevel=3,
            )
        return fit

    def _adopt(self, model: _native.Model) -> None:
        columns, are_named, _ = model.given or (model.features, True, None)
        self._model, self._positions = model, model.positions(columns)
        self.features_ = model.features
        self.n_features_in_ = len(columns)
        self.__dict__.pop("feature_names_in_", None)
        if are_named:
            self.feature_names_in_ = np.array(columns, object)

    def _fitted(self) -> _native.Model:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call `fit` first.")
        return self._model

    def _apply(
        self,
        method: Callable[
            [_native.Model, list[_Block], dict[str, str], _Report], tuple[T, list[str]]
        ],
        X: Data,
    ) -> T:
        """Calls a method of the model on X's columns: by name if both have names, else in order."""
        model, table = self._fitted(), Table(X)
        if table.names and hasattr(self, "feature_names_in_"):
            positions = model.positions(table.names)
        elif table.width == self.n_features_in_:
            positions = self._positions
        else:
            raise ValueError(
                f"X has {table.width} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        blocks = table.blocks(positions, self.features_)
        reading = to_settings({"na": self.na, "keep": self.keep})
        with Progress(type(self).__name__, self.verbose) as progress:
            result, notes = method(model, blocks, reading, progress)
        for note in notes:
            warnings.warn(note, stacklevel=3)
        return result


def squeezed(by_target: Floats) -> Floats:
    """Without its last axis, if there is only one target."""
    return by_target[..., 0] if by_target.shape[-1] == 1 else by_target
