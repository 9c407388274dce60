"""A Jupyter server extension that saves each explorer as its static image.

A saved widget view refers to a model in a kernel that no longer exists when the notebook is
reopened, and JupyterLab then displays an error instead of the image. The pre-save hook removes that
reference. ``course/jupyter/jupyter_server_config.d/dimred.json`` enables the extension.
"""

from typing import Any

WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"


def strip_widget_views(notebook: dict[str, Any]) -> None:
    """Remove the widget view from each explorer's output, in place. Other widgets are unchanged."""
    for cell in notebook.get("cells", []):
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            if "".join(data.get("text/plain", "")).startswith("<Explorer: "):
                data.pop(WIDGET_MIME_TYPE, None)


def _handle_pre_save(model: dict[str, Any], **_: Any) -> None:
    if model.get("type") == "notebook" and isinstance(model.get("content"), dict):
        strip_widget_views(model["content"])


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(_handle_pre_save)
