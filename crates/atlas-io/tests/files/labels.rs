//! Files of labels.

use atlas_io::{LabelFile, find_label, plain_label};

use crate::formats::file;
use crate::tables::{gzip, npy};

fn read(
    content: impl AsRef<[u8]>,
    rows: usize,
    header: Option<bool>,
) -> Result<Vec<String>, String> {
    let labels = LabelFile::read(file(content).path()).and_then(|file| file.in_order(rows, header));
    labels.map_err(|error| error.to_string())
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
        b",\n0,7\n1,\n2,-1\n".to_vec(),
        b"7,\n,\n-1,\n".to_vec(),
        gzip(b"\"7\"\n\"\"\n\"-1\""),
        npy("<f8", "False", "(3,)", &doubles),
    ];
    for form in forms {
        assert_eq!(read(&form, 3, None).unwrap(), ["7", "", "-1"], "{form:?}");
    }
    assert_eq!(read("class\n7\n8\n\n", 3, None).unwrap(), ["7", "8", ""]);
    assert_eq!(read("Ann\nNan\nBo\nnan\n", 4, None).unwrap(), ["Ann", "Nan", "Bo", ""]);
    let in_cp1251 = read(b"\xe4\xe0\n\xed\xe5\xf2\n\xe8\xeb\xe8\n", 3, None).unwrap();
    assert_eq!(in_cp1251, ["äà", "íåò", "èëè"]);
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
        ("digit\n7\n8\n", "--label-header"),
        ("1.0 0.0\n0.0 1.0\n1.0 0.0\n", "one column"),
        (",y\n0,a\n1,b, c\n2,a\n", "one column"),
        ("class,label\na,b\na,b\na,b\n", "just one of them"),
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
fn labels_with_keys_go_to_their_rows() {
    let by_key = |text: &str| {
        let file = LabelFile::read(file(text).path()).unwrap();
        assert_eq!(file.key(), Some("Barcode"));
        file.by_key(&["c", "a", "b", "a"].map(String::from)).map_err(|error| error.to_string())
    };
    assert_eq!(by_key("Barcode,Cluster\na,1\nc,2\nz,3\n").unwrap(), ["2", "1", "", "1"]);
    assert_eq!(by_key("Barcode,Cluster\nc,1\na,2\nb,3\na,4\n").unwrap(), ["1", "2", "3", "4"]);
    assert!(by_key("Barcode,Cluster\na,1\na,2\n").unwrap_err().contains("different labels"));
    assert!(by_key("Barcode,Cluster\na-1,1\nb-1,2\n").unwrap_err().contains("none of the data's"));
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
