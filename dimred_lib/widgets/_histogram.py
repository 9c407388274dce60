"""A histogram of ratios whose axis is the same at every stop of a control."""

import math
from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes

from dimred_lib.plots._drawing.theme import BLUE, SMALL_FONT_SIZE


class RatioHistogram:
    """A histogram from 0 to 2.5, or further if that would omit a tenth of any of `samples`.

    Its tallest bar has height 1, and a note gives the proportion of values beyond the axis.
    """

    def __init__(self, ax: Axes, samples: Iterable[np.ndarray], bin_count: int) -> None:
        quantile = max(np.quantile(sample, 0.9, method="lower") for sample in samples)
        self.upper_limit = 2.5 if quantile <= 2.5 else math.ceil(1.5 * quantile)
        self._bin_edges = np.linspace(0, self.upper_limit, bin_count + 1)
        self.bars = ax.stairs(np.ones(bin_count), self._bin_edges, fill=True, color=BLUE)
        self.note = ax.text(1, 0.9, "", ha="right", size=SMALL_FONT_SIZE, transform=ax.transAxes)
        ax.set(xlim=(0, self.upper_limit), ylim=(0, 1.05))

    def set_sample(self, sample: np.ndarray) -> None:
        counts = np.histogram(sample, self._bin_edges)[0]
        self.bars.set_data(counts / counts.max())
        omitted_count = np.sum(sample > self.upper_limit)
        note = f"{omitted_count:,} of {len(sample):,} are above {self.upper_limit}"
        self.note.set_text(note if omitted_count else "")
