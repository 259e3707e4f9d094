//! Points in whatever form the caller has them.

use std::ops::Range;

use rayon::prelude::*;

use crate::{Matrix, MatrixView, SparseRow};

/// A sample of very wide rows is cut to this many cells, but not below this many rows.
const MOST_SAMPLE_CELLS: usize = 1 << 24;
const FEWEST_SAMPLE_ROWS: usize = 15;

/// Up to `most` rising indices below `count`, spread with no period for sorted data to fall in with.
pub fn spaced_indices(count: usize, most: usize) -> Vec<u32> {
    let most = most.min(count);
    let pick = |index: usize| {
        let (start, end) = (index * count / most, (index + 1) * count / most);
        let share = (index as f64 * std::f64::consts::SQRT_2).fract();
        (start + (share * (end - start) as f64) as usize) as u32
    };
    Vec::from_fn(most, pick)
}

/// A table of numbers that can be read row by row. Implement it to hand over data in another
/// layout without copying it.
pub trait Points: Sync {
    /// The numbers of rows and columns.
    fn shape(&self) -> (usize, usize);

    /// Writes one row to `out`, which has a place for each column.
    fn read_row(&self, row: usize, out: &mut [f64]);

    /// The row's cells that are not zero, if it is stored that way.
    fn sparse_row(&self, _row: usize) -> Option<SparseRow<'_>> {
        None
    }

    /// Some consecutive rows, without a copy. The range is cut to the rows that there are.
    fn part(&self, rows: Range<usize>) -> Part<'_, Self>
    where
        Self: Sized,
    {
        Part { points: self, rows: rows.start..rows.end.min(self.shape().0) }
    }

    /// Row, column and value of the first cell that `is_bad`.
    fn find(&self, is_bad: impl Fn(f64) -> bool + Sync) -> Option<(usize, usize, f64)>
    where
        Self: Sized,
    {
        let (rows, columns) = self.shape();
        let search = |cells: &mut Vec<f64>, row: usize| {
            if let Some((positions, values)) = self.sparse_row(row).filter(|_| !is_bad(0.0)) {
                let at = values.iter().position(|&x| is_bad(x))?;
                return Some((row, positions[at] as usize, values[at]));
            }
            self.read_row(row, cells);
            // No early exit at first, so that the scan is vectorised.
            cells.iter().fold(false, |any, &x| any | is_bad(x)).then_some(())?;
            cells.iter().position(|&x| is_bad(x)).map(|column| (row, column, cells[column]))
        };
        (0..rows)
            .into_par_iter()
            .map_init(|| vec![0.0; columns], search)
            .find_map_first(|found| found)
    }

    /// The least and the greatest value of each column, NaN apart.
    fn extremes(&self) -> (Vec<f64>, Vec<f64>) {
        let (rows, columns) = self.shape();
        let empty =
            || (vec![f64::INFINITY; columns], vec![f64::NEG_INFINITY; columns], vec![0.0; columns]);
        let widen = |lows: &mut [f64], highs: &mut [f64], below: &[f64], above: &[f64]| {
            lows.iter_mut().zip(below).for_each(|(low, &x)| *low = if x < *low { x } else { *low });
            highs
                .iter_mut()
                .zip(above)
                .for_each(|(high, &x)| *high = if x > *high { x } else { *high });
        };
        let is_sparse = |row: &usize| self.sparse_row(*row).is_some();
        let (mut lows, mut highs, _) = (0..rows)
            .into_par_iter()
            .filter(|row| !is_sparse(row))
            .fold(empty, |(mut lows, mut highs, mut cells), row| {
                self.read_row(row, &mut cells);
                widen(&mut lows, &mut highs, &cells, &cells);
                (lows, highs, cells)
            })
            .reduce(empty, |mut all, part| {
                widen(&mut all.0, &mut all.1, &part.0, &part.1);
                all
            });
        for (at, zeros) in self
            .visit_stored(&mut |at, x| {
                (lows[at], highs[at]) = (lows[at].min(x), highs[at].max(x));
            })
            .into_iter()
            .enumerate()
        {
            if zeros > 0 {
                (lows[at], highs[at]) = (lows[at].min(0.0), highs[at].max(0.0));
            }
        }
        (lows, highs)
    }

    /// Calls `visit(column, value)` for each stored cell of the [sparse rows](Self::sparse_row),
    /// and returns how many zeros those rows have in each column.
    fn visit_stored(&self, visit: &mut dyn FnMut(usize, f64)) -> Vec<usize> {
        let (mut stored, mut rows) = (vec![0; self.shape().1], 0);
        for (positions, values) in (0..self.shape().0).filter_map(|row| self.sparse_row(row)) {
            rows += 1;
            for (&at, &value) in positions.iter().zip(values) {
                stored[at as usize] += 1;
                visit(at as usize, value);
            }
        }
        stored.into_iter().map(|stored| rows - stored).collect()
    }

    /// A copy of the rows at [`spaced_indices`]; fewer than `most` if they are very wide.
    fn spaced_rows(&self, most: usize) -> Matrix<f64> {
        let (rows, columns) = self.shape();
        let affordable = (MOST_SAMPLE_CELLS / columns.max(1)).max(FEWEST_SAMPLE_ROWS);
        self.gather(&spaced_indices(rows, most.min(affordable)))
    }

    /// A copy of the given rows.
    fn gather(&self, rows: &[u32]) -> Matrix<f64> {
        Matrix::par_from_rows(rows.len(), self.shape().1, |index, out| {
            self.read_row(rows[index] as usize, out)
        })
    }
}

impl<T: Copy + Sync + Into<f64>> Points for MatrixView<'_, T> {
    fn shape(&self) -> (usize, usize) {
        (self.rows(), self.columns())
    }

    #[inline]
    fn read_row(&self, row: usize, out: &mut [f64]) {
        out.iter_mut().zip(self.row(row)).for_each(|(out, &x)| *out = x.into());
    }
}

impl<P: Points + ?Sized> Points for &P {
    fn shape(&self) -> (usize, usize) {
        (**self).shape()
    }

    #[inline]
    fn read_row(&self, row: usize, out: &mut [f64]) {
        (**self).read_row(row, out);
    }

    fn sparse_row(&self, row: usize) -> Option<SparseRow<'_>> {
        (**self).sparse_row(row)
    }
}

/// The rows that [`Points::part`] picks.
#[derive(Debug)]
pub struct Part<'a, P> {
    points: &'a P,
    rows: Range<usize>,
}

impl<P: Points> Points for Part<'_, P> {
    fn shape(&self) -> (usize, usize) {
        (self.rows.len(), self.points.shape().1)
    }

    fn read_row(&self, row: usize, out: &mut [f64]) {
        self.points.read_row(self.rows.start + row, out);
    }

    fn sparse_row(&self, row: usize) -> Option<SparseRow<'_>> {
        self.points.sparse_row(self.rows.start + row)
    }
}
