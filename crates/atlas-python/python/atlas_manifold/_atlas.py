"""The atlas itself, and its kernel."""

from typing import Any, Literal, NamedTuple

import numpy as np
import numpy.typing as npt
from scipy import sparse
from sklearn.base import DensityMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from ._base import AtlasEstimator
from ._convert import (
    ARRAY_CHECKS,
    Data,
    Floats,
    Indices,
    RandomState,
    label_text,
    seed_of,
)
from ._missing import with_nan, with_none
from ._report import Report


class Chart(NamedTuple):
    """One flat piece of the manifold."""

    origin: Floats
    """The mean of its members."""
    basis: Floats
    """Its axes, one a row. They are orthonormal, in standardised columns if those were used."""
    deviations: Floats
    """The standard deviation of its points along each axis."""
    members: Indices
    """The training rows in it: its interior and their neighbours."""


class Located(NamedTuple):
    """Each row's most probable chart, its squared distance from it, and its coordinates in it."""

    charts: Indices
    residuals: Floats
    coordinates: Floats


class Path(NamedTuple):
    """Points at equal steps along the manifold, and the length of their curve."""

    points: Floats
    length: float


class Atlas(OneToOneFeatureMixin, TransformerMixin, DensityMixin, AtlasEstimator):
    """A manifold as overlapping affine charts. As a step of a pipeline, it denoises.

    Parameters
    ----------
    {fit parameters}
    chart_dim_, n_charts_ : int
        The dimension and the number of the charts.
    """

    def locate(self, X: Data) -> Located:
        """Where each row lies on the atlas."""
        rows = self._rows(X)
        found = self._model.locate(rows, self._job())
        return Located(found[:, 0].astype(np.intp), found[:, 1], found[:, 2:])

    def predict(self, X: Data) -> Indices:
        """The most probable chart of each row."""
        return self.locate(X).charts

    def local_coordinates(self, X: Data) -> Floats:
        """The coordinates of each row in its most probable chart."""
        return self.locate(X).coordinates

    def denoise(self, X: Data) -> Floats:
        """Each row moved onto the manifold: the expected point without its noise."""
        rows = self._rows(X)
        return self._columns.widen(self._model.denoise(rows, self._job()))

    def transform(self, X: Data) -> Floats:
        """The same as `denoise`, following `set_output`."""
        return self.denoise(X)

    def impute(self, X: Data) -> Floats:
        """The rows with each NaN filled, and all other cells as given."""
        return self._filled(X)

    def score_samples(self, X: Data) -> Floats:
        """The log-likelihood of each row's given cells. Low means outlier."""
        rows = self._rows(X)
        return self._model.score(rows, self._job()).ravel()

    def score(self, X: Data, y: object = None) -> float:
        """The mean log-likelihood, by which `GridSearchCV` compares atlases."""
        return float(self.score_samples(X).mean())

    def sample(
        self, n_samples: int = 1, *, noise: bool = True, random_state: RandomState = None
    ) -> Floats:
        """Random points from the atlas, with or without the noise around the manifold.

        `random_state` defaults to the estimator's own, so that equal calls give equal points.
        """
        check_is_fitted(self)
        seed = seed_of(self.random_state if random_state is None else random_state)
        job = self._job(n_samples=n_samples, noise=noise, random_state=seed)
        return self._columns.widen(self._model.sample(job))

    def path(self, start: Data, end: Data, steps: int | None = None) -> Path:
        """A smooth shortest path between two rows, each first moved onto the manifold."""
        check_is_fitted(self)
        ends = np.vstack([self._one_row(start), self._one_row(end)])
        if ends.shape[1] != self.n_features_in_:
            raise ValueError(f"the ends have {ends.shape[1]} features, not {self.n_features_in_}")
        points, length = self._model.path(self._native_rows(ends), self._job(steps=steps))
        return Path(self._columns.widen(points), length)

    def _one_row(self, row: Any) -> Any:
        row = row.to_frame().T if hasattr(row, "to_frame") else row
        if hasattr(row, "columns"):
            row = self._like_training_rows(row)
        cells: Any = row.toarray() if sparse.issparse(row) else with_nan(row)
        return np.ravel(check_array(np.reshape(cells, (1, -1)), **ARRAY_CHECKS))

    def charts(self) -> list[Chart]:
        """The charts, in the order that `predict` numbers them."""
        check_is_fitted(self)
        widen = self._columns.widen
        return [
            Chart(
                widen(origin.ravel()),
                widen(basis, 0.0),
                deviations.ravel(),
                members.ravel().astype(np.intp),
            )
            for origin, basis, deviations, members in self._model.charts(self._job())
        ]

    def interior_charts(self) -> Indices:
        """For each training row, the chart whose interior holds it."""
        check_is_fitted(self)
        return self._model.interior_charts().ravel()

    def chart_graph(self) -> Any:
        """A symmetric `csr_array` with the number of members that each two charts share."""
        check_is_fitted(self)
        first, second, shared = self._model.overlaps().astype(np.int32).T
        upper = sparse.csr_array((shared, (first, second)), shape=(self.n_charts_, self.n_charts_))
        return upper + upper.T

    def report(
        self,
        X: Data,
        labels: npt.ArrayLike | None = None,
        *,
        image_shape: tuple[int, int] | None = None,
        title: str = "Atlas",
    ) -> Report:
        """A page about the atlas and these rows, which a notebook shows inline."""
        rows = self._rows(X)
        texts = None if labels is None else list(map(label_text, with_none(labels).ravel()))
        settings = self._job(labels=texts, image_shape=image_shape, title=title)
        return Report(self._model.report(rows, settings))


def chart_kernel(
    X: Data,
    Y: Data | None = None,
    *,
    atlas: AtlasEstimator,
    local: Literal["rbf", "linear"] | None = None,
    weights: Literal["normalised", "slides", "hard"] | None = None,
    nearest_charts: int | None = None,
    axes: int | None = None,
    whitening: float | None = None,
    gamma: float | None = None,
    sigma: float | None = None,
) -> npt.NDArray[np.float32]:
    """The kernel of each row of `X` with each of `Y`, for `SVC(kernel="precomputed")`.

    `Y` is the training rows, and defaults to `X`. The lengths `gamma` and `sigma` default to ones
    that suit `Y`, so the matrices for training and for prediction agree. `local` is the kernel
    within a chart; the other settings are those of `AtlasClassifier`.
    """
    rows = atlas._rows(X)
    settings = atlas._job(
        local=local,
        weights=weights,
        nearest_charts=nearest_charts,
        axes=axes,
        whitening=whitening,
        gamma=gamma,
        sigma=sigma,
    )
    return atlas._model.kernel(rows, rows if Y is None else atlas._rows(Y), settings)
