"""Find a condition on the input under which a wrong answer is right."""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any

import numpy as np

from dimred_lib.exercises._engine.diagnosis.matching import is_distinctive
from dimred_lib.exercises._engine.introspection import may_have_side_effects
from dimred_lib.exercises._engine.monitoring import Limits
from dimred_lib.exercises._engine.suite import Attempt
from dimred_lib.exercises._engine.values import has_fraction, list_arrays, normalise_value
from dimred_lib.exercises.exercise import Case

type Transform = Callable[[np.ndarray], np.ndarray]


def _is_float_matrix(array: np.ndarray) -> bool:
    return array.ndim == 2 and array.dtype.kind == "f"


def _is_float_vector(array: np.ndarray) -> bool:
    return array.ndim == 1 and array.dtype.kind == "f"


def _is_label_vector(array: np.ndarray) -> bool:
    return array.ndim == 1 and array.dtype.kind in "iU"


# The message, the arguments that the condition applies to, and the transform that establishes it.
type Condition = tuple[str, Callable[[np.ndarray], bool], Transform]

_TYPE_CONDITIONS: list[Condition] = [
    (
        "the labels in {} are 0, 1, 2, …: do not use a label as an index",
        _is_label_vector,
        lambda labels: np.unique(labels, return_inverse=True)[1],
    ),
    (
        "{} has no missing value: look at how NaN is treated",
        lambda array: array.dtype.kind == "f" and bool(np.isnan(array).any()),
        lambda array: np.nan_to_num(array, nan=1.5),
    ),
    ("{} is sorted, which the task does not promise", lambda array: array.ndim == 1, np.sort),
]
_VALUE_CONDITIONS: list[Condition] = [
    (
        "the columns of {} have mean 0: look at where the mean is subtracted or added",
        _is_float_matrix,
        lambda D: D - np.nanmean(D, axis=0),
    ),
    (
        "the columns of {} have standard deviation 1: look at how they are scaled",
        _is_float_matrix,
        lambda D: D / np.nanstd(D, axis=0),
    ),
    (
        "{} has length 1: look at how it is normalised",
        _is_float_vector,
        lambda v: v / np.linalg.norm(v),
    ),
    ("{} is zero: look at where it is subtracted or added", _is_float_vector, np.zeros_like),
]

# Properties of an argument, which may separate the passed from the failed cases.
_PROPERTIES: dict[str, Callable[[Any], bool]] = {
    "`{}` is square": lambda value: np.ndim(value) == 2 and value.shape[0] == value.shape[1],
    "`{}` has at least as many rows as columns": (
        lambda value: np.ndim(value) == 2 and value.shape[0] >= value.shape[1]
    ),
    "`{}` has more rows than columns": (
        lambda value: np.ndim(value) == 2 and value.shape[0] > value.shape[1]
    ),
    "`{}` has no more rows than columns": (
        lambda value: np.ndim(value) == 2 and value.shape[0] <= value.shape[1]
    ),
    "`{}` is 1": lambda value: isinstance(value, int) and value == 1,
    "`{}` is 0": lambda value: isinstance(value, int) and value == 0,
}


def diagnose_integer_input(attempt: Attempt, limits: Limits) -> str | None:
    """Describe a failure that disappears when the same values are passed in a wider dtype."""
    index = attempt.reported_index
    arguments = attempt.suite.cases[index].arguments
    integer_indices = _select_arguments(arguments, lambda array: array.dtype.kind in "iu")
    narrow_indices = _select_arguments(
        arguments, lambda array: array.dtype.kind in "iu" and array.itemsize < 4
    )
    if narrow_indices and _passes_after(attempt, limits, narrow_indices, lambda a: a.astype(int)):
        return (
            f"It is right for wider types, but not for {arguments[narrow_indices[0]].dtype} "
            "input, whose arithmetic wraps around: convert it to float first."
        )
    # Labels and indices must stay integers, so each matrix is also converted by itself.
    for indices in _list_subsets(integer_indices):
        if _passes_after(attempt, limits, indices, lambda array: array.astype(float)):
            return (
                f"It is right if {_format_names(attempt, indices)} holds floats, but not for the "
                "same values as integers. An integer array cannot store a fraction, NaN or "
                "infinity: convert to float first."
            )
    return None


def diagnose_assumption(attempt: Attempt, limits: Limits) -> str | None:
    """Describe a transform of the input that makes each failed case pass."""
    suite, indices = attempt.suite, attempt.comparable_indices
    arguments = suite.cases[attempt.reported_index].arguments
    is_strong = (
        len(indices) > 2
        or attempt.outcomes[indices[0]].error
        or is_distinctive(attempt, indices[0])
    )
    conditions = _TYPE_CONDITIONS if is_strong else []
    # Any change of values may remove what is special about a case with a note.
    if is_distinctive(attempt, indices[0]) and not suite.cases[indices[0]].note:
        conditions = _TYPE_CONDITIONS + _VALUE_CONDITIONS
    for message, applies, transform in conditions:
        for subset in _list_subsets(_select_arguments(arguments, applies)):
            if _passes_after(attempt, limits, subset, transform):
                return f"It is right only if {message.format(_format_names(attempt, subset))}."
    if may_have_side_effects(attempt.answer):
        return None  # With swapped arguments, it might write to another path.
    for first, second in combinations(range(len(arguments)), 2):

        def call_swapped(*values: Any, first: int = first, second: int = second) -> Any:
            swapped = list(values)
            swapped[first], swapped[second] = values[second], values[first]
            return attempt.answer(*swapped)

        cases = zip(suite.cases, suite.expected_values, strict=True)
        if all(limits.call(suite.passes_case, call_swapped, *pair) for pair in cases):
            signature = f"{suite.name}({', '.join(suite.parameters)})"
            names = _format_names(attempt, [first, second])
            return f"It is right if {names} are swapped. The check calls `{signature}`."
    return None


def describe_constant_result(attempt: Attempt) -> str | None:
    """Describe an answer whose result does not depend on its input."""
    values = {repr(outcome.value) for outcome in attempt.outcomes}
    outcome = attempt.outcomes[attempt.reported_index]
    if len(values) == 1 < len(attempt.outcomes) and not (
        outcome.error or outcome.floating_point_errors
    ):
        return "Your function returns the same result for every input."
    return None


def describe_passing_inputs(attempt: Attempt) -> str | None:
    """Describe a property that all passed cases without a note have, and no failed one has."""
    suite = attempt.suite
    cases = {index: case for index, case in enumerate(suite.cases) if not case.note}
    # One passed case has some property by chance, unless the others cannot even run.
    min_passed_count = 1 if attempt.outcomes[attempt.reported_index].error else 2
    if not min_passed_count <= len(cases.keys() - attempt.symptoms) < len(cases):
        return None
    for argument_index, parameter in enumerate(suite.parameters):
        values = {
            i: case.arguments[argument_index : argument_index + 1] for i, case in cases.items()
        }
        for description, holds in _PROPERTIES.items():
            if all(
                value
                and (hasattr(value[0], "shape") or np.isscalar(value[0]))
                and holds(value[0]) != (index in attempt.symptoms)
                for index, value in values.items()
            ):
                return f"It passes only the inputs in which {description.format(parameter)}."
    return None


def _select_arguments(arguments: tuple, predicate: Callable[[np.ndarray], bool]) -> list[int]:
    return [
        index
        for index, value in enumerate(arguments)
        if isinstance(value, np.ndarray) and predicate(value)
    ]


def _list_subsets(indices: list[int]) -> Iterator[list[int]]:
    """Yield each index by itself, and then all together."""
    yield from ([index] for index in indices)
    if len(indices) > 1:
        yield indices


def _format_names(attempt: Attempt, indices: list[int]) -> str:
    return " and ".join(f"`{attempt.suite.parameters[index]}`" for index in indices)


def _passes_after(
    attempt: Attempt, limits: Limits, argument_indices: list[int], transform: Transform
) -> bool:
    """Return whether each comparable failed case passes once its arguments are transformed."""
    suite = attempt.suite

    def passes_changed_case(index: int) -> bool:
        try:
            case = Case(
                *(
                    transform(value) if argument_index in argument_indices else value
                    for argument_index, value in enumerate(suite.cases[index].arguments)
                )
            )
        except TypeError, ValueError, AttributeError:
            return False  # The argument has another type in this case.
        outcome = suite.run_case(suite.reference, case)
        if outcome.error:
            return False
        expected = normalise_value(outcome.value, outcome.value)
        # A part that has become a whole number or NaN is one that a wrong answer can reach too.
        if _count_fractional_parts(expected) < _count_fractional_parts(
            suite.expected_values[index]
        ):
            return False
        return suite.passes_case(attempt.answer, case, expected)

    return all(limits.call(passes_changed_case, index) for index in attempt.comparable_indices)


def _count_fractional_parts(value: Any) -> int:
    return sum(map(has_fraction, list_arrays(value)))
