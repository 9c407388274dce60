"""Blockwise arithmetic on the centred data matrix D − μ.

Each block is cast to float64 and centred before any product is formed. So uint8 cannot overflow,
a large mean causes no catastrophic cancellation, and no second copy of D is allocated. Where it
loses no significant digits, the mean is subtracted afterwards instead, from the small result.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from dimred_lib.methods._numerics.blocking import BLOCK_SIZE, iter_blocks
from dimred_lib.methods._numerics.validation import MatrixLike

MAX_PRODUCT_BLOCK_SIZE = 32 * BLOCK_SIZE  # entries: 64 MB of float64
MAX_SPARSE_PRODUCT_DENSITY = 0.05  # above this density, products of dense blocks are faster
# A precision bound, not a block size: float32 represents integers exactly up to 2²⁴, and the
# product of two uint8 values shifted by −128 is at most 128². So a sum of 1024 of them is exact.
MAX_EXACT_FLOAT32_ROWS = 2**24 // 128**2
FULL_SLICE = slice(None)


def iter_product_blocks(item_count: int, item_size: int) -> Iterator[slice]:
    """Partition rows or columns into blocks long enough for a matrix product to be efficient."""
    min_length = min(4 * item_size, 2048, MAX_PRODUCT_BLOCK_SIZE // item_size)
    return iter_blocks(item_count, item_size, min_length)


def iter_columns(D: MatrixLike) -> Iterator[np.ndarray]:
    """Yield each column of D as a new dense float64 array."""
    n, d = D.shape
    D = D.tocsc() if sparse.issparse(D) else D
    # Reading one column traverses its whole block, so the block is as narrow as is worth copying.
    for columns in iter_blocks(d, item_size=16 * n, min_length=16):
        block = D[:, columns].toarray() if sparse.issparse(D) else D[:, columns].copy()
        for column in block.T:
            yield column.astype(float)


def subtract_mean(
    D: MatrixLike, mean: np.ndarray, rows: slice = FULL_SLICE, columns: slice = FULL_SLICE
) -> np.ndarray:
    """Return D − μ, or one block of it, as a new dense float64 array."""
    block = D[rows, columns]
    block = block.astype(float).toarray() if sparse.issparse(D) else block.astype(float)
    if mean.any():
        block -= mean[columns]
    return block


def compute_column_means(D: MatrixLike) -> np.ndarray:
    """Return μ to full precision, so that a constant column is exactly zero after centring."""
    n = D.shape[0]
    can_use_product = sparse.issparse(D) or D.dtype == float  # a product would copy other dtypes
    mean = np.ones(n) @ D / n if can_use_product else D.mean(axis=0, dtype=float)
    # A long sum accumulates rounding error. That matters only in a column whose values, and so
    # its first value, are all close to their mean. There, add the mean of the residuals.
    first_residuals = subtract_mean(D, mean, slice(1))[0]
    indices = np.flatnonzero(np.abs(first_residuals) < 1e-4 * np.abs(mean))
    if len(indices):
        residual_sums = (
            subtract_mean(D[rows, indices], mean[indices]).sum(0)
            for rows in iter_product_blocks(n, len(indices))
        )
        mean[indices] += sum(residual_sums) / n
    return mean


def sum_squared_deviations(D: MatrixLike, mean: np.ndarray) -> np.ndarray:
    """Return the sum of squares of each column of D − μ."""
    n, d = D.shape
    if sparse.issparse(D):
        stored_sums = np.bincount(D.indices, (D.data - mean[D.indices]) ** 2, d)
        zero_counts = n - np.bincount(D.indices, minlength=d)
        return stored_sums + zero_counts * mean**2
    blocks = (subtract_mean(D, mean, rows) for rows in iter_product_blocks(n, d))
    return sum((np.einsum("ij,ij->j", block, block) for block in blocks), np.zeros(d))


def centre_large_mean_columns(D: MatrixLike, mean: np.ndarray) -> tuple[MatrixLike, np.ndarray]:
    """Return a float64 matrix without large column means, and the mean that remains in it.

    Their difference is still D − μ. Centring would make a sparse matrix dense. But a column with
    many zeros has a small mean relative to its standard deviation, so only the others are centred.
    """
    if not sparse.issparse(D):
        return (D, mean) if _can_skip_centring(D, mean) else (subtract_mean(D, mean), 0 * mean)
    D, shift = D.astype(float, copy=False), np.where(_find_large_mean_columns(D, mean), mean, 0)
    if shift.any():
        D = D - sparse.csr_array(np.ones((D.shape[0], 1))) @ sparse.csr_array(shift[None])
    return D, mean - shift


def compute_scatter_matrix(D: MatrixLike, mean: np.ndarray) -> np.ndarray:
    """Return the d × d matrix (D − μ)ᵀ(D − μ). `mean` must be the mean of D, or zero."""
    n, d = D.shape
    if _has_low_density(D):
        D, mean = centre_large_mean_columns(D, mean)
        return (D.T @ D).toarray() - np.outer(n * mean, mean)
    if _can_skip_centring(D, mean):
        return D.T @ D - np.outer(n * mean, mean)
    if D.dtype == np.uint8 and not sparse.issparse(D):
        return _compute_uint8_scatter_matrix(D, mean)
    S = np.zeros((d, d))
    for rows in iter_product_blocks(n, d):
        S += _compute_cross_product(subtract_mean(D, mean, rows))
    return S


def compute_gram_matrix(D: MatrixLike, mean: np.ndarray) -> np.ndarray:
    """Return the n × n matrix (D − μ)(D − μ)ᵀ."""
    n, d = D.shape
    if _has_low_density(D):
        D, mean = centre_large_mean_columns(D, mean)
        mean_products = D @ mean
        return (D @ D.T).toarray() - mean_products - mean_products[:, None] + mean @ mean
    G = np.zeros((n, n))
    for columns in iter_product_blocks(d, n):
        G += _compute_cross_product(subtract_mean(D, mean, columns=columns).T)
    return G


def project_centred(D: MatrixLike, mean: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Return (D − μ)Vₖ, the coordinates of each sample along the rows of `axes` = Vₖᵀ."""
    if sparse.issparse(D):
        D, mean = centre_large_mean_columns(D, mean)
    elif not _can_skip_centring(D, mean):
        scores = np.empty((D.shape[0], len(axes)))
        for rows in iter_product_blocks(*D.shape):
            np.matmul(subtract_mean(D, mean, rows), axes.T, out=scores[rows])
        return scores
    scores = D @ axes.T
    scores -= axes @ mean
    return scores


def multiply_centred_left(D: MatrixLike, mean: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return Uₖᵀ(D − μ): a linear combination of the samples for each row of `weights` = Uₖᵀ."""
    n, d = D.shape
    if sparse.issparse(D):
        D, mean = centre_large_mean_columns(D, mean)
        return weights @ D - np.outer(weights.sum(axis=1), mean)
    product = np.empty((len(weights), d))
    for columns in iter_product_blocks(d, n):
        np.matmul(weights, subtract_mean(D, mean, columns=columns), out=product[:, columns])
    return product


def _compute_uint8_scatter_matrix(D: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """Return the scatter matrix from float32 products, which are exact here and twice as fast."""
    n, d = D.shape
    S, column_sums = np.zeros((d, d)), np.zeros(d)
    for start in range(0, n, MAX_EXACT_FLOAT32_ROWS):
        block = np.subtract(D[start : start + MAX_EXACT_FLOAT32_ROWS], 128, dtype=np.float32)
        S += block.T @ block
        column_sums += block.sum(axis=0)
    # Move the origin from 128 to μ: first by an integer, which is exact, then by the remainder.
    shift, remainder = mean.round() - 128, mean - mean.round()
    S += np.outer(n * shift - column_sums, shift) - np.outer(shift, column_sums)
    return S - np.outer(n * remainder, remainder)


def _find_large_mean_columns(D: MatrixLike, mean: np.ndarray) -> np.ndarray:
    """Return a mask of the columns where ``|μ|`` exceeds two (estimated) standard deviations."""
    subsample = D[::64]
    return subsample.shape[0] * mean**2 > 4 * sum_squared_deviations(subsample, mean)


def _can_skip_centring(D: MatrixLike, mean: np.ndarray) -> bool:
    """Return whether a product can use D uncentred, with no copy and no loss of accuracy."""
    is_contiguous_float64 = not sparse.issparse(D) and D.dtype == float and D.flags.forc
    return is_contiguous_float64 and not _find_large_mean_columns(D, mean).any()


def _compute_cross_product(block: np.ndarray) -> np.ndarray:
    return block.T @ block


def _has_low_density(D: MatrixLike) -> bool:
    return sparse.issparse(D) and D.nnz < MAX_SPARSE_PRODUCT_DENSITY * D.shape[0] * D.shape[1]
