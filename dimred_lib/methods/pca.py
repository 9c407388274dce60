"""Principal component analysis (PCA), derived in lecture 04.

The objective is the unit vector v along which the samples have the largest variance, then the
best one orthogonal to it, and so on. With the covariance matrix C = (D − μ)ᵀ(D − μ) / n::

    maximise vᵀCv  subject to  vᵀv = 1

A Lagrange multiplier gives Cv = λv: the principal axes are the eigenvectors of C, and each
eigenvalue λ is the variance along its axis. The k leading axes also span the affine subspace with
the least mean squared distance to the samples, which equals the sum of the discarded eigenvalues.

1. Centre: subtract the mean μ from each row of the n × d data matrix D.
2. Compute the eigendecomposition C = PΔPᵀ. Equivalently (lecture 05), compute the SVD
   D − μ = UΣVᵀ, where P = V and λ = σ² / n.
3. Choose k, and keep the k leading eigenvectors as the columns of Pₖ.
4. Project: the scores are Z = (D − μ)Pₖ. Whitening divides each by its standard deviation √λ.
5. Reconstruct: D ≈ ZPₖᵀ + μ.

The estimator reports variances with the divisor n − 1, as scikit-learn does.

References
----------
I. T. Jolliffe and J. Cadima, "Principal component analysis: a review and recent developments",
2016. https://doi.org/10.1098/rsta.2015.0202
"""

from copy import deepcopy
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from dimred_lib.methods._numerics.base import BaseProjection
from dimred_lib.methods._numerics.blockwise import (
    compute_column_means,
    compute_gram_matrix,
    compute_scatter_matrix,
    project_centred,
)
from dimred_lib.methods._numerics.incremental import ScatterAccumulator
from dimred_lib.methods._numerics.lanczos import solve_with_lanczos
from dimred_lib.methods._numerics.precision import (
    check_sum_of_squares,
    estimate_constant_variances,
    estimate_rounding_variance,
    get_machine_epsilons,
)
from dimred_lib.methods._numerics.solver_selection import select_solver
from dimred_lib.methods._numerics.spectrum import Spectrum, fix_signs
from dimred_lib.methods._numerics.svd_solvers import (
    compute_eigendecomposition,
    refine_small_eigenpairs,
)
from dimred_lib.methods._numerics.validation import MatrixLike, validate_features, validate_matrix
from dimred_lib.methods.choosing_k import k_for_share
from dimred_lib.methods.svd import _compute_right_vectors, _solve_with_thin_svd

__all__ = ["PCA"]

# After `partial_fit`, these attributes are computed on first access.
_LAZY_ATTRIBUTES = (
    "components_",
    "n_components_",
    "singular_values_",
    "explained_variance_",
    "explained_variance_ratio_",
)
# Up to this many features, a pickle keeps the discarded axes (32 KB), which `partial_fit` needs.
_MAX_PICKLED_SPECTRUM_FEATURES = 64


def _solve_with_covariance_eigh(
    D: MatrixLike, mean: np.ndarray, n_components: int | float
) -> Spectrum:
    """Steps 1 and 2: decompose the scatter matrix nC = (D − μ)ᵀ(D − μ), with eigenvalues nλ = σ².

    If n < d, decompose the smaller Gram matrix (D − μ)(D − μ)ᵀ, which has the same nonzero
    eigenvalues.
    """
    n, d = D.shape
    S = compute_scatter_matrix(D, mean) if n >= d else compute_gram_matrix(D, mean)
    check_sum_of_squares(np.trace(S), D)
    spectrum = compute_eigendecomposition(S)
    # Forming S squares the condition number, so the small eigenvalues are recomputed from D.
    return refine_small_eigenpairs(D, mean, spectrum, _choose_k(spectrum, n_components))


def _choose_k(spectrum: Spectrum, n_components: int | float) -> int:
    """Step 3: return an integer `n_components`, or the least k that explains a float ratio."""
    if isinstance(n_components, int):
        return n_components
    if spectrum.sum_of_squares == 0:
        return 1
    return k_for_share(spectrum.eigenvalues, n_components, spectrum.sum_of_squares)


def _check_total_variance(
    spectrum: Spectrum, mean: np.ndarray, n: int, epsilons: np.ndarray
) -> None:
    """Raise ValueError if even the first principal axis has no variance beyond rounding error."""
    with np.errstate(over="ignore", invalid="ignore"):
        rounding_variance = spectrum.vectors[0] ** 2 @ estimate_constant_variances(mean, epsilons)
    if spectrum.sum_of_squares == 0 or spectrum.sum_of_squares / n <= rounding_variance < np.inf:
        raise ValueError(
            f"X has zero total variance: all n_samples={n} rows are equal, up to rounding."
        )


def _compute_scores(
    D: MatrixLike, mean: np.ndarray, axes: np.ndarray, scales: np.ndarray | None
) -> np.ndarray:
    """Step 4: return Z = (D − μ)Pₖ, where `axes` is Pₖᵀ. To whiten Z, pass √λ as `scales`."""
    Z = project_centred(D, mean, axes)
    if scales is not None:
        Z /= np.where(scales > 0, scales, np.inf)  # an axis without variance gets scores of 0
    return Z


def _reconstruct_samples(
    Z: MatrixLike, mean: np.ndarray, axes: np.ndarray, scales: np.ndarray | None
) -> np.ndarray:
    """Step 5: return ZPₖᵀ + μ, after undoing the whitening by `scales`."""
    reconstruction = Z @ (axes if scales is None else axes * scales[:, None])
    reconstruction += mean
    return reconstruction


class PCA(BaseProjection):
    """Project the centred samples onto their leading principal axes.

    The result is exact and deterministic. The solver is selected from the shape and sparsity of
    the data matrix and from `n_components`. A changed parameter takes effect at the next call of
    ``fit`` or ``partial_fit``.

    Parameters
    ----------
    n_components : int, float or None, default=None
        An integer is the number k of components to keep. A float between 0 and 1, such as 0.95,
        keeps the fewest components that explain at least that proportion of the variance. None
        keeps all min(n, d).
    whiten : bool, default=False
        Whether to scale each column of scores to unit variance. A component whose variance is
        only rounding error gets scores of 0.

    Attributes
    ----------
    components_ : ndarray of shape (k, d)
        The principal axes Pₖᵀ, with orthonormal rows. The entry of largest magnitude in each row
        is positive.
    explained_variance_ : ndarray of shape (k,)
        The variance along each axis, with divisor n − 1, in descending order.
    explained_variance_ratio_ : ndarray of shape (k,)
        The explained variance divided by the total variance of the data matrix.
    singular_values_ : ndarray of shape (k,)
        The leading singular values of D − μ.
    mean_ : ndarray of shape (d,)
        The mean μ of the samples.
    n_components_ : int
        The number k of components.
    n_samples_ : int
        The number n of samples fitted.

    Examples
    --------
    These four samples have the covariance matrix ``[[5, 2], [2, 2]]``, with eigenvalues 6 and 1.

    >>> from dimred_lib import PCA
    >>> D = [[1, 1], [3, 3], [5, 5], [7, 3]]
    >>> pca = PCA(1).fit(D)
    >>> pca.components_.round(3), pca.explained_variance_ratio_.round(3)
    (array([[0.894, 0.447]]), array([0.857]))
    >>> pca.transform(D).round(3)
    array([[-3.578],
           [-0.894],
           [ 1.789],
           [ 2.683]])
    """

    def __init__(self, n_components: int | float | None = None, *, whiten: bool = False) -> None:
        self.n_components = n_components
        self.whiten = whiten

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Compute the principal axes of X, replacing those of an earlier fit.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n, d)
            The data matrix.
        y : None
            Ignored.

        Returns
        -------
        PCA
            The fitted estimator. If an exception is raised, an earlier fit is left unchanged.
        """
        D = validate_matrix(X, min_rows=2)
        n_components = self._validate_n_components(self.n_components, *D.shape)
        mean = compute_column_means(D)
        spectrum = self._decompose_matrix(D, mean, n_components)
        epsilons = get_machine_epsilons(D, X)
        _check_total_variance(spectrum, mean, D.shape[0], epsilons)
        self._store_components(spectrum, n_components, D.shape[0])
        validate_features(self, X, D, reset=True)
        self.mean_, self.n_samples_, self._epsilons = mean, D.shape[0], epsilons
        self._fitted_n_components, self._fitted_whiten = self.n_components, self.whiten
        self._state: Spectrum | ScatterAccumulator = spectrum  # `partial_fit` continues from this
        return self

    @staticmethod
    def _decompose_matrix(D: MatrixLike, mean: np.ndarray, n_components: int | float) -> Spectrum:
        """Dispatch steps 1 and 2 to the fastest solver. Return at least the k leading axes."""
        n, d = D.shape
        with np.errstate(over="ignore", invalid="ignore"):  # each solver reports an overflow
            match solver := select_solver(D, n_components):
                case "thin_svd":  # a small matrix: the SVD of D − μ
                    spectrum = _solve_with_thin_svd(D, mean)
                case "eigh":  # a large matrix: the eigendecomposition of C
                    spectrum = _solve_with_covariance_eigh(D, mean, n_components)
                case "lanczos":  # a few components of a large matrix, without forming C
                    spectrum = solve_with_lanczos(D, mean, int(n_components))
            if n < d and solver != "thin_svd":  # the solver used the Gram matrix and returned Uᵀ
                k = _choose_k(spectrum, n_components)
                spectrum = _compute_right_vectors(D, mean, spectrum, k)
        fix_signs(spectrum.vectors)
        return spectrum

    def _store_components(self, spectrum: Spectrum, n_components: int | float, n: int) -> None:
        """Set the fitted attributes from the k leading eigenpairs of n samples."""
        self.n_components_ = k = _choose_k(spectrum, n_components)
        eigenvalues, axes = spectrum.eigenvalues[:k], spectrum.vectors[:k]
        self.components_ = spectrum.vectors if k == len(spectrum.vectors) else axes.copy()
        self.singular_values_ = np.sqrt(eigenvalues)
        self.explained_variance_ = eigenvalues / (n - 1)
        self.explained_variance_ratio_ = eigenvalues / spectrum.sum_of_squares

    def transform(self, X: MatrixLike) -> np.ndarray:
        """Project the samples onto the principal axes.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n, d)
            The samples.

        Returns
        -------
        ndarray of shape (n, k)
            The scores (X − μ)Pₖ, whitened if ``whiten=True``.
        """
        check_is_fitted(self)
        D = self._validate_samples(X)
        return _compute_scores(D, self.mean_, self.components_, self._compute_whitening_scales())

    def inverse_transform(self, X: MatrixLike) -> np.ndarray:
        """Reconstruct samples from their scores.

        Parameters
        ----------
        X : array-like of shape (n, k)
            The scores Z, as ``transform`` returns them.

        Returns
        -------
        ndarray of shape (n, d)
            The reconstruction ZPₖᵀ + μ, in the original features.
        """
        check_is_fitted(self)
        Z, scales = self._validate_scores(X), self._compute_whitening_scales()
        return _reconstruct_samples(Z, self.mean_, self.components_, scales)

    def partial_fit(self, X: MatrixLike, y: object = None) -> Self:
        """Add a batch of samples to those fitted so far (lecture 12).

        The result equals that of ``fit`` on all the samples. The axes are computed when they are
        next accessed, so adding a batch is cheap.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n, d)
            The batch, which may be a single row.
        y : None
            Ignored.

        Returns
        -------
        PCA
            The updated estimator.

        Examples
        --------
        >>> from dimred_lib import PCA
        >>> pca = PCA(1).partial_fit([[1, 1], [3, 3]]).partial_fit([[5, 5], [7, 3]])
        >>> pca.components_.round(3)
        array([[0.894, 0.447]])
        """
        is_first_batch = not self.__sklearn_is_fitted__()
        D = validate_matrix(X, self, reset=is_first_batch)
        d = D.shape[1]
        self._validate_n_components(self.n_components, None, d)
        state = ScatterAccumulator(d) if is_first_batch else self._state
        if isinstance(state, Spectrum):
            state = ScatterAccumulator.from_spectrum(state, self.mean_, self.n_samples_)
        state.add_samples(D)
        for name in _LAZY_ATTRIBUTES:
            self.__dict__.pop(name, None)
        self._state, self.mean_, self.n_samples_ = state, state.mean, state.sample_count
        previous_epsilons = 0 if is_first_batch else self._epsilons
        self._epsilons = np.maximum(get_machine_epsilons(D, X), previous_epsilons)
        self._fitted_n_components, self._fitted_whiten = self.n_components, self.whiten
        return self

    def __getattr__(self, name: str) -> Any:
        """Compute the attributes that `partial_fit` deferred, when one is first accessed."""
        state = vars(self).get("_state")
        if name not in _LAZY_ATTRIBUTES or not isinstance(state, ScatterAccumulator):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        n, d = state.sample_count, len(self.mean_)
        try:
            n_components = self._validate_n_components(self._fitted_n_components, n, d)
            spectrum = self._decompose_matrix(state.compute_factor(), np.zeros(d), n_components)
            _check_total_variance(spectrum, self.mean_, n, self._epsilons)
            self._store_components(spectrum, n_components, n)
        except ValueError as error:
            # More samples may resolve the error, so `hasattr` should return False, not raise.
            raise NotFittedError(f"The batches so far cannot be fitted. {error}") from None
        return vars(self)[name]

    def __getstate__(self) -> dict[str, Any]:
        """Leave the discarded axes out of a pickle: they can be as large as the data matrix."""
        attributes = dict(super().__getstate__())
        state = attributes.get("_state")
        if isinstance(state, Spectrum) and len(self.mean_) > _MAX_PICKLED_SPECTRUM_FEATURES:
            eigenvalues = state.eigenvalues[: self.n_components_]
            attributes["_state"] = Spectrum(eigenvalues, self.components_, state.sum_of_squares)
        return attributes

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Copy every attribute, including the axes that `__getstate__` leaves out."""
        copy = type(self).__new__(type(self))
        copy.__dict__.update(deepcopy(vars(self), memo))
        return copy

    def __sklearn_is_fitted__(self) -> bool:
        return "_state" in vars(self)

    def _validate_n_components(self, value: object, n: int | None, d: int) -> int | float:
        """Return a `value` of n_components as an int count or a float explained variance ratio."""
        if isinstance(value, Integral) or not isinstance(value, Real):
            return self._validate_component_count(value, n, d)
        if not 0 < float(value) < 1:
            raise ValueError(
                f"n_components={value} is neither a float strictly between 0 and 1, such as 0.95, "
                "nor an integer without a decimal point, such as 2. None keeps every component."
            )
        return float(value)

    def _compute_whitening_scales(self) -> np.ndarray | None:
        """Return √λ for each axis (0 where λ is only rounding error), or None if not `whiten`."""
        if not self._fitted_whiten:
            return None
        variances = self.explained_variance_
        rounding_variances = estimate_rounding_variance(
            self.components_, variances, self.mean_, self.n_samples_, self._epsilons
        )
        return np.sqrt(np.where(variances > rounding_variances, variances, 0))
