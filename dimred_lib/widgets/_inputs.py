"""Validate the arguments of the explorers, and format numbers for the scale of the data."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from dimred_lib.methods._numerics.validation import MatrixLike, validate_matrix
from dimred_lib.plots._drawing.inputs import convert_to_floats


def validate_array(
    value: Any, name: str, shape: Sequence[int | str] | None = None, allow_nan: bool = False
) -> np.ndarray:
    """Return the argument `name` as a dense float64 array, or raise a ValueError that names it.

    A string in `shape`, such as "n_samples", matches any length.
    """
    try:
        array = convert_to_floats(value.toarray() if sparse.issparse(value) else value)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array of numbers: {error}") from error
    if shape and not (
        array.ndim == len(shape)
        and all(isinstance(n, str) or n == m for n, m in zip(shape, array.shape, strict=True))
    ):
        raise ValueError(
            f"{name} must have shape ({', '.join(map(str, shape))}), got {array.shape}."
        )
    if not array.size:
        raise ValueError(f"{name} is empty: its shape is {array.shape}.")
    if np.isinf(array).any() or (np.all if allow_nan else np.any)(np.isnan(array)):
        raise ValueError(f"{name} has missing or infinite values. Drop or impute them first.")
    return np.asarray(array)


def validate_arrays(
    arrays: Mapping[Any, Any], name: str, shape: Sequence[int | str] | None = None
) -> dict[Any, np.ndarray]:
    """Apply `validate_array` to each value of a non-empty dict."""
    if not hasattr(arrays, "items") or not len(arrays):
        raise ValueError(f"{name} must be a non-empty dict of arrays, got {arrays!r:.60}.")
    return {key: validate_array(item, f"{name}[{key!r}]", shape) for key, item in arrays.items()}


def validate_named_matrix(D: MatrixLike, features: Sequence[Any]) -> tuple[np.ndarray, list[str]]:
    """Return D as an array, and its feature names, which select the columns of a DataFrame."""
    features = list(features)
    if isinstance(D, pd.DataFrame) and D.columns.is_unique and set(features) <= set(D.columns):
        D = D[features]
    matrix = validate_array(validate_matrix(D, min_rows=2), "D")
    if matrix.shape[1] != len(features):
        raise ValueError(
            f"features must have a name for each of the {matrix.shape[1]} columns of D, "
            f"got {len(features)}."
        )
    if not np.ptp(matrix, axis=0).any():
        raise ValueError(f"D has zero total variance: all its {len(matrix)} rows are equal.")
    return matrix, [str(feature) for feature in features]


def has_unit_variance(D: np.ndarray) -> bool:
    """Return whether each non-constant feature has variance 1, with the divisor n or n - 1."""
    variances = D.var(axis=0)
    variances = variances[variances > 1e-12 * variances.max()]
    return any(np.allclose(variances, 1 - ddof / len(D), rtol=0.01) for ddof in (0, 1))


def encode_labels(labels: Any, name: str, sample_count: int) -> tuple[np.ndarray, list[Any]]:
    """Return the index of each sample's label, and the labels in order of first occurrence."""
    if np.shape(labels) != (sample_count,):
        raise ValueError(
            f"{name} must return a label for each of the {sample_count} samples, "
            f"got shape {np.shape(labels)}."
        )
    codes, distinct_labels = pd.factorize(pd.Series(labels), use_na_sentinel=False)
    return codes, list(distinct_labels)


def limit_stops(stops: Sequence[int], name: str, max_stop: int) -> list[int]:
    """Return `stops`, with `max_stop` in place of those that exceed it."""
    if not len(stops) or min(stops) < 1:
        raise ValueError(f"{name} must be a non-empty sequence of positive integers, got {stops}.")
    return list(dict.fromkeys(min(stop, max_stop) for stop in stops))


def format_number(value: float, scale: float, decimals: int) -> str:
    """Format `value` with `decimals` places if `scale` is from 0.1 to 100, and adapt otherwise."""
    if scale and not 1e-3 <= scale < 1e6:
        return f"{value:.{decimals}e}"
    exponent = math.floor(math.log10(scale or 1))
    return f"{value:.{max(0, decimals - min(exponent + 1, 0) - max(exponent - 1, 0))}f}"
