"""Describe how an outcome differs from the expected one, whatever the cause.

`actual` and `expected` are normalised values: arrays or tuples of arrays.
"""

from typing import Any

import numpy as np

from dimred_lib.exercises._engine.execution import Outcome
from dimred_lib.exercises._engine.values import list_arrays

MAX_PRINTED_ENTRIES = 60  # A larger array is abbreviated.
MAX_EXCEPTION_LENGTH = 500
MAX_FLOATING_POINT_ERRORS = 2
GENERIC_MISMATCH_MESSAGE = "The result is not the expected one."
SOMETIMES_NONE_MESSAGE = (
    "Your function returned `None` for some inputs only. Look for a branch without a `return`, or "
    "a loop that ends before its condition is met."
)
FLOATING_POINT_CAUSES = {
    "divide by zero encountered in divide": "a division by zero",
    "invalid value encountered in divide": "a division 0 / 0 or inf / inf, which is NaN",
    "invalid value encountered in sqrt": "the square root of a negative number",
    "invalid value encountered in power": "a fractional power of a negative number",
    "invalid value encountered in multiply": "a product 0 * inf, which is NaN",
    "invalid value encountered in subtract": "a difference inf - inf, which is NaN",
    "overflow encountered in exp": "an overflow in `exp`",
    **{f"divide by zero encountered in {log}": "the logarithm of 0" for log in ("log", "log2")},
    **{
        f"invalid value encountered in {log}": "the logarithm of a negative number"
        for log in ("log", "log2")
    },
}


def describe_exception(outcome: Outcome, signature: str) -> str:
    """Describe an exception, and the line of the learner's code that raised it."""
    detail = str(outcome.error).strip()[:MAX_EXCEPTION_LENGTH]
    exception = f"{type(outcome.error).__name__}: {detail}"
    if not outcome.error_location:
        return f"The check calls your function as `{signature}`, and that call failed.\n{exception}"
    return f"Your function raised an error.\n{exception}\nat {outcome.error_location}"


def describe_mutated_argument(parameter: str) -> str:
    return (
        f"Your function changed its input `{parameter}`, which overwrites the caller's data. "
        f"`{parameter} -= …`, `{parameter} *= …` and `{parameter}[…] = …` modify an array in "
        "place: create a new array instead."
    )


def describe_structure_mismatch(actual: Any, expected: Any) -> str | None:
    """Describe a difference in tuple length, type or shape. Return None if there is none."""
    if isinstance(expected, tuple):
        if not isinstance(actual, tuple):
            return f"The answer should have {len(expected)} parts, separated by commas."
        for part_number, pair in enumerate(zip(actual, expected, strict=True), start=1):
            if mismatch := describe_structure_mismatch(*pair):
                return f"Look at part {part_number} of your answer. {mismatch}"
        return None
    if expected.dtype.kind == "U":
        if actual.dtype.kind != "U":
            return "The answer should be a string: text in quotation marks."
    elif actual.dtype.kind not in "biufc":
        return (
            f"The answer should be {_describe_shape(expected)}, "
            "and yours cannot be converted to numbers."
        )
    if actual.shape != expected.shape:
        advice = " Rows and columns are swapped." if actual.shape == expected.shape[::-1] else ""
        shapes = f"expected {_describe_shape(expected)}, got {_describe_shape(actual)}"
        return f"The shape is wrong: {shapes}.{advice}"
    return None


def describe_invalid_entries(actual: Any, expected: Any, outcome: Outcome) -> str | None:
    """Describe complex entries, or unexpected NaN or infinity. Return None if there are none."""
    pairs = list(zip(list_arrays(actual), list_arrays(expected), strict=True))
    if any(array.dtype.kind == "c" and other.dtype.kind != "c" for array, other in pairs):
        return (
            "The result contains complex numbers. They come from `np.linalg.eig` of a matrix that "
            "is not symmetric, or from the square root or logarithm of a negative number."
        )
    if not any(
        array.dtype.kind == "f" and (~np.isfinite(array) & np.isfinite(other)).any()
        for array, other in pairs
    ):
        return None
    return "The result contains NaN or infinity." + (
        describe_floating_point_errors(outcome)
        or " No operation in your code reported an error, so look for a NaN or an infinity in "
        "the input, or one that you assigned: it spreads through every sum and product."
    )


def describe_floating_point_errors(outcome: Outcome) -> str:
    """Describe the operations that produced NaN or infinity. The text may be empty."""
    errors = list(outcome.floating_point_errors.items())[:MAX_FLOATING_POINT_ERRORS]
    if not errors:
        return ""
    causes = ", and ".join(FLOATING_POINT_CAUSES.get(message, message) for message, _ in errors)
    locations = dict.fromkeys(f"\nat {location}" for _, location in errors)
    return f" NumPy reported {causes}.{''.join(locations)}"


def format_counterexample(arguments: dict[str, Any], actual: Any, expected: Any) -> str:
    """Format the arguments of a failed case, with the expected and the actual value."""
    values = {**arguments, "expected": expected, "yours": actual}
    return "\n".join(_format_labelled_value(label, value) for label, value in values.items())


def format_worst_entry(label: str, actual: np.ndarray, expected: np.ndarray) -> str:
    """Format the entry with the largest error, with enough digits to show the difference."""
    actual, expected = actual.astype(float), expected.astype(float)
    is_equal = (actual == expected) | (np.isnan(actual) & np.isnan(expected))
    errors = np.where(is_equal, 0, np.nan_to_num(np.abs(actual - expected), nan=np.inf))
    index = np.unravel_index(errors.argmax(), errors.shape)
    entry, other = actual[index], expected[index]
    digits = next((n for n in range(4, 17) if f"{entry:.{n}g}" != f"{other:.{n}g}"), 16) + 1
    label += str(list(map(int, index))) if index else ""
    return f"Largest difference: {label} is {entry:.{digits}g}, not {other:.{digits}g}."


def format_call(function_name: str, arguments: dict[str, Any]) -> str:
    """Format a call, with the value of each scalar argument and the shape of each array."""
    formatted_arguments = (
        f"{parameter}={value!s}"
        if np.isscalar(value)
        else parameter + (f" of shape {value.shape}" if hasattr(value, "shape") else "")
        for parameter, value in arguments.items()
    )
    return f"in the call {function_name}({', '.join(formatted_arguments)})"


def _describe_shape(array: np.ndarray) -> str:
    return "a single value" if array.ndim == 0 else f"an array of shape {array.shape}"


def _format_labelled_value(label: str, value: Any) -> str:
    if isinstance(value, tuple):
        return "\n".join(
            _format_labelled_value(f"{label}[{index}]", element)
            for index, element in enumerate(value)
        )
    prefix = f"{label:>8} = "
    if not isinstance(value, np.ndarray):
        return prefix + (str(value) if np.isscalar(value) else f"a {type(value).__name__}")
    is_tiny = value.dtype.kind == "f" and not (np.abs(value) > 1e-2).any()
    text = np.array2string(
        value, precision=4, suppress_small=not is_tiny, threshold=MAX_PRINTED_ENTRIES, prefix=prefix
    )
    return prefix + text + (f"  shape {value.shape}" if value.size > MAX_PRINTED_ENTRIES else "")
