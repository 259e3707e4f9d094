"""The command reads the files that Python's libraries write, and they read what it writes."""

import bz2
import csv
import decimal
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.io
import zstandard
from PIL import Image
from scipy import sparse
from sklearn.datasets import dump_svmlight_file
from writers import parts, spark_vectors, tenx

from atlas_manifold import Atlas


def parquet(rows, kind, **options):
    columns = {
        f"p{at}": pa.array(column.astype(int).tolist()).cast(kind)
        for at, column in enumerate(rows.T)
    }
    pq.write_table(pa.table(columns), "data", **options)


def decimals(rows):
    cents = [[decimal.Decimal(f"{cell:.2f}") for cell in column] for column in rows.T]
    pq.write_table(pa.table({f"p{at}": column for at, column in enumerate(cents)}), "data")


def named(rows):
    return pd.DataFrame(rows, index=[f"cell{row}" for row in range(len(rows))]).add_prefix("p")


def saved(save, *arguments, **options):
    with open("data", "wb") as file:
        save(file, *arguments, **options)


def images(rows, extension, mode):
    Path("data").mkdir()
    for number, row in enumerate(rows):
        image = Image.fromarray(row.reshape(8, 8).astype("u1")).convert(mode)
        image.save(f"data/image{number}.{extension}")


def packed(rows, compress):
    text = pd.DataFrame(rows).add_prefix("p").to_csv(index=False).encode()
    Path("data").write_bytes(compress(text[:999]) + compress(text[999:]))


IMAGE_MODES = {
    "png": ["L", "P", "RGBA"],
    "PGM": ["L"],
    "bmp": ["L", "RGB"],
    "gif": ["L"],
    "tiff": ["L", "P", "F", "I"],
}

# How each is written, and what follows its name on the command line.
FORMS = {
    "libsvm": (lambda x: dump_svmlight_file(x, x[:, 5], "data", zero_based=False), ""),
    "market": (lambda x: saved(scipy.io.mmwrite, sparse.coo_array(x.astype(int))), ""),
    "market-genes": (lambda x: saved(scipy.io.mmwrite, sparse.csr_array(x.T)), " --transpose"),
    "npz": (lambda x: saved(np.savez_compressed, y=x[0], x=x.reshape(-1, 8, 8)), ":x"),
    "npz-sparse": (lambda x: saved(sparse.save_npz, sparse.csc_matrix(x.astype("f4"))), ""),
    "mat": (lambda x: saved(scipy.io.savemat, {"s": {"a": "b"}, "fea": x.astype("i2")}), ":fea"),
    "mat-axes": (
        lambda x: saved(scipy.io.savemat, {"x": x.reshape(-1, 4, 2, 8)}, do_compression=True),
        "",
    ),
    "mat-sparse": (lambda x: saved(scipy.io.savemat, {"x": sparse.csc_array(x.T)}), " --transpose"),
    "parquet": (lambda x: named(x).assign(day=pd.Timestamp(0)).to_parquet("data"), ""),
    "parquet-groups": (
        lambda x: parquet(x, pa.uint32(), row_group_size=70, compression="zstd"),
        "",
    ),
    "parquet-halves": (lambda x: parquet(x, pa.float16(), compression="gzip"), ""),
    "parquet-decimals": (decimals, ""),
    "parquet-lists": (
        lambda x: pd.DataFrame({"v": list(x)}).to_parquet("data", compression="lz4"),
        "",
    ),
    "genes": (lambda x: named(x).T.to_csv("data", sep="\t"), " --transpose"),
    "excel": (
        lambda x: named(x).to_csv(
            "data", sep=";", decimal=",", encoding="utf-16", lineterminator="\r\n"
        ),
        "",
    ),
    "r": (
        lambda x: named(x).to_csv("data", sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC),
        "",
    ),
    "bzip2": (lambda x: packed(x, bz2.compress), ""),
    "zstd": (lambda x: packed(x, zstandard.compress), ""),
    **{
        f"{kind}-{mode}": (lambda x, kind=kind, mode=mode: images(x, kind, mode), "")
        for kind, modes in IMAGE_MODES.items()
        for mode in modes
    },
    "xlsx": (lambda x: saved(named(x).to_excel), ""),
    "parquet-parts": (parts, ""),
    "spark": (lambda x: pq.write_table(pa.table({"v": spark_vectors(x)}), "data"), ""),
    "10x": (tenx, ""),
}


@pytest.fixture(scope="module")
def expected(digits):
    rows = digits[0][:200] + np.eye(200, 64)
    return rows, {
        reduce: Atlas(reduce=reduce).fit(rows).score_samples(rows) for reduce in (None, 9)
    }


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_result_of_the_array(command, expected, form):
    (rows, scores), (write, rest) = expected, FORMS[form]
    write(rows)
    command(f"fit data{rest} -o model")
    command(f"score model data{rest} -o scores.npy")
    assert np.array_equal(np.load("scores.npy").ravel(), scores[None])
    piped = Path("data").is_file() and not rest.startswith(":")
    command(
        f"fit {'-' if piped else 'data'}{rest} -o model --reduce 9",
        input=Path("data").read_bytes() if piped else None,
    )
    assert np.array_equal(Atlas.load("model")._model.score(rows, {}).ravel(), scores[9])


@pytest.mark.parametrize("symmetry", ["symmetric", "skew-symmetric"])
@pytest.mark.parametrize("layout", [np.asarray, sparse.coo_array])
def test_a_mirrored_matrix_is_read_whole(command, symmetry, layout):
    lower = np.tril(np.random.default_rng(0).integers(3, size=(12, 12)), -1)
    matrix = lower + lower.T + np.eye(12) if symmetry == "symmetric" else lower - lower.T
    saved(scipy.io.mmwrite, layout(matrix), symmetry=symmetry)
    command("fit data -o model")
    command("impute model data -o same.npy")
    assert np.array_equal(np.load("same.npy"), matrix)


def test_subfolders_are_classes_and_sizes_are_evened_out(command, digits):
    for number, (row, digit) in enumerate(zip(*digits, strict=True)):
        Path(f"images/d{digit}").mkdir(parents=True, exist_ok=True)
        image = Image.fromarray((15 * row).reshape(8, 8).astype("u1")).resize([16 + number % 3] * 2)
        image.convert("RGB" if number % 2 else "L").save(f"images/d{digit}/{number}.jpg")
    Path("images/notes.txt").touch()
    command.refuses("train images -o classifier", "--resize")
    assert command.summary("train images --resize 6x5 -o classifier")["features"] == 30
    assert command.summary("predict classifier images --id-column file -o out.csv")["error"] < 0.01
    assert pd.read_csv("out.csv").iloc[1].tolist() == ["d0/10.jpg", "d0"]
    command.refuses("predict classifier images --resize 5x6", "images of 6x5")
    command.refuses("fit images --resize 8 -o images/d0/0.jpg", "would overwrite", status=2)
    image.save("images/d4/stack.tiff", save_all=True, append_images=[image])
    command.refuses("fit images --resize 8 -o model", "several pages")
    Path("images/d3/broken.png").write_bytes(b"\x89PNG")
    command.refuses("fit images --resize 8 -o model", "d3/broken.png")


def test_labels_come_with_libsvm_or_from_any_array(command, digits):
    rows, labels = digits
    dump_svmlight_file(rows, labels, "digits.svm")
    scipy.io.savemat("digits.mat", {"fea": rows, "gnd": labels})
    pd.DataFrame({"digit": labels.astype(str)}, index=3 * np.arange(600) ** 2).to_parquet("labels")
    command("train digits.svm -o classifier")
    assert command.summary("predict classifier digits.svm -o out.csv")["labelled"] == 600
    command("train digits.mat:fea --labels digits.mat:gnd -o classifier")
    assert (
        command.summary("predict classifier digits.mat:fea --labels labels -o out.csv")["error"]
        < 0.01
    )
    command.refuses("fit digits.mat -o model", '["fea", "gnd"]')
    command.refuses("fit digits.mat:fea -o digits.mat", "would overwrite", status=2)


@pytest.mark.parametrize("kind", ["U", ">U7", "S"])
def test_labels_may_be_an_array_of_strings(command, roll, kind):
    names = np.where(roll[:, 0] > 0, "right", "left" if kind == "S" else "gauché")
    np.save("rows.npy", roll)
    np.save("labels.npy", names.astype(kind))
    command("train rows.npy --labels labels.npy --method nearest -o model")
    assert command("predict model rows.npy").split() == ["class", *names]
    np.savez_compressed("both.npz", x=roll, y=names.astype(kind))
    assert command.summary("predict model both.npz:x --labels both.npz:y -o out.csv")["error"] == 0
    Path("labels.npy").write_bytes(Path("labels.npy").read_bytes() + b"more")
    command.refuses("train rows.npy --labels labels.npy -o model", "goes on after")
    np.save("labels.npy", names.astype(object))
    command.refuses("train rows.npy --labels labels.npy -o model", "astype(str)")


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_a_frame_has_the_same_features_and_ids_in_either_form(command, roll, form):
    frame = pd.DataFrame(roll, columns=list("xyz"), index=pd.RangeIndex(7, 3007, 2, name="id"))
    frame = frame.assign(high=frame["y"] > 9, sample=np.arange(1500) ** 2)
    getattr(frame, f"to_{form}")("data")
    assert command.summary("fit data -o model")["columns"] == ["x", "y", "z", "high"]
    found = pd.read_csv(io.StringIO(command("score model data --id-column id")))
    assert found["id"].tolist() == frame.index.tolist()
    expected = Atlas.load("model").score_samples(frame.drop(columns="sample"))
    assert np.allclose(found["log_likelihood"], expected)


def test_the_index_of_a_whole_frame_does_not_name_a_slice_of_it(command, roll):
    frame = pd.DataFrame(roll, columns=list("xyz")).rename_axis("id")
    pq.write_table(pa.Table.from_pandas(frame).slice(100), "data")
    command.refuses("unwrap data --id-column id", "no column")


def test_a_missing_list_is_a_row_of_missing_values(command, roll):
    lists = [None, [], *roll[2:900], None, [1.0, None, 2.0]]
    pq.write_table(pa.table({"v": lists}), "data", row_group_size=400)
    assert command.summary("fit data -o model")["missing_cells"] == 10
    pq.write_table(pa.table({"v": [None] * 500 + lists}), "data", row_group_size=400)
    assert command.summary("fit data -o model")["missing_cells"] == 1510
    for odd in ([1.0], [1.0] * 4):
        pq.write_table(pa.table({"v": [*lists, odd]}), "data")
        command.refuses("fit data -o model", "differ in length")


def test_ids_reach_every_table_of_results_as_text(command, roll):
    frame = pd.DataFrame(roll[:300], columns=list("xyz")).assign(
        kind=np.where(roll[:300, 0] > 0, "=1+1", "b")
    )
    frame = frame.assign(
        name=["=cmd()", *map("row, {}".format, range(1, 300))],
        key=(2**60 + 3 * np.arange(300)) * (-1) ** np.arange(300),
    )
    frame.to_parquet("data")
    command("train data --label-column kind --id-column name,key -o model")
    for words in [
        "locate model",
        "score model",
        "denoise model",
        "predict model",
        "kernel model",
        "unwrap --model model",
    ]:
        found = pd.read_csv(io.StringIO(command(f"{words} data --id-column name,key")))
        assert found["name"].tolist() == ["'=cmd()", *frame["name"][1:]]
        assert found["key"].equals(frame["key"]) and "=1+1" not in found.values
        assert b'("name") holds text' in command.run(f"{words} data").stderr
