"""Answers that use the general eigensolver `eig` on a symmetric matrix."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.linalg
from numpy.linalg import eig

from dimred_lib.exercises import check
from dimred_lib.exercises._engine.checker import check_answer
from dimred_lib.exercises._engine.registry import map_exercises_to_sheets


def compute_scores(D, k, solve):
    X = D - D.mean(axis=0)
    values, vectors = solve(np.cov(X.T))
    return X @ vectors[:, np.argsort(values)[::-1][:k]]


@pytest.mark.parametrize(
    "solve", [lambda C: np.linalg.eig(C), lambda C: eig(C), lambda C: scipy.linalg.eig(C)]
)
def test_sorted_eigenvectors_pass(solve):
    sheet = map_exercises_to_sheets()["pca_scores"]
    exercise = replace(sheet.exercises["pca_scores"], forbidden=())  # The task rules out SciPy.
    result = check_answer(sheet, exercise, lambda D, k: compute_scores(D, k, solve))
    assert result.passed, result.message
    assert np.linalg.eig is eig


def test_complex_dtype_passes_with_advice():
    result = check("pca_scores", lambda D, k: compute_scores(D, k, np.linalg.eigh) + 1e-15j)
    assert result.passed and "`np.linalg.eigh`" in result.message
    assert (
        "eigh" not in check("pca_scores", lambda D, k: compute_scores(D, k, np.linalg.eigh)).message
    )


@pytest.mark.parametrize(
    "name", ["wide_svd", "map_from_distances", "ppca_without_em", "novelty", "kernel_novelty"]
)
def test_solution_passes_with_eig_despite_repeated_and_zero_eigenvalues(name):
    def solve_with_eig(matrix):
        values, vectors = np.linalg.eig(matrix)
        order = np.argsort(values.real)
        return values[order], vectors[:, order]

    answer = map_exercises_to_sheets()[name].build_variant(name, {"np.linalg.eigh": "solve"})
    answer.__globals__["solve"] = solve_with_eig
    result = check(name, answer)
    assert result.passed, result.message


def test_unsorted_eigenvectors_fail():
    def compute_unsorted_scores(D, k):
        return (D - D.mean(axis=0)) @ np.linalg.eig(np.cov(D.T))[1][:, :k]

    assert not check("pca_scores", compute_unsorted_scores).passed


def test_bug_beside_eig_is_named():
    def compute_smallest_scores(D, k):
        values, vectors = np.linalg.eig(np.cov(D.T))
        return (D - D.mean(axis=0)) @ vectors[:, np.argsort(values)[:k]]

    message = check("pca_scores", compute_smallest_scores).message
    assert "smallest" in message and "complex" not in message
