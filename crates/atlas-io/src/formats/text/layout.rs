//! The columns of a table, from the start of its text.

use super::header::Survey;
use super::number::{Content, any_number, is_numeral};
use super::record::Record;
use super::sample::{Sample, has_number};
use crate::error::excerpt;
use crate::formats::identifiers::kind_of_numbers;
use crate::{Column, ColumnKind, Fault, Features, ReadOptions};

pub(super) struct Layout {
    pub(super) columns: Vec<Column>,
    /// The records before the first row of data.
    pub(super) preamble: usize,
}

impl Layout {
    pub(super) fn new(
        sample: &Sample,
        delimiter: Option<u8>,
        options: &ReadOptions,
        like: Option<&Features>,
    ) -> Result<Self, Fault> {
        let kinds = column_kinds(sample);
        let expected = like.and_then(Features::names);
        let top =
            Survey { sample, kinds: &kinds, delimiter, stated: options.header, expected }.top()?;
        let (above, rows) = sample.records.split_at(top.length);
        above.iter().try_for_each(Record::check_quotes)?;
        if rows.is_empty() {
            return Err(Fault::NoRows);
        }
        let unnamed = top
            .names
            .as_ref()
            .map_or(0, |names| names.iter().take_while(|name| name.is_empty()).count());
        let index_levels = if unnamed < kinds.len() { unnamed } else { 1 };
        let column = |(at, &kind): (usize, &ColumnKind)| {
            let name = top.names.as_ref().map(|names| names.get(at).cloned().unwrap_or_default());
            let is_empty = rows.iter().all(|row| Content::of(row.cell(at)) == Content::Empty);
            let kind = match name.as_deref() {
                None | Some("") if is_empty => ColumnKind::Blank,
                Some("") if at < index_levels => ColumnKind::Identifier,
                _ if kind == ColumnKind::Text => kind,
                Some(name) => {
                    kind_of_numbers(name, rows.iter().map(|row| any_number(row.cell(at))))
                }
                None => ColumnKind::Numbers,
            };
            Column { name, kind }
        };
        let mut columns: Vec<Column> = kinds.iter().enumerate().map(column).collect();
        while columns.pop_if(|column| column.kind == ColumnKind::Blank).is_some() {}
        let layout = Self { columns, preamble: top.length };
        delimiter.map_or(Ok(()), |delimiter| layout.check_top(sample, delimiter, options))?;
        Ok(layout)
    }

    /// Refuses a line above the table that could be its header, were the rows cut otherwise.
    fn check_top(
        &self,
        sample: &Sample,
        delimiter: u8,
        options: &ReadOptions,
    ) -> Result<(), Fault> {
        let (above, rows) = sample.records.split_at(self.preamble);
        let Some(last) = above.last().filter(|last| !last.cell(0).starts_with(b"#")) else {
            return Ok(());
        };
        let is_pair = |row: &Record| row.width() <= 2 && row.cells().all(is_numeral);
        let is_open = delimiter == b',' && options.decimal.is_none() && options.delimiter.is_none();
        if is_open && last.width() == 1 && sample.width == 2 && rows.iter().all(is_pair) {
            let text = format!("{},{}", excerpt(rows[0].cell(0)), excerpt(rows[0].cell(1)));
            return Err(Fault::AmbiguousComma { line: rows[0].line, text });
        }
        let words = last.cells().filter(|cell| Content::of(cell) == Content::Word).count();
        let is_unnamed = self.columns.iter().all(|column| column.name.is_none());
        let is_like_header =
            words > 1 && 2 * words > self.columns.len() && last.line + 1 == rows[0].line;
        // Spaces cut any title into several words.
        if is_unnamed && is_like_header && delimiter != b' ' && options.header != Some(false) {
            return Err(Fault::HeaderWidth {
                line: last.line,
                found: last.width(),
                expected: self.columns.len(),
            });
        }
        Ok(())
    }
}

/// A column holds text if it has over twice as many words as numbers. Fewer words are slips.
fn column_kinds(sample: &Sample) -> Vec<ColumnKind> {
    // Rows above the first number may be titles, and the row that has it may be a header.
    let mut rows: Vec<&Record> = sample.body().skip_while(|row| !has_number(row)).collect();
    if rows.is_empty() {
        rows.extend(sample.body());
    }
    let kind = |at: usize| {
        let contents =
            rows[usize::from(rows.len() > 1)..].iter().map(|row| Content::of(row.cell(at)));
        let surplus_words = contents.map(|content| match content {
            Content::Word => 1,
            Content::Number => -2,
            Content::Empty | Content::Missing => 0,
        });
        if sample.body().all(|row| Content::of(row.cell(at)) == Content::Empty) {
            ColumnKind::Blank
        } else if surplus_words.sum::<i32>() > 0 {
            ColumnKind::Text
        } else {
            ColumnKind::Numbers
        }
    };
    Vec::from_fn(sample.width, kind)
}
