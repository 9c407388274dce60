"""End-to-end tests of explorers in JupyterLab, in Chromium."""

import sys
import urllib.error
import urllib.request
from dataclasses import dataclass
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import Locator, expect

from dimred_lib.files import NOTEBOOKS
from tests.support.jupyterlab import run_jupyterlab
from tests.support.network import assert_no_external_requests

pytestmark = pytest.mark.slow

STUB_NOTEBOOK = "stub.ipynb"
STUB_SOURCE = """
import pathlib, time
from dimred_lib.plots.style import panels
from dimred_lib.widgets.explorer import Explorer, Picker, Slider

def create_explorer(lock_path, log_path):
    figure, (ax,) = panels(alt="A title.", size=(4, 2))

    def draw(x, fit, name):
        with log_path.open("a") as log_file:
            print(x, fit, file=log_file)
        while lock_path.exists():
            time.sleep(0.01)
        if name == "broken":
            raise ValueError("<i>invalid name</i>")
        return [ax.set_title(str((x, fit)))]

    return Explorer(
        figure, draw, x=Slider("x", range(50), 0), fit=Slider("fit", range(5), 0, slow=True),
        name=Picker("name", ["<b>plain</b>", "broken"], "<b>plain</b>"),
    )

create_explorer(pathlib.Path({lock_path!r}), pathlib.Path({log_path!r}))
"""
IS_NOTEBOOK_RUNNING = """path => {
  const panel = window.jupyterapp?.shell.currentWidget;
  return panel?.context?.path === path && Boolean(panel.sessionContext.session?.kernel);
}"""
SET_FIRST_CELL_SOURCE = """source => {
  jupyterapp.shell.currentWidget.content.widgets[0].model.sharedModel.setSource(source);
}"""


@dataclass
class StubExplorer:
    """A live explorer whose `draw` logs each call to `log_path`, and blocks on `lock_path`."""

    root: Locator
    lock_path: Path
    log_path: Path

    @property
    def status(self):
        return self.root.get_by_role("status")

    def get_slider(self, label):
        return self.root.get_by_label(label, exact=True)

    def read_draw_calls(self):
        """Return the arguments ``(x, fit)`` of each call so far."""
        return [tuple(map(int, line.split())) for line in self.log_path.read_text().splitlines()]


def run_stub_explorer(lab, directory):
    """Display a new explorer. The page and the kernel are reused if the notebook is running."""
    if not lab.page.evaluate(IS_NOTEBOOK_RUNNING, STUB_NOTEBOOK):
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python"}
        nbformat.write(notebook, lab.directory / STUB_NOTEBOOK)
        lab.open_notebook(STUB_NOTEBOOK)
    lock_path, log_path = directory / "draw.lock", directory / "draw.log"
    source = STUB_SOURCE.format(lock_path=str(lock_path), log_path=str(log_path))
    lab.page.evaluate(SET_FIRST_CELL_SOURCE, source)
    lab.run_command("notebook:run-all-cells")
    root = lab.page.locator(".dimred-explorer")
    root.wait_for()
    return StubExplorer(root, lock_path, log_path)


@pytest.fixture
def stub(lab, tmp_path):
    stub = run_stub_explorer(lab, tmp_path)
    yield stub
    stub.lock_path.unlink(missing_ok=True)


def expect_static_image(lab):
    expect(lab.page.locator(".jp-mod-active .jp-RenderedImage img")).to_be_visible()
    expect(lab.page.get_by_text("displaying widget")).to_have_count(0)


def test_start_opens_the_first_lecture_offline_with_a_token_and_no_pop_up(lab):
    with assert_no_external_requests(lab):
        lab.open_notebook()
        expect(lab.page.locator("#jp-main-dock-panel .lm-mod-current")).to_have_text(
            min(NOTEBOOKS.glob("*.ipynb")).name
        )
        lab.open_notebook("04-pca.ipynb")
        expect(lab.page.locator("mjx-container").first).to_be_visible()
        expect(lab.page.locator(".Toastify__toast, .jp-Dialog")).to_have_count(0)
    opener_without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="403"):
        opener_without_proxy.open(f"{lab.url}/api/contents")


def test_explorer_is_static_before_running_live_after_and_static_when_reopened(lab):
    cells = nbformat.read(NOTEBOOKS / "04-pca.ipynb", 4).cells
    cell_index = next(
        index for index, cell in enumerate(cells) if "<Explorer: " in str(cell.get("outputs"))
    )

    def reopen_and_expect_static_image():
        lab.open_notebook("04-pca.ipynb")
        lab.activate_cell(cell_index)
        expect_static_image(lab)

    reopen_and_expect_static_image()

    lab.run_command("notebook:run-all-cells")
    lab.activate_cell(cell_index)
    explorer = lab.page.locator(".jp-mod-active .dimred-explorer")
    slider, image = explorer.get_by_role("slider").first, explorer.get_by_role("img")
    initial_index, initial_screenshot = int(slider.input_value()), image.screenshot()
    slider.press("ArrowUp")  # JupyterLab binds this key to "select the cell above".
    expect(explorer).to_have_attribute("data-shown", str(initial_index + 1))
    assert image.screenshot() != initial_screenshot

    lab.run_command("docmanager:save")
    reopen_and_expect_static_image()  # The notebook is now trusted, and its kernel still runs.
    lab.stop_kernels()
    reopen_and_expect_static_image()
    lab.stop_kernels()


def test_pending_frame_shows_a_status_and_a_drag_queues_no_requests(lab, stub):
    box = stub.get_slider("x").bounding_box()
    stub.lock_path.touch()
    centre_y = box["y"] + box["height"] / 2
    lab.page.mouse.move(box["x"] + 5, centre_y)
    lab.page.mouse.down()
    lab.page.mouse.move(box["x"] + box["width"], centre_y, steps=25)
    lab.page.mouse.up()
    expect(stub.status).to_have_text("Working…")
    stub.lock_path.unlink()
    expect(stub.root).to_have_attribute("data-shown", "49,0,0")
    expect(stub.status).to_be_empty()
    assert [x for x, _ in stub.read_draw_calls() if x][:2] == [1, 49]


def test_slow_control_is_not_prefetched(stub):
    stub.get_slider("fit").press("End")
    expect(stub.root).to_have_attribute("data-shown", "0,4,0")
    stub.get_slider("x").press("End")
    expect(stub.root).to_have_attribute("data-shown", "49,4,0")
    assert {fit for _, fit in stub.read_draw_calls()} == {0, 4}


def test_draw_error_is_displayed_as_text_and_the_explorer_recovers(stub):
    picker = stub.root.get_by_role("combobox")
    expect(picker.get_by_role("option")).to_have_text(["<b>plain</b>", "broken"])
    picker.select_option(label="broken")
    expect(stub.status).to_contain_text("ValueError: <i>invalid name</i>")
    picker.select_option(index=0)
    stub.get_slider("x").press("End")
    expect(stub.root).to_have_attribute("data-shown", "49,0,0")
    expect(stub.status).to_be_empty()


def test_kernel_shutdown_during_a_request_is_reported(lab, stub):
    stub.lock_path.touch()
    stub.get_slider("fit").press("End")
    expect(stub.status).to_have_text("Working…")
    lab.stop_kernels()
    expect(stub.status).to_contain_text("run the cells again")


def test_pre_save_hook_is_active_in_jupyterlab_without_the_course_settings(page, tmp_path):
    (tmp_path / "my-course").mkdir()
    command = [sys.executable, "-m", "jupyterlab", "my-course", "--LabApp.news_url=None"]
    with run_jupyterlab(page, tmp_path, [*command, "--LabApp.extension_manager=readonly"]) as lab:
        run_stub_explorer(lab, tmp_path)
        lab.run_command("docmanager:save")
        lab.stop_kernels()
        lab.open_notebook(STUB_NOTEBOOK)
        expect_static_image(lab)
