//! The products of a few long rows with a few others, or their distances.
//!
//! A general matrix product first repacks its operands, which at this shape takes as long as the
//! multiplying, and it sums in an order that depends on the shape. Here a row's products are the
//! same bit for bit whatever other rows come with it.

use pulp::{Simd, WithSimd};

use crate::MatrixView;
use crate::prefetch::prefetch;

/// A tile's twelve sums and its operands fit in the sixteen registers of AVX2.
const TILE_ROWS: usize = 4;
const TILE_AXES: usize = 3;

/// Writes `rows axesᵀ` to `out`, row by row. A row's products do not depend on the other rows.
pub fn dot_table(out: &mut [f32], rows: MatrixView<'_, f32>, axes: MatrixView<'_, f32>) {
    dot_table_fetching(out, rows, axes, &[]);
}

/// Like [`dot_table`], and meanwhile fetches the `upcoming` rows, which are as long, from memory.
pub(crate) fn dot_table_fetching(
    out: &mut [f32],
    rows: MatrixView<'_, f32>,
    axes: MatrixView<'_, f32>,
    upcoming: &[&[f32]],
) {
    pulp::Arch::new().dispatch(DotTable::<false> { out, rows, axes, upcoming });
}

/// Writes the squared distance of each of `rows` from each of `others` to `out`, row by row. A
/// row's distances do not depend on the other rows.
pub fn distance_table(out: &mut [f32], rows: MatrixView<'_, f32>, others: MatrixView<'_, f32>) {
    pulp::Arch::new().dispatch(DotTable::<true> { out, rows, axes: others, upcoming: &[] });
}

struct DotTable<'a, const DISTANCES: bool> {
    out: &'a mut [f32],
    rows: MatrixView<'a, f32>,
    axes: MatrixView<'a, f32>,
    upcoming: &'a [&'a [f32]],
}

/// `N` rows from `first` as whole vectors and a padded last one. Past the end the last row repeats.
#[inline(always)]
fn load<S: Simd, const N: usize>(
    simd: S,
    matrix: MatrixView<'_, f32>,
    first: usize,
) -> ([&[S::f32s]; N], [S::f32s; N]) {
    let (mut heads, mut tails) = ([&[][..]; N], [simd.splat_f32s(0.0); N]);
    for index in 0..N {
        let (head, tail) = S::as_simd_f32s(matrix.row((first + index).min(matrix.rows() - 1)));
        (heads[index], tails[index]) = (head, simd.partial_load_f32s(tail));
    }
    (heads, tails)
}

impl<const DISTANCES: bool> WithSimd for DotTable<'_, DISTANCES> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { out, rows, axes, upcoming } = self;
        // A piece with each tile, since too many requests at once would stall the multiplying.
        let tiles = axes.rows().div_ceil(TILE_AXES) * rows.rows().div_ceil(TILE_ROWS);
        let pieces_of_row = (tiles / upcoming.len().max(1)).max(1);
        let piece = rows.columns().div_ceil(pieces_of_row).max(1);
        let mut pieces = upcoming.iter().flat_map(|row| row.chunks(piece));
        let pieces_of_tile = upcoming.len().div_ceil(tiles.max(1));
        for first_axis in (0..axes.rows()).step_by(TILE_AXES) {
            let ([a0, a1, a2], axis_tails) = load::<S, TILE_AXES>(simd, axes, first_axis);
            for first_row in (0..rows.rows()).step_by(TILE_ROWS) {
                pieces.by_ref().take(pieces_of_tile).for_each(prefetch);
                let ([r0, r1, r2, r3], row_tails) = load::<S, TILE_ROWS>(simd, rows, first_row);
                let mut sums = [[simd.splat_f32s(0.0); TILE_AXES]; TILE_ROWS];
                let steps = r0.iter().zip(r1).zip(r2).zip(r3).zip(a0).zip(a1).zip(a2);
                for ((((((&r0, &r1), &r2), &r3), &a0), &a1), &a2) in steps {
                    accumulate::<S, DISTANCES>(simd, &mut sums, [r0, r1, r2, r3], [a0, a1, a2]);
                }
                accumulate::<S, DISTANCES>(simd, &mut sums, row_tails, axis_tails);
                for (row, sums) in (first_row..).zip(sums) {
                    for (axis, sum) in (first_axis..).zip(sums) {
                        let total = simd.reduce_sum_f32s(sum);
                        if row < rows.rows() && axis < axes.rows() {
                            out[row * axes.rows() + axis] = total;
                        }
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn accumulate<S: Simd, const DISTANCES: bool>(
    simd: S,
    sums: &mut [[S::f32s; TILE_AXES]; TILE_ROWS],
    rows: [S::f32s; TILE_ROWS],
    axes: [S::f32s; TILE_AXES],
) {
    for (sums, row) in sums.iter_mut().zip(rows) {
        for (sum, axis) in sums.iter_mut().zip(axes) {
            let gap = simd.sub_f32s(row, axis);
            let (a, b) = if DISTANCES { (gap, gap) } else { (row, axis) };
            *sum = simd.mul_add_e_f32s(a, b, *sum);
        }
    }
}
