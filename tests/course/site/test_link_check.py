from dimred_lib.course.site.link_check import find_link_errors


def test_broken_links_remote_resources_and_missing_alt_text_are_reported(tmp_path):
    (tmp_path / "a b.html").write_text('<h1 id="top">A</h1>')
    (tmp_path / "index.html").write_text(
        '<a href="a%20b.html#top"></a> <a href="https://example.org"></a> <a href="#"></a>'
        '<a href="a%20b.html#end"></a> <script src="//example.org/x.js"></script> <img src="x.png">'
    )
    assert find_link_errors(tmp_path) == [
        "index.html: the image x.png has no alt text",
        "index.html: //example.org/x.js would load from another host",
        "index.html: the link to a%20b.html#end is broken",
        "index.html: the link to x.png is broken",
    ]
