"""The `fit` stage and CatBoost on one table, from its files to scored test predictions."""

import csv
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, CatBoostRegressor
from numpy.typing import NDArray

from .process import Run
from .study import Study

Floats = NDArray[np.float64]
FIFTHS = 5


@dataclass(frozen=True)
class Task:
    name: str
    train: pd.DataFrame
    test: pd.DataFrame
    target: str
    is_classes: bool = False

    @property
    def classes(self) -> list[str]:
        return sorted(set(self.train[self.target].astype(str)))


@dataclass(frozen=True)
class Scores:
    """`error` is the RMSE, or the root of the Brier score summed over the classes."""

    error: float
    seconds: float
    log_loss: float | None = None
    coverage: float | None = None
    worst_fifth: float | None = None


def tables(folder: Path, split: int) -> list[Task]:
    """Split 0 is the suite's own. Any other number draws as many test rows at random."""
    with (folder / "index.csv").open() as index:
        listed = list(csv.DictReader(index))
    tasks = []
    for entry in listed:
        name = entry["name"]
        # As text, so that both sides get the file's own cells.
        table = pd.read_csv(folder / f"{name}.csv", dtype=str, keep_default_na=False)
        test = np.loadtxt(folder / "splits" / f"{name}.txt", dtype=int)
        if split:
            test = np.sort(np.random.default_rng(split).permutation(len(table))[: len(test)])
        is_classes = entry["task"] != "regression"
        train = table.drop(index=list(test))
        tasks.append(Task(name, train, table.iloc[test], table.columns[-1], is_classes))
    return tasks


def scored(task: Task, predicted: Floats, seconds: float) -> Scores:
    """`predicted` has a value for each test row, or a probability for each class."""
    if not task.is_classes:
        errors = predicted - task.test[task.target].to_numpy(dtype=float)
        return Scores(float(np.sqrt(np.mean(errors**2))), seconds)
    observed = task.test[task.target].astype(str).to_numpy()[:, None] == np.array(task.classes)
    brier = np.mean(np.sum((predicted - observed) ** 2, axis=1))
    log_loss = -np.mean(np.log(np.maximum(np.sum(predicted * observed, axis=1), 1e-15)))
    return Scores(float(np.sqrt(brier)), seconds, float(log_loss))


def run_fit(study: Study, task: Task, in_full: bool = False) -> Run:
    dataset: dict[str, object] = {"target": task.target, "test": "test.csv"}
    dataset["types"] = {f'"{task.target}"': "category" if task.is_classes else "number"}
    study.configure(dataset, {"kind": "fit"}, figures=in_full, diagnostics=in_full)
    return study.fit()


def ridgebook(study: Study, task: Task) -> tuple[Scores, Run]:
    """Scored here from the predictions, so that ridgebook does not mark its own work."""
    run = run_fit(study, task)
    table = pd.read_csv(study.output("test_predictions.csv"))
    if task.is_classes:
        columns = [f"probability_{name}" for name in task.classes]
        return scored(task, table[columns].to_numpy(), run.seconds), run
    predicted, observed = table["prediction"].to_numpy(), task.test[task.target].to_numpy(float)
    covered = (table["lower"].to_numpy() <= observed) & (observed <= table["upper"].to_numpy())
    fifths = np.array_split(covered[np.argsort(predicted, kind="stable")], FIFTHS)
    worst = min(float(fifth.mean()) for fifth in fifths)
    error = scored(task, predicted, run.seconds).error
    return Scores(error, run.seconds, None, float(covered.mean()), worst), run


def read(path: Path, task: Task) -> tuple[pd.DataFrame, "pd.Series[Any]"]:
    """The features as CatBoost takes them, with dates in days, and the target."""
    kinds = {task.target: str} if task.is_classes else None
    table = pd.read_csv(path, keep_default_na=False, na_values=[""], dtype=kinds)
    x = table.drop(columns=task.target)
    for name in x.select_dtypes(exclude=["number", "bool"]):
        if x[name].str.fullmatch(r"\d{4}-\d\d-\d\d").all():
            x[name] = (pd.to_datetime(x[name]) - pd.Timestamp(0)).dt.days
        else:
            x[name] = x[name].fillna("(missing)")
    return x, table[task.target]


def catboost(study: Study, task: Task) -> tuple[Scores, Any]:
    """On its defaults, and timed after its imports."""
    start = time.perf_counter()
    (x, y), (queries, _) = (read(study.folder / name, task) for name in ("train.csv", "test.csv"))
    text = list(x.select_dtypes(exclude=["number", "bool"]))
    learner = CatBoostClassifier if task.is_classes else CatBoostRegressor
    model = learner(verbose=0, allow_writing_files=False, cat_features=text).fit(x, y)
    if task.is_classes:
        order = [list(model.classes_).index(name) for name in task.classes]
        predicted = model.predict_proba(queries)[:, order]
    else:
        predicted = model.predict(queries)
    return scored(task, predicted, time.perf_counter() - start), model
