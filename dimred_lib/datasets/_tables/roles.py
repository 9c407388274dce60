"""Infer the role of each column, and separate the features from names, labels and identifiers."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dimred_lib.datasets._tables.column_names import (
    check_columns_exist,
    deduplicate_column_names,
    ensure_list,
)
from dimred_lib.datasets._tables.strings import deduplicate_names
from dimred_lib.datasets.names import listed

# These patterns match normalised column names, and give integer columns a role other than "number".
_IDENTIFIER_NAME_PATTERN = re.compile(
    r"(.* )?(id|code|zip|zipcode|postcode|fips)|id .*|subject|participant"
)
_ROW_NUMBER_NAME_PATTERN = re.compile(
    r"(\w+ )?(no|nr|number)|#|index|row|sample|patient|unnamed [01]"
)
_LABEL_NAME_PATTERN = re.compile(
    r"(.* )?(labels?|class|target|group|cluster|category|type|species|digit)"
)
_DATE_NAME_PATTERN = re.compile(r"year|date|timestamp")

_DATE_VALUE_PATTERN = re.compile(
    r"(?:\d{4}([-/.])\d\d?\1\d\d?|\d{4}-\d\d|\d\d?([-/. ])(?:\d\d?|[A-Za-z]{3,9})\2\d\d(?:\d\d)?"
    r"|[A-Za-z]{3,9} \d\d?, \d{4})(?:[T ]\d\d?:\d\d.*)?|\d\d?:\d\d(?::\d\d)?"
)
_MAX_CLASSES = 20  # More colours than this are not distinguishable in a figure.
_METADATA_ROLES = ["name", "label", "identifier", "date"]
_EXCLUSION_REASONS = {
    "name": "names are not features",
    "label": "labels are not features",
    "identifier": "identifiers are not features",
    "date": "dates are not features",
    "constant": "all non-missing values are equal, up to rounding",
    "empty": "all values are missing",
}


@dataclass(frozen=True)
class SplitTable:
    """The result of ``split_table``: a data matrix and the metadata of its samples.

    Attributes
    ----------
    numbers : DataFrame of shape (n_samples, n_features)
        The data matrix, indexed by sample name. Missing values are NaN.
    labels : Series or None
        The class label of each sample, or None if there is no label column.
    others : DataFrame
        The remaining identifier, label and date columns.
    notes : list of str
        Sentences that report how the other columns were used, or why they were excluded.
    """

    numbers: pd.DataFrame
    labels: pd.Series | None
    others: pd.DataFrame
    notes: list[str]

    def beside(self, coordinates: pd.DataFrame) -> pd.DataFrame:
        """Join the metadata of the samples with their coordinates.

        Parameters
        ----------
        coordinates : DataFrame
            Results such as principal component scores, indexed by 0-based row position. A sample
            that is absent from this index gets NaN coordinates.

        Returns
        -------
        DataFrame
            One row per sample, indexed by sample name. The columns are the labels, the columns
            of ``others``, the count of missing values (``gaps``) and the coordinates.

        Examples
        --------
        >>> import pandas as pd
        >>> from dimred_lib.datasets import split_table
        >>> split = split_table(pd.DataFrame({"town": ["Ayr", "Ely"], "area": [1.5, 2.5]}))
        >>> split.beside(pd.DataFrame({"PC1": [-0.5, 0.5]})).to_dict("index")
        {'Ayr': {'gaps': 0, 'PC1': -0.5}, 'Ely': {'gaps': 0, 'PC1': 0.5}}
        """
        missing_counts = self.numbers.isna().sum(axis=1).rename("gaps")
        index = missing_counts.index
        metadata = [
            columns.reset_index(drop=True)
            for columns in (self.labels, self.others, missing_counts)
            if columns is not None
        ]
        result = pd.concat([*metadata, coordinates.reindex(range(len(index)))], axis=1)
        _, *column_names = deduplicate_names([index.name, *result.columns])
        return result.set_axis(index).set_axis(column_names, axis=1)


def describe_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Infer the role of each column, and count its missing, distinct and negative values.

    Parameters
    ----------
    table : DataFrame
        The data, with one row per sample.

    Returns
    -------
    DataFrame
        One row per column of `table`. ``role`` is ``"number"``, ``"name"``, ``"label"``,
        ``"identifier"``, ``"date"``, ``"constant"`` or ``"empty"``. ``gaps``, ``distinct`` and
        ``negative`` count the missing, distinct and negative values.

    Examples
    --------
    >>> import pandas as pd
    >>> from dimred_lib.datasets import describe_columns
    >>> table = pd.DataFrame({"town": ["Ayr", "Bath", "Ely"], "growth": [1.5, None, -0.5]})
    >>> describe_columns(table)
              role  gaps  distinct  negative
    town      name     0         3         0
    growth  number     1         2         1
    """
    from dimred_lib.methods.covariance import find_constant_features  # This imports SciPy.

    table = table.infer_objects()
    records = [_describe_column(name, column) for name, column in table.items()]
    summary = pd.DataFrame(records, columns=["role", "gaps", "distinct", "negative"])
    # Rounding error is judged against the other columns, so they are all passed together.
    indices = summary.index[summary["role"] == "number"]
    indices = indices[
        ~np.isinf(table.iloc[:, indices].to_numpy(float, na_value=np.nan)).any(axis=0)
    ]
    if len(indices):
        summary.loc[indices[find_constant_features(table.iloc[:, indices])], "role"] = "constant"
    # At most one column keeps the role "name": the first one, with words preferred to codes.
    if name_indices := list(summary.index[summary["role"] == "name"]):
        summary.loc[name_indices, "role"] = "identifier"
        if not _has_row_names(table):
            name_index = min(name_indices, key=lambda index: _is_code_column(table.iloc[:, index]))
            summary.loc[name_index, "role"] = "name"
    return summary.set_axis(table.columns)


def split_table(
    table: pd.DataFrame,
    names: Any = None,
    labels: Any = None,
    leave_out: str | Iterable[Any] = (),
    keep: str | Iterable[Any] = (),
) -> SplitTable:
    """Split a DataFrame into a data matrix and the metadata of its samples.

    No sample is dropped, and missing values remain NaN.

    Parameters
    ----------
    table : DataFrame
        The data, with one row per sample.
    names : column name or False, optional
        The column of sample names. None infers it with ``describe_columns``, and False means
        that there is no such column.
    labels : column name or False, optional
        The column of class labels. None and False have the same meaning as for `names`.
    leave_out : str or iterable, default=()
        The columns to exclude from the result.
    keep : str or iterable, default=()
        The columns to use as features regardless of their roles. Text such as 007 is converted.

    Returns
    -------
    SplitTable
        The data matrix, the labels, the other metadata, and notes on the excluded columns.

    Raises
    ------
    ValueError
        If an argument refers to no column, if `keep` contains a non-numeric column, if no
        feature remains, or if a feature has an infinite value.

    Examples
    --------
    >>> from dimred_lib.datasets import load_countries, split_table
    >>> split = split_table(load_countries(), leave_out="gdp_usd")
    >>> split.numbers.shape, split.labels.name, list(split.others)
    ((166, 8), 'continent', ['iso3'])
    """
    notes: list[str] = []
    table = table.infer_objects().set_axis(deduplicate_column_names(table.columns, notes), axis=1)
    leave_out, keep = ensure_list(leave_out), ensure_list(keep)
    column_arguments = {
        "names": [names] if _is_column_name(names) else [],
        "labels": [labels] if _is_column_name(labels) else [],
        "leave_out": leave_out,
        "keep": keep,
    }
    for parameter, columns in column_arguments.items():
        check_columns_exist(columns, list(table.columns), parameter)
    for name in keep:
        try:
            table[name] = table[name].astype(float)
        except ValueError, TypeError:
            raise ValueError(
                f"keep must contain only numeric columns, got the non-numeric {name!r}."
            ) from None

    assigned_columns = [name for columns in column_arguments.values() for name in columns]
    summary = describe_columns(table).drop(index=assigned_columns)
    if names is None and not _has_row_names(table):
        names = _infer_name_column(summary, len(table))
    if labels is None:
        labels = _infer_label_column(summary)
    has_names, has_labels = _is_column_name(names), _is_column_name(labels)
    roles = summary["role"].drop(list(filter(_is_column_name, (names, labels))), errors="ignore")

    feature_names = {*roles.index[roles == "number"], *keep} - set(leave_out)
    features = table[[name for name in table.columns if name in feature_names]]
    index = _build_sample_index(table, table[names] if has_names else None, notes)
    values = features.to_numpy(dtype=float, na_value=np.nan, copy=True)
    if has_labels:
        notes.append(f"Column {labels!r} contains the labels, and is not used as a feature.")
    if leave_out:
        notes.append(f"Excluded {listed(leave_out)}: listed in leave_out.")
    for role, reason in _EXCLUSION_REASONS.items():
        if len(excluded_columns := roles.index[roles == role]):
            notes.append(f"Excluded {listed(excluded_columns)}: {reason}.")
    if codes := [name for name in _find_codes(values, features.columns) if name not in keep]:
        notes.append(
            f"Used {listed(codes)} as features, but the values may be classes, codes or dates. "
            f"If so, pass leave_out=[{listed(leave_out + codes, 30)}], or labels= for a class."
        )
    if not feature_names:
        raise ValueError(
            f"table has no feature columns. {' '.join(notes)} "
            "Pass keep= to use a numeric column regardless of its role."
        )
    if len(infinite_columns := features.columns[np.isinf(values).any(axis=0)]):
        raise ValueError(
            f"table has an infinite value in {listed(infinite_columns)}. "
            "Replace it with NaN to treat it as missing."
        )
    if len(empty_samples := index[np.isnan(values).all(axis=1)]):
        notes.append(f"Kept samples whose features are all missing: {listed(empty_samples)}.")
    return SplitTable(
        numbers=pd.DataFrame(values, index=index, columns=features.columns),
        labels=pd.Series(table[labels].array, index=index, name=labels) if has_labels else None,
        others=table[roles.index[roles.isin(_METADATA_ROLES)]].set_axis(index),
        notes=notes,
    )


def _is_column_name(argument: object) -> bool:
    """Return whether `argument` is neither None nor False. The integer 0 is a valid column name."""
    return argument is not None and argument is not False


def _describe_column(name: object, column: pd.Series) -> tuple[str, int, int, int]:
    """Return the role of `column` and its counts of missing, distinct and negative values."""
    is_numeric = column.dtype.kind in "iuf"
    if is_numeric:
        values = column.to_numpy(dtype=float, na_value=np.nan)
        values = values[~np.isnan(values)]
    else:
        values = column.dropna().astype(str).to_numpy()
    distinct_count = len(pd.unique(values))
    if distinct_count <= 1:
        role = "constant" if distinct_count else "empty"
    elif is_numeric:
        role = _infer_numeric_role(_normalise_name(name), values, distinct_count)
    elif column.dtype.kind in "mM" or all(map(_DATE_VALUE_PATTERN.fullmatch, values)):
        role = "date"
    elif all(map(str.isdigit, values)) and not _is_label_name(name):
        role = "identifier"
    elif distinct_count > 0.8 * len(values) or distinct_count > max(len(values) / 2, _MAX_CLASSES):
        role = "name"
    else:
        role = "label"
    negative_count = int(np.sum(values < 0)) if is_numeric else 0
    return role, len(column) - len(values), distinct_count, negative_count


def _infer_numeric_role(normalised_name: str, values: np.ndarray, distinct_count: int) -> str:
    """Return the role of a numeric column. Only integers can have a role other than "number"."""
    if np.any(values != np.round(values)):
        return "number"
    if _DATE_NAME_PATTERN.fullmatch(normalised_name):
        return "date"
    has_few_values = distinct_count <= max(_MAX_CLASSES, len(values) / 10)
    if has_few_values and _LABEL_NAME_PATTERN.fullmatch(normalised_name):
        return "label"
    min_counter_length = 3 if values[0] in (0, 1) else 6
    is_counter = np.all(np.diff(values) == 1) and len(values) >= min_counter_length
    if is_counter or _IDENTIFIER_NAME_PATTERN.fullmatch(normalised_name):
        return "identifier"
    if distinct_count == len(values) and _ROW_NUMBER_NAME_PATTERN.fullmatch(normalised_name):
        return "identifier"
    return "number"


def _find_codes(X: np.ndarray, names: pd.Index) -> list[Any]:
    """Return the integer features that resemble codes, unless most of the features do."""
    if len(X) < 6:
        return []
    low, high = np.fmin.reduce(X), np.fmax.reduce(X)
    is_code = (
        np.all(np.isnan(X) | (np.round(X) == X), axis=0)
        & (
            (np.isin(low, [-1, 0, 1]) & (high < min(10, len(X) / 2 + 1)))  # Classes.
            | np.all(X[1:] >= X[:-1], axis=0)  # A sort key.
            | ((low >= 1000) & (high < 10 ** np.ceil(np.log10(np.abs(low) + 1))))  # A fixed width.
        )
    )
    return list(names[is_code]) if 2 * is_code.sum() <= len(names) else []


def _normalise_name(name: object) -> str:
    """Convert a column name to lower-case words: CustomerID or customer_id to "customer id"."""
    spaced_name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return " ".join(re.findall(r"[^\W_]+|#", spaced_name.lower()))


def _is_label_name(name: object) -> bool:
    return bool(_LABEL_NAME_PATTERN.fullmatch(_normalise_name(name)))


def _is_code_column(column: pd.Series) -> bool:
    """Return whether each of the first 100 values is upper-case, like ALB, or contains a digit."""
    values = map(str, column.dropna()[:100])
    return all(value.isupper() or re.search(r"\d", value) for value in values)


def _has_row_names(table: pd.DataFrame) -> bool:
    return table.index.name is not None or table.index.dtype.kind not in "iu"


def _infer_name_column(summary: pd.DataFrame, n_samples: int) -> Any:
    """Return the "name" column, or else the first identifier or date column with unique values."""
    for role in "name", "identifier", "date":
        is_candidate = summary["role"] == role
        if role != "name":
            is_candidate &= summary["distinct"] == n_samples
        if is_candidate.any():
            return is_candidate.idxmax()
    return None


def _infer_label_column(summary: pd.DataFrame) -> Any:
    """Return the first "label" column with few classes, preferring a name such as "class"."""
    candidates = summary.index[(summary["role"] == "label") & (summary["distinct"] <= _MAX_CLASSES)]
    return min(candidates, key=lambda name: not _is_label_name(name), default=None)


def _build_sample_index(
    table: pd.DataFrame, name_column: pd.Series | None, notes: list[str]
) -> pd.Index:
    """Return the sample names as strings. A missing name is replaced by the 1-based row number."""
    if name_column is not None:
        notes.append(f"Column {name_column.name!r} contains the sample names.")
    elif _has_row_names(table):
        name_column = table.index.to_flat_index().to_series()
    else:
        notes.append("The samples are numbered from 1, because there is no column of names.")
        return pd.Index([str(number) for number in range(1, len(table) + 1)], name="row")
    # A nullable dtype formats the identifier 7 as "7", not "7.0", if the column contains NaN.
    names = [
        f"row {number}" if pd.isna(name) else str(name)
        for number, name in enumerate(name_column.convert_dtypes(), start=1)
    ]
    index = pd.Index(names, name=name_column.name)
    if index.has_duplicates:
        duplicate_names = index[index.duplicated()].unique()
        notes.append(f"Kept all samples with duplicate names: {listed(duplicate_names)}.")
    return index
