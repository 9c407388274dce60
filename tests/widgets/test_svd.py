"""Test the explorers of lectures 05 and 06 against an independent calculation."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import decomposition
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from dimred_lib import PCA, TruncatedSVD
from dimred_lib.widgets.svd import photo_explorer, rebuild_explorer

# The arrays are uint8 and not square, to detect integer overflow or an incorrect transpose.
PHOTO = np.random.default_rng(0).integers(0, 256, (11, 16), dtype=np.uint8)
IMAGES = np.random.default_rng(1).integers(0, 256, (40, 12), dtype=np.uint8)
SHAPE = (3, 4)


def extract_tiles(image):
    """Return the flattened tiles of a row of images, without the padding."""
    pixels = np.ma.masked_invalid(image.get_array()).compressed()
    return pixels.reshape(SHAPE[0], -1, SHAPE[1]).swapaxes(0, 1).reshape(-1, 12)


@pytest.mark.parametrize("photo", [PHOTO, PHOTO.T], ids=["wide", "tall"])
def test_each_rank_draws_the_approximation_its_error_and_storage_size(photo):
    explorer = photo_explorer(photo)
    assert explorer.controls["k"].stops == list(range(1, 12))
    curve = explorer.figure.axes[1].lines[0]
    D = photo.astype(float)
    V = np.linalg.eigh(D.T @ D).eigenvectors
    for k in explorer.controls["k"].stops:
        expected = D @ V[:, -k:] @ V[:, -k:].T
        error = np.linalg.norm(D - expected) / np.linalg.norm(D)
        image, marker, storage_title, error_title = explorer.draw(k=k)
        assert_allclose(image.get_array(), expected, atol=1e-6)
        assert_allclose(marker.get_xydata(), [[k, 100 * error]], atol=1e-6)
        assert_allclose(curve.get_xydata()[k - 1], [k, 100 * error], atol=1e-6)
        assert storage_title.get_text() == f"{28 * k} numbers: {28 * k / 176:.1%}"
        assert error_title.get_text() == f"error {error:.1%}"


@pytest.mark.parametrize(
    ("model_class", "reference_class"),
    [(PCA, decomposition.PCA), (TruncatedSVD, decomposition.TruncatedSVD)],
)
def test_each_k_draws_the_scikit_learn_reconstruction(model_class, reference_class):
    train_images, test_images = IMAGES[:36], IMAGES[36:]
    explorer = rebuild_explorer(model_class(11).fit(train_images), test_images, SHAPE)
    assert explorer.controls["k"].stops == list(range(1, 12))
    for k in explorer.controls["k"].stops:
        model = reference_class(k, random_state=0).fit(train_images.astype(float))
        expected = model.inverse_transform(model.transform(test_images.astype(float)))
        image, title = explorer.draw(k=k)
        assert_allclose(extract_tiles(explorer.figure.axes[0].images[0]), test_images)
        assert_allclose(extract_tiles(image), expected, atol=1e-3)
        error = np.linalg.norm(test_images - expected) / np.sqrt(test_images.size)
        assert title.get_text().startswith(f"k = {k}: the pixels are off by {error:.1f} of 255")


@pytest.mark.parametrize(
    ("model", "is_centred", "is_scaled"),
    [
        (decomposition.PCA(10), True, False),
        (decomposition.PCA(10, whiten=True), True, False),
        (decomposition.IncrementalPCA(10), True, False),
        (decomposition.TruncatedSVD(10, random_state=0), False, False),
        (make_pipeline(StandardScaler(), decomposition.PCA(10)), True, True),
        (make_pipeline(decomposition.PCA(10), MinMaxScaler()), True, False),
    ],
)
def test_scikit_learn_model_draws_the_projection_of_a_data_frame(model, is_centred, is_scaled):
    D = IMAGES / 255
    frame = pd.DataFrame(D, columns=list("abcdefghijkl"))
    explorer = rebuild_explorer(model.fit(frame), frame, SHAPE)
    model.fit(1 - frame**2)  # A later fit must not affect the explorer.
    mean, scale = D.mean(axis=0) * is_centred, D.std(axis=0) if is_scaled else 1
    Vt = np.linalg.svd((D - mean) / scale).Vh
    assert explorer.controls["k"].stops == list(range(1, 11))
    for k in range(1, 11):
        expected = mean + (D - mean) / scale @ Vt[:k].T @ Vt[:k] * scale
        image, title = explorer.draw(k=k)
        assert_allclose(extract_tiles(image), expected[:20], atol=1e-8)
        assert f"off by {np.sqrt(np.mean((D - expected) ** 2)):.3f} of 1 " in title.get_text()
    assert image.get_clim() == (0, 1)


def test_nmf_draws_the_sum_of_its_first_k_parts():
    model = decomposition.NMF(3, tol=0.01, random_state=0).fit(IMAGES)
    image, _ = rebuild_explorer(model, IMAGES[:4].tolist(), SHAPE).draw(k=2)
    assert_allclose(
        extract_tiles(image), model.transform(IMAGES[:4])[:, :2] @ model.components_[:2]
    )


@pytest.mark.parametrize(("shape", "is_flat"), [((8, 8), True), ((112, 92), True), ((3, 5), False)])
def test_image_shape_is_inferred_and_signed_values_are_not_clipped(shape, is_flat):
    images = np.random.default_rng(0).normal(size=(3, *shape))
    D = images.reshape(3, -1)
    image, _ = rebuild_explorer(PCA(2).fit(D), (D if is_flat else images)[:1]).draw(k=2)
    assert_allclose(image.get_array(), images[0], atol=1e-8)
    assert image.get_clim() == (D[0].min(), D[0].max())


def test_colour_photo_of_rank_one_is_exact_and_the_slider_ends_at_its_height():
    photo = np.multiply.outer(np.linspace(0, 1, 25), np.linspace(0, 255, 36).reshape(12, 3))
    explorer = photo_explorer(photo)
    assert explorer.controls["k"].stops[-3:] == [15, 20, 25]
    image, _, storage_title, error_title = explorer.draw(k=1)
    assert_allclose(image.get_array()[..., :3], photo / 255, atol=1e-12)
    assert (storage_title.get_text(), error_title.get_text()) == ("62 numbers: 6.9%", "error 0.0%")


@pytest.mark.parametrize(
    "create_explorer",
    [
        lambda: photo_explorer(PHOTO[:3]),
        lambda: rebuild_explorer(PCA(3).fit(IMAGES), IMAGES[:4], SHAPE),
    ],
    ids=["photo", "rebuild"],
)
def test_low_rank_limits_the_stops_and_each_has_a_distinct_frame(create_explorer):
    explorer = create_explorer()
    slider = explorer.controls["k"]
    assert list(slider.stops) == [1, 2, 3]
    assert slider.start in slider.stops
    assert len({explorer.frame(k=k) for k in slider.stops}) == 3
