"""The command-line interface of `dimred site`."""

import argparse
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from dimred_lib.course.contents import report_unlisted_files
from dimred_lib.course.site.errors import SiteError
from dimred_lib.course.site.manifest import update_output_directory, validate_output_directory
from dimred_lib.files import ROOT

SITE_EXTRA_MODULES = ("sphinx", "myst_nb", "sphinx_book_theme", "sphinx-mathjax-offline")


def main(arguments: list[str]) -> int:
    """Build the site, and return the exit status."""
    parser = argparse.ArgumentParser(
        prog="dimred site", description="Build the course as a static website."
    )
    parser.add_argument(
        "output_directory",
        type=Path,
        metavar="OUT_DIR",
        help="a new or empty directory, or an earlier build",
    )
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        dest="lecture_prefixes",
        metavar="LECTURE",
        help="build only this lecture, such as 04, with its sheet; may be repeated",
    )
    options = parser.parse_args(arguments)
    if not all(map(find_spec, SITE_EXTRA_MODULES)):
        parser.error(
            'this command requires the extra "site". In the course\'s directory, run '
            '`uv sync --extra site` or `pip install ".[site]"`.'
        )
    from dimred_lib.course.site.build import build_site

    output_directory = options.output_directory.expanduser().resolve()
    try:
        validate_output_directory(output_directory)
        report_unlisted_files(ROOT, "notebooks/**/*.ipynb", "docs/**/*.md")
        with tempfile.TemporaryDirectory(prefix="dimred-site-") as build_directory:
            site_directory, errors = build_site(
                ROOT, Path(build_directory), options.lecture_prefixes
            )
            size_bytes = update_output_directory(site_directory, output_directory)
    except (SiteError, OSError) as error:
        print(f"dimred site: {error}", file=sys.stderr)
        return 1
    print(f"Wrote {size_bytes / 1e6:.0f} MB. Open {(output_directory / 'index.html').as_uri()}")
    if errors:
        print("The site has errors:", *errors, sep="\n", file=sys.stderr)
    return 1 if errors else 0
