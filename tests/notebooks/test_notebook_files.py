"""Requirements on the stored notebook files."""

import re
from functools import cache
from urllib.parse import unquote

import nbformat
import pytest

from dimred_lib.files import NOTEBOOKS
from dimred_lib.widgets._runtime.pre_save_hook import WIDGET_MIME_TYPE

LECTURES = sorted(NOTEBOOKS.glob("*.ipynb"))
ALL_NOTEBOOKS = LECTURES + sorted(NOTEBOOKS.glob("[!.]*/*.ipynb"))


def parametrize_paths(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda p: p.relative_to(NOTEBOOKS).as_posix())


@cache
def read_notebook(path):
    return nbformat.read(path, 4)


def get_cells(path, cell_type):
    return [cell for cell in read_notebook(path).cells if cell.cell_type == cell_type]


def get_outputs(path):
    return [output for cell in get_cells(path, "code") for output in cell.outputs]


@parametrize_paths(ALL_NOTEBOOKS)
def test_notebook_is_small_and_stored_from_one_clean_run(path):
    assert path.stat().st_size < 2_200_000
    notebook = read_notebook(path)
    nbformat.validate(notebook)
    assert "widgets" not in notebook.metadata
    code = [cell for cell in get_cells(path, "code") if cell.source.strip()]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    for output in get_outputs(path):
        assert output.output_type != "error"
        assert output.get("name") != "stderr"
        assert WIDGET_MIME_TYPE not in output.get("data", {})


@parametrize_paths(ALL_NOTEBOOKS)
def test_no_output_is_hidden_from_nbval(path):
    for cell in get_cells(path, "code"):
        assert "NBVAL_" not in cell.source
        assert not [tag for tag in cell.metadata.get("tags", []) if tag.startswith("nbval")]


@parametrize_paths(ALL_NOTEBOOKS)
def test_every_figure_has_alt_text(path):
    for output in get_outputs(path):
        if "image/png" in output.get("data", {}):
            alt = output.metadata.get("image/png", {}).get("alt", "")
            assert len(alt.split()) >= 5, output.data["text/plain"]


@parametrize_paths(LECTURES)
def test_lecture_has_an_explorer_and_a_prediction_question(path):
    texts = [output.get("data", {}).get("text/plain", "") for output in get_outputs(path)]
    assert any(text.startswith("<Explorer: ") for text in texts)
    prose = "\n".join(cell.source for cell in get_cells(path, "markdown"))
    assert re.search(r"\*\*Predict.*?<details>", prose, re.DOTALL)


@parametrize_paths(LECTURES)
def test_lecture_uses_only_supported_slide_types(path):
    slideshow_metadata = [cell.metadata.get("slideshow", {}) for cell in read_notebook(path).cells]
    slide_types = [metadata.get("slide_type") for metadata in slideshow_metadata]
    assert slide_types[0] == "slide"
    assert set(slide_types) <= {None, "slide", "subslide", "fragment", "notes", "skip"}


@parametrize_paths(ALL_NOTEBOOKS)
def test_relative_links_point_to_files_in_the_workspace(path):
    prose = "\n".join(cell.source for cell in get_cells(path, "markdown"))
    prose = re.sub(r"\$\$.*?\$\$|\$.*?\$|```.*?```|`.*?`", "", prose, flags=re.DOTALL)
    links = re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", prose)
    targets = {link: (path.parent / unquote(link)).resolve() for link in links}
    valid_links = [
        link
        for link, target in targets.items()
        if target.exists() and target.is_relative_to(NOTEBOOKS)
    ]
    assert valid_links == list(targets)
