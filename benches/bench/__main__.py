"""The command line."""

import argparse
import os
import sys
from pathlib import Path

from . import (
    accuracy,
    boosting,
    cluster,
    expected,
    explain,
    folds,
    pipeline,
    python,
    reading,
    series,
    speed,
    wide,
)
from .study import ROOT


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/run")
    suites = parser.add_subparsers(dest="suite", required=True)

    def suite(name: str, about: str, cases: list[str]) -> argparse.ArgumentParser:
        added = suites.add_parser(name, help=about, epilog=f"Cases: {', '.join(cases)}.")
        added.add_argument(
            "datasets",
            type=Path,
            nargs=None if name in ("speed", "accuracy", "catboost") else "?",
            help="the folder of CSV files, splits/ and nist/; the other suites make their own data",
        )
        added.add_argument(
            "--only", nargs="+", metavar="NAME", help="cases, or a start of theirs up to a hyphen"
        )
        added.set_defaults(cases=cases)
        return added

    suite("speed", "time and memory against the fastest peers", list(speed.CASES))
    scored = suite("accuracy", "test errors and certified digits", accuracy.CASES)
    scored.add_argument("--cache", type=Path, default=ROOT / "target/bench-cache.json")
    scored.add_argument("--jobs", type=int, default=2, help="single-threaded peer processes")
    scored.add_argument("--peers-only", action="store_true", help="only fill the cache")
    rival = suite("catboost", "the fit stage's error, coverage and time", boosting.CASES)
    rival.add_argument("--split", type=int, default=0, help="a seed for other test rows")
    rival.add_argument("--bare", action="store_true", help="skip timing diagnostics and figures")
    timed = suite("wide", "every stage kind, kernel and command", wide.CASES)
    timed.add_argument("--limit", type=float, default=300, help="seconds allowed for one run")
    suite("reading", "loading a table, against pandas", list(reading.CASES))
    suite("folds", "the scores and standard errors of cross-validation", folds.CASES)
    suite("series", "forecasts, against exponential smoothing", series.CASES)
    suite("explain", "the time and error of Shapley values, against the shap package", [])
    suite("python", "the package, against NumPy, the program and CatBoost", list(python.CASES))
    suite("pipeline", "commands against DVC, and studies of 10,000 jobs", pipeline.CASES)
    suite("cluster", "a study on Slurm, and a job's cost; run it in benches/slurm", cluster.CASES)
    suite("expected", "write the answers that the tests of the write-ups are held to", [])

    given = parser.parse_args()
    for name in given.only or []:
        if not any(is_named(case, name) for case in given.cases):
            parser.error(f"no case is named {name}; choose from {', '.join(given.cases)}")
    return given


def is_named(case: str, name: str) -> bool:
    return f"{case}-".startswith(f"{name}-")


def main() -> None:
    given = arguments()
    names = [c for c in given.cases if not given.only or any(is_named(c, n) for n in given.only)]
    print(f"{os.environ['RIDGEBOOK']} on {os.cpu_count()} cores", file=sys.stderr)
    match given.suite:
        case "speed":
            speed.run(names, given.datasets)
        case "accuracy":
            accuracy.run(names, given.datasets, given.cache, given.jobs, given.peers_only)
        case "catboost":
            boosting.run(names, given.datasets, given.split, not given.bare)
        case "wide":
            wide.run(names, given.limit)
        case "reading":
            reading.run(names)
        case "folds":
            folds.run(names)
        case "series":
            series.run(names, given.datasets)
        case "explain":
            explain.run()
        case "python":
            python.run(names)
        case "pipeline":
            pipeline.run(names)
        case "cluster":
            cluster.run(names)
        case "expected":
            expected.run()


if __name__ == "__main__":
    main()
