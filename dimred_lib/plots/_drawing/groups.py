"""Order the classes of a scatter plot, and assign a colour and a marker to each."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from dimred_lib.datasets.names import format_name
from dimred_lib.plots._drawing.theme import LIGHT_GREY, MARKERS, PALETTE

MAX_STYLE_COUNT = len(PALETTE) * len(MARKERS)


def encode_groups(label_arrays: Sequence[Any]) -> tuple[list[np.ndarray], list[dict[str, Any]]]:
    """Encode several arrays of class labels with one set of codes.

    Return the codes of each array, and the ``label``, ``color`` and ``marker`` of each code. If
    there are more classes than styles, the smallest share a code. Missing labels have the last.
    """
    arrays = [
        pd.Series(np.ravel(labels) if isinstance(labels, np.ndarray) else labels)
        for labels in label_arrays
    ]
    labels = pd.concat(arrays, ignore_index=True)
    codes, classes = pd.factorize(labels, sort=True)
    names = [format_name(name) for name in classes]
    order = list(range(len(names)))
    if all(isinstance(name, str) for name in classes) and labels.dtype != "category":
        order.sort(key=lambda code: _split_digit_runs(names[code]))
    sizes = np.bincount(codes[codes >= 0], minlength=len(names))
    largest_codes = set(np.argsort(-sizes, kind="stable")[:MAX_STYLE_COUNT])
    order = [code for code in order if code in largest_codes]

    styles = [_build_style(index, names[code]) for index, code in enumerate(order)]
    new_codes = np.full(len(names) + 1, len(styles))
    new_codes[order] = range(len(order))
    if pooled_count := len(names) - len(order):
        styles.append({"label": f"{pooled_count:,} more", "color": LIGHT_GREY, "marker": "."})
    if (codes < 0).any():
        new_codes[-1] = len(styles)
        styles.append({"label": format_name(None), "color": LIGHT_GREY, "marker": "X"})
    return np.split(new_codes[codes], np.cumsum([len(array) for array in arrays[:-1]])), styles


def _split_digit_runs(name: str) -> list[Any]:
    """Return a natural sort key, under which "site 2" precedes "site 10"."""
    parts = re.split(r"(\d+(?:\.\d+)?)", name)
    return [float(part) if index % 2 else part for index, part in enumerate(parts)]


def _build_style(index: int, name: str) -> dict[str, Any]:
    """Rotate the markers each time that the palette repeats, so that no pair occurs twice."""
    repeat_count, colour_index = divmod(index, len(PALETTE))
    marker = MARKERS[(index + repeat_count) % len(MARKERS)]
    return {"label": name, "color": PALETTE[colour_index], "marker": marker}
