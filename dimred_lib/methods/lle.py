"""Locally linear embedding (LLE), as derived in lecture 09.

LLE maps the n samples of a data matrix D, which lie near a manifold, to the rows of an n × k
matrix Y. It preserves the weights that reconstruct each sample from its neighbours:

1. Find the K nearest neighbours of each sample.
2. Find the n × n weight matrix A, which is zero outside the columns of each sample's neighbours::

       minimise  ‖D − AD‖_F²  subject to  each row of A summing to 1.

3. Find the embedding that the same weights reconstruct best::

       minimise  ‖Y − AY‖_F² = tr(YᵀMY)  subject to  YᵀY = I and each column of Y having mean 0.

   The columns of Y are the eigenvectors of M = (I − A)ᵀ(I − A) with the smallest eigenvalues,
   excluding the constant eigenvector.

References
----------
S. T. Roweis and L. K. Saul, "Nonlinear Dimensionality Reduction by Locally Linear Embedding",
2000, doi:10.1126/science.290.5500.2323.
"""

from functools import partial
from numbers import Real
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from dimred_lib.methods._numerics.blocking import iter_blocks
from dimred_lib.methods._numerics.deduplication import (
    has_near_duplicate,
    merge_near_duplicates,
    remove_duplicates,
)
from dimred_lib.methods._numerics.float_conversion import compute_scale_factor, to_dense_float64
from dimred_lib.methods._numerics.lanczos import find_top_eigenpairs
from dimred_lib.methods._numerics.lle_selection import (
    DEFAULT_NEIGHBOUR_COUNT,
    Embedding,
    select_embedding,
)
from dimred_lib.methods._numerics.lle_solver import build_pseudo_inverse
from dimred_lib.methods._numerics.lle_validation import check_fill_in, check_single_closed_group
from dimred_lib.methods._numerics.memory import require_memory
from dimred_lib.methods._numerics.neighbour_validation import validate_neighbours, validate_queries
from dimred_lib.methods._numerics.progress import show_progress
from dimred_lib.methods._numerics.validation import MatrixLike, validate_count, validate_matrix
from dimred_lib.methods.neighbours import nearest_neighbours, neighbour_matrix

__all__ = ["LLE", "bottom_eigenvectors", "reconstruction_weights", "weight_matrix"]


def reconstruction_weights(
    D: MatrixLike, neighbours: np.ndarray, reg: float = 1e-3, queries: MatrixLike | None = None
) -> np.ndarray:
    """Compute the weights that best reconstruct each sample from its neighbours.

    Let G be the local Gram matrix of the offsets from a sample to its K neighbours. The weights w
    solve Gw = 1, and are then scaled to sum to 1 (lecture 09, section 3).

    Parameters
    ----------
    D : array-like or sparse matrix of shape (n, d)
        The data matrix.
    neighbours : array-like of shape (m, K)
        The row indices in `D` of the neighbours of each query.
    reg : float, default=1e-3
        The regularisation: `reg` · tr(G) is added to the diagonal of G, which is singular if K > d.
    queries : array-like or sparse matrix of shape (m, d), optional
        The points to reconstruct. By default they are the samples of `D`, and m = n.

    Returns
    -------
    ndarray of shape (m, K)
        The weight of each neighbour. Each row sums to 1.

    Raises
    ------
    ValueError
        If an index is not a row of `D`, or a local Gram matrix is singular after regularisation.

    Examples
    --------
    >>> from dimred_lib.methods.lle import reconstruction_weights
    >>> weights = reconstruction_weights([[1, 0], [0, 2]], [[0, 1]], reg=0, queries=[[0, 0]])
    >>> weights.round(3).tolist()
    [[0.8, 0.2]]
    """
    D = to_dense_float64(validate_matrix(D))
    neighbours, queries = validate_neighbours(neighbours, len(D)), validate_queries(queries, D)
    if len(neighbours) != len(queries):
        raise ValueError(
            f"neighbours must have one row for each of the {len(queries)} samples, "
            f"got shape {neighbours.shape}."
        )
    (m, K), d = neighbours.shape, D.shape[1]
    _validate_reg(reg)
    weights, scale = np.empty((m, K)), compute_scale_factor(D)
    with show_progress("LLE: computing the weights") as report_progress:
        for rows in iter_blocks(m, item_size=K * max(K, d)):
            offsets = D[neighbours[rows]]
            offsets -= queries[rows, None]
            if scale != 1:
                offsets /= scale
            weights[rows] = _solve_local_weights(offsets @ offsets.mT, reg)
            report_progress(f"LLE: weights for {rows.start:,} of {m:,} samples")
    return weights


def _solve_local_weights(G: np.ndarray, reg: float) -> np.ndarray:
    """Solve (G + reg · tr(G) · I) w ∝ 1 for a stack of local Gram matrices. Overwrites `G`."""
    K = G.shape[1]
    trace = np.einsum("ijj->i", G)
    G /= np.where(trace > 0, trace, 1)[:, None, None]
    G[:, range(K), range(K)] += reg
    if reg < 1e-13 and np.linalg.eigvalsh(G).min() < 1e-14:
        raise ValueError(
            f"With reg={reg}, the weights are not unique: the {K} neighbours of a sample span "
            f"fewer than {K} dimensions, so its local Gram matrix is singular. Use reg=0.001."
        )
    weights = np.linalg.solve(G, np.ones(K))
    return weights / weights.sum(axis=1, keepdims=True)


def weight_matrix(neighbours: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
    """Assemble the reconstruction weights into the sparse matrix A.

    Parameters
    ----------
    neighbours : array-like of shape (n, K)
        The row indices of the neighbours of each sample.
    weights : array-like of shape (n, K)
        The weight of each neighbour.

    Returns
    -------
    scipy.sparse.csr_array of shape (n, n)
        The matrix A, whose row i holds the weights of sample i in the columns of its neighbours.

    Examples
    --------
    >>> from dimred_lib.methods.lle import weight_matrix
    >>> A = weight_matrix([[1, 2], [0, 2], [1, 0]], [[2, -1], [0.5, 0.5], [2, -1]])
    >>> A.toarray().tolist()
    [[0.0, 2.0, -1.0], [0.5, 0.0, 0.5], [-1.0, 2.0, 0.0]]
    """
    if np.shape(neighbours) != np.shape(weights):
        raise ValueError(
            f"weights must have the same shape as neighbours, {np.shape(neighbours)}, "
            f"got shape {np.shape(weights)}."
        )
    return neighbour_matrix(neighbours, weights)


def bottom_eigenvectors(A: MatrixLike, k: int) -> np.ndarray:
    """Compute the k bottom eigenvectors of M = (I − A)ᵀ(I − A), excluding the constant one.

    They are the columns of the embedding Y (lecture 09, section 4). If the graph of `A` has c
    closed groups, the first c − 1 columns have eigenvalue 0 and only distinguish the groups.
    ``LLE`` rejects such a graph, but this function does not.

    Parameters
    ----------
    A : array-like or sparse matrix of shape (n, n)
        The weight matrix. Each row must sum to 1.
    k : int
        The number of eigenvectors, at most n − 1.

    Returns
    -------
    ndarray of shape (n, k)
        Orthonormal columns, in order of increasing eigenvalue. The entry of largest magnitude in
        each column is positive.

    Examples
    --------
    Samples on a line are embedded with their relative spacing:

    >>> from dimred_lib.methods.lle import bottom_eigenvectors, reconstruction_weights
    >>> from dimred_lib.methods.lle import weight_matrix
    >>> from dimred_lib.methods.neighbours import nearest_neighbours
    >>> D = [[0, 0], [1, 1], [2, 2], [5, 5]]
    >>> neighbours = nearest_neighbours(D, 3)
    >>> A = weight_matrix(neighbours, reconstruction_weights(D, neighbours))
    >>> y = bottom_eigenvectors(A, 1)[:, 0]
    >>> ((y - y[0]) / (y[1] - y[0])).round(1).tolist()
    [0.0, 1.0, 2.0, 5.0]
    """
    A = sparse.csr_array(A, dtype=float)
    n = A.shape[0]
    if A.shape[1] != n:
        raise ValueError(f"A must be a square matrix, got shape {A.shape}.")
    if not np.allclose(row_sums := A.sum(axis=1), 1):
        row = np.argmax(abs(row_sums - 1))
        raise ValueError(f"Each row of A must sum to 1, got {row_sums[row]:g} in row {row}.")
    k = validate_count(k, n - 1, f"A has {n} rows", "k")
    require_memory(4 * n * k, f"Computing k={k:,} eigenvectors", "Use fewer components.")

    null_space, apply_pseudo_inverse = build_pseudo_inverse(A)
    # The null space of M has one dimension per closed group. Centring removes the constant vector.
    null_count = min(null_space.shape[1] - 1, k)
    Y = np.linalg.svd(null_space - null_space.mean(axis=0), full_matrices=False).U[:, :null_count]
    # The smallest non-zero eigenvalues of M correspond to the largest of its pseudo-inverse.
    if k > null_count:
        with show_progress("LLE: computing the eigenvectors"):
            _, eigenvectors = find_top_eigenpairs(
                apply_pseudo_inverse, n, k - null_count, min_basis_size=7
            )
            Y = np.hstack([Y, eigenvectors.T])
    return Y * np.sign(Y[abs(Y).argmax(axis=0), range(k)])


def _compute_embedding(D: np.ndarray, k: int, reg: float, neighbours: np.ndarray) -> Embedding:
    """Check the neighbour graph, and run steps 2 and 3."""
    check_single_closed_group(D, neighbours)
    A = weight_matrix(neighbours, reconstruction_weights(D, neighbours, reg))
    Y = bottom_eigenvectors(A, k)
    return Embedding(Y, error=float(np.sum((Y - A @ Y) ** 2)), K=neighbours.shape[1])


class LLE(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Locally linear embedding in k dimensions.

    Each sample remains approximately the same linear combination of its neighbours. Samples that
    are equal, exactly or up to rounding, are merged and receive the same coordinates. A neighbour
    graph with several closed groups is rejected, because its embedding would only distinguish the
    groups.

    A fitted LLE holds a copy of the distinct training samples, which ``transform`` searches.

    Parameters
    ----------
    n_components : int, default=2
        The dimension k of the embedding, at most d.
    n_neighbors : int or None, default=None
        The number of neighbours K. None selects it from the data: 12, or up to 27 if that is needed
        to connect the graph, or as few as 5 if that unfolds a sparsely sampled manifold better.
    reg : float, default=1e-3
        The fraction of tr(G) that is added to the diagonal of each local Gram matrix G.

    Attributes
    ----------
    embedding_ : ndarray of shape (n, k)
        The embedding Y. Over the distinct samples, each column has mean 0 and unit norm.
    reconstruction_error_ : float
        ‖Y − AY‖_F², which is the sum of the k eigenvalues.
    n_neighbors_ : int
        The number of neighbours K that was used.

    Examples
    --------
    The first coordinate recovers the position along a Swiss roll:

    >>> from scipy.stats import spearmanr
    >>> from dimred_lib import LLE
    >>> from dimred_lib.datasets import make_swiss_roll
    >>> D, coordinates = make_swiss_roll(1000)
    >>> Y = LLE(n_components=2).fit_transform(D)
    >>> Y.shape
    (1000, 2)
    >>> print(f"{abs(spearmanr(Y[:, 0], coordinates[:, 0]).statistic):.2f}")
    1.00
    """

    def __init__(
        self, n_components: int = 2, *, n_neighbors: int | None = None, reg: float = 1e-3
    ) -> None:
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.reg = reg

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Compute the embedding.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n, d)
            The data matrix. Sparse input is converted to a dense array.
        y : None
            Ignored.

        Returns
        -------
        LLE
            The fitted estimator.

        Raises
        ------
        ValueError
            If the neighbour graph has several closed groups, or if the sparse factorisation of
            I − A would exceed the size limit.
        MemoryError
            If the computation would exceed the available memory.
        """
        _validate_reg(self.reg)
        with show_progress("LLE: removing duplicate samples"):
            D, neighbours, inverse_indices = self._build_neighbour_graph(X)
            embed = partial(_compute_embedding, D, self.n_components, self.reg)
            if self.n_neighbors is None:
                Y, error, K = select_embedding(D, neighbours, self.n_components, embed)
            else:
                Y, error, K = embed(neighbours)

        # Attributes are set last, so that a failed or interrupted fit does not modify them.
        validate_matrix(X, self)
        self._distinct_samples, self._distinct_embedding, self._reg = D, Y, self.reg
        self.embedding_, self.reconstruction_error_ = Y[inverse_indices], error
        self.n_neighbors_, self._n_features_out = K, Y.shape[1]
        return self

    def fit_transform(self, X: MatrixLike, y: object = None) -> np.ndarray:
        """Compute the embedding, and return it.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n, d)
            The data matrix.
        y : None
            Ignored.

        Returns
        -------
        ndarray of shape (n, k)
            A copy of ``embedding_``.
        """
        return self.fit(X).embedding_.copy()

    def transform(self, X: MatrixLike) -> np.ndarray:
        """Embed new samples by the out-of-sample extension of lecture 09, section 6.

        The weights that reconstruct a sample from its nearest training samples are applied to the
        embedding of those training samples.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (m, d)
            The samples to embed.

        Returns
        -------
        ndarray of shape (m, k)
            Their coordinates. A training sample receives its row of ``embedding_``.
        """
        check_is_fitted(self)
        queries = to_dense_float64(validate_matrix(X, self, reset=False))
        D, Y = self._distinct_samples, self._distinct_embedding
        neighbours = nearest_neighbours(D, self.n_neighbors_, queries)
        # A training sample keeps its coordinates. Regularisation would otherwise distribute part of
        # its weight over the other neighbours.
        embedding = Y[neighbours[:, 0]]
        is_new = ~has_near_duplicate(D, neighbours, queries)
        if is_new.any():
            weights = reconstruction_weights(D, neighbours[is_new], self._reg, queries[is_new])
            embedding[is_new] = np.einsum("ij,ijk->ik", weights, Y[neighbours[is_new]])
        return embedding

    def _build_neighbour_graph(self, X: MatrixLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the distinct samples D, their neighbours, and the index in D of each row of X."""
        matrix = validate_matrix(X, min_rows=2)
        n, d = matrix.shape
        advice = "Use fewer samples, or reduce the number of features first, with TruncatedSVD."
        require_memory(3 * n * d, f"LLE of a {n:,} × {d:,} data matrix", advice)
        D, inverse_indices = remove_duplicates(matrix)
        del matrix  # It may be a copy of X.
        while True:
            K = self._validate_counts(*D.shape)
            check_fill_in(D, K)
            neighbours = nearest_neighbours(D, K)
            kept_indices, merged_indices = merge_near_duplicates(D, neighbours)
            if len(kept_indices) == len(D):
                return D, neighbours, inverse_indices
            D, inverse_indices = D[kept_indices], merged_indices[inverse_indices]

    def _validate_counts(self, n: int, d: int) -> int:
        """Validate `n_components` and `n_neighbors` for n distinct samples, and return K."""
        if n == 1:
            raise ValueError("All samples of X are equal. LLE requires at least 2 distinct ones.")
        reason = f"X has {n} distinct samples"
        validate_count(self.n_components, min(d, n - 1), f"{reason} and n_features={d}")
        K = min(DEFAULT_NEIGHBOUR_COUNT, n - 1) if self.n_neighbors is None else self.n_neighbors
        K = validate_count(K, n - 1, reason, "n_neighbors")
        require_memory(12 * n * K, f"LLE with n_neighbors={K:,}", "Use fewer neighbours.")
        return K

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _validate_reg(reg: float) -> None:
    if isinstance(reg, bool) or not isinstance(reg, Real) or not 0 <= reg < np.inf:
        raise ValueError(f"reg must be a finite number >= 0, such as 0.001, got {reg!r}.")
