"""Learners' answers to sheets 01 to 05 that use `eig` or a call that the task rules out."""

import numpy as np
import pandas as pd
import pytest
import scipy.linalg
from numpy.linalg import pinv, svd
from sklearn import decomposition

import dimred_lib
from dimred_lib.exercises import check
from dimred_lib.methods.covariance import covariance


def compute_truncated_svd(D, k, solve=svd):
    U, sigma, Vt = solve(D.astype(float), full_matrices=False)
    return U[:, :k], sigma[:k], Vt[:k]


def truncate_rank(D, k):
    U, sigma, Vt = compute_truncated_svd(D, k)
    return U * sigma @ Vt


def compute_scores_with_svd(D, k, solve=svd):
    U, sigma, _ = compute_truncated_svd(D - D.mean(axis=0), k, solve)
    return U * sigma


def solve_with_diagonal_inverse(D, y, k):
    U, sigma, Vt = compute_truncated_svd(D, k)
    return Vt.T @ np.linalg.inv(np.diag(sigma)) @ U.T @ y


@pytest.mark.parametrize(
    ("name", "answer", "expected_call"),
    [
        ("covariance", lambda D: np.cov(D.T, ddof=0), "numpy.cov"),
        ("covariance", lambda D: pd.DataFrame(D).cov(ddof=0), "pandas.DataFrame.cov"),
        ("covariance", lambda D: covariance(D), "dimred_lib.methods.covariance.covariance"),
        ("pca_scores", lambda D, k: decomposition.PCA(k).fit_transform(D), "sklearn"),
        ("pca_scores", lambda D, k: dimred_lib.PCA(k).fit_transform(D), "dimred_lib"),
        ("pca_scores", lambda D, k: compute_scores_with_svd(D, k, scipy.linalg.svd), "scipy"),
        ("wide_svd", compute_truncated_svd, "numpy.linalg.svd"),
        (
            "wide_svd",
            lambda D, k: compute_truncated_svd(D, k, scipy.linalg.svd),
            "scipy.linalg.svd",
        ),
        (
            "solve_by_layers",
            lambda D, y, k: pinv(truncate_rank(D, k), 1e-10) @ y,
            "numpy.linalg.pinv",
        ),
        (
            "solve_by_layers",
            lambda D, y, k: np.linalg.lstsq(truncate_rank(D, k), y, 1e-10)[0],
            "numpy.linalg.lstsq",
        ),
    ],
)
def test_correct_result_from_a_forbidden_call_is_rejected(name, answer, expected_call):
    result = check(name, answer)
    assert not result.passed
    assert result.message.startswith("The task rules out")
    assert f"`{expected_call}`" in result.message and "second problem" not in result.message


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("pca_scores", compute_scores_with_svd),
        ("solve_by_layers", solve_with_diagonal_inverse),
        ("correlation_matrix", lambda D: np.corrcoef(D.T)),
    ],
)
def test_call_that_the_task_permits_passes(name, answer):
    result = check(name, answer)
    assert result.passed, result.message


def compute_scores_with_eig(D, k):
    X = D - D.mean(axis=0)
    values, vectors = np.linalg.eig(np.cov(X.T))
    return X @ vectors[:, np.argsort(values)[::-1][:k]]


def compute_wide_svd_with_eig(D, k):
    D = D.astype(float)
    values, vectors = np.linalg.eig(D @ D.T)
    order = np.argsort(values)[::-1][:k]
    U, sigma = vectors[:, order], np.sqrt(values[order])
    return U, sigma, U.T @ D / sigma[:, None]


@pytest.mark.parametrize(
    ("name", "answer"),
    [("pca_scores", compute_scores_with_eig), ("wide_svd", compute_wide_svd_with_eig)],
)
def test_correct_answer_with_eig_passes_with_advice(name, answer):
    result = check(name, answer)
    assert result.passed, result.message
    assert "`np.linalg.eigh`" in result.message


def test_missing_division_beside_eig_is_named():
    def compute_unscaled_svd(D, k):
        U, sigma, _ = compute_wide_svd_with_eig(D, k)
        return U, sigma, U.T @ D

    message = check("wide_svd", compute_unscaled_svd).message
    assert "The rows of Vt have the lengths σ" in message and "uint8" not in message


def test_reordered_rows_of_the_eigenvector_matrix_are_named():
    def compute_scores_with_reordered_rows(D, k):
        X = D - D.mean(axis=0)
        values, vectors = np.linalg.eig(np.cov(X.T))
        order = np.argsort(values.real)[::-1]
        return X @ vectors.real[order][:, :k]

    result = check("pca_scores", compute_scores_with_reordered_rows)
    assert not result.passed
    assert "rows" in result.message.lower() and "reordered" in result.message
