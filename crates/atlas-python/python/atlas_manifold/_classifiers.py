"""The estimators that stand in for SVC and LabelSpreading."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import numpy as np
import numpy.typing as npt
from scipy import sparse
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from . import _native
from ._base import AtlasEstimator, Estimator, FilePath
from ._convert import Data, Floats, Indices, label_text
from ._missing import with_none
from ._waiting import interruptibly


def encode(y: npt.ArrayLike, unlabelled: tuple[str, ...]) -> tuple[npt.NDArray[Any], Indices]:
    """The classes, and each row's place among them or -1."""
    labels = column_or_1d(with_none(y), warn=True)
    is_given = are_given(labels, unlabelled)
    # Objects get the type that they share once the unlabelled are gone.
    given = np.array(labels[is_given].tolist()) if labels.dtype == object else labels[is_given]
    check_classification_targets(given)
    codes = np.full(len(labels), -1, dtype=np.intp)
    classes, codes[is_given] = np.unique(given, return_inverse=True)
    if labels.dtype == object and classes.dtype.kind == "U":
        classes = classes.astype(object)
    return classes, codes


def are_given(labels: npt.NDArray[Any], unlabelled: tuple[str, ...]) -> npt.NDArray[np.bool_]:
    # Objects of mixed types cannot be sorted, so each is looked at.
    kinds, places = (
        (labels, np.arange(len(labels)))
        if labels.dtype == object
        else np.unique(labels, return_inverse=True)
    )
    return np.array([label_text(kind) not in unlabelled for kind in kinds], dtype=bool)[places]


def named_weights(
    weights: Mapping[Any, float], classes: npt.NDArray[Any]
) -> list[tuple[str, float]]:
    """As in scikit-learn, a weight may be for an absent class if all the present ones have one."""
    known = {label: label_text(label) for label in classes.tolist()}
    is_complete = all(label in weights for label in known)
    return [
        (known.get(label, str(label)), weight)
        for label, weight in weights.items()
        if label in known or not is_complete
    ]


def typed(names: list[str]) -> list[Any]:
    """The classes of a file, which holds their text, as booleans or whole numbers if all are."""
    if set(names) == {"False", "True"}:
        return [name == "True" for name in names]
    are_whole = all(name.removeprefix("-").isdecimal() and str(int(name)) == name for name in names)
    return [int(name) if are_whole else name for name in names]


class Classifier(ClassifierMixin, Estimator):
    _unlabelled: ClassVar[tuple[str, ...]] = ("",)

    def _rows_to_train(self, X: Data, atlas: AtlasEstimator | None) -> Any:
        if atlas is not None:
            check_is_fitted(atlas)
            atlas._like_training_rows(X)
        return self._training_rows(X)

    def _train(
        self,
        rows: Any,
        y: npt.ArrayLike,
        atlas: AtlasEstimator | None,
        graph: Data | None,
        extra: int = 0,
        **fixed: object,
    ) -> Self:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        classes, codes = encode(y, self._unlabelled)
        if len(codes) + extra != rows.shape[0]:
            raise ValueError(f"there are {len(codes)} labels for {rows.shape[0] - extra} rows")
        names = [label_text(label) for label in classes]
        if atlas is None:
            self._choose_columns(rows)
        else:
            self._columns = atlas._columns
        settings = {**self._settings(rows.shape[0], graph), **fixed}
        if isinstance(weights := settings.get("class_weight"), Mapping):
            settings["class_weight"] = named_weights(weights, classes)
        model = None if atlas is None else atlas._model
        codes = np.pad(codes, (0, extra), constant_values=-1)
        train = partial(_native.Predictor.train, self._native_rows(rows), names, codes, model)
        self._adopt(interruptibly(train, settings))
        self.classes_ = classes
        self._order = np.array([self.summary_["classes"].index(name) for name in names])
        return self

    def _adopt(self, predictor: _native.Predictor) -> None:
        self._predictor = predictor
        self._describe(predictor.summary())
        self.method_: str = self.summary_["method"]

    def predict_proba(self, X: Data) -> Floats:
        """For each row and each of `classes_`, a probability calibrated on held-out labels."""
        rows = self._rows(X)
        return self._predictor.probabilities(rows, self._job())[:, self._order]

    def predict(self, X: Data) -> npt.NDArray[Any]:
        """The class of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        classes: npt.NDArray[Any] = self.classes_[best]
        return classes

    def score(self, X: Data, y: npt.ArrayLike, sample_weight: npt.ArrayLike | None = None) -> float:
        """The share of the labelled rows whose class is right."""
        classes, codes = encode(y, self._unlabelled)
        predicted, is_given = self.predict(X), codes >= 0
        check_consistent_length(predicted, codes, sample_weight)
        weights = None if sample_weight is None else np.asarray(sample_weight)[is_given]
        truth = classes[codes[is_given]]
        return float(accuracy_score(truth, predicted[is_given], sample_weight=weights))

    def save(self, path: FilePath) -> None:
        """Write a classifier file, which the command line reads too."""
        check_is_fitted(self)
        self._predictor.save(path)

    @classmethod
    def load(cls, path: FilePath, **parameters: Any) -> Self:
        """A fitted estimator from a classifier file. Classes are booleans, integers or text."""
        loaded = cls(**parameters)
        loaded._adopt(_native.Predictor(Path(path).read_bytes()))
        names = typed(loaded.summary_["classes"])
        loaded.classes_, loaded._order = np.unique(names, return_index=True)
        return loaded._take_columns_from_summary()


@dataclass(kw_only=True, repr=False, eq=False)
class AtlasClassifier(Classifier):
    """A classifier on the atlas, which chooses its method and settings by cross-validation.

    Parameters
    ----------
    method : str, optional
        "atlas-rbf", "atlas-linear", "propagation", "nearest", "nearest-member", "rbf" or "linear".
    C : float, optional
        The SVM's cost of a row on the wrong side of the margin.
    class_weight : dict or "balanced", optional
        What each class's cost is multiplied by.
    gamma, sigma : float, optional
        Lengths in the data's units: over which a row's weight falls away from a chart, and in
        exp(-distance² / sigma²) within one. `SVC`'s gamma is 1 / sigma², and a `gamma` that is
        far too short for the data is refused unless `sigma` is given too.
    weights : {"normalised", "slides", "hard"}, optional
        How a row is weighted in each chart.
    nearest_charts, axes, whitening : int, int and float, optional
        How many charts a row is in, how many axes of each are used, and the power of its deviation
        that each coordinate is divided by.
    max_sweeps : int, optional
        The most sweeps of the SVM's solver.
    {fit parameters}
    classes_, method_ : ndarray and str
        The classes, and the method that was used.
    """

    method: str | None = None
    C: float | None = None
    class_weight: Mapping[Any, float] | Literal["balanced"] | None = None
    gamma: float | None = None
    sigma: float | None = None
    weights: Literal["normalised", "slides", "hard"] | None = None
    nearest_charts: int | None = None
    axes: int | None = None
    whitening: float | None = None
    max_sweeps: int | None = None

    def fit(
        self,
        X: Data,
        y: npt.ArrayLike,
        *,
        X_unlabeled: Data | None = None,
        atlas: AtlasEstimator | None = None,
        graph: Data | None = None,
    ) -> Self:
        """Learn from `X` and `y`. Rows without a label improve the atlas.

        Those are `X_unlabeled`, and rows whose label is missing or empty; -1 is a class.
        `atlas` is a fitted one to use, so that one serves many sets of labels. `graph` is as in
        `Atlas.fit`, over `X` and then `X_unlabeled`.
        """
        rows, extra = self._rows_to_train(X, atlas), 0
        if X_unlabeled is not None:
            more = self._like_training_rows(X_unlabeled)
            parts, extra = [rows, more], more.shape[0]
            is_sparse = any(map(sparse.issparse, parts))
            rows = (
                sparse.vstack(list(map(sparse.csr_array, parts))) if is_sparse else np.vstack(parts)
            )
        return self._train(rows, y, atlas, graph, extra)

    def decision_function(self, X: Data) -> Floats:
        """A score for each row and class; with two classes, one score that favours the second."""
        rows = self._rows(X)
        scores = self._predictor.scores(rows, self._job())[:, self._order]
        return (scores[:, 1] - scores[:, 0]) / 2 if len(self._order) == 2 else scores


class AtlasLabelPropagation(Classifier):
    """Spreads a few labels over all rows, without assuming that classes are equal in size.

    Parameters
    ----------
    {fit parameters}
    classes_ : ndarray
        The classes.
    transduction_, label_distributions_ : ndarray
        The class of each training row, and its probabilities.
    """

    _unlabelled = ("", "-1")

    def fit(
        self,
        X: Data,
        y: npt.ArrayLike,
        *,
        atlas: AtlasEstimator | None = None,
        graph: Data | None = None,
    ) -> Self:
        """Learn from `X` and `y`, in which -1 or a missing label means unlabelled.

        `atlas` and `graph` are as in `AtlasClassifier.fit`.
        """
        rows = self._rows_to_train(X, atlas)
        self._train(rows, y, atlas, graph, method="propagation")
        self.label_distributions_ = self.predict_proba(X)
        self.transduction_ = self.classes_[self.label_distributions_.argmax(axis=1)]
        return self
