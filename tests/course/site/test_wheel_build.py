"""Build lecture 04, the docs and the reference from a wheel, and open them with file: URLs."""

import os
import pkgutil
import re
import subprocess
import sys
import zipfile
from html import unescape
from importlib import import_module

import pytest

import dimred_lib
from dimred_lib.files import ROOT
from tests.support.jupyterlab import DIMRED_COMMAND, TIMEOUT_SECONDS
from tests.support.site import MEASURE_FRAME_SWAPS_SCRIPT, find_page_errors, load_page

# The timeout of the first test includes the build, which is slow on a loaded machine.
pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

LECTURE_PAGE = "notebooks/04-pca.html"
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
DESKTOP = {"viewport": {"width": 1280, "height": 720}}


@pytest.fixture(scope="module")
def site_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("wheel")
    wheel_command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", directory]
    subprocess.run(wheel_command, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(directory.glob("*.whl"))) as wheel:
        wheel.extractall(directory / "installed")
    process = subprocess.run(
        [*DIMRED_COMMAND, "site", "output", "--only", "04"],
        cwd=directory,
        env=os.environ | {"PYTHONPATH": str(directory / "installed")},
        capture_output=True,
        text=True,
    )
    assert (process.returncode, process.stderr) == (0, ""), process.stderr
    return directory / "output"


@pytest.fixture
def open_tab(page, site_directory):
    """Open pages in new browser contexts, and fail on any script error or network request."""
    contexts, errors = [], []

    def block_request(route):
        errors.append(route.request.url)
        route.abort()

    def open_tab(page_name, **context_options):
        contexts.append(page.context.browser.new_context(**context_options))
        tab = contexts[-1].new_page()
        tab.set_default_timeout(1000 * TIMEOUT_SECONDS)
        tab.route("http*://**", block_request)
        tab.on("pageerror", lambda error: errors.append(error))
        load_page(tab, f"{site_directory.as_uri()}/{page_name}")
        return tab

    yield open_tab
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture(scope="module")
def reference_signatures(site_directory):
    """Map the qualified name of each object in the reference to the text of its signature."""
    html = "".join(path.read_text("utf-8") for path in site_directory.glob("reference/*.html"))
    signatures = re.findall(r'<dt class="sig sig-object py" id="([^"]+)">(.*?)</dt>', html, re.S)
    assert len(signatures) == html.count('<dt class="sig ')
    return {name: unescape(re.sub("<[^>]+>", "", element)).strip() for name, element in signatures}


def list_public_names():
    """Return the qualified name of each entry of `__all__`, at its shortest import path."""
    submodules = pkgutil.walk_packages(dimred_lib.__path__, "dimred_lib.")
    module_names = ["dimred_lib", *(info.name for info in submodules if "._" not in info.name)]
    names_by_object = {}
    for module in map(import_module, sorted(module_names, key=len)):
        for name in getattr(module, "__all__", []):
            key = name, id(getattr(module, name))
            names_by_object.setdefault(key, f"{module.__name__}.{name}")
    return set(names_by_object.values())


def is_frame_displayed(explorer, stop_index):
    image = explorer.locator(f"img[src$='/{stop_index}.webp']")
    return image.evaluate("async image => { await image.decode(); return image.naturalWidth > 0 }")


@pytest.mark.parametrize(
    ("page_name", "device", "colour_scheme"),
    [
        (LECTURE_PAGE, DESKTOP, "light"),
        (LECTURE_PAGE, PHONE, "dark"),
        ("notebooks/solutions/04-pca.html", PHONE, "dark"),
        ("reference/1-estimators.html", PHONE, "light"),
        ("reference/5-explorers.html#dimred_lib.widgets.explorer.Explorer", PHONE, "light"),
    ],
)
def test_page_is_accessible_fits_the_viewport_and_typesets_maths(
    open_tab, page_name, device, colour_scheme
):
    tab = open_tab(page_name, color_scheme=colour_scheme, **device)
    assert tab.locator("html").get_attribute("data-theme") == colour_scheme
    assert find_page_errors(tab) == []
    assert "$" not in tab.locator("article").inner_text()


def test_questions_and_sliders_respond_to_keyboard_and_mouse(open_tab):
    tab = open_tab(LECTURE_PAGE, **DESKTOP)
    assert tab.locator("article mjx-container").count() > 100
    option = tab.locator("article details").first
    assert not option.locator("p").first.is_visible()
    option.locator("summary").press("Enter")
    assert option.locator("p").first.is_visible()

    explorer = tab.locator(".dimred-explorer").first
    slider = explorer.get_by_role("slider")
    start_index, last_index = int(slider.input_value()), int(slider.get_attribute("max"))
    slider.press("ArrowRight")
    assert is_frame_displayed(explorer, start_index + 1)
    box = slider.bounding_box()
    slider.hover()
    tab.mouse.down()
    tab.mouse.move(box["x"] + box["width"], box["y"], steps=10)
    tab.mouse.up()
    assert is_frame_displayed(explorer, last_index)
    assert explorer.locator(".dimred-reading").inner_text() == "180"


def test_frames_load_lazily_and_cached_frames_swap_synchronously(open_tab):
    tab, requested_urls = open_tab("index.html", **DESKTOP), []
    tab.on("request", lambda request: requested_urls.append(request.url))
    tab.locator("article dt a").click()
    tab.wait_for_url(f"**/{LECTURE_PAGE}")
    explorers = tab.locator(".dimred-explorer")
    assert len({url for url in requested_urls if url.endswith(".webp")}) == explorers.count() > 0
    assert explorers.first.evaluate(MEASURE_FRAME_SWAPS_SCRIPT)
    assert explorers.first.evaluate(
        """explorer => {
          const [input, image] = ["input", "img"].map(name => explorer.querySelector(name));
          const previousUrl = image.src;
          input.stepDown();
          input.dispatchEvent(new Event("input"));
          return image.src !== previousUrl && image.complete;
        }"""
    )


def test_menu_and_slider_respond_to_touch(open_tab):
    tab = open_tab("index.html", **PHONE)
    tab.locator(".primary-toggle:visible").tap()
    tab.locator(".bd-docs-nav").get_by_role("link", name="04 · Principal").first.tap()
    tab.wait_for_url(f"**/{LECTURE_PAGE}")
    explorer = tab.locator(".dimred-explorer").first
    explorer.get_by_role("slider").tap(position={"x": 2, "y": 15})
    assert is_frame_displayed(explorer, 0)


def test_search_finds_a_lecture_and_a_function(open_tab):
    tab = open_tab("search.html", **DESKTOP)
    for query, expected_url in [("deflation", LECTURE_PAGE), ("load_table", "load_table")]:
        tab.locator("input[name=q]:visible").fill(query)
        with tab.expect_navigation():
            tab.keyboard.press("Enter")
        assert tab.locator(f"#search-results a[href*='{expected_url}']").first.inner_text()


def test_solution_page_has_the_solutions_without_markers(site_directory):
    sheet_html, solution_html = (
        (site_directory / f"notebooks/{name}/04-pca.html").read_text("utf-8")
        for name in ("exercises", "solutions")
    )
    assert "YOUR CODE HERE" in sheet_html
    assert "YOUR CODE HERE" not in solution_html
    assert "BEGIN " not in solution_html
    assert "<title>Solutions 04" in solution_html


def test_site_includes_the_docs_and_excludes_the_sheet_modules(site_directory):
    assert (site_directory / "docs/website.html").is_file()
    assert not list(site_directory.rglob("sheet_*"))


def test_reference_contains_exactly_the_public_names_and_their_methods(reference_signatures):
    public_names = list_public_names()
    method_names = {name for name in reference_signatures if name.rsplit(".", 1)[0] in public_names}
    assert set(reference_signatures) - method_names == public_names
    assert "dimred_lib.exercises.exercise.Exercise.compare" not in method_names  # It is a field.
    explorer_methods = {name for name in method_names if ".widgets." in name}
    assert explorer_methods == {"dimred_lib.widgets.explorer.Explorer.frame"}
    assert not [name for name in reference_signatures if re.search(r"\._|_request|routing", name)]


@pytest.mark.parametrize(
    ("estimator", "extra_methods"),
    [
        ("PCA", {"inverse_transform", "partial_fit"}),
        ("TruncatedSVD", {"inverse_transform"}),
        ("NMF", {"inverse_transform"}),
        ("LLE", set()),
    ],
)
def test_reference_lists_the_methods_of_an_estimator(
    reference_signatures, estimator, extra_methods
):
    prefix = f"dimred_lib.{estimator}."
    actual = {name.removeprefix(prefix) for name in reference_signatures if name.startswith(prefix)}
    assert actual == {"fit", "fit_transform", "transform"} | extra_methods


def test_reference_shows_the_attributes_of_each_estimator(site_directory):
    html = (site_directory / "reference/1-estimators.html").read_text("utf-8")
    assert len(re.findall(r'<dt class="field-\w+">Attributes', html)) == len(dimred_lib.__all__)
    assert "<strong>explained_variance_ratio_</strong>" in html


def test_signatures_show_defaults_without_annotations_or_reprs(reference_signatures):
    assert "PCA(n_components=None, *, whiten=False)" in reference_signatures["dimred_lib.PCA"]
    assert "compare=close," in reference_signatures["dimred_lib.exercises.exercise.Exercise"]
    assert not [text for text in reference_signatures.values() if re.search("[<→]|: ", text)]


def test_functions_and_classes_link_to_their_source(reference_signatures, site_directory):
    names = [name for name in list_public_names() if callable(pkgutil.resolve_name(name))]
    names += [f"dimred_lib.{estimator}.transform" for estimator in dimred_lib.__all__]
    assert not [name for name in names if "[source]" not in reference_signatures[name]]
    assert not (site_directory / "_modules/sklearn").exists()
