"""What all estimators share: the settings of a fit, validation, and model files."""

import json
import warnings
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _native
from ._columns import Columns, without_empty
from ._convert import ARRAY_CHECKS, Data, Floats, RandomState, native_graph, native_rows, seed_of
from ._missing import with_nan
from ._waiting import interruptibly, level_of_caller

FilePath: TypeAlias = str | PathLike[str]

FIT_PARAMETERS = """
    chart_dim : int, optional
        The dimension of the charts. By default it is estimated.
    n_neighbors : int, optional
        How many neighbours of a point must lie in its chart. By default it is chosen.
    chart_cost : float, optional
        The cost λ of a chart, in the data's squared units; higher gives fewer charts. By default
        it is chosen on held-out rows.
    smoothness, smoothness_neighbors : float and int, optional
        The Potts weight θ of Atlas+, and how many neighbours it joins.
    proposals, spare_axes : int, optional
        The number of charts at the start, and the most axes of a density beyond `chart_dim`.
    scale : {"auto", "none", "standard"}, optional
        Whether each column is divided by its spread. Results are in the data's own units.
    reduce : int, optional
        First reduce the rows to this many principal coordinates. Sparse input then stays sparse.
    recipe : {"auto", "paper"}, optional
        "paper" is the published algorithm with nothing added.
    exhaustive, max_rounds, tolerance : bool, int and float, optional
        Whether every point is offered to every chart, and when the fit ends.
    random_state : int, RandomState or Generator, optional
        Without one, the result is that of the command line's default seed.
    n_jobs : int, optional
        The number of threads, which changes no result. By default, and with -1, all cores.
    verbose : bool, optional
        Whether to print the progress.

    Attributes
    ----------
    summary_ : dict
        What was chosen and reached, as `atlas info --json` gives it.
    n_features_in_, feature_names_in_
        As in scikit-learn.
"""


# A dataclass, since scikit-learn needs every setting in each estimator's own signature.
@dataclass(kw_only=True, repr=False, eq=False)
class Estimator(BaseEstimator):
    chart_dim: int | None = None
    n_neighbors: int | None = None
    chart_cost: float | None = None
    smoothness: float | None = None
    smoothness_neighbors: int | None = None
    proposals: int | None = None
    spare_axes: int | None = None
    scale: Literal["auto", "none", "standard"] | None = None
    reduce: int | None = None
    recipe: Literal["auto", "paper"] | None = None
    exhaustive: bool = False
    max_rounds: int | None = None
    tolerance: float | None = None
    random_state: RandomState = None
    n_jobs: int | None = None
    verbose: int = 0

    _columns = Columns()
    # A file does not have the columns that were empty in training.
    _is_loaded = False

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls.__doc__:
            cls.__doc__ = cls.__doc__.replace("\n    {fit parameters}\n", FIT_PARAMETERS)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "summary_")

    def _training_rows(self, X: Data) -> Any:
        # A fit that fails must not leave the last one's model under the new columns.
        if self.__sklearn_is_fitted__():
            del self.summary_
        return validate_data(self, with_nan(X), ensure_min_samples=2, **ARRAY_CHECKS)

    def _like_training_rows(self, X: Data) -> Any:
        rows = with_nan(X)
        if self._is_loaded and np.ndim(rows) == 2 and np.shape(rows)[1] > self.n_features_in_:
            rows = without_empty(rows)
        return validate_data(self, rows, reset=False, **ARRAY_CHECKS)

    def _rows(self, X: Data) -> object:
        check_is_fitted(self)
        return self._native_rows(self._like_training_rows(X))

    def _native_rows(self, rows: Any) -> object:
        return native_rows(self._columns.narrow(rows))

    def _choose_columns(self, rows: Any) -> None:
        self._columns, self._is_loaded = Columns.with_values(rows), False
        if self._columns.empty:
            names = getattr(self, "feature_names_in_", np.arange(rows.shape[1]))
            empty = names[list(self._columns.empty)].tolist()
            message = f"these columns have no values, and are left out: {empty}"
            warnings.warn(message, stacklevel=level_of_caller())

    def _job(self, **more: object) -> dict[str, object]:
        return {"n_jobs": self.n_jobs, **more}

    def _settings(self, rows: int, graph: Data | None) -> dict[str, Any]:
        names = getattr(self, "feature_names_in_", None)
        return {
            **self.get_params(deep=False),
            "random_state": seed_of(self.random_state),
            "columns": None if names is None else list(names),
            "empty_columns": self._columns.empty,
            "graph": None if graph is None else native_graph(graph, rows),
        }

    def _describe(self, summary: str) -> None:
        self.summary_: dict[str, Any] = json.loads(summary)

    def _take_columns_from_summary(self) -> Self:
        self._is_loaded = True
        self.n_features_in_: int = self.summary_["features"]
        if self.summary_["columns"]:
            self.feature_names_in_ = np.array(self.summary_["columns"], dtype=object)
        return self


class AtlasEstimator(Estimator):
    """An estimator whose fitted part is an atlas."""

    _model: _native.Model

    def fit(self, X: Data, y: object = None, *, graph: Data | None = None) -> Self:
        """Fit the atlas. NaN marks a missing cell, and `y` is not used.

        `graph` gives each row's neighbours: a sparse matrix whose stored cells are distances, as
        from `kneighbors_graph`, or an array of row numbers, nearest first and padded with -1. With
        `n_neighbors`, only so many of each are used. Residuals stay Euclidean.
        """
        rows = self._training_rows(X)
        self._choose_columns(rows)
        fit = partial(_native.Model.fit, self._native_rows(rows))
        return self._adopt(interruptibly(fit, self._settings(rows.shape[0], graph)))

    def _adopt(self, model: _native.Model) -> Self:
        self._model = model
        self._describe(model.summary())
        self.chart_dim_: int = self.summary_["dim"]
        self.n_charts_: int = self.summary_["charts"]
        return self

    def _filled(self, X: Data) -> Floats:
        check_is_fitted(self)
        rows = self._like_training_rows(X)
        return self._columns.widen(self._model.impute(self._native_rows(rows), self._job()), rows)

    def save(self, path: FilePath) -> None:
        """Write the atlas as a model file, which the command line reads too."""
        check_is_fitted(self)
        self._model.save(path)

    @classmethod
    def load(cls, path: FilePath, **parameters: Any) -> Self:
        """A fitted estimator with the atlas in a model file.

        The file holds no `n_components` or `n_jobs`, so give those here.
        """
        loaded = cls(**parameters)._adopt(_native.Model(Path(path).read_bytes()))
        return loaded._take_columns_from_summary()
