"""The explorer of lecture 00: the eigenvectors of a 2 × 2 matrix."""

import numpy as np
from matplotlib.artist import Artist

from dimred_lib.plots._drawing.artists import add_position_marker, add_title, draw_arrow
from dimred_lib.plots._drawing.limits import set_square_limits
from dimred_lib.plots._drawing.theme import BLACK, BLUE, GREY, RED
from dimred_lib.plots.style import label, panels
from dimred_lib.widgets._inputs import format_number, validate_array
from dimred_lib.widgets.explorer import Explorer, Slider

__all__ = ["eigenvector_explorer"]

_ANGLE_STEP_DEGREES = 5
_ZERO_TOLERANCE = 1e-12  # Relative to the largest entry of M.


def _list_angles(M: np.ndarray) -> list[float]:
    """Return regularly spaced angles in degrees, and those of the real eigenvectors of M."""
    eigenvalues, eigenvectors = np.linalg.eig(M)
    x, y = eigenvectors[:, eigenvalues.imag == 0].real
    angles: list[float] = list(range(0, 361, _ANGLE_STEP_DEGREES))
    for angle in np.degrees(np.arctan2(y, x)) % 180:
        if np.abs(np.subtract(angles, angle)).min() > 1e-3:
            angles += [float(angle), float(angle) + 180]
    return sorted(angles)


def _rotate_and_map(M: np.ndarray, angles: list[float]) -> tuple[np.ndarray, ...]:
    """Return the unit vectors v at `angles`, their images Mv, and the angles from v to Mv.

    The angle is NaN where Mv is zero, and +180 degrees where Mv is opposite to v.
    """
    V = np.column_stack([np.cos(np.radians(angles)), np.sin(np.radians(angles))])
    images = V @ M.T
    is_zero = np.abs(images).max(axis=1) <= _ZERO_TOLERANCE * np.abs(M).max()
    images[is_zero] = 0
    rotation_angles = np.angle((images @ [1, 1j]) / (V @ [1, 1j]), deg=True)
    rotation_angles[rotation_angles < -180 + 1e-6] = 180
    rotation_angles[is_zero] = np.nan
    return V, images, rotation_angles


def eigenvector_explorer(M: np.ndarray) -> Explorer:
    """Explore the image Mv of a rotating unit vector v, and the angle from v to Mv.

    Parameters
    ----------
    M : numpy.ndarray of shape (2, 2)
        The matrix.

    Returns
    -------
    Explorer
        An explorer with the control ``angle``, from 0 to 360 degrees in steps of 5. It also stops
        at each real eigenvector.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.widgets.refresher import eigenvector_explorer
    >>> list(eigenvector_explorer(np.array([[2, 1], [1, 2]])).controls)
    ['angle']
    """
    M = validate_array(M, "M", (2, 2))
    alt = (
        "A unit arrow v on a circle, and its image Mv on an ellipse. Beside them, the angle from v "
        "to Mv, which is 0 or 180 degrees at an eigenvector with a non-zero eigenvalue."
    )
    figure, (vector_ax, angle_ax) = panels(2, alt=alt, widths=(1, 1.2))
    angles = _list_angles(M)
    V, images, rotation_angles = _rotate_and_map(M, angles)
    for curve in (V, images):
        vector_ax.plot(*curve.T, color=GREY, linewidth=1)
    image_arrow = draw_arrow(vector_ax, (0, 0), (1, 0), RED)
    vector_arrow = draw_arrow(vector_ax, (0, 0), (1, 0), BLACK)
    set_square_limits(vector_ax, (0, 0), 1.1 * max(1, np.abs(images).max()))
    label(vector_ax, "first entry", "second entry")

    # NaN breaks the curve where it wraps around, so that it does not cross zero there.
    wrap_indices = np.flatnonzero(np.abs(np.diff(rotation_angles)) > 180) + 1
    angle_curve = np.insert([angles, rotation_angles], wrap_indices, np.nan, axis=1)
    angle_ax.plot(*angle_curve, color=BLUE, linewidth=2.5)
    if not (np.abs(rotation_angles) > 1).any():  # Otherwise the axis would magnify rounding errors.
        angle_ax.set_ylim(-1.1, 1.1)
    angle_ax.axhline(0, color=GREY, linewidth=1)
    angle_ax.set_xticks(range(0, 361, 90))
    marker = add_position_marker(angle_ax)
    label(angle_ax, "angle of v (degrees)", "angle from v to Mv (degrees)")
    norm_title = add_title(vector_ax, "Mv (red) has length 0.00")
    angle_title = add_title(angle_ax, "turned")

    def draw(angle: float) -> list[Artist]:
        (v,), (image,), (rotation_angle,) = _rotate_and_map(M, [angle])
        vector_arrow.set_positions((0, 0), v)
        image_arrow.set_positions((0, 0), image)
        image_arrow.set_visible(image.any())
        marker.set_data([angle], [rotation_angle])
        length = format_number(np.hypot(*image), np.abs(M).max(), decimals=2)
        norm_title.set_text(f"Mv (red) has length {length}")
        angle_title.set_text(
            f"turned by {abs(rotation_angle):.0f}°"
            if image.any()
            else "Mv = 0: an eigenvector with eigenvalue 0"
        )
        return [image_arrow, vector_arrow, marker, norm_title, angle_title]

    return Explorer(figure, draw, angle=Slider("angle of v", angles, start=0))
