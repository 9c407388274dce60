"""Initial factors for NMF. They determine to which local minimum a solver converges."""

import numpy as np

from dimred_lib.methods._numerics.validation import MatrixLike


def initialise_nndsvd(D: MatrixLike, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return W and H from the non-negative double SVD (NNDSVD) of D.

    Since uvᵀ = (−u)(−v)ᵀ, each term σuvᵀ of the SVD has two non-negative parts: one from the
    positive entries of u and v, and one from the negative entries. The part of larger norm is kept.
    """
    U_sigma, V = _compute_randomised_svd(D, k)

    def compute_part_norms(sign: int) -> np.ndarray:
        u, v = np.maximum(sign * U_sigma, 0), np.maximum(sign * V, 0)
        return np.linalg.norm(u, axis=0) * np.linalg.norm(v, axis=0)

    signs = np.where(compute_part_norms(+1) >= compute_part_norms(-1), 1, -1)
    W, H = np.maximum(signs * U_sigma, 0), np.maximum(signs * V, 0).T
    # A multiplicative update cannot change a zero, so zeros are replaced by small positive values.
    return np.where(W > 0, W, 0.1 * W.mean(axis=0)), np.where(H > 0, H, 0.1 * H.mean())


def initialise_random(
    D: MatrixLike, k: int, rng: np.random.RandomState
) -> tuple[np.ndarray, np.ndarray]:
    """Return uniformly distributed W and H, scaled so that WH has approximately the mean of D."""
    n, d = D.shape
    return rng.uniform(size=(n, k)) * (4 * D.mean() / k), rng.uniform(size=(k, d))


def _compute_randomised_svd(D: MatrixLike, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return Uₖ Σₖ and Vₖ from a randomised SVD. The exact SVD can cost more than the whole fit."""
    V = np.random.default_rng(0).standard_normal((D.shape[1], min(k + 10, *D.shape)))
    for _ in range(2):  # power iteration, oversampled by up to 10 directions
        V = np.linalg.qr(D.T @ (D @ V)).Q
    scores = D @ V
    rotation = np.linalg.svd(np.linalg.qr(scores, mode="r")).Vh[:k].T
    return scores @ rotation, V @ rotation
