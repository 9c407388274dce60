"""The explorers of lecture 08: clusters of countries, and a country's NMF reconstruction."""

from collections.abc import Callable, Sequence
from functools import cache
from string import ascii_uppercase

import numpy as np
import pandas as pd
from matplotlib.artist import Artist

from dimred_lib.methods._numerics.validation import validate_count, validate_matrix
from dimred_lib.methods.nmf import NMF
from dimred_lib.methods.pca import PCA
from dimred_lib.plots._drawing.artists import (
    add_legend,
    add_title,
    draw_bars,
    draw_points,
)
from dimred_lib.plots._drawing.theme import BLACK, PALETTE
from dimred_lib.plots.style import label, panels
from dimred_lib.widgets._inputs import encode_labels, has_unit_variance, validate_array
from dimred_lib.widgets.explorer import Explorer, Picker, Slider

__all__ = ["cluster_explorer", "mixture_explorer"]

_MAX_BAR_COUNT = 60


def _validate_table(table: pd.DataFrame, most: int) -> np.ndarray:
    """Return `table` as an array, after checking that `most` groups can have distinct colours."""
    validate_count(most, len(PALETTE), f"there are {len(PALETTE)} colours", name="most")
    return validate_array(validate_matrix(table), "table")


def _get_sample_nouns(table: pd.DataFrame) -> tuple[str, str]:
    """Return the singular and the plural that the captions use for the rows of `table`."""
    is_countries = isinstance(table, pd.DataFrame) and table.index.name == "country"
    return ("country", "countries") if is_countries else ("sample", "samples")


def cluster_explorer(
    table: pd.DataFrame, cluster: Callable[[int], Sequence[str]], most: int = 6
) -> Explorer:
    """Explore clusterings of the samples, drawn on the first two principal components.

    Parameters
    ----------
    table : pandas.DataFrame of shape (n_samples, n_features)
        The data matrix, with at least two samples and two features.
    cluster : callable
        ``cluster(c)`` returns the label of each sample. Labels other than the letters "A", "B" and
        so on are given those letters in sorted order. It is called on demand, and its results are
        cached.
    most : int, default=6
        The maximum number of clusters, from 2 to 10. It is limited to n_samples.

    Returns
    -------
    Explorer
        An explorer with the control ``c``.

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> from dimred_lib.widgets.countries import cluster_explorer
    >>> data = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 3)))
    >>> explorer = cluster_explorer(data, lambda c: pd.qcut(data[0], c, list("ABCD"[:c])), most=4)
    >>> list(explorer.controls["c"].stops)
    [2, 3, 4]
    """
    D = _validate_table(table, most)
    if min(D.shape) < 2 or most < 2:
        raise ValueError(
            "table must have at least 2 rows and 2 columns, and most must be >= 2, "
            f"got shape {D.shape} and most={most}."
        )
    most, (_, plural) = min(most, len(D)), _get_sample_nouns(table)
    letters = list(ascii_uppercase[:most])
    alt = (
        f"The {plural} on two principal components, coloured by cluster. Beside them, a bar in "
        "each cluster's colour shows its size."
    )
    figure, (scores_ax, sizes_ax) = panels(2, alt=alt, widths=(1.7, 1))
    Z = PCA(2).fit_transform(D)
    collections = draw_points(scores_ax, Z, np.arange(len(Z)) % most)
    scores_ax.set_aspect("equal", adjustable="datalim")
    label(scores_ax, "PC1", "PC2")
    bars = draw_bars(sizes_ax, pd.Series(len(Z), letters))
    for bar, colour in zip(bars, PALETTE, strict=False):
        bar.set_facecolor(colour)
    label(sizes_ax, plural, "cluster")
    title = add_title(scores_ax, "sizes")
    cluster = cache(cluster)

    def draw(c: int) -> list[Artist]:
        codes, names = encode_labels(cluster(c), f"cluster(c={c})", len(Z))
        if len(names) > most:
            raise ValueError(f"cluster(c={c}) returned {len(names)} clusters, but most={most}.")
        if set(names) <= set(letters):
            indices = np.array([letters.index(name) for name in names])[codes]
        else:
            indices = pd.factorize(pd.Series(names), sort=True, use_na_sentinel=False)[0][codes]
        sizes = np.bincount(indices, minlength=most)
        title.set_text(f"clusters of {', '.join(map(str, sizes[sizes > 0]))} {plural}")
        for index, (collection, bar) in enumerate(zip(collections, bars, strict=True)):
            collection.set_offsets(Z[indices == index])
            bar.set_width(sizes[index])
        return [*collections, *bars, title]

    return Explorer(figure, draw, c=Slider("clusters", range(2, most + 1), start=min(3, most)))


def mixture_explorer(table: pd.DataFrame, start: str, most: int = 5) -> Explorer:
    """Explore the NMF reconstruction of one sample as stacked contributions of k factors.

    Parameters
    ----------
    table : pandas.DataFrame of shape (n_samples, n_features)
        The non-negative data matrix, with a unique index and at most 60 features.
    start : str
        The index label of the sample that is selected initially.
    most : int, default=5
        The maximum number of factors, from 1 to 10. It is limited to n_samples and n_features. A
        model is fitted in advance for each k up to `most`.

    Returns
    -------
    Explorer
        An explorer with the controls ``k`` and ``country``.

    Examples
    --------
    >>> import pandas as pd
    >>> from dimred_lib.widgets.countries import mixture_explorer
    >>> data = pd.DataFrame({"exports": [3.0, 0, 1], "income": [1.0, 2, 0]}, index=list("XYZ"))
    >>> list(mixture_explorer(data, start="Y", most=2).controls["country"].stops)
    ['X', 'Y', 'Z']
    """
    D, table = _validate_table(table, most), pd.DataFrame(table)
    if D.shape[1] > _MAX_BAR_COUNT:
        raise ValueError(f"table must have at most {_MAX_BAR_COUNT} columns, got {D.shape[1]}.")
    if not table.index.is_unique:
        duplicate = table.index[table.index.duplicated()][0]
        raise ValueError(f"table must have a unique index, but {duplicate!r} is repeated.")
    most, (singular, _) = min(most, *D.shape), _get_sample_nouns(table)
    alt = (
        f"For one {singular}, a stacked bar for each indicator shows what each factor adds, and a "
        f"dot shows the true value. Beside it are the {singular}'s weights."
    )
    size = (10, max(4.2, 0.8 + 0.2 * D.shape[1]))
    figure, (features_ax, weights_ax) = panels(2, alt=alt, widths=(1.7, 1), size=size)
    if D.min() < 0:
        raise ValueError(f"table must be non-negative for NMF, but its minimum is {D.min():g}.")
    models = {k: NMF(k).fit(D) for k in range(1, most + 1)}
    weights = {k: model.transform(D) for k, model in models.items()}

    contribution_bars = [draw_bars(features_ax, pd.Series(0, table.columns)) for _ in range(most)]
    max_weight = max(W.max() for W in weights.values())
    factor_names = [f"factor {index + 1}" for index in range(most)]
    weight_bars = draw_bars(weights_ax, pd.Series(max_weight, factor_names))
    for bars, weight_bar, colour in zip(contribution_bars, weight_bars, PALETTE, strict=False):
        for bar in (*bars, weight_bar):
            bar.set(facecolor=colour, edgecolor="white")
    (observed_markers,) = features_ax.plot(
        D[0], np.arange(D.shape[1]), "o", color=BLACK, label="true value", clip_on=False
    )
    add_legend(features_ax)
    max_reconstructed = max((weights[k] @ model.components_).max() for k, model in models.items())
    features_ax.set_xlim(0, 1.05 * max(max_reconstructed, D.max()))
    is_shifted_standard = has_unit_variance(D) and np.allclose(D.min(axis=0), 0)
    unit = f"standard deviations above the lowest {singular}" if is_shifted_standard else "value"
    label(features_ax, unit)
    label(weights_ax, "weight")
    title = add_title(features_ax, start)

    def draw(k: int, country: str) -> list[Artist]:
        row_index = table.index.get_loc(country)
        w = np.pad(weights[k][row_index], (0, most - k))
        contributions = w[:, None] * np.pad(models[k].components_, ((0, most - k), (0, 0)))
        left_edges = contributions.cumsum(axis=0) - contributions
        for bars, widths, edges in zip(contribution_bars, contributions, left_edges, strict=True):
            for bar, width, x in zip(bars, widths, edges, strict=True):
                bar.set(x=x, width=width, visible=width > 0)
        for bar, weight in zip(weight_bars, w, strict=True):
            bar.set_width(weight)
        observed_markers.set_xdata(D[row_index])
        title.set_text(country)
        stacked_bars = [bar for bars in contribution_bars for bar in bars]
        return [*stacked_bars, *weight_bars, observed_markers, title]

    return Explorer(
        figure,
        draw,
        k=Slider("k", list(models), start=min(3, most)),
        country=Picker(singular, list(table.index), start=start),
    )
