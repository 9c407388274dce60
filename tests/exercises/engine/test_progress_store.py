"""Progress survives a restart of the kernel, and storing it never makes a check fail."""

import json
from contextlib import contextmanager
from pathlib import Path

import pytest
from jupyter_client.manager import start_new_kernel

from dimred_lib.exercises import check, progress
from dimred_lib.exercises._engine import progress_store, session

SETUP_SOURCE = """
import os
from dimred_lib.exercises import check, progress
from dimred_lib.exercises._engine.registry import load_sheets
def solve(name):
    assert check(name, load_sheets()["04-pca"].build_reference(name))
"""
PAPER_ANSWER = (29, 11, [7.6, 10.8])


@contextmanager
def start_kernel(directory):
    manager, client = start_new_kernel(cwd=directory)

    def execute(source, allow_stdin=True):
        reply = client.execute(
            SETUP_SOURCE + source, allow_stdin=allow_stdin, reply=True, timeout=60
        )
        assert reply["content"]["status"] == "ok", reply["content"]

    try:
        yield execute
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


@pytest.mark.slow
def test_progress_survives_a_restart_and_is_shared_by_kernels(tmp_path):
    with start_kernel(tmp_path) as execute:
        execute("solve('mahalanobis')", allow_stdin=False)  # As nbval and nbclient execute it.
        assert list(tmp_path.iterdir()) == []
        execute("solve('pca_scores'); os.mkdir('data'); os.chdir('data'); solve('novelty')")
    with start_kernel(tmp_path) as execute, start_kernel(tmp_path) as execute_in_other_kernel:
        execute("assert '0 of 7' in progress('04-pca').text", allow_stdin=False)
        execute("solve('best_plane'); assert '3 of 7' in progress('04-pca').text")
        execute_in_other_kernel("solve('fill_gaps'); check('best_plane', len)")
        execute("assert '`best_plane`: wrong' in progress('04-pca').text")
        execute("assert '`fill_gaps`: passed' in progress('04-pca').text")


def test_script_stores_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert check("pca_on_paper", PAPER_ANSWER).passed
    assert list(tmp_path.iterdir()) == []


@pytest.fixture
def record_path(tmp_path, monkeypatch):
    directory = tmp_path / progress_store.DIRECTORY_NAME
    monkeypatch.setattr(
        progress_store, "_find_record_path", lambda name: directory / f"{name}.json"
    )
    monkeypatch.setattr(session, "_unsaved_statuses", {})
    return directory / "pca_on_paper.json"


def test_record_of_version_1_is_read(record_path):
    record_path.parent.mkdir()
    record_path.write_text('{"version": 1, "status": "PASSED"}')
    assert "1 of 7" in progress("04-pca").text


@pytest.mark.parametrize(
    "content", [b"", b"\xff", b"[]", b"{}", b'{"version": 1, "status": []}', b'{"version": 2}']
)
def test_invalid_record_is_ignored_and_replaced(record_path, content):
    record_path.parent.mkdir()
    record_path.write_bytes(content)
    assert "0 of 7" in progress("04-pca").text
    assert check("pca_on_paper", PAPER_ANSWER).passed
    assert json.loads(record_path.read_bytes()) == {"version": 1, "status": "PASSED"}


@pytest.mark.parametrize("method_name", ["mkdir", "write_text", "replace"])
def test_failed_write_keeps_the_status_in_memory(record_path, monkeypatch, method_name):
    def raise_disk_full(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, method_name, raise_disk_full)
    assert check("pca_on_paper", PAPER_ANSWER).passed
    assert "1 of 7" in progress("04-pca").text
    assert list(record_path.parent.glob("*.tmp")) == []
