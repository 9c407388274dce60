"""The entry point of the ``dimred`` command, which dispatches to a subcommand."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import NamedTuple

from dimred_lib.course.processes import interrupt_on_termination


class Subcommand(NamedTuple):
    """The help text of a subcommand, and the module that defines its ``main(arguments)``.

    The module is imported on demand, because some subcommands have slow or optional dependencies.
    """

    module: str
    summary: str


SUBCOMMANDS = {
    "start": Subcommand(
        "dimred_lib.course.start",
        "copy the course into a working directory and open it in JupyterLab",
    ),
    "grade": Subcommand(
        "dimred_lib.course.grading.command", "grade a directory of exercise sheets"
    ),
    "sheets": Subcommand(
        "dimred_lib.course.handouts",
        "for lecturers: generate handouts from your own solution notebooks",
    ),
    "site": Subcommand("dimred_lib.course.site", "build the course as a static website"),
    "refresh": Subcommand(
        "dimred_lib.course.refresh", "for maintainers: re-run the notebooks and store clean outputs"
    ),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the subcommand that the first argument names, and return its exit code."""
    arguments = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="dimred", description="Dimensionality reduction, derived")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, subcommand in SUBCOMMANDS.items():
        subparsers.add_parser(name, help=subcommand.summary)
    command = parser.parse_args(arguments[:1]).command
    if isinstance(sys.stdout, io.TextIOWrapper):  # The terminal's encoding may lack a character.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Every kernel inherits this variable. By default scikit-learn's OpenMP threads busy-wait, which
    # makes k-means many times slower when a browser competes with them for a core.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    try:
        with interrupt_on_termination():
            return importlib.import_module(SUBCOMMANDS[command].module).main(arguments[1:])
    except KeyboardInterrupt:
        print(f"dimred {command}: interrupted.", file=sys.stderr)
        return 130
