"""A Jupyter server extension that makes JupyterLab load the style sheet of the slides.

JupyterLab searches for ``custom.css`` only in the user's configuration directory, and has no option
to add another. ``jupyter/jupyter_server_config.d/slides.json`` enables the extension.
"""

from pathlib import Path
from typing import Any


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    css_directory = Path(__file__).with_name("jupyter") / "custom"
    server.web_app.settings["static_custom_path"].insert(0, str(css_directory))
