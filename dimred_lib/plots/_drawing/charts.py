"""General-purpose plots: scatter plots, line plots, bar charts, images and heatmaps."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from numpy.typing import ArrayLike

from dimred_lib.datasets.names import listed
from dimred_lib.plots._drawing.annotation import PointLabels
from dimred_lib.plots._drawing.artists import (
    add_colour_bar,
    add_legend,
    draw_bars,
    draw_curves,
    draw_groups,
    draw_image,
    draw_points,
    set_missing_colour,
)
from dimred_lib.plots._drawing.groups import encode_groups
from dimred_lib.plots._drawing.inputs import (
    align_rows,
    align_to_index,
    compute_max_magnitude,
    convert_to_floats,
    convert_to_points,
)
from dimred_lib.plots._drawing.layout import finish_figure
from dimred_lib.plots._drawing.limits import equalise_extents
from dimred_lib.plots._drawing.theme import (
    BLACK,
    DIVERGING_COLOUR_MAP,
    FONT_SIZE,
    GREEN,
    GREY,
    LIGHT_GREY,
)
from dimred_lib.plots.style import AltTextFigure, label, panels

MAX_TICK_LABEL_COUNT = 25
MAX_NAME_COUNT = 16  # A scatter plot with more annotations or classes gets the large size.
LARGE_FIGURE_SIZE = (9, 5.8)


def _ensure_mapping(data: Any) -> Mapping[str, Any]:
    """Return `data` if it is a mapping, and otherwise wrap it under an empty name."""
    return data if isinstance(data, Mapping) else {"": data}


def _get_panel_option(option: Any, panel_name: str) -> Any:
    """Return one panel's value of an `option` that is either shared or a mapping by panel name."""
    return option.get(panel_name) if isinstance(option, Mapping) else option


def _align_panel_option(option: Any, clouds: Mapping[str, Any], parameter: str) -> dict[str, Any]:
    """Return the values of a per-point `option`, by panel name, for the panels that have them."""
    if isinstance(option, Mapping) and option and not option.keys() & clouds.keys():
        raise ValueError(
            f"{parameter} must have the keys of clouds, {listed(clouds)}, got {listed(option)}."
        )
    return {
        name: align_rows(values, points, parameter)
        for name, points in clouds.items()
        if (values := _get_panel_option(option, name)) is not None
    }


def _draw_panels(
    subplots: Mapping[str, Axes], clouds: Mapping[str, Any], groups: Any, shade: Any, key: str
) -> Axes | None:
    """Draw the points of each panel, with one style per class and one colour scale in all.

    Return the subplot that needs a legend, if any.
    """
    shades = _align_panel_option(shade, clouds, "shade")
    labels = _align_panel_option(groups, clouds, "groups")
    labels = {name: values for name, values in labels.items() if name not in shades}
    code_arrays, styles = encode_groups(list(labels.values())) if labels else ([], [])
    codes = dict(zip(labels, code_arrays, strict=True))
    for name, ax in subplots.items():
        points = convert_to_points(clouds[name], "clouds")
        if name in codes:
            draw_groups(ax, points, codes[name], styles)
        else:
            (collection,) = draw_points(ax, points, colour_values=shades.get(name))
            if name not in shades and (labels or shades):
                collection.set_color(LIGHT_GREY)  # The default blue would read as a class or value.
    if shades:
        norm = Normalize()
        norm.autoscale(np.ma.concatenate([subplots[n].collections[0].get_array() for n in shades]))
        for name in shades:
            subplots[name].collections[0].set_norm(norm)
        add_colour_bar(list(subplots.values()), subplots[next(iter(shades))].collections[0], key)
    return subplots[list(codes)[-1]] if len(styles) > 1 else None


def scatter(
    clouds: Any,
    groups: Any = None,
    *,
    title: str,
    alt: str,
    shade: Any = None,
    key: str = "",
    axes: Any = ("axis 1", "axis 2"),
    names: Mapping[int, str] | None = None,
    equal: bool = True,
    one_scale: bool = False,
    across: int = 4,
) -> AltTextFigure:
    """Draw a scatter plot of the first two columns of each data matrix.

    Parameters
    ----------
    clouds : array-like of shape (n_samples, n_features), or dict of them
        The points. A dict draws one panel for each item, titled with its key.
    groups : array-like of shape (n_samples,), or dict of them, optional
        The group label of each sample, which selects its colour and marker. A dict has the keys
        of `clouds`, and a label has the same style in all panels. The 50 largest groups get
        distinct styles. Further groups and missing labels are light grey.
    title : str
        The title of the figure.
    alt : str
        The description of the figure for screen readers.
    shade : array-like of shape (n_samples,), or dict of them, optional
        A number for each sample, which is mapped to its colour. All panels share one scale, and
        NaN is light grey. It takes precedence over `groups`.
    key : str, default=""
        The title of the legend or colour bar.
    axes : (str, str), or dict of them, default=("axis 1", "axis 2")
        The axis labels. For a DataFrame, its column names are used instead.
    names : dict of int to str, optional
        Annotations to draw beside the points, by row index.
    equal : bool, default=True
        Whether both axes of a panel have the same scale.
    one_scale : bool, default=False
        Whether all panels have the same extent, so that distances are comparable between them.
    across : int, default=4
        The maximum number of panels in a row.

    Returns
    -------
    matplotlib.figure.Figure
        The figure.

    Examples
    --------
    >>> from dimred_lib import plots
    >>> points = [[0, 0], [1, 0], [4, 3], [5, 3]]
    >>> plots.scatter(points, ["a", "a", "b", "b"], title="Two groups", alt="Two pairs of points.")
    <Figure: Two pairs of points.>
    """
    clouds = _ensure_mapping(clouds)
    column_count = min(across, len(clouds))
    row_count = math.ceil(len(clouds) / column_count)
    size = (10, min(4.2, 1.4 + 8 / column_count) * row_count**0.75) if column_count > 1 else None
    figure, grid = panels(column_count, row_count, alt=alt, title=title, size=size)
    subplots, unused_subplots = grid[: len(clouds)], grid[len(clouds) :]
    legend_ax = _draw_panels(dict(zip(clouds, subplots, strict=True)), clouds, groups, shade, key)
    if max(len(names or ()), len(legend_ax.collections) if legend_ax else 0) > MAX_NAME_COUNT:
        figure.set_size_inches(*np.maximum(figure.get_size_inches(), LARGE_FIGURE_SIZE))
    if legend_ax:
        add_legend(legend_ax, key, outside=True)
    for ax, (name, points) in zip(subplots, clouds.items(), strict=True):
        x_label, y_label = (
            points.columns[:2]
            if isinstance(points, pd.DataFrame)
            else _get_panel_option(axes, name)
        )
        label(ax, str(x_label), str(y_label), name)
        ax.locator_params(nbins=5 if column_count < 3 else 3)
        if equal:
            ax.set_aspect("equal", adjustable="datalim")
    for ax in unused_subplots:
        ax.remove()
    if one_scale:
        equalise_extents(subplots)
    labels = [
        PointLabels(ax, convert_to_points(points, "clouds")[list(names)], list(names.values()))
        for ax, points in zip(subplots, clouds.values(), strict=True)
        if names
    ]
    return finish_figure(figure, labels)


def curves(
    at: ArrayLike,
    lines: Any,
    *,
    title: str,
    alt: str,
    axes: tuple[str, str],
    log: str = "",
    marks: Mapping[str, tuple[float, float]] | None = None,
    level: tuple[str, float] | None = None,
) -> AltTextFigure:
    """Draw a line plot of one or more series against common x values.

    Parameters
    ----------
    at : array-like of shape (n_points,)
        The x values.
    lines : array-like, dict of array-like, or dict of such dicts
        The y values. A dict or DataFrame draws one line for each item, and a dict of dicts draws
        panels that share the y axis and the legend. A series shorter than `at` uses the first
        x values.
    title : str
        The title of the figure.
    alt : str
        The description of the figure for screen readers.
    axes : (str, str)
        The axis labels.
    log : {"", "x", "y", "xy"}, default=""
        The axes that have a logarithmic scale.
    marks : dict of str to (float, float), optional
        Points to mark and annotate in the last panel, by name.
    level : (str, float), optional
        The name and y value of a horizontal reference line.

    Returns
    -------
    matplotlib.figure.Figure
        The figure.

    Examples
    --------
    >>> from dimred_lib import plots
    >>> errors = {"training": [0.5, 0.3, 0.1], "test": [0.6, 0.4, 0.3]}
    >>> plots.curves(
    ...     [1, 2, 3], errors, axes=("k", "error"), title="Errors fall", alt="Two falling lines."
    ... )
    <Figure: Two falling lines.>
    """
    if isinstance(lines, pd.DataFrame):
        lines = dict(lines.items())
    is_nested = isinstance(next(iter(_ensure_mapping(lines).values())), Mapping)
    lines_by_panel = lines if is_nested else {"": _ensure_mapping(lines)}
    size = (10 if is_nested else 8.5, 4)
    figure, subplots = panels(len(lines_by_panel), alt=alt, title=title, size=size)
    line_names = list(dict.fromkeys(name for panel in lines_by_panel.values() for name in panel))
    for ax, (name, panel_lines) in zip(subplots, lines_by_panel.items(), strict=True):
        if isinstance(at, pd.Series | pd.Index):
            index = at.index if isinstance(at, pd.Series) else at
            panel_lines = {key: align_to_index(y, index, "lines") for key, y in panel_lines.items()}
        draw_curves(ax, at, panel_lines, log, line_names)
        if level:
            ax.axhline(level[1], color=GREY, linewidth=1.5, label=level[0])
        if ax is not subplots[0]:
            ax.sharey(subplots[0])
        label(ax, axes[0], axes[1] if ax is subplots[0] else "", name)
    subplots[0].autoscale(axis="y")
    if level or len(line_names) > 1:
        add_legend(subplots[-1], outside=True)
    if not marks:
        return finish_figure(figure)
    marked_points = np.array(list(marks.values()))
    subplots[-1].plot(*marked_points.T, "o", color=BLACK)
    return finish_figure(figure, [PointLabels(subplots[-1], marked_points, list(marks))])


def bars(table: Any, *, title: str, alt: str, axis: str) -> AltTextFigure:
    """Draw horizontal bar charts on a common scale, with negative values in red.

    Parameters
    ----------
    table : pandas.DataFrame, pandas.Series, or dict of pandas.Series
        The values. Each column or Series is drawn in its own panel, and its index labels the bars.
    title : str
        The title of the figure.
    alt : str
        The description of the figure for screen readers.
    axis : str
        The label of the value axis.

    Returns
    -------
    matplotlib.figure.Figure
        The figure.

    Examples
    --------
    >>> import pandas as pd
    >>> from dimred_lib import plots
    >>> loadings = pd.DataFrame({"PC1": [0.8, 0.6], "PC2": [-0.6, 0.8]}, index=["ash", "hue"])
    >>> figure = plots.bars(loadings, axis="loading", title="Loadings", alt="Two bar charts.")
    >>> [ax.get_title() for ax in figure.axes]
    ['PC1', 'PC2']
    """
    has_shared_index = isinstance(table, pd.DataFrame)
    columns = list((table if has_shared_index else _ensure_mapping(table)).items())
    bar_count = max(len(values) for _, values in columns)
    size = (10 if len(columns) > 1 else 8, max(2.8, 1.4 + 0.23 * bar_count))
    figure, subplots = panels(len(columns), alt=alt, title=title, size=size)
    for ax, (name, values) in zip(subplots, columns, strict=True):
        draw_bars(ax, values)
        label(ax, axis, "", str(name))
        if ax is not subplots[0]:
            ax.sharex(subplots[0])
            ax.tick_params(labelleft=not has_shared_index)
    subplots[0].autoscale(axis="x")
    return finish_figure(figure)


def _reshape_images(row_images: Any, shape: tuple[int, int]) -> list[np.ndarray]:
    """Return each image as a float matrix of `shape`."""
    if isinstance(row_images, pd.DataFrame):
        row_images = convert_to_floats(row_images)
    arrays = [convert_to_floats(pixels) for pixels in row_images]
    # Reshaping a matrix of another shape would shear it, even if the sizes are equal.
    valid_shapes = [(math.prod(shape),), np.empty(shape).squeeze().shape]
    for pixels in arrays:
        if pixels.squeeze().shape not in valid_shapes:
            raise ValueError(
                f"shape={shape} requires {math.prod(shape):,} pixels in each item of rows, got an "
                f"item of shape {pixels.shape}. Pass shape=(height, width), and a list of images."
            )
    return [pixels.reshape(shape) for pixels in arrays]


def images(
    rows: Any,
    shape: tuple[int, int] = (28, 28),
    *,
    title: str,
    alt: str,
    captions: Sequence[Any] = (),
    signed: bool | Sequence[str] = False,
    top: float | None = None,
) -> AltTextFigure:
    """Draw flattened images side by side.

    Parameters
    ----------
    rows : array-like of shape (n_images, n_pixels), or dict of them
        The flattened images. A dict draws one row of images for each item, labelled with its key.
    shape : (int, int), default=(28, 28)
        The height and width of an image in pixels.
    title : str
        The title of the figure.
    alt : str
        The description of the figure for screen readers.
    captions : sequence, default=()
        The titles of the images, in row-major order. Those of the first row head the columns.
    signed : bool or sequence of str, default=False
        Whether to draw negative values in blue and positive values in red instead of using
        greyscale, or the keys of `rows` to draw that way.
    top : float, optional
        The upper limit of the colour scale of all images. By default, each image has its own
        scale, which covers all its values and 0. NaN is green.

    Returns
    -------
    matplotlib.figure.Figure
        The figure.

    Examples
    --------
    >>> from dimred_lib import plots
    >>> pixels = [[1, 0, 0, 1], [0, 1, 1, 0]]
    >>> plots.images(pixels, (2, 2), title="Diagonals", alt="Two chequered squares.")
    <Figure: Two chequered squares.>
    """
    rows = {name: _reshape_images(row, shape) for name, row in _ensure_mapping(rows).items()}
    signed_names = [signed] if isinstance(signed, str) else signed
    column_count = max(len(row_images) for row_images in rows.values())
    image_height = min(9 / column_count * shape[0] / shape[1], 3.2, 4.4 / len(rows))
    size = (10, image_height * len(rows) + (0.85 if len(captions) else 0.55))
    figure, subplots = panels(column_count, len(rows), alt=alt, title=title, size=size)
    for row_index, (name, row_images) in enumerate(rows.items()):
        is_signed = name in signed_names if np.iterable(signed_names) else bool(signed)
        row_subplots = subplots[row_index * column_count :]
        for ax, pixels in zip(row_subplots, row_images, strict=False):
            set_missing_colour(draw_image(ax, pixels, top, is_signed), GREEN)
        row_label = row_subplots[0].set_ylabel(name, fontsize=FONT_SIZE, parse_math=False)
        row_label.set(rotation=0, ha="right", va="center")
    for ax, caption in zip(subplots, captions, strict=False):
        ax.set_title(str(caption), fontsize=FONT_SIZE - 1, parse_math=False)
    for ax in subplots:
        ax.set_visible(bool(ax.images))
    return finish_figure(figure)


def matrices(
    tables: Any, *, title: str, alt: str, key: str, axes: Sequence[str] = ("", "")
) -> AltTextFigure:
    """Draw matrices as heatmaps with a common colour scale centred on zero.

    Parameters
    ----------
    tables : array-like, pandas.DataFrame, or dict of them
        The matrices. A dict draws one panel for each item, titled with its key. The index and
        columns of a DataFrame are used as tick labels, at most 25 on an axis. NaN is grey.
    title : str
        The title of the figure.
    alt : str
        The description of the figure for screen readers.
    key : str
        The title of the colour bar.
    axes : (str, str), default=("", "")
        The axis labels.

    Returns
    -------
    matplotlib.figure.Figure
        The figure.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib import plots
    >>> C = np.array([[2.0, -1.0], [-1.0, 1.0]])
    >>> plots.matrices(C, key="covariance", title="C", alt="A heatmap with a red diagonal.")
    <Figure: A heatmap with a red diagonal.>
    """
    tables = _ensure_mapping(tables)
    has_tick_labels = any(isinstance(matrix, pd.DataFrame) for matrix in tables.values())
    size = (10 if len(tables) > 1 else 8, 5 if has_tick_labels else 3.8)
    figure, subplots = panels(len(tables), alt=alt, title=title, size=size)
    arrays = {name: convert_to_floats(matrix) for name, matrix in tables.items()}
    max_value = compute_max_magnitude(np.concatenate([array.ravel() for array in arrays.values()]))
    row_labels = [list(pd.DataFrame(matrix).index) for matrix in tables.values()]
    has_shared_rows = all(labels == row_labels[0] for labels in row_labels)
    for ax, (name, matrix) in zip(subplots, tables.items(), strict=True):
        array = arrays[name].clip(-max_value, max_value)  # An infinity gets the end of the scale.
        heatmap = ax.imshow(array, DIVERGING_COLOUR_MAP, vmin=-max_value, vmax=max_value)
        # Nearest-neighbour resampling omits entries if there are more of them than pixels.
        heatmap.set_interpolation("nearest" if max(array.shape) <= 250 else "auto")
        set_missing_colour(heatmap, GREY)
        ax.set_aspect("equal" if array.shape[0] == array.shape[1] else "auto")
        ax.locator_params(integer=True, nbins=5)
        if isinstance(matrix, pd.DataFrame):
            for axis, names in (ax.xaxis, matrix.columns), (ax.yaxis, matrix.index):
                step = math.ceil(len(names) / MAX_TICK_LABEL_COUNT)
                axis.set_ticks(range(0, len(names), step), names[::step], parse_math=False)
            for tick_label in ax.get_xticklabels():
                tick_label.set(rotation=40, ha="right", rotation_mode="anchor")
        ax.tick_params(labelleft=ax is subplots[0] or not has_shared_rows)
        label(ax, axes[0], axes[1] if ax is subplots[0] else "", name)
    add_colour_bar(subplots, heatmap, key)
    return finish_figure(figure)
