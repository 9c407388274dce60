"""Candidate search for nearest neighbours, and a selection that is robust to rounding errors."""

from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from dimred_lib.methods._numerics.blocking import iter_blocks

EPSILON = np.finfo(float).eps
# Each block of queries either reads all of D or starts the worker threads of the k-d tree. That
# fixed cost outweighs cache locality, so the blocks are this many times longer than usual.
# A block stays below 32 MiB, the size from which glibc maps new pages for every allocation.
BLOCK_LENGTH_FACTOR = 15
MAX_SERIAL_QUERY_COUNT = 2000  # larger blocks of k-d tree queries use all CPU cores


class Candidates(NamedTuple):
    """The samples that may be the nearest neighbours of each query."""

    indices: np.ndarray  # shape (query_count, candidate_count)
    distances: np.ndarray  # shape (query_count, candidate_count)
    lower_bound: np.ndarray  # for each query, a lower bound on the distance of any other sample


class KDTreeSearch:
    """Find candidates with a k-d tree, which is efficient for few features."""

    def __init__(self, D: np.ndarray) -> None:
        self.tree = KDTree(D)

    def count_entries_per_query(self, candidate_count: int) -> int:
        """Return the number of temporary array entries that one query needs."""
        return 4 * candidate_count

    def find_candidates(self, queries: np.ndarray, candidate_count: int) -> Candidates:
        """Return the `candidate_count` nearest samples of each query."""
        worker_count = -1 if len(queries) > MAX_SERIAL_QUERY_COUNT else 1
        result = self.tree.query(queries, candidate_count, workers=worker_count)
        distances, indices = (array.reshape(-1, candidate_count) for array in result)
        return Candidates(indices, distances, distances[:, -1].copy())


class BruteForceSearch:
    """Find candidates from ‖x − y‖² = ‖x‖² − 2x·y + ‖y‖², which needs one matrix product.

    That formula suffers from cancellation far from the origin. Therefore the data is centred,
    nearly tied distances are recomputed by subtraction, and the lower bound includes the rounding
    error.
    """

    def __init__(self, D: np.ndarray) -> None:
        self.D = D
        self.centre = np.median(D[:: 1 + len(D) // 15], axis=0)  # the median is robust to outliers
        self.centred = D - self.centre
        self.half_squared_norms = np.einsum("ij,ij->i", self.centred, self.centred) / 2

    def count_entries_per_query(self, candidate_count: int) -> int:
        """Return the number of temporary array entries that one query needs."""
        return max(self.D.shape)

    def find_candidates(self, queries: np.ndarray, candidate_count: int) -> Candidates:
        """Return the `candidate_count` nearest samples of each query, up to rounding errors."""
        centred_queries = queries - self.centre
        scores = centred_queries @ self.centred.T
        np.subtract(self.half_squared_norms, scores, out=scores)
        indices = np.argpartition(scores, candidate_count - 1, axis=1)[:, :candidate_count].copy()
        squared_norms = np.einsum("ij,ij->i", centred_queries, centred_queries)[:, None]
        squared_distances = np.maximum(
            squared_norms + 2 * np.take_along_axis(scores, indices, axis=1), 0
        )
        error_bound = (
            8 * (self.D.shape[1] + 4) * EPSILON * (squared_norms + squared_distances[:, -1:])
        )
        squared_lower_bound = np.maximum(squared_distances[:, -1] - error_bound[:, 0], 0)
        tied_rows = np.flatnonzero((np.diff(np.sort(squared_distances)) <= error_bound).any(axis=1))
        for j in range(candidate_count):
            offsets = self.D[indices[tied_rows, j]] - queries[tied_rows]
            squared_distances[tied_rows, j] = np.einsum("ij,ij->i", offsets, offsets)
        return Candidates(indices, np.sqrt(squared_distances), np.sqrt(squared_lower_bound))


def iter_query_blocks(
    search: KDTreeSearch | BruteForceSearch, query_count: int, candidate_count: int
) -> Iterator[slice]:
    """Partition `query_count` queries into blocks that bound the memory usage of `search`."""
    entry_count = search.count_entries_per_query(candidate_count)
    return iter_blocks(query_count, item_size=ceil(entry_count / BLOCK_LENGTH_FACTOR))


def select_nearest(
    queries: np.ndarray, candidates: np.ndarray, distances: np.ndarray, K: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the K nearest `candidates` of each query, breaking ties by the lower index.

    Also return, for each query, the largest distance that ties with its K-th neighbour.
    """
    order = np.argsort(distances, axis=1, kind="stable")
    candidates = np.take_along_axis(candidates, order, axis=1)
    distances = np.take_along_axis(distances, order, axis=1)
    # Two distances tie if their difference is within the rounding error of the coordinates.
    error_bound = 4 * EPSILON * (np.linalg.norm(queries, axis=1, keepdims=True) + distances)
    tie_radii = distances + np.minimum(error_bound, 1e-6 * distances)
    ranks = np.zeros_like(candidates)
    np.cumsum(distances[:, 1:] > tie_radii[:, :-1], axis=1, out=ranks[:, 1:])
    order = np.argsort(ranks * (candidates.max() + 1) + candidates, axis=1, kind="stable")
    return np.take_along_axis(candidates, order[:, :K], axis=1), tie_radii[:, K - 1]
