"""The scikit-learn interface and the input validation that PCA and TruncatedSVD share."""

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from dimred_lib.methods._numerics.memory import require_memory
from dimred_lib.methods._numerics.validation import MatrixLike, validate_count, validate_matrix


class BaseProjection(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A transformer that projects onto the orthonormal rows of ``components_``."""

    components_: np.ndarray

    def _validate_samples(self, X: MatrixLike) -> MatrixLike:
        """Validate the input of `transform`, and check that its output fits in memory."""
        D = validate_matrix(X, self, reset=False)
        n, k = D.shape[0], len(self.components_)
        require_memory(n * k, f"A {n:,} × {k:,} matrix of scores", "Transform X in batches.")
        return D

    def _validate_scores(self, X: MatrixLike) -> MatrixLike:
        """Validate the input of `inverse_transform`, and check that its output fits in memory."""
        k, d = self.components_.shape
        Z = validate_matrix(X)
        n, column_count = Z.shape
        if column_count != k:
            raise ValueError(
                f"X has {column_count} columns, but inverse_transform takes the {k} columns of "
                "scores that transform returns."
            )
        require_memory(
            n * d, f"Reconstructing a {n:,} × {d:,} matrix", "Reconstruct fewer samples at a time."
        )
        return Z

    @staticmethod
    def _validate_component_count(n_components: object, n: int | None, d: int) -> int:
        """Return k for an n × d matrix: min(n, d) if `n_components` is None. n may be unknown."""
        max_count, samples = (d, "") if n is None else (min(n, d), f"n_samples={n} and ")
        if n_components is None:
            return max_count
        return validate_count(n_components, max_count, f"X has {samples}n_features={d}")

    @property
    def _n_features_out(self) -> int:
        check_is_fitted(self)
        return len(self.components_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
