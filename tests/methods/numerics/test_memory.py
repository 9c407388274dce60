"""The check of the available memory."""

import psutil
import pytest

from dimred_lib.methods._numerics import memory


def test_cgroup_limit_caps_the_available_memory(monkeypatch, tmp_path):
    limit_path = tmp_path / "memory.max"
    monkeypatch.setattr(memory, "CGROUP_MEMORY_LIMIT_PATH", limit_path)
    limit_path.write_text("max\n")
    memory.require_memory(25e6, "This", "Do less.")
    limit_path.write_text(f"{psutil.Process().memory_info().rss + 10**8}\n")
    with pytest.raises(MemoryError, match="This needs about 0.2 GB .* 0.1 GB is free. Do less."):
        memory.require_memory(25e6, "This", "Do less.")
