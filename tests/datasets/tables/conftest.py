import pytest

from dimred_lib.datasets import load_table


@pytest.fixture
def load_content(tmp_path):
    def load_content(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_table(path, **options)

    return load_content
