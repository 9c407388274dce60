"""Copy a built site to the output directory, replacing only the files of an earlier build.

The manifest in the output directory identifies those files. It is a stored format: one line for
each file, with its hexadecimal SHA-256 digest, a space and its relative POSIX path.
"""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from dimred_lib._formatting import format_truncated_list
from dimred_lib.course.filesystem import write_atomically
from dimred_lib.course.site.errors import SiteError

MANIFEST_FILENAME = ".dimred-site"
DIGEST_LENGTH = 64

type Manifest = set[tuple[str, str]]  # Each entry is a digest and a relative path.


def validate_output_directory(output_directory: Path) -> None:
    """Raise SiteError if `output_directory` is unusable, so that a build can fail early."""
    existing_path = next(
        path for path in (output_directory, *output_directory.parents) if path.exists()
    )
    if not existing_path.is_dir():
        raise SiteError(f"OUT_DIR must be a directory, but {existing_path} is a file.")
    if not os.access(existing_path, os.W_OK):
        raise SiteError(f"OUT_DIR must be writable, but {existing_path} is not.")
    has_manifest = (output_directory / MANIFEST_FILENAME).is_file()
    if not has_manifest and any(output_directory.glob("[!.]*")):
        raise SiteError(
            f"OUT_DIR {output_directory} is not empty and is not an earlier build. "
            "Choose a new directory."
        )
    manifest = _read_manifest(output_directory)
    _check_conflicts(output_directory, {name for _, name in manifest}, manifest)


def update_output_directory(site_directory: Path, output_directory: Path) -> int:
    """Copy the site to `output_directory`, keeping the user's files. Return its size in bytes."""
    site_paths = {
        path.relative_to(site_directory).as_posix(): path
        for path in site_directory.rglob("*")
        if path.is_file()
    }
    old_manifest = _read_manifest(output_directory)
    new_manifest = {(_compute_digest(path), name) for name, path in site_paths.items()}
    _check_conflicts(output_directory, site_paths, old_manifest | new_manifest)
    # Record both builds first, so that the next build can resume if this one is interrupted.
    _write_manifest(output_directory, old_manifest | new_manifest)
    for digest, name in old_manifest - new_manifest:
        stale_path = output_directory / name
        if _is_contained_file(stale_path, output_directory) and (
            _compute_digest(stale_path) == digest
        ):
            stale_path.unlink()
            with suppress(OSError):  # A directory is removed only if it is now empty.
                os.removedirs(stale_path.parent)
    for name, path in site_paths.items():
        write_atomically(output_directory / name, path.read_bytes())
    _write_manifest(output_directory, new_manifest)
    return sum(path.stat().st_size for path in site_paths.values())


def _check_conflicts(output_directory: Path, names: Iterable[str], manifest: Manifest) -> None:
    """Raise SiteError if writing `names` would replace a user's file or follow a symlink."""

    def has_conflict(name: str) -> bool:
        path = output_directory / name
        if _is_contained_file(path, output_directory):
            return (_compute_digest(path), name) not in manifest
        is_occupied = path.exists() or any(parent.is_file() for parent in path.parents)
        return is_occupied or path.resolve() != path

    if conflicts := sorted(filter(has_conflict, names)):
        raise SiteError(
            f"The site would overwrite files that were modified or added in OUT_DIR "
            f"{output_directory}: {format_truncated_list(conflicts)}. "
            "Nothing was written. Move those files, or choose another directory."
        )


def _is_contained_file(path: Path, directory: Path) -> bool:
    """Return whether `path` is a regular file under `directory`, reached without a symlink."""
    return path.is_file() and path.resolve() == path and path.is_relative_to(directory)


def _compute_digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _read_manifest(output_directory: Path) -> Manifest:
    path = output_directory / MANIFEST_FILENAME
    lines = path.read_text("utf-8").splitlines() if path.is_file() else []
    return {(line[:DIGEST_LENGTH], name) for line in lines if (name := line[DIGEST_LENGTH + 1 :])}


def _write_manifest(output_directory: Path, manifest: Manifest) -> None:
    text = "".join(f"{digest} {name}\n" for digest, name in sorted(manifest))
    write_atomically(output_directory / MANIFEST_FILENAME, text.encode())
