import nbformat
import pytest
from nbformat import v4

from dimred_lib.course import refresh
from tests.support.files import write_file_list

pytestmark = pytest.mark.slow

EXPLORER_SOURCE = """
from dimred_lib.plots.style import panels
from dimred_lib.widgets.explorer import Explorer, Slider
figure, (ax,) = panels(alt="A title.")
Explorer(figure, lambda k: [ax.set_title(k)], k=Slider("k", [1, 2], 1))
"""


def write_notebook(path, *cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(v4.new_notebook(cells=list(cells)), path)


def read_first_output(path):
    return nbformat.read(path, 4).cells[0].outputs[0].text


def test_stored_outputs_are_normalised_and_reproducible(tmp_path):
    path = tmp_path / "lecture.ipynb"
    slide_metadata = {"slideshow": {"slide_type": "slide"}}
    source = "print(1, flush=True)\nprint(2)\ndisplay({}, raw=True, display_id=True);"
    write_notebook(
        path,
        v4.new_code_cell(source, metadata=slide_metadata),
        v4.new_code_cell(EXPLORER_SOURCE, metadata={"slideshow": {"slide_type": "-"}}),
    )
    assert refresh.main([str(path)]) == 0
    first_content, notebook = path.read_bytes(), nbformat.read(path, 4)
    assert [output.text for output in notebook.cells[0].outputs] == ["1\n2\n"]
    assert [cell.metadata for cell in notebook.cells] == [slide_metadata, {}]
    assert set(notebook.cells[1].outputs[0].data) == {"image/png", "text/plain"}
    assert notebook.metadata == {"language_info": {"name": "python"}}
    assert refresh.main([str(path)]) == 0
    assert path.read_bytes() == first_content


def test_failing_notebook_is_reported_and_unchanged_and_later_notebooks_run(tmp_path, capsys):
    paths = [tmp_path / f"{name}.ipynb" for name in ("truncated", "failing", "valid")]
    truncated_path, failing_path, valid_path = paths
    truncated_path.write_text('{"cells": [')
    write_notebook(failing_path, v4.new_code_cell("print(1)"), v4.new_code_cell("1 / 0"))
    write_notebook(valid_path, v4.new_code_cell("print(3)"))
    original_content = failing_path.read_bytes()
    assert refresh.main([str(path) for path in paths]) == 1
    assert "ZeroDivisionError" in capsys.readouterr().err
    assert failing_path.read_bytes() == original_content
    assert read_first_output(valid_path) == "3\n"


def test_edit_that_is_saved_during_the_run_is_kept(tmp_path, capsys):
    path, edited_path = tmp_path / "lecture.ipynb", tmp_path / "edited"
    write_notebook(path, v4.new_code_cell("import os; os.replace('edited', 'lecture.ipynb')"))
    write_notebook(edited_path, v4.new_markdown_cell("An edit"))
    expected_content = edited_path.read_bytes()
    assert refresh.main([str(path)]) == 1
    assert "was changed while it was running" in capsys.readouterr().err
    assert path.read_bytes() == expected_content


def test_refreshing_a_solution_regenerates_its_handout_and_backs_up_the_old_one(
    tmp_path, monkeypatch
):
    notebooks = tmp_path / "notebooks"
    monkeypatch.setattr(refresh, "NOTEBOOKS", notebooks)
    metadata = {"solution": True, "grade": False, "locked": False, "schema_version": 3}
    solution_cell = v4.new_code_cell(
        "x = 0\n### BEGIN SOLUTION\nx = 42\n### END SOLUTION\nprint(x)",
        metadata={"nbgrader": metadata | {"grade_id": "x"}},
    )
    write_notebook(notebooks / "solutions/01.ipynb", solution_cell)
    write_notebook(notebooks / "exercises/01.ipynb", v4.new_code_cell("x = 'an answer'"))
    answered_content = (notebooks / "exercises/01.ipynb").read_bytes()
    write_file_list(tmp_path)
    write_notebook(notebooks / "unlisted.ipynb", v4.new_code_cell("1 / 0"))
    assert refresh.main([]) == 0
    assert read_first_output(notebooks / "solutions/01.ipynb") == "42\n"
    assert read_first_output(notebooks / "exercises/01.ipynb") == "0\n"
    assert [path.read_bytes() for path in tmp_path.glob("earlier-runs/*")] == [answered_content]
