"""Planted totals and statistics are skipped whatever their names, and samples are kept."""

import numpy as np
import pandas as pd
import pytest


def make_samples(n=8, seed=0):
    rng = np.random.default_rng(seed)
    columns = {
        "count": rng.integers(100, 900, n),
        "area": rng.uniform(50, 500, n),
        "mass": rng.uniform(10, 90, n),
        "rate": rng.uniform(4, 9, n),
    }
    return pd.DataFrame(columns, index=[f"s{seed}-{i}" for i in range(n)])


def compute_total(samples):
    """Return a row of sums of the unrounded values, with a rate that is not a sum."""
    return samples.sum().to_frame("Razem").T.assign(rate=samples["rate"].mean())


def format_csv(*blocks):
    return pd.concat(blocks).round(1).to_csv()


def get_names(table):
    return list(table.iloc[:, 0])


@pytest.mark.parametrize("n, position", [(8, 0), (8, 3), (8, 8), (3, 3), (1500, 1500)])
def test_total_of_rounded_values_is_skipped_at_any_position(load_content, n, position):
    samples = make_samples(n)
    content = format_csv(samples[:position], compute_total(samples), samples[position:])
    table = load_content(content)
    np.testing.assert_array_equal(table.iloc[:, 1:], samples.round(1))
    assert f"Skipped line {position + 2} as a total" in table.attrs["notes"][0]
    assert len(load_content(content, skip_end=0)) == n + 1


@pytest.mark.parametrize("total_includes_missing", [False, True])
def test_total_is_skipped_with_missing_values(load_content, total_includes_missing):
    complete = make_samples()
    samples = complete.assign(area=complete["area"].mask(np.arange(8) == 2))
    total = compute_total(complete if total_includes_missing else samples)
    assert get_names(load_content(format_csv(samples, total))) == list(samples.index)


def test_total_with_its_name_in_a_numeric_column_is_skipped(load_content):
    samples = make_samples().set_axis(range(2001, 2009))
    table = load_content(format_csv(samples, compute_total(samples)))
    assert get_names(table) == list(range(2001, 2009))


@pytest.mark.parametrize("statistics", [["mean"], ["mean", "std"], ["min", "max", "sum", "mean"]])
@pytest.mark.parametrize("n", [8, 1500])
def test_statistics_are_skipped(load_content, statistics, n):
    samples = make_samples(n)
    rows = samples.agg(statistics).rename(index=lambda name: name[::-1])
    assert get_names(load_content(format_csv(samples, rows))) == list(samples.index)


@pytest.mark.parametrize("step", [1, -1])
def test_nested_subtotals_are_skipped_below_or_above_their_groups(load_content, step):
    groups = [make_samples(n, seed) for seed, n in enumerate([3, 5, 2, 4])]
    blocks = []
    for pair in groups[:2], groups[2:]:
        for group in pair:
            blocks += [group, compute_total(group)]
        blocks.append(compute_total(pd.concat(pair)))
    samples = pd.concat(groups)
    table = load_content(format_csv(pd.concat([*blocks, compute_total(samples)])[::step]))
    assert get_names(table) == list(samples.index)[::step]


def test_subtotal_of_one_sample_is_skipped(load_content):
    groups = [make_samples(n, seed) for seed, n in enumerate([3, 1, 4])]
    samples = pd.concat(groups)
    blocks = [block for group in groups for block in (group, compute_total(group))]
    table = load_content(format_csv(*blocks, compute_total(samples)))
    assert get_names(table) == list(samples.index)


def test_total_of_unlisted_samples_is_kept_with_advice_that_removes_it(load_content):
    samples = make_samples(12)
    content = format_csv(samples[:8], compute_total(samples))
    table = load_content(content)
    assert len(table) == 9
    assert "skip_lines=[10]" in table.attrs["notes"][0]
    assert get_names(load_content(content, skip_lines=[10])) == list(samples.index[:8])


RNG = np.random.default_rng(0)
SAMPLES_THAT_RESEMBLE_SUMMARIES = {
    "serial dilution": 2.0 ** np.arange(11)[:, None] * [1, 3.7, 120],
    "linear series": np.arange(7)[:, None] * [0.5, 12.3, 981],
    "dose series": [[500, 3.1], [1000, 4.7], [1500, 5.2], [3000, 8.8]],
    "two large samples": [[90, 255], [21, 72], [18, 198], [24, 54], [27, 45], [87, 234]],
    "duplicates": np.repeat(make_samples().to_numpy(), 2, axis=0),
    "repeated measures": np.c_[
        np.repeat(make_samples(20).to_numpy(), 4, axis=0) * RNG.integers(0, 2, (80, 1)),
        RNG.poisson(3, (80, 3)),
    ],
    "centre point": [[100, 20, 3.1], [200, 20, 4.5], [100, 40, 5], [200, 40, 9.2], [150, 30, 6.1]],
    "proportional columns": RNG.integers(1, 9, (30, 1)) * RNG.integers(1, 500, 12),
}


@pytest.mark.parametrize("kind", SAMPLES_THAT_RESEMBLE_SUMMARIES)
def test_samples_that_resemble_summaries_are_kept(load_content, kind):
    samples = pd.DataFrame(SAMPLES_THAT_RESEMBLE_SUMMARIES[kind]).add_prefix("x")
    samples = samples.add_prefix("s", axis=0)
    assert get_names(load_content(format_csv(samples))) == list(samples.index)


@pytest.mark.slow
def test_no_random_sample_is_skipped(load_content):
    rng = np.random.default_rng(0)
    for _ in range(40):
        shape = rng.choice([4, 6, 12]), rng.choice([2, 3, 8])
        for X in rng.normal(size=shape), rng.poisson(3, shape), rng.lognormal(3, 2, shape):
            samples = pd.DataFrame(X).add_prefix("x").add_prefix("s", axis=0)
            assert len(load_content(format_csv(samples))) == len(X)
