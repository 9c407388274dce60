"""The limits on a worker, and the termination of its processes."""

import os
import signal
import subprocess
import time
from textwrap import indent

import psutil
import pytest

from dimred_lib.course.grading import supervisor
from dimred_lib.course.grading.command import grade_notebooks
from dimred_lib.course.grading.records import (
    STARTUP_STEP,
    CodeCell,
    Job,
    MemoryLimitExceeded,
    NotebookTimeout,
    StepKind,
    TerminatedStep,
    TimeLimitExceeded,
)
from dimred_lib.course.grading.submissions import read_submission
from dimred_lib.course.grading.supervisor import Limits, grade_submission
from tests.support.jupyterlab import DIMRED_COMMAND
from tests.support.submissions import build_solved_cells, write_submission

SOLVED_CELLS = build_solved_cells()
INFINITE_LOOP = "while True:\n    try:\n        pass\n    except BaseException:\n        pass"


def grade_cells(directory, cells, **limits):
    submission = read_submission(write_submission(directory / "a.ipynb", cells), "a")
    grade_submission(submission, Limits(**limits))
    return submission


def has_exited(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.slow
def test_timeout_fails_a_looping_answer_and_skips_a_blocking_statement(tmp_path, monkeypatch):
    cells = SOLVED_CELLS | {
        "pca-scores": f"def pca_scores(D, k):\n{indent(INFINITE_LOOP, '    ')}",
        "last": "import time; time.sleep(999)",
    }
    monkeypatch.setattr(supervisor, "SOFT_TIMEOUT_FACTOR", 100)
    submission = grade_cells(tmp_path, cells, timeout_seconds=1)
    assert submission.grade == 6
    assert "time limit of 1 s" in submission.results["pca_scores"].message
    assert [(problem.step.kind, problem.reason) for problem in submission.problems] == [
        (StepKind.CHECK, TimeLimitExceeded(1)),
        (StepKind.STATEMENT, TimeLimitExceeded(1)),
    ]


@pytest.mark.slow
def test_answers_are_checked_after_the_soft_timeout(tmp_path, monkeypatch):
    monkeypatch.setattr(supervisor, "SOFT_TIMEOUT_FACTOR", 0.05)
    cells = {"first": "import time\n" + "time.sleep(1)\n" * 500} | SOLVED_CELLS
    submission = grade_cells(tmp_path, cells)
    assert submission.grade == 7
    assert submission.problems[0] == NotebookTimeout(1, is_hard=False)


def test_exceeding_the_memory_limit_at_startup_gives_no_grade(tmp_path):
    submission = grade_cells(tmp_path, SOLVED_CELLS, memory_megabytes=10)
    assert submission.results == {}
    assert submission.problems == [TerminatedStep(STARTUP_STEP, MemoryLimitExceeded(10))]


@pytest.mark.slow
def test_child_processes_are_killed_with_the_worker(tmp_path):
    pid_path = tmp_path / "pid"
    source = f"""import subprocess, sys, pathlib
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(200)"])
pathlib.Path({str(pid_path)!r}).write_text(str(child.pid))"""
    assert grade_cells(tmp_path, {"first": source} | SOLVED_CELLS).grade == 7
    wait_until(lambda: has_exited(int(pid_path.read_text())))


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="requires POSIX signals")
@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_signal_to_the_grader_stops_its_workers_and_removes_their_files(tmp_path, signal_name):
    stop_signal = signal.Signals[signal_name]
    pid_path = tmp_path / "pid"
    source = f"""import os, pathlib
pathlib.Path({str(pid_path)!r}).write_text(str(os.getpid()))
sum(range(10**13))  # This call never releases the global interpreter lock."""
    write_submission(tmp_path / "a.ipynb", {"first": source} | SOLVED_CELLS)
    with subprocess.Popen(
        [*DIMRED_COMMAND, "grade", tmp_path, "--timeout", "999"],
        stderr=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        # pytest ignores SIGINT when it runs in the background, and the grader would inherit that.
        preexec_fn=lambda: signal.signal(stop_signal, signal.SIG_DFL),
    ) as grader:
        wait_until(lambda: pid_path.exists() and pid_path.read_text())
        grader.send_signal(stop_signal)
        assert b"Traceback" not in grader.communicate()[1]
    wait_until(lambda: has_exited(int(pid_path.read_text())))
    assert list(tmp_path.glob("dimred-*")) == []


@pytest.mark.slow
def test_worker_without_a_supervisor_exits_after_its_lifetime(tmp_path):
    job = Job([CodeCell(1, "sum(range(10**13))")], [], [], False, 10**10, max_lifetime_seconds=2)
    event_log_path = tmp_path / "events.jsonl"
    with supervisor._start_worker(job, event_log_path, tmp_path) as worker:
        assert worker.wait(60) == 1


@pytest.mark.slow
def test_full_temporary_directory_gives_no_grade_instead_of_a_wrong_one(tmp_path):
    source = "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (1, 1))"
    path = write_submission(tmp_path / "a.ipynb", {"first": source} | SOLVED_CELLS)
    (submission,) = grade_notebooks([path], tmp_path, Limits(), 1)
    assert submission.results == {}
    assert "disk is not full" in submission.problems[0].detail
