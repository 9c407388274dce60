"""Test the selected pixels and accuracies that the explorer of lecture 02 draws."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from dimred_lib.widgets.selection import pixel_explorer

# Pixel values are unique, so each drawn value identifies its digit and pixel index.
DIGITS = (1 + np.arange(4 * 784).reshape(4, 784)) / 16
RANKINGS = {
    "reversed": np.arange(784)[::-1],
    "shuffled": np.random.default_rng(0).permutation(784),
    "short": np.array([400, 3, 90, 29, 700, 55, 56]),
}
KS = [1, 5, 30]
ACCURACIES = {"reversed": [0.1, 0.2, 0.3], "shuffled": [0.25, 0.5, 0.75], "short": [0.4, 0.6, 0.9]}


@pytest.fixture
def explorer():
    return pixel_explorer(DIGITS, RANKINGS, KS, ACCURACIES)


def test_controls_list_every_ranking_and_every_k(explorer):
    assert list(explorer.controls["ranking"].stops) == list(RANKINGS)
    assert list(explorer.controls["k"].stops) == KS


@pytest.mark.parametrize("ranking", RANKINGS)
def test_each_stop_draws_the_selected_pixels_and_their_accuracy(explorer, ranking):
    for k, accuracy in zip(KS, ACCURACIES[ranking], strict=True):
        image, marker, title = explorer.draw(ranking=ranking, k=k)
        selected_indices = RANKINGS[ranking][:k]
        unmasked_values = image.get_array().compressed()
        assert_allclose(
            np.sort(unmasked_values[unmasked_values > 0]),
            np.sort(DIGITS[:, selected_indices], axis=None),
        )
        assert_allclose(marker.get_xydata(), [[k, accuracy]])
        assert title.get_text() == f"{len(selected_indices)} pixels: {round(100 * accuracy)}% right"


def test_selected_pixel_retains_its_row_and_column(explorer):
    image, _, _ = explorer.draw(ranking="short", k=5)
    pixels = image.get_array().filled(0)
    coordinates = np.array([np.argwhere(pixels == DIGITS[0, j])[0] for j in (400, 3, 90)])
    assert_array_equal(coordinates - coordinates[1], [[14, 5], [0, 0], [3, 3]])


def test_selected_pixel_with_value_zero_is_not_masked():
    explorer = pixel_explorer(np.zeros((4, 784), np.uint8), RANKINGS, KS, ACCURACIES)
    count_at_5, count_at_30 = (
        explorer.draw(ranking="shuffled", k=k)[0].get_array().count() for k in (5, 30)
    )
    assert count_at_30 - count_at_5 == 4 * 25


def test_each_ranking_has_a_curve_with_ticks_at_the_stops(explorer):
    ax = explorer.figure.axes[1]
    curves = {line.get_label(): line.get_xydata() for line in ax.lines}
    for name, accuracies in ACCURACIES.items():
        assert_allclose(curves[name], np.column_stack([KS, accuracies]))
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["1", "5", "30"]


def test_each_stop_has_a_distinct_reproducible_frame(explorer):
    first_frame = explorer.frame(ranking="shuffled", k=5)
    assert len({explorer.frame(ranking=name, k=k) for name in RANKINGS for k in KS}) == 9
    assert explorer.frame(ranking="shuffled", k=5) == first_frame


def test_pixel_with_one_selected_colour_channel_is_visible():
    photo = np.array([[[0.1, 0.9, 0.5], [1, 1, 1]]])
    explorer = pixel_explorer([photo], {"green": [1]}, [1], {"green": [0.5]})
    image, _, title = explorer.draw(ranking="green", k=1)
    assert_allclose(image.get_array(), [[[0, 0.9, 0, 1], [0, 0, 0, 0]]])
    assert title.get_text() == "1 channel values: 50% right"
