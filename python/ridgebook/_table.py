"""X and y, whichever library they come from, as columns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array

from ._columns import block, is_of

if TYPE_CHECKING:
    from ._native import _Block


def as_array(values: Any) -> NDArray[Any]:
    """NumPy would spell out the numbers of a list that also holds text."""
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.array(None), values.data)
    array = np.asarray(values)
    is_spelt = array.dtype.kind == "U" and not isinstance(values, np.ndarray)
    return np.array(values, object) if is_spelt else array


class Table:
    """A frame, or anything that makes a 2-D array."""

    def __init__(self, values: Any) -> None:
        self._is_pandas = is_of("pandas", "DataFrame", values)
        self._is_polars = is_of("polars", "DataFrame", values)
        if not (self._is_pandas or self._is_polars or hasattr(values, "toarray")):
            values = as_array(values)
        if len(values.shape) != 2 or 0 in values.shape or hasattr(values, "toarray"):
            # This is slow, so it is only asked to word the refusal.
            check_array(values, dtype=None, ensure_all_finite=False, input_name="X")
        self._values = values
        self.rows: int = values.shape[0]
        self.width: int = values.shape[1]
        labels = values.columns.tolist() if self._is_pandas else getattr(values, "columns", ())
        # pandas numbers the columns of a frame that was given no names.
        is_named = any(isinstance(label, str) for label in labels)
        self.names = [str(label) for label in labels] if is_named else None

    def blocks(self, positions: Sequence[int], names: Sequence[str]) -> list[_Block]:
        """The columns at these positions, which messages call by these names."""
        values = self._values
        if self._is_polars:
            columns = [values.to_series(at) for at in positions]
        elif not self._is_pandas:
            if values.dtype.kind in "fiu":
                return [("matrix", values.take(positions, axis=1).astype(np.float64, copy=False))]
            columns = [values[:, at] for at in positions]
        elif all(isinstance(own, np.dtype) and own.kind in "fiu" for own in values.dtypes.tolist()):
            # Taking a column out of a pandas frame costs as much as predicting a row.
            return [("matrix", values.to_numpy(np.float64).take(positions, axis=1))]
        else:
            every = [column for _, column in values.items()]
            columns = [every[at] for at in positions]
        return [block(name, column) for name, column in zip(names, columns, strict=True)]


def target_table(y: Any) -> Table:
    """y with a column for each target."""
    if is_of("pandas", "Series", y) or is_of("polars", "Series", y):
        return Table(y.to_frame(y.name or "y"))
    if is_of("pandas", "DataFrame", y) or is_of("polars", "DataFrame", y):
        return Table(y)
    array = as_array(y)
    return Table(array[:, None] if array.ndim == 1 else array)


def one_column(name: str, values: Any) -> NDArray[Any]:
    array = as_array(values)
    if array.ndim != 1:
        raise ValueError(f"{name} needs one value for each row, and has the shape {array.shape}")
    return array
