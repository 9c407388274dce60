"""Test cases, known mistakes and hints for the sheet 14-your-own-data.ipynb."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from dimred_lib.exercises.compare import close, each
from dimred_lib.exercises.exercise import Case, Exercise, Mistake, Question
from dimred_lib.exercises.inputs import cloud

SELF_PAIRS_MESSAGE = (
    "You paired each row with itself too. A group of m rows holds m(m − 1)/2 pairs."
)
DENOMINATOR_MESSAGE = "Your denominator is wrong. Halve a + b, and then subtract the whole of e."
PAIR_COUNT_MESSAGE = (
    "Your N and your other counts do not count pairs in the same way. Count each pair of "
    "different rows once in N, a, b and t."
)
UNADJUSTED_RAND_MESSAGE = (
    "This is the share of the pairs that the two treat alike, with no allowance for chance. "
    "Use the formula with e."
)
# The fragment of the solution of `scaled_with_gaps` that handles constant features.
DIVISOR_CODE = "np.where(varies, np.nanstd(D, axis=0), np.inf)"


def compute_paper_answer(t: float = 4, a: float = 9, b: float = 5, N: float = 21) -> tuple:
    """Return (t, e, index) for the given pair counts. The defaults are those of `rand_on_paper`."""
    e = a * b / N
    return t, e, (t - e) / ((a + b) / 2 - e)


def generate_clustering_pair_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield two label vectors, including non-consecutive integers and strings."""
    yield Case(np.array([0, 0, 0, 0, 0, 1, 1, 2]), np.array([1, 1, 0, 0, 2, 2, 2, 2]))
    for n, n_first_clusters, n_second_clusters in [(30, 3, 3), (60, 5, 2), (200, 4, 7)]:
        first = rng.integers(n_first_clusters, size=n)
        random_labels = rng.integers(n_second_clusters, size=n)
        yield Case(
            first, np.where(rng.random(n) < 0.6, (first + 1) % n_second_clusters, random_labels)
        )
    yield Case(np.repeat([0, 1], [5, 15]), np.repeat([0, 1, 2], [2, 15, 3]))
    first = rng.choice([12, -1, 5], 40)
    yield Case(first, rng.choice([7, 3], 40), note="The labels here are not 0, 1, 2, …")
    cell_types = rng.choice(["T", "B", "killer"], 50)
    yield Case(cell_types, np.where(cell_types == "B", "x", "y"), note="The labels here are words.")


def generate_missing_value_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D,), including missing values, constant features and a feature of tiny scale."""
    yield Case(np.array([[170, 2], [np.nan, 5], [180, np.nan], [166, 9], [175, 3]]))
    for n, d, constant in [(30, 4, 5.0), (8, 11, 0.0), (12, 3, 0.1), (60, 5, 1e6 / 7)]:
        D = cloud(rng, n, d)
        D[:, 1] = constant
        D[3:][rng.random((n - 3, d)) < 0.25] = np.nan
        yield Case(D, note=f"The known entries of the second column are all {constant:g} here.")
    yield Case(
        cloud(rng, 9, 3) * [1, 1e-9, 1e4],
        note="One column varies here, with a standard deviation near 1e-9. A fixed threshold, or "
        "an epsilon in the denominator, depends on the units.",
    )


def generate_permutation_test_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (detected, labels, permutations), where `detected` is more often true in cluster 0."""
    for sizes, effect_size, m in [
        ([3, 5], 0.2, 9),
        ([6, 14, 9], 0.2, 60),
        ([25, 8, 12, 10], 0.1, 99),
        ([10, 20, 7], 0.1, 49),
        ([30, 40], 0.7, 19),
    ]:
        labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
        detected = rng.random(len(labels)) < 0.25 + effect_size * (labels == 0)
        yield Case(detected, labels, np.array([rng.permutation(len(labels)) for _ in range(m)]))
    cell_types = rng.choice(["T", "B", "killer"], 30)
    permutations = np.array([rng.permutation(30) for _ in range(39)])
    yield Case(rng.random(30) < 0.4, cell_types, permutations, note="The labels here are strings.")


def generate_surrogate_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D, noise), with two clusters in D or a singular covariance matrix."""
    for n, d in [(7, 2), (40, 3), (90, 6)]:
        D = cloud(rng, n, d) + 8 * (np.arange(n) % 2)[:, None]
        yield Case(D.round(1), rng.normal(size=(n, d)))
    D = cloud(rng, 30, 3)
    yield Case(
        np.column_stack([D, D[:, 0] + D[:, 1], D.sum(axis=1)]),
        rng.normal(size=(30, 5)),
        note="Two columns are sums of others here, so C has eigenvalues of 0, or just below. "
        "It has no Cholesky factor, and a negative eigenvalue has no real square root.",
    )


def is_proportional(actual: np.ndarray, expected: np.ndarray) -> bool:
    """Return whether `actual` is a positive multiple of `expected`."""
    return close(actual / np.linalg.norm(actual), expected / np.linalg.norm(expected), 1e-6)


def diagnose_covariance(M: np.ndarray, D: np.ndarray, noise: np.ndarray) -> str:
    """Return the reason why `noise @ M` does not have the covariance matrix of D.

    Many M are right, so this tests properties of M instead of comparing it with known mistakes.
    """
    C, noise_covariance = np.cov(D.T), np.cov(noise.T)
    actual = M.T @ noise_covariance @ M
    if is_proportional(actual, C):
        return (
            f"Its covariance matrix is {np.trace(actual) / np.trace(C):.4g} times that of D, for "
            f"n = {len(D)}. Use the same divisor, n or n − 1, for the noise and for D."
        )
    if is_proportional(np.diag(np.diag(M)), M):
        return "You scaled each column separately, which cannot give it the correlations of D."

    # If M maps one of these matrices to C, then only the whitening step is wrong.
    L = np.linalg.cholesky(noise_covariance)
    for assumed_covariance, message in [
        (np.eye(len(C)), "The sample covariance of the noise is only roughly I. Whiten it first."),
        (
            np.diag(np.diag(noise_covariance)),
            "You standardised the columns of the noise, but they are still correlated. Whiten it.",
        ),
        (
            noise_covariance @ noise_covariance,
            "You whitened with the inverse of the covariance. Use an inverse square root.",
        ),
        (
            L.T @ L,
            "The Cholesky factor that whitens the noise is transposed: `cholesky` gives LLᵀ.",
        ),
    ]:
        if is_proportional(M.T @ assumed_covariance @ M, C):
            return message

    for covariance, message in [
        (np.eye(len(C)), "The noise is whitened, but is not then given the covariance of D."),
        (np.corrcoef(D.T), "Its covariance matrix is the correlation matrix of D."),
        (D.T @ D, "You decomposed D without centring it."),
        (C @ C, "Its covariance is proportional to C². Multiply by a square root of C, not by C."),
        (np.linalg.pinv(C), "Its covariance is the inverse of C. Undo the whitening of D instead."),
    ]:
        if is_proportional(actual, covariance):
            return message
    if is_proportional(np.diag(np.diag(actual)), actual):
        return "Its columns are uncorrelated. Rotate it back onto the principal axes of D."
    if is_proportional(np.linalg.eigvalsh(actual), np.linalg.eigvalsh(C)):
        return (
            "Its principal axes are not those of D. A factor of C is transposed or in the wrong "
            "order: white noise times F has the covariance FᵀF."
        )
    return (
        "Its means are right, but its covariance matrix is not that of D. Test both steps: the "
        "whitened noise must have the covariance I, and the next factor F must satisfy FᵀF = C."
    )


def diagnose_surrogate(surrogate: np.ndarray, D: np.ndarray, noise: np.ndarray) -> str | None:
    """Return the first condition that `surrogate` violates, or None if it is valid.

    It must be an affine function of `noise`, and have the mean and the covariance of D.
    """
    design_matrix = np.column_stack([noise, np.ones(len(noise))])
    coefficients = np.linalg.lstsq(design_matrix, surrogate)[0]
    if not close(design_matrix @ coefficients, surrogate, 1e-6):
        return "It is not of the form `noise @ M + b`, so it may still have clusters."
    mean, offset, expected_mean = surrogate.mean(axis=0), coefficients[-1], D.mean(axis=0)
    if not close(mean, expected_mean, 1e-6):
        if close(offset, expected_mean, 1e-6):
            return "The sample mean of the noise is only roughly 0. Centre the noise first."
        if any(close(shift + expected_mean, expected_mean, 1e-6) for shift in (mean, offset)):
            return "The mean of D is missing. Add it at the end."
        return "Its column means are not those of D."
    if not close(np.cov(surrogate.T), np.cov(D.T), 1e-6):
        return diagnose_covariance(coefficients[:-1], D, noise)
    return None


def standardise_with_pandas(D: np.ndarray) -> np.ndarray:
    """Standardise D by its observed values; missing values and constant features become 0."""
    frame = pd.DataFrame(D)
    scaled = (frame - frame.mean()) / frame.std(ddof=0)
    return scaled.fillna(0).to_numpy() * (frame.nunique() > 1).to_numpy()


def compute_jaccard_with_crosstab(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the largest Jaccard index of each cluster of `first` with a cluster of `second`."""
    overlaps = pd.crosstab(first, second).to_numpy()
    unions = overlaps.sum(axis=1, keepdims=True) + overlaps.sum(axis=0) - overlaps
    return (overlaps / unions).max(axis=1)


def compute_p_value_with_pandas(
    detected: np.ndarray, labels: np.ndarray, permutations: np.ndarray
) -> float:
    """Return the permutation p-value of the highest detection rate in any cluster."""
    frame = pd.DataFrame(np.vstack([detected, detected[permutations]]).T)
    max_rates = frame.groupby(labels).mean().max()
    return (max_rates >= max_rates[0]).mean()


def compute_surrogate_with_cholesky(D: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Whiten `noise` by its Cholesky factor, then give it the mean and the covariance of D."""
    whitened = (noise - noise.mean(axis=0)) @ np.linalg.inv(np.linalg.cholesky(np.cov(noise.T))).T
    lam, P = np.linalg.eigh(np.cov(D.T))
    return whitened * np.sqrt(lam.clip(0)) @ P.T + D.mean(axis=0)


EXERCISES = [
    Exercise(
        "rand_on_paper",
        compare=each(close, close, close),
        mistakes=[
            Mistake(
                "You counted each pair twice. Cells 1 and 2 are the same pair as cells 2 and 1.",
                (8, 30 / 7, 13 / 34),
            ),
            Mistake(SELF_PAIRS_MESSAGE, (15, 425 / 49, 155 / 302), (11, 48 / 7, 29 / 50)),
            Mistake(UNADJUSTED_RAND_MESSAGE, (4, 15 / 7, 15 / 21)),
            Mistake(
                "t and e are right. Subtract e in the denominator as well.", (4, 15 / 7, 13 / 49)
            ),
            Mistake("Seven cells make 7 · 6 / 2 pairs, and that is N.", (4, 45 / 7, -17 / 4)),
            Mistake(
                "e is right, but t is too small. Count the pairs in every group of cells that "
                "share both labels.",
                *[compute_paper_answer(t=t) for t in (1, 2, 3)],
            ),
            Mistake(
                "e is right, but t is too large. It counts pairs, and only those that are "
                "together in both clusterings.",
                *[compute_paper_answer(t=t) for t in (5, 6, 7, 10, 15)],
            ),
            Mistake(
                PAIR_COUNT_MESSAGE,
                *[compute_paper_answer(N=N) for N in (42, 49, 28, 24.5)],
                compute_paper_answer(t=8, a=18, b=10),
            ),
            Mistake(
                "t is right, but e is not. For a and for b, add up the pairs within every cluster.",
                *[compute_paper_answer(a=a) for a in (6, 7, 8, 10, 12)],
                *[compute_paper_answer(b=b) for b in (3, 4, 6, 7)],
                compute_paper_answer(a=2, b=3),
                compute_paper_answer(a=7, b=7),
            ),
            Mistake(
                DENOMINATOR_MESSAGE,
                (4, 15 / 7, 13 / 83),
                (4, 15 / 7, 26 / 83),
                (4, 15 / 7, 13 / 64),
            ),
            Mistake(
                "t and e are right. Subtract e in the numerator as well.",
                (4, 15 / 7, 14 / 17),
                (4, 15 / 7, 4 / 7),
            ),
        ],
        also_right=[(4.0, 2.14, 0.382)],
        hints=[
            "A group of $m$ rows holds $m(m-1)/2$ pairs. That gives $N$, $a$ and $b$.",
            "Two cells are together in both clusterings if their columns of the table are "
            "identical. Sort the cells into groups by their columns, and count pairs again.",
        ],
    ),
    Exercise(
        "adjusted_rand",
        inputs=generate_clustering_pair_cases,
        forbidden=["sklearn", "scipy", "pandas", "dimred_lib"],
        mistakes=[
            Mistake(
                SELF_PAIRS_MESSAGE,
                {"k=1": "k=0"},
                {"np.triu_indices(len(first), k=1)": "np.indices([len(first)] * 2).reshape(2, -1)"},
                {"k=1": "k=0", "len(i)": "(len(i) - len(first))"},
                *(
                    {
                        "    e =": "    a, b, t = np.array([a, b, t]) + len(first) / 2\n    e =",
                        "len(i)": pair_count,
                    }
                    for pair_count in ["len(i)", "(len(i) / 2)"]
                ),
            ),
            Mistake(
                UNADJUSTED_RAND_MESSAGE,
                {"(t - e) / ((a + b) / 2 - e)": "np.mean(in_first == in_second)"},
            ),
            Mistake(
                "Your t includes the pairs that both keep apart. Count those together in both.",
                {"in_first & in_second": "in_first == in_second"},
            ),
            Mistake(
                "You compared the labels of one clustering with those of the other. They are "
                "only names: compare two rows within each clustering.",
                lambda first, second: np.mean(first == second),
            ),
            Mistake("N is the number of pairs, not of rows.", {"/ len(i)": "/ len(first)"}),
            Mistake("Subtract e in the denominator as well.", {"/ 2 - e": "/ 2"}),
            Mistake(
                PAIR_COUNT_MESSAGE,
                *(
                    {"len(i)": f"({pair_count})"}
                    for pair_count in [
                        "2 * len(i)",
                        "len(i) / 2",
                        "len(first) ** 2",
                        "len(first) ** 2 / 2",
                        "len(i) + len(first)",
                    ]
                ),
            ),
            Mistake(
                DENOMINATOR_MESSAGE,
                {"(a + b) / 2 - e": "(a + b - e) / 2"},
                {"(a + b) / 2": "a + b"},
                {"(a + b) / 2": "a + b / 2"},
            ),
            Mistake(
                "Your t counts only the rows whose two labels are equal. Labels are only names: a "
                "pair counts if it is together within each clustering.",
                {"in_first & in_second": "in_first & in_second & (first == second)[i]"},
                {"in_first & in_second": "first == second"},
            ),
            Mistake(
                "You omitted the clusters of `second` whose labels do not occur in `first`. Each "
                "clustering has its own labels.",
                {
                    "    a, b, t =": "    kept = np.isin(second, first)\n"
                    "    in_first &= kept[i] & kept[j]\n    in_second &= kept[i]\n    a, b, t ="
                },
            ),
            Mistake(
                "Your t includes the pair of each row with itself, but a and b do not.",
                {"    e =": "    t = t + len(first) / 2\n    e ="},
            ),
            Mistake(
                "Your e adds a and b. The expected count is their product over N.",
                {"a * b": "(a + b)"},
            ),
        ],
        also_right=[adjusted_rand_score],
        hints=[
            "`first[:, None] == first` is an n × n table that says which rows are together. It "
            "holds each pair twice, and each row with itself.",
            "`i, j = np.triu_indices(n, k=1)` lists each pair once. Then `first[i] == first[j]` "
            "has a truth value for each pair, and its sum is $a$.",
        ],
    ),
    Exercise(
        "scaled_with_gaps",
        inputs=generate_missing_value_cases,
        mistakes=[
            Mistake(
                "The gaps become 0 before the scaling, and so count as measurements. Scale by "
                "the known entries, and put the zeros in last.",
                {"    varies =": "    D = np.nan_to_num(D)\n    varies ="},
            ),
            Mistake(
                "You filled the gaps with the mean before you measured the spread, which makes "
                "it too small. Measure it on the known entries.",
                {
                    "np.nanstd(D, axis=0)": (
                        "np.where(np.isnan(D), np.nanmean(D, axis=0), D).std(axis=0)"
                    )
                },
            ),
            Mistake(
                "One bug is left: a constant column is divided by its spread of zero.",
                {DIVISOR_CODE: "np.nanstd(D, axis=0)"},
            ),
            Mistake(
                "A constant column is not detected: rounding can give it a tiny standard "
                "deviation, by which you divide. Compare its `np.nanmax` with its `np.nanmin`.",
                {"np.nanmax(D, axis=0) > np.nanmin(D, axis=0)": "np.nanstd(D, axis=0) > 0"},
            ),
            Mistake(
                "You divided by n − 1, as pandas does. Here a variance is a plain mean of squares.",
                {"np.nanstd(D, axis=0)": "np.nanstd(D, axis=0, ddof=1)"},
            ),
            Mistake(
                "The gaps are still NaN. Put 0 in them.",
                {"np.where(np.isnan(D), 0, S)": "S"},
                {"np.where(np.isnan(D), 0, S)": "np.where(varies, S, 0)"},
            ),
            Mistake(
                "A column with a missing value has become 0: `mean`, `std`, `max` and `min` "
                "return NaN for it. Use `np.nanmean` and its relatives throughout.",
                {"np.isnan(D), 0": "np.isnan(D).any(axis=0), 0"},
            ),
            Mistake(
                "You added an epsilon to the standard deviation. It distorts a column in small "
                "units, and amplifies the rounding errors of a constant one. Treat constant "
                "columns separately.",
                *(
                    {DIVISOR_CODE: f"np.nanstd(D, axis=0) + 1e-{exponent}"}
                    for exponent in (8, 9, 10, 12)
                ),
            ),
            Mistake(
                "Your variance counts missing values as 0. Compute it from the known entries "
                "alone.",
                {"np.nanstd(D, axis=0)": "np.nan_to_num(D).std(axis=0)"},
            ),
            Mistake(
                "The missing values become the column's mean in its original units. After "
                "standardisation, that mean is 0.",
                {"np.isnan(D), 0": "np.isnan(D), np.nanmean(D, axis=0)"},
            ),
            Mistake(
                "You set the missing values to 0 before you subtracted the mean, so they are not 0 "
                "in the result. Set them last.",
                {"(D - np": "(np.nan_to_num(D) - np", "np.where(np.isnan(D), 0, S)": "S"},
            ),
        ],
        also_right=[standardise_with_pandas],
        hints=[
            "Try it on one column of heights, 170, 180 and a gap. Then on a column of fives.",
            "`np.nanmean`, `np.nanstd`, `np.nanmax` and `np.nanmin` pass over gaps. A column is "
            "constant if its largest and smallest entries are equal.",
        ],
    ),
    Exercise(
        "cluster_survival",
        inputs=generate_clustering_pair_cases,
        mistakes=[
            Mistake(
                "You divided by the size of the first cluster, so one that is swallowed whole "
                "scores 1. Divide by the number of rows in either cluster.",
                {"both / either": "both / old.sum(axis=1, keepdims=True)"},
            ),
            Mistake(
                "You added the two sizes, which counts the shared rows twice.",
                {"both / either": "both / (either + both)"},
            ),
            Mistake(
                "These are the overlaps of the clusters of `second`. Give one for each of `first`.",
                {"either, axis=1": "either, axis=0"},
            ),
            Mistake(
                "You chose the partner that shares most rows. A smaller one can overlap more: "
                "work out every overlap, and then take the largest.",
                {
                    "np.max(both / either, axis=1)": (
                        "(both / either)[range(len(old)), both.argmax(axis=1)]"
                    )
                },
            ),
            Mistake(
                "You matched clusters by their labels, which are only names. Try every cluster "
                "of `second`.",
                {"np.max(both / either, axis=1)": "np.diag(both / either)"},
            ),
            Mistake(
                "This is the Dice coefficient, which divides by the mean of the two sizes. Divide "
                "by the number of rows in either cluster.",
                {"both / either": "2 * both / (either + both)"},
            ),
            Mistake(
                "You divided by the size of one cluster, or by the number of all rows. Divide by "
                "the number of rows in either cluster.",
                *(
                    {"both / either": f"both / {size}"}
                    for size in [
                        "new.sum(1)",
                        "len(first)",
                        "np.minimum.outer(old.sum(1), new.sum(1))",
                        "np.maximum.outer(old.sum(1), new.sum(1))",
                    ]
                ),
            ),
            Mistake(
                "You also counted the rows that are in neither cluster as agreeing. Use the rows "
                "in both, and the rows in at least one.",
                {"both / either": "1 - (either - both) / len(first)"},
            ),
            Mistake(
                "You tried only the labels of `first` in `second`. Each clustering has its own "
                "labels.",
                {"np.unique(second)": "np.unique(first)"},
            ),
            Mistake(
                "You kept the overlap with the last cluster of `second`. Keep the largest.",
                {"np.max(both / either, axis=1)": "(both / either)[:, -1]"},
            ),
        ],
        also_right=[compute_jaccard_with_crosstab],
        hints=[
            "`first == name` marks the rows of one cluster. For two such arrays, `&` marks the "
            "rows in both, and `|` those in at least one.",
            "Use two loops, over `np.unique(first)` and `np.unique(second)`. Keep the largest "
            "ratio of the inner one.",
        ],
    ),
    Exercise(
        "envelope_by_chance",
        inputs=generate_permutation_test_cases,
        mistakes=[
            Mistake("A shuffle that ties with the real peak counts too: use `>=`.", {">=": ">"}),
            Mistake(
                "The real deal is one of the m + 1, and its peak is as high as itself. Count it "
                "both above and below the line.",
                {"(as_high + 1) / (len(orders) + 1)": "as_high / len(orders)"},
                {"(as_high + 1)": "as_high"},
                {"(len(orders) + 1)": "len(orders)"},
            ),
            Mistake(
                "You judged every shuffle in the cluster that was best for the real deal. Let "
                "each have its own best cluster.",
                {
                    "peak(caught[order])": (
                        "caught[order][labels == max(np.unique(labels), "
                        "key=lambda name: caught[labels == name].mean())].mean()"
                    )
                },
            ),
            Mistake(
                "Your peak follows the number of `True` cells, which favours large clusters. "
                "Divide that number by the size of its cluster.",
                {".mean()": ".sum()"},
            ),
            Mistake("You counted the peaks that are at most the real one.", {">=": "<="}),
            Mistake(
                "You counted only the peaks that are strictly higher. Ties count too, and so does "
                "the observed peak itself.",
                {">=": ">", "(as_high + 1) / (len(orders) + 1)": "as_high / len(orders)"},
                {">=": ">", "(as_high + 1)": "as_high"},
            ),
            Mistake(
                "You permuted the labels, which applies the inverse permutation. Use "
                "`caught[order]`, and leave the labels unchanged.",
                {"caught[order]": "caught[np.argsort(order)]"},
            ),
            Mistake(
                "Every permutation has the observed peak in your result. Permute `caught` alone, "
                "and compute the peak from the permuted values within each cluster.",
                {"caught[order]": "caught"},
            ),
            Mistake(
                "You applied each permutation to the result of the previous one. Apply each to "
                "the original `caught`.",
                {
                    "    as_high =": "    permuted = caught\n    as_high =",
                    "caught[order]": "permuted := permuted[order]",
                },
            ),
        ],
        also_right=[compute_p_value_with_pandas],
        hints=[
            "Write `peak(x)` first, inside your function. The mean of truth values is the share "
            "that are true.",
            "Count the orders with `peak(caught[order]) >= peak(caught)`. What does the real "
            "deal add to that count, and to the number of deals?",
        ],
    ),
    Exercise(
        "one_cloud_twin",
        inputs=generate_surrogate_cases,
        fault=diagnose_surrogate,
        mistakes=[
            Mistake("Add the mean of D at the end.", {"Vt + mu": "Vt"}),
            Mistake(
                "The noise has only roughly mean 0. Centre it first.",
                {"noise - noise.mean(axis=0)": "noise"},
            ),
            Mistake(
                "The noise has only roughly covariance I. Whiten it first.",
                {"white * sigma": "(noise - noise.mean(axis=0)) / len(D) ** 0.5 * sigma"},
            ),
            Mistake(
                "The variances are right, but the cloud lies along the columns. Turn it back "
                "onto the axes of D.",
                {" @ Vt": ""},
            ),
            Mistake("This is D itself, clusters and all. Start from the noise.", lambda D, _: D),
        ],
        also_right=[compute_surrogate_with_cholesky, {"return white": "return -white"}],
        hints=[
            "There are two steps. Give the noise exactly mean 0 and covariance $I$, as whitening "
            "did in lecture 04. Then undo the whitening of $D$ on it.",
            r"In $D - \mu = U \Sigma V^\top$, which factors decide the covariance? Take the "
            "other one from the SVD of the centred noise.",
        ],
    ),
    Question(
        "chance_scores_zero",
        hints=[
            "Take one pair that the fixed clustering puts together. How likely is the shuffled "
            "one to put it together too?",
            r"The mean of a sum is the sum of the means. For the second part, compare $t$ with "
            r"$a$ and with $b$, and mind the sign of the denominator.",
        ],
    ),
    Question(
        "inside_family_a",
        hints=[
            "Fit a new PCA to the cells of A. The old axes were spent mostly on what separates "
            "the families.",
            "Deal the genes into halves several times: one deal can mislead. In the envelope, "
            "look at GNLY, and at whether CD3D is absent where GNLY is present.",
        ],
    ),
]
