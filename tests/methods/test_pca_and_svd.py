"""The public interface of PCA and TruncatedSVD."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import decomposition
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from dimred_lib import PCA, TruncatedSVD
from dimred_lib.datasets import load_faces, load_mnist
from dimred_lib.methods.choosing_k import k_for_share

IRIS, SPECIES = load_iris(return_X_y=True)
for_both_estimators = pytest.mark.parametrize("estimator_class", [PCA, TruncatedSVD])


def fit_in_batches(model, D, batch_count):
    for batch in np.array_split(D, batch_count):
        model.partial_fit(batch)
    return model


def compute_centred_svd(D):
    return np.linalg.svd(D - D.mean(axis=0), full_matrices=False)


@pytest.mark.parametrize("model", [PCA(), PCA(1, whiten=True), TruncatedSVD()], ids=repr)
def test_scikit_learn_estimator_checks_pass(model):
    check_estimator(model, on_skip=None)


@pytest.mark.parametrize(
    ("model", "reference"),
    [
        (PCA(3), decomposition.PCA(3, svd_solver="full")),
        (PCA(0.99, whiten=True), decomposition.PCA(0.99, whiten=True, svd_solver="full")),
        (TruncatedSVD(3), decomposition.TruncatedSVD(3, algorithm="arpack", random_state=0)),
    ],
)
def test_values_and_signs_match_scikit_learn(model, reference):
    scores = reference.fit_transform(IRIS)
    np.testing.assert_allclose(model.fit_transform(IRIS), scores, atol=1e-9)
    np.testing.assert_allclose(model.inverse_transform(scores), reference.inverse_transform(scores))
    for name in ("components", "singular_values", "explained_variance", "explained_variance_ratio"):
        np.testing.assert_allclose(getattr(model, f"{name}_"), getattr(reference, f"{name}_"))


@pytest.mark.parametrize("copy_count", [1, 200])
@pytest.mark.parametrize("D", [(IRIS + 1000).astype("float32"), IRIS + 1e8])
def test_large_mean_does_not_change_the_variance_ratios(D, copy_count):
    D = np.tile(D, (copy_count, 1))
    for pca in (PCA().fit(D), PCA().fit(sparse.csr_array(D)), fit_in_batches(PCA(), D, 7)):
        assert pca.explained_variance_ratio_.round(4).tolist() == [0.9246, 0.0531, 0.0171, 0.0052]


@pytest.mark.parametrize("copy_count", [1, 200, 2000])
@pytest.mark.parametrize("column", range(4))
def test_features_whose_scales_differ_by_1e9_keep_their_variances(column, copy_count):
    D = np.tile(IRIS * np.where(np.arange(4) == column, 1e9, 1), (copy_count, 1))
    for pca in (PCA(whiten=True).fit(D), fit_in_batches(PCA(whiten=True), D, 7)):
        np.testing.assert_allclose(pca.singular_values_, compute_centred_svd(D).S, rtol=5e-7)
        np.testing.assert_allclose(pca.transform(D).var(axis=0, ddof=1), 1, rtol=1e-5)


@pytest.mark.parametrize("copy_count", [1, 2000])
@pytest.mark.parametrize("iris", [IRIS, IRIS.astype("float32"), IRIS + 1e8])
def test_whitening_gives_a_redundant_axis_zero_variance(iris, copy_count):
    D = np.tile(np.c_[iris, iris[:, 0] + iris[:, 1]], (copy_count, 1))
    for pca in (PCA(whiten=True).fit(D), fit_in_batches(PCA(whiten=True), D, 7)):
        scores = pca.transform(D)
        np.testing.assert_allclose(np.cov(scores.T), np.diag([1, 1, 1, 1, 0]), atol=1e-6)
        np.testing.assert_allclose(pca.inverse_transform(scores), D, atol=1e-5)


def test_leading_axes_of_noise_are_exact():
    D = np.random.default_rng(0).normal(size=(600, 200))
    overlap = PCA(2).fit(D).components_ @ compute_centred_svd(D).Vh[:2].T
    np.testing.assert_allclose(np.abs(overlap), np.eye(2), atol=1e-10)


def test_ratio_that_is_met_exactly_needs_no_extra_component():
    D = np.r_[np.eye(4), -np.eye(4)]
    assert PCA(0.5).fit(D).n_components_ == fit_in_batches(PCA(0.5), D, 3).n_components_ == 2


def test_signs_of_tied_entries_are_independent_of_rounding():
    D = (IRIS[:, 2:] - IRIS[:, 2:].mean(axis=0)) / IRIS[:, 2:].std(axis=0)
    for shift in range(20):
        assert np.sign(PCA().fit(D + shift).components_).tolist() == [[1, 1], [1, -1]]


@pytest.mark.slow
def test_mnist_needs_154_components_and_is_not_copied():
    D = load_mnist()[0]
    tracemalloc.start()
    pca = PCA(0.95).fit(D)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert pca.n_components_ == 154
    assert [k_for_share(pca.explained_variance_ratio_, share, 1) for share in (0.5, 0.9)] == [
        11,
        87,
    ]
    assert peak_bytes < D.nbytes


def test_all_components_reconstruct_the_faces():
    D = load_faces()[0][:100]
    pca = PCA().fit(D)
    np.testing.assert_allclose(pca.components_ @ pca.components_.T, np.eye(100), atol=1e-10)
    np.testing.assert_allclose(pca.inverse_transform(pca.transform(D)), D, atol=1e-8)


@for_both_estimators
def test_grid_search_over_a_pipeline(estimator_class):
    name = f"{estimator_class.__name__.lower()}__n_components"
    search = GridSearchCV(make_pipeline(estimator_class(), KNeighborsClassifier()), {name: [1, 3]})
    assert search.fit(IRIS, SPECIES).best_params_ == {name: 3}


@for_both_estimators
def test_data_frame_labels_are_preserved(estimator_class):
    frame = pd.DataFrame(IRIS, index=range(1, 151), columns=list("abcd"))
    model = estimator_class(2).set_output(transform="pandas").fit(frame)
    scores = model.transform(frame)
    assert scores.index.equals(frame.index)
    assert list(scores) == [f"{estimator_class.__name__.lower()}{i}" for i in range(2)]
    with pytest.raises(ValueError, match="same order"):
        model.transform(frame[list("bacd")])


@for_both_estimators
@pytest.mark.parametrize("k", [0, -1, 5, 2.0, 1.0, True, "mle", np.nan])
def test_invalid_n_components_raises_value_error(estimator_class, k):
    with pytest.raises(ValueError, match="n_components=.*an integer"):
        estimator_class(k).fit(IRIS)


def test_n_components_accepts_numpy_scalars():
    assert PCA(np.int64(3)).fit(IRIS).n_components_ == 3
    assert PCA(np.float32(0.95)).fit(IRIS).n_components_ == 2


@for_both_estimators
def test_failed_fit_preserves_the_previous_fit(estimator_class):
    model = estimator_class(3).fit(IRIS)
    with pytest.raises(ValueError, match="n_components=3 is invalid"):
        model.fit(IRIS[:, :2])
    np.testing.assert_array_equal(model.transform(IRIS), estimator_class(3).fit_transform(IRIS))
    with pytest.raises(NotFittedError):
        clone(model).transform(IRIS)


@for_both_estimators
def test_inverse_transform_rejects_the_wrong_column_count(estimator_class):
    with pytest.raises(ValueError, match="takes the 2 columns of scores"):
        estimator_class(2).fit(IRIS).inverse_transform(IRIS)


@pytest.mark.parametrize(
    "fit", [PCA().fit, PCA(0.9).fit, PCA(2).partial_fit, TruncatedSVD(200_000).fit]
)
def test_memory_error_reports_the_required_size(fit):
    with pytest.raises(MemoryError, match=r"1,000,000 × 1,000,000 .* needs about [\d,.]+ GB"):
        fit(sparse.eye_array(1_000_000, format="csr"))


def test_sparse_input_is_not_densified():
    n = 100_000
    D = sparse.diags_array(np.r_[300.0, 200.0, np.ones(n - 2)]).tocsr()
    np.testing.assert_allclose(TruncatedSVD(2).fit(D).singular_values_, [300, 200])
    np.testing.assert_allclose(PCA(2).fit(D).singular_values_, [300, 200], rtol=1e-4)


class TestPartialFit:
    def test_continues_from_fit(self):
        D = np.tile(IRIS, (200, 1)) * np.linspace(1, 2, 30_000)[:, None]
        for split_index in (50, 20_000):
            pca = PCA(2).fit(D[:split_index]).partial_fit(D[split_index:])
            np.testing.assert_allclose(pca.transform(D), PCA(2).fit_transform(D), atol=1e-9)
            assert pca.n_samples_ == len(D)

    def test_cannot_continue_from_a_truncated_spectrum(self):
        D = load_faces()[0][:20]
        pca = PCA(2).fit(D)
        with pytest.raises(ValueError, match="pass every batch to `partial_fit`"):
            pca.partial_fit(D)
        assert pca.n_samples_ == 20

    def test_fit_discards_earlier_batches(self):
        pca = PCA(2).partial_fit(IRIS * 9).fit(IRIS)
        np.testing.assert_array_equal(pca.singular_values_, PCA(2).fit(IRIS).singular_values_)

    def test_attributes_are_updated_after_each_batch(self):
        pca = PCA(2)
        for end in (50, 100, 150):
            pca.partial_fit(IRIS[end - 50 : end])
            np.testing.assert_allclose(pca.components_, PCA(2).fit(IRIS[:end]).components_)

    def test_invalid_batch_leaves_the_state_unchanged(self):
        pca = PCA().partial_fit(IRIS[:70])
        for invalid_batch in (IRIS * np.nan, IRIS[:, :3], IRIS[:0]):
            with pytest.raises(ValueError):
                pca.partial_fit(invalid_batch)
        np.testing.assert_allclose(
            pca.partial_fit(IRIS[70:]).singular_values_, compute_centred_svd(IRIS).S
        )

    def test_too_few_samples_raise_only_when_results_are_accessed(self):
        pca = PCA(3).partial_fit(IRIS[:2])
        assert "PCA" in pca._repr_html_()
        with pytest.raises(ValueError, match="n_samples=2"):
            pca.transform(IRIS)
        assert pca.partial_fit(IRIS[2:]).transform(IRIS).shape == (150, 3)

    def test_constant_batches_raise_the_zero_variance_error(self):
        with pytest.raises(ValueError, match="zero total variance: all n_samples=30 rows"):
            fit_in_batches(PCA(), np.full((30, 3), 0.1), 4).transform(np.ones((1, 3)))

    def test_state_survives_pickling_and_reuse_of_the_input_buffer(self):
        buffer = IRIS[:75].copy()
        pca = PCA().partial_fit(buffer)
        buffer[:] = IRIS[75:]
        pca = pickle.loads(pickle.dumps(pca)).partial_fit(buffer)
        np.testing.assert_allclose(pca.singular_values_, compute_centred_svd(IRIS).S)
        assert not hasattr(clone(pca), "components_")

    def test_state_size_is_independent_of_the_sample_count(self):
        batch, pca = np.random.default_rng(0).normal(size=(10_000, 20)), PCA()
        sizes = [len(pickle.dumps(pca.partial_fit(batch))) for _ in range(30)]
        assert max(sizes[15:]) <= 1.01 * max(sizes[:15])
