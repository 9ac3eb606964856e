"""Threads, signals, forks and pipes."""

import _thread
import importlib.metadata
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import threading
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import CHECKOUT, SCRIPTS, run, study, trial, wave
from numpy.testing import assert_allclose

import ridgebook
from ridgebook import KernelRidgeCV, Regressor

on_unix = pytest.mark.skipif(os.name != "posix", reason="needs signals and fork")
PATIENCE = 120


@pytest.fixture(autouse=True)
def ctrl_c():
    """A test run in the background starts with Ctrl-C ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def endless():
    """Each target is learnt by itself, so these take many times the tests' patience."""
    x, y = wave(3000)
    return x, np.tile(y[:, None], 1000)


class Screen:
    """Stands for standard error, and says when something is drawn."""

    def __init__(self):
        self.text, self.is_drawn = "", threading.Event()

    def write(self, text):
        self.text += text
        self.is_drawn.set()

    def flush(self):
        pass


def test_a_fit_shows_progress_lets_other_threads_run_and_stops_on_ctrl_c(monkeypatch):
    screen, model = Screen(), Regressor()
    monkeypatch.setattr(sys, "stderr", screen)
    other = threading.Thread(
        target=lambda: screen.is_drawn.wait(PATIENCE) and _thread.interrupt_main()
    )
    other.start()
    with pytest.raises(KeyboardInterrupt):
        model.fit(*endless())
    other.join()
    assert "\rRegressor: learning the features, " in screen.text
    assert screen.text.endswith(" \r"), "the line is cleared"
    assert not hasattr(model, "n_features_in_")
    assert model.fit(*wave(60)).score(*wave(60)) > 0.8


def test_a_quiet_fit_draws_nothing_and_stops_too(capfd):
    threading.Timer(1.5, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        Regressor(verbose=False).fit(*endless())
    assert capfd.readouterr() == ("", "")


def fit_and_predict(seed):
    x, y = wave(300, seed=seed)
    model = KernelRidgeCV(sigma=1.0).fit(x, y)
    return np.concatenate([model.predict(x[:1]), model.predict(x[:70]), model.predict(x)])


@on_unix
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_forked_process_fits_after_its_parent_has():
    expected = [fit_and_predict(seed) for seed in range(3)]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert_allclose(pool.map_async(fit_and_predict, range(3)).get(PATIENCE), expected)


def test_threads_fit_side_by_side():
    expected = [fit_and_predict(seed) for seed in range(6)]
    with ThreadPoolExecutor(3) as pool:
        assert_allclose(list(pool.map(fit_and_predict, range(6), timeout=PATIENCE)), expected)


def test_one_version_is_stated_everywhere():
    workspace = tomllib.loads((CHECKOUT / "Cargo.toml").read_text())["workspace"]
    version = workspace["package"]["version"]
    assert ridgebook.__version__ == importlib.metadata.version("ridgebook") == version
    assert run("--version").stdout == f"ridgebook {version}\n"


def test_the_command_has_its_exit_codes_and_imports_no_library(monkeypatch):
    assert "Usage: ridgebook" in run("nonsense", code=2).stderr
    study(trial(30)[0], 'target = "dose"', 'kind = "ridge"')
    shutil.rmtree("snapshots")
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imports = run("reproduce", code=1).stderr
    assert "ridgebook._native" in imports
    assert "numpy" not in imports


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS loads no library that was edited")
def test_the_cache_knows_the_program_by_its_module_and_not_by_the_interpreter(monkeypatch):
    study(trial(30)[0], 'target = "dose"', 'kind = "ridge"')
    shutil.copytree(Path(ridgebook.__file__).parent, "other/ridgebook")
    monkeypatch.setenv("PYTHONPATH", "other")
    run("status")
    with Path("other/ridgebook", Path(ridgebook._native.__file__).name).open("ab") as library:
        library.write(b"another build")
    assert "program" in run("status", code=1).stdout


@on_unix
def test_ctrl_c_ends_the_command_at_once():
    x, y = endless()
    names = [f"y{at}" for at in range(200)]
    table = pd.DataFrame(np.hstack([x, y[:, :200]]).round(3), columns=["a", "b", "c", *names])
    table.to_csv("table.csv", index=False)
    Path("pipeline.toml").write_text(
        f'[datasets.a]\npath = "table.csv"\ntarget = {names}\n'
        '[stages.a]\nkind = "fit"\ndataset = "a"'
    )
    with subprocess.Popen(
        [SCRIPTS / "ridgebook", "reproduce"],
        stderr=subprocess.PIPE,
        text=True,
    ) as command:
        try:
            assert command.stderr.readline().startswith("running a")
            command.send_signal(signal.SIGINT)
            assert command.wait(PATIENCE) == -signal.SIGINT
            assert "Traceback" not in command.stderr.read()
        finally:
            command.kill()


@on_unix
def test_a_closed_pipe_or_stream_is_no_fault():
    x, y = trial(5000)
    KernelRidgeCV().fit(x[:50], y[:50]).save("model.bin")
    x.to_csv("rows.csv", index=False)
    predict = "ridgebook predict model.bin rows.csv"
    script = f"set -eo pipefail; {predict} | head -1; {predict} -o all.csv >&- 2>&- <&-"
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=True)
    assert (done.stdout.split(",")[0], done.stderr) == ("dose", "")
    assert len(pd.read_csv("all.csv")) == 5000
