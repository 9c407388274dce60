"""Test that the explorer of lecture 14 colours a fixed embedding by cluster label."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from dimred_lib.widgets.cells import choices_explorer

EMBEDDING = np.random.default_rng(0).normal(size=(120, 2))


def assign_clusters(k, c):
    """Return the labels of c clusters of unequal sizes, which depend on k."""
    return np.digitize(EMBEDDING @ [np.cos(k), np.sin(k)], np.linspace(-1.5, 1.5, c + 1)[1:-1])


@pytest.mark.parametrize(("k", "c"), [(1, 2), (7, 4), (17, 5), (100, 8)])
def test_points_are_fixed_and_have_equal_colours_iff_in_the_same_cluster(k, c):
    collection, title = choices_explorer(EMBEDDING, assign_clusters).draw(k=k, c=c)
    colours, labels = collection.get_facecolor(), assign_clusters(k, c)
    assert_array_equal(collection.get_offsets(), EMBEDDING)
    assert_array_equal((colours[:, None] == colours).all(axis=2), labels[:, None] == labels)
    sizes = sorted((int(np.sum(labels == label)) for label in range(c)), reverse=True)
    assert title.get_text() == f"cluster sizes: {str(sizes)[1:-1]}"


def test_frame_is_invariant_to_permutation_of_labels():
    explorer = choices_explorer(EMBEDDING, lambda k, c: (assign_clusters(0, c) + k) % c)
    assert explorer.frame(k=1, c=4) == explorer.frame(k=2, c=4) != explorer.frame(k=2, c=5)


def test_clustering_is_lazy_and_cached(capsys):
    explorer = choices_explorer(EMBEDDING, lambda k, c: print(k, c) or assign_clusters(k, c))
    for k in 7, 2, 7, 2:
        explorer.frame(k=k, c=4)
    assert capsys.readouterr().out.splitlines() == ["7 4", "2 4"]


def test_more_clusters_than_palette_colours_have_distinct_colours():
    explorer = choices_explorer(EMBEDDING.tolist(), lambda k, c: list(range(c)) * 4, cs=[30])
    collection, title = explorer.draw(k=1, c=30)
    assert len(np.unique(collection.get_facecolor(), axis=0)) == 30
    assert title.get_text().endswith("4, 4 and 22 more")


def test_stops_are_limited_to_the_sample_count():
    controls = choices_explorer(EMBEDDING[:6], assign_clusters).controls
    assert (controls["k"].stops, controls["c"].stops) == ([1, 2, 4, 6], [2, 4, 5, 6])


def test_wrong_label_count_raises_value_error():
    message = r"cluster\(k=7, c=4\) must return a label for each of the 120 samples"
    with pytest.raises(ValueError, match=message):
        choices_explorer(EMBEDDING, lambda k, c: assign_clusters(k, c)[:50]).frame()
