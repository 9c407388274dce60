"""Find the rows that are totals, subtotals or other statistics of the remaining rows.

The evidence for a row is a likelihood ratio. A column in which the row equals the statistic, up
to rounding, contributes about 1 / p, where p is the probability of so close a match by chance.
A column that does not match, such as a rate in a total row, lowers the ratio.
"""

import re
import warnings
from itertools import pairwise

import numpy as np

from dimred_lib.datasets._tables.numeric import is_number

MAX_SUMMARY_ROWS = 8  # At either end of the table.
_MAX_GROUP_SIZE = 300
_MAX_COLUMNS = 32
_WEAK_EVIDENCE, _STRONG_EVIDENCE = 1e3, 1e5
# A name alone never removes a row. It raises the prior odds of a row whose numbers match.
_NAME_PATTERN = re.compile(r"(?:grand |column )?(?:totals?|sum|mean|average):?", re.IGNORECASE)


def find_summary_rows(
    columns: list[np.ndarray], rows: list[list[str]]
) -> tuple[set[int], set[int]]:
    """Return the indices of the summary rows, and of the rows with inconclusive evidence."""
    columns = [column for column in columns if column.dtype.kind in "if"]
    # A fixed stride could select only the rates of a table in which counts and rates alternate.
    selection = np.random.default_rng(0).permutation(len(columns))[:_MAX_COLUMNS]
    columns = [columns[index] for index in sorted(selection)]
    columns = [column for column in columns if not np.all(np.diff(column) == 1)]  # Row numbers.
    if not columns:
        return set(), set()
    X, indices = np.array(columns, dtype=float).T, np.arange(len(rows))
    X[np.isinf(X)] = np.nan
    names = {name: i for i in indices[-3:] for name in filter(_NAME_PATTERN.fullmatch, rows[i])}
    named = [index for name, index in names.items() if sum(name in row for row in rows) == 1]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # Missing values.
        summaries = max((_find_subtotals(X, order) for order in (indices, indices[::-1])), key=len)
        indices = np.delete(indices, list(summaries))
        rest = X[indices] if summaries else X
        sums, mean, std = np.nansum(rest, axis=0), np.nanmean(rest, axis=0), np.nanstd(rest, axis=0)
        # A total holds half of each column sum, or more if some of its parts are not listed.
        dominance = np.mean(rest > 0.49 * np.nansum(np.abs(rest), axis=0), axis=1)
        largest = indices[dominance.argmax()]
        doubtful = {*named, *([largest] if dominance.max() > 0.5 and len(indices) > 5 else [])}
        for order in indices, indices[::-1], np.append(indices[indices != largest], largest):
            order = order[~np.isin(order, list(summaries))]
            # In a long table, rows that are far from every sum and mean are not worth scoring.
            last_rows = X[order[-MAX_SUMMARY_ROWS:]]
            is_central = ~np.any(np.abs(last_rows - mean) > std / 10 + 0.5, axis=1)
            if len(X) > 1000 and not (
                is_central.any() or np.isclose(last_rows, sums / 2, 0.1).any()
            ):
                continue
            ordered = X[order]
            for count in range(1, min(MAX_SUMMARY_ROWS, len(order) - 2) + 1):
                tail = order[-count:]
                has_names = not any(all(map(is_number, rows[index])) for index in tail)
                priors = np.where(np.isin(tail, named), 1e4, 1)
                ratios = _score_statistics(ordered[-count:], ordered[:-count], has_names, priors)
                evidence = np.prod(np.where(ratios > 30, ratios, 0.01))
                if ratios[0] > 100 and evidence > _WEAK_EVIDENCE:
                    doubtful.update(tail)
                    # The first row needs evidence of its own, because it may be the last sample.
                    is_proven = ratios[0] > _WEAK_EVIDENCE and evidence > _STRONG_EVIDENCE
                    if is_proven and summaries.isdisjoint(tail):
                        summaries.update(tail[ratios > 30])
    return summaries, set(map(int, doubtful)) - summaries


def _score_statistics(
    tail: np.ndarray, body: np.ndarray, has_names: bool, priors: np.ndarray
) -> np.ndarray:
    """Return the evidence that each row of `tail` is a statistic of `body`.

    One row must be the sum or the mean. Rows without names can only be sums.
    """
    counts, mean = np.sum(~np.isnan(body), axis=0), np.nanmean(body, axis=0)
    (unit, independence), tail_unit = _profile_columns(body), np.ones(tail.shape)
    for decimals in range(1, 13):
        tail_unit[np.round(tail, decimals - 1) != tail] = 10.0**-decimals
    is_multiple = np.abs(tail / unit - np.round(tail / unit)) < 1e-6
    tail_unit = np.maximum(tail_unit, unit * is_multiple)

    def score_rows(statistic: np.ndarray) -> np.ndarray:
        error = np.abs(tail - statistic)
        is_match = ~np.any(error > tail_unit / 2 + unit / np.sqrt(np.maximum(counts, 4)), axis=1)
        if not is_match.any():
            return np.zeros(len(tail))
        window = 2 * error + tail_unit
        scale = 2.5 * _compute_residual_norms(np.nan_to_num(body - mean)) / np.sqrt(len(body))
        frequency = np.mean(np.abs(body[:1000, None] - statistic) <= window / 2, axis=0)
        return is_match / np.nanprod(
            np.clip(np.maximum(window / scale, frequency), 1e-6, 1), axis=1
        )

    ratios = _score_sums(tail, body, np.maximum(unit, tail_unit), independence, "reduce")
    ratios[ratios < ratios.max()] = 0  # At most one row is the sum.
    # A sample is rarely as large as all others together, and less often the more there are.
    is_largest = np.any(tail > 1.2 * np.fmax.reduce(np.abs(body)), axis=1)
    ratios[is_largest & (ratios > 1)] *= 10 * min(len(body), 30) ** 2
    ratios = np.maximum(ratios, score_rows(mean) if has_names else 0)
    ratios[ratios > 2] *= priors[ratios > 2]
    if ratios.max() <= 100 or not has_names:
        return ratios * (ratios > 100)
    std = np.nanstd(body, axis=0, ddof=1)
    others = counts, std, std**2, std / np.sqrt(counts), np.nanstd(body, axis=0)
    quantiles = np.nanquantile(body, [0, 0.5, 1], axis=0)
    return np.max([ratios, *map(score_rows, [*others, *quantiles])], axis=0)


def _score_sums(
    values: np.ndarray, parts: np.ndarray, unit: np.ndarray, independence: np.ndarray, method: str
) -> np.ndarray:
    """Return the evidence that each row of `values` is the sum of `parts` (method="reduce").

    With method="accumulate", `values` is one row, and is compared with each prefix of `parts`.
    """
    add, is_missing = getattr(np.add, method), np.isnan(parts)
    sums, counts = add(np.where(is_missing, 0, parts)), add(~is_missing)
    largest, error = getattr(np.fmax, method)(parts), np.abs(values - sums)
    is_match = error <= unit * (np.minimum(counts / 2, 1.5 * np.sqrt(counts)) + 0.5)
    ratios = is_match * np.clip(independence * np.abs(sums) / (2 * error + unit), 1, 1e6)
    # Samples match too if a value is repeated beside zeros, or in a series such as 1, 2, 4, 8.
    is_trivial = (np.abs(values - largest) <= unit) | (np.abs(values - 2 * largest) <= unit)
    has_hidden_parts = (add(is_missing) > 0) & (values > sums)
    ratios[np.isnan(values) | np.where(is_match, is_trivial, has_hidden_parts)] = 1
    # The fraction of columns that are additive is unknown, so a low and a high one are tried.
    return np.max([np.prod(q * ratios + 1 - q, axis=1) for q in (0.2, 0.9)], axis=0)


def _find_subtotals(X: np.ndarray, order: np.ndarray) -> set[int]:
    """Return the rows that are the sum of the rows directly before them in `order`.

    There must be at least two such groups, and they must contain three quarters of the samples.
    """
    unit, independence = _profile_columns(X)
    filled = np.where(np.isnan(X), 0, X)
    tolerances = unit * (1 + np.sqrt(np.arange(_MAX_GROUP_SIZE)))[:, None]
    stack: list[int] = []  # A subtotal replaces its parts, and can be part of a higher subtotal.
    subtotals, grouped, last_position = set(), set(), 0
    for position, index in enumerate(order):
        if position > last_position + _MAX_GROUP_SIZE:
            break
        parts = stack[: -_MAX_GROUP_SIZE - 1 : -1]
        # Only a row that is close to some sum in two columns is worth scoring.
        errors = np.abs(filled[parts].cumsum(axis=0) - X[index])
        if np.any((errors <= tolerances[: len(parts)]).sum(axis=1)[1:] > 1):
            ratios = _score_sums(X[index], X[parts], unit, independence, "accumulate")
            if ratios.max() > _WEAK_EVIDENCE * len(parts):
                grouped.update(parts[: ratios.argmax() + 1])
                del stack[-ratios.argmax() - 1 :]
                subtotals.add(index)
                last_position = position
        stack.append(index)
    # The subtotal of a group of one row repeats that row, and neither is part of another group.
    repeats = {
        index
        for previous, index in pairwise(order if len(subtotals) > 1 else [])
        if grouped.isdisjoint([previous, index])
        and np.sum((X[index] == X[previous]) & (X[index] > 20 * unit)) > max(1, X.shape[1] / 2)
    }
    sample_count = len(X) - len(subtotals) - 2 * len(repeats)
    is_grouped = len(subtotals) > 1 and len(grouped - subtotals) >= 0.75 * sample_count
    return subtotals | repeats if is_grouped else set()


def _profile_columns(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's resolution, and the fraction of it that earlier columns do not predict.

    The resolution is the greatest common divisor of the values, such as 0.01 for prices.
    """
    X = np.nan_to_num(X[:: len(X) // 200 + 1])
    step = 10 ** np.ceil(np.log10(np.abs(X).max(axis=0) + 1e-200) - 12)
    integers = np.round(X / step)
    directions = integers / (np.linalg.norm(integers, axis=1, keepdims=True) + 1)
    independence = _compute_residual_norms(directions) / np.linalg.norm(directions, axis=0)
    unit = step * np.maximum(np.gcd.reduce(integers.astype(np.int64)), 1)
    return unit, np.nan_to_num(independence)


def _compute_residual_norms(X: np.ndarray) -> np.ndarray:
    """Return the norm of each column after regression on the previous columns."""
    norms = np.abs(np.linalg.qr(X, mode="r").diagonal())
    return np.pad(norms, (0, X.shape[1] - len(norms)))
