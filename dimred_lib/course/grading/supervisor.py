"""Grade one submission in a worker process, and enforce its time and memory limits.

If a step exceeds a limit or crashes the worker, a new worker runs the notebook without that step.
"""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import psutil

from dimred_lib.course.grading.messages import NOT_REACHED_FEEDBACK
from dimred_lib.course.grading.records import (
    LOG_FAILURE_EXIT_CODE,
    STARTUP_STEP,
    CellError,
    Crash,
    Event,
    Finished,
    Job,
    MemoryLimitExceeded,
    NotebookTimeout,
    ProblemReported,
    ResultReported,
    Step,
    StepStarted,
    TerminatedStep,
    TerminationReason,
    TimeLimitExceeded,
)
from dimred_lib.course.grading.serialisation import decode_event, encode_record
from dimred_lib.course.grading.submissions import Submission
from dimred_lib.course.processes import (
    SINGLE_THREAD_ENVIRONMENT,
    kill_process_tree,
    list_process_tree,
)
from dimred_lib.exercises._engine.result import Result, Status

POLL_INTERVAL_SECONDS = 0.05
# Listing the child processes reads the whole process table, so it is done less often.
PROCESS_SCAN_INTERVAL_SECONDS = 0.5
STARTUP_TIMEOUT_SECONDS = 60

# These factors multiply `Limits.timeout_seconds`. That limit applies to the CPU time of a step, so
# that machine load does not affect grades. A step that blocks is limited by wall-clock time.
WALL_CLOCK_TIMEOUT_FACTOR = 3
SOFT_TIMEOUT_FACTOR = 5  # After this total time, only definitions and checks are run.
HARD_TIMEOUT_FACTOR = 15  # After this total time, grading stops.

WORKER_ENVIRONMENT = {
    "MPLBACKEND": "agg",
    "PYTHONBREAKPOINT": "0",
    "TERM": "dumb",  # This disables the pager that `np.cov?` would open.
    **SINGLE_THREAD_ENVIRONMENT,
}


@dataclass(frozen=True)
class Limits:
    """The CPU time of one step and the memory of one worker. `cancellation` stops all workers."""

    timeout_seconds: int = 20
    memory_megabytes: int = 2000
    cancellation: threading.Event = field(default_factory=threading.Event)

    @property
    def memory_bytes(self) -> int:
        return self.memory_megabytes * 1_000_000


class _Timestamp(NamedTuple):
    wall_seconds: float
    cpu_seconds: float


@dataclass
class WorkerState:
    """What one worker has reported so far, and why the supervisor stopped it, if it did."""

    step: Step = STARTUP_STEP
    cpu_seconds: float = 0
    step_start_times: dict[Step, _Timestamp] = field(
        default_factory=lambda: {STARTUP_STEP: _Timestamp(time.monotonic(), 0)}
    )
    problems: list[CellError] = field(default_factory=list)
    results: dict[str, Result] = field(default_factory=dict)
    is_finished: bool = False
    termination_reason: TerminationReason | None = None
    is_past_deadline: bool = False

    def handle_event(self, event: Event) -> None:
        match event:
            case StepStarted(step):
                self.step = step
                # A statement that resumes after a check keeps its first start time.
                now = _Timestamp(time.monotonic(), self.cpu_seconds)
                self.step_start_times.setdefault(step, now)
            case ProblemReported(problem):
                self.problems.append(problem)
            case ResultReported(result):
                self.results[result.name] = result
            case Finished():
                self.is_finished = True

    def measure_step_seconds(self) -> float:
        """Return the CPU time of the current step, or its scaled wall-clock time if greater."""
        start = self.step_start_times[self.step]
        wall_seconds = time.monotonic() - start.wall_seconds
        return max(self.cpu_seconds - start.cpu_seconds, wall_seconds / WALL_CLOCK_TIMEOUT_FACTOR)

    def measure_notebook_seconds(self) -> float:
        """Return the wall-clock time since the first step, which excludes the worker's startup."""
        starts = (start for step, start in self.step_start_times.items() if step != STARTUP_STEP)
        first_start = next(starts, None)
        return 0 if first_start is None else time.monotonic() - first_start.wall_seconds


def grade_submission(submission: Submission, limits: Limits) -> None:
    """Set `submission.results`, and append to `submission.problems`."""
    terminated_steps: list[TerminatedStep] = []
    elapsed_seconds, definitions_only = 0.0, False
    while True:
        timeout_factor = HARD_TIMEOUT_FACTOR if definitions_only else SOFT_TIMEOUT_FACTOR
        notebook_timeout = timeout_factor * limits.timeout_seconds
        job = Job(
            cells=submission.cells,
            exercise_names=submission.exercise_names,
            terminated_steps=list(terminated_steps),
            definitions_only=definitions_only,
            memory_limit_bytes=limits.memory_bytes,
            max_lifetime_seconds=notebook_timeout + STARTUP_TIMEOUT_SECONDS,
        )
        state = _run_job(job, limits, notebook_timeout - elapsed_seconds)
        submission.results |= state.results
        elapsed_seconds += state.measure_notebook_seconds()
        if state.termination_reason:
            terminated_step = TerminatedStep(state.step, state.termination_reason)
            terminated_steps.append(terminated_step)
            submission.problems.append(terminated_step)
        if state.step == STARTUP_STEP:
            # The submission did not cause this failure, so it gets no grade instead of zero.
            submission.results = {}
            return
        if state.is_finished or limits.cancellation.is_set():
            break
        if state.is_past_deadline:
            submission.problems.append(NotebookTimeout(notebook_timeout, is_hard=definitions_only))
            if definitions_only:
                break
            definitions_only = True
    submission.problems += state.problems
    submission.results = {
        name: submission.results.get(name, Result(name, Status.NOT_ATTEMPTED, NOT_REACHED_FEEDBACK))
        for name in submission.exercise_names
    }


def _run_job(job: Job, limits: Limits, remaining_seconds: float) -> WorkerState:
    """Run one worker in a new temporary directory, until it finishes or must be stopped."""
    with tempfile.TemporaryDirectory(prefix="dimred-", ignore_cleanup_errors=True) as directory:
        event_log_path = Path(directory, "events.jsonl")
        event_log_path.touch()
        state, partial_line = WorkerState(), ""
        with (
            _start_worker(job, event_log_path, Path(directory)) as process,
            event_log_path.open(encoding="ascii") as event_log,
        ):
            process_tree, scan_time = list_process_tree(process.pid), time.monotonic()
            while not (state.is_finished or state.termination_reason or state.is_past_deadline):
                with suppress(subprocess.TimeoutExpired):
                    process.wait(POLL_INTERVAL_SECONDS)
                if time.monotonic() - scan_time > PROCESS_SCAN_INTERVAL_SECONDS:
                    process_tree, scan_time = list_process_tree(process.pid), time.monotonic()
                # The process is sampled before the log is read, so that the log already names the
                # step that caused a crash or an allocation.
                exit_code, memory_bytes = process.returncode, _measure_memory_bytes(process_tree)
                with suppress(psutil.Error):
                    cpu_times = psutil.Process(process.pid).cpu_times()
                    state.cpu_seconds = cpu_times.user + cpu_times.system
                *lines, partial_line = (partial_line + event_log.read()).split("\n")
                for line in lines:
                    state.handle_event(decode_event(line))
                if not state.is_finished:
                    state.termination_reason = _get_termination_reason(
                        state, exit_code, memory_bytes, limits
                    )
                state.is_past_deadline = limits.cancellation.is_set() or (
                    state.step != STARTUP_STEP
                    and state.measure_notebook_seconds() > remaining_seconds
                )
        return state


def _get_termination_reason(
    state: WorkerState, exit_code: int | None, memory_bytes: int, limits: Limits
) -> TerminationReason | None:
    """Return the reason to terminate the current step, or None if it may continue."""
    if exit_code == LOG_FAILURE_EXIT_CODE:
        raise OSError(f"cannot write to {tempfile.gettempdir()}. Check that its disk is not full.")
    if exit_code is not None:
        return Crash(exit_code)
    if memory_bytes > limits.memory_bytes:
        return MemoryLimitExceeded(limits.memory_megabytes)
    timeout = STARTUP_TIMEOUT_SECONDS if state.step == STARTUP_STEP else limits.timeout_seconds
    if state.measure_step_seconds() > timeout:
        return TimeLimitExceeded(timeout)
    return None


@contextmanager
def _start_worker(
    job: Job, event_log_path: Path, temporary_directory: Path
) -> Iterator[subprocess.Popen]:
    """Start a worker. On exit, kill it and every process that it started."""
    job_path = temporary_directory / "job.json"
    job_path.write_text(encode_record(job), encoding="ascii")
    working_directory = temporary_directory / "work"
    working_directory.mkdir()
    directory_variables = dict.fromkeys(["IPYTHONDIR", "TMPDIR"], str(temporary_directory))
    with subprocess.Popen(
        [sys.executable, "-m", f"{__package__}.worker", job_path, event_log_path],
        cwd=working_directory,
        env=os.environ | WORKER_ENVIRONMENT | directory_variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                kill_process_tree(process.pid)
            if sys.platform != "win32":  # The process group also contains orphaned descendants.
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)


def _measure_memory_bytes(processes: list[psutil.Process]) -> int:
    """Return the total resident set size of those `processes` that are still running."""
    total_bytes = 0
    for process in processes:
        with suppress(psutil.Error):
            total_bytes += process.memory_info().rss
    return total_bytes
