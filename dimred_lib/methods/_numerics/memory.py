"""Raise MemoryError before an allocation that would exceed the available memory."""

from contextlib import suppress
from pathlib import Path

import psutil

CGROUP_MEMORY_LIMIT_PATH = Path("/sys/fs/cgroup/memory.max")
MIN_CHECKED_BYTES = 1e8  # smaller requests are accepted without querying the operating system


def require_memory(entry_count: float, operation: str, advice: str) -> None:
    """Raise MemoryError if `entry_count` float64 values exceed the available memory.

    The message starts with `operation`, a noun phrase, and ends with `advice`, a sentence.
    """
    required_bytes = 8 * entry_count
    if required_bytes <= MIN_CHECKED_BYTES:
        return
    available_bytes = get_available_bytes()
    if required_bytes > available_bytes:
        raise MemoryError(
            f"{operation} needs about {required_bytes / 1e9:,.1f} GB of memory, "
            f"and {available_bytes / 1e9:,.1f} GB is free. {advice}"
        )


def get_available_bytes() -> float:
    """Return the available memory, capped by the cgroup limit of a container such as Binder's."""
    available_bytes = psutil.virtual_memory().available
    with suppress(OSError, ValueError):  # the file is absent, or it contains "max" (no limit)
        limit_bytes = int(CGROUP_MEMORY_LIMIT_PATH.read_text())
        available_bytes = min(available_bytes, limit_bytes - psutil.Process().memory_info().rss)
    return available_bytes
