"""Test cases, known mistakes and hints for the sheet 03-covariance.ipynb."""

from collections.abc import Iterator

import numpy as np

from dimred_lib.exercises.exercise import Case, Exercise, Mistake, Question
from dimred_lib.exercises.inputs import cloud, one_table

# Fragments of the solution cells, which mistaken and alternative versions replace.
CENTRING_CODE = "D - D.mean(axis=0)"
COVARIANCE_CODE = "Dc.T @ Dc / len(D)"
OUTER_PRODUCT_CODE = "np.outer(mu1 - mu2, mu1 - mu2)"

# The first part of the answer to `covariance_on_paper`.
EXPECTED_COVARIANCE = [[4, -4.8], [-4.8, 16]]


def compute_moments(D: np.ndarray) -> tuple[int, np.ndarray, np.ndarray]:
    """Return the sample count, the mean and the covariance matrix (divisor n) of D."""
    return len(D), D.mean(axis=0), np.cov(D, rowvar=False, bias=True)


def generate_correlation_matrix_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield the standard (D,) cases, then one whose large mean causes catastrophic cancellation."""
    yield from one_table(rng)
    yield Case(
        cloud(rng, 8, 3) + 1e9,
        note="It goes wrong far from the origin, where the two terms of the one-line formula "
        "cancel: centre before you multiply.",
    )


def generate_affine_map_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (mu, C, B, b) for the affine map D @ B + b."""
    for d, k in [(2, 2), (3, 3), (4, 4), (5, 2), (3, 6)]:
        _, mu, C = compute_moments(cloud(rng, 20, d))
        B, b = rng.normal(size=(d, k)), rng.uniform(1, 9, k)
        yield Case(mu.round(1), C.round(2), B.round(1), b.round())


def generate_joint_covariance_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield the moments (n1, mu1, C1, n2, mu2, C2) of two data sets, including large means."""
    for n1, n2, d in [(4, 6, 2), (30, 7, 3), (3, 5, 9), (12, 1, 4)]:
        yield Case(*compute_moments(cloud(rng, n1, d)), *compute_moments(cloud(rng, n2, d)))
    yield Case(
        *compute_moments(cloud(rng, 9, 2) + 1e8),
        *compute_moments(cloud(rng, 5, 2) + 1e8),
        note="It goes wrong far from the origin, where large squares cancel: subtract the means "
        "from each other before you multiply them.",
    )


def generate_correlation_bound_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (r12, r13), including negative and perfect correlations."""
    for r12, r13 in [(0.5, 0.8), (0.9, 0.7), (-0.3, 0.75), (0.2, 0.4), (-0.85, -0.6), (1.0, 0.3)]:
        yield Case(r12, r13)


EXERCISES = [
    Exercise(
        "covariance_on_paper",
        mistakes=[
            Mistake(
                "You divided by n − 1 = 4. Here C is divided by n = 5.",
                ([[5, -6], [-6, 20]], 6.5, -0.6),
            ),
            Mistake(
                "These are sums of products. A covariance is their mean: divide by n.",
                ([[20, -24], [-24, 80]], 26, -0.6),
            ),
            Mistake(
                "This is DᵀD/n, without centring: subtract the column means first.",
                ([[20, 23.2], [23.2, 65]], 65.7, 0.6435),
            ),
            Mistake(
                "A sign was lost. A point above one mean and below the other votes negative.",
                ([[4, 4.8], [4.8, 16]], 14.8, 0.6),
                (EXPECTED_COVARIANCE, 14.8, 0.6),
                (EXPECTED_COVARIANCE, 5.2, 0.6),
            ),
            Mistake(
                "C is right, but v must have length 1, and it appears twice in vᵀCv.",
                (EXPECTED_COVARIANCE, 10.4, -0.6),
                (EXPECTED_COVARIANCE, 10.4 / 2**0.5, -0.6),
                (EXPECTED_COVARIANCE, 2.6, -0.6),
            ),
            Mistake(
                "C is right. But vᵀCv has four terms, and the covariance is in two of them.",
                (EXPECTED_COVARIANCE, 7.6, -0.6),
                (EXPECTED_COVARIANCE, 10, -0.6),
            ),
            Mistake(
                "For the correlation, divide by the standard deviations, not by the variances.",
                (EXPECTED_COVARIANCE, 5.2, -0.075),
            ),
            Mistake(
                "C is right, but the second number is its trace, the total variance. The variance "
                "along a unit vector v is vᵀCv.",
                (EXPECTED_COVARIANCE, 20, -0.6),
            ),
            Mistake(
                "The correlation is the covariance over the product of the two standard "
                "deviations, all with the same divisor n.",
                *[(EXPECTED_COVARIANCE, 5.2, r) for r in (-0.48, -0.75, -0.8, -0.24, 0.36, -4.8)],
            ),
            Mistake(
                "The diagonal of C holds the variances, not the standard deviations.",
                ([[2, -4.8], [-4.8, 4]], 5.2, -0.6),
                ([[2, -4.8], [-4.8, 4]], -1.8, -0.6),
            ),
            Mistake(
                "C is divided by n − 1 = 4, where the task has n = 5. The direction must also have "
                "length 1.",
                ([[5, -6], [-6, 20]], 13, -0.6),
            ),
            Mistake(
                "C is right, but 14.8 is the variance along (1, −1). The covariance keeps its sign "
                "in vᵀCv.",
                (EXPECTED_COVARIANCE, 14.8, -0.6),
            ),
            Mistake(
                "The first part is the correlation matrix. For C, centre the columns but do not "
                "scale them.",
                ([[1, -0.6], [-0.6, 1]], 0.4, -0.6),
            ),
        ],
        also_right=[(np.array([[20, -24], [-24, 80]]) / 5, 26 / 5, -24 / (20 * 80) ** 0.5)],
        hints=[
            "Both column means are whole numbers. Make a table of the deviations, their squares "
            "and their products, as in section 2 of the lecture.",
            r"Scale $(1, 1)$ to length 1 before you form $v^\top C v$. The correlation is "
            r"$C_{12}/\sqrt{C_{11} C_{22}}$.",
        ],
    ),
    Exercise(
        "covariance",
        inputs=one_table,
        forbidden=[
            "numpy.cov",
            "numpy.ma.cov",
            "pandas.DataFrame.cov",
            "pandas.Series.cov",
            "statistics.covariance",
            "sklearn.covariance",
            "dimred_lib.methods.covariance.covariance",
        ],
        mistakes=[
            Mistake(
                "This is the result without centring: subtract the column means first.",
                {CENTRING_CODE: "D"},
                {CENTRING_CODE: "D * 1.0"},
                {CENTRING_CODE: "D * 1.0", "len(D)": "(len(D) - 1)"},
            ),
            Mistake(
                "You subtracted the mean of each row. Each column needs its own: `axis=0`.",
                {"axis=0": "axis=1, keepdims=True"},
                {"axis=0": "axis=1"},
            ),
            Mistake(
                "You subtracted one grand mean. Each column needs its own: `D.mean(axis=0)`.",
                {"axis=0": ""},
            ),
            Mistake(
                "You divided by n − 1, as `np.cov` and pandas do. Here C is divided by n.",
                {"len(D)": "(len(D) - 1)"},
            ),
            Mistake(
                "You divided by the number of columns. Divide by n, the number of rows.",
                {"len(D)": "D.shape[1]"},
            ),
            Mistake(
                "These are sums of products. A covariance is their mean: divide by n.",
                {" / len(D)": ""},
            ),
            Mistake(
                "This is n × n, with an entry for each pair of rows. The covariance matrix has "
                "one for each pair of columns: use `Dc.T @ Dc`.",
                {COVARIANCE_CODE: "np.cov(D)"},
                {COVARIANCE_CODE: "np.cov(D, bias=True)"},
                {COVARIANCE_CODE: "np.cov(Dc)"},
                {COVARIANCE_CODE: "np.cov(Dc, bias=True)"},
                {"Dc.T @ Dc": "Dc @ Dc.T"},
                {COVARIANCE_CODE: "Dc @ Dc.T / D.shape[1]"},
            ),
            Mistake(
                "`*` multiplies entry by entry. The matrix product is `@`.",
                {"Dc.T @ Dc": "Dc.T * Dc"},
                {"Dc.T @ Dc": "Dc * Dc"},
            ),
            Mistake(
                "The mean is a 1-D array, so `mu.T @ mu` is a single number and `mu.T * mu` a "
                "vector. The matrix μᵀμ is `np.outer(mu, mu)`.",
                {COVARIANCE_CODE: "D.T @ D / len(D) - D.mean(axis=0) @ D.mean(axis=0)"},
                {COVARIANCE_CODE: "D.T @ D / len(D) - D.mean(axis=0) ** 2"},
            ),
            Mistake(
                "`D.T @ D` overflows on uint8 pixels, whose arithmetic wraps around at 256. "
                "Centre first, which also turns them into floats.",
                {COVARIANCE_CODE: "D.T @ D / len(D) - np.outer(D.mean(axis=0), D.mean(axis=0))"},
            ),
            Mistake(
                "This is the correlation. For the covariance, centre the columns but do not "
                "scale them.",
                {COVARIANCE_CODE: "np.corrcoef(D.T)"},
            ),
        ],
        also_right=[
            lambda D: np.cov(D, rowvar=False, bias=True),
            {COVARIANCE_CODE: "D.T @ (D / len(D)) - np.outer(D.mean(axis=0), D.mean(axis=0))"},
        ],
        hints=[
            "Entry $(a, b)$ is the mean product of two columns' deviations from their means. "
            "Make the table of deviations first.",
            "`D.mean(axis=0)` holds the column means. Which product of the n × d centred table "
            "with its transpose is d × d?",
        ],
    ),
    Exercise(
        "correlation_matrix",
        inputs=generate_correlation_matrix_cases,
        mistakes=[
            Mistake(
                "A bug is left. `spread` is 1-D, so `spread.T * spread` is a vector, and your "
                "result is not symmetric. Use `np.outer`.",
                {"np.outer(spread, spread)": "spread**2"},
            ),
            Mistake(
                "`spread` is 1-D, so `spread.T @ spread` is a single number. Use `np.outer`.",
                {"np.outer(spread, spread)": "(spread @ spread)"},
            ),
            Mistake(
                "One bug is left. The one-line formula overflows on uint8 pixels, and cancels "
                "far from the origin: centre before you multiply.",
                {COVARIANCE_CODE: "D.T @ D / len(D) - np.outer(D.mean(axis=0), D.mean(axis=0))"},
            ),
            Mistake(
                "This is the result without centring: subtract the column means first.",
                {CENTRING_CODE: "D * 1.0"},
            ),
            Mistake(
                "These are correlations between rows. `np.cov` and `np.corrcoef` need the "
                "option `rowvar=False`.",
                {COVARIANCE_CODE: "np.cov(D)"},
            ),
            Mistake(
                "You divided by the variances. The square root was right.",
                {"np.sqrt": ""},
            ),
            Mistake(
                "One of the covariance and the standard deviations is over n, and the other over "
                "n − 1. Either will do, if both use it.",
                {COVARIANCE_CODE: "np.cov(D.T)", "np.sqrt(np.diag(C))": "D.std(axis=0)"},
                {"np.sqrt(np.diag(C))": "D.std(axis=0, ddof=1)"},
            ),
            Mistake(
                "Entry (a, b) must be divided by two standard deviations: that of column a and "
                "that of column b.",
                {"np.outer(spread, spread)": "1"},
                {"np.outer(spread, spread)": "spread"},
                {"np.outer(spread, spread)": "spread[:, None]"},
                {"np.outer(spread, spread)": "spread[:, None] ** 2"},
                {"np.outer(spread, spread)": "spread[:, None] * spread"},
            ),
        ],
        also_right=[lambda D: np.corrcoef(D, rowvar=False)],
        hints=[
            "Is the result symmetric? Print the shape of what `C` is divided by.",
            "Compare the results for `D` and for `D + 1e9`. Section 7 of the lecture has both "
            "bugs.",
        ],
    ),
    Exercise(
        "blended_covariance",
        inputs=generate_affine_map_cases,
        mistakes=[
            Mistake(
                "The transpose is on the wrong side. The new centred table is `Dc @ B`: put that "
                "into the definition, and follow the shapes.",
                {"B.T @ C @ B": "B @ C @ B.T"},
            ),
            Mistake(
                "A covariance multiplies two deviations, so B must appear twice.",
                {"B.T @ C @ B": "C @ B"},
                {"B.T @ C @ B": "B.T @ C"},
            ),
            Mistake(
                "A shift moves the points and their mean alike, so b has no part in the "
                "covariance.",
                {"C @ B": "C @ B + b"},
                {"C @ B": "C @ B + np.outer(b, b)"},
            ),
            Mistake("The covariance is right, but the mean moves by b too.", {" + b": ""}),
            Mistake(
                "The mean is a row, and changes as every row does: B stands on its right.",
                {"mu @ B": "B @ mu"},
            ),
            Mistake(
                "You used only the variances. The old columns' covariances count too.",
                {"@ C @": "@ np.diag(np.diag(C)) @"},
            ),
            Mistake(
                "`*` multiplies entry by entry. The matrix product is `@`.",
                {"B.T @ C @ B": "B.T * C * B"},
            ),
            Mistake(
                "You added b before you multiplied by B. Each row becomes xB + b, and so does the "
                "mean.",
                {"mu @ B + b": "(mu + b) @ B"},
            ),
            Mistake(
                "This is the old covariance matrix. A shift does not change it, but B does.",
                {"B.T @ C @ B": "C"},
            ),
            Mistake(
                "Matrix products do not commute, so the two factors B cannot be joined as for a "
                "scalar. Substitute the new centred matrix into the definition.",
                {"B.T @ C @ B": "B.T @ B @ C"},
            ),
        ],
        also_right=[
            lambda mu, C, B, b: (
                [mu @ v + shift for v, shift in zip(B.T, b, strict=True)],
                [[u @ C @ v for v in B.T] for u in B.T],
            )
        ],
        hints=[
            "Average $x_i B + b$ over the rows. Then subtract that mean from $x_i B + b$.",
            r"The new centred table is $D_c B$. Multiply it by its transpose, and look for "
            r"$D_c^\top D_c/n$ in the middle.",
        ],
    ),
    Exercise(
        "joint_covariance",
        inputs=generate_joint_covariance_cases,
        mistakes=[
            Mistake(
                "This is only the spread within the tables. The gap between their means spreads "
                "the rows too.",
                {"within + between": "within"},
                {"within + between": "(C1 + C2) / 2"},
                {"within + between": "C1 + C2"},
            ),
            Mistake(
                "You gave both tables the same weight. Weight each by its share of the rows.",
                {"n1 / (n1 + n2), n2 / (n1 + n2)": "0.5, 0.5"},
                {"n1 / (n1 + n2), n2 / (n1 + n2)": "0.5, 0.5", "within + between": "within"},
                {"w1 * mu1 + w2 * mu2": "(mu1 + mu2) / 2"},
                {"w1 * C1 + w2 * C2": "(C1 + C2) / 2"},
                {"w1 * mu1 + w2 * mu2": "(mu1 + mu2) / 2", "w1 * w2 * ": "0.25 * "},
            ),
            Mistake(
                "The means are 1-D arrays, so `@` between them gives a number, and `*` a vector. "
                "The gap needs `np.outer`.",
                {OUTER_PRODUCT_CODE: "(mu1 - mu2) @ (mu1 - mu2)"},
                {OUTER_PRODUCT_CODE: "(mu1 - mu2) ** 2"},
            ),
            Mistake(
                "The gap between the means has the wrong weight. Measure each table's mean from "
                "the joint mean, and count it once for each of its rows.",
                {"w1 * w2 * ": ""},
                {"w1 * w2 * ": "0.25 * "},
                {"w1 * w2 * ": "n1 * w2 * "},
                {"w1 * w2 * ": "(w1**2 + w2**2) * "},
            ),
            Mistake(
                "You used n − 1. All three covariances here are divided by their own n.",
                {"within + between": "((n1-1) * C1 + (n2-1) * C2 + (n1+n2) * between) / (n1+n2-1)"},
                {"within + between": "(within + between) * (n1 + n2) / (n1 + n2 - 1)"},
            ),
            Mistake(
                "You pooled the covariances within the two data sets, with n − 1. Each is divided "
                "by its own n, and the difference between the means adds a term.",
                {"within + between": "((n1 - 1) * C1 + (n2 - 1) * C2) / (n1 + n2 - 2)"},
            ),
            Mistake(
                "The difference between the means changes the covariances too, not only the "
                "diagonal.",
                {OUTER_PRODUCT_CODE: "np.diag((mu1 - mu2) ** 2)"},
            ),
            Mistake(
                "You squared the weights, as for a weighted sum of independent variables. Here the "
                "rows of the two data sets are stacked.",
                {"within + between": "w1**2 * C1 + w2**2 * C2"},
            ),
            Mistake(
                "Covariances are mixed with uncentred second moments. If you add the outer product "
                "of each mean, you must subtract that of the joint mean, and the reverse.",
                {"+ between": "- np.outer(mu, mu)"},
                {"+ between": "+ between + np.outer(mu, mu)"},
            ),
        ],
        also_right=[
            {
                f"w1 * w2 * {OUTER_PRODUCT_CODE}": (
                    "np.cov(np.c_[mu1, mu2], fweights=[n1, n2], bias=True)"
                )
            }
        ],
        hints=[
            "The joint mean is a weighted mean. For the covariance, write a row of the first "
            r"table as $x - \mu = (x - \mu_1) + (\mu_1 - \mu)$, as in section 6 of the lecture.",
            r"Over the first table, $(x - \mu)^\top (x - \mu)$ averages to "
            r"$C_1 + (\mu_1 - \mu)^\top (\mu_1 - \mu)$. Do the same for the second, and weight "
            "the two.",
        ],
    ),
    Exercise(
        "third_correlation",
        inputs=generate_correlation_bound_cases,
        mistakes=[
            Mistake(
                "Not every value is possible. If r12 is 1, columns 1 and 2 point the same way: "
                "what is r23 then?",
                lambda r12, r13: (-1.0, 1.0),
            ),
            Mistake(
                "The product r12 · r13 is only the middle of the range. Columns 2 and 3 also "
                "have parts perpendicular to column 1, which may agree or disagree.",
                {" - room": "", " + room": ""},
                {" - room": ""},
                lambda r12, r13: (r12 * r13, 1.0),
            ),
            Mistake(
                "The two limits are right. Return the lowest first.",
                {"room = ": "room = -"},
            ),
            Mistake(
                "1 − r² is the squared length of a perpendicular part: take the root.",
                {"np.sqrt": ""},
            ),
            Mistake(
                "The range has the right width, but it is not centred on 0. Add what the parts "
                "along column 1 contribute.",
                {"r12 * r13": "0"},
            ),
            Mistake(
                "When the two angles add up to more than 180°, the columns meet round the other "
                "side. The cosine of the sum is still right: do not cut it off.",
                {"r12 * r13 - room": "r12 * r13 - room if r12 + r13 >= 0 else -1.0"},
            ),
            Mistake(
                "The lowest value is right, but the highest is 1 only if r12 = r13. Otherwise "
                "columns 2 and 3 make different angles with column 1.",
                {"r12 * r13 + room": "1.0"},
            ),
            Mistake(
                "The highest value is right, but the lowest is −1 only if r12 = −r13.",
                {"r12 * r13 - room": "-1.0"},
            ),
            Mistake(
                "You added and subtracted the correlations. The triangle inequality holds for the "
                "angles between the columns, not for their cosines.",
                lambda r12, r13: (max(-1, r12 + r13 - 1), 1 - abs(r12 - r13)),
                lambda r12, r13: (abs(r12 + r13) - 1, 1 - abs(r12 - r13)),
                lambda r12, r13: (r12 + r13 - 1, 1.0),
                lambda r12, r13: (r12 - r13, r12 + r13),
            ),
            Mistake(
                "These are angles between the columns. A correlation is the cosine of the angle.",
                lambda r12, r13: (
                    abs(np.arccos(r12) - np.arccos(r13)),
                    np.arccos(r12) + np.arccos(r13),
                ),
            ),
            Mistake(
                "The lowest value can be negative, even if both given correlations are positive.",
                {"r12 * r13 - room": "max(r12 * r13 - room, 0)"},
            ),
            Mistake(
                "The term under the root is wrong. Columns 2 and 3 each have a part orthogonal to "
                "column 1, and their lengths are multiplied.",
                {"(1 - r12**2) * (1 - r13**2)": "1 - r12**2 * r13**2"},
                {"(1 - r12**2) * (1 - r13**2)": "1 - r12**2 - r13**2"},
                {") * (1": ") + (1"},
            ),
            Mistake(
                "r23 does not have to lie between the two given correlations: try r12 = r13 = 0.",
                lambda r12, r13: (min(r12, r13), max(r12, r13)),
            ),
        ],
        also_right=[
            lambda r12, r13: (
                np.cos(np.arccos(r12) + np.arccos(r13)),
                np.cos(np.arccos(r12) - np.arccos(r13)),
            )
        ],
        hints=[
            "A correlation is the cosine of the angle between two centred columns. Hold three "
            "pencils so that two of the angles between them are fixed, and vary the third.",
            r"If those angles are $\alpha$ and $\beta$, the extremes come when all three lie in "
            r"one plane. The third angle then has the cosine of $\alpha + \beta$ or of "
            r"$\alpha - \beta$.",
        ],
    ),
    Question(
        "covariance_from_pairs",
        hints=[
            r"Write $x_i - x_j = (x_i - \mu) - (x_j - \mu)$, and multiply out.",
            r"Two of the four terms contain $\sum_i (x_i - \mu)$. For the distances, take the "
            "trace.",
        ],
    ),
    Question(
        "darker_wines",
        hints=[
            "`wine[variety == name]` picks one variety, and `np.unique(variety)` lists the names. "
            "Mark the mean of each variety in your picture.",
            "As in exercise 5, one part is the spread within the groups, and the other the spread "
            "of their means. Here there are three groups.",
        ],
    ),
]
