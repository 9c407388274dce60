"""The explorers of lecture 12: the accuracy of the randomised SVD and of random projections."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from matplotlib.artist import Artist

from dimred_lib.plots._drawing.artists import add_legend, add_title
from dimred_lib.plots._drawing.theme import BLACK, RED
from dimred_lib.plots.style import label, panels
from dimred_lib.widgets._histogram import RatioHistogram
from dimred_lib.widgets._inputs import limit_stops, validate_array, validate_arrays
from dimred_lib.widgets.explorer import Explorer, Slider

__all__ = ["distortion_explorer", "power_explorer"]


def power_explorer(
    exact: np.ndarray,
    estimate: Callable[[int, int], np.ndarray],
    ks: Sequence[int] = (5, 10, 20, 40, 60),
) -> Explorer:
    """Explore how power iterations improve the singular values of a randomised SVD.

    Parameters
    ----------
    exact : numpy.ndarray
        The exact singular values.
    estimate : callable
        ``estimate(k, q)`` returns estimates of the first k singular values after q power
        iterations. It is called on demand, and its results are cached.
    ks : sequence of int, default=(5, 10, 20, 40, 60)
        The numbers of components, which are limited to the length of `exact`.

    Returns
    -------
    Explorer
        An explorer with the controls ``k`` and ``q``, which runs from 0 to 4.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.utils.extmath import randomized_svd
    >>> from dimred_lib.widgets.sketching import power_explorer
    >>> D = np.random.default_rng(0).normal(size=(40, 25))
    >>> explorer = power_explorer(
    ...     np.linalg.svdvals(D),
    ...     lambda k, q: randomized_svd(D, k, n_iter=q, random_state=0)[1],
    ...     ks=(2, 5),
    ... )
    >>> list(explorer.controls)
    ['k', 'q']
    """
    exact = np.sort(validate_array(exact, "exact", ("n_components",)))[::-1]
    ks = limit_stops(ks, "ks", len(exact))
    alt = "The exact singular values as a falling line, and their estimates as dots."
    figure, (ax,) = panels(alt=alt, size=(8.5, 4))
    component_numbers = np.arange(1, max(ks) + 1)
    ax.plot(component_numbers, exact[: max(ks)], color=BLACK, linewidth=2, label="exact")
    (estimate_markers,) = ax.plot([], [], "o", color=RED, markersize=6, label="randomised")
    ax.set_ylim(0, 1.05 * exact[0])
    ax.locator_params(axis="x", integer=True)
    add_legend(ax)
    label(ax, "component", "singular value")
    title = add_title(ax, "verdict")
    estimate = cache(estimate)

    def draw(k: int, q: int) -> list[Artist]:
        sigma = np.sort(validate_array(estimate(k, q), f"estimate(k={k}, q={q})", (k,)))[::-1]
        estimate_markers.set_data(component_numbers[:k], sigma)
        energy_ratio = np.sum(sigma**2) / np.sum(exact[:k] ** 2)
        title.set_text(f"{energy_ratio:.1%} of what the best {k} components keep")
        return [estimate_markers, title]

    return Explorer(
        figure,
        draw,
        k=Slider("k", ks, start=ks[len(ks) // 2]),
        q=Slider("power iterations", range(5), start=0),
    )


def distortion_explorer(ratios: dict[int, np.ndarray]) -> Explorer:
    """Explore the histogram of the distortion of pairwise distances under a random projection.

    Parameters
    ----------
    ratios : dict of int to numpy.ndarray of shape (n_pairs,)
        For each target dimension k, the squared distance of each pair after the projection divided
        by its squared distance before.

    Returns
    -------
    Explorer
        An explorer with the control ``k``.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.widgets.sketching import distortion_explorer
    >>> rng = np.random.default_rng(0)
    >>> ratios = {k: rng.chisquare(k, size=100) / k for k in (2, 20, 200)}
    >>> list(distortion_explorer(ratios).controls["k"].stops)
    [2, 20, 200]
    """
    ratios = validate_arrays(ratios, "ratios", ("n_pairs",))
    alt = "A histogram of the ratios of squared distances, with a line at 1."
    figure, (ax,) = panels(alt=alt, size=(8.5, 3.8))
    histogram = RatioHistogram(ax, ratios.values(), bin_count=125)
    ax.axvline(1, color=BLACK, linestyle=":")
    label(ax, "squared distance: after ÷ before", "pairs ÷ tallest bar")
    title = add_title(ax, "spread")

    def draw(k: int) -> list[Artist]:
        histogram.set_sample(ratios[k])
        title.set_text(
            f"spread {ratios[k].std():.2f}, against √(2/k) = {np.sqrt(2 / k):.2f};"
            f"  the worst pair is off by {np.abs(ratios[k] - 1).max():.0%}"
        )
        return [histogram.bars, histogram.note, title]

    return Explorer(
        figure, draw, k=Slider("k", list(ratios), start=sorted(ratios)[len(ratios) // 3])
    )
