"""One column of NumPy, pandas or polars as a block that the native module takes."""

from __future__ import annotations

import datetime as dt
import sys
from decimal import Decimal
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from ._native import _Block

_EPOCH = np.datetime64("1970-01-01")
_DAY, _HOUR = np.timedelta64(1, "D"), np.timedelta64(1, "h")


def is_of(library: str, kind: str, value: object) -> bool:
    """Whether a value is of a library's class. A library that nobody imported has made none."""
    return isinstance(value, getattr(sys.modules.get(library), kind, ()))


def block(name: str, column: Any) -> _Block:
    """A series or a 1-D array, by its type."""
    if is_of("pandas", "Series", column):
        return _of_pandas(name, column)
    if is_of("polars", "Series", column):
        return _of_polars(name, column)
    return _of_array(name, column)


def levels(cells: NDArray[Any]) -> _Block:
    """Values that only name a class or a group."""
    return "categories", [None if cell is None else str(cell) for cell in _blanked(cells)]


def _of_pandas(name: str, column: Any) -> _Block:
    dtype = column.dtype
    if isinstance(dtype, np.dtype):
        return _of_array(name, column.to_numpy())
    if dtype.name == "category":
        return levels(column.astype(object).to_numpy())
    if dtype.kind in "biuf":
        values = column.to_numpy(np.float64, na_value=np.nan)
        return ("booleans", values) if dtype.kind == "b" else ("numbers", values)
    if getattr(dtype, "tz", None):
        return _of_array(name, column.dt.tz_convert(None).to_numpy())
    if is_of("pandas", "PeriodDtype", dtype):
        return _of_array(name, column.dt.start_time.to_numpy())
    cells = column.to_numpy(object, na_value=None)
    if is_of("pandas", "StringDtype", dtype):
        return "text", cells.tolist()
    return _of_objects(name, cells)


def _of_polars(name: str, column: Any) -> _Block:
    polars, dtype = sys.modules["polars"], column.dtype
    if dtype == polars.String:
        return "text", column.to_list()
    if dtype in (polars.Categorical, polars.Enum):
        return "categories", column.to_list()
    if dtype == polars.Boolean:
        return "booleans", column.cast(polars.Float64).to_numpy()
    if dtype.is_numeric():
        return "numbers", column.cast(polars.Float64).to_numpy()
    if dtype.is_nested():
        raise _unknown_type(name, dtype)
    return _of_array(name, column.to_numpy())


def _of_array(name: str, values: NDArray[Any]) -> _Block:
    match values.dtype.kind:
        case "f" | "i" | "u":
            return "numbers", np.require(values, np.float64, "A")
        case "b":
            return "booleans", values.astype(np.float64)
        case "M":
            return "dates", (values - _EPOCH) / _DAY
        case "m":
            return "numbers", values / _HOUR
        case "O" | "T":
            return _of_objects(name, values)
        case "U":
            return "text", values.tolist()
        case "c":
            raise ValueError(f'column "{name}": Complex data not supported')
    raise _unknown_type(name, values.dtype)


def _of_objects(name: str, values: NDArray[Any]) -> _Block:
    cells = _blanked(values)
    types = set(map(type, cells)) - {type(None)}

    def are(*kinds: type) -> bool:
        return all(issubclass(own, kinds) for own in types)

    if types and are(bool, np.bool_):
        return "booleans", np.array(cells, np.float64)
    if types and are(dt.timedelta, np.timedelta64):
        return _of_array(name, np.array(cells, "timedelta64[us]"))
    if are(Real, Decimal):
        try:
            return "numbers", np.array(cells, np.float64)
        except OverflowError as error:
            raise ValueError(f'column "{name}": {error}') from error
    if are(dt.date, np.datetime64):
        return _of_array(name, np.array([_in_utc(cell) for cell in cells], "datetime64[us]"))
    for own in types:
        if not issubclass(own, str | Real | Decimal | np.bool_ | dt.date | dt.time):
            raise _unknown_type(name, own.__name__)
    return "text", [None if cell is None else str(cell) for cell in cells]


def _blanked(values: NDArray[Any]) -> list[Any]:
    """The values as Python's own, with None for NaN, NaT and pandas' NA."""
    missing = getattr(sys.modules.get("pandas"), "NA", None)
    return [None if cell is missing or cell != cell else cell for cell in values.tolist()]


def _in_utc(moment: Any) -> Any:
    has_zone = getattr(moment, "tzinfo", None) is not None
    return moment.astimezone(dt.UTC).replace(tzinfo=None) if has_zone else moment


def _unknown_type(name: str, found: object) -> TypeError:
    return TypeError(
        f'column "{name}": each cell of an argument must be a string, a number, a boolean or a '
        f"date, not {found}. Convert the column, or drop it."
    )
