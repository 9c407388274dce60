"""Non-negative matrix factorisation (NMF), as derived in lecture 07.

For an n × d data matrix D ≥ 0, find an n × k matrix W and a k × d matrix H that::

    minimise  E = ‖D − WH‖_F  subject to  W ≥ 0 and H ≥ 0.

The rows of H are the basis vectors, and row i of W holds the weights of sample i.

The cost is convex in H for a fixed W and vice versa, so both solvers update H and W alternately.
The gradient of E²/2 with respect to H is WᵀWH − WᵀD, so an update of H needs only the k × k
matrix WᵀW and the k × d matrix WᵀD. The same update applied to Dᵀ ≈ HᵀWᵀ updates W. A fit has
four steps:

1. Initialise W and H.
2. Iterate multiplicative updates or hierarchical alternating least squares (HALS) to convergence.
3. Scale the rows of H to unit norm, and solve exactly for W.
4. Sort the components. The cost determines neither their scale nor their order.

References
----------
D. D. Lee and H. S. Seung, "Algorithms for Non-negative Matrix Factorization", NIPS 2000.

N. Gillis, "The Why and How of Nonnegative Matrix Factorization", 2014, arXiv:1401.5226.
"""

import os
import warnings
from collections.abc import Callable
from numbers import Integral, Real
from pathlib import Path
from typing import Self

import numpy as np
import sklearn
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from dimred_lib.methods._numerics.blocking import iter_blocks
from dimred_lib.methods._numerics.memory import require_memory
from dimred_lib.methods._numerics.nmf_cost import compute_frobenius_norm, make_cost_function
from dimred_lib.methods._numerics.nmf_initialisation import initialise_nndsvd, initialise_random
from dimred_lib.methods._numerics.nmf_solvers import Iterates, iterate_with_momentum, solve_nnls
from dimred_lib.methods._numerics.nmf_validation import prepare_nmf_input
from dimred_lib.methods._numerics.progress import show_progress
from dimred_lib.methods._numerics.validation import MatrixLike, validate_count, validate_matrix

__all__ = ["NMF", "multiplicative_step"]

_MAX_RESTART_SIZE = 50_000  # up to this n·d·k, a second run of the solver takes milliseconds
# A warning is attributed to the first caller outside these directories.
_LIBRARY_PREFIXES = tuple(f"{Path(file).parent}{os.sep}" for file in (__file__, sklearn.__file__))

type _Solver = Callable[[MatrixLike, np.ndarray, np.ndarray], Iterates]


def multiplicative_step(
    D: MatrixLike, W: np.ndarray, H: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Apply one multiplicative update to H, and then one to W.

    The updates are H ← H · WᵀD / WᵀWH and W ← W · DHᵀ / WHHᵀ, where · and / are elementwise.
    Neither increases the cost ‖D − WH‖_F (lecture 07, section 4).

    Parameters
    ----------
    D : array-like or sparse matrix of shape (n, d)
        The non-negative data matrix.
    W : array-like of shape (n, k)
        The current non-negative weights.
    H : array-like of shape (k, d)
        The current non-negative basis vectors.

    Returns
    -------
    W : ndarray of shape (n, k)
        The updated weights.
    H : ndarray of shape (k, d)
        The updated basis vectors. The arguments are not modified.

    Examples
    --------
    >>> from dimred_lib.methods.nmf import multiplicative_step
    >>> W, H = multiplicative_step([[1, 2], [3, 6]], [[1], [1]], [[1, 1]])
    >>> W.tolist(), H.tolist()
    ([[0.5], [1.5]], [[2.0, 4.0]])
    """
    W, H = np.asarray(W, dtype=float), np.asarray(H, dtype=float)
    D = D if sparse.issparse(D) else np.asarray(D, dtype=float)
    if W.ndim != 2 or H.ndim != 2 or W.shape[1] != len(H) or D.shape != (len(W), H.shape[1]):
        raise ValueError(
            "D, W and H must have the shapes (n, d), (n, k) and (k, d), "
            f"got {D.shape}, {W.shape} and {H.shape}."
        )
    H = _apply_multiplicative_update(H, W.T @ W, W.T @ D)
    W = _apply_multiplicative_update(W.T, H @ H.T, H @ D.T).T
    if not (W.min(initial=0) >= 0 and H.min(initial=0) >= 0):  # much cheaper than a pass over D
        raise ValueError(
            "The update gave a negative or NaN entry: D, W and H must be finite and non-negative."
        )
    return W, H


def _apply_multiplicative_update(H: np.ndarray, WtW: np.ndarray, WtD: np.ndarray) -> np.ndarray:
    """Return H · WᵀD / WᵀWH, in which an entry with a zero denominator keeps its value."""
    # Adding the usual ε to the denominator would make the result depend on the scale of D.
    denominator = WtW @ H
    return np.divide(H * WtD, denominator, out=H.copy(), where=denominator > 0)


def _apply_hals_update(
    H: np.ndarray, WtW: np.ndarray, WtD: np.ndarray, sweep_count: int = 2
) -> np.ndarray:
    """Return H after `sweep_count` sweeps of coordinate descent on its rows (section 5).

    With the other rows fixed, the optimal row a is max(0, (WᵀD)ₐ − Σ_{i≠a} (WᵀW)ₐᵢ Hᵢ) / (WᵀW)ₐₐ.
    A second sweep is cheap, because it needs no product with D.
    """
    H = np.array(H, order="C")
    k, d = H.shape
    diagonal = WtW.diagonal()
    # If column a of W is zero, row a has no optimum. It is kept, and may become active again.
    is_active = diagonal > 0
    active_rows = is_active.nonzero()[0].tolist()
    divisor = np.where(is_active, diagonal, 1)[:, None]
    coupling, target = (WtW - np.diag(diagonal)) / divisor, np.divide(WtD, divisor, order="C")
    # The columns of H are independent, so they are swept in blocks. Two blocks and temporaries
    # share the CPU cache, and below 1,000 columns the overhead of the Python loop dominates.
    for columns in iter_blocks(d, item_size=3 * k, min_length=1000):
        H_block, target_block = H[:, columns], target[:, columns]
        for a in active_rows * sweep_count:
            np.maximum(target_block[a] - coupling[a] @ H_block, 0.0, out=H_block[a])
    return H


def _iterate_multiplicative(D: MatrixLike, W: np.ndarray, H: np.ndarray) -> Iterates:
    """Yield W, H and E after each multiplicative step, indefinitely."""
    compute_cost = make_cost_function(D)
    while True:
        W, H = multiplicative_step(D, W, H)
        yield W, H, compute_cost(W, H, H @ D.T)


def _iterate_hals(D: MatrixLike, W: np.ndarray, H: np.ndarray) -> Iterates:
    """Yield W, H and E after each HALS update of H and W, accelerated by momentum."""
    return iterate_with_momentum(D, W, H, _apply_hals_update)


def _solve_weights(H: np.ndarray, HDt: np.ndarray) -> np.ndarray:
    """Return the W ≥ 0 that minimises E for a fixed H, by non-negative least squares."""
    return solve_nnls(H, HDt, _apply_hals_update)


def _has_converged(costs: list[float], data_norm: float, tol: float) -> bool:
    """Return whether the mean relative decrease of E in the last five iterations is at most `tol`.

    The decrease is relative to the smaller of E and ‖D‖_F − E. On text data a good fit removes
    only a small fraction of ‖D‖_F, and the topics still change while E is almost constant.
    """
    if tol == 0 or len(costs) <= 5:
        return False
    E = costs[-1]
    return (costs[-6] - E) / 5 <= tol * max(min(E, data_norm - E), 1e-4 * data_norm)


def _normalise_rows(H: np.ndarray) -> np.ndarray:
    """Scale the rows of H to unit norm. The zero row of a redundant component remains zero."""
    row_norms = np.linalg.norm(H, axis=1, keepdims=True)
    return H / np.where(row_norms > 0, row_norms, 1)


class NMF(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Non-negative matrix factorisation: D ≈ WH with W ≥ 0 and H ≥ 0.

    Each sample is approximated by a non-negative linear combination of k non-negative basis
    vectors, the rows of H. Each row of H has unit norm, so the weights have the unit of the data
    and are comparable between components. The components are sorted by decreasing norm of their
    column of W.

    Parameters
    ----------
    n_components : int, default=2
        The number of components k, at most min(n, d).
    solver : {"hals", "mu"}, default="hals"
        Hierarchical alternating least squares with momentum, or the slower multiplicative updates.
    init : {"nndsvd", "random"}, default="nndsvd"
        Initialise from the non-negative parts of the SVD, or randomly. With "nndsvd", a small
        problem is also solved from one random initialisation, whose result is kept if its cost is
        more than 10% lower.
    max_iter : int, default=1000
        The maximum number of iterations.
    tol : float, default=1e-4
        The solver stops when the relative decrease of the cost per iteration falls to `tol`.
        With 0, it runs exactly `max_iter` iterations.
    random_state : int, RandomState instance or None, default=0
        The seed of the random initialisation.

    Attributes
    ----------
    components_ : ndarray of shape (k, d)
        The matrix H. ``fit_transform`` and ``transform`` return W.
    n_components_ : int
        The number of components k.
    reconstruction_err_ : float
        The final cost E = ‖D − WH‖_F.
    cost_history_ : ndarray of shape (``n_iter_``,)
        E after each iteration. The last iteration includes the exact solution for W.
    n_iter_ : int
        The number of iterations.

    Examples
    --------
    >>> from dimred_lib import NMF
    >>> model = NMF(n_components=2)
    >>> W = model.fit_transform([[3, 4, 0], [6, 8, 1], [0, 0, 2]])
    >>> model.components_.round(2).tolist()
    [[0.6, 0.8, 0.0], [0.0, 0.0, 1.0]]
    >>> W.round(1).tolist()
    [[5.0, 0.0], [10.0, 1.0], [0.0, 2.0]]
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        solver: str = "hals",
        init: str = "nndsvd",
        max_iter: int = 1000,
        tol: float = 1e-4,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_components = n_components
        self.solver = solver
        self.init = init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Fit the basis vectors H.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n, d)
            The non-negative data matrix.
        y : None
            Ignored.

        Returns
        -------
        NMF
            The fitted estimator.
        """
        self.fit_transform(X)
        return self

    def fit_transform(self, X: MatrixLike, y: object = None) -> np.ndarray:
        """Fit the basis vectors H, and return the weights W.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n, d)
            The non-negative data matrix. Sparse input is not converted to a dense array.
        y : None
            Ignored.

        Returns
        -------
        ndarray of shape (n, k)
            The weights W.

        Raises
        ------
        ValueError
            If `X` has a negative entry or only zeros.
        MemoryError
            If the factors would exceed the available memory.
        """
        self._validate_parameters()
        D = validate_matrix(X)
        n, d = D.shape
        k = validate_count(self.n_components, min(n, d), f"X has n_samples={n} and n_features={d}")
        D, scale = prepare_nmf_input(D, k, getattr(X, "columns", None))
        data_norm = compute_frobenius_norm(D)
        if data_norm == 0:
            raise ValueError("All entries of X are zero. NMF requires at least one positive entry.")

        solver = _iterate_hals if self.solver == "hals" else _iterate_multiplicative
        with show_progress("NMF: initialising") as report_progress:
            H, costs = self._minimise_cost(solver, D, k, data_norm)
            report_progress("NMF: solving for the weights")
            H = _normalise_rows(H)
            HDt = H @ D.T
            W = _solve_weights(H, HDt)  # the same weights as transform(X) returns
        costs[-1] = make_cost_function(D)(W, H, HDt)
        order = np.argsort(-np.linalg.norm(W, axis=0), kind="stable")

        # Attributes are set last, so that a failed or interrupted fit does not modify them.
        validate_matrix(X, self)
        self.components_ = H[order]
        # No update increases the cost, but rounding errors can increase its last digits.
        self.cost_history_ = scale * np.maximum.accumulate(costs[::-1])[::-1]
        self.reconstruction_err_ = float(self.cost_history_[-1])
        self.n_components_, self.n_iter_ = k, len(costs)
        return scale * W[:, order]

    def transform(self, X: MatrixLike) -> np.ndarray:
        """Compute the non-negative least-squares weights of samples for the fitted H.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (m, d)
            Non-negative samples.

        Returns
        -------
        ndarray of shape (m, k)
            The weights W.
        """
        check_is_fitted(self)
        D = validate_matrix(X, self, reset=False)
        D, scale = prepare_nmf_input(D, self.n_components_, getattr(X, "columns", None))
        with show_progress("NMF: solving for the weights"):
            return scale * _solve_weights(self.components_, self.components_ @ D.T)

    def inverse_transform(self, X: MatrixLike) -> np.ndarray:
        """Reconstruct samples from their weights.

        Parameters
        ----------
        X : array-like of shape (m, k)
            The weights W.

        Returns
        -------
        ndarray of shape (m, d)
            The reconstruction WH.
        """
        check_is_fitted(self)
        W, (k, d) = validate_matrix(X), self.components_.shape
        if W.shape[1] != k:
            raise ValueError(
                f"X has {W.shape[1]} columns, but this NMF has n_components_={k}. "
                "Pass the output of `transform`."
            )
        require_memory(W.shape[0] * d, "The reconstruction", "Reconstruct fewer samples at a time.")
        return W @ self.components_

    def _minimise_cost(
        self, solver: _Solver, D: MatrixLike, k: int, data_norm: float
    ) -> tuple[np.ndarray, list[float]]:
        """Initialise W and H and run `solver`. Return H and the cost after each iteration."""
        rng, uses_nndsvd = check_random_state(self.random_state), self.init == "nndsvd"
        W, H = initialise_nndsvd(D, k) if uses_nndsvd else initialise_random(D, k, rng)
        H, costs = self._run_solver(solver(D, W, H), data_norm)
        if _has_converged(costs, data_norm, self.tol):
            # Only a restart can show whether an inexact fit is a poor local minimum.
            is_small = D.shape[0] * D.shape[1] * k <= _MAX_RESTART_SIZE
            if uses_nndsvd and is_small and costs[-1] > 1e-3 * data_norm:
                restart = solver(D, *initialise_random(D, k, rng))
                restart_H, restart_costs = self._run_solver(restart, data_norm)
                if restart_costs[-1] < 0.9 * costs[-1]:
                    return restart_H, restart_costs
        elif self.tol > 0:
            warnings.warn(
                f"NMF did not converge in max_iter={self.max_iter} iterations. "
                "Increase max_iter, or set tol=0 to run exactly max_iter iterations.",
                ConvergenceWarning,
                skip_file_prefixes=_LIBRARY_PREFIXES,
            )
        return H, costs

    def _run_solver(self, iterates: Iterates, data_norm: float) -> tuple[np.ndarray, list[float]]:
        """Iterate until convergence or `max_iter`. Return H and the cost after each iteration."""
        costs: list[float] = []
        with show_progress("NMF: iterating") as report_progress:
            while not _has_converged(costs, data_norm, self.tol) and len(costs) < self.max_iter:
                _, H, E = next(iterates)
                costs.append(E)
                report_progress(
                    f"NMF: iteration {len(costs)} of at most {self.max_iter}, "
                    f"error {E / data_norm:.2%}"
                )
        return H, costs

    def _validate_parameters(self) -> None:
        if self.solver not in ("hals", "mu"):
            raise ValueError(f"solver must be 'hals' or 'mu', got {self.solver!r}.")
        if self.init not in ("nndsvd", "random"):
            raise ValueError(f"init must be 'nndsvd' or 'random', got {self.init!r}.")
        is_integer = isinstance(self.max_iter, Integral) and not isinstance(self.max_iter, bool)
        if not is_integer or self.max_iter < 1:
            raise ValueError(f"max_iter must be an integer >= 1, got {self.max_iter!r}.")
        if isinstance(self.tol, bool) or not isinstance(self.tol, Real) or not 0 <= self.tol < 1:
            raise ValueError(f"tol must be a number in the interval [0, 1), got {self.tol!r}.")

    @property
    def _n_features_out(self) -> int:
        return self.n_components_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags
