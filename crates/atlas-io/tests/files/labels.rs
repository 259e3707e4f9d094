//! Files of labels.

use atlas_io::{LabelOptions, find_label, plain_label};

use crate::formats::file;
use crate::tables::{gzip, npy};

fn read(
    content: impl AsRef<[u8]>,
    rows: usize,
    header: Option<bool>,
) -> Result<Vec<String>, String> {
    LabelOptions { header }.read(file(content).path(), rows).map_err(|error| error.to_string())
}

#[test]
fn labels_read_alike_from_any_form() {
    let doubles = [7.0, f64::NAN, -1.0].map(f64::to_le_bytes).concat();
    let forms = [
        b"7\n\n-1\n".to_vec(),
        b"class\r\n7.0\r\nNaN\r\n-1\r\n\r\n".to_vec(),
        b"\n\ndigit\n7\n\n-1".to_vec(),
        b"digit\r7\r\r-1".to_vec(),
        b",kind\n0,7\n1,\n\n2,-1\n".to_vec(),
        b"id;p_7;Class\na;0,5;7\nb;0,1;\nc;0,2;-1\n".to_vec(),
        b"# Exported\nReport,\n,\nid,kind\n4,7\n5,\n6,-1\n".to_vec(),
        b"7,\n,\n-1,\n".to_vec(),
        gzip(b"\"7\"\n\"\"\n\"-1\""),
        npy("<f8", "False", "(3,)", &doubles),
    ];
    for form in forms {
        assert_eq!(read(&form, 3, None).unwrap(), ["7", "", "-1"], "{form:?}");
    }
    assert_eq!(read("class\n7\n8\n\n", 3, None).unwrap(), ["7", "8", ""]);
    assert_eq!(read("Ann\nNan\nBo\nnan\n", 4, None).unwrap(), ["Ann", "Nan", "Bo", ""]);
    assert_eq!(read("Doe, J\nRoe\n", 2, None).unwrap(), ["Doe, J", "Roe"]);
}

#[test]
fn a_list_is_never_shifted_by_a_guess() {
    let few = format!("a\nb\nc\n{}", "\n".repeat(88));
    assert!(read(&few, 90, None).unwrap_err().contains("--label-header"));
    assert_eq!(read(&few, 90, Some(false)).unwrap()[..4], ["a", "b", "c", ""]);
    assert_eq!(read(&few, 90, Some(true)).unwrap()[..3], ["b", "c", ""]);
    assert_eq!(read(&few, 91, None).unwrap()[..4], ["a", "b", "c", ""]);
    // A first line that comes again is a label, and pandas marks its gaps with quotes.
    assert_eq!(read("a\nb\na\n\n\n", 4, None).unwrap(), ["a", "b", "a", ""]);
    assert_eq!(read("kind\nb\na\n\"\"\n", 3, None).unwrap(), ["b", "a", ""]);
    for (text, message) in [
        ("class\n7\n\n7\n8\n", "4 labels for 3 rows"),
        ("a\nb\n", "2 labels for 3 rows"),
        ("digit\n7\n8\n", "2 labels for 3 rows"),
        ("a\nb\na\nb\n", "4 labels for 3 rows"),
        ("0\n1\n0\n1\n", "--label-header"),
        ("1,a\n2,b\n3,c\n", "one column"),
        ("a\n\"b\nc\n", "line 2 opens a quote"),
    ] {
        let said = read(text, 3, None).unwrap_err();
        assert!(said.contains(message), "{text:?}: {said}");
    }
}

#[test]
fn spellings_of_one_class_agree() {
    assert_eq!(["True", "TRUE", "+1", "1.0", "1"].map(plain_label), ["1"; 5]);
    assert_eq!(["01", "1.10", "+", "'+", "Nan"].map(plain_label), ["01", "1.10", "+", "+", "Nan"]);
    let classes = ["False", "True", "0.5", "07", "7"].map(String::from);
    let found =
        ["0", "+1", "5e-1", "7", "07", "007", "yes"].map(|label| find_label(label, &classes));
    assert_eq!(found, [Some(0), Some(1), Some(2), Some(4), Some(3), None, None]);
}
