//! Finding the separator and the decimal mark from the start of a text.

use std::collections::BTreeMap;

use super::number::{Content, Decimal};
use super::records::{Record, Records, Syntax};
use crate::error::excerpt;
use crate::{Fault, ReadOptions};

/// In order of trust: a tab or semicolon is seldom anything but a separator.
const DELIMITERS: [u8; 5] = *b"\t;,| ";
const SAMPLE_RECORDS: usize = 1000;

/// The start of a text, cut one way.
pub(crate) struct Sample {
    pub(crate) syntax: Syntax,
    pub(crate) records: Vec<Record>,
    /// The commonest width among the records that hold a number.
    pub(crate) width: usize,
}

impl Sample {
    /// Cuts `text` in the way that makes a table of it.
    pub(crate) fn new(text: &[u8], line_end: u8, options: &ReadOptions) -> Result<Self, Fault> {
        let cut = |delimiter| Self::cut(text, Syntax { delimiter, line_end });
        if let Some(delimiter) = options.delimiter {
            return cut(delimiter);
        }
        for delimiter in DELIMITERS {
            if !text.contains(&delimiter)
                || (delimiter == b',' && options.decimal == Some(Decimal::Comma))
            {
                continue;
            }
            let sample = cut(delimiter)?;
            if sample.width > 1 && 2 * sample.body().count() >= sample.rows_with_digits() {
                if sample.has_words() && delimiter != b' ' {
                    // As in "1,5 2,5", which commas would cut into "1", "5 2" and "5".
                    let spaced = cut(b' ')?;
                    if spaced.width > 1 && !spaced.has_words() {
                        return Ok(spaced);
                    }
                }
                return Ok(sample);
            }
        }
        cut(b'\t')
    }

    fn cut(text: &[u8], syntax: Syntax) -> Result<Self, Fault> {
        let (mut source, mut record) = (Records::new(text, syntax), Record::default());
        let (mut records, mut widths) = (Vec::new(), BTreeMap::new());
        while records.len() < SAMPLE_RECORDS && source.read(&mut record)? {
            record.cut(syntax.delimiter);
            let has_number = record.cells().any(|cell| Content::of(cell) == Content::Number);
            let (with_numbers, all) = widths.entry(record.width()).or_insert((0, 0));
            (*with_numbers, *all) = (*with_numbers + usize::from(has_number), *all + 1);
            records.push(record.clone());
        }
        let width =
            widths.into_iter().max_by_key(|&(_, counts)| counts).map_or(0, |(width, _)| width);
        Ok(Self { syntax, records, width })
    }

    /// The records of the table's width.
    pub(crate) fn body(&self) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(|record| record.width() == self.width)
    }

    fn rows_with_digits(&self) -> usize {
        self.records.iter().filter(|record| record.text.iter().any(u8::is_ascii_digit)).count()
    }

    /// Whether the last row holds anything but plain numbers.
    fn has_words(&self) -> bool {
        let is_word = |cell| Decimal::Point.parse(cell).or(Decimal::Comma.parse(cell)).is_none();
        self.body().last().is_none_or(|record| record.cells().any(is_word))
    }

    /// The mark that most numbers are written with.
    pub(crate) fn decimal(&self) -> Result<Decimal, Fault> {
        let written_with = |mark: u8, decimal: Decimal| {
            let cells =
                self.body().flat_map(|record| record.cells().map(|cell| (record.line, cell)));
            cells.filter(move |(_, cell)| cell.contains(&mark) && decimal.parse(cell).is_some())
        };
        let commas: Vec<_> = written_with(b',', Decimal::Comma).collect();
        if commas.len() <= written_with(b'.', Decimal::Point).take(commas.len()).count() {
            return Ok(Decimal::Point);
        }
        let could_be_thousands = |cell: &[u8]| {
            let digits = cell.trim_ascii().trim_prefix(b"-");
            matches!(digits, [b'1'..=b'9', .., b',', _, _, _]) && digits.len() <= 7
        };
        if commas.iter().all(|(_, cell)| could_be_thousands(cell)) {
            return Err(Fault::AmbiguousComma { line: commas[0].0, text: excerpt(commas[0].1) });
        }
        Ok(Decimal::Comma)
    }
}
