"""Blitting: redraw only the artists that change, and reuse the pixels of all other artists."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure


class BlitRenderer:
    """Render a figure as cached static layers, interleaved with its dynamic artists.

    The layers follow matplotlib's own drawing order, so a grid or a legend that is above a dynamic
    image stays above it.
    """

    def __init__(self, figure: Figure, dynamic_artists: Sequence[Artist]) -> None:
        self._zorders = _list_zorders(dynamic_artists)
        self._renderer = RendererAgg(*figure.canvas.get_width_height(), figure.dpi)
        self._draw_calls: list[Callable[[], None]] = []
        # Draw the figure once, and intercept each dynamic artist's `draw` to end a static layer.
        for artist in dynamic_artists:
            vars(artist)["draw"] = partial(self._record_dynamic_artist, artist)
        try:
            figure.draw(self._renderer)
        finally:
            for artist in dynamic_artists:
                vars(artist).pop("draw", None)
        self._cache_static_layer()

    def matches_artists(self, dynamic_artists: Sequence[Artist]) -> bool:
        """Return whether the layers were cached for these artists, with their current z-orders."""
        return _list_zorders(dynamic_artists) == self._zorders

    def render_rgba(self) -> np.ndarray:
        """Render the figure's current state into an RGBA array, which the next call overwrites."""
        self._renderer.clear()
        for draw_call in self._draw_calls:
            draw_call()
        return np.asarray(self._renderer.buffer_rgba())

    def _record_dynamic_artist(self, artist: Artist, renderer: RendererAgg) -> None:
        self._cache_static_layer()
        self._draw_calls.append(lambda: artist.draw(renderer))

    def _cache_static_layer(self) -> None:
        """Store the pixels drawn since the previous dynamic artist, and clear the renderer."""
        renderer = self._renderer
        pixels = np.asarray(renderer.buffer_rgba())
        rows, columns = (np.flatnonzero(pixels[..., 3].any(axis=axis)) for axis in (1, 0))
        if not self._draw_calls:  # Copying the background is faster than alpha compositing.
            self._draw_calls.append(partial(np.copyto, pixels, pixels.copy()))
        elif rows.size:
            layer = pixels[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
            left, bottom = int(columns[0]), len(pixels) - 1 - int(rows[-1])
            self._draw_calls.append(
                partial(renderer.draw_image, renderer.new_gc(), left, bottom, layer[::-1].copy())
            )
        renderer.clear()


def _list_zorders(artists: Sequence[Artist]) -> list[tuple[Artist, float]]:
    return [(artist, artist.get_zorder()) for artist in artists]
