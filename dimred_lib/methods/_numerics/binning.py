"""Bin the features for the information scores, so that far outliers do not stretch the bins."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dimred_lib.methods._numerics.blockwise import iter_columns
from dimred_lib.methods._numerics.constant_features import find_constant_columns
from dimred_lib.methods._numerics.validation import MatrixLike, validate_count

# The central range of a feature omits this fraction of its samples at each end. A far outlier lies
# more than FENCE_WIDTHS times the width of that range outside it: 9 standard deviations from the
# mean of a Gaussian.
TRIMMED_FRACTION = 0.2
FENCE_WIDTHS = 5
MAX_BINS = 2**16


class BinnedFeature(NamedTuple):
    """A feature, and the bin of each of its samples."""

    values: np.ndarray
    indices: np.ndarray  # 0 to bins − 1; `bins` for a low outlier, and bins + 1 for a high one
    has_long_tail: bool  # it has far outliers, and even without them an end bin is the median


def iter_binned_features(matrix: MatrixLike, D: MatrixLike, bins: int) -> Iterator[BinnedFeature]:
    """Yield each feature in bins of equal width, or one per value if it is discrete.

    `matrix` is `validate_matrix` of D.
    """
    validate_count(bins, MAX_BINS, "finer bins would be mostly empty", name="bins")
    for x, is_constant in zip(iter_columns(matrix), find_constant_columns(matrix, D), strict=True):
        if is_constant:
            yield BinnedFeature(x, np.zeros(len(x), np.intp), False)
            continue
        ordered = np.sort(x)
        if (levels := _find_discrete_levels(ordered, bins)) is not None:
            yield BinnedFeature(x, levels.searchsorted(x), False)
            continue
        low, high = _find_inlier_range(ordered)
        if low == ordered[0] and high == ordered[-1]:
            yield BinnedFeature(x, _bin_by_width(x, low, high, bins), False)
            continue
        indices = _bin_by_width(x.clip(low, high), low, high, bins)
        has_long_tail = not 0 < np.median(indices) < bins - 1
        indices[x < low], indices[x > high] = bins, bins + 1
        yield BinnedFeature(x, indices, has_long_tail)


def bin_by_frequency(x: np.ndarray, bins: int) -> np.ndarray:
    """Return bin indices that divide the samples as evenly as ties allow."""
    return np.searchsorted(np.sort(x), x) * bins // len(x)


def _bin_by_width(x: np.ndarray, low: float, high: float, bins: int) -> np.ndarray:
    """Return the index of each value among `bins` equal intervals from `low` to `high`."""
    positions = x - low
    positions *= bins
    positions /= (high - low) or 1
    indices = positions.astype(np.intp)
    return np.minimum(indices, bins - 1, out=indices)


def _find_discrete_levels(ordered: np.ndarray, bins: int) -> np.ndarray | None:
    """Return the distinct values if there are at most `bins` and each repeats, or else None."""
    if ordered[0] != ordered[1] or ordered[-2] != ordered[-1]:  # most continuous features
        return None
    is_new = ordered[1:] != ordered[:-1]
    if np.count_nonzero(is_new) >= bins or np.any(is_new[1:] & is_new[:-1]):
        return None
    return np.append(ordered[0], ordered[1:][is_new])


def _find_inlier_range(ordered: np.ndarray) -> tuple[float, float]:
    """Return the least and the greatest of the ascending values that are not far outliers.

    The samples that equal the median count once. Otherwise a feature that is mostly 0, such as a
    pixel near the border, would have no central range, and every other value would be an outlier.
    """
    median = ordered[len(ordered) // 2]
    below = ordered[: ordered.searchsorted(median)]
    above = ordered[ordered.searchsorted(median, "right") :]
    trimmed_count = int(TRIMMED_FRACTION * (len(below) + 1 + len(above)))
    low = below[trimmed_count] if trimmed_count < len(below) else median
    high = above[-1 - trimmed_count] if trimmed_count < len(above) else median
    margin = FENCE_WIDTHS * (high - low)
    first, end = ordered.searchsorted(low - margin), ordered.searchsorted(high + margin, "right")
    return ordered[first], ordered[end - 1]
