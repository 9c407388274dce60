"""``dimred refresh``: re-run the notebooks and store clean outputs."""

import argparse
import os
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

from dimred_lib.course.contents import list_course_files, report_unlisted_files
from dimred_lib.course.filesystem import write_atomically
from dimred_lib.course.handouts import build_handout, serialise_notebook
from dimred_lib.course.workspace import have_equal_cells, write_backup
from dimred_lib.files import NOTEBOOKS
from dimred_lib.widgets._runtime.pre_save_hook import strip_widget_views

CELL_TIMEOUT_SECONDS = 300
TRANSIENT_CELL_METADATA = ("execution", "collapsed", "scrolled", "trusted")


def main(arguments: list[str]) -> int:
    """Run the subcommand, and return its exit code."""
    parser = argparse.ArgumentParser(
        prog="dimred refresh",
        description="Re-run notebooks and store clean outputs. A notebook that fails is unchanged.",
    )
    parser.add_argument(
        "notebooks",
        nargs="*",
        type=Path,
        metavar="NOTEBOOK",
        help="default: every lecture and solution. A solution also regenerates its exercise sheet.",
    )
    paths = [path.resolve() for path in parser.parse_args(arguments).notebooks]
    for path in paths:
        if not path.is_file():
            parser.error(f"NOTEBOOK must be an existing file, got {path}")
    if not paths:
        patterns = ["notebooks/*.ipynb", "notebooks/solutions/*.ipynb"]
        report_unlisted_files(NOTEBOOKS.parent, *patterns)
        paths = [p for pattern in patterns for p in list_course_files(NOTEBOOKS.parent, pattern)]
    failure_count = 0
    for path in paths:
        succeeded = refresh_notebook(path)
        if succeeded and path.parent == NOTEBOOKS / "solutions":
            succeeded = refresh_notebook(NOTEBOOKS / "exercises" / path.name, solution_path=path)
        failure_count += not succeeded
    return 1 if failure_count else 0


def refresh_notebook(path: Path, solution_path: Path | None = None) -> bool:
    """Execute a notebook and store its outputs. If that fails, print the error and return False.

    With `solution_path`, the notebook at `path` is a handout, and is generated from that solution.
    """
    print(f"{path.parent.name}/{path.name} ... ", end="", flush=True)
    try:
        old_content = _read_if_exists(path)
        notebook = build_handout(solution_path) if solution_path else nbformat.read(path, 4)
        execute_notebook(notebook, path.parent)
        _normalise_notebook(notebook)
        content, status = serialise_notebook(notebook), "stored"
        if _read_if_exists(path) != old_content:
            raise RuntimeError(
                f"{path} was changed while it was running. That version is kept: "
                "run the command again to store its outputs."
            )
        if solution_path and old_content and not have_equal_cells(old_content, content):
            # The old handout may hold the answers of a learner who works in the clone.
            status += f"; the previous version is {write_backup(path, NOTEBOOKS.parent)}"
        if content != old_content:
            write_atomically(path, content)
    except (CellExecutionError, RuntimeError, OSError, ValueError) as error:
        print("failed", flush=True)
        print(error, file=sys.stderr)
        return False
    print("unchanged" if content == old_content else status)
    return True


def _read_if_exists(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def execute_notebook(notebook: NotebookNode, directory: Path) -> None:
    """Execute `notebook` in place, in a new kernel of this environment started in `directory`."""
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")
    NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=CELL_TIMEOUT_SECONDS,
        store_widget_state=False,
        coalesce_streams=True,
        extra_arguments=["--log-level=ERROR"],
        resources={"metadata": {"path": str(directory)}},
    ).execute()


def _normalise_notebook(notebook: NotebookNode) -> None:
    """Remove the metadata and outputs that vary between runs or between machines."""
    strip_widget_views(notebook)
    notebook.metadata.pop("widgets", None)
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        for key in TRANSIENT_CELL_METADATA:
            cell.metadata.pop(key, None)
        if "outputs" in cell:  # A cleared progress indicator leaves an empty display output.
            cell.outputs = [output for output in cell.outputs if output.get("data") != {}]
        # The slide type "-" continues the current slide, but jupyterlab-deck omits such a cell.
        if cell.metadata.get("slideshow") == {"slide_type": "-"}:
            del cell.metadata["slideshow"]
