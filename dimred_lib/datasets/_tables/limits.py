"""Size limits of ``load_table``, which holds the whole file in memory as strings."""

MAX_BYTES = 250_000_000  # For an xlsx file, this applies to the uncompressed size.
MAX_CELLS = 50_000_000


def check_byte_count(byte_count: int, unit: str = "bytes") -> None:
    """Raise a ValueError if `byte_count` exceeds ``MAX_BYTES``."""
    if byte_count > MAX_BYTES:
        raise ValueError(_format_limit_error(byte_count, MAX_BYTES, unit))


def check_cell_count(cell_count: int) -> None:
    """Raise a ValueError if `cell_count` exceeds ``MAX_CELLS``."""
    if cell_count > MAX_CELLS:
        raise ValueError(_format_limit_error(cell_count, MAX_CELLS, "cells"))


def _format_limit_error(size: int, limit: int, unit: str) -> str:
    return (
        f"The file has {size:,} {unit}, but load_table reads at most {limit:,}. Save a subset of "
        "the data, or read the file in blocks as lecture 12 does."
    )
