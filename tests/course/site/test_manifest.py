"""Updating the output directory never modifies or removes a user's file."""

from pathlib import Path

import pytest

from dimred_lib.course.site.errors import SiteError
from dimred_lib.course.site.manifest import (
    MANIFEST_FILENAME,
    update_output_directory,
    validate_output_directory,
)

OLD_FILES = {"index.html": "old", "stale/1.webp": "frame", "shared/old.html": "page"}
NEW_FILES = {"index.html": "new", "added/page.html": "page", "added.css": "style"}
# The manifest that version 0.1.0 writes for OLD_FILES.
RELEASED_MANIFEST = """\
3660315a9af3df255d8f19ab077e4797822b41488a0e2a04bc6af71213c23274 shared/old.html
9dff50df08c635815f4b19da10f756605a34a79a48d4ba48712782502975a70e stale/1.webp
cba06b5736faf67e54b07b561eae94395e774c517a7d910a54369e1263ccfbd4 index.html
"""


def write_files(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
    return directory


def read_files(directory):
    return {
        path.relative_to(directory).as_posix(): path.read_text()
        for path in directory.rglob("*")
        if path.is_file() and path.name != MANIFEST_FILENAME
    }


@pytest.fixture
def output_directory(tmp_path):
    update_output_directory(write_files(tmp_path / "old", OLD_FILES), tmp_path / "output")
    return tmp_path / "output"


@pytest.fixture
def new_site(tmp_path):
    return write_files(tmp_path / "new", NEW_FILES)


def test_update_removes_stale_files_and_keeps_user_files(output_directory, new_site):
    user_files = {"CNAME": "example.org", "shared/notes.txt": "user", ".git/HEAD": "main"}
    validate_output_directory(write_files(output_directory, user_files))
    size_bytes = update_output_directory(new_site, output_directory)
    assert size_bytes == sum(map(len, NEW_FILES.values()))
    assert read_files(output_directory) == NEW_FILES | user_files
    assert not (output_directory / "stale").exists()


def test_manifest_has_the_released_format(output_directory):
    assert (output_directory / ".dimred-site").read_text() == RELEASED_MANIFEST


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_directory_built_by_the_released_version_is_updated(tmp_path, new_site, newline):
    output_directory = write_files(tmp_path / "output", OLD_FILES)
    (output_directory / ".dimred-site").write_text(RELEASED_MANIFEST, newline=newline)
    validate_output_directory(output_directory)
    update_output_directory(new_site, output_directory)
    assert read_files(output_directory) == NEW_FILES


@pytest.mark.parametrize("name", ["index.html", "added.css", "added", "added.css/notes.txt"])
def test_conflicting_user_file_aborts_the_update(output_directory, new_site, name):
    expected = read_files(write_files(output_directory, {name: "user"}))
    with pytest.raises(SiteError, match=name.split("/")[0]):
        update_output_directory(new_site, output_directory)
    assert read_files(output_directory) == expected


def test_validation_detects_a_modified_page(output_directory):
    with pytest.raises(SiteError, match="index.html"):
        validate_output_directory(write_files(output_directory, {"index.html": "user"}))


def test_modified_stale_page_is_kept(output_directory, new_site):
    update_output_directory(new_site, write_files(output_directory, {"shared/old.html": "user"}))
    assert read_files(output_directory) == NEW_FILES | {"shared/old.html": "user"}


def test_update_does_not_write_through_a_symlink(output_directory, new_site, tmp_path):
    target_directory = write_files(tmp_path / "target", {"notes.txt": "user"})
    (output_directory / "added").symlink_to(target_directory, target_is_directory=True)
    with pytest.raises(SiteError, match="added/page.html"):
        update_output_directory(new_site, output_directory)
    assert read_files(target_directory) == {"notes.txt": "user"}


def test_interrupted_update_can_be_resumed(output_directory, new_site, monkeypatch):
    write_bytes, written_paths = Path.write_bytes, []

    def write_until_disk_is_full(path, content):
        if len(written_paths) == 3:  # The manifest and two of the three files are complete.
            write_bytes(path, b"partial")
            raise OSError("No space left on device")
        written_paths.append(path)
        return write_bytes(path, content)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(Path, "write_bytes", write_until_disk_is_full)
        update_output_directory(new_site, output_directory)
    assert len(read_files(output_directory).items() & NEW_FILES.items()) == 2
    validate_output_directory(output_directory)
    update_output_directory(new_site, output_directory)
    assert read_files(output_directory) == NEW_FILES


def test_directory_with_only_hidden_files_is_accepted(tmp_path, new_site):
    output_directory = write_files(tmp_path / "output", {".git/HEAD": "pages"})
    validate_output_directory(output_directory)
    update_output_directory(new_site, output_directory)
    assert read_files(output_directory) == NEW_FILES | {".git/HEAD": "pages"}
