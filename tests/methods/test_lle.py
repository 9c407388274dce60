"""Compare LLE with the dense textbook computation, known manifolds and scikit-learn."""

import re
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.linalg import norm
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, sparse
from scipy.sparse.csgraph import connected_components
from scipy.stats import spearmanr
from sklearn.datasets import load_digits, load_iris, make_blobs
from sklearn.manifold import LocallyLinearEmbedding
from sklearn.utils.estimator_checks import check_estimator, estimator_checks_generator

from dimred_lib import LLE
from dimred_lib.datasets import load_mnist, make_swiss_roll
from dimred_lib.methods._numerics.lle_validation import check_fill_in
from dimred_lib.methods.lle import bottom_eigenvectors, reconstruction_weights, weight_matrix
from dimred_lib.methods.neighbours import closed_groups, nearest_neighbours

SWISS_ROLL = make_swiss_roll(1000)[0]
# The noise removes ties between neighbours, which scikit-learn breaks in an unspecified order.
DIGITS = load_digits().data[:500] + np.random.default_rng(0).normal(0, 0.01, (500, 64))
IRIS = load_iris().data
CLOSED_GROUPS_PATTERN = r"the neighbour graph has \d+ closed groups"
deterministic_settings = settings(derandomize=True, database=None, deadline=None, max_examples=20)

# This check fits iris, whose species are distinct clusters.
IRIS_CHECK_NAME = "check_positive_only_tag_during_fit"


@pytest.fixture(scope="module")
def swiss_roll_model():
    return LLE().fit(SWISS_ROLL)


@pytest.fixture(scope="module")
def digit_image():
    return np.pad(load_mnist("test")[0][0].reshape(28, 28), 4).astype(float)


def compute_weight_matrix(D, K):
    neighbours = nearest_neighbours(D, K)
    return weight_matrix(neighbours, reconstruction_weights(D, neighbours))


def compute_first_axis_correlation(Y, coordinates):
    return abs(spearmanr(Y[:, 0], coordinates[:, 0]).statistic)


def assert_allclose_up_to_sign(actual, expected, atol):
    assert_allclose(actual, expected * np.sign(np.sum(actual * expected, axis=0)), atol=atol)


def test_passes_scikit_learn_estimator_checks():
    expected_failures = {IRIS_CHECK_NAME: "LLE rejects the disconnected graph of iris"}
    check_estimator(LLE(), expected_failed_checks=expected_failures, on_skip=None)


def test_expected_failed_check_passes_with_connected_graph():
    model = LLE(n_neighbors=60)
    checks = [check for _, check in estimator_checks_generator(model)]
    (check,) = [check for check in checks if check.func.__name__ == IRIS_CHECK_NAME]
    check(model)
    with pytest.raises((ValueError, AssertionError)) as error:
        check(LLE())
    assert re.search(CLOSED_GROUPS_PATTERN, f"{error.value} {error.value.__cause__}")


@pytest.mark.slow
@pytest.mark.parametrize(("n", "min_unrolled_count"), [(300, 12), (500, 18)])
def test_default_parameters_unroll_sparsely_sampled_swiss_roll(n, min_unrolled_count):
    rolls = [make_swiss_roll(n, seed) for seed in range(20)]
    correlations = [compute_first_axis_correlation(LLE().fit_transform(D), t) for D, t in rolls]
    assert np.sum(np.array(correlations) > 0.9) >= min_unrolled_count


def test_selected_neighbour_count_reproduces_the_fit():
    D = make_swiss_roll(300, seed=1)[0]
    model = LLE().fit(D)
    explicit_model = LLE(n_neighbors=model.n_neighbors_).fit(D)
    assert model.n_neighbors_ < 12
    assert_array_equal(model.embedding_, explicit_model.embedding_)
    assert_array_equal(model.transform(SWISS_ROLL), explicit_model.transform(SWISS_ROLL))
    assert model.reconstruction_error_ == explicit_model.reconstruction_error_


def test_selection_is_invariant_to_row_order_and_tolerates_an_outlier():
    D, coordinates = make_swiss_roll(500, seed=5)
    assert LLE().fit(D[::-1]).n_neighbors_ == LLE().fit(D).n_neighbors_ < 12
    Y = LLE().fit_transform(np.vstack([D, [0, 60, 0]]))
    assert compute_first_axis_correlation(Y[:-1], coordinates) > 0.9


def test_data_of_high_intrinsic_dimension_keeps_twelve_neighbours():
    assert LLE().fit(DIGITS).n_neighbors_ == 12


def test_default_neighbour_count_grows_to_connect_a_curve_with_a_gap():
    t = np.delete(np.linspace(0, 3, 300), range(150, 165))
    D = np.column_stack([np.cos(t), np.sin(t)])
    with pytest.raises(ValueError, match=CLOSED_GROUPS_PATTERN):
        LLE(1, n_neighbors=12).fit(D)
    assert compute_first_axis_correlation(LLE(1).fit_transform(D), t[:, None]) > 0.99


def test_default_neighbour_count_does_not_grow_to_an_embedding_that_collapses_a_cluster():
    D, labels = make_blobs(300, 3, cluster_std=2, random_state=7)
    with pytest.raises(ValueError, match="closed groups.*n_neighbors=24 connects them, but coll"):
        LLE().fit(D)
    Y = LLE(n_neighbors=24).fit_transform(D)
    assert min(Y[labels == label].std(axis=0).max() for label in range(3)) < 0.05 * Y.std()


def test_default_neighbour_count_exceeds_the_smallest_that_connects_clusters():
    D = np.random.default_rng(0).normal(size=(24, 20)) + np.repeat([[0], [5]], 12, axis=0)
    assert [closed_groups(nearest_neighbours(D, K))[0] for K in (11, 12)] == [2, 1]
    assert LLE().fit(D).n_neighbors_ == 15


@pytest.mark.parametrize("seed", range(10))
def test_default_parameters_unroll_swiss_roll(seed):
    D, coordinates = make_swiss_roll(1000, seed)
    assert compute_first_axis_correlation(LLE().fit_transform(D), coordinates) > 0.95


@pytest.mark.parametrize("D", [SWISS_ROLL, DIGITS], ids=["swiss roll", "digits"])
def test_matches_scikit_learn(D):
    model = LLE(n_neighbors=12).fit(D[50:])
    reference = LocallyLinearEmbedding(n_neighbors=12, eigen_solver="dense").fit(D[50:])
    assert_allclose_up_to_sign(model.embedding_, reference.embedding_, atol=1e-5)
    assert_allclose_up_to_sign(model.transform(D[:50]), reference.transform(D[:50]), atol=1e-5)
    assert_allclose(model.reconstruction_error_, reference.reconstruction_error_, rtol=1e-4)


def test_weights_in_triangle_are_barycentric_coordinates():
    vertices, expected = np.array([[0.0, 0], [4, 1], [1, 3]]), np.array([[0.2, 0.3, 0.5]])
    weights = reconstruction_weights(vertices, [[0, 1, 2]], reg=1e-10, queries=expected @ vertices)
    assert_allclose(weights, expected, atol=1e-6)


@deterministic_settings
@given(st.integers(5, 120), st.integers(2, 6), st.integers(1, 12), st.integers(1, 4))
def test_eigenvectors_match_dense_svd_for_any_number_of_closed_groups(n, d, K, k):
    A = compute_weight_matrix(np.random.default_rng(n).standard_normal((n, d)), min(K, n - 1))
    Y, L = bottom_eigenvectors(A, k), np.eye(n) - A.toarray()
    singular_values = np.linalg.svd(L, compute_uv=False)[::-1][1 : k + 1]
    assert_allclose(norm(L @ Y, axis=0), singular_values, rtol=1e-6, atol=1e-10)
    assert_allclose(Y.T @ Y, np.eye(k), atol=1e-8)
    assert_allclose(Y.sum(axis=0), 0, atol=1e-8)


@pytest.mark.parametrize("n", [36, 120, 360, 2000])
@pytest.mark.parametrize("K", [2, 4, 12])
def test_circle_is_embedded_as_circle_despite_double_eigenvalue(n, K):
    angles = np.linspace(0, 2 * np.pi, n, endpoint=False)
    D = np.column_stack([np.cos(angles), np.sin(angles)])
    assert_allclose(norm(LLE(n_neighbors=K).fit_transform(D), axis=1), np.sqrt(2 / n), rtol=1e-4)


@pytest.mark.parametrize(("n", "K"), [(24, 6), (24, 20), (36, 8), (36, 20), (72, 4)])
def test_rotated_digit_gives_both_eigenvectors_of_double_eigenvalue(digit_image, n, K):
    angles = np.linspace(0, 360, n, endpoint=False)
    images = [ndimage.rotate(digit_image, angle, reshape=False, order=1) for angle in angles]
    D = np.reshape(images, (n, -1))
    singular_values = np.linalg.svd(np.eye(n) - compute_weight_matrix(D, K), compute_uv=False)
    expected_error = np.sum(singular_values[-3:-1] ** 2)
    assert_allclose(LLE(n_neighbors=K).fit(D).reconstruction_error_, expected_error)


@pytest.mark.parametrize(
    "duplicate",
    [SWISS_ROLL, SWISS_ROLL.astype("float32"), SWISS_ROLL.round(5)],
    ids=["exact", "float32", "rounded"],
)
@pytest.mark.parametrize("copy_count", [1, 3])
def test_duplicates_receive_embedding_of_first_occurrence(swiss_roll_model, duplicate, copy_count):
    D = np.vstack([SWISS_ROLL, *[duplicate] * copy_count])
    model = LLE().fit(D)
    assert_allclose(model.embedding_, np.tile(swiss_roll_model.embedding_, (copy_count + 1, 1)))
    assert_array_equal(model.transform(D), model.embedding_)


def test_negative_zero_is_duplicate_of_zero():
    with pytest.raises(ValueError, match="All samples of X are equal"):
        LLE(1).fit([[0.0, 1], [-0.0, 1]])


def test_closed_groups_error_reports_minimum_n_neighbors():
    with pytest.raises(ValueError, match="has 2 closed groups.*n_neighbors=25 would connect them"):
        LLE(n_neighbors=5).fit(IRIS)
    with pytest.raises(ValueError, match=CLOSED_GROUPS_PATTERN):
        LLE(n_neighbors=24).fit(IRIS)
    assert LLE(n_neighbors=25).fit(IRIS).reconstruction_error_ > 1e-12


def test_closed_groups_error_reports_largest_n_neighbors_tried():
    with pytest.raises(ValueError, match="Even n_neighbors=200 would not connect them"):
        LLE().fit(np.vstack([SWISS_ROLL[:300], SWISS_ROLL[:300] + 1000]))


def test_weakly_connected_graph_with_several_closed_groups_is_rejected():
    datasets = [make_swiss_roll(1000, seed)[0] for seed in range(12)]
    graphs = [compute_weight_matrix(D, 5) for D in datasets]
    invalid_datasets = [
        D
        for D, A in zip(datasets, graphs, strict=True)
        if connected_components(A, directed=False)[0] == 1 and closed_groups(A)[0] > 1
    ]
    assert invalid_datasets
    for D in invalid_datasets:
        with pytest.raises(ValueError, match="closed groups.*would connect them"):
            LLE(n_neighbors=5).fit(D)


@deterministic_settings
@given(
    st.integers(0, 1000),
    st.sampled_from([3, 20]),
    st.sampled_from([0, -50, 1e7]),
    st.sampled_from([1, 1e-200, 0.3, 1e6, 1e200]),
)
def test_embedding_is_invariant_to_translation_and_scaling(seed, d, offset, scale):
    D = np.random.default_rng(seed).standard_normal((120, d))
    D_transformed = (D + offset) * scale
    reference, model = LLE().fit(D[20:]), LLE().fit(D_transformed[20:])
    assert_allclose(model.embedding_, reference.embedding_, atol=1e-5)
    assert_allclose(model.transform(D_transformed[:20]), reference.transform(D[:20]), atol=1e-5)


@pytest.mark.slow
@deterministic_settings
@given(st.integers(0, 1000), st.sampled_from([3, 20]))
def test_all_input_types_give_same_embedding_and_are_not_modified(seed, d):
    D = np.random.default_rng(seed).integers(0, 256, (80, d))
    expected = LLE().fit_transform(D)
    arrays = [D.astype(dtype) for dtype in ("uint8", "float32", "float64")]
    for X in (*arrays, D.tolist(), pd.DataFrame(D), sparse.csr_array(D)):
        assert_allclose(LLE().fit_transform(X), expected, atol=1e-9)
        assert_array_equal(X.toarray() if sparse.issparse(X) else X, D)


@pytest.mark.parametrize("convert", [np.asarray, lambda D: pd.DataFrame(D, copy=False)])
def test_modifying_input_or_output_after_fit_does_not_affect_model(convert, swiss_roll_model):
    D, model = SWISS_ROLL.copy(), LLE()
    Y = model.fit_transform(convert(D))
    D[:] = Y[:] = model.embedding_[:] = 0
    assert_array_equal(model.transform(SWISS_ROLL), swiss_roll_model.embedding_)


def test_set_params_has_no_effect_before_the_next_fit():
    model, queries = LLE().fit(SWISS_ROLL), make_swiss_roll(20, seed=1)[0]
    expected = model.transform(queries)
    model.set_params(n_components=1, n_neighbors=30, reg=10)
    assert_array_equal(model.transform(queries), expected)
    assert len(model.get_feature_names_out()) == 2


def test_transform_recovers_manifold_coordinate_of_new_samples(swiss_roll_model):
    D, coordinates = make_swiss_roll(200, seed=1)
    assert compute_first_axis_correlation(swiss_roll_model.transform(D), coordinates) > 0.99


def test_large_fit_allocates_no_dense_square_matrix():
    D, coordinates = make_swiss_roll(20_000)
    tracemalloc.start()
    try:
        Y = LLE().fit_transform(D)
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak_bytes < 100e6  # a dense n × n matrix needs 3,200 MB
    assert compute_first_axis_correlation(Y, coordinates) > 0.95


@pytest.mark.slow
def test_fill_in_error_suggests_sample_count_that_is_accepted():
    D = np.random.default_rng(0).standard_normal((100_000, 6))
    with pytest.raises(ValueError, match="too large.*GB.*`transform`") as error:
        LLE().fit(D)
    sample_count = int(re.search(r"at most ([\d,]+) samples", str(error.value))[1].replace(",", ""))
    assert sample_count > 10_000
    check_fill_in(D[:sample_count], 12)


def test_memory_error_reports_problem_size():
    with pytest.raises(MemoryError, match="1,000,000 × 1,000,000 data matrix.*GB"):
        LLE().fit(sparse.eye_array(1_000_000))
    with pytest.raises(MemoryError, match="n_neighbors=199,999.*GB"):
        LLE(n_neighbors=199_999).fit(make_swiss_roll(200_000)[0])


@pytest.mark.parametrize(
    ("parameters", "D", "message"),
    [
        ({}, np.ones((20, 3)), "All samples of X are equal"),
        ({}, [[1, 2], [np.nan, 1], [0, 0]], "missing values"),
        ({"n_components": 4}, SWISS_ROLL, "from 1 to 3"),
        ({"n_neighbors": 10}, np.tile(SWISS_ROLL[:10], (5, 1)), "10 distinct samples"),
        ({"reg": -1}, SWISS_ROLL, "reg must be .* got -1"),
        ({"reg": True}, SWISS_ROLL, "reg must be .* got True"),
        ({"reg": 0}, SWISS_ROLL, "not unique.*Use reg=0.001"),
    ],
)
def test_invalid_input_raises_value_error(parameters, D, message):
    with pytest.raises(ValueError, match=message):
        LLE(**parameters).fit(D)


def test_step_functions_reject_inconsistent_arguments():
    neighbours = nearest_neighbours(SWISS_ROLL, 5)
    with pytest.raises(ValueError, match=r"one row for each of the 1000 samples.*\(10, 5\)"):
        reconstruction_weights(SWISS_ROLL, neighbours[:10])
    with pytest.raises(ValueError, match=r"same shape as neighbours, \(1000, 5\).*\(1000, 4\)"):
        weight_matrix(neighbours, np.ones((1000, 4)))
    with pytest.raises(ValueError, match="Each row of A must sum to 1, got 5 in row 0"):
        bottom_eigenvectors(weight_matrix(neighbours, np.ones((1000, 5))), 2)
    with pytest.raises(ValueError, match=r"A must be a square matrix, got shape \(3, 4\)"):
        bottom_eigenvectors(np.full((3, 4), 0.25), 2)


@pytest.mark.parametrize(
    ("neighbours", "message"),
    [
        ([[1], [-1], [0]], "from 0 to 2, got -1"),
        ([[1], [3], [0]], "from 0 to 2, got 3"),
        ([[1], [0.5], [0]], "from 0 to 2, got 0.5"),
        ([[1], [np.nan], [0]], "from 0 to 2, got nan"),
        ([[True], [False], [True]], "got dtype bool"),
        ([[], [], []], r"K >= 1, got shape \(3, 0\)"),
        ([1, 0, 1], r"got shape \(3,\)"),
    ],
)
def test_step_functions_reject_invalid_neighbour_indices(neighbours, message):
    with pytest.raises(ValueError, match=message):
        reconstruction_weights(SWISS_ROLL[:3], neighbours)
    with pytest.raises(ValueError, match=message):
        weight_matrix(neighbours, np.ones(np.shape(neighbours)))
    with pytest.raises(ValueError, match=message):
        closed_groups(neighbours)


def test_queries_of_another_width_are_rejected():
    with pytest.raises(ValueError, match="queries must have 3 features, as D has, got 1"):
        reconstruction_weights(SWISS_ROLL, [[0, 1]], queries=[[5]])


def test_dense_adjacency_matrix_is_not_read_as_indices():
    with pytest.raises(ValueError, match="adjacency matrix.*csr_array"):
        closed_groups(np.kron(np.eye(2), [[0, 1], [1, 0]]))


@pytest.mark.parametrize("convert", [lambda D: D.astype("uint8"), pd.DataFrame])
def test_step_functions_accept_uint8_and_data_frames(convert):
    D = np.random.default_rng(0).integers(0, 256, (80, 4))
    neighbours = convert(nearest_neighbours(convert(D), 8))
    weights = reconstruction_weights(convert(D), neighbours, queries=convert(D))
    A = weight_matrix(neighbours, pd.DataFrame(weights))
    assert closed_groups(neighbours)[0] == 1
    expected = LLE(n_neighbors=8).fit_transform(D.astype(float))
    assert_allclose(bottom_eigenvectors(pd.DataFrame(A.toarray()), 2), expected, atol=1e-9)


def test_failed_fit_preserves_previous_fit():
    model = LLE().fit(SWISS_ROLL)
    with pytest.raises(ValueError, match=CLOSED_GROUPS_PATTERN):
        model.fit(IRIS)
    assert_array_equal(model.transform(SWISS_ROLL), model.embedding_)
