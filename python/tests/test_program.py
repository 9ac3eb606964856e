"""The estimators beside the program: the same fit, and one model file."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import CHECKOUT, predicted, study, trial, wave
from numpy.testing import assert_allclose, assert_array_equal

import ridgebook
from ridgebook import Classifier, KernelRidgeCV, Regressor

NEW, _ = trial(25, seed=1)


def assert_same_quantities(model, expected, rows=NEW):
    assert_allclose(model.predict(rows), expected["prediction"], rtol=1e-12)
    assert_allclose(model.predict_interval(rows), expected[["lower", "upper"]], rtol=1e-12)


def assert_same_effects(model, expected):
    why = model.explain(NEW)
    assert_allclose(why.base, expected["base"], rtol=1e-12)
    assert_allclose(why, expected[[f"effect_{name}" for name in why.features]], atol=1e-12)


@pytest.mark.parametrize(
    ("estimator", "stage"), [(Regressor, 'kind = "fit"'), (KernelRidgeCV, 'kind = "sweep"')]
)
def test_a_regression_is_its_stage_s(estimator, stage):
    x, y = trial(120)
    # Replicates, a constant and a name, which both sides must treat alike.
    x, y = pd.concat([x, x[:40]], ignore_index=True), pd.concat([y, y[:40] + 0.5])
    x = x.assign(lab=7.0, name=[f"sample {at}" for at in range(len(x))])
    file = study(x.assign(level=y.to_numpy()), 'target = "level"', stage)
    expected = predicted(file, NEW, "--explain")
    with pytest.warns(UserWarning, match=r"Left out \['name'\]"):
        fitted = estimator().fit(x, y)
    loaded = ridgebook.load(file)
    assert type(loaded) is estimator
    for model in (fitted, loaded):
        assert_same_quantities(model, expected)
        assert_same_effects(model, expected)
    fitted.save("saved.bin")
    pd.testing.assert_frame_equal(predicted("saved.bin", NEW, "--explain"), expected, rtol=1e-12)


def test_parameters_weights_and_groups_are_the_config_s_keys():
    x, y = trial(120)
    x.loc[::17, "dose"] = -999
    weights, groups = np.arange(120) % 4, np.arange(120) // 3
    dataset = 'target = "level"\nweight = "w"\ngroup = "g"\nna = [-999]\nbounds = [1, 8]'
    table = x.assign(level=y, w=weights, g=groups)
    file = study(table, dataset, 'kind = "fit"\ntransform = "log"', "seed = 3")
    model = Regressor(target_transform="log", bounds=[1, 8], na=[-999], random_state=3)
    model.fit(x, y, weights, groups).save("saved.bin")
    for each in (file, "saved.bin"):
        assert_same_quantities(model, predicted(each, x), x)
        assert ridgebook.load(each).get_params() == model.get_params()


@pytest.mark.parametrize("names", [["low", "high"], [10, 9, 100], [False, True]])
def test_a_classifier_is_the_fit_stage_s(names):
    x, y = trial(120)
    labels = pd.Series(np.array(names)[pd.qcut(y, len(names), labels=False)], name="band")
    # In a file, three numbers are a quantity unless the config says otherwise.
    types = 'types.band = "category"' if len(names) > 2 else ""
    file = study(x.assign(band=labels), f'target = "band"\n{types}')
    expected = predicted(file, NEW, "--explain")
    fitted = Classifier().fit(x, labels)
    fitted.save("saved.bin")
    columns = [f"probability_{name}" for name in sorted(names)]
    for model in (fitted, ridgebook.load(file), ridgebook.load("saved.bin")):
        assert model.classes_.tolist() == sorted(names)
        assert model.predict(NEW).tolist() == expected["prediction"].tolist()
        assert_allclose(model.predict_proba(NEW), expected[columns], rtol=1e-12)
        assert_same_effects(model, expected)
    assert_allclose(predicted("saved.bin", NEW)[columns], expected[columns], rtol=1e-12)


def test_a_threshold_decides_the_class():
    x, y = trial(120)
    model = Classifier(positive="low", threshold=0.02).fit(x, np.where(y > 4, "high", "low"))
    low = model.predict_proba(x)[:, 1]
    assert ((low > 0.02) & (low < 0.5)).any()
    assert_array_equal(model.predict(x) == "low", low >= 0.02)
    assert set(model.explain(x[:2]).classes) == {"low"}


@pytest.mark.parametrize("names", [["10", "9"], [2.0, 5.0], ["true", "false"]])
def test_saved_labels_keep_their_type(names):
    x, y = wave(40)
    model = Classifier().fit(x, np.where(y > 0, *names))
    model.save("saved.bin")
    loaded = ridgebook.load("saved.bin")
    assert repr(loaded.classes_.tolist()) == repr(sorted(names))
    assert_array_equal(loaded.predict_proba(x), model.predict_proba(x))


def test_a_loaded_model_takes_the_array_that_it_was_fitted_to():
    x, y = wave(40)
    x[:, 1] = 1
    model = Regressor().fit(x, y)
    model.save("saved.bin")
    assert model.features_ == ["x0", "x2"]
    assert_array_equal(ridgebook.load("saved.bin").predict(x), model.predict(x))
    assert_same_quantities(model, predicted("saved.bin", pd.DataFrame(x).add_prefix("x")), x)


def test_a_forecast_loads():
    days = pd.date_range("2023-01-01", periods=120)
    y = np.sin(np.arange(120) * 2 * np.pi / 7) + np.random.default_rng(0).normal(0, 0.1, 120)
    file = study(pd.DataFrame({"day": days, "y": y}), 'target = "y"\ntime = "day"')
    later = pd.DataFrame({"day": pd.date_range("2023-05-01", periods=9)})
    model = ridgebook.load(file)
    assert_same_quantities(model, predicted(file, later), later)
    with pytest.raises(ValueError, match='row 0, column "day": a forecast needs'):
        model.predict(later.shift())


@pytest.mark.parametrize(
    "file",
    sorted(CHECKOUT.glob("xtask/tests/format-*/**/model.bin")),
    ids=lambda file: "/".join(file.relative_to(CHECKOUT).parts[2:-1]),
)
def test_a_released_model_loads_and_saves_again(file):
    model = ridgebook.load(file)
    model.save("saved.bin")
    again = ridgebook.load("saved.bin")
    blank = np.full((1, model.n_features_in_), None)
    assert (again.features_, again.get_params()) == (model.features_, model.get_params())
    if "time" not in model._model.settings and "missing" not in model._model.settings:
        assert_array_equal(again.predict(blank), model.predict(blank))


def test_a_bad_file_is_named_and_a_failed_save_raises():
    model = KernelRidgeCV().fit(*wave(30))
    model.save(Path("saved.bin"))
    Path("cut.bin").write_bytes(Path("saved.bin").read_bytes()[:-9])
    shutil.copy(CHECKOUT / "data/penguins.csv", "table.bin")
    for name in ("cut.bin", "table.bin"):
        with pytest.raises(ValueError, match=f"{name} is damaged"):
            ridgebook.load(name)
    with pytest.raises(FileNotFoundError):
        ridgebook.load("absent.bin")
    with pytest.raises(OSError, match="could not write"):
        model.save("saved.bin/inside.bin")
