"""Test that the colour and marker of each point are those of its label in the legend."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from numpy.testing import assert_array_equal

from dimred_lib import plots

TEXT_OPTIONS = {"title": "Title", "alt": "Alt text."}


def make_points(count):
    """Return points whose x coordinate is their row index."""
    return np.column_stack([np.arange(count), np.arange(count) % 7])


def get_style(collection):
    return to_hex(collection.get_facecolor()[0]), collection.get_paths()[0].vertices.tobytes()


def read_labels(ax, legend):
    """Return the label that a reader would look up in `legend` for each point, from the left."""
    entries = zip(legend.legend_handles, legend.get_texts(), strict=True)
    label_by_style = {get_style(handle): text.get_text() for handle, text in entries}
    points = [
        (x, label_by_style.get(get_style(collection)))
        for collection in ax.collections
        for x, _ in collection.get_offsets()
    ]
    return [label for _, label in sorted(points)]


def test_class_has_one_style_in_all_panels():
    groups = {"left": list("abc"), "right": list("dcc")}
    clouds = dict.fromkeys(["left", "unlabelled", "right"], make_points(3))
    axes = plots.scatter(clouds, groups, **TEXT_OPTIONS).axes
    actual = [read_labels(ax, axes[-1].get_legend()) for ax in axes]
    assert actual == [groups["left"], [None] * 3, groups["right"]]


@pytest.mark.parametrize(
    ("groups", "expected"),
    [
        ([10, 1, np.nan, 2], ["1", "2", "10", "(none)"]),
        (pd.Series([10, 1, None, -2], dtype="Int64"), ["-2", "1", "10", "(none)"]),
        (["site 10", "site 2", np.nan, None], ["site 2", "site 10", "(none)"]),
        (pd.Categorical(["high", "low"], ["low", "unused", "high"]), ["low", "high"]),
        (["b", 10, 2, "a"], ["2", "10", "a", "b"]),
        (np.array([True, False]), ["False", "True"]),
    ],
)
def test_legend_is_in_natural_order_with_missing_labels_last(groups, expected):
    (ax,) = plots.scatter(make_points(len(groups)), groups, **TEXT_OPTIONS).axes
    assert [text.get_text() for text in ax.get_legend().get_texts()] == expected
    assert len(read_labels(ax, ax.get_legend())) == len(groups)


def test_fifty_largest_classes_are_distinct_and_the_legend_is_inside_the_figure():
    groups = [f"department {index}" for index in [*range(53), *range(3, 53)]]
    figure = plots.scatter(make_points(len(groups)), groups, key="Class", **TEXT_OPTIONS)
    (ax,) = figure.axes
    assert read_labels(ax, ax.get_legend()) == ["3 more"] * 3 + groups[3:]
    figure.draw_without_rendering()
    assert figure.bbox.count_contains(ax.get_legend().get_window_extent().corners()) == 4
    assert ax.bbox.width > 400


def test_large_legend_does_not_squeeze_a_grid_of_panels():
    clouds = dict.fromkeys("abc", make_points(35))
    figure = plots.scatter(clouds, range(35), across=2, **TEXT_OPTIONS)
    figure.draw_without_rendering()
    legend_box = figure.legends[0].get_window_extent()
    assert figure.bbox.count_contains(legend_box.corners()) == 4
    assert all(ax.bbox.height > 230 and not ax.bbox.overlaps(legend_box) for ax in figure.axes)


def test_shade_has_one_scale_in_all_panels_and_missing_values_are_drawn():
    shade = {"left": np.array([0, 1, 2], np.uint8), "right": [2, np.nan, 100]}
    figure = plots.scatter(dict.fromkeys(shade, make_points(3)), shade=shade, **TEXT_OPTIONS)
    figure.draw_without_rendering()
    left, right = (ax.collections[0] for ax in figure.axes[:2])
    assert left.get_clim() == right.get_clim() == figure.axes[2].get_ylim() == (0, 100)
    assert_array_equal(left.get_facecolor()[2], right.get_facecolor()[0])
    assert right.get_facecolor()[1, 3] == 1 and not np.ma.is_masked(right.get_offsets())


@pytest.mark.parametrize("function_name", ["scatter", "biplot", "directions"])
def test_series_of_labels_is_matched_to_a_data_frame_by_index(function_name):
    points = pd.DataFrame(make_points(3), index=list("xyz"))
    groups = pd.Series({"z": "c", "x": "a", "y": "b"})
    arguments = {
        "scatter": [points],
        "biplot": [points, np.eye(2), ["u", "v"]],
        "directions": [{"": (points, {})}],
    }
    (ax,) = getattr(plots, function_name)(
        *arguments[function_name], groups=groups, **TEXT_OPTIONS
    ).axes
    assert read_labels(ax, ax.get_legend()) == list("abc")


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        (pd.Series(list("abc"), [2, 0, 1]), r"another order.*groups\.to_numpy\(\)"),
        (["a", "b"], "each of the 3 points, got 2"),
        ({"rigth": list("abc")}, "keys of clouds, 'right', got 'rigth'"),
    ],
)
def test_labels_that_cannot_be_matched_to_the_points_raise(groups, message):
    with pytest.raises(ValueError, match=message):
        plots.scatter({"right": pd.DataFrame(make_points(3))}, groups, **TEXT_OPTIONS)
