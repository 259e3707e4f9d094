//! Bringing a text to the one form that records are cut from.

use std::io::{self, Read};

use crate::formats::lines::{LONGEST_LINE, too_long};

/// How a text is cut.
#[derive(Clone, Copy, Debug)]
pub(super) struct Syntax {
    /// A space stands for any run of spaces and tabs.
    pub(super) delimiter: u8,
    /// `\n`, also after `\r`, or `\r` alone.
    pub(super) line_end: u8,
}

/// Bounds the length of lines, turns their ends into `\n`, and leaves one space between the cells of a
/// whitespace table.
pub(super) struct Tidy<R> {
    text: R,
    syntax: Syntax,
    length: usize,
    at_start: bool,
    gap: bool,
    quoted: bool,
}

impl<R> Tidy<R> {
    pub(super) fn new(text: R, syntax: Syntax) -> Self {
        Self { text, syntax, length: 0, at_start: true, gap: false, quoted: false }
    }

    /// Copies `buffer[1..]` towards the front. The spare byte takes a space left from the last read.
    fn squeeze(&mut self, buffer: &mut [u8]) -> usize {
        let mut kept = 0;
        for index in 1..buffer.len() {
            let byte = buffer[index];
            if !self.quoted && matches!(byte, b' ' | b'\t' | b'\r') {
                self.gap = !self.at_start;
                continue;
            }
            self.at_start = byte == b'\n';
            self.quoted = !self.at_start && self.quoted != (byte == b'"');
            if std::mem::take(&mut self.gap) && !self.at_start {
                buffer[kept] = b' ';
                kept += 1;
            }
            buffer[kept] = byte;
            kept += 1;
        }
        kept
    }
}

impl<R: Read> Read for Tidy<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let spare = usize::from(self.syntax.delimiter == b' ');
        loop {
            let count = self.text.read(&mut buffer[spare..])?;
            let fresh = &mut buffer[spare..spare + count];
            if self.syntax.line_end == b'\r' {
                fresh.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
            }
            self.length =
                fresh.iter().rev().position(|&byte| byte == b'\n').unwrap_or(self.length + count);
            if self.length > LONGEST_LINE {
                return Err(too_long());
            }
            let kept = if spare == 1 { self.squeeze(&mut buffer[..=count]) } else { count };
            if kept > 0 || count == 0 {
                return Ok(kept);
            }
        }
    }
}
