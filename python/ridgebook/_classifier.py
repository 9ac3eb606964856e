"""The estimator of classes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import column_or_1d

from . import _native
from ._base import Cells, Data, Estimator, Floats
from ._columns import levels
from ._table import as_array

if TYPE_CHECKING:
    from ._native import _Block


class Classifier(ClassifierMixin, Estimator):
    """The `fit` stage's model of classes, with calibrated probabilities.

    Parameters
    ----------
    positive : label
        Of two classes, the one that `threshold` and `explain` refer to. By default it is 1, true or
        yes, or else the rarer class.
    threshold : float, or a dict such as ``{"sensitivity": 0.9}``
        The probability from which a row is called positive. By default the likelier class wins.
    features, ignore, types, na, keep, group_replicates, memory, random_state, verbose
        As for `Regressor`.

    Attributes
    ----------
    classes_ : array
        The labels, sorted.
    features_, summary_, n_features_in_, feature_names_in_
        As for `Regressor`.
    """

    def __init__(
        self,
        *,
        positive: str | float | None = None,
        threshold: float | Mapping[str, float] | None = None,
        features: Sequence[str] | None = None,
        ignore: Sequence[str] | None = None,
        types: Mapping[str, str] | None = None,
        na: Cells | None = None,
        keep: Cells | None = None,
        group_replicates: bool = True,
        memory: str = "4 GiB",
        random_state: int = 0,
        verbose: bool = True,
    ) -> None:
        self.positive = positive
        self.threshold = threshold
        self.features = features
        self.ignore = ignore
        self.types = types
        self.na = na
        self.keep = keep
        self.group_replicates = group_replicates
        self.memory = memory
        self.random_state = random_state
        self.verbose = verbose

    def fit(
        self,
        X: Data,
        y: Data,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Fits an array or a frame, which may hold text, dates and blanks.

        Rows with equal `groups`, such as one patient's, are held out together while it learns.
        """
        fit = self._fit(X, y, sample_weight, groups, _classes)
        self._name_classes(as_array(y).ravel()[fit.class_rows])
        return self

    def predict(self, X: Data) -> NDArray[Any]:
        """Each row's likeliest class, or the one that `threshold` decides on."""
        _, classes = self._apply(_native.Model.predict, X)
        assert classes is not None
        return self._labels_of(classes)

    def predict_proba(self, X: Data) -> Floats:
        """An array of shape (rows, classes), in the order of `classes_`."""
        probabilities, _ = self._apply(_native.Model.predict, X)
        if probabilities is None:
            raise ValueError(
                "the model is from a release that saved no probabilities; fit it again"
            )
        return probabilities[:, self._order]

    def _name_classes(self, labels: NDArray[Any]) -> None:
        """Takes a label for each of the model's classes, whose order may not be NumPy's."""
        self._labels = _plain(labels)
        self._order = np.argsort(self._labels)
        self.classes_ = self._labels[self._order]

    def _labels_of(self, classes: NDArray[np.uintp]) -> NDArray[Any]:
        return self._labels[classes]


def _plain(labels: NDArray[Any]) -> NDArray[Any]:
    """Numbers and booleans in an array of their own type, as scikit-learn's metrics need them."""
    has_text = labels.dtype.kind == "O" and any(isinstance(label, str) for label in labels)
    return labels if has_text or labels.dtype.kind != "O" else np.array(labels.tolist())


def _classes(y: Data) -> tuple[list[str], list[_Block], str]:
    name = getattr(y, "name", None)
    name = name if name and isinstance(name, str) else "y"
    labels = as_array(y)
    labels = labels if labels.ndim == 1 else column_or_1d(labels, warn=True)
    column = levels(labels)
    filled = _plain(labels[[cell is not None for cell in column[1]]])
    kind = filled.dtype.kind
    if kind == "c" or (
        kind == "f" and not (np.isfinite(filled) & (filled == filled.round())).all()
    ):
        raise ValueError(
            f'Unknown label type: continuous. Column "{name}" holds numbers that are not whole; '
            "fit a Regressor, or convert the labels to text."
        )
    if kind == "O" and not all(isinstance(label, str) for label in filled):
        raise ValueError(f'Unknown label type: column "{name}" mixes text with other labels.')
    return [name], [column], kind
