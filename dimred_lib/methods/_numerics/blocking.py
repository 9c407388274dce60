"""Partition an array axis into blocks, so that temporary arrays have a bounded size."""

from collections.abc import Iterator

BLOCK_SIZE = 2**18  # entries in a temporary array: 2 MB of float64, which fits in the CPU cache


def iter_blocks(item_count: int, item_size: int, min_length: int = 1) -> Iterator[slice]:
    """Yield slices that partition `item_count` items of `item_size` entries each.

    A block holds about BLOCK_SIZE entries, and at least `min_length` items except for the last.
    """
    length = max(BLOCK_SIZE // item_size, min_length, 1)
    return (slice(start, start + length) for start in range(0, item_count, length))
