import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from dimred_lib.course.site import frames
from dimred_lib.plots.style import panels
from dimred_lib.widgets.explorer import Explorer, Picker, Slider


@st.composite
def generate_control(draw):
    stop_count = draw(st.integers(1, 300))
    control_class, slow = draw(st.sampled_from([Slider, Picker])), draw(st.booleans())
    return control_class("k", range(stop_count), draw(st.integers(0, stop_count - 1)), slow)


@settings(derandomize=True, deadline=None)
@given(st.lists(generate_control(), min_size=1, max_size=2), st.integers(9, 200))
def test_subsampling_satisfies_the_limits_and_keeps_endpoints_and_start(controls, max_frames):
    subsampled_controls = frames.subsample_controls(controls, max_frames)
    assert math.prod(len(control.stops) for control in subsampled_controls) <= max_frames
    slow_stop_counts = [len(control.stops) for control in subsampled_controls if control.slow]
    assert math.prod(slow_stop_counts) <= frames.MAX_SLOW_COMBINATIONS
    for original, subsampled in zip(controls, subsampled_controls, strict=True):
        assert type(subsampled) is type(original)
        assert list(subsampled.stops) == sorted(set(subsampled.stops))
        assert {0, original.start, original.stops[-1]} <= set(subsampled.stops)


@pytest.mark.parametrize(("max_frames", "expected_counts"), [(400, [4, 100]), (81, [4, 20])])
def test_longest_slider_is_reduced_first_and_minimally(max_frames, expected_counts):
    controls = [Slider("c", range(4), 0), Slider("k", range(100), 0)]
    subsampled_controls = frames.subsample_controls(controls, max_frames)
    assert [len(control.stops) for control in subsampled_controls] == expected_counts


def test_large_picker_keeps_every_name(tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "MAX_FRAMES", 15)
    names = [f"country {number}" for number in range(30)]
    figure, _ = panels(alt="Empty axes.", size=(1, 1))
    controls = {"k": Slider("k", range(5), 2), "name": Picker("name", names, names[0])}
    metadata = frames.write_frames(Explorer(figure, lambda **_: [], **controls), tmp_path / "out")
    assert [control["stops"] for control in metadata["controls"]] == [["0", "2", "4"], names]


def make_noise_explorer(stop_count):
    figure, (ax,) = panels(alt="Noise, darker as the level rises.", size=(2, 2))
    noise = np.random.default_rng(0).random((150, 150))
    image = ax.imshow(noise, "gray", vmin=0, vmax=1)

    def draw(level):
        image.set_data(noise * (1 - 0.8 * level / stop_count))
        return [image]

    return Explorer(figure, draw, level=Slider("level", range(stop_count), start=1))


@pytest.mark.parametrize(("stop_count", "is_subsampled"), [(4, False), (50, True)])
def test_frames_fit_the_byte_budget_and_match_their_stops(
    tmp_path, monkeypatch, stop_count, is_subsampled
):
    monkeypatch.setattr(frames, "MAX_BYTES", 100_000)
    explorer, frame_directory = make_noise_explorer(stop_count), tmp_path / "explorer"
    metadata = frames.write_frames(explorer, frame_directory)
    assert metadata["subsampled"] is is_subsampled
    assert sum(path.stat().st_size for path in frame_directory.iterdir()) <= frames.MAX_BYTES
    (control,) = metadata["controls"]
    assert len(list(frame_directory.iterdir())) == len(control["stops"]) >= 4
    expected_frames = [
        np.asarray(explorer.render_image(level=int(stop)), float) for stop in control["stops"]
    ]
    for index in range(len(expected_frames)):
        actual = np.asarray(Image.open(frame_directory / f"{index}.webp").convert("RGB"))
        errors = [np.abs(actual - expected).mean() for expected in expected_frames]
        assert np.argmin(errors) == index
        assert errors[index] < 3  # Pixel values range from 0 to 255.
