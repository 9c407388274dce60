"""The text of the problems in the report."""

import pytest

from dimred_lib.course.grading import records
from dimred_lib.course.grading.messages import format_problem
from dimred_lib.course.grading.records import ReadError, ReadErrorKind, Step, StepKind


@pytest.mark.parametrize(
    ("problem", "expected_text"),
    [
        (
            records.CellError(Step(StepKind.PARSE, 4), "SyntaxError", "expected ':'"),
            "Cell 4: SyntaxError: expected ':'",
        ),
        (
            records.CellError(Step(StepKind.STATEMENT, 4, 2), "SystemExit", ""),
            "Cell 4, line 2: SystemExit",
        ),
        (
            records.TerminatedStep(Step(StepKind.CHECK, 4, 2, "novelty"), records.Crash(0)),
            "The check of novelty (cell 4, line 2) crashed the kernel (exit code 0).",
        ),
        (
            records.TerminatedStep(records.STARTUP_STEP, records.MemoryLimitExceeded(10)),
            "Python, while starting, exceeded the memory limit of 10 MB.",
        ),
        (
            records.NotebookTimeout(100, is_hard=False),
            "The notebook ran for more than 100 s in total, "
            "so only its definitions and checks were run.",
        ),
        (
            records.NotebookTimeout(300, is_hard=True),
            "The notebook ran for more than 300 s in total, so grading stopped.",
        ),
        (records.InternalError("OSError", "disk full"), "Grading failed: OSError: disk full"),
        (
            ReadError(ReadErrorKind.TOO_LARGE, 100),
            "The file is larger than 100 MB: clear its outputs and save it.",
        ),
    ],
)
def test_problem_is_formatted(problem, expected_text):
    assert format_problem(problem) == expected_text


@pytest.mark.parametrize("kind", ReadErrorKind)
def test_every_read_error_has_a_message(kind):
    assert format_problem(ReadError(kind, 1)).endswith(".")
