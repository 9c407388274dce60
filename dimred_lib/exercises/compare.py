"""Comparisons that decide whether a result is equivalent to the expected result.

A comparison is a function ``(got, want, tolerance) -> bool``. ``got`` is the actual result and
``want`` the expected result. They are arrays of equal shape, or tuples of such arrays.
"""

from typing import Any

import numpy as np

from dimred_lib.exercises._engine.values import Comparison

__all__ = [
    "any_order",
    "by_rows",
    "close",
    "each",
    "same_clusters",
    "same_factors",
    "same_scores",
    "same_svd",
    "up_to_rotation",
    "up_to_sign",
]


def close(got: Any, want: Any, tolerance: float) -> bool:
    """Compare two results entry by entry.

    Expected integers, booleans and strings must be matched exactly, apart from a rounding error
    of 1e-6. NaN equals NaN.

    Parameters
    ----------
    got, want : ndarray or tuple of ndarray
        The actual and the expected result.
    tolerance : float
        The largest accepted difference, relative to the largest finite magnitude in `want`.
        Each array of a tuple has its own scale.

    Returns
    -------
    bool
        Whether all entries are equal within the tolerance.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.exercises.compare import close
    >>> close(np.array([100.0, 0.05]), np.array([100.0, 0.0]), tolerance=1e-3)
    True
    >>> close(np.array([100, 1]), np.array([100, 0]), tolerance=0.1)
    False
    """
    if isinstance(want, tuple):
        return all(
            close(actual, expected, tolerance) for actual, expected in zip(got, want, strict=True)
        )
    if "U" in (got.dtype.kind, want.dtype.kind):
        return bool(np.array_equal(got, want))
    scale = np.abs(want[np.isfinite(want)].astype(float)).max(initial=0)
    absolute_tolerance = tolerance * scale + 1e-12 if want.dtype.kind == "f" else 1e-6
    return bool(np.allclose(got, want, rtol=0, atol=absolute_tolerance, equal_nan=True))


def each(*comparisons: Comparison) -> Comparison:
    """Build a comparison of tuples from one comparison per element.

    Parameters
    ----------
    *comparisons : callable
        The comparisons, in the order of the elements.

    Returns
    -------
    callable
        A comparison that accepts a tuple if each element passes its own comparison.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.exercises.compare import close, each, up_to_sign
    >>> eigenvalue, eigenvector = np.array(2.0), np.array([0.6, 0.8])
    >>> each(close, up_to_sign)((eigenvalue, -eigenvector), (eigenvalue, eigenvector), 1e-6)
    True
    """
    return lambda got, want, tolerance: all(
        comparison(actual, expected, tolerance)
        for comparison, actual, expected in zip(comparisons, got, want, strict=False)
    )


def by_rows(same: Comparison) -> Comparison:
    """Apply a comparison of columns to the rows instead.

    Parameters
    ----------
    same : callable
        A comparison that acts on columns, such as ``up_to_sign``.

    Returns
    -------
    callable
        A comparison that transposes both matrices and then calls `same`.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.exercises.compare import by_rows, up_to_sign
    >>> expected = np.array([[1.0, 2.0], [3.0, 4.0]])
    >>> by_rows(up_to_sign)(expected * [[1], [-1]], expected, 1e-6)
    True
    """
    return lambda got, want, tolerance: same(got.T, want.T, tolerance)


def up_to_sign(got: np.ndarray, want: np.ndarray, tolerance: float) -> bool:
    """Compare two vectors, or each column of two matrices, up to sign.

    Parameters
    ----------
    got, want : ndarray of shape (n,) or (n, k)
        The actual and the expected result.
    tolerance : float
        The relative tolerance, as in ``close``.

    Returns
    -------
    bool
        Whether each column of `got` equals the same column of `want` or its negative.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.exercises.compare import up_to_sign
    >>> up_to_sign(np.array([-0.6, -0.8]), np.array([0.6, 0.8]), 1e-6)
    True
    """
    signs = np.where(np.atleast_1d(got * want).sum(axis=0) < 0, -1, 1)
    return close(got * signs, want, tolerance)


def up_to_rotation(got: np.ndarray, want: np.ndarray, tolerance: float) -> bool:
    """Compare two matrices up to an orthogonal transformation of their columns.

    Two orthonormal bases of one subspace are equivalent in this sense.

    Parameters
    ----------
    got, want : ndarray of shape (n,) or (n, k)
        The actual and the expected result.
    tolerance : float
        The relative tolerance, as in ``close``, for the Gram matrices of the rows.

    Returns
    -------
    bool
        Whether ``got = want @ Q`` for an orthogonal matrix ``Q``.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.exercises.compare import up_to_rotation
    >>> expected = np.array([[1.0, 0.0], [0.0, 2.0], [3.0, 1.0]])
    >>> up_to_rotation(expected @ [[0.6, 0.8], [-0.8, 0.6]], expected, 1e-6)
    True
    """
    actual, expected = _convert_to_matrix(got), _convert_to_matrix(want)
    return close(actual @ actual.T, expected @ expected.T, tolerance)


def same_scores(got: np.ndarray, want: np.ndarray, tolerance: float) -> bool:
    """Compare two matrices with orthogonal columns, such as principal component scores.

    Each column may have either sign, and columns of equal norm may be rotated among themselves.

    Parameters
    ----------
    got, want : ndarray of shape (n,) or (n, k)
        The actual and the expected result.
    tolerance : float
        The relative tolerance, as in ``close``, for the Gram matrices of the rows and columns.

    Returns
    -------
    bool
        Whether the matrices are equivalent.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.exercises.compare import same_scores
    >>> expected = np.array([[2.0, 0.0], [0.0, 1.0]])
    >>> same_scores(expected * [1, -1], expected, 1e-6)
    True
    >>> same_scores(expected[:, ::-1], expected, 1e-6)
    False
    """
    actual, expected = _convert_to_matrix(got), _convert_to_matrix(want)
    return up_to_rotation(actual, expected, tolerance) and close(
        actual.T @ actual, expected.T @ expected, tolerance
    )


def same_svd(got: tuple, want: tuple, tolerance: float) -> bool:
    """Compare two singular value decompositions.

    A column of U may change sign together with its row of Vᵀ. The singular vectors of equal
    singular values may be rotated among themselves.

    Parameters
    ----------
    got, want : tuple of ndarray
        The actual and the expected (U, σ, Vᵀ), where σ is the vector of singular values.
    tolerance : float
        The relative tolerance, as in ``close``.

    Returns
    -------
    bool
        Whether the decompositions are equivalent.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.exercises.compare import same_svd
    >>> U, sigma, Vt = np.linalg.svd([[3.0, 1.0], [0.0, 2.0]])
    >>> same_svd((-U, sigma, -Vt), (U, sigma, Vt), 1e-6)
    True
    >>> same_svd((-U, sigma, Vt), (U, sigma, Vt), 1e-6)
    False
    """

    def compute_invariants(U: np.ndarray, sigma: np.ndarray, Vt: np.ndarray) -> tuple:
        return sigma, U.T @ U, Vt @ Vt.T, U * sigma @ Vt

    return close(compute_invariants(*got), compute_invariants(*want), tolerance)


def same_factors(got: tuple, want: tuple, tolerance: float) -> bool:
    """Compare two factorisations W H up to the order and the scaling of their components.

    Parameters
    ----------
    got, want : tuple of ndarray
        The actual and the expected (W, H), of shapes (n, k) and (k, d).
    tolerance : float
        The relative tolerance, as in ``close``, for each outer product of a column of W with
        its row of H.

    Returns
    -------
    bool
        Whether both factorisations consist of the same rank-one matrices.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.exercises.compare import same_factors
    >>> W, H = np.array([[1.0, 2.0], [3.0, 4.0]]), np.eye(2)
    >>> same_factors((2 * W[:, ::-1], H[::-1] / 2), (W, H), 1e-6)
    True
    """
    unmatched_terms = [np.outer(w, h) for w, h in zip(want[0].T, want[1], strict=True)]
    for w, h in zip(got[0].T, got[1], strict=True):
        matching_indices = [
            index
            for index, term in enumerate(unmatched_terms)
            if close(np.outer(w, h), term, tolerance)
        ]
        if not matching_indices:
            return False
        del unmatched_terms[matching_indices[0]]
    return True


def any_order(got: np.ndarray, want: np.ndarray, tolerance: float) -> bool:
    """Compare two vectors, or each row of two matrices, up to the order of the entries.

    Parameters
    ----------
    got, want : ndarray of shape (d,) or (n, d)
        The actual and the expected result.
    tolerance : float
        The relative tolerance, as in ``close``.

    Returns
    -------
    bool
        Whether the results are equal after sorting along the last axis.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.exercises.compare import any_order
    >>> any_order(np.array([3, 1, 2]), np.array([1, 2, 3]), 1e-6)
    True
    """
    return close(np.sort(got), np.sort(want), tolerance)


def same_clusters(got: np.ndarray, want: np.ndarray, tolerance: float) -> bool:
    """Compare two clusterings up to a renaming of the labels.

    Parameters
    ----------
    got, want : ndarray of shape (n,)
        The actual and the expected cluster label of each sample.
    tolerance : float
        Not used. Every comparison has this parameter.

    Returns
    -------
    bool
        Whether both vectors define the same partition of the samples.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.exercises.compare import same_clusters
    >>> same_clusters(np.array([1, 1, 0]), np.array([0, 0, 7]), 0)
    True
    """
    return bool(np.array_equal(got[:, None] == got, want[:, None] == want))


def _convert_to_matrix(array: np.ndarray) -> np.ndarray:
    """Return a float matrix. A vector becomes a single column."""
    return array.reshape(len(array), -1).astype(float)
