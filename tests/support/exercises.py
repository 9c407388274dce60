"""Check an answer against an exercise that a test defines, and that has no known mistakes."""

import json
import linecache
import textwrap

import numpy as np

from dimred_lib.exercises._engine.checker import check_answer
from dimred_lib.exercises._engine.registry import Sheet
from dimred_lib.exercises.exercise import Exercise


def define_answer(source):
    """Run `source` as a notebook does, so that its text is available, and return its `f`."""
    filename = f"<cell {hash(source)}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    namespace = {"np": np}
    exec(compile(source, filename, "exec"), namespace)
    return namespace["f"]


def format_function(parameters, body):
    return f"def f({parameters}):\n{textwrap.indent(body, '    ')}"


def check_against(directory, solution_source, answer, **fields):
    """Check `answer` against the `f` of `solution_source`. `fields` are passed to `Exercise`."""
    metadata = {"nbgrader": {"grade_id": "f"}}
    source = f"f = ...\n### BEGIN SOLUTION\n{solution_source}\n### END SOLUTION"
    path = directory / "sheet.ipynb"
    cell = {"cell_type": "code", "source": source, "metadata": metadata}
    path.write_text(json.dumps({"cells": [cell]}), encoding="utf-8")
    return check_answer(Sheet(path), Exercise("f", hints=[], **fields), answer)
