"""Convert the values that answers return to arrays, so that they can be compared."""

from collections.abc import Callable
from typing import Any

import numpy as np

# (actual, expected, tolerance) -> whether two normalised values are equivalent.
type Comparison = Callable[[Any, Any, float], bool]

# The square root of an eigenvalue of -1e-16 has an imaginary part of 1e-8.
MAX_IMAGINARY_RATIO = 1e-6


def normalise_value(value: Any, template: Any, keep_complex: bool = False) -> Any:
    """Convert `value` to an array, or to a tuple of arrays if `template` is a tuple.

    Lists, sets, DataFrames and sparse matrices become arrays. Strings are stripped and lowercased.
    A single row or column is reshaped if `template` is a vector or a scalar. A value that is
    neither numeric nor text becomes an array of dtype object. An imaginary part of the size of a
    rounding error is discarded, unless `keep_complex` is True.
    """
    if isinstance(template, tuple):
        is_sequence = isinstance(value, tuple | list) or getattr(value, "ndim", 0) > 0
        if is_sequence and not hasattr(value, "toarray") and len(value) == len(template):
            return tuple(
                normalise_value(*pair, keep_complex) for pair in zip(value, template, strict=True)
            )
    try:
        array = np.asarray(sorted(value) if isinstance(value, set) else convert_to_dense(value))
        if array.dtype == object and not any(entry is None for entry in array.flat):
            array = array.astype(float)  # The entries may be Fractions, for example.
    except TypeError, ValueError, OverflowError:
        return np.array(None)
    if array.dtype.kind == "U":
        return np.asarray(np.strings.lower(np.strings.strip(array)))
    if array.dtype.kind == "c" and not keep_complex and not find_complex_entries(array).any():
        array = array.real
    if not isinstance(template, tuple) and np.ndim(template) <= 1 and array.squeeze().ndim <= 1:
        return array.reshape(np.shape(template)) if array.size == np.size(template) else array
    return array


def list_arrays(value: Any) -> list[np.ndarray]:
    """Flatten a normalised value, which may be a nested tuple, into a list of its arrays."""
    if isinstance(value, tuple):
        return [array for element in value for array in list_arrays(element)]
    return [value]


def find_complex_entries(array: np.ndarray) -> np.ndarray:
    """Return the mask of the finite entries whose imaginary part exceeds a rounding error."""
    is_finite = np.isfinite(array)
    scale = np.abs(array[is_finite]).max(initial=0)
    return is_finite & (np.abs(array.imag) > MAX_IMAGINARY_RATIO * scale + 1e-12)


def replace_complex_entries(value: Any) -> Any:
    """Replace each complex entry by NaN, which the same operation yields on a real dtype."""
    if isinstance(value, tuple):
        return tuple(map(replace_complex_entries, value))
    if value.dtype.kind != "c":
        return value
    return np.where(find_complex_entries(value), np.nan, value.real)


def has_fraction(array: np.ndarray) -> bool:
    """Return whether `array` has a finite real entry that is not an integer."""
    return array.dtype.kind == "f" and bool((np.abs(array - array.round()) > 1e-6).any())


def is_small_integer(value: Any) -> bool:
    """Return whether a normalised value is a scalar that many wrong calculations arrive at."""
    return isinstance(value, np.ndarray) and value.size == 1 and value.item() in range(-10, 11)


def convert_to_dense(value: Any) -> Any:
    """Convert a sparse matrix to an array, without importing SciPy. Return other values as is."""
    return value.toarray() if hasattr(value, "toarray") else value
