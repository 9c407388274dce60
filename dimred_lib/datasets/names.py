"""Format the names of samples and features for messages and figures."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from dimred_lib._formatting import format_truncated_list
from dimred_lib.datasets._tables.strings import deduplicate_names, truncate_end, truncate_middle

__all__ = ["captions", "format_name", "listed"]


def listed(items: Iterable[object], most: int = 8) -> str:
    """Format items as a comma-separated list for a message.

    Parameters
    ----------
    items : iterable
        The items to format. Strings are quoted, and truncated to 60 characters.
    most : int, default=8
        The maximum number of items to show.

    Returns
    -------
    str
        The first `most` items, followed by the count of the omitted items if there are any.

    Examples
    --------
    >>> from dimred_lib.datasets.names import listed
    >>> print(listed(["age", 2010, "height", "weight"], most=2))
    'age', 2010 and 2 more
    """
    return format_truncated_list(
        (repr(truncate_end(item)) if isinstance(item, str) else item for item in items), most
    )


def format_name(name: Any) -> str:
    """Convert the name of a sample, feature or class to text.

    Parameters
    ----------
    name : object
        The name.

    Returns
    -------
    str
        ``"(none)"`` for a missing value. A whole number has no decimal point, although pandas
        stores integers as floats in a column that has a missing value.

    Examples
    --------
    >>> from dimred_lib.datasets.names import format_name
    >>> [format_name(name) for name in (10.0, 2.5, float("nan"), "1.0")]
    ['10', '2.5', '(none)', '1.0']
    """
    if pd.api.types.is_scalar(name) and pd.isna(name):
        return "(none)"
    return str(name).removesuffix(".0") if pd.api.types.is_float(name) else str(name)


def captions(names: Iterable[Any], width: int = 24) -> list[str]:
    """Shorten names for use as labels in a figure.

    A long name is truncated in the middle, because such names often differ only at one end.
    Equal names get equal captions, and distinct names get distinct captions.

    Parameters
    ----------
    names : iterable
        The names, which ``format_name`` converts to text.
    width : int, default=24
        The maximum length of a caption, excluding a suffix such as ``(2)`` that is appended
        when distinct names are equal after truncation.

    Returns
    -------
    list of str
        One caption per name.

    Examples
    --------
    >>> from dimred_lib.datasets.names import captions
    >>> captions(["systolic blood pressure 2024", "age", None], width=12)
    ['systo…e 2024', 'age', '(none)']
    """
    if width < 1:
        raise ValueError(f"width must be >= 1, got {width}.")
    strings = [format_name(name) for name in names]
    unique_strings = list(dict.fromkeys(strings))
    truncated = [truncate_middle(" ".join(name.split()), width) for name in unique_strings]
    caption_by_name = dict(zip(unique_strings, deduplicate_names(truncated), strict=True))
    return [str(caption_by_name[name]) for name in strings]
