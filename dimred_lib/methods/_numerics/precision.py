"""Floating-point tolerances, and safeguards against rounding error, overflow and underflow."""

import numpy as np
import pandas as pd

from dimred_lib.methods._numerics.validation import MatrixLike

# Forming DᵀD or DDᵀ leaves an absolute error of about 1e-16 σ₁² in every eigenvalue σ². So one
# above this fraction of σ₁² has ten correct digits. A smaller one is recomputed after deflation.
MIN_ACCURATE_EIGENVALUE_RATIO = 1e-6
# A singular value below this fraction of σ₁ is numerically zero.
MIN_SINGULAR_VALUE_RATIO = 1e-12
# The rules for choosing k treat a relative difference below this as rounding error.
ROUNDING_TOLERANCE = 1e-12
# The relative range of a computed constant: a few units in the last place of its dtype, or one
# unit each way in the last of the 15 significant digits that spreadsheets write.
MAX_ROUNDING_EPSILONS = 8
MIN_ROUNDING_RANGE = 2e-14
MAX_ROUNDING_RANGE = 1e-6  # a few units in the last place of float16 span the years 2010 to 2020


def count_accurate_eigenvalues(eigenvalues: np.ndarray) -> int:
    """Count the accurate ones among the descending eigenvalues of a scatter or Gram matrix."""
    return int(np.sum(eigenvalues >= MIN_ACCURATE_EIGENVALUE_RATIO * eigenvalues[0]))


def check_sum_of_squares(sum_of_squares: float, D: MatrixLike) -> None:
    """Raise ValueError if the sum of squares of D − μ is near float64's overflow or underflow."""
    is_exactly_zero = sum_of_squares == 0 and not 0 < abs(D).max() < 1e-100
    if not (is_exactly_zero or 1e-270 < sum_of_squares < 1e300):
        raise ValueError(
            f"The entries of X are too {'small' if sum_of_squares < 1 else 'large'} to be squared "
            f"in float64: their sum of squares evaluates to {sum_of_squares:.3g}, outside 1e-270 "
            "to 1e300. Rescale X, for example by dividing it by its largest entry."
        )


def complete_orthonormal_basis(basis: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Orthonormalise the rows of `candidates` against the rows of `basis` and each other.

    Each candidate must have a norm of at most 1. A seeded perturbation of order 1e-16 gives a
    zero row a direction.
    """
    noise_scale = 1e-16 / candidates.shape[1] ** 0.5
    rows = candidates + noise_scale * np.random.default_rng(0).normal(size=candidates.shape)
    for _ in range(2):  # the second pass removes the rounding error of the first
        rows = np.linalg.qr((rows - rows @ basis.T @ basis).T).Q.T
    return rows


def get_machine_epsilons(matrix: MatrixLike, D: MatrixLike) -> np.ndarray:
    """Return the relative rounding error of each column of D, which is 0 for integers.

    `matrix` is the result of `validate_matrix` for D. It has one dtype; a DataFrame has many.
    """
    dtypes = list(D.dtypes) if isinstance(D, pd.DataFrame) else [matrix.dtype]
    epsilon_by_dtype = {
        dtype: np.finfo(dtype.type if dtype.kind == "f" else float).eps * (dtype.kind not in "biu")
        for dtype in set(dtypes)
    }
    return np.full(matrix.shape[1], [epsilon_by_dtype[dtype] for dtype in dtypes], dtype=float)


def get_rounding_ranges(epsilons: np.ndarray) -> np.ndarray:
    """Return the range that rounding can give a constant feature, relative to its value."""
    ranges = np.clip(MAX_ROUNDING_EPSILONS * epsilons, MIN_ROUNDING_RANGE, MAX_ROUNDING_RANGE)
    return ranges * (epsilons > 0)


def estimate_constant_variances(mean: np.ndarray, epsilons: np.ndarray) -> np.ndarray:
    """Return the variance that rounding can give each feature if it is constant."""
    return (get_rounding_ranges(epsilons) * mean / 4) ** 2  # a range spans 4 standard deviations


def estimate_rounding_variance(
    axes: np.ndarray, variances: np.ndarray, mean: np.ndarray, n: int, epsilons: np.ndarray
) -> np.ndarray:
    """Return the variance that rounding alone can produce along each principal axis.

    It has four sources: the n samples, stored with the relative errors `epsilons`; the
    computation of a feature that is constant up to rounding; the mean; and the solver.
    """
    weights, d = axes**2, len(mean)
    feature_variances = variances @ weights
    errors = epsilons**2 * (1 + d / n) * (mean**2 + feature_variances)
    constant_variances = estimate_constant_variances(mean, epsilons)
    errors += np.where(feature_variances <= constant_variances, constant_variances, 0)
    errors += np.finfo(float).eps ** 2 * d * mean**2
    return weights @ errors + MIN_SINGULAR_VALUE_RATIO**2 * variances[0]
