"""The explorers of lectures 09 to 11: an embedding as a function of a hyperparameter."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from dimred_lib.methods.neighbours import nearest_neighbours
from dimred_lib.plots._drawing.artists import (
    add_colour_bar,
    add_legend,
    add_title,
    draw_points,
    update_points,
)
from dimred_lib.plots._drawing.theme import GREY, PALETTE, RED, SMALL_FONT_SIZE
from dimred_lib.plots.style import label, panels
from dimred_lib.widgets._inputs import limit_stops, validate_array
from dimred_lib.widgets.explorer import Explorer, Slider

__all__ = ["embedding_explorer", "roll_explorer"]

# Numeric groups with more distinct values than this are drawn with a colour bar, not a legend.
_MAX_NUMERIC_GROUPS = 40
# An edge that spans less than this fraction of the roll's length is not a short circuit.
_MIN_SHORT_CIRCUIT_FRACTION = 0.1
# A subsample of this many short-circuit edges looks like the full set and renders faster.
_MAX_DRAWN_EDGES = 150
_DISCONNECTED_GRAPH_MESSAGE = (
    "This is the true sheet. Each blot of\n"
    "colour is a group that no link leaves,\n"
    "so nothing says where it lies beside\n"
    "the others. Raise K to join them."
)


def _configure_embedding_axes(ax: Axes) -> None:
    """Set the limits and labels of a subplot that shows a normalised embedding."""
    ax.set(xlim=(-1.05, 1.05), ylim=(-1.05, 1.05), xticks=[], yticks=[], aspect="equal")
    label(ax, "axis 1", "axis 2")


def _normalise_embedding(Z: np.ndarray) -> np.ndarray:
    """Centre the first two columns of `Z` and scale them isotropically to fit in [-1, 1]."""
    Z = Z[:, :2] - (Z[:, :2].max(axis=0) + Z[:, :2].min(axis=0)) / 2
    return Z / (np.abs(Z).max() or 1)


def _validate_embedding(Z: Any, name: str, sample_count: int) -> np.ndarray:
    """Return an embedding with at least two columns. The second of a 1-D embedding is zero."""
    Z = validate_array(Z, name, (sample_count, "n_components"))
    return np.pad(Z, ((0, 0), (0, 1)))[:, :2]


def _find_short_circuits(
    cross_section: np.ndarray, arc_length: np.ndarray, neighbours: np.ndarray
) -> np.ndarray:
    """Return a mask of the edges that span more than half a turn, and so join different layers.

    The arc of half a turn is π/2 times its chord. The nearest neighbours give the unit of the arc.
    """
    arcs = np.abs(arc_length[neighbours] - arc_length[:, None])
    chords = np.linalg.norm(cross_section[neighbours] - cross_section[:, None], axis=2)
    has_arc = arcs[:, 0] > 0
    unit = np.median(chords[has_arc, 0] / arcs[has_arc, 0]) if has_arc.any() else 1
    is_long = arcs > _MIN_SHORT_CIRCUIT_FRACTION * np.ptp(arc_length)
    return is_long & (unit * arcs > np.pi / 2 * chords)


def _assign_component_colours(labels: np.ndarray) -> np.ndarray:
    """Return each sample's colour: a unique one in the largest component, and grey for label -1."""
    palette = to_rgba_array([GREY, *PALETTE[:6]], alpha=[0.35] + [1] * 6)
    largest_label = np.bincount(labels[labels >= 0]).argmax()
    return palette[np.select([labels < 0, labels == largest_label], [0, 1], 2 + labels % 5)]


def embedding_explorer(
    embed: Callable[[Any], tuple[np.ndarray, str]],
    control: Slider,
    groups: np.ndarray,
    *,
    key: str,
    alt: str,
) -> Explorer:
    """Explore a two-dimensional embedding as a function of one parameter.

    Each embedding is centred and scaled to fill the panel, by the same factor on both axes.

    Parameters
    ----------
    embed : callable
        ``embed(stop)`` returns the embedding, of shape (n_samples, 2), and a caption. It is called
        on demand, and its results are cached.
    control : Slider
        The control whose stops are passed to `embed`.
    groups : numpy.ndarray of shape (n_samples,)
        The group label of each sample, which selects its colour and marker. Numbers with more than
        40 distinct values are drawn with a colour bar.
    key : str
        The title of the legend.
    alt : str
        The description of the figure for screen readers.

    Returns
    -------
    Explorer
        An explorer with the control ``stop``.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.widgets.embedding import embedding_explorer
    >>> from dimred_lib.widgets.explorer import Slider
    >>> points = np.random.default_rng(0).normal(size=(6, 2))
    >>> embedding_explorer(
    ...     lambda scale: (points * [scale, 1], f"scale {scale}"),
    ...     Slider("scale", [1, 2, 4], start=1),
    ...     np.arange(6) % 2,
    ...     key="class",
    ...     alt="Six points in two classes.",
    ... )
    <Explorer: Six points in two classes.>
    """
    figure, (ax,) = panels(alt=alt, size=(7.5, 4.4))
    labels = np.asarray(groups)
    if labels.ndim != 1:
        raise ValueError(f"groups must have shape (n_samples), got {labels.shape}.")
    is_continuous = labels.dtype.kind in "iuf" and len(np.unique(labels)) > _MAX_NUMERIC_GROUPS
    points = np.zeros((len(groups), 2))
    collections = draw_points(ax, points, groups, groups if is_continuous else None)
    _configure_embedding_axes(ax)
    if is_continuous:
        add_colour_bar([ax], collections[0], key)
    else:
        add_legend(ax, key, outside=True)
    title = add_title(ax, "caption")
    embed = cache(embed)

    def draw(stop: Any) -> list[Artist]:
        result = embed(stop)
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise ValueError(
                f"embed({stop!r}) must return (embedding, caption), got {type(result).__name__}."
            )
        Z = _validate_embedding(result[0], f"The embedding from embed({stop!r})", len(groups))
        update_points(collections, _normalise_embedding(Z), None if is_continuous else groups)
        title.set_text(result[1])
        return [*collections, title]

    return Explorer(figure, draw, stop=control)


def roll_explorer(
    roll: np.ndarray,
    sheet: np.ndarray,
    embed: Callable[[int], np.ndarray],
    pieces: Callable[[np.ndarray], tuple[int, np.ndarray]],
    stops: Sequence[int] = (3, 4, 6, 8, 12, 16, 20, 30, 45, 60, 100),
) -> Explorer:
    """Explore the K-nearest-neighbour graph of the Swiss roll and the resulting embedding.

    The left panel shows the edges that short-circuit the layers of the roll. The right panel shows
    the embedding or, if the graph has several components, those components on `sheet`.

    Parameters
    ----------
    roll : numpy.ndarray of shape (n_samples, 3)
        The samples of the Swiss roll.
    sheet : numpy.ndarray of shape (n_samples, 2)
        Their intrinsic coordinates. Column 0 is the position along the roll, in any unit, and
        column 1 is the position across it.
    embed : callable
        ``embed(K)`` returns the embedding, of shape (n_samples, 2). It is called on demand if the
        graph has one component, and its results are cached.
    pieces : callable
        ``pieces(neighbours)`` takes the neighbour indices, of shape (n_samples, K), and returns
        the number of components of the graph and the component label of each sample. The label -1
        denotes a sample in no component.
    stops : sequence of int, default=(3, 4, 6, 8, 12, 16, 20, 30, 45, 60, 100)
        The values of K, which are limited to n_samples - 1.

    Returns
    -------
    Explorer
        An explorer with the control ``K``.

    Examples
    --------
    >>> from dimred_lib import LLE
    >>> from dimred_lib.datasets import make_swiss_roll
    >>> from dimred_lib.methods.neighbours import closed_groups
    >>> from dimred_lib.widgets.embedding import roll_explorer
    >>> roll, sheet = make_swiss_roll()
    >>> explorer = roll_explorer(
    ...     roll, sheet, lambda K: LLE(2, n_neighbors=K).fit_transform(roll), closed_groups
    ... )
    >>> explorer.controls["K"].start
    16
    """
    roll = validate_array(roll, "roll", ("n_samples", 3))
    sheet = validate_array(sheet, "sheet", (len(roll), 2))
    stops = limit_stops(stops, "stops", len(roll) - 1)
    alt = (
        "The roll seen from its end, with any links that jump between layers in red. Beside it is "
        "the embedding, in the same colours."
    )
    figure, (graph_ax, embedding_ax) = panels(2, alt=alt, size=(10, 4.4))
    # The roll is seen along the axis that the position across it explains best.
    covariances = (sheet[:, 1] - sheet[:, 1].mean()) @ roll
    view_axis = np.argmax(np.abs(covariances) / roll.std(axis=0).clip(min=1e-300))
    cross_section, arc_length = np.delete(roll, view_axis, axis=1), sheet[:, 0]
    draw_points(graph_ax, cross_section, colour_values=arc_length)
    (edge_lines,) = graph_ax.plot([], [], color=RED, linewidth=0.8)
    graph_ax.set_aspect("equal")
    label(graph_ax, *np.delete(["x", "y", "z"], view_axis))

    normalised_sheet = _normalise_embedding(sheet)
    (embedding_points,) = draw_points(embedding_ax, normalised_sheet, colour_values=arc_length)
    component_points = embedding_ax.scatter(
        normalised_sheet[:, 0], normalised_sheet[:, 1], s=9, linewidths=0
    )
    message = embedding_ax.text(
        0, 0.65, _DISCONNECTED_GRAPH_MESSAGE, ha="center", va="center", fontsize=SMALL_FONT_SIZE
    )
    _configure_embedding_axes(embedding_ax)
    graph_title, embedding_title = add_title(graph_ax, "links"), add_title(embedding_ax, "verdict")
    sorted_neighbours = nearest_neighbours(roll, max(stops))
    is_short_circuit = _find_short_circuits(cross_section, arc_length, sorted_neighbours)

    @cache
    def compute_state(K: int) -> tuple[np.ndarray, np.ndarray, int, np.ndarray]:
        """Return the short-circuit edges, embedding, component count and component colours."""
        i, j = np.nonzero(is_short_circuit[:, :K])
        component_count, labels = pieces(sorted_neighbours[:, :K])
        Z = _validate_embedding(
            embed(K) if component_count == 1 else sheet, f"embed({K})", len(roll)
        )
        Z = _normalise_embedding(Z)
        # The sign of each axis is arbitrary, so it is aligned with the intrinsic coordinates.
        Z *= np.where(Z.T @ (sheet - sheet.mean(axis=0)) < 0, -1, 1).diagonal()
        edges = np.column_stack([i, sorted_neighbours[i, j]])
        return edges, Z, component_count, _assign_component_colours(np.asarray(labels))

    def draw(K: int) -> list[Artist]:
        edges, Z, component_count, colours = compute_state(K)
        segments = cross_section[edges[:: 1 + len(edges) // _MAX_DRAWN_EDGES]]
        # A vertex of NaN after each segment lets a single artist draw all of them.
        edge_lines.set_data(*np.hstack([segments, segments[:, :1] * np.nan]).reshape(-1, 2).T)
        embedding_points.set(offsets=Z, visible=component_count == 1)
        component_points.set(facecolor=colours, visible=component_count > 1)
        message.set_visible(component_count > 1)
        graph_title.set_text(f"links that jump between layers: {len(edges):,}")
        embedding_title.set_text(
            f"the embedding with K = {K}"
            if component_count == 1
            else f"no embedding: K = {K} leaves {component_count} groups"
        )
        return [
            edge_lines,
            embedding_points,
            component_points,
            message,
            graph_title,
            embedding_title,
        ]

    return Explorer(figure, draw, K=Slider("K", stops, start=stops[len(stops) // 2]))
