"""Covariance, correlation and standardisation, derived in lecture 03.

The covariance matrix of the n × d data matrix D, with mean sample μ, is::

    C = (D − μ)ᵀ(D − μ) / n

It gives the variance in every direction: along a unit vector v, the variance is vᵀCv.

1. Centre: subtract μ from each row.
2. Average the products of the centred features to get C. Its diagonal holds their variances.
3. Standardise: divide each centred feature by its standard deviation s. The covariance of the
   standardised features is the correlation, r(a, b) = C(a, b) / (s(a) s(b)).

References
----------
I. T. Jolliffe and J. Cadima, "Principal component analysis: a review and recent developments",
2016. https://doi.org/10.1098/rsta.2015.0202
"""

import numpy as np
import pandas as pd

from dimred_lib.methods._numerics.blockwise import (
    compute_column_means,
    compute_scatter_matrix,
    subtract_mean,
)
from dimred_lib.methods._numerics.constant_features import find_constant_columns
from dimred_lib.methods._numerics.memory import require_memory
from dimred_lib.methods._numerics.validation import MatrixLike, validate_matrix

__all__ = ["correlation", "covariance", "find_constant_features", "standardise"]


def covariance(D: MatrixLike, ddof: int = 0) -> np.ndarray:
    """Compute the covariance matrix of the features.

    Parameters
    ----------
    D : array-like or sparse matrix of shape (n, d)
        The data matrix.
    ddof : int, default=0
        The divisor is n − `ddof`. Pass 1 for the unbiased estimate.

    Returns
    -------
    ndarray of shape (d, d)
        The covariance matrix C.

    Examples
    --------
    >>> from dimred_lib.methods.covariance import covariance
    >>> covariance([[1, 1], [3, 3], [5, 5], [7, 3]])
    array([[5., 2.],
           [2., 2.]])
    """
    D = validate_matrix(D, min_rows=ddof + 1)
    n, d = D.shape
    require_memory(
        2 * d * d, f"The covariance matrix of {d:,} features", "PCA does not need this matrix."
    )
    # Not DᵀD/n − μᵀμ: for a large mean those two terms cancel, and leave only rounding error.
    C = compute_scatter_matrix(D, compute_column_means(D))
    C /= n - ddof
    return C


def correlation(D: MatrixLike) -> np.ndarray:
    """Compute the correlation matrix, which is the covariance matrix of the standardised features.

    Parameters
    ----------
    D : array-like or sparse matrix of shape (n, d)
        The data matrix.

    Returns
    -------
    ndarray of shape (d, d)
        The correlations, from −1 to 1. The row and column of a feature that is constant up to
        rounding are 0, including the diagonal entry.

    Examples
    --------
    >>> from dimred_lib.methods.covariance import correlation
    >>> correlation([[1, 1], [3, 3], [5, 5], [7, 3]]).round(3)
    array([[1.   , 0.632],
           [0.632, 1.   ]])
    """
    matrix = validate_matrix(D)
    C = covariance(matrix)
    scales = _compute_scales(np.diag(C), find_constant_columns(matrix, D))
    C /= np.outer(scales, scales)
    C += 0.0  # turns −0.0 into 0.0
    return C.clip(-1, 1, out=C)


def standardise(D: MatrixLike) -> MatrixLike:
    """Shift and scale each feature to mean 0 and variance 1, with divisor n.

    Parameters
    ----------
    D : array-like or sparse matrix of shape (n, d)
        The data matrix.

    Returns
    -------
    DataFrame or ndarray of shape (n, d)
        A DataFrame with the same labels if `D` is a DataFrame, and a dense array otherwise. A
        feature that is constant up to rounding becomes 0.

    Examples
    --------
    >>> from dimred_lib.methods.covariance import standardise
    >>> standardise([[1, 50, 7], [3, 10, 7]])
    array([[-1.,  1.,  0.],
           [ 1., -1.,  0.]])
    """
    matrix = validate_matrix(D)
    n, d = matrix.shape
    require_memory(n * d, f"Standardising a {n:,} × {d:,} matrix", "Use fewer samples or features.")
    Z = subtract_mean(matrix, compute_column_means(matrix))
    is_constant = find_constant_columns(matrix, D)
    Z[:, is_constant] = 0
    Z /= _compute_scales(np.einsum("ij,ij->j", Z, Z) / n, is_constant)
    return pd.DataFrame(Z, D.index, D.columns) if isinstance(D, pd.DataFrame) else Z


def find_constant_features(D: MatrixLike) -> np.ndarray:
    """Find the features that are constant, exactly or up to floating-point rounding.

    Standardising such a feature would magnify its rounding error to a variance of 1. A float64
    feature is constant if its range is at most 2e-14 of its magnitude (1e-6 for float32), or if it
    holds only the residue of a cancellation such as a + b − c. Integers are compared exactly.

    Parameters
    ----------
    D : array-like or sparse matrix of shape (n, d)
        The data matrix. Missing values are ignored.

    Returns
    -------
    ndarray of bool, of shape (d,)
        True for each constant feature, and for a feature with no observed values.

    Examples
    --------
    >>> from dimred_lib.methods.covariance import find_constant_features
    >>> find_constant_features([[0.3, 1e8, 7], [0.1 + 0.2, 1e8 + 0.1, None]])
    array([ True, False,  True])
    """
    return find_constant_columns(validate_matrix(D, accept_nan=True), D)


def _compute_scales(variances: np.ndarray, is_constant: np.ndarray) -> np.ndarray:
    """Return the standard deviations, with infinity for a constant feature: dividing gives 0."""
    if not np.all(is_constant | ((variances > 1e-300) & np.isfinite(variances))):
        raise ValueError(
            "D has a feature whose variance overflows or underflows float64. Rescale that feature, "
            "for example by dividing it by its largest entry."
        )
    return np.sqrt(np.where(is_constant, np.inf, variances))
