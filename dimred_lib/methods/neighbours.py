"""The K-nearest-neighbour graph, as introduced in lecture 09.

The directed graph has an edge from each sample x to the K other samples y with the smallest
Euclidean distance ‖x − y‖. It is the first step of LLE, and of Isomap, t-SNE and UMAP in lectures
10 and 11. LLE also requires the graph to have exactly one closed group: a strongly connected
component with no outgoing edge (lecture 09, section 5).

References
----------
S. T. Roweis and L. K. Saul, "Nonlinear Dimensionality Reduction by Locally Linear Embedding",
2000, doi:10.1126/science.290.5500.2323.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from dimred_lib.methods._numerics.float_conversion import compute_scale_factor, to_dense_float64
from dimred_lib.methods._numerics.memory import require_memory
from dimred_lib.methods._numerics.neighbour_search import (
    BruteForceSearch,
    KDTreeSearch,
    iter_query_blocks,
    select_nearest,
)
from dimred_lib.methods._numerics.neighbour_validation import validate_neighbours, validate_queries
from dimred_lib.methods._numerics.progress import show_progress
from dimred_lib.methods._numerics.validation import MatrixLike, validate_count, validate_matrix

__all__ = ["closed_groups", "nearest_neighbours", "neighbour_matrix"]

_MAX_KD_TREE_FEATURES = 15  # with more features, a k-d tree visits most samples for each query


def nearest_neighbours(D: MatrixLike, K: int, queries: MatrixLike | None = None) -> np.ndarray:
    """Find the K nearest neighbours of each sample, by Euclidean distance.

    Ties are broken in favour of the lower row index, so the result depends neither on the machine
    nor on the scale of the data.

    Parameters
    ----------
    D : array-like or sparse matrix of shape (n, d)
        The data matrix.
    K : int
        The number of neighbours: at most n − 1, or at most n if `queries` is given.
    queries : array-like or sparse matrix of shape (m, d), optional
        The points whose neighbours in `D` are found. By default they are the samples of `D`, so
        m = n, and a sample is not its own neighbour.

    Returns
    -------
    ndarray of shape (m, K)
        Row indices in `D`, in order of increasing distance.

    Examples
    --------
    >>> from dimred_lib.methods.neighbours import nearest_neighbours
    >>> D = [[0], [1], [3], [7]]
    >>> nearest_neighbours(D, 2).tolist()
    [[1, 2], [0, 2], [1, 0], [2, 1]]
    >>> nearest_neighbours(D, 1, queries=[[6]]).tolist()
    [[3]]
    """
    exclude_self = queries is None
    D = to_dense_float64(validate_matrix(D, min_rows=2 if exclude_self else 1))
    n, d = D.shape
    queries = validate_queries(queries, D)
    K = validate_count(K, n - exclude_self, f"D has {n} samples", "K")
    require_memory(len(queries) * K + n * d, f"Finding K={K:,} neighbours", "Use fewer samples.")
    if (scale := compute_scale_factor(D)) != 1:
        D, queries = D / scale, queries / scale
    search = KDTreeSearch(D) if d <= _MAX_KD_TREE_FEATURES else BruteForceSearch(D)

    neighbours = np.empty((len(queries), K), dtype=np.intp)
    pending, candidate_count = np.arange(len(queries)), min(K + 2, n)
    with show_progress("Finding neighbours") as report_progress:
        while len(pending):
            unresolved = []
            for block in iter_query_blocks(search, len(pending), candidate_count):
                rows = pending[block]
                points = queries[rows]
                candidates, distances, lower_bound = search.find_candidates(points, candidate_count)
                if exclude_self:
                    distances[candidates == rows[:, None]] = np.inf
                neighbours[rows], radius = select_nearest(points, candidates, distances, K)
                # A tie or a rounding error may have excluded a true neighbour from the candidates.
                unresolved.append(rows[(radius >= lower_bound) & (candidate_count < n)])
                done_count = block.start + len(rows)
                report_progress(f"Finding neighbours: {done_count:,} of {len(pending):,} samples")
            pending, candidate_count = np.concatenate(unresolved), min(4 * candidate_count, n)
    return neighbours


def neighbour_matrix(neighbours: np.ndarray, values: np.ndarray) -> sparse.csr_array:
    """Build the weighted adjacency matrix of a neighbour graph.

    Parameters
    ----------
    neighbours : array-like of shape (n, K)
        The row indices of the neighbours of each sample.
    values : array-like of shape (n, K)
        The weight of the edge to each neighbour.

    Returns
    -------
    scipy.sparse.csr_array of shape (n, n)
        The matrix with ``values[i, j]`` in row ``i`` and column ``neighbours[i, j]``.

    Examples
    --------
    >>> from dimred_lib.methods.neighbours import neighbour_matrix
    >>> neighbour_matrix([[1], [0], [1]], [[5], [6], [7]]).toarray().tolist()
    [[0, 5, 0], [6, 0, 0], [0, 7, 0]]
    """
    neighbours = validate_neighbours(neighbours)
    n, K = neighbours.shape
    rows, columns = np.repeat(np.arange(n), K), np.ravel(neighbours)
    return sparse.csr_array((np.ravel(values), (rows, columns)), shape=(n, n))


def closed_groups(neighbours: np.ndarray | sparse.sparray) -> tuple[int, np.ndarray]:
    """Find the closed groups of a neighbour graph.

    A closed group is a strongly connected component with no outgoing edge: there is a path from
    each member to every other member, and to no other sample.

    Parameters
    ----------
    neighbours : array-like of shape (n, K) or sparse matrix of shape (n, n)
        The row indices of the neighbours of each sample, or the adjacency matrix.

    Returns
    -------
    group_count : int
        The number of closed groups.
    labels : ndarray of shape (n,)
        The group of each sample, or −1 for a sample in no closed group. The groups are numbered
        in order of their lowest row index.

    Examples
    --------
    >>> from dimred_lib.methods.neighbours import closed_groups
    >>> group_count, labels = closed_groups([[1], [0], [1], [4], [3]])
    >>> group_count, labels.tolist()
    (2, [0, 0, -1, 1, 1])
    """
    if not sparse.issparse(neighbours):
        neighbours = validate_neighbours(neighbours)
        if neighbours.shape[1] == len(neighbours) > 2 and neighbours.max() <= 1:
            raise ValueError(
                f"neighbours has shape {neighbours.shape} and no entry above 1, like an adjacency "
                "matrix. Pass that as `scipy.sparse.csr_array(neighbours)`."
            )
        neighbours = neighbour_matrix(neighbours, np.ones(neighbours.shape))
    adjacency = sparse.csr_array(neighbours != 0)
    component_count, components = connected_components(adjacency, connection="strong")
    sources, targets = (components[endpoints] for endpoints in adjacency.nonzero())
    has_outgoing_edge = np.zeros(component_count, dtype=bool)
    has_outgoing_edge[sources[sources != targets]] = True
    first_rows = np.unique(components, return_index=True)[1]
    closed_components = components[np.sort(first_rows[~has_outgoing_edge])]
    component_labels = np.full(component_count, -1)
    component_labels[closed_components] = np.arange(len(closed_components))
    return len(closed_components), component_labels[components]
