"""The analysis of one file, as steps whose results always belong together."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import decomposition
from sklearn.manifold import trustworthiness

from dimred_lib.analysis._figures import draw_embeddings, draw_loadings, draw_scores
from dimred_lib.analysis._preparation import (
    describe_extremes,
    drop_unusable,
    find_first_occurrences,
    impute_missing,
    measure_imputation_errors,
)
from dimred_lib.analysis._sampling import draw_subsample, measure_axis_angles
from dimred_lib.datasets import describe_columns, load_table, split_table
from dimred_lib.datasets._tables.export import encode_figure, encode_table, save_files
from dimred_lib.datasets.names import captions, listed
from dimred_lib.methods.choosing_k import parallel_analysis
from dimred_lib.methods.nmf import NMF
from dimred_lib.methods.pca import PCA
from dimred_lib.plots._drawing.fonts import format_font_key
from dimred_lib.plots.style import AltTextFigure

MIN_DISTINCT_SAMPLES = 6  # Each half needs 3 samples to have 2 principal axes.
MIN_NEIGHBOURHOOD_SAMPLES = 40
SCORE_COUNT = 50  # The neighbourhood methods start from this many components.

# The steps in order, and the attributes that each one sets. A step sets the last of them only
# after everything that can fail.
STEP_RESULTS = {
    "read_table": ["table"],
    "select_features": [
        "split",
        "_row_indices",
        "_first_occurrences",
        "distinct_count",
        "features",
    ],
    "scale_features": ["_is_standardised", "_scaled"],
    "choose_k": ["k"],
    "impute_values": ["_imputed", "D"],
    "fit_pca": ["pca", "scores"],
    "embed_samples": ["_embeddings", "coordinates"],
}


class Analysis:
    """The analysis of one CSV, TSV or xlsx file, in steps that print what they did.

    The steps are ``read_table``, ``select_features``, ``scale_features``, ``choose_k``,
    ``impute_values``, ``fit_pca`` and ``embed_samples``. Each needs the one before it, and starts
    by discarding its own results and those of all later steps. So whichever steps are repeated or
    fail, the results that remain come from one file and one set of settings.

    Parameters
    ----------
    path : str or Path
        The file, with one row per sample. It is not opened before ``read_table``.

    Attributes
    ----------
    path : Path
        The file. It cannot be changed.
    table : DataFrame
        The contents of the file, after ``read_table``. Edit it before ``select_features``.
    split : SplitTable
        The result of ``split_table``, after ``select_features``.
    features : DataFrame of shape (n, d)
        The samples and features that are analysed, in their own units, after ``select_features``.
    distinct_count : int
        The number of distinct samples in `features`.
    k : int
        The number of components to keep, after ``choose_k``.
    D : DataFrame of shape (n, d)
        The scaled, imputed and centred data matrix, after ``impute_values``.
    pca : PCA
        The model, after ``fit_pca``. It has max(k, 50) components, or as many as `D` allows.
    scores : ndarray of shape (n, pca.n_components_)
        The principal component scores, after ``fit_pca``.
    coordinates : DataFrame
        The table that is saved, with a row for each row of the file, after ``embed_samples``.

    Examples
    --------
    >>> from dimred_lib.analysis import Analysis
    >>> from dimred_lib.files import DATA
    >>> analysis = Analysis(DATA / "countries.csv")
    >>> analysis.read_table()  # doctest: +ELLIPSIS, +NORMALIZE_WHITESPACE
    role gaps distinct negative
    country name 0 166 0
    ...
    >>> analysis.choose_k()
    Traceback (most recent call last):
    AttributeError: The step select_features has not run, or has failed, for 'countries.csv'. \
Run the steps in order from there.
    """

    def __init__(self, path: str | Path) -> None:
        self._path = Path(path)

    @property
    def path(self) -> Path:
        """The file that all results come from."""
        return self._path

    def __repr__(self) -> str:
        return f"Analysis({str(self.path)!r})"

    def __getattr__(self, name: str) -> Any:
        """Name the step to run if `name` is a result that does not exist."""
        for step, names in STEP_RESULTS.items():
            if name in names:
                self._require_step(step)
        raise AttributeError(f"'Analysis' object has no attribute {name!r}")

    def read_table(self, **options: Any) -> None:
        """Read the file, and print the role of each column and what was skipped.

        Parameters
        ----------
        **options
            Keyword arguments for ``load_table``.
        """
        self._start_step("read_table")
        table = load_table(self.path, **options)
        roles = describe_columns(table)
        roles = roles.sort_values("role", key=lambda role: role == "number", kind="stable")
        print(roles.to_string(max_rows=40), *table.attrs["notes"], sep="\n")
        self.table = table

    def select_features(self, **options: Any) -> None:
        """Separate the features from the metadata, and print what is excluded.

        Besides the columns that ``split_table`` excludes, this excludes a feature that is missing
        in most samples and has fewer than 10 values, and a sample that has no values.

        Parameters
        ----------
        **options
            Keyword arguments for ``split_table``.

        Raises
        ------
        ValueError
            If fewer than 2 features or 6 distinct samples remain.
        """
        self._start_step("select_features")
        split = split_table(self.table, **options)
        features, row_indices, notes = drop_unusable(split.numbers)
        first_occurrences = find_first_occurrences(features)
        distinct_count = len(np.unique(first_occurrences))
        if duplicate_count := len(features) - distinct_count:
            notes.append(
                f"Samples that repeat an earlier one: {duplicate_count:,}. They are kept. If they "
                "are copies and not new observations, they have too much weight."
            )
        for note in split.notes + notes:
            print(note)
        if features.shape[1] < 2 or distinct_count < MIN_DISTINCT_SAMPLES:
            raise ValueError(
                f"The analysis needs 2 features and {MIN_DISTINCT_SAMPLES} distinct samples. "
                f"{self.path.name!r} has {features.shape[1]} and {distinct_count}."
            )
        self.split, self._row_indices = split, row_indices
        self._first_occurrences, self.distinct_count = first_occurrences, distinct_count
        self.features = features

    def scale_features(self, standardise: bool = True) -> None:
        """Choose the units of the features, and print the most extreme values.

        Parameters
        ----------
        standardise : bool, default=True
            Whether to divide each feature by its standard deviation. It is centred in either case.
        """
        self._start_step("scale_features")
        if standardise not in (True, False):
            raise ValueError(f"standardise (SCALE) must be True or False, got {standardise!r}.")
        features, (n, d) = self.features, self.features.shape
        print(f"{n:,} samples × {d:,} features,", "standardised" if standardise else "centred")
        ratios = features.var() / features.var().sum()
        print(f"Unscaled, {ratios.idxmax()!r} has {ratios.max():.0%} of the variance.")
        print(*describe_extremes(features), sep="\n")
        self._is_standardised = bool(standardise)
        # Centring comes after imputation, because NMF needs the distance from 0.
        self._scaled = features / features.std(ddof=0) if standardise else features

    def choose_k(self, k: int | None = None) -> None:
        """Choose the number of components by parallel analysis, on at most 2,000 samples.

        Missing values count as their feature's mean. Values imputed by a model would favour the
        rank of that model.

        Parameters
        ----------
        k : int, optional
            The number to keep instead. By default at least 2 are kept, for the figures.
        """
        self._start_step("choose_k")
        if k is not None and k not in range(2, self._get_max_k() + 1):
            raise ValueError(
                f"k (KEEP) must be None or a whole number from 2 to {self._get_max_k()}, got {k!r}."
            )
        subsample = self._scaled.iloc[self._draw_samples()].dropna(axis=1, how="all")
        signal_count = parallel_analysis(
            impute_missing(subsample, rank=0), standardise=self._is_standardised
        )
        self.k = max(signal_count, 2) if k is None else int(k)
        print(f"Components above the noise: {signal_count}. We keep k = {self.k}.")
        if signal_count == 0:
            print("The features look uncorrelated, so the principal axes may be due to chance.")

    def impute_values(self) -> None:
        """Impute the missing values, by the method that best predicts held-out values.

        The candidates are the means of the features, and probabilistic PCA of ranks up to 2k.
        """
        self._start_step("impute_values")
        imputed = self._scaled
        missing_count = int(imputed.isna().sum(axis=None))
        print(f"Missing values: {missing_count:,}, or {missing_count / imputed.size:.1%}.")
        if missing_count:
            errors = measure_imputation_errors(imputed.iloc[self._draw_samples()], 2 * self.k)
            rank = min(errors, key=errors.__getitem__)
            imputed = impute_missing(imputed, rank)
            print(
                f"Imputed by probabilistic PCA of rank {rank}, whose squared error on held-out "
                f"values is {errors[rank] / errors[0]:.0%} of that of the means."
                if rank
                else "Imputed by the means: no model did better on held-out values."
            )
        self._imputed, self.D = imputed, imputed - imputed.mean()

    def fit_pca(self) -> None:
        """Fit PCA, and print how far its first two axes differ between halves of the samples."""
        self._start_step("fit_pca")
        D = self.D.to_numpy()
        pca = PCA(min(self._get_max_k(), max(self.k, SCORE_COUNT))).fit(D)
        ratio = pca.explained_variance_ratio_[: self.k].sum()
        print(f"The {self.k} components explain {ratio:.0%} of the variance.")
        for j, angles in enumerate(measure_axis_angles(D, self._first_occurrences).T, start=1):
            print(
                f"PC{j} differs by {min(angles):.0f}° to {max(angles):.0f}° between random halves."
            )
        self.pca, self.scores = pca, np.asarray(pca.transform(D))

    def embed_samples(self, methods: Mapping[str, Any]) -> None:
        """Embed the samples by further methods, and print why any does not suit the data.

        NMF gets the scaled data before centring. Any other method gets the principal component
        scores of at most 2,000 distinct samples, and needs 40. Equal samples get equal coordinates.

        Parameters
        ----------
        methods : dict of str to estimator
            Estimators that have ``fit_transform`` and 2 or more components, by name. PCA is always
            included.
        """
        self._start_step("embed_samples")
        if "PCA" in methods:
            raise ValueError("methods must not have the key 'PCA', which is always included.")
        embeddings = {"PCA": self.scores[:, : self.k]}
        for name, method in methods.items():
            is_nmf = isinstance(method, NMF | decomposition.NMF)
            try:
                embeddings[name] = (
                    self._fit_nmf(method) if is_nmf else self._fit_scores(name, method)
                )
            except ValueError as error:
                print(f"No {name}: {error}")
        columns = {
            f"{name} {j}": column
            for name, embedding in embeddings.items()
            for j, column in enumerate(embedding.T, start=1)
        }
        coordinates = self.split.beside(pd.DataFrame(columns, self._row_indices))
        # Nullable types write the class 1 as "1", not "1.0", if another label is missing.
        metadata = coordinates.iloc[:, : -len(columns)].convert_dtypes()
        self._embeddings = embeddings
        self.coordinates = coordinates.astype(metadata.dtypes.to_dict())

    def plot_loadings(self) -> AltTextFigure:
        """Draw the 10 largest loadings of each of the first two components.

        Returns
        -------
        matplotlib.figure.Figure
            The figure.
        """
        ratios = self.pca.explained_variance_ratio_
        return draw_loadings(self.pca.components_, ratios, self.D.columns, self._format_source())

    def plot_scores(self) -> AltTextFigure:
        """Draw at most 2,000 samples on the first two components, with names if there are few.

        Returns
        -------
        matplotlib.figure.Figure
            The figure.
        """
        ratios, indices, n = self.pca.explained_variance_ratio_, self._draw_samples(), len(self.D)
        title = f"{self._format_source()}: PCA of {n:,} samples"
        if len(indices) < n:
            title += f", of which a random {len(indices):,} are shown"
        scores = pd.DataFrame(self.scores[indices, :2], self.D.index[indices])
        return draw_scores(scores, ratios, self._get_labels(indices), title)

    def plot_embeddings(self) -> AltTextFigure:
        """Draw the first two coordinates of each embedding, with their trustworthiness.

        Returns
        -------
        matplotlib.figure.Figure
            The figure, which shows at most 2,000 distinct samples.
        """
        self._require_step("embed_samples")
        indices = self._draw_distinct_samples()
        D, neighbour_count = self.D.to_numpy()[indices], min(10, len(indices) // 3)
        panels = {}
        for name, embedding in self._embeddings.items():
            Z = embedding[indices, :2]
            panels[f"{name}: {trustworthiness(D, Z, n_neighbors=neighbour_count):.2f}"] = Z
        title = f"{self._format_source()}: each method, with its trustworthiness"
        return draw_embeddings(panels, self._get_labels(indices), title)

    def save_results(
        self, output_directory: str | Path, *, source: str | Path | None = None
    ) -> None:
        """Save ``coordinates`` and the figure of ``plot_scores``, and print their paths.

        For a file NAME.csv, they are NAME-coordinates.csv and NAME-pca.png, with NAME-key.txt if
        the figure has numbers for names that no font can draw. No file is overwritten: all get the
        same suffix, such as -2, if one exists with other content. If one cannot be written, then
        none is.

        Parameters
        ----------
        output_directory : str or Path
            The directory, which is created if necessary.
        source : str or Path, optional
            The file whose results the caller expects. Nothing is saved if it is not `path`.
        """
        if source is not None and Path(source) != self.path:
            raise ValueError(
                f"Nothing was saved: the results are for {str(self.path)!r}, not for "
                f"source={str(source)!r}. Run all the steps on that file."
            )
        contents = {"coordinates.csv": encode_table(self.coordinates)}
        figure = self.plot_scores()
        contents["pca.png"] = encode_figure(figure, "png", dpi=200)
        if figure.substitutes:
            contents["key.txt"] = f"{format_font_key(figure.substitutes)}\n".encode()
        directory, stem = Path(output_directory), self.path.stem
        for path in save_files({directory / f"{stem}-{name}": contents[name] for name in contents}):
            print("Saved", path.resolve())

    def _start_step(self, step: str) -> None:
        """Discard the results of `step` and all later steps, and require the earlier steps."""
        steps = list(STEP_RESULTS)
        index = steps.index(step)
        for later_step in steps[index:]:
            for name in STEP_RESULTS[later_step]:
                vars(self).pop(name, None)
        if index:
            self._require_step(steps[index - 1])

    def _require_step(self, last_step: str) -> None:
        """Raise an error that names the first incomplete step, up to `last_step`."""
        for step, names in STEP_RESULTS.items():
            if names[-1] not in vars(self):
                raise AttributeError(
                    f"The step {step} has not run, or has failed, for {self.path.name!r}. "
                    "Run the steps in order from there."
                )
            if step == last_step:
                return

    def _fit_nmf(self, method: Any) -> np.ndarray:
        if len(negative_features := self.features.columns[self.features.min() < 0]):
            raise ValueError(f"there are negative values in {listed(negative_features, 4)}.")
        return np.asarray(method.fit_transform(self._imputed.to_numpy()))

    def _fit_scores(self, name: str, method: Any) -> np.ndarray:
        """Embed distinct samples, since a sample's copy is not its neighbour. The rest get NaN."""
        indices, (n, score_count) = self._draw_distinct_samples(), self.scores.shape
        if len(indices) < MIN_NEIGHBOURHOOD_SAMPLES:
            raise ValueError(
                f"neighbourhoods need {MIN_NEIGHBOURHOOD_SAMPLES} distinct samples, "
                f"and there are {len(indices)}."
            )
        Z = np.asarray(method.fit_transform(self.scores[indices]))
        if len(indices) < self.distinct_count:
            print(f"{name} embeds only a random {len(indices):,} samples, and their copies.")
        if score_count < self._get_max_k():
            ratio = self.pca.explained_variance_ratio_.sum()
            print(f"{name} starts from {score_count} components, with {ratio:.0%} of the variance.")
        embedding = np.full((n, Z.shape[1]), np.nan, np.result_type(Z, np.float32))
        embedding[indices] = Z
        return embedding[self._first_occurrences]

    def _get_max_k(self) -> int:
        n, d = self.features.shape
        return min(n - 1, d)

    def _draw_samples(self) -> np.ndarray:
        return draw_subsample(np.arange(len(self.features)))

    def _draw_distinct_samples(self) -> np.ndarray:
        return draw_subsample(np.unique(self._first_occurrences))

    def _get_labels(self, indices: np.ndarray) -> pd.Series | None:
        labels = self.split.labels
        return None if labels is None else labels.iloc[self._row_indices[indices]]

    def _format_source(self) -> str:
        return captions([self.path.name], 32)[0]
