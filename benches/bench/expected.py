"""Writes `expected.json`, the answers that the tests of the write-ups' stages are held to.

None comes from ridgebook. The line has a closed form. The sine and the six points are solved in
50-digit arithmetic, and the two classifiers by scikit-learn.
"""

import json
from typing import Any

import numpy as np
import pandas as pd
from mpmath import mp
from numpy.typing import NDArray
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel

from .study import ROOT

FILE = ROOT / "crates/experiments/tests/stages/expected.json"
GRID = np.geomspace(1e-3, 1e2, 60).tolist()

Array = NDArray[np.float64]
Record = dict[str, Any]


def read(name: str) -> tuple[Array, Array]:
    table = pd.read_csv(ROOT / f"data/{name}.csv", float_precision="round_trip").to_numpy(float)
    return table[:, :-1], table[:, -1]


def gram(a: Array, b: Array, sigma: float) -> Any:
    def gaussian(p: Array, q: Array) -> Any:
        return mp.exp(-((mp.norm(mp.matrix(p) - mp.matrix(q)) / sigma) ** 2) / 2)

    return mp.matrix([[gaussian(p, q) for q in b] for p in a])


def mean_square(values: Any) -> Any:
    return mp.fdot(values, values) / len(values)


def ridge(loss: str, penalty_weight: float) -> Record:
    table, y = read("ridge_line")
    x, rows = table[:, 0], len(y) if loss == "mean" else 1
    theta = x @ y / (x @ x + rows * penalty_weight)
    residual, penalty = np.sum((y - theta * x) ** 2) / rows, penalty_weight * theta**2
    parts = {"residual": residual, "penalty": penalty, "objective": residual + penalty}
    return {"loss": loss, "lambda": penalty_weight, "theta": theta, **parts}


def sine() -> Record:
    (x, y), (test_x, test_y) = read("damped_sine_train"), read("damped_sine_test")
    kernel, test_kernel, target = gram(x, x, 0.45), gram(test_x, x, 0.45), mp.matrix(y)
    rows = range(len(y))

    def point(penalty: float) -> Record:
        inverse = (kernel + penalty * mp.eye(len(y))) ** -1
        alpha = inverse * target
        return {
            "lambda": penalty,
            "rkhs_norm_sq": mp.fdot(alpha, kernel * alpha),
            "effective_dimension": len(y) - penalty * mp.fsum(inverse[i, i] for i in rows),
            "train_mse": mean_square(target - kernel * alpha),
            "loo_mse": mean_square([alpha[i] / inverse[i, i] for i in rows]),
            "test_mse": mean_square(mp.matrix(test_y) - test_kernel * alpha),
        }

    path = [point(penalty) for penalty in GRID]
    ascending, vectors = mp.eigsy(kernel)
    values, amounts = list(ascending)[::-1], list(vectors.T * target)[::-1]
    bridged = path[20]
    shrunk = [v * a / (v + bridged["lambda"]) for v, a in zip(values, amounts, strict=True)]
    lines = [amount**2 / value for value, amount in zip(values, shrunk, strict=True)]
    shares = sorted((line / mp.fsum(lines) for line in lines), reverse=True)
    return {
        "sweep": {
            "eigenvalues": values,
            "path": path,
            "best_by_test": min(path, key=lambda point: point["test_mse"]),
            "best_by_loo": min(path, key=lambda point: point["loo_mse"]),
        },
        "bridge": {
            "lambda": bridged["lambda"],
            "bill_by_points": bridged["rkhs_norm_sq"],
            "bill_by_modes": mp.fsum(lines),
            "top_mode_share": shares[0],
            "top_five_share": mp.fsum(shares[:5]),
            "abs_mode_amounts": [abs(amount) for amount in shrunk],
            "bill_lines": lines,
        },
    }


def shrink(penalty: float) -> Record:
    x, y = read("six_points")
    alpha = mp.lu_solve(gram(x, x, 0.9) + penalty * mp.eye(len(y)), mp.matrix(y))
    return {"lambda": penalty, "alpha": list(alpha)}


def classifier(name: str, penalty: float) -> Record:
    x, y = read(name)
    gamma, query = 1 / (2 * 0.5**2), [1.7, -0.35]
    kernel = KernelRidge(alpha=penalty, kernel="rbf", gamma=gamma).fit(x, y)
    line = LogisticRegression(solver="newton-cholesky", tol=1e-14).fit(x, y)
    heaviest = np.argsort(-np.abs(kernel.dual_coef_))
    partial_fits = np.cumsum((rbf_kernel(x, gamma=gamma) * kernel.dual_coef_)[:, heaviest], axis=1)
    return {
        "lambda": penalty,
        "kernel_accuracy": np.mean(np.sign(kernel.predict(x)) == y),
        "line_accuracy": line.score(x, y),
        "line_weights": line.coef_[0].tolist(),
        "line_intercept": line.intercept_[0],
        "query": query,
        "query_score": kernel.predict([query])[0],
        "accuracy_by_terms": np.mean(np.sign(partial_fits) == y[:, None], axis=0).tolist(),
    }


def run() -> None:
    mp.dps = 50
    lines = [("sum", 0), ("sum", 7), ("sum", 14), ("mean", 14), ("mean", 14 / 3)]
    answers = {
        "made_by": "benches/run expected",
        "ridge": [ridge(loss, penalty) for loss, penalty in lines],
        **sine(),
        "shrink": {"path": [shrink(penalty) for penalty in GRID]},
        "rings": classifier("rings", 0.2),
        "moons": classifier("moons", 0.4),
    }
    FILE.write_text(json.dumps(answers, indent=1, default=float) + "\n")
