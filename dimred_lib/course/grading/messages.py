"""The English text of the report: its problems, and the feedback that is not the checker's.

This module is separate from `report`, which imports pandas, because the worker also needs the
feedback: a notebook's call of `check` returns it.
"""

from dimred_lib.course.grading.records import (
    CellError,
    Crash,
    InternalError,
    MemoryLimitExceeded,
    NotebookTimeout,
    Problem,
    ReadError,
    ReadErrorKind,
    Step,
    StepKind,
    TerminatedStep,
    TerminationReason,
    TimeLimitExceeded,
)

NOT_REACHED_FEEDBACK = "Not reached."

_STEP_TEMPLATES = {
    StepKind.STARTUP: "Python, while starting,",
    StepKind.PARSE: "Cell {cell_number}",
    StepKind.STATEMENT: "Cell {cell_number}, line {line_number}",
    StepKind.CHECK: "The check of {exercise_name} (cell {cell_number}, line {line_number})",
}
_READ_ERROR_TEMPLATES = {
    ReadErrorKind.NOT_A_REGULAR_FILE: "This is a broken symbolic link, or not a regular file.",
    ReadErrorKind.TOO_LARGE: "The file is larger than {} MB: clear its outputs and save it.",
    ReadErrorKind.OS_ERROR: "The file cannot be read: {}.",
    ReadErrorKind.EMPTY: "The file is empty.",
    ReadErrorKind.INVALID: "The file is truncated, corrupt or not a notebook.",
    ReadErrorKind.PARTIALLY_RECOVERED: "The file is truncated or corrupt: {} cells were recovered.",
    ReadErrorKind.INVALID_CELL: "Cell {} is corrupt.",
    ReadErrorKind.UNKNOWN_SHEET: "The notebook contains no exercise of any known sheet.",
}


def format_problem(problem: Problem) -> str:
    """Format a problem as one line of the report."""
    match problem:
        case ReadError(kind, detail):
            return _READ_ERROR_TEMPLATES[kind].format(detail)
        case CellError(step, exception_name, detail):
            return f"{_format_step(step)}: {exception_name}" + (f": {detail}" if detail else "")
        case TerminatedStep(step, reason):
            return f"{_format_step(step)} {_format_termination_reason(reason)}."
        case NotebookTimeout(limit_seconds, is_hard):
            effect = "grading stopped" if is_hard else "only its definitions and checks were run"
            return f"The notebook ran for more than {limit_seconds:g} s in total, so {effect}."
        case InternalError(exception_name, detail):
            return f"Grading failed: {exception_name}: {detail}"


def describe_terminated_check(reason: TerminationReason) -> str:
    """Return the feedback for an answer whose check was terminated in an earlier run."""
    return f"Your answer {_format_termination_reason(reason)}."


def describe_check_exception(error: BaseException) -> str:
    """Return the feedback for an answer whose check raised an exception."""
    return f"The check raised {type(error).__name__}."


def describe_missing_answer(failed_cell_number: int | None) -> str:
    """Return the feedback for an undefined answer, given the failed cell that mentions it."""
    if failed_cell_number is None:
        return "Not attempted: the notebook does not define it."
    return f"The notebook never defines it: see the error in cell {failed_cell_number}."


def _format_step(step: Step) -> str:
    return _STEP_TEMPLATES[step.kind].format_map(vars(step))


def _format_termination_reason(reason: TerminationReason) -> str:
    match reason:
        case Crash(exit_code):
            return f"crashed the kernel (exit code {exit_code})"
        case MemoryLimitExceeded(limit_megabytes):
            return f"exceeded the memory limit of {limit_megabytes:g} MB"
        case TimeLimitExceeded(limit_seconds):
            return f"exceeded the time limit of {limit_seconds:g} s"
