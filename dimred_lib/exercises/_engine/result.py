"""The objects that the learner's functions return, and their text and notebook representations."""

import html
import re
from dataclasses import dataclass
from enum import Enum


class Status(Enum):
    """The status of an answer. The symbol identifies it without relying on the colour."""

    PASSED = "✓", "0, 158, 115"
    WRONG = "✗", "213, 94, 0"
    NOT_ATTEMPTED = "○", "128, 128, 128"

    def __init__(self, symbol: str, rgb: str) -> None:
        self.symbol = symbol
        self.rgb = rgb


class _Displayable:
    def _ipython_display_(self) -> None:
        # This emits display_data. nbgrader would parse an execute_result as a partial grade.
        from IPython.display import display

        display({"text/plain": repr(self), **self._build_mime_bundle()}, raw=True)

    def _build_mime_bundle(self) -> dict[str, str]:
        raise NotImplementedError


@dataclass(frozen=True, repr=False)
class Result(_Displayable):
    """The result of a check.

    The first line of `message` is rendered as text, and any further lines as preformatted code.
    """

    name: str
    status: Status
    message: str

    @property
    def passed(self) -> bool:
        return self.status is Status.PASSED

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"{self.status.symbol} {self.name}: {self.message}"

    def _build_mime_bundle(self) -> dict[str, str]:
        summary, _, details = html.escape(self.message).partition("\n")
        summary = re.sub(r"`([^`]+)`", r"<code>\1</code>", summary)
        if details:
            details = f'<pre style="margin: 0.5em 0 0; background: transparent">{details}</pre>'
        # The background is translucent and the text colour is inherited, to suit any theme.
        rgb = self.status.rgb
        style = (
            f"border-left: 4px solid rgb({rgb}); background-color: rgba({rgb}, 0.12); "
            "padding: 0.5em 0.8em"
        )
        heading = f"<strong>{self.status.symbol} {html.escape(self.name)}</strong>"
        return {"text/html": f'<div style="{style}">{heading}: {summary}{details}</div>'}


@dataclass(frozen=True, repr=False)
class Note(_Displayable):
    """A hint, a solution or a progress summary, in Markdown."""

    text: str

    def __repr__(self) -> str:
        return self.text

    def _build_mime_bundle(self) -> dict[str, str]:
        return {"text/markdown": self.text}


def join_messages(*messages: str | None) -> str:
    """Join the first lines of `messages` into one line, and put their further lines below it."""
    parts = [message.partition("\n") for message in messages if message]
    summary = " ".join(first_line for first_line, _, _ in parts if first_line)
    return "\n".join([summary, *(details for _, _, details in parts if details)])
