"""Property-based tests of PCA and TruncatedSVD."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from dimred_lib import PCA, TruncatedSVD

deterministic = settings(derandomize=True, database=None, deadline=None, max_examples=30)
estimator_classes = st.sampled_from([PCA, TruncatedSVD])


@st.composite
def generate_matrices(draw):
    """Draw a small or large integer matrix, which every tested dtype and shift keeps exact."""
    small_shapes = st.tuples(st.integers(4, 30), st.integers(2, 30))
    shape = draw(small_shapes | st.sampled_from([(3000, 20), (20, 3000)]))
    return np.random.default_rng(draw(st.integers(0, 1000))).integers(256, size=shape).astype(float)


def assert_same_fit(actual, expected, factor=1):
    np.testing.assert_allclose(
        actual.singular_values_, factor * expected.singular_values_, rtol=1e-7
    )
    np.testing.assert_allclose(
        actual.explained_variance_ratio_, expected.explained_variance_ratio_, rtol=1e-7
    )
    np.testing.assert_allclose(actual.components_, expected.components_, atol=1e-6)


@deterministic
@given(generate_matrices(), st.integers(-(10**10), 10**10))
def test_pca_is_invariant_to_translation(D, shift):
    shifted = D + shift * (np.arange(D.shape[1]) % 3)
    assert_same_fit(PCA(2).fit(shifted), PCA(2).fit(D))
    np.testing.assert_allclose(PCA(2).fit_transform(shifted), PCA(2).fit_transform(D), atol=1e-4)


@deterministic
@given(estimator_classes, generate_matrices(), st.floats(-80, 80))
def test_scaling_the_data_scales_only_the_singular_values(estimator_class, D, exponent):
    assert_same_fit(
        estimator_class(2).fit(D * 10**exponent), estimator_class(2).fit(D), 10**exponent
    )


@deterministic
@given(
    estimator_classes,
    generate_matrices(),
    st.sampled_from(["uint8", "int16", "int64", "float16", "float32"]),
)
def test_result_is_independent_of_dtype(estimator_class, D, dtype):
    scores = estimator_class(2).fit_transform(D.astype(dtype))
    np.testing.assert_allclose(scores, estimator_class(2).fit_transform(D), atol=1e-7)


@deterministic
@given(
    estimator_classes,
    generate_matrices(),
    st.sampled_from([sparse.csr_array, sparse.csc_matrix, sparse.coo_array]),
)
def test_sparse_and_dense_input_give_the_same_fit(estimator_class, D, container):
    D[D < 100] = 0
    assert_same_fit(estimator_class(2).fit(container(D)), estimator_class(2).fit(D))


@deterministic
@given(
    st.sampled_from([PCA(2), PCA(2, whiten=True), TruncatedSVD(2)]),
    generate_matrices(),
    st.booleans(),
)
def test_inputs_are_not_modified(model, D, as_sparse):
    X = sparse.csr_array(D) if as_sparse else D.copy()
    scores = model.fit_transform(X)
    original_scores = scores.copy()
    model.inverse_transform(scores)
    PCA().partial_fit(X)
    np.testing.assert_array_equal(X.toarray() if as_sparse else X, D)
    np.testing.assert_array_equal(scores, original_scores)


@deterministic
@given(generate_matrices(), st.sets(st.integers(1, 30)))
def test_partial_fit_equals_fit(D, split_indices):
    pca = PCA(2)
    for batch in np.split(D, sorted(index for index in split_indices if index < len(D))):
        pca.partial_fit(batch)
    assert_same_fit(pca, PCA(2).fit(D))
    np.testing.assert_allclose(pca.mean_, D.mean(axis=0))


@deterministic
@given(generate_matrices())
def test_squared_reconstruction_error_is_the_sum_of_the_discarded_eigenvalues(D):
    eigenvalues = np.linalg.svd(D, compute_uv=False) ** 2
    for k in range(1, len(eigenvalues) + 1, 3):
        svd = TruncatedSVD(k).fit(D)
        error = np.sum((D - svd.inverse_transform(svd.transform(D))) ** 2)
        np.testing.assert_allclose(error, eigenvalues[k:].sum(), atol=1e-12 * eigenvalues[0])
