"""scikit-learn's conventions and tools."""

import pickle

import numpy as np
import pytest
from conftest import trial, wave
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator, parametrize_with_checks

from ridgebook import Classifier, KernelRidgeCV, Regressor


def expected_failures(estimator):
    reason = "Tuning depends on the number of rows, and learning on samples of them."
    return {"check_sample_weight_equivalence_on_dense_data": reason}


@pytest.mark.filterwarnings("default")
@parametrize_with_checks(
    [Regressor(), Classifier(), KernelRidgeCV()], expected_failed_checks=expected_failures
)
def test_check_estimator(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("default")
def test_without_tuning_no_check_fails():
    check_estimator(KernelRidgeCV(sigma=3.0, alphas=[0.01, 0.1, 1.0]), on_skip=None)


def test_a_pipeline_is_scored_and_searched():
    x, y = wave(150)
    assert cross_val_score(make_pipeline(PCA(), Regressor()), x, y, cv=3).min() > 0.7
    search = GridSearchCV(KernelRidgeCV(sigma=2.0), {"kernel": ["linear", "gaussian"]}, cv=3)
    assert search.fit(x, y).best_params_ == {"kernel": "gaussian"}


def test_a_frame_goes_through_cross_validation_in_other_processes():
    x, y = trial(150)
    high = np.where(y > y.median(), "high", "low")
    here, there = (
        cross_val_score(Classifier(), x, high, cv=2, scoring="roc_auc", n_jobs=jobs)
        for jobs in (1, 2)
    )
    assert_allclose(there, here, atol=0.01)
    assert here.min() > 0.75


@pytest.mark.parametrize("estimator", [Regressor(types={"site": "category"}), KernelRidgeCV()])
def test_a_clone_and_a_pickle_predict_the_same(estimator):
    x, y = trial(80)
    fitted = clone(estimator).fit(x, y)
    for twin in (clone(fitted).fit(x, y), pickle.loads(pickle.dumps(fitted))):
        assert_array_equal(twin.predict(x), fitted.predict(x))
        assert_array_equal(twin.predict_interval(x), fitted.predict_interval(x))


def test_a_second_fit_forgets_the_first():
    model = KernelRidgeCV().fit(*trial(40)).fit(*wave(40))
    assert not hasattr(model, "feature_names_in_")
    assert (model.n_features_in_, model.features_) == (3, ["x0", "x1", "x2"])
