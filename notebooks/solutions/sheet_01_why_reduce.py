"""Test cases, known mistakes and hints for the sheet 01-why-reduce.ipynb."""

from collections.abc import Iterator

import numpy as np

from dimred_lib.exercises.exercise import Case, Exercise, Mistake, Question
from dimred_lib.exercises.inputs import PIXELS_NOTE, cloud, one_table, pixels, tables

SQUARED_DISTANCES_MESSAGE = "These are the squared distances: take the root."
UINT8_OVERFLOW_MESSAGE = (
    "Arithmetic on uint8 pixels wraps around at 256: convert to float before you subtract "
    "or multiply."
)


def generate_projection_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D, w), where the direction w is not normalised."""
    yield Case(np.array([[2.0, 11], [7, -1], [0, 5]]), np.array([4.0, 3]))
    for D in tables(rng):
        yield Case(D, np.round(rng.normal(size=D.shape[1]), 1))


def generate_pairwise_distance_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (new, known), including uint8 pixels and matrices that have rows in common."""
    yield Case(np.array([[1.0, 2], [4, 6]]), np.array([[4.0, 2], [1, 6], [7, 10]]))
    for m, n, d in [(9, 30, 4), (6, 6, 6), (5, 3, 20), (1, 7, 3)]:
        yield Case(cloud(rng, m, d), cloud(rng, n, d))
    yield Case(pixels(rng, 3), pixels(rng, 5), note=PIXELS_NOTE)
    D = cloud(rng, 60, 7)
    note = (
        "Some rows are in both tables here. Rounding can leave their squared distance just "
        "off zero, on either side: work in float64, and raise it to at least 0 before the root."
    )
    yield Case(D[:50], D, note=note)


def generate_knn_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D, labels, K), including duplicate samples."""
    collinear_points = np.array([[0.0], [1], [3], [7], [15], [31]])
    yield Case(collinear_points, np.array([0, 2, 2, 0, 1, 0]), 3)
    for n, d, n_classes, K in [(30, 2, 3, 1), (40, 4, 3, 5), (14, 20, 4, 3), (50, 3, 5, 4)]:
        yield Case(cloud(rng, n, d), rng.integers(n_classes, size=n), K)
    note = "Two rows are equal here, so a row need not come first among its own neighbours."
    yield Case(np.array([[1.0, 1], [1, 1], [5, 6], [5, 8]]), np.array([0, 1, 2, 2]), 1, note=note)


def generate_k_means_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D, centres), including an empty cluster and integer arrays."""
    D = np.array([[0, 0], [1, 3], [8, 1], [9, 4], [6, 5]])
    yield Case(D * 1.0, np.array([[1.0, 1], [7, 2]]))
    for n, d, n_clusters in [(40, 3, 4), (9, 12, 2), (60, 2, 5)]:
        samples = cloud(rng, n, d)
        yield Case(samples, samples[:n_clusters] + 0.1)
    note = "One centre is nearest to no row here. It should stay where it is."
    yield Case(D * 1.0, np.array([[2.0, 0], [40, 50], [9, 3]]), note=note)
    yield Case(D, D[[0, 2]], note="The rows and the centres are integers here, but means are not.")


def generate_intrinsic_dimension_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D,), mostly sampled from a nonlinear k-dimensional manifold in d dimensions."""
    yield Case(np.array([[0.0, 0], [1, 0], [3, 0], [3, 4]]))
    for n, k, d in [(60, 2, 5), (40, 1, 3), (10, 6, 15), (50, 3, 3)]:
        yield Case(np.sin(rng.uniform(size=(n, k)) @ rng.normal(size=(k, d))))
    yield Case(pixels(rng), note=PIXELS_NOTE)


def compute_distances_with_scipy(new: np.ndarray, known: np.ndarray) -> np.ndarray:
    from scipy.spatial.distance import cdist

    return cdist(new, known)


def predict_leave_one_out_with_loop(D: np.ndarray, labels: np.ndarray, K: int) -> list[int]:
    """Predict each label by majority vote of the K nearest other samples; ties go to the lowest."""
    predictions = []
    for i, x in enumerate(D):
        order = np.argsort(np.sum((np.delete(D, i, axis=0) - x) ** 2, axis=1))
        votes = sorted(np.delete(labels, i)[order[:K]])
        predictions.append(max(votes, key=votes.count))
    return predictions


def compute_k_means_step_with_one_hot(
    D: np.ndarray, centres: np.ndarray
) -> tuple[np.ndarray, float]:
    """Return the updated centres and their inertia, using a one-hot membership matrix."""
    membership = np.eye(len(centres))[compute_distances_with_scipy(D, centres).argmin(axis=1)]
    cluster_sizes = membership.sum(axis=0)[:, None]
    new_centres = np.where(
        cluster_sizes > 0, membership.T @ D / np.maximum(cluster_sizes, 1), centres
    )
    return new_centres, float(np.linalg.norm(D - membership @ new_centres) ** 2)


def estimate_dimension_with_kd_tree(D: np.ndarray) -> float:
    """Estimate the intrinsic dimension from the distances to the two nearest neighbours."""
    from scipy.spatial import KDTree

    log_distance_sums = np.log(KDTree(D).query(D, [2, 3])[0]).sum(axis=0)
    return len(D) / (log_distance_sums[1] - log_distance_sums[0])


EXERCISES = [
    Exercise(
        "curse_on_paper",
        mistakes=[
            Mistake(
                "Part 1: that cube holds one point on average. It should hold ten.",
                (0.2154, 0.8784, 625.0),
            ),
            Mistake(
                "Part 1: that is the small cube's volume. Its side is the d-th root.",
                (0.001, 0.8784, 625.0),
            ),
            Mistake(
                "Part 2: each coordinate has two ends, so the inner cube has the side 0.9.",
                (0.3162, 0.6415, 625.0),
            ),
            Mistake(
                "Part 2: that is the share of the inner cube. We want all the rest.",
                (0.3162, 0.1216, 625.0),
            ),
            Mistake(
                "Part 3: that is for the squared distance. The root halves a relative spread.",
                (0.3162, 0.8784, 2500.0),
            ),
            Mistake(
                "Part 3: s is the standard deviation of a term, and you used its variance.",
                (0.3162, 0.8784, 156.25),
            ),
            Mistake(
                "Part 3: you used the constant of the cube. Find m and s for answers of 0 or 1.",
                (0.3162, 0.8784, 875.0),
            ),
            Mistake("Part 2: give the share as a number between 0 and 1.", (0.3162, 87.84, 625.0)),
            Mistake("Part 3: that is √d. Square it.", (0.3162, 0.8784, 25.0)),
            Mistake(
                "Part 1: the small cube has the volume 10 / 10,000. Its side is the d-th root of "
                "that, with d = 6.",
                (0.03162, 0.8784, 625.0),
                (0.1, 0.8784, 625.0),
                (0.7079, 0.8784, 625.0),
                (0.0001667, 0.8784, 625.0),
            ),
            Mistake(
                "Part 1: this side exceeds that of the whole cube. Its d-th power must be the "
                "fraction of the points that the small cube holds.",
                (3.162, 0.8784, 625.0),
                (2.154, 0.8784, 625.0),
                (1.468, 0.8784, 625.0),
            ),
            Mistake("Part 2: that is the value for d = 6. Here d = 20.", (0.3162, 0.4686, 625.0)),
            Mistake(
                "Part 2: that is the volume of an inner cube of side 0.95. Each coordinate has two "
                "ends, and the task asks for the points outside the inner cube.",
                (0.3162, 0.3585, 625.0),
            ),
            Mistake(
                "Part 2: that is for one coordinate. A point is near the surface if any of its d "
                "coordinates is near an end.",
                (0.3162, 0.1, 625.0),
                (0.3162, 0.05, 625.0),
            ),
            Mistake(
                "Part 2: the regions near the faces overlap, so their volumes cannot be added. "
                "Find the volume of the inner cube.",
                (0.3162, 2.0, 625.0),
            ),
            Mistake(
                "Part 3: in the formula, 2% is 0.02.",
                (0.3162, 0.8784, 0.0625),
                (0.3162, 0.8784, 6.25),
            ),
            Mistake(
                "Part 3: the formula has 2√d in its denominator, so d is a square.",
                (0.3162, 0.8784, 50.0),
                (0.3162, 0.8784, 12.5),
                (0.3162, 0.8784, 5.0),
            ),
        ],
        also_right=[(0.316, 0.878, 625), (10**-0.5, 1 - 0.9**20, (0.5 / 0.02) ** 2)],
        hints=[
            r"A cube of side $\ell$ holds the share $\ell^d$. In part 2, count the points that "
            "are *not* near the surface: they fill a smaller cube.",
            r"In part 3, $t_j$ is 1 if the two answers differ, and 0 if not. So $t_j^2 = t_j$, "
            r"and $s^2 = \mathbb E[t_j^2] - m^2$.",
        ],
    ),
    Exercise(
        "distance_from_line",
        inputs=generate_projection_cases,
        mistakes=[
            Mistake(
                "You projected as if `w` had length 1. Divide it by its length first.",
                {"w / np.linalg.norm(w)": "w"},
                lambda D, w: np.sqrt(np.sum(D**2, axis=1) - (D @ w) ** 2),
            ),
            Mistake(
                "The direction enters the shadow twice: to find the place along the line, and "
                "to go there. Both need the unit vector.",
                {"D @ v, v": "D @ v, w"},
            ),
            Mistake(
                "You divided `w` by its squared length. Divide by the length, `np.linalg.norm(w)`.",
                {"np.linalg.norm(w)": "(w @ w)"},
            ),
            Mistake(
                "These measure along the line. We want the distance from each row to its shadow.",
                {"D - shadows": "shadows"},
                lambda D, w: D @ w / np.linalg.norm(w),
            ),
            Mistake(SQUARED_DISTANCES_MESSAGE, {"axis=1)": "axis=1) ** 2"}),
            Mistake(
                "You centred the table. This line goes through the origin, not through the mean.",
                {"    v = w": "    D = D - D.mean(axis=0)\n    v = w"},
            ),
            Mistake(
                "This is one number for the whole table. `axis=1` gives the length of each row.",
                {", axis=1": ""},
            ),
            Mistake(
                "`*` multiplies entry by entry. The places along the line are `D @ v`.",
                {"np.outer(D @ v, v)": "D * v * v"},
            ),
            Mistake(
                "You subtracted the norm of the projection from the norm of the row. Subtract the "
                "vectors first, and then take the norm.",
                {"D - shadows, axis=1)": "D, axis=1) - np.abs(D @ v)"},
                {"D - shadows, axis=1)": "D, axis=1) - D @ v"},
            ),
            Mistake(
                "These are the distances from one point of the line. Each row has its own nearest "
                "point, which is its projection.",
                {"D - shadows": "D - w"},
                {"D - shadows": "D - v"},
            ),
            Mistake(
                "`D @ v` holds one coordinate for each row, not a point. The projection is that "
                "coordinate times the unit vector.",
                {"np.outer(D @ v, v)": "(D @ v)[:, None]"},
                {"np.outer(D @ v, v)": "D @ v"},
            ),
            Mistake(
                "`np.cross` needs three columns. Subtract each row's projection, which works for "
                "any number of columns.",
                lambda D, w: np.linalg.norm(np.cross(D, w), axis=1) / np.linalg.norm(w),
            ),
        ],
        also_right=[lambda D, w: np.sqrt(np.sum(D**2, axis=1) - (D @ w) ** 2 / (w @ w))],
        hints=[
            r"For a unit vector $v$, the shadow of the row $x$ is $(xv)\,v^\top$.",
            "`np.outer(D @ v, v)` holds all the shadows. Subtract them from `D`, and take the "
            "length of each row.",
        ],
    ),
    Exercise(
        "all_distances",
        inputs=generate_pairwise_distance_cases,
        mistakes=[
            Mistake(SQUARED_DISTANCES_MESSAGE, {"np.sqrt": ""}),
            Mistake(
                "Converting to integers cuts off the decimals. Convert to float.",
                {"new.astype(float), known.astype(float)": "new.astype(int), known.astype(int)"},
            ),
            Mistake(
                UINT8_OVERFLOW_MESSAGE,
                {"new.astype(float), known.astype(float)": "new, known"},
                lambda new, known: np.linalg.norm(new[:, None] - known, axis=2),
            ),
            Mistake(
                "The product of the two rows occurs twice in the square: it needs a factor 2.",
                {"2 * new": "new"},
            ),
            Mistake(
                "These are the lengths of a + b. The product of the two rows is subtracted.",
                {"- 2 *": "+ 2 *"},
            ),
            Mistake(
                "Rows and columns are swapped. Row i of the result belongs to `new[i]`.",
                {"squared, 0": "squared.T, 0"},
            ),
            Mistake(
                "You added up the differences without squaring them. A distance is the root of "
                "the sum of their squares.",
                lambda new, known: np.abs(new[:, None] - known * 1.0).sum(axis=2),
            ),
            Mistake(
                "You summed the squares of a whole matrix. Each row needs its own squared norm: "
                "`axis=1`.",
                {", axis=1)[:, None]": ")", ", axis=1": ""},
            ),
        ],
        also_right=[compute_distances_with_scipy],
        hints=[
            r"$\lVert a - b\rVert^2 = \lVert a\rVert^2 + \lVert b\rVert^2 - 2\,ab^\top$. Which "
            r"matrix product holds $ab^\top$ for every pair?",
            "A column of m numbers plus a row of n numbers is an m × n table: `p[:, None] + q`.",
            "Begin with `astype(float)`, and use `np.maximum(..., 0)` before the root.",
        ],
    ),
    Exercise(
        "left_out_votes",
        inputs=generate_knn_cases,
        mistakes=[
            Mistake(
                "One bug is left. Each row is its own nearest neighbour, and votes for itself.",
                {"np.inf": "0"},
            ),
            Mistake(
                "One bug is left. Labels are names, and their mean is no vote: count them.",
                {"np.bincount(labels[rows]).argmax()": "round(labels[rows].mean())"},
                {
                    "np.bincount(labels[rows]).argmax()": "round(labels[rows].mean())",
                    "np.inf": "0",
                    ":K]": "1 : K + 1]",
                },
            ),
            Mistake(
                "Nearly. You drop the first of the sorted rows, but if two rows are equal, that "
                "may be the twin. Set each row's distance from itself to `np.inf` instead.",
                {"np.inf": "0", ":K]": "1 : K + 1]"},
            ),
            Mistake(
                "Only K − 1 rows vote. Leaving out the row itself must still leave K.",
                {"np.inf": "0", ":K]": "1:K]"},
            ),
            Mistake(
                "Your tied votes go to the nearest row's label. Here they go to the smallest "
                "label, as with `np.bincount(...).argmax()`.",
                {"np.bincount(labels[rows]).argmax()": "max(v := [*labels[rows]], key=v.count)"},
            ),
            Mistake(
                "The median of the labels need not be the commonest: count them.",
                {"np.bincount(labels[rows]).argmax()": "int(np.median(labels[rows]))"},
            ),
            Mistake(
                "This is the number of votes for the winner. `argmax` gives its label.",
                {".argmax()": ".max()"},
            ),
            Mistake(
                "You excluded every row at distance 0. Exclude only the row itself: an equal row "
                "is its nearest neighbour.",
                {"np.fill_diagonal(distances, np.inf)": "distances[distances == 0] = np.inf"},
            ),
            Mistake(
                "The row itself votes together with its K neighbours. Exclude it.",
                {"np.inf": "0", ":K]": ": K + 1]"},
            ),
            Mistake(
                "Your tied votes go to the largest label. They must go to the smallest.",
                {
                    "np.bincount(labels[rows]).argmax()": (
                        "9 - np.bincount(9 - labels[rows]).argmax()"
                    )
                },
            ),
            Mistake(
                "This is the index of the winner among the distinct labels of the neighbours. "
                "Return the label at that index.",
                {"np.bincount(labels[rows])": "np.unique_counts(labels[rows]).counts"},
            ),
            Mistake(
                "The indices refer to the matrix without the row, but you applied them to all the "
                "labels. Remove the row's label too.",
                {
                    "labels[rows]).argmax() for rows in nearest": (
                        "labels[r - (r > i)]).argmax() for i, r in enumerate(nearest)"
                    )
                },
            ),
        ],
        also_right=[predict_leave_one_out_with_loop],
        hints=[
            "Print `nearest` for a small table. What stands in its first column?",
            "What does the function make of the five votes 0, 0, 2, 2, 2?",
            "Look up `np.fill_diagonal` and `np.bincount`.",
        ],
    ),
    Exercise(
        "k_means_step",
        inputs=generate_k_means_cases,
        mistakes=[
            Mistake(
                "The centres are right, but the sum is measured to the old ones. Use the moved.",
                {"moved[cluster]": "centres[cluster]"},
            ),
            Mistake(
                "The centres are right, but you gave the rows out afresh before you summed. "
                "That is the next step: keep each row in the cluster that it was given to.",
                {"[cluster])": "[((D[:, None] - moved) ** 2).sum(axis=2).argmin(axis=1)])"},
            ),
            Mistake(
                "The centres are right, but you added distances. Add their squares.",
                {"(D - moved[cluster]) ** 2": "np.linalg.norm(D - moved[cluster], axis=1)"},
            ),
            Mistake(
                "The centres are right, but you averaged. Return the sum over all the rows.",
                {"** 2)": "** 2) / len(D)"},
                {"np.sum": "np.mean"},
            ),
            Mistake(
                "A centre without rows was sent to the origin. It should stay where it is.",
                {"    for j": "    moved *= 0\n    for j"},
            ),
            Mistake(
                "A copy of integer centres cuts the means down to whole numbers. Make the copy "
                "with `astype(float)`.",
                {"astype(float)": "copy()"},
            ),
            Mistake(
                "You took one mean over all of a cluster's entries. Each column needs its own: "
                "`axis=0`.",
                {"mean(axis=0)": "mean()"},
            ),
            Mistake(
                "The centres are right, but you summed over every pair of a row and a centre. Each "
                "row counts only with its own centre.",
                {"D - moved[cluster]": "D[:, None] - moved"},
            ),
            Mistake(
                "The centres are right, but the sum covers only the last cluster. Add the sums of "
                "all the clusters.",
                {"D - moved[cluster]": "D[cluster == j] - moved[j]"},
            ),
            Mistake(
                "These are the old centres. Return the moved ones.",
                {"return moved,": "return centres,"},
            ),
            Mistake(
                "The centres are right, but you summed how far they moved. Sum the squared "
                "distances from the rows to their centres.",
                {"D - moved[cluster]": "centres - moved"},
            ),
        ],
        also_right=[compute_k_means_step_with_one_hot],
        hints=[
            "Start from a copy of the centres, in floats, and overwrite only those that have rows.",
            "If `cluster` holds each row's cluster, `moved[cluster]` holds each row's centre.",
        ],
    ),
    Exercise(
        "effective_columns",
        inputs=one_table,
        mistakes=[
            Mistake(
                "You used σ where σ² belongs. The term t is a squared difference, so it grows "
                "with the column's variance.",
                {"D.var": "D.std"},
            ),
            Mistake(
                "This is the root of the number that we want.",
                {"return": "return np.sqrt(", "**2)": "**2))"},
            ),
            Mistake(
                "This is upside down: d equal columns should give d.",
                {"return": "return 1 / (", "**2)": "**2))"},
            ),
            Mistake(
                "The sum on top must be squared, or the result would depend on the units.",
                {"sum() ** 2": "sum()"},
            ),
            Mistake(
                "These are the variances of the rows. Each column needs its own: `axis=0`.",
                {"axis=0": "axis=1"},
            ),
            Mistake(
                "You used the mean squares of the columns. A variance is measured from the mean.",
                {"D.var(axis=0)": "np.mean((D * 1.0) ** 2, axis=0)"},
            ),
            Mistake(
                "This compares a total with the largest column alone. The variance of r² has a "
                "term for every column.",
                {"** 2 / np.sum(variances**2)": "/ variances.max()"},
                {"np.sum(variances**2)": "variances.max() ** 2"},
                {"** 2 / np.sum(variances**2)": "/ variances.max()", "D.var": "D.std"},
            ),
            Mistake(
                "This uses the eigenvalues of the covariance matrix. The task takes the columns as "
                "independent: use their own variances.",
                {"D.var(axis=0)": "np.linalg.eigvalsh(np.cov(D.T))"},
            ),
        ],
        also_right=[lambda D: 1 / np.sum((np.diag(np.cov(D.T)) / np.trace(np.cov(D.T))) ** 2)],
        hints=[
            r"Multiplying a column by $\sigma_j$ multiplies $t_j$ by $\sigma_j^2$. What does that "
            "do to its mean $m$, and to its variance $s^2$?",
            r"$r^2$ has the mean $m\sum_j \sigma_j^2$ and the variance $s^2 \sum_j \sigma_j^4$.",
        ],
    ),
    Exercise(
        "two_neighbour_dimension",
        inputs=generate_intrinsic_dimension_cases,
        mistakes=[
            Mistake(
                "Each row is its own nearest neighbour, at distance 0. Leave that one out.",
                {"1:3": "0:2"},
            ),
            Mistake(
                "This is half the dimension, as squared distances give. Take their roots.",
                {"axis=2)": "axis=2) ** 2"},
            ),
            Mistake(
                "The sign is wrong: ln(r₁/r₂) is negative, and k times its mean is −1.",
                {"r2 / r1": "r1 / r2"},
            ),
            Mistake("This is 1/k. Turn it over.", {"1 / np.mean": "np.mean"}),
            Mistake(
                "You averaged one estimate for each row, and a near tie makes one of them huge. "
                "Average the logarithms first, and then divide.",
                {"1 / np.mean(": "np.mean(1 / "},
            ),
            Mistake(
                "You averaged before you took the logarithm. Take it for each row first.",
                {"np.mean(np.log(": "np.log(np.mean("},
                {"r2 / r1": "r2.mean() / r1.mean()"},
                {"1 / np.mean(np.log(r2 / r1))": "-1 / np.log(np.mean(r1 / r2))"},
            ),
            Mistake(
                "Use the natural logarithm, `np.log`.",
                {"np.log": "np.log2"},
                {"np.log": "np.log10"},
            ),
            Mistake(UINT8_OVERFLOW_MESSAGE, {".astype(float)": ""}),
            Mistake(
                "You skipped the nearest neighbour, and used the second and the third. Exclude the "
                "row itself only once.",
                {"1:3": "2:4"},
            ),
            Mistake(
                "This is the mean of ln(r₁/r₂), which equals −1/k. Solve for k.",
                {"1 / np.mean(np.log(r2 / r1))": "np.mean(np.log(r1 / r2))"},
            ),
            Mistake(
                "The distances are not sorted, so r₁ and r₂ do not belong to the nearest "
                "neighbours.",
                {"np.sort(distances, axis=1)": "distances"},
            ),
            Mistake(
                "You divided the logarithms. The logarithm of a ratio is their difference.",
                {"np.log(r2 / r1)": "-np.log(r1) / np.log(r2)"},
                {"np.log(r2 / r1)": "np.log(r2) / np.log(r1)"},
            ),
            Mistake(
                "You rounded the estimate. Return it unrounded.",
                {
                    "return 1 / np.mean(np.log(r2 / r1))": (
                        "return round(1 / np.mean(np.log(r2 / r1)))"
                    )
                },
            ),
        ],
        also_right=[estimate_dimension_with_kd_tree],
        hints=[
            r"$\ln u = k \ln(r_1/r_2)$. Set the mean of this over the rows equal to $-1$.",
            "Sort each row of the table of distances. Which columns then hold $r_1$ and $r_2$?",
        ],
    ),
    Question(
        "nearly_perpendicular",
        hints=[
            r"$\cos\theta = \sum_j u_j v_j$ is a sum of independent terms.",
            r"If $\cos^2\theta \ge \varepsilon^2$ in the share $p$ of the draws, how small can its "
            "average be?",
        ],
    ),
    Question(
        "digits_dimension",
        hints=[
            "`rng.permuted(pixels, axis=0)` shuffles each column. Convert the pixels to floats.",
            "Compare the noise with the distance between neighbours. For the cubes, ask whether "
            "the ball of radius $r_2$ lies inside the cube.",
        ],
    ),
]
