"""`KernelRidgeCV` against scikit-learn's `KernelRidge`."""

import numpy as np
import pytest
from conftest import wave
from numpy.testing import assert_allclose
from sklearn.gaussian_process.kernels import Matern
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut, cross_val_predict

from ridgebook import KernelRidgeCV

SIGMA = 1.5
PLAIN = {"sigma": SIGMA, "fit_intercept": False, "standardize": False}
PEERS = {
    "gaussian": {"kernel": "rbf", "gamma": 0.5 / SIGMA**2},
    "laplacian": {"kernel": "laplacian", "gamma": 1 / SIGMA},
    "polynomial": {"kernel": "poly", "gamma": 1 / SIGMA**2},
    "linear": {"kernel": "linear"},
    "matern12": {"kernel": Matern(SIGMA, nu=0.5)},
    "matern32": {"kernel": Matern(SIGMA, nu=1.5)},
    "matern52": {"kernel": Matern(SIGMA, nu=2.5)},
}


def assert_within(ours, theirs):
    assert_allclose(ours, theirs, rtol=0, atol=1e-9)


@pytest.mark.parametrize("kernel", PEERS)
@pytest.mark.parametrize("is_weighted", [False, True])
def test_it_predicts_as_kernel_ridge_does(kernel, is_weighted):
    (x, y), (new, _) = wave(200), wave(50, seed=1)
    weights = np.linspace(0.5, 2, 200) if is_weighted else None
    ours = KernelRidgeCV(kernel=kernel, alphas=[0.01], **PLAIN).fit(x, y, weights)
    theirs = KernelRidge(alpha=0.01, **PEERS[kernel]).fit(x, y, weights)
    assert_within(ours.predict(new), theirs.predict(new))


@pytest.mark.parametrize("width", [1, 6])
def test_so_it_does_on_many_rows_and_two_targets(width):
    (x, y), (new, _) = wave(1500, width), wave(50, width, seed=1)
    y = np.column_stack([y, y**2])
    ours = KernelRidgeCV(kernel="gaussian", alphas=0.1, **PLAIN).fit(x, y)
    theirs = KernelRidge(alpha=0.1, **PEERS["gaussian"]).fit(x, y)
    assert_within(ours.predict(2 * new), theirs.predict(2 * new))
    assert ours.loo_mse_.shape == (2, 1)
    assert ours.predict_interval(new).shape == (50, 2, 2)


def test_it_uses_an_array_s_constant_and_counting_columns():
    x, y = wave(60)
    x = np.column_stack([x, np.ones(60), np.arange(60)])
    ours = KernelRidgeCV(kernel="linear", alphas=1.0, **PLAIN).fit(x, y)
    assert_within(ours.predict(x), KernelRidge(alpha=1.0).fit(x, y).predict(x))


@pytest.mark.parametrize("groups", [None, np.arange(40) // 4])
def test_the_path_is_the_error_of_refitting(groups):
    (x, y), alphas = wave(40), [10.0, 0.001, 0.1]
    folds = LeaveOneOut() if groups is None else LeaveOneGroupOut()
    refits = [KernelRidge(alpha=alpha, **PEERS["gaussian"]) for alpha in alphas]
    left_out = [cross_val_predict(refit, x, y, groups=groups, cv=folds) for refit in refits]
    errors = ((np.array(left_out) - y) ** 2).mean(axis=1)
    ours = KernelRidgeCV(kernel="gaussian", alphas=alphas, **PLAIN).fit(x, y, groups=groups)
    assert_allclose(ours.loo_mse_, errors, rtol=1e-9)
    assert (list(ours.alphas_), ours.alpha_) == (alphas, alphas[errors.argmin()])


def test_tuning_widens_the_bandwidth_of_a_feature_that_does_not_matter():
    sigma = KernelRidgeCV().fit(*wave(200)).sigma_
    assert sigma["x1"] > 3 * sigma["x0"]


def test_the_summary_says_that_the_best_value_is_on_the_edge():
    model = KernelRidgeCV(sigma=1.0, alphas=[10, 100, 1000]).fit(*wave(100))
    assert "λ" in model.summary_.splitlines()[-1]
