"""Loaders of the bundled data sets, and a generator of synthetic data.

The sources and licences of the data files are in ``data/SOURCES.md``.
"""

import json
import lzma
from typing import Literal

import numpy as np
import pandas as pd
from PIL import Image

from dimred_lib.files import DATA

__all__ = [
    "load_blood_cells",
    "load_countries",
    "load_faces",
    "load_mnist",
    "load_photo",
    "load_state_of_the_union",
    "load_wine",
    "make_swiss_roll",
]


def load_mnist(part: Literal["train", "test"] = "train") -> tuple[np.ndarray, np.ndarray]:
    """Load the MNIST images of handwritten digits.

    Parameters
    ----------
    part : {"train", "test"}, default="train"
        The training set has 60,000 samples and the test set has 10,000.

    Returns
    -------
    D : ndarray of shape (n_samples, 784) and dtype uint8
        The data matrix. Each row is a flattened image of 28 × 28 pixels.
    digits : ndarray of shape (n_samples,)
        The digit that each image shows.

    Raises
    ------
    ValueError
        If `part` is neither ``"train"`` nor ``"test"``.

    Examples
    --------
    >>> from dimred_lib.datasets import load_mnist
    >>> D, digits = load_mnist("test")
    >>> D.shape, digits[:3].tolist()
    ((10000, 784), [7, 2, 1])
    """
    if part not in ("train", "test"):
        raise ValueError(f"part must be 'train' or 'test', got {part!r}.")
    with np.load(DATA / "mnist.npz") as archive:
        return archive[f"X_{part}"].reshape(-1, 784), archive[f"y_{part}"]


def load_faces() -> tuple[np.ndarray, np.ndarray]:
    """Load the ORL Database of Faces: ten photographs of each of 40 people.

    Returns
    -------
    D : ndarray of shape (400, 10304) and dtype uint8
        The data matrix. Each row is a flattened image of 112 × 92 pixels.
    person : ndarray of shape (400,)
        The integer label of the person in each image.

    Examples
    --------
    >>> from dimred_lib.datasets import load_faces
    >>> D, person = load_faces()
    >>> D.shape, len(set(person))
    ((400, 10304), 40)
    """
    with np.load(DATA / "faces.npz") as archive:
        return archive["images"].reshape(400, -1), archive["person"]


def load_countries() -> pd.DataFrame:
    """Load health and economic indicators of 166 countries in 2010.

    Returns
    -------
    DataFrame of shape (166, 11)
        Indexed by country name. The columns are ``iso3``, ``continent`` and nine numeric
        features, which ``data/SOURCES.md`` defines.

    Examples
    --------
    >>> from dimred_lib.datasets import load_countries
    >>> countries = load_countries()
    >>> countries.shape, countries.loc["Norway", "iso3"]
    ((166, 11), 'NOR')
    """
    return pd.read_csv(DATA / "countries.csv", index_col="country", encoding="utf-8")


def load_blood_cells() -> tuple[pd.DataFrame, np.ndarray]:
    """Load the expression of 765 genes in 700 blood cells.

    Returns
    -------
    expression : DataFrame of shape (700, 765)
        Log-normalised, non-negative expression levels. The column names are gene names.
    cell_type : ndarray of shape (700,)
        The type of each cell. The types were computed from the expression levels, so they are
        not ground truth.

    Examples
    --------
    >>> from dimred_lib.datasets import load_blood_cells
    >>> expression, cell_type = load_blood_cells()
    >>> expression.shape, len(set(cell_type))
    ((700, 765), 10)
    """
    with np.load(DATA / "blood_cells.npz") as archive:
        return pd.DataFrame(archive["expression"], columns=archive["genes"]), archive["cell_type"]


def load_state_of_the_union() -> pd.DataFrame:
    """Load the annual messages of the US presidents, split into paragraphs.

    Returns
    -------
    DataFrame
        One row per paragraph, with the columns ``year``, ``president``, ``party`` and ``text``.

    Examples
    --------
    >>> from dimred_lib.datasets import load_state_of_the_union
    >>> paragraphs = load_state_of_the_union()
    >>> list(paragraphs.columns), int(paragraphs["year"].min())
    (['year', 'president', 'party', 'text'], 1790)
    """
    with lzma.open(DATA / "state_of_the_union.json.xz", "rt", encoding="utf-8") as file:
        messages = pd.DataFrame(json.load(file))[["year", "president", "party", "text"]]
    paragraphs = messages.assign(text=messages["text"].str.split("\n")).explode("text")
    return paragraphs[paragraphs["text"].str.strip() != ""].reset_index(drop=True)


def load_photo(name: Literal["camera", "coffee"] = "camera") -> np.ndarray:
    """Load a photograph.

    Parameters
    ----------
    name : {"camera", "coffee"}, default="camera"
        ``"camera"`` is a greyscale image and ``"coffee"`` is an RGB image.

    Returns
    -------
    ndarray of dtype uint8
        The pixels, of shape (512, 512) for ``"camera"`` and (400, 600, 3) for ``"coffee"``.

    Raises
    ------
    ValueError
        If `name` is neither ``"camera"`` nor ``"coffee"``.

    Examples
    --------
    >>> from dimred_lib.datasets import load_photo
    >>> load_photo("coffee").shape
    (400, 600, 3)
    """
    if name not in ("camera", "coffee"):
        raise ValueError(f"name must be 'camera' or 'coffee', got {name!r}.")
    with Image.open(DATA / f"{name}.png") as image:
        return np.array(image)


def load_wine() -> tuple[pd.DataFrame, np.ndarray]:
    """Load 13 chemical measurements of 178 Italian wines.

    This is Forina's data set from the UCI repository (CC BY 4.0), as bundled with scikit-learn.

    Returns
    -------
    features : DataFrame of shape (178, 13)
        The data matrix.
    variety : ndarray of shape (178,)
        The grape variety of each wine: ``"variety A"``, ``"variety B"`` or ``"variety C"``.

    Examples
    --------
    >>> from dimred_lib.datasets import load_wine
    >>> features, variety = load_wine()
    >>> features.shape, str(variety[0])
    ((178, 13), 'variety A')
    """
    from sklearn import datasets  # The import is slow, and no other loader needs it.

    features, variety_indices = datasets.load_wine(return_X_y=True, as_frame=True)
    new_names = {
        "od280/od315_of_diluted_wines": "OD280/OD315",
        "color_intensity": "colour_intensity",
    }
    features = features.rename(columns=new_names)
    features = features.rename(columns=lambda name: name.replace("_", " "))
    return features, np.array(["variety A", "variety B", "variety C"])[variety_indices]


def make_swiss_roll(n: int = 1500, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Sample points from a Swiss roll, a two-dimensional manifold in three dimensions.

    The density is approximately uniform with respect to surface area.

    Parameters
    ----------
    n : int, default=1500
        The number of samples.
    seed : int, default=0
        The seed of the random number generator.

    Returns
    -------
    points : ndarray of shape (n, 3)
        The data matrix.
    coordinates : ndarray of shape (n, 2)
        The intrinsic coordinates of each sample: its arc length along the spiral, and its
        position along the axis of the roll.

    Examples
    --------
    >>> from dimred_lib.datasets import make_swiss_roll
    >>> points, coordinates = make_swiss_roll(100)
    >>> points.shape, coordinates.shape
    ((100, 3), (100, 2))
    """
    rng = np.random.default_rng(seed)
    # The arc length of the spiral grows like angle², so angle² is sampled uniformly.
    angle = np.pi * np.sqrt(rng.uniform(1.5**2, 4.5**2, n))
    height = rng.uniform(0, 21, n)
    arc_length = (angle * np.hypot(1, angle) + np.arcsinh(angle)) / 2
    points = np.column_stack([angle * np.cos(angle), height, angle * np.sin(angle)])
    return points, np.column_stack([arc_length - arc_length.min(), height])
