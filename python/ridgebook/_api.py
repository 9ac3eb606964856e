"""The public names."""

from ._base import Explanation
from ._classifier import Classifier
from ._kernel_ridge import KernelRidgeCV
from ._load import load
from ._regressor import Regressor

__all__ = ["Classifier", "Explanation", "KernelRidgeCV", "Regressor", "load"]
