"""Accelerated NMF solvers, built on the HALS update that the caller passes as `update_factor`."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np
from scipy.optimize import nnls

from dimred_lib.methods._numerics.nmf_cost import make_cost_function
from dimred_lib.methods._numerics.validation import MatrixLike

# W, H and the cost E after each iteration
type Iterates = Iterator[tuple[np.ndarray, np.ndarray, float]]


class FactorUpdate(Protocol):
    """A function that returns a new H ≥ 0 whose cost for a fixed W is not higher."""

    def __call__(
        self, H: np.ndarray, WtW: np.ndarray, WtD: np.ndarray, sweep_count: int = ...
    ) -> np.ndarray: ...


def iterate_with_momentum(
    D: MatrixLike, W: np.ndarray, H: np.ndarray, update_factor: FactorUpdate
) -> Iterates:
    """Yield W, H and E after each alternating update with momentum, indefinitely.

    Plain alternating updates converge slowly on an ill-conditioned problem. Extrapolating each
    factor along its last step saves most iterations. A step that does not decrease E is rejected.
    """
    compute_cost = make_cost_function(D)
    E, momentum, max_momentum = np.inf, 0.5, 1.0
    step_size, W_extrapolated, H_previous = 0.0, W, H
    while True:
        H_updated = update_factor(H, W_extrapolated.T @ W_extrapolated, W_extrapolated.T @ D)
        H_new = _extrapolate_factor(H_updated, H_previous, step_size)
        HDt = H_new @ D.T
        W_new = update_factor(W_extrapolated.T, H_new @ H_new.T, HDt).T
        E_new = compute_cost(W_new, H_new, HDt)
        if E_new < E:
            W_extrapolated, H_previous = _extrapolate_factor(W_new, W, step_size), H_updated
            W, H, E = W_new, H_new, E_new
            step_size = momentum = min(1.05 * momentum, max_momentum)
            max_momentum = min(1.01 * max_momentum, 1.0)
        else:  # the next iteration does not extrapolate, so it cannot increase the cost
            step_size, W_extrapolated, H_previous = 0.0, W, H
            momentum, max_momentum = momentum / 1.5, momentum
        yield W, H, E


def solve_nnls(H: np.ndarray, HDt: np.ndarray, update_factor: FactorUpdate) -> np.ndarray:
    """Return the W ≥ 0 that minimises ‖D − WH‖_F, by non-negative least squares for each sample."""
    k, HHt = len(H), H @ H.T
    eigenvalues, P = np.linalg.eigh(HHt)
    is_nonzero = eigenvalues > 1e-15 * eigenvalues[-1]
    singular_values, P = np.sqrt(eigenvalues[is_nonzero])[:, None], P[:, is_nonzero]
    # In an orthonormal basis of the row space of H, the problem of each sample is at most k × k.
    design_matrix, targets = singular_values * P.T, P.T @ HDt / singular_values
    # The unconstrained solution is already optimal for each sample that has no negative weight.
    Wt = np.maximum(P @ (targets / singular_values), 0)
    # Vectorised sweeps converge for most samples. SciPy's exact solver handles the remaining ones.
    unconverged = np.arange(Wt.shape[1])
    for _ in range(12):
        previous = update_factor(Wt[:, unconverged], HHt, HDt[:, unconverged], sweep_count=7)
        current = update_factor(previous, HHt, HDt[:, unconverged], sweep_count=1)
        Wt[:, unconverged] = current
        unconverged = unconverged[abs(current - previous).max(axis=0) > 1e-10 * current.max(axis=0)]
        if len(unconverged) < 5 * k:
            break
    for i in unconverged:
        Wt[:, i] = nnls(design_matrix, targets[:, i], maxiter=100 * k)[0]
    return Wt.T


def _extrapolate_factor(current: np.ndarray, previous: np.ndarray, step_size: float) -> np.ndarray:
    """Continue the step from `previous` to `current`, and clip negative entries to zero."""
    return np.maximum(current + step_size * (current - previous), 0.0)
