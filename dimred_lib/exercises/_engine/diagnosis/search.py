"""Search for one fault that explains a wrong answer, by mutating the answer and the solution.

A mutant of the learner's code that passes the cases locates the fault in that code. A mutant of
the solution that behaves like the answer names the fault, however the answer is written.
"""

import ast
import inspect
import textwrap
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

from dimred_lib.exercises._engine import markers
from dimred_lib.exercises._engine.diagnosis.matching import (
    count_reproduced_cases,
    is_distinctive,
)
from dimred_lib.exercises._engine.diagnosis.mutation import Mutation, Program
from dimred_lib.exercises._engine.introspection import (
    format_location,
    may_have_side_effects,
    parse_functions,
)
from dimred_lib.exercises._engine.monitoring import Limits
from dimred_lib.exercises._engine.suite import Attempt
from dimred_lib.exercises._engine.values import list_arrays

# Integers can agree by chance on fewer failed cases than this.
MIN_DISCRETE_FAILURE_COUNT = 3
MIN_ORDINARY_CASE_COUNT = 3
MAX_QUOTED_LENGTH = 50


def locate_fault(attempt: Attempt, limits: Limits) -> str | None:
    """Describe the one change that corrects the learner's code, and its line."""
    suite, answer = attempt.suite, attempt.answer
    definitions = parse_functions(answer)
    if answer not in definitions or may_have_side_effects(answer):
        return None
    namespace = answer.__globals__ | inspect.getclosurevars(answer).nonlocals
    program = Program(ast.Module([*definitions.values()]), definitions[answer].name, namespace)
    # A special case may fail for a second reason, such as integer overflow.
    indices = [index for index, case in enumerate(suite.cases) if not case.note]
    if attempt.reported_index not in indices or len(indices) < MIN_ORDINARY_CASE_COUNT:
        indices = list(range(len(suite.cases)))
    indices.sort(key=lambda index: index not in attempt.symptoms)

    def passes_all_cases(function: Any) -> bool:
        return all(
            suite.passes_case(function, suite.cases[index], suite.expected_values[index])
            for index in indices
        ) and all(
            suite.passes_case(function, case, expected) for case, expected, _ in attempt.holdout
        )

    if limits.call(passes_all_cases, program.build_function({})):
        return None  # The source file was edited after the function was defined.
    has_missing_values = any(
        isinstance(value, np.ndarray) and value.dtype.kind == "f" and np.isnan(value).any()
        for value in suite.cases[attempt.reported_index].arguments
    )
    corrections = partial(program.remove_faults, has_missing_values)
    mutation = _select_mutation(
        attempt, _filter_mutations(program, corrections(), passes_all_cases, limits)
    )
    if mutation is None:
        return None
    # If the same fault can be removed in several places, prefer one that suits the special cases.
    indices += [index for index in range(len(suite.cases)) if index not in indices]
    message = mutation.message
    if not limits.call(passes_all_cases, program.build_function(mutation.replacements)):
        alternatives = (other for other in corrections() if other.message == message)
        mutation = next(
            _filter_mutations(program, alternatives, passes_all_cases, limits), mutation
        )
    nodes = [
        (function, node)
        for function, definition in definitions.items()
        for node in ast.walk(definition)
        if node in mutation.replacements and isinstance(node, ast.expr)
    ]
    expression = ast.unparse(nodes[0][1])
    is_quotable = len(nodes) == 1 and len(expression) <= MAX_QUOTED_LENGTH
    subject = f"`{expression}`" if is_quotable else "the code below"
    locations = dict.fromkeys(
        f"\nat {format_location(function.__code__, node.lineno)}" for function, node in nodes
    )
    # Another change may be algebraically equivalent, and closer to what the learner intended.
    advice = f"Correcting {subject} is one way to remove this failure."
    return f"{mutation.message} {advice}{''.join(locations)}"


def name_fault(attempt: Attempt, limits: Limits) -> str | None:
    """Describe the one fault that makes the solution behave like the answer."""
    suite = attempt.suite
    if not is_distinctive(attempt, attempt.reported_index):
        return None  # Too many faults end in the same integers, in NaN or in the same exception.
    if all(_is_trivial(attempt, index) for index in attempt.comparable_indices):
        return None  # Any fault that cancels a step of the solution ends in such a result.
    if suite.cases[attempt.reported_index].note:
        return None  # The note says more than a mutant that fits one special case.
    source = markers.extract_solution_code(suite.sheet.get_source(suite.name))
    tree = ast.parse(textwrap.dedent(source))
    if suite.name not in [node.name for node in tree.body if isinstance(node, ast.FunctionDef)]:
        return None
    program = Program(tree, suite.name, dict(suite.reference.__globals__))

    def reproduces_answer(function: Any) -> bool:
        return count_reproduced_cases(attempt, function) > 0

    mutations = _filter_mutations(program, program.inject_faults(), reproduces_answer, limits)
    if mutation := _select_mutation(attempt, mutations):
        return f"Your results are those of a solution with this one error. {mutation.message}"
    return None


def _is_trivial(attempt: Attempt, index: int) -> bool:
    """Return whether a part of the result is zero, constant or an unchanged argument.

    A part does not count if the expected one has the same property.
    """
    arguments = attempt.suite.cases[index].arguments

    def is_trivial(array: np.ndarray) -> bool:
        if array.dtype.kind not in "biuf":
            return False
        is_constant = np.allclose(array, array.flat[0] if array.size > 1 else 0, rtol=1e-9)
        return is_constant or any(np.array_equal(array, argument) for argument in arguments)

    actual_count, expected_count = (
        sum(map(is_trivial, list_arrays(value)))
        for value in (attempt.get_actual(index), attempt.suite.expected_values[index])
    )
    return actual_count > expected_count


def _filter_mutations(
    program: Program,
    mutations: Iterable[Mutation],
    predicate: Callable[[Any], bool],
    limits: Limits,
) -> Iterator[Mutation]:
    """Yield the mutations whose mutant satisfies `predicate` within the limits."""
    for mutation in mutations:
        if limits.is_exhausted:
            return
        mutant = program.build_function(mutation.replacements)
        if mutant and limits.call(predicate, mutant):
            yield mutation


def _select_mutation(attempt: Attempt, mutations: Iterator[Mutation]) -> Mutation | None:
    """Return the first mutation. If the evidence is weak, no other fault may fit it as well."""
    first = next(mutations, None)
    results = {repr(attempt.outcomes[index].value) for index in attempt.symptoms}
    is_strong = len(results) >= MIN_DISCRETE_FAILURE_COUNT or any(
        is_distinctive(attempt, index) or attempt.outcomes[index].error
        for index in attempt.symptoms
    )
    if first is None or is_strong or all(other.message == first.message for other in mutations):
        return first
    return None
