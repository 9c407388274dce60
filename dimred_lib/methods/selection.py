"""Feature selection by filter methods, derived in lecture 02.

The objective is a small subset of the original features that is informative and not redundant.

1. Score each feature X separately, by one of::

       variance             Var(X) = Σ (x − μ)² / n
       entropy              H(X) = −Σ p log₂ p, over the proportions p of the samples in each bin
       mutual information   I(X; Y) = H(X) + H(Y) − H(X, Y), with the class Y

2. Rank the features by their scores.
3. In that order, keep each feature unless it is strongly correlated with one already kept.

The bins have equal widths. One far outlier would stretch them until all the other samples share a
bin, so far outliers are put in two extra bins, one on each side. A discrete feature, with no more
values than bins and each of them repeated, gets one bin per value.

References
----------
C. E. Shannon, "A mathematical theory of communication", 1948.
https://doi.org/10.1002/j.1538-7305.1948.tb01338.x

I. Guyon and A. Elisseeff, "An introduction to variable and feature selection", Journal of Machine
Learning Research 3, 1157–1182, 2003. https://jmlr.org/papers/v3/guyon03a.html
"""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from dimred_lib.methods._numerics.binning import bin_by_frequency, iter_binned_features
from dimred_lib.methods._numerics.blockwise import compute_column_means, sum_squared_deviations
from dimred_lib.methods._numerics.constant_features import find_constant_columns
from dimred_lib.methods._numerics.validation import (
    MatrixLike,
    validate_labels,
    validate_matrix,
)
from dimred_lib.methods.covariance import correlation

__all__ = ["drop_correlated", "entropies", "mutual_information", "variances"]


def _compute_entropy(counts: np.ndarray) -> float:
    """Return −Σ p log₂ p, where p is `counts` normalised to sum to 1."""
    return float(special.entr(counts / counts.sum()).sum()) / math.log(2) + 0.0  # never −0.0


def _compute_conditional_entropy(x: np.ndarray, labels: np.ndarray, class_count: int) -> float:
    """Return H(Y | X) = H(X, Y) − H(X), from the bin index and the class index of each sample."""
    counts = np.bincount(x * class_count + labels, minlength=(x.max() + 1) * class_count)
    return _compute_entropy(counts) - _compute_entropy(counts.reshape(-1, class_count).sum(1))


def variances(D: MatrixLike) -> np.ndarray:
    """Compute the variance of each feature, with divisor n.

    Parameters
    ----------
    D : array-like or sparse matrix of shape (n, d)
        The data matrix.

    Returns
    -------
    ndarray of shape (d,)
        The variances, with 0 for a feature that is constant up to rounding.

    Examples
    --------
    >>> from dimred_lib.methods.selection import variances
    >>> variances([[1, 1], [3, 3], [5, 5], [7, 3]])
    array([5., 2.])
    """
    matrix = validate_matrix(D)
    sums = sum_squared_deviations(matrix, compute_column_means(matrix))
    return np.where(find_constant_columns(matrix, D), 0, sums / matrix.shape[0])


def entropies(D: MatrixLike, bins: int = 8) -> np.ndarray:
    """Compute the entropy H(X) of each binned feature.

    Parameters
    ----------
    D : array-like or sparse matrix of shape (n, d)
        The data matrix.
    bins : int, default=8
        The number of equal-width bins that divide the range of each feature, without its far
        outliers.

    Returns
    -------
    ndarray of shape (d,)
        The entropies, in bits.

    Examples
    --------
    >>> from dimred_lib.methods.selection import entropies
    >>> entropies([[5, 0, 0], [5, 0, 1], [5, 1, 2], [5, 1, 3]]).round(3)
    array([0., 1., 2.])
    """
    features = iter_binned_features(validate_matrix(D), D, bins)
    return np.array([_compute_entropy(np.bincount(feature.indices)) for feature in features])


def mutual_information(D: MatrixLike, y: ArrayLike, bins: int = 8) -> np.ndarray:
    """Compute the mutual information I(X; Y) between each binned feature and the class.

    Bins of equal width resolve a feature with a long tail, such as income, poorly. Such a feature
    is also scored in bins of equal frequency. Binning only loses information, so the higher score
    is returned.

    Parameters
    ----------
    D : array-like or sparse matrix of shape (n, d)
        The data matrix.
    y : array-like of shape (n,)
        The class label of each sample.
    bins : int, default=8
        The number of equal-width bins that divide the range of each feature, without its far
        outliers.

    Returns
    -------
    ndarray of shape (d,)
        The mutual information, in bits.

    Raises
    ------
    ValueError
        If `y` has missing labels, or appears to hold measurements or identifiers, not classes.

    Examples
    --------
    The first feature determines the class, and the second is independent of it.

    >>> from dimred_lib.methods.selection import mutual_information
    >>> mutual_information([[0, 0], [0, 1], [1, 0], [1, 1]], ["a", "a", "b", "b"]).round(3)
    array([1., 0.])
    """
    matrix = validate_matrix(D)
    labels, class_count = validate_labels(y, matrix.shape[0])
    H_y_given_x = []
    for feature in iter_binned_features(matrix, D, bins):
        binnings = [feature.indices]
        if feature.has_long_tail:
            binnings.append(bin_by_frequency(feature.values, bins))
        H_y_given_x.append(
            min(_compute_conditional_entropy(x, labels, class_count) for x in binnings)
        )
    return np.maximum(_compute_entropy(np.bincount(labels)) - np.array(H_y_given_x), 0)


def drop_correlated(D: MatrixLike, order: ArrayLike, threshold: float = 0.9) -> np.ndarray:
    """Select features in ranked order, skipping any that is too correlated with a selected one.

    Parameters
    ----------
    D : array-like or sparse matrix of shape (n, d)
        The data matrix.
    order : array-like of int
        The column indices of the candidate features, best first.
    threshold : float, default=0.9
        The largest absolute correlation allowed between two selected features, from 0 to 1.

    Returns
    -------
    ndarray of int
        The column indices of the selected features, best first.

    Examples
    --------
    Feature 1 is twice feature 0, and is ranked above it.

    >>> from dimred_lib.methods.selection import drop_correlated
    >>> drop_correlated([[1, 2, 1], [2, 4, 0], [3, 6, 1]], [1, 0, 2])
    array([1, 2])
    """
    matrix, order = validate_matrix(D), np.asarray(order)
    d = matrix.shape[1]
    if order.ndim != 1 or order.dtype.kind not in "iu" or not np.isin(order, range(d)).all():
        raise ValueError(
            f"order must list integer column indices from 0 to {d - 1}, as `argsort` returns, "
            f"got {np.array2string(order, threshold=6)}."
        )
    if not 0 <= threshold <= 1:
        raise ValueError(f"threshold bounds |r| and must be from 0 to 1, got {threshold}.")
    candidates = D.iloc[:, order] if isinstance(D, pd.DataFrame) else matrix[:, order]
    is_redundant = np.abs(correlation(candidates)) > threshold
    selected_ranks: list[int] = []
    for rank in range(len(order)):
        if not is_redundant[rank, selected_ranks].any():
            selected_ranks.append(rank)
    return order[selected_ranks]
