"""The explorers of lectures 03 and 04: projection on an axis, and reconstruction by PCA."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist

from dimred_lib.methods.covariance import covariance
from dimred_lib.methods.pca import PCA
from dimred_lib.plots._drawing.artists import (
    add_colour_bar,
    add_legend,
    add_position_marker,
    add_title,
    draw_points,
)
from dimred_lib.plots._drawing.limits import set_square_limits
from dimred_lib.plots._drawing.theme import BLACK, DIVERGING_COLOUR_MAP, ORANGE, RED
from dimred_lib.plots.style import label, panels
from dimred_lib.widgets._inputs import format_number, has_unit_variance, validate_named_matrix
from dimred_lib.widgets.explorer import Explorer, Slider

__all__ = ["axis_explorer", "table_explorer"]

_MAX_FEATURE_LABELS = 60


def axis_explorer(D: np.ndarray, features: Sequence[str], lost: bool = True) -> Explorer:
    """Explore the variance of the projections on an axis that rotates about the mean.

    Parameters
    ----------
    D : numpy.ndarray of shape (n_samples, 2)
        The data matrix. Of a DataFrame, the columns that `features` names are used.
    features : (str, str)
        The feature names, which label the axes.
    lost : bool, default=True
        Whether to show also the mean squared residual, and its sum with the projected variance.

    Returns
    -------
    Explorer
        An explorer with the control ``angle``, from 0 to 180 degrees in steps of 3.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.widgets.pca import axis_explorer
    >>> D = np.array([[1.0, 1.0], [3.0, 3.0], [5.0, 5.0], [7.0, 3.0]])
    >>> list(axis_explorer(D, ["x", "y"]).controls)
    ['angle']
    """
    D, features = validate_named_matrix(D, features)
    if D.shape[1] != 2:
        raise ValueError(f"D must have shape (n_samples, 2), got {D.shape}.")
    alt = (
        "A cloud of points, each joined to its shadow on a line through the mean. Beside it, "
        "the variance of the shadows rises and falls once as the line turns through 180 degrees"
    ) + (", and the mean squared distance to the line mirrors it." if lost else ".")
    figure, (data_ax, variance_ax) = panels(2, alt=alt, widths=(1, 1.25))
    mean, C = D.mean(axis=0), covariance(D)
    half_width = 0.56 * np.ptp(D, axis=0).max()
    set_square_limits(data_ax, (D.min(axis=0) + D.max(axis=0)) / 2, half_width)
    draw_points(data_ax, D)
    (residual_lines,) = data_ax.plot([], [], color=ORANGE, linewidth=0.7, zorder=0.5)
    (axis_line,) = data_ax.plot([], [], color=BLACK, linewidth=1.2)
    (projection_markers,) = data_ax.plot([], [], ".", color=RED, markersize=5)
    label(data_ax, features[0], features[1])

    angles = np.arange(0, 181, 3)
    V = np.column_stack([np.cos(np.radians(angles)), np.sin(np.radians(angles))])
    variances, total_variance = np.sum(V @ C * V, axis=1), np.trace(C)
    variance_ax.plot(angles, variances, color=RED, linewidth=2.5, label="variance kept")
    if lost:
        errors = total_variance - variances
        variance_ax.plot(
            angles, errors, "--", color=ORANGE, linewidth=2.5, label="mean squared distance"
        )
        variance_ax.axhline(total_variance, color=BLACK, linestyle=":", label="their sum")
        add_legend(variance_ax)
    variance_ax.set(xticks=range(0, 181, 45), ylim=(0, total_variance * (1.55 if lost else 1.05)))
    marker = add_position_marker(variance_ax)
    label(variance_ax, "angle of the axis (degrees)", "squared units" if lost else "variance")
    title = add_title(variance_ax, "kept 0.000 + lost 0.000 = 0.000")

    def draw(angle: int) -> list[Artist]:
        v = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
        z = (D - mean) @ v
        projections = mean + np.outer(z, v)
        variance, error = z.var(), np.sum((D - projections) ** 2) / len(D)
        # A vertex of NaN after each residual lets a single artist draw all of them.
        residual_lines.set_data(*np.stack([D, projections, D * np.nan], axis=1).reshape(-1, 2).T)
        axis_line.set_data(*(mean + np.outer([-2 * half_width, 2 * half_width], v)).T)
        projection_markers.set_data(*projections.T)
        variance_text, error_text, total_text, formula_text = (
            format_number(value, total_variance, decimals=3)
            for value in (variance, error, variance + error, abs(v @ C @ v))
        )
        if lost:
            marker.set_data([angle, angle], [variance, error])
            title.set_text(f"kept {variance_text} + lost {error_text} = {total_text}")
        else:
            marker.set_data([angle], [variance])
            title.set_text(f"measured {variance_text}, vᵀCv = {formula_text}")
        return [residual_lines, axis_line, projection_markers, marker, title]

    return Explorer(figure, draw, angle=Slider("angle", angles.tolist(), start=15))


def table_explorer(D: np.ndarray, features: Sequence[str]) -> Explorer:
    """Explore heatmaps of a data matrix, its reconstruction from k components and the residual.

    Parameters
    ----------
    D : numpy.ndarray of shape (n_samples, n_features)
        The data matrix. If it is standardised, the colour scale covers -3 to 3. Otherwise it is
        drawn centred, on a scale that covers its largest deviation. Of a DataFrame, the columns
        that `features` names are used.
    features : sequence of str
        The feature names.

    Returns
    -------
    Explorer
        An explorer with the control ``k``, from 0 to the number of principal components.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.widgets.pca import table_explorer
    >>> D = np.random.default_rng(0).normal(size=(10, 3))
    >>> list(table_explorer(D, ["x", "y", "z"]).controls["k"].stops)
    [0, 1, 2, 3]
    """
    D, features = validate_named_matrix(D, features)
    alt = (
        "Three coloured grids with a stripe for each feature: the table, its reconstruction from "
        "k components, and the remainder."
    )
    step = math.ceil(len(features) / _MAX_FEATURE_LABELS)
    size = (10, max(4.2, 1 + 0.18 * len(features[::step])))
    figure, subplots = panels(3, alt=alt, size=size)
    data_ax, reconstruction_ax, residual_ax = subplots
    pca = PCA().fit(D)
    Z, P, centred = pca.transform(D), pca.components_.T, D - pca.mean_
    is_standardised = has_unit_variance(D) and np.allclose(pca.mean_, 0, atol=0.01)
    limit = 3 if is_standardised else np.abs(centred).max()
    data_image, reconstruction_image, residual_image = (
        ax.imshow(centred.T, DIVERGING_COLOUR_MAP, aspect="auto", interpolation="nearest")
        for ax in subplots
    )
    for ax in subplots:
        ax.images[0].set_clim(-limit, limit)
        tick_labels = features[::step] if ax is data_ax else []
        ax.set_yticks(range(0, len(features), step), tick_labels, parse_math=False)
        ax.locator_params(axis="x", integer=True)
        label(ax, "row of the table")
    unit = "standard deviations" if is_standardised else "difference from the feature's mean"
    add_colour_bar(subplots, data_image, unit)
    add_title(data_ax, "the table" if is_standardised else "the centred table")
    reconstruction_title = add_title(reconstruction_ax, "rebuilt: 100.0%")
    residual_title = add_title(residual_ax, "left over: 100.0%")

    def draw(k: int) -> list[Artist]:
        reconstruction = Z[:, :k] @ P[:, :k].T
        residual = centred - reconstruction
        residual_ratio = np.sum(residual**2) / np.sum(centred**2)
        reconstruction_image.set_data(reconstruction.T)
        residual_image.set_data(residual.T)
        reconstruction_title.set_text(f"rebuilt: {abs(1 - residual_ratio):.1%}")
        residual_title.set_text(f"left over: {residual_ratio:.1%}")
        return [reconstruction_image, residual_image, reconstruction_title, residual_title]

    return Explorer(figure, draw, k=Slider("k", range(P.shape[1] + 1), start=min(2, P.shape[1])))
