"""Support answers that apply the general eigensolver `eig` to a symmetric matrix.

`eig` returns a complex dtype. For a repeated eigenvalue, including a repeated 0, it may also return
eigenvectors that are not orthogonal, or conjugate pairs. Whether it does depends on rounding and
on the LAPACK build, so it must not decide a grade.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

EIGH_ADVICE = (
    "For a symmetric matrix, prefer `np.linalg.eigh` to `eig`: it returns real numbers, sorted "
    "eigenvalues, and orthogonal eigenvectors even where an eigenvalue is repeated."
)


@contextmanager
def orthogonalise_eig(answer: Any) -> Iterator[list[np.ndarray]]:
    """Make `eig` return orthonormal real eigenvectors of a symmetric matrix within the block.

    The order of the eigenvalues is kept, so an answer that does not sort them stays wrong. The
    list that is yielded receives each symmetric matrix that is passed to `eig`.
    """
    matrices: list[np.ndarray] = []
    modules = filter(None, map(sys.modules.get, ("numpy.linalg", "scipy.linalg")))
    namespaces = [vars(module) for module in modules]
    solvers = [namespace["eig"] for namespace in namespaces]
    bindings = [
        (namespace, name, value)
        for namespace in [*namespaces, getattr(answer, "__globals__", {})]
        for name, value in namespace.items()
        if any(value is solver for solver in solvers)
    ]
    try:
        for namespace, name, solver in bindings:
            namespace[name] = _wrap_solver(solver, matrices)
        yield matrices
    finally:
        for namespace, name, solver in bindings:
            namespace[name] = solver


def _wrap_solver(solver: Callable[..., Any], matrices: list[np.ndarray]) -> Callable[..., Any]:
    def solve_eigenproblem(a: Any, *arguments: Any, **options: Any) -> Any:
        result, matrix = solver(a, *arguments, **options), np.asarray(a)
        if arguments or options or matrix.ndim != 2:
            return result
        if np.allclose(matrix, matrix.T, rtol=0, atol=1e-12 * np.abs(matrix).max(initial=0)):
            matrices.append(matrix)
            values, vectors = result
            order = np.argsort(values.real)
            values[order], symmetric_vectors = np.linalg.eigh(matrix.real)
            signs = np.where((symmetric_vectors * vectors[:, order].real).sum(axis=0) < 0, -1, 1)
            vectors[:, order] = symmetric_vectors * signs
        return result

    return solve_eigenproblem
