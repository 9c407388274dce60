"""The explorers of lecture 07: the basis images of NMF by iteration and by number of components."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from matplotlib.artist import Artist

from dimred_lib.methods.nmf import NMF
from dimred_lib.methods.svd import TruncatedSVD
from dimred_lib.plots._drawing.artists import (
    add_position_marker,
    add_title,
    draw_curves,
    draw_image,
)
from dimred_lib.plots.style import label, panels
from dimred_lib.widgets._images import ImageShape, arrange_images, flatten_images
from dimred_lib.widgets._inputs import limit_stops, validate_array, validate_arrays
from dimred_lib.widgets.explorer import Explorer, Slider

__all__ = ["iteration_explorer", "parts_explorer"]


def _tile_basis_images(basis: np.ndarray, shape: ImageShape, signed: bool = False) -> np.ndarray:
    """Arrange images in the smallest square grid, each scaled to its largest absolute value.

    Unused tiles are NaN. If `signed` is true, zero is grey in a colour image, and otherwise black.
    """
    column_count = int(np.ceil(np.sqrt(len(basis))))
    images = np.full((column_count**2, basis.shape[1]), np.nan)
    images[: len(basis)] = basis / np.abs(basis).max(axis=1, keepdims=True).clip(min=1e-300)
    return arrange_images(images, shape, column_count, (-1 if signed else 0, 1))


def iteration_explorer(
    bases: Mapping[int, np.ndarray], errors: Sequence[float], *, shape: ImageShape | None = None
) -> Explorer:
    """Explore the basis images and the reconstruction error during an NMF fit.

    Parameters
    ----------
    bases : dict of int to numpy.ndarray of shape (n_components, n_pixels)
        The factor H at selected iterations. Each row is a flattened image.
    errors : sequence of float
        The relative reconstruction error at every iteration, starting from iteration 0.
    shape : (int, int) or (int, int, int), optional
        The height, width and number of colour channels of an image. It is required for flattened
        images that are not square and greyscale.

    Returns
    -------
    Explorer
        An explorer with the control ``iteration``.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.widgets.nmf import iteration_explorer
    >>> rng = np.random.default_rng(0)
    >>> bases = {iteration: rng.random((4, 784)) for iteration in (0, 2)}
    >>> list(iteration_explorer(bases, errors=[0.9, 0.6, 0.5]).controls["iteration"].stops)
    [0, 2]
    """
    bases = validate_arrays(bases, "bases")
    _, image_shape = flatten_images(bases[min(bases)], "bases", shape)
    bases = {key: flatten_images(H, f"bases[{key}]", image_shape)[0] for key, H in bases.items()}
    costs = validate_array(errors, "errors", ("n_iterations",))
    if not set(bases) <= set(range(len(costs))):
        raise ValueError(
            f"errors must have a value for every iteration from 0 to {max(bases)}, the last key of "
            f"bases, got {len(costs)} values."
        )
    if len(costs) > 1 and costs.min() > 1:  # Even W = 0 has a relative error of 1.
        raise ValueError(
            f"errors must be relative, but the smallest is {costs.min():g}. Divide them by the "
            "norm of the data matrix."
        )
    alt = "The basis images at one iteration. Beside them, a curve of the cost at every iteration."
    figure, (basis_ax, error_ax) = panels(2, alt=alt, widths=(1, 1.3))
    signed = any(basis.min() < 0 for basis in bases.values())
    initial_grid = _tile_basis_images(bases[min(bases)], image_shape, signed)
    image = draw_image(basis_ax, initial_grid, max_value=1, signed=signed)
    draw_curves(error_ax, range(len(costs)), {"cost": costs})
    error_ax.set_xscale("symlog", linthresh=1, linscale=0.3)
    error_ax.xaxis.set_major_formatter("{x:g}")
    error_ax.set_xlim(-0.2, 1.2 * len(costs))
    marker = add_position_marker(error_ax)
    label(error_ax, "iteration", "E ÷ ‖D‖")
    add_title(basis_ax, "the rows of H")
    error_title = add_title(error_ax, "cost")

    def draw(iteration: int) -> list[Artist]:
        image.set_data(_tile_basis_images(bases[iteration], image_shape, signed))
        marker.set_data([iteration], [costs[iteration]])
        error_title.set_text(f"error {costs[iteration]:.1%}")
        return [image, marker, error_title]

    return Explorer(figure, draw, iteration=Slider("iteration", list(bases), start=min(bases)))


def parts_explorer(
    D: np.ndarray, ks: Sequence[int] = (2, 4, 9, 16, 25, 36), *, shape: ImageShape | None = None
) -> Explorer:
    """Compare the basis images and reconstruction errors of NMF and the truncated SVD.

    Parameters
    ----------
    D : numpy.ndarray of shape (n_samples, n_pixels)
        The non-negative data matrix. Each row is a flattened image.
    ks : sequence of int, default=(2, 4, 9, 16, 25, 36)
        The numbers of components, which are limited to n_samples and n_pixels. NMF is fitted on
        demand for each, and the models are cached.
    shape : (int, int) or (int, int, int), optional
        The height, width and number of colour channels of an image. It is required for flattened
        images that are not square and greyscale.

    Returns
    -------
    Explorer
        An explorer with the control ``k``.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.widgets.nmf import parts_explorer
    >>> D = np.random.default_rng(0).random((10, 784))
    >>> list(parts_explorer(D, ks=(1, 4)).controls["k"].stops)
    [1, 4]
    """
    D, image_shape = flatten_images(D, "D", shape)
    if D.min() < 0 or not D.any():
        raise ValueError(
            f"D must be non-negative and not all zero for NMF, but its minimum is {D.min():g}."
        )
    ks = limit_stops(ks, "ks", min(D.shape))
    alt = "Two grids of basis images. NMF's are non-negative, and the SVD's have both signs."
    figure, subplots = panels(2, alt=alt, size=(9, 4.4))
    data_norm = np.linalg.norm(D)
    svd = TruncatedSVD(max(ks)).fit(D)
    initial_grid = _tile_basis_images(svd.components_, image_shape)
    nmf_image, svd_image = (
        draw_image(ax, initial_grid, max_value=1, signed=True) for ax in subplots
    )
    nmf_title, svd_title = (add_title(ax, "error") for ax in subplots)

    @cache
    def fit_nmf(k: int) -> NMF:
        return NMF(k).fit(D)

    def draw(k: int) -> list[Artist]:
        nmf = fit_nmf(k)
        nmf_image.set_data(_tile_basis_images(nmf.components_, image_shape))
        svd_image.set_data(_tile_basis_images(svd.components_[:k], image_shape, signed=True))
        squared_svd_error = max(1 - np.sum(svd.singular_values_[:k] ** 2) / data_norm**2, 0)
        nmf_title.set_text(f"NMF: error {nmf.reconstruction_err_ / data_norm:.1%}")
        svd_title.set_text(f"SVD: error {np.sqrt(squared_svd_error):.1%}")
        return [nmf_image, svd_image, nmf_title, svd_title]

    return Explorer(figure, draw, k=Slider("k", ks, start=ks[len(ks) // 2], slow=True))
