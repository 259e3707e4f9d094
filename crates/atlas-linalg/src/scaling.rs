//! The map between the user's units and the working coordinates of `f32` arithmetic.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Matrix, MatrixView, Points, SparseMatrix, column_quantiles};

/// Rows looked at to find each column's median.
const CENTRE_ROWS: usize = 501;

/// Centres each column, divides it by its unit, and brings all values within ±1 by one power of
/// two. Data of any offset and magnitude then keeps its digits in `f32`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scaling {
    centre: Vec<f64>,
    units: Vec<f64>,
    extent: f64,
}

impl Scaling {
    /// The scaling of `points` that measures each column in its own positive unit. NaN cells are
    /// passed over.
    pub fn with_units(points: impl Points, units: Vec<f64>) -> Self {
        let medians = column_quantiles(points.spaced_rows(CENTRE_ROWS).view(), [0.5]);
        let medians: Vec<_> = medians.into_iter().map(|found| Some(found?[0])).collect();
        let (lows, highs) = points.extremes();
        Self::from_summary(&medians, (&lows, &highs), units)
    }

    /// Like [`with_units`](Self::with_units), from each column's extremes and rough median. One far
    /// outlier would drag a mean away from all the other rows.
    pub fn from_summary(
        medians: &[Option<f64>],
        (lows, highs): (&[f64], &[f64]),
        units: Vec<f64>,
    ) -> Self {
        let columns = medians.len();
        let centre_of =
            |at: usize| medians[at].unwrap_or(if lows[at].is_finite() { lows[at] } else { 0.0 });
        let centre = Vec::from_fn(columns, centre_of);
        let reach_of = |at: usize| (highs[at] - centre[at]).max(centre[at] - lows[at]) / units[at];
        let reach = (0..columns).map(reach_of).fold(0.0, f64::max);
        const EXPONENT_BITS: u64 = 0x7ff << 52;
        let power_below = f64::from_bits(reach.to_bits() & EXPONENT_BITS);
        Self { centre, units, extent: if power_below > 0.0 { 2.0 * power_below } else { 1.0 } }
    }

    /// The number of columns.
    pub fn features(&self) -> usize {
        self.centre.len()
    }

    /// The length of one working unit, in column units.
    pub fn extent(&self) -> f64 {
        self.extent
    }

    /// What each column is divided by.
    pub fn units(&self) -> &[f64] {
        &self.units
    }

    /// Whether the parts agree and can be inverted. Those of a deserialised scaling may not.
    pub fn is_well_formed(&self) -> bool {
        self.units.len() == self.centre.len()
            && self.centre.iter().all(|x| x.is_finite())
            && self.units.iter().chain([&self.extent]).all(|x| x.is_finite() && *x > 0.0)
    }

    /// `points` in working coordinates.
    pub fn apply(&self, points: impl Points) -> Matrix<f32> {
        let (rows, columns) = points.shape();
        let factors = self.factors();
        let mut working = Matrix::zeros(rows, columns);
        let outputs = working.values_mut().par_chunks_mut(columns.max(1)).enumerate();
        outputs.for_each_init(
            || vec![0.0; columns],
            |cells, (row, out)| {
                points.read_row(row, cells);
                for (out, ((x, centre), factor)) in
                    out.iter_mut().zip(cells.iter().zip(&self.centre).zip(&factors))
                {
                    // Adding zero turns -0 into 0, so that equal values have equal bits.
                    *out = ((x - centre) * factor) as f32 + 0.0;
                }
            },
        );
        working
    }

    /// Some rows of `points` in working coordinates, the same whether they are stored densely or
    /// not. A column that is mostly zero has its centre there, and so stays sparse.
    pub fn apply_sparsely(&self, points: impl Points, rows: &[u32]) -> SparseMatrix<f32> {
        let (columns, factors) = (self.features(), self.factors());
        let shifted: Vec<u32> =
            (0..columns as u32).filter(|&at| self.centre[at as usize] != 0.0).collect();
        let entry =
            |at: u32, x: f64| (at, ((x - self.centre[at as usize]) * factors[at as usize]) as f32);
        let convert = |rows: &[u32]| {
            let (mut part, mut entries, mut cells) =
                (SparseMatrix::new(columns), Vec::new(), Vec::new());
            for row in rows.iter().map(|&row| row as usize) {
                if let Some((positions, values)) = points.sparse_row(row) {
                    entries.extend(positions.iter().zip(values).map(|(&at, &x)| entry(at, x)));
                    let absent = shifted.iter().filter(|at| positions.binary_search(at).is_err());
                    entries.extend(absent.map(|&at| entry(at, 0.0)));
                } else {
                    cells.resize(columns, 0.0);
                    points.read_row(row, &mut cells);
                    entries.extend(
                        (0..)
                            .zip(&cells)
                            .map(|(at, &x)| entry(at, x))
                            .filter(|entry| entry.1 != 0.0),
                    );
                }
                part.push_row(&mut entries);
            }
            part
        };
        let mut all = SparseMatrix::new(columns);
        rows.par_chunks(256)
            .map(convert)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|part| all.append(&part));
        all
    }

    fn factors(&self) -> Vec<f64> {
        self.units.iter().map(|unit| (unit * self.extent).recip()).collect()
    }

    /// The user's value for a working coordinate of `column`.
    pub fn restore_cell(&self, column: usize, working: f32) -> f64 {
        f64::from(working) * self.extent * self.units[column] + self.centre[column]
    }

    /// Working coordinates back in the user's units.
    pub fn restore(&self, working: MatrixView<'_, f32>) -> Matrix<f64> {
        Matrix::par_from_rows(working.rows(), working.columns(), |index, row| {
            for (column, (out, &x)) in row.iter_mut().zip(working.row(index)).enumerate() {
                *out = self.restore_cell(column, x);
            }
        })
    }
}
