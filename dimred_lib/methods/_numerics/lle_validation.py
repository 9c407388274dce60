"""Reject a neighbour graph that LLE cannot embed, and compute the advice for the error message."""

from bisect import bisect_left

import numpy as np
from scipy import sparse

from dimred_lib._formatting import format_truncated_list
from dimred_lib.methods._numerics.float_conversion import compute_scale_factor
from dimred_lib.methods._numerics.lle_solver import factorise_sparse
from dimred_lib.methods._numerics.memory import require_memory
from dimred_lib.methods.neighbours import closed_groups, nearest_neighbours, neighbour_matrix

MAX_LU_ENTRIES = 200_000_000
INITIAL_SUBSET_SIZE = 1000
MIN_GROUP_SCALE = 0.15  # a group's relative standard deviation in Y, divided by that in D


def check_single_closed_group(D: np.ndarray, neighbours: np.ndarray) -> None:
    """Raise ValueError if the graph has several closed groups.

    Translating one closed group does not change the cost, so the embedding would not be unique.
    """
    group_count, labels = closed_groups(neighbours)
    if group_count == 1:
        return
    n, K = neighbours.shape
    max_K = min(n - 1, max(2 * K, min(200, 2_000_000 // n)))
    required_K = find_connecting_count(nearest_neighbours(D, max_K), K)
    advice = (
        f"n_neighbors={required_K} would connect them"
        if required_K <= max_K
        else f"Even n_neighbors={max_K} would not connect them"
    )
    raise ValueError(_format_closed_groups_error(labels, K, advice))


def check_no_collapsed_group(D: np.ndarray, neighbours: np.ndarray, Y: np.ndarray, K: int) -> None:
    """Raise ValueError if Y, computed with a larger K, collapses a closed group of `neighbours`."""
    group_count, labels = closed_groups(neighbours)
    if group_count == 1:
        return
    D = D / compute_scale_factor(D)
    relative_variance = Y.var(axis=0).sum() / D.var(axis=0).sum()
    for group in range(group_count):
        actual, original = (points[labels == group].var(axis=0).sum() for points in (Y, D))
        if actual < MIN_GROUP_SCALE**2 * relative_variance * original:
            advice = (
                f"n_neighbors={K} connects them, but collapses one almost to a point, which a "
                "much larger n_neighbors may avoid"
            )
            raise ValueError(_format_closed_groups_error(labels, neighbours.shape[1], advice))


def _format_closed_groups_error(labels: np.ndarray, K: int, advice: str) -> str:
    group_sizes = np.sort(np.bincount(labels[labels >= 0]))[::-1]
    return (
        f"With n_neighbors={K}, the neighbour graph has {len(group_sizes)} closed groups (sizes "
        f"{format_truncated_list(group_sizes)}). No edge leaves a closed group, so LLE cannot "
        f"determine their relative positions. {advice}. If they are distinct clusters, embed each "
        "separately, or use PCA."
    )


def find_connecting_count(neighbours: np.ndarray, min_K: int = 1) -> int:
    """Return the smallest K ≥ `min_K` whose graph has one closed group, or the width plus 1."""
    counts = range(neighbours.shape[1] + 1)
    return bisect_left(counts, True, min_K, key=lambda K: closed_groups(neighbours[:, :K])[0] == 1)


def check_fill_in(D: np.ndarray, K: int) -> None:
    """Raise an error if the LU factors of I − A would be too large, before they are computed.

    Their size grows almost linearly with n on a two-dimensional manifold, and like n² on data such
    as MNIST. It is therefore measured on random subsets of increasing size, and extrapolated from
    the last two with a power law.
    """
    n, subset_size = len(D), INITIAL_SUBSET_SIZE
    if n * n <= MAX_LU_ENTRIES:
        return
    permutation = np.random.default_rng(0).permutation(n)
    entry_count = _count_lu_entries(D[permutation[:subset_size]], K)
    while subset_size == INITIAL_SUBSET_SIZE or 16 * subset_size <= n:
        subset_size, previous_count = 4 * subset_size, entry_count
        entry_count = _count_lu_entries(D[permutation[:subset_size]], K)
        # The exponent increases slowly with n, so its measured excess over 1 is increased by 25%.
        measured_exponent = np.log(entry_count / previous_count) / np.log(4)
        exponent = 1 + np.clip(1.25 * (measured_exponent - 1), 0, 1)
        estimated_count = entry_count * (n / subset_size) ** exponent
        if estimated_count > MAX_LU_ENTRIES:
            max_sample_count = subset_size * (MAX_LU_ENTRIES / entry_count) ** (1 / exponent)
            raise ValueError(
                f"LLE of {n:,} samples with n_neighbors={K} is too large: the sparse LU factors "
                f"would have about {estimated_count / 1e6:,.0f} million entries "
                f"({12 * estimated_count / 1e9:,.1f} GB), and the limit is "
                f"{MAX_LU_ENTRIES / 1e6:,.0f} million. Fit a random subset of at most "
                f"{int(0.8 * max_sample_count / 1000) * 1000:,} samples, and embed the others with "
                "`transform`."
            )
    require_memory(2 * estimated_count, f"LLE of {n:,} samples", "Fit a subset of the samples.")


def _count_lu_entries(D: np.ndarray, K: int) -> int:
    """Return the number of entries in the LU factors of I − A, for the neighbour graph of D."""
    # Fill-in hardly depends on the weights, so any weights that make I − A invertible suffice.
    K = min(K, len(D) - 1)
    A = neighbour_matrix(nearest_neighbours(D, K), np.full((len(D), K), 0.5 / K))
    return factorise_sparse(sparse.eye_array(len(D)) - A).nnz
