"""`partial_fit` on a file of ten copies of MNIST, in a process with less memory than the file.

Each copy is rolled by a different number of pixels, so the blocks differ in mean and variance.
"""

import multiprocessing
import os
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import psutil

from benchmarks.harness import Row, time_interleaved
from dimred_lib import PCA
from dimred_lib.datasets import load_mnist

MAX_MEMORY = 350e6  # bytes of RSS, including Python and its libraries. The file has 470 MB.
COMPONENT_COUNT, BLOCK_ROW_COUNT, PIXEL_COUNT = 154, 2000, 784

_peak_memory = 0  # updated in the worker process


def run_benchmarks() -> Iterator[Row]:
    digits = load_mnist()[0]
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "pixels"
        with path.open("wb") as file:
            for shift in range(10):
                np.roll(digits, shift, axis=1).tofile(file)
        file_size = path.stat().st_size
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as worker:
            worker.submit(_start_memory_monitor).result()
            incremental, in_memory = time_interleaved(
                lambda: worker.submit(_fit_in_blocks, path).result(),
                lambda: PCA(COMPONENT_COUNT).fit(
                    np.fromfile(path, np.uint8).reshape(-1, PIXEL_COUNT)
                ),
            )
    (variances, components, peak_memory), expected = incremental.result, in_memory.result
    variance_error = np.abs(variances / expected.explained_variance_ - 1).max()
    component_error = np.abs(components - expected.components_).max()
    yield Row(
        f"`partial_fit`, 600,000 × {PIXEL_COUNT} from a file of {file_size / 1e6:.0f} MB, "
        f"k = {COMPONENT_COUNT}",
        incremental.seconds,
        "our `fit` in one piece",
        in_memory.seconds,
        accuracy=f"variances differ by {variance_error:.0e}, axes by {component_error:.0e}",
        memory=peak_memory,
        max_memory=MAX_MEMORY,
        is_accurate=max(variance_error, component_error) < 1e-6 and file_size > MAX_MEMORY,
    )


def _start_memory_monitor() -> None:
    """Exit this process if it exceeds MAX_MEMORY. Only Linux could enforce that limit itself."""

    def monitor_memory() -> None:
        global _peak_memory
        process = psutil.Process()
        while (_peak_memory := max(_peak_memory, process.memory_info().rss)) <= MAX_MEMORY:
            time.sleep(0.005)
        print(f"The fit exceeded the memory limit of {MAX_MEMORY / 1e6:.0f} MB.", flush=True)
        os._exit(1)

    threading.Thread(target=monitor_memory, daemon=True).start()


def _fit_in_blocks(path: Path) -> tuple[np.ndarray, np.ndarray, int]:
    pca = PCA(COMPONENT_COUNT)
    with path.open("rb") as file:
        while len(block := np.fromfile(file, np.uint8, BLOCK_ROW_COUNT * PIXEL_COUNT)):
            pca.partial_fit(block.reshape(-1, PIXEL_COUNT))
    return pca.explained_variance_, pca.components_, _peak_memory
