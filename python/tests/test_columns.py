"""Every way to hold a table gives the same fit, and bad input names its column."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from conftest import trial, wave
from numpy.testing import assert_allclose, assert_array_equal

from ridgebook import Classifier, KernelRidgeCV, Regressor

X, Y = trial(60)


def quick(**parameters):
    return KernelRidgeCV(**{"sigma": 2.0, "alphas": 0.1} | parameters)


def in_polars(frame):
    cells = frame.astype(object).where(frame.notna(), None)
    return pl.DataFrame({name: column.tolist() for name, column in cells.items()})


def zoned(days):
    return days.dt.tz_localize("UTC").dt.tz_convert(dt.timezone(dt.timedelta(hours=5)))


TRUTHS = X["smokes"].map({"yes": True, "no": False})
TWINS = {
    "objects": X.astype(object),
    "array": X.to_numpy(),
    "lists": X.to_numpy().tolist(),
    "nullable": X.assign(dose=X["dose"].astype("Float64"), smokes=TRUTHS.astype("boolean")),
    "categorical": X.astype({"site": "category"}),
    "truths": X.assign(smokes=TRUTHS),
    "decimals": X.assign(dose=X["dose"].map(lambda dose: Decimal(str(dose)))),
    "text": X.astype("string"),
    "zone": X.assign(day=zoned(X["day"])),
    "zoned objects": X.assign(day=zoned(X["day"]).astype(object)),
    "dates": X.assign(day=X["day"].dt.date),
    "periods": X.assign(day=X["day"].dt.to_period("D")),
    "polars": in_polars(X),
    "polars types": in_polars(X.assign(smokes=TRUTHS)).cast(
        {"site": pl.Categorical, "day": pl.Date, "dose": pl.Decimal(10, 3)}
    ),
    "polars zone": in_polars(X).with_columns(
        pl.col("day").dt.replace_time_zone("UTC").dt.convert_time_zone("Asia/Tokyo")
    ),
}


@pytest.mark.parametrize("name", TWINS)
def test_each_form_of_a_table_fits_and_predicts_alike(name):
    plain = quick().fit(X, Y)
    assert_allclose(quick().fit(TWINS[name], Y).predict(TWINS[name]), plain.predict(X), rtol=1e-12)
    assert_allclose(plain.predict(TWINS[name]), plain.predict(X), rtol=1e-12)


def test_durations_are_hours_and_a_mask_is_a_blank():
    hours = np.arange(30.0) * 1.5
    y, hours[3] = np.sin(hours / 9), np.nan
    model = quick(standardize=False).fit(hours[:, None], y)
    durations = pd.DataFrame({"took": pd.to_timedelta(hours, "h")})
    masked = np.ma.masked_equal(np.nan_to_num(hours, nan=7.25), 7.25)[:, None]
    for twin in (durations, durations.astype(object), in_polars(durations), masked):
        assert_allclose(model.predict(twin), model.predict(hours[:, None]), rtol=1e-12)


def test_the_summary_says_how_each_column_was_read():
    lots = pd.Categorical(np.arange(60) % 3)
    summary = quick().fit(X.assign(lot=lots), pl.Series("level", Y.to_numpy())).summary_
    for words in ("Numbers: dose", "level", "Dates: day", "Booleans: smokes", "lot (3 levels"):
        assert words in summary


def test_columns_are_matched_by_name():
    model = quick().fit(X, Y)
    shuffled = X[X.columns[::-1]].rename(columns=str.upper).assign(other=[[1]] * 60)
    assert_array_equal(model.predict(shuffled), model.predict(X))
    with pytest.raises(ValueError, match=r'no column "dose"\. Did you mean "dosage"'):
        model.predict(X.rename(columns={"dose": "dosage"}))


def test_features_may_have_the_names_of_the_other_arguments():
    x, y = wave(40)
    frame = pd.DataFrame(x, columns=["y", "sample_weight", "groups"])
    others = (np.linspace(1, 2, 40), np.arange(40) // 2)
    by_name, by_place = quick().fit(frame, y, *others), quick().fit(x, y, *others)
    assert_array_equal(by_name.predict(frame), by_place.predict(x))


def test_two_values_are_a_quantity_to_a_regressor():
    x, y = wave(60)
    assert len(np.unique(Regressor().fit(x, y > 0).predict(x))) > 2


def test_one_row_is_predicted_as_it_is_among_many():
    x, y = wave(200)
    model, many = Regressor().fit(x, y), np.tile(x, (500, 1))
    singly = [model.predict(row[None])[0] for row in x]
    assert_allclose(model.predict(many), np.tile(singly, 500), rtol=1e-10)


def test_what_is_dropped_or_unseen_is_warned_of():
    with pytest.warns(UserWarning, match="without a target were dropped: 2"):
        model = quick().fit(X, Y.mask(Y.index < 2))
    with pytest.warns(UserWarning, match='"site" has a level that training did not see.*"west"'):
        model.predict(X.assign(site="west"))
    labels = np.where(Y > 4, 1, 2).astype(object)
    labels[0] = None
    with pytest.warns(UserWarning, match="dropped: 1"):
        assert Classifier().fit(X, labels).classes_.tolist() == [1, 2]


def with_cell(value, column="dose"):
    table = X.astype({column: object})
    table.at[4, column] = value
    return table


@pytest.mark.parametrize(
    ("table", "error", "words"),
    [
        (with_cell(np.inf), ValueError, 'row 4, column "dose": the value is infinite'),
        (with_cell(1e200), ValueError, 'row 4, column "dose": 1e200 is larger'),
        (with_cell(-999), ValueError, r'row 4, column "dose": -999 is far.*`na=\["-999"\]`'),
        (with_cell("lots"), ValueError, 'row 4, column "dose": "lots" is not a number'),
        (with_cell("#REF!", "site"), ValueError, 'row 4, column "site": "#REF!"'),
        (with_cell("soon", "day"), ValueError, 'row 4, column "day": "soon" is not a date'),
        (with_cell(b"raw"), TypeError, 'column "dose".*not bytes'),
        (with_cell(10**400), ValueError, 'column "dose"'),
        (X.assign(dose=1j), ValueError, 'column "dose": Complex'),
        (in_polars(X).with_columns(dose=[1, 2]), TypeError, 'column "dose".*List'),
        (pd.concat([X, X["dose"]], axis=1), ValueError, 'two columns are named "dose"'),
    ],
)
def test_a_bad_column_is_named_in_fitting_and_in_predicting(table, error, words):
    with pytest.raises(error, match=words):
        quick().fit(table, Y)
    with pytest.raises(error, match=words):
        quick().fit(X, Y).predict(table)


def test_the_advice_on_a_code_mends_it():
    model, coded = quick().fit(X, Y), with_cell(-999)
    blank = model.predict(with_cell(None))
    assert_array_equal(model.set_params(na=["-999"]).predict(coded), blank)
    assert model.set_params(na=None, keep={"dose": [-999]}).predict(coded)[4] != blank[4]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((Y[:50],), 'column "level": the column has 50 rows'),
        ((X["site"],), 'column "site_".*is not a number'),
        ((Y, np.arange(60) - 1), 'row 0, column "sample_weight": the weight -1 is negative'),
        ((Y, None, [1, 2]), 'column "groups": the column has 2 rows'),
        ((Y, None, np.zeros(60)), "one group.*`groups`"),
    ],
)
def test_a_bad_argument_is_named(arguments, words):
    with pytest.raises(ValueError, match=words):
        quick().fit(X, *arguments)


@pytest.mark.parametrize(
    ("estimator", "words"),
    [
        (quick(alphas=[-1]), "^`alphas` must be a number that is 0 or more$"),
        (quick(alphas=[]), "`alphas`"),
        (quick(sigma=np.nan), "`sigma`"),
        (quick(sigma={"dose": 1}), "`sigma` has no value for the feature `site`"),
        (quick(kernel="gausian"), "gaussian"),
        (quick(kernel=["gaussian", "matern52"]), "`kernel`"),
        (quick(fit_intercept="yes"), "`fit_intercept`"),
        (quick(types={"dse": "number"}), 'no column "dse"'),
        (Regressor(target_transform="root"), "log"),
        (Regressor(memory="1 MiB"), "`memory`"),
        (Regressor(random_state=-1), "`random_state`"),
        (Regressor(bounds=(0, 1)), "outside `bounds`"),
    ],
)
def test_a_bad_parameter_is_named(estimator, words):
    with pytest.raises(ValueError, match=words):
        estimator.fit(X, Y)


def test_a_target_that_was_left_in_the_table_gets_a_warning():
    x, y = trial(40)
    with pytest.warns(UserWarning, match='y is called "level", like a column of X'):
        Regressor().fit(x.assign(level=y), y)
    Regressor(ignore=["level"]).fit(x.assign(level=y), y)
