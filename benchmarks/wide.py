"""`fit` and `transform` of PCA compared with scikit-learn's, on other shapes and input types.

The baseline is the fastest of scikit-learn's solvers that is as accurate. Where its default solver
is approximate, that solver gets an additional row without a target.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import decomposition
from sklearn.datasets import load_iris

from benchmarks.harness import Row, compare_outputs, require_parity, time_rejection
from benchmarks.svd_baseline import compare_fits, load_tfidf_matrix
from dimred_lib import PCA
from dimred_lib.datasets import load_faces, load_mnist


def run_benchmarks() -> Iterator[Row]:
    digits, tfidf = load_mnist()[0], load_tfidf_matrix()
    scaled = digits / 255
    yield from _time_fit("iris", load_iris().data, 2, "full")
    yield from _time_fit("narrow", _make_matrix(1_000_000, 20), 2, "covariance_eigh")
    yield from _time_fit("square", _make_matrix(2000, 2000), 10, "arpack", add_default=True)
    yield from _time_fit(
        "square", _make_matrix(1500, 1500), 100, "covariance_eigh", add_default=True
    )
    yield from _time_fit("k near the rank", _make_matrix(1000, 1000), 990, "full")
    yield from _time_fit("very wide", _make_matrix(100, 100_000), 10, "arpack", add_default=True)
    yield from _time_fit("sparse text", tfidf, 20, "arpack")
    yield from _time_fit("sparse MNIST", sparse.csr_array(scaled[:10_000]), 50, "arpack")
    yield from _time_fit("MNIST in float64", scaled, 50, "covariance_eigh")
    yield from _time_fit("MNIST in float64", scaled, None, "covariance_eigh")
    yield from _time_fit("MNIST as a DataFrame", pd.DataFrame(scaled), 50, "covariance_eigh")
    yield from _time_float32_fit(scaled.astype("float32"))
    yield _time_tiled_fit(digits)
    yield _time_transform("MNIST in uint8", digits[:2000], digits)
    yield _time_transform("MNIST in float64", scaled[:2000], scaled)
    yield _time_transform("one image", scaled[:2000], scaled[:1])
    yield _time_transform("faces", load_faces()[0], load_faces()[0])
    yield _time_transform("sparse text", tfidf[:2000], tfidf)
    fit_identity = partial(PCA().fit, sparse.eye_array(1_000_000, format="csr"))
    yield time_rejection("Refusing all axes of a sparse 1,000,000²", fit_identity, max_seconds=1)


def _make_matrix(n: int, d: int) -> np.ndarray:
    """Return an n × d signal of rank 30 with decaying singular values, plus Gaussian noise."""
    rng = np.random.default_rng(0)
    signal = rng.normal(size=(n, 30)) / np.arange(1, 31) @ rng.normal(size=(30, d))
    return signal + rng.normal(size=(n, d))


def _time_fit(
    data_name: str, D: Any, k: int | None, solver: str, add_default: bool = False
) -> Iterator[Row]:
    name = f"{data_name}, {D.shape[0]:,} × {D.shape[1]:,}, k = {k or 'all'}"
    fit, baseline = partial(PCA(k).fit, D), decomposition.PCA(k, svd_solver=solver, random_state=0)
    row = compare_fits(name, fit, f"`{solver}`", partial(baseline.fit, D), budget_seconds=2)
    yield require_parity(row)
    if add_default:
        fit_default = partial(decomposition.PCA(k, random_state=0).fit, D)
        expected = baseline.singular_values_
        yield compare_fits(
            name, fit, "default, approximate", fit_default, expected, budget_seconds=1
        )


def _time_float32_fit(D: np.ndarray) -> Iterator[Row]:
    """scikit-learn forms DᵀD in float32, which is faster and is inaccurate for a large mean."""
    name, fit = "MNIST in float32, k = 50", partial(PCA(50).fit, D)
    baseline = decomposition.PCA(50, svd_solver="covariance_eigh")
    yield require_parity(
        compare_fits(name, fit, "default, on a float64 copy", lambda: baseline.fit(D.astype(float)))
    )
    fit_default, expected = partial(decomposition.PCA(50).fit, D), baseline.singular_values_
    yield compare_fits(name, fit, "default, in float32", fit_default, expected, budget_seconds=1)


def _time_tiled_fit(digits: np.ndarray) -> Row:
    D = np.tile(digits, (10, 1))
    name = f"MNIST ten times over, {len(D):,} × 784, k = 50"
    fit, fit_default = partial(PCA(50).fit, D), partial(decomposition.PCA(50).fit, D)
    return compare_fits(name, fit, "default", fit_default, min_speedup=1, trace_baseline=False)


def _time_transform(data_name: str, D_train: Any, D: Any) -> Row:
    baseline = decomposition.PCA(50, svd_solver="arpack", random_state=0)
    row = compare_outputs(
        f"`transform`, {data_name}, k = 50",
        partial(PCA(50).fit(D_train).transform, D),
        "`transform`",
        partial(baseline.fit(D_train).transform, D),
        lambda actual, expected: np.abs(actual - expected).max() / np.abs(expected).max(),
        tolerance=1e-6,
    )
    return require_parity(row)
