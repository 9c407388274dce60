"""Add the matplotlib artists that plot functions and explorers are composed of."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.container import BarContainer
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from dimred_lib.plots._drawing.groups import encode_groups
from dimred_lib.plots._drawing.inputs import compute_max_magnitude, convert_to_floats
from dimred_lib.plots._drawing.theme import (
    BLACK,
    BLUE,
    DIVERGING_COLOUR_MAP,
    FONT_SIZE,
    LIGHT_GREY,
    LINE_STYLES,
    PALETTE,
    RED,
    SMALL_FONT_SIZE,
)

LEGEND_ROW_HEIGHT = 0.24  # in inches


def draw_points(
    ax: Axes,
    points: ArrayLike,
    groups: ArrayLike | None = None,
    colour_values: ArrayLike | None = None,
) -> list[Any]:
    """Draw a scatter plot, coloured by categorical `groups` or by numeric `colour_values`.

    Return one collection for each group, in sorted order of the labels, or a single collection.
    """
    points = np.asarray(points)
    style: dict[str, Any] = {"s": compute_marker_size(len(points)), "linewidths": 0}
    if colour_values is not None:
        style["cmap"] = colormaps["viridis"].with_extremes(bad=LIGHT_GREY)
        colours = convert_to_floats(colour_values)
        return [ax.scatter(points[:, 0], points[:, 1], c=colours, plotnonfinite=True, **style)]
    if groups is None:
        return [ax.scatter(*points.T, color=BLUE, alpha=0.75, **style)]
    (codes,), styles = encode_groups([groups])
    return draw_groups(ax, points, codes, styles)


def draw_groups(
    ax: Axes, points: np.ndarray, codes: np.ndarray, styles: Sequence[Mapping[str, Any]]
) -> list[Any]:
    """Draw one collection for each style of encode_groups, which is empty if no point has it."""
    x, y = points.T
    size = compute_marker_size(len(points))
    if len(styles) > len(PALETTE):  # Colours repeat, so the shapes must be large enough to tell.
        size = max(size, 20)
    return [
        ax.scatter(x[codes == code], y[codes == code], s=size, linewidths=0, **style)
        for code, style in enumerate(styles)
    ]


def compute_marker_size(point_count: int) -> float:
    """Return the area of a marker in square points, which falls as the plot fills."""
    return float(np.clip(5000 / max(point_count, 1), 7, 70))


def update_points(
    collections: list[Any], points: np.ndarray, groups: ArrayLike | None = None
) -> None:
    """Set the coordinates of the `collections` that draw_points returned."""
    codes = np.zeros(len(points)) if groups is None else encode_groups([groups])[0][0]
    for code, collection in enumerate(collections):
        collection.set_offsets(points[codes == code])


def _format_log_tick(value: float, _position: float) -> str:
    """Format a tick of a logarithmic axis as a decimal, or as a power of ten if that is shorter."""
    exponent = np.log10(value)
    return f"$10^{{{exponent:.0f}}}$" if abs(exponent) > 4 and exponent % 1 == 0 else f"{value:g}"


def draw_curves(
    ax: Axes,
    x: ArrayLike,
    lines: Mapping[str, ArrayLike],
    log_axes: str = "",
    all_names: Sequence[str] = (),
) -> None:
    """Draw `lines` against common `x` values, each with its own colour and line style.

    If the figure has several panels, `all_names` lists the lines of all of them, so that a name
    has the same style in each. A name that is not in `lines` gets a line without data.
    """
    x = np.asarray(x)
    marker = "o" if len(x) <= 40 else ""
    period = math.lcm(len(PALETTE), len(LINE_STYLES))
    for index, name in enumerate(all_names or lines):
        y = convert_to_floats(lines.get(name, []))
        line_style = LINE_STYLES[(index + index // period) % len(LINE_STYLES)]
        ax.plot(x[: len(y)], y, line_style, marker=marker, markersize=5, linewidth=2.2, label=name)
    if x.dtype.kind in "iu":
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    if "x" in log_axes:
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter(_format_log_tick)
    if "y" in log_axes:
        ax.set_yscale("log")
        ax.yaxis.set_major_formatter(_format_log_tick)
        # Minor labels are unnecessary on an axis long enough for two major ticks.
        if np.ptp(np.log10(ax.get_ylim())) > 1.2:
            ax.tick_params(axis="y", which="minor", labelleft=False)
    ax.grid(color="0.92")


def draw_bars(ax: Axes, values: pd.Series) -> BarContainer:
    """Draw labelled horizontal bars from top to bottom, red if negative and otherwise blue."""
    positions = range(len(values))
    widths = convert_to_floats(values)
    is_finite = np.isfinite(widths)
    colours = np.where(widths < 0, RED, BLUE).tolist()
    bars = ax.barh(positions, np.where(is_finite, widths, 0), color=colours)
    for position in np.flatnonzero(~is_finite):  # An absent bar alone would read as 0.
        text = "missing" if np.isnan(widths[position]) else widths[position]
        ax.text(0, float(position), f" {text}", va="center", fontsize=SMALL_FONT_SIZE)
    ax.set_yticks(positions, map(str, values.index), fontsize=SMALL_FONT_SIZE, parse_math=False)
    ax.set_ylim(len(values) - 0.4, -0.6)
    ax.axvline(0, color=BLACK, linewidth=0.8)
    ax.locator_params(axis="x", nbins=4)
    return bars


def draw_arrow(ax: Axes, tail: Any, tip: Any, colour: str = BLACK, line_width: float = 2.5) -> Any:
    """Draw an arrow and return its patch, which ``set_positions(tail, tip)`` moves."""
    patch = FancyArrowPatch(tail, tip, arrowstyle="-|>", mutation_scale=7 * line_width, zorder=4)
    patch.set(color=colour, linewidth=line_width)
    patch.shrinkA = patch.shrinkB = 0  # type: ignore[attr-defined]
    ax.update_datalim([tail, tip])
    return ax.add_patch(patch)


def draw_image(
    ax: Axes, pixels: np.ndarray, max_value: float | None = None, signed: bool = False
) -> AxesImage:
    """Draw `pixels` in greyscale from 0 to `max_value`, or by default over their range and 0.

    If `signed` is true, a diverging colour map covers the range from -max_value to max_value,
    which is by default their largest magnitude.
    """
    values = convert_to_floats(pixels)
    if signed:
        max_value = float(max_value or compute_max_magnitude(values))
        min_value = -max_value
    elif max_value:
        min_value = 0
    else:
        value_range = np.append(values[np.isfinite(values)], 0)
        min_value, max_value = value_range.min(), value_range.max() if value_range.any() else 1
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set(visible=signed, color="0.8")
    colour_map = DIVERGING_COLOUR_MAP if signed else "gray"
    return ax.imshow(pixels, cmap=colour_map, vmin=min_value, vmax=max_value)


def tile_images(
    images: np.ndarray, shape: tuple[int, int], column_count: int, padding: int = 1
) -> np.ndarray:
    """Arrange flattened `images` in a grid, in row-major order, separated by pixels of NaN."""
    tile_height, tile_width = shape[0] + padding, shape[1] + padding
    row_count = math.ceil(len(images) / column_count)
    grid = np.full((row_count * tile_height - padding, column_count * tile_width - padding), np.nan)
    for index, image in enumerate(images):
        top, left = index // column_count * tile_height, index % column_count * tile_width
        grid[top : top + shape[0], left : left + shape[1]] = image.reshape(shape)
    return grid


def add_legend(ax: Axes, title: str = "", outside: bool = False) -> None:
    """Add a legend of the labelled lines and collections, inside `ax` or to its right."""
    # Matplotlib names unlabelled artists "_child0", "_child1" and so on.
    artists = [
        artist
        for artist in [*ax.lines, *ax.collections]
        if not str(artist.get_label()).startswith("_child")
    ]
    position: dict[str, Any] = {"loc": "center left", "bbox_to_anchor": (1, 0.5)} if outside else {}
    if outside:  # An inch of the figure's height is left for the titles.
        max_row_count = max(
            10, int((ax.figure.bbox.height / ax.figure.dpi - 1) / LEGEND_ROW_HEIGHT)
        )
        if len(artists) > max_row_count:
            position |= {"columnspacing": 0.4, "handletextpad": 0.2}
            position["ncols"] = math.ceil(len(artists) / max_row_count)
    parent: Any = ax
    if outside and ax.get_gridspec().nrows > 1:  # type: ignore[union-attr]
        # Beside a single row of the grid, a tall legend would squeeze that row's subplots.
        parent, position = (
            ax.figure,
            position | {"loc": "outside right center", "bbox_to_anchor": None},
        )
    legend = parent.legend(
        artists, [""] * len(artists), fontsize=SMALL_FONT_SIZE, frameon=not outside, **position
    )
    legend.set_title(title)
    legend.get_title().set(fontsize=SMALL_FONT_SIZE, parse_math=False)
    entries = zip(legend.get_texts(), artists, legend.legend_handles, strict=True)
    for text, artist, handle in entries:
        text.set(text=artist.get_label(), parse_math=False)
        if handle is not None and hasattr(handle, "set_sizes"):
            handle.set_sizes([50])


def add_colour_bar(subplots: Sequence[Axes], mappable: ScalarMappable, title: str) -> None:
    """Add a colour bar for `mappable` to the right of `subplots`."""
    figure = subplots[0].figure
    colour_bar = figure.colorbar(mappable, ax=list(subplots), shrink=0.8, aspect=25, pad=0.02)
    colour_bar.set_label(title, fontsize=SMALL_FONT_SIZE, parse_math=False)


def set_missing_colour(image: AxesImage, colour: str) -> None:
    """Draw NaN in `colour`. By default it is white, which is also a value on the colour scale."""
    image.set_cmap(image.get_cmap().with_extremes(bad=colour))


def add_title(ax: Axes, text: str) -> Text:
    """Set the title of an explorer's subplot, and return the artist so that it can be updated.

    If the title changes, `text` is a placeholder that reserves its space in the layout.
    """
    return ax.set_title(text, fontsize=FONT_SIZE, color=BLACK, parse_math=False)


def add_position_marker(ax: Axes) -> Line2D:
    """Add a marker, initially without data, for an explorer's current position on a curve."""
    (marker,) = ax.plot([], [], "o", color=BLACK, markersize=9)
    return marker
