"""ridgebook's models as scikit-learn estimators.

`Regressor` and `Classifier` are the `fit` stage's model, and `KernelRidgeCV` is the `sweep`
stage's. `load` opens a `model.bin`.
"""

from ._native import VERSION

__version__ = VERSION
__all__ = ["Classifier", "Explanation", "KernelRidgeCV", "Regressor", "load"]

# The `ridgebook` command imports this file too, and must wait neither for scikit-learn nor for
# `typing`. So the names are imported when they are first used.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._api import Classifier, Explanation, KernelRidgeCV, Regressor, load
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from . import _api

        return getattr(_api, name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
