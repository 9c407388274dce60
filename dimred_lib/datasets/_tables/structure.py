"""Locate the header and the data rows among a file's preamble, unit rows, comments and footer."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np
import pandas as pd

from dimred_lib.datasets._tables.limits import check_cell_count
from dimred_lib.datasets._tables.numeric import NA_VALUES, is_number, is_quantity
from dimred_lib.datasets._tables.strings import truncate_end
from dimred_lib.datasets.names import listed

# The cells of each row, keyed by the 1-based number of the line or sheet row on which it starts.
type Rows = dict[int, list[str]]

# A measurement outside the detection limits, such as "<LOD" or "n.d.".
_CENSORED_VALUE_PATTERN = re.compile(r"[<>≤≥].*|n\.?d\.?|bdl", re.IGNORECASE)
_UNIT_SYMBOL_PATTERN = re.compile(r"[%‰°²³µμ$€£(\[]|\w\w/|/\w\w|^[Uu]nits?:?$")
# Unlike a name, a footnote starts with a symbol, or has a colon or at least six words.
_FOOTNOTE_PATTERN = re.compile(r"[#*†©_]|.*:(?: |$)|(?:\S+ ){5}")
_YEAR_PATTERN = re.compile(r"(?:18|19|20)\d\d|2100")

# A row of years is a header if at most the first fraction of the numbers below it are years, and
# data if at least the second fraction are. Between the two fractions it is ambiguous.
_MAX_YEAR_FRACTION_BELOW_HEADER = 0.25
_MIN_YEAR_FRACTION_BELOW_DATA = 0.75


def extract_table(
    rows: Rows,
    skip: int | None,
    skip_end: int | None,
    header: bool | None,
    extra_na_values: Collection[str],
    notes: list[str],
) -> tuple[list[str] | None, Rows, ColumnTypes]:
    """Return the column names (None without a header), the data rows and the column types."""
    nonempty_lines = [line for line, row in rows.items() if any(row)]
    if not nonempty_lines:
        raise ValueError("The file is empty.")
    skip_end_index = len(nonempty_lines) - (skip_end or 0)
    lines = [line for line in nonempty_lines[: max(skip_end_index, 0)] if line > (skip or 0)]
    if not lines:
        raise ValueError(f"skip={skip!r} and skip_end={skip_end!r} leave no rows.")
    types = ColumnTypes([rows[line] for line in lines], extra_na_values)

    first_rows = [rows[line] for line in lines[:200]]
    header_index, start = _find_header_row(first_rows, lines, types, skip, header)
    end = len(lines) if skip_end is not None else _find_footer(rows, lines, start, types)
    data_rows = {line: rows[line] for line in lines[start:end]}
    if not data_rows:
        raise ValueError(
            "The file has a header but no data rows. If the header is data, pass header=False."
        )
    if header_index is None:
        column_names, header_rows, first_line = None, {}, lines[start]
        notes.append(f"Read line {first_line} as data. If it is the header, pass header=True.")
    else:
        header_rows = _select_header_rows(rows, lines[header_index], lines[:start])
        column_names, first_line = _join_names(header_rows), min(header_rows)
        if len(header_rows) > 1:
            notes.append(f"Joined the column names of line {listed(sorted(header_rows))}.")
        if _is_column_numbers(first_rows[start:], types):
            notes.append(
                f"Read line {lines[start]} as data. If it numbers the columns, pass "
                f"skip_lines=[{lines[start]}]."
            )

    repeated_rows = [row for row in header_rows.values() if not all(map(is_quantity, row))]
    skipped_lines_by_reason = {
        "above the table": [line for line in nonempty_lines if line < first_line],
        "as units or a second header row": [
            line for line in lines[:start] if line > first_line and line not in header_rows
        ],
        "as a comment or a repeated header": [
            line for line, row in data_rows.items() if row in repeated_rows or types.is_comment(row)
        ],
        "as a footnote (skip_end=0 keeps it)": lines[end:],
        "at the end of the file": nonempty_lines[skip_end_index:],
    }
    for reason, skipped_lines in skipped_lines_by_reason.items():
        if skipped_lines:
            notes.append(f"Skipped {format_lines(rows, skipped_lines, reason)}.")
        for line in skipped_lines:
            data_rows.pop(line, None)
    if empty_lines := [n for n, row in rows.items() if first_line < n < lines[-1] and not any(row)]:
        notes.append(f"Skipped empty rows at line {listed(empty_lines)}.")
    return column_names, data_rows, types


def format_lines(rows: Rows, lines: list[int], reason: str) -> str:
    """Format line numbers, a reason and the beginning of the first lines for a note."""
    excerpts = listed((" ".join(filter(None, rows[line])) for line in lines), 3)
    return f"line {listed(lines)} {reason}: {excerpts}"


class ColumnTypes:
    """The column count and the numeric columns of a table, inferred from a sample of its rows."""

    def __init__(self, rows: list[list[str]], extra_na_values: Collection[str]) -> None:
        self.na_values = NA_VALUES | set(extra_na_values)
        later_rows = rows[min(len(rows) // 3, 200) :]  # This excludes most preambles.
        sample = later_rows[:: len(later_rows) // 25 + 1]
        sample = [row for row in sample if any(map(is_quantity, row))] or sample  # No footnotes.
        self.column_count = Counter(map(len, reversed(sample))).most_common(1)[0][0]
        votes = [0] * self.column_count
        self._columns_with_units: set[int] = set()
        for row in sample:
            for index, cell in enumerate(row[: self.column_count]):
                if cell in self.na_values:
                    continue
                if is_number(cell):
                    votes[index] += 1
                elif is_quantity(cell):
                    votes[index] += 1
                    self._columns_with_units.add(index)
                else:
                    votes[index] -= 1
        self.numeric_columns = [index for index, vote in enumerate(votes) if vote > 0]

    def _is_numeric_value(self, index: int, cell: str) -> bool:
        # In a column of numbers without units, "400nm" is a column name and "1000 t" is a unit.
        return is_quantity(cell) if index in self._columns_with_units else is_number(cell)

    def get_cells(self, row: list[str]) -> dict[int, str]:
        """Return the non-missing cells of `row` in the numeric columns, keyed by column index."""
        return {
            index: row[index]
            for index in self.numeric_columns
            if index < len(row) and row[index] not in self.na_values
        }

    def get_numbers(self, row: list[str]) -> list[str]:
        """Return the numeric cells of `row` in the numeric columns."""
        cells = self.get_cells(row)
        return [cell for index, cell in cells.items() if self._is_numeric_value(index, cell)]

    def get_text_cells(self, row: list[str]) -> list[str]:
        """Return the non-numeric cells of `row` in the numeric columns."""
        cells = self.get_cells(row)
        return [cell for index, cell in cells.items() if not self._is_numeric_value(index, cell)]

    def is_mostly_text(self, row: list[str]) -> bool:
        """Return whether `row` has more text cells than numbers in the numeric columns."""
        return len(self.get_text_cells(row)) > len(self.get_numbers(row))

    def get_labels(self, row: list[str]) -> list[str]:
        """Return the non-missing cells of `row` outside the numeric columns."""
        indices = set(range(len(row))).difference(self.numeric_columns)
        return [row[index] for index in indices if row[index] not in self.na_values]

    def is_comment(self, row: list[str]) -> bool:
        """Return whether `row` starts with # and does not have the cells of a sample."""
        return row[0][:1] == "#" and len(row) < self.column_count and not self.get_numbers(row)


def _find_header_row(
    rows: list[list[str]],
    lines: list[int],
    types: ColumnTypes,
    skip: int | None,
    header: bool | None,
) -> tuple[int | None, int]:
    """Return the indices in `rows` of the header (None if there is none) and the first data row."""
    if not types.numeric_columns:
        cell_counts = [sum(map(bool, row)) for row in rows]
        first_index = next(
            index
            for index, cell_count in enumerate(cell_counts)
            if skip is not None or 2 * cell_count > max(cell_counts)
        )
        return (None, first_index) if header is False else (first_index, first_index + 1)

    first_index = 0
    if skip is None:  # A title or a comment does not span the numeric columns.
        first_index = next(
            (index for index, row in enumerate(rows) if _spans_numeric_columns(row, types)), 0
        )
        while first_index + 1 < len(rows) and _is_preamble_row(
            rows[first_index:], lines[first_index:], types
        ):
            first_index += 1
    first_row, next_rows = rows[first_index], rows[first_index + 1 : first_index + 6]
    if header is None:
        header = types.is_mostly_text(first_row) or _is_numeric_header(
            first_row, next_rows, types, lines[first_index]
        )
    if not header:
        # A data row with many missing values does not span the numeric columns either.
        indices = (index for index in range(first_index) if types.get_numbers(rows[index]))
        return None, next(indices, first_index)
    start = first_index + 1
    while start < len(rows) and _is_unit_row(rows[start:], types):
        start += 1
    return first_index, start


def _select_header_rows(rows: Rows, header_line: int, lines: list[int]) -> Rows:
    """Return the header, and the adjacent rows among `lines` that make more names distinct."""
    selected = {header_line: rows[header_line]}
    for line in sorted(lines, key=lambda line: abs(line - header_line)):
        is_adjacent = line + 1 in selected or line - 1 in selected
        if is_adjacent and len(rows[line]) == len(rows[header_line]) and any(rows[line][1:]):
            extended = selected | {line: rows[line]}
            if len({"", *_join_names(extended)}) > len({"", *_join_names(selected)}):
                selected = extended
    return selected


def _join_names(header_rows: Rows) -> list[str]:
    """Join the rows of names. A name in an upper row also applies to the empty cells after it."""
    *upper_rows, names = (header_rows[line] for line in sorted(header_rows))
    for row in reversed(upper_rows):
        groups = pd.Series([cell or None for cell in row]).ffill().fillna("")
        names = [
            f"{group} {name}".strip() if name else cell
            for cell, group, name in zip(row, groups, names, strict=True)
        ]
    return names


def _is_column_numbers(rows: list[list[str]], types: ColumnTypes) -> bool:
    """Return whether ``rows[0]`` counts the columns, as in 1, 2, 3, unlike the next rows."""
    numbers = [cell.strip("()") for cell in rows[0] if is_number(cell.strip("()"))]
    return (
        len(numbers) >= max(3, len(types.numeric_columns) - 1)
        and any(numbers == [str(i + first) for i in range(len(numbers))] for first in (0, 1, 2))
        and any(len(cell) > 2 for row in rows[1:6] for cell in types.get_numbers(row))
    )


def _is_unit_row(rows: list[list[str]], types: ColumnTypes) -> bool:
    """Return whether ``rows[0]``, which is below the header, has units or column numbers."""
    row = rows[0]
    text_cells, labels = set(types.get_text_cells(row)), types.get_labels(row)
    if _is_column_numbers(rows, types):  # A sample would have a name, like the next row.
        return all(map(is_quantity, labels)) and not all(
            map(is_quantity, types.get_labels(rows[1]))
        )
    if any(map(_CENSORED_VALUE_PATTERN.fullmatch, text_cells)):
        return False
    if any(text_cells.intersection(later_row) for later_row in rows[3:]):
        return False
    # A row with a name or a number may be a sample with one or two markers of a missing value.
    if (labels or types.get_numbers(row)) and not any(map(_UNIT_SYMBOL_PATTERN.search, row)):
        return types.is_mostly_text(row) and len(text_cells) > 2 and not any(map(is_quantity, row))
    return types.is_mostly_text(row) or set(row) <= {"", "-", "–"}


def _is_preamble_row(rows: list[list[str]], lines: list[int], types: ColumnTypes) -> bool:
    """Return whether ``rows[0]`` has a title, column groups or column numbers above the header."""
    if not types.is_mostly_text(rows[0]):
        return _is_column_numbers(rows, types) and types.is_mostly_text(rows[1])
    if (
        not types.is_mostly_text(rows[1])
        and _compute_year_fraction(rows[1], rows[2:7], types) > _MAX_YEAR_FRACTION_BELOW_HEADER
    ):
        return False
    first_count, second_count = (len(set(types.get_cells(row).values())) for row in rows[:2])
    return second_count > first_count or (second_count == first_count and lines[1] > lines[0] + 1)


def _spans_numeric_columns(row: list[str], types: ColumnTypes) -> bool:
    """Return whether `row` is non-empty in more than half of the numeric columns."""
    if len(row) < types.column_count and row[0].startswith("#"):
        return False
    if len(row) == types.column_count - 1 > 1 and all(row):
        return True  # R writes no header cell for the column of row names.
    nonempty_count = sum(index < len(row) and row[index] != "" for index in types.numeric_columns)
    return 2 * nonempty_count > len(types.numeric_columns)


def _is_numeric_header(
    row: list[str], next_rows: list[list[str]], types: ColumnTypes, line: int
) -> bool:
    """Return whether a first row of numbers, such as years or wavelengths, is the header.

    Raise a ValueError if the row is ambiguous.
    """
    numbers = types.get_numbers(row)
    has_unnamed_index = not row[0] and bool(next_rows) and all(other[0] for other in next_rows)
    year_fraction = _compute_year_fraction(row, next_rows, types)
    if year_fraction <= _MAX_YEAR_FRACTION_BELOW_HEADER:
        return True
    if has_unnamed_index and 0 not in types.numeric_columns:
        return True
    is_monotonic_unlike_data = _is_monotonic_sequence(numbers) and not all(
        _is_monotonic_sequence(types.get_numbers(other)) for other in next_rows
    )
    if has_unnamed_index and is_monotonic_unlike_data:
        return True
    next_numbers = [cell for other in next_rows for cell in types.get_numbers(other)]
    is_integral_unlike_data = (
        len(numbers) > 1
        and all(map(str.isdigit, numbers))
        and bool(next_numbers)
        and not any(map(str.isdigit, next_numbers))
    )
    if (
        is_monotonic_unlike_data
        or is_integral_unlike_data
        or year_fraction < _MIN_YEAR_FRACTION_BELOW_DATA
        or types.get_text_cells(row)
    ):
        raise ValueError(
            f"Line {line} could be a header or a data row: {truncate_end(' '.join(row))!r}. "
            "Pass header=True if it contains column names, or header=False if it is data."
        )
    return False


def _compute_year_fraction(row: list[str], next_rows: list[list[str]], types: ColumnTypes) -> float:
    """Return the fraction of years among the numbers in `next_rows`, or 1 unless `row` is years."""
    numbers = types.get_numbers(row)
    year_flags = [
        bool(_YEAR_PATTERN.fullmatch(cell))
        for other in next_rows
        for cell in types.get_numbers(other)
    ]
    has_enough_cells = len(types.get_cells(row)) >= min(2, len(types.numeric_columns))
    if numbers and year_flags and has_enough_cells and all(map(_YEAR_PATTERN.fullmatch, numbers)):
        return sum(year_flags) / len(year_flags)
    return 1


def _is_monotonic_sequence(cells: list[str]) -> bool:
    """Return whether numbers are strictly monotonic, and too regular to be measurements.

    This requires at least five numbers, or at least three that are equally spaced.
    """
    matches = [re.match(r"-?\d+(?:[.,]\d+)?", cell) for cell in cells]
    steps = np.diff([float(match[0].replace(",", ".")) for match in matches if match])
    if len(steps) < 2 or not (np.all(steps > 0) or np.all(steps < 0)):
        return False
    return len(steps) >= 4 or np.allclose(steps, steps[0])


def _find_footer(rows: Rows, lines: list[int], start: int, types: ColumnTypes) -> int:
    """Return the index in `lines` of the first footnote after the last row that has a number."""
    end = len(lines)
    for index in range(len(lines) - 1, start, -1):
        row, previous_row = rows[lines[index]], rows.get(lines[index] - 1)
        first_cell = next(filter(None, row))
        if types.get_numbers(row) or is_number(first_cell) or not types.numeric_columns:
            break
        is_detached = previous_row is not None and not any(previous_row)
        is_note = (
            is_detached or len(row) < types.column_count or _FOOTNOTE_PATTERN.match(first_cell)
        )
        has_marker = any(cell and cell in types.na_values for cell in row[1:])
        if is_note and not (len(row) == types.column_count and (all(row) or has_marker)):
            end = index
    return end


def pad_rows(
    column_names: list[str] | None, data_rows: Rows, sep: str, notes: list[str]
) -> list[str] | None:
    """Pad the rows in place and return the column names. Raise a ValueError if cells misalign."""
    length_counts = Counter(map(len, data_rows.values()))
    if column_names and column_names[0] == "#" and set(length_counts) == {len(column_names) - 1}:
        column_names = column_names[1:]  # numpy.savetxt writes the header as a comment.
    column_count = len(column_names) if column_names else length_counts.most_common(1)[0][0]
    has_extra_values = any(any(row[column_count:]) for row in data_rows.values())
    if column_names and has_extra_values and set(length_counts) == {column_count + 1} != {2}:
        notes.append("The header has one cell too few, so the first column is unnamed.")
        column_names, column_count = ["", *column_names], column_count + 1
    for line, row in data_rows.items():
        # Whitespace leaves no trace of an empty cell, so its column is unknown.
        if any(row[column_count:]) or (" " in sep and len(row) < column_count):
            raise ValueError(
                f"Line {line} has {len(row)} cells with sep={sep!r}, but the table has "
                f"{column_count} columns. Quote each value that contains the delimiter, and write "
                "NA for a missing value. Otherwise pass sep= with the correct delimiter, skip= "
                f"with the number of lines above the header, or skip_lines=[{line}]."
            )
    check_cell_count(column_count * len(data_rows))
    required_length = max(
        (index + 1 for index, name in enumerate(column_names or []) if name), default=column_count
    )
    if short_lines := [line for line, row in data_rows.items() if len(row) < required_length]:
        notes.append(
            f"Too few cells at line {listed(short_lines)}: the last columns were read as missing."
        )
    for row in data_rows.values():
        row[column_count:] = [""] * (column_count - len(row))
    return column_names
