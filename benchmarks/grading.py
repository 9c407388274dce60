"""The latency of `check`, and `dimred grade` compared with `nbgrader autograde`."""

import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row, time_interleaved
from dimred_lib.exercises._engine.registry import Sheet, load_sheets
from tests.support.nbgrader_course import NbgraderCourse, build_wrong_answer

SHEET_NAME = "04-pca"
CLASS_SIZE, SUBSET_SIZE = 100, 16
INFINITE_LOOP_SOURCE = "def pca_scores(D, k):\n    while True:\n        pass"

# This script runs in a new process, so that the first check includes loading its sheet. A wrong
# answer is the slowest case, because it is compared with every known mistake.
TIME_CHECKS_SCRIPT = """
import sys, time
from dimred_lib.exercises import check
for name in sys.argv[1:]:
    start = time.perf_counter()
    check(name, lambda *arguments: 1.0)
    print(time.perf_counter() - start, name)
"""


def run_benchmarks() -> Iterator[Row]:
    yield from _time_checks()
    sheet = load_sheets()[SHEET_NAME]
    with tempfile.TemporaryDirectory() as directory:
        course, expected_grades = NbgraderCourse(Path(directory), sheet), {}

        def submit_notebooks(student_numbers: range) -> None:
            for number in student_numbers:
                answers, expected_grades[f"s{number}"] = _generate_answers(sheet, number)
                course.submit_answers(f"s{number}", answers)

        def format_agreement(grades: dict[str, float]) -> str:
            match_count = len(grades.items() & expected_grades.items())
            return f"{match_count} of {len(expected_grades)}"

        submit_notebooks(range(SUBSET_SIZE))
        timing, baseline_timing = time_interleaved(
            course.grade_with_dimred, course.grade_with_nbgrader, repeats=1
        )
        yield Row(
            f"Grading {SUBSET_SIZE} submissions of sheet {SHEET_NAME}",
            timing.seconds,
            "`nbgrader autograde`, which runs one at a time",
            baseline_timing.seconds,
            min_speedup=2,
            accuracy=f"expected grades: {format_agreement(timing.result)}, "
            f"against {format_agreement(baseline_timing.result)}",
            is_accurate=timing.result == expected_grades,
        )
        submit_notebooks(range(SUBSET_SIZE, CLASS_SIZE))
        (timing,) = time_interleaved(course.grade_with_dimred, repeats=1)
        yield Row(
            f"Grading {CLASS_SIZE} submissions, 1 in 50 with an infinite loop",
            timing.seconds,
            max_seconds=300,
            accuracy=f"expected grades: {format_agreement(timing.result)}",
            is_accurate=timing.result == expected_grades,
        )


def _generate_answers(sheet: Sheet, student_number: int) -> tuple[dict[str, str], int]:
    """Return answers that are 60% correct, 25% wrong and 15% blank, and their expected grade."""
    rng = random.Random(student_number)
    outcomes = {
        name: rng.choices(["correct", "wrong", "blank"], [60, 25, 15])[0]
        for name in sheet.checked_names
    }
    answers = {
        name: build_wrong_answer(sheet, name, rng) if outcome == "wrong" else sheet.get_source(name)
        for name, outcome in outcomes.items()
        if outcome != "blank"
    }
    if student_number % 2:  # the open question, which imports pandas and scikit-learn
        answers["one_slip-work"] = sheet.get_source("one_slip-work")
    if student_number % 50 == 25:
        answers["pca_scores"], outcomes["pca_scores"] = INFINITE_LOOP_SOURCE, "wrong"
    return answers, list(outcomes.values()).count("correct")


def _time_checks() -> Iterator[Row]:
    """Time the first check of each sheet, which includes its imports, and the later checks."""
    first_timings, later_timings = [], []
    for sheet in load_sheets().values():
        command = [sys.executable, "-c", TIME_CHECKS_SCRIPT, *sheet.checked_names]
        lines = subprocess.check_output(command, text=True).splitlines()
        timings = [(float(seconds), name) for seconds, name in map(str.split, lines)]
        first_timings += timings[:1]
        later_timings += timings[1:]
    for label, timings in {"first in a new kernel": first_timings, "later": later_timings}.items():
        seconds, exercise_name = max(timings)
        name = f"`check`, {label}: the slowest of {len(timings)} (`{exercise_name}`)"
        yield Row(name, seconds, max_seconds=0.5)
