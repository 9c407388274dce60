"""Validate data matrices, class labels and integer parameters."""

from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, validate_data

from dimred_lib._formatting import format_truncated_list

# An array, a list of rows, a DataFrame or a SciPy sparse matrix: they share no useful base type.
type MatrixLike = Any

# Up to this many distinct numbers in y, or √n if that is more, count as classes.
MAX_PLAUSIBLE_CLASS_COUNT = 20
# From this many on, labels of any type with under two samples each, on average, are identifiers.
MIN_IDENTIFIER_COUNT = 10


def validate_matrix(
    D: MatrixLike,
    estimator: BaseEstimator | None = None,
    *,
    reset: bool = True,
    min_rows: int = 1,
    accept_sparse: bool = True,
    accept_nan: bool = False,
) -> MatrixLike:
    """Return D as a finite 2-D array or CSR matrix, keeping its dtype and avoiding a copy.

    If `estimator` is given, `validate_features` records or compares the features of D.
    """
    matrix = check_array(
        _convert_to_numeric(D),
        input_name="D",
        estimator=estimator,
        accept_sparse="csr" if accept_sparse else False,
        ensure_all_finite=False,
        ensure_min_samples=min_rows,
    )
    if sparse.issparse(matrix) and not matrix.has_canonical_format:
        matrix = matrix.tocsc().tocsr()  # a copy with sorted indices, faster than sort_indices
        matrix.sum_duplicates()
    if estimator is not None:
        validate_features(estimator, D, matrix, reset=reset)
    _check_finite(matrix, getattr(D, "columns", None), accept_nan=accept_nan)
    return matrix


def validate_incomplete_matrix(D: MatrixLike) -> tuple[np.ndarray, np.ndarray]:
    """Return a float64 copy of D with 0 for missing values, and the mask of observed entries."""
    if sparse.issparse(D):
        raise ValueError(
            "D is a sparse matrix, whose implicit entries are zeros, not missing values. "
            "Use `D.toarray()`, and set each missing value to NaN."
        )
    X = check_array(_convert_to_numeric(D), dtype=float, ensure_all_finite=False, copy=True)
    if X.shape[0] < 3 or X.shape[1] < 2:
        raise ValueError(f"D must have at least 3 rows and 2 columns, got shape {X.shape}.")
    observed, names = ~np.isnan(X), getattr(D, "columns", None)
    if len(empty_columns := np.flatnonzero(~observed.any(axis=0))):
        raise ValueError(
            f"D has no observed values in {format_columns(empty_columns, names)}. "
            "Drop such columns first."
        )
    X[~observed] = 0
    _check_finite(X, names)  # infinity is an error, not a missing value
    return X, observed


def validate_features(
    estimator: BaseEstimator, D: MatrixLike, matrix: MatrixLike, *, reset: bool
) -> None:
    """Record the feature count and names of D on `estimator`, or compare them if not `reset`.

    `matrix` is the result of `validate_matrix` for D.
    """
    if isinstance(D, pd.DataFrame) and D.columns.inferred_type == "mixed-integer":
        D = D.rename(columns=str)  # scikit-learn rejects a mix of int and str names, such as years
    validate_data(
        estimator, D if hasattr(D, "columns") else matrix, reset=reset, skip_check_array=True
    )


def validate_labels(y: ArrayLike, sample_count: int) -> tuple[np.ndarray, int]:
    """Return the class labels `y` encoded as 0, 1, 2, …, and the number of classes."""
    if np.shape(y) != (sample_count,):
        raise ValueError(
            f"y must have one label for each of the {sample_count} samples, "
            f"got shape {np.shape(y)}."
        )
    labels, classes = pd.factorize(pd.Series(y).infer_objects())
    if labels.min() < 0:
        raise ValueError(
            f"y has missing labels for {np.sum(labels < 0)} of the {sample_count} samples. "
            "Drop those samples first."
        )
    if not _is_categorical(classes, np.bincount(labels)):
        raise ValueError(
            f"y appears to be continuous or an identifier, not categorical: it has {len(classes)} "
            f"distinct values in {sample_count} samples. Bin a measurement first, for example with "
            "`pd.qcut`. Pass numeric codes of classes as text, with `y.astype(str)`."
        )
    return labels, len(classes)


def validate_count(value: object, max_value: int, reason: str, name: str = "n_components") -> int:
    """Return the parameter `name` as an int from 1 to `max_value`; `reason` explains that bound."""
    if isinstance(value, Integral) and not isinstance(value, bool) and 1 <= int(value) <= max_value:
        return int(value)
    raise ValueError(
        f"{name}={value!r} is invalid: it must be an integer from 1 to {max_value}, since {reason}."
    )


def format_columns(indices: Any, names: Any = None) -> str:
    """Format the columns at `indices` for an error message, by name if `names` is given."""
    labels = indices if names is None else (repr(str(names[index])) for index in indices)
    return f"column{'s' if len(indices) > 1 else ''} {format_truncated_list(labels)}"


def _is_categorical(classes: pd.Index, class_sizes: np.ndarray) -> bool:
    """Return whether the distinct values of y, with these sample counts, are plausible classes."""
    class_count, n = len(classes), class_sizes.sum()
    is_numeric = classes.dtype.kind in "iuf"
    is_fractional = is_numeric and np.any(classes.to_numpy(float) % 1)
    if class_count > n / 2 and (is_fractional or class_count >= MIN_IDENTIFIER_COUNT):
        return False
    if classes.dtype.kind not in "iufmM" or class_count <= max(MAX_PLAUSIBLE_CLASS_COUNT, n**0.5):
        return True
    # More classes are plausible if most have the full size, or if they are numbered from 0 or 1.
    is_whole = is_numeric and not is_fractional
    is_numbered = is_whole and classes.min() in (0, 1) and classes.max() <= 2 * class_count
    is_balanced = np.median(class_sizes) == class_sizes.max()
    return is_balanced or (is_numbered and class_count <= max(3 * n**0.5, n / 10))


def _convert_to_numeric(D: MatrixLike) -> MatrixLike:
    """Return D with NaN for every kind of missing value; reject text and invalid shapes."""
    if isinstance(D, str | Path):
        raise ValueError(
            f"Expected a data matrix, got {str(D)[:80]!r}. Read a file with `load_table` first."
        )
    if np.ma.is_masked(D):
        D = D.astype(float).filled(np.nan)
    if isinstance(D, list | tuple | np.ndarray):
        array = np.asarray(D)
        D = np.array(D, dtype=object) if array.dtype.kind in "SU" else array
    shape = getattr(D, "shape", (1, 1))
    if shape[:1] == (0,) or (isinstance(D, pd.DataFrame) and D.empty):
        raise ValueError(f"The data matrix is empty: its shape is {shape}. Check how it was read.")
    if len(shape) > 2:
        raise ValueError(
            f"The data matrix must have 2 dimensions, not {len(shape)}: its shape is {shape}. "
            "Use `D.reshape(len(D), -1)`."
        )
    if isinstance(D, np.ndarray) and D.ndim == 2 and D.dtype.kind in "OMm":
        return np.asarray(_convert_frame_to_numeric(pd.DataFrame(D), None))
    return _convert_frame_to_numeric(D, D.columns) if isinstance(D, pd.DataFrame) else D


def _convert_frame_to_numeric(frame: pd.DataFrame, names: Any) -> pd.DataFrame:
    """Cast `frame` to float if a column has a non-numeric dtype; reject text and dates."""
    non_numeric = [index for index, dtype in enumerate(frame.dtypes) if dtype.kind not in "biufc"]
    if text_columns := [index for index in non_numeric if _has_text_or_dates(frame.iloc[:, index])]:
        raise ValueError(
            f"The data matrix has text or dates in {format_columns(text_columns, names)}. Keep "
            "only the numeric columns, as with `D.select_dtypes('number')`, or encode the others."
        )
    return frame.astype(object).where(frame.notna(), np.nan).astype(float) if non_numeric else frame


def _has_text_or_dates(column: pd.Series) -> bool:
    inferred_type = pd.api.types.infer_dtype(column.astype(object), skipna=True)
    return inferred_type.startswith(("date", "time", "period", "bytes")) or any(
        isinstance(value, str) for value in column
    )


def _check_finite(matrix: MatrixLike, names: Any, *, accept_nan: bool = False) -> None:
    """Raise a ValueError that names the columns that contain NaN or infinity."""
    values = matrix.data if sparse.issparse(matrix) else matrix
    if values.dtype.kind != "f":
        return
    with np.errstate(all="ignore"):  # one reduction detects NaN and inf without an n × d mask
        flattened = values.ravel("K") if values.flags.forc else None
        if np.isfinite(values.sum() if flattened is None else flattened @ flattened):
            return
    for is_invalid, description, advice in (
        (np.isnan, "missing values (NaN)", "Drop those rows, or impute with `SimpleImputer`"),
        (np.isinf, "infinite values (inf)", "Look for a division by zero or a logarithm of zero"),
    ):
        mask = is_invalid(values)
        if mask.any() and not (accept_nan and is_invalid is np.isnan):
            is_sparse = mask.ndim == 1
            indices = np.unique(matrix.indices[mask]) if is_sparse else mask.any(0).nonzero()[0]
            raise ValueError(
                f"The data matrix has {description} in {format_columns(indices, names)}. {advice}."
            )
