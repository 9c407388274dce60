"""Test cases, known mistakes and hints for the sheet 05-svd.ipynb."""

from collections.abc import Iterator

import numpy as np

import dimred_lib
from dimred_lib.exercises.compare import close, each, same_scores, same_svd
from dimred_lib.exercises.exercise import Case, Exercise, Mistake, Question
from dimred_lib.exercises.inputs import PIXELS_NOTE, cloud, pixels, table_and_k, tables

UNNEEDED_CENTRING_MESSAGE = "You centred the table. That is PCA: this task is about D as it is."
VT_AS_V_MESSAGE = "NumPy's third result is Vᵀ already: the vectors v are its rows."

# Library code that computes a truncated SVD, which two of the tasks rule out.
LIBRARY_DECOMPOSITIONS = [
    "dimred_lib.methods",
    "sklearn.decomposition",
    "sklearn.utils.extmath.randomized_svd",
]

# The best rank-one approximation B in `svd_on_paper`.
EXPECTED_APPROXIMATION = [[2, 2], [4, 4], [4, 4]]

# Each mutation reintroduces one of the three bugs of `pca_by_svd` into its solution.
NO_CENTRING_MUTATION = {"D - D.mean(axis=0)": "D * 1.0"}
UNSQUARED_SIGMA_MUTATION = {" ** 2": ""}
VT_COLUMNS_MUTATION = {"Vt[:k].T": "Vt[:, :k]"}


def generate_wide_svd_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D, k), mostly with n <= d, and including a singular DDᵀ and uint8 pixels."""
    yield Case(np.array([[2.0, 9, 4, 1], [7, 3, 1, 5], [4, 4, 8, 6]]), 2)
    for n, d, k in [(7, 12, 4), (6, 6, 3), (5, 30, 5), (9, 20, 1)]:
        yield Case(cloud(rng, n, d), k)
    yield Case(cloud(rng, 12, 3), 3, note="Here DDᵀ has zero eigenvalues beyond the first k.")
    yield Case(pixels(rng, 4, 9), 2, note=PIXELS_NOTE)


def generate_rank_selection_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D, max_error), including bounds that need the full rank or only rank 1."""
    for D, max_error in zip(tables(rng), [0.3, 0.1, 0.05, 0.2, 0.08], strict=True):
        yield Case(D, max_error)
    yield Case(cloud(rng, 30, 20), 0.15)
    yield Case(rng.normal(size=(30, 20)), 0.4)
    yield Case(cloud(rng, 9, 5), 1e-5, note="Every layer is needed here.")
    yield Case(cloud(rng, 8, 4), 0.95, note="One layer is enough here.")
    yield Case(pixels(rng, 12, 8), 0.25, note=PIXELS_NOTE)


def generate_least_squares_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D, y, k), including a matrix with two equal columns."""
    for D, k in zip(tables(rng), [2, 1, 6, 4, 5], strict=True):
        yield Case(D, rng.uniform(0, 9, len(D)).round(1), k)
    rank_deficient = cloud(rng, 10, 2)[:, [0, 1, 1]]
    yield Case(rank_deficient, rng.normal(size=10), 2, note="Two columns are equal here.")


def generate_procrustes_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (first, second), where `second` is a noisy rotation or reflection of `first`."""
    for n, d, determinant in [(5, 3, 1), (20, 2, 1), (20, 2, -1), (30, 3, -1), (40, 5, 1)]:
        first, Q = cloud(rng, n, d), np.linalg.qr(rng.normal(size=(d, d))).Q
        Q[:, 0] *= determinant * np.sign(np.linalg.det(Q))
        second = first @ Q + rng.normal(0, 0.2, (n, d))
        note = "One picture is mirrored here." if determinant < 0 else ""
        yield Case(first.round(1), second.round(1), note=note)


def find_rank_by_linear_search(D: np.ndarray, max_error: float) -> int:
    """Return the lowest rank whose relative Frobenius error is at most `max_error`."""
    for k in range(1, min(D.shape)):
        model = dimred_lib.TruncatedSVD(k).fit(D)
        reconstruction = model.inverse_transform(model.transform(D))
        if np.linalg.norm(D - reconstruction) <= max_error * np.linalg.norm(D):
            return k
    return min(D.shape)


def compute_svd_with_flipped_signs(
    D: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return NumPy's rank-k SVD with U and Vt both negated, which is equally valid."""
    U, sigma, Vt = np.linalg.svd(D, full_matrices=False)
    return -U[:, :k], sigma[:k], -Vt[:k]


def solve_by_regression_on_scores(D: np.ndarray, y: np.ndarray, k: int) -> np.ndarray:
    """Regress y on the k truncated-SVD scores, and map the coefficients back to the features."""
    model = dimred_lib.TruncatedSVD(k).fit(D)
    return np.linalg.lstsq(model.transform(D), y)[0] @ model.components_


def solve_procrustes_with_scipy(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    from scipy.linalg import orthogonal_procrustes

    return orthogonal_procrustes(first, second)[0]


EXERCISES = [
    Exercise(
        "svd_on_paper",
        mistakes=[
            Mistake(
                "The eigenvalues of DᵀD are the squares σ². Take the root to get σ₁.",
                (72, EXPECTED_APPROXIMATION, 18),
                (72, EXPECTED_APPROXIMATION, 18**0.5),
            ),
            Mistake(
                "σ₁ and B are right, and that is the squared error. Take its root.",
                (72**0.5, EXPECTED_APPROXIMATION, 18),
            ),
            Mistake(
                "That is the second layer. The best one belongs to the larger singular value.",
                (18**0.5, [[2, -2], [1, -1], [-2, 2]], 72**0.5),
            ),
            Mistake(
                "B is twice too large: scale v₁ to length 1 before you form D v₁ v₁ᵀ.",
                (72**0.5, np.multiply(EXPECTED_APPROXIMATION, 2), 18**0.5),
                (72**0.5, np.multiply(EXPECTED_APPROXIMATION, 2), 90**0.5),
            ),
            Mistake(
                "That is u₁v₁ᵀ. The layer is σ₁ times as large.",
                (72**0.5, np.divide(EXPECTED_APPROXIMATION, 72**0.5), 18**0.5),
            ),
            Mistake(
                "B has the wrong sign. u₁ and v₁ may only change sign together: u₁ = D v₁ / σ₁.",
                (72**0.5, np.negative(EXPECTED_APPROXIMATION), 18**0.5),
            ),
            Mistake(
                "You divided DᵀD by n, as for a covariance. The SVD does not.",
                (24**0.5, EXPECTED_APPROXIMATION, 6**0.5),
                (24**0.5, EXPECTED_APPROXIMATION, 18**0.5),
            ),
            Mistake(
                "σ₁ and B are right, but that is a relative error. The task asks for the norm of D "
                "− B itself.",
                *[(72**0.5, EXPECTED_APPROXIMATION, error) for error in (0.2**0.5, 0.2, 0.5)],
            ),
            Mistake(
                "σ₁ and B are right, but the Frobenius norm is the root of the sum of the squared "
                "entries of D − B.",
                *[
                    (72**0.5, EXPECTED_APPROXIMATION, error)
                    for error in (10, 10**0.5, 3**0.5, 2, 0)
                ],
            ),
            Mistake(
                "σ₁ and B are right, but the error is the norm of the difference D − B: not the "
                "norm of D, or a difference of norms.",
                *[
                    (72**0.5, EXPECTED_APPROXIMATION, error)
                    for error in (90**0.5, 90**0.5 - 72**0.5, 72**0.5)
                ],
            ),
            Mistake(
                "σ₁ is right, but B is built from the second singular vectors.",
                (72**0.5, [[2, -2], [1, -1], [-2, 2]], 18**0.5),
                (72**0.5, [[2, -2], [1, -1], [-2, 2]], 72**0.5),
                (72**0.5, [[4, -4], [2, -2], [-4, 4]], 18**0.5),
            ),
            Mistake(
                "That is the Frobenius norm of D, which combines both singular values. σ₁ is the "
                "larger one alone.",
                (90**0.5, EXPECTED_APPROXIMATION, 18**0.5),
            ),
            Mistake(
                "B has the right direction, but not the right scale. In σ₁u₁v₁ᵀ, both vectors have "
                "length 1 and σ₁ occurs once.",
                *[
                    (72**0.5, np.multiply(EXPECTED_APPROXIMATION, factor), 18**0.5)
                    for factor in (2**0.5, 0.5**0.5, 0.5, 3, 72**0.5)
                ],
            ),
            Mistake(
                "You centred the columns of D. This task is about D as it is.",
                (4.506, [[1.046, -2.726], [0.171, -0.446], [-1.217, 3.172]], 1.538),
                (4.506, [[4.713, 0.274], [3.838, 2.554], [2.449, 6.172]], 1.538),
            ),
        ],
        also_right=[(8.49, EXPECTED_APPROXIMATION, 4.24)],
        hints=[
            r"Form $D^\top D$. Its two diagonal entries are equal, so try $(1, 1)^\top$ and "
            r"$(1, -1)^\top$ as eigenvectors.",
            r"The eigenvalues are $\sigma_1^2$ and $\sigma_2^2$. With $v_1$ of length 1, "
            r"$B = Dv_1v_1^\top$, and the error comes from the singular value that you dropped.",
        ],
    ),
    Exercise(
        "wide_svd",
        inputs=generate_wide_svd_cases,
        compare=same_svd,
        forbidden=[
            *LIBRARY_DECOMPOSITIONS,
            *("numpy.linalg.svd", "numpy.linalg.svdvals"),
            *("scipy.linalg.svd", "scipy.linalg.svdvals", "scipy.sparse.linalg.svds"),
        ],
        mistakes=[
            Mistake(
                "The eigenvalues of DDᵀ are the squares σ². Take their roots.",
                {"np.sqrt": ""},
                {"return U, sigma": "return U, sigma**2"},
            ),
            Mistake(
                "The rows of Vt have the lengths σ. Divide each by its own.",
                {" / sigma[:, None]": ""},
            ),
            Mistake(
                "You divided the columns of UᵀD by σ. Each row needs its own: `sigma[:, None]`.",
                {"sigma[:, None]": "sigma"},
            ),
            Mistake(
                "The eigenvalues were sorted without their vectors. Reverse the columns of U too.",
                {"U[:, ::-1]": "U"},
            ),
            Mistake(
                "You reversed the rows of U. The eigenvectors are its columns: `U[:, ::-1]`.",
                {"U[:, ::-1]": "U[::-1]"},
            ),
            Mistake(
                "These are the smallest layers. `eigh` sorts upwards: reverse before you cut.",
                {"U[:, ::-1]": "U", "squares[::-1]": "squares"},
            ),
            Mistake(
                "U and V came from two calls of `eigh`, which choose their signs independently, "
                "so some layers are negated. Compute each v from its u.",
                {"U.T @ D / sigma[:, None]": "np.linalg.eigh(D.T @ D)[1].T[::-1][:k]"},
            ),
            Mistake(
                "Products of uint8 pixels wrap around at 256. Convert D to float first.",
                {"D.astype(float)": "D"},
            ),
            Mistake(UNNEEDED_CENTRING_MESSAGE, {"D.astype(float)": "D - D.mean(axis=0)"}),
            Mistake(
                "You divided UᵀD by the eigenvalues σ². Its rows have the lengths σ.",
                {"sigma[:, None]": "sigma[:, None] ** 2"},
            ),
            Mistake(
                "You took rows for the eigenvectors. `eigh` returns them as columns.",
                {"U[:, ::-1]": "U[:, ::-1].T"},
                {"U[:, ::-1]": "U[::-1].T"},
            ),
            Mistake(
                "`np.linalg.eig` does not sort its eigenvalues. Sort them together with their "
                "vectors, or use `eigh`.",
                {"eigh": "eig", "[::-1]": "", "[:, ::-1]": ""},
                {"eigh": "eig"},
            ),
            Mistake(
                "These are the right singular values in ascending order. The largest comes first.",
                {"[::-1][:k]": "[-k:]", "[:, ::-1][:, :k]": "[:, -k:]"},
            ),
            Mistake(
                "`np.cov` centres each row and divides by a count. This task needs DDᵀ itself.",
                {"D @ D.T": "np.cov(D)"},
            ),
        ],
        also_right=[compute_svd_with_flipped_signs],
        hints=[
            r"$V^\top V = I$, so $DD^\top = U\Sigma^2U^\top$. Compare this with the spectral "
            "theorem.",
            r"Multiply $D = \sum_j \sigma_j u_j v_j^\top$ by $u_j^\top$ from the left, and solve "
            r"for $v_j^\top$.",
            "`sigma[:, None]` is a column, so dividing by it divides each *row* by one entry.",
        ],
    ),
    Exercise(
        "pca_by_svd",
        inputs=table_and_k,
        compare=each(close, same_scores),
        mistakes=[
            Mistake("One bug is left. PCA is the SVD of the centred table.", NO_CENTRING_MUTATION),
            Mistake("One bug is left. The variance is σ²/n, not σ/n.", UNSQUARED_SIGMA_MUTATION),
            Mistake(f"One bug is left. {VT_AS_V_MESSAGE}", VT_COLUMNS_MUTATION),
            Mistake(
                "The table is centred now, and two bugs are left. Compare the variances with "
                "those of the scores, and ask where in `Vt` the axes are.",
                UNSQUARED_SIGMA_MUTATION | VT_COLUMNS_MUTATION,
            ),
            Mistake(
                "σ is squared now, and two bugs are left. Scores should average to zero. "
                "And where in `Vt` are the axes?",
                NO_CENTRING_MUTATION | VT_COLUMNS_MUTATION,
            ),
            Mistake(
                "You take the rows of `Vt` now, and two bugs are left. Scores should average to "
                "zero, and doubling D should multiply the variances by four.",
                NO_CENTRING_MUTATION | UNSQUARED_SIGMA_MUTATION,
            ),
            Mistake(
                "The axes are right, but you projected the table without centring it: "
                "subtract the column means there too.",
                {"Dc @": "D @"},
            ),
            Mistake(
                "Each column needs its own mean: `D.mean(axis=0)`.",
                {"axis=0": ""},
                {"axis=0": "axis=1, keepdims=True"},
            ),
            Mistake(
                "You divided by n − 1, as scikit-learn does. Here the variances are over n.",
                {"len(D)": "(len(D) - 1)"},
            ),
            Mistake(
                "You squared n as well. The variance is σ²/n.",
                {"len(D)": "len(D) ** 2"},
            ),
            Mistake(
                "The columns of U have length 1. The scores are `U[:, :k] * sigma[:k]`.",
                {"Dc @ Vt[:k].T": "U[:, :k]"},
            ),
            Mistake(
                "These are the explained variance ratios. Return the variances themselves.",
                {"len(D)": "np.sum(sigma**2)"},
            ),
            Mistake("You took the root of σ. The variance is σ²/n.", {"** 2": "** 0.5"}),
        ],
        also_right=[
            {"Dc @ Vt[:k].T": "-U[:, :k] * sigma[:k]"},
            lambda D, k: (
                dimred_lib.PCA(k).fit_transform(D).var(axis=0),
                dimred_lib.PCA(k).fit_transform(D),
            ),
        ],
        hints=[
            "Add 100 to every entry of `D`, or double every entry. What should happen to the "
            "variances, and what does?",
            "Print the shape of `Vt` for a table of 3 rows and 5 columns. An axis has one entry "
            "for each column.",
        ],
    ),
    Exercise(
        "rank_for_error",
        inputs=generate_rank_selection_cases,
        mistakes=[
            Mistake(
                "You added up the singular values. It is their squares that add up to the "
                "squared error.",
                {" ** 2": "", "np.sqrt": ""},
                {" ** 2": ""},
            ),
            Mistake(
                "You compared the squared error with `allowed`. Take its root first.",
                {"np.sqrt": ""},
            ),
            Mistake(
                "The norms kept and lost do not add up to the whole: their squares do. You must "
                "keep the share 1 − allowed² of the sum of the σ².",
                {"errors > allowed": "np.sqrt(1 - errors**2) < 1 - allowed"},
            ),
            Mistake(
                "This is one too few. The first k layers have the positions 0 to k − 1, so the "
                "error at rank k comes from `sigma[k:]`.",
                {"allowed))": "allowed)) - 1"},
            ),
            Mistake(
                "This is one too many. The error at rank k comes from `sigma[k:]`.",
                {"allowed))": "allowed)) + 1"},
            ),
            Mistake(
                "When every layer is needed, no shorter rank passes, and `argmax` of nothing but "
                "False is 0. The full rank always passes, with no error.",
                {"np.sum(errors > allowed)": "np.argmax(errors <= allowed)"},
            ),
            Mistake(
                "You looked only at the first layer dropped. The error comes from all of them.",
                {"np.cumsum(sigma[::-1] ** 2)[::-1]": "sigma**2"},
                {"tails / tails[0]": "sigma**2 / tails[0]"},
            ),
            Mistake(
                "`allowed` is a share of the norm of D. Divide the error by that norm.",
                {" / tails[0]": ""},
            ),
            Mistake(UNNEEDED_CENTRING_MESSAGE, {"svd(D,": "svd(D - D.mean(axis=0),"}),
            Mistake(
                "You compared the fraction that is kept with `allowed`, which bounds the fraction "
                "that is lost.",
                {"errors > allowed": "1 - errors**2 < allowed"},
                {"errors > allowed": "np.sqrt(1 - errors**2) < allowed"},
                {"errors > allowed": "1 - errors**2 < allowed**2"},
            ),
            Mistake(
                "The error is the root of the sum of the dropped σ², not the sum of the dropped σ.",
                {"np.sqrt(tails / tails[0])": "np.cumsum(sigma[::-1])[::-1] / np.sqrt(tails[0])"},
            ),
            Mistake(
                "You divided by σ₁, the spectral norm. The bound uses the Frobenius norm of D.",
                {"tails[0]": "sigma[0] ** 2"},
            ),
        ],
        also_right=[find_rank_by_linear_search],
        hints=[
            r"The best $B$ is the truncated SVD. Write its error, and $\lVert D\rVert_F$, in "
            r"terms of the $\sigma_j$.",
            "At rank `k` the error is `np.sqrt(np.sum(sigma[k:] ** 2))`. Try `k = 1, 2, ...`, up "
            "to and including `len(sigma)`.",
        ],
    ),
    Exercise(
        "solve_by_layers",
        inputs=generate_least_squares_cases,
        forbidden=[
            *LIBRARY_DECOMPOSITIONS,
            # `inv` is permitted: an answer may invert the diagonal matrix of singular values.
            *(
                f"{package}.linalg.{solver}"
                for package in ("numpy", "scipy")
                for solver in ("eig", "eigh", "lstsq", "pinv", "solve")
            ),
            *("scipy.linalg.pinvh", "scipy.optimize", "scipy.sparse.linalg"),
            "sklearn.linear_model",
        ],
        mistakes=[
            Mistake(
                "You multiplied by σ. To undo a stretch, divide.",
                {"/ sigma": "* sigma"},
            ),
            Mistake(
                "You undid both turns, but not the stretch: divide by σ.", {" / sigma[:k]": ""}
            ),
            Mistake(
                "You divided by σ². The matrix stretches by σ.",
                {"sigma[:k]": "sigma[:k] ** 2"},
            ),
            Mistake(VT_AS_V_MESSAGE, {"a @ Vt[:k]": "Vt[:, :k] @ a"}),
            Mistake(
                "These are the k coordinates of w along the vectors v. Combine the v with them.",
                {"a @ Vt[:k]": "a"},
            ),
            Mistake(
                "This is Bw, the approximation of y. Return the weights w.",
                {"a @ Vt[:k]": "D @ (a @ Vt[:k])"},
            ),
            Mistake(
                "You solved with all of D. Use only its first k layers.",
                {"a @ Vt[:k]": "np.linalg.pinv(D) @ y"},
                {"U[:, :k]": "U", "sigma[:k]": "sigma", "Vt[:k]": "Vt"},
            ),
            Mistake(UNNEEDED_CENTRING_MESSAGE, {"svd(D,": "svd(D - D.mean(axis=0),"}),
            Mistake(
                "This is the pseudoinverse of B. Apply it to y.",
                {"a @ Vt[:k]": "Vt[:k].T / sigma[:k] @ U[:, :k].T"},
            ),
            Mistake(
                "You combined the left singular vectors, which have n entries. w has one entry for "
                "each column, so it is a combination of the right ones.",
                {"a @ Vt[:k]": "U[:, :k] @ a"},
            ),
            Mistake(
                "You used the first k entries of y. Project y on the first k left singular "
                "vectors.",
                {"U[:, :k].T @ y": "y[:k]"},
            ),
        ],
        also_right=[solve_by_regression_on_scores],
        hints=[
            r"Write $w = \sum_j a_j v_j$. What is $Bw$, and which $a_j$ have no effect on it?",
            r"$Bw$ is a combination of $u_1, \dots, u_k$. The nearest such vector to $y$ has the "
            r"coefficients $u_j^\top y$. Solve for the $a_j$, and make the others zero.",
        ],
    ),
    Exercise(
        "best_turn",
        inputs=generate_procrustes_cases,
        mistakes=[
            Mistake(
                "This turns the second picture onto the first. You need its transpose.",
                {"first.T @ second": "second.T @ first"},
            ),
            Mistake(VT_AS_V_MESSAGE, {"U @ Vt": "U @ Vt.T"}, {"U @ Vt": "Vt @ U.T"}),
            Mistake(
                "This is M itself, which stretches as well as turns. Leave out Σ.",
                {"U @ Vt": "U * sigma @ Vt"},
            ),
            Mistake(
                "This is the best of all matrices, found by least squares. It stretches and "
                "shears, and Q must be orthogonal.",
                {"U @ Vt": "np.linalg.lstsq(first, second)[0]"},
            ),
            Mistake("`*` multiplies entry by entry. The matrix product is `@`.", {"U @": "U *"}),
            Mistake(
                "You centred the pictures. Here they turn about the origin, with no shift.",
                {"first.T": "(first - first.mean(axis=0)).T"},
            ),
            Mistake(
                "You allowed only rotations. Here Q may also mirror.",
                {"    return": "    U[:, -1] *= np.linalg.det(U @ Vt)\n    return"},
            ),
            Mistake(
                "This is one factor of the SVD of M. Q needs both the left and the right singular "
                "vectors.",
                {"U @ Vt": "U"},
                {"U @ Vt": "Vt"},
                {"U @ Vt": "Vt.T"},
            ),
            Mistake(
                "You aligned the singular vectors of two separate SVDs, which ignores which row "
                "belongs to which. Decompose M.",
                {"U @ Vt": "np.linalg.svd(first).Vh.T @ np.linalg.svd(second).Vh"},
            ),
            Mistake(
                "These are the transformed points. Return the matrix Q.",
                {"U @ Vt": "first @ U @ Vt"},
            ),
        ],
        also_right=[solve_procrustes_with_scipy],
        hints=[
            r"Write $M$ as a sum of layers. Since $\operatorname{tr}(ab^\top) = a^\top b$ for "
            r"columns $a$ and $b$, the trace is $\sum_j \sigma_j\, u_j^\top Q v_j$.",
            r"$u_j$ and $Qv_j$ are unit vectors. Their dot product is largest when they are "
            r"equal. Which matrix takes every $v_j$ to its $u_j$?",
        ],
    ),
    Question(
        "centring_is_one_layer",
        hints=[
            "For the left inequality: the table with $\\mu$ in every row is one layer. So how "
            "large can the rank of PCA's reconstruction be?",
            "For the right one, centre the columns of the truncated SVD of $D$, and offer the "
            "result as a rival for $D_c$. Can centring make a column of errors longer?",
        ],
    ),
    Question(
        "shuffled_photo",
        hints=[
            "`rng.permutation(512)` is a shuffled list of positions. The error needs only the "
            "singular values, and a layer of an n × d table takes n + d + 1 numbers.",
            "`photo.reshape(32, 16, 32, 16).swapaxes(1, 2).reshape(1024, 256)` has a tile in "
            "each row.",
        ],
    ),
]
