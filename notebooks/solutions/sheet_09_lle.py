"""Test cases, known mistakes and hints for the sheet 09-lle.ipynb."""

from collections.abc import Iterator

import numpy as np

from dimred_lib.exercises.compare import up_to_sign
from dimred_lib.exercises.exercise import Case, Exercise, Mistake, Question
from dimred_lib.exercises.inputs import PIXELS_NOTE, cloud, pixels
from dimred_lib.methods.lle import reconstruction_weights, weight_matrix
from dimred_lib.methods.neighbours import closed_groups, nearest_neighbours

NOT_NORMALISED_MESSAGE = "The weights do not sum to one. After solving, divide them by their sum."
UNCENTRED_NEIGHBOURS_MESSAGE = (
    "G holds the dot products of the neighbours themselves. It needs those of their offsets "
    "from the point."
)

# Fragments of the solution cells, which mistaken and alternative versions replace.
TRANSITIVE_CLOSURE_CODE = "np.linalg.matrix_power(links, n)"
PINNED_SOLVE_CODE = "np.linalg.lstsq(R[:, free], -R[:, pinned] @ places)[0]"
REGULARISER_CODE = " + reg * np.trace(G) * np.eye(K)"

# Both exercises that solve for reconstruction weights share these.
WEIGHT_MISTAKES = [
    Mistake(
        "G is not regularised, so it is singular whenever K exceeds the dimension. Add `reg` times "
        "the trace of G to its diagonal.",
        {REGULARISER_CODE: ""},
    ),
    Mistake(
        "ε does not regularise your G. Add it to the diagonal only, as ε times `np.eye(K)`: added "
        "to every entry, it does not change the weights.",
        {" * np.eye(K)": ""},
    ),
    Mistake(
        "You regularise only when K exceeds the dimension. The task regularises for every K.",
        {REGULARISER_CODE: f"{REGULARISER_CODE} * (K > offsets.shape[1])"},
    ),
    Mistake(
        "You added `reg` itself to the diagonal. Add `reg` times the trace of G.",
        {" * np.trace(G)": ""},
    ),
    Mistake(
        "Your ε is not `reg` times the trace of G. The trace is the sum of the diagonal entries.",
        *[{"np.trace(G)": scale} for scale in ("np.trace(G) / K", "G.sum()", "np.diag(G)")],
    ),
    Mistake(
        "You multiplied the vector of ones by G. The weights solve a linear system with G.",
        {"np.linalg.solve": "np.dot"},
    ),
    Mistake(
        "The weights are inversely proportional to the distances. LLE's weights solve a linear "
        "system with G, and so depend on the directions too.",
        {f"np.linalg.solve(G{REGULARISER_CODE}, np.ones(K))": "np.diag(G) ** -0.5"},
    ),
    Mistake(NOT_NORMALISED_MESSAGE, {"w / w.sum()": "w"}),
]


def compute_weights_with_library(D: np.ndarray, K: int, reg: float) -> np.ndarray:
    """Return the dense n × n matrix of LLE reconstruction weights."""
    neighbours = nearest_neighbours(D, K)
    return weight_matrix(neighbours, reconstruction_weights(D, neighbours, reg)).toarray()


def compute_inverse_map_with_library(
    y: np.ndarray, Y: np.ndarray, D: np.ndarray, K: int, reg: float
) -> np.ndarray:
    """Map y to the data space by applying its reconstruction weights in Y to the rows of D."""
    neighbours = nearest_neighbours(Y, K, y[None])
    return reconstruction_weights(Y, neighbours, reg, y[None])[0] @ D[neighbours[0]]


def generate_weight_matrix_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (D, K, reg), including K > d and uint8 pixels."""
    yield Case(np.array([[1.0, 1], [2, 3], [5, 2], [7, 8]]), 2, 0.1)
    for n, d, K, reg in [(30, 3, 6, 0.001), (9, 14, 4, 0.01), (40, 2, 5, 0.1)]:
        yield Case(cloud(rng, n, d), K, reg)
    yield Case(pixels(rng, 12, 20), 3, 0.01, note=PIXELS_NOTE)


def generate_embedding_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (A, k), where A is an LLE weight matrix."""
    for n, d, K, k in [(5, 3, 3, 1), (12, 4, 6, 2), (30, 5, 8, 3), (15, 20, 7, 2)]:
        yield Case(compute_weights_with_library(cloud(rng, n, d), K, 0.1), k)


def generate_neighbour_graph_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (neighbours,), including a cycle and a point with edges into two closed groups."""
    bridged_groups = [[1, 2], [0, 2], [0, 1], [2, 4], [5, 6], [4, 6], [4, 5]]
    yield Case(np.array(bridged_groups))
    yield Case(np.array([[1], [2], [3], [4], [5], [6], [0]]), note="These links form one loop.")
    for n, K in [(20, 2), (40, 2), (60, 2), (90, 3), (120, 3), (30, 8)]:
        yield Case(nearest_neighbours(rng.uniform(size=(n, 2)), K))


def generate_inverse_map_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (y, Y, D, K, reg), where y is a new point in the space of the embedding Y.

    Most cases have K <= k, where G is invertible, so a wrong regulariser gives a stable result.
    """
    for n, k, d, K, reg in [
        (5, 3, 4, 2, 0.1),
        (30, 2, 5, 6, 0.001),
        (12, 3, 20, 4, 0.01),
        (20, 4, 6, 3, 0.1),
        (15, 5, 8, 4, 0.05),
    ]:
        yield Case(rng.normal(size=k), rng.normal(size=(n, k)), cloud(rng, n, d), K, reg)


def generate_pinned_embedding_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield (A, pinned, coordinates), with `pinned` in descending order to expose sorting."""
    for n, K, m, k in [(5, 3, 2, 1), (14, 6, 4, 2), (30, 8, 5, 3), (20, 7, 3, 2)]:
        A = compute_weights_with_library(cloud(rng, n, 4), K, 0.1)
        pinned = np.sort(rng.choice(n, m, replace=False))[::-1].copy()
        yield Case(A, pinned, rng.uniform(0, 9, (m, k)).round(1))


EXERCISES = [
    Exercise(
        "lle_on_paper",
        mistakes=[
            Mistake(
                NOT_NORMALISED_MESSAGE,
                ([3 / 8, -1 / 8], 1 / 4, 2),
                ([3 / 8, -1 / 8], 4, 8),
                ([3 / 8, -1 / 8], 5 / 8, 2),
                ([6, -2], 64, 32),
                ([6, -2], 130, 32),
            ),
            Mistake(UNCENTRED_NEIGHBOURS_MESSAGE, ([2, -1], 5, 6)),
            Mistake(
                "These weights rebuild x exactly, but they do not sum to one.",
                ([1 / 6, 1 / 6], 0, 4),
            ),
            Mistake(
                "You left out the entries of G off its diagonal. These offsets are not "
                "perpendicular.",
                ([13 / 18, 5 / 18], 520 / 81, 100 / 9),
            ),
            Mistake(
                "The weights are swapped. The nearer neighbour, x₁, should get the larger.",
                ([-0.5, 1.5], 4, 16),
                ([-0.5, 1.5], 20, 16),
            ),
            Mistake(
                "Equal weights give the neighbours' mean. Which point of the line through them "
                "is nearest to x?",
                ([0.5, 0.5], 8, 12),
            ),
            Mistake("A weight may be negative, and here that lowers the error.", ([1, 0], 5, 10)),
            Mistake("That is the distance. The error is its square.", ([1.5, -0.5], 2, 8)),
            Mistake(
                "You multiplied the vector of ones by G. The weights solve Gw = 1.",
                ([3 / 8, 5 / 8], 145 / 16, 12.5),
            ),
            Mistake(
                "The off-diagonal entries of G, or of its inverse, have the wrong sign.",
                ([5 / 8, 3 / 8], 113 / 16, 11.5),
            ),
            Mistake(
                "You dropped the sign of the second weight. A weight may be negative, and keeps "
                "its sign in the embedding.",
                ([1.5, -0.5], 4, 22),
                ([0.75, 0.25], 6.25, 11),
            ),
            Mistake(
                "The weights and the error are right. In the embedding, w₁ multiplies the "
                "coordinate of x₁, and w₂ that of x₂.",
                ([1.5, -0.5], 4, 16),
            ),
            Mistake(
                "The weights are right, but they do not reconstruct x exactly. Compute w₁x₁ + "
                "w₂x₂, and its squared distance from x.",
                ([1.5, -0.5], 0, 8),
                ([1.5, -0.5], 0.25, 8),
            ),
            Mistake(
                "These weights are inversely proportional to the distances. LLE's weights minimise "
                "the reconstruction error.",
                ([0.617, 0.383], 7.12, 11.53),
            ),
        ],
        also_right=[(np.array([6, -2]) / 4, 4.0, (6 * 10 - 2 * 14) / 4)],
        hints=[
            "Subtract each neighbour from $x$. The four entries of $G$ are the dot products of "
            "these two offsets.",
            r"$G$ has 5 and 13 on its diagonal, and 7 off it. Solve $Gw = \mathbf 1$, and divide "
            "by the sum. The same two weights then mix 10 and 14.",
        ],
    ),
    Exercise(
        "lle_weight_matrix",
        inputs=generate_weight_matrix_cases,
        mistakes=[
            Mistake(
                "Each point is its own neighbour here, since its distance is 0. Leave it out.",
                {"[1 : K + 1]": "[:K]"},
                {"[1 : K + 1]": "[: K + 1]", "eye(K)": "eye(K + 1)", "ones(K)": "ones(K + 1)"},
            ),
            Mistake(
                "These are K − 1 neighbours. The slice `[1:K]` stops one short.",
                {"[1 : K + 1]": "[1:K]", "eye(K)": "eye(K - 1)", "ones(K)": "ones(K - 1)"},
            ),
            Mistake(
                "These are the farthest points. `np.argsort` puts the smallest first.",
                {"[1 : K + 1]": "[-K:]"},
            ),
            Mistake(
                "Each row has length one. It is the sum that must be one.",
                {"w.sum()": "np.linalg.norm(w)"},
            ),
            *WEIGHT_MISTAKES,
            Mistake(UNCENTRED_NEIGHBOURS_MESSAGE, {"x - D[near]": "D[near]"}),
            Mistake(
                "Your G is d × d. It has an entry for each pair of neighbours, so it is K × K.",
                {"offsets @ offsets.T": "offsets.T @ offsets"},
            ),
            Mistake(
                "Point i's weights are in column i. They belong in row i.",
                {"A[i, near]": "A[near, i]"},
            ),
            Mistake(
                "This is the n × K array of the weights. Return an n × n array, with each weight "
                "in its neighbour's column.",
                {"(len(D), len(D))": "(len(D), K)", "A[i, near]": "A[i]"},
            ),
            Mistake(
                "The weights are in the first K columns. Each belongs in the column of its "
                "neighbour.",
                {"A[i, near]": "A[i, :K]"},
            ),
        ],
        also_right=[compute_weights_with_library],
        hints=[
            "Convert `D` to floats, start from an n × n array of zeros, and fill a row at a time.",
            "Sort the distances from `D[i]` with `np.argsort`. The first is the point itself. "
            "The K × d offsets to the next K give `G = offsets @ offsets.T`.",
            "`A[i, near] = ...` puts K weights into the columns that `near` lists.",
        ],
    ),
    Exercise(
        "lle_coordinates",
        inputs=generate_embedding_cases,
        compare=up_to_sign,
        mistakes=[
            Mistake(
                "One bug is left. Your first column is the constant eigenvector: skip it.",
                {"1 : k + 1": ":k"},
            ),
            Mistake(
                "One bug is left. A is not symmetric, so the order of the product matters: "
                "‖Rq‖² = qᵀRᵀRq.",
                {"R.T @ R": "R @ R.T"},
            ),
            Mistake(
                "These are the top eigenvectors, which the weights rebuild worst. Unlike PCA, "
                "LLE wants the smallest eigenvalues, and `eigh` puts them first.",
                {"V[:, 1 : k + 1]": "V[:, ::-1][:, :k]"},
                {"1 : k + 1": "-k:"},
                {"V[:, 1 : k + 1]": "V[:, ::-1][:, 1 : k + 1]"},
                {"V[:, 1 : k + 1]": "V[:, ::-1][:, :k]", "R.T @ R": "R @ R.T"},
            ),
            Mistake(
                "You took rows of V. `eigh` returns the eigenvectors as columns.",
                {"V[:, 1 : k + 1]": "V[1 : k + 1].T"},
            ),
            Mistake(
                "The slice `1:k` has only k − 1 columns. End it at `k + 1`.",
                {"1 : k + 1": "1:k"},
                {"1 : k + 1": "1:k", "R.T @ R": "R @ R.T"},
            ),
            Mistake(
                "`*` multiplies entry by entry. The matrix product is `@`.", {"R.T @ R": "R.T * R"}
            ),
            Mistake(
                "These are not the eigenvectors of RᵀR. The cost ‖Rq‖² has R twice, once "
                "transposed. `eigh` also assumes a symmetric matrix, and R is not symmetric.",
                *[{"R.T @ R": matrix} for matrix in ("R", "R.T", "R @ R", "R + R.T")],
            ),
            Mistake(
                "These eigenvectors come from A, without the identity. The reconstruction error is "
                "(I − A)Y.",
                {"R.T @ R": "A.T @ A"},
                {"R.T @ R": "np.eye(len(A)) - A.T @ A"},
            ),
        ],
        also_right=[lambda A, k: -np.linalg.svd(np.eye(len(A)) - A).Vh[::-1][1 : k + 1].T],
        hints=[
            r"The matrix that goes to `eigh` should send $\mathbf 1$ to zero. Does it?",
            "Once it does, print the first column of the result.",
        ],
    ),
    Exercise(
        "count_closed_groups",
        inputs=generate_neighbour_graph_cases,
        forbidden=["dimred_lib"],
        mistakes=[
            Mistake(
                "You followed the links in both directions, and so counted connected pieces. "
                "A point that links into two closed groups does not join them.",
                {TRANSITIVE_CLOSURE_CODE: "np.linalg.matrix_power(links | links.T, n)"},
            ),
            Mistake(
                "You counted every set of points that can all reach one another. Count only "
                "those that no link leaves.",
                {"reach[closed]": "reach & reach.T"},
                {"reach[closed]": "reach"},
                {"reach[closed]": "(reach & reach.T)[(reach & reach.T).sum(axis=1) > 1]"},
            ),
            Mistake(
                "You followed the links backwards, and so counted the groups that no link "
                "enters. Row i lists where the links from i lead.",
                {TRANSITIVE_CLOSURE_CODE: "np.linalg.matrix_power(links.T, n)"},
            ),
            Mistake(
                "You followed single links only. A path may take many steps.",
                {TRANSITIVE_CLOSURE_CODE: "links"},
            ),
            Mistake(
                "Powers of an integer matrix count paths, and the counts overflow. Keep the "
                "matrix Boolean.",
                {TRANSITIVE_CLOSURE_CODE: "np.linalg.matrix_power(links.astype(int), n) > 0"},
            ),
            Mistake(
                "This is the number of points in closed groups. Count each group once.",
                {"len(np.unique(reach[closed], axis=0))": "closed.sum()"},
            ),
            Mistake(
                "You followed paths of a few steps only. A path may need up to n − 1 steps.",
                *[
                    {"(links, n)": f"(links, {steps})"}
                    for steps in (2, 3, 4, "neighbours.shape[1]")
                ],
            ),
            Mistake(
                "You kept only the links that go both ways. Points can also reach one another "
                "around a cycle of one-way links.",
                {"(links, n)": "(links & links.T, n)"},
            ),
        ],
        also_right=[lambda neighbours: closed_groups(neighbours)[0]],
        hints=[
            "First find, for each point, the set of all points that it can reach, itself included.",
            "Point $i$ is in a closed group exactly if every point that it reaches can reach $i$. "
            "Its group is then the set that it reaches.",
            "Let the Boolean matrix `links` hold the links and a true diagonal. Then "
            "`links @ links` tells what two steps reach, and its n-th power what any path reaches.",
        ],
    ),
    Exercise(
        "back_from_the_map",
        inputs=generate_inverse_map_cases,
        mistakes=[
            Mistake(
                "You skipped the nearest row. `y` is not a row of Y, so there is nothing to skip.",
                {"[:K]": "[1 : K + 1]"},
            ),
            Mistake(
                "You mixed the rows of Y, which only rebuilds y. Mix the same rows of D.",
                {"@ D[near]": "@ Y[near]"},
            ),
            Mistake(
                "This is the nearest point's own row. Mix the rows of all K neighbours.",
                {"w / w.sum() @ D[near]": "D[near[0]]"},
            ),
            Mistake(
                "This is the plain mean of the neighbours. Use the weights that rebuild y.",
                {"w / w.sum() @ D[near]": "D[near].mean(axis=0)"},
            ),
            *WEIGHT_MISTAKES,
            Mistake(UNCENTRED_NEIGHBOURS_MESSAGE, {"y - Y[near]": "Y[near]"}),
            Mistake(
                "Your G is k × k. It has an entry for each pair of neighbours, so it is K × K.",
                {"offsets @ offsets.T": "offsets.T @ offsets"},
            ),
            Mistake(
                "These are the farthest rows of Y. `np.argsort` puts the smallest distance first.",
                {"[:K]": "[-K:]"},
            ),
            Mistake(
                "These are the weights. Apply them to the neighbours' rows of D.",
                {" @ D[near]": ""},
            ),
        ],
        also_right=[compute_inverse_map_with_library],
        hints=[
            "The lecture placed a new point by finding weights in $D$ and using them in $Y$. "
            "Which of the two tables can you compare `y` with?",
            "Find the K rows of `Y` nearest to `y`, and the weights that rebuild `y` from them. "
            "Apply those weights to the same rows of `D`.",
        ],
    ),
    Exercise(
        "pinned_embedding",
        inputs=generate_pinned_embedding_cases,
        mistakes=[
            Mistake(
                "The free points have the wrong sign. The pinned term changes sign when it moves "
                "to the other side of the equation.",
                {"-R[:, pinned]": "R[:, pinned]"},
            ),
            Mistake(
                "You rebuilt the free points exactly, and ignored the errors at the pinned ones. "
                "The cost counts all n rows of (I − A)Y.",
                {
                    PINNED_SOLVE_CODE: (
                        "np.linalg.solve(R[free][:, free], -R[free][:, pinned] @ places)"
                    )
                },
            ),
            Mistake(
                "You made ‖MY‖ least. `lstsq` does the squaring itself: give it columns of I − A.",
                {"    free =": "    R = R.T @ R\n    free ="},
            ),
            Mistake(
                "You used the transpose of I − A. Row i of A holds the weights of point i.",
                {"np.eye(n) - A": "np.eye(n) - A.T"},
            ),
            Mistake(
                "These are the free rows only. Return all n, with the pinned ones in their places.",
                {"return Y": "return Y[free]"},
            ),
            Mistake(
                "The free rows are right. Copy `places` into the pinned rows too.",
                {"Y[pinned] = places": "Y[pinned] = 0"},
            ),
            Mistake(
                "`pinned` need not be in order, and a Boolean mask sorts it. Row j of `places` "
                "belongs to point `pinned[j]`.",
                {"R[:, pinned]": "R[:, np.sort(pinned)]"},
                {"R[:, pinned]": "R[:, np.sort(pinned)]", "Y[pinned]": "Y[np.sort(pinned)]"},
            ),
            Mistake(
                "You minimised ‖AY‖. The reconstruction error is Y − AY, so the matrix is I − A.",
                {"np.eye(n) - A": "A"},
            ),
            Mistake(
                "The pinned rows are right, but the free rows are all 0. They must be fitted to "
                "the pinned ones.",
                {PINNED_SOLVE_CODE: "0"},
            ),
            Mistake(
                "The rows are out of order. Row i of the result belongs to point i, whether it is "
                "pinned or free.",
                {"return Y": "return Y[np.r_[pinned, free]]"},
                {"return Y": "return Y[np.r_[free, pinned]]"},
            ),
        ],
        also_right=[
            {
                "    free =": "    M = R.T @ R\n    free =",
                PINNED_SOLVE_CODE: (
                    "-np.linalg.solve(M[free][:, free], M[free][:, pinned] @ places)"
                ),
            }
        ],
        hints=[
            "Write $R = I - A$, and split its *columns* into free and pinned ones. Then "
            r"$RY = R_\text{free} Y_\text{free} + R_\text{pinned} Y_\text{pinned}$.",
            "The second term is known. So `lstsq` needs `R[:, free]` and minus that term. "
            "`np.setdiff1d(np.arange(n), pinned)` lists the free points.",
        ],
    ),
    Question(
        "exact_weights_project",
        hints=[
            r"Write the assumptions as $AD = D$ and $A\mathbf 1 = \mathbf 1$.",
            r"Apply $I - A$ to $(D - \mathbf 1\mu)B$. Then choose $B$ so that the columns are "
            "orthonormal, as whitening did in lecture 04.",
        ],
    ),
    Question(
        "lle_of_wines",
        hints=[
            "`sklearn.manifold.trustworthiness(D, Y, n_neighbors=10)` gives the score.",
            "The table has 13 columns. What can the weights do once $K$ is larger than that? "
            "See the proof above.",
            "To see how nearly $Y$ is a linear map of $D$, fit it by `np.linalg.lstsq(D, Y)`. "
            "Fit $D$ from $Y$ in the same way to see how much of the table the picture holds.",
        ],
    ),
]
