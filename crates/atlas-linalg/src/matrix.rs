//! Row-major matrices.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// The values do not fill a whole number of rows.
#[derive(Debug, thiserror::Error)]
#[error("{values} values do not make rows of {columns} columns")]
pub struct ShapeError {
    values: usize,
    columns: usize,
}

fn count_rows(values: usize, columns: usize) -> Result<usize, ShapeError> {
    let rows = values.checked_div(columns).unwrap_or(0);
    if rows * columns == values { Ok(rows) } else { Err(ShapeError { values, columns }) }
}

/// An owned matrix, stored row by row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Matrix<T> {
    values: Vec<T>,
    rows: usize,
    columns: usize,
}

impl<T: Copy> Matrix<T> {
    /// Cuts `values` into rows of `columns`.
    pub fn new(values: Vec<T>, columns: usize) -> Result<Self, ShapeError> {
        Ok(Self { rows: count_rows(values.len(), columns)?, values, columns })
    }

    /// A matrix of zeros.
    pub fn zeros(rows: usize, columns: usize) -> Self
    where
        T: Default,
    {
        Self { values: vec![T::default(); rows * columns], rows, columns }
    }

    /// The matrix with `cell(row, column)` in each place, called row by row.
    pub fn from_fn(rows: usize, columns: usize, mut cell: impl FnMut(usize, usize) -> T) -> Self {
        let mut values = Vec::with_capacity(rows * columns);
        for row in 0..rows {
            values.extend((0..columns).map(|column| cell(row, column)));
        }
        Self { values, rows, columns }
    }

    /// The matrix whose rows are written by `fill(index, row)`, in parallel.
    pub fn par_from_rows(rows: usize, columns: usize, fill: impl Fn(usize, &mut [T]) + Sync) -> Self
    where
        T: Default + Send,
    {
        let mut matrix = Self::zeros(rows, columns);
        let chunks = matrix.values.par_chunks_mut(columns.max(1));
        chunks.with_min_len(64).enumerate().for_each(|(index, row)| fill(index, row));
        matrix
    }

    /// Borrows the whole matrix.
    pub fn view(&self) -> MatrixView<'_, T> {
        MatrixView { values: &self.values, rows: self.rows, columns: self.columns }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Whether the matrix has this shape and the values to fill it. A deserialised one may not.
    pub fn has_shape(&self, rows: usize, columns: usize) -> bool {
        (self.rows, self.columns) == (rows, columns)
            && rows.checked_mul(columns) == Some(self.values.len())
    }

    /// One row.
    pub fn row(&self, index: usize) -> &[T] {
        self.view().row(index)
    }

    /// One row, to write to.
    pub fn row_mut(&mut self, index: usize) -> &mut [T] {
        &mut self.values[index * self.columns..][..self.columns]
    }

    /// The rows in order.
    pub fn iter_rows(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        self.view().iter_rows()
    }

    /// All values, row by row.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// All values, row by row, to write to.
    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    /// All values, row by row, without a copy.
    pub fn into_values(self) -> Vec<T> {
        self.values
    }

    /// Adds rows at the bottom.
    ///
    /// # Panics
    /// If the widths differ.
    pub fn append(&mut self, below: MatrixView<'_, T>) {
        assert_eq!(self.columns, below.columns, "stacked matrices must be equally wide");
        self.values.extend_from_slice(below.values);
        self.rows += below.rows;
    }

    /// Keeps at most the first `rows` rows.
    pub fn truncate(&mut self, rows: usize) {
        self.rows = self.rows.min(rows);
        self.values.truncate(self.rows * self.columns);
    }
}

impl<T> std::ops::Index<(usize, usize)> for Matrix<T> {
    type Output = T;

    fn index(&self, (row, column): (usize, usize)) -> &T {
        debug_assert!(column < self.columns);
        &self.values[row * self.columns + column]
    }
}

impl<T> std::ops::IndexMut<(usize, usize)> for Matrix<T> {
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut T {
        debug_assert!(column < self.columns);
        &mut self.values[row * self.columns + column]
    }
}

/// A borrowed matrix, stored row by row.
#[derive(Clone, Copy, Debug)]
pub struct MatrixView<'a, T> {
    values: &'a [T],
    rows: usize,
    columns: usize,
}

impl MatrixView<'_, f32> {
    /// The row and column of the first value that is larger in size than `limit`, `or_nan`.
    pub fn find_beyond(self, limit: f32, or_nan: bool) -> Option<(usize, usize)> {
        const TASK_CELLS: usize = 1 << 16;
        let is_bad = |x: &f32| (x.abs() > limit) | (or_nan & x.is_nan());
        // No early exit at first, so that the scan is vectorised.
        let has_bad = |cells: &[f32]| cells.iter().fold(false, |any, x| any | is_bad(x));
        let start = TASK_CELLS * self.values.par_chunks(TASK_CELLS).position_first(has_bad)?;
        let at = start + self.values[start..].iter().position(is_bad)?;
        Some((at / self.columns, at % self.columns))
    }
}

impl<'a, T: Copy> MatrixView<'a, T> {
    /// Reads `values` as rows of `columns`.
    pub fn new(values: &'a [T], columns: usize) -> Result<Self, ShapeError> {
        Ok(Self { values, rows: count_rows(values.len(), columns)?, columns })
    }

    /// The number of rows.
    pub fn rows(self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(self) -> usize {
        self.columns
    }

    /// One row.
    pub fn row(self, index: usize) -> &'a [T] {
        &self.values[index * self.columns..][..self.columns]
    }

    /// The rows in order.
    pub fn iter_rows(self) -> impl ExactSizeIterator<Item = &'a [T]> + Clone {
        (0..self.rows).map(move |index| self.row(index))
    }

    /// All values, row by row.
    pub fn values(self) -> &'a [T] {
        self.values
    }

    /// Up to `count` consecutive rows from `start`.
    pub fn block(self, start: usize, count: usize) -> Self {
        let rows = count.min(self.rows - start);
        Self { values: &self.values[start * self.columns..][..rows * self.columns], rows, ..self }
    }

    /// A copy of the given rows, in that order.
    pub fn select(self, rows: &[u32]) -> Matrix<T> {
        let mut values = Vec::with_capacity(rows.len() * self.columns);
        self.pick(rows).for_each(|row| values.extend_from_slice(row));
        Matrix { values, rows: rows.len(), columns: self.columns }
    }

    /// A copy with `convert` applied to each value.
    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Matrix<U> {
        let values = self.values.iter().copied().map(convert).collect();
        Matrix { values, rows: self.rows, columns: self.columns }
    }

    /// A copy with rows and columns exchanged.
    pub fn transposed(self) -> Matrix<T> {
        const BAND: usize = 32;
        let mut values = self.values.to_vec();
        // A band of rows at a time, so that both sides stay in cache.
        for start in (0..self.rows).step_by(BAND) {
            let band = self.block(start, BAND);
            for (column, out) in values.chunks_mut(self.rows).enumerate() {
                out[start..]
                    .iter_mut()
                    .zip(band.iter_rows())
                    .for_each(|(out, row)| *out = row[column]);
            }
        }
        Matrix { values, rows: self.columns, columns: self.rows }
    }
}
