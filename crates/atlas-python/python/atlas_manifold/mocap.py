"""3D human motion from 2D points. Lengths are in centimetres, and NaN marks a hidden joint."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import numpy.typing as npt
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from . import _native
from ._base import FilePath
from ._convert import Floats, RandomState, seed_of
from ._missing import with_nan
from ._report import Report
from ._waiting import interruptibly

__all__ = [
    "MotionModel",
    "Reconstruction",
    "Recording",
    "make_walk",
    "project",
    "read_motion",
    "read_tracks",
    "write_motion",
]


@dataclass(frozen=True, eq=False)
class Recording:
    """Joints over time, in space or in an image."""

    points: Floats = field(repr=False)
    """Frames × joints × 3, or × 2."""
    joints: Sequence[str] | None = None
    """The joints' names. Without them, joints are matched by their order."""
    bones: Sequence[Sequence[int]] = field(default=(), repr=False)
    """Pairs of joints, the parent first."""
    rate: float | None = None
    """The frames a second."""


Points: TypeAlias = Recording | npt.ArrayLike
Up: TypeAlias = Literal["x", "y", "z", "-x", "-y", "-z"] | None


def _parts(given: Points, axes: int) -> object:
    recording = given if isinstance(given, Recording) else Recording(with_nan(given))
    points = np.require(with_nan(recording.points), np.float64, "A")
    if points.ndim != 3 or points.shape[2] != axes:
        raise ValueError(f"the shape is {points.shape}, where frames × joints × {axes} is needed")
    names = None if recording.joints is None else list(recording.joints)
    return (
        points.reshape(len(points), points.shape[1] * axes),
        names,
        list(recording.bones),
        recording.rate,
    )


def _recording(parts: "_native._Recording") -> Recording:
    values, names, bones, rate = parts
    return Recording(values.reshape(len(values), len(names), -1), names, bones, rate)


def read_motion(
    path: FilePath, *, skeleton: FilePath | None = None, unit: str | float | None = None
) -> Recording:
    """Read an AMC, BVH, C3D, TRC, NPY or CSV file, on its own axes."""
    return _recording(_native.read_motion(path, {"skeleton": skeleton, "unit": unit}))


def read_tracks(path: FilePath) -> Recording:
    """Read image points from an array or a table."""
    return _recording(_native.read_tracks(path, {}))


def write_motion(motion: Points, path: FilePath) -> None:
    """Write an NPY, CSV, TSV or TRC file."""
    _native.write_motion(_parts(motion, 3), path, {})


def project(motion: Points, view: tuple[float, float], *, up: Up = None) -> Recording:
    """The image in an orthographic camera with this azimuth and elevation, in degrees."""
    return _recording(_native.project(_parts(motion, 3), {"view": view, "up": up}))


def make_walk(frames: int, *, random_state: RandomState = None) -> Recording:
    """A generated walk. Each seed gives another build and gait."""
    return _recording(_native.walk({"frames": frames, "random_state": seed_of(random_state)}))


class Reconstruction:
    """The lifted `motion`, with Y up, and in `summary` the view, scale and noise that were used."""

    def __init__(self, found: _native.Reconstruction) -> None:
        self._found = found
        self.motion = _recording(found.motion())
        self.summary: dict[str, Any] = json.loads(found.summary())

    def error(self, truth: Points, *, up: Up = None) -> float | None:
        """The mean over frames of the root mean square error, if any frame can be compared."""
        return self._found.error(_parts(truth, 3), {"up": up})

    def report(self, truth: Points | None = None, *, up: Up = None) -> Report:
        """A page that plays the result beside its input, which a notebook shows inline."""
        return Report(self._found.report(None if truth is None else _parts(truth, 3), {"up": up}))


@dataclass(kw_only=True, repr=False, eq=False)
class MotionModel(BaseEstimator):
    """An atlas of poses, which gives an image its depth.

    The parameters are the options of `atlas mocap fit`. `up` and `unit` describe the recordings; by
    default they follow from how the body stands and how large it is.
    """

    chart_dim: int | None = None
    n_neighbors: int | None = None
    chart_cost: float | None = None
    recipe: Literal["auto", "paper"] | None = None
    keep_heading: bool = False
    one_sided: bool = False
    up: Up = None
    unit: str | float | None = None
    random_state: RandomState = None
    n_jobs: int | None = None
    verbose: int = 0

    def fit(self, motions: Recording | Floats | Sequence[Points]) -> Self:
        """Learn from one recording or several. The first says which joints there are."""
        is_one = isinstance(motions, Recording) or getattr(motions, "ndim", None) == 3
        several: Any = [motions] if is_one else motions
        settings = {**self.get_params(), "random_state": seed_of(self.random_state)}
        return self._adopt(
            interruptibly(
                partial(_native.MotionModel.fit, [_parts(motion, 3) for motion in several]),
                settings,
            )
        )

    def _adopt(self, model: _native.MotionModel) -> Self:
        self._model = model
        self.summary_: dict[str, Any] = json.loads(model.summary())
        return self

    def reconstruct(
        self,
        tracks: Points,
        view: tuple[float, float] | Literal["auto"],
        *,
        heading: float | None = None,
        scale: float | Literal["auto"] | None = None,
        image_y: Literal["up", "down"] | None = None,
        noise: float | None = None,
        smooth: bool = False,
        method: Literal["posterior", "charts", "pca", "knn"] | None = None,
        least_squares: bool = False,
        dim: int | None = None,
        n_neighbors: int | None = None,
    ) -> Reconstruction:
        """Lift one person's image points. The keywords are those of `atlas mocap reconstruct`."""
        check_is_fitted(self)
        camera = {
            "view": view,
            "heading": heading,
            "scale": scale,
            "image_y": image_y,
            "noise": noise,
        }
        solver = {
            "method": method,
            "least_squares": least_squares,
            "dim": dim,
            "n_neighbors": n_neighbors,
        }
        settings = {**camera, **solver, "smooth": smooth, "n_jobs": self.n_jobs}
        return Reconstruction(self._model.reconstruct(_parts(tracks, 2), settings))

    def save(self, path: FilePath) -> None:
        """Write a model file, which the command line reads too."""
        check_is_fitted(self)
        self._model.save(path)

    @classmethod
    def load(cls, path: FilePath, **parameters: Any) -> Self:
        """A fitted model from a file."""
        return cls(**parameters)._adopt(_native.MotionModel(Path(path).read_bytes()))
