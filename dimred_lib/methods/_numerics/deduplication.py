"""Merge the duplicate and near-duplicate samples of a data matrix.

In LLE, duplicates of a sample displace its other neighbours, and carry no information about the
local geometry. The same holds for near-duplicates, such as copies that were rounded in a text file.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from dimred_lib.methods._numerics.float_conversion import compute_scale_factor, to_dense_float64
from dimred_lib.methods._numerics.validation import MatrixLike
from dimred_lib.methods.neighbours import neighbour_matrix

NEAR_DUPLICATE_TOLERANCE = 1e-4  # relative to the distance of the median neighbour


def remove_duplicates(D: MatrixLike) -> tuple[np.ndarray, np.ndarray]:
    """Return a float64 copy of the distinct rows of D, and the index in it of each row of D."""
    # Adding 0 converts −0.0 to 0.0, so that equal rows have equal bytes.
    rows = np.add(to_dense_float64(D) if sparse.issparse(D) else D, 0, order="C")
    keys = rows.view(f"V{rows[0].nbytes}").ravel().tolist()
    label_by_key: dict[bytes, int] = {}
    labels = np.array([label_by_key.setdefault(key, len(label_by_key)) for key in keys])
    kept_indices, inverse_indices = _find_first_occurrences(labels)
    distinct_rows = rows if len(kept_indices) == len(rows) else rows[kept_indices]
    return to_dense_float64(distinct_rows), inverse_indices


def merge_near_duplicates(D: np.ndarray, neighbours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the first row index of each set of near-duplicates, and the set index of each row."""
    is_duplicate = has_near_duplicate(D, neighbours, D)
    if not is_duplicate.any():
        return np.arange(len(D)), np.arange(len(D))
    adjacency = neighbour_matrix(neighbours[:, :1], is_duplicate) != 0
    return _find_first_occurrences(connected_components(adjacency, directed=False)[1])


def has_near_duplicate(D: np.ndarray, neighbours: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """Return a mask of the queries whose nearest neighbour in D is a near-duplicate."""
    scale = compute_scale_factor(D)

    def compute_distances(neighbour_rank: int) -> np.ndarray:
        offsets = D[neighbours[:, neighbour_rank]]
        offsets -= queries
        offsets /= scale
        return np.sqrt(np.einsum("ij,ij->i", offsets, offsets))

    median_rank = neighbours.shape[1] // 2
    return compute_distances(0) <= NEAR_DUPLICATE_TOLERANCE * compute_distances(median_rank)


def _find_first_occurrences(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted indices of the first occurrences, and each label's index among them."""
    _, first_indices, inverse_indices = np.unique(labels, return_index=True, return_inverse=True)
    kept_indices = np.sort(first_indices)
    return kept_indices, np.searchsorted(kept_indices, first_indices[inverse_indices])
