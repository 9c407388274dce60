"""Call an answer on copies of its arguments, and record the outcome."""

import copy
import io
import sys
import traceback
import warnings
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dimred_lib.exercises._engine.introspection import format_location, is_learner_frame
from dimred_lib.exercises._engine.values import convert_to_dense


@dataclass(frozen=True)
class Outcome:
    """The outcome of one call: a return value or an exception."""

    value: Any = None
    error: BaseException | None = None
    error_location: str = ""  # Empty if the exception was raised before the function was entered.
    mutated_argument_index: int | None = None
    # NumPy's messages, such as "invalid value encountered in sqrt", each with its first location.
    floating_point_errors: dict[str, str] = field(default_factory=dict)


class _FloatingPointLog(dict[str, str]):
    """The log object of `np.errstate`."""

    def write(self, text: str) -> None:
        message = text.removeprefix("Warning: ").replace("scalar ", "").strip()
        if message not in self:
            self[message] = _format_learner_location(list(traceback.walk_stack(sys._getframe(1))))


def call_with_copies(function: Any, arguments: tuple) -> Outcome:
    """Call `function` on deep copies of `arguments`, and catch `Exception` and `SystemExit`."""
    copies = copy.deepcopy(arguments)
    log = _FloatingPointLog()
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="log", under="ignore", call=log),
        ):
            value = function(*copies)
    except (Exception, SystemExit) as error:
        frames = list(traceback.walk_tb(error.__traceback__))[:0:-1]
        location = _format_learner_location(frames) if frames else ""
        return Outcome(error=error, error_location=location, floating_point_errors=log)
    mutated_indices = (
        index
        for index, (before, after) in enumerate(zip(arguments, copies, strict=True))
        if _is_mutated(before, after)
    )
    return Outcome(
        value, mutated_argument_index=next(mutated_indices, None), floating_point_errors=log
    )


def call_silently(function: Any, arguments: tuple) -> Outcome:
    """Call `function` for a diagnosis, and discard what it prints."""
    with redirect_stdout(io.StringIO()):
        return call_with_copies(function, arguments)


def _is_mutated(before: Any, after: Any) -> bool:
    if isinstance(before, list | tuple):
        return len(before) != len(after) or any(map(_is_mutated, before, after, strict=True))
    if not hasattr(before, "shape"):
        return False
    old, new = np.asarray(convert_to_dense(before)), np.asarray(convert_to_dense(after))
    return not np.array_equal(old, new, equal_nan=old.dtype.kind == "f")


def _format_learner_location(frames: list[tuple[Any, int]]) -> str:
    """Format the first of `frames`, listed from the innermost, that is in the learner's code."""
    frame, line_number = next((entry for entry in frames if is_learner_frame(entry[0])), frames[-1])
    return format_location(frame.f_code, line_number)
