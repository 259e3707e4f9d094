//! Cutting text into records with their line numbers.

use std::io::{self, BufRead, BufReader, Read};

use csv_core::ReadRecordResult;
use memchr::{memchr, memchr_iter};

use super::record::{Record, Supply};
use super::tidy::{Syntax, Tidy};
use crate::Fault;
use crate::formats::lines::{LONGEST_LINE, too_long};

const BUFFER_BYTES: usize = 1 << 19;

pub(crate) struct Records<R> {
    input: BufReader<Tidy<R>>,
    /// It reads the records that have quotes, and keeps the count of lines.
    parser: csv_core::Reader,
    delimiter: u8,
    /// The last such record, as the file has it.
    raw: Vec<u8>,
}

impl<R: Read + Send + Sync> Supply for Records<R> {
    fn read(&mut self, record: &mut Record) -> Result<bool, Fault> {
        let (buffer, line) = (self.input.fill_buf()?, self.parser.line());
        let Some(end) = memchr::memchr2(b'\n', b'"', buffer).filter(|&at| buffer[at] == b'\n')
        else {
            return Ok(self.read_quoted(record)?);
        };
        record.set_line(without_line_end(&buffer[..end]), self.delimiter, line);
        self.input.consume(end + 1);
        self.parser.set_line(line + 1);
        Ok(true)
    }
}

impl<R: Read> Records<R> {
    pub(super) fn new(text: R, syntax: Syntax) -> Self {
        let parser = csv_core::ReaderBuilder::new()
            .delimiter(syntax.delimiter)
            .terminator(csv_core::Terminator::Any(b'\n'))
            .build();
        let input = BufReader::with_capacity(BUFFER_BYTES, Tidy::new(text, syntax));
        Self { input, parser, delimiter: syntax.delimiter, raw: Vec::new() }
    }

    fn read_quoted(&mut self, record: &mut Record) -> io::Result<bool> {
        let Self { input, parser, delimiter, raw } = self;
        let first_line = parser.line();
        if !parse(parser, input, record, raw)? {
            return Ok(false);
        }
        let is_padded = |cell: &[u8]| cell.starts_with(b" ") && cell.contains(&b'"');
        if record.cells().any(is_padded) {
            parser.reset();
            parser.set_line(first_line);
            parse(parser, &mut &unpadded(raw, *delimiter)[..], record, raw)?;
        }
        let breaks = memchr_iter(b'\n', raw.trim_suffix(b"\n")).count();
        record.line = first_line + breaks as u64;
        let quotes = |text: &[u8]| memchr_iter(b'"', text).count();
        record.is_quoted = quotes(raw) == 2 * (record.width() + quotes(record.parts().0));
        record.has_broken_quote = has_broken_quote(raw, *delimiter);
        let is_open = record.parts().0.contains(&b'\n')
            && (record.has_broken_quote
                || record.cells().any(|cell| is_between_dittos(cell, record, *delimiter)));
        record.open_quote = is_open.then_some(first_line);
        Ok(true)
    }
}

fn without_line_end(line: &[u8]) -> &[u8] {
    &line[..line.iter().rposition(|byte| !b"\r\n".contains(byte)).map_or(0, |last| last + 1)]
}

/// The parser takes a quote for one only at the very start of a cell, and not in `1, "a, b"`.
fn unpadded(raw: &[u8], delimiter: u8) -> Vec<u8> {
    let (mut kept, mut is_inside) = (Vec::new(), false);
    for &byte in raw {
        if byte == b'"' && !is_inside {
            let last = kept.iter().rposition(|&byte| byte != b' ');
            if last.is_none_or(|last| kept[last] == delimiter) {
                kept.truncate(last.map_or(0, |last| last + 1));
            }
        }
        is_inside ^= byte == b'"';
        kept.push(byte);
    }
    kept
}

/// The parser makes a cell of anything, and does not say when it had to.
fn has_broken_quote(raw: &[u8], delimiter: u8) -> bool {
    let mut quotes = memchr_iter(b'"', raw).peekable();
    while let Some(open) = quotes.next() {
        if open > 0 && raw[open - 1] != delimiter {
            continue;
        }
        let close = loop {
            let Some(at) = quotes.next() else { return true };
            if quotes.next_if_eq(&(at + 1)).is_none() {
                break at;
            }
        };
        let rest = &raw[close + 1..];
        if !rest[..memchr(delimiter, rest).unwrap_or(rest.len())].trim_ascii().is_empty() {
            return true;
        }
    }
    false
}

/// Whether a cell is the rows from one lone quote, which stands for "ditto", to the next.
fn is_between_dittos(cell: &[u8], record: &Record, delimiter: u8) -> bool {
    !record.is_quoted
        && cell.contains(&b'\n')
        && [b'\r', b'\n', delimiter].contains(&cell[0])
        && cell.ends_with(&[delimiter])
        && memchr_iter(delimiter, cell).count() + 1 >= record.width()
        && cell.iter().any(u8::is_ascii_digit)
}

/// Reads one record, and keeps its bytes in `raw`; false at the end.
fn parse(
    parser: &mut csv_core::Reader,
    input: &mut impl BufRead,
    record: &mut Record,
    raw: &mut Vec<u8>,
) -> io::Result<bool> {
    record.reset(0);
    raw.clear();
    let ((text, ends), mut bytes, mut cells) = (record.parts(), 0, 0);
    loop {
        let buffer = input.fill_buf()?;
        let (state, taken, more_bytes, more_cells) =
            parser.read_record(buffer, &mut text[bytes..], &mut ends[cells..]);
        raw.extend_from_slice(&buffer[..taken]);
        input.consume(taken);
        (bytes, cells) = (bytes + more_bytes, cells + more_cells);
        match state {
            // A quote left open would make the record endless.
            _ if raw.len() > LONGEST_LINE => return Err(too_long()),
            ReadRecordResult::InputEmpty => {}
            ReadRecordResult::OutputFull => text.resize(2 * bytes + 256, 0),
            ReadRecordResult::OutputEndsFull => ends.resize(2 * cells + 32, 0),
            ReadRecordResult::End => return Ok(false),
            ReadRecordResult::Record => {
                let returns = raw.trim_suffix(b"\n").iter().rev().take_while(|&&end| end == b'\r');
                text.truncate(bytes.saturating_sub(returns.count()));
                ends.truncate(cells);
                ends.iter_mut().for_each(|end| *end = text.len().min(*end));
                return Ok(true);
            }
        }
    }
}
