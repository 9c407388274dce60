"""A mutant is stopped before an operation that would allocate a huge array."""

import ast

import numpy as np
import pytest

from dimred_lib.exercises._engine.diagnosis.mutation import Program
from dimred_lib.exercises._engine.monitoring import LimitExceeded


@pytest.mark.parametrize(
    "expression",
    [
        "x[:, None] - y",
        "x[:, None] == y",
        "x[:, None] @ y[None]",
        "np.minimum(x[:, None], y)",
        "np.outer(x, y)",
        "np.subtract.outer(y, x)",
        "np.diag(x)",
        "np.array([y - (a + a) for a in (x[:, None],)])",
    ],
)
def test_operation_is_unchanged_on_small_arrays_and_stopped_on_large_ones(expression):
    tree = ast.parse(f"def answer(x, y):\n    return {expression}")
    function = Program(tree, "answer", {"np": np}).build_function({})
    x, y = np.arange(3.0), np.array([2.0, 1, 5])
    np.testing.assert_array_equal(function(x, y), eval(expression, {"np": np, "x": x, "y": y}))
    with pytest.raises(LimitExceeded):
        function(np.ones(2000), np.ones(2000))
