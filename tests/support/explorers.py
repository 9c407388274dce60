"""Assertions that hold for every explorer, whatever it draws."""

import gc
import sys
from unittest.mock import patch

import numpy as np

from dimred_lib.widgets.explorer import Explorer

# Out of 255. Each layer is composited in 8-bit integers, which adds a rounding error.
PIXEL_TOLERANCE = 4


def render_and_verify(explorer, **values):
    """Return the blitted frame as an RGB array, after comparing it with a full redraw."""
    actual = np.asarray(explorer.render_image(**values), dtype=int)
    explorer.figure.canvas.draw()
    expected = np.asarray(explorer.figure.canvas.buffer_rgba())[..., :3]
    mismatch_count = np.sum(np.abs(actual - expected).max(axis=2) > PIXEL_TOLERANCE)
    assert not mismatch_count, (
        f"{explorer} at {values}: {mismatch_count} pixels differ from a full redraw, "
        "so draw changes an artist that it does not return"
    )
    return actual


def verify_explorer(explorer):
    """Assert that each control changes the frame, and that resetting it restores the frame."""
    initial_frame = render_and_verify(explorer)
    for name, control in explorer.controls.items():
        stops = [stop for stop in control.stops if stop != control.start]
        if not stops:
            continue
        sampled_stops = stops[:1] if control.slow else [stops[0], stops[len(stops) // 2], stops[-1]]
        frames = [render_and_verify(explorer, **{name: stop}) for stop in sampled_stops]
        assert any((frame != initial_frame).any() for frame in frames), (
            f"{explorer}: control {name} has no effect"
        )
        assert (render_and_verify(explorer) == initial_frame).all(), (
            f"{explorer}: resetting control {name} does not restore the initial frame"
        )


def verify_all_explorers():
    """Verify every explorer that exists in this process, which is a lecture's kernel.

    Every variable of the notebook is None meanwhile, so a callback that still reads one fails at
    the first stop that is not cached.
    """
    explorers = [instance for instance in gc.get_objects() if type(instance) is Explorer]
    assert explorers, "the lecture has no explorer"
    initial_frames = [explorer.render_image() for explorer in explorers]
    namespace = vars(sys.modules["__main__"])
    with patch.dict(namespace, {name: None for name in namespace if not name.startswith("_")}):
        for explorer, initial_frame in zip(explorers, initial_frames, strict=True):
            assert explorer.render_image() == initial_frame, (
                f"{explorer}: rebinding the variables of the notebook changes the frame"
            )
            verify_explorer(explorer)
