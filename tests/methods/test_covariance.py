"""Covariance, correlation and standardisation."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from dimred_lib import PCA
from dimred_lib.methods.covariance import (
    correlation,
    covariance,
    find_constant_features,
    standardise,
)
from dimred_lib.methods.selection import variances

UINT8_DATA = np.random.default_rng(0).integers(256, size=(20_000, 30), dtype=np.uint8)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("dtype", "shift"), [("uint8", 0), ("float64", 0), ("float32", 1e6), ("float64", 1e10)]
)
def test_no_overflow_or_cancellation(dtype, shift, container):
    D, expected = container((UINT8_DATA + shift).astype(dtype)), np.cov(UINT8_DATA.T, ddof=0)
    np.testing.assert_allclose(covariance(D), expected, atol=1e-8)
    np.testing.assert_allclose(variances(D), np.diag(expected))
    np.testing.assert_allclose(correlation(D), np.corrcoef(UINT8_DATA.T), atol=1e-12)


def test_covariance_of_extreme_uint8_values_is_exact():
    D = np.tile(np.uint8([0, 255, 1]), (5000, 1))
    D[7] = 1, 254, 1
    expected = 4999 / 5000**2 * np.outer([1, -1, 0], [1, -1, 0])
    np.testing.assert_allclose(covariance(D), expected, rtol=1e-13)


def test_ddof_sets_the_divisor():
    assert covariance([[1], [3]]) == 1
    assert covariance([[1], [3]], ddof=1) == 2


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_constant_feature_gives_exact_zeros(container):
    D = container(np.c_[UINT8_DATA[:, :2], np.full(len(UINT8_DATA), 0.1)])
    assert not correlation(D)[2].any()
    assert not standardise(D)[:, 2].any()


def make_proportions(dtype=float):
    proportions = np.random.default_rng(0).dirichlet(np.ones(7), 200).astype(dtype)
    return proportions, sum(proportions.T)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array, pd.DataFrame])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("offset", [0, 1], ids=["total", "residue"])
def test_feature_that_is_constant_up_to_rounding_gives_exact_zeros(offset, dtype, container):
    proportions, total = make_proportions(dtype)
    assert np.ptp(total) > 0
    D = container(np.c_[proportions, total - offset])
    assert find_constant_features(D).tolist() == [False] * 7 + [True]
    assert not correlation(D)[7].any()
    assert not np.asarray(standardise(D))[:, 7].any()


def test_constant_features_are_found_with_missing_values_and_mixed_dtypes():
    proportions, total = make_proportions()
    frame = pd.DataFrame(
        {
            "proportion": proportions[:, 0],
            "float32": make_proportions("float32")[1],
            "nullable": pd.array(make_proportions("float32")[1], "Float32"),
            "residue_as_text": [float(f"{value:.15g}") for value in total - 1],
            "missing": np.nan,
        }
    )
    frame.iloc[::3] = np.nan
    assert find_constant_features(frame).tolist() == [False, True, True, True, True]


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_pca_finds_no_variance_in_rounding_error(dtype, method):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(100, 2)))
    frame[2] = (1e7 * (1 + np.finfo(dtype).eps * rng.integers(-2, 3, 100))).astype(dtype)
    assert np.ptp(frame[2]) > 0
    with pytest.raises(ValueError, match="zero total variance"):
        getattr(PCA(), method)(frame[[2]]).transform(frame[[2]])
    frame[[0, 1]] *= 100
    Z = getattr(PCA(whiten=True), method)(frame).transform(frame)
    np.testing.assert_allclose(Z.std(axis=0, ddof=1), [1, 1, 0])


def test_small_real_variation_is_not_constant():
    x = np.random.default_rng(0).uniform(size=50)
    frame = pd.DataFrame(
        {
            "large_offset": 1e12 + x,
            "float32": (1e4 + x).astype("float32"),
            "nanoseconds": 1.7e18 + 1e6 * x,
            "integer": 10**15 + (x > 0.5),
            "coulombs": 1.6e-19 * (x > 0.5),
            "indicator": 0.5 * (x > 0.5),
        }
    )
    assert not find_constant_features(frame).any()
    np.testing.assert_allclose(standardise(frame).std(ddof=0), 1, rtol=0.02)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("function", [correlation, standardise])
@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_variance_outside_float64_raises_value_error(function, scale):
    with pytest.raises(ValueError, match="Rescale"):
        function(make_proportions()[0] * scale)


def test_standardise_preserves_data_frame_labels():
    frame = pd.DataFrame({"a": [1, 3], "b": [50, 10]}, index=["x", "y"])
    assert standardise(frame).to_dict() == {"a": {"x": -1, "y": 1}, "b": {"x": 1, "y": -1}}


@pytest.mark.parametrize("function", [covariance, standardise])
def test_result_larger_than_memory_raises_memory_error(function):
    with pytest.raises(MemoryError, match="GB"):
        function(sparse.eye_array(1_000_000, format="csr"))


def test_float16_features_with_a_small_relative_range_are_not_constant():
    D = np.array([[2010, 36.9, 0.1], [2015, 37.0, 0.1], [2020, 37.1, 0.1]], dtype=np.float16)
    assert find_constant_features(D).tolist() == [False, False, True]
