"""Verdicts on answers to the sheets 06 to 10 that are written independently of the solutions."""

import numpy as np
import pytest
from scipy import linalg
from sklearn.metrics import silhouette_samples

from dimred_lib.exercises import check
from dimred_lib.methods.choosing_k import elbow
from dimred_lib.methods.neighbours import closed_groups


def build_nmf_step(divide):
    def update_factors(D, W, H):
        W = W * divide(D @ H.T, W @ H @ H.T)
        return W, H * divide(W.T @ D, W.T @ W @ H)

    return update_factors


def build_masked_step(divide):
    def update_basis(D, W, H):
        return H * divide(W.T @ np.nan_to_num(D), W.T @ (np.isfinite(D) * (W @ H)))

    return update_basis


for_each_update = pytest.mark.parametrize(
    ("name", "build_answer"),
    [("weights_then_basis", build_nmf_step), ("basis_with_gaps", build_masked_step)],
)


@for_each_update
@pytest.mark.parametrize(
    "divide",
    [
        lambda num, den: num / (den + 1e-5),
        lambda num, den: num / np.maximum(den, 1e-5),
        lambda num, den: np.nan_to_num(num / den),
    ],
)
def test_guard_that_turns_zero_over_zero_into_zero_passes(name, build_answer, divide):
    result = check(name, build_answer(divide))
    assert result.passed, result.message


@for_each_update
@pytest.mark.parametrize(
    "divide",
    [
        lambda num, den: (num + 1e-12) / (den + 1e-12),
        lambda num, den: (num + 1e-5) / (den + 1e-5),
        lambda num, den: np.where(den > 0, num / den, 1),
    ],
)
def test_guard_that_turns_zero_over_zero_into_one_fails(name, build_answer, divide):
    result = check(name, build_answer(divide))
    assert not result.passed and "0 / 0 keeps its old value" in result.message


def test_mask_that_compares_with_nan_is_named():
    def update_basis(D, W, H):
        known = D != np.nan  # noqa: PLW0177, SIM300
        return H * (W.T @ np.where(known, D, 0)) / (W.T @ (known * (W @ H)) + 1e-12)

    result = check("basis_with_gaps", update_basis)
    assert not result.passed and "`np.isnan`" in result.message
    assert "times 0" not in result.message


def test_missing_lle_regulariser_is_named():
    def compute_weights(D, K, reg):
        D = D.astype(float)
        A = np.zeros((len(D), len(D)))
        for i, x in enumerate(D):
            near = np.argsort(((D - x) ** 2).sum(axis=1))[1 : K + 1]
            Z = D[near] - x
            w = np.linalg.solve(Z @ Z.T, np.ones(K))
            A[i, near] = w / w.sum()
        return A

    result = check("lle_weight_matrix", compute_weights)
    assert not result.passed and result.message.startswith("G is not regularised")


def embed_with_scipy(R, k):
    J = np.eye(len(R)) - 1 / len(R)
    eigenvalues, U = linalg.eigh(-J @ R**2 @ J / 2)
    return (U * np.sqrt(eigenvalues.clip(min=0)))[:, ::-1][:, :k]


@pytest.mark.parametrize(
    ("name", "answer", "call"),
    [
        ("chord_elbow", lambda lam: elbow(lam), "elbow"),
        ("country_silhouettes", silhouette_samples, "silhouette_samples"),
        ("count_closed_groups", lambda neighbours: closed_groups(neighbours)[0], "closed_groups"),
        ("map_from_distances", embed_with_scipy, "eigh"),
    ],
)
def test_library_call_that_the_task_rules_out_is_named(name, answer, call):
    result = check(name, answer)
    assert not result.passed and f"rules out `{call}`" in result.message
