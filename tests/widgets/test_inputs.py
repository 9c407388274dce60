"""Test that an explorer names the argument that it cannot draw."""

import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.decomposition import PCA, FactorAnalysis

from dimred_lib.plots.style import panels
from dimred_lib.widgets.cells import choices_explorer
from dimred_lib.widgets.countries import cluster_explorer, mixture_explorer
from dimred_lib.widgets.curse import distance_explorer
from dimred_lib.widgets.embedding import embedding_explorer, roll_explorer
from dimred_lib.widgets.explorer import Explorer, Slider
from dimred_lib.widgets.nmf import iteration_explorer, parts_explorer
from dimred_lib.widgets.pca import axis_explorer, table_explorer
from dimred_lib.widgets.refresher import eigenvector_explorer
from dimred_lib.widgets.repair import repair_explorer
from dimred_lib.widgets.selection import pixel_explorer
from dimred_lib.widgets.sketching import distortion_explorer, power_explorer
from dimred_lib.widgets.svd import photo_explorer, rebuild_explorer
from dimred_lib.widgets.view import view_explorer

D = np.random.default_rng(0).random((8, 6))
K = Slider("k", [1], 1)
CALLS = {
    "figure must have alt text": lambda: Explorer(Figure(), lambda k: [], k=K),
    "draw must return a list": lambda: Explorer(panels(alt="")[0], lambda k: None, k=K),
    "places must have shape (n_samples, 2)": lambda: choices_explorer(D, None),
    "table must have at least 2 rows and 2 columns": lambda: cluster_explorer(D[:, :1], None),
    "most=11 is invalid": lambda: cluster_explorer(D, None, most=11),
    "returned 8 clusters, but most=6": lambda: cluster_explorer(D, lambda c: np.arange(8)),
    "table must be non-negative": lambda: mixture_explorer(-D, 0),
    "table must have a unique index": lambda: mixture_explorer(pd.DataFrame(D, ["a"] * 8), "a"),
    "table must have at most 60 columns": lambda: mixture_explorer(np.eye(61), 0),
    "distances[2] must be non-negative, and not all zero": lambda: distance_explorer({2: [0, 0]}),
    "embed(1) must return (embedding, caption)": lambda: embedding_explorer(
        lambda k: D, K, [0] * 8, key="", alt=""
    ),
    "sheet must have shape (8, 2), got (8,)": lambda: roll_explorer(D[:, :3], D[:, 0], None, None),
    "errors must be relative": lambda: iteration_explorer({0: D[:, :4]}, [900, 500]),
    "errors must have a value for every iteration": lambda: iteration_explorer({5: D[:, :4]}, [1]),
    "D has 6 values, which do not fill a square. Pass shape=": lambda: parts_explorer(D),
    "D must be non-negative": lambda: parts_explorer(-D, shape=(2, 3)),
    "D must have shape (n_samples, 2)": lambda: axis_explorer(D, "abcdef"),
    "features must have a name for each of the 6 columns": lambda: table_explorer(D, "ab"),
    "D has zero total variance": lambda: axis_explorer(np.ones((3, 2)), "ab"),
    "M must have shape (2, 2)": lambda: eigenvector_explorer(np.eye(3)),
    "'cut' of repair must have shape (8, 6)": lambda: repair_explorer(
        D, lambda k: {"cut": D[1:]}, alt="", k=K
    ),
    "rankings['a'] must hold distinct pixel indices": lambda: pixel_explorer(
        D[:, :4], {"a": [0.5]}, [1], {"a": [1]}
    ),
    "accuracies['a'] must hold 1 values from 0 to 1": lambda: pixel_explorer(
        D[:, :4], {"a": [0]}, [1], {"a": [90]}
    ),
    "estimate(k=2, q=0) must have shape (2)": lambda: power_explorer([2, 1], lambda k, q: [1]),
    "ratios[2] has missing or infinite values": lambda: distortion_explorer({2: [1, np.nan]}),
    "The shape of photo must be (height, width)": lambda: photo_explorer(np.ones((3, 8, 8))),
    "rows has 6 values, which do not fill shape=(2, 2)": lambda: rebuild_explorer(
        PCA().fit(D), D, (2, 2)
    ),
    "rows has 4 columns, but model has 6": lambda: rebuild_explorer(PCA().fit(D), D[:, :4]),
    "model must be a fitted decomposition": lambda: rebuild_explorer(FactorAnalysis(), D),
    "shade must be an array of numbers": lambda: view_explorer(D[:, :3], list("abcdefgh"), ""),
}


@pytest.mark.parametrize("message", CALLS)
def test_error_names_the_argument(message):
    with pytest.raises((TypeError, ValueError), match=re.escape(message)):
        CALLS[message]().frame()
