"""Collect the sources of the pages in a build directory, and run Sphinx on them."""

import multiprocessing
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path

from dimred_lib.course.contents import list_course_files
from dimred_lib.course.processes import kill_process_tree
from dimred_lib.course.site.errors import SiteError
from dimred_lib.course.site.link_check import find_link_errors
from dimred_lib.course.site.notebooks import convert_notebook
from dimred_lib.course.site.toctree import SHEET_DIRECTORY_NAMES, write_index_pages

CONFIG_DIRECTORY = Path(__file__).parent
REFERENCE_DIRECTORY = CONFIG_DIRECTORY / "reference"
MAX_WORKERS = 4  # Each worker runs a kernel that holds the data of one lecture in memory.


def build_site(
    course_directory: Path, build_directory: Path, lecture_prefixes: Sequence[str] = ()
) -> tuple[Path, list[str]]:
    """Build the site under `build_directory`, and return its directory and its error messages.

    Only the listed files of `course_directory` are used. The pages have the same relative paths as
    their sources, so a relative link works in both. If `lecture_prefixes` is not empty, only the
    matching notebooks are built.
    """
    source_directory = build_directory.resolve() / "source"
    site_directory = build_directory.resolve() / "site"
    notebook_paths = _select_notebooks(course_directory, lecture_prefixes)
    _convert_notebooks(notebook_paths, course_directory, source_directory, site_directory)
    for pattern in ("docs/**", "data/*.md"):
        for path in list_course_files(course_directory, pattern):
            _copy_file(path, source_directory / path.relative_to(course_directory))
    for path in REFERENCE_DIRECTORY.glob("*.rst"):
        _copy_file(path, source_directory / "reference" / path.name)
    write_index_pages(source_directory)
    print("Running Sphinx", flush=True)
    warnings = _run_sphinx(source_directory, site_directory, is_partial=bool(lecture_prefixes))
    return site_directory, warnings + find_link_errors(site_directory)


def _select_notebooks(course_directory: Path, lecture_prefixes: Sequence[str]) -> list[Path]:
    """Return the lectures, and then the sheets, whose names start with one of the prefixes."""
    lecture_paths = list_course_files(course_directory, "notebooks/*.ipynb")
    for prefix in lecture_prefixes:
        if not any(path.name.startswith(prefix) for path in lecture_paths):
            lecture_names = ", ".join(path.stem for path in lecture_paths)
            raise SiteError(
                f"--only {prefix!r} is not a prefix of any lecture's name. "
                f"The lectures are: {lecture_names}."
            )
    sheet_paths = sorted(
        path
        for name in SHEET_DIRECTORY_NAMES
        for path in list_course_files(course_directory, f"notebooks/{name}/*.ipynb")
    )
    prefixes = tuple(lecture_prefixes) or ("",)
    return [path for path in lecture_paths + sheet_paths if path.name.startswith(prefixes)]


def _convert_notebooks(
    notebook_paths: list[Path], course_directory: Path, source_directory: Path, site_directory: Path
) -> None:
    """Convert the notebooks in parallel worker processes, and print the progress."""
    worker_count = min(os.process_cpu_count() or 1, MAX_WORKERS)
    executor = ProcessPoolExecutor(worker_count, multiprocessing.get_context("spawn"))
    try:
        relative_paths = {}
        for path in notebook_paths:
            relative_path = path.relative_to(course_directory)
            page_path = source_directory / relative_path
            image_directory = site_directory / relative_path.with_suffix("")
            future = executor.submit(convert_notebook, path, page_path, image_directory)
            relative_paths[future] = relative_path.as_posix()
        for completed_count, future in enumerate(as_completed(relative_paths), 1):
            future.result()
            print(f"[{completed_count}/{len(notebook_paths)}] {relative_paths[future]}", flush=True)
    except BaseException:  # After a failure or Ctrl+C, do not wait for the other lectures.
        for worker in multiprocessing.active_children():
            if worker.pid is not None:
                kill_process_tree(worker.pid)
        raise
    finally:
        executor.shutdown(cancel_futures=True)


def _copy_file(source_path: Path, destination_path: Path) -> None:
    destination_path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source_path, destination_path)


def _run_sphinx(source_directory: Path, site_directory: Path, is_partial: bool) -> list[str]:
    """Run Sphinx in a subprocess, and return the lines of its warnings."""
    command: list[str | Path] = [sys.executable, "-X", "utf8", "-m", "sphinx", "-qN"]
    command += ["-c", CONFIG_DIRECTORY, "-D", f"dimred_partial_build={is_partial:d}"]
    command += ["-d", source_directory.with_name("doctrees"), source_directory, site_directory]
    process = subprocess.run(command, capture_output=True, encoding="utf-8")
    if process.returncode:
        raise SiteError(f"Sphinx exited with status {process.returncode}:\n{process.stderr}")
    return process.stderr.replace(f"{source_directory}{os.sep}", "").splitlines()
