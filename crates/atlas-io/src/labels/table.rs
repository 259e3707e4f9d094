//! Finding the labels among the columns of a file.

use atlas_linalg::check_memory;

use super::Labels;
use super::list::List;
use crate::cell::label_of;
use crate::columns::only;
use crate::formats::{Opened, Record, Supply, any_number, is_identifier_name, is_label_name};
use crate::{Cell, ColumnKind, Fault};

/// The column is chosen by this many lines.
const SAMPLE_LINES: usize = 100;
/// What Atlas itself calls the names of images and of cells.
const ROW_NAMES: [&str; 2] = ["file", "barcode"];

/// A column that holds something.
struct Candidate {
    position: usize,
    name: String,
    is_index: bool,
}

impl Candidate {
    fn new(position: usize, name: String, is_index: bool) -> Self {
        let is_row_name = ROW_NAMES.iter().any(|usual| name.eq_ignore_ascii_case(usual));
        Self { position, is_index: is_index || is_row_name || is_identifier_name(&name), name }
    }
}

/// The only column that is called the labels, or else the only one that is no index.
fn label_column(columns: &[Candidate]) -> Option<usize> {
    let named = only(columns.iter().filter(|column| is_label_name(&column.name)));
    Some(named.or_else(|| only(columns.iter().filter(|column| !column.is_index)))?.position)
}

/// Collects one column as labels, and the first other that has a name as their keys.
struct Columns {
    label: usize,
    labels: Vec<String>,
    key: Option<(usize, String)>,
    keys: Vec<String>,
}

impl Columns {
    fn new(label: usize, columns: Vec<Candidate>) -> Self {
        let named = columns
            .into_iter()
            .filter(|column| column.position != label && !column.name.is_empty());
        let key = named
            .min_by_key(|column| !column.is_index)
            .map(|column| (column.position, column.name));
        Self { label, labels: Vec::new(), key, keys: Vec::new() }
    }

    fn add<'a>(&mut self, cell: impl Fn(usize) -> Cell<'a>) -> Result<(), Fault> {
        if self.labels.len() == self.labels.capacity() {
            check_memory(112.0 * (self.labels.len() + self.keys.len()) as f64)?;
        }
        self.labels.push(label_of(cell(self.label)));
        self.keys.extend(self.key.as_ref().map(|key| label_of(cell(key.0))));
        Ok(())
    }

    fn finish(self) -> Labels {
        Labels::Column(self.labels, self.key.map(|(_, name)| (name, self.keys)))
    }
}

/// From a format that knows its columns. An array may also hold the labels as one row.
pub(super) fn from_source((mut source, shape): Opened) -> Result<Labels, Fault> {
    let width = shape.columns.len();
    if width > 1 && shape.columns.iter().all(|column| column.name.is_none()) {
        let is_one_row = source.read_rows(2)? == 1;
        let labels = is_one_row.then(|| Vec::from_fn(width, |at| label_of(source.cell(0, at))));
        let labels = labels.filter(|_| source.read_rows(1).is_ok_and(|count| count == 0));
        return Ok(Labels::Column(labels.ok_or(Fault::ManyLabelColumns)?, None));
    }
    let candidates = Vec::from_fn(width, |at| {
        let column = &shape.columns[at];
        Candidate::new(
            at,
            column.name.clone().unwrap_or_default(),
            column.kind == ColumnKind::Identifier,
        )
    });
    let label = label_column(&candidates).or(shape.label).or((width == 1).then_some(0));
    let label = label.ok_or(Fault::ManyLabelColumns)?;
    if shape.columns[label].kind == ColumnKind::Nested {
        return Err(Fault::OtherFormat("a column of lists, where each row needs one label"));
    }
    let mut columns = Columns::new(label, candidates);
    while let count @ 1.. = source.read_rows(((1 << 16) / width).max(1))? {
        (0..count).try_for_each(|row| columns.add(|at| source.cell(row, at)))?;
    }
    Ok(columns.finish())
}

fn is_filled(line: &Record, column: usize) -> bool {
    !line.cell(column).trim_ascii().is_empty()
}

/// The place of a table's header, and the columns that it points to.
fn find_header(sample: &[Record], used: &[usize]) -> Option<(usize, Columns)> {
    let candidates = |header: &Record| -> Vec<Candidate> {
        let column = |&at: &usize| {
            let name = label_of(Cell::Text(header.cell(at)));
            // pandas and R give an index no name.
            let is_index = name.is_empty() && at == used[0];
            Candidate::new(at, name, is_index)
        };
        used.iter().map(column).collect()
    };
    // A title fills the first column alone, and the names of groups may stand above the header.
    let is_full = |line: &Record| used[1..].iter().any(|&at| is_filled(line, at));
    let mut full = (0..sample.len()).filter(|&at| is_full(&sample[at])).take(2);
    let has_name =
        |&at: &usize| candidates(&sample[at]).iter().any(|column| is_label_name(&column.name));
    // pandas may have no name for the labels either.
    let is_bare = matches!(sample, [first, second, ..]
        if first.width() == 2 && first.is_empty() && any_number(second.cell(0)).is_some_and(f64::is_finite));
    let top = full.clone().find(has_name).or(is_bare.then_some(0)).or_else(|| full.next())?;
    let columns = candidates(&sample[top]);
    Some((top, Columns::new(label_column(&columns)?, columns)))
}

/// From text or a sheet, which is a list if it uses one column, and else a table with a header.
pub(super) fn from_records(supply: &mut dyn Supply, is_sheet: bool) -> Result<Labels, Fault> {
    let mut next = |record: &mut Record| {
        let is_read = supply.read(record)?;
        record.cut();
        record.check_quotes().map(|()| is_read)
    };
    let (mut sample, mut record) = (Vec::new(), Record::default());
    while sample.len() < SAMPLE_LINES && next(&mut record)? {
        sample.push(record.clone());
    }
    let width = sample.iter().map(Record::width).max().unwrap_or(0);
    let used: Vec<usize> =
        (0..width).filter(|&at| sample.iter().any(|line| is_filled(line, at))).collect();
    let is_list = used.len() < 2;
    let (start, mut columns) = if is_list {
        (0, Columns::new(used.first().copied().unwrap_or(0), Vec::new()))
    } else {
        find_header(&sample, &used)
            .map(|(top, columns)| (top + 1, columns))
            .ok_or(Fault::ManyLabelColumns)?
    };
    let (named, mut filled) = (start.checked_sub(1).map(|top| sample[top].width()), 0);
    let mut add = |line: &Record| {
        match named {
            Some(expected) if !line.is_blank_from(expected) => {
                return Err(Fault::Ragged { line: line.line, found: line.width(), expected });
            }
            None if (0..line.width()).any(|at| at != columns.label && is_filled(line, at)) => {
                return Err(Fault::ManyLabelColumns);
            }
            // A table's rows have their index, so an empty line is none of them.
            Some(_) if line.is_empty() => return Ok(()),
            _ => columns.add(|at| Cell::Text(line.cell(at)))?,
        }
        filled = if line.is_empty() { filled } else { columns.labels.len() };
        Ok(())
    };
    sample[start..].iter().try_for_each(&mut add)?;
    while next(&mut record)? {
        add(&record)?;
    }
    Ok(if is_list {
        Labels::List(List { lines: columns.labels, filled, may_end_early: is_sheet })
    } else {
        columns.finish()
    })
}
