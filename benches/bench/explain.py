"""`predict --explain` against the shap package's model-agnostic explainer, on one model.

The model is Gaussian kernel ridge, which NumPy refits for shap. That kernel is a product over the
features, so its exact Shapley values are known, and both sides' errors can be measured.
"""

import time

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import markdown
from .study import scratch

Array = NDArray[np.float64]

FEATURES, TRAINING_ROWS = 20, 1000
OUR_ROWS, SHAP_ROWS, CHECKED_ROWS = 1000, 100, 10
SIGMA, LAMBDA = 3.0, 0.1


def kernel(a: Array, b: Array) -> Array:
    squares = (a**2).sum(axis=1)[:, None] + (b**2).sum(axis=1) - 2 * a @ b.T
    return np.asarray(np.exp(-squares / (2 * SIGMA**2)))


def exact(row: Array, train: Array, alpha: Array) -> Array:
    """Against all training rows. A product's Shapley value is an integral of a polynomial."""
    nodes, weights = np.polynomial.legendre.leggauss(FEATURES // 2)
    own = np.exp(-((row - train) ** 2) / (2 * SIGMA**2))
    values = np.zeros(FEATURES)
    for other in train:
        theirs = np.exp(-((other - train) ** 2) / (2 * SIGMA**2))
        for share, weight in zip((nodes + 1) / 2, weights / 2, strict=True):
            mixed = theirs + share * (own - theirs)
            values += weight * (alpha * mixed.prod(axis=1)) @ ((own - theirs) / mixed)
    return values / len(train)


def run() -> None:
    # It takes seconds to import, which the other tables need not wait for.
    import shap

    random = np.random.default_rng(0)
    x = random.normal(size=(TRAINING_ROWS + OUR_ROWS, FEATURES))
    y = np.sin(x[:, 0] * x[:, 1]) + x[:, 2] * x[:, 3] * x[:, 4] + x @ np.linspace(1, 0, FEATURES)
    train, new = x[:TRAINING_ROWS], x[TRAINING_ROWS:]
    alpha = np.linalg.solve(kernel(train, train) + LAMBDA * np.eye(len(train)), y[: len(train)])
    names = [f"x{column}" for column in range(FEATURES)]

    with scratch() as study:
        table = pd.DataFrame(train, columns=names).assign(y=y[: len(train)])
        study.write(table, pd.DataFrame(new, columns=names))
        fixed = {"sigma": SIGMA, "lambda": LAMBDA, "intercept": False, "standardize": False}
        study.configure({"target": "y"}, {"kernel": "gaussian", **fixed})
        study.fit()
        our_seconds = study.predict("--explain").seconds
        found = pd.read_csv(study.folder / "predicted.csv")
    np.testing.assert_allclose(found["prediction"], kernel(new, train) @ alpha, atol=1e-8)
    ours = found[[f"effect_{name}" for name in names]].to_numpy()

    explainer = shap.Explainer(lambda rows: kernel(rows, train) @ alpha, train, seed=0)
    # The first call compiles shap's own code, which is not counted.
    explainer(new[:1], silent=True)
    start = time.perf_counter()
    theirs = explainer(new[:SHAP_ROWS], silent=True).values
    their_seconds = time.perf_counter() - start

    truth = np.array([exact(row, train, alpha.astype(float)) for row in new[:CHECKED_ROWS]])
    markdown.header("Explainer", "Rows", "Time", "RMS error over the exact values' RMS")
    for name, values, seconds in [
        ("ridgebook", ours, our_seconds),
        (f"shap's {type(explainer).__name__}", theirs, their_seconds),
    ]:
        error = np.linalg.norm(values[:CHECKED_ROWS] - truth) / np.linalg.norm(truth)
        markdown.row(name, f"{len(values):,}", markdown.seconds(seconds), f"{error:.1%}")
    print(f"\nNo slower: {markdown.verdict(our_seconds <= their_seconds)}")
