"""Plot functions, which take arrays and return a matplotlib figure.

Every plot function requires a ``title``, which states what the figure shows, and ``alt`` text for
screen readers. Where an argument is a dict, each item is drawn as a panel, line or row of images
that is labelled with its key.

Two pandas objects that describe the same points are matched by their index labels, and anything
else by position. Text is drawn with an installed font that has its characters. If there is none,
the figure shows numbers such as ``[1]``, and the function prints their key.
"""

from dimred_lib.plots._drawing.charts import bars, curves, images, matrices, scatter
from dimred_lib.plots._drawing.geometry import biplot, directions, residuals, seen_from

__all__ = [
    "bars",
    "biplot",
    "curves",
    "directions",
    "images",
    "matrices",
    "residuals",
    "scatter",
    "seen_from",
]
