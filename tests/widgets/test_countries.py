"""Test the explorers of lecture 08 against an independent calculation."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import nnls
from sklearn.decomposition import PCA

from dimred_lib import NMF
from dimred_lib.datasets import load_countries
from dimred_lib.widgets.countries import cluster_explorer, mixture_explorer

RAW_DATA = load_countries().select_dtypes("number")
DATA = (RAW_DATA - RAW_DATA.min()) / RAW_DATA.std(ddof=0)


def cluster_by_income(c):
    """Return the labels of c clusters of unequal sizes, unrelated to the row order."""
    return pd.cut(RAW_DATA["gdp_ppp"].rank() ** 2, c, labels=list("ABCDEF"[:c])).astype(str)


@pytest.fixture(scope="module")
def income_explorer():
    return cluster_explorer(DATA, cluster_by_income)


@pytest.fixture(scope="module")
def nmf_explorer():
    return mixture_explorer(DATA, start="Singapore")


def draw_mixture(explorer, k, country):
    """Return the 5 × 9 stacked bars, the weight bars, the observed markers and the title."""
    *patches, observed_markers, title = explorer.draw(k=k, country=country)
    return np.reshape(patches[:45], (5, 9)), patches[45:], observed_markers, title


@pytest.mark.parametrize("c", [6, 2, 3, 5, 4])
def test_each_country_is_drawn_at_its_scores_in_its_cluster_colour(income_explorer, c):
    *artists, title = income_explorer.draw(c=c)
    Z, labels = PCA(2).fit_transform(DATA), cluster_by_income(c).to_numpy()
    for letter, collection, bar in zip("ABCDEF", artists[:6], artists[6:], strict=True):
        assert_allclose(np.asarray(collection.get_offsets()), Z[labels == letter], atol=1e-8)
        assert bar.get_width() == np.sum(labels == letter)
        assert_allclose(bar.get_facecolor(), collection.get_facecolor()[0])
    sizes = ", ".join(str(np.sum(labels == letter)) for letter in "ABCDEF"[:c])
    assert title.get_text() == f"clusters of {sizes} countries"


def test_clustering_is_lazy_and_cached(capsys):
    explorer = cluster_explorer(DATA, lambda c: print(c) or cluster_by_income(c))
    assert list(explorer.controls["c"].stops) == [2, 3, 4, 5, 6]
    frames = [explorer.frame(c=c) for c in (3, 6, 3, 6)]
    assert frames[0] == frames[2] != frames[1] == frames[3]
    assert capsys.readouterr().out.split() == ["3", "6"]


@pytest.mark.parametrize(
    ("labels", "expected_sizes"), [([7, 2, 7, 7], [1, 3, 0, 0]), (list("CACC"), [1, 0, 3, 0])]
)
def test_labels_select_the_bars_of_a_small_array(labels, expected_sizes):
    *artists, title = cluster_explorer(np.eye(4, dtype=int), lambda c: labels).draw(c=2)
    assert [len(collection.get_offsets()) for collection in artists[:4]] == expected_sizes
    assert [bar.get_width() for bar in artists[4:]] == expected_sizes
    assert title.get_text() == "clusters of 1, 3 samples"


def test_mixture_of_raw_data_has_no_false_unit_and_no_more_factors_than_features(nmf_explorer):
    explorer = mixture_explorer([[3, 1], [0, 2], [5, 5]], start=1)
    assert explorer.controls["k"].stops == [1, 2]
    assert explorer.figure.axes[0].get_xlabel() == "value"
    assert nmf_explorer.figure.axes[0].get_xlabel().endswith("deviations above the lowest country")


@pytest.mark.parametrize("k", [5, 1, 2, 3, 4])
def test_stacked_bars_match_non_negative_least_squares(nmf_explorer, k):
    H = np.zeros((5, 9))
    H[:k] = NMF(k).fit(DATA).components_
    for country in "Singapore", "Haiti", "Albania", "Zimbabwe":
        stacked_bars, bars, observed_markers, title = draw_mixture(nmf_explorer, k, country)
        w = np.pad(nnls(H[:k].T, DATA.loc[country].to_numpy())[0], (0, 5 - k))
        assert_allclose([bar.get_width() for bar in bars], w, atol=1e-3)
        for factor, (factor_bars, bar) in enumerate(zip(stacked_bars, bars, strict=True)):
            widths = [patch.get_width() for patch in factor_bars]
            assert_allclose(widths, w[factor] * H[factor], atol=1e-3)
            left_edges = [patch.get_x() for patch in factor_bars]
            assert_allclose(left_edges, w[:factor] @ H[:factor], atol=1e-3)
            assert all(patch.get_visible() == (patch.get_width() > 0) for patch in factor_bars)
            assert {patch.get_facecolor() for patch in factor_bars} == {bar.get_facecolor()}
        assert_allclose(observed_markers.get_xdata(), DATA.loc[country])
        assert title.get_text() == country


def test_observed_markers_align_with_feature_labels(nmf_explorer):
    stacked_bars, _, observed_markers, _ = draw_mixture(nmf_explorer, 3, "Brazil")
    bar_centres = [patch.get_center()[1] for patch in stacked_bars[0]]
    assert_allclose(bar_centres, observed_markers.get_ydata(), atol=1e-12)
    assert_allclose(observed_markers.axes.get_yticks(), observed_markers.get_ydata())
    tick_labels = [tick.get_text() for tick in observed_markers.axes.get_yticklabels()]
    assert tick_labels == list(DATA.columns)


def test_all_bars_are_within_axis_limits(nmf_explorer):
    feature_limit, weight_limit = (ax.get_xlim()[1] for ax in nmf_explorer.figure.axes)
    for k in nmf_explorer.controls["k"].stops:
        for country in DATA.index:
            stacked_bars, bars, observed_markers, _ = draw_mixture(nmf_explorer, k, country)
            right_edges = [patch.get_x() + patch.get_width() for patch in stacked_bars[-1]]
            assert max(right_edges) < feature_limit
            assert max(observed_markers.get_xdata()) < feature_limit
            assert max(bar.get_width() for bar in bars) < weight_limit


def test_third_factor_removes_singapore_trade_residuals(nmf_explorer):
    residuals = {}
    for k in 2, 3:
        stacked_bars = draw_mixture(nmf_explorer, k, "Singapore")[0]
        reconstruction = [patch.get_x() + patch.get_width() for patch in stacked_bars[-1]]
        residuals[k] = abs(DATA.loc["Singapore"] - reconstruction)
    assert list(residuals[2].nlargest(3).index) == ["exports", "imports", "life_expectancy"]
    assert residuals[3][["exports", "imports"]].max() < 1


def test_both_controls_change_the_frame(nmf_explorer):
    assert list(nmf_explorer.controls["country"].stops) == list(DATA.index)
    initial_frame = nmf_explorer.frame()
    assert len({initial_frame, nmf_explorer.frame(k=2), nmf_explorer.frame(country="Niger")}) == 3
    assert nmf_explorer.frame(k=3, country="Singapore") == initial_frame
