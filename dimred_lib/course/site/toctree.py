"""Write the index pages, whose toctrees define the navigation of the site."""

import re
from pathlib import Path

import nbformat

SHEET_DIRECTORY_NAMES = ["exercises", "solutions"]  # Subdirectories of notebooks/.
# The navigation lists these pages under "Look up", and the other pages of docs/ under "Guides".
LOOKUP_PAGES = ["docs/glossary.md", "docs/which-method.md", "docs/symptoms.md"]

INTRODUCTION = """\
# Dimensionality reduction, derived

A course of lectures that derive each method, from the idea to the maths to a few lines of NumPy,
and then show where it fails. It needs a little Python, and first-year linear algebra and calculus.

Nothing needs installing to read it here. Open an answer to each **Predict** question before you
read on, and move the sliders by mouse, by touch or with the arrow keys. To run the code, and to
have your exercises checked, use the course's notebooks.
"""


def write_index_pages(source_directory: Path) -> None:
    """Add the home page, and an index of each sheet directory, to `source_directory`."""

    def find_pages(pattern: str) -> list[str]:
        paths = source_directory.glob(pattern)
        return sorted(path.relative_to(source_directory).as_posix() for path in paths)

    def write_page(filename: str, *blocks: str) -> None:
        (source_directory / filename).write_text("\n\n".join(blocks) + "\n", "utf-8")

    for name in SHEET_DIRECTORY_NAMES:
        if sheet_pages := find_pages(f"notebooks/{name}/*.ipynb"):
            toctree = _format_toctree(sheet_pages, ":maxdepth: 1")
            write_page(f"{name}.md", f"# {name.capitalize()}", toctree)
    lecture_pages, docs_pages = find_pages("notebooks/*.ipynb"), find_pages("docs/**/*.md")
    guide_pages = [page for page in docs_pages if page not in LOOKUP_PAGES]
    pages_by_caption = {
        "Lectures": lecture_pages,
        "Practise": find_pages("*.md"),
        "Look up": [page for page in LOOKUP_PAGES if page in docs_pages],
        "Library": find_pages("reference/*.rst"),
        "Guides": guide_pages + find_pages("data/*.md"),
    }
    entries = [_format_lecture_entry(source_directory, page) for page in lecture_pages]
    toctrees = [
        _format_toctree(pages, f":caption: {caption}", ":hidden:")
        for caption, pages in pages_by_caption.items()
        if pages
    ]
    write_page("index.md", INTRODUCTION, *entries, *toctrees)


def _format_toctree(pages: list[str], *options: str) -> str:
    return "\n".join(["```{toctree}", *options, "", *pages, "```"])


def _format_lecture_entry(source_directory: Path, lecture_page: str) -> str:
    """Return a definition list item: the lecture, its bold opening question and its sheets."""
    first_cell = nbformat.read(source_directory / lecture_page, as_version=4).cells[0]
    question_match = re.search(r"^\*\*(.+)\*\*$", first_cell.source, re.MULTILINE)
    question = question_match[1] if question_match else ""
    sheet_links = [
        f"[{name.capitalize()}](<{page}>)"
        for name in SHEET_DIRECTORY_NAMES
        if (source_directory / (page := f"notebooks/{name}/{Path(lecture_page).name}")).exists()
    ]
    return f"[](<{lecture_page}>)\n: {question} {' · '.join(sheet_links)}"
