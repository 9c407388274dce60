"""The leading eigenpairs of a large symmetric matrix, from matrix-vector products alone.

The Lanczos method, which SciPy's ``eigsh`` implements, extends power iteration: it keeps the
earlier iterates, and finds the best approximate eigenvectors in the subspace that they span.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.linalg import norm
from scipy.sparse.linalg import LinearOperator, eigsh

from dimred_lib.methods._numerics.blockwise import centre_large_mean_columns
from dimred_lib.methods._numerics.precision import (
    MIN_SINGULAR_VALUE_RATIO,
    check_sum_of_squares,
    complete_orthonormal_basis,
    count_accurate_eigenvalues,
)
from dimred_lib.methods._numerics.spectrum import Spectrum
from dimred_lib.methods._numerics.validation import MatrixLike

type MatrixVectorProduct = Callable[[np.ndarray], np.ndarray]
type Eigenpairs = tuple[np.ndarray, np.ndarray]


def solve_with_lanczos(D: MatrixLike, mean: np.ndarray, k: int) -> Spectrum:
    """Return the k leading σ² of D − μ, with the rows of Vᵀ if n ≥ d and of Uᵀ otherwise."""
    D, mean = centre_large_mean_columns(D, mean)
    entries = D.data if sparse.issparse(D) else D.ravel("K")
    sum_of_squares = entries @ entries - D.shape[0] * mean @ mean
    check_sum_of_squares(sum_of_squares, D)
    eigenvalues, vectors = find_top_eigenpairs(
        _make_matvec(D, mean), min(D.shape), k, MIN_SINGULAR_VALUE_RATIO**2 * sum_of_squares
    )
    return Spectrum(eigenvalues, vectors, sum_of_squares)


def find_top_eigenpairs(
    matvec: MatrixVectorProduct, m: int, k: int, zero_threshold: float = 0, min_basis_size: int = 20
) -> Eigenpairs:
    """Return the k largest eigenvalues of an m × m matrix, and their eigenvectors as rows.

    `matvec` multiplies by the matrix, which must be positive semi-definite. An eigenvalue below
    `zero_threshold` counts as zero. `min_basis_size` is the minimum number of Lanczos vectors: a
    few suffice if the eigenvalues decay quickly.
    """
    rng = np.random.default_rng(0)
    eigenvalues, eigenvectors = np.empty(0), np.empty((0, m))

    def orthogonalise_vector(v: np.ndarray) -> np.ndarray:
        return v - eigenvectors @ v @ eigenvectors if len(eigenvectors) else v

    def multiply_deflated(v: np.ndarray) -> np.ndarray:
        return orthogonalise_vector(matvec(orthogonalise_vector(v)))

    def find_next_eigenpairs(count: int, tolerance: float) -> Eigenpairs:
        """Return the leading eigenpairs that are orthogonal to those already found."""
        v0 = multiply_deflated(rng.normal(size=(m,)))
        if (scale := norm(v0)) <= zero_threshold:
            return np.zeros(count), complete_orthonormal_basis(eigenvectors, np.zeros((count, m)))
        # The convergence test of eigsh works best for a matrix whose norm is near 1.
        operator = LinearOperator((m, m), lambda v: multiply_deflated(v) / scale, dtype=float)
        basis_size = min(m, max(2 * count + 1, min_basis_size))
        values, vectors = eigsh(
            operator, count, v0=v0 / scale, ncv=basis_size, tol=tolerance, rng=rng
        )
        return scale * values[::-1], vectors.T[::-1]

    def has_missed_eigenvalue() -> bool:
        """Look for a missed copy of a repeated eigenvalue, as in one-hot or circular data."""
        threshold = eigenvalues[-1] * (1 + 1e-8)
        larger = eigenvalues[eigenvalues > threshold]
        if len(larger) == 0:  # a copy of the smallest eigenvalue would not change the result
            return False
        tolerance = max((1 - threshold / larger[-1]) / 10, 1e-4)  # resolves those two values
        return find_next_eigenpairs(1, tolerance)[0][0] > threshold

    while len(eigenvalues) < k or has_missed_eigenvalue():
        new_values, new_vectors = find_next_eigenpairs(k - len(eigenvalues) or k, 1e-10)
        accurate_count = count_accurate_eigenvalues(new_values)
        eigenvalues = np.append(eigenvalues, new_values[:accurate_count])
        eigenvectors = np.vstack([eigenvectors, new_vectors[:accurate_count]])
        order = np.argsort(-eigenvalues, kind="stable")[:k]
        eigenvalues, eigenvectors = eigenvalues[order], eigenvectors[order]
    return eigenvalues, eigenvectors


def _make_matvec(D: MatrixLike, mean: np.ndarray) -> MatrixVectorProduct:
    """Return the product with (D − μ)ᵀ(D − μ), or with (D − μ)(D − μ)ᵀ if that is smaller."""
    transposed = D.T

    def multiply_centred(v: np.ndarray) -> np.ndarray:
        return D @ v - (mean * v).sum()

    def multiply_transposed(u: np.ndarray) -> np.ndarray:
        return transposed @ u - u.sum() * mean

    if D.shape[0] >= D.shape[1]:
        return lambda v: multiply_transposed(multiply_centred(v))
    return lambda u: multiply_centred(multiply_transposed(u))
