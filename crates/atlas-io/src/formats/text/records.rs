//! Cutting text into records with their line numbers.

use std::io::{self, BufRead, BufReader, Read};

use csv_core::ReadRecordResult;

use super::tidy::Tidy;
use crate::Fault;
use crate::formats::lines::{LONGEST_LINE, too_long};

const BUFFER_BYTES: usize = 1 << 19;

/// How a text is cut.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Syntax {
    /// A space stands for any run of spaces and tabs.
    pub(crate) delimiter: u8,
    /// `\n`, also after `\r`, or `\r` alone.
    pub(crate) line_end: u8,
}

/// One row of text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    /// The cells, with `gap` bytes between them.
    pub(crate) text: Vec<u8>,
    gap: usize,
    opens_with_quote: bool,
    /// Where each cell ends; empty until the record is [cut](Self::cut).
    ends: Vec<usize>,
    /// The line that it ends on, from 1.
    pub(crate) line: u64,
}

impl Record {
    pub(crate) fn cut(&mut self, delimiter: u8) {
        if self.ends.is_empty() {
            self.ends.extend(memchr::memchr_iter(delimiter, &self.text));
            self.ends.push(self.text.len());
        }
    }

    /// The least memory that it takes once it is cut.
    pub(crate) fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&self.ends[..])
    }

    pub(crate) fn width(&self) -> usize {
        self.ends.len()
    }

    /// Empty beyond the end. The `\r` of a CRLF line end is taken off.
    #[inline]
    pub(crate) fn cell(&self, column: usize) -> &[u8] {
        let Some(&end) = self.ends.get(column) else { return &[] };
        let start = column.checked_sub(1).map_or(0, |before| self.ends[before] + self.gap);
        let cell = &self.text[start..end];
        cell.trim_suffix(b"\r")
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.width()).map(|column| self.cell(column))
    }

    /// The line on which a quote opens that runs on through what look like rows of `width` cells.
    pub(crate) fn runaway_quote(&self, delimiter: u8, width: usize) -> Option<u64> {
        let count = |text: &[u8], mark: u8| memchr::memchr_iter(mark, text).count();
        let breaks = Some(count(&self.text, b'\n')).filter(|&breaks| breaks > 0)?;
        let is_row = |line: &[u8]| {
            count(line, delimiter) + 1 >= width && line.iter().any(u8::is_ascii_digit)
        };
        let has_rows = |cell: &[u8]| cell.split(|&byte| byte == b'\n').skip(1).any(is_row);
        // A quote that is never closed takes in the last line end too.
        let is_unclosed = self.text.ends_with(b"\n");
        self.cells().any(has_rows).then(|| self.line + u64::from(is_unclosed) - breaks as u64)
    }

    pub(crate) fn is_blank_from(&self, column: usize) -> bool {
        (column..self.width()).all(|column| self.cell(column).trim_ascii().is_empty())
    }
}

pub(crate) struct Records<R> {
    input: BufReader<io::Chain<Tidy<R>, &'static [u8]>>,
    /// It reads the records that have quotes, and keeps the count of lines.
    parser: csv_core::Reader,
    delimiter: u8,
    /// Rows of separators alone, which spreadsheets leave behind.
    pub(crate) empty_rows: u64,
    /// If set, an empty row of this many cells is a row of missing values.
    pub(crate) gap_width: Option<usize>,
}

impl<R: Read> Records<R> {
    pub(crate) fn new(text: R, syntax: Syntax) -> Self {
        let parser = csv_core::ReaderBuilder::new()
            .delimiter(syntax.delimiter)
            .terminator(csv_core::Terminator::Any(b'\n'))
            .build();
        let input =
            BufReader::with_capacity(BUFFER_BYTES, Tidy::new(text, syntax).chain(&b"\n"[..]));
        Self { input, parser, delimiter: syntax.delimiter, empty_rows: 0, gap_width: None }
    }

    /// Reads the next record that is not blank; false at the end. It is yet to be
    /// [cut](Record::cut), which can be done in parallel.
    pub(crate) fn read(&mut self, record: &mut Record) -> Result<bool, Fault> {
        while self.read_any(record)? {
            record.line = self.parser.line() - 1;
            let is_filler = |byte: &u8| *byte == self.delimiter || byte.is_ascii_whitespace();
            if !record.text.iter().all(is_filler) {
                return Ok(true);
            }
            record.cut(self.delimiter);
            // A blank line is no gap, but an empty cell in quotes is.
            let is_line = record.width() == 1 && !record.opens_with_quote;
            if (self.gap_width == Some(record.width()) && !is_line) || !record.is_blank_from(0) {
                return Ok(true);
            }
            self.empty_rows += u64::from(record.width() > 1);
        }
        Ok(false)
    }

    fn read_any(&mut self, record: &mut Record) -> io::Result<bool> {
        let buffer = self.input.fill_buf()?;
        record.opens_with_quote = buffer.starts_with(b"\"");
        let Some(end) = memchr::memchr2(b'\n', b'"', buffer).filter(|&at| buffer[at] == b'\n')
        else {
            return self.parse(record);
        };
        buffer[..end].clone_into(&mut record.text);
        record.ends.clear();
        record.gap = 1;
        self.input.consume(end + 1);
        self.parser.set_line(self.parser.line() + 1);
        Ok(true)
    }

    fn parse(&mut self, Record { text, gap, ends, .. }: &mut Record) -> io::Result<bool> {
        let (mut bytes, mut cells) = (0, 0);
        loop {
            let (state, taken, more_bytes, more_cells) = self.parser.read_record(
                self.input.fill_buf()?,
                &mut text[bytes..],
                &mut ends[cells..],
            );
            self.input.consume(taken);
            (bytes, cells) = (bytes + more_bytes, cells + more_cells);
            match state {
                // A quote left open would make the record endless.
                _ if bytes + cells > LONGEST_LINE => return Err(too_long()),
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => text.resize(2 * bytes + 64, 0),
                ReadRecordResult::OutputEndsFull => ends.resize(2 * cells + 8, 0),
                ReadRecordResult::End => return Ok(false),
                ReadRecordResult::Record => {
                    text.truncate(bytes);
                    ends.truncate(cells);
                    *gap = 0;
                    return Ok(true);
                }
            }
        }
    }
}
