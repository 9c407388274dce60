"""The table of generic faults: for each, an expression in its right and its wrong form.

A fault is injected into the solution by rewriting `right` to `wrong`, and is removed from the
learner's code by rewriting `wrong` to `right`. `rewriting.py` defines the patterns. Where several
faults explain an answer, the smallest change is preferred, and then the first in the table.
"""

from typing import Any, NamedTuple

import numpy as np

from dimred_lib.exercises._engine.diagnosis.rewriting import REDUCTIONS


class Fault(NamedTuple):
    message: str
    right: str
    wrong: str


def _list_faults(message: str, right: str, *wrong_forms: str) -> list[Fault]:
    return [Fault(message, right, wrong) for wrong in wrong_forms]


def _list_confusions(message: str, first: str, second: str) -> list[Fault]:
    """List both directions of a confusion between two forms."""
    return [Fault(message, first, second), Fault(message, second, first)]


def _list_function_confusions(first: str, second: str) -> list[Fault]:
    return [
        Fault(
            f"`{wrong}` is used where `{right}` is needed.", f"{right}(A, **K)", f"{wrong}(A, **K)"
        )
        for right, wrong in [(first, second), (second, first)]
    ]


def _list_axis_faults(function: str) -> list[Fault]:
    along_rows, along_columns = (f"{function}(A, axis={axis}, **K)" for axis in (0, 1))
    missing_axis_message = f"`{function}` needs an `axis` here."
    return [
        *_list_confusions(_WRONG_AXIS, along_rows, along_columns),
        Fault(missing_axis_message, along_rows, f"{function}(A, **K)"),
        Fault(missing_axis_message, along_columns, f"{function}(A, **K)"),
        Fault(
            "A value for each row is broadcast along the columns: it needs a new axis.",
            f"{function}(A, axis=1, keepdims=True)",
            f"{function}(A, axis=1)",
        ),
    ]


def _solve_with_reordered_rows(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eig(matrix)
    order = np.argsort(values.real)[::-1]
    return values.real[order][::-1], vectors.real[order][:, ::-1]


def _solve_without_sorting(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eig(matrix)
    return values.real[::-1], vectors.real[:, ::-1]


def _reject_float_matrix(value: Any) -> Any:
    """Return `value` if it can be an index or a count. Adding 1 to a matrix may mask a fault."""
    if isinstance(value, np.ndarray) and value.ndim == 2 and value.dtype.kind == "f":
        raise TypeError("A float matrix is not an index, a count or an exponent.")
    return value


#: The names that the patterns may use.
NAMESPACE = {
    "np": np,
    "reject_float_matrix": _reject_float_matrix,
    "solve_with_reordered_rows": _solve_with_reordered_rows,
    "solve_without_sorting": _solve_without_sorting,
}

_CENTRED = "A - np.mean(A, axis=0)"
_EIGH = "np.linalg.eigh(A)"
_NORM = "np.linalg.norm(A, **K)"
_OFF_BY_ONE = "An index, a count or an exponent is off by one."
_WRONG_AXIS = "An operation runs along the wrong axis: `axis=0` combines rows, `axis=1` columns."
_WRONG_END = "The entries are taken from the wrong end, or sorted in the wrong direction."
_ROWS_FOR_COLUMNS = "Rows are selected or reordered where columns are needed, or the reverse."
_WRONG_BROADCAST = "Rows are scaled in place of columns, or the reverse."
_DDOF = "A variance is divided by n − 1 where n is needed, or the reverse: look at `ddof`."

FAULTS = [
    # `+A` copies an array. It comes first, because any other added operation makes a copy too.
    Fault("An array is changed in place while a view or an alias still needs it.", "+A", "A"),
    # Centring and scaling.
    Fault("The data is not centred: the mean of each column must be subtracted.", _CENTRED, "A"),
    Fault("A mean is not subtracted.", "A - np.mean(B, **K)", "A"),
    Fault("The data is centred in a step that needs it as it is.", "A", _CENTRED),
    *_list_faults(
        "The wrong mean is subtracted: each column has its own, `mean(axis=0)`.",
        _CENTRED,
        "A - np.mean(A)",
        "A - np.mean(A, axis=1, keepdims=True)",
    ),
    *_list_faults(
        "The columns are standardised, but they must keep their scale.",
        _CENTRED,
        f"({_CENTRED}) / np.std(A, axis=0)",
        f"({_CENTRED}) / np.std(A, axis=0, ddof=1)",
    ),
    *_list_function_confusions("np.cov", "np.corrcoef"),
    *_list_faults(
        "The covariance is formed without centring the data.",
        "np.cov(A, rowvar=False, **K)",
        "A.T @ (A * 1.0) / len(A)",
        "A.T @ (A * 1.0) / (len(A) - 1)",
    ),
    *(
        Fault(
            f"`{name}` takes rows as variables unless `rowvar=False`.",
            f"{name}(A, rowvar=False, **K)",
            f"{name}(A, **K)",
        )
        for name in ("np.cov", "np.corrcoef")
    ),
    *_list_confusions(_DDOF, "np.cov(A, ddof=0, **K)", "np.cov(A, **K)"),
    *(
        fault
        for name in ("var", "std", "nanvar", "nanstd")
        for fault in _list_confusions(_DDOF, f"np.{name}(A, **K)", f"np.{name}(A, ddof=1, **K)")
    ),
    *(
        Fault(
            "pandas divides by n − 1 unless `ddof=0`.",
            f"np.{name}(A, ddof=0, **K)",
            f"np.{name}(A, **K)",
        )
        for name in ("var", "std")
    ),
    *_list_confusions("A sum is divided by n − 1 for n, or the reverse.", "A / N", "A / (N - 1)"),
    Fault("A vector is not scaled to unit length.", "A / np.linalg.norm(A)", "A"),
    Fault("The vectors are not scaled to unit length.", "A / np.linalg.norm(A, axis=0)", "A"),
    Fault(
        "Each row is normalised by itself, not by the overall total.",
        "A / np.sum(A)",
        "A / np.sum(A, axis=1, keepdims=True)",
    ),
    Fault("The values are not divided by their total.", "A / np.sum(A)", "A"),
    Fault("The rows are not divided by their totals.", "A / np.sum(A, axis=1, keepdims=True)", "A"),
    Fault("A division by the number of samples is missing.", "A / len(B)", "A"),
    Fault("A division by the number of samples is not needed.", "A", "A / len(B)"),
    *_list_confusions("The number of rows and of columns are confused.", "len(A)", "A.shape[1]"),
    *_list_confusions(
        "The number of rows and of columns are confused.", "A.shape[0]", "A.shape[1]"
    ),
    # Decompositions.
    *_list_faults(
        "Rows of the eigenvector matrix are used. The eigenvectors are its columns.",
        _EIGH,
        f"({_EIGH}[0], {_EIGH}[1].T)",
        f"({_EIGH}[0], {_EIGH}[1][:, ::-1].T[:, ::-1])",
    ),
    *_list_faults(
        "The rows of the eigenvector matrix are reordered. The eigenvectors are its columns: "
        "index it as `[:, order]`.",
        _EIGH,
        f"({_EIGH}[0], {_EIGH}[1][::-1, ::-1])",
        "solve_with_reordered_rows(A)",
    ),
    *_list_faults(
        "The eigenvalues are taken from the wrong end: `eigh` puts the smallest first.",
        _EIGH,
        f"({_EIGH}[0][::-1], {_EIGH}[1][:, ::-1])",
    ),
    *_list_faults(
        "The eigenvalues and the eigenvectors are not in the same order.",
        _EIGH,
        f"({_EIGH}[0][::-1], {_EIGH}[1])",
        f"({_EIGH}[0], {_EIGH}[1][:, ::-1])",
    ),
    Fault("`eig` returns its eigenvalues unsorted.", _EIGH, "solve_without_sorting(A)"),
    *(
        Fault("Singular values are used as eigenvalues, which are their squares.", right, wrong)
        for right, wrong in [
            (_EIGH, f"(np.sqrt(abs({_EIGH}[0])), {_EIGH}[1])"),
            ("np.linalg.eigvalsh(A)", "np.sqrt(abs(np.linalg.eigvalsh(A)))"),
        ]
    ),
    *_list_faults(
        "The third result of `svd` is Vᵀ: the right singular vectors are its rows.",
        "np.linalg.svd(A, **K)",
        "(*np.linalg.svd(A, **K)[:2], np.linalg.svd(A, **K)[2].T)",
    ),
    Fault(
        "A matrix is multiplied where a system must be solved.", "np.linalg.solve(A, B)", "A @ B"
    ),
    *_list_faults(
        "A product with the transpose replaces a least-squares fit, which requires orthonormal "
        "columns.",
        "np.linalg.lstsq(A, B)[0]",
        "A.T @ B",
    ),
    Fault("A matrix is not inverted.", "np.linalg.inv(A)", "A"),
    Fault("A matrix is inverted entry by entry.", "np.linalg.inv(A)", "1 / A"),
    Fault("A matrix is not subtracted from the identity.", "np.eye(B) - A", "A"),
    Fault("A term is added to every entry, not only to the diagonal.", "np.eye(A)", "np.ones(A)"),
    Fault("All entries are summed, not only the diagonal.", "np.trace(A)", "np.sum(A)"),
    Fault("The matrix is not made symmetric.", "np.minimum(A, A.T)", "A"),
    Fault("The diagonal is not treated separately.", "np.fill_diagonal(A, B)", "None"),
    # Norms, powers and reductions.
    Fault("A squared distance or norm is used where the norm is needed.", _NORM, f"{_NORM} ** 2"),
    Fault("A distance or norm is not squared.", f"{_NORM} ** 2", _NORM),
    Fault("Absolute values are summed for a Euclidean norm.", _NORM, "np.sum(abs(A), **K)"),
    *_list_faults(
        "A norm is used where a sum is needed.", "np.sum(A, **K)", "np.linalg.norm(A, **K)"
    ),
    *_list_faults(
        "Absolute values are averaged where the root mean square is needed.",
        "np.sqrt(np.mean(A ** 2))",
        "np.mean(abs(A))",
    ),
    *(
        fault
        for name in ("sum", "mean", "cumsum")
        for fault in _list_confusions(
            "The total is squared where each term must be, or the reverse.",
            f"np.{name}(A ** 2, **K)",
            f"np.{name}(A, **K) ** 2",
        )
    ),
    Fault(
        "Distances are summed without being squared.",
        "np.sum(A ** 2)",
        "np.sum(np.linalg.norm(A, axis=-1))",
    ),
    Fault("A square root is missing.", "np.sqrt(A)", "A"),
    Fault("A square is missing.", "A ** 2", "A"),
    Fault("An absolute value is taken where a square is needed.", "A ** 2", "abs(A)"),
    Fault("A square root is taken that is not needed.", "A", "np.sqrt(A)"),
    Fault("A quantity is squared that must not be.", "A", "A ** 2"),
    Fault("An absolute value is missing.", "np.abs(A)", "A"),
    Fault("An absolute value discards a sign that matters.", "A", "np.abs(A)"),
    Fault("Negative values are not set to 0.", "np.maximum(A, 0)", "A"),
    Fault("Negative values are not set to 0.", "np.maximum(0, A)", "A"),
    Fault("Negative values are reflected, not set to 0.", "np.maximum(A, 0)", "np.abs(A)"),
    Fault("Negative values are set to 0, but they must be kept.", "A", "np.maximum(A, 0)"),
    *(
        fault
        for first, second in [
            *[("sum", "mean"), ("mean", "median"), ("sum", "max")],
            *[("std", "var"), ("min", "max"), ("argmin", "argmax")],
            *[("argmin", "min"), ("argmax", "max"), ("sort", "argsort"), ("any", "all")],
            *[("log", "log2"), ("log", "log10"), ("log2", "log10"), ("ceil", "floor")],
            *[("ceil", "round"), ("nanmean", "nanmedian")],
        ]
        for fault in _list_function_confusions(f"np.{first}", f"np.{second}")
    ),
    *_list_function_confusions("min", "max"),
    *_list_confusions(
        "`minimum` and `maximum` are confused.", "np.minimum(A, B)", "np.maximum(A, B)"
    ),
    *_list_confusions("`min` and `max` are confused.", "min(A, B)", "max(A, B)"),
    Fault("The values are not accumulated: a cumulative sum is missing.", "np.cumsum(A)", "A"),
    Fault("The values are accumulated, but each is needed by itself.", "A", "np.cumsum(A)"),
    Fault("The values are not sorted.", "np.sort(A, **K)", "A"),
    Fault("A logarithm is missing.", "np.log(A)", "A"),
    *_list_confusions("A power of 2 and a power of e are confused.", "2 ** A", "np.exp(A)"),
    *(
        fault
        for name in (*REDUCTIONS, "linalg.norm", "sort", "argsort", "nanmean", "nanstd")
        for fault in _list_axis_faults(f"np.{name}")
    ),
    # Indexing and order.
    *_list_confusions(_ROWS_FOR_COLUMNS, "A[:, :B]", "A[:B]"),
    *_list_confusions(_ROWS_FOR_COLUMNS, "A[:, :B]", "A[:B].T"),
    *_list_confusions(_ROWS_FOR_COLUMNS, "A[:, :B].T", "A[:B]"),
    *_list_confusions(_ROWS_FOR_COLUMNS, "A[:, B]", "A[B]"),
    *_list_confusions(_ROWS_FOR_COLUMNS, "A[:, B]", "A[B, :]"),
    *_list_confusions(_ROWS_FOR_COLUMNS, "A[:, ::-1]", "A[::-1]"),
    *_list_confusions(_WRONG_END, "np.argsort(A, **K)", "np.argsort(-A, **K)"),
    *_list_confusions(_WRONG_END, "A[::-1]", "A"),
    *_list_confusions(_WRONG_END, "A[:, ::-1]", "A"),
    *_list_confusions(_WRONG_END, "A[:B]", "A[-B:]"),
    *_list_confusions(_WRONG_END, "A[:, :B]", "A[:, -B:]"),
    *_list_confusions(_WRONG_END, "A[:, 0]", "A[:, -1]"),
    *_list_confusions(_OFF_BY_ONE, "A[1:B + 1]", "A[:B]"),
    *_list_confusions(_OFF_BY_ONE, "A[:, 1:B + 1]", "A[:, :B]"),
    *_list_confusions(_OFF_BY_ONE, "range(A)", "range(1, A)"),
    *_list_confusions(_OFF_BY_ONE, "range(A)", "range(1, A + 1)"),
    Fault("All entries are used where only the first few are needed.", "A[:B]", "A"),
    Fault("All columns are used where only the first few are needed.", "A[:, :B]", "A"),
    Fault("Only the first entries are used where all are needed.", "A", "A[:B]"),
    Fault("Only the first columns are used where all are needed.", "A", "A[:, :B]"),
    Fault(_WRONG_BROADCAST, "A[:, None]", "A"),
    Fault("A matrix is transposed that must not be.", "A", "A.T"),
    Fault("A transpose is missing: rows are used for columns.", "A.T", "A"),
    *_list_confusions(_OFF_BY_ONE, "A + 1", "A"),
    *_list_confusions(_OFF_BY_ONE, "A - 1", "A"),
    # Operators.
    *(
        fault
        for strict, weak in [("A < B", "A <= B"), ("A > B", "A >= B")]
        for fault in _list_confusions("A comparison treats equality wrongly.", strict, weak)
    ),
    Fault(
        "`*` multiplies entry by entry, where the matrix product `@` is needed.", "A @ B", "A * B"
    ),
    Fault("`@` is the matrix product, where the entrywise `*` is needed.", "A * B", "A @ B"),
    Fault("An inner product replaces an outer product.", "np.outer(A, B)", "A @ B"),
    Fault("An entrywise product replaces an outer product.", "np.outer(A, B)", "A * B"),
    Fault("An entrywise square replaces an outer product.", "np.outer(A, A)", "A ** 2"),
    Fault("The transposes are on the wrong sides of a product.", "A.T @ B @ A", "A @ B @ A.T"),
    Fault("The transposes are on the wrong sides of a product.", "A @ B @ A.T", "A.T @ B @ A"),
    Fault("The factors of a matrix product are in the wrong order.", "A @ B", "B @ A"),
    Fault("The factors of an outer product are swapped.", "np.outer(A, B)", "np.outer(B, A)"),
    Fault("A term is added that must be subtracted.", "A - B", "A + B"),
    Fault("A term is subtracted that must be added.", "A + B", "A - B"),
    Fault("A difference has the wrong sign: its terms are swapped.", "A - B", "B - A"),
    *_list_confusions("A sign is wrong.", "-A", "A"),
    Fault("A ratio is inverted.", "A / B", "B / A"),
    Fault("A quantity multiplies where it must divide.", "A / B", "A * B"),
    Fault("A quantity divides where it must multiply.", "A * B", "A / B"),
    Fault("`//` rounds down, where true division is needed.", "A / B", "A // B"),
    Fault("A quotient is not rounded down.", "N // B", "N / B"),
    *(
        fault
        for sign in "+-"
        for pair in [
            (f"(A {sign} B) / C", f"A {sign} B / C"),
            (f"(A {sign} B) / C", f"A / C {sign} B"),
            (f"(A {sign} B) * C", f"A {sign} B * C"),
            (f"A * (B {sign} C)", f"A * B {sign} C"),
            (f"A / (B {sign} C)", f"A / B {sign} C"),
        ]
        for fault in _list_confusions("Parentheses are missing or misplaced.", *pair)
    ),
    Fault("A quotient is squared, not only its numerator.", "A ** 2 / B", "(A / B) ** 2"),
    Fault("A denominator lacks its parentheses.", "A / (B * C)", "A / B * C"),
    Fault("A factor of 2 is missing.", "2 * A", "A"),
    Fault("A division by 2 is missing.", "A / 2", "A"),
    *_list_confusions("A value and its complement 1 − x are confused.", "1 - A", "A"),
    *_list_faults("A term of a sum is missing.", "A + B", "A", "B"),
    Fault("A term that must be subtracted is missing.", "A - B", "A"),
    Fault("A division is missing.", "A / B", "A"),
    *_list_faults("A factor or a weight is missing from a product.", "A * B", "A", "B"),
    *_list_faults("A matrix is missing from a product.", "A @ B", "A", "B"),
    *(Fault("A sum has a term too many.", right, "A + B") for right in "AB"),
    Fault("A term is subtracted that must not be.", "A", "A - B"),
    Fault("A division is not needed.", "A", "A / B"),
    *(Fault("A product has a matrix too many.", right, "A @ B") for right in "AB"),
    *(Fault("A product has a factor too many.", right, "A * B") for right in "AB"),
]

# Added to the learner's code, a QR decomposition would also mask other faults.
INJECTED_ONLY_FAULTS = [Fault("The columns are not made orthonormal.", "np.linalg.qr(A).Q", "A")]
# Injected into the solution, each of these would imitate an omitted step.
REMOVED_ONLY_FAULTS = [
    Fault(_WRONG_BROADCAST, "A", "A[:, None]"),
    *_list_function_confusions("np.mean", "np.max"),
    *(
        fault
        for pair in [("A < B", "A > B"), ("A <= B", "A >= B"), ("A == B", "A != B"), ("~A", "A")]
        for fault in _list_confusions("A condition is reversed.", *pair)
    ),
    *_list_confusions("`&` (both) and `|` (either) are confused.", "A & B", "A | B"),
]

#: Faults in the treatment of a whole argument `A`. They are injected, and not removed.
ARGUMENT_FAULTS = [
    Fault("`{}` is effectively one too small.", "A", "A.__index__() - 1"),
    Fault("`{}` is effectively one too large.", "A", "A.__index__() + 1"),
    Fault("The missing values of `{}` are treated as zeros.", "A", "np.nan_to_num(A)"),
    Fault(
        "The missing values of `{}` are replaced by means, and then treated as measurements.",
        "A",
        "np.where(np.isnan(A), np.nanmean(A, axis=0), A)",
    ),
    Fault("`{}` is centred, but the task needs it as it is.", "A", "A - np.nanmean(A, axis=0)"),
    *_list_faults(
        "The columns of `{}` are standardised, but the task needs their own scale.",
        "A",
        "A / np.std(A, axis=0)",
        f"({_CENTRED}) / np.std(A, axis=0)",
    ),
    Fault("The rows and the columns of `{}` are confused.", "A", "A.T"),
    Fault("`{}` is squared where it must not be.", "A", "A ** 2"),
    Fault("`{}` is not squared where it must be.", "A", "np.sqrt(A)"),
]
