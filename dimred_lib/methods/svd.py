"""The truncated singular value decomposition (SVD), derived in lecture 05.

The objective is the best approximation of the n × d data matrix D by a matrix of rank k::

    minimise ‖D − B‖² (the squared Frobenius norm)  subject to  rank(B) ≤ k

Every matrix has an SVD, D = UΣVᵀ, where U and V have orthonormal columns and the diagonal matrix Σ
holds the singular values σ₁ ≥ σ₂ ≥ … ≥ 0. By the Eckart–Young theorem the minimum is at
B = UₖΣₖVₖᵀ, which keeps the k leading terms, and it equals the sum of the discarded σ².

1. Find Σ and V. Since DᵀD = VΣ²Vᵀ, they follow from the eigendecomposition of DᵀD.
2. If n < d, the Gram matrix DDᵀ = UΣ²Uᵀ is smaller. Decompose that, and use vᵀ = uᵀD / σ.
3. Project: the scores are Z = DVₖ = UₖΣₖ.
4. Reconstruct: B = ZVₖᵀ.

Unlike PCA, the truncated SVD does not centre D, so its first component often points towards the
mean. PCA is the SVD of D − μ: it passes μ as the `mean` of the functions below, and TruncatedSVD
passes zero.

References
----------
C. Eckart and G. Young, "The approximation of one matrix by another of lower rank",
Psychometrika, 1936. https://doi.org/10.1007/BF02288367
"""

from typing import Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from dimred_lib.methods._numerics.base import BaseProjection
from dimred_lib.methods._numerics.blockwise import (
    compute_column_means,
    compute_gram_matrix,
    compute_scatter_matrix,
    multiply_centred_left,
    project_centred,
    subtract_mean,
)
from dimred_lib.methods._numerics.lanczos import solve_with_lanczos
from dimred_lib.methods._numerics.precision import (
    check_sum_of_squares,
    complete_orthonormal_basis,
    count_accurate_eigenvalues,
)
from dimred_lib.methods._numerics.solver_selection import require_svd_memory, select_solver
from dimred_lib.methods._numerics.spectrum import Spectrum, fix_signs
from dimred_lib.methods._numerics.svd_solvers import (
    compute_eigendecomposition,
    compute_score_variances,
    refine_small_eigenpairs,
)
from dimred_lib.methods._numerics.validation import MatrixLike, validate_features, validate_matrix

__all__ = ["TruncatedSVD"]


def _solve_with_thin_svd(D: MatrixLike, mean: np.ndarray) -> Spectrum:
    """Step 1 for a small matrix: return every σ² and Vᵀ, computed from D − μ directly."""
    centred = subtract_mean(D, mean)
    sum_of_squares = np.vdot(centred, centred)
    check_sum_of_squares(sum_of_squares, centred)
    _, sigma, Vt = np.linalg.svd(centred, full_matrices=False)
    return Spectrum(sigma**2, Vt, sum_of_squares)


def _solve_with_eigh(D: MatrixLike, k: int) -> Spectrum:
    """Step 1 for a large matrix: decompose DᵀD = VΣ²Vᵀ, or DDᵀ = UΣ²Uᵀ if n < d."""
    n, d = D.shape
    zero_mean = np.zeros(d)
    S = compute_scatter_matrix(D, zero_mean) if n >= d else compute_gram_matrix(D, zero_mean)
    check_sum_of_squares(np.trace(S), D)
    # Forming S squares the condition number, so the small σ² are recomputed from D.
    return refine_small_eigenpairs(D, zero_mean, compute_eigendecomposition(S), k)


def _compute_right_vectors(D: MatrixLike, mean: np.ndarray, left: Spectrum, k: int) -> Spectrum:
    """Step 2: convert the k leading left singular vectors into right ones, vᵀ = uᵀ(D − μ) / σ."""
    require_svd_memory(D, 3 * D.shape[1] * k)
    eigenvalues, Ut = left.eigenvalues[:k], left.vectors[:k]
    sigma = np.sqrt(eigenvalues)
    Vt = multiply_centred_left(D, mean, Ut)
    # Dividing by a tiny or zero σ would amplify rounding error, so orthonormalise those rows.
    count = count_accurate_eigenvalues(eigenvalues) if left.sum_of_squares else 0
    Vt[:count] /= sigma[:count, None]
    if count < k:
        Vt[count:] = complete_orthonormal_basis(Vt[:count], Vt[count:] / (sigma[0] or 1))
    return Spectrum(eigenvalues, Vt, left.sum_of_squares)


class TruncatedSVD(BaseProjection):
    """Project the samples onto the leading right singular vectors of the uncentred data matrix.

    The result is exact and deterministic. The solver is selected from the shape and sparsity of
    the data matrix and from `n_components`.

    Parameters
    ----------
    n_components : int or None, default=2
        The number k of singular vectors to keep. None keeps all min(n, d).

    Attributes
    ----------
    components_ : ndarray of shape (k, d)
        Vₖᵀ, with orthonormal rows. The entry of largest magnitude in each row is positive.
    singular_values_ : ndarray of shape (k,)
        The diagonal of Σₖ, in descending order.
    explained_variance_ : ndarray of shape (k,)
        The variance of each column of scores, with divisor n. It need not be in descending order.
    explained_variance_ratio_ : ndarray of shape (k,)
        The explained variance divided by the total variance of the data matrix.
    mean_ : ndarray of shape (d,)
        The mean μ of the samples. It is used only for the variances.
    n_components_ : int
        The number k of components.

    Examples
    --------
    A matrix of rank 1 is reconstructed exactly from one component.

    >>> from dimred_lib import TruncatedSVD
    >>> D = [[3, 4], [6, 8], [6, 8]]
    >>> svd = TruncatedSVD(1).fit(D)
    >>> svd.singular_values_.round(3), svd.components_.round(3)
    (array([15.]), array([[0.6, 0.8]]))
    >>> svd.inverse_transform(svd.transform(D)).round(3)
    array([[3., 4.],
           [6., 8.],
           [6., 8.]])
    """

    def __init__(self, n_components: int | None = 2) -> None:
        self.n_components = n_components

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Compute the k leading singular values and right singular vectors of X.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n, d)
            The data matrix.
        y : None
            Ignored.

        Returns
        -------
        TruncatedSVD
            The fitted estimator. If an exception is raised, an earlier fit is left unchanged.
        """
        D = validate_matrix(X)
        n, d = D.shape
        k = self._validate_component_count(self.n_components, n, d)

        with np.errstate(over="ignore", invalid="ignore"):  # each solver reports an overflow
            match solver := select_solver(D, k):
                case "thin_svd":
                    spectrum = _solve_with_thin_svd(D, np.zeros(d))
                case "eigh":
                    spectrum = _solve_with_eigh(D, k)
                case "lanczos":  # a few components of a large matrix, without forming DᵀD
                    spectrum = solve_with_lanczos(D, np.zeros(d), k)
            if n < d and solver != "thin_svd":  # the solver decomposed DDᵀ and returned Uᵀ
                spectrum = _compute_right_vectors(D, np.zeros(d), spectrum, k)

        eigenvalues, Vt = spectrum.eigenvalues[:k], spectrum.vectors[:k].copy()
        fix_signs(Vt)
        mean = compute_column_means(D)
        truncated = Spectrum(eigenvalues, Vt, spectrum.sum_of_squares)
        variances, total_variance = compute_score_variances(D, mean, truncated)

        validate_features(self, X, D, reset=True)
        self.components_, self.singular_values_ = Vt, np.sqrt(eigenvalues)
        self.mean_, self.n_components_ = mean, k
        self.explained_variance_ = variances
        self.explained_variance_ratio_ = variances / (total_variance or 1)
        return self

    def transform(self, X: MatrixLike) -> np.ndarray:
        """Project the samples onto the components (step 3).

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n, d)
            The samples.

        Returns
        -------
        ndarray of shape (n, k)
            The scores XVₖ, which for the training data equal UₖΣₖ.
        """
        check_is_fitted(self)
        D = self._validate_samples(X)
        return project_centred(D, np.zeros(self.n_features_in_), self.components_)

    def inverse_transform(self, X: MatrixLike) -> np.ndarray:
        """Reconstruct samples from their scores (step 4).

        Parameters
        ----------
        X : array-like of shape (n, k)
            The scores Z.

        Returns
        -------
        ndarray of shape (n, d)
            The reconstruction ZVₖᵀ, which for the training data equals UₖΣₖVₖᵀ.
        """
        check_is_fitted(self)
        return self._validate_scores(X) @ self.components_
