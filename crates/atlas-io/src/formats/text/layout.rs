//! Finding titles, the header and the kind of each column from the start of a text.

use super::dialect::Sample;
use super::number::{Content, Decimal, whole_number};
use super::records::Record;
use crate::error::excerpt;
use crate::formats::identifiers::is_identifier;
use crate::{Column, ColumnKind, Fault, ReadOptions};

pub(crate) struct Layout {
    pub(crate) columns: Vec<Column>,
    /// The records before the first row of data.
    pub(crate) preamble: usize,
    /// Whether missing numbers are written as empty cells. A row of separators alone is then a row
    /// of data, as pandas writes it; otherwise it is a spreadsheet's spacing.
    pub(crate) has_empty_cells: bool,
}

impl Layout {
    pub(crate) fn new(sample: &Sample, options: &ReadOptions) -> Result<Self, Fault> {
        let survey = Survey { sample, kinds: column_kinds(sample) };
        let (header, preamble) = survey.find_header(options.header)?;
        if preamble >= sample.records.len() {
            return Err(Fault::NoRows);
        }
        let rows = &sample.records[preamble..];
        let mut names = header.map(|header| survey.names(header));
        let is_empty =
            |at: usize| rows.iter().all(|row| Content::of(row.cell(at)) == Content::Empty);
        if let Some(names) = &mut names
            && names.len() + 1 == sample.width
            && !is_empty(names.len())
        {
            let all_whole =
                rows.iter().all(|row| row.cells().all(|cell| whole_number(cell).is_some()));
            if names.len() == 1
                && sample.syntax.delimiter == b','
                && all_whole
                && options.decimal.is_none()
            {
                let text = format!("{},{}", excerpt(rows[0].cell(0)), excerpt(rows[0].cell(1)));
                return Err(Fault::AmbiguousComma { line: rows[0].line, text });
            }
            // R gives its row names no cell in the header.
            names.insert(0, String::new());
        }

        let mut columns: Vec<Column> = Vec::new();
        for (at, &kind) in survey.kinds.iter().enumerate() {
            let name = names.as_ref().map(|names| names.get(at).cloned().unwrap_or_default());
            let numbers = rows.iter().map(|row| whole_number(row.cell(at)));
            let kind = match name.as_deref() {
                None | Some("") if is_empty(at) => ColumnKind::Blank,
                Some("") if at == 0 => ColumnKind::Identifier,
                Some(name) if is_identifier(name, numbers) => ColumnKind::Identifier,
                _ => kind,
            };
            columns.push(Column { name, kind });
        }
        while columns.pop_if(|column| column.kind == ColumnKind::Blank).is_some() {}
        let mut of_numbers =
            (0..columns.len()).filter(|&at| columns[at].kind == ColumnKind::Numbers);
        let has_empty_cells =
            of_numbers.any(|at| rows.iter().any(|row| Content::of(row.cell(at)) == Content::Empty));
        Ok(Self { columns, preamble, has_empty_cells })
    }
}

fn column_kinds(sample: &Sample) -> Vec<ColumnKind> {
    let mut surplus_words = vec![0_i32; sample.width];
    // The first row may be a header, and rows without a number may be titles.
    let has_number = |row: &&Record| row.cells().any(|cell| Content::of(cell) == Content::Number);
    let mut rows: Vec<&Record> = sample.body().filter(has_number).collect();
    if rows.is_empty() {
        rows.extend(sample.body());
    }
    for row in &rows[usize::from(rows.len() > 1)..] {
        for (surplus, cell) in surplus_words.iter_mut().zip(row.cells()) {
            *surplus += match Content::of(cell) {
                Content::Word => 1,
                Content::Number => -2,
                Content::Empty | Content::Missing => 0,
            };
        }
    }
    let kind = |surplus| if surplus > 0 { ColumnKind::Text } else { ColumnKind::Numbers };
    surplus_words.into_iter().map(kind).collect()
}

struct Survey<'a> {
    sample: &'a Sample,
    kinds: Vec<ColumnKind>,
}

#[derive(PartialEq)]
enum Role {
    Title,
    Names,
    Data,
    NamesOrData,
}

impl<'a> Survey<'a> {
    /// The header, if any, and the number of records before the data.
    fn find_header(&self, stated: Option<bool>) -> Result<(Option<&'a Record>, usize), Fault> {
        let mut header: Option<&Record> = None;
        for (index, record) in self.sample.records.iter().enumerate() {
            let role = self.role(index);
            // Words right under the header are a fault in the data, not a better header.
            let under_header =
                header.is_some_and(|above| above.line + 1 == record.line && !is_comment(above));
            match (role, stated) {
                _ if under_header => return Ok((header, index)),
                (Role::Title, _) if header.is_none_or(is_comment) => {}
                (Role::Names, None | Some(true)) => header = Some(record),
                _ if header.is_some() => return Ok((header, index)),
                (_, Some(true)) => return Ok((Some(record), index + 1)),
                (Role::NamesOrData, None) => {
                    return Err(Fault::AmbiguousHeader { line: record.line });
                }
                _ => return Ok((None, index)),
            }
        }
        if self.kinds.contains(&ColumnKind::Text) && self.sample.records.len() > 1 {
            return Err(Fault::NoFeatures);
        }
        Err(Fault::NoRows)
    }

    fn names(&self, header: &Record) -> Vec<String> {
        let name = |cell| String::from_utf8_lossy(cell).trim().trim_matches('"').to_owned();
        let mut names: Vec<String> = header.cells().map(name).collect();
        // NumPy writes its header as a comment.
        if names[0] == "#" && names.len() > self.sample.width {
            names.remove(0);
        } else if let Some(bare) = names[0].strip_prefix("# ") {
            names[0] = bare.to_owned();
        }
        while names.len() > self.sample.width && names.pop_if(|name| name.is_empty()).is_some() {}
        names
    }

    /// The cells of `record` that stand over numbers.
    fn over_numbers<'r>(&self, record: &'r Record) -> Vec<&'r [u8]> {
        let shift = self.sample.width.saturating_sub(record.width()).min(1);
        let cells = record.cells().zip(&self.kinds[shift..]);
        cells.filter(|(_, kind)| **kind == ColumnKind::Numbers).map(|(cell, _)| cell).collect()
    }

    fn role(&self, index: usize) -> Role {
        let (record, width) = (&self.sample.records[index], self.sample.width);
        let names = self.names(record);
        let filled = names.iter().filter(|name| !name.is_empty()).count();
        let cells = self.over_numbers(record);
        let count = |content| cells.iter().filter(|cell| Content::of(cell) == content).count();
        let (words, numbers) = (count(Content::Word), count(Content::Number));
        let is_full_width = (width.saturating_sub(1)..=width).contains(&names.len());
        let starts_with_word = Content::of(record.cell(0)) == Content::Word;
        let is_row_of_data = record.width() >= width && numbers > 0 && words == 0;

        if is_row_of_data {
            return self.role_of_numbers(index, &cells);
        }
        let lone_index = width == 2 && (names.len() == 1 || names[0].is_empty());
        if is_full_width && (2 * filled > width || lone_index) && (words > 0 || numbers == 0) {
            let numerals: Vec<&[u8]> =
                cells.iter().copied().filter(|cell| Content::of(cell) == Content::Number).collect();
            let mostly_words =
                words > numbers && numerals.iter().all(|cell| whole_number(cell).is_some());
            let is_header = mostly_words || progression(&numerals).is_some() || cells.is_empty();
            return if is_header { Role::Names } else { Role::Data };
        }
        let is_short_row =
            numbers > 0 && words == 0 && self.kinds[0] == ColumnKind::Text && filled > 2;
        let is_lone_word = filled == 1 && words == 1;
        if (starts_with_word || is_lone_word) && !is_short_row { Role::Title } else { Role::Data }
    }

    /// Whether `cells` run one way and lie beyond all the values below, as wavelengths do.
    fn is_scale_above(&self, cells: &[&[u8]], below: &[Record]) -> bool {
        let parse = |cell: &[u8]| Decimal::Point.parse(cell).or_else(|| Decimal::Comma.parse(cell));
        let Some(values) = cells.iter().map(|cell| parse(cell)).collect::<Option<Vec<f64>>>()
        else {
            return false;
        };
        let is_monotone = values.is_sorted_by(|a, b| a < b) || values.is_sorted_by(|a, b| a > b);
        let least = values.iter().copied().fold(f64::MAX, f64::min);
        let mut others = below.iter().flat_map(|row| self.over_numbers(row)).filter_map(parse);
        values.len() > 2
            && below.len() > 4
            && is_monotone
            && !others.any(|other| 2.0 * other.abs() > least)
    }

    /// Numbers can be names too: pandas numbers its columns from 0, and people use years.
    fn role_of_numbers(&self, index: usize, cells: &[&[u8]]) -> Role {
        let has_index = Content::of(self.sample.records[index].cell(0)) == Content::Empty;
        let cells = &cells[usize::from(has_index && self.kinds[0] == ColumnKind::Numbers)..];
        let below = &self.sample.records[index + 1..];
        let Some(start) = progression(cells) else {
            return if self.is_scale_above(cells, below) { Role::NamesOrData } else { Role::Data };
        };
        let fractions_below = below.iter().take(10).any(|row| {
            let mut cells = self.over_numbers(row).into_iter();
            cells.any(|cell| Content::of(cell) == Content::Number && whole_number(cell).is_none())
        });
        let counts_from_zero = start == 0 && whole_number(cells[1]) == Some(1);
        if counts_from_zero && (has_index || (fractions_below && cells.len() > 2)) {
            Role::Names
        } else if below
            .first()
            .is_none_or(|row| progression(&self.over_numbers(row)).is_some() && cells.len() > 2)
        {
            Role::Data
        } else if cells.len() > 2 || (fractions_below && (counts_from_zero || start >= 1000)) {
            Role::NamesOrData
        } else {
            Role::Data
        }
    }
}

fn is_comment(record: &Record) -> bool {
    record.cell(0).starts_with(b"#")
}

/// The first of two or more whole numbers that rise in equal steps.
fn progression(cells: &[&[u8]]) -> Option<i64> {
    let values: Vec<i64> = cells.iter().map(|cell| whole_number(cell)).collect::<Option<_>>()?;
    let step = values.get(1)?.checked_sub(values[0])?;
    let is_even = values.windows(2).all(|pair| pair[1].checked_sub(pair[0]) == Some(step));
    (step > 0 && is_even).then_some(values[0])
}
