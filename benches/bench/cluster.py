"""A study under Snakemake on a real Slurm. Run it within benches/slurm."""

import json
import os
import random
import subprocess
import time
from collections.abc import Callable

from . import grid, markdown
from .inputs import synthetic
from .process import RunError, measure
from .study import Study, binary, scratch

CASES = ["trial", "cost", "sizes"]
SNAKEMAKE = [
    *("snakemake", "--executor", "slurm", "--jobs", "20", "--keep-going"),
    *("--slurm-status-command", "squeue", "--slurm-no-account"),
    *("--slurm-init-seconds-before-status-checks", "1", "--seconds-between-status-checks", "1"),
]
CANCELLED = 12


def queue(states: str) -> dict[int, str]:
    """By Slurm's id, the name of each job. Snakemake's comment on a job ends with it."""
    listed = measure(["squeue", "--noheader", f"--states={states}", "--format=%i %k"]).printed
    pairs = (line.split(" ", 1) for line in listed.splitlines())
    return {int(number): comment.rsplit("_", 1)[-1] for number, comment in pairs}


def submit(study: Study, *flags: str, meanwhile: Callable[[], None] | None = None) -> list[str]:
    """Runs Snakemake, and gives the jobs that Slurm got. Only an interference may make it fail."""
    before, log = queue("all"), study.folder / "snakemake.log"
    study.command("workflow")
    with log.open("w") as printed:
        engine = subprocess.Popen(
            [*SNAKEMAKE, *flags], cwd=study.folder, stdout=printed, stderr=printed
        )
        while meanwhile and engine.poll() is None:
            meanwhile()
        if engine.wait() and not meanwhile:
            raise RunError(log.read_text())
    return sorted(name for number, name in queue("all").items() if number not in before)


def write_trial(study: Study) -> None:
    """40 data sets, which one command prepares, and 5 kernels. Two have folds."""
    datasets = grid.tables(study, 40, rows=120, folder="raw")
    for at, keys in enumerate(datasets.values()):
        keys.update({"cv": {"folds": 2}} if at < 2 else {"test_fraction": 0.25})
    (study.folder / "prep.sh").write_text(
        'mkdir -p data\nfor file in raw/*; do sed 2d "$file" >"data/${file#raw/}"; done\n'
        'echo "{\\"lines\\": $(cat data/* | wc -l)}" >prep.json\n'
    )
    prep = {
        "kind": "command",
        "run": "sh prep.sh",
        "inputs": "raw",
        "outputs": "data",
        "numbers": "prep.json",
    }
    grid.configure(study, datasets, {"prep": prep, "grid": grid.sweep(datasets)})


def trial() -> None:
    failed = []

    def show(what: str, found: str, holds: bool) -> None:
        markdown.row(what, found, markdown.verdict(holds))
        failed.extend([] if holds else [what])

    def compare(what: str) -> None:
        local.command("reproduce", "--accept")
        left = grid.stale(study)
        study.command("reproduce", "--accept")
        ours, theirs = (
            {file.name: file.read_bytes() for file in (own.folder / "snapshots").glob("*.snap")}
            for own in (study, local)
        )
        size = f"{sum(map(len, ours.values())):,} bytes"
        show(what, f"{size}, {len(left)} jobs left to run", ours == theirs and not left)

    cancelled: set[str] = set()
    draws = random.Random(0)

    def cancel() -> None:
        time.sleep(draws.uniform(1, 20) if len(cancelled) < CANCELLED else 1)
        running = [job for job in queue("running").items() if "." in job[1]]
        if running and len(cancelled) < CANCELLED:
            number, name = draws.choice(running)
            subprocess.run(["scancel", str(number)], check=True)
            cancelled.add(name)

    with scratch() as study, scratch() as local:
        write_trial(study)
        write_trial(local)
        everything = grid.stale(study)
        markdown.header(f"{len(everything)} jobs on Slurm", "Found", "Holds")
        first = submit(study, meanwhile=cancel)
        waited = everything - set(first)
        again = submit(study)
        # A job that was cancelled after its work is in the cache, and is not done again.
        redone = set(again) - waited
        show(
            "A second start redoes only the cancelled jobs",
            f"{len(cancelled)} cancelled, {len(redone)} redone, {len(waited)} had waited for them",
            set() < redone <= cancelled
            and waited <= {"grid", *(job.split("@")[0] for job in cancelled)},
        )
        compare("The snapshots are a local run's, byte for byte")
        idle = submit(study)
        show("A third start submits nothing", f"{len(idle)} jobs", not idle)
        grid.edit(study, "raw/d7.csv")
        grid.edit(local, "raw/d7.csv")
        edited = submit(study)
        own = sorted(["prep", "grid", *(f"grid.d7-{kernel}" for kernel in grid.KERNELS)])
        show("After an edit to one file, only its jobs run", f"{len(edited)} jobs", edited == own)
        compare("The snapshots are again a local run's")
    if failed:
        raise RunError(f"these do not hold: {failed}")


def cost() -> None:
    """The time for which a job that does next to nothing holds a core."""
    cores = os.cpu_count() or 1
    markdown.header("40 tiny fits", "Time", "Per fit and core")
    batches = ["--groups", "parts_grid=fits", "--group-components", "fits=20", "--cores", "1"]
    ways: dict[str, Callable[[Study], object]] = {
        "`reproduce`": lambda study: study.command("reproduce", "--accept"),
        "Snakemake on this machine": lambda study: measure(
            ["snakemake", "--cores", "all"], study.folder
        ),
        "Slurm, a job for each": submit,
        "Slurm, 20 to a job": lambda study: submit(study, *batches),
    }
    for name, way in ways.items():
        with scratch() as study:
            datasets = grid.tables(study, 8, rows=60)
            grid.configure(study, datasets, {"grid": grid.sweep(datasets)})
            study.command("workflow")
            start = time.perf_counter()
            way(study)
            seconds = time.perf_counter() - start
            if left := grid.stale(study):
                raise RunError(f"{name} left {sorted(left)}")
            markdown.row(name, markdown.seconds(seconds), markdown.seconds(seconds * cores / 40))


def sizes() -> None:
    """One job on one core, and its memory beside what the Snakefile asks for it."""
    markdown.header("Stage", "Rows", "Time on one core", "Memory", "Asked for")
    for kind in ("sweep", "fit"):
        for rows in (300, 1_000, 3_000, 6_000 if kind == "sweep" else 30_000):
            with scratch() as study:
                study.write(synthetic(rows, 8))
                study.configure({"target": "y"}, {"kind": kind}, figures=True, diagnostics=True)
                asked = json.loads(study.command("jobs", "--json").printed)["fit"]["memory_mb"]
                done = measure(["env", "RAYON_NUM_THREADS=1", binary(), "run", "fit"], study.folder)
                memory = [markdown.memory(size) for size in (done.mebibytes, asked * 1e6 / 2**20)]
                markdown.row(f"`{kind}`", f"{rows:,}", markdown.seconds(done.seconds), *memory)


def run(names: list[str]) -> None:
    for name in names:
        {"trial": trial, "cost": cost, "sizes": sizes}[name]()
