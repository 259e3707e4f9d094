"""The estimators that stand in for Isomap and KNNImputer."""

import json
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from . import _native
from ._base import AtlasEstimator
from ._convert import Data, Floats
from ._missing import with_nan
from ._waiting import interruptibly


@dataclass(repr=False, eq=False)
class AtlasEmbedding(ClassNamePrefixFeaturesOutMixin, TransformerMixin, AtlasEstimator):
    """Flat coordinates for a manifold. Closed ones are cut open, and new rows keep the picture.

    Parameters
    ----------
    n_components : int, default=2
        The number of flat coordinates.
    {fit parameters}
    embedding_ : ndarray
        The coordinates of the training rows.
    isometric_, distortion_ : bool and float
        Whether the layout aims to keep distances, and their typical relative error.
    cuts_ : ndarray of shape (n_cuts, 2, n_components)
        For each seam that was cut, the two places that glue together.
    """

    n_components: int = field(default=2)

    def fit(self, X: Data, y: object = None, *, graph: Data | None = None) -> Self:
        """Fit the atlas as `Atlas.fit` does, and lay it out."""
        super().fit(X, graph=graph)
        self.embedding_ = self._place(X)
        return self

    def _adopt(self, model: _native.Model) -> Self:
        self._layout: _native.Embedding | None = interruptibly(
            model.embedding, self._job(n_components=self.n_components)
        )
        facts = json.loads(self._layout.summary())
        self._n_features_out: int = facts["components"]
        self.isometric_: bool = facts["isometric"]
        self.distortion_: float = facts["distortion"]
        self.cuts_ = np.reshape(
            [cut["sides"] for cut in facts["glue"]], (-1, 2, facts["components"])
        )
        super()._adopt(model).summary_.update(facts)
        return self

    def __getstate__(self) -> dict[str, Any]:
        # The layout follows from the atlas, and is made again when it is needed.
        state: dict[str, Any] = super().__getstate__()
        return {**state, "_layout": None} if "_layout" in state else state

    def _laid_out(self) -> _native.Embedding:
        check_is_fitted(self)
        if self._layout is None:
            self._layout = self._model.embedding(self._job(n_components=self._n_features_out))
        return self._layout

    def _place(self, X: Data) -> Floats:
        return self._laid_out().transform(self._rows(X), self._job())

    def transform(self, X: Data) -> Floats:
        """The flat coordinates of each row."""
        return self._place(X)

    def fit_transform(self, X: Data, y: object = None, *, graph: Data | None = None) -> Floats:
        """The same as `fit(X).transform(X)`."""
        return self.fit(X, graph=graph).embedding_.copy()

    def inverse_transform(self, X: Data) -> Floats:
        """The point of the manifold at each of these flat coordinates."""
        layout = self._laid_out()
        places = check_array(with_nan(X), dtype=np.float64, copy=True)
        return self._columns.widen(layout.inverse_transform(places, self._job()))


@dataclass(kw_only=True, repr=False, eq=False)
class AtlasImputer(OneToOneFeatureMixin, TransformerMixin, AtlasEstimator):
    """Fills each NaN from the manifold. No training row need be complete.

    A filled value stays non-negative, or 0 or 1, if its column was so in training.

    Parameters
    ----------
    keep_empty_features : bool, default=False
        Whether a column that had no values in training is kept, with 0 in its gaps. By default it
        is dropped, as in scikit-learn's imputers.
    {fit parameters}
    """

    keep_empty_features: bool = False

    def transform(self, X: Data) -> Floats:
        """The rows with each NaN filled, and all other cells as given."""
        filled = self._filled(X)
        kept: Floats = (
            np.nan_to_num(filled) if self.keep_empty_features else self._columns.narrow(filled)
        )
        return kept

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """The names of the columns that `transform` gives."""
        names = super().get_feature_names_out(input_features)
        return names if self.keep_empty_features else names[self._columns.used(len(names))]
