"""Split a delimited text file, such as CSV or TSV, into rows of strings."""

import csv
import re
import statistics
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

from dimred_lib.datasets._tables.limits import check_byte_count, check_cell_count
from dimred_lib.datasets._tables.numeric import NA_VALUES, is_number, is_quantity
from dimred_lib.datasets._tables.structure import Rows
from dimred_lib.datasets.names import listed

# Unrestricted encoding detection misidentifies files of mostly digits and a few accented letters.
_CANDIDATE_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1250", "cp1251"]
_QUOTED_LINE_PATTERN = re.compile(r'^"((?:[^"\n]|"")*+)";*$', re.MULTILINE)
# sep=" " matches any whitespace. sep="  " does not match the single space in "New York".
_WHITESPACE_PATTERNS = {"  ": re.compile(r"[ \t]{2,}"), " ": re.compile(r"[ \t]{2,}|\t")}


def read_delimited(
    path: Path, encoding: str | None, sep: str | None, notes: list[str]
) -> tuple[Rows, str]:
    """Return the rows of the file and its delimiter. `encoding` and `sep` are detected if None."""
    text = _read_text(path, encoding, notes)
    # A spreadsheet application quotes whole lines if it has opened the file as one column.
    quoted_lines = _QUOTED_LINE_PATTERN.findall(text)
    if 2 * len(quoted_lines) > text.count("\n") or any('""' in line for line in quoted_lines):
        text = _QUOTED_LINE_PATTERN.sub(lambda match: match[1].replace('""', '"'), text)
        notes.append("Removed the quotation marks around whole lines.")
    lines = text.split("\n")
    if sep is None:
        sep = _detect_delimiter(lines)
    if len(sep) != 1 and sep not in _WHITESPACE_PATTERNS:
        raise ValueError(f"sep must be a single character, such as ';', got {sep!r}.")
    # Aligned columns have many spaces per cell, so whitespace is counted by splitting.
    cell_counts = (len(line.split()) if " " in sep else line.count(sep) + 1 for line in lines)
    check_cell_count(sum(cell_counts))
    return _split_rows(lines, sep, notes), sep


def _read_text(path: Path, encoding: str | None, notes: list[str]) -> str:
    """Decode the file to NFC-normalised text without a byte-order mark."""
    import chardet

    check_byte_count(path.stat().st_size)
    content = path.read_bytes()
    if encoding is None:
        detection = chardet.detect(
            content, include_encodings=_CANDIDATE_ENCODINGS, max_bytes=len(content) + 1
        )
        encoding = str(detection["encoding"] or "utf-8")
        if not encoding.lower().startswith("utf") and not content.isascii():
            notes.append(
                f"Decoded the file as {encoding}. If letters or symbols are incorrect, pass "
                "encoding='cp1252' (Western), 'cp1250' (Central European) or 'cp1251' (Cyrillic)."
            )
    try:
        text = unicodedata.normalize("NFC", content.decode(encoding).removeprefix("\ufeff"))
    except UnicodeDecodeError, LookupError:
        raise ValueError(
            f"{path.name!r} cannot be decoded with encoding={encoding!r}. Save the data as CSV or "
            "xlsx, or pass the file's encoding, such as encoding='cp1251'."
        ) from None
    if "\0" in text:
        raise ValueError(
            f"{path.name!r} contains NUL characters with encoding={encoding!r}, so it is corrupt "
            "or is not a text file. Save the data again as CSV or xlsx, or pass the file's "
            "encoding, such as encoding='utf-16-le'."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _detect_delimiter(lines: list[str]) -> str:
    """Detect the delimiter from the first lines, and from one line for each count of tabs."""
    import clevercsv

    lines = [line for line in lines if line.strip()] or [""]
    sample = lines[: max(5, min(100, 100_000 // (len(lines[len(lines) // 2]) + 1)))]
    if "," not in sample[0] and all(map(is_number, sample[1:])):
        return "\t"  # The file has one column, which may have decimal commas.
    # Lines such as "1,5;2,5" split as consistently at commas, but fewer digits form numbers.
    scores = {sep: _score_delimiter(sample, sep) for sep in ";\t|,"}
    candidates = list(scores)
    if scores[","][1] < max(length for _, length in scores.values()):
        candidates.remove(",")
    excerpt = "\n".join(line[:2000] for line in sample)
    dialect = clevercsv.Detector().detect(excerpt, delimiters=candidates)
    detected = (dialect and dialect.delimiter) or max(candidates, key=scores.__getitem__)
    sample += list({line.count("\t"): line for line in lines}.values())[:20]
    scores = {sep: _score_delimiter(sample, sep) for sep in (detected, *_WHITESPACE_PATTERNS)}
    whitespace = max(_WHITESPACE_PATTERNS, key=scores.__getitem__)
    # Text that is delimited otherwise often contains spaces, so whitespace must fit much better.
    threshold = scores[detected][0] * (1 if detected == "\t" else 2)
    return whitespace if scores[whitespace][0] > threshold else detected


def _score_delimiter(lines: list[str], sep: str) -> tuple[int, int]:
    """Count the lines with the most common sequence of cell types, and their numeric characters."""
    line_counts: Counter[tuple[bool, ...]] = Counter()
    character_counts: Counter[tuple[bool, ...]] = Counter()
    try:
        rows = list(_create_reader(lines, sep, strict=False))
    except csv.Error:  # A cell is longer than the limit of the csv module.
        return 0, 0
    for row in rows:
        cells = list(map(str.strip, row))
        numbers = set(filter(is_quantity, cells))
        has_unsplit_numbers = any(
            all(map(is_number, cell.split())) for cell in set(cells) - numbers - {""}
        )
        if numbers and len(cells) > 1 and not has_unsplit_numbers:
            types = tuple(cell in numbers or cell in NA_VALUES for cell in cells)
            line_counts[types] += 1
            character_counts[types] += sum(len(cell) for cell in cells if cell in numbers)
    return max(line_counts.values(), default=0), max(character_counts.values(), default=0)


def _create_reader(lines: list[str], sep: str, strict: bool) -> Any:
    """Return a CSV reader of `lines`. For a whitespace `sep`, a run is one delimiter."""
    delimiter = "\t" if sep == "  " else sep
    pattern = _WHITESPACE_PATTERNS.get(sep)
    stream = ((pattern.sub(delimiter, line.strip()) if pattern else line) + "\n" for line in lines)
    return csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _split_rows(lines: list[str], sep: str, notes: list[str]) -> Rows:
    """Split `lines` into rows of stripped cells. A quoted cell may span several lines."""
    rows: Rows = {}
    line_number = 1
    reader = _create_reader(lines, sep, strict=True)
    try:
        for row in reader:
            rows[line_number] = list(map(str.strip, row))
            line_number = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"Line {line_number} cannot be parsed with sep={sep!r} ({error}). Check that line for "
            "an unmatched quotation mark, or pass the correct delimiter as sep=."
        ) from None
    if sep == "  ":  # In a line of long values, such as the header, one space may separate them.
        width = statistics.median_high(map(len, rows.values()))
        for line, row in rows.items():
            if len(row) < width - 1 and len(rows.get(line + 1, [])) == width:
                words = " ".join(row).split()
                rows[line] = words if width - 1 <= len(words) <= width else row
    if multiline := [start for start in rows if start + 1 not in rows and start < reader.line_num]:
        notes.append(f"A quoted cell continues past the end of line {listed(multiline)}.")
    return rows
