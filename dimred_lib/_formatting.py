"""Formatting that the error messages of several subpackages share."""

from collections.abc import Iterable


def format_truncated_list(items: Iterable[object], max_count: int = 5) -> str:
    """Join the first `max_count` items with commas, and append the count of the omitted items."""
    strings = [str(item) for item in items]
    omitted_count = len(strings) - max_count
    suffix = f" and {omitted_count:,} more" if omitted_count > 0 else ""
    return ", ".join(strings[:max_count]) + suffix
