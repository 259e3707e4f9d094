"""Reading and writing files, beside the usual library for each format."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from . import datasets
from .harness import atlas, library, show_times, timed


def reading() -> None:
    import pandas as pd
    from scipy.io import mmread, mmwrite
    from scipy.sparse import coo_array
    from sklearn.datasets import dump_svmlight_file, load_svmlight_file

    def compare(name: str, file: str, peer: str, read: Callable[[str], Any]) -> None:
        label = f"{name}, {Path(file).stat().st_size / 1e6:.0f} MB"
        show_times(label, library(f"read {file}"), peer, timed(lambda: read(file), repeats=3)[0])

    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400_000, 25))).add_prefix("c")
    pixels = np.rint(255 * datasets.mnist()[:30_000]).astype(int)
    for name, table in {
        "CSV of floats": frame,
        "CSV of pixels": pd.DataFrame(pixels).add_prefix("c"),
    }.items():
        table.to_csv("table.csv", index=False)
        compare(name, "table.csv", "pandas", pd.read_csv)
        compare(
            name, "table.csv", "pandas on PyArrow", lambda file: pd.read_csv(file, engine="pyarrow")
        )
    frame.to_parquet("table.parquet")
    compare("Parquet", "table.parquet", "pandas", pd.read_parquet)
    frame[:20_000].to_excel("table.xlsx", index=False)
    compare("XLSX", "table.xlsx", "pandas", pd.read_excel)
    compare(
        "XLSX",
        "table.xlsx",
        "pandas on calamine",
        lambda file: pd.read_excel(file, engine="calamine"),
    )
    dump_svmlight_file(pixels, pixels[:, 400], "table.svm")
    compare("LIBSVM", "table.svm", "scikit-learn", load_svmlight_file)
    mmwrite("table.mtx", coo_array(pixels))
    compare("Matrix Market", "table.mtx", "SciPy", lambda file: mmread(file).tocsr())


def writing() -> None:
    import pandas as pd

    words = "generate sphere --points 100000 --ambient 25 --noise 0.1 -o"
    atlas(f"{words} table.npy")
    frame = pd.DataFrame(np.load("table.npy"))
    theirs = timed(lambda: frame.to_csv("table.csv", index=False), repeats=2)[0]
    show_times(
        "CSV of floats, with making them",
        atlas(f"{words} table.csv", repeats=2).seconds,
        "pandas",
        theirs,
    )


COMPARISONS = {"reading": reading, "writing": writing}
