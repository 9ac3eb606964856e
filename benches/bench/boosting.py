"""The `fit` stage beside CatBoost's defaults: error, coverage and time."""

import time
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, median

from . import markdown, suite
from .inputs import TARGETS, standard_splits, synthetic
from .study import scratch
from .suite import Scores, Task

# The RMSE to reach, and over how many standard splits.
STANDARD = {
    "yacht": (0.28, 20),
    "energy": (0.35, 20),
    "concrete": (4.15, 20),
    "kin8nm": (0.065, 1),
    "power": (2.99, 1),
    "protein": (3.15, 1),
}
CASES = ["suite", "standard", "million"]
COVERAGE = (0.92, 0.98)
WORST_FIFTH = 0.89
ROWS_FOR_FIFTHS = 1000


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"


def summarise(label: str, ratios: Sequence[float], goals: tuple[float, int, float]) -> None:
    found = (median(ratios), sum(ratio < 1 for ratio in ratios), max(ratios))
    met = found[0] <= goals[0] and found[1] >= goals[1] and found[2] <= goals[2]
    markdown.row(
        f"{label}: median, wins of {len(ratios)}, worst",
        "{:.3f}, {}, {:.3f}".format(*found),
        "{}, {}, {}".format(*goals),
        markdown.verdict(met),
    )


def print_summary(results: list[tuple[Task, Scores, Scores]], added: list[float]) -> None:
    markdown.header("Over the suite, against CatBoost", "Found", "Target", "Met")

    def ratios(is_classes: bool) -> list[float]:
        return [own.error / peer.error for t, own, peer in results if t.is_classes == is_classes]

    def at_most(label: str, found: float, goal: float) -> None:
        markdown.row(label, f"{found:.2f}", f"{goal:g}", markdown.verdict(found <= goal))

    summarise("RMSE", ratios(False), (0.945, 21, 1.05))
    summarise("Root Brier score", ratios(True), (0.99, 11, 1.10))
    losses = [a.log_loss / b.log_loss for _, a, b in results if a.log_loss and b.log_loss]
    at_most("Log loss, median", median(losses), 1)
    covered = [own.coverage for _, own, _ in results if own.coverage is not None]
    is_within = COVERAGE[0] <= min(covered) and max(covered) <= COVERAGE[1]
    span = f"{percent(min(covered))} to {percent(max(covered))}"
    markdown.row("Coverage", span, "92% to 98%", markdown.verdict(is_within))
    large = (own for task, own, _ in results if len(task.test) >= ROWS_FOR_FIFTHS)
    worst = min(own.worst_fifth for own in large if own.worst_fifth is not None)
    markdown.row("Worst fifth", percent(worst), "89%", markdown.verdict(worst >= WORST_FIFTH))
    own, peer = sum(r[1].seconds for r in results), sum(r[2].seconds for r in results)
    at_most(f"Time, {own:.0f} s over {peer:.0f} s", own / peer, 1)
    at_most("Time, worst table", max(a.seconds / max(b.seconds, 1) for _, a, b in results), 10)
    if added:
        at_most("Diagnostics and figures, worst share of their allowance", max(added), 1)


def run_suite(folder: Path, split: int, in_full: bool) -> None:
    markdown.header(
        *("Table", "Rows", "Error", "Over CatBoost's", "Log loss over CatBoost's", "Coverage"),
        *("Worst fifth", "Time", "CatBoost's", "Diagnostics and figures add"),
    )
    results, added = [], []
    for task in suite.tables(folder, split):
        with scratch() as study:
            study.write(task.train, task.test)
            (own, _), (peer, _) = suite.ridgebook(study, task), suite.catboost(study, task)
            extra = max(suite.run_fit(study, task, True).seconds - own.seconds, 0) if in_full else 0
        results.append((task, own, peer))
        added += [extra / max(1, own.seconds / 2)] if in_full else []
        markdown.row(
            task.name,
            f"{len(task.train):,}",
            f"{own.error:.4g}",
            f"{own.error / peer.error:.3f}",
            f"{own.log_loss / peer.log_loss:.3f}" if own.log_loss and peer.log_loss else "",
            percent(own.coverage),
            percent(own.worst_fifth) if len(task.test) >= ROWS_FOR_FIFTHS else "",
            markdown.seconds(own.seconds),
            markdown.seconds(peer.seconds),
            markdown.seconds(extra) if in_full else "",
        )
    print_summary(results, added)


def run_standard(datasets: Path) -> None:
    markdown.header("Test RMSE", "Splits", "ridgebook", "CatBoost", "Target", "Coverage", "Met")
    for name, (goal, count) in STANDARD.items():
        own, peer = [], []
        for train, test in standard_splits(datasets, name, count):
            task = Task(name, train, test, TARGETS[name])
            with scratch() as study:
                study.write(train, test)
                own.append(suite.ridgebook(study, task)[0])
                peer.append(suite.catboost(study, task)[0])
        error, coverage = mean(s.error for s in own), mean(s.coverage or 0 for s in own)
        markdown.row(
            *(name, str(count), f"{error:#.3g}", f"{mean(s.error for s in peer):#.3g}"),
            *(f"{goal:g}", percent(coverage)),
            markdown.verdict(error <= goal and COVERAGE[0] <= coverage <= COVERAGE[1]),
        )


def run_million() -> None:
    """A million rows to fit, and then `predict` on one row and on a million."""
    task = Task("million", synthetic(1_000_000, 10), synthetic(100_000, 10, seed=1), "y")
    markdown.header("1,000,000 rows of 10 features", "ridgebook", "CatBoost", "Met")
    with scratch() as study:
        study.write(task.train, task.test)
        (own, run), (peer, model) = suite.ridgebook(study, task), suite.catboost(study, task)
        errors = (f"{scores.error:.4f}" for scores in (own, peer))
        markdown.row("Test RMSE", *errors, markdown.verdict(own.error < peer.error))
        markdown.row(
            "Time to fit, at most 3 times CatBoost's",
            f"{markdown.seconds(run.seconds)}, {markdown.memory(run.mebibytes)}",
            markdown.seconds(peer.seconds),
            markdown.verdict(own.seconds <= 3 * peer.seconds),
        )
        for label, rows in (("one row", task.test[:1]), ("a million rows", task.train)):
            rows.to_csv(study.folder / "new.csv", index=False)
            start = time.perf_counter()
            x, _ = suite.read(study.folder / "new.csv", task)
            x.assign(prediction=model.predict(x)).to_csv(study.folder / "peer.csv", index=False)
            seconds = markdown.seconds(time.perf_counter() - start)
            for option, words in (([], ""), (["--no-intervals"], ", without intervals")):
                run = study.predict(*option, rows="new.csv")
                markdown.row(f"Predict {label}{words}", markdown.seconds(run.seconds), seconds, "")


def run(names: list[str], datasets: Path, split: int, in_full: bool) -> None:
    if "suite" in names:
        run_suite(datasets / "suite", split, in_full)
    if "standard" in names:
        run_standard(datasets)
    if "million" in names:
        run_million()
