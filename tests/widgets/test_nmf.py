"""Test the explorers of lecture 07 against an independent calculation."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import nnls

from dimred_lib.widgets.nmf import iteration_explorer, parts_explorer

RNG = np.random.default_rng(0)
# Four bands of seven pixel rows. Each occurs alone in some image, so the exact NMF is unique.
BANDS = np.kron(np.eye(4), np.ones(196))
IMAGES = np.vstack([np.diag([4.0, 3, 2, 1]), RNG.uniform(size=(20, 4))]) @ BANDS


def extract_tiles(image):
    """Return the non-empty 28 × 28 tiles of an image, flattened, in row-major order."""
    pixels = np.ma.filled(image.get_array(), np.nan)
    offsets = range(0, len(pixels), 29)
    tiles = np.array([pixels[i : i + 28, j : j + 28].ravel() for i in offsets for j in offsets])
    return tiles[~np.isnan(tiles).all(axis=1)]


@pytest.fixture(scope="module")
def explorer_by_k():
    return parts_explorer(IMAGES, ks=(1, 2, 4))


def test_each_iteration_draws_its_basis_and_error():
    bases = {iteration: RNG.uniform(0, iteration + 1, (3, 784)) for iteration in (0, 2, 5)}
    errors = [0.9, 0.7, 0.654, 0.6, 0.5, 0.25]
    explorer = iteration_explorer(bases, errors)
    assert list(explorer.controls["iteration"].stops) == [0, 2, 5]
    assert_allclose(explorer.figure.axes[1].lines[0].get_xydata(), list(enumerate(errors)))
    for iteration, expected_title in [(0, "error 90.0%"), (2, "error 65.4%"), (5, "error 25.0%")]:
        image, marker, title = explorer.draw(iteration=iteration)
        assert_allclose(extract_tiles(image), [h / max(h) for h in bases[iteration]])
        assert_allclose(marker.get_xydata(), [[iteration, errors[iteration]]])
        assert title.get_text() == expected_title
    assert len({explorer.frame(iteration=iteration) for iteration in bases}) == 3


def test_zero_basis_image_is_drawn_as_zeros():
    H = np.vstack([BANDS[0], np.zeros(784)])
    image, _, _ = iteration_explorer({0: H}, [1.0, 0.5]).draw(iteration=0)
    assert_allclose(extract_tiles(image), H)


@pytest.mark.parametrize("k", [1, 2, 4])
def test_titles_report_the_errors_of_the_drawn_bases(explorer_by_k, k):
    nmf_image, svd_image, nmf_title, svd_title = explorer_by_k.draw(k=k)
    _, sigma, Vt = np.linalg.svd(IMAGES, full_matrices=False)
    norm = np.linalg.norm(sigma)
    assert_allclose(
        abs(extract_tiles(svd_image)), [abs(v) / max(abs(v)) for v in Vt[:k]], atol=1e-6
    )
    assert svd_title.get_text() == f"SVD: error {np.linalg.norm(sigma[k:]) / norm:.1%}"

    H = extract_tiles(nmf_image)
    assert len(H) == k and H.min() >= 0
    E = np.linalg.norm([nnls(H.T, x)[1] for x in IMAGES])
    assert nmf_title.get_text() == f"NMF: error {E / norm:.1%}"


def test_four_components_recover_the_four_bands(explorer_by_k):
    H = extract_tiles(explorer_by_k.draw(k=4)[0])
    assert_allclose(H[np.argsort(H.argmax(axis=1))], BANDS, atol=0.01)


def test_each_k_has_a_distinct_reproducible_frame(explorer_by_k):
    assert list(explorer_by_k.controls["k"].stops) == [1, 2, 4]
    first_frame = explorer_by_k.frame(k=1)
    assert len({first_frame, explorer_by_k.frame(k=2), explorer_by_k.frame(k=4)}) == 3
    assert explorer_by_k.frame(k=1) == first_frame


@pytest.mark.parametrize(("shape", "argument"), [((8, 8), None), ((2, 5), (2, 5))])
def test_basis_images_have_the_shape_of_the_data(shape, argument):
    pixels = np.linspace(0, 1, np.prod(shape)).reshape(shape)
    D = np.outer([1, 2, 16], pixels)
    explorer = parts_explorer(D.tolist(), ks=(1, 2, 4, 9), shape=argument)
    assert explorer.controls["k"].stops == [1, 2, 3]
    assert_allclose(explorer.draw(k=1)[0].get_array(), pixels, atol=1e-6)
    image, _, _ = iteration_explorer({0: D[2:]}, [0.5], shape=argument).draw(iteration=0)
    assert_allclose(image.get_array(), pixels)
