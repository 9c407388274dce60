"""The helper library of the course: four estimators, and the code that the lectures share."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dimred_lib.methods.lle import LLE
    from dimred_lib.methods.nmf import NMF
    from dimred_lib.methods.pca import PCA
    from dimred_lib.methods.svd import TruncatedSVD

__all__ = ["LLE", "NMF", "PCA", "TruncatedSVD"]

_MODULE_NAMES = {"LLE": "lle", "NMF": "nmf", "PCA": "pca", "TruncatedSVD": "svd"}


def __getattr__(name: str) -> type:
    """Import an estimator on first use, so that the `dimred` command does not import SciPy."""
    if name not in _MODULE_NAMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.methods.{_MODULE_NAMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
