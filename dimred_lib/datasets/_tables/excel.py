"""Convert a sheet of an xlsx workbook to rows of strings."""

import unicodedata
import warnings
import zipfile
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from dimred_lib.datasets._tables.limits import check_byte_count, check_cell_count
from dimred_lib.datasets._tables.structure import Rows
from dimred_lib.datasets.names import listed


def read_workbook(path: Path, sheet_name: str | None, decimal: str, notes: list[str]) -> Rows:
    """Return the rows of one sheet, with numbers formatted with the separator `decimal`."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            uncompressed_size = sum(member.file_size for member in archive.infolist())
        check_byte_count(uncompressed_size, "uncompressed bytes")
        with path.open("rb") as file, warnings.catch_warnings():
            # openpyxl warns about styles, which are not read.
            warnings.filterwarnings("ignore", module="openpyxl")
            workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
            return _read_sheet(_select_sheet(workbook, sheet_name, notes), decimal)
    except zipfile.BadZipFile, KeyError, SyntaxError:  # Malformed XML raises SyntaxError.
        raise ValueError(
            f"{path.name!r} is corrupt, is password-protected, or is not an xlsx workbook. Open "
            "it in a spreadsheet application and save it again as xlsx or CSV."
        ) from None


def _select_sheet(workbook: Any, name: str | None, notes: list[str]) -> Any:
    """Return the sheet called `name` or, if `name` is None, the only sheet with tabular data."""
    sheets = {sheet.title: sheet for sheet in workbook.worksheets}
    for sheet in sheets.values():
        sheet.reset_dimensions()  # Some applications store wrong dimensions, which truncate rows.
    if name is None:
        candidates = [title for title, sheet in sheets.items() if _has_table(sheet)] or list(sheets)
        if len(candidates) > 1:
            raise ValueError(
                "sheet=None is ambiguous, because the workbook has the sheets "
                f"{listed(candidates, 30)}. Select one, such as sheet={candidates[0]!r}."
            )
        name = candidates[0]
        if len(sheets) > 1:
            other_titles = listed(title for title in sheets if title != name)
            notes.append(f"Read the sheet {name!r}, because no table was found in {other_titles}.")
    if str(name) not in sheets:
        raise ValueError(f"sheet must be one of {listed(sheets, 30)}, got {name!r}.")
    return sheets[str(name)]


def _has_table(sheet: Any) -> bool:
    """Return whether at least two of the first 200 rows have at least two values."""
    first_rows = islice(sheet.iter_rows(values_only=True), 200)
    return sum(len(row) - row.count(None) > 1 for row in first_rows) > 1


def _read_sheet(sheet: Any, decimal: str) -> Rows:
    """Return the rows of `sheet`. Non-empty rows are padded to equal length."""
    rows: Rows = {}
    width = 0
    for row_number, cells in enumerate(sheet.iter_rows(), start=1):
        row = [_format_cell(cell, decimal) for cell in cells]
        while row and not row[-1]:
            row.pop()
        if row:
            rows[row_number], width = row, max(width, len(row))
            check_cell_count(len(rows) * width)
    return {
        number: rows[number] + [""] * (width - len(rows[number])) if number in rows else []
        for number in range(1, max(rows, default=0) + 1)
    }


def _format_cell(cell: Any, decimal: str) -> str:
    """Format a cell as it would appear in a CSV file, without loss of precision."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, float):
        return repr(value).replace(".", decimal)
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if type(value) is int and set(cell.number_format) == {"0"}:  # The format 000 shows 7 as 007.
        return str(value).zfill(len(cell.number_format))
    return unicodedata.normalize("NFC", str(value).strip())
