//! Records as the rows of a table.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::OnceLock;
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
    /// Whether empty rows at the end are always data.
    pub(super) keeps_empty_rows: bool,
    /// Whether each feature has had an empty cell in a row with values, if any has.
    gaps: OnceLock<Vec<AtomicBool>>,
    /// The empty rows at the end that were kept because every feature has.
    kept: u64,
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
            keeps_empty_rows: false,
            gaps: OnceLock::new(),
            kept: 0,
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
                let is_sure = self.keeps_empty_rows || !self.has_rows;
                let all_have_gaps = self
                    .gaps
                    .get()
                    .is_some_and(|gaps| gaps.iter().all(|gap| gap.load(Ordering::Relaxed)));
                if place > 0 || self.waiting.is_empty() || !(is_sure || all_have_gaps) {
                    return Ok(false);
                }
                self.kept = if is_sure { 0 } else { self.waiting.end - self.waiting.start };
                self.due = std::mem::take(&mut self.waiting);
                continue;
            }
            if record.is_empty() {
                record.cut();
                if record.width() > 1 {
                    let count = self.waiting.end - self.waiting.start;
                    self.waiting = record.line.saturating_sub(count)..record.line + 1;
                }
            } else if record.is_remark(self.width) {
                continue;
            } else if self.waiting.is_empty() {
                self.has_rows = true;
                return Ok(true);
            } else {
                self.ahead.push_front(std::mem::take(record));
                self.due = std::mem::take(&mut self.waiting);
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
        if has_gap && !record.is_empty() {
            let gaps =
                self.gaps.get_or_init(|| Vec::from_fn(positions.len(), |_| AtomicBool::new(false)));
            let is_new = |(gap, at): &(&AtomicBool, &usize)| {
                !gap.load(Ordering::Relaxed) && record.cell(**at).is_empty()
            };
            gaps.iter()
                .zip(positions)
                .filter(is_new)
                .for_each(|(gap, _)| gap.store(true, Ordering::Relaxed));
        }
    }

    fn line(&self, row: usize) -> Option<u64> {
        Some(self.rows[row].line)
    }

    fn is_text(&self) -> bool {
        true
    }

    fn decimal(&self) -> Decimal {
        self.decimal
    }

    fn passed_over(&self) -> Option<String> {
        let (count, fate) = match (self.waiting.end - self.waiting.start, self.kept) {
            (0, 0) => return self.supply.passed_over(),
            (0, kept) => (kept, "read as missing values"),
            (count, _) => (count, "passed over"),
        };
        Some(format!("rows at the end with nothing but separators were {fate}: {count}"))
    }
}
