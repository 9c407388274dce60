"""Keep imputed values within the range that the observed values support.

A Gaussian model is unbounded, but pixels, counts, proportions and binary features are not.
"""

import numpy as np

MIN_SATURATED_COUNT = 3  # one or two entries reach an extreme of an unbounded feature too
EXTRAPOLATION_MARGIN = 3.0  # in standard deviations of the noise
MAX_EXACT_NOISE_RATIO = 1e-3  # of the smallest range of a feature: less noise is an exact fit


def clip_to_supported_range(D: np.ndarray, predicted: np.ndarray, noise_std: float, k: int) -> None:
    """Clip the values that k components predict for D, in place. D has NaN where missing."""
    np.negative(predicted, out=predicted)
    _clip_from_above(-D, predicted, noise_std, k)
    np.subtract(0, predicted, out=predicted)  # unlike negation, this gives no −0.0
    _clip_from_above(D, predicted, noise_std, k)


def _clip_from_above(D: np.ndarray, predicted: np.ndarray, noise_std: float, k: int) -> None:
    """Clip `predicted` to the maximum of each feature, unless the data supports extrapolation."""
    observed, minima, maxima = ~np.isnan(D), np.nanmin(D, axis=0), np.nanmax(D, axis=0)
    # A feature saturates if several observed entries equal its maximum, or are predicted above it.
    # This test does not depend on the unit, so it also applies to centred or scaled data.
    reaches_maximum = (maxima == D) | ((predicted >= maxima) & observed)
    is_saturated = reaches_maximum.sum(axis=0) >= MIN_SATURATED_COUNT
    observed_counts, ranges = observed.sum(axis=0), maxima - minima
    is_underdetermined = observed_counts < 2 * (k + 1)  # under 2 entries for each parameter
    is_within_noise = predicted <= maxima + EXTRAPOLATION_MARGIN * noise_std
    is_clipped = is_saturated | is_underdetermined | is_within_noise
    # An exact fit determines an entry whose feature and sample have enough observed entries.
    is_exact = noise_std < MAX_EXACT_NOISE_RATIO * ranges.min(where=ranges > 0, initial=np.inf)
    if is_exact:
        is_sample_determined = observed[:, ranges > 0].sum(axis=1, keepdims=True) >= k
        is_clipped &= ~(is_sample_determined & (observed_counts > k + 1))
    np.minimum(predicted, maxima, out=predicted, where=is_clipped)

    # Extrapolation stops at a change of sign, at a magnitude of 1 for proportions and correlations,
    # and at a repeated maximum of the whole matrix, such as 255 for pixels. An exact fit keeps only
    # the limits that all features share.
    if is_exact:
        minima, maxima = minima.min(), maxima.max()
    limits = np.select([maxima <= 0, (minima >= -1) & (maxima <= 1)], [0, 1], np.inf)
    if np.sum(maxima.max() == D) >= MIN_SATURATED_COUNT:
        limits = np.minimum(limits, maxima.max())
    np.minimum(predicted, limits, out=predicted)
