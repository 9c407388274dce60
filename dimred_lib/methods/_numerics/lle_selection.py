"""Select the number of neighbours K for ``LLE(n_neighbors=None)``, starting from the default.

With too few neighbours, the graph has several closed groups, or parts that collapse because hardly
an edge connects them. With too many, edges cross between the folds of a sparsely sampled manifold.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls
from scipy.sparse.csgraph import dijkstra

from dimred_lib.methods._numerics.blocking import iter_blocks
from dimred_lib.methods._numerics.float_conversion import compute_scale_factor
from dimred_lib.methods._numerics.lle_validation import (
    check_fill_in,
    check_no_collapsed_group,
    find_connecting_count,
)
from dimred_lib.methods.neighbours import closed_groups, nearest_neighbours, neighbour_matrix

DEFAULT_NEIGHBOUR_COUNT = 12
MIN_NEIGHBOUR_COUNT = 5
MAX_CONNECTING_COUNT = 24  # groups that need more neighbours are distinct clusters
CONNECTIVITY_MARGIN = 3  # K exceeds the smallest count that connects the graph by this much
MAX_SEARCH_SAMPLE_COUNT = 5000
MAX_EXCESS_DIMENSION = 2  # of the estimated intrinsic dimension over k
LANDMARK_COUNT = 16
SUFFICIENT_SCORE = 0.95  # ends the search
MIN_SCORE_GAIN = 0.03  # a smaller K must improve on the largest by this much


class Embedding(NamedTuple):
    """The result of LLE for one neighbour graph."""

    Y: np.ndarray
    error: float  # ‖Y − AY‖_F²
    K: int


type Embedder = Callable[[np.ndarray], Embedding]


def select_embedding(D: np.ndarray, neighbours: np.ndarray, k: int, embed: Embedder) -> Embedding:
    """Return the embedding for the selected K. `embed` runs LLE on a matrix of neighbours."""
    embedding = _search_smaller_counts(D, _extend_neighbours(D, neighbours), k, embed)
    if neighbours.shape[1] < embedding.K:
        check_no_collapsed_group(D, neighbours, embedding.Y, embedding.K)
    return embedding


def _extend_neighbours(D: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """Return `neighbours`, with more columns if its graph is not connected with a margin."""
    n, K = neighbours.shape
    if n - 1 == K or closed_groups(neighbours[:, :-CONNECTIVITY_MARGIN])[0] == 1:
        return neighbours
    candidates = nearest_neighbours(D, min(MAX_CONNECTING_COUNT + CONNECTIVITY_MARGIN, n - 1))
    connecting_count = find_connecting_count(candidates)
    if connecting_count > MAX_CONNECTING_COUNT:
        return neighbours  # LLE rejects this graph
    extended = candidates[:, : connecting_count + CONNECTIVITY_MARGIN]
    check_fill_in(D, extended.shape[1])
    return extended


def _search_smaller_counts(
    D: np.ndarray, neighbours: np.ndarray, k: int, embed: Embedder
) -> Embedding:
    """Return the embedding that best unfolds the data, for K up to the width of `neighbours`.

    Only data near a manifold of about k dimensions is searched: other data cannot be unfolded, and
    the search would only cost time.
    """
    (n, max_K), min_K = neighbours.shape, max(MIN_NEIGHBOUR_COUNT, k + 2)
    best = embed(neighbours)
    if n > MAX_SEARCH_SAMPLE_COUNT or max_K <= min_K:
        return best
    lengths = _compute_edge_lengths(D, neighbours)
    if _estimate_dimension(lengths) > k + MAX_EXCESS_DIMENSION:
        return best
    min_K = find_connecting_count(neighbours, min_K)
    landmarks, ranks = _rank_geodesics(neighbours[:, :min_K], lengths[:, :min_K])
    best_score = _score_embedding(best.Y, landmarks, ranks) + MIN_SCORE_GAIN
    for K in range(max_K - 1, min_K - 1, -1):
        if best_score >= SUFFICIENT_SCORE:
            break
        candidate = embed(neighbours[:, :K])
        if (score := _score_embedding(candidate.Y, landmarks, ranks)) > best_score:
            best, best_score = candidate, score
    return best


def _compute_edge_lengths(D: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """Return the distance from each sample to each of its neighbours, relative to the largest."""
    lengths, scale = np.empty(neighbours.shape), compute_scale_factor(D)
    for rows in iter_blocks(len(D), item_size=neighbours.shape[1] * D.shape[1]):
        offsets = (D[neighbours[rows]] - D[rows, None]) / scale
        lengths[rows] = np.sqrt(np.einsum("ijk,ijk->ij", offsets, offsets))
    return lengths / lengths.max()


def _estimate_dimension(lengths: np.ndarray) -> float:
    """Return the maximum likelihood estimate of the intrinsic dimension (Levina and Bickel)."""
    log_ratios: np.ndarray = np.log(lengths[:, -1:] / lengths[:, :-1])
    return 1 / max(float(log_ratios.mean()), 1e-9)


def _rank_geodesics(neighbours: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices of some landmarks, and the ranks of the geodesic distances from them.

    Unlike the distances, their ranks are robust to outliers and to gaps between clusters.
    """
    # The landmarks come from the denser half of the samples. Rounding preserves ties, as on a grid.
    order = np.argsort(lengths.sum(axis=1).round(6), kind="stable")
    landmarks = order[np.linspace(0, len(order) // 2, LANDMARK_COUNT).astype(int)]
    # Cubing the lengths makes a path of short edges cheaper than one long edge across a fold.
    graph = neighbour_matrix(neighbours, lengths**3)
    distances = dijkstra(graph, directed=False, indices=landmarks)
    return landmarks, distances.argsort(axis=None).argsort().astype(float)


def _score_embedding(Y: np.ndarray, landmarks: np.ndarray, ranks: np.ndarray) -> float:
    """Return the correlation of the geodesic `ranks` with the distances in Y."""
    # LLE gives every axis unit norm, so the scale of each axis is first fitted by least squares.
    squared_offsets = ((Y[landmarks, None] - Y) ** 2).reshape(-1, Y.shape[1])
    squared_scales = nnls(squared_offsets, ranks**2)[0]
    return np.corrcoef(np.sqrt(squared_offsets @ squared_scales), ranks)[0, 1]
