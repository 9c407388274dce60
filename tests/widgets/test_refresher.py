"""Test the explorer of lecture 00 against an independent calculation."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from dimred_lib.widgets.refresher import eigenvector_explorer

SYMMETRIC = np.array([[2, 1], [1, 2]])
SHEAR = np.array([[1, 2], [0, 1]])  # It is asymmetric, to detect an incorrect transpose.


@pytest.mark.parametrize("M", [SYMMETRIC, SHEAR])
def test_each_angle_draws_v_and_its_image(M):
    explorer = eigenvector_explorer(M)
    assert list(explorer.controls["angle"].stops) == list(range(0, 361, 5))
    (a, b), (c, d) = M
    for angle in explorer.controls["angle"].stops:
        image_arrow, vector_arrow, marker, norm_title, angle_title = explorer.draw(angle=angle)
        x, y = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        p, q = a * x + b * y, c * x + d * y
        rotation_angle = math.degrees(math.atan2(x * q - y * p, x * p + y * q))
        # Matplotlib has no public accessor for the endpoints of an arrow.
        assert_allclose(vector_arrow._posA_posB, [(0, 0), (x, y)], atol=1e-12)
        assert_allclose(image_arrow._posA_posB, [(0, 0), (p, q)], atol=1e-12)
        assert_allclose(marker.get_xydata(), [[angle, rotation_angle]], atol=1e-9)
        assert norm_title.get_text() == f"Mv (red) has length {math.hypot(p, q):.2f}"
        assert angle_title.get_text() == f"turned by {abs(rotation_angle):.0f}°"


def test_rotation_angle_is_zero_only_at_eigenvectors():
    angles, rotation_angles = eigenvector_explorer(SYMMETRIC).figure.axes[1].lines[0].get_data()
    assert list(angles[np.abs(rotation_angles) < 1e-6]) == [45, 135, 225, 315]


def test_angle_changes_the_frame_reproducibly():
    explorer = eigenvector_explorer(SYMMETRIC)
    first_frame = explorer.frame(angle=45)
    assert explorer.frame(angle=135) != first_frame
    assert explorer.frame(angle=45) == first_frame


@pytest.mark.parametrize(
    ("M", "expected_titles"),
    [
        ([[1, 1], [1, 1]], {45: "turned by 0°", 135: "Mv = 0"}),
        ([[1, 2], [2, 4]], {63.43494882: "turned by 0°", 153.43494882: "Mv = 0"}),
        ([[2, 0], [0, -1]], {0: "turned by 0°", 90: "turned by 180°"}),
    ],
)
def test_slider_stops_at_each_eigenvector_and_the_curve_has_no_false_zero(M, expected_titles):
    explorer = eigenvector_explorer(M)
    for angle, expected_title in expected_titles.items():
        (stop,) = (stop for stop in explorer.controls["angle"].stops if abs(stop - angle) < 1e-6)
        assert explorer.draw(angle=stop)[-1].get_text().startswith(expected_title)
    assert np.nanmax(np.abs(np.diff(explorer.figure.axes[1].lines[0].get_ydata()))) < 30
