"""Run JupyterLab and Chromium for the browser tests and the benchmarks."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

from dimred_lib.course.processes import kill_process_tree

CHROMIUM_PATH = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
DIMRED_COMMAND = [
    sys.executable,
    "-c",
    "from dimred_lib.course.cli import main; raise SystemExit(main())",
]
TIMEOUT_SECONDS = 90

_CURRENT_PANEL = "window.jupyterapp?.shell.currentWidget"
_JUPYTER_DIRECTORY_VARIABLES = (
    "JUPYTER_CONFIG_DIR",
    "JUPYTER_DATA_DIR",
    "JUPYTER_RUNTIME_DIR",
    "IPYTHONDIR",
)


@dataclass
class JupyterLab:
    """A JupyterLab server that serves `directory` at `url`, and the browser page that shows it."""

    page: Page
    directory: Path
    url: str
    token: str

    def open_notebook(self, name: str = "") -> None:
        """Reload the page with the notebook `name`, or the default one, and wait for its kernel."""
        path = f"lab/tree/{name}?reset&" if name else "?"
        self.page.goto(f"{self.url}/{path}token={self.token}")
        self.page.locator(".jp-Notebook .jp-Cell").first.wait_for()
        self.page.wait_for_function(
            f"{_CURRENT_PANEL}?.sessionContext?.session?.kernel?.status == 'idle'"
        )

    def run_command(self, name: str, **arguments: Any) -> None:
        """Run a JupyterLab command, such as `notebook:run-all-cells`, and wait until it ends."""
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }",
            [name, arguments],
        )

    def activate_cell(self, index: int) -> None:
        """Activate a cell and scroll to it. Cells outside the viewport are not in the DOM."""
        self.page.evaluate(
            f"async index => {{ const notebook = {_CURRENT_PANEL}.content;"
            "notebook.activeCellIndex = index; await notebook.scrollToItem(index, 'start') }",
            index,
        )

    def stop_kernels(self) -> None:
        self.page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")


@contextmanager
def open_browser_page() -> Iterator[Page]:
    """Yield an empty page in the system's Chromium."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM_PATH, args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(1000 * TIMEOUT_SECONDS)
        yield page
        browser.close()


@contextmanager
def run_jupyterlab(
    page: Page, temporary_directory: Path, command: Sequence[str] = ()
) -> Iterator[JupyterLab]:
    """Run `command` (default: `dimred start`), isolated from the user's Jupyter settings."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    token = secrets.token_hex()
    directories = {name: str(temporary_directory / name) for name in _JUPYTER_DIRECTORY_VARIABLES}
    options = [f"--port={port}", "--no-browser", "--allow-root", "--expose-app-in-browser"]
    log_path = temporary_directory / "jupyter.log"
    with log_path.open("wb") as log_file:
        server = subprocess.Popen(
            [*(command or [*DIMRED_COMMAND, "start"]), *options],
            cwd=temporary_directory,
            env=os.environ | directories | {"JUPYTER_TOKEN": token},
            stdin=subprocess.DEVNULL,
            stdout=log_file,
            stderr=log_file,
        )
    try:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while b"is running at" not in log_path.read_bytes():
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"JupyterLab did not start:\n{log_path.read_text('utf-8')}")
            time.sleep(0.05)
        yield JupyterLab(page, temporary_directory / "my-course", f"http://localhost:{port}", token)
    finally:
        if server.poll() is None:
            kill_process_tree(server.pid)
        server.wait()
