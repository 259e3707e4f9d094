//! Files of labels: any text, one for each row. An empty one means that the row has none.

use std::path::Path;

use atlas_linalg::check_memory;

use crate::cell::label_of;
use crate::formats::{
    CellContent, File, Opened, Record, Supply, Text, is_identifier_name, is_label_name,
    npy_strings, open_sheet,
};
use crate::input::Content;
use crate::{Cell, ColumnKind, Fault, IoError, ReadOptions};

/// The column of a table is chosen by this many lines.
const SAMPLE_LINES: usize = 100;

/// How to read a file of labels.
#[derive(Clone, Copy, Debug, Default)]
pub struct LabelOptions {
    /// Whether the first line of a list is a header. By default that follows from the lines.
    pub header: Option<bool>,
}

impl LabelOptions {
    /// Reads the labels of `rows` rows from an array, a column of a table, or a list with one on
    /// each line. An empty line is a row without a label.
    pub fn read(&self, path: &Path, rows: usize) -> Result<Vec<String>, IoError> {
        self.all(path, rows).map_err(|fault| fault.at(path))
    }

    fn all(&self, path: &Path, rows: usize) -> Result<Vec<String>, Fault> {
        let options = ReadOptions::default();
        let opened = if path.is_dir() { None } else { Some(File::recognise(path)?) };
        let labels = match opened {
            None => from_cells(crate::formats::open(path, &options, None)?, rows)?,
            Some((File::Text(content) | File::Libsvm(content), _)) => {
                let text = Text::open(content.input, 0)?;
                let delimiter = text.label_delimiter()?;
                List::read(&mut text.into_records(delimiter), rows)?.labels(rows, self.header)?
            }
            Some((File::Workbook(file, kind), member)) => {
                let mut list =
                    List::read(&mut open_sheet(file, kind, member.as_deref(), &options)?, rows)?;
                // A sheet does not store the empty cells at its end.
                list.may_end_early = true;
                list.labels(rows, self.header)?
            }
            Some((File::Npy(content), _)) => from_array(content, rows)?,
            Some((File::Npz(mut archive), member)) => {
                from_array(archive.member(member.as_deref())?, rows)?
            }
            Some((other, member)) => {
                from_cells(other.open(member.as_deref(), &options, None)?, rows)?
            }
        };
        if labels.len() == rows {
            Ok(labels)
        } else {
            Err(Fault::LabelCount { labels: labels.len(), rows })
        }
    }
}

/// [`LabelOptions::read`] with the default options.
pub fn read_labels(path: &Path, rows: usize) -> Result<Vec<String>, IoError> {
    LabelOptions::default().read(path, rows)
}

/// A file with far too many labels is still counted, for the message, as far as memory allows.
fn check_growth(labels: &Vec<String>, rows: usize) -> Result<(), Fault> {
    let is_full = labels.len() == labels.capacity();
    if is_full && labels.len() > rows {
        Ok(check_memory(112.0 * labels.len() as f64)?)
    } else {
        Ok(())
    }
}

fn from_array(mut content: Content, rows: usize) -> Result<Vec<String>, Fault> {
    match npy_strings(&mut content)? {
        Some(texts) => Ok(texts.iter().map(|text| label_of(Cell::Text(text.as_bytes()))).collect()),
        None => from_cells(File::Npy(content).open(None, &ReadOptions::default(), None)?, rows),
    }
}

/// Every cell of a column, or of a single row.
fn from_cells((mut source, shape): Opened, rows: usize) -> Result<Vec<String>, Fault> {
    let all = || 0..shape.columns.len();
    let named = all().find(|&at| shape.columns[at].name.as_deref().is_some_and(is_label_name));
    let columns: Vec<usize> = match named.or(shape.label) {
        Some(only) => vec![only],
        None => all()
            .filter(|&at| all().len() == 1 || shape.columns[at].kind != ColumnKind::Identifier)
            .collect(),
    };
    let mut labels = Vec::new();
    while let count @ 1.. = source.read_rows(((1 << 16) / shape.columns.len()).max(2))? {
        if columns.len() != 1 && (count > 1 || !labels.is_empty()) {
            return Err(Fault::ManyLabelColumns);
        }
        for (row, &at) in (0..count).flat_map(|row| columns.iter().map(move |at| (row, at))) {
            check_growth(&labels, rows)?;
            labels.push(label_of(source.cell(row, at)));
        }
    }
    Ok(labels)
}

/// The lines of a list, or one column of a table.
struct List {
    lines: Vec<String>,
    /// Their number without the blank ones at the end.
    filled: usize,
    /// A table's first line is its header, since that is how the column was chosen.
    is_table: bool,
    may_end_early: bool,
}

/// The only column that holds anything, else the one that is called the labels, else the only one
/// that is no index. With it comes the place of the header, if that was needed to find it.
fn label_column(sample: &[Record]) -> Result<(usize, Option<usize>), Fault> {
    let width = sample.iter().map(Record::width).max().unwrap_or(0);
    let is_filled = |line: &Record, at: usize| !line.cell(at).trim_ascii().is_empty();
    let used: Vec<usize> =
        (0..width).filter(|&at| sample.iter().any(|line| is_filled(line, at))).collect();
    if used.len() < 2 {
        return Ok((used.first().copied().unwrap_or(0), None));
    }
    let only = |header: &Record, is_wanted: fn(&str) -> bool| {
        let mut found =
            used.iter().copied().filter(|&at| is_wanted(&label_of(Cell::Text(header.cell(at)))));
        found.next().filter(|_| found.next().is_none())
    };
    // A title fills the first column alone.
    let mut full = sample
        .iter()
        .enumerate()
        .filter(|(_, line)| used[1..].iter().any(|&at| is_filled(line, at)));
    let named =
        full.clone().take(2).find_map(|(top, line)| Some((only(line, is_label_name)?, Some(top))));
    let beside_index = || {
        let (top, line) = full.next()?;
        Some((only(line, |name| !name.is_empty() && !is_identifier_name(name))?, Some(top)))
    };
    named.or_else(beside_index).ok_or(Fault::ManyLabelColumns)
}

impl List {
    fn read(supply: &mut dyn Supply, rows: usize) -> Result<Self, Fault> {
        let mut next = |record: &mut Record| {
            let is_read = supply.read(record)?;
            record.cut();
            record.check_quotes().map(|()| is_read)
        };
        let (mut sample, mut record) = (Vec::new(), Record::default());
        while sample.len() < SAMPLE_LINES && next(&mut record)? {
            sample.push(record.clone());
        }
        let (column, header) = label_column(&sample)?;
        let is_table = header.is_some();
        let mut list = Self { lines: Vec::new(), filled: 0, is_table, may_end_early: false };
        let mut add = |record: &Record| {
            if !is_table
                && (0..record.width())
                    .any(|at| at != column && !record.cell(at).trim_ascii().is_empty())
            {
                return Err(Fault::ManyLabelColumns);
            }
            // A table's rows have their index, so a blank line is none of them.
            if !(is_table && record.is_empty()) {
                check_growth(&list.lines, rows)?;
                list.lines.push(label_of(Cell::Text(record.cell(column))));
            }
            list.filled = if record.is_empty() { list.filled } else { list.lines.len() };
            Ok(())
        };
        sample[header.unwrap_or(0)..].iter().try_for_each(&mut add)?;
        while next(&mut record)? {
            add(&record)?;
        }
        Ok(list)
    }

    /// What the first line is, where its text shows that.
    fn evident_header(&self) -> Option<bool> {
        let (first, rest) = self.lines.split_first()?;
        let is_word = |label: &String| CellContent::of(label.as_bytes()) == CellContent::Word;
        let is_over_numbers = self.filled > 2 && is_word(first) && !rest.iter().any(is_word);
        if self.is_table || is_over_numbers || (is_label_name(first) && !rest.contains(first)) {
            return Some(true);
        }
        (first.is_empty() || (rest.contains(first) && !is_label_name(first) && first != "0"))
            .then_some(false)
    }

    /// The first line is a header if the count of lines leaves no other choice, or if it evidently is.
    fn labels(mut self, rows: usize, stated: Option<bool>) -> Result<Vec<String>, Fault> {
        if let Some(top @ 1..) = self.lines.iter().position(|line| !line.is_empty()) {
            let (first, is_lone) =
                (&self.lines[top], !self.lines[top + 1..].contains(&self.lines[top]));
            let is_header = is_lone && (is_label_name(first) || self.filled == top + 1 + rows);
            if stated.unwrap_or(is_header) {
                // Empty lines above a header are no rows.
                self.lines.drain(..top);
                self.filled -= top;
            } else if stated.is_none() && is_lone && self.may_end_early && self.filled != rows {
                return Err(Fault::AmbiguousLabelHeader(first.clone()));
            }
        }
        let fits = |header: usize| {
            self.filled <= rows + header
                && (self.may_end_early || rows + header <= self.lines.len())
        };
        // pandas calls a column without a name 0, which is a common label too.
        let is_zero_again = self
            .lines
            .split_first()
            .is_some_and(|(first, rest)| first == "0" && rest.contains(first));
        let has_header = match (stated.or_else(|| self.evident_header()), fits(0), fits(1)) {
            (Some(known), ..) => known,
            (None, _, false) => false,
            (None, false, true) if !is_zero_again => true,
            (None, true, true) if is_zero_again => false,
            (None, _, true) => return Err(Fault::AmbiguousLabelHeader(self.lines[0].clone())),
        };
        let is_fit = fits(usize::from(has_header));
        self.lines.truncate(if self.filled > rows { self.filled } else { usize::MAX });
        self.lines.drain(..usize::from(has_header).min(self.lines.len()));
        if is_fit {
            self.lines.resize(rows, String::new());
        }
        Ok(self.lines)
    }
}
