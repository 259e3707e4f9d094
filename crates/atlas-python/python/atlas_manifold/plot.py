"""Pictures with matplotlib. Each is drawn on `ax`, or on a new figure, and returns the axes."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import numpy.typing as npt
from matplotlib.collections import LineCollection
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.utils.validation import check_is_fitted

from ._atlas import Atlas
from ._convert import Data, Floats, label_text
from ._missing import with_nan, with_none
from ._transformers import AtlasEmbedding
from .mocap import Recording

__all__ = ["chart_graph", "charts", "embedding", "energy", "pose"]

_MOST_IN_LEGEND = 20


def _axes(ax: Any, dim: int = 2) -> Any:
    return ax or plt.figure().add_subplot(projection="3d" if dim == 3 else None)


def _seen(points: Floats, most: int) -> Floats:
    """The points in two to `most` dimensions."""
    if points.shape[1] > most and len(points) > most:
        points = PCA(most, random_state=0).fit_transform(points)
    return np.pad(points[:, :most], ((0, 0), (0, max(0, 2 - points.shape[1]))))


def charts(atlas: Atlas, X: Data, ax: Any = None) -> Any:
    """The rows coloured by chart, on their principal axes if they have too many columns."""
    points = _seen(
        atlas._columns.narrow(atlas.impute(X)), 3 if ax is None or ax.name == "3d" else 2
    )
    ax = _axes(ax, points.shape[1])
    ax.scatter(*points.T, c=atlas.predict(X) % 20, cmap="tab20", s=6)
    return ax


def chart_graph(atlas: Atlas, ax: Any = None) -> Any:
    """The charts at their origins, sized by their members and joined where they overlap."""
    ax, parts = _axes(ax), atlas.charts()
    places = _seen(atlas._columns.narrow(np.array([chart.origin for chart in parts])), 2)
    links = np.transpose(sparse.triu(atlas.chart_graph()).nonzero())
    ax.add_collection(LineCollection(list(places[links]), colors="0.8", zorder=0))
    sizes = np.array([len(chart.members) for chart in parts])
    ax.scatter(*places.T, s=100 * sizes / sizes.max(), c=np.arange(len(parts)) % 20, cmap="tab20")
    return ax


def embedding(
    model: AtlasEmbedding,
    X: Data | None = None,
    *,
    color: npt.ArrayLike | None = None,
    ax: Any = None,
) -> Any:
    """The layout of `X` or of the training rows, with a cross on each side of each cut.

    `color` has a measurement or a label for each row.
    """
    check_is_fitted(model)
    ax = _axes(ax)
    places = model.embedding_ if X is None else np.asarray(model.transform(X))
    x, y = _seen(places[:, :2], 2).T
    values = np.zeros(len(x)) if color is None else np.asarray(with_nan(color))
    if values.dtype.kind in "fiu" and (color is None or len(np.unique(values)) > _MOST_IN_LEGEND):
        ax.scatter(x, y, c=values, s=6)
    else:
        names, codes = np.unique(
            [label_text(value) for value in with_none(color)], return_inverse=True
        )
        dots = ax.scatter(x, y, c=codes % 20, cmap="tab10" if len(names) <= 10 else "tab20", s=6)
        if len(names) <= _MOST_IN_LEGEND:
            legend = ax.legend(dots.legend_elements(num=None)[0], list(names))
            plt.setp(legend.get_texts(), parse_math=False)
    sides = model.cuts_.reshape(-1, places.shape[1])
    ax.scatter(*_seen(sides[:, :2], 2).T, c="black", marker="x", s=16)
    ax.set_aspect("equal")
    return ax


def energy(atlas: Atlas | AtlasEmbedding, ax: Any = None) -> Any:
    """The energy after each round of the fit."""
    check_is_fitted(atlas)
    ax = _axes(ax)
    ax.plot([step["energy"] for step in atlas.summary_["history"]], marker="o")
    ax.set(xlabel="round", ylabel="energy")
    return ax


def pose(recording: Recording, frame: int = 0, ax: Any = None) -> Any:
    """One frame as a stick figure, with Y up."""
    points = recording.points[frame]
    points = points[:, [2, 0, 1]] if points.shape[1] == 3 else points
    ax = _axes(ax, points.shape[1])
    for bone in recording.bones:
        ax.plot(*points[list(bone)].T, color="0.3")
    ax.scatter(*points.T, s=12)
    ax.set_aspect("equal")
    return ax
