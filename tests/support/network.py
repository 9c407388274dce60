"""Assert that a JupyterLab page works offline."""

from contextlib import contextmanager


@contextmanager
def assert_no_external_requests(lab):
    """Assert that, within the block, the page requests URLs of its own server only."""
    urls = []

    def record_request(request):
        urls.append(request.url)

    lab.page.on("request", record_request)
    try:
        yield
    finally:
        lab.page.remove_listener("request", record_request)
    external_urls = [url for url in urls if not url.startswith((lab.url, "data:", "blob:"))]
    assert not external_urls, f"the page requested {external_urls}"
