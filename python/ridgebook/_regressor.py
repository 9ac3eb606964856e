"""Estimators of quantities."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils import Tags

from . import _native
from ._base import Cells, Data, Estimator, Floats, squeezed
from ._table import target_table

if TYPE_CHECKING:
    from ._native import _Block

Ends: TypeAlias = Sequence[float] | Literal[False]


def quantities(y: Data) -> tuple[list[str], list[_Block], None]:
    table = target_table(y)
    names = table.names or (["y"] if table.width == 1 else [f"y{at}" for at in range(table.width)])
    return names, table.blocks(range(table.width), names), None


class QuantityEstimator(RegressorMixin, Estimator):
    def predict(self, X: Data) -> Floats:
        """An array of shape (rows,), or (rows, targets) for several targets."""
        values, _ = self._apply(_native.Model.predict, X)
        assert values is not None
        return squeezed(values)

    def predict_interval(self, X: Data) -> Floats:
        """The lower and upper bound of each row's 95% prediction interval.

        The array has the shape (rows, 2), or (rows, 2, targets) for several targets.
        """
        ends = self._apply(_native.Model.intervals, X)
        if ends is None:
            raise ValueError(
                "the model has no intervals: it is from a study with `diagnostics = false`, or its "
                "λ is too small for a row to be left out"
            )
        return squeezed(np.stack(ends, axis=1))

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


class Regressor(QuantityEstimator):
    """The `fit` stage's model of one or more quantities. It has no parameter that needs tuning.

    Parameters
    ----------
    target_transform : "auto", "none" or "log"
        The scale on which a skewed target is fitted. Predictions are always in its own units.
    bounds : (lower, upper), False, or a dict of those by target
        What the target can be. By default from 0 up, unless a training target is negative.
    features, ignore : list of str
        The columns to use, or to leave out. By default all are used but constant ones and those
        that only identify a row. An array's columns are called x0, x1 and so on.
    types : dict
        By column: "number", "category", "date" or "boolean".
    na, keep : list, or dict of lists by column
        Values that mark a blank, and values that are data though they look like a mistake. They
        also hold for the rows to predict.
    group_replicates : bool
        Whether rows with identical features are held out together, unless `groups` are given.
    memory : str
        The most memory that a fit takes.
    random_state : int
        Seeds every sample.
    verbose : bool
        Whether work that takes over a second shows its progress on standard error.

    Attributes
    ----------
    features_ : list of str
        The columns that the model uses.
    summary_ : str
        How the columns were read, and what was left out.
    n_features_in_, feature_names_in_
        The number of columns of X and, of a frame, their names.
    """

    def __init__(
        self,
        *,
        target_transform: Literal["auto", "none", "log"] = "auto",
        bounds: Ends | Mapping[str, Ends] | None = None,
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
        self.target_transform = target_transform
        self.bounds = bounds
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
        self._fit(X, y, sample_weight, groups, quantities)
        return self
