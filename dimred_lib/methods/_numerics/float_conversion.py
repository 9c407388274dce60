"""Convert a data matrix to float64 values whose differences and squares are representable."""

import numpy as np
from scipy import sparse

from dimred_lib.methods._numerics.memory import require_memory
from dimred_lib.methods._numerics.validation import MatrixLike


def to_dense_float64(D: MatrixLike) -> np.ndarray:
    """Return a validated matrix as a C-contiguous float64 array, copying it only if necessary.

    Differences would overflow in an integer dtype, and lose precision in float32.
    """
    if sparse.issparse(D) or D.dtype != np.float64:
        n, d = D.shape
        advice = "Reduce the number of features first, with TruncatedSVD."
        require_memory(n * d, f"A dense float64 copy of the {n:,} × {d:,} data matrix", advice)
    return np.ascontiguousarray(D.toarray() if sparse.issparse(D) else D, dtype=float)


def compute_scale_factor(D: np.ndarray) -> float:
    """Return a divisor that prevents overflow and underflow in the squared entries of D."""
    return select_scale_factor(float(max(D.max(), -D.min())))


def select_scale_factor(max_magnitude: float) -> float:
    """Return 1, or `max_magnitude` if squares of that magnitude could overflow or underflow."""
    return 1.0 if max_magnitude == 0 or 1e-50 < max_magnitude < 1e50 else max_magnitude
