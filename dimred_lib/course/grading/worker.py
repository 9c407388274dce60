"""The process that runs the code of one submission and checks its answers.

Usage: python -m dimred_lib.course.grading.worker JOB_PATH EVENT_LOG_PATH

The worker logs each step before it starts the step. If the worker crashes or is killed, the
supervisor therefore knows which step the next worker must skip.
"""

import ast
import faulthandler
import linecache
import os
import sys
import threading
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TextIO

import psutil
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import dimred_lib.exercises
from dimred_lib.course.grading import messages
from dimred_lib.course.grading.records import (
    LOG_FAILURE_EXIT_CODE,
    STARTUP_STEP,
    CellError,
    CodeCell,
    Event,
    Finished,
    Job,
    ProblemReported,
    ResultReported,
    Step,
    StepKind,
    StepStarted,
)
from dimred_lib.course.grading.serialisation import decode_job, encode_record
from dimred_lib.exercises import check
from dimred_lib.exercises._engine.result import Result, Status

MAX_ERROR_DETAIL_LENGTH = 200


class GradingShell(InteractiveShell):
    """An IPython shell that supports magics, but runs no shell commands and opens no windows."""

    def system(self, cmd: str) -> None:
        """Do nothing, so that `!pip install` cannot change the grader's environment."""

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> list[str]:
        return []

    def enable_matplotlib(self, gui: str | None = None) -> tuple[str, str]:
        return "agg", "agg"


@dataclass
class Answer:
    """An object that the notebook assigned to an exercise's name or passed to `check`."""

    value: Any
    check_step: Step
    # Only a pass is cached. A failed answer may pass later, once a function that it calls exists.
    cached_result: Result | None = None


class NotebookRunner:
    """Runs one job, and writes its events to `event_log`."""

    def __init__(self, job: Job, event_log: TextIO) -> None:
        self.job = job
        self.event_log = event_log
        self.shell = GradingShell.instance(config=Config(HistoryManager={"enabled": False}))
        self.skipped_steps = {entry.step: entry.reason for entry in job.terminated_steps}
        self.answers: dict[str, list[Answer]] = {name: [] for name in job.exercise_names}
        self.statement_step = STARTUP_STEP
        self.failed_cells: list[CodeCell] = []

    def run_notebook(self) -> None:
        with self.shell.builtin_trap:
            for cell in self.job.cells:
                self._run_cell(cell)
            for name in self.answers:
                self._grade_last_answer(name)
        self._emit_event(Finished())

    def handle_check(self, name: str, answer: Any) -> Result:
        """Record and check an answer. This method replaces `check` in the notebook."""
        if not isinstance(name, str) or name not in self.answers:
            return check(name, answer)
        result = self._check_answer(name, self._record_answer(name, answer))
        self._emit_event(ResultReported(result))  # The run may be stopped before the final result.
        self._start_step(self.statement_step)
        return result

    def _emit_event(self, event: Event) -> None:
        try:
            self.event_log.write(encode_record(event) + "\n")
        except OSError:  # A full disk must not be taken for an error in the notebook.
            os._exit(LOG_FAILURE_EXIT_CODE)

    def _start_step(self, step: Step) -> None:
        # Above the memory limit, wait to be killed, so that the previous step is held responsible.
        while psutil.Process().memory_info().rss > self.job.memory_limit_bytes:
            time.sleep(0.01)
        self._emit_event(StepStarted(step))

    def _run_cell(self, cell: CodeCell) -> None:
        """Run each statement of `cell`, even if an earlier statement raised an exception."""
        parse_step = Step(StepKind.PARSE, cell.number)
        if parse_step in self.skipped_steps:
            return
        self._start_step(parse_step)
        filename = f"Cell {cell.number}"
        try:
            # IPython removes leading blank lines. They are restored to preserve the line numbers.
            leading_whitespace = cell.source.removesuffix(cell.source.lstrip())
            source = "\n" * leading_whitespace.count("\n") + self.shell.transform_cell(cell.source)
            statements = ast.parse(source, filename).body
        except Exception as error:
            self._report_cell_error(cell, parse_step, error)
            return
        linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
        for statement in statements:
            self._run_statement(cell, statement, filename)

    def _run_statement(self, cell: CodeCell, statement: ast.stmt, filename: str) -> None:
        """Run one top-level statement, and record the answers that it assigns."""
        step = self.statement_step = Step(StepKind.STATEMENT, cell.number, statement.lineno)
        if step in self.skipped_steps:
            return
        if self.job.definitions_only and self._is_skippable_statement(statement):
            return
        namespace = self.shell.user_ns
        previous_values = {name: namespace.get(name) for name in self.answers}
        self._start_step(step)
        try:
            exec(compile(ast.Module([statement], []), filename, "exec"), namespace)
        except BaseException as error:
            self._report_cell_error(cell, step, error)
        for name, previous_value in previous_values.items():
            value = namespace.get(name)
            if value is not previous_value and not self._is_name_reuse(name, value, statement):
                self._record_answer(name, value)

    def _report_cell_error(self, cell: CodeCell, step: Step, error: BaseException) -> None:
        """Report only the first error of a cell, because it usually causes the later errors."""
        if cell not in self.failed_cells:
            self.failed_cells.append(cell)
            detail = str(error).strip().partition("\n")[0][:MAX_ERROR_DETAIL_LENGTH]
            self._emit_event(ProblemReported(CellError(step, type(error).__name__, detail)))

    def _is_skippable_statement(self, statement: ast.stmt) -> bool:
        """Return whether a statement may be slow, and neither defines nor checks an answer."""
        if isinstance(statement, ast.Assign):
            contains_call = any(isinstance(node, ast.Call) for node in ast.walk(statement))
            return contains_call and ast.unparse(statement.targets[0]) not in self.answers
        if isinstance(statement, ast.Expr):
            return not ast.unparse(statement).startswith("check(")
        return isinstance(statement, ast.For | ast.While | ast.With)

    def _is_name_reuse(self, name: str, value: Any, statement: ast.stmt) -> bool:
        """Return whether the name of an answer was rebound to something else, as in `f = f(D)`."""
        if not (answers := self.answers[name]):
            return False
        is_import = isinstance(statement, ast.Import | ast.ImportFrom)
        return is_import or (callable(answers[-1].value) and not callable(value))

    def _record_answer(self, name: str, value: Any) -> Answer:
        """Record `value` as the latest answer to the exercise `name`."""
        check_step = replace(self.statement_step, kind=StepKind.CHECK, exercise_name=name)
        answers = self.answers[name]
        matches = (answer for answer in answers if answer.value is value)
        latest = next(matches, Answer(value, check_step))
        self.answers[name] = [*(answer for answer in answers if answer is not latest), latest]
        return latest

    def _check_answer(self, name: str, answer: Answer) -> Result:
        if reason := self.skipped_steps.get(answer.check_step):
            return Result(name, Status.WRONG, messages.describe_terminated_check(reason))
        if answer.cached_result is not None:
            return answer.cached_result
        self._start_step(answer.check_step)
        try:
            result = check(name, answer.value)
        except BaseException as error:
            result = Result(name, Status.WRONG, messages.describe_check_exception(error))
        if result.passed:
            answer.cached_result = result
        return result

    def _grade_last_answer(self, name: str) -> None:
        """Report the result of the last answer to the exercise `name` that is an attempt."""
        cell_number = next((cell.number for cell in self.failed_cells if name in cell.source), None)
        result = Result(name, Status.NOT_ATTEMPTED, messages.describe_missing_answer(cell_number))
        for answer in reversed(self.answers[name]):
            result = self._check_answer(name, answer)
            if result.status is not Status.NOT_ATTEMPTED:
                break
        self._emit_event(ResultReported(result))


def _exit_with_supervisor(pipe_descriptor: int) -> None:
    # The supervisor never writes to the pipe, so the read returns only when the supervisor exits.
    os.read(pipe_descriptor, 1)
    os._exit(1)


def main() -> None:
    threading.Thread(target=_exit_with_supervisor, args=[os.dup(0)], daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # `input()` then raises EOFError immediately.
    job_path, event_log_path = map(Path, sys.argv[1:])
    del sys.argv[1:]  # The notebook must not see these arguments.
    job = decode_job(job_path.read_text(encoding="ascii"))
    # Unlike the thread above, this timer also runs while a call such as `sum(range(10**13))` holds
    # the global interpreter lock.
    faulthandler.dump_traceback_later(job.max_lifetime_seconds, exit=True)
    with event_log_path.open("a", encoding="ascii", buffering=1) as event_log:
        runner = NotebookRunner(job, event_log)
        dimred_lib.exercises.check = runner.handle_check
        sys.path.insert(0, "")
        runner.run_notebook()
    os._exit(0)  # A normal exit would wait for the threads that the notebook started.


if __name__ == "__main__":
    main()
