"""Save tables and figures without overwriting existing files or leaving incomplete ones."""

import csv
import io
import re
import secrets
from collections.abc import Mapping
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

# Text that a spreadsheet application interprets as a formula, or as a currency amount such as $5.
_FORMULA_PATTERN = re.compile(r"[\t\r\n]|\s*[=+\-@]|\s*\$\s*[\d.,]+\s*$")


def save_table(table: pd.DataFrame, path: str | Path) -> Path:
    """Save a DataFrame as a CSV file for a spreadsheet application.

    Text that would be evaluated as a formula is prefixed with an apostrophe, which
    ``load_table`` removes. No file is overwritten: if ``name.csv`` exists with different content,
    the output goes to ``name-2.csv``, ``name-3.csv`` and so on. A file with identical content is
    reused.

    Parameters
    ----------
    table : DataFrame
        The data. Its index is written as the first column, unless it is the default index.
    path : str or Path
        The output path, with the suffix ``.csv``. Missing parent directories are created.

    Returns
    -------
    Path
        The path of the saved file.

    Raises
    ------
    ValueError
        If the suffix of `path` is not ``.csv``.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> import pandas as pd
    >>> from dimred_lib.datasets import save_table
    >>> with TemporaryDirectory() as directory:
    ...     for score in 1.5, 2.5:
    ...         print(save_table(pd.DataFrame({"PC1": [score]}), f"{directory}/scores.csv").name)
    scores.csv
    scores-2.csv
    """
    if Path(path).suffix.lower() != ".csv":
        raise ValueError(
            f"path must end in .csv, because save_table writes CSV, got {Path(path).name!r}."
        )
    return save_file(encode_table(table), path)


def encode_table(table: pd.DataFrame) -> bytes:
    """Return the content of the CSV file that ``save_table`` writes."""
    escaped = pd.DataFrame(table).rename(index=_escape_if_string, columns=_escape_if_string)
    escaped.index.names = [_escape_if_string(name) for name in escaped.index.names]
    escaped.columns.names = [_escape_if_string(name) for name in escaped.columns.names]
    for index, dtype in enumerate(escaped.dtypes):
        if dtype.kind == "O":
            escaped.isetitem(index, escaped.iloc[:, index].astype(object).map(_escape_if_string))
    has_default_index = table.index.name is None and table.index.equals(pd.RangeIndex(len(table)))
    text = escaped.to_csv(
        index=not has_default_index, lineterminator="\r\n", quoting=csv.QUOTE_NONNUMERIC
    )
    return text.encode("utf-8-sig")  # Excel detects UTF-8 by the byte-order mark.


def save_figure(figure: Any, path: str | Path, **options: Any) -> Path:
    """Save a matplotlib figure.

    No file is overwritten: if ``name.png`` exists with different content, the output goes to
    ``name-2.png``, ``name-3.png`` and so on. A file with identical content is reused.

    Parameters
    ----------
    figure : matplotlib.figure.Figure
        The figure to save.
    path : str or Path
        The output path. Its suffix selects the format, which is PNG if there is no suffix.
        Missing parent directories are created.
    **options
        Keyword arguments for ``Figure.savefig``, such as ``dpi``.

    Returns
    -------
    Path
        The path of the saved file.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from matplotlib.figure import Figure
    >>> from dimred_lib.datasets import save_figure
    >>> with TemporaryDirectory() as directory:
    ...     print(save_figure(Figure(), f"{directory}/embedding.png", dpi=50).name)
    embedding.png
    """
    return save_file(encode_figure(figure, Path(path).suffix[1:].lower() or "png", **options), path)


def encode_figure(figure: Any, file_format: str, **options: Any) -> bytes:
    """Return the content of an image file of `figure`."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format=file_format, **options)
    return buffer.getvalue()


def save_file(content: bytes, path: str | Path) -> Path:
    """Save one file as ``save_files`` does, and return its path."""
    return save_files({Path(path): content})[0]


def save_files(contents: Mapping[Path, bytes]) -> list[Path]:
    """Write all the files or none, overwrite no file, and return the paths.

    All names get the same suffix: the first of "", "-2", "-3", ... with which each file is either
    absent or has this content already. So repeating a call creates no duplicate.
    """
    for number in count(1):
        suffix = f"-{number}" if number > 1 else ""
        numbered = {
            path.expanduser().with_stem(path.stem + suffix): content
            for path, content in contents.items()
        }
        new_files = {
            path: content for path, content in numbered.items() if not _has_content(path, content)
        }
        if not any(path.exists(follow_symlinks=False) for path in new_files):
            break
    _create_files(new_files)
    return list(numbered)


def _has_content(path: Path, content: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content


def _create_files(contents: Mapping[Path, bytes]) -> None:
    """Write temporary files, and rename them when all are complete. On failure, remove them."""
    temporary_paths = {path: path.with_name(f".{secrets.token_hex(8)}.tmp") for path in contents}
    for path in contents:
        path.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as rollback:
        try:
            for path, content in contents.items():
                rollback.callback(temporary_paths[path].unlink, missing_ok=True)
                temporary_paths[path].write_bytes(content)
            for path in contents:
                path.touch(exist_ok=False)  # fails if another process has created it meanwhile
                rollback.callback(path.unlink)
                temporary_paths[path].replace(path)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from None
        rollback.pop_all()


def escape_formula(text: str) -> str:
    """Prefix `text` with an apostrophe if a spreadsheet application would evaluate it.

    Do not pass formatted numbers: an escaped negative number is read as text.
    """
    return "'" + text if _FORMULA_PATTERN.match(text) else text


def unescape_formula(text: str) -> str:
    """Remove the apostrophe that ``escape_formula`` adds to text such as ``=x``."""
    return text[1:] if text[:1] == "'" and escape_formula(text[1:]) == text else text


def _escape_if_string(value: object) -> object:
    return escape_formula(value) if isinstance(value, str) else value
