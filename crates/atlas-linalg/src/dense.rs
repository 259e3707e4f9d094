//! Products and factorisations on faer. Each runs on the calling thread, or is shared out in blocks
//! of a fixed size, so results do not depend on the number of threads.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::linalg::svd::{self as faer_svd, ComputeSvdVectors};
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use crate::vector::vectorised;
use crate::{Matrix, MatrixView};

/// Variance below this share of the largest is `f32` rounding, not a direction of the data.
pub(crate) const RANK_TOLERANCE: f64 = 1e-12;

/// `f32` or `f64`.
pub trait Real: Copy + Default {
    /// Not generic, so that faer's kernels are compiled once, in this crate.
    #[doc(hidden)]
    fn multiply(out: MatMut<'_, Self>, mode: Accum, a: MatRef<'_, Self>, b: MatRef<'_, Self>);
}

macro_rules! impl_real {
    ($($real:ty),*) => {$(
        impl Real for $real {
            fn multiply(out: MatMut<'_, Self>, mode: Accum, a: MatRef<'_, Self>, b: MatRef<'_, Self>) {
                faer::linalg::matmul::matmul(out, mode, a, b, 1.0, Par::Seq);
            }
        }
    )*};
}
impl_real!(f32, f64);

fn as_faer<T: Copy>(matrix: MatrixView<'_, T>) -> MatRef<'_, T> {
    MatRef::from_row_major_slice(matrix.values(), matrix.rows(), matrix.columns())
}

fn multiply_into<T: Real>(out: &mut [T], mode: Accum, a: MatRef<'_, T>, b: MatRef<'_, T>) {
    let out = MatMut::from_row_major_slice_mut(out, a.nrows(), b.ncols());
    T::multiply(out, mode, a, b);
}

fn multiply<T: Real>(a: MatRef<'_, T>, b: MatRef<'_, T>) -> Matrix<T> {
    let mut out = Matrix::zeros(a.nrows(), b.ncols());
    multiply_into(out.values_mut(), Accum::Replace, a, b);
    out
}

/// `a b`, or `a bᵀ`, with bands of a large result on different threads.
pub(crate) fn shared_product(
    a: MatrixView<'_, f32>,
    b: MatrixView<'_, f32>,
    transposed: bool,
) -> Matrix<f32> {
    const WIDEST_BAND: usize = 256;
    const FEWEST_SHARED_TERMS: usize = 1 << 23;
    let (a, b) = (as_faer(a), if transposed { as_faer(b).transpose() } else { as_faer(b) });
    if a.nrows() * a.ncols() * b.ncols() < FEWEST_SHARED_TERMS {
        return multiply(a, b);
    }
    let band = b.ncols().div_ceil(b.ncols().div_ceil(WIDEST_BAND)).next_multiple_of(16);
    let mut out = Matrix::zeros(a.nrows(), b.ncols());
    let bands = MatMut::from_row_major_slice_mut(out.values_mut(), a.nrows(), b.ncols());
    let bands = bands.par_col_chunks_mut(band).zip(b.par_col_chunks(band));
    bands.for_each(|(out, b)| f32::multiply(out, Accum::Replace, a, b));
    out
}

/// `a b`.
pub fn product<T: Real>(a: MatrixView<'_, T>, b: MatrixView<'_, T>) -> Matrix<T> {
    multiply(as_faer(a), as_faer(b))
}

/// `a bᵀ`: the dot product of each row of `a` with each row of `b`.
pub fn row_products<T: Real>(a: MatrixView<'_, T>, b: MatrixView<'_, T>) -> Matrix<T> {
    multiply(as_faer(a), as_faer(b).transpose())
}

/// [`row_products`], written row by row into `out`, which must have the right length.
pub fn row_products_into<T: Real>(out: &mut [T], a: MatrixView<'_, T>, b: MatrixView<'_, T>) {
    multiply_into(out, Accum::Replace, as_faer(a), as_faer(b).transpose());
}

/// `aᵀ b`: the dot product of each column of `a` with each column of `b`.
pub fn column_products<T: Real>(a: MatrixView<'_, T>, b: MatrixView<'_, T>) -> Matrix<T> {
    multiply(as_faer(a).transpose(), as_faer(b))
}

/// Adds `aᵀ b` to `sum`.
pub(crate) fn add_column_products<T: Real>(
    sum: &mut Matrix<T>,
    a: MatrixView<'_, T>,
    b: MatrixView<'_, T>,
) {
    multiply_into(sum.values_mut(), Accum::Add, as_faer(a).transpose(), as_faer(b));
}

/// The eigenvalues of a symmetric matrix, largest first, and its eigenvectors as rows.
/// A matrix with cells that are not finite may have none.
pub fn symmetric_eigen(matrix: MatrixView<'_, f64>) -> (Vec<f64>, Matrix<f64>) {
    let size = matrix.rows();
    let (mut values, mut vectors) = (Diag::zeros(size), Mat::zeros(size, size));
    let scratch = self_adjoint_evd_scratch::<f64>(
        size,
        ComputeEigenvectors::Yes,
        Par::Seq,
        Default::default(),
    );
    let (scale, unit) = to_unit_size(matrix);
    let solved = self_adjoint_evd(
        as_faer(unit.view()).transpose(),
        values.as_mut(),
        Some(vectors.as_mut()),
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    );
    let found = if solved.is_ok() { size } else { 0 };
    (
        Vec::from_fn(found, |index| values[size - 1 - index] * scale),
        Matrix::from_fn(found, size, |index, cell| vectors[(cell, size - 1 - index)]),
    )
}

/// U, the singular values (largest first) and V of a square matrix U diag(s) Vᵀ. The rotation that
/// solves a Procrustes problem is U Vᵀ. A matrix that is not finite counts as zero.
pub fn svd(matrix: MatrixView<'_, f64>) -> (Matrix<f64>, Vec<f64>, Matrix<f64>) {
    let size = matrix.rows();
    let (mut left, mut values, mut right) =
        (Mat::zeros(size, size), Diag::zeros(size), Mat::zeros(size, size));
    let full = ComputeSvdVectors::Full;
    let scratch =
        faer_svd::svd_scratch::<f64>(size, size, full, full, Par::Seq, Default::default());
    let (scale, unit) = to_unit_size(matrix);
    let (u, v) = (Some(left.as_mut()), Some(right.as_mut()));
    let mut scratch = MemBuffer::new(scratch);
    if faer_svd::svd(
        as_faer(unit.view()),
        values.as_mut(),
        u,
        v,
        Par::Seq,
        MemStack::new(&mut scratch),
        Default::default(),
    )
    .is_err()
    {
        (left, values, right) =
            (Mat::identity(size, size), Diag::zeros(size), Mat::identity(size, size));
    }
    let owned = |matrix: Mat<f64>| Matrix::from_fn(size, size, |row, column| matrix[(row, column)]);
    (owned(left), Vec::from_fn(size, |at| values[at] * scale), owned(right))
}

/// faer's convergence tests are partly absolute, so it gets matrices of unit size.
fn to_unit_size(matrix: MatrixView<'_, f64>) -> (f64, Matrix<f64>) {
    let scale = matrix.values().iter().fold(f64::MIN_POSITIVE, |most, x| most.max(x.abs()));
    (scale, matrix.map(|x| x / scale))
}

/// The matrix M for which M · `rows` has orthonormal rows, by Gram–Schmidt on their Gram matrix.
/// A row that adds no direction to those above it gives no row of M.
pub fn orthonormalising_mixes(rows: MatrixView<'_, f64>) -> Matrix<f64> {
    gram_schmidt(row_products(rows, rows)).0
}

/// [`orthonormalising_mixes`] from the Gram matrix, and the least share of a row's squared length
/// that is in a new direction.
pub(crate) fn gram_schmidt(mut gram: Matrix<f64>) -> (Matrix<f64>, f64) {
    let size = gram.rows();
    let lengths = Vec::from_fn(size, |row| gram[(row, row)]);
    let floor = RANK_TOLERANCE * lengths.iter().copied().fold(0.0, f64::max);
    let (mut mixes, mut found, mut least_share) = (Matrix::zeros(size, size), 0, 1.0_f64);
    // Elimination in place: the columns that are done hold each row as a mix of the first ones.
    vectorised(
        size,
        #[inline(always)]
        || {
            for (row, length) in lengths.into_iter().enumerate() {
                let (pivot, below) = gram.values_mut()[row * size..].split_at_mut(size);
                let left = std::mem::replace(&mut pivot[row], 1.0);
                least_share = least_share.min(if left > floor { left / length } else { 0.0 });
                for other in below.chunks_exact_mut(size) {
                    let along = std::mem::take(&mut other[row]) / left;
                    if left > floor {
                        other.iter_mut().zip(&*pivot).for_each(|(x, pivot)| *x -= along * pivot);
                    }
                }
                if left > floor {
                    let (mix, factor) = (mixes.row_mut(found), left.sqrt().recip());
                    mix.iter_mut().zip(&pivot[..=row]).for_each(|(out, x)| *out = factor * x);
                    found += 1;
                }
            }
        },
    );
    mixes.truncate(found);
    (mixes, least_share)
}

/// Solves (`gram` + diag(`ridges`)) x = v in place for each v in `vectors`, and returns the logarithm of that
/// matrix's determinant. `gram` is positive semi-definite up to rounding and `ridges` are positive.
pub fn solve_ridge(mut gram: Matrix<f64>, ridges: &[f64], vectors: &mut [f64]) -> f64 {
    let size = ridges.len();
    (0..size).for_each(|at| gram[(at, at)] += ridges[at]);
    let mut factor = MatMut::from_column_major_slice_mut(gram.values_mut(), size, size);
    // Rounding can push a pivot below the ridge, where none can be.
    let least = ridges.iter().copied().fold(f64::MAX, f64::min);
    let repair = llt::factor::LltRegularization {
        dynamic_regularization_delta: least,
        dynamic_regularization_epsilon: 0.5 * least,
    };
    let mut scratch = MemBuffer::new(llt::factor::cholesky_in_place_scratch::<f64>(
        size,
        Par::Seq,
        Default::default(),
    ));
    let stack = MemStack::new(&mut scratch);
    if llt::factor::cholesky_in_place(factor.as_mut(), repair, Par::Seq, stack, Default::default())
        .is_err()
    {
        vectors.fill(0.0);
        return f64::MAX;
    }
    let count = vectors.len() / size.max(1);
    llt::solve::solve_in_place(
        factor.as_ref(),
        MatMut::from_column_major_slice_mut(vectors, size, count),
        Par::Seq,
        stack,
    );
    2.0 * (0..size).map(|at| factor[(at, at)].ln()).sum::<f64>()
}
