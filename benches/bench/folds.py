"""Cross-validation on simulated tables: its scores against scikit-learn's, and its errors."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn import metrics

from . import markdown
from .study import scratch

CASES = ["scores", "errors"]
CV = {"folds": 5, "repeats": 3}
TABLES = 150
ROWS = 80
# The target depends alike on x1 and x2, so no set of features is better than another.
FEATURES = {"a": ["x1", "z1"], "b": ["x1", "z2"], "c": ["x2", "z1"]}
REACH = 1.99  # Student's 97.5% point for 79 degrees of freedom

Score = Callable[[pd.DataFrame], float]
REGRESSION: dict[str, Score] = {
    "rmse": lambda rows: metrics.root_mean_squared_error(rows.y, rows.prediction),
    "mae": lambda rows: metrics.mean_absolute_error(rows.y, rows.prediction),
    "r2": lambda rows: metrics.r2_score(rows.y, rows.prediction),
}
CLASSES: dict[str, Score] = {
    "accuracy": lambda rows: metrics.accuracy_score(rows.y, rows.prediction),
    "balanced_accuracy": lambda rows: metrics.balanced_accuracy_score(rows.y, rows.prediction),
    "log_loss": lambda rows: metrics.log_loss(rows.y, rows.probability_1),
    "brier": lambda rows: metrics.brier_score_loss(rows.y, rows.probability_1),
    "auc": lambda rows: metrics.roc_auc_score(rows.y, rows.probability_1),
    "average_precision": lambda rows: metrics.average_precision_score(rows.y, rows.probability_1),
    "sensitivity": lambda rows: metrics.recall_score(rows.y, rows.prediction),
    "specificity": lambda rows: metrics.recall_score(rows.y, rows.prediction, pos_label=0),
}


def scores() -> None:
    random = np.random.default_rng(0)
    x = pd.DataFrame(random.normal(size=(120, 40))).add_prefix("x")
    noise = random.normal(size=120)
    cases = [
        ("pure noise", x.assign(y=noise), REGRESSION),
        ("a rare class", x.iloc[:, :4].assign(y=(x.x0 + noise > 1.3).astype(int)), CLASSES),
    ]
    markdown.header("Table", "Score", "ridgebook", "scikit-learn", "Met")
    for name, table, wanted in cases:
        with scratch() as study:
            study.write(table)
            study.configure({"target": "y", "cv": CV}, {"kind": "fit"})
            study.fit()
            found = study.numbers()["evaluation"]["model"]
            rows = pd.read_csv(study.output("cv_predictions.csv"), float_precision="round_trip")
        for key, score in wanted.items():
            met = markdown.verdict(abs(found[key] - score(rows)) < 1e-9)
            markdown.row(name, key, f"{found[key]:.6f}", f"{score(rows):.6f}", met)


def simulate(seed: int) -> dict[str, Any]:
    """The numbers of one stage over the three sets of features, on a new table."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(ROWS, 4)), columns=["x1", "x2", "z1", "z2"])
    table["y"] = np.sin(1.5 * table.x1) + np.sin(1.5 * table.x2) + random.normal(0, 0.5, ROWS)
    shared = {"path": "train.csv", "target": "y", "cv": CV}
    datasets = {name: {**shared, "features": features} for name, features in FEATURES.items()}
    with scratch() as study:
        study.write(table)
        study.configure({"target": "y"}, {"dataset": list(FEATURES)}, others=datasets)
        study.fit()
        return study.numbers()


def errors() -> None:
    runs = [simulate(seed) for seed in range(TABLES)]
    evaluations = [run["variants"]["a"]["evaluation"] for run in runs]
    models = [evaluation["model"] for evaluation in evaluations]
    gains = [run["ranking"]["a"]["gain_over"] for run in runs]
    markdown.header("Number", "Its spread", "Its standard error", "Interval holds the mean")
    for name, records, key in [
        ("RMSE", models, "rmse"),
        ("R²", models, "r2"),
        ("Gain over the line", evaluations, "gain_over_linear"),
        ("Gain over a near twin", gains, "b"),
        ("Gain over an equal with other features", gains, "c"),
    ]:
        value, error = np.array([[own[key], own[f"{key}_se"]] for own in records]).T
        holds = np.mean(np.abs(value - value.mean()) < REACH * error)
        typical = np.sqrt(np.mean(error**2))
        markdown.row(name, f"{value.std(ddof=1):.3f}", f"{typical:.3f}", f"{holds:.0%}")


def run(names: list[str]) -> None:
    for name in names:
        {"scores": scores, "errors": errors}[name]()
