"""Check a built site for broken links, images without alt text, and resources on other hosts."""

from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit


class _ParsedPage(HTMLParser):
    """The element ids and the URLs in one HTML file."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.element_ids = {""}  # An empty fragment refers to the top of the page.
        self.link_urls: set[str] = set()
        self.resource_urls: set[str] = set()  # The browser fetches these when it loads the page.
        self.images_without_alt: list[str] = []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        self.element_ids.add(attributes.get("id", ""))
        if url := attributes.get("href") or attributes.get("src"):
            (self.link_urls if tag == "a" else self.resource_urls).add(url)
        if tag == "img" and not attributes.get("alt"):
            self.images_without_alt.append(attributes.get("src", "")[:80])


def find_link_errors(site_directory: Path) -> list[str]:
    """Return one message for each error, prefixed with the relative path of its page."""
    site_directory = site_directory.resolve()
    pages = {
        path: _ParsedPage(path)
        for path in sorted(site_directory.rglob("*.html"))
        if not path.is_relative_to(site_directory / "_static")
    }
    return [
        f"{path.relative_to(site_directory).as_posix()}: {error}"
        for path in pages
        for error in _find_page_link_errors(path, pages)
    ]


def _find_page_link_errors(path: Path, pages: dict[Path, _ParsedPage]) -> list[str]:
    page = pages[path]
    errors = [f"the image {url} has no alt text" for url in page.images_without_alt]
    for url in sorted(page.link_urls | page.resource_urls):
        parts = urlsplit(url)
        if parts.netloc and url in page.resource_urls:
            errors.append(f"{url} would load from another host")
        elif not parts.scheme and not parts.netloc:
            target = (path.parent / unquote(parts.path)).resolve() if parts.path else path
            fragment = unquote(parts.fragment)
            is_anchor_missing = target in pages and fragment not in pages[target].element_ids
            if is_anchor_missing or not target.is_file():
                errors.append(f"the link to {url} is broken")
    return errors
