"""An estimator's parameters as keys of the config, whose reader checks them."""

import json
import tomllib
from collections.abc import Collection, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

# The parameters that scikit-learn's conventions name otherwise. `errors.rs` puts them in messages.
KEYS = {
    "alphas": "lambda",
    "fit_intercept": "intercept",
    "random_state": "seed",
    "target_transform": "transform",
}


def to_settings(parameters: Mapping[str, object]) -> dict[str, str]:
    """None leaves a key at its default."""
    given = ((name, value) for name, value in parameters.items() if value is not None)
    return {KEYS.get(name, name): _toml(name, value) for name, value in given}


def to_parameters(settings: Mapping[str, str], names: Collection[str]) -> dict[str, Any]:
    """The values that `settings` give the parameters with these names."""
    keys = {name: KEYS.get(name, name) for name in names}
    known = {name: settings[key] for name, key in keys.items() if key in settings}
    return {name: tomllib.loads(f"value = {text}")["value"] for name, text in known.items()}


def _toml(name: str, value: object) -> str:
    match value:
        case float():
            return float.__repr__(value)
        case str() | bool():
            return json.dumps(value, ensure_ascii=False)
        case Integral():
            return str(value)
        case Real():
            return repr(float(value))
        case np.ndarray() | np.generic():
            return _toml(name, value.tolist())
        case Mapping():
            pairs = (f"{_toml(name, str(key))} = {_toml(name, own)}" for key, own in value.items())
            return f"{{{', '.join(pairs)}}}"
        case Collection():
            return f"[{', '.join([_toml(name, item) for item in value])}]"
    raise TypeError(f"`{name}` holds {value!r}; it takes numbers, text, lists and dictionaries")
