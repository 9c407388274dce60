"""Geometric plots: direction vectors, residuals, biplots and views of three-dimensional data."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike

from dimred_lib.plots._drawing.annotation import PointLabels
from dimred_lib.plots._drawing.artists import add_legend, draw_arrow, draw_points
from dimred_lib.plots._drawing.inputs import (
    align_rows,
    align_to_index,
    compute_max_magnitude,
    convert_to_floats,
    convert_to_points,
)
from dimred_lib.plots._drawing.layout import finish_figure
from dimred_lib.plots._drawing.limits import equalise_extents
from dimred_lib.plots._drawing.theme import BLACK, GREEN, ORANGE, RED
from dimred_lib.plots.style import AltTextFigure, label, panels


def directions(
    clouds: Mapping[str, tuple[ArrayLike, Mapping[str, ArrayLike]]],
    *,
    title: str,
    alt: str,
    axes: Any = ("feature 1", "feature 2"),
    tail: ArrayLike | None = None,
    groups: ArrayLike | None = None,
) -> AltTextFigure:
    """Draw scatter plots with labelled vectors, in panels that have the same extent.

    Parameters
    ----------
    clouds : dict of str to (array-like, dict of str to array-like)
        For each panel title, the points, of shape (n_samples, 2), and the vectors by name.
    title : str
        The title of the figure.
    alt : str
        The description of the figure for screen readers.
    axes : (str, str), or dict of them, default=("feature 1", "feature 2")
        The axis labels. A dict has the keys of `clouds`.
    tail : array-like of shape (2,), optional
        The point at which the vectors start. The default is the mean of each panel's points.
    groups : array-like of shape (n_samples,), optional
        The group label of each sample, which selects its colour and marker.

    Returns
    -------
    matplotlib.figure.Figure
        The figure.

    Examples
    --------
    >>> from dimred_lib import plots
    >>> points = [[1, 1], [3, 3], [5, 5], [7, 3]]
    >>> plots.directions(
    ...     {"data": (points, {"PC1": [2, 1]})}, title="PC1", alt="Four points and an arrow."
    ... )
    <Figure: Four points and an arrow.>
    """
    size = (10, 3) if len(clouds) > 2 else None
    figure, subplots = panels(len(clouds), alt=alt, title=title, size=size)
    annotations = []
    for ax, (name, (points, vectors)) in zip(subplots, clouds.items(), strict=True):
        panel_groups = align_rows(groups, points, "groups")
        points = convert_to_points(points, "clouds")
        draw_points(ax, points, panel_groups)
        origin = np.nanmean(points, axis=0) if tail is None else convert_to_floats(tail)
        tips = np.array([origin + convert_to_floats(vector) for vector in vectors.values()])
        for tip, colour in zip(tips, cycle([RED, BLACK, GREEN])):
            draw_arrow(ax, origin, tip, colour)
        if vectors:
            annotations.append(PointLabels(ax, tips, list(vectors), origin))
        ax.margins(0.08)
        ax.set_aspect("equal", adjustable="datalim")
        axis_labels = axes[name] if isinstance(axes, Mapping) else axes
        label(ax, *axis_labels, name)  # type: ignore[call-arg]
    equalise_extents(subplots)
    if groups is not None:
        add_legend(subplots[-1], outside=True)
    return finish_figure(figure, annotations)


def residuals(
    points: np.ndarray, fits: Mapping[str, np.ndarray], *, title: str, alt: str, axes: Sequence[str]
) -> AltTextFigure:
    """Draw points with a line segment from each one to its fitted value.

    Parameters
    ----------
    points : numpy.ndarray of shape (n_samples, 2)
        The observed points.
    fits : dict of str to numpy.ndarray of shape (n_samples, 2)
        For each panel title, the fitted points, which lie on a line.
    title : str
        The title of the figure.
    alt : str
        The description of the figure for screen readers.
    axes : (str, str)
        The axis labels.

    Returns
    -------
    matplotlib.figure.Figure
        The figure.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib import plots
    >>> points = np.array([[-2.0, 1.0], [0.0, -2.0], [2.0, 1.0]])
    >>> fits = {"projection on the x axis": points * [1, 0]}
    >>> plots.residuals(points, fits, axes=("x", "y"), title="Residuals", alt="Three segments.")
    <Figure: Three segments.>
    """
    figure, subplots = panels(len(fits), alt=alt, title=title)
    observed_points = convert_to_points(points, "points")
    for ax, (name, fit) in zip(subplots, fits.items(), strict=True):
        fitted_points = convert_to_points(align_rows(fit, points, "fits"), "fits")
        segments = list(np.stack([observed_points, fitted_points], axis=1))
        ax.add_collection(LineCollection(segments, color=ORANGE, linewidth=0.8, zorder=0.5))
        ax.plot(*fitted_points[np.lexsort(fitted_points.T)].T, color=BLACK, linewidth=2)
        draw_points(ax, observed_points)
        ax.set_aspect("equal", adjustable="datalim")
        label(ax, axes[0], axes[1], name)
    return finish_figure(figure)


def biplot(
    scores: np.ndarray,
    loadings: np.ndarray,
    features: Sequence[str],
    groups: ArrayLike | None = None,
    *,
    title: str,
    alt: str,
) -> AltTextFigure:
    """Draw the scores on the first two components as points and the loadings as arrows.

    All loadings are multiplied by one factor, so that the arrows span the range of the scores.

    Parameters
    ----------
    scores : numpy.ndarray of shape (n_samples, n_components)
        The scores of the samples.
    loadings : numpy.ndarray of shape (n_features, n_components)
        The loadings of the features.
    features : sequence of str
        The feature names, which label the arrows.
    groups : array-like of shape (n_samples,), optional
        The group label of each sample, which selects its colour and marker.
    title : str
        The title of the figure.
    alt : str
        The description of the figure for screen readers.

    Returns
    -------
    matplotlib.figure.Figure
        The figure.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib import PCA, plots
    >>> D = np.array([[1.0, 1.0], [3.0, 3.0], [5.0, 5.0], [7.0, 3.0]])
    >>> pca = PCA(2).fit(D)
    >>> scores, loadings = pca.transform(D), pca.components_.T
    >>> plots.biplot(scores, loadings, ["x", "y"], title="Biplot", alt="Four points, two arrows.")
    <Figure: Four points, two arrows.>
    """
    groups = align_rows(groups, scores, "groups")
    if isinstance(loadings, pd.DataFrame) and not isinstance(loadings.index, pd.RangeIndex):
        loadings = align_to_index(loadings, pd.Index(features), "loadings")
    scores, loadings = convert_to_points(scores, "scores"), convert_to_points(loadings, "loadings")
    if len(loadings) != len(features):
        raise ValueError(
            f"loadings must have one row for each of the {len(features):,} features, got "
            f"{len(loadings):,}. For a fitted PCA, pass components_.T."
        )
    figure, (ax,) = panels(alt=alt, title=title, size=(10, 5.2))
    for collection in draw_points(ax, scores, groups):
        collection.set_alpha(0.5)
    tips = loadings * 1.25 * compute_max_magnitude(scores) / compute_max_magnitude(loadings)
    for tip in tips:
        draw_arrow(ax, (0, 0), tip, BLACK, line_width=1.3)
    ax.margins(0.08)
    ax.set_aspect("equal", adjustable="datalim")
    label(ax, "score on PC1", "score on PC2")
    if groups is not None:
        add_legend(ax, outside=True)
    return finish_figure(figure, [PointLabels(ax, tips, list(features), np.zeros(2))])


def seen_from(points: np.ndarray, turn: float, tilt: float = 12) -> np.ndarray:
    """Centre three-dimensional points and rotate them into camera coordinates.

    The first two columns of the result are an orthographic projection, for ``scatter``. With
    both angles at 0, the camera looks along column 1, with column 0 to the right and column 2 up.

    Parameters
    ----------
    points : numpy.ndarray of shape (n_samples, 3)
        The points.
    turn : float
        The azimuth of the camera, in degrees.
    tilt : float, default=12
        The elevation of the camera, in degrees.

    Returns
    -------
    numpy.ndarray of shape (n_samples, 3)
        The coordinates to the right, upwards and towards the camera.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib import plots
    >>> points = np.array([[1.0, 2.0, 3.0], [-1.0, -2.0, -3.0]])
    >>> plots.seen_from(points, turn=90, tilt=0).round(2)
    array([[ 2.,  3.,  1.],
           [-2., -3., -1.]])
    """
    azimuth, elevation = np.radians([turn, tilt])
    right = np.array([np.cos(azimuth), np.sin(azimuth), 0])
    forward = np.array([-np.sin(azimuth), np.cos(azimuth), 0])
    up = np.array([0, 0, 1])
    camera_basis = [
        right,
        np.cos(elevation) * up + np.sin(elevation) * forward,
        np.sin(elevation) * up - np.cos(elevation) * forward,
    ]
    return (points - np.nanmean(convert_to_floats(points), axis=0)) @ np.transpose(camera_basis)
