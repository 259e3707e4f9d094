//! Telling a header of numbers from a first row of data. Names differ from each other, and stand
//! out from the rows below in a way that a row drawn like them seldom would.

use atlas_linalg::MatrixView;

use super::number::{any_number, is_numeral};

/// Among fewer rows, the first is often the only one of its kind by chance.
pub(super) const ENOUGH_ROWS: usize = 5;
/// Fewer numbers than this are often in order by chance.
const LONG_RUN: usize = 5;

/// The cells of one row in the columns of numbers.
pub(super) struct Numbers {
    /// NaN for a gap or a word.
    values: Vec<f64>,
    are_numerals: bool,
}

impl Numbers {
    pub(super) fn new<'a>(cells: impl Iterator<Item = &'a [u8]> + Clone) -> Self {
        let value = |cell| any_number(cell).unwrap_or(f64::NAN);
        let are_numerals = cells.clone().all(|cell| is_numeral(cell) || value(cell).is_nan());
        Self { values: cells.map(value).collect(), are_numerals }
    }

    fn of(values: &[f64]) -> Self {
        Self {
            values: values.to_vec(),
            are_numerals: values.iter().all(|x| x.is_nan() || x.fract() == 0.0),
        }
    }

    /// Whether they alone are whole, though there are enough rows `below` for another to be.
    pub(super) fn are_alone_whole(&self, below: &[Self]) -> bool {
        self.are_numerals
            && below.iter().all(|row| !row.are_numerals)
            && (below.len() >= ENOUGH_ROWS || self.step() == Some(1.0))
    }

    /// Whether they are what is left of 0, 1, 2 and so on, when fewer than half have been dropped.
    fn are_column_numbers(&self) -> bool {
        let is_small = |x: &f64| (0.0..2.0 * self.values.len() as f64).contains(x);
        self.are_numerals && self.rise() && self.values.iter().all(is_small)
    }

    pub(super) fn are_distinct(&self) -> bool {
        let mut sorted = self.values.clone();
        sorted.sort_by(f64::total_cmp);
        sorted.iter().all(|x| x.is_finite()) && sorted.is_sorted_by(|a, b| a < b)
    }

    fn rise(&self) -> bool {
        self.values.is_sorted_by(|a, b| a < b)
    }

    fn are_in_order(&self) -> bool {
        self.rise() || self.values.is_sorted_by(|a, b| a > b)
    }

    /// The size of the equal steps that they take, if they do.
    fn step(&self) -> Option<f64> {
        let step = self.values.get(1)? - self.values[0];
        let is_equal = |[a, b]: &[f64; 2]| (b - a - step).abs() < 1e-6 * step.abs();
        self.values.array_windows().all(is_equal).then_some(step)
    }

    /// Whether they are whole and rise evenly, as years do.
    pub(super) fn count_up(&self) -> bool {
        self.are_numerals && self.step().is_some_and(|step| step > 0.0)
    }

    /// Whether they are 0, 1, 2 and so on, which pandas calls columns that have no names.
    pub(super) fn count_from_zero(&self) -> bool {
        self.are_numerals && self.step() == Some(1.0) && self.values[0] == 0.0
    }

    pub(super) fn are_default_names(&self, below: &[Self]) -> bool {
        self.count_from_zero() && self.values.len() > 2 && below.iter().any(|row| !row.are_numerals)
    }

    /// Whether they stand out from the rows `below` as names would.
    pub(super) fn could_be_names(&self, below: &[Self]) -> bool {
        if !self.are_distinct() || self.values.is_empty() || below.is_empty() {
            return false;
        }
        let (count, is_enough) = (self.values.len(), below.len() >= ENOUGH_ROWS);
        let even_rows = below.iter().filter(|row| row.step().is_some()).count();
        let alone_even = count > 2 && self.step().is_some() && 2 * even_rows < below.len();
        let alone_whole = self.are_alone_whole(below)
            && (count > 2 || (count == 2 && self.rise()) || self.values == [0.0]);
        let is_alone = |is_such: fn(&Self) -> bool| is_such(self) && !below.iter().any(is_such);
        let alone_in_order = (count >= LONG_RUN && is_alone(Self::are_in_order))
            || (count > 2 && is_alone(Self::are_column_numbers));
        let all_far = count > 1 && (0..count).all(|at| is_far(self.values[at], below, at));
        alone_even || alone_whole || (is_enough && (alone_in_order || all_far))
    }
}

/// Whether the first of these rows could be the names of the others' columns.
pub(crate) fn starts_with_names(rows: MatrixView<'_, f64>) -> bool {
    let rows: Vec<Numbers> = rows.iter_rows().map(Numbers::of).collect();
    rows.split_first().is_some_and(|(first, below)| first.could_be_names(below))
}

/// Whether `value` is farther from a column's values than they are from each other.
fn is_far(value: f64, rows: &[Numbers], column: usize) -> bool {
    let widen = |(low, high): (f64, f64), row: &Numbers| {
        (low.min(row.values[column]), high.max(row.values[column]))
    };
    let (low, high) = rows.iter().fold((f64::NAN, f64::NAN), widen);
    (low - value).max(value - high) > high - low
}
