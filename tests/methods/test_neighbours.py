"""Compare the neighbour search with a full sort, and closed groups with known graphs."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist

from dimred_lib.methods._numerics import blocking
from dimred_lib.methods.neighbours import closed_groups, nearest_neighbours

parametrize_search = pytest.mark.parametrize("d", [3, 20], ids=["k-d tree", "brute force"])


def find_expected_neighbours(D, K, queries=None):
    squared_distances = cdist(D if queries is None else queries, D, "sqeuclidean")
    if queries is None:
        np.fill_diagonal(squared_distances, np.inf)
    return np.argsort(squared_distances, axis=1, kind="stable")[:, :K]


def make_gaussian_data(n, d, seed=0):
    return np.random.default_rng(seed).standard_normal((n, d))


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    st.integers(2, 80),
    st.sampled_from([1, 3, 16, 40]),
    st.integers(1, 15),
    st.sampled_from([1, 0.1, 1e-200, 1e200]),
    st.sampled_from([0, 1e7]),
)
def test_ties_are_broken_by_row_index_at_any_scale(n, d, K, scale, offset):
    D, K = np.random.default_rng(n).integers(0, 3, (n, d)), min(K, n - 1)
    assert_array_equal(nearest_neighbours((D + offset) * scale, K), find_expected_neighbours(D, K))


@parametrize_search
def test_neighbours_are_invariant_to_large_translation(d):
    D = make_gaussian_data(1000, d)
    assert_array_equal(nearest_neighbours(D + 1e7, 10), find_expected_neighbours(D, 10))


@parametrize_search
def test_neighbours_are_exact_in_clusters_far_from_the_centre(d):
    D = make_gaussian_data(300, d) + 1e8 * (np.arange(300) % 3)[:, None]
    assert_array_equal(nearest_neighbours(D, 5), find_expected_neighbours(D, 5))


@parametrize_search
def test_queries_are_exact_across_several_blocks(d, monkeypatch):
    monkeypatch.setattr(blocking, "BLOCK_SIZE", 64)
    D, queries = make_gaussian_data(200, d), make_gaussian_data(90, d, seed=1)
    assert_array_equal(nearest_neighbours(D, 7, queries), find_expected_neighbours(D, 7, queries))
    assert_array_equal(nearest_neighbours(D, 1, D)[:, 0], range(200))
    assert_array_equal(nearest_neighbours(D[:1], 1, queries), np.zeros((90, 1)))


@parametrize_search
def test_uint8_float32_and_sparse_input_give_exact_neighbours(d):
    D = np.random.default_rng(0).integers(0, 256, (100, d))
    for X in (D.astype("uint8"), D.astype("float32"), sparse.csr_array(D)):
        assert_array_equal(nearest_neighbours(X, 5), find_expected_neighbours(D, 5))


def test_invalid_arguments_raise_errors_that_name_them():
    D = make_gaussian_data(5, 2)
    with pytest.raises(ValueError, match="K=5 is invalid.*from 1 to 4"):
        nearest_neighbours(D, 5)
    with pytest.raises(ValueError, match="queries must have 2 features, as D has, got 3"):
        nearest_neighbours(D, 1, make_gaussian_data(5, 3))
    with pytest.raises(MemoryError, match="GB"):
        nearest_neighbours(sparse.eye_array(1_000_000), 5)


@pytest.mark.parametrize(
    ("neighbours", "expected_count", "expected_labels"),
    [
        ([[1], [2], [0]], 1, [0, 0, 0]),
        ([[1], [2], [1]], 1, [-1, 0, 0]),
        ([[2], [3], [0], [1]], 2, [0, 1, 0, 1]),
        # This graph is weakly connected through sample 2.
        ([[1, 1], [0, 0], [1, 3], [4, 4], [3, 3]], 2, [0, 0, -1, 1, 1]),
    ],
)
def test_closed_groups_returns_count_and_labels(neighbours, expected_count, expected_labels):
    group_count, labels = closed_groups(np.array(neighbours))
    assert (group_count, labels.tolist()) == (expected_count, expected_labels)
