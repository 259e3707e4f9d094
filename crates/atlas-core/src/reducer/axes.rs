//! Finding a reducer's axes.

use std::ops::ControlFlow;

use atlas_linalg::vector::dot;
use atlas_linalg::{Matrix, Points, Scaling, SparseMatrix, check_memory, quantile, spaced_indices};

use super::Reducer;
use crate::columns::Domain;
use crate::progress::notify;
use crate::{AtlasParams, FitError, Observer, Progress};

const STEPS: usize = 6;
/// The axes are found from about this many stored cells, or this many rows for each axis.
const SAMPLE_CELLS: usize = 1 << 24;
const ROWS_PER_AXIS: usize = 50;
/// Gaps are filled from the axes, and the axes found again, this many times.
const REFILLS: usize = 5;
/// A row counts as at most this many times as long as nine rows in ten.
const LONGEST_ROW: f64 = 100.0;
/// A smaller share of the whole variance is `f32` rounding.
const LEAST_NOISE: f64 = 1e-6;

impl AtlasParams {
    /// The PCA of `points` to `components` coordinates, after the scaling that a fit would use. An
    /// atlas of those coordinates should be fitted with [`Scale::None`](crate::Scale::None).
    pub fn reducer(
        &self,
        points: impl Points,
        components: usize,
        observer: &mut dyn Observer,
    ) -> Result<Reducer, FitError> {
        let (rows, features) = points.shape();
        if !(1..=features).contains(&components) {
            return Err(FitError::BadReduction { components, features });
        }
        check_memory(24.0 * (rows + features) as f64 * components as f64)?;
        let (survey, scaling, _) = self.survey(&points)?;
        let sample = |most| scaling.apply_sparsely(&points, &spaced_indices(rows, most));
        let glance = sample(100);
        let row_cells = glance.values().len() / glance.rows() + 1;
        let mut sample = sample((SAMPLE_CELLS / row_cells).max(ROWS_PER_AXIS * components));
        draw_in_far_rows(&mut sample);

        let gapped = sample.values().iter().any(|x| x.is_nan()).then(|| sample.clone());
        // Zero is each column's median.
        sample.values_mut().iter_mut().filter(|x| x.is_nan()).for_each(|x| *x = 0.0);
        let mut reducer = Reducer::new(&sample, components, scaling, survey.domains(), observer)?;
        for gapped in gapped.iter().cycle().take(REFILLS) {
            reducer.refill(gapped, &mut sample);
            reducer =
                Reducer::new(&sample, components, reducer.scaling, reducer.domains, observer)?;
        }
        Ok(reducer)
    }
}

/// A typing error keeps its direction, but no longer drowns the other rows in rounding.
fn draw_in_far_rows(rows: &mut SparseMatrix<f32>) {
    let length = |row: usize| {
        let given = rows.row(row).1.iter().filter(|x| !x.is_nan());
        given.map(|&x| f64::from(x).powi(2)).sum::<f64>().sqrt()
    };
    let lengths = Vec::from_fn(rows.rows(), length);
    let mut positive: Vec<f64> = lengths.iter().copied().filter(|&length| length > 0.0).collect();
    let Some(usual) = quantile(&mut positive, 0.9) else { return };
    let mut start = 0;
    for (row, length) in lengths.into_iter().enumerate() {
        let (count, factor) = (rows.row(row).1.len(), (LONGEST_ROW * usual / length) as f32);
        if factor < 1.0 {
            rows.values_mut()[start..][..count].iter_mut().for_each(|x| *x *= factor);
        }
        start += count;
    }
}

impl Reducer {
    fn new(
        sample: &SparseMatrix<f32>,
        components: usize,
        scaling: Scaling,
        domains: Vec<Domain>,
        observer: &mut dyn Observer,
    ) -> Result<Self, FitError> {
        let mut heard = Ok(());
        let pca = sample.pca(components, STEPS, &mut |done| {
            heard = notify(observer, Progress::Reducing { done, total: STEPS });
            if heard.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        heard?;
        // Beyond the rank of the rows, the coordinates are zero.
        let (mut axes, mean) = (pca.subspace.axes().map(|x| x), pca.subspace.mean().to_vec());
        axes.append(Matrix::zeros(components - axes.rows(), mean.len()).view());
        let whole = pca.residual + pca.variances.iter().sum::<f64>();
        let noise = (pca.residual / (mean.len() - components).max(1) as f64)
            .max(LEAST_NOISE * whole)
            .max(1e-50);
        let ridge = |at: usize| pca.variances.get(at).map_or(1.0, |own| (noise / own).min(1e6));
        Ok(Self {
            centre: axes.iter_rows().map(|axis| dot(axis, &mean)).collect(),
            ridges: Vec::from_fn(components, ridge),
            loadings: axes.view().transposed(),
            mean,
            noise,
            scaling,
            domains,
        })
    }

    /// Writes the expected value of each gap in `gapped` to the same place in `filled`.
    fn refill(&self, gapped: &SparseMatrix<f32>, filled: &mut SparseMatrix<f32>) {
        let coordinates = self.coordinates(gapped).view().map(|x| x as f32);
        let places = (0..gapped.rows())
            .flat_map(|row| gapped.row(row).0.iter().map(move |&at| (row, at as usize)));
        for ((out, given), (row, at)) in
            filled.values_mut().iter_mut().zip(gapped.values()).zip(places)
        {
            if given.is_nan() {
                *out = self.mean[at] + dot(coordinates.row(row), self.loadings.row(at));
            }
        }
    }
}
