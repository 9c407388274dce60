"""Evaluate the NMF cost E = ‖D − WH‖_F without forming an n × d matrix."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from dimred_lib.methods._numerics.blocking import iter_blocks
from dimred_lib.methods._numerics.validation import MatrixLike

MAX_SPARSE_RESIDUAL_SIZE = 1e7  # the largest n·d for which the residual of a sparse D is computed


def make_cost_function(D: MatrixLike) -> Callable[[np.ndarray, np.ndarray, np.ndarray], float]:
    """Return a function that computes E from W, H and HDᵀ, a product that each update computes."""
    squared_norm = compute_frobenius_norm(D) ** 2
    n, d = D.shape
    can_compute_residual = not sparse.issparse(D) or n * d <= MAX_SPARSE_RESIDUAL_SIZE

    def compute_cost(W: np.ndarray, H: np.ndarray, HDt: np.ndarray) -> float:
        # E² = ‖D‖² − 2 tr(WHDᵀ) + tr(WᵀWHHᵀ) suffers from cancellation if the fit is almost exact.
        # In that case the residual D − WH is computed explicitly, in blocks of rows.
        squared_cost = squared_norm - 2 * np.einsum("ij,ji", W, HDt) + np.vdot(W.T @ W, H @ H.T)
        if squared_cost < 1e-8 * squared_norm and can_compute_residual:
            # Each block reads all of H, so a block smaller than H would only add memory traffic.
            blocks = iter_blocks(n, item_size=d, min_length=len(H))
            residuals = (D[rows] - W[rows] @ H for rows in blocks)
            squared_cost = sum(compute_frobenius_norm(residual) ** 2 for residual in residuals)
        return float(np.sqrt(max(squared_cost, 0)))

    return compute_cost


def compute_frobenius_norm(D: MatrixLike) -> float:
    """Return the square root of the sum of the squared entries of a dense or sparse matrix."""
    return float(np.linalg.norm(D.data if sparse.issparse(D) else D))
