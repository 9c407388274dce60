"""Build the whole website, load every page, and move a control of every explorer."""

import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.harness import Row
from tests.support.jupyterlab import DIMRED_COMMAND, open_browser_page
from tests.support.site import MEASURE_FRAME_SWAPS_SCRIPT, find_page_errors, load_page

MAX_SITE_BYTES = 150e6


def run_benchmarks() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as directory:
        site_directory = Path(directory)
        start = time.perf_counter()
        process = subprocess.run([*DIMRED_COMMAND, "site", directory], stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - start
        byte_count = sum(p.stat().st_size for p in site_directory.rglob("*") if p.is_file())
        frame_count = len(list(site_directory.rglob("*.webp")))
        yield Row(
            "`dimred site`, the whole course",
            seconds,
            max_seconds=600,
            accuracy=f"{byte_count / 1e6:.0f} MB, {frame_count:,} frames, "
            + ("with errors" if process.returncode else "no warning or broken link"),
            is_accurate=byte_count <= MAX_SITE_BYTES and not process.returncode,
        )
        yield from _time_pages(site_directory)


def _time_pages(site_directory: Path) -> Iterator[Row]:
    excluded_directories = {site_directory / "_static", site_directory / "_modules"}
    paths = sorted(
        path
        for path in site_directory.rglob("*.html")
        if excluded_directories.isdisjoint(path.parents)
    )
    load_seconds, swap_seconds, decode_seconds, failed_pages = [], [], [], []
    with open_browser_page() as page:
        for path in paths:
            start = time.perf_counter()
            load_page(page, path.as_uri())
            load_seconds.append(time.perf_counter() - start)
            if find_page_errors(page):
                failed_pages.append(path.relative_to(site_directory).as_posix())
            for explorer in page.locator(".dimred-explorer").all():
                explorer.scroll_into_view_if_needed()
                swaps, decodes = zip(*explorer.evaluate(MEASURE_FRAME_SWAPS_SCRIPT), strict=True)
                swap_seconds.append(median(swaps))
                decode_seconds.append(median(decodes))
    yield Row(
        f"Open a page and typeset it, the slowest of {len(paths)}",
        max(load_seconds),
        accuracy=f"errors on {', '.join(failed_pages)}"
        if failed_pages
        else "no maths error or axe-core violation",
        is_accurate=not failed_pages,
    )
    yield Row(
        f"Show a loaded frame, the slowest of {len(swap_seconds)} explorers",
        max(swap_seconds),
        max_seconds=1 / 60,
        accuracy=f"decoding a frame takes up to {1000 * max(decode_seconds):.0f} ms",
    )
