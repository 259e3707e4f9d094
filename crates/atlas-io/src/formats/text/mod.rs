//! Delimited and whitespace tables.

mod dialect;
mod layout;
mod number;
mod records;
mod tidy;

use std::io::{Cursor, Read};

use rayon::prelude::*;

use self::dialect::Sample;
use self::layout::Layout;
pub use self::number::Decimal;
use self::records::{Record, Records};
use super::lines::{LONGEST_LINE, line_end};
use super::{Opened, Shape, Source, check_shape};
use crate::input::{Input, decode};
use crate::{Cell, Fault, ReadOptions};

/// The layout is judged from this many bytes, or more if they hold too few lines.
const SAMPLE_BYTES: usize = 1 << 17;
const SAMPLE_LINES: usize = 16;

struct TextSource {
    records: Records<Input>,
    delimiter: u8,
    width: usize,
    decimal: Decimal,
    /// The rows read last, and spare ones whose memory is kept.
    rows: Vec<Record>,
}

pub(super) fn open(input: Input, options: &ReadOptions) -> Result<Opened, Fault> {
    let mut text = decode(input);
    let mut start = Vec::new();
    let line_ends =
        |start: &[u8]| start.iter().filter(|byte| matches!(byte, b'\n' | b'\r')).count();
    let is_whole = loop {
        let wanted = SAMPLE_BYTES.max(start.len());
        if text.by_ref().take(wanted as u64).read_to_end(&mut start)? < wanted {
            break true;
        }
        if line_ends(&start) >= SAMPLE_LINES.saturating_add(options.skip_lines).saturating_mul(2)
            || start.len() > LONGEST_LINE
        {
            break false;
        }
    };
    if start.contains(&0) {
        return Err(Fault::UnknownFormat);
    }
    let line_end = line_end(&start);
    // Skipped lines keep their ends, so that the others keep their numbers.
    let mut to_skip = options.skip_lines;
    start.retain(|&byte| {
        let keep = to_skip == 0 || byte == line_end;
        to_skip -= usize::from(to_skip > 0 && byte == line_end);
        keep
    });
    let last_end = start.iter().rposition(|&byte| byte == line_end).filter(|_| !is_whole);
    let sample = Sample::new(&start[..last_end.unwrap_or(start.len())], line_end, options)?;
    let layout = Layout::new(&sample, options)?;
    let decimal = options.decimal.map_or_else(|| sample.decimal(), Ok)?;

    let mut records =
        Records::new(Box::new(Cursor::new(start).chain(text)) as Input, sample.syntax);
    for _ in 0..layout.preamble {
        records.read(&mut Record::default())?;
    }
    records.empty_rows = 0;
    records.gap_width = (options.keep_empty_rows || layout.has_empty_cells || sample.width == 1)
        .then_some(sample.width);
    let (delimiter, width) = (sample.syntax.delimiter, layout.columns.len());
    check_shape(&[1, width as u64])?;
    let source = TextSource { records, delimiter, width, decimal, rows: Vec::new() };
    Ok((Box::new(source), Shape { columns: layout.columns, ..Shape::default() }))
}

impl Source for TextSource {
    fn read_rows(&mut self, most: usize) -> Result<usize, Fault> {
        let (mut count, mut bytes) = (0, 0);
        while count < most && bytes <= LONGEST_LINE {
            if count == self.rows.len() {
                self.rows.push(Record::default());
            }
            if !self.records.read(&mut self.rows[count])? {
                break;
            }
            (count, bytes) = (count + 1, bytes + self.rows[count].bytes());
        }
        let (delimiter, width) = (self.delimiter, self.width);
        let cut = |row: &mut Record| {
            row.cut(delimiter);
            let is_ragged = row.width() < width || !row.is_blank_from(width);
            let ragged = || Fault::Ragged { line: row.line, found: row.width(), expected: width };
            let open_quote = row.runaway_quote(delimiter, width);
            open_quote.map(|line| Fault::OpenQuote { line }).or_else(|| is_ragged.then(ragged))
        };
        self.rows[..count].par_iter_mut().find_map_first(cut).map_or(Ok(count), Err)
    }

    fn cell(&self, row: usize, column: usize) -> Cell<'_> {
        Cell::Verbatim(self.rows[row].cell(column))
    }

    fn read_features(&self, row: usize, positions: &[usize], out: &mut [f64]) {
        let record = &self.rows[row];
        let parse = |at: usize| self.decimal.parse(record.cell(at)).unwrap_or(f64::INFINITY);
        out.iter_mut().zip(positions).for_each(|(out, &at)| *out = parse(at));
    }

    fn line(&self, row: usize) -> Option<u64> {
        Some(self.rows[row].line)
    }

    fn decimal(&self) -> Decimal {
        self.decimal
    }

    fn passed_over(&self) -> Option<String> {
        let count = self.records.empty_rows;
        (count > 0).then(|| format!("rows with nothing but separators were passed over: {count}"))
    }
}
