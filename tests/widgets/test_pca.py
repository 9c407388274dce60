"""Test the explorers of lectures 03 and 04 against an independent calculation."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA

from dimred_lib.widgets.pca import axis_explorer, table_explorer

# The mean is (4, 3) and the covariance is [[5, 2], [2, 2]], so all values have a closed form.
POINTS = np.array([[1.0, 1], [3, 3], [5, 5], [7, 3]])
# The mean is far from the origin, so that the tests fail if centring is omitted.
DATA = np.random.default_rng(0).normal(size=(12, 4)) * [3, 1, 2, 0.5] + [10, -5, 0, 7]


def compute_projected_variance(degrees):
    double_angle = np.radians(2 * degrees)
    return 3.5 + 1.5 * np.cos(double_angle) + 2 * np.sin(double_angle)


@pytest.mark.parametrize("lost", [True, False])
def test_each_angle_draws_the_projections_and_their_variance(lost):
    explorer = axis_explorer(POINTS, ["x", "y"], lost=lost)
    assert list(explorer.controls["angle"].stops) == list(range(0, 181, 3))
    for angle in explorer.controls["angle"].stops:
        residual_lines, axis_line, projection_markers, marker, title = explorer.draw(angle=angle)
        # In the complex plane: rotate the axis to the real line, take real parts and rotate back.
        rotation, mean = np.exp(1j * np.radians(angle)), 4 + 3j
        projections = mean + ((POINTS @ [1, 1j] - mean) / rotation).real * rotation
        assert_allclose(projection_markers.get_xydata() @ [1, 1j], projections)
        assert_allclose(residual_lines.get_xydata()[0::3], POINTS)
        assert_allclose(residual_lines.get_xydata()[1::3] @ [1, 1j], projections)
        endpoints = (axis_line.get_xydata() @ [1, 1j] - mean) / rotation
        assert_allclose(endpoints.imag, 0, atol=1e-12)
        assert endpoints.real.min() < -4 and endpoints.real.max() > 4

        variance = compute_projected_variance(angle)
        if lost:
            assert_allclose(marker.get_xydata(), [[angle, variance], [angle, 7 - variance]])
            assert title.get_text() == f"kept {variance:.3f} + lost {7 - variance:.3f} = 7.000"
        else:
            assert_allclose(marker.get_xydata(), [[angle, variance]])
            assert title.get_text() == f"measured {variance:.3f}, vᵀCv = {variance:.3f}"


def test_curves_are_variance_mean_squared_residual_and_their_sum():
    explorer = axis_explorer(POINTS, ["x", "y"])
    variance_line, error_line, total_line, _ = explorer.figure.axes[1].lines
    angles, variances = variance_line.get_data()
    assert_allclose(variances, compute_projected_variance(angles))
    assert_allclose(error_line.get_ydata(), 7 - compute_projected_variance(error_line.get_xdata()))
    assert_allclose(total_line.get_ydata(), 7)


def test_only_variance_is_drawn_if_lost_is_false():
    explorer = axis_explorer(POINTS, ["x", "y"], lost=False)
    variance_line, _ = explorer.figure.axes[1].lines
    angles, variances = variance_line.get_data()
    assert_allclose(variances, compute_projected_variance(angles))
    assert "distance" not in explorer.figure.alt


def test_each_k_draws_the_reconstruction_and_residual():
    explorer = table_explorer(DATA, list("abcd"))
    assert list(explorer.controls["k"].stops) == [0, 1, 2, 3, 4]
    for k in explorer.controls["k"].stops:
        expected, explained_ratio = np.tile(DATA.mean(axis=0), (12, 1)), 0
        if k:
            pca = PCA(k).fit(DATA)
            expected = pca.inverse_transform(pca.transform(DATA))
            explained_ratio = pca.explained_variance_ratio_.sum()
        artists = explorer.draw(k=k)
        reconstruction_image, residual_image, reconstruction_title, residual_title = artists
        assert_allclose(explorer.figure.axes[0].images[0].get_array(), (DATA - DATA.mean(axis=0)).T)
        assert_allclose(
            reconstruction_image.get_array(), (expected - DATA.mean(axis=0)).T, atol=1e-10
        )
        assert_allclose(residual_image.get_array(), (DATA - expected).T, atol=1e-10)
        assert reconstruction_title.get_text() == f"rebuilt: {explained_ratio:.1%}"
        assert residual_title.get_text() == f"left over: {abs(1 - explained_ratio):.1%}"


@pytest.mark.parametrize("lost", [True, False])
def test_angle_changes_the_frame_reproducibly(lost):
    explorer = axis_explorer(POINTS, ["x", "y"], lost=lost)
    first_frame = explorer.frame(angle=27)
    assert explorer.frame(angle=117) != first_frame
    assert explorer.frame(angle=27) == first_frame


def test_features_select_the_columns_of_a_data_frame_in_any_unit():
    frame = pd.DataFrame({"name": list("abcd"), "y": POINTS[:, 1], "x": POINTS[:, 0]})
    frame[["x", "y"]] /= 1000
    title = axis_explorer(frame, ["x", "y"]).draw(angle=0)[-1]
    assert title.get_text() == "kept 5.000e-06 + lost 2.000e-06 = 7.000e-06"


@pytest.mark.parametrize(
    ("column", "expected_limit", "expected_unit"),
    [
        ([1000, 1010, 1050], 30, "difference from the feature's mean"),
        ([-1, 0, 1], 3, "standard deviations"),
        ([-1, 1], 3, "standard deviations"),
    ],
)
def test_colour_scale_of_a_single_feature(column, expected_limit, expected_unit):
    explorer = table_explorer([[value] for value in column], ["x"])
    *subplots, colour_bar_ax = explorer.figure.axes
    assert_allclose(
        [ax.images[0].get_clim() for ax in subplots], [[-expected_limit, expected_limit]] * 3
    )
    assert colour_bar_ax.get_ylabel() == expected_unit
    assert explorer.draw(k=explorer.controls["k"].start)[2].get_text() == "rebuilt: 100.0%"


def test_each_k_has_a_distinct_frame():
    explorer = table_explorer(DATA, list("abcd"))
    assert len({explorer.frame(k=k) for k in range(5)}) == 5
