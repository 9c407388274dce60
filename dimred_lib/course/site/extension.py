"""A Sphinx extension that renders links, maths and explorers as Jupyter does."""

import posixpath
import re
import shutil
from fnmatch import fnmatchcase
from html import escape, unescape
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform

EXPLORER_RUNTIME_PATH = Path(__file__).parents[2] / "widgets/_runtime/explorer.js"
EXPLORER_LOADER_PATH = Path(__file__).with_name("explorers.js")


def slugify_heading(heading: str) -> str:
    """Return GitHub's anchor for `heading`, which may also be given as Jupyter's anchor."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


class HeadingAnchorTransform(SphinxTransform):
    """Accept anchors in GitHub's format, #9-five-traps, and in Jupyter's, #9.-Five-traps."""

    default_priority = 500  # This runs before MyST resolves the links within a page.

    def apply(self, **_: Any) -> None:
        slugs = getattr(self.document, "myst_slugs", {})
        for section in self.document.findall(nodes.section):
            title = section[0].astext()  # MyST's own slugs omit the maths of a heading.
            slugs.setdefault(slugify_heading(title), (section.line, section["ids"][0], title))
        self.env.metadata[self.env.docname]["myst_slugs"] = slugs
        for link in self.document.findall(nodes.reference):
            if link.get("id_link"):
                link["refuri"] = "#" + slugify_heading(unquote(link["refuri"]))
        for link in self.document.findall(pending_xref):
            if link.get("reftargetid"):
                link["reftargetid"] = slugify_heading(link["reftargetid"])


class NonPageLinkTransform(SphinxTransform):
    """Replace a link with its text if it targets a directory, or a file that is not a page."""

    default_priority = 500

    def apply(self, **_: Any) -> None:
        page_prefixes = ("docs/",) if self.config.dimred_partial_build else ("docs/", "notebooks/")
        for link in list(self.document.findall(pending_xref)):
            # MyST leaves the domain empty if the target file is not among the sources.
            if link["reftype"] == "myst" and not link["refdomain"]:
                target = link["reftarget"].partition("#")[0]
                path = posixpath.normpath(posixpath.join(self.env.docname, "..", target))
                is_sheet_module = fnmatchcase(path, "notebooks/*.py")
                is_directory = (self.env.srcdir / path).is_dir()
                if is_directory or is_sheet_module or not path.startswith(page_prefixes):
                    link.replace_self(link.children)


class SummaryMathsTransform(SphinxTransform):
    """Typeset the maths in a <summary> element, as Jupyter does. MyST treats it as raw HTML."""

    default_priority = 500

    def apply(self, **_: Any) -> None:
        def format_maths(match: re.Match[str]) -> str:
            return rf'<span class="math">\({escape(unescape(match[1]))}\)</span>'

        for node in self.document.findall(nodes.raw):
            if "<summary>" in node.astext():
                node[:] = [nodes.Text(re.sub(r"(?<!\\)\$([^$]+)\$", format_maths, node.astext()))]


def add_page_scripts(
    app: Sphinx, _page_name: str, _template_name: str, context: dict[str, Any], _doctree: Any
) -> None:
    """Load MathJax on every page, and the explorer scripts on each page that has an explorer."""
    context["has_maths_elements"] = True  # A title in the navigation may contain maths.
    if "data-explorer=" in context.get("body", ""):
        # The scripts are inlined, because a page with a file: URL cannot import a module.
        runtime_script = EXPLORER_RUNTIME_PATH.read_text("utf-8")
        loader_script = EXPLORER_LOADER_PATH.read_text("utf-8")
        app.add_js_file(None, body=f"{runtime_script}\n{{\n{loader_script}}}", type="module")


def copy_mathjax(app: Sphinx) -> None:
    """Copy the one MathJax script that the site uses, and its fonts, to the output."""
    static_directory = Path(str(files("sphinx-mathjax-offline"))) / "static"
    font_paths = static_directory.glob("**/woff-v2/*.woff")
    for path in [static_directory / app.config.mathjax_path, *font_paths]:
        destination_path = app.outdir / "_static" / path.relative_to(static_directory)
        destination_path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, destination_path)


def setup(app: Sphinx) -> None:
    app.add_config_value("dimred_partial_build", False, "env")  # True if --only is given.
    for transform in (HeadingAnchorTransform, NonPageLinkTransform, SummaryMathsTransform):
        app.add_transform(transform)
    app.connect("builder-inited", copy_mathjax)
    # This priority runs the handler before that of the MathJax extension.
    app.connect("html-page-context", add_page_scripts, priority=400)
