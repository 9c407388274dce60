import base64
import io
import itertools
import sys

import numpy as np
import pytest
from PIL import Image

from dimred_lib.plots.style import label, panels
from dimred_lib.widgets._runtime.pre_save_hook import WIDGET_MIME_TYPE
from dimred_lib.widgets.explorer import Explorer, Picker, Slider
from tests.support.explorers import render_and_verify, verify_all_explorers, verify_explorer


def create_explorer(omitted_artist=None):
    """Create an explorer with dynamic artists of five types, below and above static artists.

    Its `draw` updates `omitted_artist` without returning it.
    """
    figure, (left, middle, right) = panels(3, alt="Three panels.", title="A test", size=(7, 3))
    image = left.imshow(np.eye(8), vmin=0, vmax=1)
    left.grid()
    (line,) = middle.plot([0, 1], [0, 1], linewidth=8, label="line")
    points = middle.scatter([0.5], [0.5], s=900, zorder=5, alpha=0.5)
    middle.axhline(0.5, color="black", linewidth=6, zorder=3)
    middle.legend(loc="center")
    (bar,) = right.bar([0], [1])
    label(middle, "x", "y", "title")
    artists = {"axes": right, "title": middle.title, "points": points, "line": line, "image": image}

    def draw(k, name):
        image.set_data(np.eye(8, k=k))
        line.set_ydata([k / 4, 1 - k / 4])
        points.set_offsets([[k / 4, 0.5]])
        middle.title.set_text(f"{name} {k}")
        bar.set_height(10**k)
        right.set_ylim(0, 10**k)
        return [artist for key, artist in artists.items() if key != omitted_artist]

    return Explorer(figure, draw, k=Slider("k", range(4), 1), name=Picker("name", ["a", "b"], "b"))


def test_blitted_frames_equal_full_redraws_in_any_rendering_order():
    grid = [{"k": k, "name": name} for k, name in itertools.product(range(4), "ab")]
    first, second = create_explorer(), create_explorer()
    forward_frames = [render_and_verify(first, **values).tobytes() for values in grid]
    reverse_frames = [render_and_verify(second, **values).tobytes() for values in reversed(grid)]
    assert forward_frames == reverse_frames[::-1]
    assert len(set(forward_frames)) == len(grid)


@pytest.mark.parametrize("omitted_artist", ["axes", "title", "points", "line", "image"])
def test_verify_explorer_detects_an_artist_that_draw_does_not_return(omitted_artist):
    with pytest.raises(AssertionError, match="does not return"):
        verify_explorer(create_explorer(omitted_artist))


def test_verify_explorer_detects_a_control_without_effect():
    figure, _ = panels(alt="Empty axes.")
    with pytest.raises(AssertionError, match="control k has no effect"):
        verify_explorer(Explorer(figure, lambda k: [], k=Slider("k", [1, 2], 1)))


def test_verify_explorer_accepts_a_control_with_one_stop(capsys):
    figure, _ = panels(alt="Empty axes.")
    verify_explorer(Explorer(figure, lambda k: print(k) or [], k=Slider("k", [1], 1)))
    assert set(capsys.readouterr().out.split()) == {"1"}


def test_verify_all_explorers_detects_a_draw_that_reads_the_live_notebook(monkeypatch):
    figure, (ax,) = panels(alt="A title.")
    monkeypatch.setattr(sys.modules["__main__"], "caption", "text", raising=False)

    def draw(k):
        return [ax.set_title(f"{k} {sys.modules['__main__'].caption}")]

    explorer = Explorer(figure, draw, k=Slider("k", [1, 2], 1))
    monkeypatch.setattr("gc.get_objects", lambda: [explorer])
    with pytest.raises(AssertionError, match="rebinding the variables"):
        verify_all_explorers()


def test_start_is_replaced_by_the_stop_that_it_matches():
    assert Slider("fraction", [0.1, 0.1 + 0.2], 0.3).start == 0.1 + 0.2


def test_draw_may_change_the_zorder_of_an_artist():
    figure, (ax,) = panels(alt="Two lines.")
    lines = ax.plot([0, 1], [0, 1], [0, 1], [1, 0], linewidth=20)

    def draw(zorder):
        lines[0].set_zorder(zorder)
        return lines

    explorer = Explorer(figure, draw, zorder=Slider("zorder", [1, 3], 1))
    assert (render_and_verify(explorer, zorder=1) != render_and_verify(explorer, zorder=3)).any()


def test_mime_bundle_has_a_widget_view_and_the_initial_frame_with_alt_text():
    explorer = create_explorer()
    explorer.frame(k=3)
    data, metadata = explorer._repr_mimebundle_()
    assert WIDGET_MIME_TYPE in data
    assert data["text/plain"] == "<Explorer: Three panels.>"
    assert metadata["image/png"]["alt"] == "Three panels."
    assert base64.b64decode(data["image/png"]) == create_explorer().frame(k=1, name="b")


def test_jpeg_frame_is_close_to_the_lossless_frame():
    explorer = create_explorer()
    decoded_jpeg = np.asarray(Image.open(io.BytesIO(explorer._render_jpeg([3, 0]))), dtype=int)
    assert np.abs(decoded_jpeg - render_and_verify(explorer, k=3, name="a")).mean() < 1


def test_stops_are_formatted_without_rounding_noise_and_integers_in_full():
    serialised = Slider("fraction", np.linspace(0, 0.4, 5), 0.3).to_dict()
    assert serialised["stops"] == ["0", "0.1", "0.2", "0.3", "0.4"]
    assert serialised["start"] == 3
    assert Slider("n", np.array([1_000_000]), 1_000_000).to_dict()["stops"] == ["1000000"]


def test_start_outside_the_stops_raises():
    with pytest.raises(ValueError, match=r"start must be one of .* control 'k' \(1, 2\), got 7\."):
        Slider("k", [1, 2], 7)
