"""Test the explorer of lecture 06 against an independent calculation."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from dimred_lib.widgets.choosing_k import rules_explorer

# The scores are centred and orthogonal with unit variance, so SPECTRA sets the eigenvalues.
GAUSSIAN_SAMPLES = np.random.default_rng(0).normal(size=(21, 6))
SCORES = np.linalg.qr(GAUSSIAN_SAMPLES - GAUSSIAN_SAMPLES.mean(axis=0)).Q * np.sqrt(20)
ROTATION = np.linalg.qr(GAUSSIAN_SAMPLES[:6]).Q
SPECTRA = {noise: np.array([40, 9, 0, 0, 0, 0]) + noise**2 for noise in (0.1, 1.5, 4)}
DATASETS = {
    noise: SCORES * np.sqrt(eigenvalues) @ ROTATION + 50 for noise, eigenvalues in SPECTRA.items()
}


def create_threshold_rule(threshold):
    return lambda D: int(np.sum(np.linalg.eigvalsh(np.cov(D.T)) > threshold))


@pytest.fixture
def explorer():
    rules = {
        "low": create_threshold_rule(2),
        "high": create_threshold_rule(10),
        "none": create_threshold_rule(99),
    }
    return rules_explorer(DATASETS, rules, rank=2)


@pytest.mark.parametrize(
    ("noise", "expected_ks"), [(0.1, [2, 1, 0]), (1.5, [6, 2, 0]), (4, [6, 6, 0])]
)
def test_each_noise_level_draws_its_eigenvalues_and_selected_ks(explorer, noise, expected_ks):
    scree_line, *bars, title = explorer.draw(noise=noise)
    assert_allclose(scree_line.get_xdata(), range(1, 7))
    assert_allclose(scree_line.get_ydata(), SPECTRA[noise])
    assert [bar.get_width() for bar in bars] == expected_ks
    assert title.get_text() == "k = {}, {}, {}".format(*expected_ks)

    scree_ax, rules_ax = explorer.figure.axes
    y_min, y_max = scree_ax.get_ylim()
    assert y_min < SPECTRA[noise].min() < SPECTRA[noise].max() < y_max
    assert rules_ax.get_xlim()[1] >= max(expected_ks)


def test_bars_align_with_rule_names_in_title_order(explorer):
    _, *bars, _ = explorer.draw(noise=0.1)
    rules_ax = explorer.figure.axes[1]
    assert [tick.get_text() for tick in rules_ax.get_yticklabels()] == ["low", "high", "none"]
    assert_allclose([bar.get_center()[1] for bar in bars], rules_ax.get_yticks(), atol=1e-12)
    assert np.all(np.diff([bar.get_window_extent().y0 for bar in bars]) < 0)


def test_true_rank_is_marked_in_both_panels(explorer):
    scree_ax, rules_ax = explorer.figure.axes
    assert list(scree_ax.lines[-1].get_xdata()) == [2.5, 2.5]
    assert list(rules_ax.lines[-1].get_xdata()) == [2, 2]


def test_each_noise_level_has_a_distinct_frame(explorer):
    assert list(explorer.controls["noise"].stops) == [0.1, 1.5, 4]
    frames = [explorer.frame(noise=noise) for noise in DATASETS]
    assert len(set(frames)) == 3
    assert explorer.frame() == frames[0]


def test_zero_eigenvalues_are_omitted_and_matrices_may_differ_in_shape():
    tables = {0: np.outer([1, 2, 3], [1, 2, 2]), 1: DATASETS[4]}
    explorer = rules_explorer(tables, {"nine": lambda D: 9}, rank=1)
    assert_allclose(explorer.draw(noise=0)[0].get_ydata(), [9, np.nan, np.nan])
    scree_ax, rules_ax = explorer.figure.axes
    assert scree_ax.get_ylim()[0] > 1 and rules_ax.get_xlim()[1] >= 9
