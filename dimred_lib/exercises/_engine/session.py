"""The four functions that a learner calls, and their state for the lifetime of the kernel."""

import difflib
from collections import Counter
from collections.abc import Iterable
from typing import Any

from dimred_lib.exercises._engine.checker import check_answer
from dimred_lib.exercises._engine.progress_store import load_status, save_status
from dimred_lib.exercises._engine.registry import Sheet, load_sheets, map_exercises_to_sheets
from dimred_lib.exercises._engine.result import Note, Result, Status
from dimred_lib.exercises.exercise import Exercise

# The statuses that could not be stored. They last until the kernel stops.
_unsaved_statuses: dict[str, Status] = {}
_hint_counts: Counter[str] = Counter()


def check(name: str, answer: Any) -> Result:
    """Check an answer, and explain what is wrong with it.

    Parameters
    ----------
    name : str
        The name of the exercise.
    answer : callable or object
        The function itself, or the value for an exercise that is solved on paper.

    Returns
    -------
    result : object
        ``result.passed`` is True for a correct answer, and ``result.message`` is the feedback.
        A notebook displays the result if the call is the last line of a cell. An unknown `name`
        is reported in the message and raises no exception.

    Raises
    ------
    TypeError
        If `name` is not a string.

    Examples
    --------
    >>> from dimred_lib.exercises import check
    >>> def covariance(D):
    ...     pass
    >>> result = check("covariance", covariance)
    >>> result.passed, result.message
    (False, 'Not attempted yet.')
    """
    _validate_name_type(name)
    sheets_by_exercise = map_exercises_to_sheets()
    if (sheet := sheets_by_exercise.get(name)) is None:
        reason = _describe_unknown_name("exercise", name, sheets_by_exercise)
        advice = "If it is your lecturer's own exercise, it is checked when you submit it."
        return Result(name, Status.NOT_ATTEMPTED, f"{reason} {advice}")
    exercise = sheet.exercises[name]
    if not isinstance(exercise, Exercise):
        advice = f'This question has no check: compare your answer with `solution("{name}")`.'
        return Result(name, Status.NOT_ATTEMPTED, advice)
    result = check_answer(sheet, exercise, answer)
    if save_status(name, result.status):
        _unsaved_statuses.pop(name, None)
    else:
        _unsaved_statuses[name] = result.status
    return result


def hint(name: str) -> Note:
    """Show the hints for an exercise, one more on each call.

    Parameters
    ----------
    name : str
        The name of the exercise or question.

    Returns
    -------
    object
        The hints so far, which a notebook displays as Markdown.

    Raises
    ------
    TypeError
        If `name` is not a string.
    ValueError
        If no exercise has this name.

    Examples
    --------
    >>> from dimred_lib.exercises import hint
    >>> print(hint("covariance"))  # doctest: +ELLIPSIS
    **Hint 1 of ...
    """
    hints = _find_sheet(name).exercises[name].hints
    _hint_counts[name] += 1
    visible_hints = hints[: _hint_counts[name]]
    paragraphs = [
        f"**Hint {number} of {len(hints)}.** {text}"
        for number, text in enumerate(visible_hints, start=1)
    ]
    if len(visible_hints) < len(hints):
        paragraphs.append("Run this again for the next hint.")
    else:
        paragraphs.append(f'`solution("{name}")` shows a worked answer.')
    return Note("\n\n".join(paragraphs))


def solution(name: str) -> Note:
    """Show the worked answer to an exercise.

    Parameters
    ----------
    name : str
        The name of the exercise or question.

    Returns
    -------
    object
        The worked answer, which a notebook displays as Markdown.

    Raises
    ------
    TypeError
        If `name` is not a string.
    ValueError
        If no exercise has this name.

    Examples
    --------
    >>> from dimred_lib.exercises import solution
    >>> "def covariance(" in str(solution("covariance"))
    True
    """
    return Note(_find_sheet(name).format_solution(name))


def progress(sheet: str) -> Note:
    """Summarise the latest check of each exercise on a sheet.

    In a notebook, the checks are stored in its directory, and still count after a restart.

    Parameters
    ----------
    sheet : str
        The name of the sheet, such as ``"04-pca"``.

    Returns
    -------
    object
        The number of passed exercises and the status of each, which a notebook displays as
        Markdown.

    Raises
    ------
    ValueError
        If no sheet has this name.

    Examples
    --------
    >>> from dimred_lib.exercises import progress
    >>> print(progress("04-pca"))  # doctest: +ELLIPSIS
    **... of 7 checked exercises passed.**
    ...
    """
    sheets = load_sheets()
    if sheet not in sheets:
        raise ValueError(_describe_unknown_name("sheet", sheet, sheets))
    names = sheets[sheet].checked_names
    statuses = [
        _unsaved_statuses.get(name) or load_status(name) or Status.NOT_ATTEMPTED for name in names
    ]
    lines = [
        f"- {status.symbol} `{name}`: {status.name.lower().replace('_', ' ')}"
        for name, status in zip(names, statuses, strict=True)
    ]
    heading = f"**{statuses.count(Status.PASSED)} of {len(names)} checked exercises passed.**"
    return Note("\n".join([heading, "", *lines]))


def _validate_name_type(name: object) -> None:
    if not isinstance(name, str):
        raise TypeError(
            f"name must be a string, got {type(name).__name__}. "
            'Pass the name of the exercise first, in quotation marks: "covariance".'
        )


def _find_sheet(name: str) -> Sheet:
    """Return the sheet that contains the exercise `name`."""
    _validate_name_type(name)
    sheets_by_exercise = map_exercises_to_sheets()
    if name not in sheets_by_exercise:
        raise ValueError(_describe_unknown_name("exercise", name, sheets_by_exercise))
    return sheets_by_exercise[name]


def _describe_unknown_name(kind: str, name: str, known_names: Iterable[str]) -> str:
    """Report that there is no exercise or sheet `name`, and suggest the most similar name."""
    suggestions = difflib.get_close_matches(str(name), list(known_names), n=1)
    advice = f' Try "{suggestions[0]}".' if suggestions else ""
    return f'The course has no {kind} "{name}".{advice}'
