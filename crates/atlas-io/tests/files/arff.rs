//! Weka's files.

use atlas_io::ReadOptions;

use crate::tables::{read, read_all, values};

const HEADER: &str = "% Flowers\n@RELATION 'some flowers'\n\n@attribute 'petal width' REAL\n\
    @attribute note string\n@attribute\tsize\tinteger % cm\n@attribute kind{1, 'it\\'s, 2'}\n@DATA\n";

#[test]
fn dense_and_sparse_rows_have_names_gaps_and_classes() {
    let rows =
        "1.5, 'a, b', 2, 'it\\'s, 2'\n% none\n?,?,?,?\n{2 7}\n{0 ?, 1 \"c\", 3 'it\\'s, 2'}\n";
    let options = ReadOptions { allow_missing: true, own_labels: true, ..ReadOptions::default() };
    let long_comment = "% more\n".repeat(5000);
    let table = read_all(&[format!("{long_comment}{HEADER}{rows}").as_bytes()], &options).unwrap();
    assert_eq!(table.features.names().unwrap(), ["petal width", "size"]);
    assert_eq!(table.labels.as_deref().unwrap(), ["it's, 2", "", "1", "it's, 2"]);
    assert_eq!(format!("{:?}", values(Ok(table))), "[1.5, 2.0, NaN, NaN, 0.0, 7.0, NaN, 0.0]");
}

#[test]
fn faults_name_their_line() {
    for (rows, message) in [
        ("1,a,2\n", "line 9 has 3 columns"),
        ("1,a,2,1\nx,a,2,1\n", "line 10 (row 2), column 1"),
        ("1,'a,2,1\n", "line 9: a quote"),
        ("{2 1, 1 a}\n", "line 9: a sparse row"),
        ("{4 1}\n", "line 9: a sparse row"),
        ("1,a,2,1,{3}\n", "line 9: the row has a weight"),
        ("", "no rows"),
    ] {
        let said = read(format!("{HEADER}{rows}")).map(drop).unwrap_err();
        assert!(said.contains(message), "{said}");
    }
}
