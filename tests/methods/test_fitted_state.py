"""What a fitted PCA or TruncatedSVD stores, and when its parameters take effect."""

import pickle
from copy import deepcopy

import numpy as np
import pytest

from dimred_lib import PCA, TruncatedSVD
from dimred_lib.methods._numerics import incremental


def make_matrix(n, d):
    return np.random.default_rng(0).normal(5, size=(n, d))


def compute_singular_values(D):
    return np.linalg.svd(D - D.mean(axis=0), compute_uv=False)


@pytest.mark.parametrize("estimator_class", [PCA, TruncatedSVD])
@pytest.mark.parametrize("shape", [(400, 200), (200, 400), (100, 200)])
def test_pickle_holds_only_the_kept_components(estimator_class, shape):
    D = make_matrix(*shape)
    model = estimator_class(2).fit(D)
    serialised = pickle.dumps(model)
    assert len(serialised) < 2000 + 4 * D[0].nbytes
    np.testing.assert_array_equal(pickle.loads(serialised).transform(D), model.transform(D))


def test_pickle_of_a_full_pca_holds_the_components_once():
    pca = PCA().fit(make_matrix(200, 60))
    assert len(pickle.dumps(pca)) < 1.2 * pca.components_.nbytes


@pytest.mark.parametrize("max_buffer_bytes", [2**23, 2000])
@pytest.mark.parametrize("shape", [(90, 10), (30, 100)])
def test_pickle_after_partial_fit_holds_no_samples_and_resumes(
    shape, max_buffer_bytes, monkeypatch
):
    monkeypatch.setattr(incremental, "MAX_BUFFER_BYTES", max_buffer_bytes)
    D = make_matrix(*shape) * np.logspace(0, 4, shape[1])
    pca = PCA(8)
    for batch in np.array_split(D, 7):
        serialised = pickle.dumps(pca.partial_fit(batch[:-1]).partial_fit(batch[-1:]))
        assert not any(value.tobytes() in serialised for value in D[:, -1])
        pca = pickle.loads(serialised)
    np.testing.assert_allclose(pca.singular_values_, compute_singular_values(D)[:8], rtol=1e-9)


@pytest.mark.parametrize(
    ("d", "copy_estimator"), [(100, deepcopy), (20, lambda pca: pickle.loads(pickle.dumps(pca)))]
)
def test_copy_of_a_fit_continues_with_partial_fit(d, copy_estimator):
    D = make_matrix(300, d)
    pca = copy_estimator(PCA(2).fit(D[:200])).partial_fit(D[200:])
    np.testing.assert_allclose(pca.singular_values_, compute_singular_values(D)[:2])


def test_partial_fit_rejects_a_pickle_without_the_discarded_components():
    D = make_matrix(300, 100)
    pca = PCA(2).fit(D)
    with pytest.raises(ValueError, match=r"only 2 of the 100 components.*pickled"):
        pickle.loads(pickle.dumps(pca)).partial_fit(D)
    assert pca.partial_fit(D).n_samples_ == 600


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize("whiten", [False, True])
def test_set_params_takes_effect_at_the_next_fit(method, whiten):
    D = 3 * make_matrix(50, 6)
    pca, expected = getattr(PCA(2, whiten=whiten), method)(D), PCA(2, whiten=whiten).fit(D)
    pca.set_params(n_components=4, whiten=not whiten)
    Z = expected.transform(D)
    np.testing.assert_allclose(pca.transform(D), Z)
    np.testing.assert_allclose(pca.inverse_transform(Z), expected.inverse_transform(Z))
    deviations = getattr(pca, method)(D).transform(D).std(axis=0)
    assert len(deviations) == 4
    assert np.allclose(deviations, 1, atol=0.02) != whiten
