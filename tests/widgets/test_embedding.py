"""Test the explorers of lectures 09 to 11 against an independent calculation."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist, pdist

from dimred_lib import LLE
from dimred_lib.datasets import make_swiss_roll
from dimred_lib.methods.neighbours import closed_groups, neighbour_matrix
from dimred_lib.widgets.embedding import embedding_explorer, roll_explorer
from dimred_lib.widgets.explorer import Slider

ROLL, INTRINSIC_COORDINATES = make_swiss_roll()
SORTED_NEIGHBOURS = np.argsort(cdist(ROLL, ROLL), axis=1)[:, 1:]


def find_components(neighbours):
    return connected_components(neighbour_matrix(neighbours, np.ones(neighbours.shape)))


def assert_is_normalised_embedding(actual, Z):
    assert_allclose(abs(actual).max(), 1)
    actual_distances, expected_distances = pdist(actual), pdist(Z)
    assert_allclose(
        actual_distances / actual_distances.max(),
        expected_distances / expected_distances.max(),
        atol=1e-9,
    )


@pytest.fixture(scope="module")
def lle_explorer():
    return roll_explorer(
        ROLL,
        INTRINSIC_COORDINATES,
        lambda K: LLE(2, n_neighbors=K).fit_transform(ROLL),
        closed_groups,
    )


@pytest.mark.parametrize("K", [3, 4])
def test_small_k_draws_closed_groups_at_intrinsic_coordinates(lle_explorer, K):
    _, collection, component_points, message, _, embedding_title = lle_explorer.draw(K=K)
    component_count, labels = closed_groups(SORTED_NEIGHBOURS[:, :K])
    assert embedding_title.get_text() == f"no embedding: K = {K} leaves {component_count} groups"
    assert component_points.get_visible() and message.get_visible() and not collection.get_visible()
    assert_is_normalised_embedding(component_points.get_offsets(), INTRINSIC_COORDINATES)
    colours = component_points.get_facecolor()
    assert np.array_equal(colours[:, 3] == 1, labels >= 0)
    for index in np.flatnonzero(labels >= 0):
        assert (colours[SORTED_NEIGHBOURS[index, :K]] == colours[index]).all()


@pytest.mark.parametrize("K", [3, 4, 100])
def test_text_is_inside_the_figure_and_above_the_points(lle_explorer, K):
    lle_explorer.frame(K=K)
    _, _, component_points, message, graph_title, embedding_title = lle_explorer.draw(K=K)
    for text in filter(lambda text: text.get_visible(), [message, graph_title, embedding_title]):
        corners = text.get_window_extent().corners()
        assert all(lle_explorer.figure.bbox.contains(*corner) for corner in corners)
    if message.get_visible():
        positions = component_points.axes.transData.transform(component_points.get_offsets())
        assert message.get_window_extent().y0 > positions[:, 1].max()


@pytest.mark.parametrize("K", [6, 16, 45])
def test_connected_graph_draws_the_embedding(lle_explorer, K):
    _, collection, component_points, message, _, embedding_title = lle_explorer.draw(K=K)
    assert embedding_title.get_text() == f"the embedding with K = {K}"
    assert collection.get_visible()
    assert not component_points.get_visible() and not message.get_visible()
    Y = LLE(2, n_neighbors=K).fit_transform(ROLL)
    assert_is_normalised_embedding(collection.get_offsets(), Y)
    assert_allclose(collection.get_array(), INTRINSIC_COORDINATES[:, 0])


@pytest.mark.parametrize(
    ("K", "has_short_circuits"), [(3, False), (20, False), (30, True), (100, True)]
)
def test_drawn_edges_are_short_circuits_between_layers(lle_explorer, K, has_short_circuits):
    edge_lines, *_, graph_title, _ = lle_explorer.draw(K=K)
    cross_section = ROLL[:, [0, 2]]
    radius = np.linalg.norm(cross_section, axis=1)  # The layers are 2π apart.
    i, j = np.nonzero(abs(radius[SORTED_NEIGHBOURS[:, :K]] - radius[:, None]) > np.pi)
    assert graph_title.get_text() == f"links that jump between layers: {len(i):,}"
    drawn_edges = {tuple(row[:4]) for row in edge_lines.get_xydata().reshape(-1, 6)}
    expected_edges = np.hstack([cross_section[i], cross_section[SORTED_NEIGHBOURS[i, j]]])
    assert drawn_edges <= set(map(tuple, expected_edges))
    assert bool(drawn_edges) == has_short_circuits


def test_frame_is_unchanged_after_visiting_a_disconnected_graph(lle_explorer):
    first_frame = lle_explorer.frame(K=16)
    assert len({first_frame, lle_explorer.frame(K=3), lle_explorer.frame(K=4)}) == 3
    assert lle_explorer.frame(K=16) == first_frame


def test_largest_component_has_a_unique_colour():
    explorer = roll_explorer(
        ROLL, INTRINSIC_COORDINATES, lambda K: INTRINSIC_COORDINATES, find_components, stops=(2, 10)
    )
    colours = explorer.draw(K=2)[2].get_facecolor()
    labels = find_components(SORTED_NEIGHBOURS[:, :2])[1]
    is_in_largest = labels == np.bincount(labels).argmax()
    assert np.array_equal((colours == colours[is_in_largest][0]).all(axis=1), is_in_largest)


def test_embedding_is_invariant_to_axis_signs():
    signs = {10: [1, 1], 11: [-1, 1], 12: [-1, -1]}
    explorer = roll_explorer(
        ROLL,
        INTRINSIC_COORDINATES,
        lambda K: INTRINSIC_COORDINATES * signs[K],
        find_components,
        list(signs),
    )
    for K in signs:
        actual = explorer.draw(K=K)[1].get_offsets()
        assert_allclose(np.corrcoef(actual.T, INTRINSIC_COORDINATES.T).diagonal(2), 1)


def test_each_stop_is_embedded_once_and_drawn_by_group(capsys):
    rng = np.random.default_rng(0)
    embeddings = {scale: rng.normal(size=(12, 2)) * [scale, 1] + 50 for scale in (1, 5)}
    groups = np.tile(["b", "c", "a"], 4)

    def embed(scale):
        print(scale)
        return embeddings[scale], f"stop {scale}"

    explorer = embedding_explorer(
        embed, Slider("scale", [1, 5], start=1), groups, key="g", alt="Dots."
    )
    for scale in (1, 5, 1):
        *collections, title = explorer.draw(stop=scale)
        assert title.get_text() == f"stop {scale}"
        actual = np.zeros((12, 2))
        for collection in collections:
            actual[groups == collection.get_label()] = collection.get_offsets()
        assert_is_normalised_embedding(actual, embeddings[scale])
    assert explorer.frame(stop=1) != explorer.frame(stop=5)
    assert capsys.readouterr().out.split() == ["1", "5"]


def test_continuous_groups_have_a_colour_bar():
    Z, arc_length = INTRINSIC_COORDINATES.tolist(), INTRINSIC_COORDINATES[:, 0]
    explorer = embedding_explorer(lambda _: (Z, ""), Slider("", [0], 0), arc_length, key="", alt="")
    collection, _ = explorer.draw(stop=0)
    assert_allclose(collection.get_array(), arc_length)
    assert collection.colorbar is not None


@pytest.mark.parametrize("scale", [0.01, 100])
def test_short_circuits_are_invariant_to_units_and_order_of_axes(lle_explorer, scale):
    sheet = INTRINSIC_COORDINATES / 7
    explorer = roll_explorer(scale * ROLL[:, [1, 2, 0]], sheet, lambda K: sheet, find_components)
    assert explorer.draw(K=45)[-2].get_text() == lle_explorer.draw(K=45)[-2].get_text()


def test_flat_sheet_of_few_samples_has_no_short_circuits():
    sheet = INTRINSIC_COORDINATES[:20]
    explorer = roll_explorer(np.pad(sheet, ((0, 0), (0, 1))), sheet, lambda K: sheet, closed_groups)
    assert explorer.controls["K"].stops == [3, 4, 6, 8, 12, 16, 19]
    assert explorer.draw(K=19)[-2].get_text() == "links that jump between layers: 0"


def test_explorer_keeps_its_roll_when_the_cell_that_creates_the_roll_is_rerun():
    namespace = {"__name__": "__main__"} | {"roll": ROLL.copy(), "sheet": INTRINSIC_COORDINATES * 1}
    embed = eval("lambda K: roll[:, :2]", namespace)
    explorer = roll_explorer(namespace["roll"], namespace["sheet"], embed, closed_groups)
    namespace["roll"][:], namespace["sheet"][:] = 0, 0
    namespace["roll"], namespace["sheet"] = make_swiss_roll(seed=1)
    collection = explorer.draw(K=12)[1]
    assert_is_normalised_embedding(collection.get_offsets(), ROLL[:, :2])
    assert_allclose(collection.get_array(), INTRINSIC_COORDINATES[:, 0])


def test_constant_embedding_is_drawn_at_the_origin():
    explorer = embedding_explorer(
        lambda _: (np.full((4, 2), 7.0), ""),
        Slider("scale", [0, 1], 0),
        np.zeros(4),
        key="",
        alt=".",
    )
    assert_allclose(explorer.draw(stop=0)[0].get_offsets(), 0)
