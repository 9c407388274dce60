"""Read a CSV, TSV or xlsx file into a DataFrame."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from dimred_lib.datasets._tables.column_names import (
    check_columns_exist,
    deduplicate_column_names,
    ensure_list,
)
from dimred_lib.datasets._tables.delimited import read_delimited
from dimred_lib.datasets._tables.excel import read_workbook
from dimred_lib.datasets._tables.export import unescape_formula
from dimred_lib.datasets._tables.numeric import parse_columns
from dimred_lib.datasets._tables.structure import Rows, extract_table, format_lines, pad_rows
from dimred_lib.datasets._tables.summaries import MAX_SUMMARY_ROWS, find_summary_rows
from dimred_lib.datasets.names import listed

_WORKBOOK_SUFFIXES = {".xlsx", ".xlsm"}
_UNSUPPORTED_SUFFIXES = {
    *(".xls", ".xlsb", ".ods", ".numbers"),
    *(".json", ".parquet", ".zip", ".gz", ".pdf"),
}


def load_table(
    path: str | Path,
    *,
    sheet: str | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    skip: int | None = None,
    skip_end: int | None = None,
    missing: str | Iterable[object] = (),
    text_columns: str | Iterable[str] = (),
    skip_lines: int | Iterable[int] = (),
) -> pd.DataFrame:
    """Read a CSV, TSV or xlsx file into a DataFrame.

    Each option that is None is inferred from the file. The size limits are 250 MB (uncompressed,
    for xlsx) and 50 million cells.

    Parameters
    ----------
    path : str or Path
        The file to read.
    sheet : str, optional
        The name of the sheet to read from a workbook.
    sep : str, optional
        The delimiter, a single character. ``" "`` matches any run of spaces and tabs.
    decimal : {".", ","}, optional
        The decimal separator.
    encoding : str, optional
        The text encoding. UTF-8, UTF-16, Windows-1250, -1251 and -1252 are detected.
    header : bool, optional
        Whether the first row of the table contains the column names.
    skip : int, optional
        The number of lines above the table.
    skip_end : int, optional
        The number of non-empty lines below the table. If it is given, totals are not skipped.
    missing : str or iterable, default=()
        Additional markers of a missing value, such as ``["n.d.", -999]``.
    text_columns : str or iterable of str, default=()
        The columns to keep as text.
    skip_lines : int or iterable of int, default=()
        The 1-based numbers of lines, or rows of a sheet, to skip.

    Returns
    -------
    DataFrame
        Columns of numbers have a numeric dtype, and missing values are NaN. ``attrs["notes"]``
        is a list of sentences that report what was skipped or changed.

    Raises
    ------
    FileNotFoundError
        If `path` is not a file.
    ValueError
        If an argument is invalid, or if the file is malformed, too large or ambiguous. For an
        ambiguous file, the message names the argument to pass.

    Examples
    --------
    >>> from dimred_lib.datasets import load_table
    >>> from dimred_lib.files import DATA
    >>> table = load_table(DATA / "countries.csv")
    >>> table.shape, table.attrs["notes"]
    ((166, 12), [])
    """
    path = Path(path).expanduser()
    _check_arguments(path, decimal, header, skip, skip_end)

    notes: list[str] = []
    if path.suffix.lower() in _WORKBOOK_SUFFIXES:
        rows, sep = read_workbook(path, sheet, decimal or ".", notes), ","
    else:
        rows, sep = read_delimited(path, encoding, sep, notes)
    if skip_lines := ensure_list(skip_lines):
        if invalid_lines := [line for line in skip_lines if line not in rows]:
            raise ValueError(f"skip_lines must be line numbers, got {invalid_lines[0]!r}.")
        notes.append(f"Skipped {format_lines(rows, skip_lines, 'as listed in skip_lines')}.")
        rows = {line: row for line, row in rows.items() if line not in skip_lines}
    na_values, text_columns = (
        [str(value) for value in ensure_list(missing)],
        ensure_list(text_columns),
    )
    column_names, rows, types = extract_table(rows, skip, skip_end, header, na_values, notes)
    column_names = pad_rows(column_names, rows, sep, notes)

    def parse_rows(rows: Rows) -> tuple[dict[object, np.ndarray], list[str]]:
        column_notes: list[str] = []
        columns = _build_columns(column_names, list(rows.values()), column_notes)
        check_columns_exist(text_columns, list(columns), "text_columns")
        options = decimal, sep in ", ", na_values, text_columns
        return parse_columns(columns, list(rows), *options, column_notes), column_notes

    # A summary row can have its name in a numeric column, such as "Total" below years.
    lines, masked_rows = list(rows), {}
    for line in lines[:MAX_SUMMARY_ROWS] + lines[-MAX_SUMMARY_ROWS:]:
        if text_cells := set(types.get_text_cells(rows[line])):
            masked_rows[line] = ["" if cell in text_cells else cell for cell in rows[line]]
    parsed_columns, column_notes = parse_rows(rows | masked_rows)
    summaries, doubtful = find_summary_rows(list(parsed_columns.values()), list(rows.values()))
    if skip_end is not None:
        summaries, doubtful = set(), summaries | doubtful
    if summary_lines := [lines[index] for index in sorted(summaries)]:
        reason = "as a total or statistic of the other rows (skip_end=0 keeps it)"
        notes.append(f"Skipped {format_lines(rows, summary_lines, reason)}.")
    if doubtful_lines := [lines[index] for index in sorted(doubtful)]:
        notes.append(
            f"Kept {format_lines(rows, doubtful_lines, 'as a sample')}. If it is a total or a "
            f"statistic, pass skip_lines={sorted(ensure_list(skip_lines) + doubtful_lines)}."
        )
    if summaries or masked_rows:
        del parsed_columns
        sample_rows = {line: rows[line] for i, line in enumerate(lines) if i not in summaries}
        parsed_columns, column_notes = parse_rows(sample_rows)
    table = pd.DataFrame(parsed_columns)
    if len(parsed_columns) == 1 and table.select_dtypes("number").empty:
        raise ValueError(
            f"The file has only one column, which contains text: {listed(table.iloc[:, 0], 2)}. "
            "Pass sep= with the delimiter, such as sep=':'."
        )
    table.attrs["notes"] = notes + column_notes
    return table


def _check_arguments(
    path: Path, decimal: str | None, header: bool | None, skip: int | None, skip_end: int | None
) -> None:
    """Validate the arguments of ``load_table`` that do not depend on the file's content."""
    if not path.is_file():
        raise FileNotFoundError(f"path must be an existing file, got '{path.absolute()}'.")
    if path.suffix.lower() in _UNSUPPORTED_SUFFIXES:
        raise ValueError(
            f"path must be a CSV, TSV or xlsx file, got {path.name!r}. Save it as CSV or xlsx."
        )
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.', ',' or None, got {decimal!r}.")
    # Integers are rejected because header=0 means "has a header" in pandas, but is false here.
    if not isinstance(header, bool | None):
        raise ValueError(
            f"header must be True, False or None, got {header!r}. "
            "To skip lines above the table, pass skip=."
        )
    for parameter, line_count in ("skip", skip), ("skip_end", skip_end):
        if line_count and (not isinstance(line_count, int) or line_count < 0):
            raise ValueError(
                f"{parameter} must be a number of lines (an integer >= 0) or None, "
                f"got {line_count!r}."
            )


def _build_columns(
    column_names: list[str] | None, rows: list[list[str]], notes: list[str]
) -> dict[object, Sequence[str]]:
    """Map unique column names to cells. Columns with neither a name nor a value are dropped."""
    names, columns = [], []
    for index, cells in enumerate(zip(*rows, strict=True)):
        if column_names and column_names[index]:
            names.append(" ".join(unescape_formula(column_names[index]).split()))
        elif any(cells):
            names.append(f"{'unnamed' if column_names else 'column'} {index + 1}")
        else:
            continue
        columns.append(cells)
    return dict(zip(deduplicate_column_names(names, notes), columns, strict=True))
