"""Spreadsheets, folders and nested columns, through the command."""

import io
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image
from writers import parts, spark_vectors, tenx


@pytest.fixture
def frame(roll):
    return pd.DataFrame(roll[:90].round(3), columns=["p0", "p1", "p2"])


def table(text):
    return pd.read_csv(io.StringIO(text))


def arff(frame):
    names = "".join(f"@attribute {name} numeric\n" for name in frame)
    Path("data").write_text(f"@relation t\n{names}@data\n{frame.to_csv(header=False, index=False)}")


def sheet(frame, engine):
    with open("data", "wb") as file:
        frame.to_excel(file, engine=engine, index=False)


WRITERS = {
    "xlsx": lambda frame: sheet(frame, "openpyxl"),
    "ods": lambda frame: sheet(frame, "odf"),
    "arff": arff,
    "parts": lambda frame: parts(frame.to_numpy()),
    "spark": lambda frame: pq.write_table(pa.table({"v": spark_vectors(frame.to_numpy())}), "data"),
    "10x": lambda frame: tenx(frame.to_numpy()),
}


@pytest.mark.parametrize("form", WRITERS)
def test_every_command_answers_as_for_the_array(command, frame, form):
    WRITERS[form](frame)
    np.save("rows.npy", frame.to_numpy())
    np.save("labels.npy", frame["p0"].to_numpy() > 0)

    def answers(data):
        command(f"fit {data} -o m")
        command(f"train {data} --labels labels.npy -o c")
        command(f"report m {data} -o page.html")
        questions = ["locate m", "denoise m", "impute m", "score m", "unwrap", "predict c"]
        questions += ["kernel m", "path m --from 1 --to 1"]
        return [table(command(f"{words} {data}")).select_dtypes("number") for words in questions]

    for found, expected in zip(answers("data"), answers("rows.npy"), strict=True):
        assert np.array_equal(found, expected)


@pytest.mark.parametrize("name", ["book.xlsx", "book.ods"])
def test_a_sheet_is_chosen_only_if_several_hold_data(command, frame, name):
    frame = frame.assign(note="=1+1 ", day=pd.Timestamp("2020-01-02"), ok=frame["p0"] > 0)
    frame["note"] = "@" + frame["note"]
    frame.iloc[4, :3] = np.nan

    def save(**sheets):
        with pd.ExcelWriter(name) as book:
            pd.DataFrame({"About": ["Exported on Monday"]}).to_excel(book, sheet_name="Notes")
            for title, cells in sheets.items():
                cells.to_excel(book, sheet_name=title, index=False, startrow=2, startcol=1)

    save(Data=frame, Few=frame[:20], Kinds=pd.DataFrame({"kind": ["a", "b"] * 45}))
    command.refuses(f"fit {name} -o m", "--sheet")
    command.refuses(f"fit {name} --sheet Date -o m", '["Notes", "Data", "Few", "Kinds"]')
    for words, rows in {" --sheet few": 20, " --sheet 3": 20, ":Data": 90}.items():
        summary = command.summary(f"fit {name}{words} -o m")
        assert (summary["points"], summary["columns"]) == (rows, ["p0", "p1", "p2", "ok"])
    filled = table(command(f"impute m {name}:Data"))
    assert filled.drop(index=4)[["p0", "ok"]].equals(frame.drop(index=4)[["p0", "ok"]])
    assert filled["note"][0].startswith("'@=1+1") and filled["day"][0].startswith("2020-01-02")
    assert command.summary(f"train {name}:Data --labels {name}:Kinds -o c")["labelled"] == 90


@pytest.mark.parametrize("name", ["book.xlsx", "book.ods"])
def test_a_sheet_keeps_its_rows_of_gaps_and_its_notes_do_not_count(command, frame, name):
    frame.iloc[7] = np.nan
    with pd.ExcelWriter(name) as book:
        pd.DataFrame({"About": ["Exported"]}).to_excel(book, sheet_name="Notes", index=False)
        frame.to_excel(book, index=False)
    summary = command.summary(f"fit {name} -o m")
    assert (summary["points"], summary["missing_cells"]) == (90, 3)
    frame.astype(object).mask(frame == frame.iloc[3, 1], "oops").to_excel(name, index=False)
    command.refuses(f"fit {name} -o m", "line 5 (row 4), column 2")


def test_the_labels_of_a_sheet_are_not_shifted_or_cut_short(command, frame):
    frame.to_csv("rows.csv", index=False)
    pd.Series([0, 1] * 44 + [0, None]).to_excel("labels.xlsx", index=False)
    command.refuses("train rows.csv --labels labels.xlsx -o c", "--label-header")
    words = "train rows.csv --labels labels.xlsx --label-header yes -o c"
    assert command.summary(words)["labelled"] == 89
    pd.DataFrame({"label": [0, 1] * 10}).to_excel("labels.xlsx")
    command.refuses("train rows.csv --labels labels.xlsx -o c", "20 labels for 90 rows")


def test_partitions_are_columns_and_parts_must_agree(command, frame):
    frame.assign(kind=np.where(frame["p0"] > 0, "a/b", "c d")).to_parquet(
        "data", partition_cols="kind"
    )
    summary = command.summary("train data --label-column kind -o c")
    assert (summary["points"], summary["classes"]) == (90, ["a/b", "c d"])
    part = sorted(Path("data").rglob("*.parquet"))[-1]
    command.refuses(f"fit data -o {part.relative_to('.')}", "would overwrite", status=2)
    frame[["p0", "p1"]].to_parquet(part)
    command.refuses("fit data -o m", f"{part.name}: its columns are not those")
    part.write_bytes(b"")
    command.refuses("fit data -o m", f"{part.name}: the file is damaged")


def test_vectors_may_be_missing_or_vast_and_other_nests_are_refused(command, frame):
    rows = [None] * 300 + list(frame.to_numpy())
    pq.write_table(
        pa.table({"v": spark_vectors(rows), "w": range(390)}), "data", row_group_size=200
    )
    summary = command.summary("fit data -o m")
    assert (summary["columns"], summary["missing_cells"]) == (["v_1", "v_2", "v_3", "w"], 900)
    words = [
        {"type": 0, "size": 2**18, "indices": [at % 7, 99], "values": [1.0, at]}
        for at in range(3000)
    ]
    pq.write_table(pa.table({"v": words}), "data")
    assert command.summary("fit data --reduce 3 -o m")["features"] == 2**18
    pq.write_table(pa.table({"v": spark_vectors([np.ones(3), np.ones(4)])}), "data")
    command.refuses("fit data -o m", "differ in length")
    for nest in [
        pa.array([[(1, 0.5)]] * 90, pa.map_(pa.int32(), pa.float64())),
        pa.array([[{"index": 1, "value": 0.5}]] * 90),
        pa.array([["a"], ["b", "c"]] * 45),
    ]:
        pq.write_table(pa.Table.from_pandas(frame).add_column(1, "nest", nest), "data")
        command.refuses("fit data -o m", '"nest" holds maps')
        assert command.summary("fit data --drop nest -o m")["columns"] == list(frame)
        command.refuses("impute m data", "cannot be copied")


def test_a_10x_folder_names_its_genes_and_cells(command, frame):
    tenx(frame.to_numpy(), ["CD4", "TBCE", "TBCE"])
    assert command.summary("fit data -o m")["columns"] == ["CD4", "TBCE", "TBCE-1"]
    assert table(command("score m data --id-column barcode"))["barcode"][89] == "AAAC89-1"
    shutil.copy("data/features.tsv.gz", "data/barcodes.tsv.gz")
    command.refuses("fit data -o m", "barcodes.tsv.gz: the file is damaged or cut short: it has 3")
    Path("data/barcodes.tsv.gz").unlink()
    command.refuses("fit data -o m", "no whole 10x folder")


def test_a_palette_gives_its_colours_and_floats_their_values(command):
    random = np.random.default_rng(0)
    for folder in ("palette", "floats"):
        Path(folder).mkdir()
    colours, floats = [], random.normal(0, 1000, (12, 4, 6)).astype("f4")
    for number, values in enumerate(floats):
        image = Image.fromarray(random.integers(256, size=(4, 6, 3), dtype="u1")).quantize(7)
        image.save(f"palette/{number}.tif", compression="tiff_lzw")
        colours.append(np.ravel(image.convert("RGB")))
        Image.fromarray(values).save(f"floats/{number}.tif")
    smaller = [Image.fromarray(values).resize((3, 2), Image.BILINEAR) for values in floats]
    for words, expected in {
        "palette": colours,
        "floats": floats,
        "floats --resize 2x3": smaller,
    }.items():
        command(f"fit {words} -o m")
        found = table(command(f"impute m {words}")).drop(columns="file")
        assert np.allclose(found, np.reshape(expected, (12, -1)), atol=1e-2)
