"""The figures of an analysis, with the user's names shortened to fit."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from dimred_lib import plots
from dimred_lib.datasets.names import captions
from dimred_lib.plots._drawing.charts import MAX_NAME_COUNT
from dimred_lib.plots.style import AltTextFigure

MAX_NAMED_SAMPLES = 25
MAX_BAR_COUNT = 10


def draw_loadings(
    components: np.ndarray, ratios: np.ndarray, features: Sequence[Any], source: str
) -> AltTextFigure:
    """Draw the loadings of largest magnitude on the first two components."""
    loadings = pd.DataFrame(components[:2].T, captions(features))
    largest = [loadings[j].sort_values(key=abs, ascending=False)[:MAX_BAR_COUNT] for j in (0, 1)]
    return plots.bars(
        {f"PC{j + 1} ({ratios[j]:.0%})": largest[j] for j in (0, 1)},
        axis="loading",
        title=f"{source}: the largest loadings",
        alt="For each of the first two components, a bar for each of its largest loadings.",
    )


def draw_scores(
    scores: pd.DataFrame, ratios: np.ndarray, labels: pd.Series | None, title: str
) -> AltTextFigure:
    """Draw the first two columns of `scores`, and name the samples if there are few."""
    is_small = len(scores) <= MAX_NAMED_SAMPLES
    return plots.scatter(
        scores.to_numpy(),
        **_build_legend_options(labels),
        axes=[f"PC{j + 1} ({ratios[j]:.0%} of the variance)" for j in (0, 1)],
        names=dict(enumerate(captions(scores.index, 16))) if is_small else None,
        title=title,
        alt="The samples on the first two principal components.",
    )


def draw_embeddings(
    embeddings: Mapping[str, np.ndarray], labels: pd.Series | None, title: str
) -> AltTextFigure:
    """Draw one panel for each embedding."""
    has_large_legend = labels is not None and labels.nunique(dropna=False) > MAX_NAME_COUNT
    return plots.scatter(
        embeddings,
        **_build_legend_options(labels),
        across=2 if has_large_legend else 4,
        title=title,
        alt="The samples as each method embeds them, coloured by their labels if they have any.",
    )


def _build_legend_options(labels: pd.Series | None) -> dict[str, Any]:
    """Shorten text labels. Numbers and missing labels are kept, since they order the legend."""
    if labels is None:
        return {}
    if not pd.api.types.is_numeric_dtype(labels):
        labels = pd.Series(captions(labels), name=labels.name).where(labels.notna().to_numpy())
    return {"groups": labels, "key": captions([labels.name])[0]}
