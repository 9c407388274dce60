"""Subscribe to the interpreter's events in the learner's code, and limit what a rerun may use."""

import itertools
import math
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sized
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

import numpy as np

from dimred_lib.exercises._engine.introspection import is_learner_frame

CALL_TIMEOUT_SECONDS = 0.3
MAX_ALLOCATED_ENTRIES = 1_000_000
MAX_PERMUTED_ITEMS = 8
JUMPS_PER_CLOCK_READING = 32
# The first argument of these functions is a length or a shape. The value is its exponent.
_SIZE_EXPONENTS = {
    **dict.fromkeys(map(id, (range, np.arange, np.empty, np.full, np.ones, np.zeros)), 1),
    **dict.fromkeys(map(id, (np.eye, np.identity, np.tri, np.tril_indices, np.triu_indices)), 2),
}


class LimitExceeded(BaseException):
    """A call exceeded a limit. As a `BaseException`, it passes through `except Exception`."""


@contextmanager
def monitor_learner_code(handlers: Mapping[int, Callable[..., None]]) -> Iterator[None]:
    """Call `handlers[event](frame, *details)` for each `sys.monitoring` event in learner code."""
    monitoring = sys.monitoring

    def create_callback(handler: Callable[..., None]) -> Callable[..., Any]:
        def handle_event(_code: CodeType, _offset: int, *details: Any) -> Any:
            frame = sys._getframe(1)
            return handler(frame, *details) if is_learner_frame(frame) else monitoring.DISABLE

        return handle_event

    # The ids 0, 1, 2 and 5 are reserved for debuggers, coverage, profilers and optimisers.
    tool_id = next(index for index in (4, 3, 5, 2, 1, 0) if monitoring.get_tool(index) is None)
    monitoring.use_tool_id(tool_id, "dimred_lib.exercises")
    try:
        for event, handler in handlers.items():
            monitoring.register_callback(tool_id, event, create_callback(handler))
        monitoring.set_events(tool_id, sum(handlers))
        yield
    finally:
        monitoring.set_events(tool_id, monitoring.events.NO_EVENTS)
        monitoring.free_tool_id(tool_id)


class Limits:
    """Limits on loops and allocations, for code that runs in a form or on input that is untried.

    No call starts after `timeout_seconds` of CPU time.
    """

    def __init__(self, timeout_seconds: float) -> None:
        self._deadline = time.process_time() + timeout_seconds
        self._call_deadline = math.inf
        self._jump_count = 0

    @contextmanager
    def enforce(self) -> Iterator[None]:
        """Raise `LimitExceeded` in learner code that exceeds a limit within the block."""
        events = sys.monitoring.events
        with monitor_learner_code({events.JUMP: self._check_time, events.CALL: self._check_size}):
            yield

    def call[T](self, function: Callable[..., T], *arguments: Any) -> T | None:
        """Return `function(*arguments)`, or None if it exceeds a limit or no time is left."""
        if self.is_exhausted:
            return None
        self._call_deadline = time.process_time() + CALL_TIMEOUT_SECONDS
        try:
            return function(*arguments)
        except LimitExceeded:
            return None
        finally:
            self._call_deadline = math.inf

    @property
    def is_exhausted(self) -> bool:
        return time.process_time() > self._deadline

    def _check_time(self, _frame: FrameType, _destination: int) -> None:
        self._jump_count += 1
        if self._jump_count % JUMPS_PER_CLOCK_READING:
            return
        if time.process_time() > self._call_deadline:
            raise LimitExceeded

    def _check_size(self, _frame: FrameType, function: Any, size: Any) -> None:
        if self._call_deadline == math.inf:
            return
        if function is itertools.permutations:
            if isinstance(size, Sized) and len(size) > MAX_PERMUTED_ITEMS:
                raise LimitExceeded
        elif exponent := _SIZE_EXPONENTS.get(id(function)):
            lengths = size if isinstance(size, tuple | list) else [size]
            entry_count = math.prod(int(n) for n in lengths if isinstance(n, int | np.integer))
            if entry_count**exponent > MAX_ALLOCATED_ENTRIES:
                raise LimitExceeded
