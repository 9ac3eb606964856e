"""The tests run against the installed package, with its command and without Rust."""

import os
import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
SCRIPTS = Path(sysconfig.get_path("scripts"))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test has an empty folder, and only the package's own commands on its PATH."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.pathsep.join([str(SCRIPTS), os.defpath]))
    return tmp_path


def run(*arguments, code=0):
    done = subprocess.run(
        [SCRIPTS / "ridgebook", *arguments], capture_output=True, encoding="utf-8", check=False
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done


def study(table, dataset, stage='kind = "fit"', top=""):
    """Runs one stage on a table, and returns its model's file."""
    table.to_csv("table.csv", index=False)
    Path("pipeline.toml").write_text(
        f'figures = false\n{top}\n[datasets.table]\npath = "table.csv"\n{dataset}\n'
        f'[stages.model]\ndataset = "table"\n{stage}\n'
    )
    run("reproduce", "--accept")
    return "out/model/model.bin"


def predicted(model, rows, *flags):
    """What the program predicts from a model's file."""
    rows.to_csv("rows.csv", index=False)
    run("predict", model, "rows.csv", "--output", "predicted.csv", *flags)
    return pd.read_csv("predicted.csv")


def trial(rows, seed=0):
    """Features of every type, each with blanks, and a target that depends on all."""
    rng = np.random.default_rng(seed)
    days = rng.integers(0, 60, rows)
    table = pd.DataFrame(
        {
            "dose": rng.uniform(0, 6, rows).round(3),
            "site": rng.choice(["north", "south", "east"], rows),
            "smokes": rng.choice(["yes", "no"], rows),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D"),
        }
    )
    y = np.sin(table["dose"]) + (table["site"] == "east") + (table["smokes"] == "yes") + days / 60
    y = (3 + y + 0.1 * rng.normal(size=rows)).round(4).rename("level")
    return table.mask(rng.uniform(size=table.shape) < 0.05), y


def wave(rows, width=3, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, width))
    return x, np.sin(x[:, 0]) + x[:, -1] ** 2 / 4 + 0.1 * rng.normal(size=rows)
