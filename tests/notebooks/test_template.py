"""Lecture 14's template, run as a reader runs it: its own cells, with only the path changed."""

from pathlib import Path
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from dimred_lib.datasets import load_table
from dimred_lib.datasets.names import captions
from dimred_lib.files import NOTEBOOKS

CELLS = nbformat.read(NOTEBOOKS / "14-your-own-data.ipynb", as_version=4).cells
START = next(i for i, cell in enumerate(CELLS) if cell.source.startswith("## 7. The template"))
IMPORTS = next(cell.source for cell in CELLS if cell.cell_type == "code")
SETTINGS, *STEPS = (cell.source for cell in CELLS[START:] if cell.cell_type == "code")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Save a table, run the template on it, and give its variables, its words and its file."""
    monkeypatch.chdir(tmp_path)

    def run(table, name="mine.csv", **settings):
        (table.to_excel if name.endswith(".xlsx") else table.to_csv)(name, index=False)
        names = {}
        with np.printoptions():
            exec(f"{IMPORTS}\n{SETTINGS}", names)
            names.update(PATH=name, **settings)
            for step in STEPS:
                exec(step, names)
        said = capsys.readouterr().out
        file = next(line[6:] for line in said.splitlines() if line.startswith("Saved "))
        return SimpleNamespace(**names | {"said": said, "file": file, "saved": load_table(file)})

    return run


def planted(n, d, offset=0):
    """Names, a label, and d columns in different units that two hidden ones explain."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 2)) * [1.5, 1] @ rng.normal(size=(2, d))
    X = (X + 0.2 * rng.normal(size=(n, d)) + offset) * 10.0 ** (np.arange(d) % 3)
    about = {"name": [f"s{i}" for i in range(n)], "site": rng.choice(["north", "south"], n)}
    return pd.DataFrame(about).join(pd.DataFrame(X).add_prefix("m"))


def exact_scores(table):
    X = table.select_dtypes("number").to_numpy()
    U, sigma, _ = np.linalg.svd((X - X.mean(axis=0)) / X.std(axis=0), full_matrices=False)
    return (U * sigma)[:, :2]


def assert_same_scores(saved, table):
    got, want = saved[["PCA 1", "PCA 2"]].to_numpy(), exact_scores(table)
    assert_allclose(got * np.sign(np.sum(got * want, axis=0)), want, atol=1e-8)


@pytest.mark.parametrize(
    ("n", "d", "offset", "name", "methods"),
    [
        (15, 6, 0, "short.csv", {"PCA"}),
        (45, 200, 0, "wide.csv", {"PCA", "LLE", "t-SNE"}),
        (30, 2, 0, "two columns.csv", {"PCA"}),
        (30, 5, 20, "positive.xlsx", {"PCA", "NMF"}),
    ],
)
def test_each_named_row_is_saved_at_its_exact_scores(run, n, d, offset, name, methods):
    table = planted(n, d, offset)
    done = run(table, name)
    assert done.saved[["name", "site"]].values.tolist() == table[["name", "site"]].values.tolist()
    assert_same_scores(done.saved, table)
    assert {column.split()[0] for column in done.saved.columns[3:]} == methods
    assert ("No NMF" in done.said) == ("NMF" not in methods)
    assert ("No LLE or t-SNE" in done.said) == ("LLE" not in methods)


def test_with_a_third_missing_the_rows_land_near_their_true_places(run):
    whole = planted(39, 15)
    gaps = np.random.default_rng(1).random((39, 15)) < 1 / 3
    done = run(whole.mask(np.pad(gaps, [(0, 0), (2, 0)])))
    assert list(done.saved["gaps"]) == list(gaps.sum(axis=1))
    assert f"Gaps: {gaps.sum()}," in done.said and "probabilistic PCA" in done.said
    assert abs(np.corrcoef(done.saved["PCA 1"], exact_scores(whole)[:, 0])[0, 1]) > 0.99


def test_what_cannot_be_used_is_named_and_shifts_no_other_row(run):
    table = planted(45, 5)
    table.iloc[[3, 7], 2:] = np.nan
    done = run(table.assign(rare=pd.Series({7: 1.5, 9: 2.5, 11: 0.5})))
    assert "Left out 'rare'" in done.said and "no coordinates, for 's3', 's7'" in done.said
    assert list(done.saved["name"]) == list(table["name"])
    assert list(done.saved.index[done.saved["t-SNE 1"].isna()]) == [3, 7]
    assert_same_scores(done.saved.dropna(), table.dropna())


def test_repeated_rows_are_counted_keep_their_names_and_share_a_place(run):
    table = pd.concat([planted(42, 5)] * 3, ignore_index=True)
    done = run(table)
    assert "Rows that repeat an earlier one: 84." in done.said
    assert list(done.saved["name"]) == list(table["name"])
    places = done.saved[["LLE 1", "LLE 2", "t-SNE 1", "t-SNE 2"]].to_numpy()
    assert np.isfinite(places).all() and (places[:42] == places[84:]).all()


def test_a_long_table_is_saved_whole_and_its_figure_says_that_it_is_a_sample(run):
    table = pd.concat([planted(30, 4)] * 70, ignore_index=True)
    done = run(table)
    assert_same_scores(done.saved, table)
    assert "2,000 of the 2,100 rows" in done.figure.get_suptitle()


def test_names_stay_text_in_the_figure_and_the_file(run):
    table = planted(12, 3).set_axis(["=who", "gaps", r"$\frac{$", "<LOD", "=A1"], axis=1)
    table.iloc[:3, 0] = ["=1+1", "$a^$", "<i>x</i>"]
    table["gaps"] = ["$x_$", "=B2"] * 6
    done = run(table, "cost $a^$.csv")
    assert list(done.saved.columns[:3]) == ["=who", "gaps", "gaps (2)"]
    assert done.saved.iloc[:, :2].values.tolist() == table.iloc[:, :2].values.tolist()
    assert '"=' not in Path(done.file).read_text(encoding="utf-8-sig")
    assert [text.get_text() for text in done.figure.axes[0].texts] == list(table["=who"])


def test_long_names_leave_room_for_the_picture_and_are_saved_in_full(run):
    table = planted(10, 4)
    table["site"] += " side of the valley, beyond the old mill and the second bridge" * 2
    table = table.rename(columns=lambda name: f"What was written down that morning as {name}")
    done = run(table)
    assert done.figure.axes[0].get_position().width > 0.5
    assert done.axes.index.is_unique
    assert done.saved.iloc[:, 1].tolist() == table.iloc[:, 1].tolist()


def test_captions_tell_apart_exactly_the_names_that_differ():
    one, other = ("a" * 30 + middle + "z" * 30 for middle in "12")
    want = ["aa…zzz", "aa…zzz (2)", "aa…zzz", "(none)", "7"]
    assert captions([one, other, one, None, 7], 6) == want


def test_no_later_run_replaces_a_file(run):
    def files():
        return {path.name: path.read_bytes() for path in Path("results").iterdir()}

    first = run(planted(12, 4))
    before = files()
    run(planted(12, 4))
    assert files() == before
    Path(first.file).write_bytes(b"the reader's own notes")
    before = files()
    second = run(planted(14, 3))
    assert len(second.saved) == 14
    assert len(files()) == 4 and before.items() <= files().items()


def test_the_reader_can_overrule_k(run):
    assert run(planted(12, 5), KEEP=4).saved.columns[-1] == "PCA 4"
    with pytest.raises(ValueError, match="from 2 to 5"):
        run(planted(12, 5), KEEP=6)


@pytest.mark.parametrize(("n", "d"), [(5, 4), (20, 1)])
def test_too_small_a_table_is_refused(run, n, d):
    with pytest.raises(ValueError, match=f"This table has {d} and {n}"):
        run(planted(n, d))
