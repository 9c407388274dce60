"""LLE compared with scikit-learn's, both with 12 neighbours.

Accuracy is the sine of the largest principal angle between the two embeddings. Peak memory
excludes the sparse LU factors of both, because tracemalloc does not see SuperLU's allocations.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import subspace_angles
from sklearn.manifold import LocallyLinearEmbedding

from benchmarks.harness import (
    Row,
    compare_outputs,
    require_parity,
    time_interleaved,
    time_rejection,
)
from dimred_lib import LLE
from dimred_lib.datasets import load_faces, load_mnist, make_swiss_roll

BaselineLLE = partial(LocallyLinearEmbedding, n_neighbors=12, random_state=0)


def run_benchmarks() -> Iterator[Row]:
    for n in (1000, 5000, 20_000, 50_000):
        yield replace(_time_fit("Swiss roll", make_swiss_roll(n)[0]), min_speedup=5)
    mnist = load_mnist()[0]
    for n in (2000, 5000):
        yield replace(_time_fit("MNIST", mnist[:n] / 255), min_speedup=2)

    rng, roll = np.random.default_rng(0), make_swiss_roll(10_000)[0]
    yield require_parity(_time_fit("small", rng.normal(size=(150, 4))))
    yield require_parity(_time_fit("square", mnist[:784] / 255))
    yield require_parity(_time_fit("faces", load_faces()[0] / 255))
    yield require_parity(_time_fit("a roll in many columns", roll @ rng.normal(size=(3, 30))))
    yield require_parity(_time_fit("a DataFrame", pd.DataFrame(roll)))
    yield require_parity(_time_fit("MNIST in float32", mnist[:2000].astype("float32") / 255))
    yield require_parity(_time_fit("many dimensions", mnist[:2000] / 255, k=50))
    yield _time_transform("Swiss roll", roll, make_swiss_roll(10_000, seed=1)[0])
    yield _time_transform("one point", roll, make_swiss_roll(1, seed=1)[0])
    yield _time_transform("MNIST", mnist[:2000] / 255, mnist[2000:4000] / 255)
    for n in (500, 1000, 5000):
        (timing,) = time_interleaved(partial(LLE().fit, make_swiss_roll(n)[0]), repeats=9)
        yield Row(f"Swiss roll, {n:,} × 3, k = 2, selecting K", timing.seconds)
    (timing,) = time_interleaved(partial(LLE().fit, make_swiss_roll(200_000)[0]), repeats=1)
    yield Row("Swiss roll, 200,000 × 3, k = 2", timing.seconds)
    yield time_rejection("Refusing MNIST, 60,000 × 784", partial(LLE().fit, mnist), max_seconds=3)


def _time_fit(data_name: str, D: Any, k: int = 2) -> Row:
    name = f"{data_name}, {D.shape[0]:,} × {D.shape[1]:,}, k = {k}"
    fit = partial(LLE(k, n_neighbors=12).fit_transform, D)
    fit_baseline = partial(BaselineLLE(n_components=k).fit_transform, D)
    return compare_outputs(name, fit, "default", fit_baseline, _compute_sine, 1e-3, repeats=9)


def _time_transform(data_name: str, D_train: np.ndarray, D: np.ndarray) -> Row:
    row = compare_outputs(
        f"`transform`, {data_name}, {len(D):,} × {D.shape[1]:,}",
        partial(LLE(n_neighbors=12).fit(D_train).transform, D),
        "`transform`",
        partial(BaselineLLE().fit(D_train).transform, D),
        _compute_sine,
        tolerance=1e-3,
        repeats=9,
    )
    return require_parity(row)


def _compute_sine(actual: np.ndarray, expected: np.ndarray) -> float:
    return np.sin(subspace_angles(actual, expected).max())
