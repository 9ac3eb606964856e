"""Studies of many data sets, kernels and commands, in a scratch folder."""

from collections.abc import Mapping

from .inputs import synthetic
from .study import Keys, Study, toml

KERNELS = ["gaussian", "laplacian", "matern32", "matern52", "linear"]


def configure(study: Study, datasets: Mapping[str, Keys], stages: Mapping[str, Keys]) -> None:
    lines = [f"datasets.{name} = {toml(keys)}\n" for name, keys in datasets.items()]
    lines += [f"stages.{name} = {toml(keys)}\n" for name, keys in stages.items()]
    (study.folder / "pipeline.toml").write_text("".join(lines))


def tables(
    study: Study, count: int, rows: int, folder: str = "data"
) -> dict[str, dict[str, object]]:
    """Writes so many tables into a folder, and gives the keys of each one's data set in data/."""
    (study.folder / folder).mkdir()
    for at in range(count):
        table = synthetic(rows, 2 + at % 4, seed=at)
        table.to_csv(study.folder / folder / f"d{at}.csv", index=False)
    return {f"d{at}": {"path": f"data/d{at}.csv", "target": "y"} for at in range(count)}


def sweep(datasets: Mapping[str, Keys]) -> Keys:
    return {"kind": "sweep", "dataset": list(datasets), "kernel": KERNELS}


def edit(study: Study, file: str) -> None:
    """Drops the last row."""
    path = study.folder / file
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))


def stale(study: Study) -> set[str]:
    return set(study.command("jobs").printed.split())
