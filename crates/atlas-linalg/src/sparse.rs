//! Matrices that store only the cells that are not zero.

use std::ops::{Add, ControlFlow};

use rayon::prelude::*;

use crate::directions::{Directions, Operator};
use crate::vector::{LANES, add_scaled, vectorised};
use crate::{Matrix, MatrixView, Pca, Points, Subspace, dense};

/// The rising positions of a row's cells that are not zero, and their values.
pub type SparseRow<'a, T = f64> = (&'a [u32], &'a [T]);

/// A matrix in compressed rows.
#[derive(Clone, Debug, PartialEq)]
pub struct SparseMatrix<T = f64> {
    starts: Vec<usize>,
    positions: Vec<u32>,
    values: Vec<T>,
    columns: usize,
}

impl<T: Copy + Default + PartialEq + Add<Output = T>> SparseMatrix<T> {
    /// A matrix with no rows yet.
    pub fn new(columns: usize) -> Self {
        Self { starts: vec![0], positions: Vec::new(), values: Vec::new(), columns }
    }

    /// The matrix with these `(row, column, value)`, in any order. It grows to hold them all.
    pub fn from_cells(rows: usize, columns: usize, cells: &[(u32, u32, T)]) -> Self {
        let rows = cells.iter().map(|cell| cell.0 as usize + 1).fold(rows, usize::max);
        let columns = cells.iter().map(|cell| cell.1 as usize + 1).fold(columns, usize::max);
        let grouped = Self::grouped(rows, columns, cells.iter().copied());
        let is_tidy = |row: usize| grouped.row(row).0.is_sorted_by(|a, b| a < b);
        if (0..rows).all(is_tidy) && !grouped.values.contains(&T::default()) {
            return grouped;
        }
        let (mut matrix, mut entries) = (Self::new(columns), Vec::new());
        for (positions, values) in (0..rows).map(|row| grouped.row(row)) {
            entries.extend(positions.iter().copied().zip(values.iter().copied()));
            matrix.push_row(&mut entries);
        }
        matrix
    }

    /// Each row has its cells as they come.
    fn grouped(
        rows: usize,
        columns: usize,
        cells: impl Iterator<Item = (u32, u32, T)> + Clone,
    ) -> Self {
        let mut starts = vec![0; rows + 1];
        cells.clone().for_each(|(row, ..)| starts[row as usize + 1] += 1);
        (0..rows).for_each(|row| starts[row + 1] += starts[row]);
        let (mut next, mut positions, mut values) =
            (starts.clone(), vec![0; starts[rows]], vec![T::default(); starts[rows]]);
        cells.for_each(|(row, column, value)| {
            let slot = &mut next[row as usize];
            (positions[*slot], values[*slot]) = (column, value);
            *slot += 1;
        });
        Self { starts, positions, values, columns }
    }

    /// Moves `entries` into a new row, and widens the matrix to hold them. They may come in any
    /// order, and those at one position are added up.
    pub fn push_row(&mut self, entries: &mut Vec<(u32, T)>) {
        if !entries.is_sorted_by(|a, b| a.0 < b.0) {
            entries.sort_by_key(|entry| entry.0);
            entries.dedup_by(|later, first| {
                (later.0 == first.0).then(|| first.1 = first.1 + later.1).is_some()
            });
        }
        self.widen(entries.last().map_or(0, |last| last.0 as usize + 1));
        entries.retain(|entry| entry.1 != T::default());
        self.positions.extend(entries.iter().map(|entry| entry.0));
        self.values.extend(entries.iter().map(|entry| entry.1));
        self.starts.push(self.values.len());
        entries.clear();
    }

    /// Adds columns of zeros, up to this many columns in all.
    pub fn widen(&mut self, columns: usize) {
        self.columns = self.columns.max(columns);
    }

    /// Moves every cell one column to the left, unless the first column holds one.
    pub fn drop_empty_first_column(&mut self) {
        if self.columns > 0 && !self.positions.contains(&0) {
            self.positions.iter_mut().for_each(|position| *position -= 1);
            self.columns -= 1;
        }
    }

    /// Adds rows at the bottom.
    pub fn append(&mut self, below: &Self) {
        let before = self.values.len();
        self.starts.extend(below.starts[1..].iter().map(|start| before + start));
        self.positions.extend_from_slice(&below.positions);
        self.values.extend_from_slice(&below.values);
        self.widen(below.columns);
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    /// The stored values, row by row.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The stored values, to write to.
    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    /// One row.
    pub fn row(&self, index: usize) -> SparseRow<'_, T> {
        let span = self.starts[index]..self.starts[index + 1];
        (&self.positions[span.clone()], &self.values[span])
    }

    /// A copy with rows and columns exchanged.
    pub fn transposed(&self) -> Self {
        let cells = (0..self.rows()).flat_map(|row| {
            let (columns, values) = self.row(row);
            columns.iter().zip(values).map(move |(&column, &value)| (column, row as u32, value))
        });
        Self::grouped(self.columns, self.rows(), cells)
    }
}

impl Points for SparseMatrix {
    fn shape(&self) -> (usize, usize) {
        (self.rows(), self.columns)
    }

    fn read_row(&self, row: usize, out: &mut [f64]) {
        let (positions, values) = self.row(row);
        out.fill(0.0);
        positions.iter().zip(values).for_each(|(&at, &value)| out[at as usize] = value);
    }

    fn sparse_row(&self, row: usize) -> Option<SparseRow<'_>> {
        Some(self.row(row))
    }
}

impl SparseMatrix<f32> {
    /// This matrix times a dense one. O(stored cells × its columns).
    pub fn product(&self, right: MatrixView<'_, f32>) -> Matrix<f32> {
        Matrix::par_from_rows(self.rows(), right.columns(), |row, out| {
            let (positions, values) = self.row(row);
            let terms =
                positions.iter().zip(values).map(|(&at, &value)| (value, right.row(at as usize)));
            match out.len().checked_sub(LANES) {
                None => terms.for_each(|(value, row)| add_scaled(out, value, row)),
                Some(last) => vectorised(
                    LANES,
                    #[inline(always)]
                    || sum_terms(terms, last, out),
                ),
            }
        })
    }

    /// Up to `dim` principal axes, by at most `steps` steps of subspace iteration. The rows are
    /// never centred, so nothing dense is larger than (rows + columns) × `dim`. `observe` hears of
    /// each step, and its `Break` ends the iteration early.
    pub fn pca(
        &self,
        dim: usize,
        steps: usize,
        observe: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> Pca {
        let (columns, weight) = (self.transposed(), self.rows().max(1) as f64);
        let moments = |column: usize| {
            let cells = columns.row(column).1.iter().copied().map(f64::from);
            let mean = cells.clone().sum::<f64>() / weight;
            (mean as f32, cells.map(|x| x * x).sum::<f64>() / weight - mean * mean)
        };
        let (mean, spreads): (Vec<f32>, Vec<f64>) =
            (0..self.columns).into_par_iter().map(moments).unzip();
        let mean = Matrix::from_fn(1, self.columns, |_, at| mean[at]);
        let centred = Centred { rows: self, columns: &columns, mean: mean.view() };
        let found = Directions::by_iteration(&centred, dim, None, steps, observe);
        let variances: Vec<f64> = found.scatters.iter().map(|scatter| scatter / weight).collect();
        Pca {
            subspace: Subspace::new(mean.values().to_vec(), found.axes),
            residual: (spreads.iter().sum::<f64>() - variances.iter().sum::<f64>()).max(0.0),
            variances,
            weight,
        }
    }
}

/// Four vectors of sums at a time, which stay in registers. None starts past `last`, so the final
/// ones may overlap.
#[inline(always)]
fn sum_terms<'a>(
    terms: impl Iterator<Item = (f32, &'a [f32])> + Clone,
    last: usize,
    out: &mut [f32],
) {
    for first in (0..out.len()).step_by(4 * LANES) {
        let starts = [0, 1, 2, 3].map(|vector| last.min(first + vector * LANES));
        let mut sums = [[0.0; LANES]; 4];
        for (value, row) in terms.clone() {
            for (sums, start) in sums.iter_mut().zip(starts) {
                let cells = &row[start..][..LANES];
                *sums = std::array::from_fn(|lane| sums[lane] + value * cells[lane]);
            }
        }
        sums.iter()
            .zip(starts)
            .for_each(|(sums, start)| out[start..][..LANES].copy_from_slice(sums));
    }
}

/// The rows less their mean, which is taken off each product.
struct Centred<'a> {
    rows: &'a SparseMatrix<f32>,
    columns: &'a SparseMatrix<f32>,
    mean: MatrixView<'a, f32>,
}

impl Operator for Centred<'_> {
    fn size(&self) -> (usize, usize) {
        (self.rows.rows(), self.rows.columns)
    }

    fn along(&self, axes: MatrixView<'_, f32>) -> Matrix<f32> {
        let mut along = self.rows.product(axes.transposed().view()).view().transposed();
        for (axis, centre) in dense::row_products(axes, self.mean).values().iter().enumerate() {
            along.row_mut(axis).iter_mut().for_each(|x| *x -= centre);
        }
        along
    }

    fn mixed(&self, mixes: MatrixView<'_, f32>) -> Matrix<f32> {
        let mut mixed = self.columns.product(mixes.transposed().view()).view().transposed();
        for (index, mix) in mixes.iter_rows().enumerate() {
            let total: f64 = mix.iter().copied().map(f64::from).sum();
            add_scaled(mixed.row_mut(index), -total as f32, self.mean.values());
        }
        mixed
    }
}
