"""Interactive figures: a set of controls, and a function that draws their values."""

import base64
import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

from matplotlib.artist import Artist
from PIL import Image

from dimred_lib._formatting import format_truncated_list
from dimred_lib.plots.style import AltTextFigure
from dimred_lib.widgets._runtime.blitting import BlitRenderer
from dimred_lib.widgets._runtime.snapshot import Snapshot
from dimred_lib.widgets._runtime.widget import ExplorerWidget

__all__ = ["Explorer", "Picker", "Slider"]


@dataclass(frozen=True)
class Slider:
    """A slider over a finite sequence of values.

    Parameters
    ----------
    label : str
        The text beside the control.
    stops : sequence
        The values that the control can take, in display order.
    start : object
        The initial value. It is matched with `stops` by its displayed text, which has six
        significant digits for a float, so ``0.3`` matches ``0.30000000000000004``.
    slow : bool, default=False
        Whether each value is expensive to draw, for example because it needs a fit. If True,
        adjacent frames are not prefetched, and a drag requests a frame only when it pauses or ends.

    Raises
    ------
    ValueError
        If `start` is not one of `stops`.

    Examples
    --------
    >>> from dimred_lib.widgets.explorer import Slider
    >>> Slider("k", range(1, 9), start=2)
    Slider(label='k', stops=range(1, 9), start=2, slow=False)
    """

    label: str
    stops: Sequence[Any]
    start: Any
    slow: bool = False

    def __post_init__(self) -> None:
        stop_labels = [_format_stop(stop) for stop in self.stops]
        if _format_stop(self.start) not in stop_labels:
            raise ValueError(
                f"start must be one of the stops of control {self.label!r} "
                f"({format_truncated_list(stop_labels)}), got {self.start!r}."
            )
        if isinstance(self.start, Real) and self.start not in list(self.stops):
            start_index = stop_labels.index(_format_stop(self.start))
            object.__setattr__(self, "start", list(self.stops)[start_index])

    def to_dict(self) -> dict[str, Any]:
        """Serialise the control for the browser, with stops as strings and start as an index.

        :meta private:
        """
        stop_labels = [_format_stop(stop) for stop in self.stops]
        return {
            "label": self.label,
            "stops": stop_labels,
            "start": stop_labels.index(_format_stop(self.start)),
            "slow": self.slow,
            "picker": isinstance(self, Picker),
        }


class Picker(Slider):
    """A drop-down list, for categorical values such as names.

    It takes the same parameters as :class:`Slider`.

    Examples
    --------
    >>> from dimred_lib.widgets.explorer import Picker
    >>> Picker("method", ["PCA", "NMF"], start="PCA")
    Picker(label='method', stops=['PCA', 'NMF'], start='PCA', slow=False)
    """


class Explorer:
    """A figure that is redrawn when one of its controls changes.

    As the last expression of a notebook cell, an explorer is displayed as a widget. The output
    also holds a static image of the initial frame, for a reader without a kernel.

    An explorer keeps the data that it was created with. It copies `draw` together with the
    variables, functions and models that `draw` can reach, so a cell that later rebinds or modifies
    them does not change a frame, and `draw` modifies only the copies. Random generators are reset
    for each frame. An array above 256 MiB is not copied: if a sample of its entries has changed, a
    frame raises ``RuntimeError``.

    Parameters
    ----------
    figure : matplotlib.figure.Figure
        A figure from :func:`dimred_lib.plots.style.panels`, which carries the alt text. Its layout
        is computed for the initial frame and is then fixed.
    draw : callable
        ``draw(**values)`` receives the value of each control, updates artists of `figure` and
        returns them. Only those artists are redrawn, so it must return the same ones on every call.
    **controls : Slider or Picker
        The controls. Each keyword is the name of a parameter of `draw`.

    Attributes
    ----------
    figure : matplotlib.figure.Figure
        The figure that `draw` updates.
    draw : callable
        The copy of the update function.
    controls : dict of str to Slider
        The controls, by parameter name.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.plots.style import panels
    >>> from dimred_lib.widgets.explorer import Explorer, Slider
    >>> figure, (ax,) = panels(alt="A sine wave of frequency k.")
    >>> x = np.linspace(0, 2 * np.pi, 200)
    >>> (line,) = ax.plot(x, np.sin(x))
    >>> def draw(k):
    ...     line.set_ydata(np.sin(k * x))
    ...     return [line]
    >>> explorer = Explorer(figure, draw, k=Slider("k", range(1, 9), start=1))
    >>> explorer
    <Explorer: A sine wave of frequency k.>
    >>> explorer.frame(k=3) == explorer.frame()
    False
    """

    def __init__(
        self, figure: AltTextFigure, draw: Callable[..., Sequence[Artist]], **controls: Slider
    ) -> None:
        if not hasattr(figure, "alt"):
            raise TypeError(
                f"figure must have alt text, got {figure!r}. Create it with "
                "`dimred_lib.plots.style.panels`, or set `figure.alt`."
            )
        self.figure = figure
        self.controls = {
            name: replace(control, stops=list(control.stops)) for name, control in controls.items()
        }
        self.draw: Callable[..., Any] = Snapshot(draw, self.controls)
        self._renderer: BlitRenderer | None = None

    def render_image(self, **values: Any) -> Image.Image:
        """Render the RGB frame for the control `values`, as `frame` does before encoding it.

        :meta private:
        """
        initial_values = {name: control.start for name, control in self.controls.items()}
        if self._renderer is None:
            dynamic_artists = self._update_artists(initial_values)
            self.figure.draw_without_rendering()
            self.figure.set_layout_engine("none")
            self._renderer = BlitRenderer(self.figure, dynamic_artists)
        dynamic_artists = self._update_artists(initial_values | values)
        if not self._renderer.matches_artists(dynamic_artists):
            self._renderer = BlitRenderer(self.figure, dynamic_artists)
        return Image.fromarray(self._renderer.render_rgba()).convert("RGB")

    def _update_artists(self, values: dict[str, Any]) -> list[Artist]:
        artists = self.draw(**values)
        if not isinstance(artists, Iterable):
            raise TypeError(f"draw must return a list of the artists it changes, got {artists!r}.")
        return list(artists)

    def frame(self, **values: Any) -> bytes:
        """Render one frame as a PNG.

        Parameters
        ----------
        **values
            The control values, by name. An omitted control takes its initial value.

        Returns
        -------
        bytes
            The content of a PNG file.
        """
        return _encode_image(self.render_image(**values), format="png")

    def _render_jpeg(self, indices: Sequence[int]) -> bytes:
        """Render a frame for the widget. `indices` holds the index of each control's stop."""
        values = {
            name: control.stops[index]
            for (name, control), index in zip(self.controls.items(), indices, strict=True)
        }
        # At this quality a JPEG looks the same as the PNG, and is several times faster to encode.
        return _encode_image(self.render_image(**values), format="jpeg", quality=95, subsampling=0)

    def __repr__(self) -> str:
        return f"<Explorer: {self.figure.alt}>"

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return the widget view, and a static image for a reader without a kernel."""
        initial_frame = self.frame()
        widget = ExplorerWidget(
            self._render_jpeg,
            controls=[control.to_dict() for control in self.controls.values()],
            alt=self.figure.alt,
            initial_frame=initial_frame,
        )
        data, metadata = widget._repr_mimebundle_() or ({}, {})
        data |= {"image/png": base64.b64encode(initial_frame).decode(), "text/plain": repr(self)}
        return data, metadata | {"image/png": {"alt": self.figure.alt}}


def _format_stop(stop: Any) -> str:
    """Format a non-integer number to six significant digits, and any other value with `str`."""
    is_float = isinstance(stop, Real) and not isinstance(stop, Integral)
    return f"{float(stop):g}" if is_float else str(stop)


def _encode_image(image: Image.Image, **options: Any) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, **options)
    return buffer.getvalue()
