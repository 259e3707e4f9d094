//! Whatever is written reads back the same.

use atlas_io::{Cell, Decimal, Points, ReadOptions, Table, TableWriter, read_labels};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const PIECES: [&str; 34] = [
    "x",
    "é",
    "Nan",
    "NA",
    "true",
    "0",
    "1",
    "2.5",
    "1,5",
    "2020",
    "-",
    "+",
    "=",
    "@",
    "'",
    "\"",
    ",",
    ";",
    "\t",
    "|",
    " ",
    "#",
    "# ",
    "%",
    "\n",
    "\r\n",
    "-log10(p)",
    "1:2",
    "1,2,3",
    "a b",
    "sep=",
    "?",
    "\\",
    "名",
];
const NUMBERS: [f64; 10] = [f64::NAN, f64::NAN, 0.0, 1.0, 2.0, -3.0, 1.234, 0.1, -1e-30, 1e100];

fn text(random: &mut ChaCha8Rng) -> String {
    let count = random.random_range(1..4);
    (0..count).map(|_| *PIECES.choose(random).unwrap()).collect()
}

/// Whole numbers under the name `#` would be ids.
fn column_name(random: &mut ChaCha8Rng) -> String {
    std::iter::repeat_with(|| text(random)).find(|name| name.trim() != "#").unwrap()
}

/// Text that is a label as it stands: no number, no gap, and with no space around it.
fn word(random: &mut ChaCha8Rng) -> String {
    let ends = ["w", "+w", "=", "'-w", "Nan w", "#"];
    format!("{}{}w", ends.choose(random).unwrap(), text(random))
}

#[test]
fn names_ids_gaps_and_rows_come_back_from_every_format() {
    let folder = tempfile::tempdir().unwrap();
    for seed in 0..2500 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let (rows, columns) = (*[1, 2, 3, 12].choose(random).unwrap(), random.random_range(1..5));
        let name = ["t.csv", "t.tsv", "t.txt.gz", "t", "t.npy"][seed as usize % 5];
        let id_count = usize::from(name != "t.npy" && random.random());
        let names = Vec::from_fn(id_count + columns, |_| column_name(random));
        let ids = Vec::from_fn(rows * id_count, |_| word(random));
        let numbers = Vec::from_fn(rows * columns, |_| *NUMBERS.choose(random).unwrap());
        // A lone column of decimal commas is all in quotes, which leaves none to mark a name as one.
        let is_marked = names.len() > 1 || names[0] == "x";
        let decimal = if seed % 3 == 0 && is_marked { Decimal::Comma } else { Decimal::Point };

        let path = folder.path().join(name);
        let mut writer = TableWriter::create(Some(&path)).unwrap().with_decimal(decimal);
        writer.begin(&names).unwrap();
        let cell = |row: usize, at: usize| match at.checked_sub(id_count) {
            None => Cell::Text(ids[row].as_bytes()),
            Some(at) => Cell::Number(numbers[row * columns + at]),
        };
        writer.write(rows, cell).and_then(|()| writer.finish()).unwrap();

        let case = format!(
            "seed {seed}: {:?}",
            String::from_utf8_lossy_owned(atlas_io::read_bytes(&path, 1 << 20).unwrap())
        );
        let mut reader = atlas_io::TableReader::open(
            &path,
            &ReadOptions { allow_missing: true, ..Default::default() },
        )
        .expect(&case);
        if name != "t.npy" {
            assert_eq!(
                Vec::from_fn(reader.columns().len(), |at| reader.column_name(at)),
                names,
                "{case}"
            );
        }
        let batch = reader.next_batch(rows).expect(&case).expect(&case);
        let found = batch.values.gather(&Vec::from_fn(batch.values.rows(), |row| row as u32));
        assert_eq!(format!("{:?}", found.values()), format!("{numbers:?}"), "{case}");
        for (row, id) in ids.iter().enumerate() {
            let Cell::Verbatim(cell) = batch.cell(row, 0) else { panic!("{case}") };
            assert_eq!(atlas_io::unguarded(cell), id.as_bytes(), "{case}");
        }
    }
}

#[test]
fn classes_come_back_as_a_list_and_as_a_column() {
    let folder = tempfile::tempdir().unwrap();
    for seed in 0..1000 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let usual = ["", "+", "-", "Nan", "NA", "class", "0", "-1", "+1", "True", "007"];
        let classes = Vec::from_fn(random.random_range(1..9), |_| {
            if random.random() { word(random) } else { (*usual.choose(random).unwrap()).to_owned() }
        });
        let (path, width) =
            (folder.path().join(["t.csv", "t.tsv.gz"][seed as usize % 2]), 1 + seed as usize % 3);
        let mut writer = TableWriter::create(Some(&path)).unwrap();
        writer.begin(&["class", "p_+", "p_a, b"][..width]).unwrap();
        let cell = |row: usize, at| {
            if at == 0 { Cell::Text(classes[row].as_bytes()) } else { Cell::Number(0.5) }
        };
        writer.write(classes.len(), cell).and_then(|()| writer.finish()).unwrap();

        let case = format!("seed {seed}: {classes:?}");
        assert_eq!(read_labels(&path, classes.len()).expect(&case), classes, "{case}");
        if width > 1 {
            let options = ReadOptions { labels: Some("class".into()), ..Default::default() };
            assert_eq!(
                Table::read(&[&path], &options).expect(&case).labels.unwrap(),
                classes,
                "{case}"
            );
        }
    }
}

#[test]
fn an_array_refuses_what_it_would_change() {
    let folder = tempfile::tempdir().unwrap();
    let long = (1_u64 << 60) + 1;
    for (cell, is_held) in [
        (Cell::Text(b"7"), true),
        (Cell::Verbatim(b"NA"), true),
        (Cell::Whole(long - 1), true),
        (Cell::Whole(long), false),
        (Cell::Text(long.to_string().as_bytes()), false),
        (Cell::Text(b"NA"), false),
        (Cell::Text(b"Nan"), false),
    ] {
        let mut writer = TableWriter::create(Some(&folder.path().join("t.npy"))).unwrap();
        writer.begin(&["class"]).unwrap();
        assert_eq!(writer.write(1, |_, _| cell).is_ok(), is_held, "{cell:?}");
    }
}
