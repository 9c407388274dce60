"""Convert the arguments of the plot functions to arrays whose rows correspond."""

from typing import Any

import numpy as np
import pandas as pd


def convert_to_floats(values: Any) -> np.ndarray:
    """Return `values` as float64, in which negation cannot wrap, with NaN for a missing value."""
    if isinstance(values, pd.DataFrame | pd.Series):
        return values.to_numpy(dtype=float, na_value=np.nan)
    return np.ma.asarray(values, dtype=float).filled(np.nan)


def convert_to_points(points: Any, parameter: str) -> np.ndarray:
    """Return the first two columns of a matrix as float64."""
    if len(shape := np.shape(points)) != 2 or shape[1] < 2:
        raise ValueError(f"{parameter} must be a matrix with 2 or more columns, got shape {shape}.")
    is_frame = isinstance(points, pd.DataFrame)
    return convert_to_floats(points.iloc[:, :2] if is_frame else np.asanyarray(points)[:, :2])


def compute_max_magnitude(values: np.ndarray) -> float:
    """Return the largest finite absolute value, or 1 if that is 0, as the limit of a scale."""
    return float(np.abs(values).max(where=np.isfinite(values), initial=0)) or 1.0


def align_rows(values: Any, reference: Any, parameter: str) -> Any:
    """Return `values` with one row for each row of `reference`, or None if `values` is None."""
    if values is None:
        return None
    if isinstance(reference, pd.DataFrame | pd.Series):
        values = align_to_index(values, reference.index, parameter)
    if len(values) != len(reference):
        raise ValueError(
            f"{parameter} must have one entry for each of the {len(reference):,} points, "
            f"got {len(values):,}."
        )
    return values


def align_to_index(values: Any, index: pd.Index, parameter: str) -> Any:
    """Reorder a pandas object by `index` if it has all those labels, and otherwise return it.

    The default index 0, 1, 2, ... may hold labels or mere positions, so matching it with a
    permutation of itself is ambiguous, and raises a ValueError.
    """
    if not isinstance(values, pd.DataFrame | pd.Series) or values.index.equals(index):
        return values
    if not values.index.is_unique or not index.isin(values.index).all():
        return values
    default_index = pd.RangeIndex(len(index))
    if len(values) == len(index) and any(map(default_index.equals, (index, values.index))):
        raise ValueError(
            f"{parameter} has the index of the points in another order. Pass "
            f"{parameter}.loc[points.index] to match rows by label, or {parameter}.to_numpy() to "
            "match them by position."
        )
    return values.loc[index]
