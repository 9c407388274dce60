"""Timing, memory tracing, and the rows of the results table.

A benchmark group is a module of this package with a function `run_benchmarks() -> Iterator[Row]`.
"""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import median
from typing import Any, NamedTuple

HEADER = (
    "| Benchmark | Baseline | Ours | Theirs | Ratio | Target | Met | Accuracy | Peak memory |\n"
    "|---|---|--:|--:|--:|---|---|---|---|"
)
NEGLIGIBLE_SECONDS = 0.01


@dataclass(frozen=True)
class Row:
    """One measurement, compared with a baseline or with a limit. Memory is in bytes."""

    name: str
    seconds: float
    baseline: str = ""
    baseline_seconds: float | None = None
    min_speedup: float | None = None
    max_seconds: float | None = None
    accuracy: str = ""
    memory: float | None = None
    baseline_memory: float | None = None
    max_memory: float | None = None
    is_accurate: bool = True  # an inaccurate result misses its target at any speed

    @property
    def speedup(self) -> float | None:
        return None if self.baseline_seconds is None else self.baseline_seconds / self.seconds

    @property
    def meets_targets(self) -> bool:
        return (
            self.is_accurate
            and (self.min_speedup is None or (self.speedup or 0) >= self.min_speedup)
            and (self.max_seconds is None or self.seconds <= self.max_seconds)
            and (self.max_memory is None or (self.memory or 0) <= self.max_memory)
        )

    def format_markdown(self) -> str:
        targets = [
            f"{self.min_speedup:g}×" if self.min_speedup else "",
            _format_duration(self.max_seconds),
            _format_size(self.max_memory),
        ]
        cells = [
            self.name,
            self.baseline,
            _format_duration(self.seconds),
            _format_duration(self.baseline_seconds),
            "" if self.speedup is None else f"{self.speedup:.2f}×",
            ", ".join(filter(None, targets)),
            "**no**" if not self.meets_targets else "yes" if any(targets) else "",
            self.accuracy,
            " against ".join(filter(None, map(_format_size, [self.memory, self.baseline_memory]))),
        ]
        return f"| {' | '.join(cells)} |"


class Timing(NamedTuple):
    """The median duration of a function, and the result of its last call."""

    seconds: float
    result: Any


def time_interleaved(
    *functions: Callable[[], Any], repeats: int = 5, budget_seconds: float = 6
) -> list[Timing]:
    """Time the `functions` in interleaved rounds, so that background load affects all equally.

    No further round starts once the total time exceeds `budget_seconds`.
    """
    durations: list[list[float]] = [[] for _ in functions]
    results: list[Any] = [None] * len(functions)
    for _ in range(repeats):
        for index, function in enumerate(functions):
            results[index] = None  # free the previous result before the next one is allocated
            start = time.perf_counter()
            results[index] = function()
            durations[index].append(time.perf_counter() - start)
        if sum(map(sum, durations)) > budget_seconds:
            break
    return list(map(Timing, map(median, durations), results, strict=True))


def measure_peak_memory(function: Callable[[], Any]) -> int:
    """Return the peak number of bytes that Python and NumPy allocate during `function`.

    Tracing slows Python down, so this is a separate call. Allocations by C code are not counted.
    """
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def require_parity(row: Row) -> Row:
    """Return `row` with the baseline's time as its target, up to NEGLIGIBLE_SECONDS if short."""
    assert row.baseline_seconds is not None
    if row.baseline_seconds < NEGLIGIBLE_SECONDS:
        return replace(row, max_seconds=row.baseline_seconds + NEGLIGIBLE_SECONDS)
    return replace(row, min_speedup=1)


def time_rejection(name: str, function: Callable[[], Any], max_seconds: float) -> Row:
    """Time how long `function` takes to reject an input that is too large."""

    def capture_message() -> str:
        try:
            function()
        except (MemoryError, ValueError) as error:
            return str(error).partition(", and")[0]
        return ""

    ((seconds, message),) = time_interleaved(capture_message, budget_seconds=1)
    return Row(name, seconds, max_seconds=max_seconds, accuracy=message, is_accurate=bool(message))


def compare_outputs(
    name: str,
    function: Callable[[], Any],
    baseline: str,
    baseline_function: Callable[[], Any],
    compute_difference: Callable[[Any, Any], float],
    tolerance: float,
    **timing_options: Any,
) -> Row:
    """Time and trace two functions whose results must differ by less than `tolerance`."""
    timing, baseline_timing = time_interleaved(function, baseline_function, **timing_options)
    difference = compute_difference(timing.result, baseline_timing.result)
    return Row(
        name,
        timing.seconds,
        baseline,
        baseline_timing.seconds,
        accuracy=f"differ by {difference:.0e}",
        memory=measure_peak_memory(function),
        baseline_memory=measure_peak_memory(baseline_function),
        is_accurate=bool(difference < tolerance),
    )


def _format_duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def _format_size(byte_count: float | None) -> str:
    if byte_count is None:
        return ""
    return f"{byte_count / 1e6:.3g} MB" if byte_count < 0.9995e9 else f"{byte_count / 1e9:.3g} GB"
