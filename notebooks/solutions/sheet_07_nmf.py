"""Test cases, known mistakes and hints for the sheet 07-nmf.ipynb."""

from collections.abc import Iterator

import numpy as np
from scipy import linalg, optimize

from dimred_lib.exercises.compare import any_order
from dimred_lib.exercises.exercise import Case, Exercise, Mistake, Question
from dimred_lib.exercises.inputs import pixels
from dimred_lib.methods.nmf import multiplicative_step

SHAPES = [(4, 3, 2), (30, 5, 3), (4, 4, 4), (6, 14, 3), (50, 9, 4)]  # (n, d, k)
ZERO_DENOMINATOR_MESSAGE = (
    "An entry came to 0 / 0, which is NaN, and NaN spreads through every later product. "
    "Add `1e-12` to each denominator."
)
UNCHANGED_ENTRY_MESSAGE = (
    "An entry whose ratio is 0 / 0 keeps its old value, but the task says that it becomes 0. A "
    "guard must not make that ratio 1, as adding ε to the numerator and the denominator does."
)
# An ε of up to 1e-5 in a denominator is a valid guard against 0 / 0, and must be accepted.
EPSILON_TOLERANCE = 1e-4
LARGE_EPSILON_MISTAKE = Mistake(
    "The constant that you add to the denominator is large enough to change the result. Use a much "
    "smaller one, such as `1e-12`.",
    *[{"1e-12": epsilon} for epsilon in ("0.01", "0.1", "1")],
)
INVERTED_RATIO_MESSAGE = (
    "A ratio is upside down. The data goes on top and the model below, so that an entry grows "
    "where the model has too little."
)


def generate_nmf_problems(
    rng: np.random.Generator,
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Yield (D, W, H): W and H are positive, and D has many zeros but no all-zero row or column."""
    for n, d, k in SHAPES:
        D = rng.integers(1, 10, (n, d)) * (rng.uniform(size=(n, d)) < 0.6) * 1.0
        D[:, 0] += 1
        D[0] += 1
        yield D, rng.uniform(0.5, 3, (n, k)).round(1), rng.uniform(0.5, 3, (k, d)).round(1)


def generate_update_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D, W, H) for one update of the factors, including uint8 pixels."""
    for problem in generate_nmf_problems(rng):
        yield Case(*problem)
    yield Case(pixels(rng), rng.uniform(1, 9, (12, 2)), rng.uniform(1, 9, (2, 4)))


def generate_zero_denominator_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield the update cases, then four in which an unguarded update computes 0 / 0."""
    yield from generate_update_cases(rng)
    D, W, H = next(generate_nmf_problems(rng))
    D[1] = W[1] = 0
    yield Case(D, W, H, note="A row of D is blank here, and its weights are already 0.")
    D, W, H = next(generate_nmf_problems(rng))
    D[:, 1] = H[:, 1] = 0
    yield Case(D, W, H, note="A column of D is blank here, and that column of H is already 0.")
    D, W, H = next(generate_nmf_problems(rng))
    H[1] = 0
    yield Case(D, W, H, note="A row of H is 0 here, so a positive column of W has the ratio 0 / 0.")
    D, W, H = next(generate_nmf_problems(rng))
    W[:, 1] = 0
    yield Case(D, W, H, note="A column of W is 0 here, so a positive row of H has the ratio 0 / 0.")


def generate_factor_contribution_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (W, H), including row totals of WH below 1 and equal to 0."""
    for _, W, H in generate_nmf_problems(rng):
        yield Case(W, H)
    _, W, H = next(generate_nmf_problems(rng))
    yield Case(W / 40, H, note="The totals are below 1 here.")
    _, W, H = next(generate_nmf_problems(rng))
    W[2] = 0
    yield Case(W, H, note="One row has no weight at all here.")


def generate_missing_value_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D, W, H), where NaN marks a missing value of D and 0 is an observed value."""
    for D, W, H in generate_nmf_problems(rng):
        missing = rng.uniform(size=D.shape) < 0.3
        missing[0], missing[1, 1] = False, True
        yield Case(np.where(missing, np.nan, D), W, H)
    D, W, H = next(generate_nmf_problems(rng))
    yield Case(D, W, H, note="Nothing is missing here, but some entries are a true 0.")
    D, W, H = next(generate_nmf_problems(rng))
    D[:, 1] = H[:, 1] = 0
    D[2, 0] = np.nan
    yield Case(D, W, H, note="A column of D is all 0 here, and so is that column of H.")
    D, W, H = next(generate_nmf_problems(rng))
    D[:, 1] = np.nan
    yield Case(D, W, H, note="A whole column of D is missing here, so its ratios are 0 / 0.")


def generate_separable_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D, k), where every row of D is a non-negative combination of k of its rows."""
    for n, d, k in [(7, 3, 2), (30, 5, 3), (12, 40, 4), (60, 6, 6), (80, 20, 5)]:
        proportions = np.vstack([np.eye(k), rng.dirichlet(np.full(k, 0.7), n - k)])
        scales = np.concatenate([rng.uniform(1, 3, k), rng.uniform(1, 20, n - k)])
        yield Case(
            rng.permutation(scales[:, None] * proportions) @ rng.uniform(size=(k, d)) ** 2, k
        )


def update_weights_with_nnls(D: np.ndarray, W: np.ndarray, H: np.ndarray) -> np.ndarray:
    """Update each column of W in turn by non-negative least squares, with the others fixed."""
    W = W.copy()
    for a in range(len(H)):
        W[:, a] = 0
        W[:, a] = [optimize.nnls(H[a][:, None], row)[0][0] for row in D - W @ H]
    return W


def update_factors_by_transposing(
    D: np.ndarray, W: np.ndarray, H: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Update W and then H, by applying `multiplicative_step` to the transposed problem."""
    # `multiplicative_step` keeps an entry whose ratio is 0 / 0, so unused factors are zeroed first.
    is_used = W.any(axis=0) & H.any(axis=1)
    Ht, Wt = multiplicative_step(D.T, H.T * is_used, (W * is_used).T)
    return Wt.T, Ht.T


def update_basis_by_column(D: np.ndarray, W: np.ndarray, H: np.ndarray) -> np.ndarray:
    """Apply the multiplicative update to each column of H, using only the observed entries of D."""
    columns = [
        multiplicative_step(D[observed, j : j + 1], W[observed], H[:, j : j + 1])[1]
        for j, observed in enumerate(~np.isnan(D.T))
    ]
    return np.hstack(columns) * ~np.isnan(D).all(axis=0)  # The task defines 0 / 0 as 0.


EXERCISES = [
    Exercise(
        "nmf_on_paper",
        mistakes=[
            Mistake("That is E². The cost E is its root.", (25, [2, 1 / 3], [3, 0])),
            Mistake(
                "That is f = ½E², which we use for the gradient. The question asks for E.",
                (12.5, [2, 1 / 3], [3, 0]),
            ),
            Mistake(
                "You added the sizes of the errors. The Frobenius norm adds their squares, and "
                "takes the root.",
                (11, [2, 1 / 3], [3, 0]),
            ),
            Mistake(INVERTED_RATIO_MESSAGE, (5, [0.5, 12], [3, 0])),
            Mistake(
                "Your second part holds the two ratios. Multiply the old entries of H by them.",
                (5, [2, 1 / 6], [3, 0]),
            ),
            Mistake(
                "That HALS row is the best if any sign is allowed. What is the best value that "
                "is not negative?",
                (5, [2, 1 / 3], [3, -0.5]),
            ),
            Mistake(
                "HALS does not drop the minus sign. If the parabola is lowest below 0, the best "
                "allowed value is 0.",
                (5, [2, 1 / 3], [3, 0.5]),
            ),
            Mistake(
                "The HALS step must be divided by (WᵀW)₁₁, the squared length of w₁.",
                (5, [2, 1 / 3], [5, 0]),
                (5, [2, 1 / 3], [6, 0]),
                (5, [2, 1 / 3], [1 + 4 / 2**0.5, 0]),
            ),
            Mistake(
                "You clipped the HALS step, or left out the old row. Add the step to h₁ first, "
                "and then take the maximum with 0.",
                (5, [2, 1 / 3], [3, 2]),
                (5, [2, 1 / 3], [2, 0]),
            ),
            Mistake(
                "Your cost has an extra factor. E is the square root of the sum of the squared "
                "errors, with no ½ and no mean.",
                *[(cost, [2, 1 / 3], [3, 0]) for cost in (2.5, 12.5**0.5, 25 / 6, (25 / 6) ** 0.5)],
            ),
            Mistake(
                "Your HALS update starts from the result of the multiplicative update. Start both "
                "from the given H.",
                (5, [2, 1 / 3], [2.2, 0]),
            ),
            Mistake(
                "Your HALS row fits D with the first factor alone. The second factor's part of WH "
                "must be subtracted from D first.",
                (5, [2, 1 / 3], [4, 0.5]),
            ),
            Mistake(
                "The HALS step has the wrong sign. It follows the residual D − WH, not WH − D.",
                (5, [2, 1 / 3], [0, 4.5]),
            ),
            Mistake(
                "These are the updates of the second row of H. The task asks for the first.",
                (5, [3.6, 1], [4, 0.5]),
            ),
        ],
        also_right=[(25**0.5, np.array([1, 2]) * [8, 1] / [4, 6], (3, 0)), (5, [2, 0.333], [3, 0])],
        hints=[
            "Start with $WH$. It gives you $E$, and both updates need $W^\\top (WH)$.",
            r"The first row of $W^\top D$ is $(8, 1)$. The multiplicative update divides it by "
            r"the first row of $W^\top WH$, and HALS subtracts that row from it.",
        ],
    ),
    Exercise(
        "weights_then_basis",
        inputs=generate_zero_denominator_cases,
        tolerance=EPSILON_TOLERANCE,
        mistakes=[
            Mistake(
                "H was updated with the old W. The proof that the cost cannot rise holds one "
                "factor still while the other moves: use the new W.",
                {"new_W.T": "W.T", "@ new_W": "@ W"},
            ),
            Mistake(
                "The update of H mixes the old W with the new. Use the new one in all three "
                "places.",
                {"new_W.T @ D": "W.T @ D"},
                {"new_W.T @ new_W": "W.T @ W"},
                {"new_W.T @ new_W": "new_W.T @ W"},
            ),
            Mistake(
                "You updated H first, as the lecture does. This task starts with W.",
                multiplicative_step,
            ),
            Mistake(
                ZERO_DENOMINATOR_MESSAGE,
                {" + 1e-12": ""},
                {"H.T + 1e-12": "H.T"},
                {"@ H + 1e-12": "@ H"},
            ),
            Mistake(
                INVERTED_RATIO_MESSAGE,
                {"(D @ H.T) / (W @ H @ H.T": "(W @ H @ H.T) / (D @ H.T"},
                {
                    "(D @ H.T) / (W @ H @ H.T": "(W @ H @ H.T) / (D @ H.T",
                    "(new_W.T @ D) / (new_W.T @ new_W @ H": "(new_W.T @ new_W @ H) / (new_W.T @ D",
                },
            ),
            Mistake(
                "These are the ratios alone. Each multiplies the old entry.",
                {"W * ": "", "H * ": ""},
            ),
            Mistake(
                "The old factor and its ratio are multiplied entry by entry: that is `*`, not `@`.",
                {"W * ": "W @ "},
                {"W * (D @ H.T) / (W @ H @ H.T + 1e-12)": "W @ (D @ H.T / (W @ H @ H.T + 1e-12))"},
            ),
            Mistake("Return W first, and then H.", {"return new_W, new_H": "return new_H, new_W"}),
            Mistake(
                UNCHANGED_ENTRY_MESSAGE,
                {"(D @ H.T)": "(D @ H.T + 1e-12)"},
                {"(new_W.T @ D)": "(new_W.T @ D + 1e-12)"},
                {"(D @ H.T)": "(D @ H.T + 1e-12)", "(new_W.T @ D)": "(new_W.T @ D + 1e-12)"},
            ),
            Mistake(
                "One factor is returned as it was given. Update both, and return the new ones.",
                {"return new_W": "return W"},
                {"new_W, new_H": "new_W, H"},
            ),
            Mistake(
                "A denominator lacks a factor. It is the numerator with the model WH in place of "
                "D.",
                {"W @ H @ H.T": "W"},
                {"new_W.T @ new_W @ H": "H"},
            ),
            LARGE_EPSILON_MISTAKE,
        ],
        also_right=[
            update_factors_by_transposing,
            {"1e-12": "1e-9"},
            {"1e-12": "1e-5"},
        ],
        hints=[
            r"Transpose the rule for $H$: since $D^\top \approx H^\top W^\top$, put $D^\top$ for "
            r"$D$, $H^\top$ for $W$ and $W^\top$ for $H$.",
            r"The ratio for $W$ is $DH^\top$ over $WHH^\top$, both $n \times k$. Use `@` inside "
            "them, and `*` and `/` between them.",
        ],
    ),
    Exercise(
        "sweep_weights",
        inputs=generate_update_cases,
        mistakes=[
            Mistake(
                "One bug is left. The error is computed once, so every column corrects the same "
                "error, and together they overshoot. Bring it up to date after each column.",
                {
                    "    for a in": "    first = D - W @ H\n    for a in",
                    "error = D - W @ H": "error = first",
                },
            ),
            Mistake(
                "Negative entries are removed only at the end, so later columns are fitted "
                "beside weights that will not stay. Clip each column at once.",
                {"np.maximum(0, best)": "best", "return W": "return np.maximum(0, W)"},
            ),
            Mistake(
                "Some weights are negative. Take the maximum with 0, column by column.",
                {"np.maximum(0, best)": "best"},
            ),
            Mistake(
                "The best allowed value for a negative entry is 0, and not its absolute value.",
                {"np.maximum(0, best)": "np.abs(best)"},
            ),
            Mistake(
                "One bug is left. The step must be divided by the squared length of hₐ.",
                {"(H[a] @ H[a])": "np.linalg.norm(H[a])"},
            ),
            Mistake(
                "The old column is missing. `error` has this factor's own term taken off, so the "
                "formula gives a step, which is added to the column.",
                {"W[:, a] + ": ""},
            ),
            Mistake(
                "You clipped the step, so no weight can decrease. Add the step first, and clip the "
                "sum.",
                {"error @ H[a]": "np.maximum(0, error @ H[a])"},
            ),
            Mistake(
                "The step has the wrong divisor. It is the sum of the squares of row a of H, and "
                "of no other entries.",
                *[
                    {"(H[a] @ H[a])": divisor}
                    for divisor in ("H[a].sum()", "H[a].sum() ** 2", "np.sum(H**2)", "1")
                ],
            ),
            Mistake(
                "The old column is counted twice. If the residual leaves out factor a, the formula "
                "gives the new column, and not a step.",
                {"D - W @ H": "D - W @ H + np.outer(W[:, a], H[a])"},
            ),
            Mistake(
                "The columns are updated from last to first. The task goes from first to last.",
                {"range(len(H))": "reversed(range(len(H)))"},
            ),
        ],
        also_right=[update_weights_with_nnls],
        hints=[
            "Each column should be the best one, given the other columns *as they stand now*. "
            "What does the second column know about the change to the first?",
            r"One line belongs inside the loop. And in the lecture's step for a row of $H$, "
            r"the divisor is $w_a^\top w_a$. What is it for a column of $W$?",
        ],
    ),
    Exercise(
        "factor_shares",
        inputs=generate_factor_contribution_cases,
        tolerance=EPSILON_TOLERANCE,
        mistakes=[
            Mistake(
                "These are shares of the weights, which change when a factor is rescaled. A "
                "weight counts only together with the total of its basis vector.",
                {"W * H.sum(axis=1)": "W"},
            ),
            Mistake(
                "You used the length of each basis vector. The task shares out the sum of a "
                "row's entries, so use the sum of each row of H.",
                {"H.sum(axis=1)": "np.linalg.norm(H, axis=1)"},
            ),
            Mistake(
                "You divided the weights by the totals of the basis vectors. If hₐ is divided by "
                "its total, its weights must be multiplied by it.",
                {"W * H": "W / H"},
            ),
            Mistake(
                "Your columns add up to 1. Each row should: sum with `axis=1, keepdims=True`.",
                {"amounts.sum(axis=1": "amounts.sum(axis=0"},
            ),
            Mistake(
                "These are the amounts. Divide each row by its total to get shares.",
                {" / np.where(totals > 0, totals, 1)": ""},
            ),
            Mistake("These are percentages. Return fractions of 1.", {"return ": "return 100 * "}),
            Mistake(
                "A row with no weight gives 0 / 0, which is NaN. Its shares should all be 0.",
                {"np.where(totals > 0, totals, 1)": "totals"},
            ),
            Mistake(
                "Your guard against 0 / 0 also changes the totals between 0 and 1. Replace only "
                "those that are 0.",
                {"np.where(totals > 0, totals, 1)": "np.maximum(totals, 1)"},
            ),
            Mistake(
                "A row whose total is 0 gets equal shares. The task gives it shares of 0.",
                {"return amounts": "return np.where(totals > 0, amounts, 1 / len(H))"},
            ),
            Mistake(
                "You divided by the total of the whole matrix. Each row has its own total.",
                {"amounts.sum(axis=1, keepdims=True)": "amounts.sum()"},
            ),
            Mistake(
                "You divided by the sum of the row's weights. Divide by the total of that row of "
                "WH.",
                {"amounts.sum": "W.sum"},
            ),
            Mistake(
                "The numerator is the weight alone. A factor supplies its weight times the total "
                "of its basis vector.",
                {"return amounts": "return W"},
            ),
        ],
        also_right=[
            lambda W, H: np.einsum("ia,aj->ia", W, H) / ((W @ H).sum(axis=1)[:, None] + 1e-12)
        ],
        hints=[
            r"Factor $a$ adds the vector $W_{ia}\,h_a$ to row $i$. What is the sum of its entries?",
            "`W * H.sum(axis=1)` holds those sums for all rows and factors. Divide each row by "
            "its total, and take care where that is 0.",
        ],
    ),
    Exercise(
        "basis_with_gaps",
        inputs=generate_missing_value_cases,
        tolerance=EPSILON_TOLERANCE,
        mistakes=[
            Mistake(
                "You fitted the gaps as if they held 0, which drags H down. The mask belongs in "
                "the denominator too.",
                {"known * (W @ H)": "W @ H"},
            ),
            Mistake(
                "The NaN entries of D have spread through the product. A mask does not remove "
                "them, since NaN times 0 is NaN. Replace them with `np.where(known, D, 0)`, where "
                "`known` is `~np.isnan(D)`.",
                {"np.where(known, D, 0)": "(known * D)"},
            ),
            Mistake(
                "A true 0 is a measurement, and must be fitted. Only NaN marks a gap.",
                {"~np.isnan(D)": "D > 0"},
            ),
            Mistake(
                "You filled the gaps with the model's own guesses. That works too, with shorter "
                "steps, but the task's rule leaves them out of both parts of the gradient.",
                {"known, D, 0": "known, D, W @ H", "known * (W @ H)": "W @ H"},
            ),
            Mistake(
                "You filled the gaps with column means, and fitted those as if they were "
                "measured. Leave the gaps out of the cost.",
                {"known, D, 0": "known, D, np.nanmean(D, axis=0)", "known * (W @ H)": "W @ H"},
            ),
            Mistake(
                "`*` and `@` are worked from left to right, so `known * W @ H` masks W. Put "
                "brackets round `W @ H`.",
                {"known * (W @ H)": "known * W @ H"},
            ),
            Mistake(
                "Your mask keeps the gaps and drops the known entries. `np.isnan(D)` is true in "
                "a gap, and `~` reverses it.",
                {"~np.isnan": "np.isnan", "np.where(known, D, 0)": "np.nan_to_num(D)"},
            ),
            Mistake(INVERTED_RATIO_MESSAGE, {"data / (model": "model / (data"}),
            Mistake(ZERO_DENOMINATOR_MESSAGE, {" + 1e-12": ""}),
            Mistake(UNCHANGED_ENTRY_MESSAGE, {"H * data": "H * (data + 1e-12)"}),
            Mistake(
                "You dropped every row that has a missing value. Its known entries still count.",
                {"~np.isnan(D)": "~np.isnan(D).any(axis=1, keepdims=True)"},
            ),
            Mistake(
                "Every column of D with a missing value gives a column of zeros in H. Leave out "
                "only the missing entries, before the matrix product.",
                {"W.T @ np.where(known, D, 0)": "np.nan_to_num(W.T @ D)"},
            ),
            Mistake(
                "These are the ratios alone. Each multiplies the old entry of H.",
                {"H * data": "data"},
            ),
            LARGE_EPSILON_MISTAKE,
        ],
        also_right=[update_basis_by_column, {"1e-12": "1e-5"}],
        hints=[
            r"Let $M_{ij}$ be 1 where $D_{ij}$ is known, and 0 in a gap. Each term of the "
            r"lecture's sum for $\partial f / \partial H_{aj}$ gains a factor $M_{ij}$.",
            r"With $\odot$ for the product entry by entry, the gradient is "
            r"$W^\top (M \odot WH) - W^\top (M \odot D)$. In code, `0 * np.nan` is NaN: use "
            "`np.where` for the second part.",
        ],
    ),
    Exercise(
        "pure_rows",
        inputs=generate_separable_cases,
        compare=any_order,
        mistakes=[
            Mistake(
                "The rows were not scaled, so a large helping of a mixture beats a small pure "
                "one. Divide each row by its sum first.",
                {"D / D.sum(axis=1, keepdims=True)": "D"},
            ),
            Mistake(
                "You divided by the sums of the columns. Each row needs its own: "
                "`axis=1, keepdims=True`.",
                {"D.sum(axis=1": "D.sum(axis=0"},
            ),
            Mistake(
                "You scaled each row to length 1, so none is the longest. Scale each to sum 1.",
                {"D.sum(axis=1": "np.linalg.norm(D, axis=1"},
            ),
            Mistake(
                "These are the k longest rows, but a mixture close to the first pure row can be "
                "longer than the second pure row. Project after each choice, and measure again.",
                lambda D, k: np.argsort(-np.linalg.norm(D, axis=1) / D.sum(axis=1))[:k],
            ),
            Mistake(
                "The projection x − (x q) qᵀ needs a vector q of length 1.",
                {"R[i] / np.linalg.norm(R[i])": "R[i]"},
            ),
            Mistake(
                "You projected along the chosen row of the original table. Use what is left of "
                "it after the earlier projections, or you undo them.",
                {"R[i] / np.linalg.norm(R[i])": "D[i] / np.linalg.norm(D[i])"},
            ),
            Mistake(
                "You subtracted the chosen row from every row. Subtract only each row's own "
                "projection on it, (x q) qᵀ.",
                {"np.outer(R @ q, q)": "R[i]"},
            ),
            Mistake(
                "Return the positions of the rows, and not the rows.",
                {"return chosen": "return D[chosen]"},
            ),
            Mistake("Count the rows from 0, as NumPy does.", {"append(i)": "append(i + 1)"}),
            Mistake(
                "You deleted each chosen row, which shifts the indices of the rows after it. "
                "Return indices into D.",
                {"R - np.outer(R @ q, q)": "np.delete(R - np.outer(R @ q, q), i, axis=0)"},
            ),
            Mistake(
                "The same row is chosen every time. After each choice, replace every row by its "
                "orthogonal part, which is the row minus its projection on the chosen row.",
                {"R - np.outer": "np.outer"},
                {"R - np.outer(R @ q, q)": "R"},
            ),
            Mistake(
                "You projected the original scaled rows each time, which undoes the earlier "
                "projections. Project the rows that the previous step left.",
                {
                    "    chosen = []": "    chosen, S = [], R",
                    "R - np.outer(R @": "S - np.outer(S @",
                },
            ),
        ],
        also_right=[
            lambda D, k: linalg.qr(D.T / D.sum(axis=1), pivoting=True)[2][:k],
            {"return chosen": "return sorted(chosen)"},
        ],
        hints=[
            "Keep a working copy `R` of the scaled table, and a list of the positions chosen. "
            "`np.linalg.norm(R, axis=1)` gives the lengths of the rows.",
            "If `q` is the chosen row of `R` divided by its length, then `R @ q` holds every "
            "row's coordinate along it, and `np.outer(R @ q, q)` the parts to take away.",
        ],
    ),
    Question(
        "one_factor_is_free",
        hints=[
            r"Let $wh$ be the truncated SVD with $k = 1$, a column times a row. Make a "
            "non-negative pair out of $w$ and $h$ in the simplest way.",
            r"Compare $(D_{ij} - |t|)^2$ with $(D_{ij} - t)^2$, for any number $t$.",
        ],
    ),
    Question(
        "grey_paper",
        hints=[
            "Draw the rows of $H$ with `plots.images`. To measure how local they are, count the "
            "entries that are below 1% of the largest in their row.",
            "Ink in the wrong place could not be taken away. Is that still so, if a factor may "
            "supply a little less than all of the grey?",
        ],
    ),
]
