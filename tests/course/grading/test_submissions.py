"""Finding submitted notebooks, reading their cells and identifying their sheets."""

import json

import pytest

from dimred_lib.course import start
from dimred_lib.course.grading.records import ReadError, ReadErrorKind
from dimred_lib.course.grading.submissions import find_submitted_files, read_submission
from dimred_lib.exercises._engine.registry import COURSE_SHEETS_DIRECTORY, load_sheets
from tests.support.submissions import (
    build_solved_cells,
    read_code_cells,
    serialise_notebook,
    write_submission,
)

SOLVED_CELLS = build_solved_cells()


@pytest.fixture
def notebook_path(tmp_path):
    return tmp_path / "a.ipynb"


def test_lectures_and_solutions_in_a_workspace_are_ignored(tmp_path):
    start.main([str(tmp_path), "--copy-only"])
    copy_path = write_submission(tmp_path / "my copy.ipynb", SOLVED_CELLS)
    notebook_paths, _ = find_submitted_files(tmp_path)
    assert notebook_paths == [*sorted(tmp_path.glob("exercises/*.ipynb")), copy_path]


def test_modules_in_a_sheet_directory_are_listed_as_other_files():
    sheets = load_sheets().values()
    assert find_submitted_files(COURSE_SHEETS_DIRECTORY) == (
        [sheet.notebook_path for sheet in sheets],
        [sheet.module_path for sheet in sheets],
    )


@pytest.mark.parametrize("sheet_name", load_sheets())
def test_sheet_of_a_blank_handout_is_identified(notebook_path, sheet_name):
    write_submission(notebook_path, read_code_cells("exercises", sheet_name))
    assert [sheet.name for sheet in read_submission(notebook_path, "a").sheets] == [sheet_name]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_notebook_in_another_encoding_is_read(notebook_path, encoding):
    notebook_path.write_text(serialise_notebook(SOLVED_CELLS), encoding=encoding, errors="replace")
    submission = read_submission(notebook_path, "a")
    assert (len(submission.cells), submission.problems) == (len(SOLVED_CELLS), [])


def test_cells_after_a_corrupt_cell_are_recovered(notebook_path):
    text = serialise_notebook(SOLVED_CELLS).replace('"def novelty', '\n<<<<<<< HEAD\n"def novelty')
    notebook_path.write_text(text, encoding="utf-8")
    assert len(read_submission(notebook_path, "a").cells) == len(SOLVED_CELLS) - 1


@pytest.mark.parametrize("content", [[], {"cells": None}, {"cells": [1, {}]}, "text"])
def test_json_that_is_not_a_notebook_is_reported(notebook_path, content):
    notebook_path.write_text(json.dumps(content))
    submission = read_submission(notebook_path, "a")
    assert submission.problems and not submission.sheets


def test_file_above_the_size_limit_is_rejected(notebook_path):
    with notebook_path.open("wb") as file:
        file.truncate(101_000_000)
    assert read_submission(notebook_path, "a").problems == [ReadError(ReadErrorKind.TOO_LARGE, 100)]
