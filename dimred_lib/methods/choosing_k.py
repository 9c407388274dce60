"""Rules for choosing k, the number of components to keep, derived in lecture 06.

The objective is to keep the components that carry signal and to discard those that carry only
noise. Each rule reads the variances λ₁ ≥ λ₂ ≥ … or the singular values σ₁ ≥ σ₂ ≥ … and keeps:

- ``k_for_share``: the fewest components with (λ₁ + … + λₖ) / (total variance) ≥ t.
- ``elbow``: the components before the point where the scree plot flattens.
- ``parallel_analysis``: the components of the standardised data that have more variance than in
  data whose features were permuted independently.
- ``gavish_donoho``: the components with σ > ω · median(σ), the threshold that asymptotically
  minimises the squared error of recovering a low-rank matrix from white noise.

A constant feature adds a component of zero variance, which is neither signal nor noise. So the
rules ignore such components.

References
----------
J. L. Horn, "A rationale and test for the number of factors in factor analysis", 1965.
https://doi.org/10.1007/BF02289447

E. Dobriban, "Permutation methods for factor analysis and PCA", 2020.
https://arxiv.org/abs/1710.00479

M. Gavish and D. Donoho, "The optimal hard threshold for singular values is 4/√3", 2014.
https://arxiv.org/abs/1305.5870
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import integrate, optimize

from dimred_lib.methods._numerics.blockwise import compute_column_means, subtract_mean
from dimred_lib.methods._numerics.constant_features import find_constant_columns
from dimred_lib.methods._numerics.deduplication import remove_duplicates
from dimred_lib.methods._numerics.memory import require_memory
from dimred_lib.methods._numerics.precision import ROUNDING_TOLERANCE
from dimred_lib.methods._numerics.spectrum import count_nonzero_singular_values, validate_spectrum
from dimred_lib.methods._numerics.validation import MatrixLike, validate_matrix

__all__ = ["elbow", "gavish_donoho", "k_for_share", "parallel_analysis"]

# `elbow` takes a matrix as noise-free if its rank is at most both of these: a count, and a fraction
# of min(n, d). A higher rank may as well come from noisy features beside constant ones.
MAX_NOISE_FREE_RANK = 10
MAX_NOISE_FREE_RANK_RATIO = 0.25
# An eigenvalue below this fraction of the largest is numerically zero.
MIN_VARIANCE_RATIO = 1e-14
# Fewer distinct rows than this are no evidence that a feature is continuous.
MIN_CONTINUOUS_VALUE_COUNT = 10


def k_for_share(variances: ArrayLike, share: float, total: float | None = None) -> int:
    """Count the fewest components that explain a given proportion of the total variance.

    Parameters
    ----------
    variances : array-like of shape (m,)
        The variance of each component, in descending order.
    share : float
        The required proportion, above 0 and at most 1.
    total : float, optional
        The total variance, by default the sum of `variances`. Pass it if `variances` lists only
        the leading components; for explained variance ratios it is 1.

    Returns
    -------
    int
        The least k whose cumulative explained variance ratio reaches `share`, up to rounding.

    Raises
    ------
    ValueError
        If all the listed components together explain less than `share`.

    Examples
    --------
    >>> from dimred_lib.methods.choosing_k import k_for_share
    >>> k_for_share([6, 3, 0.5, 0.5], 0.9)
    2
    """
    variances = validate_spectrum(variances, "variances")
    if not 0 < share <= 1:
        raise ValueError(f"share must be above 0 and at most 1, such as 0.95, got {share}.")
    total = variances.sum() if total is None else total
    if not total > 0:
        raise ValueError(f"The total variance must be positive, got total={total}.")
    cumulative_ratios = np.cumsum(variances) / total
    is_reached = cumulative_ratios >= share - ROUNDING_TOLERANCE
    if not is_reached.any():
        raise ValueError(
            f"share={share:g} is never reached: these {len(variances)} components explain "
            f"{cumulative_ratios[-1]:.6g} of the variance. Compute more components, or lower share."
        )
    return int(is_reached.argmax()) + 1


def elbow(variances: ArrayLike) -> int:
    """Count the components before the elbow of the scree plot.

    The elbow is the point furthest below the chord that joins the two ends of the curve. It is
    the first component to be discarded. If over 10 variances are nonzero, the curve ends at the
    last of them.

    Parameters
    ----------
    variances : array-like of shape (m,)
        The variance of each component, in descending order.

    Returns
    -------
    int
        The number of components to keep. It is the number of nonzero variances if no point lies
        below the chord, or if they are at most 10 and at most m / 4, as in noise-free data.

    Examples
    --------
    >>> from dimred_lib.methods.choosing_k import elbow
    >>> elbow([9, 8, 7, 1, 1, 1, 1])
    3
    """
    variances = validate_spectrum(variances, "variances")
    rank = int(np.sum(variances > MIN_VARIANCE_RATIO * variances[0]))
    if rank <= min(MAX_NOISE_FREE_RANK, MAX_NOISE_FREE_RANK_RATIO * len(variances)):
        return rank
    if rank > MAX_NOISE_FREE_RANK:  # a shorter curve may have no flat tail but its zeros
        variances = variances[:rank]
    chord = np.linspace(variances[0], variances[-1], len(variances))
    distances = chord - variances
    has_elbow = distances.max() > ROUNDING_TOLERANCE * variances[0]
    return int(distances.argmax()) if has_elbow else rank


def parallel_analysis(
    D: MatrixLike,
    repeats: int = 20,
    quantile: float = 0.95,
    random_state: int | None = 0,
    *,
    standardise: bool = True,
) -> int:
    """Count the leading components that have more variance than independent features would give.

    Permuting each feature independently keeps its variance and removes its correlations. The
    count stops at the first component whose variance does not exceed the given quantile of the
    same component's variance in the permuted data.

    Constant features are ignored. So are repeated rows, if a feature is continuous: they are then
    copies of one sample, and would make its noise look like a correlation.

    Parameters
    ----------
    D : array-like or sparse matrix of shape (n, d)
        The data matrix.
    repeats : int, default=20
        The number of permuted data matrices.
    quantile : float, default=0.95
        The quantile to exceed, from 0 to 1.
    random_state : int or None, default=0
        The seed of the permutations.
    standardise : bool, default=True
        Whether to analyse the correlation matrix, as Horn's method does, so that the units of the
        features do not matter. False analyses the covariance matrix, which suits only features
        that share a unit, and lets a strong component hide weaker ones.

    Returns
    -------
    int
        The number of components to keep, which may be 0.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.methods.choosing_k import parallel_analysis
    >>> rng = np.random.default_rng(0)
    >>> signal = rng.normal(size=(100, 2)) @ rng.normal(size=(2, 20))
    >>> parallel_analysis(signal + rng.normal(size=(100, 20)))
    2
    """
    if repeats < 1:
        raise ValueError(f"repeats must be >= 1, got {repeats}.")
    if not 0 <= quantile <= 1:
        raise ValueError(f"quantile must be from 0 to 1, got {quantile}.")
    matrix = validate_matrix(D, min_rows=2)
    n, d = matrix.shape
    require_memory(5 * n * d, f"Permuting a {n:,} × {d:,} matrix", "Use a subset of the samples.")
    rng = np.random.default_rng(random_state)
    is_constant = find_constant_columns(matrix, D)
    if is_constant.all():
        return 0
    centred = subtract_mean(matrix, compute_column_means(matrix))[:, ~is_constant]
    features = np.ascontiguousarray(_drop_copied_rows(centred).T)
    del centred
    features -= features.mean(axis=1, keepdims=True)
    if standardise:
        features /= np.abs(features).max(axis=1, keepdims=True)  # the squares cannot overflow
        features /= features.std(axis=1, keepdims=True)
    observed = _compute_squared_singular_values(features)
    permuted = [
        _compute_squared_singular_values(rng.permuted(features, axis=1, out=features))
        for _ in range(repeats)
    ]
    thresholds = np.quantile(permuted, quantile, axis=0) + ROUNDING_TOLERANCE * observed[0]
    return int(np.cumprod(observed > thresholds).sum())


def gavish_donoho(singular_values: ArrayLike, shape: tuple[int, int]) -> int:
    """Count the singular values above the optimal threshold for white noise of unknown level.

    The threshold is ω(β) times the median singular value, where β ≤ 1 is the aspect ratio of the
    data matrix. For a square matrix, ω = 2.858.

    Singular values of zero come from constant or linearly dependent features, or from repeated
    samples. They say nothing about the noise, so they count towards neither the median nor β.

    Parameters
    ----------
    singular_values : array-like of shape (min(n, d),)
        All the singular values, in descending order. Their median estimates the noise level.
    shape : tuple of int
        The shape (n, d) of the data matrix.

    Returns
    -------
    int
        The number of components to keep, which may be 0.

    Raises
    ------
    ValueError
        If at least half of the singular values are zero. The others may be signal without noise,
        or noise beside constant features, and the singular values cannot show which.

    Examples
    --------
    >>> from dimred_lib.methods.choosing_k import gavish_donoho
    >>> gavish_donoho([9, 4, 1, 0.9, 0.8], (5, 5))
    2
    """
    sigma = validate_spectrum(singular_values, "singular_values")
    if len(sigma) != min(shape):
        raise ValueError(
            f"singular_values must hold all {min(shape)} singular values of a {shape[0]} × "
            f"{shape[1]} matrix to estimate the noise level, got {len(sigma)}."
        )
    rank = count_nonzero_singular_values(singular_values)
    if 2 * rank <= len(sigma):
        raise ValueError(
            f"{len(sigma) - rank} of the {len(sigma)} singular values are zero, so their median "
            "does not measure the noise. Drop constant features (see `find_constant_features`), "
            "repeated features and repeated samples, and decompose the matrix again. If it has "
            f"none of those, it is free of noise: keep k = {rank}."
        )
    omega = _compute_threshold_coefficient(rank / max(shape))
    return int(np.sum(sigma > omega * np.median(sigma[:rank])))


def _drop_copied_rows(D: np.ndarray) -> np.ndarray:
    """Return the distinct rows if a feature is continuous, so that no two are equal by chance.

    A feature counts as continuous if it has a value of its own in 90% of the distinct rows.
    """
    distinct = D if len(np.unique(D[:, 0])) == len(D) else remove_duplicates(D)[0]
    if not MIN_CONTINUOUS_VALUE_COUNT <= len(distinct) < len(D):
        return D
    is_continuous = any(len(np.unique(x)) >= 0.9 * len(distinct) for x in distinct.T)
    return distinct if is_continuous else D


def _compute_squared_singular_values(B: np.ndarray) -> np.ndarray:
    """Return σ² in descending order, as the eigenvalues of the smaller of BBᵀ and BᵀB."""
    return np.linalg.eigvalsh(B @ B.T if len(B) <= B.shape[1] else B.T @ B)[::-1]


def _compute_threshold_coefficient(beta: float) -> float:
    """Return ω(β): the optimal threshold for unit noise over its median singular value."""
    squared_threshold = 2 * (beta + 1) + 8 * beta / (beta + 1 + np.sqrt(beta**2 + 14 * beta + 1))
    return np.sqrt(squared_threshold / _compute_marchenko_pastur_median(beta))


def _compute_marchenko_pastur_median(beta: float) -> float:
    """Return the median eigenvalue of the covariance matrix of white noise with unit variance."""
    lower, upper = (1 - np.sqrt(beta)) ** 2, (1 + np.sqrt(beta)) ** 2

    def compute_density(x: float) -> float:
        return np.sqrt((upper - x) * (x - lower)) / (2 * np.pi * beta * x)

    return optimize.brentq(
        lambda x: integrate.quad(compute_density, x, upper)[0] - 0.5, (lower + 1) / 2, upper
    )
