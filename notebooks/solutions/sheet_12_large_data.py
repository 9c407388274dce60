"""Test cases, known mistakes and hints for the sheet 12-large-data.ipynb."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from dimred_lib.exercises.exercise import Case, Exercise, Mistake, Question
from dimred_lib.exercises.inputs import PIXELS_NOTE, cloud, pixels, tables

STEEP_SPECTRUM_NOTE = (
    "It goes wrong on a steep spectrum with many power iterations. Unless the columns are "
    "orthonormalised inside the loop, rounding turns them all into u₁."
)


def generate_projection_dimension_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (n, eps, risk): sample count, maximum distortion and failure probability."""
    yield Case(4, 0.5, 0.1)
    yield Case(2, 0.3, 0.05)
    yield Case(10, 0.1, 0.5)
    yield Case(400, 0.2, 0.01)
    yield Case(1_000_000, 0.25, 1e-6)


def generate_randomised_svd_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D, omega, k, q), including a steep spectrum with many power iterations."""
    for n, d, m, k, q in [(5, 4, 3, 2, 0), (40, 12, 4, 3, 1), (9, 30, 5, 2, 2), (20, 20, 6, 4, 1)]:
        yield Case(rng.normal(size=(n, d)).round(1), rng.normal(size=(d, m)).round(1), k, q)
    U, V = (np.linalg.qr(rng.normal(size=(size, 12))).Q for size in (30, 12))
    yield Case(
        U * 0.2 ** np.arange(12) @ V.T, rng.normal(size=(12, 6)), 4, 10, note=STEEP_SPECTRUM_NOTE
    )


def estimate_singular_values_with_gram(
    D: np.ndarray, omega: np.ndarray, k: int, q: int
) -> np.ndarray:
    """Return k singular values of QᵀD from its Gram matrix, with Q orthonormalised by the SVD."""
    Q = np.linalg.svd(D @ omega, full_matrices=False).U
    for _ in range(q):
        Q = np.linalg.svd(D @ (D.T @ Q), full_matrices=False).U
    return np.sqrt(np.linalg.eigvalsh(Q.T @ D @ D.T @ Q)[::-1][:k])


def generate_centred_product_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (DV, DtU, mu, V, U), where DV and DtU are products with the uncentred D."""
    for D, m in zip(tables(rng), [2, 3, 6, 4, 1], strict=True):
        V, U = (rng.normal(size=(size, m)).round(1) for size in D.shape[::-1])
        yield Case(D @ V, D.T @ U, D.mean(axis=0), V, U)


def generate_downdate_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (n, mu, M, block): the count, mean and scatter matrix of D, and rows to remove."""

    def build_case(D: np.ndarray, block_size: int, note: str = "") -> Case:
        return Case(
            len(D), D.mean(axis=0), len(D) * np.cov(D.T, bias=True), D[:block_size], note=note
        )

    for D, block_size in zip(tables(rng), [2, 31, 2, 3, 20], strict=True):
        yield build_case(D, block_size)
    yield build_case(cloud(rng, 8, 3), 1, "The block has a single row here.")
    yield build_case(pixels(rng), 5, PIXELS_NOTE)
    cancellation_note = (
        "These rows lie far from the origin, where sums of uncentred squares cancel."
    )
    yield build_case(cloud(rng, 30, 3) + 1e7, 10, cancellation_note)


def remove_block_row_by_row(n: int, mu: np.ndarray, M: np.ndarray, block: np.ndarray) -> tuple:
    """Return the mean and the scatter matrix after a rank-one downdate for each row of `block`."""
    for x in block:
        M = M - n / (n - 1) * np.outer(x - mu, x - mu)
        n, mu = n - 1, mu - (x - mu) / (n - 1)
    return mu, M


def generate_error_estimate_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (Q, Y): an orthonormal basis of a sketch of D, and D times p Gaussian vectors."""
    for D, m, p in zip(tables(rng), [1, 2, 3, 4, 5], [2, 7, 6, 3, 4], strict=True):
        d = D.shape[1]
        yield Case(np.linalg.qr(D @ rng.normal(size=(d, m))).Q, D @ rng.normal(size=(d, p)))


CORRECTION_CODE = "np.outer(mu, U.sum(axis=0))"

EXERCISES = [
    Exercise(
        "sketch_on_paper",
        mistakes=[
            Mistake(
                "These are the squares. A single row's singular value is its length.", (2.08, 3.7)
            ),
            Mistake(
                "The directions are right, but Q must have length 1.",
                (208**0.5, 2368**0.5),
                (52**0.5, 37**0.5),
            ),
            Mistake(
                "The first is right. A power iteration multiplies by DDᵀ, so by D twice here.",
                (2.08**0.5, (40 / 13) ** 0.5),
            ),
            Mistake(
                "The first is right. The power iteration only chooses Q: then measure QᵀD with "
                "D itself, and not with its cube.",
                (2.08**0.5, 57.7**0.5),
            ),
            Mistake(
                "These are the lengths of the sketches. Scale each to length 1 to get Q, and "
                "then find the length of QᵀD.",
                (10, 640**0.5),
            ),
            Mistake("You found QᵀDQ. The matrix to decompose is the whole row QᵀD.", (1.36, 1.9)),
            Mistake("That is only the first entry of QᵀD. Take its length.", (1.2, 3.6**0.5)),
            Mistake(
                "You made Q from ω. Make it from the sketch, Dω.",
                ((100 / 73) ** 0.5, (40 / 13) ** 0.5),
                ((100 / 73) ** 0.5, 3.7**0.5),
            ),
            Mistake(
                "These are exact singular values of D. Give the two estimates of σ₁ from the "
                "sketch.",
                (2, 2),
                (2, 1),
            ),
            Mistake(
                "You applied a power iteration too many. With q = 0 the sketch is Dω, and each "
                "iteration multiplies it by DDᵀ once.",
                (3.7**0.5, (577 / 145) ** 0.5),
                (2.08**0.5, (577 / 145) ** 0.5),
            ),
            Mistake(
                "Your first value is ‖Dω‖/‖ω‖. Normalise the sketch Dω to get Q, and then find "
                "the norm of QᵀD.",
                *[((100 / 73) ** 0.5, square**0.5) for square in (640 / 73, 6.4, 2.08)],
            ),
            Mistake(
                "You divided the sketch by its sum or its squared norm. Q has Euclidean norm 1.",
                (208**0.5 / 14, 2368**0.5 / 32),
                (208**0.5 / 100, 2368**0.5 / 640),
            ),
            Mistake(
                "You added the entries of QᵀD. Its singular value is its Euclidean norm.",
                (2, 4.9**0.5),
            ),
            Mistake(
                "The first is right. For q = 1, compute a new Q from DDᵀ times the sketch.",
                (2.08**0.5, 2.08**0.5),
            ),
        ],
        also_right=[
            [
                np.linalg.norm(np.linalg.qr(np.array([[3.0 * 2**power], [8]])).Q.T * [2, 1])
                for power in (1, 3)
            ],
            (1.44, 1.92),
        ],
        hints=[
            r"The sketch $D\omega$ has one column, so to orthonormalise it is to scale it to "
            "length 1.",
            r"$Q^\top D$ is a single row, and its only singular value is its length. For $q = 1$, "
            r"start again from $DD^\top D\omega$.",
        ],
    ),
    Exercise(
        "columns_for_risk",
        inputs=generate_projection_dimension_cases,
        mistakes=[
            Mistake(
                "You counted one way to fail for each pair. It can be too long or too short.",
                {"n * (n - 1)": "n * (n - 1) / 2"},
            ),
            Mistake(
                "You counted n² ways to fail. That is safe, but the sum has only n(n − 1) terms.",
                {"n * (n - 1)": "n * n"},
            ),
            Mistake(
                "You counted every pair twice. There are n(n − 1)/2, each with two ways to fail.",
                {"n * (n - 1)": "2 * n * (n - 1)"},
            ),
            Mistake(
                "That protects a single pair. Add up the chances of all the pairs.",
                {"n * (n - 1)": "2"},
                {"n * (n - 1)": "1"},
            ),
            Mistake(
                "That is the lecture's bound, which allows any risk below 1. Use `risk`.",
                {"n * (n - 1)": "n * n", " / risk": ""},
                {"n * (n - 1)": "n * n", " / risk": "", "np.ceil": ""},
            ),
            Mistake(
                "`risk` is the chance of failure, and not of success.", {"/ risk": "/ (1 - risk)"}
            ),
            Mistake(
                "Round up to a whole number: one column fewer misses the target.",
                {"np.ceil": ""},
                {"np.ceil": "round"},
                {"int(np.ceil(k))": "k"},
            ),
            Mistake(
                "To undo exp, take the natural logarithm, `np.log`.",
                {"np.log": "np.log10"},
                {"np.log": "np.log2"},
            ),
            Mistake(
                "The exponent holds k/2. Check the factor in front of your logarithm.",
                {"2 * np.log": "np.log"},
                {"2 * np.log": "4 * np.log"},
                {"2 * np.log": "0.5 * np.log"},
            ),
            Mistake(
                "Your count of the pairs is wrong. There are n(n − 1)/2, each with two ways to "
                "fail.",
                *(
                    {"n * (n - 1)": term_count}
                    for term_count in ["n", "2 * n", "n * (n + 1)", "2 * n * n", "n * n / 2"]
                ),
            ),
            Mistake(
                "Your exponent differs from the task's, which has the factor ε²/2 − ε³/3.",
                {" - eps**3 / 3": ""},
                {"- eps**3": "+ eps**3"},
                {"eps**3 / 3": "eps**3 / 2"},
                {"eps**2 / 2 - eps**3 / 3": "eps**2 - eps**3"},
            ),
            Mistake(
                "`risk` belongs inside the logarithm: take the logarithm of both sides of the "
                "inequality.",
                {"ways / risk)": "ways) / risk"},
            ),
        ],
        also_right=[
            lambda n, eps, risk: next(
                k for k in count(1) if n * (n - 1) * np.exp(k * eps**2 * (eps / 6 - 1 / 4)) <= risk
            )
        ],
        hints=[
            "How many pairs are there, and in how many ways can each fail?",
            r"You need $n(n - 1)\,p \le \text{risk}$. Take logarithms, solve for $k$, and round "
            "in the safe direction.",
        ],
    ),
    Exercise(
        "sketched_values",
        inputs=generate_randomised_svd_cases,
        mistakes=[
            Mistake(
                "One bug is left. Cutting Q to k columns throws the spare ones away unused: the "
                "first k columns of a QR are not the best k. Cut only after the small SVD.",
                {"Q.T @ D": "Q[:, :k].T @ D"},
            ),
            Mistake(
                "The loop no longer multiplies by DDᵀ, or `q` is not used.",
                {"range(q)": "range(0)"},
            ),
            Mistake("That is one power iteration too many.", {"range(q)": "range(q + 1)"}),
            Mistake("These are all m estimates. Return the first k.", {"[:k]": ""}),
            Mistake("These are the squares: return σ itself.", {"[:k]": "[:k] ** 2"}),
            Mistake(
                "These are the exact singular values, at the full cost. Decompose QᵀD, where Q "
                "has only the m columns of a reduced QR decomposition.",
                {"Q.T @ D": "D"},
            ),
            Mistake(
                "You centred the table. This function decomposes D as it is given.",
                {
                    "    Q = np.linalg.qr(D @ omega)": "    D = D - D.mean(axis=0)\n"
                    "    Q = np.linalg.qr(D @ omega)"
                },
            ),
            Mistake(
                "Q reflects one power iteration too few. Check the range of the loop, and that Q "
                "is computed after the last product.",
                {"range(q)": "range(q - 1)"},
            ),
            Mistake(
                "These are the singular values of the sketch DΩ or of its powers. The sketch only "
                "determines Q: decompose QᵀD.",
                {"Q.T @ D": "np.linalg.matrix_power(D @ D.T, q) @ D @ omega"},
            ),
            Mistake(
                "Each iteration restarts from the first sketch. Multiply the result of the "
                "previous iteration.",
                {"range(q)": "range(min(q, 1))"},
            ),
        ],
        also_right=[estimate_singular_values_with_gram],
        hints=[
            "Try `omega` with `k` columns, and again with ten more appended. The answer should "
            "improve. Does it?",
            "Try `D = np.diag(0.2 ** np.arange(12))`, turned by a random orthogonal matrix, with "
            "`q = 2` and `q = 10`. What has become of the columns of `Y` by the end of the loop?",
            "Orthonormalise in every round, and keep all the columns of `Q` until the last line.",
        ],
    ),
    Exercise(
        "centred_products",
        inputs=generate_centred_product_cases,
        mistakes=[
            Mistake(
                "The first is right. In the second, 1ᵀU holds the sums of the columns of U, and "
                "not their means.",
                {CORRECTION_CODE: "np.outer(mu, U.mean(axis=0))"},
            ),
            Mistake(
                "The first is right. In the second, each column of U needs its own sum: `axis=0`.",
                {CORRECTION_CODE: "mu[:, None] * U.sum()"},
                {CORRECTION_CODE: "np.outer(mu, U.sum(axis=1))"},
            ),
            Mistake(
                "The first is right. The second needs a correction too: transpose D − 1μ.",
                {CORRECTION_CODE: "0"},
            ),
            Mistake(
                "The first is right. In the second, centring the product does not centre D: its "
                "rows belong to the columns of D. Multiply out (D − 1μ)ᵀU.",
                {CORRECTION_CODE: "DtU.mean(axis=0)"},
                {CORRECTION_CODE: "DtU.mean(axis=1, keepdims=True)"},
            ),
            Mistake(
                "The first is right. In the second, μᵀ must be multiplied by the row 1ᵀU.",
                {CORRECTION_CODE: "mu[:, None]"},
                {CORRECTION_CODE: "len(U) * mu[:, None]"},
            ),
            Mistake(
                "A column times a row is a matrix, but `mu` is 1-D and `.T` does nothing to it. "
                "Use `np.outer`.",
                {CORRECTION_CODE: "mu.T @ U.sum(axis=0)"},
                {CORRECTION_CODE: "mu * U.sum(axis=0)"},
            ),
            Mistake(
                "In the first, subtract the row μV, a matrix product, from every row of DV.",
                {"mu @ V": "mu"},
                {"mu @ V": "DV.mean()"},
                {"mu @ V": "DV.mean(axis=1, keepdims=True)"},
            ),
            Mistake(
                "Both corrections have the wrong sign. The centred matrix is D − 1μ.",
                {" - ": " + "},
            ),
            Mistake(
                "The first is right. The second correction has a factor n too many: 1ᵀU already "
                "sums over the rows.",
                {CORRECTION_CODE: "len(U) * np.outer(mu, U.sum(axis=0))"},
            ),
        ],
        also_right=[
            lambda DV, DtU, mu, V, U: (
                DV - DV.mean(axis=0),
                DtU - (np.ones((len(U), 1)) * mu).T @ U,
            )
        ],
        hints=[
            r"Write $D_c = D - \mathbf 1\mu$, transpose it, and multiply out. Put the brackets "
            r"so that $\mathbf 1\mu$ is never formed.",
            r"$D_c^\top U = D^\top U - \mu^\top(\mathbf 1^\top U)$. What does the row "
            r"$\mathbf 1^\top U$ hold? `np.outer` multiplies a column by a row.",
        ],
    ),
    Exercise(
        "forget_block",
        inputs=generate_downdate_cases,
        mistakes=[
            Mistake(
                "The mean is right. But M also holds a term for the gap between the two groups' "
                "means, and that must go too.",
                {"n_a * n_b / n": "0"},
            ),
            Mistake(
                "The mean is right. Merging adds the term in δ, so here you subtract it.",
                {"- n_a * n_b / n": "+ n_a * n_b / n"},
            ),
            Mistake(
                "The mean is right. δ leads from the mean of the rows that stay to the block's "
                "mean. You measured it from the mean of all the rows.",
                {"mu_b - mu_a": "mu_b - mu"},
                {"mu_b - mu_a": "mu_a - mu"},
            ),
            Mistake(
                "The mean is right. Check the weight of δᵀδ: n already counts the block, so the "
                "groups have n − n_b and n_b rows.",
                {"n_a * n_b / n": "n * n_b / (n + n_b)"},
                *(
                    {"n_a * n_b / n": weight}
                    for weight in ["n * n_b / n_a", "n_a * n_b", "n_a / n", "n_b / n", "n_b", "1"]
                ),
            ),
            Mistake(
                "δᵀδ is a d × d matrix. For a 1-D array, `delta.T @ delta` is one number and "
                "`delta * delta` a vector: use `np.outer`.",
                {"np.outer(delta, delta)": "(delta @ delta)"},
                {"np.outer(delta, delta)": "delta * delta"},
            ),
            Mistake(
                "You subtracted the block's covariance. Its scatter is a sum, with no division.",
                {"centred.T @ centred": "centred.T @ centred / n_b"},
                {"centred.T @ centred": "np.cov(block.T)"},
            ),
            Mistake(
                "`np.cov` divides by one less than the number of rows, so multiplying by that "
                "number does not give the scatter. Use the centred block itself.",
                {"centred.T @ centred": "n_b * np.cov(block.T)"},
            ),
            Mistake(
                "The block's scatter is taken about the block's own mean.",
                {"block - mu_b": "block * 1.0"},
                {"block - mu_b": "block - mu"},
                {"block - mu_b": "block - mu_a"},
            ),
            Mistake(
                "The mean is wrong. Means combine with weights: nμ = n_a μ_a + n_b μ_b.",
                {"(n * mu - n_b * mu_b) / n_a": "2 * mu - mu_b"},
                {"(n * mu - n_b * mu_b) / n_a": "mu - mu_b"},
                {"(n * mu - n_b * mu_b) / n_a": "mu - n_b / n * (mu_b - mu)"},
                {"(n * mu - n_b * mu_b) / n_a": "(n * mu - n_b * mu_b) / n"},
                {"(n * mu - n_b * mu_b) / n_a": "(n * mu + n_b * mu_b) / (n + n_b)"},
                {"n_b * mu_b": "mu_b"},
            ),
            Mistake(
                "You took one grand mean of the block. Each column needs its own: `axis=0`.",
                {"axis=0": ""},
            ),
            Mistake(
                "The mean is right. You subtracted only the block's scatter about the old mean, "
                "which leaves the scatter of the other rows about the old mean, not their own.",
                {"block - mu_b": "block - mu", "n_a * n_b / n": "0"},
            ),
            Mistake(
                "The mean is right. You subtracted the block's uncentred products, but M is a sum "
                "of centred products.",
                {"block - mu_b": "block * 1.0", "n_a * n_b / n": "0"},
            ),
            Mistake(
                "The mean is right. The block's own scatter must be subtracted from M too.",
                {" - centred.T @ centred": ""},
                {"- centred.T": "+ centred.T"},
            ),
        ],
        also_right=[remove_block_row_by_row],
        hints=[
            "Call the rows that stay $a$, and the block $b$. In the lecture's merging formulas "
            r"you now know everything but $\mu_a$ and $M_a$.",
            r"Find $\mu_a$ first, from $n\mu = n_a\mu_a + n_b\mu_b$. Then you have $\delta$, and "
            "can solve the boxed formula for $M_a$.",
        ],
    ),
    Exercise(
        "probed_error",
        inputs=generate_error_estimate_cases,
        mistakes=[
            Mistake(
                "You added up the estimates. Each column gives an estimate of the whole error, "
                "so take their mean.",
                {" / Y.shape[1]": ""},
            ),
            Mistake(
                "You averaged over the n rows. A squared length is a sum over them: average "
                "over the p columns only.",
                {"Y.shape[1]": "Y.size"},
                {"Y.shape[1]": "len(Y)"},
            ),
            Mistake(
                "No mean was subtracted, so there is no cause to divide by p − 1. Divide by p.",
                {"Y.shape[1]": "(Y.shape[1] - 1)"},
            ),
            Mistake(
                "This estimates what Q keeps. The error is what it misses.",
                {"Y - Q @": "Q @"},
            ),
            Mistake(
                "This estimates ‖D‖². First take from Y the part that Q catches.",
                {" - Q @ (Q.T @ Y)": ""},
            ),
            Mistake(
                "It is the squared lengths that are right on average. Take no root.",
                {"np.sum(missed**2) / Y.shape[1]": "(missed**2).sum(0).mean() ** 0.5"},
                {"np.sum(missed**2)": "np.linalg.norm(missed)"},
                {"np.sum(missed**2)": "np.linalg.norm(missed, axis=0).sum()"},
            ),
            Mistake(
                "You squared the mean length. Square each length first, and then average.",
                {"np.sum(missed**2)": "np.linalg.norm(missed, axis=0).sum() ** 2 / Y.shape[1]"},
            ),
            Mistake(
                "These are the p separate estimates. Return their mean.",
                {"np.sum(missed**2) / Y.shape[1]": "np.sum(missed**2, axis=0)"},
            ),
            Mistake(
                "You divided by the number of columns of Q. There is one estimate for each column "
                "of Y.",
                {"Y.shape[1]": "Q.shape[1]"},
            ),
            Mistake(
                "You used one column of Y. Return the mean over all p columns.",
                {"np.sum(missed**2) / Y.shape[1]": "np.sum(missed[:, 0] ** 2)"},
            ),
            Mistake(
                "You averaged the residual vectors, which partly cancel. Average their squared "
                "norms.",
                {"np.sum(missed**2) / Y.shape[1]": "np.sum(missed.mean(axis=1) ** 2)"},
            ),
            Mistake(
                "For a matrix, `ord=2` gives the largest singular value. Sum the squares of all "
                "entries.",
                {"np.sum(missed**2)": "np.linalg.norm(missed, 2) ** 2"},
            ),
        ],
        also_right=[lambda Q, Y: np.mean([y @ y - np.sum((y @ Q) ** 2) for y in Y.T])],
        hints=[
            r"Write $E = D - QQ^\top D$, and let $g$ be one column of $\Gamma$. Can you find $Eg$ "
            "from $Q$ and $Dg$ alone?",
            r"Entry $i$ of $Eg$ is row $i$ of $E$ times $g$. By the lecture's primer, what is "
            "the expectation of its square? Add up over $i$.",
        ],
    ),
    Question(
        "coin_toss_projection",
        hints=[
            r"Start with one column of signs $s_j$, and $y = \sum_j x_j s_j$. A product of signs "
            "has the expectation 0 unless each sign in it occurs an even number of times.",
            r"In $y^4$, the terms that survive are $x_j^4$, once for each $j$, and $x_j^2x_l^2$, "
            r"six times for each pair $j < l$. Compare their sum with $3\lVert x\rVert^4$.",
        ],
    ),
    Question(
        "neighbours_after_projection",
        hints=[
            "`cdist(new, train).argmin(axis=1)`, with `cdist` from `scipy.spatial.distance`, "
            "finds the nearest neighbours. Use one and the same matrix for both tables.",
            "Count also how often the neighbour is the very same image as with all the pixels. "
            "Must it be, for the label to be right?",
        ],
    ),
]
