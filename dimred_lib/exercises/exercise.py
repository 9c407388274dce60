"""The classes with which a sheet's module defines its exercises."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from dimred_lib.exercises._engine.values import Comparison
from dimred_lib.exercises.compare import close

__all__ = ["Case", "Exercise", "Mistake", "Question"]


class Case:
    """A test case: the arguments of one call of the answer.

    Parameters
    ----------
    *arguments : object
        The positional arguments. The answer receives deep copies of them.
    note : str, default=""
        What is special about this case. It is shown if the answer fails this case, passes every
        case without a note, and matches no known mistake.

    Examples
    --------
    >>> from dimred_lib.exercises.exercise import Case
    >>> Case([[1.0, 2.0]], 1, note="It fails on a single sample.").arguments
    ([[1.0, 2.0]], 1)
    """

    def __init__(self, *arguments: Any, note: str = "") -> None:
        self.arguments = arguments
        self.note = note


class Mistake:
    """A known mistake, with the feedback for an answer that makes it.

    An answer matches the mistake if it behaves like one of `versions` on the first case that it
    fails, and on more than half of all cases. If the results are integers, NaN or exceptions,
    which agree more easily, it must do so on every case without a note.

    Parameters
    ----------
    message : str
        The feedback.
    *versions : callable, dict or object
        Answers that make the mistake. Each is a function, a value for an exercise on paper, or a
        dict ``{old: new}`` of replacements in the source of the solution.

    Examples
    --------
    >>> from dimred_lib.exercises.exercise import Mistake
    >>> Mistake("You took the variance of each row.", {"axis=0": "axis=1"}).versions
    ({'axis=0': 'axis=1'},)
    """

    def __init__(self, message: str, *versions: Any) -> None:
        self.message = message
        self.versions = versions


@dataclass(frozen=True, eq=False)
class Question:
    """A proof or an open question, which has hints and a worked answer but no check.

    Parameters
    ----------
    name : str
        The nbgrader id of the answer cell.
    hints : sequence of str
        Hints in Markdown, from the least to the most specific.

    Examples
    --------
    >>> from dimred_lib.exercises.exercise import Question
    >>> Question("trace_is_invariant", hints=["Expand the product.", "Use tr(AB) = tr(BA)."]).name
    'trace_is_invariant'
    """

    name: str
    _: KW_ONLY
    hints: Sequence[str]


@dataclass(frozen=True, eq=False, kw_only=True)
class Exercise(Question):
    """An automatically checked exercise. Its reference is the solution cell of the same name.

    Parameters
    ----------
    name : str
        The nbgrader id of the answer cell, and the name of the variable that the cell defines.
    hints : sequence of str
        Hints in Markdown, from the least to the most specific.
    inputs : callable, optional
        A function that takes a ``numpy.random.Generator`` and yields the ``Case`` objects on
        which the answer is called. The generator has the same seed in every check. Omit it for an
        exercise on paper, whose answer is a value.
    compare : callable, default=close
        The comparison of the actual with the expected result.
    fault : callable, optional
        A validator for a task with many unrelated correct results. It replaces `compare`.
        ``fault(result, *arguments)`` returns the feedback for a wrong result, and None for a
        correct one.
    tolerance : float, optional
        The tolerance relative to the largest expected magnitude. The default is 1e-6, or 1e-4
        for a float32 result, or 5e-3 (three significant figures) for an exercise on paper.
    mistakes : sequence of Mistake, default=()
        The known mistakes.
    also_right : sequence, default=()
        Independent correct answers, in the forms that ``Mistake`` accepts for its versions. The
        test suite requires them to pass. They may make the calls in `forbidden`.
    forbidden : sequence of str, default=()
        The calls that the task rules out, as dotted names of functions, methods, classes or
        packages: ``["numpy.cov", "pandas.DataFrame.cov", "sklearn"]``. An answer whose own code
        makes such a call is wrong, however it imported the function.

    Examples
    --------
    >>> from dimred_lib.exercises.exercise import Exercise, Mistake
    >>> from dimred_lib.exercises.inputs import one_table
    >>> exercise = Exercise(
    ...     "total_variance",
    ...     inputs=one_table,
    ...     mistakes=[Mistake("You took the variance of each row.", {"axis=0": "axis=1"})],
    ...     hints=["Start with one feature.", "Add the variances of the features."],
    ... )
    >>> exercise.compare.__name__
    'close'
    """

    inputs: Callable[[np.random.Generator], Iterable[Case]] | None = None
    compare: Comparison = close
    fault: Callable[..., str | None] | None = None
    tolerance: float | None = None
    mistakes: Sequence[Mistake] = ()
    also_right: Sequence[Any] = ()
    forbidden: Sequence[str] = ()

    def __post_init__(self) -> None:
        if isinstance(self.forbidden, str):
            raise TypeError(f"forbidden must be a list of dotted names, got {self.forbidden!r}.")
