"""The explorers of lectures 05 and 06: images reconstructed from their first k components."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from sklearn.pipeline import Pipeline

from dimred_lib.plots._drawing.artists import add_position_marker, add_title
from dimred_lib.plots._drawing.theme import BLUE
from dimred_lib.plots.style import label, panels
from dimred_lib.widgets._images import (
    MNIST_SHAPE,
    ImageShape,
    arrange_images,
    draw_pixels,
    find_pixel_range,
    flatten_images,
    format_pixel_error,
    validate_image_shape,
)
from dimred_lib.widgets._inputs import limit_stops, validate_array
from dimred_lib.widgets.explorer import Explorer, Slider

__all__ = ["photo_explorer", "rebuild_explorer"]

_RANK_STOPS = [1, 2, 3, 5, 7, 11, 15, 20, 30, 44, 60, 87, 120, 154, 200, 256, 331, 400, 512, 784]
_MAX_DISPLAYED_IMAGES = 20


def _create_rank_slider(max_rank: int) -> Slider:
    """Create the slider for k, which ends at `max_rank` and omits no rank if there are few."""
    ranks = range(1, max_rank + 1) if max_rank <= len(_RANK_STOPS) else [*_RANK_STOPS, max_rank]
    return Slider("k", limit_stops(ranks, "ranks", max_rank), start=min(5, max_rank))


def _validate_model(model: Any) -> Any:
    """Return `model` without any steps of a pipeline that follow its last decomposition."""
    if isinstance(model, Pipeline):
        ends = [end for end, step in enumerate(model, 1) if hasattr(step, "components_")]
        model = model[: max(ends, default=len(model))]
    if not hasattr(model, "inverse_transform"):
        raise ValueError(
            f"model must be a fitted decomposition with an inverse_transform method, got {model!r}."
        )
    return model


def photo_explorer(photo: np.ndarray) -> Explorer:
    """Explore the rank-k approximation of a photograph, its relative error and its storage size.

    Parameters
    ----------
    photo : numpy.ndarray of shape (height, width) or (height, width, n_channels)
        The pixels, in any range. The matrix of a colour photograph has a column for each of the
        three channels of each column of pixels. An alpha channel is ignored.

    Returns
    -------
    Explorer
        An explorer with the control ``k``.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.widgets.svd import photo_explorer
    >>> photo = np.random.default_rng(0).integers(0, 256, (8, 12))
    >>> list(photo_explorer(photo).controls["k"].stops)
    [1, 2, 3, 4, 5, 6, 7, 8]
    """
    photo = validate_array(photo, "photo")
    validate_image_shape(photo.shape, "The shape of photo")
    photo = np.atleast_3d(photo)[:, :, :3]
    if not photo.any():
        raise ValueError("photo is zero everywhere, so its relative error is undefined.")
    alt = "A photograph at rank k. Beside it the error falls against a logarithmic scale of k."
    figure, (photo_ax, error_ax) = panels(2, alt=alt)
    D, limits = photo.reshape(len(photo), -1), find_pixel_range(photo)
    U, sigma, Vt = np.linalg.svd(D, full_matrices=False)
    squared_errors = np.append(np.cumsum(sigma[::-1] ** 2)[::-1], 0)  # Indexed by rank, from 0.
    relative_errors = np.sqrt(squared_errors[1:] / squared_errors[0])
    image = draw_pixels(photo_ax, arrange_images(D[None], photo.shape, 1, limits), limits)
    ranks = np.arange(1, len(sigma) + 1)
    error_ax.semilogx(ranks, 100 * relative_errors, color=BLUE, linewidth=2.5)
    marker = add_position_marker(error_ax)
    label(error_ax, "rank k", "error (% of the photograph's norm)")
    storage_title = add_title(photo_ax, "000,000 numbers: 000.0%")
    error_title = add_title(error_ax, "error 00.0%")

    def draw(k: int) -> list[Artist]:
        storage_size = k * (sum(D.shape) + 1)
        approximation = U[:, :k] * sigma[:k] @ Vt[:k]
        image.set_data(arrange_images(approximation[None], photo.shape, 1, limits))
        marker.set_data([k], [100 * relative_errors[k - 1]])
        storage_title.set_text(f"{storage_size:,} numbers: {storage_size / photo.size:.1%}")
        error_title.set_text(f"error {relative_errors[k - 1]:.1%}")
        return [image, marker, storage_title, error_title]

    return Explorer(figure, draw, k=_create_rank_slider(len(sigma)))


def rebuild_explorer(model: Any, rows: np.ndarray, shape: ImageShape = MNIST_SHAPE) -> Explorer:
    """Explore the reconstructions of images from the first k components of a fitted model.

    Parameters
    ----------
    model : estimator
        A fitted model with ``transform`` and ``inverse_transform``, such as a PCA, truncated SVD or
        NMF of this library or of scikit-learn, or a pipeline that contains one. The reconstruction
        is the inverse transform of the scores, with all but the first k set to zero.
    rows : numpy.ndarray of shape (n_images, n_pixels)
        The flattened images, with values in any range. The first 20 are displayed, and the error
        is that of all of them.
    shape : (int, int) or (int, int, int), default=(28, 28)
        The height, width and number of colour channels of an image. The default also stands for
        a square greyscale image of any other size, and for a face from ``load_faces``.

    Returns
    -------
    Explorer
        An explorer with the control ``k``.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib import PCA
    >>> from dimred_lib.widgets.svd import rebuild_explorer
    >>> D = np.random.default_rng(0).integers(0, 256, (20, 12))
    >>> list(rebuild_explorer(PCA(5).fit(D), D[:4], shape=(3, 4)).controls["k"].stops)
    [1, 2, 3, 4, 5]
    """
    model = _validate_model(model)
    D, shape = flatten_images(rows, "rows", None if shape is MNIST_SHAPE else shape)
    if (feature_count := getattr(model, "n_features_in_", D.shape[1])) != D.shape[1]:
        raise ValueError(f"rows has {D.shape[1]} columns, but model has {feature_count} features.")
    # A model may require the feature names, or the float32 dtype, that it was fitted with.
    X: Any = D.astype(np.float32) if np.asarray(rows).dtype == np.float32 else D
    if hasattr(model, "feature_names_in_"):
        X = (
            rows
            if isinstance(rows, pd.DataFrame)
            else pd.DataFrame(X, None, model.feature_names_in_)
        )
    scores = np.asarray(model.transform(X))
    limits, image_count = find_pixel_range(D), min(len(D), _MAX_DISPLAYED_IMAGES)
    alt = "A row of images above their reconstructions from k components."
    height = min(1.0 + 2 * 9.6 / image_count * shape[0] / shape[1], 6)
    figure, (original_ax, reconstruction_ax) = panels(1, 2, alt=alt, size=(10, height))
    original_grid = arrange_images(D[:image_count], shape, image_count, limits)
    draw_pixels(original_ax, original_grid, limits)
    image = draw_pixels(reconstruction_ax, original_grid, limits)
    subset = "the" if image_count == len(D) else f"the first {image_count} of {len(D):,}"
    add_title(original_ax, f"{subset} originals: {D.shape[1]:,} numbers each")
    title = add_title(reconstruction_ax, "rebuilt")

    def draw(k: int) -> list[Artist]:
        truncated_scores = np.where(np.arange(scores.shape[1]) < k, scores, 0)
        reconstruction = np.asarray(model.inverse_transform(truncated_scores))
        image.set_data(arrange_images(reconstruction[:image_count], shape, image_count, limits))
        error = format_pixel_error(np.sqrt(np.mean((D - reconstruction) ** 2)), limits)
        title.set_text(f"k = {k}: the pixels are off by {error} (root mean square)")
        return [image, title]

    return Explorer(figure, draw, k=_create_rank_slider(scores.shape[1]))
