"""The explorer of lectures 01 and 09: a rotating view of three-dimensional data."""

import numpy as np
from matplotlib.artist import Artist

from dimred_lib.plots import seen_from
from dimred_lib.plots._drawing.artists import add_colour_bar, draw_points
from dimred_lib.plots.style import label, panels
from dimred_lib.widgets._inputs import validate_array
from dimred_lib.widgets.explorer import Explorer, Slider

__all__ = ["view_explorer"]


def view_explorer(points: np.ndarray, shade: np.ndarray, key: str) -> Explorer:
    """Explore orthographic projections of three-dimensional points, drawn from back to front.

    Parameters
    ----------
    points : numpy.ndarray of shape (n_samples, 3)
        The points.
    shade : numpy.ndarray of shape (n_samples,)
        A number for each sample, which is mapped to its colour.
    key : str
        The title of the colour bar.

    Returns
    -------
    Explorer
        An explorer with the control ``turn``, the azimuth from 0 to 180 degrees in steps of 10.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.widgets.view import view_explorer
    >>> points = np.random.default_rng(0).normal(size=(20, 3))
    >>> list(view_explorer(points, points[:, 2], "height").controls)
    ['turn']
    """
    points = validate_array(points, "points", ("n_samples", 3))
    shade = validate_array(shade, "shade", (len(points),))
    alt = f"Points in three dimensions, seen at a slant, and coloured by {key}."
    figure, (ax,) = panels(alt=alt, size=(7.5, 4.2))
    azimuths = range(0, 181, 10)
    (collection,) = draw_points(ax, points[:, :2], colour_values=shade)
    collection.set_sizes([16])
    views = [seen_from(points, azimuth) for azimuth in azimuths]
    half_width, half_height, _ = 1.05 * np.abs(views).max(axis=(0, 1))
    ax.set(xlim=(-half_width, half_width), ylim=(-half_height, half_height), aspect="equal")
    label(ax, "across the screen", "up the screen")
    add_colour_bar([ax], collection, key)

    def draw(turn: int) -> list[Artist]:
        camera_coordinates = seen_from(points, turn)
        depth_order = np.argsort(camera_coordinates[:, 2])
        collection.set_offsets(camera_coordinates[depth_order, :2])
        collection.set_array(shade[depth_order])
        return [collection]

    return Explorer(figure, draw, turn=Slider("turn (degrees)", azimuths, start=20))
