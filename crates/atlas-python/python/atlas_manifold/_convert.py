"""The forms in which the native module takes its arguments."""

from typing import Any, Protocol, TypeAlias

import numpy as np
import numpy.typing as npt
from scipy import sparse

from ._missing import is_missing

Floats: TypeAlias = npt.NDArray[np.float64]
Indices: TypeAlias = npt.NDArray[np.intp]
RandomState: TypeAlias = int | np.random.RandomState | np.random.Generator | None


class SparseMatrix(Protocol):
    def tocsr(self) -> Any: ...


Data: TypeAlias = npt.ArrayLike | SparseMatrix

# For scikit-learn's validation. These types are read in place, and Rust checks the values.
ARRAY_CHECKS: dict[str, Any] = {
    "accept_sparse": "csr",
    "dtype": [np.float64, np.float32, np.uint8],
    "ensure_all_finite": False,
}


def native_rows(rows: Any) -> object:
    """A validated array or CSR matrix."""
    if not sparse.issparse(rows):
        return rows if rows.flags.aligned else rows.copy()
    parts = (rows.indptr, np.uintp), (rows.indices, np.uint32), (rows.data, np.float64)
    return *(np.require(part, dtype, ["C", "A"]) for part, dtype in parts), rows.shape[1]


def seed_of(random_state: RandomState) -> object:
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(8))
    return random_state


def native_graph(graph: Any, rows: int) -> object:
    """The start of each row's neighbours, and all of them, nearest first."""
    if sparse.issparse(graph):
        graph = graph.tocsr()
        if graph.shape != (rows, rows):
            raise ValueError(f"the graph has shape {graph.shape}, and the data {rows} rows")
        counts = np.diff(graph.indptr)
        owners = np.repeat(np.arange(rows), counts)
        targets = graph.indices[np.lexsort((graph.data, owners))]
    else:
        lists = np.asarray(graph)
        # A square table is a matrix of weights or of 0 and 1, not one of row numbers.
        if lists.ndim != 2 or lists.dtype.kind not in "iu" or lists.shape[1] >= rows:
            raise ValueError("the graph must be a sparse matrix, or each row's neighbours by index")
        if lists.max(initial=0) >= rows:
            raise ValueError(f"the graph names row {lists.max()}, and the data has {rows} rows")
        counts, targets = (lists >= 0).sum(axis=1), lists[lists >= 0]
    return np.r_[0, np.cumsum(counts)].astype(np.uintp), targets.astype(np.uint32)


def label_text(label: object) -> str:
    """A label as the command line spells it: 3.0 is 3, and a missing one is empty."""
    # An array of text has "nan" where it was given NaN.
    if is_missing(label) or (isinstance(label, str) and label in ("nan", "NaN")):
        return ""
    if isinstance(label, float | np.floating) and label.is_integer():
        return str(int(label))
    return str(label)
