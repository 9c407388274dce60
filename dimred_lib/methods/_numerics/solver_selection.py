"""Select the SVD solver for PCA and TruncatedSVD from the estimated cost of each."""

from typing import Literal

from scipy import sparse

from dimred_lib.methods._numerics.memory import require_memory
from dimred_lib.methods._numerics.validation import MatrixLike

type Solver = Literal["thin_svd", "eigh", "lanczos"]

MAX_THIN_SVD_SIZE = 50_000  # up to this many entries, the thin SVD takes negligible time


def select_solver(D: MatrixLike, n_components: int | float) -> Solver:
    """Return the fastest solver for D, or raise MemoryError if that solver would not fit.

    A small matrix gets the thin SVD. A large one gets the eigendecomposition of its scatter or
    Gram matrix, whichever is smaller, unless Lanczos is faster for the few components requested.
    A float `n_components` is an explained variance ratio, which requires every eigenvalue.
    """
    n, d = D.shape
    m = min(n, d)
    if n * d <= MAX_THIN_SVD_SIZE:
        return "thin_svd"
    if isinstance(n_components, int) and is_lanczos_faster(D, n_components):
        copy_size = 3 * D.nnz if sparse.issparse(D) else n * d
        require_svd_memory(D, copy_size + n_components * (6 * m + 3 * d))
        return "lanczos"
    require_svd_memory(D, 5 * m * m + 3 * d * int(n_components))
    return "eigh"


def is_lanczos_faster(D: MatrixLike, k: int) -> bool:
    """Compare approximate costs, in units of one multiplication in a dense matrix product."""
    m = min(D.shape)
    product_cost = 100 * D.nnz**2 / max(D.shape) if sparse.issparse(D) else m * D.size
    iteration_cost = (150 if sparse.issparse(D) else 40) * D.size + 100 * m * k + 5e6
    return 4 * k < m and (3 * k + 100) * iteration_cost < 10 * m**3 + product_cost


def require_svd_memory(D: MatrixLike, entry_count: int) -> None:
    """Raise MemoryError if a step of the SVD of D cannot allocate `entry_count` float64 values."""
    n, d = D.shape
    require_memory(
        entry_count,
        f"Decomposing a {n:,} × {d:,} matrix",
        "Set n_components to a small integer, or use fewer samples or features.",
    )
