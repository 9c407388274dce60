"""The explorer of lecture 02: the k top-ranked pixels and the accuracy that they give."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.artist import Artist

from dimred_lib.plots._drawing.artists import (
    add_legend,
    add_title,
    draw_curves,
)
from dimred_lib.plots._drawing.theme import BLACK
from dimred_lib.plots.style import label, panels
from dimred_lib.widgets._images import (
    ImageShape,
    arrange_images,
    draw_pixels,
    find_pixel_range,
    flatten_images,
)
from dimred_lib.widgets._inputs import validate_arrays
from dimred_lib.widgets.explorer import Explorer, Picker, Slider

__all__ = ["pixel_explorer"]

_MAX_DISPLAYED_IMAGES = 16
_DROPPED_PIXEL_COLOUR = "#4A7FB0"


def pixel_explorer(
    digits: np.ndarray,
    rankings: Mapping[str, np.ndarray],
    ks: Sequence[int],
    accuracies: Mapping[str, Sequence[float]],
    *,
    shape: ImageShape | None = None,
    classifier: str = "the classifier",
) -> Explorer:
    """Explore digits masked to the first k pixels of a ranking, and the accuracy at each k.

    Parameters
    ----------
    digits : numpy.ndarray of shape (n_images, n_pixels)
        Flattened images, with values in any range. The first 16 are displayed.
    rankings : dict of str to numpy.ndarray
        For each selection method, the pixel indices from best to worst.
    ks : sequence of int
        The numbers of selected pixels.
    accuracies : dict of str to sequence of float
        For each key of `rankings`, the classification accuracy, from 0 to 1, at each value of `ks`.
    shape : (int, int) or (int, int, int), optional
        The height, width and number of colour channels of an image. It is required for flattened
        images that are not square and greyscale.
    classifier : str, default="the classifier"
        The name of the classifier, for the label of the accuracy axis.

    Returns
    -------
    Explorer
        An explorer with the controls ``ranking`` and ``k``.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.widgets.selection import pixel_explorer
    >>> digits = np.random.default_rng(0).integers(0, 256, (4, 784))
    >>> rankings = {"variance": np.argsort(-digits.var(axis=0))}
    >>> list(pixel_explorer(digits, rankings, [10, 100], {"variance": [0.5, 0.9]}).controls)
    ['ranking', 'k']
    """
    digits, image_shape = flatten_images(digits, "digits", shape)
    ks, pixel_indices = list(ks), np.arange(digits.shape[1])
    orders = validate_arrays(rankings, "rankings", ("n_selected",))
    curves = validate_arrays(accuracies, "accuracies", (len(ks),))
    for name, order in orders.items():
        if not np.isin(order, pixel_indices).all() or len(set(order)) < len(order):
            raise ValueError(
                f"rankings[{name!r}] must hold distinct pixel indices from 0 to "
                f"{pixel_indices[-1]}. Convert scores with `np.argsort(-scores)`."
            )
        if name not in curves or curves[name].max() > 1:
            raise ValueError(f"accuracies[{name!r}] must hold {len(ks)} values from 0 to 1.")
    alt = (
        "Images seen through the chosen pixels, with the rest hidden in blue. Beside them, the "
        "accuracy against k for every ranking."
    )
    figure, (digits_ax, accuracy_ax) = panels(2, alt=alt, widths=(1, 1.4))
    channel_count = math.prod(image_shape[2:])
    unit = "pixels" if channel_count == 1 else "channel values"
    limits, digits = find_pixel_range(digits), digits[:_MAX_DISPLAYED_IMAGES]
    column_count = math.ceil(math.sqrt(len(digits)))
    grid = arrange_images(digits, image_shape, column_count, limits)
    image = draw_pixels(digits_ax, grid, limits)
    digits_ax.set_facecolor(_DROPPED_PIXEL_COLOUR)  # NaN pixels are transparent.
    draw_curves(accuracy_ax, ks, curves, log_axes="x")
    accuracy_ax.set_xticks(ks, [str(k) for k in ks])
    accuracy_ax.minorticks_off()
    add_legend(accuracy_ax)
    (marker,) = accuracy_ax.plot(
        [], [], "o", color=BLACK, markersize=13, fillstyle="none", markeredgewidth=2
    )
    label(accuracy_ax, f"{unit} kept, k", f"accuracy of {classifier}")
    add_title(digits_ax, "blue pixels are dropped")
    accuracy_title = add_title(accuracy_ax, "accuracy")

    def draw(ranking: str, k: int) -> list[Artist]:
        is_selected = np.isin(pixel_indices, orders[ranking][:k])
        accuracy = curves[ranking][ks.index(k)]
        # In a pixel that keeps one of its colour channels, the dropped channels are dark.
        is_visible = is_selected.reshape(-1, channel_count).any(axis=1).repeat(channel_count)
        masked_digits = np.where(is_selected, digits, np.where(is_visible, limits[0], np.nan))
        image.set_data(arrange_images(masked_digits, image_shape, column_count, limits))
        marker.set_data([k], [accuracy])
        accuracy_title.set_text(f"{is_selected.sum()} {unit}: {accuracy:.0%} right")
        return [image, marker, accuracy_title]

    return Explorer(
        figure,
        draw,
        ranking=Picker("ranking", list(rankings), start=next(iter(rankings))),
        k=Slider("k", ks, start=ks[len(ks) // 2]),
    )
