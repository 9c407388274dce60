"""``dimred start``: copy the course into a working directory and open it in JupyterLab."""

import argparse
import os
import sys
from pathlib import Path

from dimred_lib.course.contents import list_course_files, report_unlisted_files
from dimred_lib.course.workspace import (
    BACKUP_DIRECTORY,
    WorkspaceChanges,
    is_workspace,
    update_workspace,
)
from dimred_lib.files import NOTEBOOKS

__all__ = ["SETTINGS"]

#: The directory of the course's Jupyter configuration, for ``JUPYTER_CONFIG_PATH``. It sets the
#: style and the keyboard shortcuts of the slides, and disables pop-ups and network requests.
SETTINGS = Path(__file__).with_name("jupyter")

_DEFAULT_DIRECTORY = "my-course"
_START_OPTIONS = ("--copy-only", "--help", "-h")  # Every other option is passed to JupyterLab.


def main(arguments: list[str]) -> int:
    """Run the subcommand, and return its exit code."""
    directory, copy_only, jupyter_options = _parse_arguments(arguments)
    is_upgrade = is_workspace(directory)
    report_unlisted_files(NOTEBOOKS.parent, "notebooks/**/*.ipynb")
    try:
        changes = update_workspace(_list_learner_files(), directory)
    except OSError as error:
        print(f"Could not copy the course into {directory}: {error}", file=sys.stderr)
        if copy_only or not is_upgrade:
            return 1
        print("Your files are intact, but some may be missing or of an earlier version.")
    else:
        print(_format_changes(changes, directory, is_upgrade), flush=True)
    if not copy_only:
        print("Starting JupyterLab. Press Ctrl+C twice here to stop it.", flush=True)
        _launch_jupyterlab(directory, jupyter_options)
    return 0


def _list_learner_files() -> dict[str, Path]:
    """Map the relative path of each file that a learner receives to the course's version of it."""
    return {
        path.relative_to(NOTEBOOKS).as_posix(): path
        for path in list_course_files(NOTEBOOKS.parent, "notebooks/**")
        # The checks and hints of a sheet are loaded from the installation.
        if not path.match("solutions/sheet_*.py")
    }


def _find_default_directory() -> Path:
    """Return the nearest existing working directory, or else the path for a new one."""
    new_directory = Path.cwd() / _DEFAULT_DIRECTORY
    candidates = [Path.cwd(), new_directory, *Path.cwd().parents]
    return next(filter(is_workspace, candidates), new_directory)


def _parse_arguments(arguments: list[str]) -> tuple[Path, bool, list[str]]:
    """Return the working directory, the ``--copy-only`` flag and the options for JupyterLab."""
    parser = argparse.ArgumentParser(
        prog="dimred start",
        usage="%(prog)s [DIRECTORY] [--copy-only] [JUPYTER OPTIONS]",
        description="Copy the course into DIRECTORY and open it in JupyterLab. "
        "A file that you have edited is never overwritten.",
        epilog="Other options, such as --port 9000 or --no-browser, are passed to JupyterLab.",
    )
    parser.add_argument(
        "directory",
        nargs="?",
        metavar="DIRECTORY",
        help=f"default: the course that contains the current directory, or {_DEFAULT_DIRECTORY}",
    )
    parser.add_argument("--copy-only", action="store_true", help="do not start JupyterLab")
    arguments = _join_option_values(arguments)
    jupyter_options = [argument for argument in arguments if _is_jupyter_option(argument)]
    options, extra_arguments = parser.parse_known_args(
        [argument for argument in arguments if not _is_jupyter_option(argument)]
    )
    if extra_arguments:
        parser.error(
            f"expected one DIRECTORY, got {options.directory!r} and {extra_arguments[0]!r}. "
            "Quote a path that contains spaces."
        )
    if options.copy_only and jupyter_options:
        parser.error(
            f"{jupyter_options[0]} is an option of JupyterLab, which --copy-only does not start."
        )
    directory = Path(options.directory or _find_default_directory()).expanduser().resolve()
    if directory.is_relative_to(NOTEBOOKS):
        parser.error(
            f"DIRECTORY must be outside the course's own notebooks ({NOTEBOOKS}), got {directory}. "
            "Choose another directory."
        )
    return directory, options.copy_only, jupyter_options


def _join_option_values(arguments: list[str]) -> list[str]:
    """Rewrite ``--port 9000`` as ``--port=9000``, so that only the directory is positional."""
    joined_arguments: list[str] = []
    for argument in arguments:
        if joined_arguments and not argument.startswith("-") and _needs_value(joined_arguments[-1]):
            joined_arguments[-1] += f"={argument}"
        else:
            joined_arguments.append(argument)
    return joined_arguments


def _is_jupyter_option(argument: str) -> bool:
    return argument.startswith("-") and argument not in _START_OPTIONS


def _needs_value(argument: str) -> bool:
    """Return whether `argument` is a JupyterLab option whose value is the next argument."""
    if not _is_jupyter_option(argument) or "=" in argument:
        return False
    from jupyterlab.labapp import LabApp  # The import is slow, so it is deferred.

    return argument.lstrip("-") not in LabApp.flags


def _format_changes(changes: WorkspaceChanges, directory: Path, is_upgrade: bool) -> str:
    lines = [f"Your course is in {directory}"]
    if changes.added and not is_upgrade:
        lines.append(f"Files added: {len(changes.added)}")
    for heading, relative_paths in [
        ("Added:", changes.added if is_upgrade else []),
        ("Refreshed to the newer version:", changes.refreshed),
        (
            f"You had run these; the copies with your outputs are in {BACKUP_DIRECTORY}:",
            changes.backed_up,
        ),
        (
            "Kept as you edited them, though a newer version exists."
            " To get it, rename yours and run this again:",
            changes.outdated,
        ),
        (
            "The course has renamed or removed these. Your copies are kept, and are not updated:",
            changes.obsolete,
        ),
    ]:
        if relative_paths:
            lines += [heading, *(f"  {path}" for path in relative_paths)]
    return "\n".join(lines)


def _launch_jupyterlab(directory: Path, options: list[str]) -> None:
    """Serve `directory` with the course's configuration, until the user stops the server."""
    config_paths = [str(SETTINGS), os.environ.get("JUPYTER_CONFIG_PATH")]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, config_paths))
    # Prefer this environment's kernel, which can import dimred_lib, to a user-level kernel.
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")
    from jupyterlab.labapp import LabApp

    first_lecture = list_course_files(NOTEBOOKS.parent, "notebooks/*.ipynb")[0].name
    defaults = {
        "--ServerApp.root_dir": directory,
        "--LabApp.default_url": f"/lab/tree/{first_lecture}",
    }
    option_names = {option.partition("=")[0] for option in options}
    default_options = [
        f"{name}={value}" for name, value in defaults.items() if name not in option_names
    ]
    LabApp.launch_instance(default_options + options)
