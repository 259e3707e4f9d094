"""Tables as Spark and Cell Ranger write them."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import scipy.io
from scipy import sparse

VECTOR = pa.struct(
    [
        pa.field("type", pa.int8(), nullable=False),
        ("size", pa.int32()),
        ("indices", pa.list_(pa.int32())),
        ("values", pa.list_(pa.float64())),
    ]
)


def spark_vectors(rows):
    def vector(number, row):
        if row is None or number % 3 == 2:
            return row if row is None else {"type": 1, "values": row}
        return {
            "type": 0,
            "size": len(row),
            "indices": np.flatnonzero(row),
            "values": row[row != 0],
        }

    return pa.array([vector(number, row) for number, row in enumerate(rows)], VECTOR)


def parts(rows):
    """Twelve parts, of which one is empty and one has its columns backwards."""
    frame = pd.DataFrame(rows).rename(columns=lambda name: f"p{name}" if name != "kind" else name)
    Path("data").mkdir()
    ends = [0, 0, *np.linspace(9, len(frame), 11).astype(int)]
    for number in range(12):
        part = frame.iloc[ends[number] : ends[number + 1], :: -1 if number == 5 else 1]
        part.to_parquet(f"data/part.{number}.parquet")
    for name in ("_SUCCESS", ".part.0.parquet.crc"):
        Path("data", name).touch()
    frame.to_parquet("data/_metadata")


def tenx(rows, genes=None):
    Path("data").mkdir()
    genes = genes or [f"G{at}" for at in range(rows.shape[1])]
    with gzip.open("data/matrix.mtx.gz", "wb") as file:
        scipy.io.mmwrite(file, sparse.coo_array(rows.T))
    lists = {
        "features": [f"ENSG{at}\t{gene}\tGene Expression" for at, gene in enumerate(genes)],
        "barcodes": [f"AAAC{row}-1" for row in range(len(rows))],
    }
    for name, lines in lists.items():
        Path(f"data/{name}.tsv.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
