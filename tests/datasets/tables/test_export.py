import csv
import errno
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from dimred_lib.datasets import load_table, save_figure, save_table, split_table
from dimred_lib.datasets._tables.export import escape_formula, save_file, save_files


@pytest.mark.parametrize("text", ["=1+1", "+1", "-x", "@SUM(A1)", " =1", "\t1", "$5"])
def test_escape_formula_prefixes_formulas_with_an_apostrophe(text):
    assert escape_formula(text) == "'" + text


@pytest.mark.parametrize("text", ["", "a=b", "<5", "US$ per head", "Côte d'Ivoire"])
def test_escape_formula_leaves_other_text_unchanged(text):
    assert escape_formula(text) == text


def test_save_table_escapes_formulas_and_round_trips(tmp_path):
    names = pd.Index(["=A1", "Perú", "x;=1+1"], name="@name")
    table = pd.DataFrame({"=PC1": [-1.5, 1 / 3, 2], "$a<b$": [np.nan, 2e-9, -7]}, index=names)
    path = save_table(table.assign(label=pd.Categorical(["-", "+", "+"])), tmp_path / "out.csv")

    lines = path.read_text("utf-8-sig").splitlines()
    assert list(csv.reader(lines))[:2] == [
        ["'@name", "'=PC1", "$a<b$", "label"],
        ["'=A1", "-1.5", "", "'-"],
    ]
    assert lines[3].startswith('"x;=1+1"')  # Quoting keeps it one cell if ; is the delimiter.
    reloaded = split_table(load_table(path))
    pd.testing.assert_frame_equal(reloaded.numbers, table, check_exact=True)
    assert list(reloaded.labels) == ["-", "+", "+"]


def test_save_file_neither_overwrites_nor_duplicates(tmp_path):
    path = tmp_path / "results" / "a.txt"
    filenames = [save_file(content, path).name for content in (b"1", b"2", b"1", b"2", b"3")]
    assert filenames == ["a.txt", "a-2.txt", "a.txt", "a-2.txt", "a-3.txt"]
    assert path.read_bytes() == b"1"


def test_files_that_are_saved_together_share_a_number(tmp_path):
    def save_pair(first, second):
        paths = save_files({tmp_path / "a.csv": first, tmp_path / "b.png": second})
        assert [path.read_bytes() for path in paths] == [first, second]
        return [path.name for path in paths]

    assert save_pair(b"1", b"x") == ["a.csv", "b.png"]
    assert save_pair(b"2", b"x") == ["a-2.csv", "b-2.png"]
    assert save_pair(b"2", b"y") == ["a-3.csv", "b-3.png"]
    assert save_pair(b"2", b"x") == ["a-2.csv", "b-2.png"]
    assert len(list(tmp_path.iterdir())) == 6


def test_full_disk_leaves_no_new_file_and_names_the_path(tmp_path, monkeypatch):
    write_bytes = Path.write_bytes

    def write_at_most_three_bytes(path, content):
        write_bytes(path, content[:3])
        if len(content) > 3:
            raise OSError(errno.ENOSPC, "No space left on device")

    earlier_path = save_file(b"old", tmp_path / "a.csv")
    monkeypatch.setattr(Path, "write_bytes", write_at_most_three_bytes)
    with pytest.raises(OSError, match="No space left.*b-2.png"):
        save_files({tmp_path / "a.csv": b"new", tmp_path / "b.png": b"too long"})
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == {earlier_path: b"old"}


def test_save_figure_reuses_an_identical_file(tmp_path):
    figure = Figure(figsize=(1, 1))
    path = save_figure(figure, tmp_path / "map.png")
    assert path.read_bytes().startswith(b"\x89PNG")
    assert save_figure(figure, tmp_path / "map.png") == path


def test_save_table_rejects_other_suffixes(tmp_path):
    with pytest.raises(ValueError, match="path must end in .csv.* got 'out.xlsx'"):
        save_table(pd.DataFrame({"a": [1]}), tmp_path / "out.xlsx")
