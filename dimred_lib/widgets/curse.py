"""The explorer of lecture 01: the concentration of distances as the dimension grows."""

from collections.abc import Mapping

import numpy as np
from matplotlib.artist import Artist

from dimred_lib.plots._drawing.artists import add_title
from dimred_lib.plots._drawing.theme import RED
from dimred_lib.plots.style import label, panels
from dimred_lib.widgets._histogram import RatioHistogram
from dimred_lib.widgets._inputs import format_number, validate_arrays
from dimred_lib.widgets.explorer import Explorer, Slider

__all__ = ["distance_explorer"]


def distance_explorer(distances: Mapping[int, np.ndarray]) -> Explorer:
    """Explore the histogram of distances, divided by their mean, in each dimension.

    Parameters
    ----------
    distances : dict of int to numpy.ndarray of shape (n_samples,)
        For each dimension d, the distances from a query point to the samples.

    Returns
    -------
    Explorer
        An explorer with the control ``d``.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.widgets.curse import distance_explorer
    >>> rng = np.random.default_rng(0)
    >>> distances = {d: np.linalg.norm(rng.random((50, d)), axis=1) for d in (1, 10, 100)}
    >>> list(distance_explorer(distances).controls["d"].stops)
    [1, 10, 100]
    """
    distances = validate_arrays(distances, "distances", ("n_samples",))
    for d, r in distances.items():
        if r.min() < 0 or not r.any():
            raise ValueError(f"distances[{d!r}] must be non-negative, and not all zero.")
    alt = "A histogram of the distances from a new point, with a line at the nearest."
    figure, (ax,) = panels(alt=alt, size=(9, 3.8))
    histogram = RatioHistogram(ax, (r / r.mean() for r in distances.values()), bin_count=100)
    minimum_line = ax.axvline(0, color=RED, linewidth=2.5)
    ax.set_xlim(left=-0.012 * histogram.upper_limit)
    label(ax, "distance ÷ mean distance (the line marks the nearest)", "points ÷ tallest bar")
    title = add_title(ax, "nearest")

    def draw(d: int) -> list[Artist]:
        r = distances[d]
        histogram.set_sample(r / r.mean())
        minimum_line.set_xdata([r.min() / r.mean()] * 2)
        nearest, mean, farthest = (
            format_number(value, r.mean(), decimals=2) for value in (r.min(), r.mean(), r.max())
        )
        title.set_text(f"d = {d}: nearest {nearest}, mean {mean}, farthest {farthest}")
        return [histogram.bars, histogram.note, minimum_line, title]

    stops = list(distances)
    return Explorer(figure, draw, d=Slider("d", stops, start=stops[min(1, len(stops) - 1)]))
