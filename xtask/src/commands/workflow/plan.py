import json
import os
import subprocess
import time
from functools import cache
from pathlib import Path
from typing import Protocol, TypedDict

# Each start of Snakemake has a new folder here, so no file's time ever decides what runs.
RUNS = Path(".snakemake", "ridgebook")
# No stage has this name.
FIRST_PLAN = "all.stages"
# On a cluster, two Snakemake processes share each job's memory.
SNAKEMAKE_MB = 300


class Job(TypedDict):
    stage: str
    needs: list[str]
    threads: int
    memory_mb: int
    provisional: bool


class Wildcards(Protocol):
    run: str
    job: str


def start(ridgebook: list[str]) -> str:
    """Asks ridgebook for the stale jobs, and gives the name of the folder that has the answer."""
    listed = subprocess.run([*ridgebook, "jobs", "--json"], stdout=subprocess.PIPE, check=False)
    if listed.returncode:
        raise SystemExit(listed.returncode)
    run = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
    (RUNS / run).mkdir(parents=True)
    (RUNS / run / f"{FIRST_PLAN}.json").write_bytes(listed.stdout)
    return run


@cache
def plan(run: str, name: str = FIRST_PLAN) -> dict[str, Job]:
    return dict(json.loads((RUNS / run / f"{name}.json").read_bytes()))


def described(run: str, name: str) -> Job:
    """A job, from its stage's second plan if that has it."""
    stage = name.replace("@", ".").split(".")[0]
    later = plan(run, stage) if (RUNS / run / f"{stage}.json").exists() else {}
    return later.get(name) or plan(run)[name]


def marks(run: str, jobs: list[str]) -> list[str]:
    """The files that show Snakemake that these jobs have ended."""
    return [f"{RUNS.as_posix()}/{run}/{job}.done" for job in jobs]


def stages_among(run: str, jobs: list[str]) -> list[str]:
    return [name for name in jobs if plan(run)[name]["stage"] == name]
