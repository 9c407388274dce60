"""Test the explorers of lecture 12 against an independent calculation."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist
from sklearn.utils.extmath import randomized_svd

from dimred_lib.widgets.sketching import distortion_explorer, power_explorer

D = np.random.default_rng(0).normal(size=(40, 25))
SINGULAR_VALUES = np.linalg.svd(D, compute_uv=False)
KS = (2, 5, 9)


def compute_randomised_svd(k, q):
    return randomized_svd(D, k, n_oversamples=2, n_iter=q, random_state=0)


def test_each_k_and_q_draws_the_estimates_and_their_energy_ratio():
    explorer = power_explorer(SINGULAR_VALUES, lambda k, q: compute_randomised_svd(k, q)[1], KS)
    assert list(explorer.controls["k"].stops) == list(KS)
    assert list(explorer.controls["q"].stops) == [0, 1, 2, 3, 4]
    (ax,) = explorer.figure.axes
    eigenvalues = np.linalg.eigvalsh(D.T @ D)[::-1]
    assert_allclose(ax.lines[0].get_xydata(), np.c_[1:10, np.sqrt(eigenvalues[:9])])
    for k in KS:
        for q in range(5):
            U, sigma, _ = compute_randomised_svd(k, q)
            markers, title = explorer.draw(k=k, q=q)
            assert_allclose(markers.get_xydata(), np.c_[1 : k + 1, sigma])
            assert ax.get_ylim()[0] <= sigma.min() and sigma.max() < ax.get_ylim()[1]
            energy_ratio = np.sum((U.T @ D) ** 2) / eigenvalues[:k].sum()
            assert title.get_text() == f"{energy_ratio:.1%} of what the best {k} components keep"


def test_initial_q_is_zero_and_estimates_are_cached(capsys):
    def estimate(k, q):
        print(k, q)
        return SINGULAR_VALUES[:k]

    explorer = power_explorer(SINGULAR_VALUES, estimate, KS)
    explorer.frame()
    for k, q in [(2, 3), (5, 0), (2, 3)]:
        explorer.draw(k=k, q=q)
    assert capsys.readouterr().out.splitlines() == ["5 0", "2 3"]


def test_short_ascending_spectrum_limits_the_stops():
    explorer = power_explorer([1, 2, 3, 4, 5, 6, 7], lambda k, q: list(range(8 - k, 8)))
    assert explorer.controls["k"].stops == [5, 7]
    markers, title = explorer.draw(k=5, q=0)
    assert_allclose(markers.get_ydata(), [7, 6, 5, 4, 3])
    assert title.get_text().startswith("100.0%")


def test_axis_extends_to_ratios_that_are_far_from_one():
    histogram, note, _ = distortion_explorer({20: [18, 20, 22]}).draw(k=20)
    assert histogram.get_data().values.sum() == 3 and not note.get_text()


def test_each_k_draws_the_histogram_of_its_ratios():
    rng = np.random.default_rng(1)
    ratios = {k: (pdist(D @ rng.normal(size=(25, k))) / pdist(D)) ** 2 / k for k in (2, 8, 50, 200)}
    explorer = distortion_explorer(ratios)
    assert list(explorer.controls["k"].stops) == [2, 8, 50, 200]
    for k, expected_deviation in zip(ratios, ["1.00", "0.50", "0.20", "0.10"], strict=True):
        histogram, _, title = explorer.draw(k=k)
        heights, bin_edges, _ = histogram.get_data()
        counts = np.diff(np.searchsorted(np.sort(ratios[k]), bin_edges))
        assert_allclose(heights, counts / counts.max())
        assert (bin_edges[0], bin_edges[-1]) == explorer.figure.axes[0].get_xlim()
        expected = f"spread {np.std(ratios[k]):.2f}, against √(2/k) = {expected_deviation};"
        assert expected in title.get_text()
    assert len({explorer.frame(k=k) for k in ratios}) == 4


@pytest.mark.parametrize(
    ("ratios", "expected_distortion"),
    [([0.3, 1.0, 1.2], "70%"), ([0.9, 1.0, 1.4], "40%"), ([0.9, 1.0, 6.0], "500%")],
    ids=["contraction", "expansion", "outside axis limits"],
)
def test_maximum_distortion_uses_the_absolute_deviation(ratios, expected_distortion):
    *_, title = distortion_explorer({3: np.array(ratios)}).draw(k=3)
    assert title.get_text().endswith(f"the worst pair is off by {expected_distortion}")
