"""Read nbgrader's format: the grade id in a cell's metadata, and the markers in its source."""

import re
from collections.abc import Mapping
from typing import Any

_BEGIN_SOLUTION = "### BEGIN SOLUTION"
_END_SOLUTION = "### END SOLUTION"
_SOLUTION_REGION = re.compile(f"{_BEGIN_SOLUTION}.*?{_END_SOLUTION}", re.S)
_SOLUTION_MARKER = re.compile(f" *(?:{_BEGIN_SOLUTION}|{_END_SOLUTION})\n?")
_MARK_SCHEME_REGION = re.compile(r"<!-- BEGIN MARK SCHEME -->(.*)<!-- END MARK SCHEME -->", re.S)
_HIDDEN_TESTS_REGION = re.compile(
    r"^ *### BEGIN HIDDEN TESTS.*?### END HIDDEN TESTS\n?", re.M | re.S
)
_MARKER_LINE = re.compile(r"^ *(###|===|<!--) (BEGIN|END) (SOLUTION|MARK SCHEME)\b.*\n?", re.M)


def get_grade_id(cell: Mapping[str, Any]) -> str | None:
    """Return the nbgrader id of a notebook cell, or None if it has none."""
    return cell["metadata"].get("nbgrader", {}).get("grade_id")


def strip_markers(source: str) -> str:
    """Return `source` with its solutions, but without marker lines and hidden tests."""
    return _MARKER_LINE.sub("", _HIDDEN_TESTS_REGION.sub("", source)).rstrip()


def remove_solutions(source: str) -> str:
    """Return the source of a code cell without its solution regions."""
    return _SOLUTION_REGION.sub("", source)


def split_at_solution(source: str) -> tuple[str, str]:
    """Split the source of a code cell directly after the marker that opens its first solution."""
    prefix, marker, solution = source.partition(_BEGIN_SOLUTION)
    return prefix + marker, solution


def extract_solution_code(source: str) -> str:
    """Return the solved code of a cell, without markers.

    Code before an unindented solution region is omitted. It is a placeholder or a faulty version,
    which the region redefines.
    """
    solved_source = source.split(f"\n{_BEGIN_SOLUTION}")[-1]
    return _SOLUTION_MARKER.sub("", solved_source).strip()


def extract_mark_scheme(source: str) -> str:
    """Return the mark scheme of a Markdown cell, or all of `source` if it has none."""
    match = _MARK_SCHEME_REGION.search(source)
    return match[1].strip() if match else source
