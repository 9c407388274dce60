"""Draw seeded subsamples, and measure how much the principal axes depend on the samples."""

import numpy as np

from dimred_lib.methods.pca import PCA

MAX_SUBSAMPLE_SIZE = 2000
SPLIT_COUNT = 5


def draw_subsample(indices: np.ndarray) -> np.ndarray:
    """Return at most MAX_SUBSAMPLE_SIZE random `indices`, sorted, and the same on every call."""
    return np.sort(np.random.default_rng(0).permutation(indices)[:MAX_SUBSAMPLE_SIZE])


def measure_axis_angles(D: np.ndarray, first_occurrences: np.ndarray) -> np.ndarray:
    """Return the angles, in degrees, between the principal axes of random halves of the samples.

    The result has a row for each split, and columns for PC1 and PC2. Equal samples stay in one
    half, since they would otherwise make the halves agree.
    """
    rng, distinct_indices = np.random.default_rng(0), np.unique(first_occurrences)
    cosines = []
    for _ in range(SPLIT_COUNT):
        is_first_half = np.isin(first_occurrences, rng.permutation(distinct_indices)[::2])
        first, second = (
            PCA(2).fit(D[rows]).components_ for rows in (is_first_half, ~is_first_half)
        )
        cosines.append(np.abs(np.sum(first * second, axis=1)))
    return np.degrees(np.arccos(np.clip(cosines, 0, 1)))
