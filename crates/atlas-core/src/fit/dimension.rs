//! Estimating the dimension of the manifold.
//!
//! Noise fills small neighbourhoods and curvature fills large ones. In between, local variances
//! fall sharply after the manifold's own directions, so we look for that gap at growing scales.

use atlas_linalg::{Matrix, MatrixView, Sample, distance_table, quantile};
use rayon::prelude::*;

const SAMPLE_ROWS: usize = 6000;
const ANCHORS: usize = 48;
const TASK_ROWS: usize = 16;
const SCALES: [usize; 6] = [16, 32, 64, 128, 256, 512];
const LARGEST_GAP_DIM: usize = 10;
/// Ratios between successive variances that settle the matter at once, and that count at all.
const CLEAR_GAP: f64 = 4.0;
const FAINT_GAP: f64 = 2.5;
const LIKELIHOOD_NEIGHBOURS: usize = 12;
const LARGEST_DIM: usize = 40;

/// `order` is a random order of the rows, which must be distinct.
pub(crate) fn estimate_dimension(points: MatrixView<'_, f32>, order: &[u32]) -> usize {
    let rows = &order[..order.len().min(SAMPLE_ROWS)];
    let anchors = points.select(&rows[..rows.len().min(ANCHORS)]);
    let mut table = Matrix::zeros(rows.len(), anchors.rows());
    let tasks = table
        .values_mut()
        .par_chunks_mut(TASK_ROWS * anchors.rows())
        .zip(rows.par_chunks(TASK_ROWS));
    tasks.for_each(|(out, rows)| distance_table(out, points.select(rows).view(), anchors.view()));
    let around = |anchor: usize| {
        let distances = table.iter_rows().map(|distances| distances[anchor].to_bits());
        let mut ranked: Vec<(u32, u32)> = distances.zip(rows.iter().copied()).collect();
        let kept = SCALES[SCALES.len() - 1].min(ranked.len());
        ranked.select_nth_unstable(kept - 1);
        ranked[..kept].sort_unstable();
        ranked[..kept].iter().map(|&(bits, row)| (f64::from(f32::from_bits(bits)), row)).unzip()
    };
    let (distances, balls): (Vec<Vec<f64>>, Vec<Vec<u32>>) =
        (0..anchors.rows()).into_par_iter().map(around).unzip();

    let mut faint = (FAINT_GAP, None);
    for size in SCALES.into_iter().filter(|&size| size == SCALES[0] || 3 * size <= rows.len()) {
        for (dim, gap) in (1..).zip(gaps(points, &balls, size.min(rows.len()))) {
            if gap >= CLEAR_GAP {
                return dim;
            }
            // Any blob is longest in some direction, so only a clear gap makes it a curve.
            faint = if dim > 1 && gap > faint.0 { (gap, Some(dim)) } else { faint };
        }
    }
    faint
        .1
        .unwrap_or_else(|| by_likelihood(&distances))
        .clamp(1, points.columns().min(LARGEST_DIM).min(rows.len().max(2) - 1))
}

/// The typical ratio of each local variance to the next, in balls of `size` points.
fn gaps(points: MatrixView<'_, f32>, balls: &[Vec<u32>], size: usize) -> Vec<f64> {
    // The last variances of a small sample fall sharply whatever the data.
    let count = (size / 4).min(LARGEST_GAP_DIM).min(points.columns() - 1);
    let spectrum = |ball: &Vec<u32>| {
        Sample::new(points, &ball[..size]).quick_pca(count + 1, None, 2).variances
    };
    let spectra: Vec<Vec<f64>> = balls.par_iter().map(spectrum).collect();
    let gap = |at: usize| {
        let ratio = |spectrum: &Vec<f64>| match spectrum.get(at..) {
            Some([this, next, ..]) => this / next,
            _ => f64::INFINITY,
        };
        quantile(&mut spectra.iter().map(ratio).collect::<Vec<_>>(), 0.5).unwrap_or(1.0)
    };
    Vec::from_fn(count, gap)
}

/// Levina and Bickel's estimate from how fast the distances to neighbours grow. Each list starts
/// with the anchor itself.
fn by_likelihood(squared_distances: &[Vec<f64>]) -> usize {
    let mut logs = Vec::new();
    for distances in squared_distances {
        if let [_, inner @ .., outer] = &distances[..distances.len().min(LIKELIHOOD_NEIGHBOURS + 1)]
        {
            logs.extend(
                inner.iter().map(|inner| 0.5 * (outer / inner).ln()).filter(|log| log.is_finite()),
            );
        }
    }
    (logs.len() as f64 / logs.iter().sum::<f64>()).round() as usize
}
