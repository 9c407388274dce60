"""Store the status of each exercise beside the learner's notebook, so that it survives a restart.

The format is described in docs/writing-exercises.md. Each exercise has its own file, which is
replaced atomically, so two kernels need no lock and a failed write loses nothing.
"""

import json
import sys
import uuid
from contextlib import suppress
from pathlib import Path

from dimred_lib.exercises._engine.result import Status

DIRECTORY_NAME = ".dimred-progress"
FORMAT_VERSION = 1


def save_status(name: str, status: Status) -> bool:
    """Store the status of the exercise `name` if possible, and return whether it was stored."""
    if (path := _find_record_path(name)) is None:
        return False
    if status is (load_status(name) or Status.NOT_ATTEMPTED):
        return True
    temporary_path = path.with_name(f"{uuid.uuid4().hex}.tmp")
    try:
        with suppress(FileExistsError):
            path.parent.mkdir()
            (path.parent / ".gitignore").write_bytes(b"*\n")
        temporary_path.write_text(json.dumps({"version": FORMAT_VERSION, "status": status.name}))
        temporary_path.replace(path)
    except OSError:
        with suppress(OSError):
            temporary_path.unlink()
        return False
    return True


def load_status(name: str) -> Status | None:
    """Return the stored status of the exercise `name`, or None if there is no valid record."""
    if (path := _find_record_path(name)) is None:
        return None
    try:
        record = json.loads(path.read_bytes())
        return Status[record["status"]] if record["version"] == FORMAT_VERSION else None
    except OSError, ValueError, KeyError, TypeError:
        return None


def _find_record_path(name: str) -> Path | None:
    """Return the path of the record, or None unless a person is running a notebook.

    A script has no kernel. A program that executes a notebook, such as nbclient or nbval, declares
    in each request that nobody can answer `input()`.
    """
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None or not hasattr(getattr(shell, "kernel", None), "get_parent"):
        return None
    if not shell.kernel.get_parent().get("content", {}).get("allow_stdin"):
        return None
    return Path(shell.starting_dir, DIRECTORY_NAME, f"{name}.json")
