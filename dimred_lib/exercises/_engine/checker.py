"""Check one answer: run it on the test cases, and decide its status."""

import pkgutil
from contextlib import nullcontext
from typing import Any

import numpy as np

from dimred_lib.exercises._engine.blanks import is_blank
from dimred_lib.exercises._engine.diagnosis.feedback import compose_feedback
from dimred_lib.exercises._engine.eig import EIGH_ADVICE, orthogonalise_eig
from dimred_lib.exercises._engine.execution import Outcome, call_silently
from dimred_lib.exercises._engine.forbidden import Call, describe_forbidden_call, record_calls
from dimred_lib.exercises._engine.registry import Sheet, load_sheets
from dimred_lib.exercises._engine.result import Result, Status, join_messages
from dimred_lib.exercises._engine.suite import Attempt, Suite
from dimred_lib.exercises._engine.values import list_arrays, normalise_value
from dimred_lib.exercises.exercise import Exercise


def check_answer(sheet: Sheet, exercise: Exercise, answer: Any) -> Result:
    """Check a function, or the value for an exercise on paper."""
    suite = Suite(sheet, exercise)
    with np.errstate(all="ignore"):
        return Result(exercise.name, *_evaluate_answer(suite, answer))


def _evaluate_answer(suite: Suite, answer: Any) -> tuple[Status, str]:
    if is_blank(answer):
        return Status.NOT_ATTEMPTED, "Not attempted yet."
    if suite.is_on_paper and callable(answer):
        return Status.WRONG, "This exercise is solved on paper: pass the value, not a function."
    if not suite.is_on_paper and not callable(answer):
        advice = f'`check("{suite.name}", {suite.name})`, with no parentheses after its name'
        return Status.WRONG, f"Pass the function itself, not its result: {advice}."

    forbidden, calls = suite.exercise.forbidden, {id(answer): Call(answer)}
    with record_calls(calls) if forbidden else nullcontext():
        outcomes = suite.run_cases(answer)
    if all(isinstance(outcome.error, NotImplementedError) for outcome in outcomes):
        return Status.NOT_ATTEMPTED, "Not attempted yet."
    violation = describe_forbidden_call(list(calls.values()), forbidden)
    attempt = Attempt(suite, answer, outcomes, {})
    for index, outcome in enumerate(outcomes):
        _record_outcome(attempt, index, outcome)
    if attempt.symptoms and _is_handout_answer(attempt):
        return Status.NOT_ATTEMPTED, "Not attempted yet: it still behaves as it was handed out."
    needs_eigh = _retry_with_orthogonal_eig(attempt) or _has_complex_dtype(attempt)

    if attempt.symptoms:
        with orthogonalise_eig(answer):  # A known mistake may also call `eig`.
            feedback = compose_feedback(attempt)
        transition = "There is a second problem." if violation else None
        return Status.WRONG, join_messages(violation, transition, feedback)
    if violation:
        return Status.WRONG, violation
    scope = "" if suite.is_on_paper else f" on all {len(suite.cases)} inputs"
    return Status.PASSED, f"Correct{scope}." + (f" {EIGH_ADVICE}" if needs_eigh else "")


def _record_outcome(attempt: Attempt, index: int, outcome: Outcome) -> None:
    suite = attempt.suite
    attempt.outcomes[index] = outcome
    if symptom := suite.diagnose_case(outcome, suite.cases[index], suite.expected_values[index]):
        attempt.symptoms[index] = symptom
    else:
        attempt.symptoms.pop(index, None)


def _is_handout_answer(attempt: Attempt) -> bool:
    """Return whether the answer behaves like the faulty function of a debugging exercise."""
    suite = attempt.suite
    handout_answer = suite.sheet.build_handout_answer(suite.name)
    return not is_blank(handout_answer) and all(
        attempt.is_reproduced_by(suite.run_case(handout_answer, case), index)
        for index, case in enumerate(suite.cases)
    )


def _retry_with_orthogonal_eig(attempt: Attempt) -> bool:
    """Rerun the failed cases of an answer that applies `eig` to a symmetric matrix.

    Return whether any case was rerun.
    """
    if attempt.suite.is_on_paper or not attempt.symptoms:
        return False
    with orthogonalise_eig(attempt.answer) as symmetric_matrices:
        for index in list(attempt.symptoms):
            outcome = call_silently(attempt.answer, attempt.suite.cases[index].arguments)
            if not symmetric_matrices:
                return False
            _record_outcome(attempt, index, outcome)
    return True


def _has_complex_dtype(attempt: Attempt) -> bool:
    expected = attempt.suite.expected_values[0]
    actual = normalise_value(attempt.outcomes[0].value, expected, keep_complex=True)
    return any(map(np.iscomplexobj, list_arrays(actual))) and not any(
        map(np.iscomplexobj, list_arrays(expected))
    )


def validate_sheet(sheet: Sheet) -> None:
    """Raise an exception if an error in `sheet` would prevent answers from being checked."""
    if not sheet.checked_names:
        raise ValueError("The notebook has no pair of cells with nbgrader ids NAME and NAME-check.")
    for other_sheet in load_sheets().values():
        duplicate_names = set(other_sheet.exercise_names) & set(sheet.exercise_names)
        if other_sheet is not sheet and duplicate_names:
            raise ValueError(
                f"The exercise name {min(duplicate_names)!r} is already used by the sheet "
                f"{other_sheet.name}."
            )
    for name in sheet.checked_names:
        exercise = sheet.exercises.get(name)
        if not isinstance(exercise, Exercise):
            raise ValueError(f"{sheet.module_path.name} defines no Exercise named {name!r}.")
        _validate_forbidden_names(exercise)
        result = check_answer(sheet, exercise, sheet.build_reference(name))
        if not result.passed:
            raise ValueError(f"The solution does not pass its own check. {result}")
        for mistake in exercise.mistakes:
            for version in mistake.versions:
                sheet.build_variant(name, version)


def _validate_forbidden_names(exercise: Exercise) -> None:
    """Reject a misspelt name, which would rule out nothing."""
    for name in exercise.forbidden:
        try:
            pkgutil.resolve_name(name)
        except (ImportError, AttributeError, ValueError) as error:
            raise ValueError(
                f"forbidden of {exercise.name!r} must list importable dotted names, such as "
                f"'numpy.cov', got {name!r}."
            ) from error
