"""The last step of every plot function, after which the layout of the figure does not change."""

from collections.abc import Sequence

from dimred_lib.plots._drawing.annotation import PointLabels, add_labels, move_labels
from dimred_lib.plots._drawing.fonts import format_font_key, list_legends, resolve_fonts
from dimred_lib.plots.style import AltTextFigure

MAX_LEGEND_WIDTH_RATIO = 0.3  # of the figure's width; the figure grows by the excess


def finish_figure(figure: AltTextFigure, labels: Sequence[PointLabels] = ()) -> AltTextFigure:
    """Resolve the fonts, make room for a wide legend, and label points. Return `figure`."""
    texts = [add_labels(point_labels) for point_labels in labels]
    resolve_fonts(figure)
    for legend in list_legends(figure):
        excess = legend.get_window_extent().width - MAX_LEGEND_WIDTH_RATIO * figure.bbox.width
        figure.set_figwidth(figure.get_figwidth() + max(0, round(excess)) / figure.dpi)
    for point_labels, label_texts in zip(labels, texts, strict=True):
        if label_texts:
            move_labels(point_labels, label_texts)
    if figure.substitutes:
        print(format_font_key(figure.substitutes))
    return figure
