//! The first records of a table, by which its layout is judged.

use std::collections::BTreeMap;

use super::number::{Content, Decimal, could_be_thousands, is_numeral};
use super::record::{Record, Supply};
use crate::Fault;
use crate::error::excerpt;

const MOST_RECORDS: usize = 1000;
/// It ends after this many bytes, once it has this many records.
pub(super) const SAMPLE_BYTES: usize = 1 << 17;
pub(super) const FEWEST_RECORDS: usize = 16;

pub(crate) struct Sample {
    /// Blank lines are left out.
    pub(super) records: Vec<Record>,
    /// The commonest width among the records that hold a number.
    pub(super) width: usize,
}

/// Whether a record has a number, or a mark such as `NaN` in place of one.
pub(super) fn has_number(record: &Record) -> bool {
    record.cells().any(|cell| matches!(Content::of(cell), Content::Number | Content::Missing))
}

impl Sample {
    pub(super) fn take(supply: &mut dyn Supply) -> Result<Self, Fault> {
        let (mut records, mut widths, mut bytes) = (Vec::new(), BTreeMap::new(), 0);
        let mut record = Record::default();
        while records.len() < MOST_RECORDS
            && (bytes < SAMPLE_BYTES || records.len() < FEWEST_RECORDS)
            && bytes <= crate::formats::lines::LONGEST_LINE
            && supply.read(&mut record)?
        {
            record.cut();
            if record.width() <= 1 && record.is_empty() {
                continue;
            }
            let (with_numbers, all) = widths.entry(record.width()).or_insert((0, 0));
            (*with_numbers, *all) = (*with_numbers + usize::from(has_number(&record)), *all + 1);
            bytes += record.cells().map(|cell| cell.len() + 1).sum::<usize>();
            records.push(record.clone());
        }
        let commonest = widths.into_iter().max_by_key(|&(_, counts)| counts);
        Ok(Self { records, width: commonest.map_or(0, |(width, _)| width) })
    }

    /// The records of the table's width.
    pub(super) fn body(&self) -> impl Iterator<Item = &Record> + Clone {
        self.records.iter().filter(|record| record.width() == self.width)
    }

    /// The mark that most numbers are written with.
    pub(super) fn decimal(&self, delimiter: Option<u8>) -> Result<Decimal, Fault> {
        let written_with = |mark: u8, decimal: Decimal| {
            let cells =
                self.body().flat_map(|record| record.cells().map(|cell| (record.line, cell)));
            cells.filter(move |(_, cell)| cell.contains(&mark) && decimal.parse(cell).is_some())
        };
        let commas: Vec<_> = written_with(b',', Decimal::Comma).collect();
        if commas.len() <= written_with(b'.', Decimal::Point).take(commas.len()).count() {
            // Semicolons come from places that write 1035 as 1.035, beside a plain 979.
            let mut points = written_with(b'.', Decimal::Point);
            let first = points.clone().next().filter(|_| delimiter == Some(b';'));
            let is_mixed = |at: usize| {
                let mut cells = self.body().map(|record| record.cell(at));
                cells.clone().any(is_numeral) && cells.any(|cell| could_be_thousands(cell, b'.'))
            };
            return match first.filter(|_| {
                points.all(|(_, cell)| could_be_thousands(cell, b'.'))
                    && (0..self.width).any(is_mixed)
            }) {
                Some((line, cell)) => Err(Fault::AmbiguousPoint { line, text: excerpt(cell) }),
                None => Ok(Decimal::Point),
            };
        }
        if commas.iter().all(|(_, cell)| could_be_thousands(cell, b',')) {
            return Err(Fault::AmbiguousComma { line: commas[0].0, text: excerpt(commas[0].1) });
        }
        Ok(Decimal::Comma)
    }
}
