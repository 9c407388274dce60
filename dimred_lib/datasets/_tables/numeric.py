"""Parse columns of strings as numbers, with locale-specific separators, units and NA markers."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from dimred_lib.datasets._tables.export import unescape_formula
from dimred_lib.datasets.names import listed

# Eurostat appends these letters in alphabetical order, as in "77.2 bp", or ": c" without a value.
_FLAG_LETTERS = "bcdefinprsuz"
_FLAG_PATTERN = re.compile(rf"(?<=\d)(?: {'?'.join(_FLAG_LETTERS)}?| ?\*+)$")
_NINES_PATTERN = re.compile(r"-?99+\.(?:0|9+)")
# In a text column, "None", "Na" and "-" can be valid values, so fewer strings count as missing.
_SYMBOL_NA_VALUES = {"", "?", "..", "...", "…", "***"}
_TEXT_NA_VALUES = _SYMBOL_NA_VALUES | {"NA", "N/A", "n/a", "NaN", "nan", "NULL", "#N/A"}
NA_VALUES = _TEXT_NA_VALUES | {
    *(".", ":", "*", "**", "-", "--", "–", "—", "na", "n.a.", "N.A.", "NAN", "<NA>", "null"),
    *("None", "missing", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"),
    *(
        f": {first}{second}"
        for first in _FLAG_LETTERS + "m@"
        for second in ["", *_FLAG_LETTERS, "C"]
    ),
}

_THOUSANDS_SEPARATOR_BY_DECIMAL = {".": ",", ",": "."}
# Spaces and apostrophes are thousands separators with either decimal separator.
_SHARED_SEPARATORS = " \u00a0\u202f\u2009'’"
# The pattern of a number for each decimal separator. The alternative with groups of two digits
# matches Indian digit grouping, as in 12,34,567.
_NUMBER_PATTERNS = {
    decimal: re.compile(
        rf"""[-+−–]?
        (?: (?: \d+ | [1-9]\d{{0,2}} (?:[{thousands}{_SHARED_SEPARATORS}]\d{{3}})+
                    | [1-9]\d? (?:[{thousands}]\d\d)+ [{thousands}]\d{{3}} ) (?:[{decimal}]\d*)?
          | [{decimal}]\d+ )
        (?:[eE][-+]?\d+)?""",
        re.VERBOSE,
    )
    for decimal, thousands in _THOUSANDS_SEPARATOR_BY_DECIMAL.items()
}
# For each decimal separator, the translation of a number to the syntax that float() accepts.
_FLOAT_TRANSLATIONS = {
    decimal: str.maketrans(decimal + "−–", ".--", thousands + _SHARED_SEPARATORS)
    for decimal, thousands in _THOUSANDS_SEPARATOR_BY_DECIMAL.items()
}
# A number with a currency symbol or a unit (-$5, 5 kg, 5%), or in the accounting notations for a
# negative number, (5) and 5-. The byte of £ is Ł in Windows-1250, which a short file can resemble.
_QUANTITY_PATTERN = re.compile(
    rf"(?P<parenthesis>\()?(?P<sign>[-+−–]?)(?P<currency>[$€£Ł¥₹]?)\s*"
    rf"(?P<digits>[-−–]?[.,]?\d(?:[\d.,{_SHARED_SEPARATORS}]*\d)?(?:[eE][-+]?\d+)?)"
    r"(?P<trailing_minus>-?)"
    r"\s*(?P<unit>(?:[^\W\d]|[%‰°$€£¥₹])[^\d\s()]*(?:\s[^\d\s()]+)?)?(?(parenthesis)\))"
)


def is_number(cell: str) -> bool:
    """Return whether `cell` is a number without a unit. It may have a flag, as in "77.2 b"."""
    if _NUMBER_PATTERNS["."].fullmatch(cell) or _NUMBER_PATTERNS[","].fullmatch(cell):
        return True
    return not cell[-1:].isdigit() and bool(
        (flag := _FLAG_PATTERN.search(cell)) and is_number(cell[: flag.start()])
    )


def is_quantity(cell: str) -> bool:
    """Return whether `cell` is a number with or without a unit."""
    return is_number(cell) or is_number(_split_unit(cell)[0])


def parse_columns(
    columns: dict[object, Sequence[str]],
    line_numbers: Sequence[int],
    decimal: str | None,
    prefer_decimal_point: bool,
    extra_na_values: Collection[str],
    text_columns: Collection[object],
    notes: list[str],
) -> dict[object, np.ndarray]:
    """Convert each column to a numeric or an object array, with NaN for missing values.

    The first pass finds the numeric columns and the decimal separators that are valid for each.
    The second pass converts them, and resolves an ambiguous separator from the other columns.
    """
    na_values = NA_VALUES | set(extra_na_values)
    candidate_separators = [decimal] if decimal else [".", ","]
    names_by_note: dict[str, list[object]] = defaultdict(list)
    numeric_columns: dict[object, Sequence[str]] = {}  # The cells have no units.
    valid_separators: dict[object, list[str]] = {}

    for name, cells in columns.items():
        if name in text_columns:
            continue
        values = set(cells) - na_values
        if _are_digit_codes(values):
            names_by_note["Kept as text to preserve all digits of the codes"].append(name)
            continue
        if not (separators := _find_decimal_separators(values, candidate_separators)):
            if all(map(is_quantity, values)):
                numbers, note = _strip_suffixes(values)
                separators = _find_decimal_separators(numbers.values(), candidate_separators)
            if not separators:
                note = _check_text_column(
                    name, cells, line_numbers, na_values, candidate_separators
                )
            if note:
                names_by_note[note].append(name)
            if not separators:
                continue
            cells, values = [numbers.get(cell, "") for cell in cells], set(numbers.values())
        if not values:
            names_by_note["All values are missing in"].append(name)
        numeric_columns[name] = cells
        # An integer such as 12 has the same value with either separator, so it is no evidence.
        has_separator = any("." in cell or "," in cell for cell in values)
        valid_separators[name] = separators if has_separator else []

    known_separators = {valid[0] for valid in valid_separators.values() if len(valid) == 1}
    if "," in known_separators:
        notes.append("Parsed commas in numbers as decimal separators.")
    na_numbers = [float(cell) for cell in extra_na_values if re.fullmatch(r"-?\d+(\.\d+)?", cell)]
    parsed_columns = {}
    for name, cells in columns.items():
        if name not in numeric_columns:
            parsed_columns[name] = _parse_text(cells, extra_na_values)
            continue
        cells = numeric_columns[name]
        separator, *alternatives = valid_separators[name] or ["."]
        if alternatives:
            separator = _resolve_decimal_separator(
                name, cells, line_numbers, na_values, known_separators, prefer_decimal_point
            )
        parsed_columns[name], note = _parse_numbers(cells, separator, na_values, na_numbers)
        if note:
            names_by_note[note].append(name)
    notes.extend(f"{note}: {listed(names)}." for note, names in names_by_note.items())
    return parsed_columns


def _find_decimal_separators(cells: Collection[str], candidates: list[str]) -> list[str]:
    """Return the decimal separators in `candidates` with which every cell is a valid number."""
    return [option for option in candidates if all(map(_NUMBER_PATTERNS[option].fullmatch, cells))]


def _are_digit_codes(cells: Collection[str]) -> bool:
    """Return whether `cells` are codes that conversion would change: 007, 1E1, or 16 digits."""
    if not all(cell.removeprefix("-").isdecimal() for cell in cells):
        return all(re.fullmatch(r"\d+E\d+", cell) for cell in cells)
    return min(map(len, cells), default=0) > 15 or any(
        f"{float(cell):.0f}" != cell for cell in cells if cell[0] == "0" or len(cell) > 15
    )


def _strip_suffixes(cells: Collection[str]) -> tuple[dict[str, str], str | None]:
    """Map each cell to its text without the column's unit, or else without flags. Add a note."""
    quantities = {cell: _split_unit(cell) for cell in cells}
    unit, *other_units = {unit for _, unit in quantities.values()}
    numbers = {
        cell: _FLAG_PATTERN.sub("", cell if other_units else quantities[cell][0]) for cell in cells
    }
    if other_units or "*" in "".join(cells):
        return numbers, "Removed flags, such as 'p' or '*', and kept the numbers in"
    return numbers, f"Removed the unit {unit!r} from the values of" if unit else None


def _split_unit(cell: str) -> tuple[str, str]:
    """Split `cell` into number and unit: "($5)" gives ("-5", "$"). Other text gives (cell, "")."""
    if not (match := _QUANTITY_PATTERN.fullmatch(cell)):
        return cell, ""
    sign = match["sign"] + ("-" if match["parenthesis"] else "") + match["trailing_minus"]
    return sign + match["digits"], match["currency"] + (match["unit"] or "")


def _check_text_column(
    name: object,
    cells: Sequence[str],
    line_numbers: Sequence[int],
    na_values: set[str],
    separators: list[str],
) -> str | None:
    """Check a column that cannot be parsed as numbers.

    Raise a ValueError if at least half of its values, or of its distinct values, are numbers.
    Otherwise return a note if it is partly numeric, and None if it is not.
    """
    values = [cell for cell in dict.fromkeys(cells) if cell not in na_values]
    numbers = set(filter(is_number, values))
    observed_count = sum(cell not in na_values for cell in cells)
    if (
        2 * len(numbers) < len(values)
        and 2 * sum(cell in numbers for cell in cells) < observed_count
    ):
        if numbers or 2 * sum(map(is_quantity, values)) >= len(values):
            return "Kept as text, because the numbers are mixed with text or have different units"
        return None
    invalid_values = min(
        (
            [cell for cell in values if not pattern.fullmatch(_FLAG_PATTERN.sub("", cell))]
            for pattern in map(_NUMBER_PATTERNS.__getitem__, separators)
        ),
        key=len,
    )
    if invalid_values[0] in numbers:
        advice = "Use one decimal separator in the column, and pass decimal='.' or decimal=','."
    elif is_quantity(invalid_values[0]):
        advice = "Use the same unit, or no unit, in all of its cells."
    else:
        advice = f"Correct the value, or pass missing=[{listed(invalid_values[:5])}]."
    line_number = line_numbers[cells.index(invalid_values[0])]
    raise ValueError(
        f"Column {name!r} is numeric, but line {line_number} contains "
        f"{listed(invalid_values[:1])}. {advice} If the line is not a sample, pass "
        f"skip_lines=[{line_number}]. If the column is text, pass text_columns=[{name!r}]."
    )


def _resolve_decimal_separator(
    name: object,
    cells: Sequence[str],
    line_numbers: Sequence[int],
    na_values: set[str],
    known_separators: set[str],
    prefer_decimal_point: bool,
) -> str:
    """Return the decimal separator of a column of ambiguous values such as 1.234.

    `known_separators` contains the separators of the unambiguous columns. Raise a ValueError if
    they and `prefer_decimal_point` do not determine the result.
    """
    row_index, cell = next(
        (index, cell)
        for index, cell in enumerate(cells)
        if cell not in na_values and re.search("[.,]", cell)
    )
    if known_separators == {"."} or (not known_separators and prefer_decimal_point and "." in cell):
        return "."
    if known_separators == {","} and not prefer_decimal_point:
        return ","
    point_value, comma_value = (
        float(cell.translate(_FLOAT_TRANSLATIONS[separator])) for separator in ".,"
    )
    raise ValueError(
        f"Line {line_numbers[row_index]} contains {cell!r} in column {name!r}, and its decimal "
        f"separator is ambiguous. Pass decimal='.' if the value is {point_value:g}, or "
        f"decimal=',' if it is {comma_value:g}."
    )


def _parse_numbers(
    cells: Sequence[str], decimal: str, na_values: set[str], na_numbers: list[float]
) -> tuple[np.ndarray, str | None]:
    """Return an array, which is int64 if all values are integers below 2**53, and a note."""
    text = "\n".join(["nan" if cell in na_values else cell for cell in cells])
    text = text.translate(_FLOAT_TRANSLATIONS[decimal])
    values = np.fromiter(map(float, text.split("\n")), float)
    # Numeric markers are compared by value, because -999 may be written as -999.0 or -999,00.
    for na_number in na_numbers:
        values[values == na_number] = np.nan
    note = _mask_sentinel(values)
    is_integral = np.all((values == np.round(values)) & (np.abs(values) < 2**53))
    return values.astype(np.int64) if is_integral else values, note


def _mask_sentinel(values: np.ndarray) -> str | None:
    """Replace an isolated minimum such as -999 with NaN, and report a maximum such as 999."""
    for extreme in np.fmin.reduce(values), np.fmax.reduce(values):
        if _NINES_PATTERN.fullmatch(str(extreme)):
            others = values[(values != extreme) & ~np.isnan(values)]
            if len(others) < 3:
                continue
            is_isolated = np.abs(others - extreme).min() > 2 * np.ptp(others)
            if extreme < 0 and (is_isolated or others.min() >= 0):
                values[values == extreme] = np.nan
                return (
                    f"Read {extreme:.10g} as missing, because it is far below the other values in"
                )
            if is_isolated:
                return f"Pass missing=[{extreme:.10g}] if that outlier marks a missing value in"
    return None


def _parse_text(cells: Sequence[str], extra_na_values: Collection[str]) -> np.ndarray:
    """Return an object array of unescaped strings, with NaN for missing values."""
    na_values = _TEXT_NA_VALUES | set(extra_na_values)
    if "NA" in cells and "NA" not in extra_na_values:
        values = set(cells) - na_values
        lengths = [len(value) for value in values if re.fullmatch("[A-Z]{2,5}", value)]
        if 2 in lengths or 2 * len(lengths) > len(values):
            na_values.remove("NA")  # Beside a code such as EU, NA means Namibia or North America.
    return np.array(
        [np.nan if cell in na_values else unescape_formula(cell) for cell in cells], dtype=object
    )
