"""The estimator of one kernel along a path of λ."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ._base import Cells, Data
from ._regressor import Ends, QuantityEstimator, quantities
from ._table import Table


class KernelRidgeCV(QuantityEstimator):
    """The `sweep` stage's model: kernel ridge, with λ chosen by exact leave-one-out error.

    Parameters
    ----------
    kernel : str
        "matern52", "matern32", "matern12", "gaussian", "laplacian", "polynomial" or "linear".
    sigma : float, list, dict, "shared" or "per_feature"
        The bandwidth; candidates for it; one for each column by name; or how to tune it.
        scikit-learn's `gamma` is 1 / (2σ²) for the Gaussian kernel and 1 / σ for the Laplacian.
    alphas : float, array or "auto"
        The values of λ, each as scikit-learn means `alpha`. "auto" finds a range with the optimum.
    fit_intercept : bool
        Whether an unpenalised constant is fitted too.
    standardize : bool
        Whether σ and λ apply to standardised features.
    degree, offset : int, float
        Of the polynomial kernel, (x·x' / σ² + offset) ** degree.
    bounds, features, ignore, types, na, keep, group_replicates, memory, random_state, verbose
        As for `Regressor`, but `bounds` hold only the intervals, and every column of an array is
        used. A fit that would exceed `memory` is a Nyström approximation, and `summary_` says so.

    Attributes
    ----------
    alpha_ : float
        The chosen λ.
    alphas_, loo_mse_ : arrays
        The path: each λ, and its mean squared leave-one-out error. That is infinite where λ is so
        small that rounding would decide it. With several targets, each has its own of all three.
    sigma_ : float, dict or None
        The bandwidth, or one for each feature. The linear kernel has none.
    features_, summary_, n_features_in_, feature_names_in_
        As for `Regressor`.
    """

    def __init__(
        self,
        *,
        kernel: str = "matern52",
        sigma: float | str | Sequence[float] | Mapping[str, float] = "per_feature",
        alphas: ArrayLike = "auto",
        fit_intercept: bool = True,
        standardize: bool = True,
        degree: int = 3,
        offset: float = 1.0,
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
        self.kernel = kernel
        self.sigma = sigma
        self.alphas = alphas
        self.fit_intercept = fit_intercept
        self.standardize = standardize
        self.degree = degree
        self.offset = offset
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

        Rows with equal `groups`, such as one patient's, are left out together.
        """
        fit = self._fit(X, y, sample_weight, groups, quantities)
        chosen, alphas, errors = zip(*fit.paths, strict=True)
        self.alpha_: Any = chosen[0] if len(chosen) == 1 else np.array(chosen)
        self.alphas_, self.loo_mse_ = _by_target(alphas), _by_target(errors)
        self.sigma_: float | dict[str, float] | None = None
        if sigma := fit.sigma:
            is_shared = len(sigma) == 1
            self.sigma_ = sigma[0] if is_shared else dict(zip(self.features_, sigma, strict=True))
        return self

    def _keys(self, table: Table, names: list[str]) -> dict[str, Any]:
        keys = super()._keys(table, names) | {"kind": "sweep"}
        # A config refuses a key that has no effect, and a grid search over kernels needs them.
        if self.kernel != "polynomial":
            del keys["degree"], keys["offset"]
        if self.kernel == "linear":
            del keys["sigma"]
        if table.names is None and self.features is None and self.ignore is None:
            keys["features"] = names
        return keys


def _by_target(paths: Sequence[list[float]]) -> Any:
    """Automatic paths may differ in length, and then make no array."""
    arrays = [np.array(path) for path in paths]
    if len(arrays) == 1:
        return arrays[0]
    return np.stack(arrays) if len(set(map(len, arrays))) == 1 else arrays
