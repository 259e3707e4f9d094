//! Records as the rows of a table.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use super::number::Decimal;
use super::record::{Record, Supply};
use crate::formats::Source;
use crate::formats::lines::LONGEST_LINE;
use crate::{Cell, Fault};

pub(crate) struct TextSource {
    /// Records that come before the rest of the supply.
    ahead: VecDeque<Record>,
    supply: Box<dyn Supply>,
    width: usize,
    decimal: Decimal,
    /// Whether the cells come from delimited text, and so can go back there as they are.
    pub(super) is_verbatim: bool,
    /// The lines of empty rows that wait to see whether the table goes on.
    waiting: Range<u64>,
    /// The lines of empty rows that are the next to be read.
    due: Range<u64>,
    /// Whether the table has shown that it writes a missing value as nothing.
    pub(super) has_gaps: AtomicBool,
    has_rows: bool,
    /// The rows read last, and spare ones whose memory is kept.
    rows: Vec<Record>,
}

impl TextSource {
    pub(crate) fn new(
        ahead: Vec<Record>,
        supply: Box<dyn Supply>,
        width: usize,
        decimal: Decimal,
    ) -> Self {
        Self {
            ahead: ahead.into(),
            supply,
            width,
            decimal,
            is_verbatim: false,
            waiting: 0..0,
            due: 0..0,
            has_gaps: AtomicBool::new(false),
            has_rows: false,
            rows: Vec::new(),
        }
    }

    /// Puts the next row at this place of the batch; false at the end.
    fn read_row(&mut self, place: usize) -> Result<bool, Fault> {
        if place == self.rows.len() {
            self.rows.push(Record::default());
        }
        let record = &mut self.rows[place];
        loop {
            if let Some(line) = self.due.next() {
                record.reset(line);
                (0..self.width).for_each(|_| record.push(b""));
                return Ok(true);
            }
            if let Some(next) = self.ahead.pop_front() {
                *record = next;
            } else if !self.supply.read(record)? {
                // Gaps show when the features of a batch are read, so this waits for the next one.
                let are_rows = place == 0 && (*self.has_gaps.get_mut() || !self.has_rows);
                if !are_rows || self.waiting.is_empty() {
                    return Ok(false);
                }
                self.due = std::mem::take(&mut self.waiting);
                continue;
            }
            if record.is_empty() {
                record.cut();
                if record.width() >= self.width.max(2) {
                    let count = self.waiting.end - self.waiting.start;
                    self.waiting = record.line.saturating_sub(count)..record.line + 1;
                }
            } else if self.waiting.is_empty() {
                self.has_rows = true;
                return Ok(true);
            } else {
                self.ahead.push_front(std::mem::take(record));
                self.due = std::mem::take(&mut self.waiting);
                *self.has_gaps.get_mut() = true;
            }
        }
    }
}

impl Source for TextSource {
    fn read_rows(&mut self, most: usize) -> Result<usize, Fault> {
        let (mut count, mut bytes) = (0, 0);
        while count < most && bytes <= LONGEST_LINE && self.read_row(count)? {
            (count, bytes) = (count + 1, bytes + self.rows[count].bytes());
        }
        let width = self.width;
        let cut = |row: &mut Record| {
            row.cut();
            let is_ragged = row.width() < width || !row.is_blank_from(width);
            let ragged = || Fault::Ragged { line: row.line, found: row.width(), expected: width };
            row.check_quotes().err().or_else(|| is_ragged.then(ragged))
        };
        self.rows[..count].par_iter_mut().find_map_first(cut).map_or(Ok(count), Err)
    }

    fn cell(&self, row: usize, column: usize) -> Cell<'_> {
        let text = self.rows[row].cell(column);
        if self.is_verbatim { Cell::Verbatim(text) } else { Cell::Text(text) }
    }

    fn read_features(&self, row: usize, positions: &[usize], out: &mut [f64]) {
        let (record, mut has_gap) = (&self.rows[row], false);
        for (out, &at) in out.iter_mut().zip(positions) {
            let cell = record.cell(at);
            has_gap |= cell.is_empty();
            *out = self.decimal.parse(cell).unwrap_or(f64::INFINITY);
        }
        if has_gap && !self.has_gaps.load(Ordering::Relaxed) {
            self.has_gaps.store(true, Ordering::Relaxed);
        }
    }

    fn line(&self, row: usize) -> Option<u64> {
        Some(self.rows[row].line)
    }

    fn decimal(&self) -> Decimal {
        self.decimal
    }

    fn passed_over(&self) -> Option<String> {
        let count = self.waiting.end - self.waiting.start;
        let at_end =
            || format!("rows at the end with nothing but separators were passed over: {count}");
        (count > 0).then(at_end).or_else(|| self.supply.passed_over())
    }
}
