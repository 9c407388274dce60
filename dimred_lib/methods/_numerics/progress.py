"""A status line that shows the progress of a long computation, and is cleared when it ends."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event, Thread
from time import monotonic

DISPLAY_DELAY_SECONDS = 2.0
UPDATE_INTERVAL_SECONDS = 0.25

type ProgressCallback = Callable[[str], None]
_active_callback: ContextVar[ProgressCallback | None] = ContextVar("active_callback", default=None)


@contextmanager
def show_progress(message: str) -> Iterator[ProgressCallback]:
    """Show `message` after DISPLAY_DELAY_SECONDS, and yield a callback that replaces it.

    A background thread writes the line, so the elapsed time is updated even during one long call
    to SciPy. A nested context writes to the line of the outermost context.
    """
    if outer_callback := _active_callback.get():
        outer_callback(message)
        yield outer_callback
        return
    start_time, finished = monotonic(), Event()

    def set_message(new_message: str) -> None:
        nonlocal message
        message = new_message

    def run_display_loop() -> None:
        if not finished.wait(DISPLAY_DELAY_SECONDS):
            write_line = _create_line_writer()
            while not finished.is_set():
                write_line(f"{message} ({monotonic() - start_time:.0f} s)")
                finished.wait(UPDATE_INTERVAL_SECONDS)
            write_line("")

    thread = Thread(target=run_display_loop, daemon=True)
    thread.start()
    try:
        _active_callback.set(set_message)
        yield set_message
    finally:
        _active_callback.set(None)
        finished.set()
        thread.join()


def _create_line_writer() -> Callable[[str], None]:
    """Return a function that overwrites one line of output in a notebook or a terminal."""
    ipython = sys.modules.get("IPython")  # a notebook kernel has already imported IPython
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        # The output is empty at the start and at the end, and text is sent only in display updates.
        # The output that a notebook saves and nbval compares is thus independent of the run time.
        handle = ipython.display.display({}, raw=True, display_id=True)
        return lambda text: handle.update({"text/plain": text} if text else {}, raw=True)
    if sys.stderr and sys.stderr.isatty():
        return lambda text: print(f"\r{text:<79}\r", end="", file=sys.stderr, flush=True)
    return lambda text: None
