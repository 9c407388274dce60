"""PCA and the truncated SVD compared with scikit-learn's, on the course's data sets.

Accuracy is the largest relative error in a variance, against the thin SVD in float64.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn import decomposition

from benchmarks.harness import Row, measure_peak_memory
from benchmarks.svd_baseline import compare_fits, compute_singular_values, load_tfidf_matrix
from dimred_lib import PCA, TruncatedSVD
from dimred_lib.datasets import load_faces, load_mnist


def run_benchmarks() -> Iterator[Row]:
    yield from _time_mnist()
    faces = load_faces()[0]
    singular_values = compute_singular_values(faces)
    for k in (50, None):
        name = f"PCA, faces, k = {k or 'all'}"
        fit, fit_default = partial(PCA(k).fit, faces), partial(decomposition.PCA(k).fit, faces)
        yield compare_fits(name, fit, "default", fit_default, singular_values, min_speedup=3)
    tfidf = load_tfidf_matrix()
    for k in (10, 100):
        name, fit = f"Truncated SVD, sparse text, k = {k}", partial(TruncatedSVD(k).fit, tfidf)
        arpack = decomposition.TruncatedSVD(k, algorithm="arpack", random_state=0)
        fit_arpack = partial(arpack.fit, tfidf)
        yield compare_fits(name, fit, '`algorithm="arpack"`', fit_arpack, min_speedup=1)
        fit_default = partial(decomposition.TruncatedSVD(k, random_state=0).fit, tfidf)
        yield compare_fits(name, fit, "default, approximate", fit_default, arpack.singular_values_)


def _time_mnist() -> Iterator[Row]:
    D = load_mnist()[0]
    singular_values = compute_singular_values(D)
    name, fit = "PCA, MNIST 60,000 × 784 uint8, 95%", partial(PCA(0.95).fit, D)
    fit_default = partial(decomposition.PCA(0.95).fit, D)
    row = compare_fits(
        name, fit, "default", fit_default, singular_values, min_speedup=1, budget_seconds=5
    )
    yield replace(row, max_memory=(row.baseline_memory or 0) / 10)
    fit_full = partial(decomposition.PCA(0.95, svd_solver="full").fit, D)
    yield compare_fits(name, fit, '`svd_solver="full"`', fit_full, singular_values, min_speedup=12)

    def fit_in_blocks(model: Any, row_count: int = len(D)) -> Any:
        for start in range(0, row_count, 600):
            model.partial_fit(D[start : start + 600])
        assert np.isfinite(model.components_).all()  # PCA computes components_ on first access
        return model

    row = compare_fits(
        "PCA, MNIST in blocks of 600 rows, k = 154",
        lambda: fit_in_blocks(PCA(154)),
        "`IncrementalPCA`",
        lambda: fit_in_blocks(decomposition.IncrementalPCA(154)),
        singular_values,
        min_speedup=15,
        trace_baseline=False,
    )
    # IncrementalPCA allocates the same arrays for every block, so five blocks reach its peak.
    memory = measure_peak_memory(lambda: fit_in_blocks(decomposition.IncrementalPCA(154), 3000))
    yield replace(row, baseline_memory=memory)
    yield compare_fits(
        "Truncated SVD, MNIST, k = 50",
        partial(TruncatedSVD(50).fit, D),
        "default",
        partial(decomposition.TruncatedSVD(50, random_state=0).fit, D),
        compute_singular_values(D, centre=False),
        min_speedup=4,
    )
