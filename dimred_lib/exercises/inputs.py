"""Test inputs on which common implementation errors produce wrong results."""

from collections.abc import Iterator

import numpy as np

from dimred_lib.exercises.exercise import Case

__all__ = ["PIXELS_NOTE", "cloud", "one_table", "pixels", "table_and_k", "tables"]

#: The note of a case whose data matrix comes from ``pixels``.
PIXELS_NOTE = (
    "It goes wrong on uint8 pixels, whose arithmetic wraps around at 256: "
    "convert to float before you multiply or subtract."
)


def cloud(rng: np.random.Generator, n: int, d: int) -> np.ndarray:
    """Draw a Gaussian data matrix with a non-zero mean and correlated features of unequal variance.

    Parameters
    ----------
    rng : numpy.random.Generator
        The random number generator.
    n, d : int
        The number of samples and the number of features.

    Returns
    -------
    ndarray of shape (n, d)
        The data matrix.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.exercises.inputs import cloud
    >>> cloud(np.random.default_rng(0), 40, 3).shape
    (40, 3)
    """
    return rng.normal(size=(n, d)) @ rng.normal(size=(d, d)) + rng.uniform(2, 9, d)


def tables(rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield a data matrix small enough to print, then a tall, a square, a wide and a larger one.

    Parameters
    ----------
    rng : numpy.random.Generator
        The random number generator.

    Yields
    ------
    ndarray
        A float data matrix.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.exercises.inputs import tables
    >>> [D.shape for D in tables(np.random.default_rng(0))]
    [(5, 3), (40, 4), (6, 6), (7, 12), (90, 8)]
    """
    yield np.array([[2.0, 9, 4], [7, 3, 1], [4, 4, 8], [9, 1, 6], [3, 8, 7]])
    for n, d in [(40, 4), (6, 6), (7, 12), (90, 8)]:
        yield cloud(rng, n, d)


def pixels(rng: np.random.Generator, n: int = 12, d: int = 4) -> np.ndarray:
    """Draw a uint8 data matrix, whose products and differences overflow.

    Parameters
    ----------
    rng : numpy.random.Generator
        The random number generator.
    n : int, default=12
        The number of samples.
    d : int, default=4
        The number of features.

    Returns
    -------
    ndarray of shape (n, d)
        Integers drawn uniformly from 0 to 255.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.exercises.inputs import pixels
    >>> pixels(np.random.default_rng(0)).dtype
    dtype('uint8')
    """
    return rng.integers(0, 256, (n, d), dtype=np.uint8)


def one_table(rng: np.random.Generator) -> Iterator[Case]:
    """Yield the cases for a function of one data matrix D.

    Parameters
    ----------
    rng : numpy.random.Generator
        The random number generator.

    Yields
    ------
    Case
        A case for each matrix of ``tables``, and then one for a matrix of ``pixels``.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.exercises.inputs import one_table
    >>> len(list(one_table(np.random.default_rng(0))))
    6
    """
    for D in tables(rng):
        yield Case(D)
    yield Case(pixels(rng), note=PIXELS_NOTE)


def table_and_k(rng: np.random.Generator) -> Iterator[Case]:
    """Yield the cases for a function of a data matrix D and a number of components k.

    Parameters
    ----------
    rng : numpy.random.Generator
        The random number generator.

    Yields
    ------
    Case
        The matrices of ``one_table``, each with a k below the rank of the centred matrix.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred_lib.exercises.inputs import table_and_k
    >>> [case.arguments[1] for case in table_and_k(np.random.default_rng(0))]
    [2, 1, 3, 4, 5, 2]
    """
    for D, k in zip(tables(rng), [2, 1, 3, 4, 5], strict=True):
        yield Case(D, k)
    yield Case(pixels(rng), 2, note=PIXELS_NOTE)
