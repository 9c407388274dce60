"""NMF compared with scikit-learn's, each with its default parameters.

Pixels are scaled to [0, 1], because on larger values scikit-learn stops long before convergence.
"""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from statistics import geometric_mean
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import decomposition
from sklearn.datasets import load_digits, load_iris
from sklearn.exceptions import ConvergenceWarning

from benchmarks.harness import (
    Row,
    compare_outputs,
    measure_peak_memory,
    require_parity,
    time_interleaved,
    time_rejection,
)
from benchmarks.svd_baseline import load_tfidf_matrix
from dimred_lib import NMF
from dimred_lib.datasets import load_blood_cells, load_faces, load_mnist


def run_benchmarks() -> Iterator[Row]:
    digits, faces, tfidf = load_digits().data, load_faces()[0] / 255, load_tfidf_matrix()
    rows = []
    for data_name, D, ranks in [
        ("digits", digits, (10, 25)),
        ("faces", faces, (16, 49)),
        ("text", tfidf, (10, 20)),
        ("cells", load_blood_cells()[0].to_numpy(float), (8, 20)),
    ]:
        for k in ranks:
            rows.append(replace(_time_fit(data_name, D, NMF(k))[0], min_speedup=1))
            yield rows[-1]
    yield Row(
        "Geometric mean of those eight",
        geometric_mean(row.seconds for row in rows),
        "default",
        geometric_mean(row.baseline_seconds or 0 for row in rows),
        min_speedup=3,
        is_accurate=all(row.is_accurate for row in rows),
    )

    mnist = load_mnist()[0]
    yield from _time_at_equal_error("iris", load_iris().data, 2)
    yield from _time_at_equal_error("square", _make_low_rank_matrix(1000, 1000, 10), 10)
    yield from _time_at_equal_error("very wide", _make_low_rank_matrix(50, 50_000, 5), 5)
    yield from _time_at_equal_error("narrow", _make_low_rank_matrix(200_000, 10, 4), 4)
    yield from _time_at_equal_error("k near the rank", digits, 60)
    yield from _time_at_equal_error("a DataFrame", pd.DataFrame(digits), 10)
    yield from _time_at_equal_error("MNIST in float32", mnist[:10_000].astype("float32") / 255, 20)
    yield from _time_at_equal_error("ten times the digits", np.tile(digits, (10, 1)), 10)
    yield _time_transform("digits", digits, digits)
    yield _time_transform("one digit", digits, digits[:1])
    yield _time_transform("MNIST", mnist[:1000] / 255, mnist[:20_000] / 255)
    yield _time_transform("text", tfidf[:2000], tfidf)
    identity = sparse.eye_array(1_000_000, format="csr")
    name = "Refusing 500,000 factors of a sparse 1,000,000 × 1,000,000"
    yield time_rejection(name, partial(NMF(500_000).fit, identity), max_seconds=1)


def _make_low_rank_matrix(n: int, d: int, k: int) -> np.ndarray:
    """Return a non-negative n × d matrix of rank k, plus uniform noise."""
    rng = np.random.default_rng(0)
    return rng.random((n, k)) @ rng.random((k, d)) + 0.1 * rng.random((n, d))


def _time_fit(data_name: str, D: Any, model: NMF) -> tuple[Row, float]:
    """Return the row for fitting `model`, and scikit-learn's reconstruction error."""
    baseline = decomposition.NMF(model.n_components, random_state=0)
    fits = partial(model.fit, D), partial(baseline.fit, D)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        timing, baseline_timing = time_interleaved(*fits, budget_seconds=2)
        memory, baseline_memory = map(measure_peak_memory, fits)
    error_ratio = model.reconstruction_err_ / baseline.reconstruction_err_
    row = Row(
        f"{data_name}, {D.shape[0]:,} × {D.shape[1]:,}, k = {model.n_components}",
        timing.seconds,
        "default",
        baseline_timing.seconds,
        accuracy=f"error {error_ratio:.3f} of theirs",
        memory=memory,
        baseline_memory=baseline_memory,
        is_accurate=error_ratio <= 1.01,
    )
    return row, baseline.reconstruction_err_


def _time_at_equal_error(data_name: str, D: Any, k: int) -> Iterator[Row]:
    """Time the default fit. If its error is 1% lower, also time it to the baseline's error."""
    model = NMF(k)
    row, baseline_error = _time_fit(data_name, D, model)
    if model.reconstruction_err_ < 0.99 * baseline_error:
        yield row
        max_iter = 1 + int(np.argmax(model.cost_history_ <= baseline_error))
        truncated_model = NMF(k, max_iter=max_iter, tol=0)
        row = _time_fit(f"{data_name}, stopped at their error", D, truncated_model)[0]
    yield require_parity(row)


def _time_transform(data_name: str, D_train: Any, D: Any) -> Row:
    """Time both estimators as they solve for W with the same H."""
    model, baseline = NMF(10).fit(D_train), decomposition.NMF(10, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        baseline.fit(D_train).components_ = model.components_
        row = compare_outputs(
            f"`transform`, {data_name}, k = 10",
            partial(model.transform, D),
            "`transform`",
            partial(baseline.transform, D),
            lambda actual, expected: np.linalg.norm(actual - expected) / np.linalg.norm(expected),
            tolerance=0.01,
            budget_seconds=1,
        )
    return require_parity(row)
