"""The parts of the SVD solvers in ``pca.py`` and ``svd.py`` that preserve accuracy."""

import numpy as np

from dimred_lib.methods._numerics.blockwise import (
    compute_scatter_matrix,
    multiply_centred_left,
    project_centred,
    sum_squared_deviations,
)
from dimred_lib.methods._numerics.memory import require_memory
from dimred_lib.methods._numerics.precision import (
    MIN_ACCURATE_EIGENVALUE_RATIO,
    MIN_SINGULAR_VALUE_RATIO,
    count_accurate_eigenvalues,
)
from dimred_lib.methods._numerics.spectrum import Spectrum
from dimred_lib.methods._numerics.validation import MatrixLike


def compute_eigendecomposition(S: np.ndarray) -> Spectrum:
    """Return the eigenpairs of a scatter or Gram matrix, in descending order and clipped at 0."""
    eigenvalues, eigenvectors = np.linalg.eigh(S)
    return Spectrum(eigenvalues[::-1].clip(0), eigenvectors.T[::-1].copy(), np.trace(S))


def refine_small_eigenpairs(
    D: MatrixLike, mean: np.ndarray, spectrum: Spectrum, k: int, zero_threshold: float = 0
) -> Spectrum:
    """Make the k leading eigenpairs accurate, except for those below `zero_threshold`.

    `spectrum` is the eigendecomposition of the smaller of the scatter and Gram matrices of D − μ,
    and is overwritten. Forming that matrix loses the small eigenvalues, but not the subspace that
    their eigenvectors span. So D − μ is projected onto that subspace and decomposed recursively.
    """
    n, d = D.shape
    eigenvalues, vectors, sum_of_squares = spectrum
    accurate_count = count_accurate_eigenvalues(eigenvalues)
    if accurate_count < k and eigenvalues[0] > zero_threshold:
        basis = vectors[accurate_count:]
        require_memory(
            max(n, d) * len(basis),
            f"Refining the {len(basis):,} smallest components of a {n:,} × {d:,} matrix",
            f"Set n_components to {accurate_count:,} or less, or standardise the features.",
        )
        residual = (
            project_centred(D, mean, basis) if n >= d else multiply_centred_left(D, mean, basis).T
        )
        zero_mean = np.zeros(len(basis))
        eigenvalues[accurate_count:], rotation, _ = refine_small_eigenpairs(
            residual,
            zero_mean,
            compute_eigendecomposition(compute_scatter_matrix(residual, zero_mean)),
            k - accurate_count,
            zero_threshold or MIN_SINGULAR_VALUE_RATIO**2 * eigenvalues[0],
        )
        vectors[accurate_count:] = rotation @ basis
    return Spectrum(np.minimum.accumulate(eigenvalues), vectors, sum_of_squares)


def compute_score_variances(
    D: MatrixLike, mean: np.ndarray, spectrum: Spectrum
) -> tuple[np.ndarray, float]:
    """Return the variance of each column of DVₖ, and the total variance of D, both over n.

    `spectrum` is the truncated SVD of the uncentred D. A variance is the mean square minus the
    squared mean. Where that difference would cancel, it is computed from D − μ instead.
    """
    n = D.shape[0]
    eigenvalues, axes, sum_of_squares = spectrum
    variances = eigenvalues / n - (axes @ mean) ** 2
    if variances.min() < MIN_ACCURATE_EIGENVALUE_RATIO * eigenvalues[0] / n:
        return project_centred(D, mean, axes).var(axis=0), sum_squared_deviations(D, mean).sum() / n
    return variances, sum_of_squares / n - mean @ mean
