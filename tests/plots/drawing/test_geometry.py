"""Test the coordinates that each geometric plot draws, because nbval does not compare images."""

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist

from dimred_lib import plots

TEXT_OPTIONS = {"title": "Title", "alt": "Alt text."}
POINTS = np.random.default_rng(0).normal(size=(12, 3)) * [5, 1, 2]


def get_arrow_endpoints(ax):
    return np.array([patch._posA_posB for patch in ax.patches], dtype=float)


def test_directions_start_at_the_mean():
    points, vector = POINTS[:, :2], np.array([3.0, -1.0])
    (ax,) = plots.directions({"data": (points, {"v": vector})}, **TEXT_OPTIONS).axes
    assert_allclose(get_arrow_endpoints(ax), [[points.mean(axis=0), points.mean(axis=0) + vector]])


def test_residuals_connect_each_point_to_its_fitted_value():
    points = POINTS[:, :2]
    fitted_points = points * [1, 0]
    (ax,) = plots.residuals(points, {"horizontal": fitted_points}, axes="xy", **TEXT_OPTIONS).axes
    assert_array_equal(ax.collections[0].get_segments(), np.stack([points, fitted_points], axis=1))


def test_biplot_scales_all_loadings_by_one_factor():
    loadings = np.array([[0.8, 0.1], [-0.3, 0.5], [0.2, -0.6]])
    (ax,) = plots.biplot(POINTS, loadings, list("abc"), **TEXT_OPTIONS).axes
    tips = get_arrow_endpoints(ax)[:, 1]
    assert_allclose(tips / np.linalg.norm(tips), loadings / np.linalg.norm(loadings))
    assert_allclose([annotation.xy for annotation in ax.texts], tips)
    assert [annotation.get_text() for annotation in ax.texts] == list("abc")


def test_seen_from_centres_points_and_preserves_distances():
    assert_allclose(pdist(plots.seen_from(POINTS, 40)), pdist(POINTS))
    assert_allclose(plots.seen_from(POINTS, 0, 0)[:, :2], (POINTS - POINTS.mean(axis=0))[:, [0, 2]])


def test_biplot_matches_loadings_to_features_by_name_and_ignores_missing_scores():
    loadings = pd.DataFrame([[0.0, 1.0], [1.0, 0.0]], index=["b", "a"])
    scores = [[4, 0], [np.nan, np.nan], [-4, 1]]
    (ax,) = plots.biplot(scores, loadings, ["a", "b"], **TEXT_OPTIONS).axes
    assert {text.get_text(): text.xy for text in ax.texts} == {"a": (5, 0), "b": (0, 5)}


def test_residuals_match_data_frames_by_index():
    points = pd.DataFrame([[1, 1], [2, 2]], index=["a", "b"])
    (ax,) = plots.residuals(points, {"": points[::-1] * [1, 0]}, axes="xy", **TEXT_OPTIONS).axes
    assert_array_equal(ax.collections[0].get_segments(), [[[1, 1], [1, 0]], [[2, 2], [2, 0]]])
