"""Test cases, known mistakes and hints for the sheet 10-kernel-pca-mds-isomap.ipynb."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse.csgraph import laplacian, shortest_path
from scipy.spatial.distance import cdist

import dimred_lib
from dimred_lib.exercises.compare import same_clusters, same_scores
from dimred_lib.exercises.exercise import Case, Exercise, Mistake, Question
from dimred_lib.exercises.inputs import cloud, tables
from dimred_lib.methods.neighbours import nearest_neighbours, neighbour_matrix

UNSQUARED_DISTANCES_MESSAGE = (
    "The distances were not squared. Dot products come from the squared distances."
)
MISSING_HALF_MESSAGE = "The factor ½ is missing: a squared distance holds the dot product twice."
MISSING_MINUS_MESSAGE = (
    "The minus sign is missing: a squared distance holds −2 times the dot product."
)
ASCENDING_EIGENVALUES_MESSAGE = (
    "You kept the smallest eigenvalues. `eigh` puts them first: reverse the order."
)


def build_answer_variants(*entries: float) -> list[tuple[float, ...]]:
    """Return two answers to `mds_on_paper`: `entries` followed by True, and by False."""
    return [(*entries, True), (*entries, False)]


def generate_mds_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (R, k), including integer and non-Euclidean distance matrices."""
    for D, k in zip(tables(rng), [2, 1, 3, 4, 5], strict=True):
        yield Case(cdist(D, D), k)
    D = rng.integers(0, 30, (7, 2))
    manhattan_distances = cdist(D, D, "cityblock").astype(int)
    note = "These distances are whole numbers, measured along a street grid."
    yield Case(manhattan_distances, 2, note=note)
    index_differences = np.abs(np.arange(5)[:, None] - np.arange(5))
    note = "These are five stations on a circular line, and the fourth eigenvalue is negative."
    yield Case(np.minimum(index_differences, 5 - index_differences) * 1.0, 4, note=note)
    groups = np.arange(6) // 3
    R = np.triu(np.where(groups[:, None] == groups, 20, 9) + rng.uniform(size=(6, 6)).round(1), 1)
    yield Case(R + R.T, 3, note="The eigenvalue of the largest magnitude is negative here.")


def generate_geodesic_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D, K), including a disconnected neighbour graph."""
    yield Case(np.array([[0.0, 0], [3, 0], [3, 4], [9, 4]]), 1)
    for n, d, K in [(12, 2, 3), (40, 3, 5), (9, 12, 2)]:
        yield Case(cloud(rng, n, d), K)
    distant_clusters = np.vstack([cloud(rng, 6, 2), cloud(rng, 5, 2) + 90])
    note = "This graph is in pieces, with infinite distances between them."
    yield Case(distant_clusters, 2, note=note)


def compute_geodesics_with_scipy(D: np.ndarray, K: int) -> np.ndarray:
    neighbours = nearest_neighbours(D, K)
    edge_lengths = np.linalg.norm(D[neighbours] - D[:, None], axis=2)
    return shortest_path(neighbour_matrix(neighbours, edge_lengths), directed=False)


def generate_train_test_splits(
    rng: np.random.Generator,
) -> Iterator[tuple[np.ndarray, np.ndarray, int]]:
    """Yield (train, new, k), with both sets drawn from the same distribution."""
    for n, m, d, k in [(5, 2, 2, 2), (30, 6, 5, 2), (8, 8, 12, 3), (40, 5, 4, 3), (20, 1, 3, 1)]:
        D = cloud(rng, n + m, d)
        yield D[:n], D[n:], k


def generate_out_of_sample_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (R, Z, r): training distances, their embedding, and new-to-training distances."""
    for train, new, k in generate_train_test_splits(rng):
        yield Case(cdist(train, train), dimred_lib.PCA(k).fit_transform(train), cdist(new, train))


def embed_by_least_squares(R: np.ndarray, Z: np.ndarray, r: np.ndarray) -> np.ndarray:
    """Regress each row of r², minus the mean row of R², on −2Z and an intercept."""
    design_matrix = np.column_stack([-2 * Z, np.ones(len(Z))])
    return np.linalg.lstsq(design_matrix, (r**2 - np.mean(R**2, axis=0)).T)[0][:-1].T


def generate_kernel_novelty_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (train, new, gamma, k), with gamma inversely proportional to the total variance."""
    for train, new, k in generate_train_test_splits(rng):
        yield Case(train, new, round(0.6 / float(train.var(axis=0).sum()), 3), k)


def compute_novelty_with_explicit_features(
    train: np.ndarray, new: np.ndarray, gamma: float, k: int
) -> np.ndarray:
    """Return PCA's squared reconstruction errors on features whose Gram matrix is the kernel's."""
    samples = np.vstack([train, new])
    eigenvalues, U = np.linalg.eigh(np.exp(-gamma * cdist(samples, samples, "sqeuclidean")))
    Z_train, Z_new = np.split(U * np.sqrt(eigenvalues.clip(min=0)), [len(train)])
    pca = dimred_lib.PCA(k).fit(Z_train)
    return np.sum((Z_new - pca.inverse_transform(pca.transform(Z_new))) ** 2, axis=1)


def generate_graph_cut_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (B,): connected graphs with unequal weights and no symmetry, so the cut is unique.

    Each n is even, so that a mistaken cut at the median is the same for either sign of q.
    """
    for n in [8, 10, 14, 20, 32, 46]:
        edges = np.triu(rng.random((n, n)) < 2 / n, 1) | np.eye(n, k=1, dtype=bool)
        B = edges * rng.integers(1, 10, (n, n)).astype(float)
        order = rng.permutation(n)
        yield Case((B + B.T)[order][:, order])


# This power turns a value of the RBF kernel for `gamma` into its value for 1 / d.
DEFAULT_GAMMA_CODE = " ** (1 / gamma / train.shape[1])"

EXERCISES = [
    Exercise(
        "mds_on_paper",
        mistakes=[
            Mistake(UNSQUARED_DISTANCES_MESSAGE, *build_answer_variants(0.75, 2.75, -1.25)),
            Mistake(MISSING_HALF_MESSAGE, *build_answer_variants(-6, 42, -22)),
            Mistake(MISSING_MINUS_MESSAGE, *build_answer_variants(3, -21, 11)),
            Mistake(
                "The centring is right. Now multiply by −½.",
                *build_answer_variants(6, -42, 22),
            ),
            Mistake(
                "Subtracting the row's mean and the column's takes the mean of the whole table "
                "away twice. Add it back once.",
                *build_answer_variants(12, 36, 4),
                *build_answer_variants(27, 51, 19),
            ),
            Mistake(
                "Each mean is over all four entries of a row, the zero on the diagonal included.",
                *build_answer_variants(-4, 28, -4),
            ),
            Mistake(
                "The three numbers are right. But what does a diagonal entry of a Gram matrix "
                "measure, and could it have the value that you found?",
                (-3, 21, -11, True),
            ),
            Mistake("Check the sign of G₁₁, and believe it.", *build_answer_variants(3, 21, -11)),
            Mistake(
                "Your third number is G₁₂, for the junction and a village. G₂₃ is for two "
                "villages, which are 8 km apart.",
                *build_answer_variants(-3, 21, 1),
            ),
            Mistake(
                "The squared distances are not centred on both sides. Subtract the row's mean and "
                "the column's, and add the mean of all entries.",
                *build_answer_variants(0, 0, -32),
                *build_answer_variants(6, 18, -14),
                *build_answer_variants(15, 15, -17),
            ),
            Mistake(
                "You squared the mean distances. Square the distances first, and then average.",
                *build_answer_variants(-1.125, 14.875, -17.125),
            ),
            Mistake(
                "You multiplied by J entry by entry. Both products are matrix products.",
                *build_answer_variants(0, 0, -2),
            ),
            Mistake(
                "You centred with n = 3. The junction is a point too, so n = 4.",
                *build_answer_variants(-32 / 3, 64 / 3, -32 / 3),
            ),
        ],
        also_right=[(12 - 30 / 2, 36 - 30 / 2, -(64 - 72 + 30) / 2, np.False_)],
        hints=[
            "Write out the 4 × 4 table of *squared* distances. Its rows have only two different "
            "means.",
            r"$G_{ij} = -\frac12(r_{ij}^2 - m_i - m_j + m)$, where $m_i$ is the mean of row $i$, "
            "and $m = 30$ is the mean of the whole table.",
            r"If the points exist, $G_{11} = x_1 x_1^\top$.",
        ],
    ),
    Exercise(
        "map_from_distances",
        inputs=generate_mds_cases,
        compare=same_scores,
        forbidden=["dimred_lib", "pandas", "scipy", "sklearn"],
        mistakes=[
            Mistake(UNSQUARED_DISTANCES_MESSAGE, {"R**2": "R"}),
            Mistake(
                "`np.linalg.eig` returns its eigenvalues in no fixed order. Sort them, or use "
                "`eigh`, which is for symmetric matrices.",
                {"eigh": "eig", "[::-1]": "", "[:, ::-1]": ""},
                {"eigh": "eig", "[::-1]": "", "[:, ::-1]": "", ".clip(min=0)": ""},
            ),
            Mistake(
                "`R @ R` is the matrix product. Square each entry: `R**2`.", {"R**2": "(R @ R)"}
            ),
            Mistake(MISSING_HALF_MESSAGE, {" / 2": ""}),
            Mistake(MISSING_MINUS_MESSAGE, {"-J": "J"}, {"-J": "J", ".clip(min=0)": ""}),
            Mistake(
                "The table was not centred on both sides. Subtract the rows' means and the "
                "columns' means, and add back the mean of the whole table.",
                {"-J @": "-"},
                {" @ J / 2": " / 2"},
                {"-J @ R**2 @ J": "-R**2"},
                {"-J @ R**2 @ J": "-(R**2 - np.mean(R**2))"},
            ),
            Mistake(
                "Subtracting the rows' means and the columns' takes the mean of the whole table "
                "away twice. Add it back once.",
                {"J @ R**2 @ J": "(J @ R**2 @ J - np.mean(R**2))"},
                {"J @ R**2 @ J": "(J @ R**2 @ J - 2 * np.mean(R**2))"},
            ),
            Mistake(
                "The rows' means were subtracted from the columns. Keep them upright: "
                "`mean(axis=1, keepdims=True)`.",
                {"J @ R**2 @ J": "(R**2 - 2 * np.mean(R**2, axis=0) + np.mean(R**2))"},
            ),
            Mistake(
                "`*` multiplies entry by entry. The products with J need `@`.",
                {"J @ R**2 @ J": "J * R**2 * J"},
            ),
            Mistake(
                ASCENDING_EIGENVALUES_MESSAGE,
                {"[::-1]": "", "[:, ::-1]": ""},
                {"[::-1]": "", "[:, ::-1]": "", ".clip(min=0)": ""},
            ),
            Mistake(
                "These are the right columns in the wrong order: the largest comes first.",
                {"[::-1][:k]": "[-k:]", "[:, ::-1][:, :k]": "[:, -k:]"},
            ),
            Mistake(
                "The eigenvalues were reversed without their vectors, which are the columns: "
                "`U[:, ::-1]`.",
                {"[:, ::-1]": ""},
                {"[:, ::-1]": "[::-1]"},
            ),
            Mistake(
                "Every column has length 1. Multiply each by the root of its eigenvalue.",
                {" * np.sqrt(ell.clip(min=0))": ""},
            ),
            Mistake(
                "You multiplied by the eigenvalues. They are squared lengths: take their roots.",
                {"np.sqrt": ""},
            ),
            Mistake(
                "You took the root of a negative eigenvalue. Its column should be zero.",
                {".clip(min=0)": ""},
            ),
            Mistake(
                "A negative eigenvalue was treated as a positive one, as `abs` or an SVD would "
                "treat it. Keep the signs, and give such an eigenvalue a column of zeros.",
                {"ell.clip(min=0)": "np.abs(ell)"},
                {
                    "ell, U = np.linalg.eigh(G)": "U, ell, _ = np.linalg.svd(G)",
                    "[::-1]": "",
                    "[:, ::-1]": "",
                },
            ),
            Mistake(
                "You ordered the eigenvalues by magnitude, so a negative one displaces a positive "
                "one. Order them by their signed values.",
                {"::-1": "np.argsort(-abs(ell))"},
            ),
            Mistake(
                "You dropped the columns of the eigenvalues that are not positive. Return k "
                "columns, with zeros in those.",
                {"return U": "return (U", "min=0))": "min=0)))[:, ell > 1e-9]"},
                {"return U": "return (U", "min=0))": "min=0)))[:, ell > 0]"},
            ),
        ],
        also_right=[
            {"-J @ R**2 @ J": "J @ (R[0] ** 2 + R[:, :1] ** 2 - R**2) @ J"},
            {"return U": "return -U"},
        ],
        hints=[
            r"Two formulae: $G = -\frac12 J R^{(2)} J$, and $Z = U_k \Lambda_k^{1/2}$.",
            "`J = np.eye(n) - 1 / n`. `np.linalg.eigh` gives the smallest eigenvalue first, and "
            "the eigenvectors as columns.",
            "`np.maximum(ell, 0)` turns negative eigenvalues into zeros before you take roots.",
        ],
    ),
    Exercise(
        "isomap_paths",
        inputs=generate_geodesic_cases,
        mistakes=[
            Mistake(
                "A bug is left: each point has only K − 1 other points as neighbours. The nearest "
                "point is the point itself, and K more are needed after it.",
                {"1 : K + 1": ":K"},
                {"1 : K + 1": ":K", "np.minimum(R, R.T)": "R"},
                {"1 : K + 1": ":K", "np.sqrt": ""},
            ),
            Mistake(
                "A bug is left: the links run one way only, so your table is not symmetric.",
                {"np.minimum(R, R.T)": "R"},
                {"np.minimum(R, R.T)": "R", "np.sqrt": ""},
            ),
            Mistake(
                "A bug is left: you add up squared lengths, so many short steps cost less than "
                "one long step over the same ground. The links need the distances themselves.",
                {"np.sqrt": ""},
            ),
            Mistake(
                "You took the root after adding up the squares. Take it of each link, before "
                "the paths are found.",
                {"np.sqrt": "", "return R": "return np.sqrt(R)"},
            ),
            Mistake(
                "You kept a link only where both points choose each other. Either is enough, "
                "and a missing link is infinite here: take the smaller of the two entries.",
                {"np.minimum(R, R.T)": "np.maximum(R, R.T)"},
                {"np.minimum(R, R.T)": "(R + R.T) / 2"},
            ),
            Mistake(
                "You made the table symmetric after finding the paths. Do it before, so that a "
                "path can use each of its links in either direction.",
                {"np.minimum(R, R.T)": "R", "return R": "return np.minimum(R, R.T)"},
            ),
            Mistake(
                "These are the numbers of links on the paths. Each link is as long as the straight "
                "distance between its points.",
                {"= straight[i, near]": "= 1"},
            ),
            Mistake(
                "Your link lengths are sums of absolute differences. Take the square root after "
                "summing the squares.",
                {"np.sqrt": "", "(D[:, None] - D) ** 2": "abs(D[:, None] - D)"},
            ),
            Mistake(
                "Each point has K + 1 neighbours. Skip the point itself, and take the next K.",
                {"1 : K + 1": "1 : K + 2"},
            ),
            Mistake(
                "Adding R to its transpose doubles each mutual link, and makes every other link "
                "infinite. Take the smaller of the two entries.",
                {"np.minimum(R, R.T)": "R + R.T"},
            ),
            Mistake(
                "A pair with no path has the length 0. It should be `np.inf`.",
                {"return R": "return np.where(np.isinf(R), 0, R)"},
            ),
        ],
        also_right=[compute_geodesics_with_scipy],
        hints=[
            "Try the points 0, 2 and 5 on a line, as `np.array([[0.0], [2], [5]])`, with K = 1. "
            "The paths should have the lengths 2, 3 and 5.",
            "The last loop is right. Print `straight`, then `near`, then `R` before that loop.",
            "Which point is nearest to point `i`? Is `R[i, j]` equal to `R[j, i]`? In what unit "
            "is `straight`?",
        ],
    ),
    Exercise(
        "place_by_distances",
        inputs=generate_out_of_sample_cases,
        mistakes=[
            Mistake(
                UNSQUARED_DISTANCES_MESSAGE,
                {"r**2": "r", "R**2": "R"},
                {"r**2": "r"},
                {"R**2": "R"},
            ),
            Mistake(MISSING_HALF_MESSAGE, {" / 2": ""}),
            Mistake(MISSING_MINUS_MESSAGE, {"-r**2": "r**2", "-R**2": "R**2"}),
            Mistake(
                "The old points' mean row was not subtracted. Centring a new row on its own "
                "mean does not replace that.",
                {"(g - G.mean(axis=0))": "g"},
                {"(g - G.mean(axis=0))": "g", "-R**2 / 2": "None"},
            ),
            Mistake(
                "You centred with the means of the new rows, so a point's place depends on its "
                "companions. The mean row comes from R.",
                {"G.mean": "g.mean"},
                {"G.mean": "g.mean", "-R**2 / 2": "None"},
            ),
            Mistake(
                "You squared the mean distances. Square the entries of R first, and then average.",
                {"G.mean(axis=0)": "-R.mean(axis=0) ** 2 / 2"},
            ),
            Mistake(
                "Z is U Λ^½, and the formula needs U Λ^(−½). Divide each column of Z by its "
                "eigenvalue, which is its squared length.",
                {" / ell": ""},
                {" / ell": " / np.sqrt(ell)"},
            ),
            Mistake(
                "You divided by the variances of the columns of Z. The eigenvalues of G are "
                "sums of squares, not means.",
                {"np.sum": "np.mean"},
                {"np.sum(Z**2, axis=0)": "Z.var(axis=0, ddof=1)"},
            ),
            Mistake(
                "You used the distances on the map for those between the old points. That "
                "works only if the map is exact: use R.",
                {"G.mean(axis=0)": "-np.sum(Z**2, axis=1) / 2"},
                {"G.mean(axis=0)": "-np.sum(Z**2, axis=1) / 2", "-R**2 / 2": "None"},
            ),
            Mistake(
                "The old points' mean row is added, or has the wrong factor. It is scaled by −½ "
                "like the new rows, and subtracted from them.",
                *[{"g - G.mean": f"g {factor} * G.mean"} for factor in ("+ 1", "+ 2", "- 2")],
            ),
            Mistake(
                "You divided every column by the same total. Each column of Z has its own "
                "eigenvalue.",
                {"Z**2, axis=0": "Z**2"},
            ),
        ],
        also_right=[embed_by_least_squares],
        hints=[
            r"MDS is kernel PCA with $-\frac12 r^2$ in place of the kernel value. So the "
            "lecture's formula for new points applies.",
            r"In $z = (g - \bar g)\,J\,U_k\Lambda_k^{-1/2}$, $g$ comes from a row of `r`, and "
            r"$\bar g$ from the mean row of the squares of `R`.",
            r"No eigenvectors need computing. $Z = U_k\Lambda_k^{1/2}$, so $\ell_j$ is the "
            "squared length of column $j$ of $Z$.",
        ],
    ),
    Exercise(
        "kernel_novelty",
        inputs=generate_kernel_novelty_cases,
        mistakes=[
            Mistake(
                "That is the squared distance from the mean of the features. Now take away the "
                "part that the k axes explain.",
                {" - np.sum(z**2, axis=1)": ""},
            ),
            Mistake(
                "You took κ(x, x) = 1 for the squared length of the centred features. "
                "Multiply out ‖φ(x) − φ̄‖²: it has three terms.",
                {" - 2 * g.mean(axis=1) + G.mean()": ""},
            ),
            Mistake(
                "In ‖φ(x) − φ̄‖², the term ‖φ̄‖² is missing or has the wrong sign. It is the mean "
                "of the whole kernel table, and it is added.",
                {" + G.mean()": ""},
                {" + G.mean()": " - G.mean()"},
            ),
            Mistake("The cross term of ‖φ(x) − φ̄‖² comes twice.", {"2 * g.mean": "g.mean"}),
            Mistake(
                "The eigenvectors must be those of the double-centred table, JGJ.",
                {"J @ G @ J": "G"},
                {"J @ G @ J": "G", "axis=0)) @ U": "axis=0)) @ J @ U"},
            ),
            Mistake(
                "The new rows of kernel values need centring with the mean row of the training "
                "table G, before they are projected.",
                {"(g - G.mean(axis=0))": "g"},
                {"G.mean(axis=0)": "g.mean(axis=0)"},
            ),
            Mistake(
                "The scores have the wrong scale. For a new point, divide by the root of each "
                "eigenvalue of JGJ, with no factor n.",
                {" / np.sqrt(ell": " * np.sqrt(ell"},
                {" / np.sqrt(ell": " / (ell"},
                {" / np.sqrt(ell[-k:])": ""},
                {"np.sqrt(ell[-k:])": "np.sqrt(ell[-k:] / len(G))"},
                {"np.sqrt(ell[-k:])": "np.sqrt(ell[-k:] * len(G))"},
            ),
            Mistake(
                "The kernel takes the squared distance, exp(−γ‖x − y‖²).",
                {"axis=2)": "axis=2) ** 0.5"},
            ),
            Mistake(
                "These are the distances. Return their squares.",
                {"from_mean - np.sum(z**2, axis=1)": "(from_mean - np.sum(z**2, axis=1)) ** 0.5"},
            ),
            Mistake(
                "This is the squared length of the scores, which is the part that the k axes "
                "explain. The error is the part that they do not explain.",
                {"from_mean - np": "np"},
            ),
            Mistake(
                "The squared scores are added. By Pythagoras they are subtracted from ‖φ(x) − φ̄‖².",
                {"from_mean - np": "from_mean + np"},
            ),
            Mistake(
                "In ‖φ(x) − φ̄‖², the cross term is missing or has the wrong sign. It is "
                "subtracted.",
                {" - 2 * g.mean(axis=1)": ""},
                {"- 2 * g.mean": "+ 2 * g.mean"},
            ),
            Mistake(
                "In ‖φ(x) − φ̄‖², a mean is taken over the wrong kernel values. The cross term "
                "uses the new point's own row, and ‖φ̄‖² uses the training matrix.",
                {"g.mean(axis=1)": "g.mean()"},
                {"+ G.mean()": "+ g.mean()"},
            ),
            Mistake(
                "γ has the wrong role in your kernel. It multiplies the squared distance, with no "
                "other factor: exp(−γ‖x − y‖²).",
                *[
                    {"-gamma *": f"-{factor} *"}
                    for factor in ("gamma / 2", "1 / gamma", "gamma**2", "0.5 / gamma**2")
                ],
            ),
            Mistake(
                "Your scores come from a kernel with γ = 1/d, which is scikit-learn's default. "
                "Pass `gamma` wherever a kernel is computed.",
                {"-gamma *": "-1 / A.shape[1] *"},
                {
                    "J @ G @ J": f"J @ G{DEFAULT_GAMMA_CODE} @ J",
                    "g - G.mean": f"g{DEFAULT_GAMMA_CODE} - (G{DEFAULT_GAMMA_CODE}).mean",
                },
            ),
        ],
        also_right=[compute_novelty_with_explicit_features],
        hints=[
            r"By Pythagoras, the answer is $\lVert\phi(x) - \bar\phi\rVert^2 - \lVert z\rVert^2$, "
            "where $z$ holds the new point's $k$ scores.",
            r"Multiply out the first square. $\bar\phi$ is the mean of the $\phi(x_i)$, so each "
            "dot product with it is a mean of kernel values.",
            r"$\phi(x)\,\phi(x)^\top = 1$, $\phi(x)\,\bar\phi^\top$ is the mean of the row $g$, "
            r"and $\bar\phi\,\bar\phi^\top$ is the mean of all of $G$.",
        ],
    ),
    Exercise(
        "laplacian_cut",
        inputs=generate_graph_cut_cases,
        compare=same_clusters,
        mistakes=[
            Mistake(
                "That is the constant eigenvector, which puts everyone on one side. Take the "
                "next one.",
                {"Q[:, 1]": "Q[:, 0]"},
            ),
            Mistake(
                "This eigenvector has a large eigenvalue, and the cost should be least. "
                "`np.linalg.eigh` puts the smallest first, while `eig` keeps no fixed order. "
                "A Laplacian with the wrong sign also reverses the order.",
                {"eigh": "eig"},
                {"Q[:, 1]": "Q[:, -1]"},
                {"Q[:, 1]": "Q[:, -2]"},
            ),
            Mistake(
                "You skipped two eigenvectors. Only the first is constant.", {"Q[:, 1]": "Q[:, 2]"}
            ),
            Mistake("You took a row. The eigenvectors are the columns.", {"Q[:, 1]": "Q[1]"}),
            Mistake(
                "The diagonal counts the links, as in the lecture. With strengths, multiplying "
                "out puts the sum of each row of B there.",
                {"B.sum": "(B > 0).sum"},
            ),
            Mistake(
                "You gave every link the strength 1. Use the entries of B.",
                {"np.diag(B.sum(axis=1)) - B": "np.diag((B > 0).sum(axis=1)) - (B > 0)"},
            ),
            Mistake(
                "These come from the eigenvectors of B itself. Form the Laplacian first.",
                {"eigh(L)": "eigh(B)"},
                {"eigh(L)": "eigh(-B)"},
            ),
            Mistake(
                "You cut at the median, which forces equal halves. Cut at 0.",
                {"> 0": "> np.median(Q[:, 1])"},
            ),
            Mistake("Return which side each person is on: compare q with 0.", {" > 0": ""}),
            Mistake(
                "This cut comes from the normalised Laplacian, which weights each person by their "
                "total strength. The task's constraints treat all people alike.",
                {"eigh(L)": "eigh(L / np.sqrt(np.outer(np.diag(L), np.diag(L))))"},
            ),
            Mistake(
                "B is added to the diagonal matrix of its row sums. Multiplying out (qᵢ − qⱼ)² "
                "gives the cross term a minus sign.",
                {") - B": ") + B"},
            ),
            Mistake(
                "The row sums are broadcast to every entry. They belong on the diagonal only: use "
                "`np.diag`.",
                {"np.diag(B.sum(axis=1))": "B.sum(axis=1)"},
                {"np.diag(B.sum(axis=1))": "B.sum(axis=1)[:, None]"},
            ),
            Mistake(
                "These are the indices of one group. Return a truth value for each of the n "
                "people.",
                {"Q[:, 1] > 0": "np.flatnonzero(Q[:, 1] > 0)"},
            ),
        ],
        also_right=[
            lambda B: np.linalg.svd(np.linalg.pinv(laplacian(B), rtol=1e-9)).U[:, 0] < 0,
            {"Q[:, 1] > 0": "np.sign(Q[:, 1])"},
            {"Q[:, 1] > 0": "np.where(Q[:, 1] > 0, 1, 2)"},
        ],
        hints=[
            r"Multiply out the cost as the lecture did. What now multiplies $q_i^2$?",
            r"The cost is $2q^\top L q$, with the row sums of $B$ on the diagonal of $L$. Mean 0 "
            "says that $q$ is perpendicular to the constant eigenvector.",
        ],
    ),
    Question(
        "when_a_map_exists",
        hints=[
            r"Write $G_{ij} = -\frac12(r_{ij}^2 - m_i - m_j + m)$ with the row means $m_i$, and "
            r"work out $G_{ii} + G_{jj} - 2G_{ij}$.",
            r"Put $G_{ij} = \sum_l \ell_l\, U_{il} U_{jl}$ into that identity, and complete the "
            "square. Which terms does a map in $k$ dimensions keep?",
        ],
    ),
    Question(
        "isomap_of_digits",
        hints=[
            "`sklearn.manifold.Isomap(n_neighbors=K).fit(D).dist_matrix_` is the table of path "
            "lengths. `dimred_lib.methods.neighbours.nearest_neighbours(Z, 10)` gives row numbers.",
            "One eigendecomposition of each table serves for every $k$. With the straight "
            "distances it gives PCA.",
        ],
    ),
]
