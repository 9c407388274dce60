"""Convert a notebook to the source of a page whose figures and explorers need no kernel."""

import base64
import io
import json
import os
import re
import tempfile
from html import escape
from pathlib import Path
from urllib.parse import quote

import nbformat
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode
from PIL import Image

from dimred_lib.course.processes import SINGLE_THREAD_ENVIRONMENT
from dimred_lib.course.refresh import execute_notebook
from dimred_lib.course.site.errors import SiteError
from dimred_lib.exercises._engine.markers import strip_markers

EXPLORER_MIME_TYPE = "application/vnd.dimred.explorer+json"
SUBSAMPLING_NOTE = '<p class="dimred-note">In the notebook, these controls have more stops.</p>'


def convert_notebook(notebook_path: Path, page_path: Path, image_directory: Path) -> None:
    """Write the converted notebook to `page_path`, and its images to `image_directory`."""
    directory_name = notebook_path.parent.name
    page_path.parent.mkdir(parents=True, exist_ok=True)
    try:
        notebook = nbformat.read(notebook_path, as_version=4)
        if directory_name == "notebooks":  # A sheet is not executed, and keeps its stored outputs.
            _execute_lecture(notebook, image_directory, page_path.parent)
    except (CellExecutionError, DeadKernelError, TimeoutError, ValueError) as error:
        raise SiteError(f"{directory_name}/{notebook_path.name} failed:\n{error}") from None

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    image_outputs = [output for output in outputs if "image/png" in output.get("data", {})]
    for number, output in enumerate(image_outputs, 1):
        image_path = image_directory / f"figure-{number}.png"
        output.data = {"text/html": _extract_image(output, image_path)}
    for cell in notebook.cells:
        cell.source = strip_markers(cell.source)
    if directory_name == "solutions":  # Otherwise the page has the same title as the sheet.
        notebook.cells[0].source = re.sub("^# Exercises", "# Solutions", notebook.cells[0].source)
    nbformat.write(notebook, page_path)


def _execute_lecture(notebook: NotebookNode, image_directory: Path, temporary_root: Path) -> None:
    """Execute `notebook` in place, and write its explorers' frames under `image_directory`."""
    # Lectures are executed in parallel, so each kernel is limited to one thread.
    os.environ.update(SINGLE_THREAD_ENVIRONMENT)
    # Only the kernel imports frames.py, which is slow to import. The expression binds no name in
    # the namespace of the lecture.
    setup_source = (
        "__import__('importlib').import_module('dimred_lib.course.site.frames')"
        f".register_explorer_formatter({str(image_directory)!r}, {EXPLORER_MIME_TYPE!r})"
    )
    notebook.cells.insert(0, nbformat.v4.new_code_cell(setup_source))
    # An interrupted build kills this process, so its temporary files go in the build directory.
    tempfile.tempdir = str(temporary_root)
    # The working directory is temporary, because a lecture may save files.
    with tempfile.TemporaryDirectory() as working_directory:
        execute_notebook(notebook, Path(working_directory))
    del notebook.cells[0]
    notebook.metadata.pop("widgets", None)


def _extract_image(output: NotebookNode, image_path: Path) -> str:
    """Write the PNG of `output` to `image_path`, and return the HTML that displays it.

    The HTML of an explorer has a data-explorer attribute, from which explorers.js mounts it.
    """
    png = base64.b64decode(output.data["image/png"])
    image_path.parent.mkdir(parents=True, exist_ok=True)
    image_path.write_bytes(png)
    width, height = Image.open(io.BytesIO(png)).size
    directory_url = quote(image_path.parent.name)
    image_url = f"{directory_url}/{image_path.name}"
    explorer = output.data.get(EXPLORER_MIME_TYPE)
    alt = (explorer or output.metadata.get("image/png", {})).get("alt", "")
    image_html = (
        f'<img src="{image_url}" alt="{escape(alt)}" width="{width}" height="{height}" '
        'loading="lazy">'
    )
    if not explorer:
        return f'<a class="dimred-figure" href="{image_url}">{image_html}</a>'
    explorer_json = json.dumps(explorer | {"directory": f"{directory_url}/{explorer['directory']}"})
    note_html = SUBSAMPLING_NOTE if explorer["subsampled"] else ""
    return f'<div data-explorer="{escape(explorer_json)}">{image_html}</div>{note_html}'
