"""Validate the arguments of the functions that build or use a neighbour graph."""

import numpy as np
from numpy.typing import ArrayLike

from dimred_lib.methods._numerics.float_conversion import to_dense_float64
from dimred_lib.methods._numerics.validation import MatrixLike, validate_matrix


def validate_queries(queries: MatrixLike | None, D: np.ndarray) -> np.ndarray:
    """Return `queries` as a float64 array with the features of D, or D itself for None."""
    if queries is None:
        return D
    queries = to_dense_float64(validate_matrix(queries))
    if queries.shape[1] != D.shape[1]:
        raise ValueError(
            f"queries must have {D.shape[1]} features, as D has, got {queries.shape[1]}."
        )
    return queries


def validate_neighbours(neighbours: ArrayLike, sample_count: int | None = None) -> np.ndarray:
    """Return `neighbours` as a matrix of indices below `sample_count`, by default its row count."""
    indices = np.asarray(neighbours)
    if indices.ndim != 2 or indices.size == 0:
        raise ValueError(
            f"neighbours must have shape (n, K) with n >= 1 and K >= 1, got shape {indices.shape}."
        )
    if indices.dtype.kind not in "iuf":
        raise ValueError(f"neighbours must hold integer row indices, got dtype {indices.dtype}.")
    sample_count = len(indices) if sample_count is None else sample_count
    is_valid = (indices >= 0) & (indices < sample_count) & (indices == np.floor(indices))
    if not is_valid.all():
        raise ValueError(
            f"neighbours must hold integer row indices from 0 to {sample_count - 1}, "
            f"got {indices[~is_valid][0]}."
        )
    return indices.astype(np.intp, copy=False)
