"""Check that a data matrix is valid input for NMF, and convert it for the solvers."""

import numpy as np
from scipy import sparse

from dimred_lib.methods._numerics.float_conversion import select_scale_factor
from dimred_lib.methods._numerics.memory import require_memory
from dimred_lib.methods._numerics.validation import MatrixLike, format_columns


def prepare_nmf_input(D: MatrixLike, k: int, feature_names: object) -> tuple[MatrixLike, float]:
    """Return D / scale as float64, and the scale, which prevents overflow and underflow of squares.

    Raise an error if D has a negative entry, or if k components exceed the available memory.
    """
    values = D.data if sparse.issparse(D) else D
    if values.min(initial=0) < 0:
        columns = format_columns(np.unique((D < 0).nonzero()[1]), feature_names)
        # scikit-learn's estimator checks require the first four words of this message.
        raise ValueError(
            f"Negative values in data: NMF requires X >= 0, but X has negative entries in "
            f"{columns}. Subtract the minimum of each such column (as `MinMaxScaler` does), split "
            "it into a positive and a negative part, or drop it. Do not centre or standardise "
            "before NMF."
        )
    n, d = D.shape
    copied_count = 0 if D.dtype == np.float64 else values.size
    require_memory(
        copied_count + 8 * (n + d) * (k + 5),
        f"NMF of a {n:,} × {d:,} data matrix with n_components={k:,}",
        "Use fewer components, or a subset of the samples.",
    )
    D, scale = D.astype(np.float64, copy=False), select_scale_factor(float(values.max(initial=0)))
    return (D if scale == 1 else D / scale), scale
