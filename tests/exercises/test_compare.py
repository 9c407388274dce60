"""The comparisons of results. The sheets' tests and the docstring examples also cover them."""

import numpy as np

from dimred_lib.exercises.compare import same_factors


def test_same_factors_ignores_the_order_and_scaling_of_components():
    rng = np.random.default_rng(0)
    W, H, scale = rng.random((6, 3)), rng.random((3, 4)), np.array([2, 0.1, 7])
    order = [2, 0, 1]
    assert same_factors((W[:, order] * scale, H[order] / scale[:, None]), (W, H), 1e-6)
    assert not same_factors((W[:, order], H), (W, H), 1e-6)
    assert not same_factors((W * scale, H), (W, H), 1e-6)
