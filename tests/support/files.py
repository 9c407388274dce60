"""Create and inspect directories of files, and simulate a full disk."""

import sys
from contextlib import contextmanager
from unittest.mock import patch

import pytest

from dimred_lib.course.contents import LIST_FILENAME


def list_files(directory):
    """Return the relative POSIX paths of all files under `directory`."""
    paths = directory.rglob("*")
    return {path.relative_to(directory).as_posix() for path in paths if path.is_file()}


def write_file_list(root):
    """List every file that is now under `root` as a file of the course."""
    (root / LIST_FILENAME).write_text("\n".join(list_files(root)), "utf-8")


@contextmanager
def limit_file_size(max_bytes):
    """Make a write beyond `max_bytes` of any file raise OSError, as it does on a full disk."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, limits[1]))
    try:
        with patch.object(sys, "dont_write_bytecode", True):
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
