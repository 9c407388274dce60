"""The browser and JupyterLab fixtures."""

import pytest
from playwright.sync_api import expect

from tests.support.jupyterlab import CHROMIUM_PATH, open_browser_page, run_jupyterlab

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def page():
    if CHROMIUM_PATH is None:
        pytest.skip("requires `chromium` on PATH")
    with open_browser_page() as page:
        yield page


@pytest.fixture(scope="module")
def lab(page, tmp_path_factory):
    """The JupyterLab that `dimred start` opens in a new temporary directory."""
    with run_jupyterlab(page, tmp_path_factory.mktemp("lab")) as lab:
        yield lab
