"""Select, inspect and impute the features of a data set."""

import numpy as np
import pandas as pd

from dimred_lib.datasets.names import listed
from dimred_lib.methods.covariance import find_constant_features
from dimred_lib.methods.gaps import fill_gaps

MIN_OBSERVED_COUNT = 10  # for a feature that is missing in most samples
IMPUTATION_RANKS = (0, 1, 2, 3, 5, 8, 12)
HELD_OUT_FRACTION = 0.1


def drop_unusable(features: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray, list[str]]:
    """Drop the features that are constant or nearly empty, then the samples that are left empty.

    Return the remaining data, the row indices of its samples, and notes on what was dropped.
    """
    has_values = features.notna().any(axis=1).to_numpy()
    is_sparse = features.count().to_numpy() < min(MIN_OBSERVED_COUNT, has_values.sum() / 2)
    is_constant = find_constant_features(features) & ~is_sparse
    reasons = {"too few values to impute the others from": is_sparse, "constant": is_constant}
    notes = [
        f"Excluded {listed(features.columns[is_excluded])}: {reason}."
        for reason, is_excluded in reasons.items()
        if is_excluded.any()
    ]
    features = features.loc[:, ~(is_sparse | is_constant)]
    is_usable = features.notna().any(axis=1).to_numpy()
    if features.shape[1] and not is_usable.all():
        notes.append(f"No values, and so no coordinates, for {listed(features.index[~is_usable])}.")
    return features[is_usable], np.flatnonzero(is_usable), notes


def find_first_occurrences(features: pd.DataFrame) -> np.ndarray:
    """Return, for each sample, the index of the first sample that equals it."""
    if features.empty:
        return np.arange(0)
    # NaN is unequal to itself, and split_table has refused infinite values.
    _, first_indices, codes = np.unique(
        features.fillna(np.inf), axis=0, return_index=True, return_inverse=True
    )
    return first_indices[codes]


def describe_extremes(features: pd.DataFrame, count: int = 3) -> list[str]:
    """Describe the most extreme value of each of the `count` features with the largest z-scores."""
    z_scores = ((features - features.mean()) / features.std(ddof=0)).abs()
    descriptions = []
    for name, z_score in z_scores.max().nlargest(count).items():
        index = z_scores[name].argmax()
        descriptions.append(
            f"Extreme: {name!r} of {features.index[index]!r} is {features[name].iloc[index]:g}, "
            f"{z_score:.1f} standard deviations from the mean."
        )
    return descriptions


def impute_missing(features: pd.DataFrame, rank: int) -> pd.DataFrame:
    """Impute by probabilistic PCA, or by the means of the features if `rank` is 0."""
    return fill_gaps(features, rank) if rank else features.fillna(features.mean())


def measure_imputation_errors(features: pd.DataFrame, max_rank: int) -> dict[int, float]:
    """Hold out some observed values, and return each rank's squared error in imputing them."""
    is_held_out = np.random.default_rng(0).random(features.shape) < HELD_OUT_FRACTION
    training = features.mask(is_held_out).dropna(axis=1, how="all")
    expected = features[training.columns].to_numpy()
    max_rank = min(max_rank, training.shape[1] - 1, len(training) // 4)
    return {
        rank: float(np.nansum((impute_missing(training, rank).to_numpy() - expected) ** 2))
        for rank in IMPUTATION_RANKS
        if rank <= max_rank
    }
