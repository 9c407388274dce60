"""Deduplication of column names, and validation of the arguments that refer to columns."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

from dimred_lib.datasets._tables.strings import deduplicate_names
from dimred_lib.datasets.names import listed


def deduplicate_column_names(names: Iterable[object], notes: list[str]) -> list[object]:
    """Make `names` unique, and append a note that lists the new names."""
    names = list(names)
    unique_names = deduplicate_names(names)
    original_names = set(names)
    if new_names := [name for name in unique_names if name not in original_names]:
        notes.append(f"Renamed duplicate columns to {listed(new_names)}.")
    return unique_names


def ensure_list(value: Any) -> list[Any]:
    """Convert an argument that is None, a scalar, a string or an iterable to a list."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(value)
    return [] if value is None else [value]


def check_columns_exist(names: Iterable[object], columns: list[Any], parameter: str) -> None:
    """Raise a ValueError, which suggests the closest match, if a name is not in `columns`."""
    column_set = set(columns)
    for name in names:
        if name not in column_set:
            if matches := get_close_matches(str(name), list(map(str, columns)), n=1):
                advice = f"Did you mean {matches[0]!r}?"
            else:
                advice = f"The columns are {listed(columns, 20)}."
            raise ValueError(f"{parameter} must refer to a column, got {name!r}. {advice}")
