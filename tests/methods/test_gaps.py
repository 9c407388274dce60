"""fill_gaps recovers known values, preserves observed entries, and rejects invalid input."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning

from dimred_lib.datasets import load_mnist, load_wine
from dimred_lib.methods import gaps
from dimred_lib.methods._numerics import blocking, blockwise, memory
from dimred_lib.methods.gaps import fill_gaps


def make_incomplete_data(n, d, k, missing_fraction, noise=0.0):
    """Return samples in a k-dimensional affine subspace, and a noisy copy with missing values."""
    rng = np.random.default_rng(0)
    complete = rng.normal(size=(n, k)) @ rng.normal(size=(k, d)) + rng.uniform(2, 9, d)
    missing = rng.random((n, d)) < missing_fraction
    missing[(~missing).sum(axis=1) <= k] = False  # such a sample would be underdetermined
    return complete, np.where(missing, np.nan, complete + noise * rng.normal(size=(n, d)))


def compute_rmse(imputed, complete, missing):
    return np.sqrt(np.mean((imputed - complete)[missing] ** 2))


_, INCOMPLETE = make_incomplete_data(40, 5, 2, 0.15, noise=0.2)
MISSING = np.isnan(INCOMPLETE)
FRAME = pd.DataFrame(INCOMPLETE, [f"row {i}" for i in range(40)], list("abcde"))


@pytest.mark.parametrize(
    ("n", "d", "rank", "missing_fraction", "k"),
    [(100, 10, 2, 0.2, 2), (100, 10, 2, 0.2, 5), (15, 200, 3, 0.1, 3), (200, 40, 3, 0.6, 3)],
    ids=["tall", "k above the rank", "wide", "mostly missing"],
)
def test_low_rank_matrix_is_recovered(n, d, rank, missing_fraction, k):
    complete, incomplete = make_incomplete_data(n, d, rank, missing_fraction)
    assert_allclose(fill_gaps(incomplete, k), complete, atol=1e-3)


def test_smallest_valid_input_is_imputed_on_its_line():
    assert_allclose(fill_gaps([[1, 10], [2, 20], [4, 40], [3, None]], 1)[3, 1], 30, rtol=1e-4)
    assert_allclose(fill_gaps([[1, 10], [3, 30], [2, None]], 1)[2, 1], 20)


def test_result_for_many_samples_is_the_conditional_mean_of_the_maximum_likelihood_model():
    """The reference maximises the likelihood directly, without EM or latent variables."""
    _, D = make_incomplete_data(800, 3, 1, 0.2, noise=0.5)
    observed = ~np.isnan(D)
    groups = [
        (pattern, (observed == pattern).all(axis=1)) for pattern in np.unique(observed, axis=0)
    ]

    def unpack_parameters(theta):
        return theta[:3], np.outer(theta[3:6], theta[3:6]) + np.exp(theta[6]) * np.eye(3)

    def compute_negative_log_likelihood(theta):
        mu, V = unpack_parameters(theta)
        parts = [((D - mu)[rows][:, pattern], V[pattern][:, pattern]) for pattern, rows in groups]
        return sum(
            np.sum(R.T * np.linalg.solve(C, R.T)) + len(R) * np.linalg.slogdet(C)[1]
            for R, C in parts
        )

    mu, V = unpack_parameters(
        minimize(compute_negative_log_likelihood, [*np.nanmean(D, axis=0), 1, 1, 1, 0]).x
    )
    expected = [
        mu + np.linalg.solve(V[pattern][:, pattern], (x - mu)[pattern]) @ V[pattern]
        for x, pattern in zip(D, observed, strict=True)
    ]
    expected = np.clip(expected, np.nanmin(D, axis=0), np.nanmax(D, axis=0))
    assert_allclose(fill_gaps(D, 1), expected, atol=0.02)


def hide_entries(complete, missing_fraction):
    missing = np.random.default_rng(1).random(complete.shape) < missing_fraction
    return np.where(missing, np.nan, complete), missing


LATENT = make_incomplete_data(300, 12, 2, 0)[0]
LATENT -= LATENT.mean(axis=0)


@pytest.mark.parametrize("standardise", [False, True], ids=["raw", "standardised"])
@pytest.mark.parametrize(
    ("complete", "lower", "upper"),
    [
        (np.clip(100 + 90 * LATENT, 0, 255).round(), 0, 255),
        (expit(LATENT), 0, 1),
        (100 * expit(LATENT), 0, 100),
        (1.0 * (LATENT > 0), 0, 1),
        (np.clip(3 + LATENT, 1, 5).round(), 1, 5),
        (np.exp(LATENT / 2), 0, np.inf),
        (-np.exp(LATENT / 2), -np.inf, 0),
    ],
    ids=["pixels", "proportions", "percentages", "binary", "ratings", "positive", "negative"],
)
def test_bounded_features_keep_their_range(complete, lower, upper, standardise):
    D, missing = hide_entries(complete, 0.3)
    mean, std = np.nanmean(D, axis=0), np.nanstd(D, axis=0)
    imputed = fill_gaps((D - mean) / std, 3) * std + mean if standardise else fill_gaps(D, 3)
    assert lower - 1e-12 <= imputed.min() and imputed.max() <= upper + 1e-12
    assert compute_rmse(imputed, complete, missing) < 0.9 * compute_rmse(mean, complete, missing)


@pytest.mark.parametrize(("missing_fraction", "max_error_ratio"), [(0.5, 0.8), (0.9, 1)])
def test_mnist_pixels_are_valid_and_more_accurate_than_the_mean(missing_fraction, max_error_ratio):
    complete = load_mnist("test")[0][:300].astype(float)
    D, missing = hide_entries(complete, missing_fraction)
    imputed, baseline = fill_gaps(D, 10), compute_rmse(np.nanmean(D, axis=0), complete, missing)
    assert imputed.min() == 0 and imputed.max() == 255 and not np.signbit(imputed).any()
    assert compute_rmse(imputed, complete, missing) < max_error_ratio * baseline


@pytest.mark.parametrize(
    ("slope", "intercept", "expected"),
    [(10, 0, 120), (-10, 200, 80), (-10, 100, 0), (10, -100, 20)],
    ids=["above", "below", "non-negative matrix", "matrix with both signs"],
)
def test_exact_relation_is_extrapolated_up_to_a_natural_limit(slope, intercept, expected):
    D = [[x, slope * x + intercept] for x in range(1, 9)] + [[12, None]]
    assert_allclose(fill_gaps(D, 1)[-1, 1], expected, rtol=1e-3)


@pytest.mark.parametrize(
    ("slope", "intercept", "limit"),
    [(-10, 100, 0), (10, -100, 0), (0.1, 0, 1)],
    ids=["positive", "negative", "proportion"],
)
def test_noisy_relation_is_extrapolated_up_to_the_limit_of_the_feature(slope, intercept, limit):
    x = np.array([*range(1, 9), 30.0])
    D = np.column_stack([x - 4, slope * x + intercept, x + 0.2 * (-1) ** x])
    D[-1, 1] = np.nan
    assert fill_gaps(D, 1)[-1, 1] == limit


def test_extrapolation_stops_at_a_repeated_maximum_of_the_matrix():
    D = [[x, 20 * x, 255] for x in range(1, 9)] + [[14, None, 255]]
    assert fill_gaps(D, 1)[-1, 1] == 255


@pytest.mark.parametrize(
    ("n", "d", "rank", "k", "max_error_ratio"),
    [(60, 20, 0, 10, 1.03), (30, 13, 2, 10, 0.85), (20, 200, 3, 10, 0.7)],
    ids=["noise", "few samples", "wide"],
)
def test_k_above_the_rank_does_not_overfit(n, d, rank, k, max_error_ratio):
    complete = make_incomplete_data(n, d, rank, 0, noise=1)[1]
    D, missing = hide_entries(complete, 0.3)
    baseline = compute_rmse(np.nanmean(D, axis=0), complete, missing)
    assert compute_rmse(fill_gaps(D, k), complete, missing) < max_error_ratio * baseline


@pytest.mark.parametrize("observed_count", [2, 4, 6])
def test_feature_with_few_observed_values_stays_in_their_range(observed_count):
    D = make_incomplete_data(100, 10, 4, 0, noise=0.5)[1]
    D[:, 0] = np.random.default_rng(2).normal(size=100)  # unrelated to the other features
    D[observed_count:, 0] = np.nan
    imputed = fill_gaps(D, 5)[:, 0]
    assert np.nanmin(D[:, 0]) <= imputed.min() and imputed.max() <= np.nanmax(D[:, 0])


def test_constant_features_do_not_change_the_other_imputed_values():
    padded = np.column_stack([INCOMPLETE, np.full((40, 30), 5.0)])
    assert_allclose(fill_gaps(padded, 2)[:, :5], fill_gaps(INCOMPLETE, 2))


def test_iteration_limit_warns_at_the_call_site(monkeypatch):
    monkeypatch.setattr(gaps, "_MAX_ITERATIONS", 1)
    with pytest.warns(ConvergenceWarning, match="did not converge") as caught:
        fill_gaps(INCOMPLETE, 2)
    assert caught[0].filename == __file__


def test_wine_rmse_is_lower_than_with_mean_imputation():
    wine = load_wine()[0].to_numpy()
    complete = (wine - wine.mean(axis=0)) / wine.std(axis=0)
    missing = np.random.default_rng(0).random(complete.shape) < 0.2
    imputed = fill_gaps(np.where(missing, np.nan, complete), 3)
    assert compute_rmse(imputed, complete, missing) < 0.8 * compute_rmse(0, complete, missing)


@pytest.mark.parametrize(
    "D", [INCOMPLETE, INCOMPLETE.astype("float32"), np.asfortranarray(INCOMPLETE), FRAME]
)
def test_observed_entries_and_the_input_are_unchanged(D):
    original = np.array(D)
    imputed = np.asarray(fill_gaps(D, 2))
    assert_array_equal(D, original)
    assert_array_equal(imputed[~MISSING], original[~MISSING])
    assert imputed.dtype == float and np.isfinite(imputed).all()


@pytest.mark.parametrize("dtype", [float, np.uint8])
def test_input_without_missing_values_is_copied(dtype):
    D = np.random.default_rng(0).integers(0, 256, (6, 4)).astype(dtype)
    imputed = fill_gaps(D, 2)
    assert_array_equal(imputed, D)
    assert imputed.dtype == float and not np.shares_memory(imputed, D)


def test_data_frame_labels_are_preserved():
    expected = pd.DataFrame(fill_gaps(INCOMPLETE, 2), FRAME.index, FRAME.columns)
    pd.testing.assert_frame_equal(fill_gaps(FRAME, 2), expected)


@pytest.mark.parametrize(
    "D",
    [
        np.where(MISSING, None, INCOMPLETE).tolist(),
        np.ma.array(np.nan_to_num(INCOMPLETE, nan=-999), mask=MISSING),
        FRAME.astype("Float64"),
        FRAME.astype(object).mask(MISSING, pd.NA),
        FRAME.astype({"a": "category"}),
        FRAME.set_axis(["a", 1990, 2000, "d", "e"], axis=1).set_axis([0] * 40),
    ],
    ids=[
        "None",
        "masked",
        "nullable",
        "pd.NA",
        "numbers as categories",
        "mixed and duplicate labels",
    ],
)
def test_all_missing_value_representations_give_the_same_result(D):
    assert_allclose(fill_gaps(D, 2), fill_gaps(INCOMPLETE, 2))


@pytest.mark.parametrize("dtype", ["boolean", "Int64"])
def test_integer_and_boolean_columns_are_imputed_as_floats(dtype):
    column = pd.array([1, None, 0, 1] * 10, dtype="Int64").astype(dtype)
    expected = fill_gaps(FRAME.assign(f=[1, np.nan, 0, 1] * 10), 2)
    assert_allclose(fill_gaps(FRAME.assign(f=column), 2), expected)


@pytest.mark.parametrize(("factor", "shift"), [(1e-200, 0), (1e200, 0), (-3, 0), (1, 1e9)])
def test_result_is_equivariant_to_scaling_and_translation(factor, shift):
    imputed = fill_gaps(INCOMPLETE * factor + shift, 2)
    assert_allclose((imputed - shift) / factor, fill_gaps(INCOMPLETE, 2), atol=1e-5)


def test_result_is_independent_of_row_order_and_block_size(monkeypatch):
    expected = fill_gaps(INCOMPLETE, 2)
    monkeypatch.setattr(blocking, "BLOCK_SIZE", 2)
    monkeypatch.setattr(blockwise, "MAX_PRODUCT_BLOCK_SIZE", 64)
    assert_allclose(fill_gaps(INCOMPLETE[::-1], 2)[::-1], expected)


def test_sample_without_observed_values_gets_the_mean():
    D = make_incomplete_data(30, 4, 2, 0, noise=0.3)[1]
    assert_allclose(fill_gaps(np.vstack([D, [np.nan] * 4]), 2)[-1], D.mean(axis=0))


@pytest.mark.parametrize("observed_count", [1, 20])
def test_constant_feature_is_imputed_with_its_value(observed_count):
    column = np.where(np.arange(40) < observed_count, 0.1, np.nan)
    assert_allclose(fill_gaps(np.column_stack([INCOMPLETE, column]), 2)[:, -1], 0.1)


@pytest.mark.parametrize("row", [[0, 0, 0], [5, 7, 9], [5, 0.1, 0.7]])
def test_identical_samples_remain_identical(row):
    D = np.tile(row, (7, 1)).astype(float)
    D[0, 0] = np.nan
    assert_allclose(fill_gaps(D, 2), [row] * 7)


@pytest.mark.parametrize(
    ("D", "message"),
    [
        (FRAME.assign(f=np.nan), "no observed values in column 'f'"),
        (FRAME.assign(f=None), "no observed values in column 'f'"),
        (np.full((4, 2), np.nan), "no observed values in columns 0, 1"),
        (FRAME.assign(f=np.inf), r"infinite values \(inf\) in column 'f'"),
        (FRAME.assign(f=["x", None] * 20), "text or dates.*column 'f'"),
        (FRAME.assign(f=pd.Categorical(["x", None] * 20)), "text or dates.*column 'f'"),
        (FRAME.assign(f=pd.to_datetime(["2020-01-01", None] * 20)), "text or dates.*column 'f'"),
        (INCOMPLETE[:2], "at least 3 rows and 2 columns"),
        (INCOMPLETE[:, :1], "at least 3 rows and 2 columns"),
        (INCOMPLETE[:, 0], "Expected 2D array"),
        (np.ones((3, 3, 3)), "2 dimensions, not 3"),
        ([], "empty"),
        ([[1, 2], [3], [4, 5]], "inhomogeneous"),
        ("table.csv", "load_table"),
        (sparse.csr_array(INCOMPLETE), "zeros, not missing values"),
    ],
)
def test_invalid_input_raises_an_error_that_names_the_cause(D, message):
    with pytest.raises(ValueError, match=message):
        fill_gaps(D, 1)


@pytest.mark.parametrize("k", [0, -1, 5, 0.9, True, "2", None])
def test_invalid_k_raises_an_error_that_gives_the_range(k):
    with pytest.raises(ValueError, match=r"k=.* from 1 to 4"):
        fill_gaps(INCOMPLETE, k)


def test_sample_count_limits_k():
    with pytest.raises(ValueError, match="from 1 to 3"):
        fill_gaps(INCOMPLETE.T, 4)


def test_fit_larger_than_memory_raises_memory_error(monkeypatch):
    monkeypatch.setattr(memory, "get_available_bytes", lambda: 1e8)
    with pytest.raises(MemoryError, match="Lower k"):
        fill_gaps(make_incomplete_data(300, 300, 2, 0.1)[1], 200)


@pytest.mark.parametrize(
    "scores", [[1, 2, 3, 4], [1, 1, 2, 3, 3, 3, 9]], ids=["few samples", "repeated maximum"]
)
def test_extreme_of_an_exactly_low_rank_matrix_is_recovered(scores):
    complete = np.outer(scores, [1.0, 2.0, 3.0])
    D = complete.copy()
    D[-1, -1] = np.nan
    assert_allclose(fill_gaps(D, 1), complete, rtol=1e-4)


def test_large_scale_does_not_exempt_a_feature_from_its_range():
    income = 1e6 * np.exp(LATENT[:, 0] / LATENT[:, 0].std())
    D, _ = hide_entries(np.column_stack([income, LATENT[:, 1:]]), 0.2)
    assert fill_gaps(D, 3)[:, 0].min() >= 0


@pytest.mark.parametrize("scales", [[1000, 3, 1], [1000, 30, 1]])
def test_weak_components_are_recovered_beside_a_strong_one(scales):
    rng = np.random.default_rng(0)
    complete = rng.normal(size=(200, 3)) * scales @ rng.normal(size=(3, 12))
    D, missing = hide_entries(complete + 0.01 * rng.normal(size=complete.shape), 0.05)
    assert compute_rmse(fill_gaps(D, 3), complete, missing) < 0.02
