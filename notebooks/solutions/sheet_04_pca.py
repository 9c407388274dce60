"""Test cases, known mistakes and hints for the sheet 04-pca.ipynb."""

from collections.abc import Iterator

import numpy as np

import dimred_lib
from dimred_lib.exercises.compare import close, each, same_scores, up_to_sign
from dimred_lib.exercises.exercise import Case, Exercise, Mistake, Question
from dimred_lib.exercises.inputs import cloud, table_and_k

ASCENDING_EIGENVALUES_MESSAGE = (
    "These are the axes of least variance. `eigh` puts the smallest eigenvalue first: "
    "reverse the columns before you keep k of them."
)
ROWS_AS_EIGENVECTORS_MESSAGE = (
    "You took rows of P for the axes. `eigh` returns the eigenvectors as columns."
)
MEAN_NOT_ADDED_MESSAGE = "The mean was not added back: the reconstruction is `Z @ Pk.T + mu`."


def generate_pca_score_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield the standard (D, k) cases, then one with a repeated eigenvalue."""
    yield from table_and_k(rng)
    axis_points = np.diag([3.0, 1, 3])
    note = "Two eigenvalues are equal here."
    yield Case(np.vstack([axis_points, -axis_points]) + 5, 2, note=note)


def generate_novelty_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (train, new, k), including a single new sample."""
    for n, m, d, k in [(6, 4, 3, 1), (40, 9, 5, 2), (7, 7, 12, 3), (60, 6, 6, 4)]:
        yield Case(cloud(rng, n, d).round(1), cloud(rng, m, d).round(1), k)
    yield Case(cloud(rng, 30, 4), cloud(rng, 1, 4), 2, note="`new` has a single row here.")


def generate_full_rank_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D,) with n > d, so that the covariance matrix is invertible."""
    for n, d in [(6, 3), (30, 2), (50, 3), (80, 6)]:
        yield Case(cloud(rng, n, d).round(1))


def generate_imputation_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (x, mu, Pk), where NaN marks a missing value of x and Pk has orthonormal columns."""
    for d, k, n_missing in [(5, 2, 2), (4, 1, 1), (12, 3, 6), (30, 5, 10), (6, 2, 0)]:
        x = rng.uniform(0, 9, d).round(1)
        x[rng.choice(d, n_missing, replace=False)] = np.nan
        yield Case(x, rng.uniform(2, 7, d).round(1), np.linalg.qr(rng.normal(size=(d, k))).Q)


EXERCISES = [
    Exercise(
        "pca_on_paper",
        compare=each(close, up_to_sign, close),
        mistakes=[
            Mistake(
                "That is the second component. PC1 belongs to the larger eigenvalue.",
                (4, 2, [-0.6, 3.2]),
            ),
            Mistake(
                "The point was not centred: its score is (x − μ) v.",
                (29, 13.2, [7.92, 10.56]),
                (29, 13.2, [8.92, 12.56]),
            ),
            Mistake("The score is right. Now add the mean back.", (29, 11, [6.6, 8.8])),
            Mistake(
                "The direction is right, but the axis must have length 1.",
                (29, 55, [166, 222]),
                (29, 55 / 3, [58 / 3, 238 / 9]),
                (29, 13.75, [11.3125, 15.75]),
            ),
            Mistake(
                "The two entries of the eigenvector are swapped: test it in Cv = λv.",
                (29, 10, [9, 8]),
            ),
            Mistake(
                "The eigenvalue is the variance itself: take no square root.",
                (29**0.5, 11, [7.6, 10.8]),
            ),
            Mistake(
                "The variance is wrong. λ₁ is the larger root of det(C − λI) = 0: not the smaller "
                "root, the trace, a diagonal entry or a ratio.",
                *[(variance, 11, [7.6, 10.8]) for variance in (4, 33, 20, 13, 29 / 33)],
                (20, 10, [1, 12]),
            ),
            Mistake(
                "λ₁ is right, but the score is along the eigenvector of the other eigenvalue.",
                (29, 2, [-0.6, 3.2]),
            ),
            Mistake(
                "One entry of the eigenvector has the wrong sign: test it in Cv = λv.",
                (29, 5, [-2, 6]),
            ),
            Mistake(
                "The mean was subtracted from the reconstruction. It must be added.",
                (29, 11, [5.6, 6.8]),
            ),
            Mistake(
                "The score and the reconstruction use opposite signs of v. Use the same v for "
                "both.",
                (29, 11, [-5.6, -6.8]),
            ),
            Mistake(
                "That is x itself. One component reconstructs only its projection on PC1.",
                (29, 11, [6, 12]),
            ),
            Mistake(
                "The axis must have length 1 in both the score and the reconstruction: divide it "
                "by its Euclidean norm.",
                (29, 11, [34, 46]),
                (29, 55, [7.6, 10.8]),
                (29, 2.2, [1.264, 2.352]),
                (29, 55 / 7, [214 / 49, 318 / 49]),
            ),
            Mistake(
                "The score is whitened. Do not divide it by √λ₁.", (29, 11 / 29**0.5, [7.6, 10.8])
            ),
        ],
        also_right=[(29.0, -11.0, np.array([1, 2]) - 11 * np.array([-0.6, -0.8]))],
        hints=[
            r"Solve $\det(C - \lambda I) = 0$. Both roots are whole numbers, and they add up to "
            "the trace, 33.",
            r"Either row of $(C - \lambda_1 I)\,v = 0$ gives the direction of $v$. Scale it to "
            r"length 1. Then $z = (x - \mu)\,v$ and $\hat x = \mu + z\,v^\top$.",
        ],
    ),
    Exercise(
        "pca_scores",
        inputs=generate_pca_score_cases,
        compare=same_scores,
        forbidden=["dimred_lib", "pandas", "scipy", "sklearn"],
        mistakes=[
            Mistake(
                "This is the result without centring: subtract the column means first.",
                {"D - D.mean(axis=0)": "D * 1.0"},
            ),
            Mistake(
                "The axes are right, but you projected the table without centring it: "
                "subtract the column means there too.",
                {"return Dc @": "return D @"},
            ),
            Mistake(
                "The covariance was formed without centring: subtract the column means there too.",
                {"Dc.T @ Dc": "D.T @ (D * 1.0)"},
            ),
            Mistake(
                "You subtracted the mean of each row. Each column needs its own: `axis=0`.",
                {"axis=0": "axis=1, keepdims=True"},
                {"axis=0": "axis=1"},
                {"axis=0": "axis=1, keepdims=True", "Dc.T @ Dc": "np.cov(Dc.T)"},
            ),
            Mistake(
                "You subtracted one grand mean. Each column needs its own: `D.mean(axis=0)`.",
                {"axis=0": ""},
                {"axis=0": "", "Dc.T @ Dc": "np.cov(Dc.T)"},
            ),
            Mistake(ASCENDING_EIGENVALUES_MESSAGE, {"P[:, ::-1]": "P"}),
            Mistake(
                "These are the right components in the wrong order: the largest comes first.",
                {"P[:, ::-1]": "P[:, -k:]"},
            ),
            Mistake(
                "You reversed the rows of P. The eigenvectors are its columns: `P[:, ::-1]`.",
                {"P[:, ::-1]": "P[::-1]"},
                {"P[:, ::-1]": "P[::-1, ::-1]"},
            ),
            Mistake(
                ROWS_AS_EIGENVECTORS_MESSAGE,
                {"P[:, ::-1]": "P[::-1].T"},
                {"P[:, ::-1]": "P[:, ::-1].T"},
            ),
            Mistake(
                "`np.linalg.eig` returns its eigenvalues in no fixed order, and can return "
                "complex numbers. For a symmetric matrix use `eigh`, which sorts the values "
                "together with their vectors.",
                {"eigh": "eig", "P[:, ::-1]": "P"},
                {"eigh": "eig"},
            ),
            Mistake(
                "This is the covariance of the rows, n × n. Use `Dc.T @ Dc`, or give `np.cov` "
                "the option `rowvar=False`.",
                {"Dc.T @ Dc": "np.cov(Dc)"},
            ),
            Mistake(
                "`*` multiplies entry by entry. The matrix product is `@`.",
                {"Dc.T @ Dc": "Dc.T * Dc"},
                {"Dc @ P": "Dc * P"},
            ),
            Mistake(
                "You standardised the columns. That is a choice for the caller: only centre them.",
                {"D - D.mean(axis=0)": "(D - D.mean(axis=0)) / D.std(axis=0)"},
                {"D - D.mean(axis=0)": "(D - D.mean(axis=0)) / D.std(axis=0, ddof=1)"},
            ),
            Mistake(
                "The directions are right, but every column has the same spread, as if whitened. "
                "Scores keep their variances: from an SVD they are U times σ.",
                lambda D, k: np.linalg.svd(D - D.mean(axis=0)).U[:, :k],
                {"P[:, :k]": "P[:, :k] / np.sqrt(lam[::-1][:k])"},
                {"P[:, :k]": "P[:, :k] / np.sqrt(lam[::-1][:k])", "len(D)": "(len(D) - 1)"},
            ),
            Mistake("These are all the scores. Keep the first k columns.", {"P[:, :k]": "P"}),
            Mistake(
                "These are the axes, d × k. The scores are the rows' coordinates along them.",
                {"return Dc @": "return"},
            ),
            Mistake(
                "This is the n × d reconstruction. Return the k coordinates of each row.",
                {"P[:, :k]": "P[:, :k] @ P[:, :k].T"},
                {"P[:, :k]": "P[:, :k] @ P[:, :k].T + D.mean(axis=0)"},
            ),
            Mistake(
                "These are the scores on one component. Keep the first k components.",
                {"P[:, :k]": "P[:, k]"},
                {"P[:, :k]": "P[:, k - 1]"},
            ),
        ],
        also_right=[
            lambda D, k: dimred_lib.PCA(k).fit_transform(D),
            {"return Dc": "return -Dc"},
        ],
        hints=[
            "There are four steps: centre, form $C$, find its eigenvectors, project. "
            "Write down the shape that each should give.",
            "`np.linalg.eigh(C)` returns the eigenvalues, smallest first, and a matrix whose "
            "*columns* are the eigenvectors.",
            "`P[:, ::-1]` reverses the columns. Keep the first `k`, and multiply the centred "
            "table by them.",
        ],
    ),
    Exercise(
        "variance_shares",
        inputs=table_and_k,
        mistakes=[
            Mistake(
                "One bug is left. These are shares of the kept components only, so they always "
                "add up to 1: divide by the total variance.",
                {"lam.sum()": "lam[:k].sum()"},
            ),
            Mistake(
                "One bug is left. `np.cov` takes each row for a variable: say `rowvar=False`.",
                {", rowvar=False": ""},
            ),
            Mistake(
                "These are the smallest shares. The reversal was right: `eigvalsh` sorts upwards.",
                {"[::-1]": ""},
            ),
            Mistake(
                "The eigenvalues are variances already: do not square them.",
                {"[::-1]": "[::-1] ** 2"},
            ),
            Mistake(
                "These are running totals. Return each component's own share.",
                {"lam[:k]": "np.cumsum(lam)[:k]"},
            ),
            Mistake(
                "These are the variances of the columns. The components' variances are the "
                "eigenvalues of C.",
                {"np.linalg.eigvalsh(C)": "np.sort(np.diag(C))"},
            ),
        ],
        also_right=[lambda D, k: dimred_lib.PCA(k).fit(D).explained_variance_ratio_],
        hints=[
            "Print the shape of `C` for a table of 5 rows and 3 columns.",
            "Add up what the function returns, for several `k`. Should it always come to that?",
        ],
    ),
    Exercise(
        "novelty",
        inputs=generate_novelty_cases,
        mistakes=[
            Mistake(
                "You fitted again on the new rows. The mean and the axes both come from `train`.",
                {"train.mean": "new.mean", "cov(train": "cov(new"},
                {"cov(train": "cov(new"},
            ),
            Mistake(
                "You centred the new rows on their own mean. Use the mean of `train`.",
                {"train.mean": "new.mean"},
            ),
            Mistake(
                "The new rows took part in the fit. Fit on `train` alone.",
                {"    mu =": "    train = np.vstack([train, new])\n    mu ="},
            ),
            Mistake(MEAN_NOT_ADDED_MESSAGE, {" + mu": ""}),
            Mistake(
                "The new rows were not centred: subtract the mean of `train` before you project.",
                {"(new - mu)": "new"},
                {"(new - mu)": "new", " + mu": ""},
            ),
            Mistake(ASCENDING_EIGENVALUES_MESSAGE, {"[:, ::-1]": ""}),
            Mistake(
                "These are the distances. Return their squares.",
                {"axis=1)": "axis=1) ** 0.5"},
            ),
            Mistake(
                "You averaged over the columns. A squared distance is their sum.",
                {"np.sum": "np.mean"},
            ),
            Mistake(
                "This is the squared norm of the projection. Return that of the residual, x − x̂.",
                {"new - rebuilt": "rebuilt - mu"},
            ),
            Mistake(
                "This is the squared distance from the mean. Measure from each row's "
                "reconstruction.",
                {"new - rebuilt": "new - mu"},
            ),
            Mistake(
                "You compared the centred row with a reconstruction that includes the mean. Both "
                "need the mean, or neither.",
                {"new - rebuilt": "new - mu - rebuilt"},
            ),
            Mistake(
                "You standardised the columns. The task measures distances in the original units.",
                {"    mu =": "    train, new = train / train.std(0), new / train.std(0)\n    mu ="},
            ),
        ],
        also_right=[
            lambda train, new, k: (
                np.sum((new - train.mean(axis=0)) ** 2, axis=1)
                - np.sum(dimred_lib.PCA(k).fit(train).transform(new) ** 2, axis=1)
            )
        ],
        hints=[
            r"Which table do $\mu$ and $P_k$ come from? Your function must work when `new` has "
            "a single row.",
            r"$\hat x = (x - \mu) P_k P_k^\top + \mu$. That works for all rows at once; then sum "
            "the squared differences with `axis=1`.",
        ],
    ),
    Exercise(
        "best_plane",
        inputs=generate_full_rank_cases,
        compare=each(up_to_sign, close),
        mistakes=[
            Mistake(
                "This is PC1, which lies in the plane. The normal is the direction in which the "
                "points spread least.",
                {"P[:, 0]": "P[:, -1]"},
            ),
            Mistake(
                "This plane goes through the origin. The best one goes through the mean: "
                "centre first.",
                {"D - D.mean(axis=0)": "D"},
            ),
            Mistake(
                ROWS_AS_EIGENVECTORS_MESSAGE,
                {"P[:, 0]": "P[0]"},
                {"return normal": "return P[0]"},
            ),
            Mistake(
                "The normal is right, and so is the mean squared distance. Now take its root.",
                {"np.sqrt": ""},
            ),
            Mistake(
                "The normal is right, but you divided by n − 1. A mean divides by n.",
                {"np.mean((Dc @ normal) ** 2)": "np.var(Dc @ normal, ddof=1)"},
            ),
            Mistake(
                "Your function fails for d = 2, because it assumes a third component. It must work "
                "for any d.",
                {"P[:, 0]": "P[:, ::-1][:, 2]"},
                {"P[:, 0]": "P.T[::-1][2]"},
            ),
            Mistake(
                "You regressed the last column on the others, which minimises distances along that "
                "column. The task measures them orthogonally to the plane.",
                {
                    "P[:, 0]": (
                        "(w := np.r_[np.linalg.lstsq(Dc[:, :-1], Dc[:, -1])[0], -1]) "
                        "/ np.linalg.norm(w)"
                    )
                },
            ),
            Mistake(
                "The normal is right, but the signed distances cancel. Square them before you "
                "average.",
                {"np.sqrt(np.mean((Dc @ normal) ** 2))": "np.mean(Dc @ normal)"},
            ),
        ],
        also_right=[
            lambda D: (
                dimred_lib.PCA().fit(D).components_[-1],
                dimred_lib.PCA().fit_transform(D)[:, -1].std(),
            )
        ],
        hints=[
            "Keeping $d - 1$ components gives the nearest plane. Which direction is left over?",
            r"A point's distance from the plane is the size of its score on the last component. "
            r"Those scores have mean square $\lambda_d$.",
        ],
    ),
    Exercise(
        "mahalanobis",
        inputs=generate_full_rank_cases,
        mistakes=[
            Mistake(
                "You divided the scores by their variances. Divide by the standard deviations, √λ.",
                {"np.sqrt(lam)": "lam"},
            ),
            Mistake(
                "This is the ordinary distance, which a rotation does not change. Scale each "
                "score as well.",
                {" / np.sqrt(lam)": ""},
            ),
            Mistake(
                "You scaled the original columns, which ignores their correlations. Rotate "
                "first, and scale the scores.",
                {"Dc @ P / np.sqrt(lam)": "Dc / Dc.std(axis=0)"},
            ),
            Mistake(
                "The eigenvalues were sorted without their vectors, so each score is divided by "
                "another's spread. Reverse both, or neither.",
                {"np.sqrt(lam)": "np.sqrt(lam[::-1])"},
            ),
            Mistake(
                "You divided by n − 1, as `np.cov` and scikit-learn do. Here C is divided by n.",
                {"len(D)": "(len(D) - 1)"},
            ),
            Mistake(
                "These distances are from the origin. Centre the rows before you project them.",
                {"Dc @ P": "D @ P"},
            ),
            Mistake("These are the squared distances: take the root.", {"axis=1)": "axis=1) ** 2"}),
            Mistake(
                "These are the whitened scores. Return the norm of each row.",
                {"np.linalg.norm(white, axis=1)": "white"},
            ),
            Mistake(
                "You scaled the original columns by the eigenvalues, which belong to the "
                "components. Project on the eigenvectors first.",
                {"Dc @ P": "Dc"},
                {"Dc @ P / np.sqrt(lam)": "Dc / np.sqrt(lam[::-1])"},
            ),
        ],
        also_right=[
            lambda D: np.linalg.norm(np.linalg.qr(D - D.mean(axis=0)).Q, axis=1) * len(D) ** 0.5
        ],
        hints=[
            r"Whitened scores are $(D - \mu)\,P\,\Delta^{-1/2}$: score $j$ divided by "
            r"$\sqrt{\lambda_j}$.",
            "Dividing an n × d array by a vector of length d divides each column by one entry. "
            "`np.linalg.norm(..., axis=1)` gives the length of each row.",
        ],
    ),
    Exercise(
        "fill_gaps",
        inputs=generate_imputation_cases,
        mistakes=[
            Mistake(
                "You projected as if each gap held its mean. Without the missing rows, the "
                "columns of `Pk` are not orthonormal: solve for z by least squares.",
                {"np.linalg.lstsq(Pk[known], (x - mu)[known])[0]": "(x - mu)[known] @ Pk[known]"},
            ),
            Mistake(
                "You replaced the known entries too. Fill only the gaps.",
                {"np.where(known, x, guess)": "guess"},
            ),
            Mistake(MEAN_NOT_ADDED_MESSAGE, {"mu + Pk": "Pk"}),
            Mistake(
                "The known entries were not centred: subtract their means before you fit z.",
                {"(x - mu)": "x"},
                {"(x - mu)": "x", "mu + Pk": "Pk"},
            ),
            Mistake(
                "You filled the gaps with the means, and so learnt nothing from the known entries.",
                {"mu + Pk @ z": "mu"},
            ),
            Mistake(
                "NaN equals nothing, not even itself. Find the gaps with `np.isnan`.",
                {"~np.isnan(x)": "x != np.nan"},
            ),
            Mistake(
                "You treated the missing values as zeros, and fitted z to them too. Fit it to the "
                "known entries only.",
                {"Pk[known], (x - mu)[known]": "Pk, np.nan_to_num(x) - mu"},
            ),
            Mistake(
                "These are the scores z. Return the vector with its missing values imputed.",
                {"np.where(known, x, guess)": "z"},
            ),
            Mistake(
                "These are the imputed values alone. Return the whole vector.",
                {"np.where(known, x, guess)": "guess[~known]"},
            ),
            Mistake(
                "`np.linalg.lstsq` returns a tuple. The solution is its first item.",
                {"[known])[0]": "[known])"},
            ),
        ],
        also_right=[
            lambda x, mu, Pk: np.where(
                np.isnan(x),
                mu + Pk @ np.linalg.pinv(Pk * ~np.isnan(x)[:, None]) @ np.nan_to_num(x - mu),
                x,
            )
        ],
        hints=[
            "`known = ~np.isnan(x)` picks the known entries of `x` and of `mu`, and the rows of "
            "`Pk` that belong to them.",
            "You want `Pk[known] @ z` to be near `(x - mu)[known]`. Then rebuild with all of "
            "`Pk`, and choose between `x` and the result with `np.where`.",
        ],
    ),
    Question(
        "two_standardised_columns",
        hints=[
            "Write out $C$. It has only one unknown entry.",
            r"Multiply $C$ by $(1, 1)^\top$ and by $(1, -1)^\top$.",
        ],
    ),
    Question(
        "one_slip",
        hints=[
            "The angle between two axes is `np.arccos(abs(u @ v))`. The `abs` is there because "
            "signs are free.",
            r"One entry that lies $t$ from its column's mean adds about $t^2/n$ to that column's "
            "variance. Compare this with the total variance of 13 standardised columns.",
        ],
    ),
]
