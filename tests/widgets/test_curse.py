"""Test the distance explorer of lecture 01 against known values."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from dimred_lib.widgets.curse import distance_explorer

# The means are 2, 4 and 10, and no distance divided by its mean is on a bin edge.
DISTANCES = {
    1: np.array([0.22, 1.62, 1.62, 4.54]),
    5: np.array([4.84, 2.64, 4.52]),
    50: np.array([9.9, 9.9, 9.9, 10.3]),
}


@pytest.mark.parametrize(
    ("d", "expected_heights", "expected_minimum", "expected_title"),
    [
        (1, {4: 0.5, 32: 1, 90: 0.5}, 0.11, "nearest 0.22, mean 2.00, farthest 4.54"),
        (5, {26: 1, 45: 1, 48: 1}, 0.66, "nearest 2.64, mean 4.00, farthest 4.84"),
        (50, {39: 1, 41: 1 / 3}, 0.99, "nearest 9.90, mean 10.00, farthest 10.30"),
    ],
)
def test_each_dimension_draws_distances_divided_by_their_mean(
    d, expected_heights, expected_minimum, expected_title
):
    histogram, _, minimum_line, title = distance_explorer(DISTANCES).draw(d=d)
    heights, bin_edges, _ = histogram.get_data()
    assert_allclose(bin_edges, np.arange(101) / 40)
    assert_allclose(heights, [expected_heights.get(i, 0) for i in range(100)])
    assert_allclose(minimum_line.get_xdata(), expected_minimum)
    assert title.get_text() == f"d = {d}: {expected_title}"


def test_each_dimension_has_a_distinct_frame():
    explorer = distance_explorer(DISTANCES)
    assert list(explorer.controls["d"].stops) == [1, 5, 50]
    assert len({explorer.frame(d=d) for d in DISTANCES}) == 3


def test_small_distances_keep_their_digits_and_outliers_are_counted():
    _, note, _, title = distance_explorer({1: [0.001] * 19 + [0.021]}).draw(d=1)
    assert title.get_text() == "d = 1: nearest 0.0010, mean 0.0020, farthest 0.0210"
    assert note.get_text() == "1 of 20 are above 2.5"


def test_single_dimension_is_the_initial_stop():
    assert distance_explorer({5: DISTANCES[5]}).controls["d"].start == 5
