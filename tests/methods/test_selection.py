"""Feature scores, and the removal of redundant features."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import mutual_info_score

from dimred_lib.datasets import load_wine
from dimred_lib.methods.selection import drop_correlated, entropies, mutual_information, variances

TRANSFORMS = [np.asarray, sparse.csr_array, lambda D: D + 1e9, lambda D: D * 1e-9]


@pytest.mark.parametrize("transform", [*TRANSFORMS, lambda D: (D * 32 - 128).astype("int8")])
def test_entropy_is_measured_in_bits(transform):
    x = np.arange(64)
    np.testing.assert_allclose(
        entropies(transform(np.c_[0 * x, x % 2, x % 4, x % 8])), [0, 1, 2, 3]
    )


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_mutual_information_matches_scikit_learn(transform):
    D = np.random.default_rng(0).integers(8, size=(500, 40))
    y = np.array(["cat", "dog", "hen"])[D[:, 0] % 3]
    expected = [mutual_info_score(column, y) / np.log(2) for column in D.T]
    np.testing.assert_allclose(mutual_information(transform(D), y), expected)


@pytest.mark.parametrize(
    ("y", "message"),
    [([0, 1], "one label for each"), ([0, 1, None], "missing"), ([0.3, 1.7, 2.2], "continuous")],
)
def test_invalid_labels_raise_value_error(y, message):
    with pytest.raises(ValueError, match=message):
        mutual_information(np.eye(3), y)


@pytest.mark.parametrize("outlier", [999, -999, 1e30])
@pytest.mark.parametrize(("n", "outlier_count"), [(1000, 1), (1000, 50), (12, 1)])
def test_outliers_count_as_one_more_value_of_a_discrete_feature(n, outlier_count, outlier):
    y = np.arange(n) % 2
    x = np.r_[np.full(outlier_count, outlier), y[outlier_count:]]
    codes = pd.factorize(x)[0]
    expected = np.array([mutual_info_score(codes, y), mutual_info_score(codes, codes)]) / np.log(2)
    np.testing.assert_allclose(
        [mutual_information(x[:, None], y)[0], entropies(x[:, None])[0]], expected
    )


def test_outlier_barely_changes_the_scores_of_wine():
    wine, variety = load_wine()
    corrupted = wine.astype(float)
    corrupted.iloc[30] = 999_999
    np.testing.assert_allclose(entropies(corrupted), entropies(wine), atol=0.05)
    expected = mutual_information(wine, variety)
    np.testing.assert_allclose(mutual_information(corrupted, variety), expected, atol=0.03)


@pytest.mark.parametrize("sign", [1, -1])
def test_mutual_information_resolves_a_long_tail(sign):
    z, noise = np.random.default_rng(0).normal(size=(2, 1000))
    scores = mutual_information(sign * np.exp(2 * np.c_[z, noise]), z > np.median(z))
    np.testing.assert_allclose(scores, [1, 0], atol=0.02)


def test_rounding_error_has_no_score():
    a = np.random.default_rng(0).uniform(size=200)
    D = np.c_[(a + 0.3) - a, (a + 0.3) - a - 0.3]
    assert np.ptp(D, axis=0).all()
    assert not np.any([variances(D), entropies(D), mutual_information(D, a > 0.5)])


PRICES = np.random.default_rng(0).integers(100, 400, 1000)


@pytest.mark.parametrize(
    "y",
    [
        PRICES,
        PRICES - 100,
        1000.0 * PRICES,
        PRICES.astype(object),
        PRICES / 10,
        np.arange(1000).astype(str),
    ],
    ids=["integers", "from_zero", "floats", "objects", "rounded", "identifiers"],
)
def test_measurements_and_identifiers_are_not_classes(y):
    with pytest.raises(ValueError, match="continuous or an identifier"):
        mutual_information(np.ones((1000, 1)), y)


@pytest.mark.parametrize(
    "y",
    [PRICES % 50, 101 + np.arange(1000) % 100, PRICES // 100 / 2, (PRICES // 4).astype(str)],
    ids=["numbered", "equal_sizes", "few", "text"],
)
def test_many_classes_or_numeric_classes_are_accepted(y):
    codes = pd.factorize(y)[0]
    expected = mutual_info_score(codes % 2, codes) / np.log(2)
    assert mutual_information(codes[:, None] % 2, y) == pytest.approx(expected)


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_drop_correlated_keeps_the_higher_ranked_duplicate(transform):
    a, b = np.random.default_rng(0).normal(size=(2, 100))
    assert drop_correlated(transform(np.c_[a, b, -3 * a, a + b]), [2, 1, 0, 3]).tolist() == [
        2,
        1,
        3,
    ]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda D: drop_correlated(D, [0.5, 0.2, 0.1]), "integer column indices"),
        (lambda D: drop_correlated(D, [0, 3]), "integer column indices"),
        (lambda D: drop_correlated(D, [0, 1], 90), "from 0 to 1"),
        (lambda D: entropies(D, bins=0), "bins=0"),
    ],
)
def test_invalid_parameters_raise_value_error(call, message):
    with pytest.raises(ValueError, match=message):
        call(np.eye(3))


@pytest.mark.parametrize("code", [999, -999])
@pytest.mark.parametrize(("positive_count", "code_count"), [(20, 50), (100, 50), (400, 300)])
def test_frequent_code_does_not_hide_a_binary_feature(positive_count, code_count, code):
    y = np.arange(1000) < positive_count
    x = np.r_[y[:-code_count], np.full(code_count, code)]
    expected = np.array([mutual_info_score(x, y), mutual_info_score(x, x)]) / np.log(2)
    np.testing.assert_allclose(
        [mutual_information(x[:, None], y)[0], entropies(x[:, None])[0]], expected
    )


@pytest.mark.parametrize(
    "y",
    [
        PRICES % 100,
        np.random.default_rng(0).integers(1000, size=50_000),
        101 + np.arange(399) // 10,
    ],
    ids=["100_classes", "1000_classes", "one_sample_missing"],
)
def test_many_well_sampled_classes_are_accepted(y):
    expected = mutual_info_score(y % 2, y) / np.log(2)
    assert mutual_information(y[:, None] % 2, y) == pytest.approx(expected)
