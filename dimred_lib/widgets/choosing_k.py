"""The explorer of lecture 06: the number of components that each rule selects as noise grows."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from matplotlib.artist import Artist

from dimred_lib.methods.pca import PCA
from dimred_lib.plots._drawing.artists import add_title, draw_bars
from dimred_lib.plots._drawing.theme import BLACK, BLUE
from dimred_lib.plots.style import label, panels
from dimred_lib.widgets._inputs import validate_arrays
from dimred_lib.widgets.explorer import Explorer, Slider

__all__ = ["rules_explorer"]


def rules_explorer(
    tables: Mapping[float, np.ndarray], rules: Mapping[str, Callable[[np.ndarray], int]], rank: int
) -> Explorer:
    """Explore the scree plot, and the k that each rule selects, at several noise levels.

    Parameters
    ----------
    tables : dict of float to numpy.ndarray of shape (n_samples, n_features)
        The data matrix for each noise level.
    rules : dict of str to callable
        The selection rules by name. ``rule(D)`` returns a number of components.
    rank : int
        The rank of the noise-free data, which is marked in both panels.

    Returns
    -------
    Explorer
        An explorer with the control ``noise``.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.widgets.choosing_k import rules_explorer
    >>> rng = np.random.default_rng(0)
    >>> signal = np.outer(rng.normal(size=20), [3, 2, 1])
    >>> data = {noise: signal + rng.normal(0, noise, signal.shape) for noise in (0.1, 1.0)}
    >>> rules = {"eigenvalue > 1": lambda D: np.sum(np.linalg.eigvalsh(np.cov(D.T)) > 1)}
    >>> list(rules_explorer(data, rules, rank=1).controls["noise"].stops)
    [0.1, 1.0]
    """
    alt = (
        "A scree plot with a line at the true rank. Beside it, a bar for each rule shows the k "
        "that it chooses."
    )
    figure, (scree_ax, rules_ax) = panels(2, alt=alt, widths=(1.4, 1))
    matrices = validate_arrays(tables, "tables", ("n_samples", "n_features"))
    spectra = {noise: PCA().fit(D).explained_variance_ for noise, D in matrices.items()}
    for noise, spectrum in spectra.items():
        # A logarithmic axis cannot show zero, and would show its rounding error as an eigenvalue.
        tolerance = spectrum[0] * (max(matrices[noise].shape) * np.finfo(float).eps) ** 2
        spectrum[spectrum <= tolerance] = np.nan
    selected_ks = {noise: [rule(D) for rule in rules.values()] for noise, D in tables.items()}
    eigenvalues = np.concatenate(list(spectra.values()))
    d = max(map(len, spectra.values()))
    (scree_line,) = scree_ax.semilogy(range(1, d + 1), np.ones(d), "o", color=BLUE)
    scree_ax.set_ylim(np.nanmin(eigenvalues) / 1.5, np.nanmax(eigenvalues) * 1.5)
    scree_ax.axvline(rank + 0.5, color=BLACK, linestyle=":")
    y_label = "eigenvalue (zeros omitted)" if np.isnan(eigenvalues).any() else "eigenvalue"
    label(scree_ax, "component", y_label, f"the true rank is {rank}")
    max_k = np.max(list(selected_ks.values()), initial=d)
    bars = draw_bars(rules_ax, pd.Series(max_k, index=list(rules)))
    for ax in scree_ax, rules_ax:
        ax.locator_params(axis="x", integer=True)
    rules_ax.axvline(rank, color=BLACK, linestyle=":")
    label(rules_ax, "k chosen")
    title = add_title(rules_ax, "k = 00, 00, 00, 00")

    def draw(noise: float) -> list[Artist]:
        scree_line.set_data(np.arange(len(spectra[noise])) + 1, spectra[noise])
        for bar, k in zip(bars, selected_ks[noise], strict=True):
            bar.set_width(k)
        title.set_text("k = " + ", ".join(map(str, selected_ks[noise])))
        return [scree_line, *bars, title]

    return Explorer(figure, draw, noise=Slider("noise", list(tables), start=next(iter(tables))))
