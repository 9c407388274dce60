"""Create and label figures in the style of the course."""

import base64
import io
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from dimred_lib.plots._drawing.theme import FONT_SIZE, PALETTE, SMALL_FONT_SIZE

__all__ = ["label", "panels"]


class AltTextFigure(Figure):
    """A matplotlib figure that a notebook displays as a PNG with alt text.

    Attributes
    ----------
    alt : str
        The description of the figure for screen readers.
    substitutes : dict of str to str
        The number, such as ``"[1]"``, that is drawn for each text that no installed font has.
    """

    alt = ""
    substitutes: dict[str, str]

    def __repr__(self) -> str:
        return f"<Figure: {self.alt}>"

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        png = io.BytesIO()
        self.savefig(png, format="png", dpi=self.dpi, metadata={"Software": None})
        data = {"image/png": base64.b64encode(png.getvalue()).decode(), "text/plain": repr(self)}
        return data, {"image/png": {"alt": self.alt}}


def panels(
    columns: int = 1,
    rows: int = 1,
    *,
    alt: str,
    title: str = "",
    size: tuple[float, float] | None = None,
    widths: Sequence[float] | None = None,
) -> tuple[AltTextFigure, list[Axes]]:
    """Create a figure with a grid of subplots in the style of the course.

    The figure is not registered with pyplot and no ``rcParams`` are set, so other plots are
    unaffected.

    Parameters
    ----------
    columns : int, default=1
        The number of columns of subplots.
    rows : int, default=1
        The number of rows of subplots.
    alt : str
        The description of the figure for screen readers.
    title : str, default=""
        The title of the figure. It is drawn literally, not parsed as mathtext.
    size : (float, float), optional
        The width and height in inches. The default is (7.5, 4.2) for one column and (10, 4.2)
        for more.
    widths : sequence of float, optional
        The relative widths of the columns. They are equal by default.

    Returns
    -------
    figure : matplotlib.figure.Figure
        The figure, which a notebook displays as a PNG. Its attribute ``alt`` is the alt text.
    axes : list of matplotlib.axes.Axes
        The subplots in row-major order.

    Examples
    --------
    >>> from dimred_lib.plots.style import panels
    >>> figure, (left, right) = panels(2, alt="A rising line beside a falling line.")
    >>> _ = left.plot([0, 1]), right.plot([1, 0])
    >>> figure
    <Figure: A rising line beside a falling line.>
    """
    size = size or (7.5 if columns == 1 else 10, 4.2)
    figure = AltTextFigure(figsize=size, dpi=100, layout="constrained", facecolor="white")
    FigureCanvasAgg(figure)
    figure.alt, figure.substitutes = alt, {}
    if title:
        # Text wrapping ignores parse_math=False, so dollar signs are escaped instead.
        escaped_title = title.replace("$", r"\$")
        figure.suptitle(escaped_title, fontsize=FONT_SIZE + 2, fontweight="bold", wrap=True)
    axes = list(figure.subplots(rows, columns, squeeze=False, width_ratios=widths).flat)
    for ax in axes:
        ax.set_prop_cycle(color=PALETTE)
        ax.spines[["top", "right"]].set_visible(False)
        ax.tick_params(labelsize=SMALL_FONT_SIZE)
    return figure, axes


def label(ax: Axes, x: str = "", y: str = "", title: str = "") -> None:
    """Set the axis labels and the title of a subplot.

    The strings are drawn literally, not parsed as mathtext, because a feature name in a user's
    data set may contain dollar signs.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The subplot.
    x, y : str, default=""
        The labels of the horizontal and vertical axes.
    title : str, default=""
        The title of the subplot.

    Examples
    --------
    >>> from dimred_lib.plots.style import label, panels
    >>> figure, (ax,) = panels(alt="Empty axes of price against area.")
    >>> label(ax, "area", "price ($)")
    >>> ax.get_ylabel()
    'price ($)'
    """
    ax.set_xlabel(x, fontsize=FONT_SIZE, parse_math=False)
    ax.set_ylabel(y, fontsize=FONT_SIZE, parse_math=False)
    ax.set_title(title, fontsize=FONT_SIZE, parse_math=False)
