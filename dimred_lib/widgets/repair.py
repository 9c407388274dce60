"""The explorer of lecture 13: corrupted images and their reconstructions by several methods."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np
from matplotlib.artist import Artist

from dimred_lib.plots._drawing.artists import add_title
from dimred_lib.plots._drawing.theme import SKY_BLUE
from dimred_lib.plots.style import panels
from dimred_lib.widgets._images import (
    ImageShape,
    arrange_images,
    draw_pixels,
    find_pixel_range,
    flatten_images,
    format_pixel_error,
    validate_image_shape,
)
from dimred_lib.widgets._inputs import validate_array
from dimred_lib.widgets._runtime.snapshot import Snapshot
from dimred_lib.widgets.explorer import Explorer, Slider

__all__ = ["repair_explorer"]

_DISPLAYED_IMAGE_COUNT = 10


def repair_explorer(
    truth: np.ndarray,
    repair: Callable[..., Mapping[str, np.ndarray]],
    *,
    alt: str,
    shape: ImageShape | None = None,
    **controls: Slider,
) -> Explorer:
    """Explore corrupted images and their reconstructions.

    Missing values (NaN) are drawn in blue. The caption of each reconstruction gives its root mean
    square error over all missing entries, including those in images that are not displayed, or
    over every entry if none is missing.

    Parameters
    ----------
    truth : numpy.ndarray
        The uncorrupted pixels, in any range. It is one image or, if `shape` is given, a matrix
        with a flattened image in each row, of which the first ten are displayed.
    repair : callable
        ``repair(**values)`` takes the control values and returns a dict of named arrays with the
        shape of `truth`: first the corrupted data, then the reconstructions. Its results are
        cached.
    alt : str
        The description of the figure for screen readers.
    shape : (int, int) or (int, int, int), optional
        The height, width and number of colour channels of the image in each row of `truth`.
    **controls : Slider
        The controls, named after the parameters of `repair`.

    Returns
    -------
    Explorer
        An explorer with the given controls.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.widgets.explorer import Slider
    >>> from dimred_lib.widgets.repair import repair_explorer
    >>> image = 17.0 * np.arange(16).reshape(4, 4)
    >>> def impute_mean(limit):
    ...     corrupted = np.where(image > limit, np.nan, image)
    ...     imputed = np.nan_to_num(corrupted, nan=np.nanmean(corrupted))
    ...     return {"corrupted": corrupted, "imputed": imputed}
    >>> limit = Slider("limit", [100, 200], start=200)
    >>> repair_explorer(image, impute_mean, alt="A gradient and its imputation.", limit=limit)
    <Explorer: A gradient and its imputation.>
    """
    truth = validate_array(truth, "truth", allow_nan=True)
    image_shape = shape or validate_image_shape(truth.shape, "Without shape, the shape of truth")
    rows, _ = flatten_images(truth, "truth", image_shape, allow_nan=True)
    limits, column_count = find_pixel_range(truth), min(len(rows), _DISPLAYED_IMAGE_COUNT)
    # `repair` is called before the Explorer exists, so it needs its own snapshot.
    repair = cache(Snapshot(repair, controls))
    initial_results = repair(**{name: control.start for name, control in controls.items()})
    if not isinstance(initial_results, Mapping):
        raise ValueError(f"repair must return a dict, got {type(initial_results).__name__}.")
    panel_count = len(initial_results)
    if shape:
        figure, subplots = panels(1, panel_count, alt=alt, size=(10, 1.4 * panel_count))
    else:
        figure, subplots = panels(panel_count, 1, alt=alt, size=(10, 3.9))

    def arrange_pixels(data: np.ndarray) -> np.ndarray:
        displayed_rows = data.reshape(rows.shape)[:column_count]
        return arrange_images(displayed_rows, image_shape, column_count, limits, padding=0)

    images = [draw_pixels(ax, arrange_pixels(truth), limits) for ax in subplots]
    titles = [add_title(ax, "name" if shape else "name\nerror") for ax in subplots]
    subplots[0].set_facecolor(SKY_BLUE)  # NaN pixels are transparent, so they have this colour.
    separator = ": " if shape else "\n"

    def draw(**values: Any) -> list[Artist]:
        results = {
            name: validate_array(
                data, f"The result {name!r} of repair", truth.shape, allow_nan=True
            )
            for name, data in repair(**values).items()
        }
        if len(results) != panel_count:
            raise ValueError(
                f"repair must return {panel_count} arrays at every stop, got {len(results)}."
            )
        is_known = ~np.isnan(truth)
        missing_mask = np.isnan(next(iter(results.values()))) & is_known
        evaluation_mask = missing_mask if missing_mask.any() else is_known
        for index, (name, data) in enumerate(results.items()):
            images[index].set_data(arrange_pixels(data))
            rmse = np.sqrt(np.mean((data - truth)[evaluation_mask] ** 2))
            caption = f"{name}{separator}off by {format_pixel_error(rmse, limits)}"
            titles[index].set_text(caption if index else name)
        return [*images, *titles]

    return Explorer(figure, draw, **controls)
