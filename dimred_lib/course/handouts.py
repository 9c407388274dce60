"""`dimred sheets`: generate handouts from solution notebooks."""

import argparse
import re
import sys
from pathlib import Path

import nbformat

from dimred_lib.course.filesystem import write_atomically

# nbgrader's default code stub raises an exception, but a blank handout must run without errors.
CODE_STUB = "# YOUR CODE HERE"
TEXT_STUB = "*Your answer: double-click here to write it.*"


def build_handout(source: Path) -> nbformat.NotebookNode:
    """Return the notebook at `source` without solutions, mark schemes, hidden tests and outputs."""
    from nbgrader import preprocessors  # nbgrader is optional: only authors need it.

    notebook = nbformat.read(source, as_version=4)
    for preprocessor in (
        preprocessors.ClearSolutions(code_stub={"python": CODE_STUB}, text_stub=TEXT_STUB),
        preprocessors.ClearHiddenTests(),
        preprocessors.ClearMarkScheme(),
        preprocessors.ClearOutput(),
    ):
        notebook, _ = preprocessor.preprocess(notebook, {})
    for cell in notebook.cells:
        # An unindented stub at the end of a cell follows a placeholder or a faulty function.
        # The learner must edit that code, so the stub would indicate the wrong line.
        cell.source = re.sub(rf"(?<=\S)\n+{CODE_STUB}\Z", "", cell.source)
    return notebook


def serialise_notebook(notebook: nbformat.NotebookNode) -> bytes:
    """Return the content of the file that Jupyter would write for `notebook`."""
    return f"{nbformat.writes(notebook)}\n".encode()


def main(arguments: list[str]) -> int:
    """Generate the handouts of a lecturer's private sheets."""
    parser = argparse.ArgumentParser(prog="dimred sheets", description=main.__doc__)
    parser.add_argument("solutions", type=Path, help="the directory of the solution notebooks")
    parser.add_argument("out", type=Path, help="a new or empty directory for the handouts")
    options = parser.parse_args(arguments)
    sources = sorted(options.solutions.glob("*.ipynb"))
    if not sources:
        parser.error(f"the solutions directory {options.solutions} contains no *.ipynb file")
    handouts = {}
    for source in sources:
        try:
            handouts[options.out / source.name] = serialise_notebook(build_handout(source))
        except ModuleNotFoundError as error:
            parser.error(f"this command requires nbgrader: pip install nbgrader ({error})")
        except (RuntimeError, ValueError, OSError) as error:
            parser.error(f"cannot generate the handout of {source}: {error}")
    try:
        # An identical file is no conflict, so that a run which failed partway can be repeated.
        if any(path.exists() and path.read_bytes() != handouts[path] for path in handouts):
            parser.error(
                f"the output directory {options.out} already contains notebooks with the same "
                "names: choose another directory"
            )
        for path, content in handouts.items():
            write_atomically(path, content)
            print(path)
    except OSError as error:
        print(f"dimred sheets: cannot write to {options.out}: {error}", file=sys.stderr)
        return 1
    return 0
