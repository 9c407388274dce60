"""Copy the course into a learner's working directory, and update it without losing their edits.

The manifest in the working directory is a stored format. It maps the relative path of each file to
two SHA-256 hashes of the course's version of that file, as it was last distributed:

``"file"``
    The hash of the file's bytes.
``"writing"``
    The hash of a notebook's non-empty cells without their outputs, which running the notebook does
    not change. For any other file it equals ``"file"``.
"""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from dimred_lib.course.filesystem import write_atomically

MANIFEST_FILENAME = ".dimred-course.json"
BACKUP_DIRECTORY = "earlier-runs"

_FILE_HASH_KEY = "file"
_SOURCE_HASH_KEY = "writing"


@dataclass
class WorkspaceChanges:
    """The result of `update_workspace`, as paths relative to the working directory.

    Attributes
    ----------
    added : list of str
        Files that were missing.
    refreshed : list of str
        Unedited files that were replaced by a newer version.
    backed_up : list of str
        Refreshed notebooks that had been run. Their previous copies are in ``BACKUP_DIRECTORY``.
    outdated : list of str
        Edited files that were kept although a newer version exists.
    obsolete : list of str
        Files of an earlier version that the course has renamed or removed. They are kept.
    """

    added: list[str] = field(default_factory=list)
    refreshed: list[str] = field(default_factory=list)
    backed_up: list[str] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)
    obsolete: list[str] = field(default_factory=list)


def is_workspace(directory: Path) -> bool:
    """Return whether the course has been copied into `directory`."""
    return (directory / MANIFEST_FILENAME).is_file()


def update_workspace(sources: Mapping[str, Path], directory: Path) -> WorkspaceChanges:
    """Copy the files that are missing or unedited in `directory`, and no others.

    `sources` maps each relative POSIX path in `directory` to the course's version of that file.
    If `directory` is up to date, nothing is written, so it may be read-only or on a full disk.
    """
    old_manifest = _read_manifest(directory / MANIFEST_FILENAME)
    manifest = dict(old_manifest)
    changes = WorkspaceChanges()
    changes.obsolete = sorted(
        name for name in manifest.keys() - sources.keys() if (directory / name).is_file()
    )
    for name, source_path in sources.items():
        target_path = directory / name
        content = source_path.read_bytes()
        # This is a three-way comparison. The base is the version that was last distributed.
        upstream_hashes, base_hashes = _compute_hashes(content), manifest.get(name, {})
        if not os.path.lexists(target_path):
            changes.added.append(name)
            write_atomically(target_path, content)
        elif base_hashes != upstream_hashes:
            local_hashes = (
                _compute_hashes(target_path.read_bytes())
                if target_path.is_file()
                else {_SOURCE_HASH_KEY: ""}
            )
            local_source_hash = local_hashes[_SOURCE_HASH_KEY]
            base_source_hash = base_hashes.get(_SOURCE_HASH_KEY)
            upstream_source_hash = upstream_hashes[_SOURCE_HASH_KEY]
            is_edited = local_source_hash != base_source_hash or target_path.is_symlink()
            has_newer_source = upstream_source_hash not in (local_source_hash, base_source_hash)
            if is_edited and has_newer_source:
                changes.outdated.append(name)
                continue  # The manifest keeps the base, so every later run reports the file too.
            if not is_edited and (has_newer_source or local_hashes == base_hashes):
                if local_hashes != base_hashes:  # The notebook was run: preserve its outputs.
                    write_backup(target_path, directory)
                    changes.backed_up.append(name)
                changes.refreshed.append(name)
                write_atomically(target_path, content)
        manifest[name] = upstream_hashes
    if manifest != old_manifest:
        write_atomically(directory / MANIFEST_FILENAME, json.dumps(manifest, indent=1).encode())
    return changes


def write_backup(path: Path, directory: Path) -> Path:
    """Copy the file `path` into the backup directory of `directory`, and return the copy's path."""
    content = path.read_bytes()
    digest = hashlib.sha256(content).hexdigest()
    backup_path = directory / BACKUP_DIRECTORY / f"{path.stem}-{digest[:8]}{path.suffix}"
    write_atomically(backup_path, content)
    return backup_path


def have_equal_cells(first_content: bytes, second_content: bytes) -> bool:
    """Return whether two notebook files differ at most by what running a notebook changes."""
    first_hashes, second_hashes = _compute_hashes(first_content), _compute_hashes(second_content)
    return first_hashes[_SOURCE_HASH_KEY] == second_hashes[_SOURCE_HASH_KEY]


def _compute_hashes(content: bytes) -> dict[str, str]:
    """Return the manifest entry for a file with this `content`."""
    try:
        cells = [
            [cell["cell_type"], "".join(cell["source"]), cell.get("attachments") or None]
            + [cell["metadata"].get(key) or None for key in ("slideshow", "tags")]
            for cell in json.loads(content)["cells"]
            if "".join(cell["source"]).strip()  # Shift+Enter on the last cell adds an empty one.
        ]
        source = json.dumps(cells, sort_keys=True).encode()
    except ValueError, LookupError, TypeError, AttributeError:
        source = content  # The file is not a notebook, or it is truncated.
    return {
        _FILE_HASH_KEY: hashlib.sha256(content).hexdigest(),
        _SOURCE_HASH_KEY: hashlib.sha256(source).hexdigest(),
    }


def _read_manifest(path: Path) -> dict[str, dict[str, str]]:
    try:
        return {name: dict(hashes) for name, hashes in json.loads(path.read_bytes()).items()}
    except FileNotFoundError, ValueError, TypeError, AttributeError:
        return {}  # Every file that differs from the course's version then counts as edited.
