"""The methods of the course, one per module.

Each module opens with the objective of its method, a reference and the lecture that derives it.
The textbook steps follow as short functions, which the estimators call. Input validation,
blockwise arithmetic and safeguards against rounding error are in the private ``_numerics``.

The notation is that of the lectures: the data matrix D has n samples as rows and d features as
columns, μ is the mean sample, and k is the number of components.
"""
