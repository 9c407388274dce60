"""Test the steps of Analysis. tests/notebooks/test_template.py runs them as the lecture does."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from dimred_lib import NMF
from dimred_lib.analysis import Analysis

STEPS = [
    "read_table",
    "select_features",
    "scale_features",
    "choose_k",
    "impute_values",
    "fit_pca",
    "embed_samples",
]


@pytest.fixture
def run_analysis(tmp_path):
    """Return a function that writes a table to a file and runs all the steps on that file."""

    def run_analysis(table, standardise=True, **columns):
        table.to_csv(tmp_path / "input.csv", index=False)
        analysis = Analysis(tmp_path / "input.csv")
        analysis.read_table()
        analysis.select_features(**columns)
        analysis.scale_features(standardise)
        analysis.choose_k()
        analysis.impute_values()
        analysis.fit_pca()
        analysis.embed_samples({"NMF": NMF(2)})
        return analysis

    return run_analysis


def make_proportions(n):
    return pd.DataFrame(np.random.default_rng(0).dirichlet([2, 2, 2], n), columns=list("abc"))


def compute_variance_ratios(X):
    variances = np.linalg.svd(X - X.mean(), compute_uv=False) ** 2
    return variances / variances.sum()


@pytest.mark.parametrize("keep", [(), "whole"])
@pytest.mark.parametrize("standardise", [True, False])
def test_feature_that_is_constant_up_to_rounding_is_excluded(run_analysis, standardise, keep):
    X = make_proportions(50)
    table = X.assign(whole=X.sum(axis=1))
    assert table["whole"].nunique() > 1
    actual = run_analysis(table, standardise, keep=keep).pca.explained_variance_ratio_
    assert_allclose(actual, compute_variance_ratios(X / X.std() if standardise else X), atol=1e-12)


def test_imputed_counts_are_not_negative_and_nmf_runs(run_analysis):
    rng = np.random.default_rng(0)
    counts = pd.DataFrame(rng.poisson(rng.gamma(0.4, 9, (60, 2)) @ rng.random((2, 8))))
    analysis = run_analysis(counts.add_prefix("gene ").mask(rng.random(counts.shape) < 0.3))
    minima = analysis.D.where(analysis.features.notna()).min()
    assert (analysis.features.min() == 0).all() and (analysis.D.min() == minima).all()
    assert analysis.coordinates["NMF 1"].notna().all()


def test_k_is_chosen_on_the_scale_that_pca_is_fitted_to(run_analysis):
    rng = np.random.default_rng(0)
    X = np.repeat(rng.normal(size=(80, 4)), 4, axis=1) + 0.1 * rng.normal(size=(80, 16))
    table = pd.DataFrame(X).add_prefix("m").assign(unrelated=1000 * rng.normal(size=80))
    assert run_analysis(table).k == 4
    assert run_analysis(table, standardise=False).k == 2


@pytest.mark.parametrize("index", range(len(STEPS) - 1))
def test_repeating_a_step_discards_the_later_results(run_analysis, tmp_path, index):
    analysis = run_analysis(make_proportions(8))
    getattr(analysis, STEPS[index])()
    for use_result in analysis.plot_embeddings, lambda: analysis.save_results(tmp_path / "results"):
        with pytest.raises(AttributeError, match=f"step {STEPS[index + 1]} has not run.*input.csv"):
            use_result()
    assert not (tmp_path / "results").exists()


def test_numeric_classes_with_a_missing_one_are_ordered_and_saved_as_integers(
    run_analysis, tmp_path
):
    analysis = run_analysis(make_proportions(8).assign(site=[10, 2, None, 1] * 2), labels="site")
    legend = analysis.plot_embeddings().axes[-1].get_legend()
    assert [text.get_text() for text in legend.get_texts()] == ["1", "2", "10", "(none)"]
    analysis.save_results(tmp_path)
    saved = pd.read_csv(tmp_path / "input-coordinates.csv", dtype=str, keep_default_na=False)
    assert list(saved["site"]) == ["10", "2", "", "1"] * 2


def test_key_is_saved_with_a_figure_that_has_substitutes(run_analysis, tmp_path, monkeypatch):
    monkeypatch.setattr("dimred_lib.plots._drawing.fonts._find_font_family", lambda _: None)
    run_analysis(make_proportions(8).assign(site=["大阪", "東京"] * 4)).save_results(tmp_path)
    assert (tmp_path / "input-key.txt").read_text("utf-8").endswith("[1] 大阪\n[2] 東京\n")
