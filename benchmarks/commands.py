"""`dimred start` in an empty directory, from the command to the first lecture in the browser."""

import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.harness import Row
from tests.support.jupyterlab import DIMRED_COMMAND, open_browser_page, run_jupyterlab

REPEATS = 3
MAX_SECONDS_BY_STAGE = {  # each stage is timed from the start of the command
    "the course is copied, and it says so": 3,
    "JupyterLab prints its address": None,
    "the first lecture is on the screen, with its kernel ready": None,
}


def run_benchmarks() -> Iterator[Row]:
    durations = zip(*(_time_stages() for _ in range(REPEATS)), strict=True)
    for (stage, max_seconds), seconds in zip(MAX_SECONDS_BY_STAGE.items(), durations, strict=True):
        yield Row(f"`dimred start` until {stage}", median(seconds), max_seconds=max_seconds)


def _time_stages() -> tuple[float, float, float]:
    with tempfile.TemporaryDirectory() as directory, open_browser_page() as page:
        start = time.perf_counter()
        command = [*DIMRED_COMMAND, "start", "copy", "--copy-only"]
        subprocess.run(command, cwd=directory, check=True, capture_output=True)
        copy_seconds = time.perf_counter() - start
        start = time.perf_counter()
        with run_jupyterlab(page, Path(directory)) as lab:
            server_seconds = time.perf_counter() - start
            lab.open_notebook()
            return copy_seconds, server_seconds, time.perf_counter() - start
