"""Draw text in any script: with a fallback font, or as a number that a printed key explains."""

import unicodedata
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from matplotlib import font_manager
from matplotlib.legend import Legend
from matplotlib.text import Text


def resolve_fonts(figure: Any) -> None:
    """Add fallback fonts to each text of `figure` that needs them.

    Text that no installed font can draw is replaced by ``[1]``, ``[2]`` and so on, which
    ``figure.substitutes`` records. The entries of legends get the first numbers.
    """
    for legend in list_legends(figure):
        for text in legend.get_texts():
            _resolve_font(text, figure.substitutes)
    for ax in figure.axes:
        for axis in ax.xaxis, ax.yaxis:
            # Tick labels are regenerated at each draw, so a substitute must go to their formatter.
            labels = axis.get_ticklabels()
            if sum(_resolve_font(label, figure.substitutes) for label in labels):
                axis.set_ticks(axis.get_ticklocs(), [label.get_text() for label in labels])
    for text in figure.findobj(lambda artist: isinstance(artist, Text) and artist.get_visible()):
        _resolve_font(text, figure.substitutes)


def list_legends(figure: Any) -> list[Legend]:
    """Return the legends of `figure` and of its subplots."""
    return [*figure.legends, *filter(None, (ax.get_legend() for ax in figure.axes))]


def format_font_key(substitutes: dict[str, str]) -> str:
    """Return the text that explains the substitutes of a figure."""
    lines = [f"{substitute} {original}" for original, substitute in substitutes.items()]
    heading = "No installed font can draw these names, so the figure shows their numbers:"
    return "\n".join([heading, *lines])


def _resolve_font(text: Text, substitutes: dict[str, str]) -> bool:
    """Make `text` drawable, and return whether a part of it was replaced."""
    string = text.get_text()
    if string.isascii():
        return False
    default_path = font_manager.findfont(text.get_fontproperties())
    default_font = font_manager.get_font(default_path)
    families = {
        index: _find_font_family(character)
        for index, character in enumerate(string)
        if unicodedata.category(character) not in ("Cc", "Cf")
        and not default_font.get_char_index(ord(character))
    }
    if fallbacks := list(filter(None, families.values())):
        # A fallback font may have no bold face.
        text.set(family=list(dict.fromkeys([*text.get_fontfamily(), *fallbacks])), weight="normal")
    if undrawable := [index for index, family in families.items() if family is None]:
        start, stop = undrawable[0], undrawable[-1] + 1
        substitute = substitutes.setdefault(string[start:stop], f"[{len(substitutes) + 1}]")
        text.set_text(string[:start] + substitute + string[stop:])
    return bool(undrawable)


@cache
def _find_font_family(character: str) -> str | None:
    """Return the first installed font family that has a glyph for `character`, or None."""
    for font in _list_fonts():
        if ord(character) in _load_code_points(font.fname):
            return font.name
    return None


@cache
def _list_fonts() -> list[font_manager.FontEntry]:
    """List the installed fonts in order of preference: regular weight, then sans-serif."""
    manager = font_manager.fontManager
    # Matplotlib's cache lacks any font that was installed after its first import.
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        with suppress(OSError, RuntimeError):  # matplotlib cannot load bitmap fonts
            manager.addfont(path)
    # A "last resort" font has a placeholder box for every character.
    fonts = [
        font
        for font in manager.ttflist
        if "lastresort" not in font.name.lower().replace(" ", "") and Path(font.fname).exists()
    ]
    return sorted(fonts, key=lambda font: (font.weight != 400, "Sans" not in font.name, font.name))


@cache
def _load_code_points(path: str) -> frozenset[int]:
    return frozenset(font_manager.get_font(path).get_charmap())
