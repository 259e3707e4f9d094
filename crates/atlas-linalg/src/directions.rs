//! The leading singular vectors of a matrix.

use std::ops::ControlFlow;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::dense::{
    RANK_TOLERANCE, add_column_products, gram_schmidt, product, row_products, shared_product,
    symmetric_eigen,
};
use crate::vector::squared_norm;
use crate::{Matrix, MatrixView, Subspace};

/// Directions carried beyond those asked for, which speed up subspace iteration.
pub(crate) const SPARE_DIRECTIONS: usize = 8;
/// Iteration ends when a step adds less than this share to the variance explained.
const CONVERGED: f64 = 1e-7;
const BLOCK_ROWS: usize = 256;
/// Rows can be made orthonormal in `f32` if each has this share of its squared length to itself.
const WELL_APART: f64 = 0.1;
/// Rows with a smaller share have lost most of their digits.
const BARELY_APART: f64 = 1e-7;

/// A matrix X, known by its products.
pub(crate) trait Operator {
    fn size(&self) -> (usize, usize);
    /// `axes` Xᵀ
    fn along(&self, axes: MatrixView<'_, f32>) -> Matrix<f32>;
    /// `mixes` X
    fn mixed(&self, mixes: MatrixView<'_, f32>) -> Matrix<f32>;
}

impl Operator for MatrixView<'_, f32> {
    fn size(&self) -> (usize, usize) {
        (self.rows(), self.columns())
    }

    fn along(&self, axes: MatrixView<'_, f32>) -> Matrix<f32> {
        shared_product(axes, *self, true)
    }

    fn mixed(&self, mixes: MatrixView<'_, f32>) -> Matrix<f32> {
        shared_product(mixes, *self, false)
    }
}

/// The leading right singular vectors of a matrix, with their squared singular values.
pub(crate) struct Directions {
    pub(crate) scatters: Vec<f64>,
    pub(crate) axes: Matrix<f32>,
}

impl Directions {
    pub(crate) fn by_covariance(rows: MatrixView<'_, f32>, dim: usize) -> Self {
        let mut scatter = Matrix::zeros(rows.columns(), rows.columns());
        for start in (0..rows.rows()).step_by(BLOCK_ROWS) {
            let block = rows.block(start, BLOCK_ROWS).map(f64::from);
            add_column_products(&mut scatter, block.view(), block.view());
        }
        let (scatters, axes) = leading_eigenpairs(&scatter, dim);
        Self { scatters, axes: axes.view().map(|x| x as f32) }
    }

    pub(crate) fn by_gram_matrix(rows: MatrixView<'_, f32>, dim: usize) -> Self {
        let (rows, gram, _) = Rows::measured(rows);
        let (scatters, mut mixes) = leading_eigenpairs(&gram, dim);
        for (index, scatter) in scatters.iter().enumerate() {
            let factor = scatter.sqrt().recip();
            mixes.row_mut(index).iter_mut().for_each(|x| *x *= factor);
        }
        Self { scatters, axes: rows.mixed(&mixes) }
    }

    pub(crate) fn by_iteration(
        rows: &dyn Operator,
        dim: usize,
        start: Option<&Subspace>,
        steps: usize,
        observe: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> Self {
        let (count, features) = rows.size();
        let mut axes = Matrix::zeros(0, features);
        if let Some(start) = start {
            axes.append(start.axes());
        }
        if axes.rows() < dim {
            let mut random = ChaCha8Rng::seed_from_u64(0);
            let missing = dim + SPARE_DIRECTIONS - axes.rows();
            let mixes = Matrix::from_fn(count, missing, |_, _| random.random::<f32>() - 0.5);
            let guesses = rows.mixed(mixes.view().transposed().view());
            // Beside the axes of a start, they must be as long as those.
            axes.append(
                if axes.rows() == 0 { guesses } else { orthonormal(guesses.view()).0 }.view(),
            );
        }
        let (mut explained, mut is_steep) = (0.0, false);
        for step in 1..=steps {
            // Orthonormal axes span the same space, but only they survive a steep fall in variance.
            let quick = (!is_steep).then(|| orthonormal(rows.along(axes.view()).view()));
            let left = quick.filter(|(_, apart)| *apart >= BARELY_APART).unwrap_or_else(|| {
                is_steep = true;
                orthonormal(rows.along(orthonormal(axes.view()).0.view()).view())
            });
            axes = rows.mixed(left.0.view());
            let now = axes.iter_rows().take(dim).map(|axis| f64::from(squared_norm(axis))).sum();
            if step == steps
                || (now - std::mem::replace(&mut explained, now)) <= CONVERGED * now
                || observe(step).is_break()
            {
                break;
            }
        }
        Self::by_gram_matrix(axes.view(), dim)
    }
}

/// Rows in the precision that telling them apart takes.
enum Rows<'a> {
    Single(MatrixView<'a, f32>),
    Double(Matrix<f64>),
}

impl<'a> Rows<'a> {
    /// With their Gram matrix, and what [`gram_schmidt`] makes of it.
    fn measured(rows: MatrixView<'a, f32>) -> (Self, Matrix<f64>, (Matrix<f64>, f64)) {
        // The rows' sizes may be the square of the data's, and their products beyond `f32`.
        let is_moderate = |row| (1e-25..1e25).contains(&squared_norm(row));
        if rows.iter_rows().all(is_moderate) {
            let gram = row_products(rows, rows).view().map(f64::from);
            let found = gram_schmidt(gram.clone());
            if found.1 >= WELL_APART {
                return (Self::Single(rows), gram, found);
            }
        }
        let rows = rows.map(f64::from);
        let gram = row_products(rows.view(), rows.view());
        (Self::Double(rows), gram.clone(), gram_schmidt(gram))
    }

    fn mixed(&self, mixes: &Matrix<f64>) -> Matrix<f32> {
        match self {
            Self::Single(rows) => product(mixes.view().map(|x| x as f32).view(), *rows),
            Self::Double(rows) => product(mixes.view(), rows.view()).view().map(|x| x as f32),
        }
    }
}

/// Also gives the least share of a row's squared length that was in a new direction.
fn orthonormal(rows: MatrixView<'_, f32>) -> (Matrix<f32>, f64) {
    let (rows, _, (mixes, apart)) = Rows::measured(rows);
    (rows.mixed(&mixes), apart)
}

/// Up to `most` eigenvalues that stand above rounding, and their eigenvectors as rows.
fn leading_eigenpairs(matrix: &Matrix<f64>, most: usize) -> (Vec<f64>, Matrix<f64>) {
    let (mut values, mut vectors) = symmetric_eigen(matrix.view());
    let floor = RANK_TOLERANCE * values.first().map_or(0.0, |largest| largest.max(0.0));
    let rank = values.iter().take(most).take_while(|&&value| value > floor).count();
    values.truncate(rank);
    vectors.truncate(rank);
    (values, vectors)
}
