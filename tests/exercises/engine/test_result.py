"""The notebook representation of a result."""

from dimred_lib.exercises._engine.result import Result, Status


def test_html_in_the_name_and_the_message_is_escaped():
    html = Result("<b>", Status.WRONG, "<i> `<u>`\n<script>")._build_mime_bundle()["text/html"]
    assert not any(tag in html for tag in ("<b>", "<i>", "<u>", "<script>"))
