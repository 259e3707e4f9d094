//! Affine subspaces and the residuals of points from them.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::dot_table::dot_table_fetching;
use crate::vector::{add_scaled, dot, scaled_difference, squared_norm};
use crate::{Matrix, MatrixView};

/// Rows centred and multiplied at a time: few enough to stay in cache.
const BLOCK_ROWS: usize = 8;
/// With fewer features than this, plain loops beat a matrix product.
const FEW_FEATURES: usize = 8;
/// A residual below this share of the squared offset has lost too many digits in the subtraction.
const CANCELLATION: f32 = 1.0 / 256.0;

/// A point and orthonormal directions through it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subspace {
    mean: Vec<f32>,
    axes: Matrix<f32>,
}

impl Subspace {
    /// The subspace through `mean` along the rows of `axes`, which must be orthonormal.
    ///
    /// # Panics
    /// If the axes are not as long as the mean.
    pub fn new(mean: Vec<f32>, axes: Matrix<f32>) -> Self {
        assert_eq!(mean.len(), axes.columns(), "axes must be as long as the mean");
        Self { mean, axes }
    }

    /// The origin of the coordinates.
    pub fn mean(&self) -> &[f32] {
        &self.mean
    }

    /// The directions, one a row.
    pub fn axes(&self) -> MatrixView<'_, f32> {
        self.axes.view()
    }

    /// The number of axes.
    pub fn dim(&self) -> usize {
        self.axes.rows()
    }

    /// The same mean with at most the first `dim` axes.
    pub fn truncated(&self, dim: usize) -> Self {
        Self { mean: self.mean.clone(), axes: self.axes().block(0, dim).map(|x| x) }
    }

    /// Whether mean and axes have `features` finite values each. Deserialised ones may not.
    pub fn is_well_formed(&self, features: usize) -> bool {
        let all_finite = |values: &[f32]| values.iter().fold(true, |all, x| all & x.is_finite());
        self.mean.len() == features
            && self.axes.has_shape(self.dim(), features)
            && all_finite(&self.mean)
            && all_finite(self.axes.values())
    }

    /// The squared distance of each of the given rows from the subspace.
    pub fn residuals(&self, points: MatrixView<'_, f32>, rows: &[u32]) -> Vec<f32> {
        let mut residuals = Vec::with_capacity(rows.len());
        self.project_each(points, rows, |_, residual| residuals.push(residual));
        residuals
    }

    /// The coordinates of each of the given rows along the axes.
    pub fn coordinates(&self, points: MatrixView<'_, f32>, rows: &[u32]) -> Matrix<f32> {
        let mut all = Matrix::zeros(rows.len(), self.dim());
        let mut next = 0;
        self.project_each(points, rows, |coordinates, _| {
            all.row_mut(next).copy_from_slice(coordinates);
            next += 1;
        });
        all
    }

    /// The points that have these coordinates, one for each row.
    pub fn points_at(&self, coordinates: MatrixView<'_, f32>) -> Matrix<f32> {
        let mut points = crate::dense::product(coordinates, self.axes());
        (0..points.rows()).for_each(|row| add_scaled(points.row_mut(row), 1.0, &self.mean));
        points
    }

    /// The coordinates of every row, in parallel.
    pub fn all_coordinates(&self, points: MatrixView<'_, f32>) -> Matrix<f32> {
        const TASK_ROWS: usize = 128;
        let mut all = Matrix::zeros(points.rows(), self.dim());
        let rows: Vec<u32> = (0..points.rows() as u32).collect();
        let tasks = all
            .values_mut()
            .par_chunks_mut(TASK_ROWS * self.dim().max(1))
            .zip(rows.par_chunks(TASK_ROWS));
        tasks.for_each(|(out, rows)| out.copy_from_slice(self.coordinates(points, rows).values()));
        all
    }

    pub(crate) fn project_each(
        &self,
        points: MatrixView<'_, f32>,
        rows: &[u32],
        visit: impl FnMut(&[f32], f32),
    ) {
        self.project_each_on(self.dim(), points, rows, visit);
    }

    /// Calls `visit(coordinates, residual)` for each of the given rows in turn.
    /// O(rows × features × dim), as one matrix product for each block of rows. A row's
    /// result does not depend on the other rows.
    /// At most the first `dim` axes count.
    pub fn project_each_on(
        &self,
        dim: usize,
        points: MatrixView<'_, f32>,
        rows: &[u32],
        mut visit: impl FnMut(&[f32], f32),
    ) {
        let axes = self.axes().block(0, dim);
        let (features, dim) = (self.mean.len(), axes.rows());
        let mut offsets = Matrix::zeros(rows.len().min(BLOCK_ROWS), features);
        let mut products = Matrix::zeros(offsets.rows(), dim);
        let mut upcoming = Vec::new();
        for (index, block) in rows.chunks(BLOCK_ROWS).enumerate() {
            for (slot, &row) in block.iter().enumerate() {
                scaled_difference(offsets.row_mut(slot), 1.0, points.row(row as usize), &self.mean);
            }
            if features >= FEW_FEATURES {
                let out = &mut products.values_mut()[..block.len() * dim];
                let next =
                    rows.chunks(BLOCK_ROWS).nth(index + 1).filter(|_| points.exceeds_cache());
                upcoming.clear();
                upcoming
                    .extend(next.unwrap_or_default().iter().map(|&row| points.row(row as usize)));
                dot_table_fetching(out, offsets.view().block(0, block.len()), axes, &upcoming);
            }
            for slot in 0..block.len() {
                let (offset, coordinates) = (offsets.row_mut(slot), products.row_mut(slot));
                if features < FEW_FEATURES {
                    for (coordinate, axis) in coordinates.iter_mut().zip(self.axes.iter_rows()) {
                        *coordinate = dot(offset, axis);
                    }
                }
                visit(coordinates, self.residual(offset, coordinates));
            }
        }
    }

    /// What `coordinates` leave of `offset`, squared. Overwrites `offset`.
    #[inline]
    fn residual(&self, offset: &mut [f32], coordinates: &[f32]) -> f32 {
        if coordinates.len() == offset.len() {
            return 0.0;
        }
        let whole = squared_norm(offset);
        let residual = whole - squared_norm(coordinates);
        if residual >= CANCELLATION * whole {
            return residual;
        }
        for (&coordinate, axis) in coordinates.iter().zip(self.axes.iter_rows()) {
            add_scaled(offset, -coordinate, axis);
        }
        squared_norm(offset)
    }
}
