"""Compare NMF with known factors, SciPy's non-negative least squares and scikit-learn."""

import pickle
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.linalg import norm
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import nnls
from sklearn import decomposition
from sklearn.datasets import load_digits, load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import check_estimator

from dimred_lib import NMF
from dimred_lib.methods import nmf
from dimred_lib.methods._numerics import blocking
from dimred_lib.methods._numerics.nmf_initialisation import initialise_random
from dimred_lib.methods.nmf import multiplicative_step

DIGITS, IRIS = load_digits().data, load_iris().data
SOLVERS = {"hals": nmf._iterate_hals, "mu": nmf._iterate_multiplicative}
deterministic_settings = settings(derandomize=True, database=None, deadline=None, max_examples=25)


@st.composite
def draw_count_problem(draw):
    """Return a matrix of Poisson counts, and a k well below its rank."""
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    shape = draw(st.integers(8, 40)), draw(st.integers(8, 40))
    return rng.poisson(draw(st.sampled_from([1, 20])), shape), draw(st.integers(1, 4))


def make_rank_3_matrix(seed):
    rng = np.random.default_rng(seed)
    return rng.uniform(size=(60, 3)) @ rng.uniform(size=(3, 20))


def compute_relative_error(model, D):
    return norm(D - model.inverse_transform(model.fit_transform(D))) / norm(D)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("model", [NMF(), NMF(solver="mu", init="random")], ids=repr)
def test_passes_scikit_learn_estimator_checks(model):
    check_estimator(model, on_skip=None)


# Without the random restart, seeds 80, 196 and 384 converge to a poor local minimum.
@pytest.mark.parametrize("seed", [0, 1, 2, 80, 196, 384])
@pytest.mark.parametrize("scale", [1, 10_000])
def test_reconstructs_exactly_factorisable_matrix(seed, scale):
    assert compute_relative_error(NMF(3), scale * make_rank_3_matrix(seed)) < 0.002


@pytest.mark.parametrize("scale", [1, 1000, 1e-9])
def test_relative_error_on_digits_is_bounded_at_any_scale(scale):
    assert compute_relative_error(NMF(10), scale * DIGITS) <= 0.33


@pytest.mark.parametrize("solver", SOLVERS)
def test_recovers_unique_factors(solver):
    rng = np.random.default_rng(0)
    H = np.kron(np.eye(3), rng.uniform(0.5, 1, 5))
    H /= norm(H, axis=1, keepdims=True)
    W = np.vstack([np.eye(3), rng.uniform(size=(50, 3))]) * [9, 4, 2]
    model = NMF(3, solver=solver, tol=0, max_iter=5000)
    assert_allclose(model.fit_transform(W @ H), W, atol=0.05)
    assert_allclose(model.components_, H, atol=0.01)


def test_error_is_between_truncated_svd_and_scikit_learn():
    reference = decomposition.NMF(10, max_iter=2000, random_state=0).fit(DIGITS)
    svd_error = norm(np.linalg.svd(DIGITS, compute_uv=False)[10:])
    actual_error = NMF(10).fit(DIGITS).reconstruction_err_
    assert svd_error < actual_error < 1.01 * reference.reconstruction_err_


def test_multiplicative_step_matches_update_formula():
    D = make_rank_3_matrix(0)
    W, H = initialise_random(D, 2, np.random.RandomState(0))
    expected_H = H * (W.T @ D) / (W.T @ W @ H)
    expected_W = W * (D @ expected_H.T) / (W @ expected_H @ expected_H.T)
    for X in (D, sparse.csr_array(D), pd.DataFrame(D)):
        actual_W, actual_H = multiplicative_step(X, W, H)
        assert_allclose(actual_W, expected_W)
        assert_allclose(actual_H, expected_H)


def test_blockwise_hals_update_matches_update_formula(monkeypatch):
    monkeypatch.setattr(blocking, "BLOCK_SIZE", 1)
    D = np.random.default_rng(0).uniform(size=(10, 2500))  # three blocks of the minimum length
    W, H = initialise_random(D, 3, np.random.RandomState(0))
    expected = H.copy()
    for a in range(3):
        step = W[:, a] @ (D - W @ expected) / (W[:, a] @ W[:, a])
        expected[a] = np.maximum(expected[a] + step, 0)
    assert_allclose(nmf._apply_hals_update(H, W.T @ W, W.T @ D, sweep_count=1), expected)


@deterministic_settings
@given(draw_count_problem(), st.sampled_from(list(SOLVERS)))
def test_reported_cost_is_exact_and_non_increasing(problem, solver):
    D, k = problem[0].astype(float), problem[1]
    iterates = SOLVERS[solver](D, *initialise_random(D, k, np.random.RandomState(0)))
    exact, reported = np.transpose([(norm(D - W @ H), E) for W, H, E in islice(iterates, 40)])
    assert_allclose(reported, exact)
    assert (np.diff(exact) <= 1e-12 * norm(D)).all()


@deterministic_settings
@given(
    draw_count_problem(),
    st.sampled_from([1e-200, 1e-6, 1 / 3, 1e4, 1e200]),
    st.sampled_from(list(SOLVERS)),
)
def test_scaling_input_scales_only_weights_and_cost(problem, scale, solver):
    D, k = problem
    original, scaled = NMF(k, solver=solver), NMF(k, solver=solver)
    assert_allclose(scaled.fit_transform(scale * D) / scale, original.fit_transform(D), atol=1e-5)
    assert_allclose(scaled.components_, original.components_, atol=1e-6)
    assert_allclose(scaled.cost_history_[-1] / scale, original.cost_history_[-1])


@pytest.mark.slow
@deterministic_settings
@given(draw_count_problem())
def test_all_input_types_give_same_weights_and_are_not_modified(problem):
    D, k = problem
    expected = NMF(k).fit_transform(D)
    arrays = [D.astype(dtype) for dtype in ("uint8", "float32", "float64")]
    for X in (*arrays, D.tolist(), pd.DataFrame(D), sparse.csr_array(D), sparse.coo_matrix(D)):
        assert_allclose(NMF(k).fit_transform(X), expected, atol=1e-5)
        assert_array_equal(X.toarray() if sparse.issparse(X) else X, D)


@pytest.mark.parametrize("D", [DIGITS, IRIS], ids=["digits", "iris"])
def test_default_fit_is_deterministic_normalised_and_sorted(D):
    model = NMF(3)
    W = model.fit_transform(D)
    assert_array_equal(NMF(3).fit_transform(D), W)
    assert W.min() >= 0 and model.components_.min() >= 0
    assert_allclose(norm(model.components_, axis=1), 1)
    assert (np.diff(norm(W, axis=0)) <= 0).all()
    assert_allclose(model.transform(D), W, atol=1e-6)
    assert_allclose(model.reconstruction_err_, norm(D - W @ model.components_))
    assert len(model.cost_history_) == model.n_iter_
    assert model.cost_history_[-1] == model.reconstruction_err_


def test_random_state_determines_random_initialisation():
    W, W_same_seed, W_other_seed = (
        NMF(3, init="random", random_state=seed).fit_transform(IRIS) for seed in (1, 1, 2)
    )
    assert_array_equal(W, W_same_seed)
    assert not np.allclose(W, W_other_seed)


@pytest.mark.parametrize("offset", [0, 30], ids=["well-conditioned", "nearly collinear"])
def test_weights_match_scipy_nnls(offset):
    rng = np.random.default_rng(0)
    H, D = offset + rng.uniform(size=(6, 15)), rng.uniform(size=(200, 15))
    assert_allclose(nmf._solve_weights(H, H @ D.T), [nnls(H.T, row)[0] for row in D], atol=1e-7)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("init", ["nndsvd", "random"])
def test_zero_row_and_column_give_zero_factor_entries(solver, init):
    D = np.pad(DIGITS[:50], (1, 0))
    model = NMF(3, solver=solver, init=init)
    W = model.fit_transform(D)
    assert np.isfinite(W).all() and np.isfinite(model.components_).all()
    assert not W[0].any() and not model.components_[:, 0].any()


@pytest.mark.parametrize("D", [np.ones((9, 5)), np.pad([[1.0]], 2), np.eye(3)])
def test_reconstruction_is_exact_when_k_is_at_least_the_rank(D):
    assert compute_relative_error(NMF(3), D) < 1e-8


def test_sparse_input_is_not_densified():
    D = sparse.random_array((100_000, 100_000), density=1e-6, rng=0)  # 80 GB if dense
    assert NMF(2, max_iter=3, tol=0).fit(D).reconstruction_err_ < norm(D.data)


def test_negative_entry_raises_error_that_names_column():
    frame = pd.DataFrame({"income": [1.0, 2, 3], "growth": [1.0, -2, 3]})
    with pytest.raises(ValueError, match="column 'growth'.*Subtract the minimum of each such col"):
        NMF().fit(frame)
    with pytest.raises(ValueError, match="column 1"):
        NMF().fit(sparse.csr_array(frame.to_numpy()))
    with pytest.raises(ValueError, match="column 'growth'"):
        NMF(1).fit(frame.abs()).transform(frame)


@pytest.mark.parametrize(
    ("parameters", "D", "message"),
    [
        ({}, np.zeros((5, 4)), "All entries of X are zero"),
        ({}, [[1, 2], [np.nan, 1]], "missing values"),
        ({"n_components": 5}, IRIS, "from 1 to 4"),
        ({"solver": "cd"}, IRIS, "solver must be .* got 'cd'"),
        ({"init": "nndsvda"}, IRIS, "init must be .* got 'nndsvda'"),
        ({"max_iter": 0}, IRIS, "max_iter must be .* got 0"),
        ({"max_iter": True}, IRIS, "max_iter must be .* got True"),
        ({"tol": False}, IRIS, "tol must be .* got False"),
        ({"tol": -1}, IRIS, "tol must be .* got -1"),
    ],
)
def test_invalid_input_raises_value_error(parameters, D, message):
    with pytest.raises(ValueError, match=message):
        NMF(**parameters).fit(D)


def test_inverse_transform_rejects_wrong_column_count():
    with pytest.raises(ValueError, match="4 columns, but this NMF has n_components_=2"):
        NMF().fit(IRIS).inverse_transform(IRIS)


def test_memory_error_reports_shape_and_size():
    with pytest.raises(MemoryError, match="1,000,000 × 1,000,000 data matrix.*GB"):
        NMF(500_000).fit(sparse.eye_array(1_000_000))


@pytest.mark.filterwarnings("error")
def test_reaching_max_iter_warns_unless_tol_is_zero():
    with pytest.warns(ConvergenceWarning, match="max_iter=3"):
        NMF(10, max_iter=3).fit(DIGITS)
    assert NMF(10, max_iter=3, tol=0).fit(DIGITS).n_iter_ == 3


@pytest.mark.parametrize("method_name", ["fit", "fit_transform"])
def test_convergence_warning_is_attributed_to_the_caller(method_name):
    with pytest.warns(ConvergenceWarning) as caught:
        getattr(NMF(max_iter=1), method_name)(IRIS)
    assert caught[0].filename == __file__


def test_fitted_model_holds_no_samples_and_ignores_set_params():
    model = NMF().fit(DIGITS)
    assert len(pickle.dumps(model)) < 8 * len(DIGITS)  # less than one value for each sample
    expected = model.transform(DIGITS[:5])
    model.set_params(n_components=5, solver="mu", max_iter=1, tol=0.5)
    assert np.array_equal(model.transform(DIGITS[:5]), expected)
    assert len(model.get_feature_names_out()) == 2


@pytest.mark.parametrize("convert", [np.uint8, lambda A: pd.DataFrame(A).astype("UInt8")])
def test_multiplicative_step_does_not_overflow_on_integer_input(convert):
    rng = np.random.default_rng(0)
    D, W, H = (rng.integers(1, 256, shape) for shape in [(6, 4), (6, 2), (2, 4)])
    expected_H = H * (W.T @ D) / (W.T @ W @ H)
    assert_allclose(multiplicative_step(convert(D), convert(W), convert(H))[1], expected_H)


@pytest.mark.parametrize(
    ("D", "message"),
    [
        ([[1, -5], [3, 2]], "finite and non-negative"),
        ([[1, np.nan], [3, 2]], "finite and non-negative"),
        ([[1], [3]], r"got \(2, 1\), \(2, 1\) and \(1, 2\)"),
    ],
)
def test_multiplicative_step_rejects_invalid_input(D, message):
    with pytest.raises(ValueError, match=message):
        multiplicative_step(D, [[1], [1]], [[1, 1]])


def test_interrupted_fit_preserves_previous_fit(monkeypatch):
    def iterate_until_interrupt(D, W, H):
        yield W, H, 1.0
        raise KeyboardInterrupt

    model = NMF().fit(IRIS)
    expected = model.transform(IRIS)
    monkeypatch.setattr(nmf, "_iterate_hals", iterate_until_interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.fit(DIGITS)
    assert_array_equal(model.transform(IRIS), expected)
