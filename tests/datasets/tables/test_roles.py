import numpy as np
import pandas as pd
import pytest

from dimred_lib.datasets import describe_columns, split_table


@pytest.fixture
def table():
    return pd.DataFrame(
        {
            "PatientID": [17, 4, 92, 8, 51, 33],
            "initials": ["AB", "CD", "EF", "GH", "IJ", "KL"],
            "town": ["Ayr", "Bath", "Cork", "Derry", "Ely", "Fife"],
            "sex": list("fmfmff"),
            "group": [1, 1, 2, 2, 3, 3],
            "seen": [f"2024-01-{day}" for day in range(11, 17)],
            "dose": [5] * 6,
            "remarks": [np.nan] * 6,
            "age": [31, 64, 27, 45, 52, 38],
            "change": [-1.5, np.nan, 2, -0.5, 1, np.nan],
        }
    )


def test_describe_columns_infers_roles_and_counts_values(table):
    summary = describe_columns(table)
    assert list(summary["role"]) == [
        *("identifier", "identifier", "name", "label", "label"),
        *("date", "constant", "empty", "number", "number"),
    ]
    assert summary.loc["change", ["gaps", "distinct", "negative"]].tolist() == [2, 4, 2]


def test_split_table_keeps_all_samples_and_notes_every_non_feature_column(table):
    original = table.copy()
    split = split_table(table)
    np.testing.assert_array_equal(split.numbers, table[["age", "change"]])
    assert list(split.numbers.index) == list(split.labels.index) == list(table["town"])
    assert list(split.labels) == list(table["group"])
    for name in table.columns.difference(split.numbers.columns):
        assert repr(name) in " ".join(split.notes)
    pd.testing.assert_frame_equal(table, original)


def test_arguments_override_inferred_roles(table):
    split = split_table(table, names="PatientID", labels="sex", leave_out="age", keep="group")
    assert list(split.numbers.columns) == ["group", "change"]
    assert list(split.labels.items())[:2] == [("17", "f"), ("4", "m")]
    assert "features are all missing" not in " ".join(split.notes)

    split = split_table(table, names=False, labels=False, leave_out="age")
    assert split.labels is None
    assert list(split.numbers.index) == list("123456")
    assert "features are all missing: '2', '6'" in " ".join(split.notes)


def test_existing_index_is_used_as_sample_names(table):
    assert list(split_table(table.set_index("initials")).numbers.index) == list(table["initials"])


def test_samples_with_duplicate_or_missing_names_are_kept(table):
    table["town"] = ["Ayr", "Ayr", None, "Derry", "Ely", "Fife"]
    split = split_table(table, names="town")
    assert list(split.numbers.index[:3]) == ["Ayr", "Ayr", "row 3"]
    assert "duplicate names: 'Ayr'" in " ".join(split.notes)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"labels": "gruop"}, "^labels .* got 'gruop'. Did you mean 'group'"),
        ({"names": "xyz"}, "^names .* got 'xyz'. The columns are 'PatientID', "),
        ({"keep": "town"}, "^keep .* non-numeric 'town'"),
        ({"leave_out": ["age", "change"]}, "no feature columns"),
    ],
)
def test_invalid_column_argument_raises(table, options, message):
    with pytest.raises(ValueError, match=message):
        split_table(table, **options)


def test_infinite_value_error_names_the_column(table):
    table.loc[0, "change"] = np.inf
    with pytest.raises(ValueError, match="infinite value in 'change'"):
        split_table(table)


def test_long_name_ending_in_no_is_not_a_row_number():
    table = pd.DataFrame({"Sample No.": [7, 3, 9], "smokes_yes_ill_no": [120, 45, 87]})
    assert list(describe_columns(table)["role"]) == ["identifier", "number"]


def test_feature_that_is_constant_up_to_rounding_is_excluded():
    table = pd.DataFrame(np.random.default_rng(0).dirichlet([2, 2, 2], 30), columns=list("abc"))
    table["all"] = table["a"] + table["b"] + table["c"]
    assert table["all"].nunique() > 1
    assert describe_columns(table).loc["all", "role"] == "constant"
    assert list(split_table(table).numbers) == list("abc")


@pytest.mark.parametrize(
    "values",
    [
        [1, 3, 2, 2, 1, 3],
        [1101000, 1104000, 2203000, 2209000, 3302000, 4407000],
        [45310, 45292, 45350, 45301, 45292, 45377],
    ],
    ids=["classes", "codes", "day numbers"],
)
def test_feature_that_resembles_a_code_is_noted_with_advice_that_removes_it(values):
    table = pd.DataFrame({"Kod": values, "x": np.sqrt(range(6)), "age": [31, 64, 27, 45, 52, 38]})
    assert "leave_out=['Kod']" in " ".join(split_table(table).notes)
    for options in {"leave_out": ["Kod"]}, {"labels": "Kod"}:
        assert list(split_table(table, **options).numbers) == ["x", "age"]
    assert "leave_out=" not in " ".join(split_table(table, keep="Kod").notes)


def test_rating_scales_are_not_noted_as_codes():
    table = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (30, 8)))
    assert "leave_out=" not in " ".join(split_table(table).notes)
