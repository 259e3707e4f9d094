//! Files as people save them, and files that are wrong.

use std::io::Write;

use atlas_io::{Cell, Decimal, Points, ReadOptions, Table, TableWriter};
use flate2::write::GzEncoder;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const VALUES: [f64; 6] = [1.5, -2.0, 3.25, 4.0, 0.5, 7.0];

pub(crate) fn read_all(contents: &[&[u8]], options: &ReadOptions) -> Result<Table, String> {
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<_> =
        (0..contents.len()).map(|index| folder.path().join(format!("file{index}"))).collect();
    paths.iter().zip(contents).for_each(|(path, content)| std::fs::write(path, content).unwrap());
    Table::read(&paths, options).map_err(|error| error.to_string())
}

pub(crate) fn read(content: impl AsRef<[u8]>) -> Result<Table, String> {
    read_all(&[content.as_ref()], &ReadOptions::default())
}

#[track_caller]
pub(crate) fn values(table: Result<Table, String>) -> Vec<f64> {
    table.unwrap().values.to_matrix().values().to_vec()
}

pub(crate) fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

pub(crate) fn npy(descr: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

#[test]
fn saved_forms_of_one_table_read_alike() {
    let named = [
        "x,y\n1.5,-2\n3.25,4\n0.5,7\n",
        "\u{feff}x,y\r\n1.5,-2\r\n3.25,4\r\n0.5,7",
        "x,y\r1.5,-2\r3.25,4\r0.5,7\r",
        "x;y\n1,5;-2\n3,25;4\n0,5;7\n",
        "sep=;\nx;y\n1.5;-2\n3.25;4\n0.5;7\n",
        "x\ty\n1,5\t-2\n3,25\t4\n0,5\t7\n",
        "x y\n1,5 -2\n3,25 4\n0,5 7\n",
        "\"x\",\"y\"\r\n\"1,5\",\"-2\"\r\n\"3,25\",\"4\"\r\n\"0,5\",\"7\"\r\n",
        "x , y\n 1.5 , \u{2212}2\n3.25 , +4\n.5 , 7e0\n",
        "Results of 2026\n\nx,y\n1.5,-2\n\n3.25,4\n0.5,7\n,\n\n",
        "note, x, y\n\"a, b\", 1.5, -2\n\"c, d\", 3.25, 4\n\"e, f\", 0.5, 7\n",
        "Results\nx,y\n1.5,-2\n3.25,4\n0.5,7\n",
        "Rate,100,,\nid,x,y,note\n1,1.5,-2,a\n2,3.25,4,b\n3,0.5,7,c\n",
        "Results,\n,\nx,y\n1.5,-2\n3.25,4\n0.5,7\n",
        ",x,y\n0,1.5,-2\n1,3.25,4\n2,0.5,7\n",
        "\"x\" \"y\"\n\"1\" 1.5 -2\n\"2\" 3.25 4\n\"3\" 0.5 7\n",
        "ID,x,y,Note\n7,1.5,-2,\"a,\nb\"\n8,3.25,4,c\n9,0.5,7,\n",
        "CustomerID,Unnamed: 0,x,y\n7,0,1.5,-2\n8,1,3.25,4\n9,2,0.5,7\n",
        "x,y,\n1.5,-2,\n3.25,4,\n0.5,7,\n",
        "x,y\n1.5,-2,\n3.25,4,\n0.5,7,\n",
        "# made by a script\n# x y\n1.5 -2\n3.25 4\n0.5 7\n",
        "name\tx\ty\nsample 1\t1.5\t-2\nsample 2\t3.25\t4\nsample 3\t0.5\t7\n",
    ];
    for text in named {
        let table = read(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(table.features.names().unwrap(), ["x", "y"], "{text:?}");
        assert_eq!(values(Ok(table)), VALUES, "{text:?}");
    }
    let others = [
        "1.5,-2\n3.25,4\n0.5,7\n".into(),
        "  1.5 \t -2 \r\n 3.25    4 \r\n  0.5    7 \r\n".into(),
        "A,1.5,-2\nB,3.25,4\nC,0.5,7\n".into(),
        ",0,1\n0,1.5,-2\n1,3.25,4\n2,0.5,7\n".into(),
        b"gr\xf6\xdfe,y\n1.5,-2\n3.25,4\n0.5,7\n".to_vec(),
        gzip(named[0].as_bytes()),
        named[1].encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for content in others {
        assert_eq!(values(read(&content)), VALUES, "{content:?}");
    }
    assert_eq!(values(read("0,1,2\n1.5,-2,3.25\n4,0.5,7\n")), VALUES);
    assert_eq!(values(read("1,2,3\n4,5,6\n")), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    assert_eq!(values(read("x\n1.5\n2\n")), [1.5, 2.0]);
}

#[test]
fn faults_name_their_place_or_the_option_that_settles_them() {
    let cases = [
        ("x,y\r\n1,2\r\n\r\n3,oops\r\n5,6\r\n", "line 4 (row 2), column 2 (\"y\"): \"oops\""),
        ("1.5,oops\n3,4\n5,6\n", "line 1 (row 1), column 2"),
        ("x,y\noops,2\n3,4\n5,6\n", "line 2 (row 1), column 1"),
        ("x\noops\n3\n5\n", "line 2 (row 1), column 1"),
        ("x,y\n1,2\n3,inf\n", "line 3 (row 2), column 2"),
        ("x,y\n1,2\n3,NA\n", "line 3 (row 2), column 2 (\"y\"): the value is missing"),
        ("x,y\n1,2\n3\n5,6\n", "line 3 has 1 columns"),
        ("7,1\n1,2,4\n5,6,9\n", "line 1 has 2 columns"),
        ("x,y\n1,2\n3,4,5\n5,6\n", "line 3 has 3 columns"),
        ("x,y\n1,$2\n3,$4\n", "\"$2\" is not a number"),
        ("x\ty\n1,500\t2\n3,250\t4\n", "--decimal"),
        ("x\n1,5\n3,25\n", "--decimal"),
        ("land,2019,2020,2021\na,5,1,7\nb,3,9,2\n", "--header"),
        ("n,x\na,1.5\nb,4\nTotal,5.5\n", "line 4 holds the totals"),
        ("x,n\n1,a\n2,\"b\n3,c\n4,d\n", "line 3 opens a quote"),
        ("x\tn\n1\ta\n2\t\"\n3\tc\n4\t\"\n5\td\n", "line 3 opens a quote"),
        ("s,400.5,410.5,430\na,1,2,1\nb,2,1,3\nc,1,1,1\nd,0,2,1\ne,3,1,2\n", "--header"),
        ("x,y\n", "no rows"),
        ("", "no rows"),
        ("a,b\nc,d\n", "no column of numbers"),
        ("PK\x03\x04\0\0", "damaged or cut short"),
    ];
    for (text, expected) in cases {
        let message = read(text).map(|table| table.values).expect_err(text);
        assert!(message.contains("file0") && message.contains(expected), "{text:?}: {message}");
    }
    let late = format!("{}1,oops\n", "1,2.5\n".repeat(200_000));
    assert!(read(late).unwrap_err().contains("line 200001 (row 200001), column 2"));
}

#[test]
fn an_empty_row_is_data_where_empty_cells_mean_missing() {
    let options = ReadOptions { allow_missing: true, ..ReadOptions::default() };
    let gaps = |text: &str| {
        values(read_all(&[text.as_bytes()], &options))
            .iter()
            .map(|x| x.is_nan())
            .collect::<Vec<_>>()
    };
    assert_eq!(gaps("x,y\r\n1,\r\n,\r\n\r\n3,4\r\n"), [false, true, true, true, false, false]);
    for line_end in ["\n", "\r\n", "\r"] {
        assert_eq!(gaps(&"x\n1.5\n\"\"\n\n3\n".replace('\n', line_end)), [false, true, false]);
    }
}

#[test]
fn options_settle_what_is_ambiguous() {
    let with = |text: &str, options| values(read_all(&[text.as_bytes()], &options));
    let plain = ReadOptions::default;
    assert_eq!(
        with("x\n1,5\n3,25\n", ReadOptions { decimal: Some(Decimal::Comma), ..plain() }),
        [1.5, 3.25]
    );
    assert_eq!(
        with("1,2,3\n5,1,7\n", ReadOptions { header: Some(true), ..plain() }),
        [5.0, 1.0, 7.0]
    );
    assert_eq!(with("1,2,3\n5,1,7\n", ReadOptions { header: Some(false), ..plain() }).len(), 6);
    assert_eq!(with("a,b\nx,y\n5,1\n", ReadOptions { skip_lines: 1, ..plain() }), [5.0, 1.0]);
}

#[test]
fn columns_are_picked_by_name_number_and_range() {
    let text: &[u8] = b"a,b-c,D,e\n1,2,3,4\n";
    let pick = |columns: Option<&str>, drop: Option<&str>| {
        let options = ReadOptions {
            columns: columns.map(Into::into),
            drop: drop.map(Into::into),
            ..Default::default()
        };
        read_all(&[text], &options)
    };
    assert_eq!(values(pick(Some("e,b-c"), None)), [4.0, 2.0]);
    assert_eq!(values(pick(Some("2-"), Some("d"))), [2.0, 4.0]);
    assert_eq!(values(pick(None, Some("a-D"))), [4.0]);
    assert_eq!(values(pick(None, Some("1,3-4"))), [2.0]);
    for wrong in ["0", "5", "3-9", "3-2", "z"] {
        assert!(pick(Some(wrong), None).unwrap_err().contains("numbered from 1"));
    }
}

#[test]
fn stacked_files_are_matched_by_name() {
    let stack =
        |second: &str| read_all(&[b"x,y\n1.5,-2\n", second.as_bytes()], &ReadOptions::default());
    assert_eq!(values(stack("Y,X\n4,3.25\n7,0.5\n")), VALUES);
    assert_eq!(values(stack("3.25 4\n0.5 7\n")), VALUES);
    let folder = tempfile::tempdir().unwrap();
    let [bare, named] = [("bare", "1.5,-2\n"), ("named", "x,y\n3.25,4\n")].map(|(name, text)| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    });
    let swapped =
        Table::read(&[bare], &ReadOptions { columns: Some("2,1".into()), ..Default::default() })
            .unwrap();
    let mut reader =
        atlas_io::TableReader::open_like(&named, &ReadOptions::default(), &swapped.features)
            .unwrap();
    assert_eq!(reader.next_batch(1).unwrap().unwrap().values.gather(&[0]).values(), [4.0, 3.25]);
    assert!(stack("x,z\n1,2\n").unwrap_err().contains("\"y\" is needed"));
    assert!(stack("1,5,2\n").unwrap_err().contains("3 columns to use where 2"));
}

#[test]
fn arrays_of_any_type_and_order_read_by_rows() {
    let doubles: Vec<u8> = VALUES.iter().flat_map(|x| x.to_le_bytes()).collect();
    assert_eq!(values(read(npy("<f8", "False", "(3, 2)", &doubles))), VALUES);
    let singles: Vec<u8> =
        [0, 2, 4, 1, 3, 5].iter().flat_map(|&at| (VALUES[at] as f32).to_be_bytes()).collect();
    assert_eq!(values(read(gzip(&npy(">f4", "True", "(3, 2)", &singles)))), VALUES);
    let cube = values(read(npy("|u1", "True", "(2, 2, 2)", &[0, 4, 2, 6, 1, 5, 3, 7])));
    assert_eq!(cube, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    assert_eq!(values(read(b"\0\0\x0b\x02\0\0\0\x01\0\0\0\x02\xff\xfe\x01\x00")), [-2.0, 256.0]);

    let faults = [
        (npy("<f8", "False", "(4, 2)", &doubles), "ends early"),
        (npy("<f8", "False", "(2, 2)", &doubles), "goes on"),
        (npy("<f8", "True", "(1000000000, 1000)", &doubles), "ends early"),
        (npy("<f8", "False", "(4294967296, 4294967296)", &doubles), "limits"),
        (npy("<c16", "False", "(3,)", &doubles), "not real numbers"),
        (
            npy("<f4", "False", "(1, 2)", &[0.0, f32::NAN].map(f32::to_le_bytes).concat()),
            "row 1, column 2",
        ),
    ];
    for (content, expected) in faults {
        assert!(read(content).unwrap_err().contains(expected), "{expected}");
    }
}

#[test]
fn damaged_files_give_finite_values_or_an_error() {
    let samples = [
        b"id;x;\"y z\"\n1;1,5;-2\n2;3,25;4\n".to_vec(),
        b"# a b\n1 2\n3 4\n".to_vec(),
        npy("<i2", "True", "(2, 1, 2)", &[1; 8]),
        b"\0\0\x08\x02\0\0\0\x02\0\0\0\x02abcd".to_vec(),
    ];
    let mut random = ChaCha8Rng::seed_from_u64(0);
    for round in 0..4000 {
        let mut content = samples[round % samples.len()].clone();
        for _ in 0..random.random_range(1..5) {
            let (at, from) =
                (random.random_range(0..content.len()), random.random_range(0..content.len()));
            match random.random_range(0..3) {
                0 => content[at] = random.random(),
                1 => content.insert(at, content[from]),
                _ => _ = content.remove(at),
            }
        }
        if let Ok(table) = read(&content) {
            let found = values(Ok(table));
            assert!(!found.is_empty() && found.iter().all(|x| x.is_finite()), "{content:?}");
        }
    }
}

#[test]
fn written_tables_read_back_exactly_and_appear_only_when_finished() {
    let folder = tempfile::tempdir().unwrap();
    let numbers = [0.1 + 0.2, -1e-30, 3.0, 1e30];
    for name in ["a.csv", "a.TSV", "a.csv.gz", "a.npy"] {
        let path = folder.path().join(name);
        std::fs::write(&path, "old").unwrap();
        for finish in [false, true] {
            assert_eq!(std::fs::read(&path).unwrap(), b"old");
            let mut writer = TableWriter::create(Some(&path)).unwrap();
            writer.begin(&["x", "=cmd()"]).unwrap();
            writer.write(2, |row, column| Cell::Number(numbers[2 * row + column])).unwrap();
            if finish {
                writer.finish().unwrap();
            }
        }
        assert_eq!(values(read(std::fs::read(&path).unwrap())), numbers);
    }
    assert!(
        std::fs::read_to_string(folder.path().join("a.csv")).unwrap().starts_with("x,'=cmd()\n")
    );
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 4);
}

#[test]
fn a_long_text_with_quotes_here_and_there_keeps_its_cells_and_lines() {
    let notes = ["plain", "\"a, b\"", "\"two\nlines\"", "5\" disk", "\"say \"\"no\"\"\"", ""];
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let (mut text, mut expected) = ("x,note,y\n".to_owned(), Vec::new());
    for _ in 0..60_000 {
        let (x, y) = (random.random::<f64>(), f64::from(random.random_range(0..2000)));
        let end = ["\n", "\r\n", "\n\n"][random.random_range(0..3)];
        text += &format!("{x},{},{y}{end}", notes[random.random_range(0..notes.len())]);
        expected.extend([x, y]);
    }
    assert_eq!(values(read(&text)), expected);
    let line = text.matches('\n').count() + 1;
    assert!(read(text + "1,a\n").unwrap_err().contains(&format!("line {line} has 2 columns")));
}
