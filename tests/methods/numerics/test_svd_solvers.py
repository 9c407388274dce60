"""Compare every SVD solver with NumPy's thin SVD, on numerically difficult matrices."""

import numpy as np
import pytest
from scipy import sparse

from dimred_lib import PCA, TruncatedSVD
from dimred_lib.methods._numerics import incremental, solver_selection

K = 8


def make_one_hot_matrix(rng, n, d):
    return np.eye(d)[rng.integers(d, size=n)]


def make_graded_matrix(rng, n, d):
    """Return a matrix with random singular vectors and singular values 1, 0.1, 0.01, …, 1e-10."""
    m = min(n, d)
    U, V = (np.linalg.qr(rng.normal(size=(size, m))).Q for size in (n, d))
    return U * 0.1 ** np.arange(m).clip(max=10) @ V.T


MATRIX_FACTORIES = {
    "noise": lambda rng, n, d: rng.normal(size=(n, d)),
    "uint8": lambda rng, n, d: rng.integers(256, size=(n, d), dtype=np.uint8),
    "booleans": lambda rng, n, d: rng.random((n, d)) < 0.03,
    "shifted float32": lambda rng, n, d: (rng.normal(size=(n, d)) + 1000).astype("float32"),
    "large mean": lambda rng, n, d: rng.normal(size=(n, d)) + 1e8,
    "mixed scales": lambda rng, n, d: rng.normal(size=(n, d)) * np.r_[1e9, 1e5, np.ones(d - 2)],
    "graded": make_graded_matrix,
    "rank 3": lambda rng, n, d: rng.normal(size=(n, 3)) @ rng.normal(size=(3, d)),
    "two nonzero columns": lambda rng, n, d: rng.normal(size=(n, d)) * (np.arange(d) < 2),
    "one-hot": make_one_hot_matrix,
    "one-hot and a timestamp": lambda rng, n, d: np.c_[
        make_one_hot_matrix(rng, n, d - 1), rng.random(n) + 1e8
    ],
    "tiny": lambda rng, n, d: make_graded_matrix(rng, n, d) * 1e-100,
    "huge": lambda rng, n, d: make_graded_matrix(rng, n, d) * 1e100,
}


@pytest.fixture(params=["thin_svd", "eigh", "lanczos"])
def solver(request, monkeypatch):
    """Force `select_solver` to return each solver in turn."""
    name = request.param
    monkeypatch.setattr(solver_selection, "MAX_THIN_SVD_SIZE", np.inf if name == "thin_svd" else 0)
    monkeypatch.setattr(solver_selection, "is_lanczos_faster", lambda D, k: name == "lanczos")


def centre_columns(D):
    B = D.astype(float) - D[0]
    return B - B.mean(axis=0)


def get_zero_tolerance(case):
    """A σ that should be 0 has the rounding error of μ, which is 1e-8 for a mean of 1e8."""
    return 1e-7 if case in ("large mean", "one-hot and a timestamp") else 1e-12


def assert_is_svd_of(B, model, zero_tolerance=1e-13):
    sigma = np.linalg.svd(B, compute_uv=False)[: model.n_components_]
    V = model.components_
    tolerances = {"rtol": 5e-7, "atol": zero_tolerance * sigma[0]}
    np.testing.assert_allclose(model.singular_values_, sigma, **tolerances)
    np.testing.assert_allclose(V @ V.T, np.eye(len(V)), atol=1e-9)
    np.testing.assert_allclose(np.linalg.norm(B @ V.T, axis=0), sigma, **tolerances)
    assert np.all(V.max(axis=1) >= np.abs(V).max(axis=1) - 1e-8)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("shape", [(300, 60), (60, 300)])
@pytest.mark.parametrize("case", MATRIX_FACTORIES)
def test_each_solver_matches_the_thin_svd(solver, case, shape, container):
    D = MATRIX_FACTORIES[case](np.random.default_rng(0), *shape)
    B = centre_columns(D)
    pca, svd = PCA(K).fit(container(D)), TruncatedSVD(K).fit(container(D))
    assert_is_svd_of(B, pca)
    assert_is_svd_of(D.astype(float), svd)
    total = np.sum(B**2)
    np.testing.assert_allclose(pca.explained_variance_ratio_, pca.singular_values_**2 / total)
    np.testing.assert_allclose(
        pca.transform(container(D)), B @ pca.components_.T, atol=total**0.5 / 1e7
    )
    expected_ratios = np.sum((B @ svd.components_.T) ** 2, axis=0) / total
    np.testing.assert_allclose(
        svd.explained_variance_ratio_, expected_ratios, rtol=1e-6, atol=1e-20
    )


@pytest.mark.parametrize("shape", [(900, 70), (70, 900), (250, 250)])
@pytest.mark.parametrize("case", MATRIX_FACTORIES)
def test_all_components_of_a_large_matrix_match_the_thin_svd(case, shape):
    D = MATRIX_FACTORIES[case](np.random.default_rng(1), *shape)
    assert_is_svd_of(centre_columns(D), PCA().fit(D), get_zero_tolerance(case))


@pytest.mark.parametrize("batch_size", [1, 37])
@pytest.mark.parametrize("shape", [(300, 20), (40, 90)])
@pytest.mark.parametrize("case", MATRIX_FACTORIES)
def test_buffered_batches_match_the_thin_svd(case, shape, batch_size):
    D = MATRIX_FACTORIES[case](np.random.default_rng(2), *shape)[: 40 * batch_size]
    pca = PCA()
    for start in range(0, len(D), batch_size):
        pca.partial_fit(D[start : start + batch_size])
    assert_is_svd_of(centre_columns(D), pca, get_zero_tolerance(case))


@pytest.mark.parametrize("case", MATRIX_FACTORIES)
def test_merged_batches_preserve_every_significant_variance(case, monkeypatch):
    monkeypatch.setattr(incremental, "MAX_BUFFER_BYTES", 0)
    D = MATRIX_FACTORIES[case](np.random.default_rng(3), 2000, 30)
    pca = PCA()
    for batch in np.array_split(D, 23):
        pca.partial_fit(batch)
    expected = np.linalg.svd(centre_columns(D), compute_uv=False) ** 2
    is_significant = expected > (0 if case == "mixed scales" else 1e-9 * expected.sum())
    np.testing.assert_allclose(
        pca.singular_values_[is_significant] ** 2, expected[is_significant], rtol=1e-6
    )


@pytest.mark.parametrize("k", [12, 25])
def test_lanczos_finds_every_copy_of_a_repeated_eigenvalue(k):
    counts = np.random.default_rng(0).poisson(5, 2000) + 1
    categories = np.repeat(np.arange(2000), counts)
    D = sparse.eye_array(2000, format="csr")[categories]
    assert solver_selection.select_solver(D, k) == "lanczos"
    actual = TruncatedSVD(k).fit(D).singular_values_ ** 2
    np.testing.assert_allclose(actual, np.sort(counts)[::-1][:k])


@pytest.mark.parametrize("shape", [(300, 60), (60, 300)])
@pytest.mark.parametrize("case", ["noise", "rank 3", "one-hot"])
def test_each_solver_is_deterministic(solver, case, shape):
    D = MATRIX_FACTORIES[case](np.random.default_rng(4), *shape)
    np.testing.assert_array_equal(PCA(K).fit(D).components_, PCA(K).fit(D).components_)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("shape", [(300, 60), (60, 300)])
@pytest.mark.parametrize("value", [0, 0.1, 1e8 / 3])
def test_constant_matrix_is_rejected_by_pca_and_fitted_by_truncated_svd(
    solver, value, shape, container
):
    D = container(np.full(shape, value))
    with pytest.raises(ValueError, match="zero total variance"):
        PCA(2).fit(D)
    svd = TruncatedSVD(2).fit(D)
    largest = value * np.sqrt(np.prod(shape))
    np.testing.assert_allclose(svd.singular_values_, [largest, 0], atol=1e-12 * largest)
    np.testing.assert_allclose(svd.components_ @ svd.components_.T, np.eye(2), atol=1e-9)
    np.testing.assert_array_equal(svd.explained_variance_ratio_, 0)


@pytest.mark.parametrize("shape", [(300, 60), (60, 300)])
@pytest.mark.parametrize("shift", [0, 1e8])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_whitened_variance_is_zero_beyond_the_rank(solver, dtype, shift, shape):
    D = MATRIX_FACTORIES["rank 3"](np.random.default_rng(5), *shape)
    D = (D + (shift if dtype == "float64" else shift / 1e6)).astype(dtype)
    variances = PCA(K, whiten=True).fit_transform(D).var(axis=0, ddof=1)
    np.testing.assert_allclose(variances, np.arange(K) < 3, atol=1e-6)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("scale", "magnitude"), [(1e200, "large"), (1e-150, "small"), (1e-200, "small")]
)
@pytest.mark.parametrize("model", [PCA(2), TruncatedSVD(2)])
def test_overflow_and_underflow_raise_value_error(solver, model, scale, magnitude):
    with pytest.raises(ValueError, match=f"too {magnitude} to be squared"):
        model.fit(np.random.default_rng(6).normal(size=(100, 30)) * scale)
