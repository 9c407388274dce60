"""Imputation of missing values by probabilistic PCA, derived in lecture 13.

The model generates each sample x from k standard normal latent variables z::

    x = μ + zB + noise,  where the noise is normal with variance s² in every feature

Lecture 13 maximises the likelihood of the observed entries over μ, the k × d matrix B and s². That
overfits if k is large or a feature has few observed values. So here row a of B has a normal prior
of variance vₐ, which is fitted too, and which falls to 0 for a component that the data does not
support. Variational expectation–maximisation (EM) repeats three steps, with u = (z, 1):

1. E step. For each sample, let r be x − μ and Bₒ be B, both restricted to its observed features,
   and let M = E[BₒBₒᵀ] + s²I. The posterior of z has mean E[rBₒᵀ]M⁻¹ and covariance s²M⁻¹.
2. Change the coordinates of z so that it is white and the rows of B are orthogonal. This leaves
   the model unchanged, and saves most iterations. Then vₐ is the mean square of row a of B.
3. M step. Regress each feature on u: solve (Σ E[uᵀu] + diag(s²/v, 0)) b = Σ E[u]ᵀx, summed over
   the samples in which it is observed. Then b holds that feature's column of B and its entry of
   μ, and s² is the expected mean squared residual.

Each missing value is then imputed by the matching entry of μ + E[z]E[B], clipped to the range that
the observed values support.

References
----------
M. E. Tipping and C. M. Bishop, "Probabilistic principal component analysis", Journal of the Royal
Statistical Society B 61, 611–622, 1999.

A. Ilin and T. Raiko, "Practical approaches to principal component analysis in the presence of
missing values", Journal of Machine Learning Research 11, 1957–2000, 2010.
"""

import warnings

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning

from dimred_lib.methods._numerics.blockwise import iter_product_blocks
from dimred_lib.methods._numerics.imputation_bounds import clip_to_supported_range
from dimred_lib.methods._numerics.memory import require_memory
from dimred_lib.methods._numerics.progress import show_progress
from dimred_lib.methods._numerics.validation import (
    MatrixLike,
    validate_count,
    validate_incomplete_matrix,
)
from dimred_lib.methods.svd import TruncatedSVD

__all__ = ["fill_gaps"]

_MAX_ITERATIONS = 500
_CONVERGENCE_TOLERANCE = 1e-3  # on the relative change of s² in one iteration
_RESTART_NOISE_RATIO = 0.01  # of the initial s²: a fit that ends below it is restarted
_MIN_NOISE_RATIO = 1e-9  # of the mean variance: keeps M invertible if k components fit exactly


def _run_e_step(
    X: np.ndarray, observed: np.ndarray, b: np.ndarray, b_moments: np.ndarray, s2: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return U, whose rows are E[u], Σ E[uᵀu] for each feature, and the mean of E[uᵀu].

    `b` and `b_moments` hold E[b] and E[bbᵀ] for each feature. E[BₒBₒᵀ] and E[μBₒᵀ] are blocks of
    the sum of E[bbᵀ] over the observed features.
    """
    (n, d), k = X.shape, b.shape[1] - 1
    U, moment_sums, moment_total = np.ones((n, k + 1)), np.zeros_like(b_moments), 0
    for rows in iter_product_blocks(n, d + k * k):
        mask = observed[rows].astype(float)
        b_sums = np.tensordot(mask, b_moments, axes=1)
        M_inv = np.linalg.inv(b_sums[:, :k, :k] + s2 * np.eye(k))
        U[rows, :k] = np.einsum("ia,iab->ib", X[rows] @ b[:, :k] - b_sums[:, k, :k], M_inv)
        u_moments = U[rows, :, None] * U[rows, None, :]
        u_moments[:, :k, :k] += s2 * M_inv
        moment_sums += np.tensordot(mask.T, u_moments, axes=1)
        moment_total += u_moments.sum(axis=0)
    return U, moment_sums, np.divide(moment_total, n)


def _find_whitening_transform(
    u_moment: np.ndarray, b_moment: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the R of the new coordinates uR, and v, from the means of E[uᵀu] and E[bbᵀ]."""
    k, z_mean = len(u_moment) - 1, u_moment[-1, :-1]
    L = np.linalg.cholesky(u_moment[:k, :k] - np.outer(z_mean, z_mean))
    v, rotation = np.linalg.eigh(L.T @ b_moment[:k, :k] @ L)
    R = np.eye(k + 1)
    R[:k, :k] = np.linalg.solve(L.T, rotation)
    R[k, :k] = -z_mean @ R[:k, :k]
    return R, v


def _run_m_step(
    X: np.ndarray, U: np.ndarray, moment_sums: np.ndarray, v: np.ndarray, s2: float
) -> tuple[np.ndarray, np.ndarray, float]:
    """Return E[b] and E[bbᵀ] for each feature, and the explained sum of squares."""
    cross_moments = X.T @ U  # a missing value is 0 in X, and so adds nothing to the sum
    b_moments = np.linalg.inv(moment_sums + np.diag([*(s2 / v), 0]))
    b = np.einsum("jab,jb->ja", b_moments, cross_moments)
    b_moments[:, -1, -1] -= 1 / moment_sums[:, -1, -1]  # given B, μ is a point estimate
    b_moments *= s2
    b_moments += b[:, :, None] * b[:, None, :]
    return b, b_moments, 2 * np.vdot(b, cross_moments) - np.vdot(b_moments, moment_sums)


def _run_em(
    X: np.ndarray, observed: np.ndarray, b: np.ndarray, s2: float, min_s2: float
) -> tuple[np.ndarray, float]:
    """Iterate from the initial `b` and `s2` until convergence. Return μ + E[z]E[B] and s²."""
    sum_of_squares, observed_count = np.vdot(X, X), observed.sum()
    b_moments, k = b[:, :, None] * b[:, None, :], b.shape[1] - 1
    with show_progress("Imputing missing values") as report:
        for iteration in range(1, _MAX_ITERATIONS + 1):
            report(f"Imputing missing values: iteration {iteration} of at most {_MAX_ITERATIONS}")
            U, moment_sums, u_moment = _run_e_step(X, observed, b, b_moments, s2)
            R, v = _find_whitening_transform(u_moment, b_moments.mean(axis=0))
            U, moment_sums, v = U @ R, R.T @ moment_sums @ R, np.maximum(v, min_s2)
            b, b_moments, explained_sum = _run_m_step(X, U, moment_sums, v, s2)
            previous_s2, s2 = s2, max((sum_of_squares - explained_sum) / observed_count, min_s2)
            if abs(previous_s2 - s2) < _CONVERGENCE_TOLERANCE * previous_s2:
                break
        else:
            warnings.warn(
                f"fill_gaps did not converge in {_MAX_ITERATIONS} iterations: {observed_count:,} "
                f"observed entries may be too few to determine k={k} components.",
                ConvergenceWarning,
                stacklevel=5,
            )
    return U @ b.T, s2


def _reconstruct_with_ppca(X: np.ndarray, observed: np.ndarray, k: int) -> tuple[np.ndarray, float]:
    """Fit the model, and return μ + E[z]E[B] and s. X is centred, with 0 for its missing values.

    The fit starts from the PCA of the mean-imputed data. The errors of that imputation count as
    noise, so the prior removes any component that is much weaker than they are. If they prove to
    be most of the initial noise, the fit therefore restarts from its own imputation.
    """
    imputed, mean, observed_count = X, np.zeros(X.shape[1]), observed.sum()
    previous_s2 = np.inf
    min_s2 = _MIN_NOISE_RATIO * np.vdot(X, X) / observed_count
    while True:
        svd = TruncatedSVD(k).fit(imputed)
        b = np.column_stack([svd.components_.T * svd.singular_values_ / np.sqrt(len(X) - 1), mean])
        residual_sum = np.vdot(imputed, imputed) - np.sum(svd.singular_values_**2)
        initial_s2 = max(residual_sum / observed_count, min_s2)
        predicted, s2 = _run_em(X, observed, b, initial_s2, min_s2)
        if s2 == min_s2 or s2 > _RESTART_NOISE_RATIO * min(initial_s2, previous_s2):
            return predicted, np.sqrt(s2)
        imputed, previous_s2 = np.where(observed, X, predicted), s2
        mean = imputed.mean(axis=0)
        imputed -= mean


def _predict_entries(X: np.ndarray, observed: np.ndarray, k: int) -> tuple[np.ndarray, float]:
    """Return the model's value of every entry, and s. X has NaN for its missing values."""
    predicted = np.tile(np.nanmean(X, axis=0), (len(X), 1))
    # Constant features carry no information, and would bias s² towards 0.
    varies = np.nanmin(X, axis=0) < np.nanmax(X, axis=0)
    if (k := min(k, int(varies.sum()) - 1)) < 1:
        return predicted, 0.0
    centred = np.where(observed, X - predicted, 0).compress(varies, axis=1)
    scale = np.abs(centred).max()  # rescale, so that no square overflows or underflows
    centred /= scale
    centred, noise_std = _reconstruct_with_ppca(centred, observed.compress(varies, axis=1), k)
    centred *= scale
    predicted[:, varies] += centred
    return predicted, scale * noise_std


def fill_gaps(D: MatrixLike, k: int) -> MatrixLike:
    """Impute each missing value by its posterior mean under probabilistic PCA.

    An imputed value stays within the observed range of its feature, unless a precise linear
    relation puts it beyond an extreme at which the feature does not saturate. So pixels,
    proportions and binary features keep their range, also after centring or scaling.

    The model has the same noise variance in every feature. So first scale features that have
    different units, for example with ``D / np.nanstd(D, axis=0)``.

    Parameters
    ----------
    D : array-like of shape (n, d)
        The data matrix, with NaN, None, ``pd.NA`` or a masked entry for each missing value.
    k : int
        The number of components, from 1 to min(n − 2, d − 1). A prior shrinks those that the
        observed values do not support.

    Returns
    -------
    DataFrame or ndarray of shape (n, d)
        A float64 copy with the observed entries unchanged, and a DataFrame if `D` is one. A
        sample without observed values gets the mean of the model.

    Raises
    ------
    ValueError
        If `D` is sparse, has fewer than 3 rows or 2 columns, or has a column with infinity, text,
        dates or no observed values.

    Examples
    --------
    >>> from dimred_lib.methods.gaps import fill_gaps
    >>> fill_gaps([[1, 10], [2, 20], [4, 40], [3, None]], 1).round(1)
    array([[ 1., 10.],
           [ 2., 20.],
           [ 4., 40.],
           [ 3., 30.]])
    """
    X, observed = validate_incomplete_matrix(D)
    n, d = X.shape
    k = validate_count(k, min(n - 2, d - 1), "one dimension must remain for the noise", "k")
    if not observed.all():
        require_memory((4 * n + 5 * (k + 1) ** 2) * d, f"Imputation with k={k}", "Lower k.")
        X[~observed] = np.nan
        predicted, noise_std = _predict_entries(X, observed, k)
        clip_to_supported_range(X, predicted, noise_std, k)
        np.copyto(X, predicted, where=~observed)
    return pd.DataFrame(X, D.index, D.columns) if isinstance(D, pd.DataFrame) else X
