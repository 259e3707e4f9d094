//! The rules for text tables in `docs/formats.md`, each on a table of 90 rows.

use atlas_io::{ReadOptions, Table};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::tables::{read, read_all, values};

fn cells(seed: u64, columns: usize) -> Vec<f64> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    Vec::from_fn(90 * columns, |_| f64::from(random.random_range(-9000..9000)) / 1000.0)
}

/// Each row is `line(its number, its three cells)`.
fn table(header: &str, line: impl Fn(usize, String) -> String) -> String {
    let cells = cells(0, 3);
    let rows = cells.chunks(3).map(|row| format!("{},{},{}", row[0], row[1], row[2]));
    header.to_owned()
        + &rows.enumerate().map(|(row, text)| line(row, text) + "\n").collect::<String>()
}

#[track_caller]
fn assert_reads(text: &str, names: Option<[&str; 3]>) -> Table {
    let table = read(text).unwrap();
    assert_eq!(
        table.features.names(),
        names.map(|names| names.map(String::from)).as_ref().map(|names| &names[..])
    );
    assert_eq!(values(Ok(table.clone())), cells(0, 3));
    table
}

const ABC: Option<[&str; 3]> = Some(["a", "b", "c"]);

#[test]
fn a_cell_may_hold_another_separator_or_what_looks_like_a_row() {
    for cell in ["7;8", "7|8", "7 8 9 1 2", "\"one\n1,2,3,4\"", "\"1,2,3,4\r\n1,2,3,4\""] {
        assert_reads(&table("a,b,c,d\n", |_, row| format!("{row},{cell}")), ABC);
        assert_reads(&table("", |_, row| format!("{row},{cell}")), None);
    }
    let strays =
        table("a,b,c,d\n", |at, row| format!("{row},{}x", if at % 40 == 5 { "\"" } else { "" }));
    assert!(read(strays).unwrap_err().contains("line 7 opens a quote"));
}

#[test]
fn a_header_of_numbers_is_found_or_asked_about() {
    let numbers = Some(["0", "2", "5"]);
    assert_reads(&table(",0,2,5\n", |at, row| format!("{},{row}", 7 * at)), numbers);
    assert_reads(&table("\"0\",\"2\",\"5\"\n", |_, row| row), numbers);
    assert_reads(&table("0,1,2\n", |_, row| row), Some(["0", "1", "2"]));
    for header in [
        "0.5,1.0,1.5\n",
        "0,2,5\n",
        "3,0,1\n",
        "2019,2015.5,2020\n",
        "400.5,410.25,433.5\n",
        "2021,2020,2019\n",
    ] {
        let text = table(header, |_, row| row);
        assert!(read(&text).unwrap_err().contains("line 1 could be column names"), "{header}");
        let stated =
            |header| read_all(&[text.as_bytes()], &ReadOptions { header, ..Default::default() });
        assert_eq!(
            (values(stated(Some(true))), values(stated(Some(false))).len()),
            (cells(0, 3), 273)
        );
    }
    assert!(
        read(table("#DIV/0!,1.5,2\n", |_, row| row))
            .unwrap_err()
            .contains("line 1 (row 1), column 1")
    );
    // The names of an earlier file settle it.
    let both = ["\"0\",\"2\",\"5\"\n", "0,2,5\n"].map(|header| table(header, |_, row| row));
    assert_eq!(
        read_all(&both.each_ref().map(String::as_bytes), &Default::default()).unwrap().file_rows,
        [90, 90]
    );
    assert!(
        read(table("a,b,c,d,e\n", |_, row| row)).unwrap_err().contains("5 names for 3 columns")
    );
}

#[test]
fn a_first_row_like_the_others_is_data() {
    let asked = (0..600).filter(|&seed| {
        let (columns, mut text) = (1 + seed as usize % 6, String::new());
        for row in cells(seed, columns).chunks(columns) {
            text += &(row.iter().map(f64::to_string).collect::<Vec<_>>().join(",") + "\n");
        }
        read(text).map(|table| assert_eq!(table.file_rows, [90])).is_err()
    });
    // The first of 90 rows is the only one of a kind at most once in 90e times.
    assert!(asked.count() <= 3);
}

#[test]
fn a_row_of_separators_is_a_row_of_gaps_but_at_the_end_of_a_full_table() {
    let options = ReadOptions { allow_missing: true, ..ReadOptions::default() };
    let rows = |text: &str| {
        let table = read_all(&[text.as_bytes()], &options).unwrap();
        (table.file_rows[0], table.passed_over.len())
    };
    for (text, expected) in [
        ("a,b,c\n1,2,3\n,,\n4,5,6\n", (3, 0)),
        ("a;b;c\r\n;;\r\n\r\n;;\r\n4;5;6\r\n", (3, 0)),
        (",,\n1.5,2,7\n4,5,2\n", (3, 0)),
        ("NaN,NaN,NaN\n1.5,2,7\n", (2, 0)),
        ("a,b,c\n,,\n", (1, 0)),
        ("a,b,c\n1,,3\n,,\n", (1, 1)),
        ("a,b,c\n1,,\n,5,6\n,,\n", (3, 1)),
        ("a,b,c\n,,\n4,5,6\n,,\n", (2, 1)),
        ("a,b,c\n1,2,3\n,\n4,5,6\n", (3, 0)),
        ("# made\n,,\n1.5,2,7\n4,5,2\n", (3, 0)),
        ("a,b,c\n1,2,3\n,,\n,,\n", (1, 1)),
    ] {
        assert_eq!(rows(text), expected, "{text:?}");
    }
    assert_eq!(rows(&format!("a,b\n{}1,\n,2\n,\n", "1,2\n".repeat(200_000))), (200_003, 1));
}

#[test]
fn ids_and_labels_are_no_features_unasked() {
    let id = |at: usize| if at == 4 { String::new() } else { format!("{}.0", 1000 + at) };
    assert_eq!(
        assert_reads(&table("patient_id,a,b,c\n", |at, row| format!("{},{row}", id(at))), ABC)
            .left_out
            .len(),
        1
    );
    for name in ["label", "Class", "TARGET"] {
        let text = table(&format!("a,b,c,{name}\n"), |at, row| format!("{row},{}", at % 3));
        assert_eq!(assert_reads(&text, ABC).left_out.len(), 1);
        let all = ReadOptions { columns: Some("1-".into()), ..Default::default() };
        assert_eq!(read_all(&[text.as_bytes()], &all).unwrap().features.count(), 4);
    }
    assert_reads(&table("a,b,pipe_id\n", |_, row| row), Some(["a", "b", "pipe_id"]));
}

#[test]
fn quotes_inside_a_cell_do_not_choose_the_separator() {
    for cell in ["[17,52,\"cat\"]", "[\"x\",\"y\"]", "{\"x\":1,\"y\":2}", "Smith, \"Bo\""] {
        for (header, names) in [("a\tb\tc\tt\n", ABC), ("", None)] {
            assert_reads(
                &table(header, |_, row| format!("{}\t{cell}", row.replace(',', "\t"))),
                names,
            );
        }
    }
}

#[test]
fn what_programs_put_around_a_table_is_no_part_of_it() {
    assert_reads(&(table("# a,b,c\n", |_, row| row.replace(',', " ")) + "# done\n"), ABC);
    assert_reads(&table(",,a,b,c\n", |at, row| format!("{},{},{row}", at / 9, at % 9)), ABC);
    assert_reads(&table("a,b,c\n", |at, row| format!("{at}.5,{row}")), ABC);
    let all_but_last = |at: usize, row: String| {
        if at < 89 { format!("\"{}\"", row.replace(',', "\",\"")) } else { row }
    };
    assert_reads(&table("", all_but_last), None);
    assert_reads(&table("sep=,\n", |_, row| row), None);
    let stated = ReadOptions { header: Some(true), ..Default::default() };
    for header in ["a,b,c\nmm,s,kg\n", "p,q,q\n1,1,2\n"] {
        let text = table(header, |_, row| row);
        assert!(read(&text).unwrap_err().contains("line 2 looks like a second line of names"));
        assert_eq!(values(read_all(&[text.as_bytes()], &stated)), cells(0, 3));
    }
}

#[test]
fn what_could_be_read_in_two_ways_is_refused() {
    let whole =
        |at: usize| format!("{},{},{}", at * 37 % 251, at * 91 % 241 + 9, at * 53 % 239 + 9);
    let sums = [0, 1, 2].map(|at| cells(0, 3).iter().skip(at).step_by(3).sum::<f64>().to_string());
    for (text, message) in [
        (table("0,1,3\n", |at, _| whole(at)), "--header"),
        (table(",1.5,2.5,-1\n", |at, row| format!("{},{row}", 4821 + at * 37 % 97)), "--header"),
        (
            table("a;b\n", |at, _| if at % 2 == 0 { "979;961".into() } else { "1.035;919".into() }),
            "--decimal point",
        ),
        (
            table("n,a,b,c\n", |at, row| format!("r{at},{row}")) + "Summe," + &sums.join(","),
            "line 92 holds the totals",
        ),
    ] {
        let said = read(&text).map(drop).expect_err(message);
        assert!(said.contains(message), "{said}");
    }
    let spectra = table("nm,s,t,u\n", |at, row| format!("{},{row}", 400 + 5 * at));
    let turned = |row_names| {
        read_all(
            &[spectra.as_bytes()],
            &ReadOptions { transpose: true, row_names, ..Default::default() },
        )
    };
    assert!(turned(None).unwrap_err().contains("--row-names"));
    let named = turned(Some(true)).unwrap();
    assert_eq!(
        (&named.file_rows[..], named.features.names().unwrap()[1].as_str()),
        (&[3][..], "405")
    );
    assert_eq!(turned(Some(false)).unwrap().file_rows, [4]);
}
