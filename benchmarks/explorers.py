"""The latency from a key press to the new frame of each explorer, compared with `@interact`.

An arrow key steps through values that have not been displayed, with a short pause before each
press. An explorer prefetches frames during the pause, so each row also gives the latency without
prefetching. A control with `slow=True` does not prefetch, and is timed with its frames cached.
"""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import NamedTuple

import nbformat
from playwright.sync_api import Locator

from benchmarks.explorer_baselines import SLOW_CONTROL_MESSAGE
from benchmarks.harness import Row
from dimred_lib.files import NOTEBOOKS
from tests.support.jupyterlab import JupyterLab, open_browser_page, run_jupyterlab

PAUSE_MILLISECONDS = 200
DISPLAY_VARIANTS_SOURCE = (
    "from benchmarks.explorer_baselines import display_variants\ndisplay_variants(Out[max(Out)])"
)

# `window.latency` resolves to the seconds from the next key press until a new image is painted.
START_LATENCY_TIMER_SCRIPT = """(widget) => {
  const getImage = () => widget.querySelector("img");
  const [oldImage, oldSource] = [getImage(), getImage().src];
  window.latency = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`The image did not change. ${widget.innerText}`)), 60000);
    addEventListener("keydown", ({ timeStamp }) => {
      const pollImage = () => {
        const image = getImage();
        if (image?.complete && (image !== oldImage || image.src !== oldSource)) {
          requestAnimationFrame(() => resolve((performance.now() - timeStamp) / 1000));
        } else requestAnimationFrame(pollImage);
      };
      requestAnimationFrame(pollImage);
    }, { once: true, capture: true });
  });
}"""


class Latencies(NamedTuple):
    """The median seconds for each variant, in the order in which they are displayed."""

    cached: float
    uncached: float
    interact: float


def run_benchmarks() -> Iterator[Row]:
    cached_rows, uncached_rows = [], []
    with (
        tempfile.TemporaryDirectory() as directory,
        open_browser_page() as page,
        run_jupyterlab(page, Path(directory)) as lab,
    ):
        for path in sorted(NOTEBOOKS.glob("*.ipynb")):
            for number, (cached, uncached, interact) in enumerate(_time_lecture(lab, path), 1):
                name = f"{path.stem}, explorer {number}"
                row = Row(name, cached, "`@interact`", interact, min_speedup=3)
                cached_rows.append(row)
                uncached_rows.append(replace(row, seconds=uncached))
                note = f"frame not yet drawn: {uncached * 1000:.0f} ms, {interact / uncached:.1f}×"
                yield replace(row, accuracy=note)
    for name, rows in [
        (f"The median of the {len(cached_rows)} explorers", cached_rows),
        ("The median of frames not yet drawn", uncached_rows),
    ]:
        median_row = sorted(rows, key=lambda row: row.speedup or 0)[(len(rows) - 1) // 2]
        yield replace(median_row, name=name, min_speedup=5)


def _time_lecture(lab: JupyterLab, path: Path) -> Iterator[Latencies]:
    """Run the code cells of a lecture in order, and time each explorer when it is displayed."""
    notebook = nbformat.read(path, 4)
    cells, variant_cell_indices = [], []
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cells.append(nbformat.v4.new_code_cell(cell.source))
            texts = [output.get("data", {}).get("text/plain", "") for output in cell.outputs]
            if any(text.startswith("<Explorer: ") for text in texts):
                variant_cell_indices.append(len(cells))
                cells.append(nbformat.v4.new_code_cell(DISPLAY_VARIANTS_SOURCE))
    notebook.cells = cells
    nbformat.write(notebook, lab.directory / path.name)
    lab.open_notebook(path.name)
    for index in range(max(variant_cell_indices) + 1):
        lab.activate_cell(index)
        lab.run_command("notebook:run-cell")
        if index in variant_cell_indices:
            yield _time_variants(lab)
    lab.run_command("docmanager:save")  # prevents the browser's prompt about unsaved changes
    lab.stop_kernels()


def _time_variants(lab: JupyterLab) -> Latencies:
    cell = lab.page.locator(".jp-Cell.jp-mod-active")
    cell.locator(".widget-interact img").wait_for()
    widgets = cell.locator(".dimred-explorer, .widget-interact")
    press_count = int(widgets.first.get_by_role("slider").get_attribute("max") or 0)
    durations = [
        [_time_key_press(lab, widgets.nth(index)) for index in range(len(Latencies._fields))]
        for _ in range(press_count)
    ]
    latencies = Latencies(*map(median, zip(*durations, strict=True)))
    if cell.get_by_text(SLOW_CONTROL_MESSAGE).count():
        widgets.first.get_by_role("slider").press("Home")
        cached = median(_time_key_press(lab, widgets.first) for _ in range(press_count))
        return latencies._replace(cached=cached)
    return latencies


def _time_key_press(lab: JupyterLab, widget: Locator) -> float:
    widget.scroll_into_view_if_needed()
    widget.get_by_role("slider").focus()
    lab.page.wait_for_timeout(PAUSE_MILLISECONDS)
    widget.evaluate(START_LATENCY_TIMER_SCRIPT)
    lab.page.keyboard.press("ArrowRight")
    return lab.page.evaluate("window.latency")
