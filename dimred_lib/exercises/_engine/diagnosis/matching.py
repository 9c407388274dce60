"""Decide whether a faulty variant of the solution explains a wrong answer.

Two real-valued results that agree to six digits have a common cause. Two small integers may agree
by chance, and many unrelated errors end in NaN or in the same exception. Such outcomes therefore
need more evidence.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from dimred_lib.exercises._engine.diagnosis.lint import find_faulty_construct
from dimred_lib.exercises._engine.execution import Outcome
from dimred_lib.exercises._engine.introspection import collect_names, find_unused_parameters
from dimred_lib.exercises._engine.monitoring import Limits
from dimred_lib.exercises._engine.suite import Attempt, HoldoutCase, Suite
from dimred_lib.exercises._engine.values import (
    has_fraction,
    is_small_integer,
    list_arrays,
    replace_complex_entries,
)

HOLDOUT_SEEDS = (1, 2)
HOLDOUT_TIMEOUT_SECONDS = 0.5


def match_known_mistake(attempt: Attempt) -> str | None:
    """Return the message of the known mistake that explains the answer best, if any does."""
    suite = attempt.suite
    unused_parameters = find_unused_parameters(attempt.answer)
    ignored_parameters = find_ignored_parameters(attempt)
    message, best_score = None, (False, 0, False)
    for mistake in suite.exercise.mistakes:
        for version in mistake.versions:
            variant = suite.sheet.build_variant(suite.name, version)
            match_count = count_reproduced_cases(attempt, variant)
            if match_count and _shares_faulty_construct(attempt.answer, variant):
                # A mistake in the use of a parameter can have the same effect as its omission.
                variant_unused = find_unused_parameters(variant)
                score = (
                    ignored_parameters <= variant_unused,
                    match_count,
                    unused_parameters == variant_unused,
                )
                if score > best_score:
                    message, best_score = mistake.message, score
    return message


def match_leading_parts(attempt: Attempt) -> str | None:
    """Return the message of a known mistake that explains the first parts of an answer on paper."""
    actual, expected = attempt.get_actual(0), attempt.suite.expected_values[0]
    if not isinstance(actual, tuple):
        return None
    for part_count in range(len(actual) - 1, 0, -1):
        corrected = actual[:part_count] + expected[part_count:]
        if is_small_integer(actual[part_count - 1]):
            continue  # The next iteration omits this part, which may agree by chance.
        if message := match_known_mistake(
            replace(attempt, answer=corrected, outcomes=[Outcome(corrected)])
        ):
            return message
    return None


def count_reproduced_cases(attempt: Attempt, variant: Any) -> int:
    """Count the cases on which `variant` behaves like the answer. Return 0 on weak evidence."""
    suite, reported_index = attempt.suite, attempt.reported_index
    reported_outcome = suite.run_case(variant, suite.cases[reported_index])
    if not attempt.is_reproduced_by(reported_outcome, reported_index):
        return 0
    if suite.is_on_paper:
        return 1
    matches = [
        index == reported_index or attempt.is_reproduced_by(suite.run_case(variant, case), index)
        for index, case in enumerate(suite.cases)
    ]
    if sum(matches) <= len(matches) // 2:
        return 0
    if any(matches[index] and is_distinctive(attempt, index) for index in attempt.symptoms):
        return sum(matches)
    if find_ignored_parameters(attempt) - find_unused_parameters(variant):
        return 0
    if not all(match or case.note for match, case in zip(matches, suite.cases, strict=True)):
        return 0
    if has_no_value(attempt, reported_index):
        return sum(matches) if _has_same_origin(attempt, variant, reported_outcome) else 0
    is_confirmed = all(
        suite.are_outcomes_equivalent(outcome, suite.run_case(variant, case), expected)
        for case, expected, outcome in generate_holdout(attempt)
    )
    return sum(matches) if is_confirmed else 0


def generate_holdout(attempt: Attempt) -> list[HoldoutCase]:
    """Return new cases without a note, to confirm a diagnosis if no result is distinctive."""
    if attempt.holdout or any(is_distinctive(attempt, index) for index in attempt.symptoms):
        return attempt.holdout
    limits = Limits(HOLDOUT_TIMEOUT_SECONDS)
    for seed in HOLDOUT_SEEDS:
        try:
            suite = Suite(attempt.suite.sheet, attempt.suite.exercise, seed)
        except Exception:
            continue  # A sheet has to work for the seed 0 only.
        with limits.enforce():
            for case, expected in zip(suite.cases, suite.expected_values, strict=True):
                if not case.note and (outcome := limits.call(suite.run_case, attempt.answer, case)):
                    attempt.holdout.append(HoldoutCase(case, expected, outcome))
    return attempt.holdout


def find_ignored_parameters(attempt: Attempt) -> set[int]:
    """Return the indices of the parameters that the answer ignores, and no right version does."""
    suite = attempt.suite
    if suite.cases[attempt.reported_index].note:
        return set()  # The answer passes every ordinary case without them.
    indices = find_unused_parameters(attempt.answer) & set(range(len(suite.parameters)))
    for version in suite.exercise.also_right if indices else ():
        indices -= find_unused_parameters(suite.sheet.build_variant(suite.name, version))
    return indices - find_unused_parameters(suite.reference)


def _shares_faulty_construct(answer: Any, variant: Any) -> bool:
    """Return False if the source of `answer` has a fault that the source of `variant` lacks."""
    message, variant_message = (
        (find_faulty_construct(function) or "").partition("\n")[0] for function in (answer, variant)
    )
    return message in ("", variant_message)


def _list_numeric_arrays(attempt: Attempt, index: int) -> list[np.ndarray]:
    arrays = list_arrays(replace_complex_entries(attempt.get_actual(index)))
    return [array for array in arrays if array.dtype.kind in "biuf"]


def has_no_value(attempt: Attempt, index: int) -> bool:
    """Return whether the case ended in an exception or in NaN."""
    arrays = _list_numeric_arrays(attempt, index)
    return bool(attempt.outcomes[index].error) or any(np.isnan(array).any() for array in arrays)


def is_distinctive(attempt: Attempt, index: int) -> bool:
    """Return whether the result has no NaN, and has an entry that is not an integer."""
    return not has_no_value(attempt, index) and any(
        map(has_fraction, _list_numeric_arrays(attempt, index))
    )


def _has_same_origin(attempt: Attempt, variant: Any, variant_outcome: Outcome) -> bool:
    """Return whether the NaN or the exception of the answer arose as that of `variant` did.

    The same operation must have failed first, and the answer must not use a function whose
    omission is the mistake.
    """
    errors = attempt.outcomes[attempt.reported_index].floating_point_errors
    if list(errors)[:1] != list(variant_outcome.floating_point_errors)[:1]:
        return False
    omitted_names = collect_names(attempt.suite.reference) - collect_names(variant)
    return omitted_names.isdisjoint(collect_names(attempt.answer))
