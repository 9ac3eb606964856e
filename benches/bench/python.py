"""The Python package beside NumPy, the program and CatBoost, in one interpreter."""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from catboost import CatBoostRegressor

from . import markdown, peers
from .inputs import synthetic
from .learners import LAMBDAS
from .race import Check, same_digits
from .speed import FEATURES, SIGMA
from .study import binary, scratch

# Only this suite installs the package, and the command line imports every suite.
with suppress(ModuleNotFoundError):
    import ridgebook

ROUNDS = 5
ROUND_SECONDS = 0.2
# OpenBLAS's threads spin for a while after a call, on the cores that the other side needs.
REST_SECONDS = 0.15

Work = Callable[[], object]


def typical(*sides: Work) -> list[float]:
    """Each side's median time in its best round. The sides alternate."""

    def one_round(work: Work) -> float:
        time.sleep(REST_SECONDS)
        times: list[float] = []
        while sum(times) < ROUND_SECONDS:
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
        return float(np.median(times))

    rounds = [[one_round(side) for side in sides] for _ in range(ROUNDS)]
    return [min(own) for own in zip(*rounds, strict=True)]


def race(
    work: str, ours: Work, peer: str, theirs: Work, target: float | None, check: Check
) -> None:
    times = typical(ours, theirs)
    ratio = times[1] / times[0]
    our_time, their_time = (markdown.seconds(t) if t >= 0.1 else f"{1e3 * t:.3g} ms" for t in times)
    goal = "" if target is None else f"{target:g}×"
    met = markdown.verdict(ratio >= (target or 0) and check.holds)
    markdown.row(work, our_time, peer, their_time, f"{ratio:.2f}×", goal, check.found, met)


def path(rows: int) -> None:
    table, sigma = synthetic(rows, FEATURES).to_numpy(), SIGMA[FEATURES]
    x, y = table[:, :-1].copy(), table[:, -1].copy()

    def ours() -> peers.Array:
        model = ridgebook.KernelRidgeCV(
            kernel="gaussian", sigma=sigma, alphas=LAMBDAS, fit_intercept=False, standardize=False
        )
        model.verbose = False
        return np.asarray(model.fit(x, y).loo_mse_)

    def numpy() -> peers.Array:
        return np.asarray((peers.loo_residuals(peers.gaussian_gram(x, sigma), y) ** 2).mean(axis=0))

    check = same_digits("errors", ours(), numpy())
    race(f"Path, {rows:,} × {FEATURES}", ours, "NumPy", numpy, 2 if rows >= 2000 else 1, check)


def fit(rows: int) -> None:
    with scratch() as study:
        table = synthetic(rows, FEATURES)
        study.write(table, table.head(100))
        study.configure({"target": "y"}, {"kind": "fit"})
        x, y, model = table.drop(columns="y"), table["y"], ridgebook.Regressor(verbose=False)
        study.fit()
        study.predict()
        expected = pd.read_csv(study.folder / "predicted.csv")["prediction"]
        check = same_digits("predictions", model.fit(x, y).predict(x.head(100)), expected)
        race(
            f"Fit, {rows:,} × {FEATURES}",
            lambda: model.fit(x, y),
            "The program",
            study.fit,
            1,
            check,
        )


def one_row(rows: int) -> None:
    table = synthetic(rows + 1, FEATURES)
    numbers, y = table.drop(columns="y"), table["y"]
    mixed = numbers.assign(x7=np.where(numbers["x7"] > 0, "north", "south"))
    for form, x in (
        ("an array", numbers.to_numpy()),
        ("a frame", numbers),
        ("a frame with text", mixed),
    ):
        text = ["x7"] if x is mixed else []
        rival = CatBoostRegressor(verbose=0, allow_writing_files=False, cat_features=text)
        ours, theirs = (
            model.fit(x[1:], y[1:]) for model in (ridgebook.Regressor(verbose=False), rival)
        )
        row = x[:1]
        misses = [abs(model.predict(row)[0] - y[0]) for model in (ours, theirs)]
        check = Check("off by {:.2f} and {:.2f}".format(*misses), misses[0] < y.std())
        work = f"One row of {form}, against {rows:,}"
        race(work, partial(ours.predict, row), "CatBoost", partial(theirs.predict, row), 1, check)


def command() -> None:
    with scratch() as study, scratch() as other:
        sides = []
        for own, program in (
            (study, Path(sys.executable).with_name("ridgebook")),
            (other, binary()),
        ):
            own.write(synthetic(100, FEATURES))
            own.configure({"target": "y"}, {})
            call = partial(subprocess.run, cwd=own.folder, capture_output=True, check=True)
            call([program, "reproduce", "--accept"])
            sides.append(partial(call, [program, "reproduce"]))
        same = Check("the same numbers", study.numbers() == other.numbers())
        race("`reproduce`, nothing changed", sides[0], "The plain binary", sides[1], None, same)


CASES: dict[str, Work] = {
    **{f"path-{rows}": partial(path, rows) for rows in (100, 200, 500, 1000, 2000, 4000)},
    **{f"fit-{rows}": partial(fit, rows) for rows in (300, 3000)},
    **{f"row-{rows}": partial(one_row, rows) for rows in (500, 4000, 20_000)},
    "command": command,
}


def run(names: list[str]) -> None:
    markdown.header("Work", "From Python", "Peer", "Time", "Ratio", "Target", "Check", "Met")
    for name in names:
        CASES[name]()
