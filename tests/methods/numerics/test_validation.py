"""Invalid input raises an error that names the cause, and every valid input type is accepted."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from dimred_lib import PCA, TruncatedSVD
from dimred_lib.methods._numerics.validation import format_columns, validate_matrix
from dimred_lib.methods.choosing_k import parallel_analysis
from dimred_lib.methods.covariance import correlation, covariance, standardise
from dimred_lib.methods.selection import entropies, variances

VALID = pd.DataFrame({"a": [1, 2, 4], "b": [0, 1, 1]})
WITH_NAN = VALID.assign(c=[1, np.nan, 2])
INVALID_INPUTS = {
    "NaN": (WITH_NAN, "missing values .* column 'c'"),
    "NaN in an array": (WITH_NAN.to_numpy(), "missing values .* column 2"),
    "NaN in a slice": (np.repeat(WITH_NAN.to_numpy(), 2, 1)[:, ::2], "missing values .* column 2"),
    "NaN in a sparse matrix": (sparse.csc_array(WITH_NAN), "missing values .* column 2"),
    "None": ([[1, 2], [3, None], [5, 7]], "missing values .* column 1"),
    "NA": (WITH_NAN.convert_dtypes(), "missing values .* column 'c'"),
    "NA among objects": (VALID.assign(c=[1, pd.NA, 2]), "missing values .* column 'c'"),
    "a mask": (np.ma.masked_equal(VALID.to_numpy(), 4), "missing values .* column 0"),
    "infinity": (VALID.assign(c=[1, np.inf, -np.inf]), "infinite values .* column 'c'"),
    "text": (VALID.assign(c=list("xyz")), "text .* column 'c'.*select_dtypes"),
    "categories": (VALID.assign(c=pd.Categorical(list("xyx"))), "text .* column 'c'"),
    "dates": (VALID.assign(c=pd.date_range("2020", periods=3)), "dates.* column 'c'"),
    "text in a list": ([["x", 1], ["y", 2]], "text .* column 0\\."),
    "no rows": (VALID[:0], "empty"),
    "no columns": (VALID[[]], "empty"),
    "an empty list": ([], "empty"),
    "one dimension": (np.arange(5.0), "reshape"),
    "a stack of images": (np.ones((5, 4, 4)), "reshape"),
    "a file name": ("table.csv", "load_table"),
}
FUNCTIONS = [PCA().fit, PCA().partial_fit, TruncatedSVD().fit, covariance, correlation, standardise]
FUNCTIONS += [variances, entropies, parallel_analysis]


@pytest.mark.parametrize("case", INVALID_INPUTS)
def test_invalid_input_raises_an_error_that_names_the_cause(case):
    D, message = INVALID_INPUTS[case]
    for function in FUNCTIONS:
        with pytest.raises(ValueError, match=message):
            function(D)


@pytest.mark.parametrize(
    "D",
    [
        VALID.to_numpy().tolist(),
        VALID.astype(object),
        VALID.convert_dtypes(),
        VALID.astype({"b": bool}),
        VALID.astype(pd.SparseDtype(float, 0)),
        VALID.set_axis(["a", 2010], axis=1),
        np.ma.array(VALID.to_numpy()),
        sparse.csr_matrix(VALID).todense(),
        sparse.csr_array(([1, 1, 1, 1, 4, 1], [0, 0, 0, 1, 0, 1], [0, 1, 4, 6])),
    ],
)
def test_equivalent_input_types_give_the_same_result(D):
    np.testing.assert_allclose(covariance(D), np.cov(VALID.T, ddof=0))
    np.testing.assert_allclose(PCA().fit_transform(D), PCA().fit_transform(VALID))


def test_finite_values_whose_squares_overflow_are_accepted():
    D = np.full((2, 2), 1e30, dtype="float32")
    assert validate_matrix(D) is D


@pytest.mark.parametrize(
    ("indices", "names", "expected"),
    [
        ([2], None, "column 2"),
        ([0, 2], ["a", "b", 2010], "columns 'a', '2010'"),
        (np.arange(7), None, "columns 0, 1, 2, 3, 4 and 2 more"),
    ],
)
def test_format_columns_truncates_after_five_names_or_indices(indices, names, expected):
    assert format_columns(indices, names) == expected
