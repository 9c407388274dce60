"""The command line of `dimred grade`, which docs/marking.md documents."""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import psutil
from tqdm import tqdm

from dimred_lib.course.grading.records import InternalError
from dimred_lib.course.grading.report import escape_control_characters, format_summary, save_grades
from dimred_lib.course.grading.submissions import Submission, find_submitted_files, read_submission
from dimred_lib.course.grading.supervisor import Limits, grade_submission
from dimred_lib.exercises._engine.checker import validate_sheet
from dimred_lib.exercises._engine.registry import PRIVATE_SHEETS_VARIABLE, load_private_sheets


def main(arguments: list[str]) -> int:
    """Grade the submissions that `arguments` name, and return the exit status."""
    parser = _build_parser()
    options = parser.parse_args(arguments)
    input_path, output_path = options.path, options.out
    try:
        _configure_private_sheets(options.sheets)
        notebook_paths, other_paths = _resolve_input_path(input_path)
        if output_path:
            _validate_output_path(output_path)
    except ValueError as error:
        parser.error(escape_control_characters(str(error)))

    limits = Limits(options.timeout, options.memory)
    job_count = options.jobs or _compute_default_job_count(limits)
    root_directory = input_path if input_path.is_dir() else input_path.parent
    submissions = grade_notebooks(notebook_paths, root_directory, limits, job_count)

    final_message, save_failed = "Add --out marks.csv for the complete feedback.", False
    if output_path:
        try:
            final_message = save_grades(submissions, output_path)
        except OSError as error:
            save_failed = True
            final_message = f"Cannot write {output_path}: {error.strerror}. The grades are above."
    for submission in submissions:
        print(format_summary(submission, include_feedback=save_failed or not output_path))
    for path in other_paths:
        if not (output_path and path.resolve() == output_path.resolve()):
            message = f"Not a notebook, so not graded: {path.relative_to(root_directory)}"
            print(escape_control_characters(message))
    print(final_message, file=sys.stderr if save_failed else sys.stdout)
    return int(save_failed)


def grade_notebooks(
    notebook_paths: list[Path], root_directory: Path, limits: Limits, job_count: int
) -> list[Submission]:
    """Grade `job_count` notebooks concurrently. A failure in one does not affect the others."""

    def grade_notebook(path: Path) -> Submission:
        submission = Submission(path.relative_to(root_directory).as_posix())
        try:
            submission = read_submission(path, submission.name)
            if submission.sheets:
                grade_submission(submission, limits)
        except Exception as error:
            submission.results = {}
            submission.problems.append(InternalError(type(error).__name__, str(error)))
        return submission

    executor = ThreadPoolExecutor(job_count)
    try:
        futures = [executor.submit(grade_notebook, path) for path in notebook_paths]
        list(tqdm(as_completed(futures), "Grading", len(futures), leave=False, unit=" notebooks"))
    finally:
        limits.cancellation.set()
        executor.shutdown(cancel_futures=True)
    return [future.result() for future in futures]


def _compute_default_job_count(limits: Limits) -> int:
    """Return the number of cores, or fewer if the available memory cannot hold as many workers."""
    max_jobs_for_memory = max(1, psutil.virtual_memory().available // limits.memory_bytes)
    return min(os.process_cpu_count() or 1, max_jobs_for_memory)


def _resolve_input_path(input_path: Path) -> tuple[list[Path], list[Path]]:
    """Return the notebooks to grade, and the other files in the input directory."""
    if not input_path.exists():
        raise ValueError(f"PATH {input_path} does not exist")
    if not input_path.is_dir():
        if input_path.suffix.lower() == ".zip":
            raise ValueError(f"PATH {input_path} is an archive: extract it, and pass the directory")
        return [input_path], []
    notebook_paths, other_paths = find_submitted_files(input_path)
    if not notebook_paths:
        has_archive = any(path.suffix == ".zip" for path in other_paths)
        advice = ": extract the archives first" if has_archive else ""
        raise ValueError(f"PATH {input_path} contains no notebook{advice}")
    return notebook_paths, other_paths


def _validate_output_path(output_path: Path) -> None:
    """Raise ValueError before any grading if the CSV file could not be written afterwards."""
    if output_path.suffix.lower() != ".csv" or output_path.is_dir():
        raise ValueError(f"--out must be a file whose name ends in .csv, got {output_path}")
    try:
        output_path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=output_path.parent).close()
    except OSError as error:
        message = f"--out {output_path}: cannot write to {output_path.parent}: {error.strerror}"
        raise ValueError(message) from error


def _configure_private_sheets(directory: Path | None) -> None:
    """Select and validate the private sheets. An invalid sheet would give every student zero."""
    if selected_directory := directory or os.environ.get(PRIVATE_SHEETS_VARIABLE):
        # The path must be absolute, because each worker has its own working directory.
        os.environ[PRIVATE_SHEETS_VARIABLE] = str(Path(selected_directory).resolve())
    for sheet in load_private_sheets():
        try:
            validate_sheet(sheet)
        except Exception as error:
            reason = f"{type(error).__name__}: {error}"
            raise ValueError(f"the sheet {sheet.notebook_path} is invalid. {reason}") from error


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="dimred grade",
        description="Grade exercise sheets by running them. Their code runs with your permissions: "
        "for other people's notebooks, use a container or a separate account.",
    )
    parser.add_argument(
        "path", type=_parse_path, metavar="PATH", help="a directory of notebooks, or one notebook"
    )
    parser.add_argument(
        "--out", type=_parse_path, metavar="FILE.csv", help="write the grades and the feedback here"
    )
    parser.add_argument(
        "--sheets", type=_parse_path, metavar="DIRECTORY", help="the directory of private sheets"
    )
    parser.add_argument(
        "--timeout",
        type=_parse_positive_integer,
        default=Limits.timeout_seconds,
        metavar="SECONDS",
        help="the CPU time limit for one statement or one check (default: %(default)s)",
    )
    parser.add_argument(
        "--memory",
        type=_parse_positive_integer,
        default=Limits.memory_megabytes,
        metavar="MB",
        help="the memory limit for one notebook (default: %(default)s)",
    )
    parser.add_argument(
        "--jobs",
        type=_parse_positive_integer,
        metavar="N",
        help="the number of concurrent notebooks (default: one per core, as far as memory allows)",
    )
    return parser


def _parse_path(text: str) -> Path:
    return Path(text).expanduser()


def _parse_positive_integer(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"must be a positive integer, got {text!r}")
    return int(text)
