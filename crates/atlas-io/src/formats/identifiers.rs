//! Telling the columns of whole numbers that name the rows.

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

/// Judges by a column's name and its first cells, each `None` unless it is a whole number.
pub(super) fn is_identifier(name: &str, cells: impl Iterator<Item = Option<i64>>) -> bool {
    let is_row_noun = ROW_NOUNS.contains(&name.to_lowercase().trim_end_matches('.'));
    let counts_up = |numbers: Vec<i64>| numbers.len() > 2 && numbers.is_sorted_by(|a, b| a < b);
    (is_row_noun || is_identifier_name(name))
        && cells.collect::<Option<_>>().is_some_and(|numbers| !is_row_noun || counts_up(numbers))
}

fn is_identifier_name(name: &str) -> bool {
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
