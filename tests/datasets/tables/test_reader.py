"""Each single format variant gives the reference table, or an error that names the fix."""

import csv

import numpy as np
import openpyxl
import pandas as pd
import pytest

from dimred_lib.datasets import load_table, split_table
from dimred_lib.datasets._tables import limits
from dimred_lib.files import DATA

HEADER = "country,area,growth\n"
BODY = "Côte d'Ivoire,1322.5,3\nPerú,12850.25,-1\nChad,0.5,4\nFiji,18.75,2\n"
REFERENCE_CSV = HEADER + BODY
COUNTRIES = ["Côte d'Ivoire", "Perú", "Chad", "Fiji"]
NUMBERS = [[1322.5, 3], [12850.25, -1], [0.5, 4], [18.75, 2]]
SEMICOLON_CSV = REFERENCE_CSV.replace(",", ";")
DECIMAL_COMMA_CSV = SEMICOLON_CSV.replace(".", ",")


@pytest.fixture
def write_workbook(tmp_path):
    def write_workbook(**sheets):
        workbook = openpyxl.Workbook()
        workbook.remove(workbook.active)
        for title, rows in sheets.items():
            sheet = workbook.create_sheet(title)
            for row in rows:
                sheet.append(row)
        workbook.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return write_workbook


def assert_equals_reference(table, names=("country", "area", "growth")):
    assert list(table.columns) == list(names)
    assert list(table.iloc[:, 0]) == COUNTRIES
    assert table.select_dtypes("number").to_numpy().tolist() == NUMBERS


def join_notes(table):
    return " ".join(table.attrs["notes"])


VARIANTS_WITHOUT_NOTES = {
    "reference": REFERENCE_CSV,
    "semicolons": SEMICOLON_CSV,
    "tabs": REFERENCE_CSV.replace(",", "\t"),
    "pipes": REFERENCE_CSV.replace(",", "|"),
    "spaces after commas": REFERENCE_CSV.replace(",", ", "),
    "trailing commas": REFERENCE_CSV.replace("\n", ",\n"),
    "CRLF": REFERENCE_CSV.replace("\n", "\r\n"),
    "CR": REFERENCE_CSV.replace("\n", "\r"),
    "byte-order mark": REFERENCE_CSV.encode("utf-8-sig"),
    "UTF-16": REFERENCE_CSV.encode("utf-16"),
    "thousands commas": REFERENCE_CSV.replace("12850.25", '"12,850.25"'),
    "thousands apostrophes": SEMICOLON_CSV.replace("12850", "12'850"),
    "minus sign": REFERENCE_CSV.replace("-", "−"),
    "accounting negative": REFERENCE_CSV.replace("-1", "(1)"),
    "aligned columns": REFERENCE_CSV.replace(",", "   "),
    "spaces and tabs": REFERENCE_CSV.replace(",", "\t").replace("Chad\t", "Chad   "),
    "repeated tabs": REFERENCE_CSV.replace(",", "\t").replace("Chad", "Chad\t"),
    "single spaces": REFERENCE_CSV.replace(",", " ").replace("Côte d'Ivoire", '"Côte d\'Ivoire"'),
    "header as a comment": ("# " + REFERENCE_CSV).replace(",", "  ").replace("# ", "#  "),
    "exponent": REFERENCE_CSV.replace("0.5", "5E-01"),
}
VARIANTS_WITH_NOTES = {
    "Windows-1252": (REFERENCE_CSV.encode("cp1252"), "Windows-1252"),
    "decimal commas": (DECIMAL_COMMA_CSV, "decimal separators"),
    "thousands points": (DECIMAL_COMMA_CSV.replace("12850", "12.850"), "decimal separators"),
    "thousands spaces": (DECIMAL_COMMA_CSV.replace("12850", "12\u202f850"), "decimal separators"),
    "title": ("Survey, 2010\n\n" + SEMICOLON_CSV, "line 1 above"),
    "title as wide as the table": ("Source,a survey,May\n\n" + REFERENCE_CSV, "line 1 above"),
    "comments": ("# one\n# two, three\n" + REFERENCE_CSV, "line 1, 2 above"),
    "group names": (",size,size\n" + REFERENCE_CSV, "line 1 above"),
    "units": (HEADER + ",km²,%\n" + BODY, "line 2 as units"),
    "units with digits": (HEADER + ",1000 ha,100 g\n" + BODY, "line 2 as units"),
    "named units": (HEADER + "Unit,km²,%\n" + BODY, "line 2 as units"),
    "column numbers below": (HEADER + "1,2,3\n" + BODY, "line 2 as units"),
    "column numbers above": ("1,2,3\n" + REFERENCE_CSV, "line 1 above"),
    "flags": (REFERENCE_CSV.replace("0.5", "0.5 bp").replace(",3", ",3*"), "Removed flags"),
    "quoted lines": ("".join(f'"{line}"\n' for line in REFERENCE_CSV.splitlines()), "quotation"),
    "one quoted line": (REFERENCE_CSV.replace("Chad,0.5,4", '"""Chad"",0.5,4"'), "quotation"),
    "spaces and decimal commas": (DECIMAL_COMMA_CSV.replace(";", "  "), "decimal separators"),
    "padded footnotes": (REFERENCE_CSV + "Quelle: Amt,,\nStand Mai,,\n", "line 6, 7 as a footnote"),
    "many footnotes": (REFERENCE_CSV + "___\n" + "Note: text\n" * 5, "line 6, 7, 8"),
    "dashes for units": (HEADER + ",-,-\n" + BODY, "line 2 as units"),
    "units in cells": (HEADER + BODY.replace("\n", " %\n"), "the unit '%'"),
    "empty rows": (REFERENCE_CSV.replace("Chad", "\n,,\nChad"), "empty rows at line 4, 5"),
    "repeated header": (
        REFERENCE_CSV.replace("Chad", HEADER + "Chad"),
        "line 4 as a comment or a repeated header",
    ),
    "total": (REFERENCE_CSV + "Total,14192,8\n", "line 6 as a total"),
    "mean and standard deviation": (
        REFERENCE_CSV + "Mean,3548,2\nSD,6232,2\n",
        "line 6, 7 as a total",
    ),
    "footnote": (REFERENCE_CSV + "\nSource: a survey\n", "line 7 as a footnote"),
}


@pytest.mark.parametrize("variant", VARIANTS_WITHOUT_NOTES)
def test_equivalent_format_is_read_without_notes(load_content, variant):
    table = load_content(VARIANTS_WITHOUT_NOTES[variant])
    assert_equals_reference(table)
    assert join_notes(table) == ""


@pytest.mark.parametrize("variant", VARIANTS_WITH_NOTES)
def test_skipped_or_converted_content_is_noted(load_content, variant):
    content, note = VARIANTS_WITH_NOTES[variant]
    table = load_content(content)
    assert_equals_reference(table)
    assert note in join_notes(table)


@pytest.mark.parametrize(
    "header_line, names",
    [
        ("", ["column 1", "column 2", "column 3"]),
        (",area,growth\n", ["unnamed 1", "area", "growth"]),
        ("area,growth\n", ["unnamed 1", "area", "growth"]),  # R omits the first header cell.
        ("country,1990,2000\n", ["country", "1990", "2000"]),
        ("country,400nm,500nm\n", ["country", "400nm", "500nm"]),
        ("country,x,x\n", ["country", "x", "x (2)"]),
        ("country,$a$,=b<c\n", ["country", "$a$", "=b<c"]),
    ],
)
def test_column_names_are_read_or_generated(load_content, header_line, names):
    assert_equals_reference(load_content(header_line + BODY), names)


def test_decimal_comma_is_not_detected_as_delimiter_without_header(load_content):
    assert load_content("1,5;2,5\n3,5;4,25\n").to_numpy().tolist() == [[1.5, 2.5], [3.5, 4.25]]


@pytest.mark.parametrize("na_value", ["?", "..", "…", "***", "NA", "", "#DIV/0!", ": c"])
def test_na_value_becomes_nan_and_its_row_is_kept(load_content, na_value):
    table = load_content(
        HEADER + f"Mali,{na_value},{na_value}\n" + BODY + f"Togo,{na_value},{na_value}\n"
    )
    missing_row = [[np.nan, np.nan]]
    np.testing.assert_array_equal(table[["area", "growth"]], missing_row + NUMBERS + missing_row)


def test_numeric_na_value_is_matched_in_any_format(load_content):
    table = load_content("a;b\n-999,00;-999\n1,5;2\n", missing=-999)
    np.testing.assert_array_equal(table, [[np.nan, np.nan], [1.5, 2]])


@pytest.mark.parametrize("name", ["SD", "Max", "#5", "Total recall", "Total", "average"])
def test_last_row_with_a_footer_like_name_is_kept(load_content, name):
    assert list(load_content(REFERENCE_CSV + f"{name},1,2\n")["country"]) == [*COUNTRIES, name]


def test_skip_end_keeps_or_drops_last_rows(load_content):
    assert len(load_content(REFERENCE_CSV + "Total,14192,8\n", skip_end=0)) == 5
    assert_equals_reference(load_content(REFERENCE_CSV + "World,14192,8\n", skip_end=1))


@pytest.mark.parametrize(
    "cells",
    [
        ["NA", "EU", "Asia"],
        ["1E1", "2E1", "3E2"],
        ["9007199254740993", "12", "7"],
        ["05", "7", "12"],
    ],
)
def test_labels_and_identifiers_are_kept_as_written(load_content, cells):
    table = load_content("key,x\n" + "".join(f"{cell},1.5\n" for cell in cells))
    assert list(table["key"]) == cells


def test_na_among_words_is_missing(load_content):
    table = load_content("country,x\nUSA,1\nNA,5\nJapan,2\nKorea,7\n")
    assert list(table["country"].isna()) == [False, True, False, False]


def test_digit_codes_can_be_kept_as_a_feature(load_content):
    table = load_content("dose,x\n1E1,1.5\n1E2,2.5\n1E3,4\n")
    assert list(split_table(table, keep="dose").numbers["dose"]) == [10, 100, 1000]


@pytest.mark.parametrize(
    "values, expected_first, note",
    [
        ("-999 1.5 2.5 4000", np.nan, "Read -999 as missing"),
        ("-99.9 -3.5 2.5 4", np.nan, "Read -99.9 as missing"),
        ("-99 -80 20 150", -99, ""),
        ("999 1 5 3", 999, "Pass missing=[999]"),
        ("999 450 700 120", 999, ""),
    ],
)
def test_sentinel_is_recognised_only_far_from_the_other_values(
    load_content, values, expected_first, note
):
    table = load_content("x\n" + values.replace(" ", "\n"))
    np.testing.assert_equal(table["x"][0], expected_first)
    assert note in join_notes(table) if note else not join_notes(table)


def test_one_column_with_decimal_commas_is_not_split(load_content):
    assert load_content("a\n1,5\n2,5\n").to_dict("list") == {"a": [1.5, 2.5]}


def test_empty_cell_and_spaces_in_names_keep_the_tab_delimiter(load_content):
    table = load_content("plot\ta\tb\nPlot 1\t\t2\nPlot 2\t3\t4\nPlot 3\t5\t7\n")
    np.testing.assert_array_equal(table[["a", "b"]], [[np.nan, 2], [3, 4], [5, 7]])


def test_spaces_in_quoted_text_keep_the_comma_delimiter(load_content):
    table = load_content('"onset","x"\n"< 20 yrs",1\n"> 20 yrs",NA\n"< 20 yrs",4\n')
    assert list(table["onset"]) == ["< 20 yrs", "> 20 yrs", "< 20 yrs"]


def test_last_sample_without_values_is_kept_after_an_empty_row(load_content):
    assert list(load_content(REFERENCE_CSV + "\nTogo,NA,\n")["country"]) == [*COUNTRIES, "Togo"]


def test_r_write_table_output_is_read(load_content):
    table = load_content('"height" "age"\n"Red oak" 41.5 17\n"Ash" 28.1 NA\n"Elm" 35.9 21\n')
    assert list(table.iloc[:, 0]) == ["Red oak", "Ash", "Elm"]
    np.testing.assert_array_equal(
        table[["height", "age"]], [[41.5, 17], [28.1, np.nan], [35.9, 21]]
    )


def test_eurostat_export_is_read(load_content):
    table = load_content(
        "unit,sex,geo\\time\t2021 \t2020 \nYR,F,AT\t80.1 p\t79.0 b\nYR,F,BE\t80.3 ep\t: \n"
        "YR,F,CZ\t: c\t78.9 \nYR,F,DK\t80.9 p\t80.2 \n"
    )
    expected = [[80.1, 79], [80.3, np.nan], [np.nan, 78.9], [80.9, 80.2]]
    np.testing.assert_array_equal(table[["2021", "2020"]], expected)


@pytest.mark.parametrize("options", [{}, {"skip": 0}])
@pytest.mark.parametrize("upper_row", ["town;A;;B;", "town;A;A;B;B"])
def test_two_rows_of_names_are_joined(load_content, upper_row, options):
    content = f"{upper_row}\n;x;y;x;y\nAyr;7;2;9;4\nEly;5;8;1;3\nRye;2;6;4;4\n"
    assert list(load_content(content, **options)) == ["town", "A x", "A y", "B x", "B y"]


def test_named_row_that_counts_the_columns_is_kept_and_noted(load_content):
    content = "town,a,b,c\nAyr,1,2,3\nEly,5.5,8,1\nRye,2.5,6,4\n"
    assert len(table := load_content(content)) == 3
    assert "skip_lines=[2]" in join_notes(table)
    assert list(load_content(content, skip_lines=[2])["town"]) == ["Ely", "Rye"]


@pytest.mark.parametrize(
    "encoding, names",
    [
        ("cp1250", ["Łódź", "Kraków", "Gdańsk"]),
        ("cp1250", ["Plzeň", "Děčín", "Přerov"]),
        ("cp1251", ["Москва", "Казань", "Омск"]),
        ("cp1252", ["Isère", "Rhône", "Ardèche"]),
        ("cp1252", ["Logroño", "León", "Cádiz"]),
        ("cp1252", ["München", "Köln", "Gießen"]),
    ],
)
def test_windows_encoding_is_detected(load_content, encoding, names):
    content = "name;x\n" + "".join(f"{name};1,5\n" for name in names)
    assert list(load_content(content.encode(encoding))["name"]) == names


def test_other_encoding_is_noted_and_can_be_passed(load_content):
    content = "a,b\n東京都,1\n大阪府,3\n".encode("shift_jis")
    assert "encoding=" in join_notes(load_content(content))
    assert list(load_content(content, encoding="sjis")["a"]) == ["東京都", "大阪府"]


def test_codes_are_kept_as_text(load_content):
    table = load_content("zip,iso,x\n01234,NA,1.5\n90210,FR,2.5\n10115,DE,0.5\n")
    assert list(table["zip"]) == ["01234", "90210", "10115"]
    assert list(table["iso"]) == ["NA", "FR", "DE"]
    assert "Kept as text" in join_notes(table)


@pytest.mark.parametrize(
    "content, message, options, first_row",
    [
        (
            "a;b\n1.234;5\n2.500;6\n",
            "Line 2 contains '1.234'.*decimal=",
            {"decimal": ","},
            [1234, 5],
        ),
        ('a,b\n"1,234",5\n"2,500",6\n', "ambiguous.*decimal=", {"decimal": "."}, [1234, 5]),
        ("400,402,404\n3,1,2\n5,9,4\n", "Line 1 .*header=True", {"header": True}, [3, 1, 2]),
        ("101,57\n3.5,1.5\n5.5,9.5\n", "Line 1 .*header=True", {"header": True}, [3.5, 1.5]),
        ("1990,2050\n1985,2200\n1890,1700\n", "header=False", {"header": False}, [1990, 2050]),
        ("a:b\n1.5:2\n3.5:4\n", "one column.*sep=':'", {"sep": ":"}, [1.5, 2]),
        ("a b\n1 2\n3\n5 6\n7 8\n", r"Line 3 .*skip_lines=\[3\]", {"skip_lines": 3}, [1, 2]),
        *(
            (f"id,a,b\nx,{marker},{marker}\ny,1,2\nz,3,5\nw,4,4\n", message, options, first_row)
            for marker in ("<LOD", "BLQ")
            for message, options, first_row in [
                (rf"missing=\['{marker}'\]", {"missing": [marker]}, ["x", np.nan, np.nan]),
                (r"skip_lines=\[2\]", {"skip_lines": [2]}, ["y", 1, 2]),
            ]
        ),
        ("a,b\n1,2\nx,4\n5,6\n7,8\n", r"line 3 .*missing=\['x'\]", {"missing": "x"}, [1, 2]),
        ("a,b\n1,2\nx,4\n5,6\n7,8\n", "text_columns=", {"text_columns": "a"}, ["1", 2]),
    ],
)
def test_ambiguous_file_error_names_the_argument_that_resolves_it(
    load_content, content, message, options, first_row
):
    with pytest.raises(ValueError, match=message):
        load_content(content)
    np.testing.assert_equal(list(load_content(content, **options).iloc[0]), first_row)


@pytest.mark.parametrize(
    "content, message",
    [
        ("", "empty"),
        (HEADER, "no data rows"),
        (REFERENCE_CSV.replace("Chad", "Ch\0ad"), "NUL"),
        (REFERENCE_CSV.replace("Chad", "Korea, Rep."), "Line 4 has 4 cells"),
        (REFERENCE_CSV.replace("Chad", '"Chad'), "Line 4 .*quotation mark"),
        (REFERENCE_CSV.replace("0.5", "inf"), "'area' is numeric, but line 4 contains 'inf'"),
        (HEADER + "Mali,<0.1,<5\n" + BODY, "line 2 contains '<0.1'"),  # This is not a unit row.
        (SEMICOLON_CSV.replace("0.5", "0,5"), "one decimal separator"),
    ],
)
def test_malformed_file_error_names_the_cause(load_content, content, message):
    with pytest.raises(ValueError, match=message):
        load_content(content)


@pytest.mark.parametrize(
    "parameter, value",
    [
        ("header", 0),
        ("decimal", ";"),
        ("skip", -1),
        ("skip_end", "1"),
        ("sep", ";;"),
        ("skip_lines", 99),
        ("text_columns", "size"),
    ],
)
def test_invalid_argument_error_names_the_parameter_and_its_value(load_content, parameter, value):
    with pytest.raises(ValueError, match=f"^{parameter} must .* got {value!r}"):
        load_content(REFERENCE_CSV, **{parameter: value})


def test_missing_file_or_unsupported_format_raises(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent.csv"):
        load_table(tmp_path / "absent.csv")
    for name, message in ("old.xls", "Save it as CSV or xlsx"), ("a.xlsx", "not an xlsx workbook"):
        (tmp_path / name).write_bytes(b"a,b\n1,2\n")
        with pytest.raises(ValueError, match=message):
            load_table(tmp_path / name)


SHEET_ROWS = [
    ["country", "area", "growth"],
    *([country, *values] for country, values in zip(COUNTRIES, NUMBERS, strict=True)),
]


def test_only_sheet_with_a_table_is_selected(write_workbook):
    table = load_table(
        write_workbook(About=[["A survey"]], Data=[["Table 1"], [], *SHEET_ROWS], Spare=[])
    )
    assert_equals_reference(table)
    assert "Read the sheet 'Data'" in join_notes(table)


def test_several_tables_require_the_sheet_argument(write_workbook):
    path = write_workbook(Old=SHEET_ROWS[:3], New=SHEET_ROWS)
    for sheet in None, "Newer":
        with pytest.raises(ValueError, match="'Old', 'New'"):
            load_table(path, sheet=sheet)
    assert_equals_reference(load_table(path, sheet="New"))


def test_workbook_floats_keep_full_precision(write_workbook):
    rows = [[1.234, 1 / 3], [5.678, 1e-20]]
    assert load_table(write_workbook(Data=[["a", "b"], *rows])).to_numpy().tolist() == rows


@pytest.mark.parametrize("limit, unit", [("MAX_BYTES", "bytes"), ("MAX_CELLS", "cells")])
def test_file_above_a_size_limit_raises(load_content, write_workbook, monkeypatch, limit, unit):
    monkeypatch.setattr(limits, limit, 10)
    for read_file in (
        lambda: load_content(REFERENCE_CSV),
        lambda: load_table(write_workbook(Data=SHEET_ROWS)),
    ):
        with pytest.raises(ValueError, match=f"{unit}.* reads at most 10"):
            read_file()


def test_countries_file_matches_pandas_read_csv():
    table = load_table(DATA / "countries.csv")
    pd.testing.assert_frame_equal(table, pd.read_csv(DATA / "countries.csv"))
    assert join_notes(table) == ""


@pytest.mark.parametrize(
    "n, d, missing_fraction",
    [(15, 6, 0), pytest.param(100_000, 3, 0, marks=pytest.mark.slow), (8, 2000, 0), (90, 9, 1 / 3)],
)
def test_short_long_wide_and_incomplete_tables_round_trip(load_content, n, d, missing_fraction):
    rng = np.random.default_rng(0)
    X = np.where(rng.random((n, d)) < missing_fraction, np.nan, rng.normal(size=(n, d)))
    names = [f"s{i}" for i in range(n)]
    content = pd.DataFrame(X, index=names).add_prefix("x").to_csv()
    numbers = split_table(load_content(content)).numbers
    np.testing.assert_array_equal(numbers, X)
    assert list(numbers.index) == names


@pytest.mark.parametrize("sep, decimal", [(",", "."), (";", ","), ("\t", ".")])
@pytest.mark.parametrize("quoting", [csv.QUOTE_NONNUMERIC, csv.QUOTE_ALL])
def test_long_quoted_lines_round_trip(load_content, sep, decimal, quoting):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 500))).add_prefix("gene ")
    content = table.to_csv(sep=sep, decimal=decimal, quoting=quoting, index=False)
    np.testing.assert_array_equal(load_content(content), table)


@pytest.mark.parametrize(
    "text", ["item,price,x\nA,£5,1\nB,£6,2\n", "item,price,x\nunit,GBP,kg\nA,5,1\nB,6,2\n"]
)
def test_short_british_file_has_numeric_prices(tmp_path, text):
    path = tmp_path / "prices.csv"
    path.write_text(text, "cp1252")
    assert load_table(path)["price"].tolist() == [5, 6]
