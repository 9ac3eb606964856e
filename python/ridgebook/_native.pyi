from collections.abc import Callable, Sequence
from os import PathLike
from typing import Literal, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

__all__ = ["VERSION", "Fit", "Model", "fit", "from_bytes", "main"]

_Floats: TypeAlias = NDArray[np.float64]
_Classes: TypeAlias = NDArray[np.uintp] | None
_Path: TypeAlias = str | PathLike[str]
# A kind with its values. A blank is NaN or None, and dates count days since 1970.
_Block: TypeAlias = (
    tuple[Literal["matrix", "numbers", "dates", "booleans"], _Floats]
    | tuple[Literal["categories", "text"], list[str | None]]
)
# Keys of the config, each with its value as TOML.
_Settings: TypeAlias = dict[str, str]
# The columns of X, whether it came with those names, and the kind of a classifier's labels.
_Given: TypeAlias = tuple[list[str], bool, str | None]
# Hears of a task, and of its steps that are done and in all.
_Report: TypeAlias = Callable[[str, int, int], None]

VERSION: str

@final
class Model:
    @property
    def features(self) -> list[str]: ...
    @property
    def classes(self) -> list[str] | None: ...
    @property
    def is_one_kernel(self) -> bool: ...
    @property
    def settings(self) -> _Settings: ...
    @property
    def given(self) -> _Given | None: ...
    def positions(self, names: Sequence[str]) -> list[int]: ...
    def predict(
        self, blocks: list[_Block], reading: _Settings, report: _Report
    ) -> tuple[tuple[_Floats | None, _Classes], list[str]]: ...
    def intervals(
        self, blocks: list[_Block], reading: _Settings, report: _Report
    ) -> tuple[list[_Floats] | None, list[str]]: ...
    def explain(
        self, blocks: list[_Block], reading: _Settings, report: _Report
    ) -> tuple[tuple[_Floats, _Floats, _Classes], list[str]]: ...
    def save(self, path: _Path) -> None: ...

@final
class Fit:
    @property
    def model(self) -> Model: ...
    @property
    def summary(self) -> str: ...
    @property
    def notes(self) -> list[str]: ...
    @property
    def dropped(self) -> int: ...
    @property
    def identifiers(self) -> list[str]: ...
    @property
    def class_rows(self) -> list[int]: ...
    @property
    def sigma(self) -> list[float] | None: ...
    @property
    def paths(self) -> list[tuple[float, list[float], list[float]]]: ...

def fit(
    names: list[str], blocks: list[_Block], settings: _Settings, given: _Given, report: _Report
) -> Fit: ...
def from_bytes(bytes: bytes, path: _Path) -> Model: ...
def main(arguments: list[str], library: _Path) -> int: ...
