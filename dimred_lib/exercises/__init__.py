"""Check the answers to the exercises, and show hints, solutions and progress.

The manual page "Writing exercises" describes how to add an exercise.
"""

from dimred_lib.exercises._engine.session import check, hint, progress, solution

__all__ = ["check", "hint", "progress", "solution"]
