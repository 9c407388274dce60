"""``dimred start``, and through it the update of a working directory."""

import io
import sys

import nbformat
import pytest
from nbformat import v4

from dimred_lib.course import cli, start
from dimred_lib.course.workspace import BACKUP_DIRECTORY, MANIFEST_FILENAME
from tests.support.files import limit_file_size, list_files, write_file_list


def write_notebook(path, source):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(v4.new_notebook(cells=[v4.new_code_cell(source, id="cell")]), path)


def update_cell(path, **fields):
    notebook = nbformat.read(path, 4)
    notebook.cells[0].update(fields)
    nbformat.write(notebook, path)


def read_source(path):
    return nbformat.read(path, 4).cells[0].source


@pytest.fixture(autouse=True)
def installation(tmp_path, monkeypatch):
    """The directory of the installed notebooks. A test simulates an upgrade by writing to it."""
    directory = tmp_path / "installed/notebooks"
    for name in ["00.ipynb", "exercises/01.ipynb", "solutions/01.ipynb"]:
        write_notebook(directory / name, "old")
    write_file_list(directory.parent)
    monkeypatch.setattr(start, "NOTEBOOKS", directory)
    monkeypatch.chdir(tmp_path)
    return directory


@pytest.fixture
def copy_course(capsys):
    """A function that runs ``dimred start --copy-only`` and returns its standard output."""

    def run_command():
        assert start.main(["--copy-only"]) == 0
        return capsys.readouterr().out

    return run_command


@pytest.fixture
def local_notebook(copy_course, tmp_path):
    """The path of a lecture in a new working directory."""
    copy_course()
    return tmp_path / "my-course" / "00.ipynb"


@pytest.fixture
def launch_calls(monkeypatch):
    """The arguments of each call that would have launched JupyterLab."""
    calls = []
    monkeypatch.setattr(start, "_launch_jupyterlab", lambda *arguments: calls.append(arguments))
    return calls


def test_first_run_copies_lectures_exercises_and_solutions(local_notebook):
    expected = {"00.ipynb", "exercises/01.ipynb", "solutions/01.ipynb", MANIFEST_FILENAME}
    assert list_files(local_notebook.parent) == expected


def test_unlisted_files_are_not_copied_and_unlisted_notebooks_are_named(installation, capsys):
    names = ["patients.csv", "results/map.png", "0.ipynb", ".ipynb_checkpoints/00.ipynb"]
    for name in names:
        write_notebook(installation / name, "private")
    assert start.main(["work", "--copy-only"]) == 0
    assert list_files(installation.parents[1] / "work").isdisjoint(names)
    assert capsys.readouterr().err.endswith("does not list them: notebooks/0.ipynb\n")


def test_sheet_modules_are_not_copied(installation, copy_course, tmp_path):
    for name in ["sheet_01.py", "helpers.py"]:
        (installation / "solutions" / name).touch()
    write_file_list(installation.parent)
    copy_course()
    copied_paths = (tmp_path / "my-course" / "solutions").iterdir()
    assert {path.name for path in copied_paths} == {"01.ipynb", "helpers.py"}
    assert "sheet_01" not in (tmp_path / "my-course" / MANIFEST_FILENAME).read_text()


def test_upgrade_adds_new_files_and_refreshes_unedited_files(
    installation, copy_course, local_notebook
):
    write_notebook(installation / "00.ipynb", "new")
    write_notebook(installation / "02.ipynb", "added")
    write_file_list(installation.parent)
    assert "Added:\n  02.ipynb\nRefreshed to the newer version:\n  00.ipynb" in copy_course()
    assert read_source(local_notebook) == "new"
    assert read_source(local_notebook.with_name("02.ipynb")) == "added"
    assert not (local_notebook.parent / BACKUP_DIRECTORY).exists()


@pytest.mark.parametrize(
    "apply_edit",
    [
        lambda path: update_cell(path, source="edited"),
        lambda path: update_cell(path, metadata={"slideshow": {"slide_type": "skip"}}),
        lambda path: path.write_bytes(path.read_bytes()[:50]),
        lambda path: path.with_name(MANIFEST_FILENAME).unlink(),
        lambda path: path.with_name(MANIFEST_FILENAME).write_text("[1, "),
    ],
    ids=["source", "slide type", "truncated", "missing manifest", "invalid manifest"],
)
def test_possibly_edited_file_is_kept_and_reported_on_every_run(
    installation, copy_course, local_notebook, apply_edit
):
    apply_edit(local_notebook)
    expected_content = local_notebook.read_bytes()
    write_notebook(installation / "00.ipynb", "new")
    for _ in range(2):
        assert "run this again:\n  00.ipynb" in copy_course()
        assert local_notebook.read_bytes() == expected_content


def test_edited_file_without_a_newer_version_is_kept_and_not_reported(copy_course, local_notebook):
    update_cell(local_notebook, source="edited")
    assert "00.ipynb" not in copy_course()
    assert read_source(local_notebook) == "edited"


def test_newer_version_is_copied_after_the_edited_file_is_renamed(
    installation, copy_course, local_notebook
):
    update_cell(local_notebook, source="edited")
    write_notebook(installation / "00.ipynb", "new")
    renamed_notebook = local_notebook.rename(local_notebook.with_name("renamed.ipynb"))
    copy_course()
    assert (read_source(local_notebook), read_source(renamed_notebook)) == ("new", "edited")


def test_executed_but_unedited_notebook_is_backed_up_and_refreshed(
    installation, copy_course, local_notebook
):
    update_cell(local_notebook, execution_count=1, outputs=[v4.new_output("stream", text="result")])
    executed_content = local_notebook.read_bytes()
    copy_course()
    assert local_notebook.read_bytes() == executed_content
    write_notebook(installation / "00.ipynb", "new")
    assert BACKUP_DIRECTORY in copy_course()
    assert read_source(local_notebook) == "new"
    backup_paths = (local_notebook.parent / BACKUP_DIRECTORY).iterdir()
    assert [path.read_bytes() for path in backup_paths] == [executed_content]


def test_empty_cell_does_not_count_as_an_edit(installation, copy_course, local_notebook):
    notebook = nbformat.read(local_notebook, 4)
    notebook.cells.append(v4.new_code_cell())
    nbformat.write(notebook, local_notebook)
    write_notebook(installation / "00.ipynb", "new")
    copy_course()
    assert read_source(local_notebook) == "new"


def test_renamed_file_is_kept_and_reported_until_it_is_deleted(
    installation, copy_course, local_notebook
):
    update_cell(local_notebook, source="edited")
    (installation / "00.ipynb").rename(installation / "00a.ipynb")
    write_file_list(installation.parent)
    assert "Added:\n  00a.ipynb" in copy_course()
    assert "are not updated:\n  00.ipynb" in copy_course()
    assert read_source(local_notebook) == "edited"
    local_notebook.unlink()
    assert "00.ipynb" not in copy_course()


@pytest.mark.parametrize("subdirectory", [".", "exercises"])
def test_start_inside_a_course_opens_that_course(
    local_notebook, launch_calls, monkeypatch, subdirectory
):
    monkeypatch.chdir(local_notebook.parent / subdirectory)
    start.main([])
    assert launch_calls == [(local_notebook.parent, [])]


@pytest.mark.parametrize("has_upgrade", [False, True])
def test_existing_course_starts_on_a_full_disk_and_is_unchanged(
    installation, local_notebook, launch_calls, capsys, has_upgrade
):
    expected_files = list_files(local_notebook.parent)
    if has_upgrade:
        write_notebook(installation / "00.ipynb", "new")
    with limit_file_size(10):
        assert start.main([]) == 0
    assert ("Could not copy" in capsys.readouterr().err) == has_upgrade
    assert launch_calls == [(local_notebook.parent, [])]
    assert (list_files(local_notebook.parent), read_source(local_notebook)) == (
        expected_files,
        "old",
    )


def test_directory_name_outside_the_encoding_of_the_terminal_is_accepted(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert cli.main(["start", "課程", "--copy-only"]) == 0
    assert (tmp_path / "課程/00.ipynb").is_file()


def test_copies_of_read_only_files_are_writable(installation, copy_course, tmp_path):
    (installation / "00.ipynb").chmod(0o444)
    copy_course()
    assert (tmp_path / "my-course" / "00.ipynb").stat().st_mode & 0o200


@pytest.mark.parametrize(
    ("command_line", "expected_directory", "expected_options"),
    [
        ("", "my-course", []),
        ("--port 9000", "my-course", ["--port=9000"]),
        ("work --port 9000 --no-browser", "work", ["--port=9000", "--no-browser"]),
        ("--no-browser work --ip=::1", "work", ["--no-browser", "--ip=::1"]),
    ],
)
def test_unknown_options_are_passed_to_jupyterlab(
    launch_calls, tmp_path, command_line, expected_directory, expected_options
):
    start.main(command_line.split())
    assert launch_calls == [(tmp_path / expected_directory, expected_options)]


def test_option_value_with_spaces_is_passed_to_jupyterlab(launch_calls, tmp_path):
    start.main(["--browser", "open -a Safari %s"])
    assert launch_calls == [(tmp_path / "my-course", ["--browser=open -a Safari %s"])]


@pytest.mark.parametrize(
    ("command_line", "expected_message"),
    [
        ("installed/notebooks/sub", "DIRECTORY must be outside the course's own notebooks"),
        ("my course", "got 'my' and 'course'. Quote"),
        ("--copy-only --port=1", "--port=1 is an option of JupyterLab"),
    ],
)
def test_invalid_arguments_are_reported(capsys, command_line, expected_message):
    with pytest.raises(SystemExit):
        start.main(command_line.split())
    assert expected_message in capsys.readouterr().err


def test_existing_file_at_the_directory_path_is_reported_and_unchanged(tmp_path, capsys):
    (tmp_path / "notes").write_text("content")
    assert start.main(["notes"]) == 1
    assert "Could not copy" in capsys.readouterr().err
    assert (tmp_path / "notes").read_text() == "content"
