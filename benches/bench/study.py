"""A one-stage study in a scratch folder, run by the ridgebook binary."""

import json
import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from .process import Run, measure

ROOT = Path(__file__).resolve().parents[2]
STAGE = "fit"

Keys = Mapping[str, object]


def binary() -> Path:
    return Path(os.environ["RIDGEBOOK"]).resolve()


def toml(value: object) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + " }"
    return json.dumps(value)


class Study:
    def __init__(self, folder: Path, limit: float | None) -> None:
        self.folder = folder
        self.limit = limit

    def write(self, train: pd.DataFrame, test: pd.DataFrame | None = None) -> None:
        train.to_csv(self.folder / "train.csv", index=False)
        if test is not None:
            test.to_csv(self.folder / "test.csv", index=False)

    def configure(
        self,
        dataset: Keys,
        stage: Keys,
        *,
        figures: bool = False,
        diagnostics: bool = False,
        others: Mapping[str, Keys] | None = None,
    ) -> None:
        config = {
            "figures": figures,
            "diagnostics": diagnostics,
            "datasets.data": {"path": "train.csv", **dataset},
            **{f"datasets.{name}": keys for name, keys in (others or {}).items()},
            f"stages.{STAGE}": {"kind": "sweep", "dataset": "data", **stage},
        }
        lines = [f"{key} = {toml(value)}\n" for key, value in config.items()]
        (self.folder / "pipeline.toml").write_text("".join(lines))

    def command(self, *arguments: str) -> Run:
        return measure([binary(), *arguments], self.folder, self.limit)

    def fit(self) -> Run:
        """Runs the stage from scratch: neither the cache nor pinned bandwidths help it."""
        return self.command("reproduce", "--force", "--retune", "--accept")

    def predict(self, *options: str, rows: str = "test.csv") -> Run:
        return self.command("predict", STAGE, rows, "--output", "predicted.csv", *options)

    def output(self, name: str) -> Path:
        return self.folder / "out" / STAGE / name

    def numbers(self) -> dict[str, Any]:
        return dict(json.loads(self.output("numbers.json").read_text()))


@contextmanager
def scratch(limit: float | None = None) -> Iterator[Study]:
    with tempfile.TemporaryDirectory(prefix="ridgebook-bench-") as folder:
        yield Study(Path(folder), limit)
