"""Test cases, known mistakes and hints for the sheet 06-choosing-k.ipynb."""

from collections.abc import Iterator

import numpy as np

import dimred_lib
from dimred_lib.exercises.exercise import Case, Exercise, Mistake, Question
from dimred_lib.exercises.inputs import PIXELS_NOTE, cloud, pixels


def generate_elbow_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (lam,), a spectrum of eigenvalues in descending order."""
    yield Case(np.array([20.0, 11, 7, 3, 2, 0.5, 0.01]))
    yield Case(np.array([9.0, 8, 2, 1.5, 1]))
    yield Case(np.array([10.0, 5, 3, 2, 1]))  # A chord with a slightly wrong slope gives 2.
    yield Case(100 / np.arange(1, 41))
    yield Case(np.sort(rng.exponential(size=60) ** 2)[::-1])
    yield Case(np.array([30.0, 26, 23, 21, 20.5, 20.2, 20]), note="The last value is far from 0.")
    yield Case(np.array([10, 9.9, 9.8, 9.7, 1.5, 1]), note="Some points lie above the chord here.")


def generate_variance_threshold_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D, sigma, t), where `sigma` holds only the leading singular values.

    The threshold t lies strictly between the cumulative explained variance ratios of k − 1 and k
    components, so that rounding cannot change the result.
    """
    unreachable_note = "The singular values that were given do not reach the share here."
    samples = cloud(rng, 10, 5)
    for D, n_singular_values, k, note in [
        (cloud(rng, 5, 3).round(1), 2, 2, ""),
        (cloud(rng, 40, 8), 5, 4, ""),
        (cloud(rng, 9, 14), 6, 3, ""),
        (cloud(rng, 30, 5), 3, 1, ""),
        (np.vstack([samples, -samples]), 4, 3, "The table is centred already here."),
        (cloud(rng, 30, 9), 2, 5, unreachable_note),
        (cloud(rng, 8, 12), 3, 4, unreachable_note),
        (pixels(rng, 20, 6), 5, 4, PIXELS_NOTE),
    ]:
        sigma = np.linalg.svd(D - D.mean(axis=0), compute_uv=False)
        threshold = (np.sum(sigma[:k] ** 2) - 0.1 * sigma[k - 1] ** 2) / np.sum(sigma**2)
        yield Case(D, sigma[:n_singular_values], float(threshold), note=note)


def generate_held_out_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (train, new, k), with both sets drawn from the same distribution."""
    for n, m, d, k in [(6, 4, 3, 2), (40, 9, 5, 3), (7, 7, 12, 4), (60, 20, 6, 5)]:
        D = cloud(rng, n + m, d).round(1)
        yield Case(D[:n], D[n:], k)
    yield Case(pixels(rng), pixels(rng, 6), 2, note=PIXELS_NOTE)


def generate_byte_budget_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (n, d, budget), including exact, ample and insufficient budgets."""
    yield Case(10, 20, 510)
    yield Case(10, 20, 540)
    yield Case(100, 12, 800)
    yield Case(30, 50, 4800)
    yield Case(60_000, 784, 5_000_000)
    yield Case(400, 10_304, 1_000_000)
    for n, d in rng.integers(20, 60, (8, 2)).tolist():  # Small errors in the cost change k here.
        yield Case(n, d, int(rng.uniform(0.6, 0.9) * min(n, d) * (n + 4 * d)))
    yield Case(50, 10, 510, note="The budget is met to the byte here.")
    yield Case(8, 100, 10**6, note="The budget is ample here, and the table is wide.")
    yield Case(100, 6, 10**6, note="The budget is ample here, and the table is tall.")
    yield Case(100, 50, 120, note="Not even the mean fits here.")


def generate_entry_prediction_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (new, mu, Pk), where Pk has orthonormal columns."""
    for m, d, k in [(2, 3, 1), (9, 5, 2), (4, 10, 3), (6, 6, 4), (1, 7, 2)]:
        Pk = np.linalg.qr(rng.normal(size=(d, k))).Q
        yield Case(cloud(rng, m, d).round(1), rng.uniform(2, 7, d).round(1), Pk)


def find_elbow_by_orthogonal_distance(lam: np.ndarray) -> int:
    """Return the index of the point furthest below the chord, measured along the chord's normal."""
    normal = np.array([lam[0] - lam[-1], len(lam) - 1])
    return int(np.argmin(np.column_stack([np.arange(len(lam)), lam]) @ normal))


def count_components_with_pca(D: np.ndarray, sigma: np.ndarray, t: float) -> int:
    """Return the number of components that PCA keeps for t, or 0 if it exceeds `len(sigma)`."""
    k = dimred_lib.PCA(t).fit(D).n_components_
    return k if k <= len(sigma) else 0


def compute_ratios_by_reconstruction(train: np.ndarray, new: np.ndarray, k: int) -> list[float]:
    """Return the cumulative explained variance ratios of `new`, from its reconstruction errors."""
    models = [dimred_lib.PCA(j + 1).fit(train) for j in range(k)]
    errors = [np.sum((new - pca.inverse_transform(pca.transform(new))) ** 2) for pca in models]
    return [1 - error / np.sum((new - models[0].mean_) ** 2) for error in errors]


def compute_error_from_leverage(new: np.ndarray, mu: np.ndarray, Pk: np.ndarray) -> float:
    """Return the mean squared leave-one-out residual: the ordinary one over (1 − leverage)."""
    residual_projector = np.eye(len(mu)) - Pk @ Pk.T
    return float(np.mean(((new - mu) @ residual_projector / np.diag(residual_projector)) ** 2))


EXERCISES = [
    Exercise(
        "k_on_paper",
        mistakes=[
            Mistake(
                "You added up the singular values. Variances go with their squares: λ = σ²/n.",
                *[(4, lost, k) for lost in (0.1, 2) for k in (2, 3, 4, 6)],
            ),
            Mistake(
                "Two components hold only 82%. Count the one that crosses 90% as well.",
                (2, 1.8, 4),
                (2, 0.55, 4),
            ),
            Mistake(
                "Your second number is a sum over the rows. Divide by n: λ = σ²/n.",
                (3, 11, 3),
                (3, 11, 4),
                (3, 11, 6),
            ),
            Mistake("You divided by n − 1. A mean over the rows divides by n.", (3, 11 / 19, 4)),
            Mistake(
                "Your second number is the share that is lost. Give the variance that is lost.",
                (3, 0.055, 4),
            ),
            Mistake(
                "The first two are right. An eigenvalue is a variance: compare it with s², not s.",
                (3, 0.55, 3),
            ),
            Mistake(
                "The first two are right. Compare s² with the clean eigenvalues σ²/n, "
                "not with σ, σ² or the noisy eigenvalues.",
                (3, 0.55, 6),
            ),
            Mistake(
                "Your second number is divided by a number of columns or components. A row's "
                "squared distance is a sum over its entries, so divide by n only.",
                *[(3, lost / count, 4) for lost in (0.55, 11) for count in (3, 6)],
            ),
            Mistake(
                "Your second number is a square root. The task asks for the mean squared distance.",
                (3, 0.55**0.5, 4),
                (3, 11**0.5, 4),
            ),
            Mistake(
                "Your second number describes the kept components. The reconstruction error comes "
                "from the dropped ones.",
                (3, 9.45, 4),
                (3, 0.945, 4),
            ),
            Mistake(
                "Your second number is the eigenvalue of one dropped component. All dropped "
                "components add to the error.",
                (3, 0.45, 4),
            ),
            Mistake(
                "Your second number adds the dropped singular values without squaring them: λ = "
                "σ²/n.",
                (3, 0.25, 4),
                (3, 5, 4),
            ),
        ],
        also_right=[(3.0, 11 / 20, 4)],
        hints=[
            r"Turn the singular values into eigenvalues first: $\lambda = \sigma^2/n$.",
            r"The error is the sum of the dropped eigenvalues. Against noise, keeping an axis "
            r"costs $s^2$, and dropping it costs $\lambda_j$.",
        ],
    ),
    Exercise(
        "chord_elbow",
        inputs=generate_elbow_cases,
        forbidden=["dimred_lib", "pandas", "scipy", "sklearn"],
        mistakes=[
            Mistake(
                "You kept the bend too. Its position, counted from 0, is already the number of "
                "components before it.",
                {"- lam))": "- lam)) + 1"},
            ),
            Mistake(
                "That is one too few. The bend's position, counted from 0, is already the number "
                "of components before it.",
                {"- lam))": "- lam)) - 1"},
            ),
            Mistake(
                "This is the point furthest above the chord. Subtract the other way round.",
                {"chord - lam": "lam - chord"},
            ),
            Mistake(
                "You took the distance on either side. Only points below the chord count.",
                {"chord - lam": "abs(chord - lam)"},
            ),
            Mistake(
                "Your chord ends at 0. It should end at the last eigenvalue.",
                {"lam[-1]": "0"},
            ),
            Mistake(
                "You compared neighbouring points, which is another rule. Measure from the chord.",
                lambda lam: int(np.argmin(np.diff(lam))) + 1,
                lambda lam: int(np.argmax(np.diff(lam, 2))) + 1,
            ),
            Mistake(
                "Your chord is too shallow, and misses the last point. Between m points there are "
                "m − 1 steps, not m.",
                {"len(lam))": "len(lam), endpoint=False)"},
            ),
            Mistake(
                "This is the number of components after the bend, or from the bend on. Count those "
                "before it.",
                {"return ": "return len(lam) - "},
                {"return ": "return len(lam) - 1 - "},
            ),
            Mistake(
                "This is the eigenvalue at the bend. Return the number of components before it.",
                {"int(np.argmax(chord - lam))": "lam[np.argmax(chord - lam)]"},
            ),
            Mistake(
                "You found the bend of the logarithms. The task plots the eigenvalues themselves.",
                {"    chord =": "    lam = np.log(lam)\n    chord ="},
            ),
        ],
        also_right=[find_elbow_by_orthogonal_distance],
        hints=[
            "`np.linspace(a, b, m)` gives the heights of a straight line at `m` evenly spaced "
            "places.",
            "Subtract the curve from the chord. If the largest difference is at position 2, how "
            "many components come before it?",
        ],
    ),
    Exercise(
        "enough_components",
        inputs=generate_variance_threshold_cases,
        mistakes=[
            Mistake(
                "One bug is left. The total is taken about the origin, but `sigma` belongs to "
                "the centred table: subtract the column means.",
                {"D - D.mean(axis=0)": "D * 1.0"},
            ),
            Mistake(
                "One bug is left. When the share is never reached, `argmax` gives 0 and you "
                "answer 1. Test for that, and return 0.",
                {" if reached.any() else 0": ""},
            ),
            Mistake(
                "These are shares of the given components only, so they always reach 1. Take "
                "the total from the table.",
                {"(D - D.mean(axis=0))": "sigma"},
            ),
            Mistake(
                "You subtracted one grand mean. Each column needs its own: `D.mean(axis=0)`.",
                {"axis=0": ""},
            ),
            Mistake(
                "Your total is too small: σ² is a sum of squares over the rows, not a variance or "
                "a norm. Make the total a sum of squares too, or divide both by n.",
                {"/ total": "/ (total / len(D))"},
            ),
            Mistake(
                "This is a position, counted from 0. The `+ 1` that makes it a count was right.",
                {" + 1": ""},
            ),
            Mistake(
                "When the given components do not reach `t`, your result is not 0. The task asks "
                "for 0 there.",
                *[{"else 0": f"else {value}"} for value in ("len(sigma)", "len(sigma) + 1", "-1")],
            ),
            Mistake(
                "You return 0 when one component is enough. `argmax` gives 0 both then and when "
                "`t` is never reached, so it cannot distinguish the two.",
                {"reached.any()": "np.argmax(reached)"},
            ),
            Mistake(
                "Your ratios are too small to reach `t`. Each component explains σ² of a sum of "
                "squares: square `sigma`, and divide both it and the total by n, or neither.",
                {"sigma**2": "sigma"},
                {"sigma**2": "sigma**2 / len(D)"},
            ),
        ],
        also_right=[count_components_with_pca],
        hints=[
            "Give it *all* the singular values of a small table, and print the cumulative shares. "
            "Where should they end?",
            "What is `np.argmax([False, False, False])`?",
        ],
    ),
    Exercise(
        "held_out_shares",
        inputs=generate_held_out_cases,
        mistakes=[
            Mistake(
                "You fitted again on the new rows. The mean and the axes both come from `train`.",
                {"train.mean": "new.mean", "train - mu": "new - mu"},
                {"train - mu": "new - mu"},
            ),
            Mistake(
                "These are the shares that `train` keeps. Project the rows of `new`.",
                {"    Vt =": "    new = train\n    Vt ="},
            ),
            Mistake(
                "You measured the new rows from their own mean, as `var` does. Square their "
                "distances from the mean of `train`, in the scores and in the total.",
                {"    Z =": "    mu = new.mean(axis=0)\n    Z ="},
                {"np.sum((new - mu)": "np.sum((new - new.mean(axis=0))"},
                {"np.sum(Z**2, axis=0)": "len(Z) * Z.var(axis=0)"},
            ),
            Mistake(
                "Centring is missing. Subtract the mean of `train` before the SVD, before you "
                "project, and in the total.",
                {"train.mean(axis=0)": "0.0"},
                {"train - mu": "train"},
                {"Z = (new - mu)": "Z = new"},
                {"np.sum((new - mu)": "np.sum((new * 1.0)"},
            ),
            Mistake(
                "These are shares of the kept components only, so they always end at 1. Divide "
                "by the squared distances from the mean, in all d columns.",
                {"np.sum((new - mu) ** 2)": "kept.sum()"},
            ),
            Mistake(
                "These are the shares of single components. Return their running total.",
                {"np.cumsum(kept)": "kept"},
            ),
            Mistake("These are the shares lost. Take them from 1.", {"return": "return 1 -"}),
            Mistake(
                "This is the share for k components only. Return one for each of j = 1, …, k.",
                {"np.cumsum(kept)": "kept.sum()"},
            ),
            Mistake(
                "These are the shares for 0, …, k − 1 components. The first entry is for one "
                "component.",
                {"np.cumsum(kept)": "(np.cumsum(kept) - kept)"},
            ),
            Mistake(
                "Your denominator is the total of `train`. Both sums run over the rows of `new`.",
                {"np.sum((new - mu)": "np.sum((train - mu)"},
                {
                    "np.cumsum(kept) / np.sum((new - mu) ** 2)": (
                        "1 - (np.sum((new - mu) ** 2) - np.cumsum(kept)) "
                        "/ np.sum((train - mu) ** 2)"
                    )
                },
            ),
            Mistake(
                "You averaged a ratio for each row. Sum over the rows first, and divide once.",
                {
                    "np.sum(Z**2, axis=0)": "np.mean(Z.T**2 / np.sum((new - mu) ** 2, 1), 1)",
                    " / np.sum((new - mu) ** 2)": "",
                },
            ),
            Mistake(
                "These shares come from norms that are not squared. Both sums in the formula are "
                "sums of squares.",
                {"return ": "return 1 - np.sqrt(1 - ", "mu) ** 2)": "mu) ** 2))"},
            ),
        ],
        also_right=[compute_ratios_by_reconstruction],
        hints=[
            r"By Pythagoras, $\lVert x - \mu\rVert^2 = \lVert z\rVert^2 + \lVert x - \hat "
            r"x\rVert^2$, where $z$ holds the row's scores.",
            "Find the scores of `new` on all `k` axes, sum the squares in each column, and use "
            "`np.cumsum`.",
        ],
    ),
    Exercise(
        "k_for_bytes",
        inputs=generate_byte_budget_cases,
        mistakes=[
            Mistake(
                "You left out the axes. Each is d numbers, of four bytes each.",
                {"n + 4 * d + 4": "n + 4"},
                {"n + 4 * d + 4": "n", "budget - 4 * d": "budget"},
                lambda n, d, budget: budget // n,
            ),
            Mistake(
                "You rounded up, which overruns the budget. Round down, with `//`.",
                {"(budget - 4 * d) // each": "round((budget - 4 * d) / each)"},
                {"(budget - 4 * d) // each": "int(np.ceil((budget - 4 * d) / each))"},
            ),
            Mistake(
                "You counted numbers, not bytes. Only the scores take one byte each.",
                {"n + 4 * d + 4": "n + d + 1", "budget - 4 * d": "budget - d"},
            ),
            Mistake(
                "You left out the mean, which takes 4d bytes whatever k is.",
                {"budget - 4 * d": "budget"},
            ),
            Mistake(
                "You paid for the mean with every component. It is sent only once.",
                {"n + 4 * d + 4": "n + 8 * d + 4", "budget - 4 * d": "budget"},
            ),
            Mistake(
                "Each component has its own step, which takes four bytes.",
                {"4 * d + 4": "4 * d"},
                {"4 * d + 4": "4 * d + 1"},
                {"4 * d + 4": "4 * d", "budget - 4 * d": "budget - 4 * d - 4"},
            ),
            Mistake(
                "A centred table has at most min(n − 1, d) components with any variance. "
                "Send no more than that.",
                {"n - 1, d": "n, d"},
                {"n - 1, d": "d"},
                {"n - 1, d": "n - 1"},
                {"min(k, n - 1, d)": "k"},
            ),
            Mistake("A count cannot be negative: return 0 if nothing fits.", {"max(0, ": "("}),
            Mistake(
                "You reject a k that uses the budget exactly. At most `budget` bytes includes "
                "equality.",
                {"budget - 4 * d": "budget - 1 - 4 * d"},
            ),
            Mistake(
                "You counted four bytes for each score. A score takes one byte.",
                {"n + 4 * d + 4": "4 * n + 4 * d + 4"},
            ),
            Mistake(
                "You counted one byte for each number of the axes or of the mean. Those take four "
                "bytes each.",
                {"n + 4 * d + 4": "n + d + 4"},
                {"budget - 4 * d": "budget - d"},
            ),
            Mistake(
                "You left out the scores. Each component has one for each of the n rows.",
                {"n + 4 * d + 4": "4 * d + 4"},
            ),
            Mistake(
                "n and d are exchanged in the cost. A component has n scores, and an axis and the "
                "mean have d numbers each.",
                {"n + 4 * d + 4": "d + 4 * n + 4"},
                {"budget - 4 * d": "budget - 4 * n"},
                {"n + 4 * d + 4": "d + 4 * n + 4", "budget - 4 * d": "budget - 4 * n"},
            ),
            Mistake(
                "Your limit on k is one too low for a tall matrix. Centring removes one dimension "
                "from the n rows, but none from the d columns.",
                {"n - 1, d": "n - 1, d - 1"},
            ),
        ],
        also_right=[
            lambda n, d, budget: sum(
                n * k + 4 * (d * k + d + k) <= budget for k in range(1, min(n, d + 1))
            )
        ],
        hints=[
            "List what is sent, with its shape. What is paid for once, and what for each "
            "component?",
            "`//` divides and rounds down. And how many dimensions can $n$ points span, once "
            "they are centred?",
        ],
    ),
    Exercise(
        "hidden_entry_error",
        inputs=generate_entry_prediction_cases,
        mistakes=[
            Mistake(
                "This is the ordinary reconstruction error: entry j took part in its own "
                "prediction. Leave out column j of the rows, and row j of `Pk`.",
                {"!= j": ">= 0"},
            ),
            Mistake(
                "You projected as if the hidden entry held its mean. Without row j, the columns "
                "of `Pk` are not orthonormal: solve for z by least squares.",
                {"np.linalg.lstsq(Pk[rest], Dc[:, rest].T)[0].T": "Dc[:, rest] @ Pk[rest]"},
            ),
            Mistake(
                "The rows were not centred: subtract `mu` first.",
                {"new - mu": "new"},
                {"new - mu": "new", "len(mu)": "len(Pk)"},
            ),
            Mistake(
                "You centred the new rows on their own mean. Use `mu`.",
                {"new - mu": "new - new.mean(axis=0)"},
                {"new - mu": "new - new.mean(axis=0)", "len(mu)": "len(Pk)"},
            ),
            Mistake(
                "The mean was not added back: the prediction is `mu[j] + z @ Pk[j]`.",
                {"Dc[:, j] -": "new[:, j] -"},
            ),
            Mistake(
                "You summed where a mean is wanted. Divide by the number of entries of `new`.",
                {"np.mean": "np.sum"},
                {"missed**2)": "missed**2) * len(mu)"},
                {"missed**2)": "missed**2) * len(new)"},
            ),
            Mistake("This is the root. Return the mean square.", {"**2)": "**2) ** 0.5"}),
            Mistake(
                "The scores were fitted to rows that are not centred. Subtract `mu` from the other "
                "columns too.",
                {"Dc[:, rest]": "new[:, rest]"},
            ),
            Mistake(
                "You set the hidden entry to 0 and fitted that as a measurement. Leave column j "
                "out of the fit.",
                {"Pk[rest], Dc[:, rest].T": "Pk, (new * rest - mu).T"},
            ),
            Mistake(
                "You measured the error in columns that the scores were fitted to. Only the error "
                "in the hidden column j counts.",
                {"Dc[:, j] - Z @ Pk[j]": "np.mean((Dc - Z @ Pk.T) ** 2, axis=1) ** 0.5"},
                {"Dc[:, j] - Z @ Pk[j]": "np.mean((Dc - Z @ Pk.T)[:, rest] ** 2, axis=1) ** 0.5"},
            ),
            Mistake(
                "This is the mean absolute error. Square the errors.", {"missed**2": "abs(missed)"}
            ),
        ],
        also_right=[compute_error_from_leverage],
        hints=[
            "Centre first, and loop over $j$. `rest = np.arange(d) != j` picks the other entries "
            "of a row, and the rows of `Pk` that belong to them.",
            "For a centred row `x`, make `Pk[rest] @ z` near `x[rest]`. The error is "
            "`x[j] - Pk[j] @ z`.",
        ],
    ),
    Question(
        "error_never_rises",
        hints=[
            r"Write $x - \mu$ in the basis of all $d$ axes. Which terms does $\hat x$ keep?",
            "In the lecture, which image was projected, and with which was the result compared?",
        ],
    ),
    Question(
        "wine_dimensions",
        hints=[
            "Look at the variances of the columns before you believe any of them.",
            "What does each rule assume about the noise, and what is each one for? Scale the "
            "held-out wines with the standard deviations of the fitted ones.",
        ],
    ),
]
