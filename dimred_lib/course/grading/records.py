"""The typed records of the grader: the job of a worker, its events, and a submission's problems.

`serialisation` converts jobs and events to JSON, and `messages` converts records to English.
"""

from dataclasses import dataclass
from enum import Enum, auto

from dimred_lib.exercises._engine.result import Result


class StepKind(Enum):
    STARTUP = auto()  # The worker starts, before it runs any submitted code.
    PARSE = auto()  # The worker parses one cell.
    STATEMENT = auto()  # The worker executes one top-level statement.
    CHECK = auto()  # The worker checks one answer.


@dataclass(frozen=True)
class Step:
    """A unit of work that has its own time limit, and that a later run can skip.

    Cell and line numbers start at 1, and Markdown cells are counted. A check has the numbers of
    the statement that supplied the answer.
    """

    kind: StepKind
    cell_number: int = 0
    line_number: int = 0
    exercise_name: str = ""


STARTUP_STEP = Step(StepKind.STARTUP)


# The reasons for which a step is terminated.


@dataclass(frozen=True)
class Crash:
    exit_code: int


@dataclass(frozen=True)
class MemoryLimitExceeded:
    limit_megabytes: int


@dataclass(frozen=True)
class TimeLimitExceeded:
    limit_seconds: int


type TerminationReason = Crash | MemoryLimitExceeded | TimeLimitExceeded


# The problems that the report lists for a submission.


class ReadErrorKind(Enum):
    NOT_A_REGULAR_FILE = auto()
    TOO_LARGE = auto()  # The detail is the size limit in megabytes.
    OS_ERROR = auto()  # The detail is the message of the operating system.
    EMPTY = auto()
    INVALID = auto()
    PARTIALLY_RECOVERED = auto()  # The detail is the number of recovered cells.
    INVALID_CELL = auto()  # The detail is the cell number.
    UNKNOWN_SHEET = auto()


@dataclass(frozen=True)
class ReadError:
    """A file could not be read as a submission, completely or in part."""

    kind: ReadErrorKind
    detail: int | str | None = None


@dataclass(frozen=True)
class CellError:
    """A cell could not be parsed, or one of its statements raised an exception."""

    step: Step
    exception_name: str
    detail: str


@dataclass(frozen=True)
class TerminatedStep:
    """A step crashed the worker or exceeded a limit."""

    step: Step
    reason: TerminationReason


@dataclass(frozen=True)
class NotebookTimeout:
    """The notebook as a whole exceeded the soft or the hard timeout."""

    limit_seconds: float
    is_hard: bool


@dataclass(frozen=True)
class InternalError:
    """The grader itself raised an exception."""

    exception_name: str
    detail: str


type Problem = ReadError | CellError | TerminatedStep | NotebookTimeout | InternalError


# The input of a worker.


@dataclass(frozen=True)
class CodeCell:
    number: int
    source: str


@dataclass(frozen=True)
class Job:
    """One run of a notebook.

    The worker skips `terminated_steps`, which ended earlier runs. If `definitions_only` is true, it
    also skips loops and most other statements that neither define nor check an answer. It exits
    after `max_lifetime_seconds`, which matters only if the supervisor has been killed.
    """

    cells: list[CodeCell]
    exercise_names: list[str]
    terminated_steps: list[TerminatedStep]
    definitions_only: bool
    memory_limit_bytes: int
    max_lifetime_seconds: int


# The output of a worker.

LOG_FAILURE_EXIT_CODE = 74  # The worker cannot write its events. This is EX_IOERR of sysexits.h.


@dataclass(frozen=True)
class StepStarted:
    """A step starts, or a statement resumes after a check that it called."""

    step: Step


@dataclass(frozen=True)
class ProblemReported:
    problem: CellError


@dataclass(frozen=True)
class ResultReported:
    """The result of an exercise, which replaces any earlier result of that exercise."""

    result: Result


@dataclass(frozen=True)
class Finished:
    """The worker has reported the final result of every exercise."""


type Event = StepStarted | ProblemReported | ResultReported | Finished
