"""Every spelling of "missing" in NumPy and pandas, as NaN in rows and as None in labels."""

from typing import Any

import numpy as np
import numpy.typing as npt


def is_missing(value: Any) -> bool:
    """None, and all that is not plainly equal to itself: NaN, NaT, `pd.NA` and `np.ma.masked`."""
    differs = value != value
    if isinstance(differs, bool | np.bool_):
        return value is None or bool(differs)
    return np.ndim(differs) == 0


def _cells(cells: npt.NDArray[Any]) -> npt.NDArray[Any]:
    if cells.dtype.kind in "mM":
        # One unit for all, since pandas picks a resolution for each column that it reads.
        if np.datetime_data(cells.dtype)[0] in ("Y", "M", "generic"):
            cells = cells.astype(f"{cells.dtype.kind}8[D]")
        unit, count = np.datetime_data(cells.dtype)
        tick = np.array(count, f"m8[{unit}]") / np.timedelta64(1, "ns")
        return np.where(np.isnat(cells), np.nan, tick * cells.astype(np.int64))
    if cells.dtype == object:
        return np.where(np.vectorize(is_missing, otypes=[bool])(cells), np.nan, cells)
    return cells


def _column(column: Any) -> npt.NDArray[Any]:
    if hasattr(column, "cat") and column.cat.categories.dtype.kind in "mM":
        column = column.astype(column.cat.categories.dtype)
    if (kind := column.dtype.kind) in "mM":
        # Arrow's dates have no unit.
        unit = getattr(getattr(column.dtype, "pyarrow_dtype", column.array), "unit", None)
        times = column if unit else column.astype("datetime64[s]")
        nothing = np.array("NaT", f"{kind}8[{unit or 's'}]")
        return _cells(times.to_numpy(nothing.dtype, na_value=nothing[()]))
    return _cells(column.to_numpy(object))


def _is_plain(dtype: Any) -> bool:
    """Whether validation does right by such a column. A sparse one may leave out its NaNs."""
    return dtype.kind in "biufc" and not is_missing(getattr(dtype, "fill_value", 0))


def with_nan(rows: Any) -> Any:
    """The rows with NaN in each missing cell, and times as nanoseconds. They are never changed."""
    if hasattr(rows, "isetitem"):
        odd = [at for at, dtype in enumerate(rows.dtypes) if not _is_plain(dtype)]
        rows = rows.copy(deep=False) if odd else rows
        for at in odd:
            rows.isetitem(at, _column(rows.iloc[:, at]))
        return rows
    if isinstance(rows, list | tuple):
        has_masks = any(isinstance(row, np.ma.MaskedArray) for row in rows)
        array = np.ma.array(rows) if has_masks else np.asarray(rows)
        # Text is left for validation to refuse.
        rows = rows if array.dtype.kind in "SU" else array
    if isinstance(rows, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(rows), np.nan, _cells(np.asarray(rows.data)))
    return _cells(rows) if isinstance(rows, np.ndarray) else rows


def with_none(labels: Any) -> npt.NDArray[Any]:
    """The labels as an array, of objects if that is needed to hold the missing ones."""
    if isinstance(labels, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(labels), np.array(None), labels.data.astype(object))
    # Beside a missing one, True and 1 would become 1.0, and NaN among text the class "nan".
    if hasattr(labels, "isna") and np.any(labels.isna()):
        return np.asarray(labels.astype(object))
    array = np.asarray(labels)
    if array.dtype.kind == "T":
        return array.astype(object)
    may_be_changed = array.dtype.kind in "Uf" and not hasattr(labels, "dtype")
    return np.asarray(labels, dtype=object) if may_be_changed else array
