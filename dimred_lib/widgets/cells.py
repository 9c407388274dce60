"""The explorer of lecture 14: one embedding of the cells, coloured by different clusterings."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist

from dimred_lib._formatting import format_truncated_list
from dimred_lib.plots._drawing.artists import add_title, draw_points
from dimred_lib.plots._drawing.theme import PALETTE
from dimred_lib.plots.style import label, panels
from dimred_lib.widgets._inputs import encode_labels, limit_stops, validate_array
from dimred_lib.widgets.explorer import Explorer, Slider

__all__ = ["choices_explorer"]


def choices_explorer(
    places: np.ndarray,
    cluster: Callable[[int, int], np.ndarray],
    *,
    ks: Sequence[int] = (1, 2, 4, 7, 17, 100),
    cs: Sequence[int] = (2, 4, 5, 8),
    axes: Sequence[str] = ("axis 1", "axis 2"),
) -> Explorer:
    """Explore how a clustering depends on the numbers of components and clusters.

    Parameters
    ----------
    places : numpy.ndarray of shape (n_samples, 2)
        The embedding of the samples, which stays fixed.
    cluster : callable
        ``cluster(k, c)`` returns the label of each sample when the first k components are
        partitioned into c clusters. It is called on demand, and its results are cached.
    ks : sequence of int, default=(1, 2, 4, 7, 17, 100)
        The values of k. None should exceed the number of components that `cluster` has.
    cs : sequence of int, default=(2, 4, 5, 8)
        The values of c. Both k and c are limited to n_samples.
    axes : (str, str), default=("axis 1", "axis 2")
        The axis labels.

    Returns
    -------
    Explorer
        An explorer with the controls ``k`` and ``c``. Rendering it raises ``ValueError`` if
        `cluster` does not return one label for each row of `places`.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.widgets.cells import choices_explorer
    >>> embedding = np.random.default_rng(0).normal(size=(16, 2))
    >>> explorer = choices_explorer(embedding, lambda k, c: np.arange(16) % c)
    >>> list(explorer.controls)
    ['k', 'c']
    """
    places = validate_array(places, "places", ("n_samples", 2))
    ks, cs = limit_stops(ks, "ks", len(places)), limit_stops(cs, "cs", len(places))
    alt = "A fixed embedding of the samples, with a colour for each cluster."
    figure, (ax,) = panels(alt=alt, size=(7.5, 4.4))
    (collection,) = draw_points(ax, places)
    collection.set(alpha=1, sizes=[14])
    ax.set(xticks=[], yticks=[], aspect="equal")
    label(ax, axes[0], axes[1])
    title = add_title(ax, "sizes")
    cluster = cache(cluster)

    def draw(k: int, c: int) -> list[Artist]:
        # Numbering the clusters in order of first occurrence keeps colours stable between stops.
        labels, names = encode_labels(cluster(k, c), f"cluster(k={k}, c={c})", len(places))
        if len(names) <= len(PALETTE):
            collection.set_facecolor([PALETTE[index] for index in labels])
        else:
            collection.set_facecolor(colormaps["turbo"](labels / labels.max()))
        cluster_sizes = np.sort(np.bincount(labels))[::-1]
        title.set_text("cluster sizes: " + format_truncated_list(cluster_sizes, max_count=8))
        return [collection, title]

    return Explorer(
        figure,
        draw,
        k=Slider("components k", ks, start=ks[len(ks) // 2]),
        c=Slider("clusters c", cs, start=cs[(len(cs) - 1) // 2]),
    )
