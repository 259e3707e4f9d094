//! Dropping the directions that hold nothing but noise.
//!
//! A chart that must find its plane among many directions of noise needs many points. Where the
//! data lies in a flat subspace, all the points together find that subspace far better.

use atlas_linalg::vector::{add_scaled, scaled_difference, squared_distance};
use atlas_linalg::{Matrix, MatrixView, Sample, Subspace};

use rayon::prelude::*;

use crate::mixture::Discarded;

const MOST_KEPT: usize = 64;
/// Fewer directions of equal variance could be structure, as on a sphere.
const FEWEST_DISCARDED: usize = 16;
/// No row's squared distance from the subspace may be over this many times the mean.
const FARTHEST_NOISE: f64 = 10.0;
const SAMPLE_ROWS: usize = 8000;
const AUDITED_ROWS: usize = 24;
const AUDIT_SAMPLE_ROWS: usize = 1000;

pub(crate) struct Reduction {
    pub(crate) basis: Subspace,
    pub(crate) discarded: Discarded,
}

impl Reduction {
    /// The smallest subspace of at least `least` dimensions that leaves only isotropic noise, if
    /// there is one. `order` is a random order of the rows.
    pub(crate) fn find(points: MatrixView<'_, f32>, order: &[u32], least: usize) -> Option<Self> {
        let features = points.columns();
        let rows = &order[..order.len().min(SAMPLE_ROWS)];
        let most = features.checked_sub(FEWEST_DISCARDED)?.min(MOST_KEPT).min(rows.len() / 8);
        let pca = Sample::new(points, rows).quick_pca(most + 1, None, 3);
        let (kept, discarded) = (1..=most.min(pca.variances.len())).find_map(|kept| {
            let variance = pca.residual + pca.variances[kept..].iter().sum::<f64>();
            let directions = features - kept;
            // Marchenko and Pastur's bound on the variances that pure noise shows in a sample.
            let edge = variance / directions as f64
                * (1.0 + (directions as f64 / rows.len() as f64).sqrt()).powi(2);
            let is_noise = pca.variances.get(kept).is_none_or(|&next| next <= 1.05 * edge);
            is_noise.then_some((kept, Discarded { directions, variance }))
        })?;
        let is_rounding = pca.variances.len() == kept;
        let basis = pca.subspace.truncated(kept);
        // The sample may have missed a rare group that lies outside the subspace.
        let limit = (FARTHEST_NOISE * discarded.variance + 1e-8 * pca.variances[0]) as f32;
        let holds =
            |rows: &[u32]| basis.residuals(points, rows).iter().all(|&residual| residual <= limit);
        (kept >= least
            && order.par_chunks(128).all(holds)
            && (is_rounding || lacks_structure(&basis, points, rows, discarded)))
        .then_some(Self { basis, discarded })
    }
}

/// Whitened data has equal variances too, but unlike noise it has close neighbours.
fn lacks_structure(
    basis: &Subspace,
    points: MatrixView<'_, f32>,
    rows: &[u32],
    discarded: Discarded,
) -> bool {
    let rows = &rows[..rows.len().min(AUDIT_SAMPLE_ROWS)];
    let coordinates = basis.coordinates(points, rows);
    let leftovers = Matrix::par_from_rows(rows.len(), points.columns(), |index, out| {
        scaled_difference(out, 1.0, points.row(rows[index] as usize), basis.mean());
        coordinates
            .row(index)
            .iter()
            .zip(basis.axes().iter_rows())
            .for_each(|(&x, axis)| add_scaled(out, -x, axis));
    });
    let nearest = |row: usize| {
        let others = (0..rows.len()).filter(|&other| other != row);
        others
            .map(|other| squared_distance(leftovers.row(row), leftovers.row(other)))
            .fold(f32::MAX, f32::min)
    };
    let audited = AUDITED_ROWS.min(rows.len());
    let found = (0..audited).into_par_iter().map(nearest).collect::<Vec<f32>>();
    let found = found.into_iter().map(f64::from).sum::<f64>() / audited as f64;
    // About the least of that many χ² distances.
    let shortfall = (2.0 * (rows.len() as f64).ln() / discarded.directions as f64).sqrt();
    found >= 0.6 * 2.0 * discarded.variance * (-1.4 * shortfall).exp()
}
