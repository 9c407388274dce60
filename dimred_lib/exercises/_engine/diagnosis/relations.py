"""Describe how a wrong result relates to the expected one: a factor, an offset, an order.

A relation is reported only if it holds on every comparable failed case.
"""

from collections.abc import Callable, Iterator
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from dimred_lib.exercises._engine.diagnosis.matching import is_distinctive
from dimred_lib.exercises._engine.suite import Attempt
from dimred_lib.exercises._engine.symptoms import describe_structure_mismatch, format_worst_entry
from dimred_lib.exercises._engine.values import has_fraction, is_small_integer, normalise_value
from dimred_lib.exercises.compare import by_rows, close, same_svd, up_to_sign

PERMUTED_PARTS_MESSAGE = "The parts of your answer are right, but in the wrong order."
UNEXPLAINED_PART_SUFFIX = "is the first that is wrong."
ROUNDING_ADVICE = "Did you round it? Return all digits"
# These relations are their own cause.
CONCLUSIVE_SUFFIXES = (PERMUTED_PARTS_MESSAGE, f"{ROUNDING_ADVICE}.")
MAX_PERMUTED_PARTS = 4
# A relation with a fitted factor or offset needs this many distinct expected values.
MIN_FITTED_VALUE_COUNT = 3
MAX_CHANCE_SIZE = 5  # One integer result of at most this size may satisfy a relation by chance.
MAX_ROUNDING_ERROR = 0.05
MAX_SMALL_ERROR = 2e-3

_LOG_ADVICE = "a logarithm has the wrong base"
_FUNCTIONS: dict[str, Callable[[np.ndarray], Any]] = {
    "has the wrong sign": np.negative,
    "is transposed: rows and columns are swapped": np.transpose,
    "is in reverse order": lambda x: x[::-1],
    "has its columns in reverse order": lambda x: x[:, ::-1],
    "has lost its signs: it is the absolute value of the expected one": np.abs,
    "is the square of the expected one: a square root is missing": np.square,
    "is the square root of the expected one": np.sqrt,
    "is the reciprocal of the expected one: a ratio is inverted": lambda x: 1 / x,
    "is 1 minus the expected one: it is the complement": lambda x: 1 - x,
    "is 100 times the expected one, as a percentage would be": lambda x: 100 * x,
    "is 100 times too small, as a fraction in place of a percentage would be": lambda x: x / 100,
    f"is ln 2 times the expected one: {_LOG_ADVICE}": lambda x: x * np.log(2),
    f"is the expected one over ln 2: {_LOG_ADVICE}": lambda x: x / np.log(2),
    f"is log₁₀ 2 times the expected one: {_LOG_ADVICE}": lambda x: x * np.log10(2),
    f"is the expected one over ln 10: {_LOG_ADVICE}": lambda x: x / np.log(10),
    "is the logarithm of the expected one": np.log,
    "is the base-2 logarithm of the expected one": np.log2,
    "is the exponential of the expected one": np.exp,
    "is too large by a factor of 2": lambda x: 2 * x,
    "is too small by a factor of 2": lambda x: x / 2,
    "is too large by exactly 1": lambda x: x + 1,
    "is too small by exactly 1": lambda x: x - 1,
    "is the cumulative sum of the expected one": lambda x: np.cumsum(x, axis=-1),
    "has the separate terms, where their cumulative sum is expected": lambda x: np.diff(
        x, prepend=0
    ),
    "has 0 in place of each negative entry": lambda x: np.maximum(x, 0),
    "is the expected one divided by its total": lambda x: x / x.sum() if x.size > 1 else x,
    "is sorted, but must keep the order of the input": np.sort,
    "is truncated to integers: this happens when floats are stored in an integer array": lambda x: (
        np.trunc(x) if np.trunc(x).any() else x
    ),
}
# For a result of the wrong shape: functions of the expected value, and of the actual value.
_REDUCTIONS: dict[str, Callable[[np.ndarray], Any]] = {
    "diagonal": lambda x: x.diagonal(),  # The row sums of a diagonal matrix equal it.
    "sum": np.sum,
    "mean": np.mean,
    "row sums": lambda x: x.sum(axis=1),
    "column sums": lambda x: x.sum(axis=0),
    "last entry": lambda x: x[-1],
}
_SIZE_FACTORS: dict[str, Callable[[float], float]] = {
    "n": lambda n: n,
    "n − 1": lambda n: n - 1,
    "n / (n − 1)": lambda n: n / (n - 1),
    "√n": np.sqrt,
    "√(n − 1)": lambda n: np.sqrt(n - 1),
    "√(n / (n − 1))": lambda n: np.sqrt(n / (n - 1)),
    "n²": lambda n: n**2,
}


class _Part(NamedTuple):
    """The actual and the expected value of a result, or of one element of a tuple, in one case."""

    actual: Any
    expected: Any
    are_equivalent: Callable[[Any, Any], bool]
    arguments: dict[str, Any]

    def equals(self, candidate: Any) -> bool:
        """Return whether the actual value is equivalent to `candidate`."""
        candidate = np.asarray(candidate)
        return (
            candidate.shape == self.actual.shape
            and bool(np.isfinite(candidate).any())
            and self.are_equivalent(self.actual, candidate)
        )


def describe_relation(attempt: Attempt) -> str | None:
    """Name the wrong part of the result, and its relation to the expected value if it has one."""
    if any(attempt.outcomes[index].error for index in attempt.comparable_indices):
        return None
    if _has_permuted_parts(attempt):
        return PERMUTED_PARTS_MESSAGE
    part_index = _find_wrong_part(attempt)
    parts = [_get_part(attempt, index, part_index) for index in attempt.comparable_indices]
    subject = "Your result" if part_index is None else f"Part {part_index + 1} of your answer"
    is_numeric = all(_is_numeric(part.actual) and _is_numeric(part.expected) for part in parts)
    is_reliable = is_numeric and (
        attempt.suite.is_on_paper
        or len(parts) > 1
        or is_distinctive(attempt, attempt.reported_index)
        or parts[0].expected.size > MAX_CHANCE_SIZE
    )
    if is_reliable and (relation := _find_common_relation(parts, attempt.suite.is_on_paper)):
        return f"{subject} {relation}."
    return None if part_index is None else f"{subject} {UNEXPLAINED_PART_SUFFIX}"


def describe_worst_entry(attempt: Attempt) -> str | None:
    """Describe the largest error in the first wrong part, ignoring signs that may be chosen."""
    part_index = _find_wrong_part(attempt)
    part = _get_part(attempt, attempt.reported_index, part_index)
    if not _is_numeric(part.actual) or part.actual.shape != part.expected.shape:
        return None
    label = "yours" if part_index is None else f"yours[{part_index}]"
    return format_worst_entry(label, part.actual, _align_signs(part))


def _is_numeric(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.size > 0


def _has_permuted_parts(attempt: Attempt) -> bool:
    suite, index = attempt.suite, attempt.reported_index
    if not isinstance(attempt.get_actual(index), tuple):
        return False

    def passes_in_order(order: tuple[int, ...], index: int) -> bool:
        expected, value = suite.expected_values[index], attempt.outcomes[index].value
        if not isinstance(attempt.get_actual(index), tuple):
            return False
        actual = normalise_value([list(value)[part_index] for part_index in order], expected)
        return not describe_structure_mismatch(actual, expected) and suite.matches_candidate(
            actual, expected
        )

    part_count = len(suite.expected_values[index])
    orders = list(permutations(range(part_count)))[1:] if part_count <= MAX_PERMUTED_PARTS else []
    return any(
        all(passes_in_order(order, i) for i in attempt.comparable_indices) for order in orders
    )


def _find_wrong_part(attempt: Attempt) -> int | None:
    """Return the index of the first wrong element if the reported result is a tuple."""
    if not all(isinstance(attempt.get_actual(i), tuple) for i in attempt.comparable_indices):
        return None
    for part_index in range(len(attempt.get_actual(attempt.reported_index))):
        part = _get_part(attempt, attempt.reported_index, part_index)
        if describe_structure_mismatch(part.actual, part.expected) or not part.are_equivalent(
            part.actual, part.expected
        ):
            return part_index
    return None


def _get_part(attempt: Attempt, index: int, part_index: int | None) -> _Part:
    suite = attempt.suite
    actual, expected = attempt.get_actual(index), suite.expected_values[index]
    arguments = suite.name_arguments(suite.cases[index])
    if part_index is None:
        return _Part(actual, expected, suite.matches_candidate, arguments)

    def are_equivalent(first: Any, second: Any) -> bool:
        if suite.exercise.compare is same_svd:  # Its parts change sign together.
            return (up_to_sign, close, by_rows(up_to_sign))[part_index](first, second, 1e-6)
        before, after = expected[:part_index], expected[part_index + 1 :]
        return suite.matches_candidate((*before, first, *after), (*before, second, *after))

    return _Part(actual[part_index], expected[part_index], are_equivalent, arguments)


def _align_signs(part: _Part) -> np.ndarray:
    """Return the expected value with the signs of the actual one, if the exercise permits that."""
    for axis in range(part.expected.ndim) if part.expected.dtype.kind == "f" else ():
        products = (part.actual * part.expected).sum(axis=axis, keepdims=True)
        aligned = np.where(products < 0, -part.expected, part.expected)
        if (products < 0).any() and part.are_equivalent(aligned, part.expected):
            return aligned
    return part.expected


def _find_common_relation(parts: list[_Part], is_on_paper: bool) -> str | None:
    value_count = len({round(float(x), 9) for part in parts for x in part.expected.flat[:20]})
    if (
        value_count < MIN_FITTED_VALUE_COUNT
        and not is_on_paper
        and is_small_integer(parts[0].expected)
    ):
        return None
    can_fit = value_count >= MIN_FITTED_VALUE_COUNT
    relations = list(_list_relations(parts[0], can_fit, is_on_paper))
    for part in parts[1:]:
        holding_relations = set(_list_relations(part, can_fit, is_on_paper)) if relations else ()
        relations = [relation for relation in relations if relation in holding_relations]
    if is_on_paper and parts[0].expected.size == 1:
        # One number may satisfy a relation by chance, so the cause after the colon is omitted.
        is_small = is_small_integer(parts[0].actual)
        relations = [
            relation if relation.startswith("is close") else relation.partition(":")[0]
            for relation in relations
            if not is_small or "wrong sign" in relation or "is close" in relation
        ]
    return relations[0] if relations else None


def _list_relations(part: _Part, can_fit: bool, is_on_paper: bool) -> Iterator[str]:
    """Yield the relations that hold in one case, from the most to the least specific."""
    if part.actual.shape != part.expected.shape:
        yield from _list_shape_relations(part)
        return
    if part.expected.dtype.kind == "b":
        if part.equals(~part.expected):
            yield "is the negation of the expected one"
        return
    actual, expected = part.actual.astype(float), _align_signs(part).astype(float)
    is_missing = np.isnan(actual)
    for name, value in part.arguments.items() if is_missing.any() else ():
        is_float_array = isinstance(value, np.ndarray) and value.dtype.kind == "f"
        if is_float_array and np.array_equal(is_missing, np.isnan(value)):
            yield f"still has NaN wherever `{name}` has a missing value"
    if actual.size > 1 and not actual.any():
        yield "is 0 in every entry"
    if is_on_paper and part.expected.dtype.kind == "f" and _is_rounded(actual, expected):
        yield "is close: keep at least three significant figures"
    for relation, function in _FUNCTIONS.items():
        candidate = _apply_function(function, expected)
        if candidate is not None and part.equals(candidate):
            yield relation
    if is_on_paper and part.expected.dtype.kind == "f" and close(actual, expected, 0.02):
        yield "is close: keep at least three significant figures in every step"
    for decimals in range(1, 7) if has_fraction(expected) else ():
        if np.allclose(actual, expected.round(decimals), rtol=1e-12, atol=0):
            yield f"is right to {decimals} decimals only. {ROUNDING_ADVICE}"
    yield from _list_factors(part, actual, expected, can_fit)
    if can_fit:
        yield from _list_offsets(part, actual, expected)
    if expected.size >= MIN_FITTED_VALUE_COUNT:
        yield from _list_structural_relations(part, actual, expected)
    if (
        not is_on_paper
        and part.expected.dtype.kind == "f"
        and close(actual, expected, MAX_SMALL_ERROR)
    ):
        yield (
            "is close to the expected one, but not close enough. Look for an approximation: an "
            "added ε, a loss of digits in a subtraction, or an iteration that stops early"
        )


def _apply_function(function: Callable[[np.ndarray], Any], array: np.ndarray) -> np.ndarray | None:
    """Return `function(array)`, or None if the array has too few axes for the function."""
    try:
        return np.asarray(function(array))
    except ValueError, IndexError:
        return None


def _is_rounded(actual: np.ndarray, expected: np.ndarray) -> bool:
    """Return whether `actual` is `expected` to one or two significant figures, and is close."""
    return close(actual, expected, MAX_ROUNDING_ERROR) and all(
        entry in [other, *(float(f"{other:.{digits}g}") for digits in (1, 2, 3))]
        for entry, other in zip(actual.flat, expected.flat, strict=True)
    )


def _list_shape_relations(part: _Part) -> Iterator[str]:
    actual, expected = part.actual.astype(float), part.expected.astype(float)
    if part.expected.dtype.kind == "b" and np.array_equal(np.flatnonzero(expected), actual):
        yield "lists the indices, where a Boolean mask is expected"
    if part.actual.dtype.kind == "b" and np.array_equal(
        np.flatnonzero(actual), np.sort(expected, None)
    ):
        yield "is a Boolean mask, where the indices are expected"
    for name, function in _REDUCTIONS.items():
        for source, target, relation in [
            (expected, actual, f"is only the {name} of the expected one"),
            (actual, expected, f"is one step short: the task asks for its {name}"),
        ]:
            reduced = _apply_function(function, source)
            if (
                reduced is not None
                and reduced.shape == target.shape
                and close(reduced, target, 1e-6)
            ):
                yield relation
    if actual.ndim == expected.ndim:
        overlap = tuple(slice(min(pair)) for pair in zip(actual.shape, expected.shape, strict=True))
        if actual[overlap].size > 1 and up_to_sign(actual[overlap], expected[overlap], 1e-6):
            amount = "many" if actual.size > expected.size else "few"
            yield f"starts with the right entries, but has too {amount}: look at the end of a slice"


def _list_factors(
    part: _Part, actual: np.ndarray, expected: np.ndarray, can_fit: bool
) -> Iterator[str]:
    is_finite = np.isfinite(expected)
    ratio = np.linalg.norm(actual[is_finite]) / np.linalg.norm(expected[is_finite])
    if not 1e-12 < ratio < np.inf or abs(ratio - 1) < 1e-4:
        return
    factor = next((f for f in (ratio, -ratio) if part.equals(f * expected)), None)
    if factor is None:
        return
    if can_fit:
        yield f"is {factor:.5g} times what it should be"
    for description, size in _list_sizes(part.arguments):
        for formula, function in _SIZE_FACTORS.items():
            for direction, exponent in [("large", 1), ("small", -1)]:
                if np.isclose(factor**exponent, function(np.float64(size)), rtol=1e-6):
                    yield f"is too {direction} by the factor {formula}, where n is {description}"
    if len(np.unique(np.abs(expected))) > 1:
        yield "has the right proportions but the wrong scale: look at what it is divided by"


def _list_sizes(arguments: dict[str, Any]) -> Iterator[tuple[str, float]]:
    for name, value in arguments.items():
        if isinstance(value, int | float | np.integer):
            yield f"`{name}`", float(value)
        elif isinstance(value, np.ndarray):
            nouns = ("entries",) if value.ndim == 1 else ("rows", "columns")
            for noun, length in zip(nouns, value.shape, strict=False):
                yield f"the number of {noun} of `{name}`", length


def _list_offsets(part: _Part, actual: np.ndarray, expected: np.ndarray) -> Iterator[str]:
    offset = np.mean(actual - expected)
    if part.equals(expected + offset):
        yield f"differs from the expected one by the constant {offset:.5g}"
        if expected.size > 1:
            yield "differs from the expected one by the same amount in every entry"


def _list_structural_relations(
    part: _Part, actual: np.ndarray, expected: np.ndarray
) -> Iterator[str]:
    if expected.ndim == 1 and close(np.sort(actual), np.sort(expected), 1e-6):
        yield "has the right entries in the wrong order"
    if expected.ndim != 2:
        return
    for noun, axis in [("column", 0), ("row", 1)]:
        if expected.shape[axis] < 2:
            continue
        lengths = np.linalg.norm(expected, axis=axis, keepdims=True)
        scales = (actual * expected).sum(axis=axis, keepdims=True) / np.where(
            lengths, lengths, 1
        ) ** 2
        if part.equals(np.where(scales < 0, -expected, expected)):
            yield f"has the wrong sign in some {noun}s"
        if (np.abs(scales) > 1e-9).all() and part.equals(expected * scales):
            if np.allclose(lengths, 1):
                yield f"has {noun}s of the right direction, but not of unit length"
            if np.allclose(np.linalg.norm(actual, axis=axis), 1):
                yield f"has {noun}s of unit length, which have lost their scale"
            yield (
                f"has each {noun} multiplied by a factor of its own: look for a vector that is "
                "not of unit length, or a scaling that is missing or not needed"
            )
        centred_actual = actual - actual.mean(axis=axis, keepdims=True)
        centred_expected = expected - expected.mean(axis=axis, keepdims=True)
        if centred_expected.any() and part.are_equivalent(centred_actual, centred_expected):
            yield f"has each {noun} shifted by a constant: look at what is subtracted or added"
        vectors, expected_vectors = (array if axis else array.T for array in (actual, expected))
        if len(vectors) < 200:
            distances = np.abs(np.abs(vectors)[:, None] - np.abs(expected_vectors)).sum(axis=2)
            order = distances.argmin(axis=1)
            if len(set(order)) == len(order) and part.equals(expected.take(order, axis=1 - axis)):
                yield f"has the right {noun}s in the wrong order"
    if len(expected) == expected.shape[1]:
        upper = np.triu(np.ones(expected.shape, dtype=bool), 1)
        for region, mask in [
            ("on the diagonal", ~(upper | upper.T)),
            ("above the diagonal", upper),
            ("below the diagonal", upper.T),
            ("off the diagonal", upper | upper.T),
        ]:
            if expected[~mask].any() and part.equals(np.where(mask, actual, expected)):
                yield f"is wrong only {region}"
