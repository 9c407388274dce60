"""The kernel side of an explorer's widget, which responds to frame requests from explorer.js."""

import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import traitlets

INTERRUPT_MESSAGE = "The kernel was interrupted. Move a control, or run the cells again."


class ExplorerWidget(anywidget.AnyWidget):
    """A widget that serves `render_frame(indices)`, the JPEG for one stop index per control."""

    _esm = Path(__file__).with_name("explorer.js")
    _css = Path(__file__).with_name("explorer.css")

    controls = traitlets.List[dict[str, Any]]().tag(sync=True)
    alt = traitlets.Unicode().tag(sync=True)
    # A PNG. It is part of the widget's state, because a busy kernel cannot respond to a request.
    initial_frame = traitlets.Bytes().tag(sync=True)

    def __init__(self, render_frame: Callable[[list[int]], bytes], **state: Any) -> None:
        super().__init__(**state)
        self._render_frame = render_frame
        self._last_response: tuple[dict[str, str], list[bytes]] = ({}, [])
        self.on_msg(self._handle_request)

    def _handle_request(self, _widget: Any, request: dict[str, Any], _buffers: Any) -> None:
        # A retry has the id of the original request, and receives the cached response.
        if self._last_response[0].get("id") != request["id"]:
            self._last_response = self._build_response(request)
        # JupyterLab can run this handler in a subshell thread, which outlives the user namespace
        # during kernel shutdown. The resulting NameError would mislead. Without a response, the
        # browser's next retry reports that the kernel has stopped.
        if threading.main_thread().is_alive():
            self.send(*self._last_response)

    def _build_response(self, request: dict[str, Any]) -> tuple[dict[str, str], list[bytes]]:
        """Return the content and the binary buffers of a message with the frame or an error."""
        content = {"id": request["id"]}
        try:
            return content, [self._render_frame(request["indices"])]
        except KeyboardInterrupt:
            return content | {"error": INTERRUPT_MESSAGE}, []
        except Exception as error:  # Jupyter would write it to a log that the user does not see.
            return content | {"error": traceback.format_exception_only(error)[-1]}, []
