//! The scores of the training rows, kept up to date as their coefficients change.

use atlas_linalg::Matrix;
use atlas_linalg::vector::add_scaled;
use rayon::prelude::*;

use super::gram::Gram;
use super::strip::{Scores, Sources};

/// Rows that the cache has no room for are held so many values at a time.
const FETCHED_VALUES: usize = 1 << 24;
const FEWEST_FETCHED: usize = 32;
const FEWEST_SHARED_TERMS: usize = 1 << 17;
const BAND: usize = 1024;

enum Store {
    /// In bands of [`BAND`] rows, each of which has a row for each class.
    ByRow(Vec<Matrix<f32>>),
    ByChart(Scores),
}

pub(super) struct Ledger<'a> {
    pub(super) gram: &'a Gram,
    store: Store,
    /// What is added to every value of the kernel, and so to each class's scores.
    constant: f32,
    pub(super) biases: Vec<f32>,
}

impl<'a> Ledger<'a> {
    pub(super) fn new(gram: &'a Gram, constant: f32, classes: usize) -> Self {
        let rows = gram.placement.rows();
        let band = |first: usize| Matrix::zeros(classes, BAND.min(rows - first));
        let store = if gram.has_rows() {
            Store::ByRow((0..rows).step_by(BAND).map(band).collect())
        } else {
            Store::ByChart(Scores::new(gram.kernel, &gram.placement, classes))
        };
        Self { gram, store, constant, biases: vec![0.0; classes] }
    }

    /// Writes one row's score for each class.
    #[inline]
    pub(super) fn score(&self, row: u32, out: &mut [f32]) {
        out.copy_from_slice(&self.biases);
        match &self.store {
            Store::ByRow(bands) => {
                let (band, place) = (&bands[row as usize / BAND], row as usize % BAND);
                out.iter_mut().zip(band.iter_rows()).for_each(|(out, all)| *out += all[place]);
            }
            Store::ByChart(scores) => scores.add_to(out, row as usize),
        }
    }

    /// [`Gram::among`], with the constant.
    pub(super) fn among(&self, rows: &[u32]) -> Matrix<f32> {
        let mut values = self.gram.among(rows);
        if self.constant != 0.0 {
            values.values_mut().iter_mut().for_each(|value| *value += self.constant);
        }
        values
    }

    /// Records that the coefficients of `rows` have changed by `steps`.
    pub(super) fn add(&mut self, rows: &[u32], steps: &Matrix<f32>) {
        steps.iter_rows().for_each(|step| add_scaled(&mut self.biases, self.constant, step));
        let Gram { kernel, placement, .. } = self.gram;
        let bands = match &mut self.store {
            Store::ByRow(bands) => bands,
            Store::ByChart(scores) => {
                return scores.add(&Sources::gather(kernel, placement, rows, steps.view()));
            }
        };
        let moves =
            |step: &[f32]| step.iter().copied().enumerate().filter(|by| by.1 != 0.0).collect();
        let factors: Vec<Vec<(usize, f32)>> = steps.iter_rows().map(moves).collect();
        let fetched = (FETCHED_VALUES / placement.rows()).max(FEWEST_FETCHED);
        for (rows, factors) in rows.chunks(fetched).zip(factors.chunks(fetched)) {
            let whole = self.gram.rows(rows);
            let least = FEWEST_SHARED_TERMS.div_ceil(rows.len() * BAND);
            bands.par_iter_mut().enumerate().with_min_len(least).for_each(|(band, scores)| {
                whole
                    .iter()
                    .zip(factors)
                    .for_each(|(row, factors)| row.add_to(scores, band * BAND, factors));
            });
        }
    }
}
