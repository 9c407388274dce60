"""Test cases, known mistakes and hints for the sheet 11-tsne-umap.ipynb."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import pdist, squareform
from scipy.special import softmax
from scipy.stats import entropy, pearsonr, spearmanr

from dimred_lib.exercises.exercise import Case, Exercise, Mistake, Question
from dimred_lib.exercises.inputs import PIXELS_NOTE, cloud, pixels, tables

# Replaces the squared distances in a solution by the distances.
UNSQUARED_DISTANCE_MUTATION = {"** 2, axis=2)": "** 2, axis=2) ** 0.5"}
# The fragment of the solution of `gap_agreement` that selects the pairs of groups.
GROUP_PAIRS_CODE = "np.triu_indices(len(labels), 1)"


def generate_perplexity_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D, gamma), including duplicate samples and an outlier whose weights underflow."""
    for D in tables(rng):
        yield Case(D, (rng.uniform(1, 4, len(D)) / D.var(axis=0).sum()).round(3) / 2)
    yield Case(pixels(rng), rng.uniform(1e-5, 1e-4, 12), note=PIXELS_NOTE)
    yield Case(
        np.array([[0.0, 0], [0, 0], [1, 0], [0, 2]]),
        np.array([0.5, 1, 0.3, 0.2]),
        note="Two rows are identical here. A point may pick its copy, though not itself.",
    )
    yield Case(
        np.array([[0.0, 0], [1, 0], [0, 1], [40, 40]]),
        np.ones(4),
        note="One row is so far off that its weights round to 0. Subtract each row's least "
        "squared distance to another point before `np.exp`, and count 0 ln 0 as 0.",
    )


def sample_affinity_matrix(rng: np.random.Generator, n: int) -> np.ndarray:
    """Return a symmetric n × n matrix with a zero diagonal, whose affinities include 0 and 1."""
    affinities = rng.uniform(0.1, 0.9, n * (n - 1) // 2).round(1)
    affinities[0], affinities[1::2] = 1, 0
    return squareform(affinities)


def generate_cross_entropy_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (A, Y), an affinity matrix and an embedding."""
    for n, k in [(3, 2), (6, 2), (15, 3), (40, 2)]:
        yield Case(sample_affinity_matrix(rng, n), cloud(rng, n, k).round(3))


def generate_gradient_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (P, Y, alpha), where alpha is the tail exponent of the kernel."""
    for n, k, alpha in [(4, 2, 2.0), (6, 2, 0.5), (12, 3, 5.0), (30, 2, 0.3), (9, 2, 1.0)]:
        A = sample_affinity_matrix(rng, n)
        yield Case(A / A.sum(), rng.normal(0, 2, (n, k)).round(2), alpha)


def generate_centroid_distance_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D, Y, groups), including labels that are not consecutive."""
    for labels, n, d in [([0, 1, 2, 3], 7, 3), ([0, 1, 2, 3, 4], 40, 6), ([0, 1, 2], 9, 12)]:
        groups = rng.permutation(np.resize(labels, n))
        yield Case(cloud(rng, n, d).round(1), cloud(rng, n, 2).round(1), groups)
    groups = rng.permutation(np.resize([1, 3, 4, 7, 9], 23))
    note = "The labels here are 1, 3, 4, 7 and 9: `np.unique` lists them."
    yield Case(cloud(rng, 23, 4), cloud(rng, 23, 2), groups, note=note)


def compute_perplexities_with_scipy(D: np.ndarray, gamma: np.ndarray) -> list[float]:
    squared_distances = squareform(pdist(D, "sqeuclidean"))
    distributions = (softmax(-g * np.delete(squared_distances[i], i)) for i, g in enumerate(gamma))
    return [2 ** entropy(p, base=2) for p in distributions]


def compute_cross_entropy_over_pairs(A: np.ndarray, Y: np.ndarray) -> float:
    """Return UMAP's cost as twice a sum over the unordered pairs."""
    s = pdist(Y, "sqeuclidean")
    return 2 * np.sum(np.log1p(s) - (1 - squareform(A)) * np.log(s))


def compute_numerical_gradient(P: np.ndarray, Y: np.ndarray, alpha: float) -> np.ndarray:
    """Return the gradient of the KL divergence with respect to Y, by central differences."""

    def compute_cost(Y: np.ndarray) -> float:
        # `entropy` normalises both of its arguments to sum to 1.
        return entropy(squareform(P), (1 + pdist(Y, "sqeuclidean") / alpha) ** -alpha)

    perturbations = 1e-5 * np.eye(Y.size).reshape(-1, *Y.shape)
    differences = [compute_cost(Y + h) - compute_cost(Y - h) for h in perturbations]
    return np.reshape(differences, Y.shape) / 2e-5


def compute_centroid_distances(points: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return the condensed pairwise distances between the means of the groups."""
    return pdist([points[groups == label].mean(axis=0) for label in set(groups)])


EXERCISES = [
    Exercise(
        "tsne_on_paper",
        mistakes=[
            Mistake(
                "Your p is the plain average of the two choices. Divide their sum by 2n, so that "
                "the whole table sums to 1.",
                (0.75, 0.3125, -0.98),
            ),
            Mistake(
                "Your p is twice too large. The table holds both p₁₂ and p₂₁, and sums to 1 over "
                "all six entries: divide by 2n. Ω also has six terms.",
                (0.5, 0.3125, -0.42),
                (0.5, 0.625, 0.28),
            ),
            Mistake(
                "Your Ω counts each pair once. It must have both ab and ba, as the sum of P does.",
                (0.25, 0.625, 0.84),
            ),
            Mistake(
                "You scaled w within row 1. In Q there is one Ω, the sum over all pairs.",
                (0.25, 5 / 6, 1.3067),
            ),
            Mistake(
                "Ω leaves out a = b: a point is not its own neighbour.",
                (0.25, 0.5 / 4.6, -0.3165),
            ),
            Mistake(
                "p and q are right, but the sign is not. The gradient has y₁ − yⱼ, and points "
                "uphill; the point moves the other way.",
                (0.25, 0.3125, -0.14),
            ),
            Mistake(
                "p and q are right. The gradient has the factor 4: a 2 from the square, and a 2 "
                "because y₁ is in both s₁ⱼ and sⱼ₁.",
                (0.25, 0.3125, 0.035),
                (0.25, 0.3125, 0.07),
            ),
            Mistake(
                "p and q are right. Each term of the gradient also has the factor w.",
                (0.25, 0.3125, 0.4),
            ),
            Mistake(
                "p and q are right, but the gradient is a sum: point 3 acts on point 1 as well.",
                (0.25, 0.3125, 0.125),
            ),
            Mistake(
                "Your p uses row 1 only. P is symmetric: combine the conditional probabilities "
                "of both directions.",
                (0.9, 0.3125, -1.22),
                (0.3, 0.3125, 0.06),
                (0.15, 0.3125, 0.38),
            ),
            Mistake(
                "Your q is the weight w. Divide it by Ω, the sum over all pairs.", (0.25, 0.5, 0.56)
            ),
            Mistake("Your Ω omits the pair of points 2 and 3.", (0.25, 0.5 / 1.2, 0.3733)),
            Mistake(
                "Your w uses the distances. In w = 1/(1 + s), s is the squared distance.",
                (0.25, 3 / 13, 0.1577),
            ),
            Mistake(
                "Your w is a Gaussian. In the embedding, t-SNE uses w = 1/(1 + s).",
                (0.25, 0.4761, 0.3327),
                (0.25, 0.4761, 0.3064),
            ),
            Mistake(
                "p and q are right. Each term of the gradient also has the factor y₁ − yⱼ, with "
                "its sign.",
                (0.25, 0.3125, -0.13),
                (0.25, 0.3125, 0.13),
            ),
            Mistake(
                "p and q are right. Each term has the factor w, and you used the normalised q.",
                (0.25, 0.3125, 0.0875),
            ),
        ],
        also_right=[((0.9 + 0.6) / 6, 0.312, 4 * (1 / 32 + 3 / 800))],
        hints=[
            r"$p_{12} = (p_{2 \mid 1} + p_{1 \mid 2})/(2n)$. For $Q$, first find $w_{12}$, "
            r"$w_{13}$ and $w_{23}$. How often is each of them in $\Omega$?",
            r"$\Omega = 1.6$. The gradient has a term $4\,(p_{1j} - q_{1j})\,w_{1j}\,(y_1 - y_j)$ "
            "for $j = 2$, and one for $j = 3$.",
        ],
    ),
    Exercise(
        "row_perplexities",
        inputs=generate_perplexity_cases,
        mistakes=[
            Mistake(
                "Each point can pick itself here. Give the diagonal the weight 0 before you "
                "divide by the row sums.",
                {"np.fill_diagonal(squares, np.inf)": "pass"},
            ),
            Mistake("The exponent needs the squared distances.", UNSQUARED_DISTANCE_MUTATION),
            Mistake(
                "Column j was multiplied by γⱼ. Row i needs γᵢ: use `gamma[:, None]`.",
                {"gamma[:, None]": "gamma", "squares.min(axis=1, keepdims=True)": "0"},
                {"gamma[:, None]": "gamma"},
            ),
            Mistake(
                "Your rows of probabilities do not sum to 1. Divide each by its own sum: "
                "`sum(axis=1, keepdims=True)`.",
                *(
                    {"weights.sum(axis=1, keepdims=True)": total, **shift}
                    for total in ["weights.sum(axis=1)", "weights.sum()", "1"]
                    for shift in [{}, {"squares.min(axis=1, keepdims=True)": "0"}]
                ),
            ),
            Mistake(
                "These are the entropies. The perplexity is 2 to the entropy in bits.",
                {"2**H": "H"},
                {"2**H": "H", "log2": "log"},
            ),
            Mistake(
                "The bases do not match. Use 2 with `np.log2`, or e with `np.log`.",
                {"log2": "log"},
                {"2**H": "np.exp(H)"},
            ),
            Mistake("The entropy has lost its minus sign: H = −Σ p log p.", {"2**H": "2**-H"}),
            Mistake(
                "A probability of 0 makes p log p NaN. It occurs on the diagonal, and wherever a "
                "weight underflows. Count those terms as 0.",
                {"np.where(p > 0, p, 1)": "p"},
                {"np.where(p > 0, p, 1)": "p + np.eye(len(p))"},
            ),
            Mistake(
                "Your denominator includes the term l = i. Exclude it before you normalise.",
                {
                    "squares -=": "_ =",
                    "weights.sum(axis=1, keepdims=True)": "(1 + weights.sum(1)[:, None])",
                },
            ),
            Mistake(
                "You normalised the columns. Row i holds the distribution of point i.",
                {"squares -=": "_ =", "weights.sum(axis=1, keepdims=True)": "weights.sum(axis=0)"},
            ),
            Mistake(
                "You used γ as a bandwidth. The exponent is −γᵢ times the squared distance, with "
                "no other factor.",
                *(
                    {"gamma[:, None]": f"({factor})[:, None]"}
                    for factor in ["1 / gamma", "0.5 / gamma", "0.5 / gamma**2", "gamma / 2"]
                ),
            ),
            Mistake(
                "You rescaled the squared distances, which changes the effect of γ. Use them as "
                "they are.",
                *(
                    {"    np.fill": f"    squares /= {scale}\n    np.fill"}
                    for scale in [
                        "squares.max()",
                        "squares.mean()",
                        "squares.mean(axis=1)[:, None]",
                    ]
                ),
            ),
            Mistake(
                "You used one γ for all rows. Row i needs `gamma[i]`.",
                {"gamma[:, None]": "gamma[0]"},
                {"gamma[:, None]": "gamma.mean()"},
            ),
        ],
        also_right=[compute_perplexities_with_scipy, {"log2": "log", "2**H": "np.exp(H)"}],
        hints=[
            "`D[:, None] - D` holds every difference of two rows. Make the table of squared "
            "distances, and put `np.inf` on its diagonal: its weight is then 0.",
            r"Subtracting one number from a whole row of squared distances does not change "
            r"$p_{j \mid i}$. Subtract the least, and the largest weight is exactly 1.",
            r"`0 * np.log(0)` is NaN. `np.log2(np.where(p > 0, p, 1))` avoids it.",
        ],
    ),
    Exercise(
        "umap_cross_entropy",
        inputs=generate_cross_entropy_cases,
        mistakes=[
            Mistake(
                "One bug is left. Pairs with no link are missing from the sum, so strangers "
                "could lie side by side at no cost.",
                {"~np.eye(len(A), dtype=bool)": "A > 0"},
            ),
            Mistake(
                "One bug is left. In w = 1/(1 + s), s is the squared distance.",
                UNSQUARED_DISTANCE_MUTATION,
            ),
            Mistake(
                "You took each pair once. The sum over i ≠ j has both ij and ji.",
                {"~np.eye(len(A), dtype=bool)": "np.triu_indices(len(A), 1)"},
                {"~np.eye(len(A), dtype=bool)": "np.triu_indices(len(A), 1)"}
                | UNSQUARED_DISTANCE_MUTATION,
            ),
            Mistake(
                "You scaled w to sum to 1, as t-SNE does. UMAP has no Ω: each w is a chance by "
                "itself.",
                {"    return": "    w = w / w.sum()\n    return"},
            ),
            Mistake("The minus sign was right: the logarithms are negative.", {"-np.": "np."}),
            Mistake(
                "Your sum includes the diagonal, where a logarithm is infinite. Select the pairs "
                "with i ≠ j.",
                {"~np.eye(len(A), dtype=bool)": "A >= 0"},
                {
                    "~np.eye(len(A), dtype=bool)": "A >= 0",
                    "    return": "    w[w == 1] = 0\n    return",
                },
            ),
            Mistake(
                "Your sum includes the diagonal, where 1 − w is 0. An epsilon makes those terms "
                "finite, but they are still large. Select the pairs with i ≠ j.",
                *(
                    {"~np.eye(len(A), dtype=bool)": "A >= 0", "1 - w": f"1 - w + 1e-{exponent}"}
                    for exponent in (6, 8, 9, 10, 12, 15)
                ),
            ),
            Mistake(
                "Your mask omits pairs of strength 1 or 0. Every pair with i ≠ j has a cost.",
                {"~np.eye(len(A), dtype=bool)": "(A > 0) & (A < 1)"},
                {"dtype=bool)": "dtype=bool) & (A < 1)"},
            ),
            Mistake(
                "The square is misplaced. In w = 1/(1 + s), s is the distance squared once.",
                {"s[pairs])": "s[pairs] ** 2)"},
                {"s[pairs])": "s[pairs] ** 0.5) ** 2"},
            ),
        ],
        also_right=[compute_cross_entropy_over_pairs],
        hints=[
            "Try two points with no link, a distance 0.1 apart. What should they cost, and what "
            "does the function say?",
            "Try two points with a link of strength 1, a distance 3 apart. They should cost "
            r"$2 \ln 10$.",
            "`~np.eye(len(A), dtype=bool)` picks all the entries off the diagonal.",
        ],
    ),
    Exercise(
        "resting_distances",
        mistakes=[
            Mistake("These are the values of s. The distance is its root.", (4, 0.04)),
            Mistake(
                "These are the values of w. Solve w = 1/(1 + s) for s, and take the root.",
                (0.2, 1 / 1.04),
            ),
            Mistake(
                "The first is right. In the second, λ multiplies the repulsion, and so must "
                "bring the points closer.",
                (2, 20),
            ),
            Mistake(
                "The first is right. In the second, λ scales s, and so √λ scales the distance.",
                (2, 0.02),
            ),
            Mistake(
                "The attraction has the weight a, and the repulsion 1 − a.",
                (0.5, 0.05),
                (0.25, 0.0025),
            ),
            Mistake("These are upside down: you solved for 1/s.", (0.5, 5), (0.25, 25)),
            Mistake("The repulsion has lost its factor 1 − a.", (5**0.5, 0.05**0.5)),
            Mistake(
                "You took s = 1/w. Solve w = 1/(1 + s) for s again: the 1 must be subtracted.",
                (5**0.5, 1.04**0.5),
                (5, 1.04),
                (6**0.5, 2.04**0.5),
            ),
            Mistake(
                "These are the square roots of w. Convert w to s before you take the square root.",
                (0.2**0.5, 1.04**-0.5),
            ),
            Mistake(
                "The first is right. The second ignores λ, which weakens the repulsion.", (2, 2)
            ),
        ],
        also_right=[np.sqrt(np.array([1, 0.01]) * 0.8 / 0.2)],
        hints=[
            r"In $s$, $\ln w$ has the derivative $-w$, and $\ln(1 - w)$ has $w/s$.",
            r"So the cost has the derivative $a\,w - \lambda\,(1 - a)\,w/s$. Set it to 0; the "
            "factor $w$ cancels.",
        ],
    ),
    Exercise(
        "any_tail_gradient",
        inputs=generate_gradient_cases,
        mistakes=[
            Mistake(
                "This is the lecture's gradient, whatever α is. Both Q and the factor that "
                "follows p − q depend on the curve.",
                {"    gap =": "    alpha = 1\n    gap ="},
            ),
            Mistake(
                "You kept the lecture's factor w, which is right only for α = 1. The factor is "
                "−d(ln w)/ds: work it out for the new curve.",
                {"/ base": "* w"},
            ),
            Mistake(
                "The factor −d(ln w)/ds is missing. It is 1 only for the Gaussian.",
                {" / base": ""},
            ),
            Mistake(
                "In −d(ln w)/ds, the α from the exponent cancels the 1/α from the chain rule. "
                "You have only one of the two.",
                {"return 4": "return 4 * alpha"},
                {"return 4": "return 4 / alpha"},
            ),
            Mistake(
                "Ω includes the diagonal, where w = 1. Set it to 0 before you sum.",
                {"np.fill_diagonal(w, 0)": "pass"},
            ),
            Mistake(
                "You scaled each row of w by itself. Q has one Ω, the sum over all pairs.",
                {"w.sum()": "w.sum(axis=1, keepdims=True)"},
            ),
            Mistake("Here s is the squared distance.", UNSQUARED_DISTANCE_MUTATION),
            Mistake("This is the way downhill. The gradient points up.", {"return 4": "return -4"}),
            Mistake(
                "A factor 2 is missing: yᵢ is in both sᵢⱼ and sⱼᵢ.",
                {"return 4": "return 2"},
            ),
            Mistake(
                "Your factor after p − q is −dw/ds. The cost contains ln w, so differentiate ln w.",
                {"/ base": "* w / base"},
                {"/ base": "* w / base * alpha"},
            ),
            Mistake(
                "Your factor after p − q is 1/(1 + s), which is right only for α = 1. Derive "
                "−d(ln w)/ds for the new kernel.",
                {"/ base": "/ (1 + alpha * (base - 1))"},
            ),
            Mistake(
                "Your w does not follow the formula. α both divides s and is the negated exponent.",
                {" / alpha": ""},
                {"base**-alpha": "1 / base"},
                {"base**-alpha": "base**alpha"},
                {"base**-alpha": "(1 + alpha * (base - 1)) ** -alpha"},
                {"base**-alpha": "1 / (1 + alpha * (base - 1))"},
            ),
            Mistake(
                "The constant factor is 4: a 2 from the square, and a 2 because yᵢ is in both sᵢⱼ "
                "and sⱼᵢ.",
                {"return 4": "return 1"},
                {"return 4": "return 8"},
            ),
        ],
        also_right=[compute_numerical_gradient, {"/ base": "* w ** (1 / alpha)"}],
        hints=[
            r"Section 4 of the lecture holds for any curve as far as $E = \text{const} - "
            r"\sum p_{ij} \ln w_{ij} + \ln\Omega$. Differentiate that in $s_{ij}$.",
            r"You get $(p_{ij} - q_{ij})$ times $-d(\ln w)/ds$, and $\ln w = "
            r"-\alpha \ln(1 + s/\alpha)$.",
        ],
    ),
    Exercise(
        "gap_agreement",
        inputs=generate_centroid_distance_cases,
        mistakes=[
            Mistake(
                "Each group's distance from itself got in. Those zeros agree in any picture, and "
                "flatter it: keep only pairs of different groups.",
                {GROUP_PAIRS_CODE: "np.triu_indices(len(labels))"},
                {GROUP_PAIRS_CODE: "np.indices([len(labels)] * 2).reshape(2, -1)"},
            ),
            Mistake("You correlated the squared distances.", {"axis=1)": "axis=1) ** 2"}),
            Mistake(
                "You compared the distances between rows. Compare those between the groups' means.",
                lambda D, Y, groups: np.corrcoef(pdist(D), pdist(Y))[0, 1],
            ),
            Mistake(
                "A group's mean is a point, with an entry for each column: use `mean(axis=0)`.",
                {".mean(axis=0)": ".mean()[None]"},
            ),
            Mistake(
                "This is the correlation of the ranks. Correlate the distances themselves.",
                lambda D, Y, groups: (
                    spearmanr(
                        compute_centroid_distances(D, groups), compute_centroid_distances(Y, groups)
                    ).statistic
                ),
            ),
            Mistake(
                "`np.corrcoef` returns a 2 × 2 table. Return its entry [0, 1].",
                {"[0, 1]": ""},
            ),
            Mistake(
                "Your lists include the zeros that `np.triu` or `np.tril` leaves in a matrix. "
                "Select the entries with `np.triu_indices`.",
                {
                    GROUP_PAIRS_CODE: "np.indices([len(labels)] * 2).reshape(2, -1)",
                    "axis=1)": "axis=1) * (i < j)",
                },
            ),
            Mistake(
                "Given two matrices, `np.corrcoef` correlates their rows. Pass two 1-D arrays, "
                "with an entry for each pair of groups.",
                lambda D, Y, groups: np.corrcoef(squareform(compute_centroid_distances(D, groups)))[
                    0, 1
                ],
            ),
            Mistake(
                "You used only groups with consecutive labels. Use every pair of groups.",
                {GROUP_PAIRS_CODE: "np.arange(len(labels) - 1), np.arange(1, len(labels))"},
            ),
            Mistake(
                "This is the cosine similarity. A correlation subtracts the mean of each list "
                "first.",
                {
                    "np.corrcoef(gaps(D), gaps(Y))[0, 1]": (
                        "gaps(D) @ gaps(Y) / np.linalg.norm(gaps(D)) / np.linalg.norm(gaps(Y))"
                    )
                },
            ),
            Mistake(
                "This is the covariance. A correlation also divides by both standard deviations.",
                {"corrcoef": "cov"},
                {"corrcoef": "cov", "gaps(Y))": "gaps(Y), ddof=0)"},
            ),
            Mistake(
                "Your covariance divides by one less than the number of pairs, and your standard "
                "deviations do not. Use the same `ddof` in both.",
                {"[0, 1]": "[0, 1] * len(i) / (len(i) - 1)"},
            ),
        ],
        also_right=[
            lambda D, Y, groups: (
                pearsonr(
                    compute_centroid_distances(D, groups), compute_centroid_distances(Y, groups)
                ).statistic
            )
        ],
        hints=[
            "Write one helper that takes a table and returns its list of gaps, and call it "
            "twice. `table[groups == label]` holds the rows of one group.",
            "`i, j = np.triu_indices(c, 1)` lists each pair of different groups once. "
            "`np.corrcoef(u, v)[0, 1]` is the correlation of two vectors.",
        ],
    ),
    Question(
        "sizes_cancel",
        hints=[
            r"If every $r_{ij}$ in row $i$ is multiplied by $t$, which new $\gamma_i$ gives back "
            "the old probabilities? What is their perplexity?",
            r"The lecture showed that the perplexity falls steadily with $\gamma_i$. So how many "
            r"values of $\gamma_i$ can meet the target?",
        ],
    ),
    Question(
        "island_sizes",
        hints=[
            "`np.flatnonzero(digit == 0)[:300]` gives the row numbers of the first 300 zeros. "
            "`TSNE(random_state=0).fit_transform(D)`, from `sklearn.manifold`, draws the picture.",
            "Every point has the same perplexity, and so claims about the same room in the "
            "picture. What then sets the area of an island?",
        ],
    ),
]
