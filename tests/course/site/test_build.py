"""Build a minimal course with valid and invalid content once, and inspect it in a browser."""

from types import SimpleNamespace

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from dimred_lib.course.site import build
from dimred_lib.course.site.errors import SiteError
from tests.support.files import write_file_list
from tests.support.site import find_page_errors, load_page

pytestmark = pytest.mark.slow

PRIVATE_FILES = [
    "docs/results/private.md",
    "docs/private.md",
    "notebooks/private.ipynb",
    "notebooks/solutions/private.ipynb",
]
MARKDOWN_SOURCE = """# 01 · Lines

**What is a slope?**

## 2. Keeping $k$ axes

[As in Jupyter](#3.-Signs-are-free)

<details><summary>When $a < b$</summary>

Then $b > a$.

</details>

## 3. Signs are free
"""
EXPLORER_SOURCE = """
from dimred_lib.plots.style import panels
from dimred_lib.widgets.explorer import Explorer, Picker, Slider

figure, (ax,) = panels(alt='A "line" </script> & <b>more</b>', size=(2, 1))
(line,) = ax.plot([0, 1], [0, 1])

def draw(slope, colour):
    line.set(ydata=[0, slope / 200], color="red" if colour == "red" else "blue")
    return [line]

open("saved-by-the-lecture.txt", "w").close()
Explorer(figure, draw, slope=Slider("slope", range(200), 7),
         colour=Picker("colour", ["red", "<i>blue</i>"], "red"))
"""
WIDE_TABLE_SOURCE = "import pandas as pd\npd.DataFrame([[1.5] * 19] * 2).add_prefix('a long name ')"
VALID_DOCS_PAGE = """# Symptoms

- [GitHub's form](../notebooks/01-lines.ipynb#3-signs-are-free)
- [Jupyter's form](../notebooks/01-lines.ipynb#3.-Signs-are-free)
- [With maths](../notebooks/01-lines.ipynb#2-keeping-k-axes)
- [The tests](../tests/course/site/test_build.py), [the notebooks](../notebooks/) and
  [the checks](../notebooks/solutions/sheet_01_lines.py)
"""
INVALID_DOCS_PAGE = """# Mistakes

[No such heading](../notebooks/01-lines.ipynb#nowhere), [no such page](../notebooks/02-none.ipynb),
$\\nosuchcommand$ and $x^$.
"""


def write_course(directory, *cells, **docs_pages):
    (directory / "notebooks/solutions").mkdir(parents=True)
    (directory / "docs").mkdir()
    kernelspec = {"name": "python3", "display_name": "Python", "language": "python"}
    notebook = new_notebook(cells=list(cells), metadata={"kernelspec": kernelspec})
    nbformat.write(notebook, directory / "notebooks/01-lines.ipynb")
    (directory / "notebooks/solutions/sheet_01_lines.py").write_text("EXERCISES = []\n")
    for name, text in docs_pages.items():
        (directory / f"docs/{name}.md").write_text(text, "utf-8")
    write_file_list(directory)
    for name in PRIVATE_FILES:
        (directory / name).parent.mkdir(exist_ok=True)
        (directory / name).write_text("# Private\n")
    return directory


@pytest.fixture(scope="module")
def build_result(tmp_path_factory):
    course_directory = write_course(
        tmp_path_factory.mktemp("course"),
        new_markdown_cell(MARKDOWN_SOURCE),
        new_code_cell(EXPLORER_SOURCE),
        new_code_cell(WIDE_TABLE_SOURCE),
        symptoms=VALID_DOCS_PAGE,
        invalid=INVALID_DOCS_PAGE,
    )
    build_directory = tmp_path_factory.mktemp("a directory with spaces")
    with pytest.MonkeyPatch.context() as patch:
        # The API reference does not depend on the course, and test_wheel_build.py covers it.
        patch.setattr(build, "REFERENCE_DIRECTORY", tmp_path_factory.mktemp("empty"))
        site_directory, errors = build.build_site(course_directory, build_directory)
    return SimpleNamespace(
        course_directory=course_directory, site_directory=site_directory, errors=errors
    )


def test_unlisted_files_are_not_published(build_result):
    assert list(build_result.site_directory.rglob("*private*")) == []
    assert (build_result.site_directory / "docs/symptoms.html").is_file()


@pytest.fixture
def site_url(build_result):
    return build_result.site_directory.as_uri()


def test_errors_are_reported_for_the_invalid_page_only(build_result):
    errors = build_result.errors
    assert all(error.startswith("docs/invalid.") for error in errors), errors
    assert any("nowhere" in error for error in errors)
    assert any("02-none" in error for error in errors)


def test_lecture_writes_no_file_into_the_course_directory(build_result):
    assert not list(build_result.course_directory.rglob("saved-by-the-lecture.txt"))


def test_sheet_module_is_not_copied_even_if_a_page_links_to_it(build_result):
    assert not list(build_result.site_directory.rglob("sheet_*"))


def test_invalid_maths_is_detected(page, site_url):
    load_page(page, f"{site_url}/docs/invalid.html")
    assert {"\\nosuchcommand"} < set(find_page_errors(page))


@pytest.mark.parametrize(
    ("page_name", "link_text", "expected_heading"),
    [
        ("docs/symptoms", "GitHub's form", "3. Signs"),
        ("docs/symptoms", "Jupyter's form", "3. Signs"),
        ("docs/symptoms", "With maths", "2. Keeping"),
        ("notebooks/01-lines", "As in Jupyter", "3. Signs"),
    ],
)
def test_anchor_link_targets_its_heading(page, site_url, page_name, link_text, expected_heading):
    page.goto(f"{site_url}/{page_name}.html")
    page.get_by_role("link", name=link_text).click()
    assert page.locator(":target > h2").text_content().startswith(expected_heading)


def test_docs_are_in_the_navigation_and_non_page_links_become_text(page, site_url):
    page.goto(f"{site_url}/index.html")
    assert "What is a slope?" in page.locator("article").inner_text()
    page.locator(".bd-docs-nav").get_by_role("link", name="Symptoms").click()
    last_item = page.locator("article li").last
    assert last_item.inner_text() == "The tests, the notebooks and the checks"
    assert last_item.locator("a").count() == 0


def test_summary_maths_is_typeset_and_a_wide_table_is_accessible(page, site_url):
    page.emulate_media(color_scheme="dark")
    load_page(page, f"{site_url}/notebooks/01-lines.html")
    assert page.locator("article summary mjx-container").count() == 1
    assert find_page_errors(page) == []


def test_two_controls_are_subsampled_and_their_text_is_escaped(page, site_url):
    load_page(page, f"{site_url}/notebooks/01-lines.html")
    image = page.locator(".dimred-explorer img")
    assert image.get_attribute("alt") == 'A "line" </script> & <b>more</b>'
    assert page.locator(".dimred-reading").inner_text() == "7"
    assert page.get_by_text("In the notebook, these controls have more stops.").is_visible()
    page.get_by_role("slider").press("End")
    page.get_by_role("combobox").select_option(label="<i>blue</i>")
    page.locator(".dimred-explorer img[src$='/79-1.webp']").wait_for()
    assert page.locator(".dimred-reading").inner_text() == "199"


def test_error_names_the_failing_lecture(tmp_path):
    with pytest.raises(SiteError, match=r"(?s)01-lines.ipynb failed.*ZeroDivisionError"):
        build.build_site(write_course(tmp_path / "course", new_code_cell("1 / 0")), tmp_path)
