"""Test the reconstructions and errors that the explorer of lecture 13 draws."""

import numpy as np
from matplotlib.colors import to_rgb
from numpy.testing import assert_array_equal

from dimred_lib.plots._drawing.theme import SKY_BLUE
from dimred_lib.widgets.explorer import Slider
from dimred_lib.widgets.repair import repair_explorer

SHAPE = (3, 4)
GROUND_TRUTH = np.random.default_rng(0).uniform(0, 255, (14, 12))
UNIFORM_SAMPLES = np.random.default_rng(1).random(GROUND_TRUTH.shape)


def mask_and_impute(percent, offset):
    missing_mask = percent / 100 > UNIFORM_SAMPLES
    return {
        "missing": np.where(missing_mask, np.nan, GROUND_TRUTH),
        "zeros": np.where(missing_mask, 0, GROUND_TRUTH),
        "biased": GROUND_TRUTH + offset * missing_mask,
    }


def create_imputation_explorer(repair=mask_and_impute):
    percent, offset = Slider("%", [0, 20, 70], start=20), Slider("offset", [3, 8], start=8)
    return repair_explorer(
        GROUND_TRUTH, repair, shape=SHAPE, alt="Rows.", percent=percent, offset=offset
    )


def test_each_stop_draws_ten_images_and_the_rmse_over_all_missing_values():
    explorer = create_imputation_explorer()
    for percent in (20, 70):
        for offset in (3, 8):
            artists = explorer.draw(percent=percent, offset=offset)
            results = mask_and_impute(percent, offset)
            for image, data in zip(artists[:3], results.values(), strict=True):
                expected = np.hstack([row.reshape(SHAPE) for row in data[:10]])
                assert_array_equal(image.get_array().filled(np.nan), expected)
            missing_values = GROUND_TRUTH[percent / 100 > UNIFORM_SAMPLES]
            rms = np.linalg.norm(missing_values) / np.sqrt(missing_values.size)
            assert [title.get_text() for title in artists[3:]] == [
                "missing",
                f"zeros: off by {rms:.1f} of 255",
                f"biased: off by {offset}.0 of 255",
            ]


def test_blue_area_matches_the_fraction_of_missing_values():
    explorer = create_imputation_explorer()
    missing_rgb = np.round(255 * np.array(to_rgb(SKY_BLUE)))
    for percent in (70, 0, 20):
        pixels = np.asarray(explorer.render_image(percent=percent))
        blue_pixel_count = (pixels == missing_rgb).all(axis=2).sum()
        box = explorer.figure.axes[0].get_window_extent()
        missing_fraction = np.mean(UNIFORM_SAMPLES[:10] < percent / 100)
        assert abs(blue_pixel_count / (box.width * box.height) - missing_fraction) < 0.03


def test_single_image_has_fixed_colour_limits_and_rmse_over_all_pixels():
    def add_outliers(count):
        corrupted = GROUND_TRUTH.copy()
        corrupted.flat[:count] += 1000
        return {"corrupted": corrupted, "unchanged": corrupted, "restored": GROUND_TRUTH}

    explorer = repair_explorer(
        GROUND_TRUTH,
        add_outliers,
        alt="An image.",
        count=Slider("outliers", [0, 42, 168], start=42),
    )
    for count, expected_rmse in [(0, "0.0"), (42, "500.0"), (168, "1000.0")]:
        artists = explorer.draw(count=count)
        for image, data in zip(artists[:3], add_outliers(count).values(), strict=True):
            assert_array_equal(image.get_array(), data)
            assert image.get_clim() == (0, 255)
        assert [title.get_text() for title in artists[3:]] == [
            "corrupted",
            f"unchanged\noff by {expected_rmse} of 255",
            "restored\noff by 0.0 of 255",
        ]
    assert len({explorer.frame(count=count) for count in (0, 42, 168)}) == 3


def test_repair_is_cached(capsys):
    def repair(percent, offset):
        print(percent, offset)
        return mask_and_impute(percent, offset)

    explorer = create_imputation_explorer(repair)
    for percent in (20, 70, 20, 70):
        explorer.frame(percent=percent)
    assert capsys.readouterr().out.splitlines() == ["20 8", "70 8"]


def test_few_integer_colour_images_have_their_own_range_and_no_overflow():
    truth = np.tile(np.array([16, 0, 8], np.uint8), (2, 4))
    results = {"corrupted": truth, "halved": truth // 2}
    explorer = repair_explorer(
        truth, lambda k: results, alt="", shape=(2, 2, 3), k=Slider("", [1], 1)
    )
    _, image, _, title = explorer.draw(k=1)
    assert_array_equal(image.get_array(), np.tile([0.5, 0, 0.25, 1], (2, 4, 1)))
    assert title.get_text() == f"halved: off by {np.sqrt((8**2 + 4**2) / 3):.2f} of 16"
