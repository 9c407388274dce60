"""End-to-end tests of the lectures as slide decks, in JupyterLab, in Chromium at 1280 × 720."""

import nbformat
import pytest
from nbformat import v4
from playwright.sync_api import expect

from dimred_lib.files import NOTEBOOKS
from tests.support.network import assert_no_external_requests
from tests.support.slides import (
    close_presentation,
    get_active_cell_index,
    iter_slides,
    load_presentation_page,
    open_without_kernel,
    press_navigation_key,
    start_presentation,
)

pytestmark = pytest.mark.slow

CURRENT_SLIDE = ".jp-deck-mod-onscreen"


@pytest.fixture(autouse=True)
def close_notebook_after_test(lab):
    yield
    close_presentation(lab)
    lab.stop_kernels()


@pytest.fixture(scope="module")
def static_lab(lab):
    """One JupyterLab page, shared by the tests that need no kernel."""
    load_presentation_page(lab)
    return lab


def verify_live_explorer(lab, explorer):
    """Assert that an arrow key moves the slider, and that Enter and Escape toggle the code."""
    slider, image = explorer.get_by_role("slider").first, explorer.get_by_role("img")
    initial_screenshot, initial_indices = image.screenshot(), explorer.get_attribute("data-shown")
    slider.press("ArrowRight")
    expect(explorer).not_to_have_attribute("data-shown", initial_indices)
    assert image.screenshot() != initial_screenshot
    editor = lab.page.locator(".jp-mod-active .cm-content")
    expect(editor).not_to_be_in_viewport()
    lab.page.keyboard.press("Escape")
    lab.page.keyboard.press("Enter")
    expect(editor).to_be_in_viewport()
    lab.page.keyboard.press("Escape")
    expect(editor).not_to_be_in_viewport()
    slider.focus()  # Space must advance the deck even while the slider has the focus.


def present_markdown(lab, *sources):
    """Present a notebook that has one slide for each Markdown source."""
    metadata = {"slideshow": {"slide_type": "slide"}}
    cells = [v4.new_markdown_cell(source, metadata=metadata) for source in sources]
    nbformat.write(v4.new_notebook(cells=cells), lab.directory / "markdown.ipynb")
    open_without_kernel(lab, "markdown.ipynb")
    start_presentation(lab)


def test_executed_lecture_is_presented_offline_with_live_explorers_and_no_overflow(lab):
    explorer_count = 0
    with assert_no_external_requests(lab):
        lab.open_notebook("04-pca.ipynb")
        lab.run_command("notebook:run-all-cells")
        lab.activate_cell(0)
        start_presentation(lab)
        for slide in iter_slides(lab):
            assert not slide["errors"], slide
            for explorer in lab.page.locator(f"{CURRENT_SLIDE} .dimred-explorer").all():
                verify_live_explorer(lab, explorer)
                assert get_active_cell_index(lab) == slide["cell_indices"][-1]
                explorer_count += 1
    cells = nbformat.read(NOTEBOOKS / "04-pca.ipynb", 4).cells
    assert explorer_count == sum("<Explorer: " in str(cell.get("outputs")) for cell in cells) > 0


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_every_slide_is_reachable_and_fits_the_viewport(static_lab, path):
    open_without_kernel(static_lab, path.name)
    start_presentation(static_lab)
    slides = list(iter_slides(static_lab))
    assert [slide for slide in slides if slide["errors"]] == []
    expected_indices = [
        index
        for index, cell in enumerate(nbformat.read(path, 4).cells)
        if cell.metadata.get("slideshow", {}).get("slide_type") not in ("notes", "skip")
    ]
    assert [index for slide in slides for index in slide["cell_indices"]] == expected_indices


def test_font_size_is_28_px_and_page_and_arrow_keys_navigate(static_lab):
    present_markdown(static_lab, "one", "two", "three")
    paragraph = static_lab.page.locator(f"{CURRENT_SLIDE} p")
    expect(paragraph).to_have_css("font-size", "28px")
    for key, expected_text in [
        ("PageDown", "two"),
        ("ArrowRight", "three"),
        ("PageUp", "two"),
        ("ArrowLeft", "one"),
    ]:
        press_navigation_key(static_lab, key)
        expect(paragraph).to_have_text(expected_text)


def test_slide_inspection_detects_overflow_and_maths_errors(static_lab):
    sources_by_error = {
        "too tall": "<details><summary>Open</summary>\n\n" + "line\n\n" * 20 + "</details>",
        "too wide": "$$" + "x + " * 40 + "x$$",
        "unknown command": r"$\nosuchcommand x$",
        "maths error": r"$x^1^2$",
    }
    present_markdown(static_lab, "Valid, with $x^2$.", *sources_by_error.values())
    valid_slide, *invalid_slides = iter_slides(static_lab)
    assert not valid_slide["errors"]
    for expected_error, slide in zip(sources_by_error, invalid_slides, strict=True):
        assert expected_error in "; ".join(slide["errors"])
