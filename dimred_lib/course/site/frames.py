"""Pre-render the frames of an explorer, in the kernel that executes its lecture."""

import base64
import io
import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from dimred_lib.widgets.explorer import Explorer, Picker, Slider

# The budget of one explorer. With thirty explorers, it limits a build to 10 minutes and 150 MB.
MAX_FRAMES = 160
MAX_BYTES = 4_000_000
MAX_SLOW_COMBINATIONS = 24  # Each combination of the stops of slow controls requires a fit.
MIN_STOPS = 3  # The first stop, the last stop and the start.
# A reader searches a large picker for one particular name, such as their country. To keep every
# name, an explorer with such a picker gets a multiple of MAX_FRAMES and MAX_BYTES.
LARGE_PICKER_THRESHOLD = 20
LARGE_PICKER_BUDGET_FACTOR = 6
# Flat charts are smaller with lossless compression, photographs and point clouds with lossy.
WEBP_ENCODINGS: list[dict[str, Any]] = [
    {"lossless": True, "quality": 25, "method": 1},
    {"quality": 85, "method": 2},
]


def register_explorer_formatter(image_directory: str, mime_type: str) -> None:
    """Make each explorer that this kernel displays write its frames under `image_directory`.

    The explorer's output then holds the metadata of the frames under `mime_type`.
    """
    from IPython import get_ipython

    explorer_numbers = itertools.count(1)

    def format_explorer(explorer: Explorer, **_: Any) -> dict[str, Any]:
        frame_directory = Path(image_directory) / f"explorer-{next(explorer_numbers)}"
        return {
            mime_type: write_frames(explorer, frame_directory),
            "image/png": base64.b64encode(explorer.frame()).decode(),
        }

    get_ipython().display_formatter.mimebundle_formatter.for_type(Explorer, format_explorer)


def write_frames(explorer: Explorer, frame_directory: Path) -> dict[str, Any]:
    """Write a frame for each combination of stops, and return the metadata for explorers.js.

    The name of a frame, such as 3-0.webp, contains the index of the stop of each control.
    """
    all_controls = list(explorer.controls.values())
    encoding, frame_bytes = _select_encoding(explorer)
    max_frames = min(MAX_FRAMES, MAX_BYTES // frame_bytes)
    if any(map(_is_large_picker, all_controls)):
        max_frames *= LARGE_PICKER_BUDGET_FACTOR
    controls = subsample_controls(all_controls, max_frames)

    frame_directory.mkdir(parents=True)
    for indices in itertools.product(*(range(len(control.stops)) for control in controls)):
        values = {
            name: control.stops[index]
            for name, control, index in zip(explorer.controls, controls, indices, strict=True)
        }
        frame = _encode_webp(explorer.render_image(**values), encoding)
        (frame_directory / f"{'-'.join(map(str, indices))}.webp").write_bytes(frame)
    return {
        "directory": frame_directory.name,
        "alt": explorer.figure.alt,
        # No control is slow on the site, because every frame is already rendered.
        "controls": [replace(control, slow=False).to_dict() for control in controls],
        "subsampled": _count_frames(controls) < _count_frames(all_controls),
    }


def subsample_controls(controls: Sequence[Slider], max_frames: int) -> list[Slider]:
    """Return `controls` with few enough stops to satisfy `max_frames` and MAX_SLOW_COMBINATIONS.

    Each iteration removes one stop from the control that has the most. Sliders are reduced before
    pickers, because a name does not approximate the adjacent name. No control is reduced below
    MIN_STOPS, even if a limit is then exceeded.
    """
    stop_counts = [len(control.stops) for control in controls]
    is_slider = [not isinstance(control, Picker) for control in controls]
    all_indices = range(len(controls))
    slow_indices = [i for i in all_indices if controls[i].slow]
    for indices, limit in ((slow_indices, MAX_SLOW_COMBINATIONS), (all_indices, max_frames)):
        while math.prod(stop_counts[i] for i in indices) > limit:
            if not (reducible_indices := [i for i in indices if stop_counts[i] > MIN_STOPS]):
                break
            stop_counts[max(reducible_indices, key=lambda i: (is_slider[i], stop_counts[i]))] -= 1
    return list(map(_subsample_stops, controls, stop_counts, strict=True))


def _subsample_stops(control: Slider, stop_count: int) -> Slider:
    """Keep `stop_count` evenly spaced stops, including the first, the last and the start."""
    stops, start_index = list(control.stops), control.to_dict()["start"]
    indices = np.linspace(0, len(stops) - 1, stop_count).round().astype(int)
    if start_index not in indices:
        indices[1 + np.abs(indices[1:-1] - start_index).argmin()] = start_index
    return replace(control, stops=[stops[index] for index in indices])


def _select_encoding(explorer: Explorer) -> tuple[dict[str, Any], int]:
    """Return the encoding with the smallest frames, and the estimated bytes of one frame.

    The estimate is the largest of three frames: at the start, the first stops and the last stops.
    """
    endpoint_values = [
        {name: list(control.stops)[index] for name, control in explorer.controls.items()}
        for index in (0, -1)
    ]
    images = [explorer.render_image(**values) for values in ({}, *endpoint_values)]
    sizes = [
        max(len(_encode_webp(image, encoding)) for image in images) for encoding in WEBP_ENCODINGS
    ]
    return WEBP_ENCODINGS[sizes.index(min(sizes))], min(sizes)


def _is_large_picker(control: Slider) -> bool:
    return isinstance(control, Picker) and len(control.stops) > LARGE_PICKER_THRESHOLD


def _count_frames(controls: Sequence[Slider]) -> int:
    return math.prod(len(control.stops) for control in controls)


def _encode_webp(image: Image.Image, encoding: dict[str, Any]) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, format="webp", **encoding)
    return buffer.getvalue()
