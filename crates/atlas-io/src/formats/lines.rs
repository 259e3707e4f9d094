//! Text whose lines stand alone, and so can be parsed in parallel.

use std::io::{self, Read};

use memchr::{memchr, memchr_iter};
use rayon::prelude::*;

use crate::Fault;
use crate::input::{Input, decode};

pub(super) const LONGEST_LINE: usize = 64 << 20;
const BLOCK_BYTES: u64 = 1 << 22;
const TASK_BYTES: usize = 1 << 17;

pub(super) fn too_long() -> io::Error {
    io::Error::other("a line or a quoted cell is longer than the limit of 64 MiB")
}

pub(super) fn line_end(text: &[u8]) -> u8 {
    if text.contains(&b'\n') { b'\n' } else { b'\r' }
}

/// A line's number from 1, and its text without the space around it.
pub(super) type Line<'a> = (u64, &'a [u8]);

pub(super) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// The value of up to 19 digits.
#[inline]
pub(super) fn whole(word: &[u8]) -> Option<u64> {
    let add =
        |sum: u64, byte: &u8| byte.is_ascii_digit().then(|| 10 * sum + u64::from(byte - b'0'));
    (1..20).contains(&word.len()).then(|| word.iter().try_fold(0, add))?
}

/// Consecutive whole lines. It yields those that are not blank.
#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    text: &'a [u8],
    line_end: u8,
    lines_before: u64,
}

impl<'a> Iterator for Run<'a> {
    type Item = Line<'a>;

    #[inline]
    fn next(&mut self) -> Option<Line<'a>> {
        while !self.text.is_empty() {
            let line = self.take_past(0).trim_ascii();
            self.lines_before += 1;
            if !line.is_empty() {
                return Some((self.lines_before, line));
            }
        }
        None
    }
}

impl<'a> Run<'a> {
    /// Takes off this many bytes and the rest of their line.
    #[inline]
    fn take_past(&mut self, bytes: usize) -> &'a [u8] {
        let end = self.text.get(bytes..).and_then(|rest| memchr(self.line_end, rest));
        let taken;
        (taken, self.text) = self.text.split_at(end.map_or(self.text.len(), |end| bytes + end + 1));
        taken
    }

    /// What `parse` makes of each part, in order, or the first fault.
    pub(super) fn parse_parts<T: Send>(
        mut self,
        parse: impl Fn(Self) -> Result<T, Fault> + Sync,
    ) -> Result<Vec<T>, Fault> {
        let mut parts = Vec::new();
        while !self.text.is_empty() {
            let text = self.take_past(TASK_BYTES);
            parts.push(Self { text, ..self });
            self.lines_before += memchr_iter(self.line_end, text).count() as u64;
        }
        parts.into_par_iter().map(&parse).collect::<Vec<_>>().into_iter().collect()
    }
}

pub(super) struct Lines {
    input: Input,
    bytes: Vec<u8>,
    /// The bytes and the lines that were handed out.
    used: usize,
    count: u64,
}

impl Lines {
    pub(super) fn new(input: Input) -> Self {
        Self { input: Box::new(decode(input)), bytes: Vec::new(), used: 0, count: 0 }
    }

    /// The lines among the next few megabytes; `None` at the end.
    pub(super) fn next_block(&mut self) -> Result<Option<Run<'_>>, Fault> {
        self.bytes.drain(..self.used);
        self.used = loop {
            let before = self.bytes.len();
            if (self.input.by_ref().take(BLOCK_BYTES).read_to_end(&mut self.bytes)? as u64)
                < BLOCK_BYTES
            {
                break self.bytes.len();
            }
            let mark = line_end(&self.bytes);
            if let Some(end) = self.bytes[before..].iter().rposition(|&byte| byte == mark) {
                break before + end + 1;
            }
            if self.bytes.len() > LONGEST_LINE {
                return Err(too_long().into());
            }
        };
        let (text, line_end) = (&self.bytes[..self.used], line_end(&self.bytes));
        let run = Run { text, line_end, lines_before: self.count };
        self.count += memchr_iter(line_end, text).count() as u64;
        Ok((self.used > 0).then_some(run))
    }
}
