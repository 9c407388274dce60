"""Label points with text, placed greedily to minimise overlaps."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Annotation

from dimred_lib.plots._drawing.theme import BLACK, SMALL_FONT_SIZE

# The candidate positions of a label, in order of preference. Distances are in pixels.
OFFSET_DISTANCES = (6, 18, 32, 48, 66, 90, 120, 160)
OFFSET_DIRECTIONS = [
    *[(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)],
    *product((1, -1), (0.5, -0.5)),
    *product((0.5, -0.5), (1, -1)),
]

# The cost of a position, relative to 1 for each labelled point or line vertex that it overlaps.
# Overlapping a text costs 3, leaving the axes 4, and covering all other markers 1.
CROSSING_COST = 0.3  # for each text that a leader line crosses
DISTANCE_COST = 1e-4  # per pixel
LEADER_VERTEX_COUNT = 12


class PointLabels(NamedTuple):
    """The names to draw beside `points`, which are the tips of arrows if there is a tail."""

    ax: Axes
    points: np.ndarray
    names: Sequence[Any]
    arrow_tail: Any = None


def add_labels(labels: PointLabels) -> list[Annotation]:
    """Add a text on each point that has finite coordinates, for move_labels to move."""
    texts = []
    for point, name in zip(labels.points, labels.names, strict=True):
        if np.isfinite(point).all():
            # An offset in pixels would shrink when the figure is saved at a higher resolution.
            text = labels.ax.annotate(str(name), tuple(point), (0, 0), textcoords="offset points")
            text.set(fontsize=SMALL_FONT_SIZE, ha="center", va="center", parse_math=False, zorder=5)
            text.set(in_layout=False, bbox={"fc": "white", "ec": "none", "alpha": 0.6, "pad": 0.5})
            texts.append(text)
    return texts


def move_labels(labels: PointLabels, texts: Sequence[Annotation]) -> None:
    """Move each text to the nearest position with the least overlap, and draw a leader line.

    Texts avoid lines, markers, arrows and other texts. Their positions depend on the layout, so
    call this function after all other drawing.
    """
    ax, points = labels.ax, np.reshape([text.xy for text in texts], (-1, 2))
    ax.figure.draw_without_rendering()  # type: ignore[union-attr]
    points_per_pixel = 72 / ax.figure.dpi
    anchors = markers = ax.transData.transform(points)
    clearance = 0.0
    if labels.arrow_tail is None:
        for collection in ax.collections:
            markers = np.vstack([markers, ax.transData.transform(collection.get_offsets())])
            diameter = np.sqrt(collection.get_sizes().max())  # type: ignore[attr-defined]
            clearance = max(clearance, diameter / 2 / points_per_pixel - 2)
    obstacles = _build_boxes(_find_obstacles(ax, points, labels.arrow_tail), 3 + clearance)
    distances, directions = map(
        np.array, zip(*product(OFFSET_DISTANCES, OFFSET_DIRECTIONS), strict=True)
    )
    text_boxes, leaders = np.empty((0, 2, 2)), np.empty((0, LEADER_VERTEX_COUNT, 2))
    # The points nearest the centre have the fewest free positions, so they choose first.
    for index in np.argsort(np.linalg.norm(anchors - anchors.mean(axis=0), axis=1), kind="stable"):
        anchor, half_size = anchors[index], texts[index].get_window_extent().size / 2 + 1
        offsets = directions * (half_size + distances[:, None] + clearance)
        boxes = _build_boxes(anchor + offsets, half_size)
        endpoints = np.clip(anchor, boxes[:, 0], boxes[:, 1])
        candidate_leaders = np.linspace(anchor, endpoints, LEADER_VERTEX_COUNT, axis=1)
        costs = (
            _find_overlaps(boxes, obstacles).sum(axis=1)
            + 3 * _find_overlaps(boxes, text_boxes).sum(axis=1)
            + 4 * ((boxes < ax.bbox.p0 - 8) | (boxes > ax.bbox.p1 + 8)).any(axis=(1, 2))
            + _find_overlaps(boxes, _build_boxes(markers, 2)).mean(axis=1)
            + CROSSING_COST * _find_crossings(candidate_leaders, text_boxes).sum(axis=1)
            + CROSSING_COST * _find_crossings(leaders, boxes).sum(axis=0)
            + DISTANCE_COST * distances
        )
        best = np.argmin(costs)
        texts[index].xyann = tuple(offsets[best] * points_per_pixel)
        text_boxes = np.vstack([text_boxes, boxes[[best]]])
        leaders = np.vstack([leaders, candidate_leaders[[best]]])
        segment = np.array([points[index], ax.transData.inverted().transform(endpoints[best])])
        ax.plot(*segment.T, color=BLACK, linewidth=0.6, scalex=False, scaley=False)


def _find_obstacles(ax: Axes, points: np.ndarray, arrow_tail: Any) -> np.ndarray:
    """Return the display coordinates of `points`, of their arrows and of all line vertices."""
    if arrow_tail is not None:
        points = np.linspace(points, arrow_tail, 12).reshape(-1, 2)
    line_vertices = [line.get_transform().transform(line.get_xydata()) for line in ax.lines]
    return np.vstack([ax.transData.transform(points), *line_vertices])


def _build_boxes(centres: np.ndarray, half_size: Any) -> np.ndarray:
    """Return the lower left and upper right corners of a box around each centre, as (n, 2, 2)."""
    return np.stack([centres - half_size, centres + half_size], axis=1)


def _find_overlaps(boxes: np.ndarray, other_boxes: np.ndarray) -> np.ndarray:
    """Return a matrix whose entry (i, j) says whether boxes[i] overlaps other_boxes[j]."""
    lower, upper = boxes[:, None, 0], boxes[:, None, 1]
    return ((lower < other_boxes[:, 1]) & (other_boxes[:, 0] < upper)).all(axis=2)


def _find_crossings(leaders: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Return a matrix whose entry (i, j) says whether a vertex of leaders[i] is in boxes[j]."""
    overlaps = _find_overlaps(_build_boxes(leaders.reshape(-1, 2), 0), boxes)
    return overlaps.reshape(*leaders.shape[:2], len(boxes)).any(axis=1)
