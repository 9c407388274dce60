"""Set the axis limits of subplots."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes


def set_square_limits(ax: Axes, centre: Any, half_width: float) -> None:
    """Fix the limits of `ax` to a square around `centre`, with an equal aspect ratio."""
    ax.set(
        xlim=(centre[0] - half_width, centre[0] + half_width),
        ylim=(centre[1] - half_width, centre[1] + half_width),
    )
    ax.set_aspect("equal")


def equalise_extents(subplots: Sequence[Axes]) -> None:
    """Expand the data limits of all `subplots` to the largest extent, so their scales match."""
    half_extent = np.max([ax.dataLim.size for ax in subplots], axis=0) / 2
    for ax in subplots:
        centre = ax.dataLim.get_points().mean(axis=0)
        ax.update_datalim([centre - half_extent, centre + half_extent])
        ax.autoscale_view()
