"""Each bundled data set matches its description in data/SOURCES.md."""

import numpy as np
import pytest
from scipy.spatial import KDTree

from dimred_lib import datasets


@pytest.mark.parametrize(
    ("part", "n_samples", "pixel_sum", "first_digits"),
    [("train", 60_000, 1_567_298_545, [5, 0, 4]), ("test", 10_000, 264_923_200, [7, 2, 1])],
)
def test_load_mnist_shape_and_checksum(part, n_samples, pixel_sum, first_digits):
    D, digits = datasets.load_mnist(part)
    assert (D.shape, D.dtype, D.sum(dtype="int64")) == ((n_samples, 784), np.uint8, pixel_sum)
    assert (len(digits), digits[:3].tolist()) == (n_samples, first_digits)


def test_load_faces_has_ten_images_per_person():
    D, person = datasets.load_faces()
    assert (D.shape, D.dtype) == ((400, 112 * 92), np.uint8)
    assert np.unique(person, return_counts=True)[1].tolist() == [10] * 40


def test_load_countries_has_nine_complete_features():
    table = datasets.load_countries()
    assert table.select_dtypes("number").shape == (166, 9)
    assert table.notna().all(axis=None) and table.index.is_unique
    assert table.loc["Norway", "iso3"] == "NOR"
    assert (table["growth"] < 0).sum() == 29


def test_load_blood_cells_is_non_negative_with_ten_types():
    table, cell_type = datasets.load_blood_cells()
    assert table.shape == (700, 765) and table.columns.is_unique
    assert (table >= 0).all(axis=None)
    assert (len(cell_type), len(set(cell_type))) == (700, 10)


def test_load_state_of_the_union_has_one_paragraph_per_row():
    table = datasets.load_state_of_the_union()
    assert list(table) == ["year", "president", "party", "text"]
    assert (table["year"].min(), table["year"].max()) == (1790, 2026)
    assert all(text.strip() and "\n" not in text for text in table["text"])


@pytest.mark.parametrize(("name", "shape"), [("camera", (512, 512)), ("coffee", (400, 600, 3))])
def test_load_photo_shape_and_dtype(name, shape):
    photo = datasets.load_photo(name)
    assert (photo.shape, photo.dtype) == (shape, np.uint8)


def test_load_wine_shape_and_class_counts():
    table, variety = datasets.load_wine()
    assert table.shape == (178, 13)
    assert np.unique(variety, return_counts=True)[1].tolist() == [59, 71, 48]


def test_swiss_roll_is_locally_isometric_and_deterministic():
    points, coordinates = datasets.make_swiss_roll(2000)
    distances, indices = KDTree(points).query(points, 2)
    intrinsic_distances = np.linalg.norm(coordinates - coordinates[indices[:, 1]], axis=1)
    np.testing.assert_allclose(intrinsic_distances, distances[:, 1], rtol=0.01)
    np.testing.assert_array_equal(points, datasets.make_swiss_roll(2000)[0])


def test_mutating_a_result_does_not_affect_the_next_load():
    datasets.load_photo()[:] = 0
    assert datasets.load_photo().any()


@pytest.mark.parametrize(
    ("loader", "message"),
    [
        (datasets.load_mnist, "part must be 'train' or 'test', got 'other'"),
        (datasets.load_photo, "name must be 'camera' or 'coffee', got 'other'"),
    ],
)
def test_invalid_name_error_lists_the_valid_names(loader, message):
    with pytest.raises(ValueError, match=message):
        loader("other")
