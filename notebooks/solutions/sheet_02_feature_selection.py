"""Test cases, known mistakes and hints for the sheet 02-feature-selection.ipynb."""

from collections.abc import Iterator

import numpy as np

from dimred_lib.exercises.exercise import Case, Exercise, Mistake, Question
from dimred_lib.exercises.inputs import PIXELS_NOTE, cloud, pixels

WRONG_LOG_BASE_MESSAGE = "This is not in bits. Use the logarithm to base 2, `np.log2`."
UNWEIGHTED_ENTROPIES_MESSAGE = (
    "The groups of equal X do not all count the same: weight each one's entropy by its share "
    "of the rows."
)
SWAPPED_VARIABLES_MESSAGE = (
    "That is H(X | Y). We see X, and ask what is left of Y: group the rows by X."
)
ENCODING_COLLISION_NOTE = (
    "Packing several values into one number or word can make different rows equal."
)
JOINT_ENTROPY_MESSAGE = (
    "That is the entropy of the pair, H(X, Y). Subtract H(X), which seeing X has removed."
)


def generate_conditional_entropy_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (x, y), including negative values, strings and pairs that collide if concatenated."""
    yield Case(np.array([0, 0, 0, 0, 0, 1, 1, 2]), np.array([0, 0, 0, 1, 1, 0, 1, 1]))
    for n, n_values, n_classes in [(40, 5, 3), (25, 2, 6)]:
        yield Case(rng.integers(0, n_values, n), rng.integers(0, n_classes, n))
    yield Case(rng.integers(-3, 3, 30), rng.integers(-1, 2, 30), note="Some values are negative.")
    beak_lengths = rng.choice(["short", "long"], 15)
    species = rng.choice(["wren", "stork", "finch"], 15)
    yield Case(beak_lengths, species, note="The values are words here.")
    yield Case(rng.choice([1, 11], 30), rng.choice([1, 11], 30), note=ENCODING_COLLISION_NOTE)


def generate_correlated_feature_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D, threshold), where |r| between two features decays with their index distance."""
    yield Case(np.array([[1.0, 2, 3, 9], [1, 1, 1, 8], [5, 4, 3, 4], [5, 3, 1, 5]]), 0.6)
    for n, d, threshold in [(40, 8, 0.7), (9, 14, 0.8), (60, 12, 0.6), (30, 10, 0.85)]:
        yield Case(rng.normal(size=(n, d)).cumsum(axis=1) * rng.choice([-1, 1], d) + 5, threshold)


def generate_quantile_binning_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (x, bins), including skewed, tied, constant and uint8 features."""
    # The lengths are prime, so no non-zero quotient is an integer and rounding cannot change a bin.
    yield Case(np.array([4.0, 900, 1, 7, 2, 5, 3]), 3)
    yield Case(rng.lognormal(0, 2, 41), 8)
    yield Case(rng.normal(size=11), 2)
    yield Case(rng.integers(0, 5, 23), 4, note="Some values are equal here, and must share a bin.")
    yield Case(np.full(7, 2.5), 3, note="The column is constant here.")
    yield Case(pixels(rng, 13, 1)[:, 0], 5, note=PIXELS_NOTE)


def generate_information_gain_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (old, new, y), including rows that collide when encoded as a single integer."""
    yield Case(
        np.array([[0], [0], [0], [1], [1], [1], [1]]),
        np.array([0, 1, 1, 0, 0, 1, 1]),
        np.array([0, 1, 1, 1, 1, 0, 1]),
    )
    for n, m, n_values in [(40, 1, 4), (60, 2, 3), (50, 3, 2)]:
        old, new = rng.integers(0, n_values, (n, m)), rng.integers(0, n_values, n)
        yield Case(old, new, (old[:, -1] + new + rng.integers(0, 2, n)) % 3)
    old, new = rng.choice([0, 1, 11, 255], (150, 1)), rng.choice([0, 1, 8, 10, 11, 100, 255], 150)
    note = f"The bin numbers are large here. {ENCODING_COLLISION_NOTE}"
    yield Case(old, new, rng.integers(0, 3, 150), note=note)
    old = np.repeat(rng.integers(0, 2, (40, 3)), 7, axis=1)
    new, y = rng.integers(0, 3, (2, 40))
    note = f"`old` has 21 columns here, too many for one integer. {ENCODING_COLLISION_NOTE}"
    yield Case(old, new, y, note=note)


def generate_leave_one_out_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D, y) with binary labels that are independent of D."""
    for n, d in [(6, 3), (15, 40), (21, 4), (12, 60)]:
        D = cloud(rng, n, d) if n > d else rng.normal(5, 1, (n, d))
        yield Case(D.round(3), (rng.permutation(n) % 5 < 2).astype(int))
    yield Case(pixels(rng, 13, 9), rng.permutation(13) % 2, note=PIXELS_NOTE)


def compute_mutual_information(features: np.ndarray, y: np.ndarray) -> float:
    """Return the mutual information in bits between the rows of `features` and `y`."""
    from sklearn.metrics import mutual_info_score

    return float(mutual_info_score([str(row) for row in features], y) / np.log(2))


def select_uncorrelated_with_library(D: np.ndarray, threshold: float) -> np.ndarray:
    """Return the Boolean mask of the features that `drop_correlated` keeps."""
    from dimred_lib.methods.selection import drop_correlated

    order = np.arange(D.shape[1])
    return np.isin(order, drop_correlated(D, order, threshold))


EXERCISES = [
    Exercise(
        "bits_on_paper",
        mistakes=[
            Mistake(UNWEIGHTED_ENTROPIES_MESSAGE, (2, 4 / 3, 2 / 3), (2, 4, -2)),
            Mistake(SWAPPED_VARIABLES_MESSAGE, (2, 1, 1), (2, 1, 0.5), (1.5, 1, 0.5)),
            Mistake(JOINT_ENTROPY_MESSAGE, (2, 3, -1), (2, 3, 0.5)),
            Mistake(
                "These are not bits. Take logarithms to base 2: a share of 1/4 is 2 bits.",
                *[tuple(unit * h for h in (2, 1.5, 0.5)) for unit in (np.log(2), np.log10(2))],
            ),
            Mistake("The last two are swapped: what is left comes before the drop.", (2, 0.5, 1.5)),
            Mistake("A surprise is −log₂ p, which is never negative.", (-2, -1.5, -0.5)),
            Mistake(
                "H(Y) is not log₂ 16. It is the entropy of the four species, not of the sixteen "
                "birds.",
                (4, 1.5, 2.5),
                (4, 2.5, 1.5),
                (4, 1.5, 0.5),
            ),
            Mistake(
                "The first number equals H(X), the entropy of the beak. H(Y) comes from the column "
                "totals.",
                (1.5, 1.5, 0),
                (1.5, 1.5, 0.5),
            ),
            Mistake(
                "Both entropies are right. The mutual information is H(Y) − H(Y | X).",
                *[(2, 1.5, value) for value in (3.5, -0.5, 0, 0.25, 0.75, 1.5, 2)],
            ),
            Mistake(
                "H(Y | X) is too large: a short or a long beak excludes two species, so only the "
                "medium row has 2 bits.",
                (2, 2, 0),
            ),
            Mistake(
                "The rows were not normalised. Divide each row by its own total before you find "
                "its entropy.",
                (2, 1.125, 0.875),
            ),
        ],
        also_right=[(np.log2(4), 3 - 1.5, 1.5 + 2 - 3)],
        hints=[
            "Add up each column of the table for the shares of the species. Then treat each row "
            "as a small table of its own, and find its entropy.",
            r"$H(Y \mid X)$ is the average of the three rows' entropies, over the 16 *birds*.",
        ],
    ),
    Exercise(
        "entropy_left",
        inputs=generate_conditional_entropy_cases,
        mistakes=[
            Mistake(WRONG_LOG_BASE_MESSAGE, {"log2": "log"}, {"log2": "log10"}),
            Mistake(
                UNWEIGHTED_ENTROPIES_MESSAGE,
                {"np.mean(x == value)": "1"},
                {"np.mean(x == value)": "1 / len(np.unique(x))"},
            ),
            Mistake(
                "You weighted each group by its number of rows. Divide by n for its share.",
                {"np.mean": "np.sum"},
            ),
            Mistake(SWAPPED_VARIABLES_MESSAGE, {"    left = 0.0": "    x, y, left = y, x, 0.0"}),
            Mistake(JOINT_ENTROPY_MESSAGE, {"np.log2(1 / p)": "np.log2(len(x) / counts)"}),
            Mistake(
                "That is the mutual information, the drop in entropy. Return what is left.",
                {
                    "return left": "q = np.unique(y, return_counts=True)[1] / len(y)\n"
                    "    return -q @ np.log2(q) - left"
                },
            ),
            Mistake("The sign is lost: a surprise is −log₂ p.", {"1 / p": "p"}),
            Mistake(
                "You divided a group's counts by the number of all rows. Within a group the "
                "probabilities sum to 1: divide by the size of the group.",
                {"counts.sum()": "len(y)"},
            ),
            Mistake(
                "A pair that never occurs gives 0 × log 0, which is NaN. Leave out zero counts.",
                {
                    "np.unique(y[x == value], return_counts=True)[1]": (
                        "np.sum(y[x == value, None] == np.unique(y), axis=0)"
                    )
                },
            ),
            Mistake(
                "This is H(Y), the entropy before X is seen. Find the entropy within each group of "
                "equal X.",
                {"y[x == value]": "y"},
            ),
            Mistake(
                "This is the term of one group only. Add the terms of all the groups.",
                {"left +=": "left ="},
            ),
            Mistake(
                "Each logarithm must be weighted by the probability of its class.", {"p * np": "np"}
            ),
        ],
        also_right=[
            lambda x, y: compute_mutual_information(y, y) - compute_mutual_information(x, y)
        ],
        hints=[
            "Do what you did for the birds: one entropy for each distinct value of `x`.",
            "`y[x == value]` holds the labels of one group, and `np.mean(x == value)` is that "
            "group's share of the rows.",
        ],
    ),
    Exercise(
        "unrepeated_columns",
        inputs=generate_correlated_feature_cases,
        mistakes=[
            Mistake(
                "One bug is left. A strong negative correlation is a repeat too: compare |r|.",
                {"np.abs": ""},
            ),
            Mistake(
                "One bug is left. A column that was dropped can still push out a later one: "
                "compare with the kept columns only.",
                {"R[j, keep]": "R[j, :j]"},
            ),
            Mistake(
                "You compare with the last kept column only. Any kept column can be repeated.",
                {"R[j, keep]": "R[j, keep][-1:]"},
            ),
            Mistake(
                "The limit is on |r|, and not on its square.",
                {"R[j, keep]": "R[j, keep] ** 2"},
            ),
            Mistake(
                "These are the dropped columns. Return True for the kept ones.",
                {"return keep": "return ~keep"},
            ),
            Mistake(
                "These are the indices of the kept columns. Return a Boolean for every column.",
                {"return keep": "return np.flatnonzero(keep)"},
            ),
            Mistake(
                "These are the kept columns themselves. Return a Boolean for every column.",
                {"return keep": "return D[:, keep]"},
            ),
            Mistake(
                "You compare with later columns too, so a column can be dropped for a worse one. "
                "Compare only with the columns kept so far.",
                {"R[j, keep]": "np.delete(R[j], j)"},
                {"R[j, keep]": "R[j, j + 1 :]"},
            ),
            Mistake(
                "Every column is dropped, as happens when each is compared with itself. The first "
                "column must always be kept.",
                {"R[j, keep]": "R[j]"},
            ),
            Mistake(
                "You compare with the previous column only. Compare with every column kept so far.",
                {"R[j, keep]": "R[j, :j][-1:]"},
            ),
        ],
        also_right=[select_uncorrelated_with_library],
        hints=[
            "Run it on `np.column_stack([x, -x])`, for any vector `x`.",
            "Which columns does `R[j, :j]` look at? `keep` can serve as an index.",
        ],
    ),
    Exercise(
        "equally_full_bins",
        inputs=generate_quantile_binning_cases,
        mistakes=[
            Mistake(
                "`np.argsort` says which entry belongs at each place. You need the reverse: the "
                "place of each entry, which is the number of smaller ones.",
                {"np.searchsorted(np.sort(x), x)": "np.argsort(x)"},
            ),
            Mistake(
                "Equal values landed in different bins. Count the strictly smaller entries, "
                "which is the same number for all of them.",
                {"np.searchsorted(np.sort(x), x)": "np.argsort(np.argsort(x))"},
                {"np.searchsorted(np.sort(x), x)": "np.argsort(np.argsort(x, kind='stable'))"},
            ),
            Mistake(
                "Your m counts the entry itself, or entries equal to it. Count only the strictly "
                "smaller ones.",
                {"* smaller": "* (smaller + 1)"},
                {"(x), x)": "(x), x, side='right')"},
                {"(x), x)": "(x), x, side='right') - 1"},
            ),
            Mistake(
                "You counted the larger entries. The smallest value belongs in bin 0.",
                {"np.searchsorted(np.sort(x), x)": "np.sum(x > x[:, None], axis=1)"},
            ),
            Mistake(
                "You counted each smaller value once. Count every entry that has it.",
                {"np.sort": "np.unique"},
            ),
            Mistake(
                "These are the bins of the sorted column. Each entry must stay in its row.",
                {"(x), x)": "(x), np.sort(x))"},
            ),
            Mistake(
                "Round the quotient down, with `//`, after you multiply by `bins`.",
                {"//": "/"},
                {"bins * smaller // len(x)": "np.round(bins * smaller / len(x))"},
                {"smaller // len(x)": "(smaller // len(x))"},
            ),
            Mistake(
                "You cut at interpolated quantiles, which can differ from the task's rule at the "
                "edge of a bin. Count the strictly smaller entries.",
                *[
                    {
                        "bins * smaller // len(x)": (
                            f"np.digitize(x, np.quantile(x, np.arange(1, bins) / bins), {right})"
                        )
                    }
                    for right in (False, True)
                ],
            ),
            Mistake(
                "These bins have equal widths. Use the number of smaller entries, not the size of "
                "the value.",
                {
                    "bins * smaller // len(x)": (
                        "np.digitize(x, np.histogram_bin_edges(x, bins)[1:-1])"
                    )
                },
            ),
            Mistake(
                "Equal values got their average rank. Count only the strictly smaller entries.",
                {"bins * smaller": "bins * (smaller + np.sum(x <= x[:, None], axis=1) - 1) / 2"},
            ),
        ],
        also_right=[lambda x, bins: [int(bins * np.mean(x < value)) for value in x]],
        hints=[
            "For one entry, $m$ is `np.sum(x < x[i])`. A loop over the entries will do.",
            "`np.searchsorted(np.sort(x), x)` finds every $m$ at once.",
        ],
    ),
    Exercise(
        "bits_added",
        inputs=generate_information_gain_cases,
        mistakes=[
            Mistake(WRONG_LOG_BASE_MESSAGE, {"log2": "log"}, {"log2": "log10"}),
            Mistake(
                "This is what the new column tells alone. Information does not add up: join the "
                "new column to the old ones, and count whole rows.",
                {"after - before": "H(new) + H(y) - H(new, y)"},
            ),
            Mistake(
                "This is what all the columns tell together. Subtract what `old` told before.",
                {"after - before": "after"},
            ),
            Mistake(
                "The sign is reversed. A further column never lowers the information.",
                {"after - before": "before - after"},
            ),
            Mistake(
                "You counted single entries. `np.unique` counts whole rows only with `axis=0`.",
                {"axis=0, ": ""},
                {"axis=0, ": "", "len(rows)": "rows.size"},
            ),
            Mistake(
                "Adding columns confuses different rows, such as (0, 1) and (1, 0). Count whole "
                "rows, with `np.unique(..., axis=0)`.",
                {"np.unique(rows,": "np.unique(rows.sum(axis=1),"},
                {"H(old, new)": "H(old.sum(1) + new)", "old, new, y)\n": "old.sum(1) + new, y)\n"},
                {
                    "    before =": "    old, new = old.sum(1), old.sum(1) + new\n    before =",
                    "H(old, new)": "H(new)",
                    "old, new, y)\n": "new, y)\n",
                },
            ),
            Mistake(
                "The lecture's `8 * a + b` tells pairs apart only while b is below 8. Count whole "
                "rows, with `np.unique(..., axis=0)`.",
                {"np.unique(rows,": "np.unique(rows @ 8 ** np.arange(len(rows.T))[::-1],"},
                {
                    "H(old, new)": "H(old[:, 1:], 8 * old[:, 0] + new)",
                    "old, new, y)\n": "old[:, 1:], 8 * old[:, 0] + new, y)\n",
                },
            ),
            Mistake(
                "You used only the first column of `old`. Its columns count together.",
                {"    before =": "    old = old[:, 0]\n    before ="},
            ),
            Mistake(
                "You joined the digits without a separator, so rows such as (1, 11) and (11, 1) "
                "become equal. Count whole rows.",
                {"np.unique(rows,": "np.unique([''.join(map(str, row)) for row in rows],"},
            ),
            Mistake(
                "This is the entropy that `new` adds to `old`, whether or not it concerns y. "
                "Compare the mutual information with y.",
                {"after - before": "H(old, new) - H(old)"},
                {"after - before": "H(old, new, y) - H(old, y)"},
            ),
            Mistake(
                "You added the information of the single columns of `old`. They count together, as "
                "one column of whole rows.",
                {"after - before": "after - sum(H(x) + H(y) - H(x, y) for x in old.T)"},
            ),
            Mistake(
                "This is I(new; Y) − I(old; Y). The first term must use `old` and `new` together.",
                {"after - before": "H(new) + H(y) - H(new, y) - before"},
            ),
            Mistake(
                "This is the entropy of y that remains. Return how much `new` lowers it.",
                {"after - before": "H(y) - after"},
            ),
        ],
        also_right=[
            lambda old, new, y: (
                compute_mutual_information(np.column_stack([old, new]), y)
                - compute_mutual_information(old, y)
            )
        ],
        hints=[
            "Write one helper, for the entropy of the rows of a table. "
            "`np.unique(table, axis=0, return_counts=True)` counts them.",
            r"Use $I = H(X) + H(Y) - H(X, Y)$ twice. `np.column_stack` joins tables and vectors.",
        ],
    ),
    Exercise(
        "honest_predictions",
        inputs=generate_leave_one_out_cases,
        mistakes=[
            Mistake(
                "The column was selected on all the rows, so the held-out label has leaked. "
                "Select again for each held-out row.",
                {"means[1] - means[0]": "np.diff(class_means(y >= 0), axis=0)"},
            ),
            Mistake(
                "The column is selected honestly, but the held-out row is still in the class "
                "means that judge it.",
                {"means[:, j]": "class_means(y >= 0)[:, j]"},
            ),
            Mistake(
                "No row was held out: each helped to make the means that predict it.",
                {"!= i": ">= 0"},
            ),
            Mistake(
                "A gap counts whichever class has the larger mean: take its absolute value.",
                {"np.abs(means[1] - means[0])": "means[1] - means[0]"},
                {"np.abs(means[1] - means[0])": "means[0] - means[1]"},
            ),
            Mistake(
                "You selected the column with the smallest gap. Take the largest.",
                {"np.argmax": "np.argmin"},
            ),
            Mistake(
                "You took class 1 to have the larger mean. Ask which mean is nearer.",
                {"np.argmin(np.abs(means[:, j] - D[i, j]))": "int(D[i, j] > means[:, j].mean())"},
            ),
            Mistake(
                "You measured the distance in all the columns. Use the selected one only.",
                {"np.abs(means[:, j] - D[i, j])": "np.linalg.norm(means - D[i], axis=1)"},
            ),
            Mistake(
                "Every prediction is reversed. Choose the class whose mean is nearer.",
                {"np.argmin": "np.argmax"},
            ),
            Mistake(
                "You scaled the differences of the means by a standard deviation. The task "
                "compares them without standardising.",
                {"means[0]))": "means[0]) / D[others].std(axis=0))"},
                {"means[0]))": "means[0]) / D.std(axis=0))"},
            ),
            Mistake(
                "This is the accuracy. Return the prediction for each row.",
                {"np.array(predictions)": "np.mean(predictions == y)"},
            ),
            Mistake(
                "These say whether each prediction is right. Return the predicted classes.",
                {"np.array(predictions)": "predictions == y"},
            ),
            Mistake("These are the true labels, not predictions.", {"np.array(predictions)": "y"}),
            Mistake(
                "You compared signed differences from the two means. A distance is their absolute "
                "value.",
                {"np.abs(means[:, j] - D[i, j])": "means[:, j] - D[i, j]"},
                {"np.abs(means[:, j] - D[i, j])": "D[i, j] - means[:, j]"},
            ),
            Mistake(
                "Your threshold is the mean of the column, which is nearer to the larger class. "
                "Compare the distances to the two class means.",
                {
                    "means[:, j] - D[i, j]": (
                        "means[:, j] - means[:, j].mean() + D[others, j].mean() - D[i, j]"
                    )
                },
            ),
            Mistake(
                "You selected the column with the largest variance. Select by the two class means.",
                {"np.abs(means[1] - means[0])": "D[others].var(axis=0)"},
            ),
        ],
        also_right=[
            {
                "np.argmin(np.abs(means[:, j] - D[i, j]))": (
                    "(D[i, j] - means[:, j].mean()) * (means[1, j] - means[0, j]) > 0"
                )
            }
        ],
        hints=[
            "Loop over the rows. Which of the three steps look at the labels? All those must do "
            "without row `i`.",
            "With `others = np.arange(len(D)) != i`, the means of class 0 are "
            "`D[others & (y == 0)].mean(axis=0)`.",
        ],
    ),
    Question(
        "fewest_sensors",
        hints=[
            r"Write $H - \log_2 m$ as one sum, and take $t = 1/(m\,p_a)$.",
            "Mutual information treats $X$ and $Y$ alike. How many values can $k$ sensors show "
            "together?",
        ],
    ),
    Question(
        "how_many_bins",
        hints=[
            "Make a column that has the same values, but can tell nothing of the variety.",
            "`rng.permutation(x)` shuffles a column. Average the scores of many shuffles, for "
            "each number of bins.",
        ],
    ),
]
