"""Random combinations of format variants are parsed to the values that generated the file."""

import csv
import io
import re

import numpy as np
import pytest

from dimred_lib.datasets import load_table

COUNTRIES = ["Côte d'Ivoire", "Korea, Rep.", "São Tomé", "Chad", 'The "Gambia"', "New Zealand"]
PREAMBLES = [
    [],
    [["Table 1"]],
    [["Health, trade and income, 2010"], []],
    [["# exported on 2024-01-31"], ["# by hand; do not edit"]],
    [["Source:", "a survey"], [], []],
]


def generate_file(seed):
    """Return a file's bytes, its data matrix, its column names and its `load_table` options."""
    rng = np.random.default_rng(seed)

    def choose_option(*options):
        return options[rng.integers(len(options))]

    n, d = choose_option(8, 15, 40), choose_option(2, 3, 5, 9, 30)
    X = (rng.normal(1, 1, (n, d)) * 10.0 ** rng.integers(0, 5, d)).round(2)
    X[rng.random((n, d)) < choose_option(0, 0, 1 / 3)] = np.nan
    X = X[~np.isnan(X).all(axis=1)]
    sep, decimal = choose_option((",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ","))
    thousands_separator = choose_option("", "", " ", ",."[decimal == ","])
    translation = str.maketrans({".": decimal, ",": thousands_separator})
    na_value = choose_option("", "?", "..", "***", "NA")
    rows = [
        [na_value if np.isnan(value) else f"{value:,.2f}".translate(translation) for value in row]
        for row in X
    ]

    names = choose_option([f"größe {j}" for j in range(d)], [str(1990 + j) for j in range(d)], None)
    units = [choose_option("%", "kg", "µg/m³", "US$", "per 1000") for _ in range(d)]
    header_rows = choose_option([names], [names, units]) if names else []
    if (index_name := choose_option("place", "", None)) is not None:
        rows = [[f"{choose_option(*COUNTRIES)} {i}", *row] for i, row in enumerate(rows)]
        header_rows = [
            [name, *row] for name, row in zip([index_name, ""], header_rows, strict=False)
        ]
    for _ in range(choose_option(0, 0, 2)):
        rows.insert(rng.integers(len(rows) + 1), [])
    rows = choose_option(*PREAMBLES) + header_rows + rows
    if choose_option(True, False):  # A spreadsheet application pads all rows to the same length.
        width = max(map(len, rows))
        rows = [row + [""] * (width - len(row)) for row in rows]
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=sep, lineterminator=choose_option("\n", "\r\n")).writerows(rows)
    content = buffer.getvalue().encode(choose_option("utf-8", "utf-8-sig", "cp1252", "utf-16"))
    return content, X, names, {"sep": sep, "decimal": decimal, "header": bool(names)}


@pytest.mark.parametrize(
    "first_seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (100, 200, 300))]
)
def test_random_format_combinations_are_parsed_exactly(tmp_path, first_seed):
    path = tmp_path / "table.csv"
    ambiguous_count = 0
    for seed in range(first_seed, first_seed + 100):
        content, X, names, options = generate_file(seed)
        path.write_bytes(content)
        try:
            table = load_table(path)
        except ValueError as error:
            parameter = re.search(r"Pass (\w+)=", str(error))[1]
            table = load_table(path, **{parameter: options[parameter]})
            ambiguous_count += 1
        numbers = table.select_dtypes("number")
        np.testing.assert_array_equal(numbers, X, err_msg=f"seed {seed}")
        assert names is None or list(numbers.columns) == names, seed
    assert ambiguous_count <= 3
