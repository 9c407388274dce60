"""The test cases of one exercise, and the comparison of outcomes on them."""

import inspect
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from dimred_lib.exercises._engine import symptoms
from dimred_lib.exercises._engine.execution import Outcome, call_with_copies
from dimred_lib.exercises._engine.registry import Sheet
from dimred_lib.exercises._engine.values import (
    list_arrays,
    normalise_value,
    replace_complex_entries,
)
from dimred_lib.exercises.exercise import Case, Exercise

DEFAULT_TOLERANCE = 1e-6
FLOAT32_TOLERANCE = 1e-4
PAPER_TOLERANCE = 5e-3  # Three significant figures are sufficient.


def generate_cases(exercise: Exercise, seed: int = 0) -> list[Case]:
    """Return the test cases of an exercise. The seed is fixed, so a check is reproducible."""
    if exercise.inputs is None:
        return [Case()]
    return list(exercise.inputs(np.random.default_rng(seed)))


class Suite:
    """The test cases of one exercise, and the value that the reference returns for each."""

    def __init__(self, sheet: Sheet, exercise: Exercise, seed: int = 0) -> None:
        self.sheet = sheet
        self.exercise = exercise
        self.name = exercise.name
        self.is_on_paper = exercise.inputs is None
        self.cases = generate_cases(exercise, seed)
        self.reference = sheet.build_reference(self.name)
        self.parameters = (
            [] if self.is_on_paper else list(inspect.signature(self.reference).parameters)
        )
        self.expected_values = []
        for outcome in self.run_cases(self.reference):
            if outcome.error:
                message = f"The solution of {self.name!r} raised {outcome.error!r}."
                raise RuntimeError(message) from outcome.error
            self.expected_values.append(normalise_value(outcome.value, outcome.value))

    def run_case(self, answer: Any, case: Case) -> Outcome:
        return Outcome(answer) if self.is_on_paper else call_with_copies(answer, case.arguments)

    def run_cases(self, answer: Any) -> list[Outcome]:
        return [self.run_case(answer, case) for case in self.cases]

    def name_arguments(self, case: Case) -> dict[str, Any]:
        return dict(zip(self.parameters, case.arguments, strict=False))

    def diagnose_case(self, outcome: Outcome, case: Case, expected: Any) -> str | None:
        """Return the symptom of a failed case, or None if the case passes."""
        call = symptoms.format_call(self.name, self.name_arguments(case))
        call_line = "" if self.is_on_paper else f"\n{call}"
        if outcome.error:
            signature = f"{self.name}({', '.join(self.parameters)})"
            return symptoms.describe_exception(outcome, signature) + call_line
        if outcome.value is None:
            return "Your function returned `None`. Is a `return` missing?"
        if outcome.mutated_argument_index is not None:
            parameter = self.parameters[outcome.mutated_argument_index]
            return symptoms.describe_mutated_argument(parameter)

        actual = normalise_value(outcome.value, expected)
        if reason := symptoms.describe_structure_mismatch(actual, expected):
            return reason + call_line
        if reason := symptoms.describe_invalid_entries(actual, expected, outcome):
            return reason + call_line
        if self.exercise.fault:
            return self.exercise.fault(actual, *case.arguments)
        if self.are_values_equivalent(actual, expected):
            return None
        return symptoms.GENERIC_MISMATCH_MESSAGE

    def passes_case(self, answer: Any, case: Case, expected: Any) -> bool:
        """Return whether a trial answer passes a case, which need not be one of `cases`."""
        outcome = self.run_case(answer, case)
        try:
            return self.diagnose_case(outcome, case, expected) is None
        except Exception:
            return False  # The exercise's validator may not be written for such a result or input.

    def are_outcomes_equivalent(self, outcome: Outcome, other: Outcome, expected: Any) -> bool:
        """Return whether two answers behave alike on the case whose result is `expected`."""
        if outcome.error or other.error:
            return repr(outcome.error) == repr(other.error)
        if outcome.mutated_argument_index != other.mutated_argument_index:
            return False
        if outcome.value is None and other.value is None:
            return True
        other_value = replace_complex_entries(normalise_value(other.value, expected))
        actual = replace_complex_entries(normalise_value(outcome.value, expected))
        if any(array.dtype == object for array in list_arrays(other_value)):
            return False
        if symptoms.describe_structure_mismatch(actual, other_value):
            return False
        return self.matches_candidate(actual, other_value)

    def matches_candidate(self, actual: Any, candidate: Any) -> bool:
        """Compare `actual` with a value that a diagnosis proposes in place of the expected one."""
        try:
            return self.are_values_equivalent(actual, candidate)
        except Exception:
            return False  # The exercise's comparison may assume the expected shapes and dtypes.

    def are_values_equivalent(self, actual: Any, expected: Any) -> bool:
        """Apply the exercise's comparison to two normalised values of equal shape."""
        return self.exercise.compare(actual, expected, self._get_tolerance(actual))

    def _get_tolerance(self, actual: Any) -> float:
        if self.exercise.tolerance:
            return self.exercise.tolerance
        if self.is_on_paper:
            return PAPER_TOLERANCE
        is_float32 = any(array.dtype == np.float32 for array in list_arrays(actual))
        return FLOAT32_TOLERANCE if is_float32 else DEFAULT_TOLERANCE


class HoldoutCase(NamedTuple):
    """A case from another seed, with the expected value and the outcome of the answer."""

    case: Case
    expected: Any
    outcome: Outcome


@dataclass(frozen=True)
class Attempt:
    """An answer, its outcome on each case, and the symptom of each failed case by index."""

    suite: Suite
    answer: Any
    outcomes: list[Outcome]
    symptoms: dict[int, str]
    # Further cases, which `diagnosis.matching` generates if it needs them.
    holdout: list[HoldoutCase] = field(default_factory=list)

    @property
    def reported_index(self) -> int:
        """The index of the failed case that the feedback is about: one without a note if any."""
        return min(self.symptoms, key=lambda index: (bool(self.suite.cases[index].note), index))

    @property
    def comparable_indices(self) -> list[int]:
        """The indices of the failed cases that are of the same kind as the reported one.

        A case with a note is special, and may fail for a second reason.
        """
        cases = self.suite.cases
        return [index for index in self.symptoms if not cases[index].note] or [self.reported_index]

    def get_actual(self, index: int) -> Any:
        return normalise_value(self.outcomes[index].value, self.suite.expected_values[index])

    def is_reproduced_by(self, outcome: Outcome, index: int) -> bool:
        """Return whether another answer's `outcome` on the case `index` equals this answer's."""
        expected = self.suite.expected_values[index]
        return self.suite.are_outcomes_equivalent(self.outcomes[index], outcome, expected)
