"""The rule that selects the SVD solver."""

import numpy as np
import pytest
from scipy import sparse

from dimred_lib.methods._numerics.solver_selection import select_solver

SPARSE_IDENTITY = sparse.eye_array(1500, format="csr")


@pytest.mark.parametrize(
    ("D", "n_components", "expected"),
    [
        (np.ones((500, 100)), 2, "thin_svd"),
        (np.ones((501, 100)), 2, "eigh"),
        (np.ones((100, 501)), 2, "eigh"),
        (SPARSE_IDENTITY, 2, "lanczos"),
        (SPARSE_IDENTITY, 1000, "eigh"),
        (SPARSE_IDENTITY, 0.5, "eigh"),
    ],
    ids=["small", "tall", "wide", "few components", "many components", "variance ratio"],
)
def test_solver_depends_on_the_size_and_on_n_components(D, n_components, expected):
    assert select_solver(D, n_components) == expected
