"""Manage child processes: limit their threads, list them, and do not leave them running."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psutil

# Processes that run in parallel, one on each core, get one BLAS and OpenMP thread each.
SINGLE_THREAD_ENVIRONMENT = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")
}


@contextmanager
def interrupt_on_termination() -> Iterator[None]:
    """Raise KeyboardInterrupt on SIGTERM, and on the SIGHUP that a closed terminal sends.

    By default these signals end the process without running ``finally`` blocks, which leaves its
    workers and temporary files behind. A signal that is ignored, as under ``nohup``, stays ignored.
    """
    signals = [
        member
        for member in signal.Signals
        if member.name in ("SIGTERM", "SIGHUP") and signal.getsignal(member) == signal.SIG_DFL
    ]

    def set_handlers(handler: signal.Handlers | Callable[..., None]) -> None:
        for member in signals:
            signal.signal(member, handler)

    def raise_interrupt(*_: object) -> None:
        set_handlers(signal.SIG_IGN)  # A second signal must not interrupt the cleanup.
        raise KeyboardInterrupt

    set_handlers(raise_interrupt)
    try:
        yield
    finally:
        set_handlers(signal.SIG_DFL)


def list_process_tree(pid: int) -> list[psutil.Process]:
    """Return the process `pid` and then its descendants, or an empty list if it has exited."""
    try:
        root = psutil.Process(pid)
        return [root, *root.children(recursive=True)]
    except psutil.Error:
        return []


def kill_process_tree(pid: int) -> None:
    """Kill the process `pid` first, so that it cannot restart a child, and then its descendants."""
    for process in list_process_tree(pid):
        with suppress(psutil.Error):
            process.kill()
