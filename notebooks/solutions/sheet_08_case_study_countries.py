"""Test cases, known mistakes and hints for the sheet 08-case-study-countries.ipynb."""

from collections.abc import Iterator
from itertools import combinations, permutations

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import r2_score, silhouette_samples
from sklearn.preprocessing import StandardScaler

from dimred_lib.exercises.exercise import Case, Exercise, Mistake, Question
from dimred_lib.exercises.inputs import cloud


def generate_clustered_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D, labels) with clusters of unequal size, including an integer D."""
    D = np.array([[1.0, 8], [7, 3], [2, 5], [9, 1], [5, 9], [4, 6], [3, 2]])
    yield Case(D, np.array([0, 1, 0, 1, 2, 2, 0]))
    for sizes, d in [((12, 5, 3), 4), ((3, 9), 3), ((2, 3, 4, 2), 14), ((20, 9, 14, 4, 6), 5)]:
        labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
        yield Case(
            cloud(rng, len(labels), d) + 3 * rng.normal(size=(len(sizes), d))[labels], labels
        )
    integer_data = rng.integers(0, 30, (9, 3))
    yield Case(integer_data, np.arange(9) % 2, note="D holds integers here, but its means do not.")


def generate_silhouette_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield the clustered cases, then one with duplicate samples."""
    yield from generate_clustered_cases(rng)
    D = np.array([[1.0, 2], [1, 2], [4, 6], [9, 2], [9, 5]])
    yield Case(D, np.array([0, 0, 0, 1, 1]), note="Two rows are equal here.")


def generate_inverse_scaling_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D, W, H), where the features of D have different scales and one entry is negative."""
    for n, d, k in [(4, 3, 2), (30, 5, 3), (6, 9, 2), (5, 5, 1)]:
        D = (cloud(rng, n, d) * rng.uniform(1, 20, d)).round(1)
        D[0, 0] = -7
        yield Case(D, rng.uniform(0, 2, (n, k)).round(1), rng.uniform(0, 1, (k, d)).round(1))


def generate_cluster_matching_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield two label vectors, from contingency tables chosen so that each heuristic fails."""
    for contingency in (
        [[0, 4, 3], [0, 3, 0], [1, 0, 1]],
        [[0, 9, 8], [0, 7, 0], [2, 1, 3]],
        [[1, 0, 6, 7], [0, 2, 0, 6], [4, 3, 0, 0], [3, 0, 1, 0]],
        [[0, 0, 5], [3, 0, 0], [0, 4, 0]],
        [[6, 5], [4, 0]],
        [[1, 20, 17], [0, 15, 2], [9, 0, 4]],
    ):
        label_pairs = np.repeat(
            list(np.ndindex(np.shape(contingency))), np.ravel(contingency), axis=0
        )
        yield Case(*rng.permutation(label_pairs).T)


def generate_income_band_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (x,), unsorted incomes, including optimal bands with a single member."""
    yield Case(np.array([12.0, 1, 30, 4, 14, 2, 19, 37, 3, 5]))
    for n in 15, 40, 25:
        yield Case(rng.lognormal(2, 0.7, n).round(2))
    yield Case(np.array([5.0, 90, 1, 2, 7, 3]), note="The top band has one member here.")
    yield Case(np.array([50.0, 81, 1, 52, 80, 55]), note="The bottom band has one member here.")
    yield Case(np.array([2.0, 81, 1, 40, 80, 84]), note="The middle band has one member here.")


def compute_contingency_table(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return pd.crosstab(first, second).to_numpy(copy=True)


def count_moved_with_greedy_matching(first: np.ndarray, second: np.ndarray) -> int:
    """Mistaken version: repeatedly match the two clusters with the largest overlap."""
    contingency, n_matched = compute_contingency_table(first, second), 0
    while contingency.any():
        a, b = np.unravel_index(contingency.argmax(), contingency.shape)
        n_matched += contingency[a, b]
        contingency[a, :] = contingency[:, b] = 0
    return len(first) - n_matched


def count_moved_with_size_matching(first: np.ndarray, second: np.ndarray) -> int:
    """Mistaken version: match the clusters in order of size."""
    size_orders = (np.argsort(-np.bincount(labels), kind="stable") for labels in (first, second))
    return len(first) - compute_contingency_table(first, second)[tuple(size_orders)].sum()


def count_moved_with_in_place_renaming(first: np.ndarray, second: np.ndarray) -> int:
    """Mistaken version: replace one label after another in the same array."""
    counts = []
    for names in permutations(range(first.max() + 1)):
        renamed = first.copy()
        for old, new in enumerate(names):
            renamed[renamed == old] = new
        counts.append(int(np.sum(renamed != second)))
    return min(counts)


def count_moved_with_linear_assignment(first: np.ndarray, second: np.ndarray) -> int:
    contingency = compute_contingency_table(first, second)
    return len(first) - contingency[linear_sum_assignment(contingency, maximize=True)].sum()


def find_bands_by_between_variance(x: np.ndarray) -> list[int]:
    """Return the sizes of the bands that maximise Σ total² / size, and so minimise the inertia."""
    best_bands = max(
        (np.split(np.sort(x), cuts) for cuts in combinations(range(1, len(x)), 2)),
        key=lambda bands: sum(band.sum() ** 2 / len(band) for band in bands),
    )
    return [len(band) for band in best_bands]


EXERCISES = [
    Exercise(
        "inertia_on_paper",
        mistakes=[
            Mistake(
                "The first number is right. You standardised with n − 1: this course divides the "
                "variance by n.",
                (436, 4.08, 3.78),
            ),
            Mistake(
                "Inertia is the sum of the squared distances, and not their mean.",
                (109, 1.36, 3.78),
            ),
            Mistake(
                "You measured from one country to the other. Measure from each to its centre, "
                "which lies halfway.",
                (872, 10.88, 3.78),
            ),
            Mistake(
                "That is one cluster's share, or one country's from each. Add up all four.",
                (218, 2.72, 3.78),
            ),
            Mistake(
                "The first number is right. To standardise, divide by the standard deviation, "
                "and not by the variance.",
                (436, 0.0976, 3.78),
            ),
            Mistake(
                "The first number is right. Standardising divides each difference by the standard "
                "deviation, so it divides a squared difference by the variance.",
                (436, 400 / 10 + 36 / 5, 3.78),
            ),
            Mistake(
                "Both inertias are right. Multiplying a column by m multiplies its part of the "
                "inertia by m², so a square root is still to be taken.",
                (436, 5.44, 100 / 7),
            ),
            Mistake(
                "Both inertias are right. The split by income has an income part too, which also "
                "grows with m: keep it in the equation.",
                (436, 5.44, 2.5),
                (436, 5.44, (436 / 64) ** 0.5),
            ),
            Mistake(
                "These are the inertias of the split by health. The question asks for those of "
                "{P, Q}, {R, S}.",
                (64, 2.56, 3.78),
            ),
            Mistake(
                "You added the distances to the centres. Inertia adds their squares.",
                (4 * 109**0.5, 4 * 1.36**0.5, 3.78),
            ),
            Mistake(
                "You measured from the mean of all four countries. Measure from the mean of each "
                "country's own cluster.",
                (500, 8, 3.78),
            ),
            Mistake(
                "Your inertias count one column only. A squared distance is a sum over both.",
                (36, 1.44, 3.78),
                (400, 4, 3.78),
            ),
            Mistake(
                "The first number is right. You divided each column by its range. Standardising "
                "divides by the standard deviation.",
                (436, 1 + 36 / 196, 3.78),
            ),
            Mistake(
                "Both inertias are right. Your m is for the standardised columns, but the task "
                "multiplies the original incomes.",
                (436, 5.44, 1.89),
            ),
            Mistake(
                "Both inertias are right. Your m is the reciprocal: it multiplies the years, or "
                "divides the incomes.",
                (436, 5.44, 1 / 3.78),
            ),
        ],
        also_right=[(436.0, 136 / 25, 10 / 7**0.5)],
        hints=[
            "The centre of {P, Q} is (70, 6). Keep each column's part of the inertia separate: "
            "you will need the parts twice more.",
            "Multiplying a column by $m$ multiplies its part by $m^2$. The standard deviations "
            "are whole numbers. For the tie, set the two splits' inertias equal.",
        ],
    ),
    Exercise(
        "explained_by_clusters",
        inputs=generate_clustered_cases,
        mistakes=[
            Mistake(
                "This is the share that is left within the clusters. Subtract it from 1.",
                {"1 - within": "within"},
            ),
            Mistake(
                "You divided by the sum over the whole table. Each column has its own T.",
                {"/ total": "/ total.sum()"},
                {"1 - within / total": "(total - within) / total.sum()"},
            ),
            Mistake(
                "This is one share for the whole table. Sum down the rows only: `axis=0`.",
                {"within / total": "within.sum() / total.sum()"},
            ),
            Mistake(
                "You added or averaged the clusters' variances, as if all were of one size. "
                "Add the squared differences themselves, so that every row counts once.",
                {"np.sum((rows": "np.mean((rows", "np.sum((D": "np.mean((D"},
                {
                    "np.sum((rows": "np.mean((rows",
                    "np.sum((D": "np.mean((D",
                    "1 - within": "1 - within / (labels.max() + 1)",
                },
            ),
            Mistake(
                "J is a sum, and you divided it by a variance. Make T a sum too.",
                {"np.sum((D": "np.mean((D"},
            ),
            Mistake(
                "T is measured from the column's mean, and not from zero.",
                {"(D - D.mean(axis=0))": "D"},
            ),
            Mistake(
                "You subtracted one grand mean. Each column needs its own: `axis=0`.",
                {"rows.mean(axis=0)": "rows.mean()"},
                {"D.mean(axis=0)": "D.mean()"},
                {"rows.mean(axis=0)": "rows.mean()", "D.mean(axis=0)": "D.mean()"},
            ),
            Mistake(
                "The last cluster was missed: the labels run from 0 to `labels.max()` inclusive.",
                {"np.unique(labels)": "range(labels.max())"},
            ),
            Mistake(
                "Only the last cluster is in J. Add each cluster's part to the sum, and do not "
                "overwrite it.",
                {"within +=": "within ="},
            ),
            Mistake(
                "You took the variance of the cluster means, as if all clusters were of one size. "
                "Each mean counts once for every row of its cluster.",
                lambda D, labels: (
                    pd.DataFrame(D).groupby(labels).mean().to_numpy().var(axis=0) / D.var(axis=0)
                ),
            ),
            Mistake(
                "You multiplied variances over n − 1 by n. J and T are plain sums of squared "
                "differences.",
                {"within += ": "within += len(rows) / (len(rows) - 1) * "},
                {
                    "within += ": "within += len(rows) / (len(rows) - 1) * ",
                    "total = ": "total = len(D) / (len(D) - 1) * ",
                },
            ),
            Mistake(
                "You added absolute differences. J and T add their squares.",
                {"sum((": "sum(abs(", " ** 2": ""},
            ),
            Mistake(
                "Your loop visits each cluster once for every row in it. Loop over the distinct "
                "labels.",
                {"np.unique(labels)": "labels"},
            ),
        ],
        also_right=[
            lambda D, labels: r2_score(
                D, pd.DataFrame(D).groupby(labels).transform("mean"), multioutput="raw_values"
            )
        ],
        hints=[
            "`D[labels == a]` holds the rows of cluster `a`. Loop over `np.unique(labels)`.",
            "For each cluster, centre its rows on their own mean, square, and sum with `axis=0`. "
            "Add these vectors up for $J$. $T$ is the same with all rows in one cluster.",
        ],
    ),
    Exercise(
        "back_in_dollars",
        inputs=generate_inverse_scaling_cases,
        mistakes=[
            Mistake(
                "One bug is left. The shift cancelled the centring, so a 0 in WH does not stand "
                "for the mean. Which country has a 0?",
                {"D.min": "D.mean"},
            ),
            Mistake(
                "One bug is left. `D.std()` is one number for the whole table, but each column "
                "was divided by its own.",
                {"D.std(axis=0)": "D.std()"},
            ),
            Mistake(
                "Each column was shifted by its own minimum: `axis=0`.",
                {"D.min(axis=0)": "D.min()"},
                lambda D, W, H: (
                    (W @ H + StandardScaler().fit_transform(D).min()) * D.std(axis=0)
                    + D.mean(axis=0)
                ),
            ),
            Mistake(
                "Add the minimum in place of the mean, and not as well as it.",
                {"D.min(axis=0)": "D.min(axis=0) + D.mean(axis=0)"},
            ),
            Mistake(
                "The minimum of D is in the original units. Add it after you multiply.",
                lambda D, W, H: (W @ H + D.min(axis=0)) * D.std(axis=0),
                lambda D, W, H: (W @ H + D.min(axis=0)) * D.std(axis=0) + D.mean(axis=0),
            ),
            Mistake(
                "You made the shift a second time. It subtracted each column's lowest "
                "standardised value, so add that value back.",
                {"D.min(axis=0)": "2 * D.mean(axis=0) - D.min(axis=0)"},
            ),
            Mistake(
                "Every column was shifted, since after centring every one has negative entries.",
                {"D.min(axis=0)": "np.minimum(D.min(axis=0), 0)"},
            ),
            Mistake(
                "`standardise` divides the variance by n, and not by n − 1.",
                {"D.std(axis=0)": "D.std(axis=0, ddof=1)"},
            ),
            Mistake(
                "You added the minimum of the standardised column after multiplying. It is in "
                "standardised units, so add it before.",
                {"D.min(axis=0)": "(D.min(0) - D.mean(0)) / D.std(0) + D.mean(0)"},
                {"D.min(axis=0)": "(D.min(0) - D.mean(0)) / D.std(0)"},
            ),
            Mistake(
                "You undid the shift and the scaling, but not the centring. Add the column means "
                "back.",
                {"D.min(axis=0)": "D.min(axis=0) - D.mean(axis=0)"},
            ),
            Mistake(
                "You undid the scaling only. A 0 in WH does not stand for 0 in the units of D.",
                {" + D.min(axis=0)": ""},
            ),
            Mistake(
                "You multiplied by the range or the variance of each column. Standardising divided "
                "by its standard deviation.",
                {"D.std(axis=0)": "np.ptp(D, axis=0)"},
                {"D.std": "D.var"},
            ),
        ],
        also_right=[
            lambda D, W, H: (scaler := StandardScaler().fit(D)).inverse_transform(
                W @ H + scaler.transform(D).min(axis=0)
            )
        ],
        hints=[
            "Write what happens to one entry $x$: it is centred, divided, and then shifted by the "
            "lowest standardised value of its column. Simplify.",
            r"The mean cancels, and leaves $(x - x_{\min})/s$. Solve that for $x$. Then print the "
            "shape of each thing that the function multiplies by or adds.",
        ],
    ),
    Exercise(
        "countries_moved",
        inputs=generate_cluster_matching_cases,
        mistakes=[
            Mistake(
                "You compared the labels as they stand. They are only names: cluster 0 of one "
                "run may be cluster 2 of the other.",
                lambda first, second: np.sum(first != second),
            ),
            Mistake(
                "You gave each cluster its largest overlap, so two clusters can claim the same "
                "partner. The renaming must be one to one.",
                lambda first, second: (
                    len(first) - compute_contingency_table(first, second).max(axis=1).sum()
                ),
                lambda first, second: (
                    len(first) - compute_contingency_table(first, second).max(axis=0).sum()
                ),
            ),
            Mistake(
                "You paired the clusters by size, or took the largest overlap first. Either can "
                "force poor pairs on the rest: try every renaming.",
                count_moved_with_greedy_matching,
                count_moved_with_size_matching,
            ),
            Mistake(
                "These are the countries that stay. Count those that move.",
                {"min(": "max(", "!=": "=="},
            ),
            Mistake("That is the share of the countries. Return their number.", {"sum": "mean"}),
            Mistake("This is the worst renaming. Keep the best.", {"min(": "max("}),
            Mistake(
                "You renamed one label after another in the same array, so a label that was "
                "already renamed is renamed again. Select the rows from the original `first`.",
                count_moved_with_in_place_renaming,
            ),
            Mistake(
                "You tried only the cyclic shifts of the labels. Try every permutation.",
                {"np.array(names)[first]": "(first + names[0]) % len(names)"},
            ),
            Mistake(
                "You compared the sizes of the clusters only. Clusters of equal size can hold "
                "different countries.",
                lambda first, second: (
                    abs(np.sort(np.bincount(first)) - np.sort(np.bincount(second))).sum() // 2
                ),
            ),
        ],
        also_right=[count_moved_with_linear_assignment],
        hints=[
            "A renaming is an array: `names = np.array([2, 0, 1])` calls cluster 0 by the name 2. "
            "What does `names[first]` give?",
            "`permutations(range(c))` gives every renaming, as a tuple. For each, count the "
            "places where the renamed `first` differs from `second`.",
        ],
    ),
    Exercise(
        "country_silhouettes",
        inputs=generate_silhouette_cases,
        forbidden=["dimred_lib", "pandas", "scipy", "sklearn"],
        mistakes=[
            Mistake(
                "The row counted as its own neighbour, at distance 0. Divide by one less than "
                "the size of its cluster.",
                {"(own.sum() - 1)": "own.sum()"},
            ),
            Mistake(
                "You left out every distance of 0, but a row's copy is another row, and counts. "
                "Leave out only the row itself.",
                {"(own.sum() - 1)": "np.sum(distance[own] > 0)"},
            ),
            Mistake(
                "For b you pooled or averaged all other clusters. Take the mean for each of them, "
                "and keep the least.",
                {"labels == other": "~own"},
                {"b = min(": "b = np.mean("},
            ),
            Mistake(
                "For b you took the nearest single row. It is a mean over a whole cluster.",
                {"].mean()": "].min()"},
            ),
            Mistake(
                "The row's own cluster took part in b. Leave it out.",
                {"labels[~own]": "labels"},
                {"        s.append": "        b = min(a, b)\n        s.append"},
            ),
            Mistake(
                "These come from squared distances. Unlike inertia, the silhouette uses the "
                "distances themselves.",
                {"axis=1)": "axis=1) ** 2"},
            ),
            Mistake(
                "You measured to the clusters' centres. A mean of distances is not the distance "
                "to a mean.",
                {
                    "distance[own].sum() / (own.sum() - 1)": "np.linalg.norm(x - D[own].mean(0))",
                    "distance[labels == other].mean()": (
                        "np.linalg.norm(x - D[labels == other].mean(0))"
                    ),
                },
            ),
            Mistake(
                "Divide by the larger of a and b, row by row.",
                *[{"max(a, b)": divisor} for divisor in ("a", "b", "(a + b)", "min(a, b)")],
            ),
            Mistake("The sign is reversed: it is b − a.", {"(b - a)": "(a - b)"}),
            Mistake("This is their mean. Return one for each row.", {"np.array(s)": "np.mean(s)"}),
            Mistake(
                "For b you took the furthest other cluster. Take the one with the least mean "
                "distance.",
                {"b = min(": "b = max("},
            ),
            Mistake(
                "For b you divided by one less than the size of the cluster. The row is not in "
                "that cluster, so all its rows count.",
                {"].mean()": "].sum() / (np.sum(labels == other) - 1)"},
            ),
            Mistake(
                "These come from sums of absolute differences. The distances are Euclidean.",
                {"D - x, axis": "D - x, 1, axis"},
            ),
            Mistake(
                "The silhouettes are grouped by cluster. Return them in the order of the rows of "
                "D.",
                {"np.array(s)": "np.array(s)[np.argsort(labels, kind='stable')]"},
            ),
            Mistake(
                "For a you divided by the size of the whole data set. It is a mean over the other "
                "rows of the row's own cluster.",
                {"own.sum() - 1": "len(D) - 1"},
            ),
        ],
        also_right=[lambda D, labels: silhouette_samples(D, labels)],
        hints=[
            "Take one row `x` at a time. `np.linalg.norm(D - x, axis=1)` gives its distance to "
            "every row, itself included.",
            "Its distance to itself is 0, so the sum over its own cluster is right, and only the "
            "count needs care. For $b$, loop over the other labels.",
        ],
    ),
    Exercise(
        "best_income_bands",
        inputs=generate_income_band_cases,
        mistakes=[
            Mistake(
                "The incomes come in no order. Sort a copy before you cut.",
                {"np.sort(x)": "x"},
            ),
            Mistake(
                "You added the bands' variances. Inertia is a sum over the countries: multiply "
                "each variance by the size of its band.",
                {"len(band) * band.var()": "band.var()"},
            ),
            Mistake(
                "You cut at the two widest gaps. That need not give the least inertia: try every "
                "pair of cuts.",
                lambda x: np.diff([0, *np.sort(np.argsort(np.diff(np.sort(x)))[-2:] + 1), len(x)]),
            ),
            Mistake(
                "List the bands by income, with the poorest first.",
                {"in best]": "in best[::-1]]"},
            ),
            Mistake(
                "These are the places of the cuts. Return the three sizes.",
                {"np.array([len(band) for band in best])": "np.cumsum([*map(len, best[:2])])"},
                {"np.array([len(band)": "np.cumsum([len(band)"},
            ),
            Mistake(
                "Your search skips some splits in which a band has a single member. Check the "
                "bounds of both cuts: each band needs only one value.",
                {"range(i + 1, n)": "range(i + 1, n - 1)"},
                {"range(1, n)": "range(2, n)"},
                {"range(i + 1, n)": "range(i + 2, n)"},
                {"range(1, n)": "range(2, n)", "range(i + 1, n)": "range(i + 2, n - 1)"},
            ),
            Mistake(
                "Your cost does not square the deviations. Inertia is the sum of the squared "
                "distances from each band's mean.",
                *[
                    {"len(band) * band.var()": cost}
                    for cost in (
                        "abs(band - band.mean()).sum()",
                        "len(band) * band.std()",
                        "band.std()",
                    )
                ],
            ),
            Mistake(
                "You made three bands of equal size. The bands with the least inertia can differ "
                "in size.",
                lambda x: [len(band) for band in np.array_split(x, 3)],
            ),
            Mistake(
                "The sizes are sorted by size. List them by income, from the poorest band to the "
                "richest.",
                {"np.array([len": "np.sort([len"},
            ),
        ],
        also_right=[find_bands_by_between_variance],
        hints=[
            "After sorting, a split is a pair of cuts $0 < i < j < n$: the bands are `x[:i]`, "
            "`x[i:j]` and `x[j:]`.",
            "A band's inertia is its length times its variance. Loop over all pairs, and keep "
            "the one with the least sum. The sizes are then $i$, $j - i$ and $n - j$.",
        ],
    ),
    Question(
        "columns_that_cannot_matter",
        hints=[
            "A squared distance is a sum over the columns, and a centre is found column by column.",
            "Lecture 01 showed that no point has a smaller sum of squared distances to a group "
            "than the group's mean. Compare it with the mean of the whole column.",
            r"For (c), go from $J(\mathcal C)$ to the kept columns, swap $\mathcal C$ for "
            r"$\mathcal C^*$ there, and come back.",
        ],
    ),
    Question(
        "incomes_in_logarithms",
        hints=[
            "`pd.crosstab` shows where the countries went. Read each cluster's medians before "
            "you trust its number.",
            "How far apart are 500 and 5,000 dollars, and 50,000 and 54,500, before and after "
            "the logarithm? For the silhouettes, ask in which distances each was measured.",
        ],
    ),
]
