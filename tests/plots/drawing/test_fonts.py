"""Test text that the default font cannot draw. Matplotlib warns when it draws a box instead."""

import pandas as pd
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager

from dimred_lib import plots
from dimred_lib.plots._drawing import fonts

pytestmark = pytest.mark.filterwarnings("error")
TEXT_OPTIONS = {"title": "Title 東京", "alt": "Alt text."}
NAMES = ["大阪", "東京"]


@pytest.fixture
def installed_paths(monkeypatch):
    """Hide all fonts but the default one, and return the list of the system's font files."""
    manager, paths = font_manager.fontManager, []
    default_fonts = [font for font in manager.ttflist if font.name.startswith(("DejaVu", "Last"))]
    monkeypatch.setattr(manager, "ttflist", default_fonts)
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: paths)
    cached_functions = fonts._find_font_family, fonts._list_fonts
    for function in cached_functions:
        function.cache_clear()
    yield paths
    for function in cached_functions:
        function.cache_clear()


def write_font(path, characters):
    builder = FontBuilder(1000)
    glyph_names = [".notdef", "glyph"]
    builder.setupGlyphOrder(glyph_names)
    builder.setupCharacterMap(dict.fromkeys(map(ord, characters), "glyph"))
    builder.setupGlyf({name: TTGlyphPen(None).glyph() for name in glyph_names})
    builder.setupHorizontalMetrics(dict.fromkeys(glyph_names, (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Test Gothic", "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)
    return str(path)


def draw_figures():
    """Return the legend entries, annotations and tick labels that are drawn for NAMES."""
    scatter = plots.scatter([[0, 0], [1, 1]], NAMES, names=dict(enumerate(NAMES)), **TEXT_OPTIONS)
    bars = plots.bars(pd.Series([1, 2], NAMES), axis="東京", **TEXT_OPTIONS)
    for figure in scatter, bars:
        figure.canvas.draw()
    (scatter_ax,), (bars_ax,) = scatter.axes, bars.axes
    text_lists = scatter_ax.get_legend().get_texts(), scatter_ax.texts, bars_ax.get_yticklabels()
    return [[text.get_text() for text in texts] for texts in text_lists]


def test_installed_font_is_used_as_a_fallback(installed_paths, tmp_path, capsys, caplog):
    installed_paths.append(write_font(tmp_path / "test.ttf", "".join(NAMES)))
    assert draw_figures() == [NAMES] * 3
    assert capsys.readouterr().out == caplog.text == ""


def test_names_are_numbered_with_a_printed_key_if_no_font_has_them(installed_paths, capsys):
    assert draw_figures() == [["[1]", "[2]"]] * 3
    assert capsys.readouterr().out.count("\n[1] 大阪\n[2] 東京\n") == 2
