"""Test cases, known mistakes and hints for the sheet 13-when-pca-is-not-enough.ipynb."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import eigh

from dimred_lib.exercises.compare import by_rows, close, each, up_to_rotation, up_to_sign
from dimred_lib.exercises.exercise import Case, Exercise, Mistake, Question
from dimred_lib.exercises.inputs import cloud, table_and_k, tables

# Each mutation reintroduces one of the two bugs of `within_and_between` into its solution.
EQUAL_WEIGHTS_MUTATION = {"len(G) / len(D)": "1 / len(groups)"}
MEAN_OF_MEANS_MUTATION = {
    "mu = D.mean(axis=0)": "mu = np.mean([G.mean(axis=0) for G in groups], axis=0)"
}

# Fragments of the solution cells, which mistaken and alternative versions replace.
IMPUTATION_CODE = "np.where(np.isnan(D), L, D - S)"
WITHIN_COVARIANCE_CODE = "inside.T @ inside / len(D)"


def build_class_weight_mutation(weight: str, ddof: int) -> dict[str, str]:
    """Return a mutation of `cautious_fisher` that gives each class covariance `weight`."""
    covariance = f"np.cov(D[labels == g].T, ddof={ddof})"
    return {WITHIN_COVARIANCE_CODE: f"sum({weight} * {covariance} for g in (0, 1))"}


def generate_imbalanced_class_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D, labels) with classes of unequal size, labelled by integers or by strings."""
    yield Case(np.array([[0.0, 1], [2, 5], [4, 0], [7, 7], [9, 3]]), np.array([0, 0, 0, 1, 1]))
    for classes, sizes, d in [(list("479"), [5, 20, 11], 4), (list("ABCD"), [2, 3, 4, 2], 12)]:
        yield Case(cloud(rng, sum(sizes), d), rng.permutation(np.repeat(classes, sizes)))
    yield Case(cloud(rng, 30, 3), rng.permutation(np.repeat([1, 2], [24, 6])))


def generate_robust_pca_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D, L, t, alpha), where D is the low-rank L with noise, outliers and missing values."""
    D = np.array([[1, 20, 3], [2, np.nan, 6], [3, 6, 9], [-9, 8, np.nan]])
    yield Case(D, np.outer([1, 2, 3, 4], [1.1, 1.9, 2.5]), 2.0, 0.5)
    for n, d, t, alpha in [(20, 6, 3.0, 0.2), (7, 7, 1.5, 0.4), (5, 12, 2.5, 0.3)]:
        L, uniform_draws = cloud(rng, n, 2) @ rng.normal(size=(2, d)), rng.random((n, d))
        D = L + rng.normal(size=(n, d)) * np.where(uniform_draws < 0.15, 50, 0.5)
        yield Case(np.where(uniform_draws > 0.8, np.nan, D), L, t, alpha)


def generate_fisher_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D, labels, gamma) with two classes of unequal size."""
    for D, gamma in zip(tables(rng), [2.0, 0.5, 1.5, 0.3, 4.0], strict=True):
        yield Case(D, rng.permutation(np.arange(len(D)) < max(2, len(D) // 3)).astype(int), gamma)


def generate_autoencoder_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D, E), a centred data matrix and a d × k encoder that is not orthonormal."""
    for D, k in zip(tables(rng), [2, 1, 3, 4, 5], strict=True):
        yield Case(D - D.mean(axis=0), rng.normal(size=(D.shape[1], k)).round(1))


def fit_ppca_with_svd(D: np.ndarray, k: int) -> tuple[np.ndarray, float]:
    """Return (B, s2) from the SVD. B is multiplied by an orthogonal matrix, which preserves BᵀB."""
    _, sigma, Vt = np.linalg.svd((D - D.mean(axis=0)) / np.sqrt(len(D)))
    s2 = (D.var(axis=0).sum() - np.sum(sigma[:k] ** 2)) / (D.shape[1] - k)
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(k, k))).Q
    return rotation * np.sqrt(sigma[:k] ** 2 - s2) @ Vt[:k], s2


def compute_class_covariances(D: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return (C_W, C_B) as the covariances of each sample's residual and of its class mean."""
    class_means = np.array([D[labels == g].mean(axis=0) for g in labels])
    return np.cov((D - class_means).T, ddof=0), np.cov(class_means.T, ddof=0)


def update_low_rank_by_clipping(D: np.ndarray, L: np.ndarray, t: float, alpha: float) -> np.ndarray:
    """Return the updated L, computing each soft threshold as x − clip(x)."""
    clipped = L + np.nan_to_num(np.clip(D - L, -alpha * t, alpha * t))
    U, sigma, Vt = np.linalg.svd(clipped, full_matrices=False)
    return clipped - U * np.minimum(sigma, t) @ Vt


def solve_fisher_eigenproblem(D: np.ndarray, labels: np.ndarray, gamma: float) -> np.ndarray:
    """Return the leading generalised eigenvector of (C_B, C_W + γI), scaled to unit norm."""
    C_W, C_B = compute_class_covariances(D, labels)
    v = eigh(C_B, C_W + gamma * np.eye(len(C_W)))[1][:, -1]
    return v / np.linalg.norm(v)


def compute_numerical_gradient(D: np.ndarray, E: np.ndarray) -> np.ndarray:
    """Return the gradient of the reconstruction error with respect to E, by central differences."""

    def compute_cost(E: np.ndarray) -> float:
        return np.sum((D @ E @ E.T - D) ** 2) / len(D)

    perturbations = 1e-5 * np.eye(E.size).reshape(-1, *E.shape)
    differences = [compute_cost(E + h) - compute_cost(E - h) for h in perturbations]
    return np.reshape(differences, E.shape) / 2e-5


EXERCISES = [
    Exercise(
        "gap_on_paper",
        mistakes=[
            Mistake(
                "That is the exact least-squares z. The model holds back: M includes s².",
                *[(2.5, 17.5, variance) for variance in (7.25, 6.8, 2.25, 0.25, 5)],
            ),
            Mistake(
                "The gap's column of B has got into M. Use only the columns that were seen.",
                *[(50 / 34, 10 + 150 / 34, v) for v in (5 + 45 / 34, 45 / 34, 5 / 34)],
            ),
            Mistake(
                "The seen entries were not centred: r is x − μ.",
                *[(2.32, imputed, v) for imputed in (16.96, 6.96) for v in (6.8, 1.8, 0.2)],
            ),
            Mistake(
                "The mean of z is right. Add the column's mean to the filled value.",
                *[(2, 6, variance) for variance in (6.8, 1.8, 0.2)],
            ),
            Mistake(
                "The first two are right, but that is the variance of z. "
                "The missing entry is 10 + 3z + noise.",
                (2, 16, 0.2),
            ),
            Mistake(
                "The first two are right. The missing entry has noise of its own too.",
                (2, 16, 1.8),
            ),
            Mistake(
                "The first two are right. Multiplying z by 3 multiplies its variance by 3².",
                *[(2, 16, variance) for variance in (5.6, 5.2, 0.6)],
            ),
            Mistake(
                "The first two are right. That is a standard deviation: give the variance.",
                (2, 16, 6.8**0.5),
            ),
            Mistake(
                "The first two are right. That is the noise alone, but z is uncertain too.",
                (2, 16, 5),
            ),
            Mistake(
                "The first two are right. Once the row is seen, z has the variance s²/M.",
                *[(2, 16, variance) for variance in (14, 9, 5.36, 0.36, 41)],
            ),
            Mistake(
                "You squared the 5 or took its square root. It is already the variance s².",
                *[(10 / 9, 40 / 3, variance) for variance in (30, 10, 6, 5)],
                *[(2.2486, 16.746, variance) for variance in (3.141, 5.905, 7.024)],
                (2, 16, 26.8),
            ),
            Mistake(
                "M contains s² once, and not once for each observed entry.",
                *[(5 / 3, 15, variance) for variance in (6.5, 1.5)],
            ),
            Mistake(
                "You did not divide by M, so your first value is the product rBᵀ.",
                *[(50, 160, variance) for variance in (6.8, 1.8, 14, 5)],
            ),
            Mistake(
                "The mean of z is right. The imputed value is μ plus z times the missing entry's "
                "loading in B.",
                *[(2, imputed, variance) for imputed in (10, 12) for variance in (6.8, 5.2)],
            ),
            Mistake(
                "The first two are right. Independent terms add their variances, not their "
                "standard deviations.",
                (2, 16, 12.8),
                (2, 16, 12.8**0.5),
            ),
        ],
        # The conditional Gaussian given the observed entries, from the covariance BᵀB + s²I.
        also_right=[
            (
                np.linalg.solve([[21, 8], [8, 9]], [8, 9]) @ [4, 2],
                10 + np.linalg.solve([[21, 8], [8, 9]], [8, 9]) @ [12, 6],
                14 - np.linalg.solve([[21, 8], [8, 9]], [12, 6]) @ [12, 6],
            )
        ],
        hints=[
            r"Strike out the middle column, and subtract $\mu$. With $k = 1$, "
            r"$M = B_oB_o^\top + s^2$ is a number.",
            r"$z$ has the mean $rB_o^\top/M$ and the variance $s^2/M$. The missing entry is "
            r"$10 + 3z + \text{noise}$, and independent parts add their variances.",
        ],
    ),
    Exercise(
        "ppca_without_em",
        inputs=table_and_k,
        compare=each(by_rows(up_to_rotation), close),
        mistakes=[
            Mistake(
                "BᵀB holds all of each λ, so BᵀB + s²I counts the noise twice. Subtract s².",
                {"lam[:k] - s2": "lam[:k]"},
            ),
            Mistake(
                "B enters the covariance twice, as BᵀB: take the square root.",
                {"np.sqrt": ""},
            ),
            Mistake(
                "Variances add, and standard deviations do not: subtract s² before the root.",
                {"np.sqrt(lam[:k] - s2)": "(np.sqrt(abs(lam[:k])) - np.sqrt(s2))"},
                {"np.sqrt(lam[:k] - s2)": "(np.sqrt(lam[:k]) - s2)"},
            ),
            Mistake(
                "You took rows of P. The eigenvectors are its columns.",
                {"P[:, :k]": "P[:k].T"},
            ),
            Mistake(
                "These are the axes, of length 1. Each row of B also carries its axis's spread.",
                {" * np.sqrt(lam[:k] - s2)": ""},
            ),
            Mistake(
                "s² is the mean of the dropped eigenvalues: divide their sum by d − k.",
                {"lam[k:].mean()": "lam[k:].sum() / len(lam)"},
                {"lam[k:].mean()": "lam[k:].sum()"},
            ),
            Mistake(
                "A wide table has only n singular values, but C has d eigenvalues. "
                "The zeros count in the mean: divide by d − k.",
                {"lam[k:].mean()": "lam[k : len(D)].mean()"},
            ),
            Mistake(
                "You divided by n − 1, as `np.cov` does. The most likely model divides by n.",
                {"len(D)": "(len(D) - 1)"},
            ),
            Mistake(
                "The covariance was formed without centring: subtract the column means.",
                {"D - D.mean(axis=0)": "D * 1.0"},
            ),
            Mistake(
                "`eigh` puts the smallest first. Reverse the eigenvalues and the columns of P.",
                {"P[:, ::-1]": "P"},
                {"P[:, ::-1]": "P[::-1]"},
                {"lam[::-1], P[:, ::-1]": "lam, P"},
                {"lam[::-1], P[:, ::-1]": "lam, P", "lam[:k] - s2": "np.maximum(lam[:k] - s2, 0)"},
                {"lam[::-1], P[:, ::-1]": "lam, P", "lam[:k] - s2": "abs(lam[:k] - s2)"},
            ),
            Mistake("B is k × d: its rows lie along the axes. Transpose it.", {")).T": "))"}),
            Mistake("B is right. Return the variance s², and not s.", {"B, s2": "B, s2**0.5"}),
            Mistake(
                "s² is the mean of all the eigenvalues after the first k, and of no others.",
                *(
                    {"lam[k:].mean()": estimate}
                    for estimate in [
                        "lam[k]",
                        "lam[k - 1 :].mean()",
                        "lam[k + 1 :].sum() / (len(lam) - k)",
                    ]
                ),
            ),
            Mistake(
                "You used singular values as eigenvalues. An eigenvalue of C is σ²/n.",
                *(
                    {"lam[::-1],": f"np.sqrt(abs(lam[::-1]) * {scale}),"}
                    for scale in ["1", "len(D)", "1 / len(D)"]
                ),
            ),
        ],
        also_right=[fit_ppca_with_svd],
        hints=[
            r"$s^2 I = P\,(s^2 I)\,P^\top$. Subtract it from both sides: which entries of the "
            "diagonal are left?",
            r"$B^\top B = \sum_{j \le k} (\lambda_j - s^2)\,v_j v_j^\top$. So let row $j$ of $B$ "
            r"be a multiple of $v_j^\top$.",
        ],
    ),
    Exercise(
        "within_and_between",
        inputs=generate_imbalanced_class_cases,
        mistakes=[
            Mistake(
                "One bug is left. Every class has the same weight, whatever its size.",
                EQUAL_WEIGHTS_MUTATION,
            ),
            Mistake(
                "One bug is left. With unequal classes, the mean of their means is not μ.",
                MEAN_OF_MEANS_MUTATION,
            ),
            Mistake(
                "Both matrices need the weights n_g/n, and only one has them.",
                {"share * np.outer": "1 / len(groups) * np.outer"},
                {"share * np.cov": "1 / len(groups) * np.cov"},
            ),
            Mistake(
                "`ddof=0` was right: each class's covariance is divided by its n_g.",
                *[
                    {", ddof=0": ""} | other_mutations
                    for other_mutations in (
                        {},
                        EQUAL_WEIGHTS_MUTATION,
                        MEAN_OF_MEANS_MUTATION,
                        EQUAL_WEIGHTS_MUTATION | MEAN_OF_MEANS_MUTATION,
                    )
                ],
            ),
            Mistake(
                "Your class weights do not sum to 1. A class's weight is its number of rows over "
                "the number of rows of D.",
                *(
                    {"len(G) / len(D)": weight}
                    for weight in [
                        "len(G) / len(groups)",
                        "len(G)",
                        "1 / len(G)",
                        "1 / len(D)",
                        "len(G) / (len(D) - 1)",
                        "len(G) / D.size",
                        "G.size / len(D)",
                    ]
                ),
            ),
        ],
        also_right=[compute_class_covariances],
        hints=[
            "Try classes of 3 and of 30 rows. Is `C_W + C_B` still `np.cov(D.T, ddof=0)`?",
            r"Compare `share` and `mu` with the lecture's $n_g/n$ and $\mu$. Should a class of 3 "
            "rows count as much as one of 30?",
        ],
    ),
    Exercise(
        "robust_round_with_gaps",
        inputs=generate_robust_pca_cases,
        mistakes=[
            Mistake(
                "D − S is 0 in your gaps, which pulls L towards 0. There S is free, and takes "
                "all of D − L. What does that leave?",
                {IMPUTATION_CODE: "np.nan_to_num(D - S)"},
            ),
            Mistake(
                "You treated each gap as a measured 0. In a gap S is free, so it is not shrunk.",
                {"    rest =": "    D = np.nan_to_num(D)\n    rest ="},
            ),
            Mistake(
                "NaN has reached the SVD. Decide first what D − S is in a gap, and find the gaps "
                "with `np.isnan`.",
                {IMPUTATION_CODE: "D - S"},
            ),
            Mistake(
                "The entries shrink by αt, and the singular values by t.",
                {"alpha * t": "t"},
                {"alpha * t": "alpha"},
                {"sigma - t": "sigma - alpha * t"},
                {"alpha * t": "t", "sigma - t": "sigma - alpha * t"},
            ),
            Mistake(
                "You shrank the entries of D − S. The new L shrinks its singular values.",
                {"U * np.maximum(sigma - t, 0) @ Vt": "cleaned - np.clip(cleaned, -t, t)"},
            ),
            Mistake(
                "The wild entries are still in the table: take the SVD of D − S.",
                {"L, D - S": "L, D"},
            ),
            Mistake(
                "You dropped the small values and kept the rest whole. Those shrink too.",
                {"np.maximum(sigma - t, 0)": "(sigma * (sigma > t))"},
                {"np.maximum(np.abs(rest) - alpha * t, 0)": "abs(rest) * (abs(rest) > alpha * t)"},
            ),
            Mistake(
                "A wild entry can be too low as well as too high: shrink its size, and keep its "
                "sign.",
                {"np.sign(rest) * ": ""},
                {"np.sign(rest) * ": "", "np.abs(rest)": "rest"},
            ),
            Mistake(
                "A singular value below t must stop at 0, and not go negative.",
                {"np.maximum(sigma - t, 0)": "(sigma - t)"},
            ),
            Mistake(
                "You imputed means and then treated them as observed. S is not penalised at a "
                "missing entry, so the imputed value must cancel.",
                *(
                    {"    rest =": f"    D = np.where(np.isnan(D), {mean}, D)\n    rest ="}
                    for mean in ["np.nanmean(D, axis=0)", "np.nanmean(D)"]
                ),
            ),
            Mistake(
                "Your D − S holds column means at the missing entries. There S is free, and "
                "equals D − L.",
                {"L, D - S": "np.nanmean(D, axis=0), D - S"},
            ),
            Mistake(
                "You thresholded D itself. S is the soft threshold of the residual D − L.",
                {"rest = D - L": "rest = D"},
            ),
            Mistake(
                "You decomposed a residual from which L was subtracted. The new L comes from D − "
                "S.",
                {"svd(cleaned": "svd(cleaned - L"},
                {"svd(cleaned": "svd(np.nan_to_num(rest)"},
            ),
            Mistake(
                "This is D − S. The new L also soft-thresholds its singular values by t.",
                {"np.maximum(sigma - t, 0)": "sigma"},
            ),
            Mistake(
                "Your S is the clipped residual. It must be the part of the residual beyond ±αt.",
                {"np.maximum(np.abs(rest) - alpha * t, 0)": "np.minimum(abs(rest), alpha * t)"},
            ),
        ],
        also_right=[update_low_rank_by_clipping],
        hints=[
            r"For a fixed $L$, each entry of $S$ has a problem of its own. In a gap, that is to "
            r"minimise $\frac12(D_{ij} - L_{ij} - S_{ij})^2$, with no second term.",
            r"So $D - S$ is the old $L$ in the gaps. Elsewhere, $S$ shrinks $D - L$ by $\alpha t$. "
            "Join the two with `np.where`, and shrink the singular values by $t$.",
        ],
    ),
    Exercise(
        "cautious_fisher",
        inputs=generate_fisher_cases,
        compare=up_to_sign,
        mistakes=[
            Mistake(
                "This is the line between the means. It ignores the spread within the classes.",
                {"    return": "    v = means[1] - means[0]\n    return"},
            ),
            Mistake(
                "γ is missing: the denominator's matrix is C_W + γI.", {"gamma * np": "0 * np"}
            ),
            Mistake(
                "You added γ to every entry of C_W. It belongs on the diagonal: `np.eye`.",
                {" * np.eye(len(C_W))": ""},
            ),
            Mistake(
                "Your C_W is a scatter matrix, so it is n times too large beside γ. Divide it by "
                "n.",
                {" / len(D)": ""},
            ),
            Mistake(
                "Your C_W divides by fewer than the number of rows, as `np.cov` does by default. "
                "Use `ddof=0`.",
                {"len(D)": "(len(D) - 1)"},
                {"len(D)": "(len(D) - 2)"},
                build_class_weight_mutation("np.mean(labels == g)", ddof=1),
            ),
            Mistake(
                "Your C_W gives both classes the same weight. Each class's covariance needs the "
                "weight n_g/n.",
                *[
                    build_class_weight_mutation(weight, ddof)
                    for weight in ("1", "0.5")
                    for ddof in (0, 1)
                ],
            ),
            Mistake(
                "You multiplied by the matrix. A direction of large spread should count for less: "
                "solve the system.",
                {"np.linalg.solve": "np.dot"},
            ),
            Mistake(
                "This is q, the axis in whitened coordinates. Go back with v = Tq.",
                {
                    "    return": "    lam, P = np.linalg.eigh(C_W)\n"
                    "    v = v @ P * np.sqrt(lam + gamma)\n    return"
                },
            ),
            Mistake(
                "`eigh` is for symmetric matrices, and an inverse times C_B is not symmetric. "
                "Whiten first, or solve the linear system.",
                {
                    "    return": "    product = np.outer(v, means[1] - means[0])\n"
                    "    v = np.linalg.eigh(product)[1][:, -1]\n    return"
                },
            ),
            Mistake(
                "The direction is right. Scale it to length 1.",
                {" / np.linalg.norm(v)": ""},
                {"np.linalg.norm(v)": "(v @ v)"},
                {"np.linalg.norm(v)": "v.sum()"},
                {"np.linalg.norm(v)": "np.sqrt(v @ C_W @ v + gamma * v @ v)"},
            ),
            Mistake(
                "Your C_W is not centred. Subtract from each row the mean of its class.",
                {WITHIN_COVARIANCE_CODE: "D.T @ D / len(D)"},
            ),
            Mistake(
                "Your C_W has only the variances. It needs the covariances between features too.",
                {WITHIN_COVARIANCE_CODE: "np.diag(inside.var(axis=0))"},
            ),
            Mistake(
                "You divided entry by entry. The inverse of a matrix needs `np.linalg.solve`.",
                {"np.linalg.solve(": "np.dot(1 / (", "(C_W)),": "(C_W))),"},
            ),
            Mistake(
                "`np.cov` divides by n_g − 1, so n_g times it is not a class's scatter matrix. Use "
                "`ddof=0`, and divide the total by n.",
                *[
                    build_class_weight_mutation(f"np.sum(labels == g) / {divisor}", ddof=1)
                    for divisor in ("1", "(len(D) - 1)", "(len(D) - 2)")
                ],
            ),
        ],
        also_right=[
            solve_fisher_eigenproblem,
            {WITHIN_COVARIANCE_CODE: "np.cov(D.T, ddof=0)"},  # Adding C_B only rescales v.
        ],
        hints=[
            r"The denominator is $v^\top A\,v$. What is $A$? Follow the lecture with $A$ in the "
            "place of $C_W$.",
            r"With two classes, $C_B$ is a multiple of $\delta^\top\delta$, where "
            r"$\delta = \mu_1 - \mu_0$. So $q$ lies along $T^\top\delta^\top$. What is $TT^\top$?",
            r"$v$ lies along $(C_W + \gamma I)^{-1}\delta^\top$: use `np.linalg.solve`.",
        ],
    ),
    Exercise(
        "tied_gradient",
        inputs=generate_autoencoder_cases,
        mistakes=[
            Mistake(
                "This is the gradient through the encoder alone. E is the decoder too.",
                {"as_encoder + as_decoder": "as_encoder"},
            ),
            Mistake(
                "This is the gradient through the decoder alone. E is the encoder too.",
                {"as_encoder + as_decoder": "as_decoder"},
            ),
            Mistake(
                "E appears twice, but its two gradients differ. Add them, and do not double one.",
                {"as_encoder + as_decoder": "2 * as_encoder"},
                {"as_encoder + as_decoder": "2 * as_decoder"},
            ),
            Mistake(
                "This points downhill. The gradient points uphill: R is DEEᵀ − D.",
                {"return 2": "return -2"},
            ),
            Mistake(
                "The factor in front is 2/n: the 2 from the square, and the n from the mean.",
                {"2 / len(D)": "2"},
                {"2 / len(D)": "1 / len(D)"},
                {"2 / len(D)": "2 / D.size"},
                {"2 / len(D)": "4 / len(D)"},
                {"2 / len(D)": "1"},
            ),
            Mistake(
                "Your result is a multiple of DᵀDE, which lacks the terms that are cubic in E. Do "
                "not assume that EᵀE = I: E is any matrix.",
                {"as_encoder + as_decoder": "-D.T @ D @ E"},
                {"as_encoder + as_decoder": "-2 * D.T @ D @ E"},
            ),
            Mistake(
                "Your residual is the reconstruction DEEᵀ. Subtract D from it.", {"E.T - D": "E.T"}
            ),
            Mistake(
                "The two gradients have opposite signs in your result. Use the same residual in "
                "both, and add them.",
                {"as_encoder + as_decoder": "as_encoder - as_decoder"},
                {"as_encoder + as_decoder": "as_decoder - as_encoder"},
            ),
        ],
        also_right=[compute_numerical_gradient],
        hints=[
            "Pretend that the two copies of $E$ are different matrices, as in the lecture. "
            "A nudge to $E$ moves both, so their gradients add.",
            r"With $R = DEE^\top - D$, they are $\frac2n D^\top R F^\top$ for the encoder and "
            r"$\frac2n (DE)^\top R$ for $F$. Put $F = E^\top$. The second is $k \times d$, so it "
            "needs transposing.",
        ],
    ),
    Question(
        "rank_one_in_either_part",
        hints=[
            r"For the tool, write $L$ as a sum of layers $\sigma_j u_j v_j^\top$. Then choose $p$ "
            "and $q$ so that it bounds the cost of every split from below.",
            "In part 1, let $p$ and $q$ have equal entries. In part 2, let $p$ pick the first row, "
            r"and give $q$ the entries $\pm 1/\sqrt d$, with the signs of that row of $L$.",
        ],
    ),
    Question(
        "gaps_with_a_reason",
        hints=[
            "Compare three means: of the seen values, of the lost ones, and of the filled ones.",
            "For the test, also hide every fifth value that was seen, fill again, and measure "
            "the error on those alone. Which wines can never be in that test?",
        ],
    ),
]
