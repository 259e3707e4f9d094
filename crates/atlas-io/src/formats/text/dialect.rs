//! Finding the separator from the start of a text.

use std::cmp::Reverse;
use std::io::{Cursor, Read};

use super::number::{Content, Decimal, any_number};
use super::record::Record;
use super::records::Records;
use super::sample::{FEWEST_RECORDS, SAMPLE_BYTES, Sample, has_number};
use super::tidy::Syntax;
use crate::formats::lines::{LONGEST_LINE, line_end};
use crate::input::{Input, decode};
use crate::{Fault, ReadOptions};

/// The first wins a tie.
const DELIMITERS: [u8; 5] = *b"\t;,| ";
/// It occurs in no text, and so leaves each line whole.
const NO_DELIMITER: u8 = 0;

/// A text whose start has been looked at.
pub(crate) struct Text {
    start: Vec<u8>,
    /// The bytes of `start` that are whole lines.
    whole: usize,
    rest: Input,
    line_end: u8,
}

impl Text {
    pub(crate) fn open(input: Input, skip_lines: usize) -> Result<Self, Fault> {
        let (mut rest, mut start) = (decode(input), Vec::new());
        let enough_ends = FEWEST_RECORDS.saturating_add(skip_lines).saturating_mul(2);
        let is_whole = loop {
            let wanted = SAMPLE_BYTES.max(start.len());
            if rest.by_ref().take(wanted as u64).read_to_end(&mut start)? < wanted {
                break true;
            }
            let ends = memchr::memchr2_iter(b'\n', b'\r', &start).count();
            if ends >= enough_ends || start.len() > LONGEST_LINE {
                break false;
            }
        };
        if start.contains(&0) {
            return Err(Fault::UnknownFormat);
        }
        let line_end = line_end(&start);
        // Skipped lines keep their ends, so that the others keep their numbers.
        let mut to_skip = skip_lines;
        start.retain(|&byte| {
            let keep = to_skip == 0 || byte == line_end;
            to_skip -= usize::from(to_skip > 0 && byte == line_end);
            keep
        });
        let whole = memchr::memrchr(line_end, &start).filter(|_| !is_whole).unwrap_or(start.len());
        Ok(Self { start, whole, rest: Box::new(rest), line_end })
    }

    pub(crate) fn into_records(self, delimiter: u8) -> Records<Input> {
        let syntax = Syntax { delimiter, line_end: self.line_end };
        Records::new(Box::new(Cursor::new(self.start).chain(self.rest)), syntax)
    }

    fn cut(&self, delimiter: u8) -> Result<Sample, Fault> {
        let syntax = Syntax { delimiter, line_end: self.line_end };
        Sample::take(&mut Records::new(&self.start[..self.whole], syntax))
    }

    /// The separator that makes the best table of it.
    pub(super) fn delimiter(&self, options: &ReadOptions) -> Result<u8, Fault> {
        if let Some(delimiter) = options.delimiter {
            return Ok(delimiter);
        }
        let mut best = (None, b'\t');
        for delimiter in DELIMITERS {
            let is_decimal_mark = delimiter == b',' && options.decimal == Some(Decimal::Comma);
            if self.start.contains(&delimiter) && !is_decimal_mark {
                let merit = Merit::of(&self.cut(delimiter)?, delimiter);
                best = if merit > best.0 { (merit, delimiter) } else { best };
            }
        }
        Ok(best.1)
    }

    /// The separator that is in every line of a list of labels, since a label may hold any.
    pub(crate) fn label_delimiter(&self) -> Result<u8, Fault> {
        for delimiter in *b"\t;," {
            let is_remark = |record: &&Record| {
                record.cell(0).starts_with(b"#") || record.cell(0).starts_with(b"sep=")
            };
            let sample = self.cut(delimiter)?;
            let widths = sample.records.iter().skip_while(is_remark).map(Record::width);
            if widths.min().is_some_and(|least| least > 1) {
                return Ok(delimiter);
            }
        }
        let spaced = self.cut(b' ')?;
        let is_array = spaced.width > 1
            && spaced.records.iter().flat_map(Record::cells).all(|cell| any_number(cell).is_some());
        Ok(if is_array { b' ' } else { NO_DELIMITER })
    }
}

/// How good a table a separator makes. Each field counts for more than all those after it.
#[derive(PartialEq, PartialOrd)]
struct Merit {
    cuts_header: bool,
    has_numbers: bool,
    has_only_numbers: bool,
    /// A space is often part of a cell, and a tab seldom.
    is_no_space: bool,
    broken_quotes: Reverse<usize>,
    is_tab: bool,
    numbers: usize,
}

impl Merit {
    /// `None` unless most rows are cut alike.
    fn of(sample: &Sample, delimiter: u8) -> Option<Self> {
        let has_digit = |record: &&Record| record.cells().flatten().any(u8::is_ascii_digit);
        if sample.width < 2
            || 2 * sample.body().count() < sample.records.iter().filter(has_digit).count()
        {
            return None;
        }
        let rows = sample.body().filter(|record| has_number(record));
        let mut cells =
            rows.clone().skip(usize::from(rows.clone().count() > 1)).flat_map(Record::cells);
        let numbers = cells
            .clone()
            .filter(|cell| matches!(Content::of(cell), Content::Number | Content::Missing))
            .count();
        let is_header = |first: &Record| {
            !first.has_broken_quote
                && (first.is_quoted
                    || first.cells().all(|cell| Content::of(cell) != Content::Number))
        };
        Some(Self {
            cuts_header: delimiter != b' '
                && numbers > 0
                && sample.body().count() > 1
                && sample.body().next().is_some_and(is_header),
            has_numbers: numbers > 0,
            has_only_numbers: numbers > 0 && cells.all(|cell| any_number(cell).is_some()),
            is_no_space: delimiter != b' ',
            broken_quotes: Reverse(
                sample.records.iter().filter(|record| record.has_broken_quote).count(),
            ),
            is_tab: delimiter == b'\t',
            numbers,
        })
    }
}
