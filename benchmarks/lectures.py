"""The run time, peak memory and first-cell time of each lecture in a new kernel."""

import os
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import nbformat
import psutil

from benchmarks.harness import Row
from dimred_lib.course.processes import list_process_tree
from dimred_lib.course.refresh import execute_notebook
from dimred_lib.files import NOTEBOOKS

FIRST_LECTURE_OF_PART_TWO = "10"


def run_benchmarks() -> Iterator[Row]:
    for path in sorted(NOTEBOOKS.glob("*.ipynb")):
        notebook = nbformat.read(path, 4)
        seconds, memory = _measure_execution(notebook)
        cell_seconds = [
            _get_cell_seconds(cell) for cell in notebook.cells if "execution" in cell.metadata
        ]
        yield Row(
            f"{path.stem}, top to bottom",
            seconds,
            max_seconds=20 if path.stem < FIRST_LECTURE_OF_PART_TWO else 30,
            accuracy=f"longest cell {max(cell_seconds):.1f} s",
            memory=memory,
            max_memory=1.5e9,
        )
        yield Row(f"{path.stem}, first cell", cell_seconds[0], max_seconds=3)


def _measure_execution(notebook: nbformat.NotebookNode) -> tuple[float, int]:
    """Return the seconds, including kernel start-up and shutdown, and the peak sampled RSS."""
    with tempfile.TemporaryDirectory() as directory, ThreadPoolExecutor() as pool:
        start, peak_memory = time.perf_counter(), 0
        future = pool.submit(execute_notebook, notebook, Path(directory))
        while not wait([future], timeout=0.025).done:
            with suppress(psutil.NoSuchProcess):
                descendants = list_process_tree(os.getpid())[1:]
                memory = sum(process.memory_info().rss for process in descendants)
                peak_memory = max(peak_memory, memory)
        future.result()
        return time.perf_counter() - start, peak_memory


def _get_cell_seconds(cell: nbformat.NotebookNode) -> float:
    start, end = (
        datetime.fromisoformat(cell.metadata.execution[f"iopub.status.{state}"])
        for state in ("busy", "idle")
    )
    return (end - start).total_seconds()
