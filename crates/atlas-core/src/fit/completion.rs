//! Filling the missing cells of the training rows, so that an atlas can be fitted to them.
//!
//! This is stochastic EM: fit a mixture to the rows as filled, then fill them again from it. The
//! filled cells get the mixture's noise too, or every variance would come out too low.

use atlas_linalg::Matrix;
use atlas_linalg::vector::squared_distance_over;
use atlas_neighbours::Search;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::dimension::estimate_dimension;
use super::patches::{group, patches};
use super::proposals::draw;
use super::training::Training;
use super::tuning::{Fixed, tune};
use crate::mixture::{Discarded, Lens, Mixture};
use crate::progress::notify;
use crate::{AtlasParams, FitError, Observer, Progress};

const FLAT_STEPS: usize = 3;
const FLAT_AXES: usize = 32;
const CURVED_STEPS: usize = 3;
/// The mixtures are fitted to at most this many rows, and all rows are filled only at the end.
const SAMPLE_ROWS: usize = 16_000;
/// Complete rows make the better start if there are this many.
const ENOUGH_COMPLETE_ROWS: usize = 200;
const SHORTLIST: usize = 6;
const PATCH_NEIGHBOURS: usize = 8;
const WAVE_ROWS: usize = 8192;

/// `rows` with a plausible value in place of each NaN.
pub(super) fn complete(
    rows: &Matrix<f32>,
    params: &AtlasParams,
    random: &mut ChaCha8Rng,
    observer: &mut dyn Observer,
) -> Result<Matrix<f32>, FitError> {
    Completion { params, random, observer }.run(rows)
}

struct Completion<'a> {
    params: &'a AtlasParams,
    random: &'a mut ChaCha8Rng,
    observer: &'a mut dyn Observer,
}

impl Completion<'_> {
    fn run(&mut self, rows: &Matrix<f32>) -> Result<Matrix<f32>, FitError> {
        let sample = rows.view().select(&draw(self.random, rows.rows(), SAMPLE_ROWS));
        let is_complete = |&row: &u32| !sample.row(row as usize).iter().any(|x| x.is_nan());
        let complete: Vec<u32> = (0..sample.rows() as u32).filter(is_complete).collect();
        let mut filled = sample.view().select(&complete);
        if complete.len() < ENOUGH_COMPLETE_ROWS.max(sample.rows() / 5) {
            // Zero is each column's median.
            filled = sample.view().map(|x| if x.is_nan() { 0.0 } else { x });
            for _ in 0..FLAT_STEPS {
                filled = self.fill(&sample, &flat_mixture(filled)?)?;
            }
        }
        for _ in 1..CURVED_STEPS {
            let mixture = self.curved_mixture(filled)?;
            filled = self.fill(&sample, &mixture)?;
        }
        let mixture = self.curved_mixture(filled)?;
        self.fill(rows, &mixture)
    }

    fn curved_mixture(&mut self, rows: Matrix<f32>) -> Result<Mixture, FitError> {
        let mut training = Training::new(rows);
        training.set_outliers_aside()?;
        let order = draw(self.random, training.len(), training.len());
        let dim =
            self.params.dim.unwrap_or_else(|| estimate_dimension(training.points.view(), &order));
        let fixed = Fixed { neighbours: Some(PATCH_NEIGHBOURS), spare_axes: None };
        let tuned = tune(&training, &order, dim, Discarded::default(), fixed, self.observer)?;
        let graph =
            Search::new(PATCH_NEIGHBOURS.min(training.len() - 1)).graph(training.points.view())?;
        let patches = group(&patches(
            &training,
            &graph,
            &order[..tuned.charts.min(order.len())],
            self.observer,
        )?);
        let spreads =
            training.patch_spreads(&patches, (&graph, PATCH_NEIGHBOURS), dim, tuned.spare_axes);
        Ok(Mixture::estimate(&spreads, dim, tuned.spare_axes, Discarded::default()))
    }

    fn fill(&mut self, rows: &Matrix<f32>, mixture: &Mixture) -> Result<Matrix<f32>, FitError> {
        let (lens, seed) = (Lens::direct(mixture).at_most(SHORTLIST), self.params.seed);
        let landmark: Vec<f32> = (1..=rows.columns()).map(|step| (step as f32).sin()).collect();
        let mut filled = Matrix::zeros(0, rows.columns());
        for done in (0..rows.rows()).step_by(WAVE_ROWS) {
            notify(self.observer, Progress::Completing { done, total: rows.rows() })?;
            let wave = rows.view().block(done, WAVE_ROWS);
            let part = lens.answer(wave, rows.columns(), |index, belief, out| {
                // Seeded by the row's content, so that equal rows stay equal.
                let mut random = ChaCha8Rng::seed_from_u64(seed);
                random
                    .set_stream(squared_distance_over(wave.row(index), &landmark).to_bits().into());
                let component = &mixture.components[belief.best_component()];
                belief.best_point(out);
                for (cell, &given) in out.iter_mut().zip(wave.row(index)) {
                    *cell = if given.is_nan() {
                        *cell + component.draw_noise(&mut random)
                    } else {
                        given
                    };
                }
            });
            filled.append(part.view());
        }
        Ok(filled)
    }
}

/// One probabilistic PCA of all the rows.
fn flat_mixture(rows: Matrix<f32>) -> Result<Mixture, FitError> {
    let mut training = Training::new(rows);
    training.set_outliers_aside()?;
    let all: Vec<u32> = (0..training.len() as u32).collect();
    let spare = FLAT_AXES.min(training.points.columns() / 2);
    let mean = atlas_linalg::Subspace::new(
        training.sample(&all).mean(),
        Matrix::zeros(0, training.points.columns()),
    );
    Ok(Mixture::estimate(
        &[training.chart_spread(&mean, &all, &all, spare)],
        1,
        spare,
        Discarded::default(),
    ))
}
