"""Display greyscale and colour images of any shape and range of values."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage

from dimred_lib.plots._drawing.artists import draw_image, tile_images
from dimred_lib.widgets._inputs import validate_array

type ImageShape = tuple[int, ...]
type PixelRange = tuple[float, float]

MNIST_SHAPE = (28, 28)
FACE_SHAPE = (112, 92)


def validate_image_shape(shape: ImageShape, name: str) -> ImageShape:
    """Return `shape` as a tuple, if it is that of a greyscale, RGB or RGBA image."""
    if np.ndim(shape) != 1 or len(shape) < 2 or tuple(shape[2:]) not in ((), (1,), (3,), (4,)):
        raise ValueError(
            f"{name} must be (height, width) or (height, width, channels) with 1, 3 or 4 "
            f"channels, got {shape}."
        )
    return tuple(shape)


def flatten_images(
    images: Any, name: str, shape: ImageShape | None, allow_nan: bool = False
) -> tuple[np.ndarray, ImageShape]:
    """Return `images` as a matrix with a flattened image in each row, and the shape of an image.

    If `shape` is None, it is taken from a stack of images, and flattened images must be square or
    the course's faces.
    """
    shape = None if shape is None else validate_image_shape(shape, "shape")
    array = np.atleast_2d(validate_array(images, name, allow_nan=allow_nan))
    if array.shape == shape:
        array = array[None]
    rows = array.reshape(len(array), -1)
    if shape is None and array.ndim > 2:
        return rows, validate_image_shape(array.shape[1:], f"The shape of an image in {name}")
    value_count = rows.shape[1]
    side = math.isqrt(value_count)
    default_shape = FACE_SHAPE if value_count == math.prod(FACE_SHAPE) else (side, side)
    image_shape = shape or default_shape
    if math.prod(image_shape) != value_count:
        expected = "a square" if shape is None else f"shape={shape}"
        raise ValueError(
            f"Each image in {name} has {value_count} values, which do not fill {expected}. "
            "Pass shape=(height, width), or shape=(height, width, 3) for colour."
        )
    return rows, image_shape


def find_pixel_range(pixels: np.ndarray) -> PixelRange:
    """Return the values to draw as black and white: 0 to 1, 0 to 255, or the range of `pixels`."""
    low, high = float(np.nanmin(pixels)), float(np.nanmax(pixels))
    for white in (1, 255):
        # A low-rank approximation of an image overshoots the range in a few pixels.
        is_within = low > -white / 4 and high < 1.25 * white
        outside_ratio = np.mean((pixels < 0) | (pixels > white))
        if is_within and high - low > white / 2 and outside_ratio < 0.05:
            return 0, white
    return (low, high) if low < high else (min(low, 0), max(high, 0) or 1)


def format_pixel_error(error: float, pixel_range: PixelRange) -> str:
    """Format an error beside the width of the range of values, as in "12.3 of 255"."""
    width = pixel_range[1] - pixel_range[0]
    decimals = 3 - math.floor(math.log10(width))
    error_text = f"{error:.{max(decimals, 0)}f}" if decimals < 7 else f"{error:.2e}"
    return f"{error_text} of {round(width, max(decimals - 1, 0)):g}"


def arrange_images(
    rows: np.ndarray, shape: ImageShape, column_count: int, limits: PixelRange, padding: int = 1
) -> np.ndarray:
    """Arrange flattened images in a grid for `imshow`, in which NaN is transparent.

    Colour images become RGBA from 0 to 1, because `imshow` applies `limits` only to greyscale.
    """
    height, width = shape[:2]
    channels = np.moveaxis(rows.reshape(len(rows), height * width, -1), 2, 0)[:3]
    grids = [tile_images(channel, (height, width), column_count, padding) for channel in channels]
    if len(grids) == 1:
        return grids[0]
    rgb = np.clip((np.dstack(grids) - limits[0]) / (limits[1] - limits[0]), 0, 1)
    return np.dstack([np.nan_to_num(rgb), ~np.isnan(rgb).any(axis=2)])


def draw_pixels(ax: Axes, grid: np.ndarray, limits: PixelRange) -> AxesImage:
    """Draw a result of `arrange_images`, with `limits` as black and white."""
    image = draw_image(ax, grid, max_value=1)
    image.set_clim(*limits)
    return image
