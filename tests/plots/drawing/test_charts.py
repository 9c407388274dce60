"""Test the data that each chart draws, because nbval does not compare images."""

import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose, assert_array_equal

from dimred_lib import plots

TEXT_OPTIONS = {"title": "Title", "alt": "Alt text."}
POINTS = np.random.default_rng(0).normal(size=(12, 3)) * [5, 1, 2]


def get_legend_labels(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_scatter_draws_one_labelled_collection_per_group():
    groups = np.array(list("cab" * 4))
    (ax,) = plots.scatter(POINTS, groups, axes=("x", "y"), **TEXT_OPTIONS).axes
    assert get_legend_labels(ax) == ["a", "b", "c"]
    for name, collection in zip("abc", ax.collections, strict=True):
        assert_array_equal(collection.get_offsets(), POINTS[groups == name, :2])
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_aspect()) == ("x", "y", 1)


@pytest.mark.parametrize("colour_values", [None, np.arange(12)])
def test_scatter_draws_one_panel_per_data_matrix(colour_values):
    datasets = {"first": POINTS, "second": POINTS[:, 1:]}
    figure = plots.scatter(datasets, shade=colour_values, **TEXT_OPTIONS)
    for ax, (name, points) in zip(figure.axes, datasets.items(), strict=False):
        assert ax.get_title() == name
        assert_array_equal(ax.collections[0].get_offsets(), points[:, :2])
        assert_array_equal(ax.collections[0].get_array(), colour_values)


def test_curves_draws_labelled_series_and_reference_line():
    lines = {"increasing": [1, 2, 4], "short": [3, 1]}
    (ax,) = plots.curves(
        [1, 10, 100], lines, axes=("k", "y"), log="x", level=("target", 2), **TEXT_OPTIONS
    ).axes
    assert get_legend_labels(ax) == ["increasing", "short", "target"]
    assert_array_equal(ax.lines[0].get_xydata(), [[1, 1], [10, 2], [100, 4]])
    assert_array_equal(ax.lines[1].get_xydata(), [[1, 3], [10, 1]])
    assert_array_equal(ax.lines[2].get_ydata(), [2, 2])
    assert (ax.get_xscale(), ax.get_yscale()) == ("log", "linear")


def test_bars_align_with_tick_labels_and_share_x_limits():
    loadings = pd.DataFrame({"PC1": [1.0, -2.0], "PC2": [9.0, 3.0]}, index=["ash", "hue"])
    left_ax, right_ax = plots.bars(loadings, axis="loading", **TEXT_OPTIONS).axes
    assert [tick.get_text() for tick in left_ax.get_yticklabels()] == ["ash", "hue"]
    assert [(bar.get_center()[1], bar.get_width()) for bar in left_ax.patches] == [(0, 1), (1, -2)]
    assert left_ax.get_xlim() == right_ax.get_xlim()
    assert left_ax.get_xlim()[0] < -2 and left_ax.get_xlim()[1] > 9


def test_images_have_upper_origin_and_symmetric_limits_if_signed():
    pixels = np.arange(12.0).reshape(2, 6)
    rows = {"unsigned": pixels, "signed": pixels - 4}
    figure = plots.images(rows, (2, 3), signed=["signed"], **TEXT_OPTIONS)
    images = [ax.images[0] for ax in figure.axes]
    assert_array_equal(images[1].get_array(), [[6, 7, 8], [9, 10, 11]])
    assert images[1].origin == "upper"
    assert [image.get_clim() for image in images] == [(0, 5), (0, 11), (-4, 4), (-7, 7)]


def test_matrices_share_symmetric_colour_limits():
    matrices = {"small": POINTS, "large": 3 * POINTS}
    max_value = 3 * np.abs(POINTS).max()
    figure = plots.matrices(matrices, key="value", **TEXT_OPTIONS)
    for ax, matrix in zip(figure.axes, matrices.values(), strict=False):
        assert_array_equal(ax.images[0].get_array(), matrix)
        assert_allclose(ax.images[0].get_clim(), (-max_value, max_value))


def test_labels_with_invalid_mathtext_are_drawn_literally():
    name = r"$\nonsense{$"
    data = pd.DataFrame(np.eye(2), index=[name, "b"], columns=[name, "c"])
    for figure in [
        plots.scatter(data, [name, "_b"], key=name, names={0: name}, **TEXT_OPTIONS),
        plots.bars(data, axis=name, **TEXT_OPTIONS),
        plots.scatter(POINTS, title=name, alt=""),
        plots.matrices(data, key="value", **TEXT_OPTIONS),
    ]:
        svg = io.StringIO()
        figure.savefig(svg, format="svg")
        assert name in svg.getvalue()


@pytest.mark.parametrize("dpi", [100, 300])
def test_names_cover_no_marker_and_no_other_name_at_any_resolution(dpi):
    points = np.random.default_rng(1).normal(size=(25, 2))
    points[3] = np.nan
    names = {index: f"sample {index}" for index in range(25)}
    figure = plots.scatter(points, names=names, **TEXT_OPTIONS)
    figure.set_dpi(dpi)
    figure.draw_without_rendering()
    (ax,) = figure.axes
    radius = np.sqrt(ax.collections[0].get_sizes()[0]) / 2 * dpi / 72
    boxes = [text.get_window_extent() for text in ax.texts]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 24
    centres = ax.transData.transform(np.delete(points, 3, axis=0))
    assert not any(box.padded(radius).count_contains(centres) for box in boxes)


def test_curve_has_one_style_in_all_panels():
    lines = {"left": {"a": [1, 2], "b": [3, 4]}, "right": {"c": [5, 6], "b": [7, 8]}}
    axes = plots.curves([0, 1], lines, axes="xy", **TEXT_OPTIONS).axes
    assert get_legend_labels(axes[1]) == ["a", "b", "c"]
    colours = [handle.get_color() for handle in axes[1].get_legend().legend_handles]
    for ax, expected in zip(axes, lines.values(), strict=True):
        actual = {
            "abc"[colours.index(line.get_color())]: list(line.get_ydata())
            for line in ax.lines
            if len(line.get_ydata())
        }
        assert actual == expected


def test_curves_match_a_data_frame_to_the_x_values_by_index():
    lines = pd.DataFrame({"a": [20, 10], "b": [4, 3]}, index=[2002, 2001])
    (ax,) = plots.curves(lines.index.sort_values(), lines, axes="xy", **TEXT_OPTIONS).axes
    assert get_legend_labels(ax) == ["a", "b"]
    assert_array_equal(ax.lines[0].get_xydata(), [[2001, 10], [2002, 20]])


def test_missing_bar_is_distinguished_from_zero():
    (ax,) = plots.bars(pd.Series([0, None, 2], dtype="Int64"), axis="x", **TEXT_OPTIONS).axes
    assert [(text.get_position(), text.get_text()) for text in ax.texts] == [((0, 1), " missing")]


@pytest.mark.parametrize(
    ("pixels", "options", "expected_limits"),
    [
        (np.array([0, 9, 9, 200], np.uint8), {"signed": True, "top": np.uint8(200)}, (-200, 200)),
        (np.array([-128, 0, 0, 5], np.int8), {"signed": True}, (-128, 128)),
        ([0, 0.25, np.nan, 0.5], {}, (0, 0.5)),
        ([-3, -1, 0, 2], {}, (-3, 2)),
        ([0, 0, 0, 0], {}, (0, 1)),
    ],
)
def test_image_scale_covers_the_finite_values(pixels, options, expected_limits):
    (ax,) = plots.images(pd.DataFrame([pixels]), (2, 2), **options, **TEXT_OPTIONS).axes
    assert ax.images[0].get_clim() == expected_limits
    assert to_hex(ax.images[0].get_cmap().get_bad(), keep_alpha=True) == "#009e73ff"


@pytest.mark.parametrize("item_shape", [(64,), (14, 56)])
def test_image_of_another_shape_raises(item_shape):
    with pytest.raises(ValueError, match=r"shape=\(28, 28\) requires 784 pixels"):
        plots.images([np.ones(item_shape)], **TEXT_OPTIONS)


@pytest.mark.parametrize(
    ("matrix", "limit"),
    [([[1, -2], [np.nan, np.inf]], 2), (np.array([[0, 200]], np.uint8), 200), ([[0, 0]], 1)],
)
def test_matrix_scale_is_centred_on_zero_for_any_input(matrix, limit):
    (image,) = plots.matrices(matrix, key="value", **TEXT_OPTIONS).axes[0].images
    assert image.get_clim() == (-limit, limit)
    assert image.get_cmap().get_bad()[3] == 1


def test_matrices_with_different_rows_each_show_their_labels():
    first = pd.DataFrame(np.eye(2), index=["a", "b"])
    figure = plots.matrices({"1": first, "2": first[::-1]}, key="value", **TEXT_OPTIONS)
    assert [text.get_text() for text in figure.axes[1].get_yticklabels()] == ["b", "a"]
