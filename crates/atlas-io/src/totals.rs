//! Noticing a spreadsheet's row of sums, which would be a far outlier among the points.

use crate::Fault;
use crate::formats::CellContent;

const NAMES: [&str; 4] = ["total", "totals", "grand total", "sum"];
/// Under any other name it takes this many sums that agree, of as many rows, in the last row.
const WITNESSES: usize = 3;

#[derive(Default)]
pub(crate) struct Totals {
    /// Of the first features.
    sums: [f64; WITNESSES],
    rows: usize,
    /// The line of the last row, if that holds the sums of all above it.
    suspect: Option<u64>,
}

impl Totals {
    /// Takes a row's first cell and its first features, with NaN for those that it lacks.
    pub(crate) fn add(
        &mut self,
        line: u64,
        name: &[u8],
        values: [f64; WITNESSES],
    ) -> Result<(), Fault> {
        let is_sum = |at: usize| (values[at] - self.sums[at]).abs() <= 1e-3 * self.sums[at].abs();
        self.suspect = None;
        if is_sum(0) {
            if NAMES.iter().any(|word| name.trim_ascii().eq_ignore_ascii_case(word.as_bytes())) {
                return Err(Fault::Totals { line });
            }
            let all_agree = (0..WITNESSES).all(|at| is_sum(at) && values[at] != 0.0);
            let is_named = CellContent::of(name) != CellContent::Number;
            self.suspect = (all_agree && is_named && self.rows >= WITNESSES).then_some(line);
        }
        self.sums
            .iter_mut()
            .zip(values)
            .filter(|(_, x)| !x.is_nan())
            .for_each(|(sum, x)| *sum += x);
        self.rows += 1;
        Ok(())
    }

    pub(crate) fn finish(&self) -> Result<(), Fault> {
        self.suspect.map_or(Ok(()), |line| Err(Fault::Totals { line }))
    }
}
