//! Telling the columns of numbers that measure nothing: those that name the rows, and labels.

use crate::ColumnKind;

/// Under these names, whole numbers identify the rows if they only ever rise.
const ROW_NOUNS: [&str; 16] = [
    "case",
    "idx",
    "item",
    "key",
    "no",
    "nr",
    "num",
    "number",
    "obs",
    "participant",
    "patient",
    "record",
    "row",
    "sample",
    "serial",
    "subject",
];

/// Judges by a column's name and its first cells: NaN for a gap, and `None` for a word.
pub(super) fn kind_of_numbers(name: &str, cells: impl Iterator<Item = Option<f64>>) -> ColumnKind {
    let name = name.trim();
    let is_row_noun = ROW_NOUNS.contains(&name.to_lowercase().trim_end_matches('.'));
    let identifies = || {
        let given: Vec<f64> = cells.flatten().filter(|x| !x.is_nan()).collect();
        let counts_up = given.len() > 2 && given.is_sorted_by(|a, b| a < b);
        !given.is_empty() && given.iter().all(|x| x.fract() == 0.0) && (!is_row_noun || counts_up)
    };
    if is_label_name(name) {
        ColumnKind::Class
    } else if (is_row_noun || is_identifier_name(name)) && identifies() {
        ColumnKind::Identifier
    } else {
        ColumnKind::Numbers
    }
}

pub(crate) fn is_label_name(name: &str) -> bool {
    ["label", "labels", "class", "target"].iter().any(|usual| name.eq_ignore_ascii_case(usual))
}

pub(crate) fn is_identifier_name(name: &str) -> bool {
    let folded = name.to_lowercase();
    let is_camel_case = ["ID", "Id"]
        .iter()
        .filter_map(|end| name.strip_suffix(end))
        .any(|start| start.ends_with(char::is_lowercase));
    matches!(&*folded, "id" | "index" | "#")
        || folded.starts_with("unnamed: 0")
        || ["_id", " id", ".id"].iter().any(|end| folded.ends_with(end))
        || is_camel_case
}
