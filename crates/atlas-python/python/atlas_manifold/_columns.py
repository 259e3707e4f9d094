"""Columns without a single value, which a fit leaves out and its answers put back."""

from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
from scipy import sparse

from ._convert import Floats, Indices


class Columns(NamedTuple):
    """The training columns that the model lacks."""

    empty: tuple[int, ...] = ()

    @classmethod
    def with_values(cls, rows: Any) -> "Columns":
        def is_nan(part: Any) -> npt.NDArray[np.bool_]:
            cells: Floats = part.toarray() if sparse.issparse(part) else part
            return np.isnan(cells)

        # The first row clears most columns, at no cost.
        suspects = np.flatnonzero(is_nan(rows[:1]))
        empty = suspects[is_nan(rows[:, suspects]).all(axis=0)]
        if len(empty) == rows.shape[1]:
            raise ValueError("every cell is missing")
        return cls(tuple(empty.tolist()))

    def used(self, count: int) -> Indices:
        return np.delete(np.arange(count), self.empty) if self.empty else np.arange(count)

    def narrow(self, rows: Any) -> Any:
        return rows[:, self.used(rows.shape[1])] if self.empty else rows

    def widen(self, points: Floats, others: Any = np.nan) -> Floats:
        """Points of the model in all columns, with the cells of `others` in those that it lacks."""
        if not self.empty:
            return points
        wide = np.empty((*points.shape[:-1], points.shape[-1] + len(self.empty)))
        wide[:] = others.toarray() if sparse.issparse(others) else others
        wide[..., self.used(wide.shape[-1])] = points
        return wide


def without_empty(rows: Any) -> Any:
    """A frame or an array, less its columns of NaN alone."""
    if hasattr(rows, "dropna"):
        return rows.dropna(axis=1, how="all")
    is_floats = isinstance(rows, np.ndarray) and rows.dtype.kind == "f"
    return Columns.with_values(rows).narrow(rows) if is_floats else rows
