"""Test the view explorer of lectures 01 and 09 against SciPy's rotations."""

import numpy as np
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from dimred_lib.widgets.view import view_explorer

# The mean is far from the origin, so that the tests fail if centring is omitted.
POINTS = np.random.default_rng(0).normal(size=(15, 3)) * [3, 1, 2] + [10, -5, 7]
COLOUR_VALUES = np.arange(15.0)


def test_each_azimuth_draws_the_projection_from_back_to_front():
    explorer = view_explorer(POINTS, COLOUR_VALUES, "row")
    assert list(explorer.controls["turn"].stops) == list(range(0, 181, 10))
    for azimuth in explorer.controls["turn"].stops:
        (collection,) = explorer.draw(turn=azimuth)
        rotation = Rotation.from_euler("zx", [-azimuth, 12], degrees=True)
        right, depth, up = rotation.apply(POINTS - POINTS.mean(axis=0)).T
        depth_order = np.argsort(-depth)
        assert_allclose(collection.get_offsets(), np.column_stack([right, up])[depth_order])
        assert_allclose(collection.get_array(), COLOUR_VALUES[depth_order])
        assert collection.get_clim() == (0, 14)
        assert np.abs(right).max() < collection.axes.get_xlim()[1]
        assert np.abs(up).max() < collection.axes.get_ylim()[1]


def test_azimuth_changes_the_frame_reproducibly():
    explorer = view_explorer(POINTS, COLOUR_VALUES, "row")
    first_frame = explorer.frame(turn=0)
    assert explorer.frame(turn=90) != first_frame
    assert explorer.frame(turn=0) == first_frame
