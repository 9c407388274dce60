"""The checker's generic feedback, on answers that a learner might write."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

from dimred_lib.exercises import check
from dimred_lib.exercises._engine.result import Status


def compute_scores(D, k):
    U, sigma, _ = np.linalg.svd(D - D.mean(axis=0), full_matrices=False)
    return U[:, :k] * sigma[:k]


def rotate_tied_components(D, k):
    Z = compute_scores(D, k)
    return Z @ [[0.6, 0.8], [-0.8, 0.6]] if k == 2 and np.isclose(*Z.var(axis=0)) else Z


def centre_in_place(D, k):
    D = np.asarray(D, dtype=float)
    D -= D.mean(axis=0)
    return compute_scores(D, k)


def discard_scores(D, k):
    compute_scores(D, k)


def fail_on_wide_matrix(D, k):
    np.linalg.cholesky(np.eye(2) * (D.shape[0] + 0.5 - D.shape[1]))
    return compute_scores(D, k)


def do_nothing(D, k):
    """Return the scores."""


def raise_not_implemented(D, k):
    raise NotImplementedError


CORRECT_ANSWERS = {
    "svd": compute_scores,
    "flipped signs": lambda D, k: compute_scores(D, k) * (-1) ** np.arange(k),
    "rotated tied components": rotate_tied_components,
    "list": lambda D, k: compute_scores(D, k).tolist(),
    "float32": lambda D, k: compute_scores(D.astype("float32"), k),
}
WRONG_ANSWERS = [
    (centre_in_place, "changed its input `D`"),
    (discard_scores, "`return` missing"),
    (fail_on_wide_matrix, "in fail_on_wide_matrix:\n    np.linalg.cholesky(np.eye(2)"),
    (fail_on_wide_matrix, "pca_scores(D of shape (7, 12), k=4)"),
    (lambda D: D, "calls your function as `pca_scores(D, k)`"),
    (lambda D, k: exit(), "SystemExit"),
    (lambda D, k: compute_scores(D, k) * np.nan, "NaN"),
    (lambda D, k: compute_scores(D, k) + 1j, "complex"),
    (
        lambda D, k: compute_scores(D, k).T,
        "expected an array of shape (5, 2), got an array of shape (2, 5)",
    ),
    (lambda D, k: compute_scores(D, k) * 3, "times what it should be"),
    (lambda D, k: compute_scores(D, k) + 1, "expected = [["),
    (lambda D, k: compute_scores(D, k) @ np.linalg.qr(np.tri(k)).Q, "yours = [["),
    (lambda D, k: np.linalg.svd(D).U[:, :k] * np.linalg.svd(D).S[:k], "without centring"),
    (lambda D, k: [[1], [1, 2]], "cannot be converted to numbers"),
    (lambda D, k: PCA(k), "cannot be converted to numbers"),
    (lambda D, k: 10**400, "cannot be converted to numbers"),
    (lambda D, k: 0, "got a single value"),
    (np.eye(2), "the function itself"),
]


@pytest.mark.parametrize("answer", CORRECT_ANSWERS.values(), ids=CORRECT_ANSWERS)
def test_correct_answer_passes(answer):
    result = check("pca_scores", answer)
    assert result.passed, result.message


def test_data_frame_result_passes():
    result = check("correlation_matrix", lambda D: pd.DataFrame(np.corrcoef(D.T)))
    assert result.passed, result.message


@pytest.mark.parametrize(
    ("answer", "expected_feedback"),
    WRONG_ANSWERS,
    ids=[feedback[:25] for _, feedback in WRONG_ANSWERS],
)
def test_feedback_names_the_cause_of_a_wrong_answer(answer, expected_feedback):
    result = check("pca_scores", answer)
    assert result.status is Status.WRONG
    assert expected_feedback in result.message


@pytest.mark.parametrize("answer", [do_nothing, raise_not_implemented, ..., None])
def test_stub_or_placeholder_is_not_attempted(answer):
    result = check("pca_scores", answer)
    assert result.status is Status.NOT_ATTEMPTED and not result.passed


def test_feedback_names_rounding():
    def compute_rounded_errors(train, new, k):
        model = PCA(k).fit(train)
        return np.sum((new - model.inverse_transform(model.transform(new))) ** 2, axis=1).round(3)

    assert "Did you round it?" in check("novelty", compute_rounded_errors).message


def test_mutating_an_argument_does_not_affect_the_next_check():
    check("pca_scores", lambda D, k: D.fill(0))
    assert check("pca_scores", compute_scores).passed


def test_feedback_on_paper_names_the_wrong_part_but_not_its_expected_value():
    assert check("pca_on_paper", [29, 11, (Fraction(38, 5), 10.8)]).passed
    message = check("pca_on_paper", (29, 11, [7.6, 12])).message
    assert "Part 3" in message and "10.8" not in message
