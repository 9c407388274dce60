"""Truncation and deduplication of names."""

from collections.abc import Iterable


def truncate_end(text: str, max_length: int = 60) -> str:
    """Limit `text` to `max_length` characters by replacing its end with an ellipsis."""
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def truncate_middle(text: str, max_length: int) -> str:
    """Limit `text` to `max_length` characters by replacing its middle with an ellipsis."""
    if len(text) <= max_length:
        return text
    suffix_length = max_length // 2
    return f"{text[: max_length - suffix_length - 1]}…{text[len(text) - suffix_length :]}"


def deduplicate_names(names: Iterable[object]) -> list[object]:
    """Append a number to each duplicate name: ``a``, ``a (2)``, ``a (3)``."""
    names = list(names)
    counts = dict.fromkeys(names, 0)
    unique_names = []
    for name in names:
        counts[name] += 1
        unique_name = name
        if counts[name] > 1:
            while (unique_name := f"{name} ({counts[name]})") in counts:
                counts[name] += 1
        unique_names.append(unique_name)
    return unique_names
