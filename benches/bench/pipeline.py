"""What it costs to find out that nothing is stale: beside DVC, and among 10,000 jobs."""

import json
import os
from collections.abc import Callable
from functools import partial

from . import grid, markdown, race
from .inputs import synthetic
from .process import Run, RunError, best_in_turn, measure
from .study import Study, scratch

CASES = ["dvc", "variants", "stages"]
COMMANDS = 20
STEP = """import json, sys
source, table, numbers = sys.argv[1:]
rows = open(source).readlines()[:-1]
open(table, "w").writelines(rows)
json.dump({"rows": len(rows) - 1}, open(numbers, "w"))
open("started", "a").write(table + "\\n")
"""


def chain(study: Study) -> dict[str, dict[str, object]]:
    """Writes one chain of commands for both tools, and gives DVC's stages."""
    (study.folder / "step.py").write_text(STEP)
    synthetic(10_000, 8).to_csv(study.folder / "0.csv", index=False)
    ours: dict[str, dict[str, object]] = {}
    theirs: dict[str, dict[str, object]] = {}
    for at in range(1, COMMANDS + 1):
        source, table, numbers = f"{at - 1}.csv", f"{at}.csv", f"{at}.json"
        line, inputs = f"python3 step.py {source} {table} {numbers}", ["step.py", source]
        ours[f"s{at}"] = {
            "kind": "command",
            "run": line,
            "inputs": inputs,
            "outputs": [table],
            "numbers": numbers,
        }
        theirs[f"s{at}"] = {"cmd": line, "deps": inputs, "outs": [table], "metrics": [numbers]}
    grid.configure(study, {}, ours)
    return theirs


def against_dvc() -> None:
    os.environ["DVC_NO_ANALYTICS"] = "1"
    with scratch() as ours, scratch() as theirs:
        chain(ours)
        # JSON is YAML.
        (theirs.folder / "dvc.yaml").write_text(json.dumps({"stages": chain(theirs)}))

        def dvc(*words: str) -> Run:
            return measure(["dvc", *words], theirs.folder)

        # The config comes first, so that DVC never asks its server for a newer release.
        os.environ["DVC_GLOBAL_CONFIG_DIR"] = str(theirs.folder)
        (theirs.folder / "config").write_text("[core]\ncheck_update = false\n")
        dvc("init", "--no-scm")
        first = ours.command("reproduce", "--accept"), dvc("repro")
        races = {
            "nothing to run": best_in_turn(lambda: ours.command("reproduce"), lambda: dvc("repro")),
            "status": best_in_turn(lambda: ours.command("status"), lambda: dvc("status")),
        }
        same = all(
            (ours.folder / name).read_text() == (theirs.folder / name).read_text()
            for name in (f"{COMMANDS}.csv", "started")
        )
        once = len((ours.folder / "started").read_text().split()) == COMMANDS
        check = race.Check("each command ran once, with the same result", same and once)
        name = f"DVC {dvc('--version').printed.strip()}"
        race.header()
        race.report(
            f"{COMMANDS} commands, first run",
            first[0],
            race.Peer.measured(name, first[1]),
            2,
            check,
        )
        for work, (own, peer) in races.items():
            race.report(
                f"{COMMANDS} commands, {work}", own, race.Peer.measured(name, peer), 10, check
            )


def many_jobs(case: str) -> None:
    """2,000 variants in one stage, or 1,000 stages. Their folds make up the rest."""
    with scratch() as study:
        datasets = grid.tables(study, 400 if case == "variants" else 1_000, rows=60)
        for keys in datasets.values():
            keys["cv"] = {"folds": 4 if case == "variants" else 9}
        each = {f"s{name}": {"kind": "sweep", "dataset": name} for name in datasets}
        grid.configure(
            study, datasets, {"grid": grid.sweep(datasets)} if case == "variants" else each
        )
        markdown.header(
            f"{len(grid.stale(study)):,} jobs in {case}", "Time", "Memory", "Lines printed"
        )

        def show(work: str, command: Callable[[], Run], repeats: bool = True) -> None:
            done = best_in_turn(command)[0] if repeats else command()
            lines = str(len(done.printed.splitlines()))
            markdown.row(
                work, markdown.seconds(done.seconds), markdown.memory(done.mebibytes), lines
            )

        show("The first run", partial(study.command, "reproduce", "--accept"), repeats=False)
        show("Nothing to run", partial(study.command, "reproduce"))
        show("`status`", partial(study.command, "status"))
        grid.edit(study, "data/d7.csv")
        jobs = grid.stale(study)
        if any("d7" not in job and job != "grid" for job in jobs):
            raise RunError(f"an edit to one file left these stale: {sorted(jobs)}")
        show("`jobs`, after an edit to one file", partial(study.command, "jobs"))
        show(
            "`run` of one fold",
            partial(study.command, "run", min(job for job in jobs if "@" in job)),
            repeats=False,
        )
        show(
            f"The rest of its {len(jobs)} jobs, and the report",
            partial(study.command, "reproduce", "--accept"),
            repeats=False,
        )
        report = (study.folder / "out/report.html").stat().st_size / 2**20
        print(f"\nThe report has {report:.1f} MiB.")


def run(names: list[str]) -> None:
    for name in names:
        if name == "dvc":
            against_dvc()
        else:
            many_jobs(name)
