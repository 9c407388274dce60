"""The result type of the SVD solvers, its sign convention, and the validation of a spectrum."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dimred_lib.methods._numerics.precision import MIN_SINGULAR_VALUE_RATIO, ROUNDING_TOLERANCE

# A singular value that is the square root of an eigenvalue has an error up to this fraction of σ₁.
SQUARE_ROOT_TOLERANCE = 1e-7
FLOAT32_TOLERANCE = 1e-6


class Spectrum(NamedTuple):
    """The leading part of the SVD of D − μ."""

    eigenvalues: np.ndarray  # σ², the eigenvalues of (D − μ)ᵀ(D − μ), in descending order
    vectors: np.ndarray  # the singular vector of each, as a row
    sum_of_squares: float  # the sum of all σ², including those that were not computed


def fix_signs(vectors: np.ndarray) -> None:
    """Negate rows in place, so that the entry of largest magnitude in each row is positive.

    Among entries that tie within a relative 1e-8 the first is used, so rounding cannot flip a sign.
    """
    for vector in vectors:
        magnitudes = np.abs(vector)
        if vector[np.argmax(magnitudes >= magnitudes.max() * (1 - 1e-8))] < 0:
            vector *= -1


def validate_spectrum(values: ArrayLike, name: str) -> np.ndarray:
    """Return the parameter `name` as a float64 vector that is non-negative and descending."""
    values = np.asarray(values, dtype=float)
    if values.ndim != 1 or len(values) == 0 or not np.isfinite(values).all():
        raise ValueError(
            f"{name} must be a non-empty 1-D array of finite numbers, one for each component, "
            f"got {np.array2string(values, threshold=6)}."
        )
    tolerance = ROUNDING_TOLERANCE * np.abs(values).max()
    if np.any(np.diff(values) > tolerance):
        raise ValueError(
            f"{name} must be in descending order, got {np.array2string(values, threshold=6)}. "
            "`eigh` returns ascending order: reverse it with [::-1]."
        )
    if values[-1] < -tolerance:
        raise ValueError(f"{name} must be non-negative, got {values[-1]:g}.")
    return values


def count_nonzero_singular_values(singular_values: ArrayLike) -> int:
    """Count the descending singular values that exceed the rounding error of their computation."""
    values = np.asarray(singular_values)
    tolerance = FLOAT32_TOLERANCE if values.dtype == np.float32 else MIN_SINGULAR_VALUE_RATIO
    zero_count = np.sum(values <= tolerance * values[0])
    small_count = np.sum(values <= max(tolerance, SQUARE_ROOT_TOLERANCE) * values[0])
    # Rounding makes about half of the zero eigenvalues negative, and those are clipped to 0. The
    # others become small singular values. Without such zeros, small values are real.
    return len(values) - int(small_count if small_count <= 4 * zero_count else zero_count)
