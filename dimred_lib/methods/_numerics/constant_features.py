"""Detect the features whose variation is only floating-point rounding error."""

import numpy as np
from scipy import sparse

from dimred_lib.methods._numerics.precision import get_machine_epsilons, get_rounding_ranges
from dimred_lib.methods._numerics.validation import MatrixLike

# Cancellation, as in a + b − c = 0, leaves a small multiple of a power of two. A measurement in a
# large unit can be as small, but it has a full significand.
MAX_RESIDUE_MAGNITUDE = 1e-6
MAX_RESIDUE_BITS = 10
SUBSAMPLE_ROW_COUNT = 256


def find_constant_columns(matrix: MatrixLike, D: MatrixLike) -> np.ndarray:
    """Return a mask of the columns that are constant up to rounding, ignoring NaN.

    `matrix` is the result of `validate_matrix` for D.
    """
    tolerances = get_rounding_ranges(get_machine_epsilons(matrix, D))
    # A subsample usually shows that every column varies, which saves two passes over the matrix.
    for rows in (matrix[:: 1 + matrix.shape[0] // SUBSAMPLE_ROW_COUNT], matrix):
        ranges, magnitudes = _compute_ranges_and_magnitudes(rows)
        is_constant = ranges <= tolerances * magnitudes
        is_tiny = magnitudes <= MAX_RESIDUE_MAGNITUDE
        if not (is_constant | is_tiny).any():
            return is_constant
    is_tiny &= magnitudes <= tolerances * magnitudes.max()
    if len(indices := np.flatnonzero(is_tiny & ~is_constant)):
        is_constant[indices] = _find_residue_columns(matrix[:, indices])
    return is_constant


def _compute_ranges_and_magnitudes(matrix: MatrixLike) -> tuple[np.ndarray, np.ndarray]:
    """Return max − min and the largest absolute value of each column; 0 if it is all NaN."""
    if sparse.issparse(matrix):
        extremes = [matrix.nanmin(axis=0).toarray(), matrix.nanmax(axis=0).toarray()]
    else:
        extremes = [np.fmin.reduce(matrix), np.fmax.reduce(matrix)]
    low, high = np.nan_to_num(np.array(extremes, dtype=float)).reshape(2, -1)
    return high - low, np.maximum(high, -low)


def _find_residue_columns(matrix: MatrixLike) -> np.ndarray:
    """Return a mask of the columns in which no value has over MAX_RESIDUE_BITS significant bits."""
    values = matrix.data if sparse.issparse(matrix) else matrix
    significands = np.frexp(values.astype(float))[0] * 2**MAX_RESIDUE_BITS
    has_more_bits = np.abs(significands - significands.round()) > 1e-9  # allows for decimal text
    if sparse.issparse(matrix):
        return np.bincount(matrix.indices, has_more_bits, matrix.shape[1]) == 0
    return ~has_more_bits.any(axis=0)
