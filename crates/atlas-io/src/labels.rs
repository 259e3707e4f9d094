//! Labels: any text, one for each row. An empty one means that the row has none.

use std::collections::HashSet;
use std::path::Path;

use atlas_linalg::check_memory;

use crate::formats::{Format, Opened, npy_strings};
use crate::input::{Content, Input, read_up_to, split_member};
use crate::{Cell, ColumnKind, Fault, IoError, ReadOptions, decode_text};

/// Far more than the labels of any table that fits in memory.
const MOST_TEXT_BYTES: u64 = 1 << 32;

/// The text of a cell that holds a label. `3`, `3.0` and `3.0e+00` are one label, and NaN is none.
pub(crate) fn label_of(cell: Cell<'_>) -> String {
    let number = match cell {
        Cell::Number(value) => value,
        Cell::Whole(value) => return value.to_string(),
        Cell::Verbatim(text) | Cell::Text(text) => {
            let text = String::from_utf8_lossy(text);
            match text.trim().parse::<f64>() {
                Ok(value) if value.is_nan() || (value.fract() == 0.0 && text.contains('.')) => {
                    value
                }
                _ => return text.trim().to_owned(),
            }
        }
    };
    if number.is_nan() { String::new() } else { number.to_string() }
}

/// Reads the labels of `rows` rows from an array, or from a text with one on each line, under a
/// header or not. An empty line is a row without a label.
pub fn read_labels(path: &Path, rows: usize) -> Result<Vec<String>, IoError> {
    let mut labels = all_labels(path, rows).map_err(|fault| fault.at(path))?;
    let has_header = labels.len() > rows && starts_with_header(&labels);
    if has_header {
        labels.remove(0);
    }
    while labels.len() > rows && labels.pop_if(|label| label.is_empty()).is_some() {}
    // Among labels that are all different, a header shows only by being one too many.
    if !has_header
        && labels.len() == rows + 1
        && labels.iter().filter(|label| **label == labels[0]).count() == 1
    {
        labels.remove(0);
    }
    if labels.len() != rows {
        return Err(Fault::LabelCount { labels: labels.len(), rows }.at(path));
    }
    Ok(labels)
}

/// Every line of a text, or every cell of a row or a column.
fn all_labels(path: &Path, rows: usize) -> Result<Vec<String>, Fault> {
    let (file, member) = split_member(path);
    let mut content = Content::open(&file)?;
    let format = Format::of(&content.start)?;
    let strings = match (&format, &member) {
        (Format::Text | Format::Libsvm, None) => return from_text(content.input),
        (Format::Npy, None) => npy_strings(&mut content)?,
        _ => None,
    };
    let labels = match strings {
        Some(texts) => texts.iter().map(|text| label_of(Cell::Text(text.as_bytes()))).collect(),
        None => from_cells(
            format.open(content, member.as_deref(), &ReadOptions::default(), None)?,
            rows,
        )?,
    };
    // An array has no header, so one label too many is a fault.
    if labels.len() == rows {
        Ok(labels)
    } else {
        Err(Fault::LabelCount { labels: labels.len(), rows })
    }
}

fn from_text(input: Input) -> Result<Vec<String>, Fault> {
    let mut bytes = Vec::new();
    if read_up_to(input, MOST_TEXT_BYTES + 1, &mut bytes)? > MOST_TEXT_BYTES {
        return Err(Fault::TooLong { limit: MOST_TEXT_BYTES });
    }
    let lines = memchr::memchr_iter(b'\n', &bytes).count();
    check_memory(2.0 * bytes.len() as f64 + 56.0 * lines as f64)?;
    from_lines(&decode_text(bytes)?)
}

fn from_cells((mut source, shape): Opened, rows: usize) -> Result<Vec<String>, Fault> {
    let mut columns: Vec<usize> = (0..shape.columns.len()).collect();
    if columns.len() > 1 {
        columns.retain(|&at| shape.columns[at].kind != ColumnKind::Identifier);
    }
    let mut labels = Vec::new();
    while let count @ 1.. = source.read_rows(if columns.len() == 1 { 1 << 16 } else { 2 })? {
        if columns.len() != 1 && (count > 1 || !labels.is_empty()) {
            return Err(Fault::ManyLabelColumns);
        }
        labels.extend(
            (0..count)
                .flat_map(|row| columns.iter().map(move |&at| (row, at)))
                .map(|(row, at)| label_of(source.cell(row, at))),
        );
        if labels.len() > 2 * rows {
            check_memory(56.0 * labels.len() as f64)?;
        }
    }
    Ok(labels)
}

/// Whether the first line stands alone among labels that repeat, or is a word above numbers.
fn starts_with_header(lines: &[String]) -> bool {
    let [first, rest @ ..] = lines else { return false };
    let is_number = |label: &String| label.is_empty() || label.parse::<f64>().is_ok();
    let distinct: HashSet<&String> = rest.iter().collect();
    !distinct.contains(first)
        && (2 * distinct.len() <= rest.len() || (!is_number(first) && rest.iter().all(is_number)))
}

fn from_lines(text: &str) -> Result<Vec<String>, Fault> {
    // pandas and R put the row's number first, under an empty name.
    let has_index = text.starts_with(',') || text.starts_with("\"\",");
    let label = |line: &str| {
        let line =
            if has_index { line.split_once(',').map_or("", |(_, label)| label) } else { line }
                .trim();
        let quoted = line.strip_circumfix('"', '"');
        label_of(Cell::Text(
            quoted.map_or_else(|| line.to_owned(), |inner| inner.replace("\"\"", "\"")).as_bytes(),
        ))
    };
    let is_table = |mark: char| {
        !has_index
            && text
                .lines()
                .all(|line| line.is_empty() || (line.contains(mark) && !line.starts_with('"')))
    };
    if !text.trim().is_empty() && [',', ';', '\t'].into_iter().any(is_table) {
        return Err(Fault::ManyLabelColumns);
    }
    Ok(text.replace("\r\n", "\n").split_terminator(['\n', '\r']).map(label).collect())
}
