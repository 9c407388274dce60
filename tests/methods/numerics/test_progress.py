"""Test the progress line in a terminal, in redirected output and in a Jupyter kernel."""

import io
import sys
import threading

import pytest
from jupyter_client.manager import start_new_kernel

from dimred_lib.methods._numerics import progress
from dimred_lib.methods._numerics.progress import show_progress

TIMEOUT_SECONDS = 120

NON_TERMINATING_FIT = """
import numpy as np
from dimred_lib import NMF
from dimred_lib.methods._numerics import progress
progress.DISPLAY_DELAY_SECONDS = 0
NMF(5, max_iter=10**9, tol=0).fit(np.random.default_rng(0).uniform(size=(200, 50)))
"""


class FakeTerminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.output_changed = threading.Condition()

    def isatty(self):
        return True

    def write(self, text):
        with self.output_changed:
            self.output_changed.notify_all()
            return super().write(text)

    def wait_for_text(self, text):
        with self.output_changed:
            assert self.output_changed.wait_for(lambda: text in self.getvalue(), TIMEOUT_SECONDS)


def test_short_computation_writes_nothing_and_joins_thread(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := FakeTerminal())
    monkeypatch.setattr(progress, "DISPLAY_DELAY_SECONDS", 1000)
    initial_threads = set(threading.enumerate())
    with show_progress("first message") as report_progress:
        report_progress("second message")
    assert terminal.getvalue() == ""
    assert set(threading.enumerate()) <= initial_threads


def test_nested_contexts_share_one_line_that_is_cleared_on_error(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := FakeTerminal())
    monkeypatch.setattr(progress, "DISPLAY_DELAY_SECONDS", 0)
    with pytest.raises(ZeroDivisionError), show_progress("outer message") as outer_callback:
        terminal.wait_for_text("outer message")
        with show_progress("inner message") as inner_callback:
            assert inner_callback is outer_callback
            terminal.wait_for_text("inner message")
            raise ZeroDivisionError
    assert "\n" not in terminal.getvalue()
    assert terminal.getvalue().endswith(f"\r{' ' * 79}\r")


def test_redirected_output_receives_nothing(monkeypatch, capsys):
    create_line_writer, display_started = progress._create_line_writer, threading.Event()

    def create_writer_and_notify():
        display_started.set()
        return create_line_writer()

    monkeypatch.setattr(progress, "_create_line_writer", create_writer_and_notify)
    monkeypatch.setattr(progress, "DISPLAY_DELAY_SECONDS", 0)
    with show_progress("message"):
        assert display_started.wait(TIMEOUT_SECONDS)
    assert capsys.readouterr() == ("", "")


@pytest.mark.slow
def test_kernel_displays_progress_and_clears_it_on_interrupt():
    manager, client = start_new_kernel()
    try:
        request_id = client.execute(NON_TERMINATING_FIT)
        displayed_data, error_names, is_interrupted = [], [], False
        while not error_names:
            message = client.get_iopub_msg(timeout=TIMEOUT_SECONDS)
            content = message["content"]
            if message["msg_type"] == "error":
                error_names.append(content["ename"])
            elif "display_data" in message["msg_type"]:
                assert message["parent_header"]["msg_id"] == request_id
                displayed_data.append(content["data"])
                if "NMF: iteration" in str(content["data"]) and not is_interrupted:
                    manager.interrupt_kernel()
                    is_interrupted = True
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert error_names == ["KeyboardInterrupt"]
    # The output is empty at the start and at the end, so a saved notebook does not depend on speed.
    assert displayed_data[0] == displayed_data[-1] == {}
