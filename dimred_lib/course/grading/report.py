"""Report the grades, as text for the terminal and as a CSV file for a spreadsheet."""

from pathlib import Path

import pandas as pd

from dimred_lib.course.grading.messages import format_problem
from dimred_lib.course.grading.submissions import Submission
from dimred_lib.datasets import save_table
from dimred_lib.datasets._tables.export import save_file
from dimred_lib.exercises._engine.result import Status

MAX_FIELD_LENGTH = 3000  # Longer text in a CSV field is truncated.
DETAIL_INDENT = " " * 17  # This aligns the details with the file name in the line above.


def format_summary(submission: Submission, include_feedback: bool) -> str:
    """Format the grade, the problems and optionally the feedback on each wrong answer."""
    results = submission.results.values()
    grade = f"{submission.grade}/{len(results)}" if results else "-"
    symbols = "".join(result.status.symbol for result in results)
    sheet_suffix = f"  ({_format_sheet_names(submission)})" if results else ""
    details = list(map(format_problem, submission.problems))
    if include_feedback:
        wrong_results = (result for result in results if result.status is Status.WRONG)
        details += [repr(result).partition("\n")[0] for result in wrong_results]
    heading = f"{grade:>5}  {symbols:<8}  {submission.name}{sheet_suffix}"
    lines = [heading, *(DETAIL_INDENT + detail for detail in details)]
    return escape_control_characters("\n".join(lines))


def escape_control_characters(text: str) -> str:
    """Escape non-printable characters except newline, so that a terminal cannot interpret them."""
    return "".join(
        character if character.isprintable() or character == "\n" else ascii(character)[1:-1]
        for character in text
    )


def build_grade_table(submissions: list[Submission]) -> pd.DataFrame:
    """Return one row per submission. Its fields for the exercises of other sheets are empty."""
    sheets = {sheet.name: sheet for submission in submissions for sheet in submission.sheets}
    names = [name for sheet_name in sorted(sheets) for name in sheets[sheet_name].checked_names]
    rows = []
    for submission in submissions:
        results = [submission.results.get(name) for name in names]
        # A spreadsheet would parse a file name such as 007 or 1-2 as a number or a date.
        path_prefix = "" if submission.name.lower().endswith(".ipynb") else "./"
        rows.append(
            [
                _format_field(path_prefix + submission.name),
                _format_sheet_names(submission),
                *([submission.grade, len(submission.results)] if submission.results else ["", ""]),
                _format_field("\n".join(map(format_problem, submission.problems))),
                *("" if result is None else int(result.passed) for result in results),
                *("" if result is None else _format_field(result.message) for result in results),
            ]
        )
    feedback_columns = [f"{name} feedback" for name in names]
    columns = ["file", "sheet", "total", "out of", "problems", *names, *feedback_columns]
    return pd.DataFrame(rows, columns=columns, dtype=object)


def save_grades(submissions: list[Submission], output_path: Path) -> str:
    """Write the CSV file, and back up different content that `output_path` already has.

    Return a message that names the written files.
    """
    written_path = save_table(build_grade_table(submissions), output_path)
    if written_path == output_path:
        return f"The grades are in {output_path}."
    try:
        backup_path = save_file(
            output_path.read_bytes(), output_path.with_stem(f"{output_path.stem}-earlier")
        )
        written_path.replace(output_path)
    except OSError as error:  # A spreadsheet application may have locked the file.
        return (
            f"{output_path} cannot be replaced ({error.strerror}), "
            f"so the grades are in {written_path}."
        )
    return f"The grades are in {output_path}. Its previous content is in {backup_path}."


def _format_sheet_names(submission: Submission) -> str:
    return ", ".join(sheet.name for sheet in submission.sheets)


def _format_field(text: str) -> str:
    return escape_control_characters(text[:MAX_FIELD_LENGTH])
