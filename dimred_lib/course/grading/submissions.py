"""Find the notebooks in a directory, read their code, and identify the sheets that they answer."""

import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dimred_lib.course.grading.records import CodeCell, Problem, ReadError, ReadErrorKind
from dimred_lib.course.workspace import BACKUP_DIRECTORY, MANIFEST_FILENAME
from dimred_lib.exercises._engine.registry import Sheet, load_sheets
from dimred_lib.exercises._engine.result import Result
from dimred_lib.files import NOTEBOOKS

MAX_FILE_MEGABYTES = 100
MAX_RECOVERY_FAILURES = 20

_NOTEBOOK_START = re.compile(rb'\W*\{\s*"(cells|nbformat|metadata)"\s*:')
_CELL_START = re.compile(r'\{\s*"(cell_type|attachments|execution_count|id|metadata|source)"\s*:')
_DEFINITION = re.compile(r"^(?:def +(\w+)|(\w+) *=)", re.MULTILINE)
_CHECK_OR_PROGRESS_CALL = re.compile(r"""\b(?:check|progress)\(\s*["']([\w-]+)["']""")


@dataclass
class Submission:
    """One submitted file. `results` is empty until the file has been graded."""

    name: str
    cells: list[CodeCell] = field(default_factory=list)
    sheets: list[Sheet] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    results: dict[str, Result] = field(default_factory=dict)

    @property
    def exercise_names(self) -> list[str]:
        return [name for sheet in self.sheets for name in sheet.checked_names]

    @property
    def grade(self) -> int:
        return sum(result.passed for result in self.results.values())


def find_submitted_files(directory: Path) -> tuple[list[Path], list[Path]]:
    """Search `directory` recursively, and return the paths of the notebooks and the other paths.

    The other paths include unreadable directories and symbolic links to directories.
    """
    notebook_paths, other_paths, course_paths = [], [], set()

    def record_unreadable_directory(error: OSError) -> None:
        other_paths.append(Path(error.filename))

    for root, subdirectories, filenames in os.walk(directory, onerror=record_unreadable_directory):
        parent = Path(root)
        if MANIFEST_FILENAME in filenames:
            # `dimred start` created this directory, so it also contains lectures and solutions.
            course_paths |= {parent / path.name for path in NOTEBOOKS.glob("*.ipynb")}
            course_paths |= {parent / "solutions", parent / BACKUP_DIRECTORY}
        subdirectories[:] = [
            name for name in subdirectories if not _is_ignored_path(parent / name, course_paths)
        ]
        other_paths += [parent / name for name in subdirectories if (parent / name).is_symlink()]
        for path in (parent / name for name in filenames):
            if _is_notebook(path) and path not in course_paths and not path.name.startswith("._"):
                notebook_paths.append(path)
            elif not _is_ignored_path(path, course_paths):
                other_paths.append(path)
    return sorted(notebook_paths), sorted(other_paths)


def _is_ignored_path(path: Path, course_paths: set[Path]) -> bool:
    return path in course_paths or path.name.startswith((".", "__MACOSX", "__pycache__"))


def _is_notebook(path: Path) -> bool:
    """Test the suffix and then the first bytes, because browsers and mail clients rename files."""
    if path.suffix.lower() == ".ipynb":
        return True
    if not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return bool(_NOTEBOOK_START.match(file.read(100)))
    except OSError:
        return False


def read_submission(path: Path, name: str) -> Submission:
    """Read the code cells of a notebook. Errors in the file are recorded in `problems`."""
    submission = Submission(name)

    def record_error(kind: ReadErrorKind, detail: int | str | None = None) -> Submission:
        submission.problems.append(ReadError(kind, detail))
        return submission

    try:
        if not path.is_file():
            return record_error(ReadErrorKind.NOT_A_REGULAR_FILE)
        if path.stat().st_size > MAX_FILE_MEGABYTES * 1e6:
            return record_error(ReadErrorKind.TOO_LARGE, MAX_FILE_MEGABYTES)
        content = path.read_bytes()
    except OSError as error:
        return record_error(ReadErrorKind.OS_ERROR, error.strerror)

    text = content.decode(json.detect_encoding(content), errors="replace")
    try:
        cells = list(json.loads(text)["cells"])
    except ValueError, LookupError, TypeError, RecursionError:
        cells = _recover_cells(text)
        if not cells:
            return record_error(ReadErrorKind.INVALID if text.strip() else ReadErrorKind.EMPTY)
        record_error(ReadErrorKind.PARTIALLY_RECOVERED, len(cells))
    for cell_number, cell in enumerate(cells, start=1):
        try:
            if cell["cell_type"] == "code":
                submission.cells.append(CodeCell(cell_number, "".join(cell["source"])))
        except LookupError, TypeError:
            record_error(ReadErrorKind.INVALID_CELL, cell_number)
    submission.sheets = _identify_sheets("\n".join(cell.source for cell in submission.cells))
    if not submission.sheets:
        record_error(ReadErrorKind.UNKNOWN_SHEET)
    return submission


def _recover_cells(text: str) -> list[Any]:
    """Return the cells that can be decoded from a notebook that is not valid JSON."""
    cells, offset, failure_count = [], 0, 0
    while failure_count <= MAX_RECOVERY_FAILURES and (match := _CELL_START.search(text, offset)):
        try:
            candidate, offset = json.JSONDecoder().raw_decode(text, match.start())
        except ValueError, RecursionError:
            offset, failure_count = match.end(), failure_count + 1
        else:
            if "cell_type" in candidate:
                cells.append(candidate)
    return cells


def _identify_sheets(source: str) -> list[Sheet]:
    """Return the sheets that `source` answers.

    A name of a sheet or an exercise scores one match if `source` defines it, and one if `source`
    passes it to `check` or `progress`. The best sheet needs one match. Any other sheet needs more
    matches than it has checked exercises.
    """
    defined_names = {"".join(groups) for groups in _DEFINITION.findall(source)}
    argument_names = set(_CHECK_OR_PROGRESS_CALL.findall(source))

    def count_matches(sheet: Sheet) -> int:
        names = {sheet.name, *sheet.checked_names}
        return len(names & defined_names) + len(names & argument_names)

    sheets = load_sheets().values()
    best_sheet = max(sheets, key=count_matches)
    return [
        sheet
        for sheet in sheets
        if count_matches(sheet) > (0 if sheet is best_sheet else len(sheet.checked_names))
    ]
