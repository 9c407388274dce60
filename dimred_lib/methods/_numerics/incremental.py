"""Accumulate the mean and the scatter matrix of samples that arrive in batches (lecture 12).

The union of two groups of a and b samples, whose means differ by δ, has the scatter matrix
S = S₁ + S₂ + ab/(a + b) δᵀδ. So a batch can be merged exactly and then discarded.
"""

from typing import Any, Self

import numpy as np
from scipy import sparse

from dimred_lib.methods._numerics.blockwise import (
    compute_column_means,
    compute_scatter_matrix,
    iter_product_blocks,
    subtract_mean,
)
from dimred_lib.methods._numerics.memory import require_memory
from dimred_lib.methods._numerics.precision import check_sum_of_squares
from dimred_lib.methods._numerics.spectrum import Spectrum
from dimred_lib.methods._numerics.validation import MatrixLike

# Samples are buffered up to this size, so a small data set loses no accuracy to the scatter matrix.
MAX_BUFFER_BYTES = 2**23


class ScatterAccumulator:
    """The samples added so far, in two groups: those already merged, and those in the buffer."""

    def __init__(self, d: int) -> None:
        self.sample_count, self.mean = 0, np.zeros(d)  # of both groups
        self.merged_count, self.merged_mean = 0, np.zeros(d)
        # The merged samples have the scatter matrix `scatter` + RᵀR, where R is `initial_factor`.
        self.scatter: np.ndarray | None = None
        self.initial_factor = np.empty((0, d))
        self.buffer: list[np.ndarray] = []
        self.buffer_bytes = 0

    @classmethod
    def from_spectrum(cls, spectrum: Spectrum, mean: np.ndarray, n: int) -> Self:
        """Continue from the SVD of n centred samples: ΣVᵀ has the same scatter matrix."""
        if len(spectrum.vectors) < min(n, len(mean)):
            raise ValueError(
                f"This PCA holds only {len(spectrum.vectors)} of the {min(n, len(mean))} "
                "components, because `fit` computed no more or because it was pickled, and an "
                "exact update needs all of them. "
                "Create a new PCA, and pass every batch to `partial_fit`."
            )
        accumulator = cls(len(mean))
        accumulator.sample_count = accumulator.merged_count = n
        accumulator.mean = accumulator.merged_mean = mean
        accumulator.initial_factor = np.sqrt(spectrum.eigenvalues)[:, None] * spectrum.vectors
        return accumulator

    def add_samples(self, D: MatrixLike) -> None:
        """Buffer the rows of D; merge the buffer once it exceeds MAX_BUFFER_BYTES and d rows."""
        n, d = D.shape
        require_memory(
            6 * d * min(self.sample_count + n, d),
            f"Fitting a {self.sample_count + n:,} × {d:,} matrix in batches",
            "Use `fit` on a sparse matrix, or use fewer features.",
        )
        for rows in iter_product_blocks(n, d):
            block = D[rows].toarray() if sparse.issparse(D) else D[rows].copy()
            self.buffer.append(block)
            self.buffer_bytes += block.nbytes
            self.sample_count += len(block)
            weight = len(block) / self.sample_count
            self.mean = self.mean + weight * (compute_column_means(block) - self.mean)
            if self.buffer_bytes > MAX_BUFFER_BYTES and self.sample_count - self.merged_count > d:
                self._merge_buffer()

    def compute_factor(self) -> np.ndarray:
        """Return R with few rows and RᵀR = the scatter matrix. R has the Σ and V of D − μ."""
        if self.buffer and self.scatter is not None:
            self._merge_buffer()
        factors = [self.initial_factor]
        if self.scatter is not None:
            factors.append(_factorise_scatter_matrix(self.scatter))
        if self.buffer:
            D, mean, correction = self._stack_buffer()
            factors += [subtract_mean(D, mean), correction[None]]
        return np.vstack(factors)

    def __getstate__(self) -> dict[str, Any]:
        """Merge the buffer, so that a pickle holds no samples."""
        if self.buffer and self.scatter is not None:
            self._merge_buffer()
        elif self.buffer:
            # ΣVᵀ is as accurate as the samples, which cannot be recovered from it without U.
            R = np.linalg.qr(self.compute_factor(), mode="r")  # the SVD would also compute U
            _, sigma, Vt = np.linalg.svd(R, full_matrices=False)
            self.initial_factor = (sigma[:, None] * Vt)[: self.sample_count]
            self._clear_buffer()
        return vars(self)

    @np.errstate(over="ignore", invalid="ignore")  # check_sum_of_squares reports an overflow
    def _merge_buffer(self) -> None:
        D, mean, correction = self._stack_buffer()
        S = compute_scatter_matrix(D, mean) + np.outer(correction, correction)
        self.scatter = S if self.scatter is None else self.scatter + S
        self._clear_buffer()

    def _clear_buffer(self) -> None:
        self.merged_count, self.merged_mean = self.sample_count, self.mean
        self.buffer, self.buffer_bytes = [], 0

    def _stack_buffer(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the buffered samples, their mean, and the correction √(ab/(a + b)) δ."""
        D = np.vstack(self.buffer)
        mean = compute_column_means(D)
        weight = np.sqrt(self.merged_count * len(D) / self.sample_count)
        return D, mean, weight * (mean - self.merged_mean)


def _factorise_scatter_matrix(S: np.ndarray) -> np.ndarray:
    """Return R with RᵀR = S. Scaling S to a unit diagonal keeps small-scale features accurate."""
    check_sum_of_squares(np.trace(S), S)
    scales = np.sqrt(np.diag(S))
    divisors = np.where(scales > 0, scales, 1)
    eigenvalues, eigenvectors = np.linalg.eigh(S / np.outer(divisors, divisors))
    # Linearly dependent features leave eigenvalues that are only rounding error.
    eigenvalues[eigenvalues < 1e-14 * eigenvalues[-1]] = 0
    return np.sqrt(eigenvalues)[:, None] * eigenvectors.T * scales
