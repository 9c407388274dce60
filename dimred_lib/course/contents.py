"""The files that belong to the course, as opposed to other files that lie in a clone.

course-files.txt has one relative POSIX path per line. It is part of every checkout, source archive
and wheel, so the commands do not depend on git.
"""

import sys
from pathlib import Path

from dimred_lib._formatting import format_truncated_list

LIST_FILENAME = "course-files.txt"


def list_course_files(root: Path, pattern: str) -> list[Path]:
    """Return the sorted paths of the listed files under `root` that match the glob `pattern`."""
    lines = (root / LIST_FILENAME).read_text("utf-8-sig").splitlines()
    return sorted({root / name for line in lines if Path(name := line.strip()).full_match(pattern)})


def report_unlisted_files(root: Path, *patterns: str) -> None:
    """Print the files that match `patterns` and are not listed, in case an author forgot one."""
    paths = {path for pattern in patterns for path in root.glob(pattern)}
    unlisted_paths = paths.difference(list_course_files(root, "**"))
    names = (path.relative_to(root).as_posix() for path in unlisted_paths)
    if visible_names := sorted(name for name in names if "/." not in name):
        message = f"Ignored, because {LIST_FILENAME} does not list them"
        print(f"{message}: {format_truncated_list(visible_names)}", file=sys.stderr)
