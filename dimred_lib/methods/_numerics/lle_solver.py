"""The null space and the pseudo-inverse of LLE's matrix M = (I − A)ᵀ(I − A), without forming M.

The Lanczos method converges quickly to the largest eigenvalues of the pseudo-inverse, and applying
the pseudo-inverse needs one sparse LU factorisation. The factorised matrix is I − A, because M has
several times as many non-zero entries, and the square of its condition number.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import SuperLU, splu

from dimred_lib.methods._numerics.progress import show_progress
from dimred_lib.methods.neighbours import closed_groups


def build_pseudo_inverse(
    A: sparse.csr_array,
) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
    """Return an orthonormal basis of the null space of M, and a function that computes M⁺y."""
    # I − A is singular, with one null vector per closed group. Adding 1 to the diagonal entry of
    # one anchor per group, its sample of highest in-degree, makes it invertible. The solutions for
    # the indicator vectors of the anchors then span the right and left null spaces of I − A.
    n = A.shape[0]
    group_count, labels = closed_groups(A)
    in_degrees = np.bincount(A.indices, minlength=n)
    groups = range(group_count)
    anchors = [np.argmax(np.where(labels == group, in_degrees, -1)) for group in groups]
    indicators = sparse.csc_array((np.ones(group_count), (anchors, groups)), shape=(n, group_count))
    with show_progress(f"LLE: factorising a sparse {n:,} × {n:,} matrix"):
        lu = factorise_sparse(sparse.eye_array(n) - A + indicators @ indicators.T)
    null_space = np.linalg.qr(lu.solve(indicators.toarray())).Q
    left_null_space = np.linalg.qr(lu.solve(indicators.toarray(), "T")).Q

    def apply_pseudo_inverse(y: np.ndarray) -> np.ndarray:
        y = lu.solve(_subtract_projection(y, null_space), "T")
        y = lu.solve(_subtract_projection(y, left_null_space))
        return _subtract_projection(y, null_space)

    return null_space, apply_pseudo_inverse


def factorise_sparse(matrix: sparse.sparray) -> SuperLU:
    """Return the LU factorisation of a matrix with the sparsity pattern of a neighbour graph."""
    # Most edges are mutual, so an ordering for symmetric matrices gives the least fill-in.
    options = {"SymmetricMode": True}
    return splu(matrix.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0.01, options=options)


def _subtract_projection(y: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Return the component of y that is orthogonal to the orthonormal columns of `basis`."""
    return y - basis @ (basis.T @ y)
