"""The rules for choosing k, on inputs with a known answer."""

import numpy as np
import pytest
from sklearn import decomposition

from dimred_lib.datasets import load_mnist, load_wine
from dimred_lib.methods.choosing_k import elbow, gavish_donoho, k_for_share, parallel_analysis


def make_noisy_low_rank_matrix(rank, n, d):
    rng = np.random.default_rng(0)
    return rng.normal(size=(n, rank)) @ rng.normal(size=(rank, d)) + rng.normal(size=(n, d))


@pytest.mark.parametrize(("share", "k"), [(0.05, 1), (0.8, 8), (0.81, 9), (1, 10)])
def test_k_for_share_tolerates_rounding_error(share, k):
    assert k_for_share([0.1] * 10, share) == k


@pytest.mark.parametrize(
    ("variances", "k"),
    [
        ([9, 8, 7, 1, 1, 1, 1], 3),
        ([1, 1, 1], 3),
        ([5], 1),
        ([9, 8, 0], 2),
        ([9, 1, 0], 1),
        ([9, 4, 3, 0, 0, 0, 0, 0], 3),
        ([0, 0], 0),
    ],
)
def test_elbow_counts_the_components_before_the_elbow(variances, k):
    assert elbow(variances) == k


@pytest.mark.parametrize("shape", [(300, 40), (40, 300)])
@pytest.mark.parametrize("rank", [0, 4])
@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_the_true_rank_is_recovered(rank, shape, scale):
    D = make_noisy_low_rank_matrix(rank, *shape) * scale
    assert gavish_donoho(np.linalg.svd(D, compute_uv=False), shape) == rank
    assert parallel_analysis(D + 1e8 * scale) == rank


def test_gavish_donoho_coefficient_of_a_square_matrix_is_2_858():
    assert gavish_donoho([2.859, 2.858, 1, 1, 1], (5, 5)) == 1


def compute_singular_values(D):
    return np.linalg.svd(D - D.mean(axis=0), compute_uv=False)


def append_constant_features(D, count):
    return np.c_[D, np.full((len(D), count), 0.1)]


@pytest.mark.parametrize("rank", [0, 4])
@pytest.mark.parametrize(
    "decompose",
    [
        compute_singular_values,
        lambda D: compute_singular_values(D.astype("float32")),
        lambda D: decomposition.PCA(svd_solver="covariance_eigh").fit(D).singular_values_,
    ],
    ids=["svd", "float32", "eigh"],
)
def test_gavish_donoho_ignores_zero_singular_values(decompose, rank):
    rotation = np.linalg.qr(np.random.default_rng(1).normal(size=(115, 115))).Q
    D = append_constant_features(make_noisy_low_rank_matrix(rank, 200, 60), 55)
    assert gavish_donoho(decompose(D), D.shape) == rank
    assert gavish_donoho(decompose(D @ rotation), D.shape) == rank


def load_mnist_ones():
    images, digits = load_mnist("test")
    return images[digits == 1]


@pytest.mark.parametrize(
    ("make_matrix", "message"),
    [
        (
            lambda: append_constant_features(make_noisy_low_rank_matrix(0, 500, 20), 20),
            "20 of the 40",
        ),
        (lambda: np.tile(make_noisy_low_rank_matrix(0, 15, 200), (2, 1)), "16 of the 30"),
        (
            lambda: append_constant_features(make_noisy_low_rank_matrix(0, 500, 8), 30),
            "30 of the 38",
        ),
        (load_mnist_ones, "429 of the 784"),
    ],
)
def test_gavish_donoho_rejects_a_median_of_zero(make_matrix, message):
    D = make_matrix()
    with pytest.raises(ValueError, match=f"{message} singular values are zero"):
        gavish_donoho(compute_singular_values(D), D.shape)


@pytest.mark.parametrize("noise", [0, 1e-9])
def test_rank_of_a_noise_free_matrix_is_recovered(noise):
    rng = np.random.default_rng(0)
    D = rng.normal(size=(100, 3)) * [20, 3, 1] @ rng.normal(size=(3, 30))
    sigma = compute_singular_values(D + noise * rng.normal(size=D.shape))
    assert elbow(sigma**2) == 3
    if noise:
        assert gavish_donoho(sigma, D.shape) == 3
    else:
        with pytest.raises(ValueError, match="free of noise: keep k = 3"):
            gavish_donoho(sigma, D.shape)


@pytest.mark.parametrize("constant_count", [0, 5, 200])
def test_constant_features_do_not_change_k_for_wine(constant_count):
    wine = load_wine()[0].to_numpy()
    D = append_constant_features(wine / wine.std(axis=0), constant_count)
    variances = compute_singular_values(D) ** 2
    assert (elbow(variances), parallel_analysis(D), k_for_share(variances, 1)) == (3, 3, 13)


def test_parallel_analysis_does_not_depend_on_units():
    D = make_noisy_low_rank_matrix(3, 300, 20)
    D = np.c_[D, np.random.default_rng(1).normal(0, 1000, 300)]
    assert parallel_analysis(D) == parallel_analysis(D * np.logspace(-170, 150, 21)) == 3
    assert parallel_analysis(D, standardise=False) == 0
    assert parallel_analysis(load_wine()[0]) == 3


def test_parallel_analysis_ignores_rounding_error():
    noise = make_noisy_low_rank_matrix(0, 200, 6)
    totals = np.tile((noise[:, :1] + 0.3) - noise[:, :1], 4)
    assert np.ptp(totals) > 0
    assert parallel_analysis(np.c_[noise, totals]) == parallel_analysis(totals) == 0


@pytest.mark.parametrize("rank", [0, 2])
def test_parallel_analysis_counts_a_copied_sample_once(rank):
    D = make_noisy_low_rank_matrix(rank, 60, 30)
    resampled = D[np.random.default_rng(0).integers(60, size=300)]
    assert parallel_analysis(resampled, repeats=100, quantile=1) == rank


def test_parallel_analysis_keeps_equal_rows_of_discrete_features():
    rng = np.random.default_rng(0)
    answers = rng.normal(size=(2000, 1)) + rng.normal(size=(2000, 5)) > 0
    assert len(np.unique(answers, axis=0)) == 2**5  # the distinct rows are uncorrelated
    assert parallel_analysis(answers) == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: k_for_share([0.5, 0.2], 0.95, total=1), "never reached"),
        (lambda: k_for_share([2, 1], 95), "share must be .* such as 0.95, got 95"),
        (lambda: k_for_share([0, 0], 0.5), "total variance must be positive, got total=0"),
        (lambda: elbow([1, 2, 3]), "variances must be in descending order"),
        (lambda: elbow([1, -1]), "non-negative, got -1"),
        (lambda: elbow([]), "finite numbers"),
        (lambda: gavish_donoho([3, 2], (9, 5)), "all 5 singular values"),
        (lambda: parallel_analysis(np.eye(3), repeats=0), "repeats must be >= 1, got 0"),
        (lambda: parallel_analysis(np.eye(3), quantile=95), "quantile must be .* got 95"),
    ],
)
def test_invalid_arguments_raise_value_error(call, message):
    with pytest.raises(ValueError, match=message):
        call()
