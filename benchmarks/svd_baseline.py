"""Reference singular values, and the comparison that the PCA and SVD benchmarks share."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.harness import Row, measure_peak_memory, time_interleaved
from dimred_lib.datasets import load_state_of_the_union

TOLERANCE = 1e-6


@cache
def load_tfidf_matrix() -> sparse.csr_matrix:
    """Return the tf-idf weights of the State of the Union paragraphs."""
    vectorizer = TfidfVectorizer(min_df=5, stop_words="english")
    return vectorizer.fit_transform(load_state_of_the_union()["text"])


def compute_singular_values(D: Any, centre: bool = True) -> np.ndarray:
    """Return the singular values of `D` from the thin SVD in float64."""
    B = np.array(D, dtype=float)
    return np.linalg.svd(B - B.mean(axis=0) if centre else B, compute_uv=False)


def compute_relative_error(model: Any, singular_values: np.ndarray) -> float:
    """Return the largest relative error in σ², among the values above 1e-9 of their sum."""
    actual, squared_values = model.singular_values_**2, singular_values**2
    expected = squared_values[: len(actual)]
    is_significant = expected > 1e-9 * squared_values.sum()
    return float(np.abs(actual[is_significant] / expected[is_significant] - 1).max())


def compare_fits(
    name: str,
    fit: Callable[[], Any],
    baseline: str,
    fit_baseline: Callable[[], Any],
    singular_values: np.ndarray | None = None,
    *,
    min_speedup: float | None = None,
    budget_seconds: float = 3,
    trace_baseline: bool = True,
) -> Row:
    """Time two fits. The reference is `singular_values`, or the baseline's values if it is None."""
    timing, baseline_timing = time_interleaved(fit, fit_baseline, budget_seconds=budget_seconds)
    if singular_values is None:
        error = compute_relative_error(timing.result, baseline_timing.result.singular_values_)
        accuracy = f"differ by {error:.0e}"
    else:
        error = compute_relative_error(timing.result, singular_values)
        baseline_error = compute_relative_error(baseline_timing.result, singular_values)
        accuracy = f"error {error:.0e} against {baseline_error:.0e}"
    return Row(
        name,
        timing.seconds,
        baseline,
        baseline_timing.seconds,
        min_speedup=min_speedup,
        accuracy=accuracy,
        memory=measure_peak_memory(fit),
        baseline_memory=measure_peak_memory(fit_baseline) if trace_baseline else None,
        is_accurate=error <= TOLERANCE,
    )
