"""Compose the feedback for a wrong answer from the most specific diagnosis that is confirmed."""

import io
from collections.abc import Callable
from contextlib import redirect_stdout

from dimred_lib.exercises._engine import symptoms
from dimred_lib.exercises._engine.diagnosis import conditions, matching, relations, search
from dimred_lib.exercises._engine.diagnosis.lint import find_faulty_construct
from dimred_lib.exercises._engine.monitoring import Limits
from dimred_lib.exercises._engine.result import join_messages
from dimred_lib.exercises._engine.suite import Attempt
from dimred_lib.exercises.inputs import PIXELS_NOTE

# The CPU time for each diagnosis that runs code. Only long or slow code reaches it.
DIAGNOSIS_TIMEOUT_SECONDS = 0.6


def compose_feedback(attempt: Attempt) -> str:
    """Return the cause of the failure if it can be confirmed, and the symptom."""
    with redirect_stdout(io.StringIO()):  # The diagnoses call the learner's function again.
        if attempt.suite.is_on_paper:
            return _compose_paper_feedback(attempt)
        return _compose_function_feedback(attempt)


def _compose_paper_feedback(attempt: Attempt) -> str:
    """Compose feedback that does not show the expected value, which is the solution."""
    if message := matching.match_known_mistake(attempt):
        return message
    if message := matching.match_leading_parts(attempt):
        return f"{message} A later part of your answer is wrong too."
    relation, symptom = relations.describe_relation(attempt), attempt.symptoms[0]
    if symptom != symptoms.GENERIC_MISMATCH_MESSAGE:
        return relation if relation == relations.PERMUTED_PARTS_MESSAGE else symptom
    return f'{relation or "That is not the correct answer."} Try `hint("{attempt.suite.name}")`.'


def _compose_function_feedback(attempt: Attempt) -> str:
    suite, index = attempt.suite, attempt.reported_index
    case, outcome, symptom = suite.cases[index], attempt.outcomes[index], attempt.symptoms[index]
    if message := matching.match_known_mistake(attempt):
        return f"{message}\n{symptom}" if outcome.error else message
    cause = find_faulty_construct(attempt.answer)
    is_none = outcome.value is None and not outcome.error
    if is_none and any(other.value is not None for other in attempt.outcomes):
        call = symptoms.format_call(suite.name, suite.name_arguments(case))
        symptom = f"{symptoms.SOMETIMES_NONE_MESSAGE}\n{call}"
    elif is_none or outcome.mutated_argument_index is not None:
        return join_messages(cause, symptom)  # These symptoms are their own cause.

    relation = relations.describe_relation(attempt)
    # This note states a cause, which `diagnose_integer_input` confirms or refutes.
    note = None if case.note == PIXELS_NOTE else case.note
    if not cause and not (relation or "").endswith(relations.CONCLUSIVE_SUFFIXES):
        cause = _find_cause(attempt)
    if case.note and cause:
        relation = None  # One special case is little evidence for a relation.
    if symptom != symptoms.GENERIC_MISMATCH_MESSAGE:
        is_redundant = relation and relation.endswith(relations.UNEXPLAINED_PART_SUFFIX)
        return join_messages(note, cause, None if is_redundant else relation, symptom)
    counterexample = symptoms.format_counterexample(
        suite.name_arguments(case), attempt.get_actual(index), suite.expected_values[index]
    )
    details = "\n".join(filter(None, [relations.describe_worst_entry(attempt), counterexample]))
    return join_messages(note, cause, relation or (None if cause else symptom), f"\n{details}")


def _find_cause(attempt: Attempt) -> str | None:
    """Try the general diagnoses, from the most to the least specific."""
    cause = _run_with_limits(conditions.diagnose_integer_input, attempt)
    if cause or _is_explained_by_exercise(attempt):
        return cause
    matching.generate_holdout(attempt)
    return (
        _run_with_limits(search.locate_fault, attempt)
        or _describe_ignored_parameter(attempt)
        or conditions.describe_constant_result(attempt)
        or _run_with_limits(search.name_fault, attempt)
        or _run_with_limits(conditions.diagnose_assumption, attempt)
        or conditions.describe_passing_inputs(attempt)
    )


def _is_explained_by_exercise(attempt: Attempt) -> bool:
    """Return whether the reported symptom is a sentence from `Exercise.fault`."""
    suite, index = attempt.suite, attempt.reported_index
    actual, expected = attempt.get_actual(index), suite.expected_values[index]
    return suite.exercise.fault is not None and not (
        symptoms.describe_structure_mismatch(actual, expected)
        or symptoms.describe_invalid_entries(actual, expected, attempt.outcomes[index])
    )


def _describe_ignored_parameter(attempt: Attempt) -> str | None:
    if indices := matching.find_ignored_parameters(attempt):
        return f"Your function never uses `{attempt.suite.parameters[min(indices)]}`."
    return None


def _run_with_limits(
    diagnose: Callable[[Attempt, Limits], str | None], attempt: Attempt
) -> str | None:
    limits = Limits(DIAGNOSIS_TIMEOUT_SECONDS)
    with limits.enforce():
        return diagnose(attempt, limits)
